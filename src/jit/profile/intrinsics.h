// The native functions whose work compiled code can do itself.
#pragma once

#include "object/native_function.h"

namespace imugi::jit {

enum class Intrinsic : uint8_t {
  None,
  Length,
  IsInstance,
  Absolute,
  Minimum,
  Maximum,
  Ordinal,
  Character,
  Divmod,
  SquareRoot,
  RealAbsolute,
  Floor,
  Ceiling,
  RealFunction,  // One of libm's, of one argument. Whenever its result is finite, Python's is the same.
  ListAppend,
  ListPop,
  DictGet,
  SetAdd,
  SetRemove,
  SetDiscard,
};

struct Native {
  const Method* method = nullptr;
  Intrinsic intrinsic = Intrinsic::None;
  double (*real_function)(double) = nullptr;
  bool is_method = false;  // Its receiver is an operand.
  bool is_calm = false;    // It changes no object that compiled code reads, unless by running Python code.
};

// Types that only a module has, and so go by their names.
inline bool is_native_type(const Type& type, std::string_view name) {
  return type.spec != nullptr && type.spec->name == name;
}
inline bool is_array(const Type& type) { return is_native_type(type, "array.array"); }

// For a native function or a method descriptor.
Native identify_native(Thread& t, Object& callee);

}  // namespace imugi::jit
