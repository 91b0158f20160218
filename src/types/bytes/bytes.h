// bytearray's layout, and what it shares with bytes.
#pragma once

#include "object/bytes.h"

namespace imugi {

// `size` bytes and a zero, at `start` within a larger block, so that deleting from the front moves nothing.
struct ByteArray : VarObject {
  static const TypeSpec spec;
  uint8_t* block = nullptr;
  Size capacity = 0;
  Size start = 0;
  Size exports = 0;        // Buffers on loan; while there are any, the size cannot change.
  uint8_t terminator = 0;  // Stands in for the block until there is one.

  ~ByteArray() { free_buffer(block); }
  uint8_t* data() { return block != nullptr ? block + start : &terminator; }
  std::string_view view() { return {reinterpret_cast<const char*>(data()), static_cast<size_t>(size)}; }

  // New bytes are unset.
  Result<void> resize(Thread& t, Size wanted);
  // Replaces [from, to) by bytes that lie elsewhere.
  Result<void> replace(Thread& t, Size from, Size to, std::string_view bytes);
  Result<void> append(Thread& t, std::string_view bytes) { return replace(t, size, size, bytes); }

  static Result<Ref<ByteArray>> make(Thread& t, std::string_view contents);
};

inline bool is_bytes_or_bytearray(const Object& object) { return is<Bytes>(object) || is<ByteArray>(object); }

// The contents of either. Those of a bytearray are valid only until Python code runs.
inline std::string_view bytes_in(Object& object) {
  return is<Bytes>(object) ? object.as<Bytes>().view() : object.as<ByteArray>().view();
}

// __bytes__, a buffer, or an iterable of small ints; not a count, as in bytes(3).
Result<Ref<Bytes>> bytes_of_object(Thread& t, Object& value);
// A buffer's items in C order, whatever its strides.
void copy_buffer_items(uint8_t* out, const Buffer& buffer);

// b'...', choosing the quote as repr() does.
Result<Ref<Str>> bytes_repr(Thread& t, std::string_view bytes);
// bytes.hex(); `separator` may be null.
Result<Ref<Str>> bytes_to_hex(Thread& t, std::string_view bytes, Object* separator, int group_size);

}  // namespace imugi
