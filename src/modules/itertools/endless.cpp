// count, cycle and repeat.
#include "modules/itertools/itertools.h"
#include "types/names.h"

namespace imugi::itertools {
namespace {

struct Count : Object {
  Field<> next, step;
  void edges(auto& visit) { visit(next, step); }
  bool steps_by_one() const { return is<Int>(*step) && step->as<Int>().to_int64() == 1; }
};

Result<Ref<Count>> make_count(Thread& t, Type& type, Object& start, Object& step) {
  if (!is_number(start) || !is_number(step)) return t.raise(exc::TypeError, "a number is required");
  auto self = TRY(allocate<Count>(t, type));
  self->step = retain(step);
  self->next = retain(start);
  if (is<Int>(start) && self->steps_by_one()) self->next = TRY(Int::exact(t, start.as<Int>()));
  return self;
}

Maybe count_next(Thread& t, Count& self) {
  auto is_word = [&](Object& number) { return number.type == t.types.integer && number.as<Int>().is_word(); };
  Ref<> current = retain(self.next);
  self.next = TRY(is_word(*current) && is_word(*self.step)
                      ? Int::make(t, current->as<Int>().word_value() + self.step->as<Int>().word_value())
                      : binary_operation(t, *current, *self.step, BinaryOp::Add));
  return current;
}

Result<Ref<Str>> count_repr(Thread& t, Count& self) {
  if (self.steps_by_one()) return Str::format(t, "{}({})", short_type_name(self), Repr{*retain(self.next)});
  return Str::format(t, "{}({}, {})", short_type_name(self), Repr{*retain(self.next)}, Repr{*self.step});
}

Result<Ref<Tuple>> count_reduce(Thread& t, Count& self) { return rebuilt_from(t, self, self.next, self.step); }

struct Cycle : Object {
  Field<> source;  // Null after the first round.
  Field<List> saved;
  Size index = 0;
  void edges(auto& visit) { visit(source, saved); }
};

Result<Ref<Cycle>> make_cycle(Thread& t, Type& type, Object& iterable) {
  Ref<List> saved = TRY(List::make(t));
  auto self = TRY(allocate<Cycle>(t, type));
  self->saved = std::move(saved);
  self->source = TRY(get_iterator(t, iterable));
  return self;
}

Maybe cycle_next(Thread& t, Cycle& self) {
  if (Ref<> item = TRY(pull(t, self.source))) {
    TRY(self.saved->append(t, retain(item)));
    return item;
  }
  self.source = nullptr;
  if (self.saved->empty()) return nullptr;
  if (self.index >= self.saved->size) self.index = 0;
  return retain((*self.saved)[self.index++]);
}

// After the first round this is a fresh cycle over the saved items, rotated.
Result<Ref<Tuple>> cycle_reduce(Thread& t, Cycle& self) {
  Ref<List> saved = TRY(List::from_items(t, self.saved->span()));
  if (self.source) return rebuilt_with_state(t, self, TRY(tuple_of(t, saved, false)), self.source);
  std::rotate(saved->items, saved->items + std::min(self.index, saved->size), saved->items + saved->size);
  return rebuilt_from(t, self, saved);
}

// The flag says that the list already includes what the source has yet to give.
Result<void> cycle_set_state(Thread& t, Cycle& self, Object& given) {
  Tuple& state = *TRY(state_tuple(t, given, 2));
  if (!is<List>(state[0])) return t.raise(exc::TypeError, "argument 1 must be list, not {}", *state[0].type);
  bool is_complete = TRY(to_int32(t, state[1])) != 0;
  Ref<List> saved = retain(state[0].as<List>());
  self.index = 0;
  if (is_complete && self.source) {
    self.index = std::max<Size>(saved->size - TRY(List::from_iterable(t, *self.source.take()))->size, 0);
  }
  self.saved = std::move(saved);
  return {};
}

struct Repeat : Object {
  Field<> item;
  Size remaining = -1;  // Negative for ever.
  void edges(auto& visit) { visit(item); }
};

Result<Ref<Repeat>> make_repeat(Thread& t, Type& type, Object& item, Object* times) {
  auto self = TRY(allocate<Repeat>(t, type));
  self->item = retain(item);
  if (times != nullptr) self->remaining = std::max<Size>(TRY(to_size(t, *times)), 0);
  return self;
}

Maybe repeat_next(Thread&, Repeat& self) {
  if (self.remaining == 0) return nullptr;
  self.remaining -= self.remaining > 0;
  return retain(self.item);
}

Result<Ref<Str>> repeat_repr(Thread& t, Repeat& self) {
  if (self.remaining < 0) return Str::format(t, "{}({})", short_type_name(self), Repr{*self.item});
  return Str::format(t, "{}({}, {})", short_type_name(self), Repr{*self.item}, self.remaining);
}

Result<Size> repeats_left(Thread& t, Repeat& self) {
  if (self.remaining < 0) return t.raise(exc::TypeError, "len() of unsized object");
  return self.remaining;
}

Result<Ref<Tuple>> repeat_reduce(Thread& t, Repeat& self) {
  return self.remaining < 0 ? rebuilt_from(t, self, self.item) : rebuilt_from(t, self, self.item, self.remaining);
}

constexpr Method kRepeatMethods[] = {
    method<repeats_left>("__length_hint__($self, /)"),
    method<repeat_reduce>("__reduce__($self, /)"),
};

}  // namespace

constinit const TypeSpec kCountSpec =
    iterator_spec<Count, constructor<make_count, "count(start=0, step=1)">, count_next, count_repr>(
        "itertools.count", "count(start=0, step=1)\n--\n\nEvenly spaced numbers without end.", kPickling<count_reduce>);
constinit const TypeSpec kCycleSpec = iterator_spec<Cycle, positional<make_cycle, "cycle(iterable, /)">, cycle_next>(
    "itertools.cycle", "cycle(iterable, /)\n--\n\nThe items of an iterable, over and over.",
    kStatefulPickling<cycle_reduce, cycle_set_state>);
constinit const TypeSpec kRepeatSpec =
    iterator_spec<Repeat, constructor<make_repeat, "repeat(object, times=?)">, repeat_next, repeat_repr>(
        "itertools.repeat", "One object, a number of times or without end.", kRepeatMethods);

}  // namespace imugi::itertools
