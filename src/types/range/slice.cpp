// The methods of slice.
#include "bind/bind.h"
#include "types/range/arithmetic.h"

namespace imugi {
namespace {

Result<Ref<>> construct_slice(Thread& t, Type&, const Args& args) {
  TRY(refuse_keywords(t, "slice", args));
  TRY(check_argument_count(t, "slice", args.count, 1, 3));
  Object& none = *t.singletons.none;
  if (args.count == 1) return Slice::make(t, none, args[0], none);
  return Slice::make(t, args[0], args[1], args.count == 3 ? args[2] : none);
}

Result<Ref<Tuple>> slice_parts(Thread& t, Slice& self) { return tuple_of(t, self.start, self.stop, self.step); }

Result<Ref<Str>> slice_repr(Thread& t, Slice& self) {
  return Str::format(t, "slice({}, {}, {})", Repr{*self.start}, Repr{*self.stop}, Repr{*self.step});
}

Result<Ref<>> slice_compare(Thread& t, Slice& self, Object& other, CompareOp op) {
  if (!is<Slice>(other)) return t.not_implemented();
  Ref<Tuple> parts = TRY(slice_parts(t, self));
  return compare(t, *parts, *TRY(slice_parts(t, other.as<Slice>())), op);
}

Result<Ref<Tuple>> slice_reduce(Thread& t, Slice& self) { return tuple_of(t, self.type, TRY(slice_parts(t, self))); }

Result<Ref<Tuple>> slice_indices_method(Thread& t, Slice& self, Object& given) {
  Ref<Int> length = TRY(to_exact_index(t, given));
  if (length->is_negative()) return t.raise(exc::ValueError, "length should not be negative");
  Progression indices = TRY(slice_indices(t, self, *length));
  return tuple_of(t, indices.start, indices.stop, indices.step);
}

Result<Ref<Int>> slice_part_as_int(Thread& t, Object& part) {
  if (has_index(part)) return to_exact_index(t, part);
  return t.raise(exc::TypeError, "slice indices must be integers or None or have an __index__ method");
}

constexpr Method kSliceMethods[] = {
    method<slice_indices_method>("indices($self, length, /)",
                                 "Return the start, stop and step that this selects from a sequence of some length."),
    method<slice_reduce>("__reduce__($self, /)"),
};

constexpr Accessor kSliceAccessors[] = {
    member<&Slice::start>("start"),
    member<&Slice::stop>("stop"),
    member<&Slice::step>("step"),
};

void slice_slots(Slots& s) {
  s.construct = construct_slice;
  s.repr = slot<slice_repr>;
  s.compare = slot<slice_compare>;
}

}  // namespace

Result<Progression> slice_indices(Thread& t, Slice& slice, Int& length) {
  Ref<Int> step = t.is_none(*slice.step) ? retain(Int::cached(t, 1)) : TRY(slice_part_as_int(t, *slice.step));
  if (step->size == 0) return t.raise(exc::ValueError, "slice step cannot be zero");
  bool backwards = step->is_negative();
  Int& lowest = Int::cached(t, backwards ? -1 : 0);
  Ref<Int> highest = TRY(compute(t, length, BinaryOp::Add, lowest));

  auto clip = [&](Object& part, Int& omitted) -> Result<Ref<Int>> {
    if (t.is_none(part)) return retain(omitted);
    Ref<Int> index = TRY(slice_part_as_int(t, part));
    if (index->is_negative()) index = TRY(compute(t, *index, BinaryOp::Add, length));
    return retain(TRY(is_below(t, *index, lowest)) ? lowest : TRY(is_below(t, *highest, *index)) ? *highest : *index);
  };
  Ref<Int> start = TRY(clip(*slice.start, backwards ? *highest : lowest));
  Ref<Int> stop = TRY(clip(*slice.stop, backwards ? lowest : *highest));
  return Progression{std::move(start), std::move(stop), std::move(step)};
}

constinit const TypeSpec kSliceSpec = {
    .name = "slice",
    .layout = layout_of<Slice>(),
    .slots = slice_slots,
    .methods = kSliceMethods,
    .accessors = kSliceAccessors,
    .doc = "slice(stop)\nslice(start, stop[, step])\n\nWhat a subscript such as items[start:stop:step] passes.",
};

}  // namespace imugi
