// Strings: `size` characters of 1, 2 or 4 bytes each, inline and followed by a zero.
//
// The width is always the narrowest that fits, so equal strings have equal bytes. A string that is not ASCII also
// has room, after its characters, for a pointer to its UTF-8 form.
#pragma once

#include <cstring>

#include "object/allocate.h"

namespace imugi {

// Most strings are short, and two overlapping loads from each are quicker than a call of memcmp.
inline bool same_bytes(const void* one, const void* other, size_t count) {
  const auto *a = static_cast<const char*>(one), *b = static_cast<const char*>(other);
  auto ends_match = [&](size_t n) {
    return std::memcmp(a, b, n) == 0 && std::memcmp(a + count - n, b + count - n, n) == 0;
  };
  if (count >= 8) return ends_match(8) && (count <= 16 || std::memcmp(a + 8, b + 8, count - 16) == 0);
  if (count >= 4) return ends_match(4);
  return count == 0 || (ends_match(1) && a[count / 2] == b[count / 2]);
}

struct Str : VarObject {
  static constexpr Kind kKind = Kind::Str;
  static constexpr uint32_t kItemSize = 1;

  Hash cached_hash;  // -1 until computed.
  uint8_t width;
  bool is_ascii;
  bool is_interned;
  alignas(4) uint8_t storage[4];  // As long as needed.

  template <class Char = uint8_t>
  Char* data() {
    return reinterpret_cast<Char*>(storage);
  }
  char32_t operator[](Size index) {
    return width == 1 ? data()[index] : width == 2 ? data<uint16_t>()[index] : data<uint32_t>()[index];
  }
  // Calls f with a pointer to the characters in their real width.
  template <class F>
  decltype(auto) with_characters(F&& f) {
    if (width == 1) return f(data<uint8_t>());
    if (width == 2) return f(data<uint16_t>());
    return f(data<uint32_t>());
  }
  // An upper bound of the characters, in the same class as the largest.
  char32_t character_bound() const { return is_ascii ? 0x7f : width == 1 ? 0xff : width == 2 ? 0xffff : 0x10ffff; }

  // Only when is_ascii.
  std::string_view ascii() const { return {reinterpret_cast<const char*>(storage), static_cast<size_t>(size)}; }
  // Zero-terminated and as long-lived as the string. A lone surrogate raises UnicodeEncodeError.
  Result<std::string_view> utf8(Thread& t) {
    if (is_ascii) return ascii();
    return encode_and_cache(t);
  }

  Hash hash() { return cached_hash != -1 ? cached_hash : compute_hash(); }
  bool equals(const Str& other) const {
    if (this == &other) return true;
    if (size != other.size || width != other.width || (is_interned && other.is_interned)) return false;
    return same_bytes(storage, other.storage, size * width);
  }
  bool equals(std::string_view ascii_text) const { return is_ascii && ascii() == ascii_text; }
  int compare(Str& other);  // By code point: negative, zero or positive.

  // Every maker gives the shared empty string, and the shared single Latin-1 characters.
  // `text` is trusted UTF-8 in which surrogates may appear; a stray byte becomes U+FFFD. Users' bytes need a codec.
  static Result<Ref<Str>> make(Thread& t, std::string_view text);
  static Result<Ref<Str>> from_ascii(Thread& t, std::string_view text);
  static Result<Ref<Str>> from_character(Thread& t, char32_t character) {
    if (character < 256 && t.singletons.latin1_characters[character] != nullptr) {
      return retain(*t.singletons.latin1_characters[character]);
    }
    return make_character(t, character);
  }
  static Result<Ref<Str>> from_characters(Thread& t, const uint8_t* characters, Size count);
  static Result<Ref<Str>> from_characters(Thread& t, const uint16_t* characters, Size count);
  static Result<Ref<Str>> from_characters(Thread& t, const uint32_t* characters, Size count);
  // A new, unshared string with unset characters, the largest of which must be in the class of `largest`.
  static Result<Ref<Str>> uninitialized(Thread& t, Size count, char32_t largest);
  // The same text as an instance of `type`; `text` itself if both are exactly str.
  static Result<Ref<Str>> copy_as(Thread& t, Type& type, Str& text);
  static Result<Ref<Str>> substring(Thread& t, Str& text, Size start, Size end);  // 0 <= start <= end <= size.
  static Result<Ref<Str>> concat(Thread& t, Str& left, Str& right);
  // left += right, growing `left` in place when it is the only reference. On failure `left` is unchanged.
  static Result<void> append(Thread& t, Ref<Str>& left, Str& right);
  // All the parts are strings; `separator` may be null.
  static Result<Ref<Str>> join(Thread& t, Str* separator, std::span<Object* const> parts);

  // A {fmt} template and its Pieces.
  template <class... Values>
  static Result<Ref<Str>> format(Thread& t, const char* format, const Values&... values) {
    return format_pieces(t, format, {Piece(values)...});
  }
  static Result<Ref<Str>> format_pieces(Thread& t, const char* format, std::initializer_list<Piece> pieces);

  // The interned string that equals `text`. A subclass instance, or any string when memory is short, comes back as is.
  static Ref<Str> intern(Thread& t, Ref<Str> text);
  static Result<Ref<Str>> make_interned(Thread& t, std::string_view text);

  void release();  // Leaves the intern table and frees the UTF-8 form.
  static void destroy_exact(Object* object);

 private:
  static Result<Ref<Str>> make_character(Thread& t, char32_t character);
  Result<std::string_view> encode_and_cache(Thread& t);
  Hash compute_hash();
  void leave_intern_table();
};

}  // namespace imugi
