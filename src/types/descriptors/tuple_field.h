// The layout of the descriptor for a field of a named tuple. The collections module has its type.
#pragma once

#include "object/object.h"

namespace imugi {

struct TupleField : Object {
  Size index = 0;
  Field<> doc;
  void edges(auto& visit) { visit(doc); }
};

}  // namespace imugi
