// Walking a class's descendants. There may be a million generations of them, so it takes no native stack.
#pragma once

#include <vector>

#include "object/type.h"

namespace imugi {

// `visit` says whether to go on to that class's subclasses. It must not run Python code.
template <class Visit>
void walk_subclasses(Type& root, Visit visit) {
  std::vector<Type*> pending;
  for (Type* type = &root;; type = pending.back(), pending.pop_back()) {
    if (visit(*type)) pending.insert(pending.end(), type->subclasses, type->subclasses + type->subclass_count);
    if (pending.empty()) return;
  }
}

}  // namespace imugi
