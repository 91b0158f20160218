// The methods of set and frozenset, and their iterator.
#include "types/generic_alias.h"
#include "types/sequence.h"
#include "types/set/set.h"

namespace imugi {
namespace {

struct SetIterator : Object {
  static const TypeSpec spec;
  Field<Set> set;  // Null once exhausted.
  size_t position = 0;
  Size expected_size = 0;
  Size remaining = 0;
  void edges(auto& visit) { visit(set); }
};

Maybe set_iterator_next(Thread& t, SetIterator& self) {
  if (!self.set) return nullptr;
  if (self.set->size != self.expected_size) {
    self.expected_size = -1;  // Restoring the size does not repair the iterator.
    return t.raise(exc::RuntimeError, "Set changed size during iteration");
  }
  if (SetEntry* entry = self.set->next(self.position)) {
    --self.remaining;
    return retain(*entry->key);
  }
  self.set = nullptr;
  return nullptr;
}

Size set_elements_left(Thread&, SetIterator& self) {
  return self.set && self.set->size == self.expected_size ? std::max<Size>(self.remaining, 0) : 0;
}

Result<Ref<Tuple>> set_iterator_reduce(Thread& t, SetIterator& self) {
  auto copy = TRY(allocate<SetIterator>(t));
  copy->set = retain(self.set);
  copy->position = self.position;
  copy->expected_size = self.expected_size;
  return reduce_to_iter(t, *TRY(List::from_iterable(t, *copy)));
}

constexpr Method kSetIteratorMethods[] = {
    method<set_elements_left>("__length_hint__($self, /)"),
    method<set_iterator_reduce>("__reduce__($self, /)"),
};

constinit const TypeSpec SetIterator::spec = {
    .name = "set_iterator",
    .layout = layout_of<SetIterator>(),
    .slots = iterator_slots<set_iterator_next>,
    .methods = kSetIteratorMethods,
};

Result<Ref<>> set_iter(Thread& t, Set& self) {
  auto iterator = TRY(allocate<SetIterator>(t));
  iterator->set = retain(self);
  iterator->expected_size = iterator->remaining = self.size;
  return iterator;
}

// --- Both types ---

Result<Ref<Str>> set_repr(Thread& t, Set& self) {
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return Str::format(t, "{}(...)", *self.type);
  if (self.size == 0) return Str::format(t, "{}()", *self.type);
  bool is_named = self.type != t.types.set;
  StrBuilder text(t);
  if (is_named) text.append(self.type->name());
  text.append_ascii(is_named ? "({" : "{");
  TRY(append_reprs(text, *TRY(List::from_iterable(t, self))));
  text.append_ascii(is_named ? "})" : "}");
  return text.finish();
}

Result<Ref<>> set_compare(Thread& t, Set& self, Object& operand, CompareOp op) {
  if (!is<Set>(operand)) return t.not_implemented();
  Set& other = operand.as<Set>();
  if (op == CompareOp::Equal || op == CompareOp::NotEqual) {
    bool hashes_differ = self.cached_hash != -1 && other.cached_hash != -1 && self.cached_hash != other.cached_hash;
    bool equal = self.size == other.size && !hashes_differ && TRY(self.is_subset_of(t, other));
    return t.boolean(equal == (op == CompareOp::Equal));
  }
  if (!satisfies(self.size, other.size, op)) return t.boolean(false);
  bool is_subset_test = op == CompareOp::Less || op == CompareOp::LessEqual;
  return t.boolean(TRY(is_subset_test ? self.is_subset_of(t, other) : other.is_subset_of(t, self)));
}

// A set is unhashable, but may stand for the equal frozenset when it is only looked for.
template <Result<bool> (Set::*Search)(Thread&, Object&)>
Result<bool> search_for(Thread& t, Set& self, Object& key) {
  Result<bool> found = (self.*Search)(t, key);
  if (!found.failed() || !key.type->extends(kSetSpec) || !t.catch_error(exc::TypeError)) return found;
  return (self.*Search)(t, *TRY(Set::from_iterable(t, *t.types.frozenset, key)));
}

Result<Ref<Set>> set_copy(Thread& t, Set& self) {
  if (self.type == t.types.frozenset) return retain(self);
  return self.copy(t);
}

Result<Ref<Set>> set_union(Thread& t, Set& self, Rest others) {
  Ref<Set> result = TRY(self.copy(t));
  for (Object* other : others) {
    if (other != &self) TRY(result->update(t, *other));
  }
  return result;
}

Result<Ref<Set>> set_intersection(Thread& t, Set& self, Rest others) {
  if (others.empty()) return self.copy(t);
  Ref<Set> result = retain(self);
  for (Object* other : others) result = TRY(result->intersection(t, *other));
  return result;
}

Result<Ref<Set>> set_difference(Thread& t, Set& self, Rest others) {
  if (others.empty()) return self.copy(t);
  Ref<Set> result = TRY(self.difference(t, *others[0]));
  for (Object* other : others.subspan(1)) TRY(result->discard_all(t, *other));
  return result;
}

Result<Ref<Set>> set_symmetric_difference(Thread& t, Set& self, Object& other) {
  return self.symmetric_difference(t, other);
}

// Whether `self` answers `expected` for every item.
Result<bool> set_answers_always(Thread& t, Set& self, Object& items, bool expected) {
  Ref<> iterator = TRY(get_iterator(t, items));
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    if (TRY(self.contains(t, *item)) != expected) return false;
  }
  return true;
}

Result<bool> set_is_disjoint(Thread& t, Set& self, Object& other) {
  bool is_plain = other.type == t.types.set || other.type == t.types.frozenset;
  if (is_plain && other.as<Set>().size > self.size) return set_answers_always(t, other.as<Set>(), self, false);
  return set_answers_always(t, self, other, false);
}

Result<bool> set_is_subset(Thread& t, Set& self, Object& other) {
  if (is<Set>(other)) return self.is_subset_of(t, other.as<Set>());
  return TRY(self.intersection(t, other))->size == self.size;
}

Result<bool> set_is_superset(Thread& t, Set& self, Object& other) {
  return is<Set>(other) ? other.as<Set>().is_subset_of(t, self) : set_answers_always(t, self, other, true);
}

Result<Ref<Tuple>> set_reduce(Thread& t, Set& self) {
  Ref<Tuple> arguments = TRY(tuple_of(t, TRY(List::from_iterable(t, self))));
  return tuple_of(t, self.type, arguments, TRY(call_method(t, self, "__getstate__")));
}

Size set_size_in_memory(Thread&, Set& self) {
  return self.type->basic_size + (self.table != self.inline_table ? (self.mask + 1) * sizeof(SetEntry) : 0);
}

template <auto Operation>
Result<Ref<>> set_operator(Thread& t, Object& left, Object& right) {
  if (!is<Set>(left) || !is<Set>(right)) return t.not_implemented();
  return (left.as<Set>().*Operation)(t, right);
}

Result<Ref<>> set_or(Thread& t, Object& left, Object& right) {
  if (!is<Set>(left) || !is<Set>(right)) return t.not_implemented();
  Object* other = &right;
  return set_union(t, left.as<Set>(), Rest(&other, 1));
}

void shared_set_slots(Slots& s) {
  s.repr = slot<set_repr>;
  s.compare = slot<set_compare>;
  s.iter = slot<set_iter>;
  s.length = slot<stored_size>;
  s.contains = slot<search_for<&Set::contains>>;
  s[BinaryOp::Or] = set_or;
  s[BinaryOp::And] = set_operator<&Set::intersection>;
  s[BinaryOp::Subtract] = set_operator<&Set::difference>;
  s[BinaryOp::Xor] = set_operator<&Set::symmetric_difference>;
}

// --- frozenset ---

Result<Ref<>> construct_frozenset(Thread& t, Type& type, const Args& args) {
  TRY(refuse_keywords_unless_subclassed(t, type, *t.types.frozenset, args));
  if (args.count > 1) TRY(check_argument_count(t, type.name(), args.count, 0, 1));
  if (args.count == 0) return Set::make(t, type);
  if (&type == t.types.frozenset && args[0].type == &type) return retain(args[0]);
  return Set::from_iterable(t, type, args[0]);
}

// Independent of order. Each hash is scrambled first, so that those of nearby numbers do not cancel.
Hash frozenset_hash(Thread&, Set& self) {
  if (self.cached_hash != -1) return self.cached_hash;
  uint64_t state = (self.size + uint64_t{1}) * 1927868237;
  for (size_t i = 0; SetEntry* entry = self.next(i);) {
    auto bits = static_cast<uint64_t>(entry->hash);
    state ^= (bits ^ 89869747 ^ (bits << 16)) * 3644798167U;
  }
  state = (state ^ (state >> 11) ^ (state >> 25)) * 69069 + 907133923;
  return self.cached_hash = state == ~uint64_t{0} ? 590923713 : static_cast<Hash>(state);
}

void frozenset_slots(Slots& s) {
  shared_set_slots(s);
  s.construct = construct_frozenset;
  s.hash = slot<frozenset_hash>;
}

// --- set ---

Result<void> set_init(Thread& t, Set& self, const Args& args) {
  if (args.keywords != nullptr) TRY(refuse_keywords(t, "set", args));
  if (args.count > 1) TRY(check_argument_count(t, self.type->name(), args.count, 0, 1));
  if (self.fill > 0) self.clear();
  return args.count == 0 ? Result<void>() : self.update(t, args[0]);
}

Result<void> set_add(Thread& t, Set& self, Object& key) { return self.add(t, key); }
Result<void> set_toggle_all(Thread& t, Set& self, Object& other) { return self.toggle_all(t, other); }
void set_clear(Thread&, Set& self) { self.clear(); }

template <bool kMustExist>
Result<void> set_discard(Thread& t, Set& self, Object& key) {
  if (!TRY(search_for<&Set::discard>(t, self, key)) && kMustExist) return t.raise_with(exc::KeyError, key);
  return {};
}

Result<Ref<>> set_pop(Thread& t, Set& self) {
  if (self.size == 0) return t.raise(exc::KeyError, "pop from an empty set");
  return self.pop();
}

template <auto Update>
Result<void> set_update_by_each(Thread& t, Set& self, Rest others) {
  for (Object* other : others) TRY((self.*Update)(t, *other));
  return {};
}

Result<void> set_keep_common(Thread& t, Set& self, Rest others) {
  self.swap_elements(*TRY(set_intersection(t, self, others)));
  return {};
}

template <auto Update>
Result<Ref<>> set_operator_in_place(Thread& t, Object& self, Object& other) {
  if (!is<Set>(other)) return t.not_implemented();
  TRY((self.as<Set>().*Update)(t, other));
  return retain(self);
}

void set_slots(Slots& s) {
  shared_set_slots(s);
  s.construct = construct_empty<Set>;
  s.init = slot<set_init>;
  s[BinaryOp::InplaceOr] = set_operator_in_place<&Set::update>;
  s[BinaryOp::InplaceAnd] = set_operator_in_place<&Set::keep_only>;
  s[BinaryOp::InplaceSubtract] = set_operator_in_place<&Set::discard_all>;
  s[BinaryOp::InplaceXor] = set_operator_in_place<&Set::toggle_all>;
}

// frozenset has the first kSharedSetMethodCount of these.
constexpr size_t kSharedSetMethodCount = 11;
constexpr Method kSetMethods[] = {
    method<set_copy>("copy($self, /)", "Return a set of the same elements."),
    method<set_union>("union($self, /, *others)", "Return the elements that are in any of the sets."),
    method<set_intersection>("intersection($self, /, *others)", "Return the elements that are in all of the sets."),
    method<set_difference>("difference($self, /, *others)", "Return the elements that none of the others has."),
    method<set_symmetric_difference>("symmetric_difference($self, other, /)", "Return what only one of the two has."),
    method<set_is_disjoint>("isdisjoint($self, other, /)", "Tell whether the two have nothing in common."),
    method<set_is_subset>("issubset($self, other, /)", "Tell whether the other has all of these elements."),
    method<set_is_superset>("issuperset($self, other, /)", "Tell whether this has all of the other's elements."),
    method<set_reduce>("__reduce__($self, /)"),
    method<set_size_in_memory>("__sizeof__($self, /)"),
    kClassGetItem,

    method<set_add>("add($self, element, /)", "Put an element in, unless an equal one is there."),
    method<set_clear>("clear($self, /)", "Empty the set."),
    method<set_discard<false>>("discard($self, element, /)", "Take an element out if it is there."),
    method<set_discard<true>>("remove($self, element, /)", "Take an element out, or raise KeyError."),
    method<set_pop>("pop($self, /)", "Take out some element and return it."),
    method<set_update_by_each<&Set::update>>("update($self, /, *others)", "Put in all the others' elements."),
    method<set_keep_common>("intersection_update($self, /, *others)", "Keep only what all the others have too."),
    method<set_update_by_each<&Set::discard_all>>("difference_update($self, /, *others)",
                                                  "Take out all the others' elements."),
    method<set_toggle_all>("symmetric_difference_update($self, other, /)", "Keep what only one of the two has."),
};

constexpr Table<Method> shared_set_methods() {
  Table<Method> methods = kSetMethods;
  methods.last = methods.first + kSharedSetMethodCount;
  return methods;
}

}  // namespace

constinit const TypeSpec kSetSpec = {
    .name = "set",
    .flags = type_flag::kBaseType | type_flag::kMatchSelf,
    .layout = layout_of<Set>(),
    .slots = set_slots,
    .methods = kSetMethods,
    .doc = "Distinct hashable objects, in no particular order.",
};

constinit const TypeSpec kFrozenSetSpec = {
    .name = "frozenset",
    .flags = type_flag::kBaseType | type_flag::kMatchSelf,
    .layout = layout_of<Set>(),
    .slots = frozenset_slots,
    .methods = shared_set_methods(),
    .doc = "A set that cannot change, and so can be hashed.",
};

}  // namespace imugi
