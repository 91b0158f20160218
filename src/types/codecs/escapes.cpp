// The backslash escapes of Python's literals, as codecs.

#include <string>

#include "base/ascii.h"
#include "base/unicode.h"
#include "object/module.h"
#include "types/codecs/coders.h"
#include "types/str/methods.h"

namespace imugi {
namespace {

constexpr std::string_view kEscapeLetters = "\\'\"abfnrtv", kEscapeMeanings = "\\'\"\a\b\f\n\r\t\v";

void append_escaped(BytesBuilder& out, char32_t c, char32_t quote) {
  if (c == '\\' || c == quote || c == '\n' || c == '\r' || c == '\t') {
    out.append('\\');
    out.append(kEscapeLetters[kEscapeMeanings.find(static_cast<char>(c))]);
  } else if (c >= ' ' && c < 0x7f) {
    out.append(c);
  } else {
    char escape[kLongestHexEscape];
    out.append({escape, write_hex_escape(escape, c)});
  }
}

// Reads digits from `size` on until `size` reaches `limit`, or they end.
char32_t read_escape_digits(std::string_view escape, size_t& size, size_t limit, int base) {
  char32_t value = 0;
  for (; size < limit && size < escape.size() && ascii::digit_value(escape[size]) < base; ++size) {
    value = value * base + ascii::digit_value(escape[size]);
  }
  return value;
}

// Reads the escapes that text and bytes share, and remembers the first that deserves a warning.
class CommonEscapes {
 public:
  // `escape` has a backslash and at least one more byte. Returns how many it used.
  template <class Append>
  size_t read(std::string_view escape, Append append) {
    size_t size = 1;
    char32_t octal = read_escape_digits(escape, size, 4, 8);
    if (size > 1) {
      if (octal > 0377 && suspect_.empty()) suspect_ = escape.substr(1, 3);
      append(octal);
      return size;
    }
    if (size_t letter = kEscapeLetters.find(escape[1]); letter != kEscapeLetters.npos) {
      append(kEscapeMeanings[letter]);
    } else if (escape[1] != '\n') {
      if (suspect_.empty()) suspect_ = escape.substr(1, 1);
      append('\\');
      append(static_cast<uint8_t>(escape[1]));
    }
    return 2;
  }

  Result<void> warn_of_suspect(Thread& t) const {
    if (suspect_.empty()) return {};
    if (suspect_.size() == 1) return warn(t, exc::DeprecationWarning, "invalid escape sequence '\\{}'", suspect_[0]);
    return warn(t, exc::DeprecationWarning, "invalid octal escape sequence '\\{}'", suspect_);
  }

 private:
  std::string suspect_;
};

// A numbered or named character, or else what is wrong with the first `size` bytes.
struct CharacterEscape {
  size_t size;
  char32_t character = 0;
  const char* problem = nullptr;
  bool may_continue = false;
};

CharacterEscape read_numbered_escape(std::string_view escape, bool raw) {
  size_t wanted = escape[1] == 'x' ? 4 : escape[1] == 'u' ? 6 : 10, size = 2;
  char32_t c = read_escape_digits(escape, size, wanted, 16);
  if (size < wanted) {
    const char* problem = wanted == 4   ? "truncated \\xXX escape"
                          : wanted == 6 ? "truncated \\uXXXX escape"
                                        : "truncated \\UXXXXXXXX escape";
    return {size, 0, problem, size == escape.size()};
  }
  if (c > unicode::kMaxCodePoint) return {size, 0, raw ? "\\Uxxxxxxxx out of range" : "illegal Unicode character"};
  return {size, c};
}

CharacterEscape read_named_escape(std::string_view escape) {
  constexpr const char* kMalformed = "malformed \\N character escape";
  if (escape.size() > 2 && escape[2] != '{') return {2, 0, kMalformed};
  size_t close = escape.find('}');
  if (close == escape.npos) return {escape.size(), 0, kMalformed, true};
  if (close == 3) return {close, 0, kMalformed};
  auto c = unicode::lookup(escape.substr(3, close - 3));
  return {close + 1, c.value_or(0), c ? nullptr : "unknown Unicode character name"};
}

}  // namespace

Result<Ref<Bytes>> encode_escapes(Thread& t, Str& text, bool raw) {
  BytesBuilder out(t);
  for (Size i = 0; i < text.size; ++i) raw&& text[i] <= 0xFF ? out.append(text[i]) : append_escaped(out, text[i], '\\');
  return out.finish();
}

Result<Decoded> decode_escapes(Thread& t, std::string_view bytes, std::string_view errors, bool raw, bool final) {
  Decoder decoder(t, raw ? "rawunicodeescape" : "unicodeescape", bytes, errors, final);
  CommonEscapes common;
  while (decoder.remaining() > 0) {
    std::string_view rest = decoder.input.substr(decoder.position);
    char letter = rest.size() > 1 ? rest[1] : '\0';
    CharacterEscape escape{1, decoder.peek()};
    if (rest[0] != '\\' || (raw && final && rest.size() == 1)) {
      // It stands for itself.
    } else if (rest.size() == 1) {
      escape = {1, 0, "\\ at end of string", true};
    } else if (letter == 'u' || letter == 'U' || (letter == 'x' && !raw)) {
      escape = read_numbered_escape(rest, raw);
    } else if (raw) {
      decoder.out.append('\\');
      escape = {2, decoder.peek(1)};
    } else if (letter == 'N') {
      escape = read_named_escape(rest);
    } else {
      decoder.position += static_cast<Size>(common.read(rest, [&](char32_t c) { decoder.out.append(c); }));
      continue;
    }
    if (escape.may_continue && !final) break;
    if (escape.problem != nullptr) {
      TRY(decoder.fail(static_cast<Size>(escape.size), escape.problem));
    } else {
      decoder.out.append(escape.character);
      decoder.position += static_cast<Size>(escape.size);
    }
  }
  TRY(common.warn_of_suspect(t));
  return decoder.finish();
}

void append_escaped_bytes(BytesBuilder& out, std::string_view bytes, char quote) {
  for (char byte : bytes) append_escaped(out, static_cast<uint8_t>(byte), quote);
}

Result<Ref<Bytes>> decode_byte_escapes(Thread& t, std::string_view bytes, std::string_view errors) {
  BytesBuilder out(t);
  CommonEscapes common;
  for (size_t position = 0, size = 0; position < bytes.size(); position += size) {
    std::string_view rest = bytes.substr(position);
    if (rest[0] != '\\') {
      out.append(rest[0]);
      size = 1;
    } else if (rest.size() == 1) {
      return t.raise(exc::ValueError, "Trailing \\ in string");
    } else if (rest[1] != 'x') {
      size = common.read(rest, [&](char32_t c) { out.append(c); });
    } else {
      CharacterEscape escape = read_numbered_escape(rest, false);
      size = escape.size;
      if (escape.problem == nullptr || errors == "replace") {
        out.append(escape.problem == nullptr ? escape.character : '?');
      } else if (errors == "strict") {
        return t.raise(exc::ValueError, "invalid \\x escape at position {}", position);
      } else if (errors != "ignore") {
        return t.raise(exc::ValueError, "decoding error; unknown error handling code: {}", errors);
      }
    }
  }
  TRY(common.warn_of_suspect(t));
  return out.finish();
}

}  // namespace imugi
