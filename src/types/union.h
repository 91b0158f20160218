// types.UnionType: what `int | str` gives.
#pragma once

#include "object/tuple.h"

namespace imugi {

struct Union : Object {
  static const TypeSpec spec;
  Field<Tuple> arguments;
  Field<Tuple> parameters;  // Worked out on first use.
  void edges(auto& visit) { visit(arguments, parameters); }
};

// The `|` slot of types, aliases and unions.
Result<Ref<>> make_union(Thread& t, Object& left, Object& right);

}  // namespace imugi
