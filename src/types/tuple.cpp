// The methods of tuple.
#include <bit>

#include "types/generic_alias.h"
#include "types/sequence.h"
#include "types/tuple_hash.h"

namespace imugi {
namespace {

Result<Ref<>> construct_tuple(Thread& t, Type& type, const Args& args) {
  TRY(refuse_keywords_unless_subclassed(t, type, *t.types.tuple, args));
  if (args.count > 1) TRY(check_argument_count(t, "tuple", args.count, 0, 1));
  Ref<Tuple> items = args.count == 0 ? retain(t.singletons.empty_tuple) : TRY(Tuple::from_iterable(t, args[0]));
  if (&type == t.types.tuple) return items;
  Ref<Tuple> self = TRY(Tuple::make_as(t, type, items->size));
  copy_references(self->items, items->items, items->size);
  return self;
}

Result<Ref<Str>> tuple_repr(Thread& t, Tuple& self) {
  ReprScope scope(t, self);
  if (self.size > 0 && TRY(scope.is_repeat())) return Str::from_ascii(t, "(...)");
  StrBuilder text(t);
  text.append('(');
  TRY(append_reprs(text, self));
  text.append_ascii(self.size == 1 ? ",)" : ")");
  return text.finish();
}

Result<Hash> tuple_hash(Thread& t, Tuple& self) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, " while hashing a tuple");
  TRY(t.charge());  // Tuples that share their parts can take exponential time.
  TupleHash state;
  for (Object* item : self) {
    Hash lane = TRY(hash(t, *item));
    if (self.size > 16) TRY(t.charge(0));  // The items may all be one huge int.
    state.add(lane);
  }
  return state.finish(self.size);
}

Result<Ref<>> tuple_get_item(Thread& t, Tuple& self, Object& key) {
  if (has_index(key)) {
    Size index = TRY(subscript_index(t, key));
    if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "tuple index out of range");
    return retain(self[index]);
  }
  if (key.type != t.types.slice) {
    return t.raise(exc::TypeError, "tuple indices must be integers or slices, not {}", *key.type);
  }
  Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
  Size count = bounds.clip(self.size);
  if (count == self.size && bounds.step == 1 && is_exact<Tuple>(self)) return retain(self);
  Ref<Tuple> result = TRY(Tuple::make(t, count));
  copy_references(result->items, self.items + bounds.start, count, bounds.step);
  return result;
}

Result<Ref<>> tuple_concat(Thread& t, Tuple& self, Object& other) {
  if (!is<Tuple>(other)) {
    return t.raise(exc::TypeError, "can only concatenate tuple (not \"{}\") to tuple", *other.type);
  }
  Tuple& tail = other.as<Tuple>();
  if (self.size == 0 && is_exact<Tuple>(tail)) return retain(tail);
  if (tail.size == 0 && is_exact<Tuple>(self)) return retain(self);
  Ref<Tuple> result = TRY(Tuple::make(t, self.size + tail.size));
  copy_references(result->items, self.items, self.size);
  copy_references(result->items + self.size, tail.items, tail.size);
  return result;
}

Result<Ref<>> tuple_repeat(Thread& t, Tuple& self, Size count) {
  if (count == 1 && is_exact<Tuple>(self)) return retain(self);
  Size total;
  if (__builtin_mul_overflow(self.size, std::max<Size>(count, 0), &total)) return t.raise_no_memory();
  Ref<Tuple> result = TRY(Tuple::make(t, total));
  repeat_references(result->items, total, self.items, self.size);
  TRY(t.charge(total / 16));
  return result;
}

Result<Ref<>> tuple_iter(Thread& t, Tuple& self) { return TupleIterator::make(t, *t.types.tuple_iterator, self); }

Result<Size> tuple_index(Thread& t, Tuple& self, Object& value, SliceIndex start, SliceIndex stop) {
  Size index = TRY(find_equal(t, self, value, start.value, stop.value));
  if (index < 0) return t.raise(exc::ValueError, "tuple.index(x): x not in tuple");
  return index;
}

Result<Ref<Tuple>> tuple_new_arguments(Thread& t, Tuple& self) {
  return tuple_of(t, TRY(Tuple::from_items(t, self.span())));
}

constexpr Method kTupleMethods[] = {
    method<tuple_new_arguments>("__getnewargs__($self, /)"),
    method<tuple_index>("index($self, value, start=0, stop=sys.maxsize, /)", "Find where a value first occurs."),
    method<count_equal<Tuple>>("count($self, value, /)", "Count the items that equal a value."),
    kClassGetItem,
};

void tuple_slots(Slots& s) {
  s.construct = construct_tuple;
  s.repr = slot<tuple_repr>;
  s.hash = slot<tuple_hash>;
  s.compare = slot<compare_sequences<Tuple>>;
  s.iter = slot<tuple_iter>;
  s.length = slot<stored_size>;
  s.get_item = slot<tuple_get_item>;
  s.contains = slot<contains_equal<Tuple>>;
  s.concat = slot<tuple_concat>;
  s.repeat = slot<tuple_repeat>;
}

}  // namespace

constinit const TypeSpec kTupleSpec = {
    .name = "tuple",
    .flags = type_flag::kBaseType | type_flag::kSequence | type_flag::kMatchSelf,
    .layout = layout_of<Tuple>(),
    .slots = tuple_slots,
    .methods = kTupleMethods,
    .doc = "tuple(iterable=(), /)\n--\n\nA sequence that cannot change.",
};

}  // namespace imugi
