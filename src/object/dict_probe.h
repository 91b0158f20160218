// The walk through a dict's index that finds a hash.
#pragma once

#include "object/dict.h"

namespace imugi {

// An index slot holds 0 when empty, 1 where a key was deleted, and otherwise its entry's position plus 2.
inline constexpr size_t kEmptySlot = 0, kDeletedSlot = 1, kFirstEntrySlot = 2;

class DictProbe {
 public:
  DictProbe(DictTable& table, Hash hash) : table_(table), slot_(hash & table.mask), perturbation_(hash) {}

  size_t read() const {
    void* index = &table_ + 1;
    if (table_.slot_log2 == 0) return static_cast<uint8_t*>(index)[slot_];
    return table_.slot_log2 == 1 ? static_cast<uint16_t*>(index)[slot_] : static_cast<uint32_t*>(index)[slot_];
  }
  void write(size_t value) {
    void* index = &table_ + 1;
    if (table_.slot_log2 == 0) {
      static_cast<uint8_t*>(index)[slot_] = static_cast<uint8_t>(value);
    } else if (table_.slot_log2 == 1) {
      static_cast<uint16_t*>(index)[slot_] = static_cast<uint16_t>(value);
    } else {
      static_cast<uint32_t*>(index)[slot_] = static_cast<uint32_t>(value);
    }
  }
  void advance() {
    perturbation_ >>= 5;
    slot_ = (slot_ * 5 + perturbation_ + 1) & table_.mask;
  }

 private:
  DictTable& table_;
  size_t slot_;
  size_t perturbation_;
};

}  // namespace imugi
