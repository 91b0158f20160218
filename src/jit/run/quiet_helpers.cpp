#include "jit/run/quiet_helpers.h"

#include <cmath>

#include "base/hash.h"
#include "jit/run/recipe.h"
#include "object/dict_probe.h"
#include "object/number.h"
#include "object/protocols.h"
#include "types/set/probe.h"
#include "types/tuple_hash.h"

namespace imugi::jit::quiet {

namespace {

constexpr Hash kNoHash = -1;
constexpr Size kLongestSearched = 16;

enum class Match : uint8_t { No, Yes, Unknown };

Match match_if(bool condition) { return condition ? Match::Yes : Match::No; }

[[gnu::always_inline]] inline Hash hash_of(int64_t number) {
  constexpr auto kModulus = static_cast<int64_t>(kHashModulus);
  if (number <= -kModulus || number >= kModulus) [[unlikely]]
    number %= kModulus;
  return number == -1 ? -2 : number;
}

bool compares_by_identity(Type& type) {
  return type.slots.hash == identity_hash && type.slots.compare == type.interpreter->types.object->slots.compare;
}

bool is_plain_int(Object& object) { return is<Int>(object) && !object.type->is_class(); }

// Coordinates are the commonest compound key.
struct IntPair {
  int64_t first, second;
};

[[gnu::always_inline]] inline bool read_pair(Object& object, IntPair& pair) {
  auto is_word = [](Object& item) { return is_exact<Int>(item) && item.as<Int>().is_word(); };
  auto* items = cast_if_exact<Tuple>(object);
  if (items == nullptr || items->size != 2 || !is_word((*items)[0]) || !is_word((*items)[1])) return false;
  pair = {(*items)[0].as<Int>().word_value(), (*items)[1].as<Int>().word_value()};
  return true;
}

[[gnu::always_inline]] inline Hash hash_of(IntPair key) {
  TupleHash state;
  state.add(hash_of(key.first));
  state.add(hash_of(key.second));
  return state.finish(2);
}

Hash hash_of_other(Object& key, int depth);

[[gnu::always_inline]] inline Hash hash_of(Object& key, int depth = 0) {
  if (is_exact<Str>(key)) return key.as<Str>().hash();
  if (is_exact<Int>(key) && key.as<Int>().is_word()) return hash_of(key.as<Int>().word_value());
  return hash_of_other(key, depth);
}

Hash hash_of_other(Object& key, int depth) {
  if (!is_exact<Tuple>(key)) {
    if (key.type->slots.hash == identity_hash) return hash_pointer(&key);
    std::optional<int64_t> number = is_plain_int(key) ? key.as<Int>().to_int64() : std::nullopt;
    return number ? hash_of(*number) : kNoHash;
  }
  if (depth == 2 || key.as<Tuple>().size > kLongestSearched) return kNoHash;
  TupleHash state;
  for (Object* item : key.as<Tuple>()) {
    Hash lane = hash_of(*item, depth + 1);
    if (lane == kNoHash) return kNoHash;
    state.add(lane);
  }
  return state.finish(key.as<Tuple>().size);
}

[[gnu::always_inline]] inline Match match(int64_t key, Object& candidate) {
  if (is_exact<Int>(candidate) && candidate.as<Int>().is_word()) [[likely]]
    return match_if(candidate.as<Int>().word_value() == key);
  return is_plain_int(candidate) ? match_if(candidate.as<Int>().to_int64() == key) : Match::Unknown;
}

[[gnu::always_inline]] inline Match match(IntPair key, Object& candidate) {
  if (!is_exact<Tuple>(candidate) || candidate.as<Tuple>().size != 2) return Match::Unknown;
  Match first = match(key.first, candidate.as<Tuple>()[0]);
  return first == Match::Yes ? match(key.second, candidate.as<Tuple>()[1]) : first;
}

Match match_other(Object& key, Object& candidate);

// The key has a hash_of(), which bounds its depth.
[[gnu::always_inline]] inline Match match(Object& key, Object& candidate) {
  if (&key == &candidate) return Match::Yes;
  if (is_exact<Str>(key) && is_exact<Str>(candidate)) return match_if(key.as<Str>().equals(candidate.as<Str>()));
  if (is_exact<Int>(key) && key.as<Int>().is_word()) return match(key.as<Int>().word_value(), candidate);
  return match_other(key, candidate);
}

Match match_other(Object& key, Object& candidate) {
  if (!is_exact<Tuple>(key)) {
    if (std::optional<int64_t> number = is_plain_int(key) ? key.as<Int>().to_int64() : std::nullopt)
      return match(*number, candidate);
    return compares_by_identity(*key.type) && compares_by_identity(*candidate.type) ? Match::No : Match::Unknown;
  }
  if (!is_exact<Tuple>(candidate) || key.as<Tuple>().size != candidate.as<Tuple>().size) return Match::Unknown;
  for (Size i = 0; i < key.as<Tuple>().size; ++i) {
    if (Match found = match(key.as<Tuple>()[i], candidate.as<Tuple>()[i]); found != Match::Yes) return found;
  }
  return Match::Yes;
}

struct TupleKey {
  const uintptr_t* items;
  Size count;
  uint32_t ints;

