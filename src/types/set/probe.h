// The walk through a set's table that finds a hash.
#pragma once

#include "types/set/set.h"

namespace imugi {

// Visits a few neighbours, which share a cache line, then jumps by an amount that takes in more bits of the hash.
class SetProbe {
 public:
  SetProbe(Hash hash, size_t mask) : unused_bits_(hash), mask_(mask) { start_at(hash & mask); }

  size_t index() const { return index_; }
  void advance() {
    if (index_++ < last_) return;
    unused_bits_ >>= 5;
    start_at((start_ * 5 + 1 + unused_bits_) & mask_);
  }

  // Goes on to the first entry that may be free or may hold a key with this hash, noting the last deleted one passed.
  [[gnu::always_inline]] SetEntry* skip_others(SetEntry* table, Hash hash, SetEntry*& deleted) {
    for (;; advance()) {
      for (SetEntry *entry = table + index_, *last = table + last_; entry <= last; ++entry) {
        if (entry->hash == hash || entry->hash == 0) {
          index_ = entry - table;
          return entry;
        }
        deleted = entry->hash == SetEntry::kDeleted ? entry : deleted;
      }
      index_ = last_;
    }
  }

 private:
  static constexpr size_t kNeighbours = 9;

  void start_at(size_t index) {
    start_ = index_ = index;
    last_ = index + kNeighbours <= mask_ ? index + kNeighbours : index;
  }

  size_t unused_bits_, mask_, start_, index_, last_;
};

}  // namespace imugi
