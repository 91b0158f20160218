// The methods of list, and its reverse iterator.
#include "types/generic_alias.h"
#include "types/list/sort.h"
#include "types/list/subscript.h"
#include "types/sequence.h"

namespace imugi {
namespace {

struct ReverseListIterator : Object {
  static const TypeSpec spec;
  Size index = 0;
  Field<List> list;
  void edges(auto& visit) { visit(list); }
};

Size reverse_items_left(Thread&, ReverseListIterator& self) {
  return self.list && self.index < self.list->size ? self.index + 1 : 0;
}

Maybe reverse_next(Thread& t, ReverseListIterator& self) {
  if (reverse_items_left(t, self) > 0) return retain((*self.list)[self.index--]);
  self.list = nullptr;
  return nullptr;
}

Result<Ref<Tuple>> reverse_reduce(Thread& t, ReverseListIterator& self) {
  Ref<> reversed = TRY(builtin_named(t, "reversed"));
  if (!self.list) return tuple_of(t, reversed, TRY(tuple_of(t, TRY(List::make(t)))));
  return tuple_of(t, reversed, TRY(tuple_of(t, self.list)), self.index);
}

Result<void> reverse_set_state(Thread& t, ReverseListIterator& self, Object& state) {
  Size index = TRY(index_from_state(t, state));
  if (self.list) self.index = std::clamp<Size>(index, -1, self.list->size - 1);
  return {};
}

constexpr Method kReverseIteratorMethods[] = {
    method<reverse_items_left>("__length_hint__($self, /)"),
    method<reverse_reduce>("__reduce__($self, /)"),
    method<reverse_set_state>("__setstate__($self, state, /)"),
};

constinit const TypeSpec ReverseListIterator::spec = {
    .name = "list_reverseiterator",
    .layout = layout_of<ReverseListIterator>(),
    .slots = iterator_slots<reverse_next>,
    .methods = kReverseIteratorMethods,
};

Result<Ref<>> list_reversed(Thread& t, List& self) {
  auto iterator = TRY(allocate<ReverseListIterator>(t));
  iterator->index = self.size - 1;
  iterator->list = retain(self);
  return iterator;
}

Result<Ref<>> construct_list(Thread& t, Type& type, const Args&) {
  return &type == t.types.list ? List::make(t) : allocate<List>(t, type);
}

void list_clear(Thread&, List& self) {
  if (self.items != nullptr) self.clear();
}

Result<void> list_init(Thread& t, List& self, const Args& args) {
  if (args.keywords != nullptr && self.type->slots.construct == construct_list) TRY(refuse_keywords(t, "list", args));
  if (args.count > 1) TRY(check_argument_count(t, "list", args.count, 0, 1));
  list_clear(t, self);
  return args.count == 0 ? Result<void>() : self.extend(t, args[0]);
}

Result<Ref<Str>> list_repr(Thread& t, List& self) {
  ReprScope scope(t, self);
  if (!self.empty() && TRY(scope.is_repeat())) return Str::from_ascii(t, "[...]");
  StrBuilder text(t);
  text.append('[');
  TRY(append_reprs(text, self));
  text.append(']');
  return text.finish();
}

Result<Ref<>> list_iter(Thread& t, List& self) { return ListIterator::make(t, *t.types.list_iterator, self); }

Result<Ref<>> list_concat(Thread& t, List& self, Object& other) {
  if (!is<List>(other)) return t.raise(exc::TypeError, "can only concatenate list (not \"{}\") to list", *other.type);
  List& tail = other.as<List>();
  Ref<List> result = TRY(List::make(t, self.size + tail.size));
  copy_references(result->items, self.items, self.size);
  copy_references(result->items + self.size, tail.items, tail.size);
  result->size = self.size + tail.size;
  return result;
}

Result<Ref<>> list_concat_in_place(Thread& t, List& self, Object& iterable) {
  TRY(self.extend(t, iterable));
  return retain(self);
}

Result<Size> repeated_size(Thread& t, List& self, Size count) {
  Size total;
  if (__builtin_mul_overflow(self.size, std::max<Size>(count, 0), &total)) return t.raise_no_memory();
  return total;
}

Result<Ref<>> list_repeat(Thread& t, List& self, Size count) {
  Size total = TRY(repeated_size(t, self, count));
  Ref<List> result = TRY(List::make(t, total));
  repeat_references(result->items, total, self.items, self.size);
  result->size = total;
  TRY(t.charge(total / 16));
  return result;
}

Result<Ref<>> list_repeat_in_place(Thread& t, List& self, Size count) {
  Size total = TRY(repeated_size(t, self, count));
  if (total == 0) {
    list_clear(t, self);
  } else {
    if (total > self.capacity) TRY(self.grow(t, total));
    repeat_references(self.items + self.size, total - self.size, self.items, self.size);
    self.size = total;
  }
  return retain(self);
}

Result<void> list_append(Thread& t, List& self, Object& item) { return self.append(t, retain(item)); }
Result<void> list_extend(Thread& t, List& self, Object& iterable) { return self.extend(t, iterable); }
Result<Ref<List>> list_copy(Thread& t, List& self) { return List::from_items(t, self.span()); }
void list_reverse(Thread&, List& self) { std::reverse(self.items, self.items + self.size); }

Result<void> list_insert(Thread& t, List& self, Size index, Object& item) {
  return self.insert(t, std::min(wrap_bound(index, self.size), self.size), retain(item));
}

Result<Ref<>> list_pop(Thread& t, List& self, Size index) {
  if (self.empty()) return t.raise(exc::IndexError, "pop from empty list");
  if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "pop index out of range");
  return self.take(index);
}

Result<void> list_remove(Thread& t, List& self, Object& value) {
  Size index = TRY(find_equal(t, self, value));
  if (index < 0) return t.raise(exc::ValueError, "list.remove(x): x not in list");
  if (index < self.size) self.take(index);
  return {};
}

Result<Size> list_index(Thread& t, List& self, Object& value, SliceIndex start, SliceIndex stop) {
  Size index = TRY(find_equal(t, self, value, start.value, stop.value));
  if (index < 0) return t.raise(exc::ValueError, "{} is not in list", Repr{value});
  return index;
}

Result<void> list_sort(Thread& t, List& self, Object& key, int reverse) {
  return sort_list(t, self, &key, reverse != 0);
}

Size list_size_in_memory(Thread&, List& self) {
  return self.type->basic_size + std::max<Size>(self.capacity, 0) * sizeof(Object*);
}

constexpr Method kListMethods[] = {
    method<list_reversed>("__reversed__($self, /)"),
    method<list_size_in_memory>("__sizeof__($self, /)"),
    method<list_clear>("clear($self, /)", "Empty the list."),
    method<list_copy>("copy($self, /)", "Make a new list of the same items."),
    method<list_append>("append($self, object, /)", "Add one item at the end."),
    method<list_insert>("insert($self, index, object, /)", "Put an item in front of the one at this index."),
    method<list_extend>("extend($self, iterable, /)", "Add each item of an iterable at the end."),
    method<list_pop>("pop($self, index=-1, /)", "Take out the item at this index and return it."),
    method<list_remove>("remove($self, value, /)", "Take out the first item that equals a value."),
    method<list_index>("index($self, value, start=0, stop=sys.maxsize, /)", "Find where a value first occurs."),
    method<count_equal<List>>("count($self, value, /)", "Count the items that equal a value."),
    method<list_reverse>("reverse($self, /)", "Turn the list back to front."),
    method<list_sort>("sort($self, /, *, key=None, reverse=False)", "Order the items; equal ones keep their order."),
    kClassGetItem,
};

void list_slots(Slots& s) {
  s.construct = construct_list;
  s.init = slot<list_init>;
  s.repr = slot<list_repr>;
  s.compare = slot<compare_sequences<List>>;
  s.iter = slot<list_iter>;
  s.length = slot<stored_size>;
  s.get_item = slot<list_get_item>;
  s.set_item = slot<list_set_item>;
  s.contains = slot<contains_equal<List>>;
  s.concat = slot<list_concat>;
  s.inplace_concat = slot<list_concat_in_place>;
  s.repeat = slot<list_repeat>;
  s.inplace_repeat = slot<list_repeat_in_place>;
}

}  // namespace

constinit const TypeSpec kListSpec = {
    .name = "list",
    .flags = type_flag::kBaseType | type_flag::kSequence | type_flag::kMatchSelf,
    .layout = layout_of<List>(),
    .slots = list_slots,
    .methods = kListMethods,
    .doc = "list(iterable=(), /)\n--\n\nA sequence that can grow, shrink and change.",
};

}  // namespace imugi
