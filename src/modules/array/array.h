// array.array: C values of one type, side by side.
#pragma once

#include "object/bytes.h"
#include "types/bytes/items.h"

namespace imugi {

struct Array : ItemArray {
  static const TypeSpec spec;
  static constexpr std::string_view kCodes = "bBuhHiIlLqQfd";

  WeakList weak_references;

  ~Array() { free_buffer(data); }
  bool is_text() const { return code[0] == 'u'; }
  uint8_t* at(Size index) const { return data + index * item.size; }
  std::string_view view() const { return {reinterpret_cast<const char*>(data), static_cast<size_t>(size * item.size)}; }

  static Result<Ref<Array>> make(Thread& t, Type& type, char code, Size size = 0);
  // New items are unset.
  Result<void> resize(Thread& t, Size wanted);
  // Replaces the items in [from, to) by raw ones, which lie elsewhere.
  Result<void> replace(Thread& t, Size from, Size to, std::string_view items);
  // Converts a value into `out`, which has room for one item. It may run code that changes the array.
  Result<void> pack(Thread& t, uint8_t* out, Object& value) const;
  Result<void> insert(Thread& t, Size index, Object& value);  // As list.insert().
};

Result<Ref<>> array_item(Thread& t, Array& self, Size index);
Result<Ref<Array>> array_slice(Thread& t, Array& self, Size start, Size count, Size step);
// The first index in [start, stop) whose item equals `wanted`, or -1.
Result<Size> array_find(Thread& t, Array& self, Object& wanted, Size start, Size stop);
Result<void> array_extend(Thread& t, Array& self, Object& iterable);
void set_array_sequence_slots(Slots& s);

}  // namespace imugi
