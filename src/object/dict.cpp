#include "object/dict.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "object/dict_probe.h"
#include "object/exception.h"
#include "object/jit.h"
#include "object/lifetime.h"
#include "object/list.h"
#include "object/protocols.h"

namespace imugi {

namespace {

constexpr Size kAbsent = -1, kUndecided = -2, kLookupFailed = -3;

[[gnu::always_inline]] inline void will_change(Dict& dict, Hash part) {
  if (dict.is_watched) [[unlikely]]
    announce_change(dict, part);
}

// False proves nothing.
bool has_same_items(Tuple& one, Tuple& other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end(), [](Object* a, Object* b) {
    if (a == b) return true;
    if (a->type != b->type) return false;
    if (is_exact<Str>(*a)) return a->as<Str>().equals(b->as<Str>());
    return is_exact<Int>(*a) && a->as<Int>().is_compact() && a->as<Int>().size == b->as<Int>().size &&
           a->as<Int>().digits[0] == b->as<Int>().digits[0];
  });
}

// Settles the lookups that need no Python code: by identity, and among strings and small ints.
[[gnu::always_inline]] inline Size find_quickly(DictTable* table, Object& key, Hash hash) {
  if (table == nullptr) return kAbsent;
  DictEntry* entries = table->entries();
  for (DictProbe probe(*table, hash);; probe.advance()) {
    size_t slot = probe.read();
    if (slot == kEmptySlot) return kAbsent;
    if (slot == kDeletedSlot) continue;
    DictEntry& entry = entries[slot - kFirstEntrySlot];
    auto position = static_cast<Size>(slot - kFirstEntrySlot);
    if (entry.key == &key) return position;
    if (entry.hash != hash) continue;
    if (entry.key->type != key.type) return kUndecided;
    if (is_exact<Str>(key)) {
      if (key.as<Str>().equals(entry.key->as<Str>())) return position;
    } else if (is_exact<Int>(key) && key.as<Int>().is_word() && entry.key->as<Int>().is_word()) {
      if (key.as<Int>().word_value() == entry.key->as<Int>().word_value()) return position;
    } else {
      return is_exact<Tuple>(key) && has_same_items(key.as<Tuple>(), entry.key->as<Tuple>()) ? position : kUndecided;
    }
  }
}

[[gnu::noinline]] Size find_by_comparing(Thread& t, Dict& dict, Object& key, Hash hash) {
  while (DictTable* table = dict.table) {
    for (DictProbe probe(*table, hash);; probe.advance()) {
      size_t slot = probe.read();
      if (slot == kEmptySlot) return kAbsent;
      if (slot == kDeletedSlot) continue;
      auto position = static_cast<Size>(slot - kFirstEntrySlot);
      if (dict.entry(position).hash != hash) continue;
      Object* candidate = dict.entry(position).key;
      Result<bool> equal = same_or_equal(t, *retain(candidate), key);
      if (equal.failed()) return kLookupFailed;
      // If __eq__ changed the dict, start again.
      if (dict.table != table || position >= table->used || dict.entry(position).key != candidate) break;
      if (equal.take()) return position;
    }
  }
  return kAbsent;
}

[[gnu::always_inline]] inline Result<Size> locate(Thread& t, Dict& dict, Object& key, Hash hash) {
  Size position = find_quickly(dict.table, key, hash);
  if (position != kUndecided) return position;
  position = find_by_comparing(t, dict, key, hash);
  if (position == kLookupFailed) return Failure{};
  return position;
}

[[gnu::always_inline]] inline void append_entry(DictTable& table, Hash hash, Object* key, Object* value) {
  DictProbe probe(table, hash);
  while (probe.read() >= kFirstEntrySlot) probe.advance();
  probe.write(table.used + kFirstEntrySlot);
  table.entries()[table.used++] = {hash, key, value};
  --table.room;
}

void append_entry(DictTable& table, const DictEntry& entry) { append_entry(table, entry.hash, entry.key, entry.value); }

size_t table_bytes(size_t slots, size_t slot_log2, size_t entries) {
  return sizeof(DictTable) + (slots << slot_log2) + entries * sizeof(DictEntry);
}

// Rebuilds the table without gaps, with room for at least `count` entries. `first`, if given, goes to the front,
// behind `gaps` new ones.
Result<void> rebuild(Thread& t, Dict& dict, Size count, Size first = kAbsent, uint32_t gaps = 0) {
  if (count > (Size{1} << 30)) return t.raise_no_memory();
  will_change(dict, Jit::kLayout);
  size_t slots = std::bit_ceil(std::max<size_t>((count * 3 + 1) / 2, 8));
  uint8_t slot_log2 = slots <= 256 ? 0 : slots <= 65536 ? 1 : 2;
  auto room = static_cast<uint32_t>(slots * 2 / 3);
  auto* table = static_cast<DictTable*>(TRY(t.allocate_buffer(table_bytes(slots, slot_log2, room))));
  *table = {static_cast<uint32_t>(slots - 1), 0, room, slot_log2, dict.table == nullptr || dict.table->only_strings};
  std::memset(table + 1, kEmptySlot, slots << slot_log2);
  std::fill_n(table->entries(), gaps, DictEntry{});
  table->used = gaps;
  table->room -= gaps;
  if (first != kAbsent) append_entry(*table, dict.entry(first));
  DictEntry* old = dict.table != nullptr ? dict.table->entries() : nullptr;
  for (Size position = 0, limit = dict.entry_limit(); position < limit; ++position) {
    if (old[position].key != nullptr && position != first) append_entry(*table, old[position]);
  }
  free_buffer(std::exchange(dict.table, table));
  dict.version = 0;
  return {};
}

constexpr uint32_t kFirstSlots = 8, kFirstRoom = kFirstSlots * 2 / 3;

Result<void> add_first_table(Thread& t, Dict& dict) {
  dict.table = static_cast<DictTable*>(TRY(t.allocate_buffer(table_bytes(kFirstSlots, 0, kFirstRoom))));
  *dict.table = {kFirstSlots - 1, 0, kFirstRoom, 0, true};
  std::memset(dict.table + 1, kEmptySlot, kFirstSlots);
  return {};
}

[[gnu::always_inline]] inline Result<void> make_room(Thread& t, Dict& dict) {
  if (dict.table == nullptr) return add_first_table(t, dict);
  if (dict.table->room != 0) return {};
  return rebuild(t, dict, dict.size * 2);
}

Result<void> clone_table(Thread& t, Dict& source, Dict& empty) {
  will_change(empty, Jit::kWhole);
  DictTable& from = *source.table;
  size_t slots = size_t{from.mask} + 1;
  auto* table =
      static_cast<DictTable*>(TRY(t.allocate_buffer(table_bytes(slots, from.slot_log2, from.used + from.room))));
  std::memcpy(table, &from, table_bytes(slots, from.slot_log2, from.used));
  free_buffer(std::exchange(empty.table, table));
  empty.size = source.size;
  empty.version = 0;
  for (DictEntry& entry : std::span(from.entries(), from.used)) {
    if (entry.key == nullptr) continue;
    incref(entry.key);
    incref(entry.value);
  }
  return {};
}

// Whether to store a key that a merge has come to.
Result<bool> should_store(Thread& t, Dict& dict, Object& key, Hash hash, Dict::OnConflict conflict) {
  if (conflict == Dict::OnConflict::Replace || TRY(locate(t, dict, key, hash)) == kAbsent) return true;
  if (conflict == Dict::OnConflict::RaiseKeyError) return t.raise_with(exc::KeyError, key);
  return false;
}

Result<void> merge_dict(Thread& t, Dict& dict, Dict& source, Dict::OnConflict conflict) {
  if (source.size == 0 || (&source == &dict && conflict != Dict::OnConflict::RaiseKeyError)) return {};
  if (dict.size == 0 && source.size * 4 > source.table->mask) return clone_table(t, source, dict);
  TRY(dict.reserve(t, source.size));
  Size limit = source.entry_limit();
  for (Size position = 0; DictEntry* entry = source.next(position);) {
    Ref<> key = retain(entry->key);
    Ref<> value = retain(entry->value);
    Hash hash = entry->hash;
    if (TRY(should_store(t, dict, *key, hash, conflict))) TRY(dict.set(t, *key, hash, std::move(value)));
    if (source.entry_limit() != limit) return t.raise(exc::RuntimeError, "dict mutated during update");
  }
  return {};
}

}  // namespace

