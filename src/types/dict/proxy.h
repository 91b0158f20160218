// mappingproxy: a read-only view of any mapping, such as a class's __dict__.
#pragma once

#include "object/type.h"

namespace imugi {

struct MappingProxy : Object {
  static const TypeSpec spec;
  Field<> mapping;
  void edges(auto& visit) { visit(mapping); }
};

Result<Ref<>> make_mapping_proxy(Thread& t, Object& mapping);

}  // namespace imugi
