#include "object/str.h"

#include <algorithm>

#include "base/hash.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "object/characters.h"
#include "object/interpreter.h"
#include "object/protocols.h"
#include "object/str_builder.h"

namespace imugi {
namespace {

constexpr Size kLongestStr = kMaxSize / 8;

struct Utf8Form {
  size_t size;
  char text[1];
};

size_t utf8_slot_offset(Size count, int width) {
  return (offsetof(Str, storage) + (count + 1) * width + 7) & ~size_t{7};
}

size_t str_bytes(Size count, int width, bool is_ascii) {
  return is_ascii ? offsetof(Str, storage) + count + 1 : utf8_slot_offset(count, width) + sizeof(Utf8Form*);
}

Utf8Form*& utf8_slot(Str& text) {
  return *reinterpret_cast<Utf8Form**>(reinterpret_cast<char*>(&text) + utf8_slot_offset(text.size, text.width));
}

// Sets everything but the characters.
inline void shape_str(Str& text, Size count, uint8_t width, bool is_ascii) {
  text.size = count;
  text.cached_hash = -1;
  text.width = width;
  text.is_ascii = is_ascii;
  text.is_interned = false;
  if (is_ascii) {
    text.data()[count] = 0;
  } else {
    text.with_characters([&](auto* data) { data[count] = 0; });
    utf8_slot(text) = nullptr;
  }
}

template <class Char>
Result<Ref<Str>> str_from_run(Thread& t, const Char* characters, Size count) {
  if (count == 0) return retain(*t.singletons.empty_str);
  if (count == 1) return Str::from_character(t, characters[0]);
  Ref<Str> result = TRY(Str::uninitialized(t, count, bound_of(characters, count)));
  copy_characters(result->storage, result->width, characters, sizeof(Char), count);
  return result;
}

}  // namespace

Result<Ref<Str>> Str::uninitialized(Thread& t, Size count, char32_t largest) {
  if (count > kLongestStr) return t.raise_no_memory();
  uint8_t width = width_for(largest);
  Ref<Str> result = TRY(allocate_leaf<Str>(t, *t.types.str, str_bytes(count, width, largest < 0x80)));
  shape_str(*result, count, width, largest < 0x80);
  return result;
}

Result<Ref<Str>> Str::from_ascii(Thread& t, std::string_view text) {
  auto count = static_cast<Size>(text.size());
  if (count <= 1) return count == 0 ? retain(*t.singletons.empty_str) : from_character(t, text[0]);
  Ref<Str> result = TRY(allocate_leaf<Str>(t, *t.types.str, str_bytes(count, 1, true)));
  shape_str(*result, count, 1, true);
  copy_bytes(result->storage, text.data(), count);
  return result;
}

Result<Ref<Str>> Str::make(Thread& t, std::string_view text) {
  if (utf8::is_ascii(text)) return from_ascii(t, text);
  utf8::Scan scan = utf8::scan(text, true);
  if (scan.size == text.size())
    return str_from_scanned_utf8(t, text.data(), static_cast<Size>(scan.length), scan.ceiling);
  StrBuilder builder(t);
  builder.append(text);
  return builder.finish();
}

Result<Ref<Str>> Str::make_character(Thread& t, char32_t character) {
  Ref<Str> result = TRY(uninitialized(t, 1, character));
  result->with_characters([&](auto* data) { *data = character; });
  if (character < 256) t.singletons.latin1_characters[character] = retain(result).release();
  return result;
}

Result<Ref<Str>> Str::from_characters(Thread& t, const uint8_t* characters, Size count) {
  return str_from_run(t, characters, count);
}
Result<Ref<Str>> Str::from_characters(Thread& t, const uint16_t* characters, Size count) {
  return str_from_run(t, characters, count);
}
Result<Ref<Str>> Str::from_characters(Thread& t, const uint32_t* characters, Size count) {
  return str_from_run(t, characters, count);
}

Result<Ref<Str>> Str::copy_as(Thread& t, Type& type, Str& text) {
  if (&type == t.types.str) return substring(t, text, 0, text.size);
  size_t bytes = std::max(str_bytes(text.size, text.width, text.is_ascii), sizeof(Str));
  Ref<Str> result = TRY(allocate<Str>(t, type, bytes - sizeof(Str)));
  shape_str(*result, text.size, text.width, text.is_ascii);
  copy_into(*result, 0, text);
  return result;
}

Result<Ref<Str>> Str::substring(Thread& t, Str& text, Size start, Size end) {
  if (end - start == text.size && text.type == t.types.str) return retain(text);
  if (text.is_ascii) return from_ascii(t, {text.ascii().data() + start, static_cast<size_t>(end - start)});
  return text.with_characters([&](auto* data) { return from_characters(t, data + start, end - start); });
}

Result<Ref<Str>> Str::concat(Thread& t, Str& left, Str& right) {
  if (left.size == 0) return substring(t, right, 0, right.size);
  if (right.size == 0) return substring(t, left, 0, left.size);
  char32_t bound = std::max(left.character_bound(), right.character_bound());
  Ref<Str> result = TRY(uninitialized(t, left.size + right.size, bound));
  copy_into(*result, copy_into(*result, 0, left), right);
  return result;
}

Result<void> Str::append(Thread& t, Ref<Str>& left, Str& right) {
  bool can_grow = left->refcount == 1 && left->type == t.types.str && !left->is_interned && left.get() != &right &&
                  right.character_bound() <= left->character_bound() && (left->is_ascii || !utf8_slot(*left));
  if (!can_grow) {
    left = TRY(concat(t, *left, right));
    return {};
  }
  Size old_size = left->size, size = old_size + right.size;
  size_t bytes = str_bytes(size, left->width, left->is_ascii);
  // A string that grows once tends to grow again.
  if (bytes > Heap::usable_size(left.get())) TRY(resize_leaf(t, left, bytes + bytes / 8));
  shape_str(*left, size, left->width, left->is_ascii);
  copy_into(*left, old_size, right);
  return {};
}

Result<Ref<Str>> Str::join(Thread& t, Str* separator, std::span<Object* const> parts) {
  if (parts.empty()) return retain(*t.singletons.empty_str);
  if (parts.size() == 1) return copy_as(t, *t.types.str, parts[0]->as<Str>());
  if (separator != nullptr && separator->size == 0) separator = nullptr;
  Size gap = separator != nullptr ? separator->size : 0, size = -gap;
  bool is_ascii = separator == nullptr || separator->is_ascii;
  uint8_t widths = separator != nullptr ? separator->width : 1;
  for (Object* object : parts) {
    Str& part = object->as<Str>();
    if ((size += gap + part.size) > kLongestStr) return t.raise_no_memory();
    is_ascii &= part.is_ascii;
    widths |= part.width;
  }
  if (size == 0) return retain(*t.singletons.empty_str);
  Ref<Str> result = TRY(uninitialized(t, size, is_ascii ? 0x7f : widths == 1 ? 0xff : widths < 4 ? 0xffff : 0x10ffff));
  Size position = copy_into(*result, 0, parts[0]->as<Str>());
  for (Object* part : parts.subspan(1)) {
    if (separator != nullptr) position = copy_into(*result, position, *separator);
    position = copy_into(*result, position, part->as<Str>());
  }
  return result;
}

int Str::compare(Str& other) {
  Size common = std::min(size, other.size);
  if (width == 1 && other.width == 1) {
    // The terminator stands in for the first character of an empty string.
    int order =
        storage[0] != other.storage[0] ? storage[0] - other.storage[0] : std::memcmp(storage, other.storage, common);
    if (order != 0) return order;
  } else {
    for (Size i = 0; i < common; ++i) {
      if ((*this)[i] != other[i]) return (*this)[i] < other[i] ? -1 : 1;
    }
  }
  return (size > other.size) - (size < other.size);
}

Hash Str::compute_hash() {
  const uint64_t* key = type->interpreter->hash_key;
  return cached_hash = hash_bytes(key[0], key[1], storage, size * width);
}

Result<std::string_view> Str::encode_and_cache(Thread& t) {
  Utf8Form*& form = utf8_slot(*this);
  if (form == nullptr) {
    for (Size start = 0; width > 1 && start < size; ++start) {
      Size end = start;
      while (unicode::is_surrogate((*this)[end])) ++end;
      if (end == start) continue;
      return t.raise(
          TRY(call(t, t.type(exc::UnicodeEncodeError), "utf-8", *this, start, end, "surrogates not allowed")));
    }
    size_t bytes = utf8_size(*this, 0, size);
    form = static_cast<Utf8Form*>(TRY(t.allocate_buffer(offsetof(Utf8Form, text) + bytes + 1)));
    form->size = bytes;
    *write_utf8(form->text, *this, 0, size) = '\0';
  }
  return std::string_view(form->text, form->size);
}

void Str::release() {
  if (is_interned) leave_intern_table();
  if (!is_ascii) free_buffer(utf8_slot(*this));
}

void Str::destroy_exact(Object* object) {
  object->as<Str>().release();
  Heap::free(object);
}

}  // namespace imugi
