// For types whose methods fill several files, each of which keeps its rows beside their bodies.
#pragma once

#include "bind/bind.h"

namespace imugi {

// Call it from the spec's `populate`. The rows are instance methods.
inline Result<void> add_method_rows(Thread& t, Type& type, Dict& dict, std::initializer_list<Table<Method>> tables) {
  for (Table<Method> table : tables) {
    for (const Method& row : table) {
      Ref<Str> name = TRY(Str::make_interned(t, row.name()));
      Ref<Descriptor> descriptor = TRY(Descriptor::make(t, *t.types.method_descriptor, type, *name));
      descriptor->method = &row;
      TRY(dict.set(t, *name, std::move(descriptor)));
    }
  }
  return {};
}

}  // namespace imugi
