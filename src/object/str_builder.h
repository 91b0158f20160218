// Builds a string piece by piece, widening as needed. A failure to grow is remembered, and finish() reports it.
#pragma once

#include "object/str.h"

namespace imugi {

class StrBuilder {
 public:
  explicit StrBuilder(Thread& t) : thread_(t) {}
  StrBuilder(const StrBuilder&) = delete;
  ~StrBuilder() {
    if (data_ != initial_) free_buffer(data_);
  }

  void append(char32_t character) {
    if (character <= bound_ && width_ == 1 && size_ < capacity_) [[likely]] {
      data_[size_++] = static_cast<uint8_t>(character);
    } else {
      append_slowly(character);
    }
  }
  void append(char character) { append(static_cast<char32_t>(static_cast<unsigned char>(character))); }
  void append(std::string_view utf8);  // As for Str::make().
  void append_ascii(std::string_view text);
  void append(Str& text);
  void append(Str& text, Size start, Size end);
  void append_repeated(char32_t character, Size count);
  Result<void> append_repr(Object& object);

  Size size() const { return size_; }
  bool failed() const { return refused_; }
  Result<Ref<Str>> finish();

 private:
  void append_slowly(char32_t character);
  // Makes room for `count` more characters up to `largest`; false after a failure.
  bool prepare(Size count, char32_t largest) {
    return (largest <= bound_ && count <= capacity_ - size_) || grow(count, largest);
  }
  bool grow(Size count, char32_t largest);
  void append_run(const void* characters, int width, Size count, char32_t largest);

  Thread& thread_;
  uint8_t* data_ = initial_;
  Size size_ = 0;
  Size capacity_ = sizeof(initial_);  // In characters.
  char32_t bound_ = 0x7f;
  uint8_t width_ = 1;
  bool refused_ = false;
  alignas(4) uint8_t initial_[256];
};

}  // namespace imugi
