// Builds bytes piece by piece. A failure to grow is remembered, and finish() reports it.
#pragma once

#include <cstring>

#include "object/bytes.h"

namespace imugi {

class BytesBuilder {
 public:
  explicit BytesBuilder(Thread& t) : thread_(t) {}
  BytesBuilder(const BytesBuilder&) = delete;
  ~BytesBuilder() {
    if (data_ != initial_) free_buffer(data_);
  }

  void append(unsigned byte) {
    if (size_ < capacity_ || grow(1)) data_[size_++] = static_cast<char>(byte);
  }
  void append(std::string_view bytes) {
    if (char* out = extend(std::ssize(bytes)); out != nullptr && !bytes.empty())
      std::memcpy(out, bytes.data(), bytes.size());
  }
  void append_repeated(unsigned byte, Size count) {
    if (char* out = extend(count)) std::memset(out, static_cast<int>(byte), count);
  }
  // Adds `count` unset bytes; null after a failure.
  char* extend(Size count) {
    if (count > capacity_ - size_ && !grow(count)) return nullptr;
    return data_ + std::exchange(size_, size_ + count);
  }
  void truncate(Size size) { size_ = size; }

  Size size() const { return size_; }
  bool failed() const { return refused_; }
  std::string_view view() const { return {data_, static_cast<size_t>(size_)}; }
  Result<Ref<Bytes>> finish() {
    if (refused_) return thread_.raise_no_memory();
    return Bytes::make(thread_, view());
  }

 private:
  [[gnu::noinline]] bool grow(Size count) {
    if (refused_) return false;
    size_t capacity = static_cast<size_t>(size_) + size_ / 2 + (count < kMaxSize / 2 ? count : kMaxSize / 2);
    void* data = thread_.heap.reallocate(data_ != initial_ ? data_ : nullptr, capacity, Heap::Use::Buffer);
    if (data == nullptr) {
      refused_ = true;
      return false;
    }
    if (data_ == initial_) std::memcpy(data, initial_, size_);
    data_ = static_cast<char*>(data);
    capacity_ = static_cast<Size>(capacity);
    return true;
  }

  Thread& thread_;
  char* data_ = initial_;
  Size size_ = 0;
  Size capacity_ = sizeof(initial_);
  bool refused_ = false;
  char initial_[256];
};

}  // namespace imugi
