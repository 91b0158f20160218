#include "object/bytes.h"

#include "base/hash.h"
#include "object/characters.h"
#include "object/interpreter.h"

namespace imugi {
namespace {

constexpr Size kBytesOverhead = offsetof(Bytes, data) + 1;

}  // namespace

Hash Bytes::hash() {
  const uint64_t* key = type->interpreter->hash_key;
  if (cached_hash == -1) cached_hash = hash_bytes(key[0], key[1], data, size);
  return cached_hash;
}

Result<Ref<Bytes>> Bytes::uninitialized(Thread& t, Size size) {
  if (size > kMaxSize - kBytesOverhead) return t.raise(exc::OverflowError, "byte string is too large");
  Ref<Bytes> result = TRY(allocate_leaf<Bytes>(t, *t.types.bytes, kBytesOverhead + size));
  result->size = size;
  result->cached_hash = -1;
  result->data[size] = 0;
  return result;
}

Result<Ref<Bytes>> Bytes::make(Thread& t, std::string_view contents) {
  if (contents.empty()) return retain(*t.singletons.empty_bytes);
  if (contents.size() == 1) return from_byte(t, contents[0]);
  Ref<Bytes> result = TRY(uninitialized(t, std::ssize(contents)));
  copy_bytes(result->data, contents.data(), contents.size());
  return result;
}

Result<Ref<Bytes>> Bytes::from_byte(Thread& t, uint8_t byte) {
  Bytes*& shared = t.singletons.single_bytes[byte];
  if (shared == nullptr) {
    shared = TRY(uninitialized(t, 1)).release();
    shared->data[0] = byte;
  }
  return retain(*shared);
}

Result<void> Bytes::resize(Thread& t, Ref<Bytes>& bytes, Size size) {
  if (size == bytes->size) return {};
  if (size > kMaxSize - kBytesOverhead) return t.raise_no_memory();
  TRY(resize_leaf(t, bytes, kBytesOverhead + size));
  bytes->size = size;
  bytes->data[size] = 0;
  return {};
}

bool Buffer::is_contiguous() const {
  if (strides == nullptr || size == 0) return true;
  Size expected = item_size;
  for (int axis = dimensions; axis-- > 0;) {
    Size extent = shape != nullptr ? shape[axis] : size / item_size;
    if (extent > 1 && strides[axis] != expected) return false;
    expected *= extent;
  }
  return true;
}

static Result<Buffer> borrow_memory(Thread& t, Object& object, bool writable, bool contiguous) {
  Buffer buffer;
  if (is<Bytes>(object)) {
    buffer.data = object.as<Bytes>().data;
    buffer.size = object.as<Bytes>().size;
  } else if (has_buffer(object)) {
    TRY(object.type->slots.get_buffer(t, object, buffer, writable));
  } else {
    return t.raise(exc::TypeError, "a bytes-like object is required, not '{}'", *object.type);
  }
  if (!buffer.owner) buffer.owner = retain(object);  // A PickleBuffer passes on a loan from its own source.
  if (writable && buffer.readonly) return t.raise(exc::BufferError, "Object is not writable.");
  if (contiguous && !buffer.is_contiguous())
    return t.raise(exc::BufferError, "memoryview: underlying buffer is not C-contiguous");
  return buffer;
}

Result<Buffer> get_strided_buffer(Thread& t, Object& object, bool writable) {
  return borrow_memory(t, object, writable, false);
}
Result<Buffer> get_buffer(Thread& t, Object& object, bool writable) { return borrow_memory(t, object, writable, true); }

}  // namespace imugi
