#include "object/str_builder.h"

#include <algorithm>

#include "base/utf8.h"
#include "object/characters.h"
#include "object/protocols.h"

namespace imugi {

bool StrBuilder::grow(Size count, char32_t largest) {
  if (failed()) return false;
  char32_t bound = std::max(bound_, bound_of(&largest, 1));
  uint8_t width = width_for(bound);
  if (width != width_ || count > capacity_ - size_) {
    Size needed = size_ + std::min(count, kMaxSize / 16);
    Size capacity =
        needed <= capacity_ ? capacity_ : std::max(needed, capacity_ + std::min(capacity_, capacity_ / 4 + 0x10000));
    bool moves = width != width_ || data_ == initial_;
    void* data = thread_.heap.reallocate(moves ? nullptr : data_, capacity * width, Heap::Use::Buffer);
    if (data == nullptr) {
      refused_ = true;
      capacity_ = size_;
      return false;
    }
    if (moves) copy_characters(data, width, data_, width_, size_);
    if (moves && data_ != initial_) free_buffer(data_);
    data_ = static_cast<uint8_t*>(data);
    capacity_ = capacity;
    width_ = width;
  }
  bound_ = bound;
  return true;
}

inline void StrBuilder::append_run(const void* characters, int width, Size count, char32_t largest) {
  if (!prepare(count, largest)) return;
  copy_characters(data_ + size_ * width_, width_, characters, width, count);
  size_ += count;
}

void StrBuilder::append_slowly(char32_t character) {
  if (!prepare(1, character)) return;
  Size index = size_++;
  with_width(data_, width_, [=](auto* data) { data[index] = character; });
}

void StrBuilder::append(std::string_view utf8) {
  if (utf8::is_ascii(utf8)) return append_ascii(utf8);
  while (!utf8.empty()) {
    utf8::Scan scan = utf8::scan(utf8, true);
    if (!prepare(static_cast<Size>(scan.length), scan.ceiling)) return;
    with_width(data_, width_, [&](auto* data) {
      for (const char* cursor = utf8.data(); cursor < utf8.data() + scan.size;) data[size_++] = utf8::next(cursor);
    });
    if (scan.fault != utf8::Fault::None) append(U'\uFFFD');
    utf8.remove_prefix(scan.size + scan.fault_size);
  }
}

void StrBuilder::append_ascii(std::string_view text) { append_run(text.data(), 1, std::ssize(text), 0x7f); }

void StrBuilder::append(Str& text) { append_run(text.storage, text.width, text.size, text.character_bound()); }

void StrBuilder::append(Str& text, Size start, Size end) {
  char32_t largest = text.character_bound() <= bound_ ? bound_ : bound_of(text, start, end);
  append_run(text.storage + start * text.width, text.width, end - start, largest);
}

void StrBuilder::append_repeated(char32_t character, Size count) {
  if (count <= 0 || !prepare(count, character)) return;
  with_width(data_, width_, [&](auto* data) { std::fill_n(data + size_, count, character); });
  size_ += count;
}

Result<void> StrBuilder::append_repr(Object& object) {
  append(*TRY(repr(thread_, object)));
  return {};
}

Result<Ref<Str>> StrBuilder::finish() {
  if (failed()) return thread_.raise_no_memory();
  if (size_ <= 1 && width_ == 1) return Str::from_characters(thread_, data_, size_);
  Ref<Str> result = TRY(Str::uninitialized(thread_, size_, bound_));
  copy_bytes(result->storage, data_, size_ * width_);
  return result;
}

}  // namespace imugi
