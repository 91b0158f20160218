// The layout of set and frozenset: one open-addressed table.
//
// A program sees the table's order when it iterates. So the probe sequence, the moments and sizes of growth, and the
// order in which each operation visits its operands are all CPython's.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct SetEntry {
  static constexpr Hash kDeleted = -1;  // No object has this hash.

  Object* key;  // Null in a free or deleted entry.
  Hash hash;    // Zero in a free entry.
};

struct Set : VarObject {
  static constexpr Kind kKind = Kind::Set;
  static constexpr size_t kInlineEntries = 8;

  Size fill = 0;  // Entries that are not free.
  size_t mask = kInlineEntries - 1;
  SetEntry* table = inline_table;
  Hash cached_hash = -1;  // Of a frozenset.
  size_t pop_position = 0;
  SetEntry inline_table[kInlineEntries] = {};
  WeakList weak_references;

  static Result<Ref<Set>> make(Thread& t, Type& type);
  static Result<Ref<Set>> from_iterable(Thread& t, Type& type, Object& iterable);

  // The next element at or after `position`, as for Dict::next().
  SetEntry* next(size_t& position) const {
    while (position <= mask) {
      if (SetEntry& entry = table[position++]; entry.key != nullptr) return &entry;
    }
    return nullptr;
  }

  // These may run __hash__ and __eq__, so the caller keeps the key alive.
  Result<bool> contains(Thread& t, Object& key);
  Result<bool> contains(Thread& t, Object& key, Hash hash);
  Result<void> add(Thread& t, Object& key);
  Result<void> add(Thread& t, Object& key, Hash hash);
  Result<bool> discard(Thread& t, Object& key);  // False if it was absent.
  Result<bool> discard(Thread& t, Object& key, Hash hash);
  Ref<> pop();  // The set must not be empty.

  // In place: union, intersection, difference and symmetric difference.
  Result<void> update(Thread& t, Object& iterable);
  Result<void> keep_only(Thread& t, Object& iterable);
  Result<void> discard_all(Thread& t, Object& iterable);
  Result<void> toggle_all(Thread& t, Object& iterable);

  // Each result is an exact set or frozenset, whichever this one extends.
  Result<Ref<Set>> copy(Thread& t);
  Result<Ref<Set>> intersection(Thread& t, Object& iterable);
  Result<Ref<Set>> difference(Thread& t, Object& iterable);
  Result<Ref<Set>> symmetric_difference(Thread& t, Object& iterable);
  Result<bool> is_subset_of(Thread& t, Set& other);

  bool is_frozen() const { return type->extends(kFrozenSetSpec); }
  Type& plain_type(Thread& t) const { return is_frozen() ? *t.types.frozenset : *t.types.set; }
  void swap_elements(Set& other);

  void traverse(Visitor& visit);
  void clear();

  struct Place {
    SetEntry* entry;    // The key's own, or the free one that ended the search.
    SetEntry* deleted;  // The last deleted entry on the way, if any.
  };
  // Adds a key that a search has just failed to find.
  Result<void> add_at(Thread& t, Place place, Object& key, Hash hash);

 private:
  Result<Place> locate(Thread& t, Object& key, Hash hash);
  void place_distinct(SetEntry entry);
  Result<void> rebuild(Thread& t, Size more_than);
  Result<void> rebuild_with_room(Thread& t) { return rebuild(t, size * (size > 50000 ? 2 : 4)); }
  Result<void> prepare_to_add(Thread& t, Size count);
  Result<void> merge(Thread& t, Set& other);
};

}  // namespace imugi
