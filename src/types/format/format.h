// The three ways to format: format() with a specification, str.format() with fields, and the `%` operator.
#pragma once

#include "base/format_spec.h"
#include "object/protocols.h"
#include "object/str_builder.h"

namespace imugi {

// Each takes an instance of its type or of a subclass, and a specification in UTF-8 that is not empty.
using Formatter = Result<void>(Thread& t, StrBuilder& out, Object& value, std::string_view spec);
Formatter append_formatted_int, append_formatted_float, append_formatted_complex, append_formatted_str;

// The __format__ method of those types.
Result<Ref<Str>> run_formatter(Thread& t, Formatter& formatter, Object& value, Str& spec);
template <Formatter& kFormatter>
Result<Ref<Str>> format_method(Thread& t, Object& self, Str& spec) {
  return run_formatter(t, kFormatter, self, spec);
}

// Appends format(value, text[start:end]), with no objects in between for the built-in types.
Result<void> append_formatted(Thread& t, StrBuilder& out, Object& value, Str& text, Size start, Size end);

Result<Ref<Str>> str_format(Thread& t, Str& self, const Args& args);
Result<Ref<Str>> str_format_map(Thread& t, Str& self, Object& mapping);

Result<Ref<Str>> percent_format_str(Thread& t, Str& format, Object& values);
Result<Ref<Bytes>> percent_format_bytes(Thread& t, std::string_view format, Object& values);

// Calls write() between the fill characters that bring its `length` characters to the specified width.
template <class Write>
void append_aligned(StrBuilder& out, const FormatSpec& spec, Size length, Write write) {
  Size padding = spec.width > length ? spec.width - length : 0;
  Size before = spec.align == '<' ? 0 : spec.align == '^' ? padding / 2 : padding;
  if (before > 0) out.append_repeated(spec.fill, before);
  write();
  if (padding > before) out.append_repeated(spec.fill, padding - before);
}

// A float's text, which lasts as long as this object.
struct FloatStyle;
class FloatDigits {
 public:
  FloatDigits() = default;
  FloatDigits(const FloatDigits&) = delete;
  ~FloatDigits() { free_buffer(large_); }
  Result<std::string_view> write(Thread& t, double value, const FloatStyle& style);

 private:
  void* large_ = nullptr;
  char small_[400];
};

}  // namespace imugi
