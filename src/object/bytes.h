// Immutable bytes, and the buffer protocol through which any object lends its memory.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct Bytes : VarObject {
  static constexpr Kind kKind = Kind::Bytes;
  static constexpr uint32_t kItemSize = 1;

  Hash cached_hash;  // -1 until computed.
  uint8_t data[8];   // `size` bytes and a zero.

  std::string_view view() const { return {reinterpret_cast<const char*>(data), static_cast<size_t>(size)}; }
  std::span<const uint8_t> span() const { return {data, static_cast<size_t>(size)}; }
  Hash hash();

  // The empty value and single bytes are shared.
  static Result<Ref<Bytes>> make(Thread& t, std::string_view contents);
  static Result<Ref<Bytes>> from_byte(Thread& t, uint8_t byte);
  // New and unshared, even when empty; the contents are unset.
  static Result<Ref<Bytes>> uninitialized(Thread& t, Size size);
  // For a value from uninitialized() that nothing else has seen.
  static Result<void> resize(Thread& t, Ref<Bytes>& bytes, Size size);

  static void destroy_exact(Object* object) { Heap::free(object); }
};

// Memory on loan. While it lives its owner cannot resize. A get_buffer slot fills in all but `owner`.
struct Buffer {
  Buffer() = default;
  Buffer(Buffer&&) = default;
  Buffer& operator=(Buffer&& other) noexcept {
    release();
    new (this) Buffer(std::move(other));
    return *this;
  }
  ~Buffer() { release(); }
  void release() {
    if (!owner) return;
    if (auto release_buffer = owner->type->slots.release_buffer) release_buffer(*owner);
    owner = nullptr;
  }

  std::string_view view() const { return {reinterpret_cast<const char*>(data), static_cast<size_t>(size)}; }
  bool is_contiguous() const;

  Ref<> owner;
  uint8_t* data = nullptr;
  Size size = 0;  // In bytes.
  Size item_size = 1;
  const char* format = "B";
  const Size* shape = nullptr;    // Null: one dimension of size / item_size items.
  const Size* strides = nullptr;  // Null: contiguous, in C order.
  int dimensions = 1;
  bool readonly = true;
};

inline bool has_buffer(const Object& object) { return object.type->slots.get_buffer != nullptr; }
// Contiguous memory, or "a bytes-like object is required, not 'x'".
Result<Buffer> get_buffer(Thread& t, Object& object, bool writable = false);
// The same, with any strides.
Result<Buffer> get_strided_buffer(Thread& t, Object& object, bool writable = false);

}  // namespace imugi
