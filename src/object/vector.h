// A growable array on the interpreter's heap, for sizes that a script controls.
// Elements move with memcpy, which suits plain data and Ref.
#pragma once

#include <cstring>
#include <new>

#include "object/thread.h"

namespace imugi {

template <class T>
class Vector {
 public:
  Vector() = default;
  Vector(Vector&& other) noexcept { swap(other); }
  Vector& operator=(Vector&& other) noexcept {
    Vector(std::move(other)).swap(*this);
    return *this;
  }
  ~Vector() {
    truncate(0);
    free_buffer(items_);
  }

  Size size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return items_; }
  T* begin() const { return items_; }
  T* end() const { return items_ + size_; }
  T& operator[](Size index) const { return items_[index]; }
  T& back() const { return items_[size_ - 1]; }

  Result<void> reserve(Thread& t, Size wanted) {
    if (wanted <= capacity_) [[likely]]
      return {};
    if (wanted > kMaxSize / 2 / static_cast<Size>(sizeof(T))) return t.raise_no_memory();
    Size capacity = capacity_ + capacity_ / 2 + 8;
    if (capacity < wanted) capacity = wanted;
    items_ = static_cast<T*>(TRY(t.reallocate_buffer(items_, capacity * sizeof(T))));
    capacity_ = capacity;
    return {};
  }
  Result<void> push(Thread& t, T value) {
    TRY(reserve(t, size_ + 1));
    push_reserved(std::move(value));
    return {};
  }
  void push_reserved(T value) { new (items_ + size_++) T(std::move(value)); }
  Result<void> append(Thread& t, const T* values, Size count) requires std::is_trivially_copyable_v<T> {
    if (count == 0) return {};
    TRY(reserve(t, size_ + count));
    std::memcpy(items_ + size_, values, count * sizeof(T));
    size_ += count;
    return {};
  }
  // New elements are value-initialised.
  Result<void> resize(Thread& t, Size size) {
    TRY(reserve(t, size));
    truncate(size);
    // Through locals, since a store of a char might change the members and so keep this from being one fill.
    for (T *item = end(), *last = items_ + size; item != last; ++item) new (item) T();
    size_ = size;
    return {};
  }
  T pop() {
    T last = std::move(items_[--size_]);
    items_[size_].~T();
    return last;
  }
  void truncate(Size size) {
    while (size_ > size) items_[--size_].~T();
  }
  void swap(Vector& other) noexcept {
    std::swap(items_, other.items_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  T* items_ = nullptr;
  Size size_ = 0;
  Size capacity_ = 0;
};

}  // namespace imugi
