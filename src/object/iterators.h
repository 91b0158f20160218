// Slices, and the iterators that the interpreter steps without a call.
#pragma once

#include "object/list.h"
#include "object/tuple.h"

namespace imugi {

struct Slice : Object {
  static constexpr const TypeSpec* kCoreSpec = &kSliceSpec;
  Field<> start, stop, step;  // None where omitted.
  void edges(auto& visit) { visit(step, start, stop); }

  struct Bounds {
    Size start, stop, step;
    // Clips the bounds to a sequence of this length, and gives the number of items selected.
    Size clip(Size length);
  };
  // Runs __index__, so read the sequence's length only afterwards.
  Result<Bounds> bounds(Thread& t);

  static Result<Ref<Slice>> make(Thread& t, Object& start, Object& stop, Object& step);
};

// Over a list, a tuple, or anything with __getitem__. The sequence is dropped when it runs out.
template <class Sequence, const TypeSpec* Spec>
struct IndexIterator : Object {
  static constexpr const TypeSpec* kCoreSpec = Spec;
  Size index = 0;
  Field<Sequence> sequence;
  void edges(auto& visit) { visit(sequence); }

  static Result<Ref<>> make(Thread& t, Type& type, Sequence& sequence) {
    auto iterator = TRY(allocate_tracked<IndexIterator>(t, type));
    iterator->index = 0;
    new (&iterator->sequence) Field<Sequence>();
    iterator->sequence = retain(sequence);
    return iterator;
  }
};
using ListIterator = IndexIterator<List, &kListIteratorSpec>;
using TupleIterator = IndexIterator<Tuple, &kTupleIteratorSpec>;
using SequenceIterator = IndexIterator<Object, &kSequenceIteratorSpec>;

// For ranges whose values all fit in 64 bits.
struct RangeIterator : Object {
  static constexpr const TypeSpec* kCoreSpec = &kRangeIteratorSpec;
  int64_t next, step, remaining;
  static void destroy_exact(Object* object) { Heap::free(object); }
};

}  // namespace imugi
