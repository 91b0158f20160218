#include "modules/io/newlines.h"

#include "object/str_builder.h"

namespace imugi::io {
namespace {

enum Seen : uint8_t { kSeenCr = 1, kSeenLf = 2, kSeenCrLf = 4 };

struct NewlineDecoder : Object {
  Field<> inner;  // None when the input is text already; null before __init__.
  NewlineFilter filter;
  void edges(auto& visit) { visit(inner); }
};

void newline_decoder_init(Thread&, NewlineDecoder& self, Object& inner, int translate, Object&) {
  self.inner = retain(inner);
  self.filter = {.translates = translate != 0};
}

// Null for None.
Maybe inner_decoder(Thread& t, NewlineDecoder& self) {
  if (!self.inner) return t.raise(exc::ValueError, "IncrementalNewlineDecoder.__init__() not called");
  return t.is_none(*self.inner) ? nullptr : retain(self.inner);
}

Result<Ref<Str>> newline_decoder_decode(Thread& t, NewlineDecoder& self, Object& input, int is_final) {
  Ref<> inner = TRY(inner_decoder(t, self));
  Ref<> text = inner ? TRY(call_method(t, *inner, "decode", input, is_final != 0)) : retain(input);
  return self.filter.filter(t, TRY(decoded_text(t, std::move(text))), is_final != 0);
}

Result<Ref<Tuple>> newline_decoder_state(Thread& t, NewlineDecoder& self) {
  DecoderState state{retain(t.singletons.empty_bytes)};
  if (Ref<> inner = TRY(inner_decoder(t, self)))
    state = TRY(DecoderState::from(t, *TRY(call_method(t, *inner, "getstate"))));
  return tuple_of(t, state.pending, state.flags << 1 | self.filter.holds_cr);
}

Result<void> newline_decoder_set_state(Thread& t, NewlineDecoder& self, Object& given) {
  Ref<> inner = TRY(inner_decoder(t, self));
  if (!is<Tuple>(given)) return t.raise(exc::TypeError, "state argument must be a tuple");
  DecoderState state = TRY(DecoderState::from(t, given));
  self.filter.holds_cr = (state.flags & 1) != 0;
  if (inner) TRY(call_method(t, *inner, "setstate", TRY(tuple_of(t, state.pending, state.flags >> 1))));
  return {};
}

Result<void> newline_decoder_reset(Thread& t, NewlineDecoder& self) {
  self.filter = {.translates = self.filter.translates};
  if (Ref<> inner = TRY(inner_decoder(t, self))) TRY(call_method(t, *inner, "reset"));
  return {};
}

Result<Ref<>> newline_decoder_endings(Thread& t, NewlineDecoder& self) {
  TRY(inner_decoder(t, self));
  return self.filter.endings_seen(t);
}

constexpr Method kNewlineDecoderMethods[] = {
    method<newline_decoder_decode>("decode($self, /, input, final=False)"),
    method<newline_decoder_state>("getstate($self, /)"),
    method<newline_decoder_set_state>("setstate($self, state, /)"),
    method<newline_decoder_reset>("reset($self, /)"),
};
constexpr Accessor kNewlineDecoderAccessors[] = {getter<newline_decoder_endings>("newlines")};

void newline_decoder_slots(Slots& s) {
  s.construct = construct_empty<NewlineDecoder>;
  s.init = initializer<newline_decoder_init, "IncrementalNewlineDecoder(decoder, translate, errors='strict')">;
}

bool has_character(Str& text, char wanted) {
  return text.with_characters(
      [&](const auto* data) { return find_character(data, data + text.size, wanted) != data + text.size; });
}

}  // namespace

constinit const TypeSpec kNewlineDecoderSpec = {
    .name = "_io.IncrementalNewlineDecoder",
    .flags = type_flag::kBaseType,
    .layout = layout_of<NewlineDecoder>(),
    .slots = newline_decoder_slots,
    .methods = kNewlineDecoderMethods,
    .accessors = kNewlineDecoderAccessors,
    .doc = "Wraps an incremental decoder, noting its line endings and optionally making them all \\n.",
};

const char* newline_text(Newline newline) {
  constexpr const char* kTexts[] = {nullptr, "", "\n", "\r", "\r\n"};
  return kTexts[static_cast<int>(newline)];
}

Result<Newline> parse_newline(Thread& t, Str* text) {
  if (text == nullptr) return Newline::Translated;
  for (Newline newline : {Newline::Any, Newline::Lf, Newline::Cr, Newline::CrLf}) {
    if (text->equals(newline_text(newline))) return newline;
  }
  return t.raise(exc::ValueError, "illegal newline value: {}", *text);
}

Result<Ref<Str>> translate_for_writing(Thread& t, Str& text, Newline newline) {
  if (newline < Newline::Cr || !has_character(text, '\n')) return retain(text);
  Ref<Str> plain = TRY(Str::copy_as(t, *t.types.str, text));
  return TRY(call_method(t, *plain, "replace", "\n", newline_text(newline))).cast<Str>();
}

Result<Ref<Str>> NewlineFilter::filter(Thread& t, Ref<Str> text, bool is_final) {
  if (holds_cr && (is_final || text->size > 0)) {
    text = TRY(Str::concat(t, t.name("\r"), *text));
    holds_cr = false;
  }
  if (!has_character(*text, '\r')) {
    if ((seen & kSeenLf) == 0 && has_character(*text, '\n')) seen |= kSeenLf;
    return text;
  }
  Str& source = *text;
  holds_cr = !is_final && source[source.size - 1] == '\r';
  Size size = source.size - holds_cr, copied = 0;
  StrBuilder translated(t);
  for (Size i = 0; i < size; ++i) {
    if (source[i] == '\n') seen |= kSeenLf;
    if (source[i] != '\r') continue;
    if (translates) translated.append(source, copied, i), translated.append('\n');
    bool is_pair = i + 1 < size && source[i + 1] == '\n';
    seen |= is_pair ? kSeenCrLf : kSeenCr;
    copied = (i += is_pair) + 1;
  }
  if (!translates) return Str::substring(t, source, 0, size);
  translated.append(source, copied, size);
  return translated.finish();
}

Result<Ref<>> NewlineFilter::endings_seen(Thread& t) const {
  Object* endings[3];
  size_t count = 0;
  if (seen & kSeenCr) endings[count++] = &t.name("\r");
  if (seen & kSeenLf) endings[count++] = &t.name("\n");
  if (seen & kSeenCrLf) endings[count++] = &t.name("\r\n");
  if (count <= 1) return t.or_none(count == 1 ? endings[0] : nullptr);
  return Tuple::from_items(t, {endings, count});
}

Result<DecoderState> DecoderState::from(Thread& t, Object& state) {
  Tuple* pair = cast_if<Tuple>(state);
  if (pair == nullptr || pair->size != 2 || !is<Int>((*pair)[1]))
    return t.raise(exc::TypeError, "illegal decoder state");
  if (!is<Bytes>((*pair)[0])) {
    return t.raise(exc::TypeError, "illegal decoder state: the first item should be a bytes object, not '{}'",
                   *(*pair)[0].type);
  }
  return DecoderState{TRY(plain_bytes(t, (*pair)[0])), (*pair)[1].as<Int>().low_bits()};
}

Result<Ref<Bytes>> plain_bytes(Thread& t, Object& exporter) {
  if (is_exact<Bytes>(exporter)) return retain(exporter.as<Bytes>());
  return Bytes::make(t, TRY(get_buffer(t, exporter)).view());
}

Result<Ref<Str>> decoded_text(Thread& t, Ref<> result) {
  if (is_exact<Str>(*result)) return result.cast<Str>();
  if (is<Str>(*result)) return Str::copy_as(t, *t.types.str, result->as<Str>());
  return t.raise(exc::TypeError, "decoder should return a string result, not '{}'", *result->type);
}

}  // namespace imugi::io
