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
    // The methods of dict itself may have changed it unnoticed.
    if (position_ > 0 && dict.entry(position_ - 1).key != nullptr) position_ = 0;
    if (dict.next(position_) == nullptr) dict.next(position_ = 0);
    return --position_;
  }

 private:
  DictTable* table_ = nullptr;
  Size position_ = 0;
};

}  // namespace imugi
