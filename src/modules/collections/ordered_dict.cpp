// OrderedDict. A dict already keeps its entries in order, so this adds only reordering and a stricter equality.
#include "modules/collections/collections.h"
#include "types/dict/methods.h"
#include "types/dict/views.h"
#include "types/names.h"
#include "types/sequence.h"

namespace imugi {
namespace {

struct OrderedDict : Dict {
  Field<Dict> dict;
  WeakList weak_references;
  OldestEntry oldest;
  uint64_t changes = 0;  // To the keys or their order.

  void changed() {
    ++changes;
    oldest.notice_change(*this);
  }
  Size end_position(bool last) {
    if (!last) return oldest.position_in(*this);
    Size position = entry_limit() - 1;
    while (entry(position).key == nullptr) --position;
    return position;
  }

  void traverse(Visitor& visit) {
    visit(dict);
    Dict::traverse(visit);
  }
  void clear() {
    dict = nullptr;
    Dict::clear();
  }
  static void destroy_exact(Object*) = delete;
};

bool is_ordered_dict(Object& object) { return object.type->extends(kOrderedDictSpec); }

// --- Iteration ---

struct OrderedIterator : Object {
  static const TypeSpec spec;
  Field<OrderedDict> source;  // Null once finished.
  Field<> inner;              // A dict's own iterator.
  uint64_t expected_changes = 0;
  void edges(auto& visit) { visit(source, inner); }
};

Maybe ordered_iterator_next(Thread& t, OrderedIterator& self) {
  if (!self.source) return nullptr;
  bool has_more = self.inner->as<DictIterator>().remaining > 0;
  if (has_more && self.source->changes == self.expected_changes) return self.inner->type->slots.next(t, *self.inner);
  self.source = nullptr;
  self.inner->as<DictIterator>().source = nullptr;
  return has_more ? Maybe(t.raise(exc::RuntimeError, "OrderedDict mutated during iteration")) : nullptr;
}

Result<Ref<>> ordered_iterator_reduce(Thread& t, OrderedIterator& self) {
  return call_method(t, *self.inner, "__reduce__");
}

constexpr Method kOrderedIteratorMethods[] = {method<ordered_iterator_reduce>("__reduce__($self, /)")};

constinit const TypeSpec OrderedIterator::spec = {
    .name = "odict_iterator",
    .layout = layout_of<OrderedIterator>(),
    .slots = iterator_slots<ordered_iterator_next>,
    .methods = kOrderedIteratorMethods,
};

template <DictPart kPart, bool kReversed>
Result<Ref<>> ordered_iter(Thread& t, OrderedDict& self) {
  auto iterator = TRY(allocate<OrderedIterator>(t));
  iterator->inner = TRY(DictIterator::make(t, self, kPart, kReversed));
  if (!kReversed && self.size > 0) iterator->inner->as<DictIterator>().position = self.end_position(false);
  iterator->source = retain(self);
  iterator->expected_changes = self.changes;
  return iterator;
}

template <DictPart kPart, bool kReversed>
Result<Ref<>> ordered_view_iter(Thread& t, DictView& self) {
  return ordered_iter<kPart, kReversed>(t, self.source->as<OrderedDict>());
}

template <DictPart kPart>
constexpr Method kOrderedViewMethods[] = {method<ordered_view_iter<kPart, true>>("__reversed__($self, /)")};

template <DictPart kPart>
constexpr TypeSpec ordered_view_spec(const char* name, const TypeSpec& base) {
  auto slots = [](Slots& s) { s.iter = slot<ordered_view_iter<kPart, false>>; };
  return {.name = name, .base = &base, .slots = slots, .methods = kOrderedViewMethods<kPart>};
}

constinit const TypeSpec kOrderedKeysSpec = ordered_view_spec<DictPart::Keys>("odict_keys", kDictKeysSpec);
constinit const TypeSpec kOrderedValuesSpec = ordered_view_spec<DictPart::Values>("odict_values", kDictValuesSpec);
constinit const TypeSpec kOrderedItemsSpec = ordered_view_spec<DictPart::Items>("odict_items", kDictItemsSpec);

template <const TypeSpec& kSpec>
Result<Ref<>> ordered_view(Thread& t, OrderedDict& self) {
  return DictView::make(t, kSpec, self);
}

// --- Changes. Unlike dict's, these go through a subclass's __setitem__. ---

Result<void> ordered_set_item(Thread& t, OrderedDict& self, Object& key, Object* value) {
  Size size = self.size;
  Result<void> outcome = t.types.dict->slots.set_item(t, self, key, value);
  if (self.size != size) self.changed();
  return outcome;
}

Result<void> store_pairs(Thread& t, Object& self, Object& pairs) {
  Ref<> iterator = TRY(get_iterator(t, pairs));
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    Ref<Tuple> pair = TRY(Tuple::from_iterable(t, *item));
    if (pair->size > 2) return t.raise(exc::ValueError, "too many values to unpack (expected 2)");
    if (pair->size < 2)
      return t.raise(exc::ValueError, "need more than {} to unpack", pair->size == 0 ? "0 values" : "1 value");
    TRY(set_item(t, self, (*pair)[0], &(*pair)[1]));
  }
  return {};
}

Result<void> store_all(Thread& t, Object& self, Object& source) {
  if (is_exact<Dict>(source)) return store_pairs(t, self, *TRY(mapping_items(t, source)));
  if (Ref<> keys = TRY(find_attribute(t, source, "keys"))) {
    Ref<> iterator = TRY(get_iterator(t, *TRY(call(t, *keys))));
    while (Ref<> key = TRY(next_item(t, *iterator))) TRY(set_item(t, self, *key, TRY(get_item(t, source, *key)).get()));
    return {};
  }
  Ref<> items = TRY(find_attribute(t, source, "items"));
  return items ? store_pairs(t, self, *TRY(call(t, *items))) : store_pairs(t, self, source);
}

Result<void> ordered_update(Thread& t, OrderedDict& self, const Args& args) {
  if (args.count > 1) return t.raise(exc::TypeError, "expected at most 1 argument, got {}", args.count);
  if (args.count == 1) TRY(store_all(t, self, args[0]));
  for (Size i = 0; i < args.keyword_count(); ++i) TRY(set_item(t, self, args.keyword_name(i), &args.keyword_value(i)));
  return {};
}

Result<Ref<>> ordered_set_default(Thread& t, OrderedDict& self, Object& key, Object& fallback) {
  if (TRY(contains(t, self, key))) return get_item(t, self, key);
  TRY(set_item(t, self, key, &fallback));
  return retain(fallback);
}

Result<Ref<>> ordered_pop(Thread& t, OrderedDict& self, Object& key, Object* fallback) {
  if (Ref<> value = TRY(self.pop(t, key))) {
    self.changed();
    return value;
  }
  if (fallback == nullptr) return t.raise_with(exc::KeyError, key);
  return retain(fallback);
}

Result<Ref<Tuple>> ordered_pop_item(Thread& t, OrderedDict& self, bool last) {
  if (self.size == 0) return t.raise(exc::KeyError, "dictionary is empty");
  Dict::Item item = self.take(self.end_position(last));
  self.changed();
  return tuple_of(t, std::move(item.key), std::move(item.value));
}

Result<void> ordered_move_to_end(Thread& t, OrderedDict& self, Object& key, bool last) {
  Size position = TRY(self.position_of(t, key, TRY(hash(t, key))));
  if (position < 0) return t.raise_with(exc::KeyError, key);
  Size end = self.end_position(last);
  if (position == end) return {};
  if (!last && end > 0) {
    self.move_into_gap(position, self.oldest.claim_gap());
  } else {
    TRY(self.move_to_end(t, position, last));
  }
  self.changed();
  return {};
}

void ordered_clear(Thread&, OrderedDict& self) {
  self.Dict::clear();
  self.changed();
}

Result<Ref<>> ordered_copy(Thread& t, OrderedDict& self) {
  Ref<> copy = TRY(call(t, *self.type));
  Ref<> iterator = TRY(ordered_iter<DictPart::Keys, false>(t, self));
  while (Ref<> key = TRY(next_item(t, *iterator))) TRY(set_item(t, *copy, *key, TRY(get_item(t, self, *key)).get()));
  return copy;
}

Result<Ref<>> ordered_union(Thread& t, Object& left, Object& right) {
  if (!is<Dict>(left) || !is<Dict>(right)) return t.not_implemented();
  Ref<> result = TRY(call(t, is_ordered_dict(left) ? *left.type : *right.type, left));
  TRY(store_all(t, *result, right));
  return result;
}

Result<Ref<>> ordered_union_in_place(Thread& t, Object& self, Object& other) {
  TRY(store_all(t, self, other));
  return retain(self);
}

// --- The rest ---

Result<Ref<>> ordered_compare(Thread& t, OrderedDict& self, Object& other, CompareOp op) {
  if (!is<Dict>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  bool equal = TRY(dicts_are_equal(t, self, other.as<Dict>()));
  if (!equal || !is_ordered_dict(other)) return t.boolean(equal == (op == CompareOp::Equal));
  Ref<List> keys = TRY(List::from_iterable(t, *TRY(DictIterator::make(t, self, DictPart::Keys))));
  return compare(t, *keys, *TRY(List::from_iterable(t, *TRY(DictIterator::make(t, other.as<Dict>(), DictPart::Keys)))),
                 op);
}

Result<Ref<Str>> ordered_repr(Thread& t, OrderedDict& self) {
  if (self.size == 0) return Str::format(t, "{}()", short_type_name(self));
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return Str::from_ascii(t, "...");
  Ref<List> items = TRY(List::from_iterable(t, *TRY(call_method(t, self, "items"))));
  return Str::format(t, "{}({})", short_type_name(self), Repr{*items});
}

Result<Ref<Tuple>> ordered_reduce(Thread& t, OrderedDict& self) {
  Ref<> state = TRY(call_method(t, self, "__getstate__"));
  Ref<> items = TRY(get_iterator(t, *TRY(call_method(t, self, "items"))));
  return tuple_of(t, self.type, t.singletons.empty_tuple, state, nullptr, items);
}

constexpr Method kOrderedDictMethods[] = {
    class_method<dict_from_keys>("fromkeys($type, /, iterable, value=None)"),
    method<ordered_update>("update($self, other=(), /, **keywords)"),
    method<ordered_set_default>("setdefault($self, /, key, default=None)"),
    method<ordered_pop>("pop($self, /, key, default=?)"),
    method<ordered_pop_item>("popitem($self, /, last=True)", "Take out the last or first (key, value) pair."),
    method<ordered_move_to_end>("move_to_end($self, /, key, last=True)", "Make a key the last or the first."),
    method<ordered_clear>("clear($self, /)"),
    method<ordered_copy>("copy($self, /)"),
    method<ordered_view<kOrderedKeysSpec>>("keys($self, /)"),
    method<ordered_view<kOrderedValuesSpec>>("values($self, /)"),
    method<ordered_view<kOrderedItemsSpec>>("items($self, /)"),
    method<ordered_iter<DictPart::Keys, true>>("__reversed__($self, /)"),
    method<ordered_reduce>("__reduce__($self, /)"),
};
constexpr Accessor kOrderedDictAccessors[] = {kDictAccessor};

void ordered_dict_slots(Slots& s) {
  s.construct = construct_empty<OrderedDict>;
  s.init = slot<ordered_update>;
  s.repr = slot<ordered_repr>;
  s.compare = slot<ordered_compare>;
  s.iter = slot<ordered_iter<DictPart::Keys, false>>;
  s.set_item = slot<ordered_set_item>;
  s[BinaryOp::Or] = ordered_union;
  s[BinaryOp::InplaceOr] = ordered_union_in_place;
}

}  // namespace

constinit const TypeSpec kOrderedDictSpec = {
    .name = "collections.OrderedDict",
    .base = &kDictSpec,
    .flags = type_flag::kBaseType | type_flag::kMapping | type_flag::kMatchSelf,
    .layout = layout_of<OrderedDict>(),
    .slots = ordered_dict_slots,
    .methods = kOrderedDictMethods,
    .accessors = kOrderedDictAccessors,
    .doc = "A dict whose order can be changed, and counts in comparisons.",
};

}  // namespace imugi
