// super: looks attributes up in the classes that follow one class in an object's MRO.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct Super : Object {
  static constexpr const TypeSpec* kCoreSpec = &kSuperSpec;
  Field<Type> after_type;
  Field<Type> start_type;  // Whose MRO it is. This and `self` are null in an unbound super.
  Field<> self;
  void edges(auto& visit) { visit(self, after_type, start_type); }
};

// The first class attribute of this name past `after` in the MRO of `start`, unbound. Borrowed, or null.
Object* find_after(Thread& t, Type& start, Type& after, Str& name);

}  // namespace imugi
