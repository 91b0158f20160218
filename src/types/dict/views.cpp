#include "types/dict/views.h"

#include "types/dict/proxy.h"
#include "types/sequence.h"
#include "types/set/set.h"

namespace imugi {
namespace {

bool is_keys_view(Object& object) { return object.type->extends(kDictKeysSpec); }
bool is_items_view(Object& object) { return object.type->extends(kDictItemsSpec); }
bool is_set_like_view(Object& object) { return is_keys_view(object) || is_items_view(object); }

Size view_length(Thread&, DictView& self) { return self.source->size; }
Result<Ref<>> view_mapping(Thread& t, DictView& self) { return make_mapping_proxy(t, *self.source); }

template <DictPart kPart, bool kReversed = false>
Result<Ref<>> view_iter(Thread& t, DictView& self) {
  return DictIterator::make(t, *self.source, kPart, kReversed);
}

Result<Ref<Str>> view_repr(Thread& t, DictView& self) {
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return Str::from_ascii(t, "...");
  return Str::format(t, "{}({})", *self.type, Repr{*TRY(List::from_iterable(t, self))});
}

Result<bool> keys_contain(Thread& t, DictView& self, Object& key) { return TRY(self.source->get(t, key)) != nullptr; }

Result<bool> items_contain(Thread& t, DictView& self, Object& item) {
  Tuple* pair = cast_if<Tuple>(item);
  if (pair == nullptr || pair->size != 2) return false;
  Object* value = TRY(self.source->get(t, (*pair)[0]));
  return value != nullptr && TRY(item_equals(t, *value, (*pair)[1]));
}

// Whether `container` answers `expected` for every one of the items.
Result<bool> membership_is_always(Thread& t, Object& items, Object& container, bool expected) {
  Ref<> iterator = TRY(get_iterator(t, items));
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    if (TRY(contains(t, container, *item)) != expected) return false;
  }
  return true;
}

Result<Ref<>> view_compare(Thread& t, DictView& self, Object& other, CompareOp op) {
  if (!is<Set>(other) && !is_set_like_view(other)) return t.not_implemented();
  bool negated = op == CompareOp::NotEqual;
  if (!satisfies(self.source->size, TRY(length(t, other)), negated ? CompareOp::Equal : op)) return t.boolean(negated);
  bool is_superset_test = op == CompareOp::Greater || op == CompareOp::GreaterEqual;
  bool contained = TRY(membership_is_always(t, is_superset_test ? other : self, is_superset_test ? self : other, true));
  return t.boolean(contained != negated);
}

Result<bool> view_is_disjoint(Thread& t, DictView& self, Object& other) {
  if (&self == &other) return self.source->size == 0;
  bool other_is_larger = (is<Set>(other) || is_set_like_view(other)) && TRY(length(t, other)) > self.source->size;
  return membership_is_always(t, other_is_larger ? self : other, other_is_larger ? other : self, false);
}

// Either operand of these operators may be any iterable.
Result<Ref<Set>> operand_as_set(Thread& t, Object& operand) {
  bool has_hashes = is_keys_view(operand) && is_exact<Dict>(*operand.as<DictView>().source);
  return Set::from_iterable(t, *t.types.set, has_hashes ? *operand.as<DictView>().source : operand);
}

template <auto Update>
Result<Ref<>> view_combine(Thread& t, Object& left, Object& right) {
  Ref<Set> result = TRY(operand_as_set(t, left));
  TRY((result.get()->*Update)(t, right));
  return result;
}

Result<Ref<>> view_intersection(Thread& t, Object& left, Object& right) {
  Object *view = &left, *other = &right;
  if (!is_set_like_view(left)) std::swap(view, other);
  Size size = view->as<DictView>().source->size;
  if (other->type == t.types.set && size <= other->as<Set>().size) return other->as<Set>().intersection(t, *view);
  if (is_set_like_view(*other) && other->as<DictView>().source->size > size) std::swap(view, other);

  Ref<Set> result = TRY(Set::make(t, *t.types.set));
  Ref<> iterator = TRY(get_iterator(t, *other));
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    if (TRY(contains(t, *view, *item))) TRY(result->add(t, *item));
  }
  return result;
}

// Items that two dicts share cancel before they are hashed, so their values need not be hashable.
Result<Ref<>> view_symmetric_difference(Thread& t, Object& left, Object& right) {
  if (!is_items_view(left) || !is_items_view(right)) return view_combine<&Set::toggle_all>(t, left, right);
  Ref<Dict> unmatched = TRY(Dict::copy(t, *left.as<DictView>().source));
  Ref<Set> result = TRY(Set::make(t, *t.types.set));
  for (Size i = 0; DictEntry* entry = right.as<DictView>().source->next(i);) {
    Ref<> key = retain(*entry->key), value = retain(*entry->value);
    Object* counterpart = TRY(unmatched->get(t, *key));
    if (counterpart != nullptr && TRY(item_equals(t, *counterpart, *value))) {
      TRY(unmatched->pop(t, *key));
    } else {
      TRY(result->add(t, *TRY(tuple_of(t, key, value))));
    }
  }
  TRY(result->update(t, *TRY(DictIterator::make(t, *unmatched, DictPart::Items))));
  return result;
}

template <DictPart kPart>
void view_slots(Slots& s) {
  s.repr = slot<view_repr>;
  s.iter = slot<view_iter<kPart>>;
  s.length = slot<view_length>;
  if constexpr (kPart != DictPart::Values) {
    s.contains = slot<(kPart == DictPart::Keys ? keys_contain : items_contain)>;
    s.compare = slot<view_compare>;
    s[BinaryOp::Subtract] = view_combine<&Set::discard_all>;
    s[BinaryOp::Or] = view_combine<&Set::update>;
    s[BinaryOp::And] = view_intersection;
    s[BinaryOp::Xor] = view_symmetric_difference;
  }
}

template <DictPart kPart>
constexpr Method kSetLikeViewMethods[] = {
    method<view_is_disjoint>("isdisjoint($self, other, /)", "Tell whether the two have nothing in common."),
    method<view_iter<kPart, true>>("__reversed__($self, /)"),
};
constexpr Method kValuesViewMethods[] = {method<view_iter<DictPart::Values, true>>("__reversed__($self, /)")};
constexpr Accessor kViewAccessors[] = {getter<view_mapping>("mapping")};

template <DictPart kPart>
constexpr TypeSpec view_spec(const char* name, Table<Method> methods = kSetLikeViewMethods<kPart>) {
  return {.name = name,
          .layout = layout_of<DictView>(),
          .slots = view_slots<kPart>,
          .methods = methods,
          .accessors = kViewAccessors};
}

}  // namespace

constinit const TypeSpec kDictKeysSpec = view_spec<DictPart::Keys>("dict_keys");
constinit const TypeSpec kDictValuesSpec = view_spec<DictPart::Values>("dict_values", kValuesViewMethods);
constinit const TypeSpec kDictItemsSpec = view_spec<DictPart::Items>("dict_items");

Result<Ref<>> DictView::make(Thread& t, const TypeSpec& spec, Dict& source) {
  auto self = TRY(allocate<DictView>(t, t.type(spec)));
  self->source = retain(source);
  return self;
}

}  // namespace imugi