Result<Size> Dict::position_of(Thread& t, Object& key, Hash hash) { return locate(t, *this, key, hash); }

Result<Object*> Dict::get(Thread& t, Object& key, Hash hash) {
  Size position = TRY(locate(t, *this, key, hash));
  return position == kAbsent ? nullptr : entry(position).value;
}

Result<Object*> Dict::get(Thread& t, Object& key) { return get(t, key, TRY(hash(t, key))); }

Object* Dict::find(Thread& t, Str& name) {
  Size position = find_quickly(table, name, name.hash());
  if (position == kUndecided) [[unlikely]] {
    Ref<Exception> pending = t.take_error();
    position = find_by_comparing(t, *this, name, name.hash());
    (void)t.restore_error(std::move(pending));
  }
  return position < 0 ? nullptr : entry(position).value;
}

Result<void> Dict::insert_new(Thread& t, Object& key, Hash hash, Ref<> value) {
  will_change(*this, hash);
  TRY(make_room(t, *this));
  incref(&key);
  append_entry(*table, hash, &key, value.release());
  if (key.type != t.types.str) table->only_strings = false;
  ++size;
  version = 0;
  return {};
}

Result<void> Dict::set(Thread& t, Object& key, Hash hash, Ref<> value) {
  Size position = TRY(locate(t, *this, key, hash));
  if (position == kAbsent) return insert_new(t, key, hash, std::move(value));
  will_change(*this, hash);
  decref(std::exchange(entry(position).value, value.release()));
  return {};
}

