// A compiled struct format: where each value lies in a record, and how it is converted.
#pragma once

#include "object/vector.h"
#include "types/bytes/items.h"

namespace imugi {

class RecordLayout {
 public:
  static Result<RecordLayout> compile(Thread& t, std::string_view format);

  Size size() const { return size_; }
  Size value_count() const { return value_count_; }
  // `out` has size() bytes, and `values` value_count() objects.
  Result<void> pack(Thread& t, uint8_t* out, Object* const* values) const;
  Result<Ref<Tuple>> unpack(Thread& t, const uint8_t* record) const;

 private:
  struct Run {
    char code;
    ItemType type;  // Of an unknown form for strings and half floats.
    Size offset;
    Size count;  // Of values; or for a string, of its bytes.
    bool is_string() const { return code == 's' || code == 'p'; }
  };

  Result<void> pack_integer(Thread& t, const Run& run, uint8_t* out, Object& value) const;
  Result<void> pack_real(Thread& t, const Run& run, uint8_t* out, Object& value) const;
  Result<void> pack_value(Thread& t, const Run& run, uint8_t* out, Object& value) const;
  Result<Ref<>> unpack_value(Thread& t, const Run& run, const uint8_t* item) const;

  Vector<Run> runs_;
  Size size_ = 0;
  Size value_count_ = 0;
  bool is_native_ = true;  // In sizes and alignment.
  bool is_big_endian_ = false;
};

// struct.error
Type& struct_error(Thread& t);

}  // namespace imugi
