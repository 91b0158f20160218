// What `type` and `object` share for repr(), dir() and pickling.
#pragma once

#include "object/type.h"

namespace imugi {

// "module.Outer.Name", without the module if it is builtins.
Result<Ref<Str>> full_type_name(Thread& t, Type& type);
// Adds the attributes of a class and of its bases.
Result<void> collect_class_names(Thread& t, Dict& names, Object& cls);

// object.__getstate__, __reduce__ and __reduce_ex__.
Result<Ref<>> default_state(Thread& t, Object& self);
Result<Ref<>> default_reduce(Thread& t, Object& self);
Result<Ref<>> reduce_for_protocol(Thread& t, Object& self, int protocol);

}  // namespace imugi
