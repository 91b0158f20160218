// Context variables for native modules. `variable` is always one that make_context_variable() gave.
#pragma once

#include "object/thread.h"

namespace imugi {

Result<Ref<>> make_context_variable(Thread& t, Str& name);
Object* context_variable_value(Thread& t, Object& variable);  // Borrowed; null if it is not set.
Result<void> set_context_variable(Thread& t, Object& variable, Object& value);

}  // namespace imugi
