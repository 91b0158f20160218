// types.GenericAlias: a class with type arguments, such as list[int].
#pragma once

#include "bind/bind.h"
#include "object/str_builder.h"

namespace imugi {

struct GenericAlias : Object {
  static const TypeSpec spec;
  Field<> origin;
  Field<Tuple> arguments;
  Field<Tuple> parameters;  // Worked out on first use.
  bool starred = false;     // As in *tuple[int, ...].
  WeakList weak_references;
  void edges(auto& visit) { visit(origin, arguments, parameters); }
};

// origin[arguments]
Result<Ref<>> make_generic_alias(Thread& t, Object& origin, Object& arguments);

inline constexpr Method kClassGetItem = class_method<make_generic_alias>("__class_getitem__($type, arguments, /)");

// What aliases and unions share.

// The type variables among `arguments`, each once; remembered in `cache`.
Result<Tuple*> type_parameters(Thread& t, Tuple& arguments, Field<Tuple>& cache);
// The `arguments` of `self`, with its `parameters` replaced as the subscript `given` says.
Result<Ref<Tuple>> substitute_parameters(Thread& t, Object& self, Tuple& arguments, Tuple& parameters, Object& given);
// A class by its dotted name; anything else by its repr.
Result<void> append_type_argument(Thread& t, StrBuilder& text, Object& argument);

}  // namespace imugi
