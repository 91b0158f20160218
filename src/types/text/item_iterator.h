// The iterator over a str, bytes, bytearray or array: anything whose `size` counts items that are made on demand.
#pragma once

#include "types/sequence.h"

namespace imugi {

struct ItemIterator : Object {
  Size index = 0;
  Field<VarObject> sequence;  // Dropped when it runs out.
  void edges(auto& visit) { visit(sequence); }

  static Result<Ref<>> make(Thread& t, const TypeSpec& spec, VarObject& sequence) {
    Ref<ItemIterator> iterator = TRY(allocate_tracked<ItemIterator>(t, t.type(spec)));
    iterator->index = 0;
    new (&iterator->sequence) Field<VarObject>();
    iterator->sequence = retain(sequence);
    return iterator;
  }

  // Result<Ref<...>> kItem(Thread&, Sequence&, Size index)
  template <class Sequence, auto kItem>
  static Maybe next(Thread& t, ItemIterator& self) {
    if (self.sequence && self.index < self.sequence->size) return kItem(t, self.sequence->as<Sequence>(), self.index++);
    self.sequence = nullptr;
    return nullptr;
  }

  static Size remaining(Thread&, ItemIterator& self) {
    return self.sequence ? std::max<Size>(self.sequence->size - self.index, 0) : 0;
  }

  static Result<Ref<Tuple>> reduce(Thread& t, ItemIterator& self) {
    Ref<> iter = TRY(builtin_named(t, "iter"));
    if (self.sequence) return tuple_of(t, iter, TRY(tuple_of(t, self.sequence)), self.index);
    return tuple_of(t, iter, TRY(tuple_of(t, *t.singletons.empty_tuple)));
  }

  static Result<void> restore(Thread& t, ItemIterator& self, Object& state) {
    Size index = TRY(index_from_state(t, state));
    if (self.sequence) self.index = std::clamp<Size>(index, 0, self.sequence->size);
    return {};
  }
};

inline constexpr Method kItemIteratorMethods[] = {
    method<ItemIterator::remaining>("__length_hint__($self, /)"),
    method<ItemIterator::reduce>("__reduce__($self, /)"),
    method<ItemIterator::restore>("__setstate__($self, state, /)"),
};

template <class Sequence, auto kItem>
constexpr TypeSpec item_iterator_spec(const char* name) {
  return {.name = name,
          .layout = layout_of<ItemIterator>(),
          .slots = iterator_slots<ItemIterator::next<Sequence, kItem>>,
          .methods = kItemIteratorMethods};
}

}  // namespace imugi
