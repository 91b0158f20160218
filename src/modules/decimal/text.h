// Decimal numbers to and from text.
#pragma once

#include "modules/decimal/arithmetic.h"
#include "object/str.h"

namespace imugi::decimal {

// Room for one text, which lasts as long as this object.
class DigitBuffer {
 public:
  DigitBuffer() = default;
  DigitBuffer(const DigitBuffer&) = delete;
  ~DigitBuffer() { free_buffer(large_); }
  Result<char*> take(Thread& t, size_t size);
  // The coefficient, between so many zeros.
  Result<std::string_view> digits_of(Thread& t, const Number& number, int64_t before = 0, int64_t after = 0);

 private:
  void* large_ = nullptr;
  char small_[128];
};

// The exact value, or a NaN and kConversionSyntax. `lenient` allows underscores and surrounding white space.
Result<Number> parse_number(Calculation& calculation, Str& text, bool lenient);
Result<Ref<Str>> number_text(Thread& t, const Number& number, bool capitals, bool engineering = false);
// `conventions`, if any, replace the locale's.
Result<Ref<Str>> format_number(Thread& t, const Number& number, Str& specification, const Settings& settings,
                               Dict* conventions);

}  // namespace imugi::decimal
