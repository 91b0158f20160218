// The names of types and attributes, as methods and messages need them.
#pragma once

#include "object/str.h"

namespace imugi {

// The name of the object's type without its module, as the reprs of containers and exceptions show it.
inline std::string_view short_type_name(Object& object) {
  std::string_view name = object.type->name();
  return name.substr(name.rfind('.') + 1);
}

// For a name that comes from Python code, as in getattr().
inline Result<Str*> attribute_name(Thread& t, Object& name) {
  if (!is<Str>(name)) [[unlikely]]
    return t.raise(exc::TypeError, "attribute name must be string, not '{}'", *name.type);
  return &name.as<Str>();
}

}  // namespace imugi
