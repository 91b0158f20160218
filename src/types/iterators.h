// The iterators that enumerate(), zip() and iter(function, sentinel) make. The iterators over sequences are in
// object/iterators.h.
#pragma once

#include "object/tuple.h"

namespace imugi {

struct Enumerate : Object {
  Field<> iterator;
  Field<Tuple> last;
  int64_t count = 0;
  Field<> large_count;  // Takes over where `count` would overflow.
  void edges(auto& visit) { visit(iterator, last, large_count); }
};

struct Zip : Object {
  Field<Tuple> iterators, last;
  bool is_strict = false;
  void edges(auto& visit) { visit(iterators, last); }
};

Result<Ref<>> make_callable_iterator(Thread& t, Object& function, Object& sentinel);

}  // namespace imugi
