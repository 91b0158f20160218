// Dicts: a hash index over an array of entries in insertion order.
//
// Lookups return borrowed values and, unless the key is a string, may run __hash__ and __eq__.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct DictEntry {
  Hash hash;
  Object* key;  // Null in a deleted entry, as is the value.
  Object* value;
};

// This header, then the index (of 1, 2 or 4 bytes a slot), then the entries.
struct alignas(8) DictTable {
  uint32_t mask;      // Index slots, less one.
  uint32_t used;      // Entries, deleted ones included.
  uint32_t room;      // Insertions left before the table must be rebuilt.
  uint8_t slot_log2;  // Of the bytes in an index slot.
  bool only_strings;  // Every key is an exact str.

  DictEntry* entries() {
    return reinterpret_cast<DictEntry*>(reinterpret_cast<char*>(this + 1) + ((size_t{mask} + 1) << slot_log2));
  }
};

struct Dict : VarObject {
  static constexpr Kind kKind = Kind::Dict;

  DictTable* table;  // Null until the first insertion.
  // Names the present set of keys and their places, for inline caches. Zero until one asks, and after a change.
  uint32_t version;
  bool is_watched;  // The JIT wants to hear of its changes, so only this file's functions may make them.

  // Positions run from 0 to entry_limit(); an entry with a null key is a gap.
  Size entry_limit() const { return table != nullptr ? table->used : 0; }
  DictEntry& entry(Size position) const { return table->entries()[position]; }
  // The next live entry at or after `position`, which then moves past it; null at the end. It is safe to keep a
  // position, but not the entry, while other code runs:   for (Size i = 0; DictEntry* e = dict.next(i);) ...
  DictEntry* next(Size& position) const {
    while (position < entry_limit()) {
      DictEntry& candidate = entry(position++);
      if (candidate.key != nullptr) return &candidate;
    }
    return nullptr;
  }

  // Null when absent.
  Result<Object*> get(Thread& t, Object& key);
  Result<Object*> get(Thread& t, Object& key, Hash hash);
  // For attribute and variable names. It cannot fail: a key whose __eq__ raises counts as different.
  Object* find(Thread& t, Str& name);
  Object* find(Thread& t, Literal name) { return find(t, t.name(name)); }
  // The key's position, or -1.
  Result<Size> position_of(Thread& t, Object& key, Hash hash);

  Result<void> set(Thread& t, Object& key, Ref<> value);
  Result<void> set(Thread& t, Object& key, Hash hash, Ref<> value);
  Result<void> set(Thread& t, Literal name, Ref<> value);
  // The value that the key has afterwards.
  Result<Object*> set_default(Thread& t, Object& key, Object& value);
  // Adds a key that is known to be absent.
  Result<void> insert_new(Thread& t, Object& key, Hash hash, Ref<> value);

  // Removes the key and gives its value; null when absent.
  Maybe pop(Thread& t, Object& key);
  Maybe pop(Thread& t, Object& key, Hash hash);
  struct Item {
    Ref<> key, value;
  };
  Item take(Size position);  // Removes a live entry. Taking the last one again and again costs O(1) each.
  // Moves a live entry to the back or the front, in amortised O(1) for the back.
  Result<void> move_to_end(Thread& t, Size position, bool last);
  // Moves a live entry into an earlier gap. Moving one to the front leaves a run of gaps there for this.
  void move_into_gap(Size position, Size gap);

  enum class OnConflict : uint8_t { Keep, Replace, RaiseKeyError };
  // Adds a dict, or any object with keys() and __getitem__.
  Result<void> merge(Thread& t, Object& mapping, OnConflict conflict = OnConflict::Replace);
  Result<void> reserve(Thread& t, Size count);

  static Result<Ref<Dict>> make(Thread& t);
  static Result<Ref<Dict>> copy(Thread& t, Dict& source);  // An exact dict of the same entries.

  void traverse(Visitor& visit);
  void clear();
  static void destroy_exact(Object* object);
};

}  // namespace imugi
