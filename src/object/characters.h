// Runs of characters in their three widths: measuring them, and copying from one width to another.
#pragma once

#include <string>

#include "object/str.h"

namespace imugi {

template <class Char>
using Characters = std::span<const Char>;

constexpr uint8_t width_for(char32_t largest) { return largest <= 0xff ? 1 : largest <= 0xffff ? 2 : 4; }

// Calls f with the string's Characters.
template <class F>
decltype(auto) with_span(Str& text, F&& f) {
  return text.with_characters([&]<class Char>(Char* data) { return f(Characters<Char>(data, text.size)); });
}

// The same for untyped storage.
template <class F>
void with_width(void* data, int width, F&& f) {
  if (width == 1) return f(static_cast<uint8_t*>(data));
  if (width == 2) return f(static_cast<uint16_t*>(data));
  f(static_cast<uint32_t*>(data));
}

// As Str::character_bound().
template <class Char>
char32_t bound_of(const Char* characters, Size count) {
  uint64_t bits = 0;
  constexpr Size kPerWord = sizeof bits / sizeof(Char);
  Size i = 0;
  for (uint64_t word = 0; i + kPerWord <= count; i += kPerWord, bits |= word) {
    std::memcpy(&word, characters + i, sizeof word);
  }
  for (; i < count; ++i) bits |= characters[i];
  for (size_t half = 32; half >= 8 * sizeof(Char); half /= 2) bits |= bits >> half;
  auto all = static_cast<Char>(bits);
  return all <= 0x7f ? 0x7f : all <= 0xff ? 0xff : all <= 0xffff ? 0xffff : 0x10ffff;
}

inline char32_t bound_of(Str& text, Size start, Size end) {
  if (text.is_ascii || end - start == text.size) return text.character_bound();
  return text.with_characters([&](auto* data) { return bound_of(data + start, end - start); });
}

// memcpy, without the call for the short runs that most strings are.
inline void copy_bytes(void* target, const void* source, size_t size) {
  auto* to = static_cast<char*>(target);
  const auto* from = static_cast<const char*>(source);
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    std::memcpy(to, from, 8), std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4), std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0], to[size / 2] = from[size / 2], to[size - 1] = from[size - 1];
  }
}

// Every character must fit the target's width.
void convert_characters(void* target, int target_width, const void* source, int source_width, Size count);

inline void copy_characters(void* target, int target_width, const void* source, int source_width, Size count) {
  if (target_width != source_width) return convert_characters(target, target_width, source, source_width, count);
  copy_bytes(target, source, count * source_width);
}

// Copies all of `source` into a string under construction, and returns the position after it.
inline Size copy_into(Str& target, Size position, Str& source) {
  copy_characters(target.storage + position * target.width, target.width, source.storage, source.width, source.size);
  return position + source.size;
}

// These two treat a surrogate like any other character.
Size utf8_size(Str& text, Size start, Size end);
char* write_utf8(char* out, Str& text, Size start, Size end);
std::string lenient_utf8(Str& text);

// Decodes text that utf8::scan() has accepted and measured.
Result<Ref<Str>> str_from_scanned_utf8(Thread& t, const char* text, Size length, char32_t bound);

}  // namespace imugi
