// Operations on whole sets. Where an operand is a set or a dict, its stored hashes are reused.
#include "object/dict.h"
#include "object/protocols.h"
#include "types/sequence.h"
#include "types/set/set.h"

namespace imugi {
namespace {

// Calls `visit(key, hash)` for each element of an iterable.
template <class Visit>
Result<void> for_each_hashed(Thread& t, Object& iterable, Visit visit) {
  if (Set* set = cast_if<Set>(iterable)) {
    for (size_t i = 0; SetEntry* entry = set->next(i);) TRY(visit(*retain(*entry->key), entry->hash));
    return t.charge(set->size);
  }
  if (Dict* dict = cast_if_exact<Dict>(iterable)) {
    for (Size i = 0; DictEntry* entry = dict->next(i);) TRY(visit(*retain(*entry->key), entry->hash));
    return t.charge(dict->size);
  }
  Ref<> iterator = TRY(get_iterator(t, iterable));
  while (Ref<> key = TRY(next_item_quickly(t, *iterator))) TRY(visit(*key, TRY(hash(t, *key))));
  return {};
}

}  // namespace

Result<Ref<Set>> Set::from_iterable(Thread& t, Type& type, Object& iterable) {
  Ref<Set> result = TRY(make(t, type));
  TRY(result->update(t, iterable));
  return result;
}

Result<Ref<Set>> Set::copy(Thread& t) { return from_iterable(t, plain_type(t), *this); }

Result<void> Set::update(Thread& t, Object& iterable) {
  if (is<Set>(iterable)) return merge(t, iterable.as<Set>());
  if (is_exact<Dict>(iterable)) TRY(prepare_to_add(t, iterable.as<Dict>().size));
  return for_each_hashed(t, iterable, [&](Object& key, Hash hash) { return add(t, key, hash); });
}

Result<Ref<Set>> Set::intersection(Thread& t, Object& iterable) {
  if (&iterable == this) return copy(t);
  Ref<Set> result = TRY(make(t, plain_type(t)));
  bool other_is_larger = is<Set>(iterable) && iterable.as<Set>().size > size;
  Set& searched = other_is_larger ? iterable.as<Set>() : *this;
  TRY(for_each_hashed(t, other_is_larger ? *this : iterable, [&](Object& key, Hash hash) -> Result<void> {
    if (!TRY(searched.contains(t, key, hash))) return {};
    return result->add(t, key, hash);
  }));
  return result;
}

Result<void> Set::keep_only(Thread& t, Object& iterable) {
  swap_elements(*TRY(intersection(t, iterable)));
  return {};
}

Result<void> Set::discard_all(Thread& t, Object& iterable) {
  if (&iterable == this) {
    clear();
    return {};
  }
  bool other_is_far_larger = is<Set>(iterable) && iterable.as<Set>().size / 8 > size;
  Ref<> doomed = other_is_far_larger ? Ref<>(TRY(intersection(t, iterable))) : retain(iterable);
  TRY(for_each_hashed(t, *doomed, [&](Object& key, Hash hash) { return discard(t, key, hash); }));
  return static_cast<size_t>(fill - size) <= mask / 4 ? Result<void>() : rebuild_with_room(t);
}

Result<Ref<Set>> Set::difference(Thread& t, Object& iterable) {
  Set* set = cast_if<Set>(iterable);
  if ((set == nullptr && !is_exact<Dict>(iterable)) || size / 4 > iterable.as<VarObject>().size) {
    Ref<Set> result = TRY(copy(t));
    TRY(result->discard_all(t, iterable));
    return result;
  }
  Ref<Set> result = TRY(make(t, plain_type(t)));
  TRY(for_each_hashed(t, *this, [&](Object& key, Hash hash) -> Result<void> {
    bool excluded = set ? TRY(set->contains(t, key, hash)) : TRY(iterable.as<Dict>().get(t, key, hash)) != nullptr;
    return excluded ? Result<void>() : result->add(t, key, hash);
  }));
  return result;
}

Result<void> Set::toggle_all(Thread& t, Object& iterable) {
  if (&iterable == this) {
    clear();
    return {};
  }
  bool is_distinct = is<Set>(iterable) || is_exact<Dict>(iterable);
  Ref<> distinct = is_distinct ? retain(iterable) : Ref<>(TRY(from_iterable(t, *t.types.set, iterable)));
  return for_each_hashed(t, *distinct, [&](Object& key, Hash hash) -> Result<void> {
    return TRY(discard(t, key, hash)) ? Result<void>() : add(t, key, hash);
  });
}

Result<Ref<Set>> Set::symmetric_difference(Thread& t, Object& iterable) {
  Ref<Set> result = TRY(from_iterable(t, plain_type(t), iterable));
  TRY(result->toggle_all(t, *this));
  return result;
}

Result<bool> Set::is_subset_of(Thread& t, Set& other) {
  if (size > other.size) return false;
  for (size_t i = 0; SetEntry* entry = next(i);) {
    if (!TRY(other.contains(t, *retain(*entry->key), entry->hash))) return false;
  }
  return true;
}

}  // namespace imugi
