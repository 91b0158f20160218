// Special methods, in both directions: a class's __len__ fills its `length` slot, and a native type's `length` slot
// shows as a __len__ in its dict.
#pragma once

#include "object/type.h"

namespace imugi {

// Sets a class's slots from the special methods that it now has.
void update_slots(Thread& t, Type& type);
// The same for it and its subclasses, if `name` is that of a special method.
void update_slots_for(Thread& t, Type& type, Str& name);
Result<void> add_slot_wrappers(Thread& t, Type& type, Dict& dict);

// The type's get_attribute slot or, for a class that only adds a __getattr__, the native one that is tried first.
decltype(Slots::get_attribute) native_attribute_reader(Thread& t, Type& type);

}  // namespace imugi
