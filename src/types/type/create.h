// Making classes, and the rules for their bases.
#pragma once

#include "object/type.h"

namespace imugi {

// type.__new__ with three arguments.
Result<Ref<>> construct_class(Thread& t, Type& metatype, const Args& args);
Result<Type*> most_derived_metaclass(Thread& t, Type& given, Tuple& bases);

// The base whose instances' layout extends that of all the others.
Result<Type*> layout_base(Thread& t, Tuple& bases);
// For assigning to __class__ or __bases__, as `attribute` says.
Result<void> check_same_layout(Thread& t, Type& from, Type& to, const char* attribute);
// type.mro(): the C3 linearisation.
Result<Ref<List>> linearize(Thread& t, Type& type);
// Sets the MRO from the metaclass's mro().
Result<void> assign_mro(Thread& t, Type& type);
Result<void> set_bases(Thread& t, Type& type, Object* value);
// Checks that a string can be a type's name.
Result<void> check_type_name(Thread& t, Str& name);

}  // namespace imugi