Result<void> Dict::set(Thread& t, Object& key, Ref<> value) {
  Hash hash = TRY(imugi::hash(t, key));
  return set(t, key, hash, std::move(value));
}

Result<void> Dict::set(Thread& t, Literal name, Ref<> value) { return set(t, t.name(name), std::move(value)); }

Result<Object*> Dict::set_default(Thread& t, Object& key, Object& value) {
  Hash hash = TRY(imugi::hash(t, key));
  Size position = TRY(locate(t, *this, key, hash));
  if (position != kAbsent) return entry(position).value;
  TRY(insert_new(t, key, hash, retain(value)));
  return &value;
}

// Leaves a gap even at the end, so that an iterator notices a key that is deleted and added again.
static Dict::Item vacate(Dict& dict, Size position) {
  DictEntry& taken = dict.entry(position);
  will_change(dict, taken.hash);
  will_change(dict, Jit::kLayout);
  DictProbe probe(*dict.table, taken.hash);
  while (probe.read() != position + kFirstEntrySlot) probe.advance();
  probe.write(kDeletedSlot);
  --dict.size;
  dict.version = 0;
  return {adopt(std::exchange(taken.key, nullptr)), adopt(std::exchange(taken.value, nullptr))};
}

Dict::Item Dict::take(Size position) {
  Item item = vacate(*this, position);
  while (table->used != 0 && entry(table->used - 1).key == nullptr) --table->used;
  return item;
}

Maybe Dict::pop(Thread& t, Object& key, Hash hash) {
  Size position = TRY(locate(t, *this, key, hash));
  if (position == kAbsent) return nullptr;
  return std::move(vacate(*this, position).value);
}

Maybe Dict::pop(Thread& t, Object& key) { return pop(t, key, TRY(hash(t, key))); }

Result<void> Dict::move_to_end(Thread& t, Size position, bool last) {
  if (!last) return rebuild(t, *this, size * 2, position, size / 2);
  if (position + 1 == table->used) return {};
  if (table->room == 0) {
    TRY(rebuild(t, *this, size * 2, position));
    position = 0;
  }
  Hash hash = entry(position).hash;
  Item item = take(position);
  return insert_new(t, *item.key, hash, std::move(item.value));
}

void Dict::move_into_gap(Size position, Size gap) {
  will_change(*this, Jit::kLayout);
  DictProbe probe(*table, entry(position).hash);
  while (probe.read() != position + kFirstEntrySlot) probe.advance();
  probe.write(gap + kFirstEntrySlot);
  entry(gap) = std::exchange(entry(position), {});
  while (entry(table->used - 1).key == nullptr) --table->used;
  version = 0;
}

Result<void> Dict::reserve(Thread& t, Size count) {
  if (count <= size + (table != nullptr ? table->room : 0)) return {};
  return table == nullptr && count <= kFirstRoom ? add_first_table(t, *this) : rebuild(t, *this, count);
}

Result<void> Dict::merge(Thread& t, Object& mapping, OnConflict conflict) {
  if (is<Dict>(mapping) && mapping.type->slots.iter == t.types.dict->slots.iter) {
    return merge_dict(t, *this, mapping.as<Dict>(), conflict);
  }
  Ref<List> keys = TRY(mapping_keys(t, mapping));
  for (Size i = 0; i < keys->size; ++i) {
    Ref<> key = retain((*keys)[i]);
    if (conflict != OnConflict::Replace && !TRY(should_store(t, *this, *key, TRY(hash(t, *key)), conflict))) continue;
    TRY(set(t, *key, TRY(get_item(t, mapping, *key))));
  }
  return {};
}

Result<Ref<Dict>> Dict::make(Thread& t) {
  Ref<Dict> dict = TRY(allocate_tracked<Dict>(t, *t.types.dict));
  dict->size = 0;
  dict->table = nullptr;
  dict->version = 0;
  dict->is_watched = false;
  return dict;
}

Result<Ref<Dict>> Dict::copy(Thread& t, Dict& source) {
  Ref<Dict> dict = TRY(make(t));
  TRY(merge_dict(t, *dict, source, OnConflict::Replace));
  return dict;
}

void Dict::traverse(Visitor& visit) {
  if (table == nullptr) return;
  for (DictEntry& entry : std::span(table->entries(), table->used)) {
    visit.one(entry.value);
    if (!table->only_strings) visit.one(entry.key);
  }
}

void Dict::clear() {
  if (is_watched) [[unlikely]] {
    type->interpreter->jit->dying(*this);
    is_watched = false;
  }
  DictTable* old = std::exchange(table, nullptr);
  if (old == nullptr) return;
  size = 0;
  version = 0;
  for (DictEntry& entry : std::span(old->entries(), old->used)) {
    if (entry.key == nullptr) continue;
    decref(entry.key);
    decref(entry.value);
  }
  Heap::free(old);
}

void Dict::destroy_exact(Object* object) {
  destroy_core_container(object, [object] { object->as<Dict>().clear(); });
}

}  // namespace imugi
