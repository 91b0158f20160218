// _cjk: the East Asian codecs. lib/_multibytecodec.py builds the incremental and stream classes on them.
#include <bit>

#include "bind/bind.h"
#include "modules/cjk/schemes.h"

namespace imugi::cjk {
namespace {

using enum CharsetId;

// shifting.cpp names the sets of ISO 2022.
constexpr Encoding kEncodings[] = {
    {"euc_kr", "kr", &kStateless, EucKr},
    {"cp949", "kr", &kStateless, Cp949},
    {"johab", "kr", &kStateless, Johab},
    {"gb2312", "cn", &kStateless, Gb2312},
    {"gbk", "cn", &kStateless, Gbk},
    {"gb18030", "cn", &kStateless, Gb18030},
    {"hz", "cn", &kHz, Gb2312},
    {"big5", "tw", &kStateless, Big5},
    {"cp950", "tw", &kStateless, Cp950},
    {"big5hkscs", "hk", &kStateless, Big5Hkscs},
    {"shift_jis", "jp", &kStateless, ShiftJis},
    {"cp932", "jp", &kStateless, Cp932},
    {"shift_jis_2004", "jp", &kStateless, ShiftJis2004},
    {"shift_jisx0213", "jp", &kStateless, ShiftJisX0213},
    {"euc_jp", "jp", &kStateless, EucJp},
    {"euc_jis_2004", "jp", &kStateless, EucJis2004},
    {"euc_jisx0213", "jp", &kStateless, EucJisX0213},
    {"iso2022_kr", "iso2022", &kIso2022, EucKr, "\xC3"},
    {"iso2022_jp", "iso2022", &kIso2022, EucJp, "\xC2J\xC0"},
    {"iso2022_jp_1", "iso2022", &kIso2022, EucJp, "\xC2\xC4J\xC0"},
    {"iso2022_jp_2", "iso2022", &kIso2022, EucJp, "\xC2\xC4\xC3\xC1\xC0JAF"},
    {"iso2022_jp_3", "iso2022", &kIso2022, EucJisX0213, "\xC2\xCF\xD0"},
    {"iso2022_jp_2004", "iso2022", &kIso2022, EucJis2004, "\xC2\xD1\xD0"},
    {"iso2022_jp_ext", "iso2022", &kIso2022, EucJp, "\xC2\xC4JI\xC0"},
};

struct Codec : Object {
  static const TypeSpec spec;
  const Encoding* encoding = nullptr;
};

constexpr char kIllegal[] = "illegal multibyte sequence";

Result<void> run_encoder(Encoder& e, const Encoding& encoding, ShiftState& state, bool final) {
  while (true) {
    Size problem = TRY(encoding.scheme->encode(e, encoding, state, final));
    if (problem <= kConverted) return {};
    Ref<Str> replacement = TRY(e.fail(e.position + problem, kIllegal));
    Encoder inner(e.t, encoding.name, *replacement, "strict");
    if (TRY(encoding.scheme->encode(inner, encoding, state, true)) != kConverted) {
      TRY(inner.fail(inner.position + 1, kIllegal));
    }
    e.out.append(TRY(inner.out.finish())->view());
  }
}

Result<Ref<Bytes>> encode_part(Encoder& e, const Encoding& encoding, ShiftState& state, bool final) {
  TRY(run_encoder(e, encoding, state, final));
  if (final && encoding.scheme->unshift != nullptr) encoding.scheme->unshift(e.out, state);
  return e.out.finish();
}

Result<Decoded> decode_part(Decoder& d, const Encoding& encoding, ShiftState& state) {
  while (true) {
    Size problem = TRY(encoding.scheme->decode(d, encoding, state));
    if (problem == kConverted || (problem == kNeedsMore && !d.final)) return d.finish();
    TRY(problem == kNeedsMore ? d.fail(d.remaining(), "incomplete multibyte sequence") : d.fail(problem, kIllegal));
  }
}

Result<Ref<Str>> as_text(Thread& t, Object& input) { return is<Str>(input) ? retain(input.as<Str>()) : str(t, input); }

// --- All at once ---

Result<Ref<Tuple>> encode_all(Thread& t, Codec& self, Object& input, std::optional<std::string_view> errors) {
  Ref<Str> text = TRY(as_text(t, input));
  ShiftState state = self.encoding->scheme->encoder_start;
  Encoder e(t, self.encoding->name, *text, errors.value_or("strict"));
  return tuple_of(t, TRY(encode_part(e, *self.encoding, state, true)), text->size);
}

Result<Ref<Tuple>> decode_all(Thread& t, Codec& self, const Buffer& input, std::optional<std::string_view> errors) {
  ShiftState state = self.encoding->scheme->decoder_start;
  Decoder d(t, self.encoding->name, input.view(), errors.value_or("strict"));
  return tuple_of(t, TRY(decode_part(d, *self.encoding, state)).text, input.size);
}

constexpr Method kCodecMethods[] = {
    method<encode_all>("encode($self, /, input, errors=None)", "The bytes, and how many characters they stand for."),
    method<decode_all>("decode($self, /, input, errors=None)", "The text, and how many bytes it came from."),
};
constinit const TypeSpec Codec::spec = {
    .name = "_multibytecodec.MultibyteCodec",
    .layout = layout_of<Codec>(),
    .methods = kCodecMethods,
};

// --- Piece by piece. A failure leaves what is pending as it was. ---

struct Coder : Object {
  static const TypeSpec spec;
  const Encoding* encoding = nullptr;
  ShiftState state{};
  Field<Str> errors;
  Field<> pending;  // The start of a character, or a letter that the next character may combine with.
  void edges(auto& visit) { visit(errors, pending); }
};

Result<void> set_errors(Thread& t, Coder& self, Object* name) {
  if (name == nullptr) return t.raise(exc::AttributeError, "cannot delete attribute");
  if (!is<Str>(*name)) return t.raise(exc::TypeError, "errors must be a string");
  self.errors = retain(name->as<Str>());
  return {};
}

Result<void> start_coder(Thread& t, Coder& self, Object& codec, Object& errors, bool encodes) {
  if (!is<Codec>(codec)) return t.raise(exc::TypeError, "codec is unexpected type");
  TRY(set_errors(t, self, t.is_none(errors) ? &t.name("strict") : &errors));
  self.encoding = codec.as<Codec>().encoding;
  self.state = encodes ? self.encoding->scheme->encoder_start : self.encoding->scheme->decoder_start;
  return {};
}

Result<Ref<Str>> errors_once_started(Thread& t, Coder& self) {
  if (!self.errors || self.encoding == nullptr)
    return t.raise(exc::ValueError, "{}.__init__() was not called", *self.type);
  return retain(self.errors);
}

Result<Ref<Bytes>> encode_more(Thread& t, Coder& self, Object& input, bool final) {
  Ref<Str> errors = TRY(errors_once_started(t, self)), text = TRY(as_text(t, input));
  if (self.pending && is<Str>(*self.pending)) text = TRY(Str::concat(t, self.pending->as<Str>(), *text));
  Encoder e(t, self.encoding->name, *text, TRY(errors->utf8(t)));
  Ref<Bytes> bytes = TRY(encode_part(e, *self.encoding, self.state, final));
  self.pending = e.position < text->size ? TRY(Str::substring(t, *text, e.position, text->size)) : nullptr;
  return bytes;
}

Result<Ref<Str>> decode_more(Thread& t, Coder& self, const Buffer& input, bool final) {
  constexpr Size kMostPending = 8;
  Ref<Str> errors = TRY(errors_once_started(t, self));
  BytesBuilder joined(t);
  if (self.pending && is<Bytes>(*self.pending)) {
    joined.append(self.pending->as<Bytes>().view());
    joined.append(input.view());
    if (joined.failed()) return t.raise_no_memory();
  }
  Decoder d(t, self.encoding->name, joined.size() > 0 ? joined.view() : input.view(), TRY(errors->utf8(t)), final);
  Ref<Str> text = TRY(decode_part(d, *self.encoding, self.state)).text;
  if (d.remaining() > kMostPending) return t.raise(exc::UnicodeError, "pending buffer overflow");
  self.pending = d.remaining() > 0 ? TRY(Bytes::make(t, d.input.substr(d.position))) : nullptr;
  return text;
}

uint64_t get_state(Thread&, Coder& self) { return std::bit_cast<uint64_t>(self.state); }
void set_state(Thread&, Coder& self, uint64_t packed) { self.state = std::bit_cast<ShiftState>(packed); }

// The other sets stay selected, since a stream names them only once.
void reset_decoder(Thread&, Coder& self) {
  if (self.encoding != nullptr) self.state.sets[0] = self.encoding->scheme->decoder_start.sets[0];
  self.state.flags = 0;
  self.pending = nullptr;
}

constexpr Method kCoderMethods[] = {
    method<start_coder>("_start($self, codec, errors, encodes, /)"),
    method<encode_more>("_encode($self, /, input, final=False)"),
    method<decode_more>("_decode($self, /, input, final=False)"),
    method<reset_decoder>("_reset_decoder($self, /)"),
    method<get_state>("_get_state($self, /)"),
    method<set_state>("_set_state($self, state, /)"),
};
constexpr Accessor kCoderAccessors[] = {property<errors_once_started, set_errors>("errors"),
                                        writable_member<&Coder::pending>("_pending")};
constinit const TypeSpec Coder::spec = {
    .name = "_cjk.Coder",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Coder>(),
    .slots = [](Slots& s) { s.construct = construct_empty<Coder>; },
    .methods = kCoderMethods,
    .accessors = kCoderAccessors,
};

Result<Ref<Codec>> find_codec(Thread& t, std::string_view region, Object& name) {
  if (!is<Str>(name)) return t.raise(exc::TypeError, "encoding name must be a string.");
  for (const Encoding& encoding : kEncodings) {
    if (encoding.region != region || !name.as<Str>().equals(encoding.name)) continue;
    TRY(Charset::open(t, encoding.charset));
    Ref<Codec> codec = TRY(allocate<Codec>(t));
    codec->encoding = &encoding;
    return codec;
  }
  return t.raise(exc::LookupError, "no such codec is supported.");
}

constexpr Method kCjkFunctions[] = {function<find_codec>("find_codec(region, name, /)")};

Result<void> set_up_cjk(Thread& t, Module& module) { return module.add_types(t, {&Codec::spec, &Coder::spec}); }

}  // namespace
}  // namespace imugi::cjk

namespace imugi {
extern constinit const ModuleSpec kCjkModule = {"_cjk", cjk::kCjkFunctions, cjk::set_up_cjk};
}
