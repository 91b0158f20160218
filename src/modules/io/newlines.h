// Line endings: what the `newline` argument of a text stream means, and the filter behind universal newlines.
#pragma once

#include <algorithm>

#include "modules/io/stream.h"

namespace imugi::io {

// For newline=None, "", "\n", "\r" and "\r\n".
enum class Newline : uint8_t { Translated, Any, Lf, Cr, CrLf };

Result<Newline> parse_newline(Thread& t, Str* text);  // Null for None.
const char* newline_text(Newline newline);            // Null for None.
inline bool is_universal(Newline newline) { return newline <= Newline::Any; }

// What writing `text` stores.
Result<Ref<Str>> translate_for_writing(Thread& t, Str& text, Newline newline);

template <class Char>
const Char* find_character(const Char* start, const Char* end, char wanted) {
  if constexpr (sizeof(Char) > 1) return std::find(start, end, static_cast<Char>(wanted));
  const void* found = start < end ? std::memchr(start, wanted, end - start) : nullptr;
  return found != nullptr ? static_cast<const Char*>(found) : end;
}

// The length of the first line, ending included; zero if no line ends in the text.
template <class Char>
Size first_line_length(const Char* start, Size size, Newline newline) {
  const Char *end = start + size, *found;
  if (newline == Newline::Any) {
    found = std::find_if(start, end, [](Char c) { return c == '\n' || c == '\r'; });
    if (end - found >= 2 && found[0] == '\r' && found[1] == '\n') ++found;
  } else {
    found = find_character(start, end, newline == Newline::Cr ? '\r' : '\n');
    while (newline == Newline::CrLf && found != end && (found == start || found[-1] != '\r')) {
      found = find_character(found + 1, end, '\n');
    }
  }
  return found == end ? 0 : found - start + 1;
}

// Notes which endings pass, optionally turns them all into "\n", and never splits a "\r\n" between two pieces.
struct NewlineFilter {
  bool translates = false;
  bool holds_cr = false;
  uint8_t seen = 0;

  Result<Ref<Str>> filter(Thread& t, Ref<Str> text, bool is_final);
  // The `newlines` attribute: None, a string, or a tuple of them.
  Result<Ref<>> endings_seen(Thread& t) const;
};

extern const TypeSpec kNewlineDecoderSpec;

// A decoder's getstate(): the bytes that it holds back, and its other state as a number.
struct DecoderState {
  Ref<Bytes> pending;
  uint64_t flags = 0;
  static Result<DecoderState> from(Thread& t, Object& state);
};

// These two copy an instance of a subclass, whose operators or __del__ would run while a stream is half updated.
Result<Ref<Bytes>> plain_bytes(Thread& t, Object& exporter);
Result<Ref<Str>> decoded_text(Thread& t, Ref<> result);  // Checks what a decoder's decode() returned.

}  // namespace imugi::io
