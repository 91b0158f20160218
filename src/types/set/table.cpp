// Finding, adding and removing single elements.
#include <bit>
#include <cstring>

#include "types/sequence.h"
#include "types/set/probe.h"
#include "types/set/set.h"

namespace imugi {

Result<Ref<Set>> Set::make(Thread& t, Type& type) { return allocate<Set>(t, type); }

[[gnu::always_inline]] inline Result<Set::Place> Set::locate(Thread& t, Object& key, Hash hash) {
  SetEntry* deleted = nullptr;
  for (SetProbe probe(hash, mask);;) {
    SetEntry* entry = probe.skip_others(table, hash, deleted);
    Object* candidate = entry->key;
    if (candidate == &key) return Place{entry, nullptr};
    if (candidate == nullptr) return Place{entry, deleted};
    if (entry->hash == hash) {
      SetEntry* searched = table;
      size_t searched_mask = mask;
      bool equal = TRY(item_equals(t, *candidate, key));
      if (table != searched || mask != searched_mask || entry->key != candidate ||
          (deleted != nullptr && deleted->hash != SetEntry::kDeleted)) [[unlikely]] {
        // __eq__ changed the set.
        probe = SetProbe(hash, mask);
        deleted = nullptr;
        continue;
      }
      if (equal) return Place{entry, nullptr};
    }
    probe.advance();
  }
}

Result<bool> Set::contains(Thread& t, Object& key) { return contains(t, key, TRY(hash(t, key))); }
Result<void> Set::add(Thread& t, Object& key) { return add(t, key, TRY(hash(t, key))); }
Result<bool> Set::discard(Thread& t, Object& key) { return discard(t, key, TRY(hash(t, key))); }

Result<bool> Set::contains(Thread& t, Object& key, Hash hash) {
  SetEntry* deleted = nullptr;
  Object* first = SetProbe(hash, mask).skip_others(table, hash, deleted)->key;
  if (first == nullptr || first == &key) return first != nullptr;
  return TRY(locate(t, key, hash)).entry->key != nullptr;
}

Result<void> Set::add(Thread& t, Object& key, Hash hash) {
  Place place = TRY(locate(t, key, hash));
  return place.entry->key != nullptr ? Result<void>() : add_at(t, place, key, hash);
}

Result<void> Set::add_at(Thread& t, Place place, Object& key, Hash hash) {
  *(place.deleted != nullptr ? place.deleted : place.entry) = {retain(key).release(), hash};
  ++size;
  if (place.deleted != nullptr || static_cast<size_t>(++fill) * 5 < mask * 3) return {};
  if (!rebuild_with_room(t).failed()) return {};
  // Take the key out again, or repeated failures would fill the table and searches would never end.
  *place.entry = {};
  --size, --fill;
  decref(&key);
  return Failure{};
}

Result<bool> Set::discard(Thread& t, Object& key, Hash hash) {
  SetEntry* entry = TRY(locate(t, key, hash)).entry;
  if (entry->key == nullptr) return false;
  --size;
  decref(std::exchange(*entry, {nullptr, SetEntry::kDeleted}).key);
  return true;
}

Ref<> Set::pop() {
  while (table[pop_position & mask].key == nullptr) ++pop_position;
  pop_position &= mask;
  --size;
  return adopt(std::exchange(table[pop_position++], {nullptr, SetEntry::kDeleted}).key);
}

// For a table with no deleted entries, and a key that is not in it.
void Set::place_distinct(SetEntry entry) {
  SetProbe probe(entry.hash, mask);
  while (table[probe.index()].key != nullptr) probe.advance();
  table[probe.index()] = entry;
}

Result<void> Set::rebuild(Thread& t, Size more_than) {
  size_t capacity = std::max(kInlineEntries, std::bit_ceil(static_cast<size_t>(more_than) + 1));
  SetEntry* fresh = inline_table;
  if (capacity > kInlineEntries) fresh = static_cast<SetEntry*>(TRY(t.allocate_buffer(capacity * sizeof(SetEntry))));
  if (fresh == table && fill == size) return {};

  SetEntry saved[kInlineEntries];
  SetEntry* old = table;
  if (old == inline_table) old = std::copy_n(inline_table, kInlineEntries, saved) - kInlineEntries;
  size_t old_capacity = std::exchange(mask, capacity - 1) + 1;
  std::memset(table = fresh, 0, capacity * sizeof(SetEntry));
  fill = size;
  for (size_t i = 0; i < old_capacity; ++i) {
    if (old[i].key != nullptr) place_distinct(old[i]);
  }
  if (old != saved) free_buffer(old);
  return {};
}

Result<void> Set::prepare_to_add(Thread& t, Size count) {
  if (static_cast<size_t>(fill + count) * 5 < mask * 3) return {};
  return rebuild(t, (size + count) * 2);
}

Result<void> Set::merge(Thread& t, Set& other) {
  if (&other == this || other.size == 0) return {};
  TRY(prepare_to_add(t, other.size));
  if (fill > 0) {
    for (size_t i = 0; SetEntry* entry = other.next(i);) TRY(add(t, *retain(*entry->key), entry->hash));
    return {};
  }
  bool same_places = mask == other.mask && other.fill == other.size;
  for (size_t i = 0; SetEntry* entry = other.next(i);) {
    incref(entry->key);
    if (same_places) {
      table[i - 1] = *entry;
    } else {
      place_distinct(*entry);
    }
  }
  size = fill = other.size;
  return {};
}

void Set::swap_elements(Set& other) {
  std::swap(size, other.size);
  std::swap(fill, other.fill);
  std::swap(mask, other.mask);
  std::swap(table, other.table);
  std::swap(inline_table, other.inline_table);
  if (table == other.inline_table) table = inline_table;
  if (other.table == inline_table) other.table = other.inline_table;
}

void Set::traverse(Visitor& visit) {
  for (size_t i = 0; i <= mask; ++i) visit.one(table[i].key);
}

void Set::clear() {
  // The set is empty before any __del__ can look at it.
  SetEntry saved[kInlineEntries];
  SetEntry* old = std::exchange(table, inline_table);
  if (old == inline_table) old = static_cast<SetEntry*>(std::memcpy(saved, inline_table, sizeof saved));
  std::memset(inline_table, 0, sizeof inline_table);
  mask = kInlineEntries - 1;
  fill = 0;
  SetEntry* entry = old;
  for (Size left = std::exchange(size, 0); left > 0; ++entry) {
    if (entry->key == nullptr) continue;
    --left;
    decref(entry->key);
  }
  if (old != saved) free_buffer(old);
}

}  // namespace imugi
