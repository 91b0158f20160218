// property: an attribute that functions compute.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct Property : Object {
  static constexpr const TypeSpec* kCoreSpec = &kPropertySpec;
  Field<> getter, setter, deleter;  // Null, never None, when absent.
  Field<> doc;
  Field<> name;  // From __set_name__, for error messages.
  bool doc_is_getters = false;
  void edges(auto& visit) { visit(getter, setter, deleter, doc, name); }
};

// Whether `object`, which may be null, is marked by abc.abstractmethod.
Result<bool> is_abstract_method(Thread& t, Object* object);

}  // namespace imugi
