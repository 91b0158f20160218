// Encoding and decoding by name, and the registries of codecs and error handlers.
//
// UTF-8, UTF-16, UTF-32, Latin-1 and ASCII need no registry, so `encodings` is imported only when another is wanted.
#pragma once

#include "bind/parameters.h"

namespace imugi {

// These two refuse a codec that does not convert between text and bytes.
Result<Ref<Bytes>> encode(Thread& t, Str& text, std::string_view encoding = "utf-8",
                          std::string_view errors = "strict");
Result<Ref<Str>> decode(Thread& t, std::string_view bytes, std::string_view encoding = "utf-8",
                        std::string_view errors = "strict");

// File names, arguments and the environment: UTF-8, with other bytes kept as lone surrogates.
Result<Ref<Str>> decode_file_name(Thread& t, std::string_view bytes);
Result<Ref<Bytes>> encode_file_name(Thread& t, Str& text);

// The CodecInfo of an encoding, or LookupError.
Result<Ref<Tuple>> lookup_codec(Thread& t, std::string_view encoding);
// The same for a text encoding; the complaint about any other suggests `alternative`, such as "codecs.open()".
Result<Ref<Tuple>> lookup_text_codec(Thread& t, std::string_view encoding, const char* alternative);

enum class Direction : uint8_t { Encode, Decode };  // Also the index of the function in a CodecInfo.
// `errors` may be null, to leave it to the codec.
Result<Ref<>> run_codec(Thread& t, Tuple& codec, Direction direction, Object& input, std::string_view encoding,
                        const char* errors);

Result<void> register_codec_search(Thread& t, Object& function);
Result<void> unregister_codec_search(Thread& t, Object& function);
Result<void> register_error_handler(Thread& t, std::string_view name, Object& handler);
Result<Ref<>> lookup_error_handler(Thread& t, std::string_view name);

// The parameter for an encoding's or a handler's name that may be omitted, but may not be None.
struct OmissibleName {
  const char* text = nullptr;
  const char* or_else(const char* fallback) const { return text != nullptr ? text : fallback; }
};

template <>
struct Parameter<OmissibleName> {
  bool load(Thread& t, Object* argument, Where where) {
    if (argument == nullptr) return true;
    Result<CString> converted = CString::convert(t, *argument, where);
    if (!converted.failed()) name.text = converted.take().text;
    return name.text != nullptr;
  }
  OmissibleName get() const { return name; }
  OmissibleName name;
};

}  // namespace imugi
