#include "modules/io/text_codec.h"

#include <langinfo.h>
#include <strings.h>

#include "base/utf8.h"
#include "object/characters.h"
#include "object/interpreter.h"
#include "types/codecs/codecs.h"

namespace imugi::io {
namespace {

bool names_utf8(const char* name) {
  return strcasecmp(name, "utf-8") == 0 || strcasecmp(name, "utf8") == 0 || strcasecmp(name, "utf_8") == 0;
}

Result<const char*> c_string(Thread& t, Str& text) {
  std::string_view bytes = TRY(text.utf8(t));
  if (bytes.find('\0') != std::string_view::npos) return t.raise(exc::ValueError, "embedded null character");
  return bytes.data();
}

// How many bytes at the end begin a character without finishing it.
size_t unfinished_tail(std::string_view bytes) {
  for (size_t count = 1; count <= 3 && count <= bytes.size(); ++count) {
    auto byte = static_cast<uint8_t>(bytes[bytes.size() - count]);
    if (utf8::is_continuation(byte)) continue;
    bool is_cut_short = utf8::scan(bytes.substr(bytes.size() - count), true).fault == utf8::Fault::Truncated;
    return is_cut_short ? count : 0;
  }
  return 0;
}

}  // namespace

Result<Ref<Str>> locale_encoding(Thread& t) {
  const char* name = nl_langinfo(CODESET);
  return Str::make(t, name[0] != 0 ? name : "utf-8");
}

Result<void> TextCodec::configure(Thread& t, const Settings& settings) {
  Ref<Str> encoding = retain(settings.encoding), errors = retain(settings.errors);
  Ref<> decoder, encoder;
  const char* handler = TRY(c_string(t, *errors));
  if (t.interpreter.config.dev_mode) TRY(lookup_error_handler(t, handler));
  if (!names_utf8(TRY(c_string(t, *encoding)))) {
    Ref<> codec = TRY(lookup_text_codec(t, TRY(encoding->utf8(t)), "codecs.open()"));
    if (settings.reads) decoder = TRY(call_method(t, *codec, "incrementaldecoder", errors));
    if (settings.writes) encoder = TRY(call_method(t, *codec, "incrementalencoder", errors));
  }
  encoding_ = std::move(encoding);
  errors_ = std::move(errors);
  decoder_ = std::move(decoder);
  encoder_ = std::move(encoder);
  partial_character_ = nullptr;
  filter_ = {.translates = settings.newline == Newline::Translated};
  newline_ = settings.newline;
  reads_ = settings.reads;
  writes_ = settings.writes;
  return {};
}

Result<Ref<Str>> TextCodec::decode_utf8(Thread& t, Object& bytes, bool is_final) {
  Buffer buffer = TRY(get_buffer(t, bytes));
  std::string_view input = buffer.view();
  Vector<char> joined;
  if (partial_character_) {
    TRY(joined.append(t, partial_character_->view().data(), partial_character_->size));
    TRY(joined.append(t, input.data(), buffer.size));
    input = {joined.data(), static_cast<size_t>(joined.size())};
  }
  std::string_view whole = input.substr(0, input.size() - (is_final ? 0 : unfinished_tail(input)));
  utf8::Scan scan = utf8::scan(whole);
  Ref<Str> errors = retain(errors_);
  Ref<Str> text =
      TRY(scan.fault == utf8::Fault::None ? str_from_scanned_utf8(t, whole.data(), scan.length, scan.ceiling)
                                          : imugi::decode(t, whole, "utf-8", TRY(c_string(t, *errors))));
  partial_character_ = whole.size() < input.size() ? TRY(Bytes::make(t, input.substr(whole.size()))) : nullptr;
  return text;
}

Result<Ref<Str>> TextCodec::decode(Thread& t, Object& bytes, bool is_final) {
  Ref<Str> text = TRY(decoder_ ? decoded_text(t, TRY(call_method(t, *retain(decoder_), "decode", bytes, is_final)))
                               : decode_utf8(t, bytes, is_final));
  if (!is_universal(newline_)) return text;
  return filter_.filter(t, std::move(text), is_final);
}

// With universal newlines, the lowest flag says that a "\r" is being held back.
Result<DecoderState> TextCodec::decoder_state(Thread& t) {
  DecoderState state{retain(partial_character_ ? partial_character_.get() : t.singletons.empty_bytes)};
  if (decoder_) state = TRY(DecoderState::from(t, *TRY(call_method(t, *retain(decoder_), "getstate"))));
  if (is_universal(newline_)) state.flags = state.flags << 1 | filter_.holds_cr;
  return state;
}

Result<void> TextCodec::restore_decoder(Thread& t, const DecoderState& state) {
  filter_.holds_cr = is_universal(newline_) && (state.flags & 1) != 0;
  if (decoder_) {
    Ref<Tuple> inner = TRY(tuple_of(t, state.pending, state.flags >> is_universal(newline_)));
    TRY(call_method(t, *retain(decoder_), "setstate", inner));
  } else {
    partial_character_ = state.pending->size > 0 ? retain(state.pending) : nullptr;
  }
  return {};
}

Result<void> TextCodec::reset_decoder(Thread& t) {
  filter_ = {.translates = filter_.translates};
  partial_character_ = nullptr;
  if (decoder_) TRY(call_method(t, *retain(decoder_), "reset"));
  return {};
}

Result<std::string_view> TextCodec::encode(Thread& t, Str& text, Ref<Bytes>& keeper) {
  if (encoder_) {
    Ref<> result = TRY(call_method(t, *retain(encoder_), "encode", text));
    if (!is<Bytes>(*result))
      return t.raise(exc::TypeError, "encoder should return a bytes object, not '{}'", *result->type);
    keeper = result.cast<Bytes>();
  } else if (text.is_ascii) {
    return text.ascii();
  } else {
    Ref<Str> errors = retain(errors_);
    keeper = TRY(imugi::encode(t, text, "utf-8", TRY(c_string(t, *errors))));
  }
  return keeper->view();
}

Result<void> TextCodec::reset_encoder(Thread& t, bool at_start) {
  if (Ref<> encoder = retain(encoder_)) {
    TRY(at_start ? call_method(t, *encoder, "reset") : call_method(t, *encoder, "setstate", 0));
  }
  return {};
}

}  // namespace imugi::io
