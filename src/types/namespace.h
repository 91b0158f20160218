// types.SimpleNamespace
#pragma once

#include "object/dict.h"

namespace imugi {

struct Namespace : Object {
  static const TypeSpec spec;
  Field<Dict> dict;
  void edges(auto& visit) { visit(dict); }

  // Empty; fill its `dict`.
  static Result<Ref<Namespace>> make(Thread& t);
};

}  // namespace imugi
