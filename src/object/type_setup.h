// The steps of making a type that native types and classes share.
#pragma once

#include "object/type.h"

namespace imugi {

// A native type with its layout and slots, but no objects in it yet. Its base must have been made.
Type& lay_out_native_type(Thread& t, const TypeSpec& spec);
void name_native_type(Thread& t, Type& type);
// A native type's own slots, without what it inherits.
Slots own_slots(const TypeSpec& spec);

Result<void> add_subclass(Thread& t, Type& base, Type& subclass);
void remove_subclass(Type& base, Type& subclass);

// What a class's dict holds for a row of a Method table.
Result<Ref<>> make_method_attribute(Thread& t, Type& owner, const Method& method, Str& name);

struct MethodWrapper : Object {  // classmethod and staticmethod
  Field<> callable;
  Field<Dict> dict;
  void edges(auto& visit) { visit(callable, dict); }
};

}  // namespace imugi
