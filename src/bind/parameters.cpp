#include "bind/parameters.h"

#include <climits>

namespace imugi {

Result<CString> CString::convert(Thread& t, Object& argument, Where where) {
  std::string_view text = TRY(Parameter<std::string_view>::convert(t, argument, where));
  if (text.find('\0') != std::string_view::npos) return t.raise(exc::ValueError, "embedded null character");
  return CString{text.data()};
}

Result<WritableBuffer> WritableBuffer::convert(Thread& t, Object& argument, Where where) {
  Result<Buffer> buffer = get_buffer(t, argument, true);
  if (buffer.failed()) return where.mismatch(t, "read-write bytes-like object", argument);
  return WritableBuffer{buffer.take()};
}

Result<SliceIndex> SliceIndex::convert(Thread& t, Object& argument, Where) {
  if (!has_index(argument))
    return t.raise(exc::TypeError, "slice indices must be integers or None or have an __index__ method");
  return SliceIndex{TRY(to_clamped_size(t, argument))};
}

Result<int64_t> convert_integer(Thread& t, Object& argument, int64_t lowest, int64_t highest) {
  std::optional<int64_t> value = TRY(to_index(t, argument))->to_int64();
  if (value && *value >= lowest && *value <= highest) return *value;
  if (value && *value < 0 && lowest == 0)
    return t.raise(exc::OverflowError, "can't convert negative value to unsigned int");
  const char* target = highest == INT64_MAX ? "ssize_t"
                       : highest == INT_MAX ? "int"
                       : lowest == 0        ? "unsigned int"
                                            : "short";
  return t.raise(exc::OverflowError, "Python int too large to convert to C {}", target);
}

Result<uint64_t> convert_uint64(Thread& t, Object& argument) {
  Ref<Int> index = TRY(to_index(t, argument));
  if (auto value = index->to_uint64()) return *value;
  if (index->is_negative()) return t.raise(exc::OverflowError, "can't convert negative value to unsigned int");
  return t.raise(exc::OverflowError, "Python int too large to convert to C unsigned long");
}

const char* kind_name(Kind kind) {
  static constexpr const char* kNames[] = {"object", "int",  "float", "complex", "str",           "bytes",  "tuple",
                                           "list",   "dict", "set",   "type",    "BaseException", "module", "weakref"};
  return kNames[static_cast<int>(kind)];
}

}  // namespace imugi
