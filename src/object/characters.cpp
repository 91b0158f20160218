#include "object/characters.h"

#include <algorithm>

#include "base/utf8.h"

namespace imugi {

void convert_characters(void* target, int target_width, const void* source, int source_width, Size count) {
  with_width(target, target_width, [&](auto* to) {
    with_width(const_cast<void*>(source), source_width, [&](auto* from) { std::copy_n(from, count, to); });
  });
}

Size utf8_size(Str& text, Size start, Size end) {
  return text.with_characters([&](auto* data) {
    Size size = end - start;
    for (Size i = start; i < end; ++i) {
      char32_t c = data[i];
      size += (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    }
    return size;
  });
}

char* write_utf8(char* out, Str& text, Size start, Size end) {
  return text.with_characters([=](auto* data) mutable {
    for (Size i = start; i < end; ++i) {
      char32_t c = data[i];
      if (c >= 0x80 && c < 0x800) {  // Most alphabets, without the general case's loop.
        *out++ = static_cast<char>(0xC0 | c >> 6);
        *out++ = static_cast<char>(0x80 | (c & 0x3F));
      } else {
        out = utf8::encode(c, out);
      }
    }
    return out;
  });
}

std::string lenient_utf8(Str& text) {
  std::string bytes(utf8_size(text, 0, text.size), '\0');
  write_utf8(bytes.data(), text, 0, text.size);
  return bytes;
}

Result<Ref<Str>> str_from_scanned_utf8(Thread& t, const char* text, Size length, char32_t bound) {
  if (bound <= 0x7f) return Str::from_ascii(t, {text, static_cast<size_t>(length)});
  if (length == 1) return Str::from_character(t, utf8::next(text));
  Ref<Str> result = TRY(Str::uninitialized(t, length, bound));
  result->with_characters([=](auto* out) mutable {
    for (Size i = 0; i < length; ++i) out[i] = utf8::next(text);
  });
  return result;
}

}  // namespace imugi
