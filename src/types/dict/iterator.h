// Iterators over a dict's keys, values or items, in either direction.
#pragma once

#include "object/dict.h"
#include "object/tuple.h"

namespace imugi {

enum class DictPart : uint8_t { Keys, Values, Items };

// The layout of all six types.
struct DictIterator : Object {
  Field<Dict> source;  // Null once exhausted.
  Field<Tuple> last_item;
  Size position = 0;
  Size expected_size = 0;
  Size remaining = 0;
  void edges(auto& visit) { visit(source, last_item); }

  static Result<Ref<>> make(Thread& t, Dict& source, DictPart part, bool reversed = false);
};

}  // namespace imugi