  [[gnu::always_inline]] auto with_item(Size index, auto f) const {
    return (ints >> index & 1) != 0 ? f(static_cast<int64_t>(items[index]))
                                    : f(*reinterpret_cast<Object*>(items[index]));
  }
};

[[gnu::always_inline]] inline Hash hash_of(const TupleKey& key) {
  TupleHash state;
  for (Size i = 0; i < key.count; ++i) {
    Hash lane = key.with_item(i, [](auto&& item) { return hash_of(item); });
    if (lane == kNoHash) return kNoHash;
    state.add(lane);
  }
  return state.finish(key.count);
}

[[gnu::always_inline]] inline Match match(const TupleKey& key, Object& candidate) {
  if (!is_exact<Tuple>(candidate) || candidate.as<Tuple>().size != key.count) return Match::Unknown;
  for (Size i = 0; i < key.count; ++i) {
    Match found = key.with_item(i, [&](auto&& item) { return match(item, candidate.as<Tuple>()[i]); });
    if (found != Match::Yes) return found;
  }
  return Match::Yes;
}

// Gives `found(entry)`, zero or kUndecided.
[[gnu::always_inline]] inline uintptr_t search(Dict& dict, auto&& key, Hash hash, auto found) {
  if (hash == kNoHash) return kUndecided;
  if (dict.table == nullptr) return 0;
  DictEntry* entries = dict.table->entries();
  for (DictProbe probe(*dict.table, hash);; probe.advance()) {
    size_t slot = probe.read();
    if (slot == kEmptySlot) return 0;
    if (slot == kDeletedSlot || entries[slot - kFirstEntrySlot].hash != hash) continue;
    DictEntry& entry = entries[slot - kFirstEntrySlot];
    if (Match outcome = match(key, *entry.key); outcome != Match::No)
      return outcome == Match::Yes ? reinterpret_cast<uintptr_t>(found(entry)) : kUndecided;
  }
}

[[gnu::always_inline]] inline uintptr_t search(Set& set, auto&& key, Hash hash, auto found) {
  if (hash == kNoHash) return kUndecided;
  SetEntry* deleted = nullptr;
  for (SetProbe probe(hash, set.mask);; probe.advance()) {
    SetEntry& entry = *probe.skip_others(set.table, hash, deleted);
    if (entry.key == nullptr) return 0;
    if (entry.hash != hash) continue;
    if (Match outcome = match(key, *entry.key); outcome != Match::No)
      return outcome == Match::Yes ? reinterpret_cast<uintptr_t>(found(entry)) : kUndecided;
  }
}

[[gnu::always_inline]] inline uintptr_t find(Dict& dict, auto&& key) {
  return search(dict, key, hash_of(key), [](DictEntry& entry) { return &entry.value; });
}

[[gnu::always_inline]] inline uintptr_t find(Set& set, auto&& key) {
  return search(set, key, hash_of(key), [](SetEntry& entry) { return entry.key; });
}

[[gnu::always_inline]] inline uintptr_t take(Set& set, auto&& key) {
  return search(set, key, hash_of(key), [&](SetEntry& entry) {
    --set.size;
    return std::exchange(entry, {nullptr, SetEntry::kDeleted}).key;
  });
}

// These two call `use` with the quickest form of a key.
[[gnu::always_inline]] inline uintptr_t with_key(Object& key, auto use) {
  IntPair pair;
  return read_pair(key, pair) ? use(pair) : use(key);
}

[[gnu::always_inline]] inline uintptr_t with_key(TupleKey key, auto use) {
  if (key.count != 2 || key.ints != 0b11) return use(key);
  return use(IntPair{static_cast<int64_t>(key.items[0]), static_cast<int64_t>(key.items[1])});
}

[[gnu::always_inline]] inline uintptr_t find_any(auto& table, auto&& key) {
  return with_key(
      key, [&](auto&& quick) __attribute__((always_inline)) { return find(table, quick); });
}

[[gnu::always_inline]] inline Hash hash_quickly(Object& key) {
  IntPair pair;
  return read_pair(key, pair) ? hash_of(pair) : hash_of(key);
}

// The interpreter will try again, and fail properly.
uintptr_t unless_failed(Thread& t, Result<void> result) {
  if (!result.failed()) return 0;
  t.clear_error();
  return kUndecided;
}

}  // namespace

uintptr_t dict_find(Dict& dict, Object& key) { return find_any(dict, key); }
uintptr_t dict_find_int(Dict& dict, int64_t key) { return find(dict, key); }
uintptr_t dict_find_tuple(Dict& dict, const uintptr_t* items, Size count, uint32_t ints) {
  return find_any(dict, TupleKey{items, count, ints});
}

uintptr_t set_find(Set& set, Object& key) { return find_any(set, key); }
uintptr_t set_find_int(Set& set, int64_t key) { return find(set, key); }
uintptr_t set_find_tuple(Set& set, const uintptr_t* items, Size count, uint32_t ints) {
  return find_any(set, TupleKey{items, count, ints});
}

uintptr_t set_take(Set& set, Object& key) { return take(set, key); }
uintptr_t set_take_int(Set& set, int64_t key) { return take(set, key); }
uintptr_t set_take_tuple(Set& set, const uintptr_t* items, Size count, uint32_t ints) {
  return take(set, TupleKey{items, count, ints});
}

uintptr_t dict_store(Thread& t, Dict& dict, Object& key, Object& value) {
  if (dict.is_watched) return kUndecided;
  Hash hash = hash_quickly(key);
  uintptr_t old =
      search(dict, key, hash, [&](DictEntry& entry) { return std::exchange(entry.value, retain(value).release()); });
  return old != 0 ? old : unless_failed(t, dict.insert_new(t, key, hash, retain(value)));
}

uintptr_t dict_insert(Thread& t, Dict& dict, Object& key, Object& value) {
  Hash hash = hash_quickly(key);
  if (dict.is_watched || hash == kNoHash) return kUndecided;
  return unless_failed(t, dict.insert_new(t, key, hash, retain(value)));
}

uintptr_t set_add(Thread& t, Set& set, Object& key) {
  Hash hash = hash_quickly(key);
  if (hash == kNoHash) return kUndecided;
  SetEntry* deleted = nullptr;
  for (SetProbe probe(hash, set.mask);; probe.advance()) {
    SetEntry* entry = probe.skip_others(set.table, hash, deleted);
    if (entry->key == nullptr) return unless_failed(t, set.add_at(t, {entry, deleted}, key, hash));
    if (entry->hash != hash) continue;
    if (Match outcome = match(key, *entry->key); outcome != Match::No) return outcome == Match::Yes ? 0 : kUndecided;
  }
}

uintptr_t sequence_holds(Object& sequence, Object& item) {
  if (is_exact<Str>(sequence)) {
    Str& text = sequence.as<Str>();
    if (!is_exact<Str>(item) || item.as<Str>().size != 1 || text.width != 1) return kUndecided;
    return item.as<Str>().width == 1 && std::memchr(text.data(), item.as<Str>().data()[0], text.size) != nullptr ? kTrue
                                                                                                                 : 0;
  }
  std::span<Object* const> items = is<List>(sequence) ? sequence.as<List>().span() : sequence.as<Tuple>().span();
  if (std::ssize(items) > kLongestSearched || is<Tuple>(item)) return kUndecided;
  for (Object* candidate : items) {
    if (Match found = match(item, *candidate); found != Match::No) return found == Match::Yes ? kTrue : kUndecided;
  }
  return 0;
}

uintptr_t make_room(Thread& t, List& list) { return unless_failed(t, list.grow(t, list.size + 1)); }

uintptr_t instance_of(Thread& t, Object& object, Object& classes) {
  Object* only = &classes;
  for (Object* cls : is_exact<Tuple>(classes) ? classes.as<Tuple>().span() : std::span<Object* const>(&only, 1)) {
    if (object.type == cls) return kTrue;
    if (cls->type != t.types.type) return kUndecided;
    if (object.type->inherits_from(cls->as<Type>())) return kTrue;
    if (!object.type->shortcuts.has_own_class) return kUndecided;
  }
  return 0;
}

uintptr_t own_attribute(Object& owner, Str& name, int32_t inline_index, Size hint) {
  Dict* dict = existing_dict(owner);
  if (dict == nullptr) {
    bool is_inline = inline_index >= 0 && inline_index < InlineAttributes::of(owner).capacity;
    return is_inline ? reinterpret_cast<uintptr_t>(InlineAttributes::of(owner).value(inline_index)) : 0;
  }
  if (hint < dict->entry_limit() && dict->entry(hint).key == &name)
    return reinterpret_cast<uintptr_t>(dict->entry(hint).value);
  uintptr_t place = find(*dict, name);
  return place > kUndecided ? *reinterpret_cast<uintptr_t*>(place) : place;
}

void note_attribute(Object& owner, size_t index) {
  InlineAttributes& attributes = InlineAttributes::of(owner);
  attributes.order(attributes.count++) = static_cast<uint8_t>(index);
}

double square(double base) {
  constexpr double kSplitter = 0x1p27 + 1, kMargin = 1.125;
  double product = base * base;
  double spread = base * kSplitter, high = spread - (spread - base), low = base - high;
  double error = high * high - product + 2 * high * low + low * low;
  if (product > 0x1p-900 && product < 0x1p900 && product + error * kMargin == product) return product;
  volatile double exponent = 2;  // Or the compiler would multiply after all.
  return std::pow(base, exponent);
}

}  // namespace imugi::jit::quiet
