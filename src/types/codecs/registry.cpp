// Finding a codec or an error handler by its name, and running it.
#include <string>

#include "base/ascii.h"
#include "bind/bind.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "types/bytes/bytes.h"
#include "types/codecs/codecs.h"
#include "types/codecs/coders.h"

namespace imugi {
namespace {

struct CodecRegistry {
  Ref<List> searches;  // Null until `encodings` is imported.
  Ref<Dict> found;
  Ref<Dict> error_handlers;
};

Result<CodecRegistry*> codec_registry(Thread& t) {
  auto& registry = t.state<CodecRegistry>();
  if (!registry.searches) {
    registry.found = TRY(Dict::make(t));
    registry.searches = TRY(List::make(t));
    if (!import_module(t, "encodings").or_null()) {
      registry.searches = nullptr;
      return Failure{};
    }
  } else if (registry.searches->empty()) {
    TRY(import_module(t, "encodings"));  // Waits if another thread is still importing it.
  }
  return &registry;
}

Result<Dict*> error_handlers(Thread& t) {
  auto& registry = t.state<CodecRegistry>();
  if (!registry.error_handlers) {
    Ref<Dict> handlers = TRY(Dict::make(t));
    TRY(add_standard_error_handlers(t, *handlers));
    registry.error_handlers = std::move(handlers);
  }
  return registry.error_handlers.get();
}

// Lower case, with one underscore for each run of punctuation between words.
std::string normalized_name(std::string_view encoding) {
  std::string name;
  bool after_punctuation = false;
  for (char c : encoding) {
    bool is_kept = ascii::is_alnum(c) || c == '.';
    if (is_kept && after_punctuation && !name.empty()) name += '_';
    if (is_kept) name += ascii::to_lower(c);
    after_punctuation = !is_kept;
  }
  return name;
}

enum class BuiltIn : uint8_t { None, Utf8, Utf16, Utf32, Ascii, Latin1 };

BuiltIn built_in_codec(std::string_view encoding) {
  if (encoding == "utf-8") return BuiltIn::Utf8;
  char buffer[12];
  if (encoding.size() > sizeof buffer) return BuiltIn::None;
  size_t size = 0;
  for (char c : encoding) {
    if (c != '-' && c != '_') buffer[size++] = ascii::to_lower(c);
  }
  std::string_view name(buffer, size);
  if (name == "utf8") return BuiltIn::Utf8;
  if (name == "ascii" || name == "usascii") return BuiltIn::Ascii;
  if (name == "latin1" || name == "iso88591") return BuiltIn::Latin1;
  return name == "utf16" ? BuiltIn::Utf16 : name == "utf32" ? BuiltIn::Utf32 : BuiltIn::None;
}

// Development mode reports a misspelt name even where no error would have revealed it.
Result<void> check_names_in_dev_mode(Thread& t, std::string_view encoding, std::string_view errors) {
  if (!t.interpreter.config.dev_mode || t.interpreter.finalizing) return {};
  if (built_in_codec(encoding) == BuiltIn::None) TRY(lookup_codec(t, encoding));
  TRY(lookup_error_handler(t, errors));
  return {};
}

// Names the codec in the pending exception, if it is of a kind that holds nothing but a message.
Failure blame_codec(Thread& t, Direction direction, std::string_view encoding) {
  if (!t.error_is(exc::BaseException)) return Failure{};
  Exception& error = *t.error();
  Type &type = *error.type, &base = t.type(exc::BaseException);
  bool is_plain = type.slots.init == base.slots.init && type.slots.construct == base.slots.construct &&
                  type.layout.size == base.layout.size && type.member_count == 0 &&
                  (!error.dict || error.dict->size == 0) && error.args &&
                  (error.args->size == 0 || (error.args->size == 1 && is_exact<Str>((*error.args)[0])));
  if (!is_plain) return Failure{};
  Ref<Exception> cause = t.take_error();
  (void)t.raise(type, "{} with '{}' codec failed ({}: {})", direction == Direction::Encode ? "encoding" : "decoding",
                encoding, type, Text{*cause});
  return t.chain_cause(std::move(cause));
}

Result<Ref<>> run_text_codec(Thread& t, Direction direction, Object& input, std::string_view encoding,
                             std::string_view errors) {
  Ref<Tuple> codec =
      TRY(lookup_text_codec(t, encoding, direction == Direction::Encode ? "codecs.encode()" : "codecs.decode()"));
  return run_codec(t, *codec, direction, input, encoding, std::string(errors).c_str());
}

}  // namespace

Result<void> register_codec_search(Thread& t, Object& function) {
  if (!is_callable(function)) return t.raise(exc::TypeError, "argument must be callable");
  return TRY(codec_registry(t))->searches->append(t, retain(function));
}

Result<void> unregister_codec_search(Thread& t, Object& function) {
  CodecRegistry& registry = *TRY(codec_registry(t));
  for (Size i = 0; i < registry.searches->size; ++i) {
    if (&(*registry.searches)[i] != &function) continue;
    registry.searches->take(i);
    registry.found->clear();
    break;
  }
  return {};
}

Result<Ref<Tuple>> lookup_codec(Thread& t, std::string_view encoding) {
  CodecRegistry& registry = *TRY(codec_registry(t));
  Ref<Str> name = TRY(Str::make_interned(t, normalized_name(encoding)));
  if (Object* known = registry.found->find(t, *name)) return retain(known->as<Tuple>());
  if (registry.searches->empty())
    return t.raise(exc::LookupError, "no codec search functions registered: can't find encoding");
  for (Size i = 0; i < registry.searches->size; ++i) {
    Ref<> codec = TRY(call(t, *retain((*registry.searches)[i]), name));
    if (t.is_none(*codec)) continue;
    if (!is<Tuple>(*codec) || codec->as<Tuple>().size != 4)
      return t.raise(exc::TypeError, "codec search functions must return 4-tuples");
    TRY(registry.found->set(t, *name, retain(codec)));
    return codec.cast<Tuple>();
  }
  return t.raise(exc::LookupError, "unknown encoding: {}", encoding);
}

Result<Ref<Tuple>> lookup_text_codec(Thread& t, std::string_view encoding, const char* alternative) {
  Ref<Tuple> codec = TRY(lookup_codec(t, encoding));
  Ref<> is_text = TRY(find_attribute(t, *codec, "_is_text_encoding"));
  if (!is_text || TRY(is_true(t, *is_text))) return codec;
  return t.raise(exc::LookupError, "'{}' is not a text encoding; use {} to handle arbitrary codecs", encoding,
                 alternative);
}

Result<Ref<>> run_codec(Thread& t, Tuple& codec, Direction direction, Object& input, std::string_view encoding,
                        const char* errors) {
  Object& function = codec[static_cast<Size>(direction)];
  Ref<> result = (errors != nullptr ? call(t, function, input, errors) : call(t, function, input)).or_null();
  if (!result) return blame_codec(t, direction, encoding);
  if (is<Tuple>(*result) && result->as<Tuple>().size == 2) return retain(result->as<Tuple>()[0]);
  return t.raise(exc::TypeError, direction == Direction::Encode ? "encoder must return a tuple (object, integer)"
                                                                : "decoder must return a tuple (object,integer)");
}

Result<void> register_error_handler(Thread& t, std::string_view name, Object& handler) {
  if (!is_callable(handler)) return t.raise(exc::TypeError, "handler must be callable");
  Ref<Str> key = TRY(Str::make(t, name));
  return TRY(error_handlers(t))->set(t, *key, retain(handler));
}

Result<Ref<>> lookup_error_handler(Thread& t, std::string_view name) {
  Ref<Str> key = TRY(Str::make(t, name));
  if (Object* handler = TRY(error_handlers(t))->find(t, *key)) return retain(handler);
  return t.raise(exc::LookupError, "unknown error handler name '{}'", name);
}

Result<Ref<Bytes>> encode(Thread& t, Str& text, std::string_view encoding, std::string_view errors) {
  TRY(check_names_in_dev_mode(t, encoding, errors));
  switch (built_in_codec(encoding)) {
    case BuiltIn::Utf8: return encode_utf8(t, text, errors);
    case BuiltIn::Utf16: return encode_units(t, text, errors, 2, 0);
    case BuiltIn::Utf32: return encode_units(t, text, errors, 4, 0);
    case BuiltIn::Ascii: return encode_below(t, text, errors, 128);
    case BuiltIn::Latin1: return encode_below(t, text, errors, 256);
    case BuiltIn::None: break;
  }
  Ref<> result = TRY(run_text_codec(t, Direction::Encode, text, encoding, errors));
  if (is<Bytes>(*result)) return result.cast<Bytes>();
  if (!is<ByteArray>(*result)) {
    return t.raise(exc::TypeError,
                   "'{}' encoder returned '{}' instead of 'bytes'; use codecs.encode() to encode to arbitrary types",
                   encoding, *result->type);
  }
  TRY(warn(t, exc::RuntimeWarning,
           "encoder {} returned bytearray instead of bytes; use codecs.encode() to encode to arbitrary types",
           encoding));
  return Bytes::make(t, bytes_in(*result));
}

Result<Ref<Str>> decode(Thread& t, std::string_view bytes, std::string_view encoding, std::string_view errors) {
  TRY(check_names_in_dev_mode(t, encoding, errors));
  if (bytes.empty()) return retain(*t.singletons.empty_str);
  int order = 0;
  switch (built_in_codec(encoding)) {
    case BuiltIn::Utf8: return std::move(TRY(decode_utf8(t, bytes, errors)).text);
    case BuiltIn::Utf16: return std::move(TRY(decode_units(t, bytes, errors, 2, order)).text);
    case BuiltIn::Utf32: return std::move(TRY(decode_units(t, bytes, errors, 4, order)).text);
    case BuiltIn::Ascii: return decode_ascii(t, bytes, errors);
    case BuiltIn::Latin1: return decode_latin1(t, bytes);
    case BuiltIn::None: break;
  }
  Ref<Bytes> input = TRY(Bytes::make(t, bytes));
  Ref<> result = TRY(run_text_codec(t, Direction::Decode, *input, encoding, errors));
  if (is<Str>(*result)) return result.cast<Str>();
  return t.raise(exc::TypeError,
                 "'{}' decoder returned '{}' instead of 'str'; use codecs.decode() to decode to arbitrary types",
                 encoding, *result->type);
}

Result<Ref<Str>> decode_file_name(Thread& t, std::string_view bytes) {
  return std::move(TRY(decode_utf8(t, bytes, "surrogateescape")).text);
}

Result<Ref<Bytes>> encode_file_name(Thread& t, Str& text) { return encode_utf8(t, text, "surrogateescape"); }

}  // namespace imugi
