// Iterators over lists, tuples, anything with __getitem__, and the results of a function.
#include "types/iterators.h"

#include "types/sequence.h"

namespace imugi {
namespace {

template <class Iterator>
Maybe next_stored(Thread&, Iterator& self) {
  if (self.sequence && self.index < self.sequence->size) return retain((*self.sequence)[self.index++]);
  self.sequence = nullptr;
  return nullptr;
}

template <class Iterator>
Size stored_items_left(Thread&, Iterator& self) {
  return self.sequence ? std::max<Size>(self.sequence->size - self.index, 0) : 0;
}

template <class Iterator>
Result<Ref<Tuple>> reduce_index_iterator(Thread& t, Iterator& self) {
  Ref<> iter = TRY(builtin_named(t, "iter"));  // First, since the lookup could exhaust the iterator.
  if (self.sequence) return tuple_of(t, iter, TRY(tuple_of(t, self.sequence)), self.index);
  if (std::is_same_v<Iterator, ListIterator>) return tuple_of(t, iter, TRY(tuple_of(t, TRY(List::make(t)))));
  return tuple_of(t, iter, TRY(tuple_of(t, t.singletons.empty_tuple)));
}

template <class Iterator>
Result<void> set_iterator_index(Thread& t, Iterator& self, Object& state) {
  self.index = std::max<Size>(TRY(index_from_state(t, state)), 0);
  if constexpr (!std::is_same_v<Iterator, SequenceIterator>) {
    if (self.sequence) self.index = std::min(self.index, self.sequence->size);
  }
  return {};
}

Maybe next_subscript(Thread& t, SequenceIterator& self) {
  if (!self.sequence) return nullptr;
  if (self.index == kMaxSize) return t.raise(exc::OverflowError, "iter index too large");
  auto item = get_item_at(t, *retain(self.sequence), self.index);
  if (!item.failed()) {
    ++self.index;
    return item;
  }
  if (!t.catch_error(exc::IndexError) && !t.catch_error(exc::StopIteration)) return Failure{};
  self.sequence = nullptr;
  return nullptr;
}

Result<Ref<>> subscripts_left(Thread& t, SequenceIterator& self) {
  if (!self.sequence) return Int::make(t, 0);
  if (self.sequence->type->slots.length == nullptr) return t.not_implemented();
  return Int::make(t, std::max<Size>(TRY(length(t, *retain(self.sequence))) - self.index, 0));
}

template <class Iterator, auto ItemsLeft>
constexpr Method kIndexIteratorMethods[] = {
    method<ItemsLeft>("__length_hint__($self, /)"),
    method<reduce_index_iterator<Iterator>>("__reduce__($self, /)"),
    method<set_iterator_index<Iterator>>("__setstate__($self, state, /)"),
};

template <class Iterator, auto Next = next_stored<Iterator>, auto ItemsLeft = stored_items_left<Iterator>>
constexpr TypeSpec index_iterator_spec(const char* name) {
  return {.name = name,
          .layout = layout_of<Iterator>(),
          .slots = iterator_slots<Next>,
          .methods = kIndexIteratorMethods<Iterator, ItemsLeft>};
}

struct CallableIterator : Object {
  static const TypeSpec spec;
  Field<> function, sentinel;  // Null once exhausted.
  void edges(auto& visit) { visit(function, sentinel); }
};

Maybe next_result(Thread& t, CallableIterator& self) {
  if (!self.function) return nullptr;
  Ref<> result = call(t, *retain(self.function)).or_null();
  if (!result && !t.catch_error(exc::StopIteration)) return Failure{};
  if (result && self.sentinel && !TRY(item_equals(t, *self.sentinel, *result))) return result;
  self.function = nullptr;
  self.sentinel = nullptr;
  return nullptr;
}

Result<Ref<Tuple>> reduce_callable_iterator(Thread& t, CallableIterator& self) {
  Ref<> iter = TRY(builtin_named(t, "iter"));
  if (!self.function) return tuple_of(t, iter, TRY(tuple_of(t, t.singletons.empty_tuple)));
  return tuple_of(t, iter, TRY(tuple_of(t, self.function, self.sentinel)));
}

constexpr Method kCallableIteratorMethods[] = {method<reduce_callable_iterator>("__reduce__($self, /)")};

constinit const TypeSpec CallableIterator::spec = {
    .name = "callable_iterator",
    .layout = layout_of<CallableIterator>(),
    .slots = iterator_slots<next_result>,
    .methods = kCallableIteratorMethods,
};

}  // namespace

constinit const TypeSpec kListIteratorSpec = index_iterator_spec<ListIterator>("list_iterator");
constinit const TypeSpec kTupleIteratorSpec = index_iterator_spec<TupleIterator>("tuple_iterator");
constinit const TypeSpec kSequenceIteratorSpec =
    index_iterator_spec<SequenceIterator, next_subscript, subscripts_left>("iterator");

Result<Ref<>> make_callable_iterator(Thread& t, Object& function, Object& sentinel) {
  auto self = TRY(allocate<CallableIterator>(t));
  self->function = retain(function);
  self->sentinel = retain(sentinel);
  return self;
}

}  // namespace imugi
