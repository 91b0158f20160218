// The functions of the math module that work on ints.
#pragma once

#include "object/type.h"

namespace imugi {

Table<Method> math_integer_functions();

}  // namespace imugi
