// C values in memory, named by the one-letter codes of the struct module, in the machine's own sizes and order.
#pragma once

#include "object/number.h"

namespace imugi {

struct ItemType {
  enum class Form : uint8_t { Unknown, Signed, Unsigned, Real, Boolean, Byte };
  Form form = Form::Unknown;
  uint8_t size = 0;

  static ItemType of(char code);
  bool is_integer() const { return form == Form::Signed || form == Form::Unsigned; }
  // For the two integer forms.
  bool holds(const Int& value) const;
  void store_bits(uint8_t* item, uint64_t bits) const;
  // For the real form; a value too large for a float becomes infinite.
  void store_real(uint8_t* item, double value) const;
  Result<Ref<>> load(Thread& t, const uint8_t* item) const;
};

// The start of an array.array.
struct ItemArray : VarObject {
  uint8_t* data = nullptr;
  Size capacity = 0;  // In items.
  Size exports = 0;
  ItemType item;  // For the code 'u', a character's 32 bits.
  char code[2] = {};
};

}  // namespace imugi
