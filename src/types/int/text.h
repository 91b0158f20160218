// Ints to and from text. Bases that are not powers of two take more than linear time, and obey
// sys.set_int_max_str_digits().
#pragma once

#include "object/str.h"
#include "types/int/arithmetic.h"

namespace imugi {

Result<Ref<Str>> int_to_decimal(Thread& t, Int& value);
// As bin(), oct(), str() and hex(): with the sign, and the prefix of bases 2, 8 and 16.
Result<Ref<Str>> int_to_text(Thread& t, Int& value, int base);

// The digits of an int's magnitude, which last as long as this object.
class IntDigits {
 public:
  IntDigits() = default;
  IntDigits(const IntDigits&) = delete;
  ~IntDigits() { free_buffer(large_); }
  Result<std::string_view> write(Thread& t, Int& value, int base, bool upper_case = false);

 private:
  void* large_ = nullptr;
  char small_[136];
};

// Reads what int() accepts of ASCII text, in base 0 or 2 to 36. Null if it is malformed.
IntResult parse_int(Thread& t, std::string_view text, int base);
// int(value), as an exact int.
IntResult int_from_object(Thread& t, Object& value);

// Makes digits and spaces of any script ASCII; other characters beyond ASCII become '?'.
Result<Ref<Str>> ascii_numerals(Thread& t, Str& text);
std::string_view without_ascii_space(std::string_view text);

}  // namespace imugi
