// The types of _collections.
#pragma once

#include "object/dict.h"

namespace imugi {

extern const TypeSpec kDequeSpec, kDequeIteratorSpec, kDequeReverseIteratorSpec, kOrderedDictSpec;

// Finds a dict's oldest entry in amortised constant time, by remembering how far the gaps at its front reach.
class OldestEntry {
 public:
  // Call after each change to the dict, since rebuilding or shortening its table moves the entries.
  void notice_change(Dict& dict) {
    if (std::exchange(table_, dict.table) != dict.table || position_ >= dict.entry_limit()) position_ = 0;
  }
  // The gap just before the oldest entry, which the caller then fills.
  Size claim_gap() { return --position_; }
  // The dict must not be empty.
  Size position_in(Dict& dict) {
    notice_change(dict);
    if (dict.next(position_) == nullptr) dict.next(position_ = 0);  // It was changed behind our back.
    return --position_;
  }

 private:
  DictTable* table_ = nullptr;
  Size position_ = 0;
};

inline std::string_view short_type_name(Object& object) {
  std::string_view name = object.type->name();
  return name.substr(name.rfind('.') + 1);
}

}  // namespace imugi
