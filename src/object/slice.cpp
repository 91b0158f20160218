// Slices, and the bounds that they select.
#include <algorithm>
#include "object/iterators.h"
#include "object/protocols.h"

namespace imugi {

namespace {

Result<Size> slice_bound(Thread& t, Object& bound, Size if_none) {
  if (bound.type == t.types.integer && bound.as<Int>().is_compact()) return bound.as<Int>().compact_value();
  if (t.is_none(bound)) return if_none;
  if (!has_index(bound))
    return t.raise(exc::TypeError, "slice indices must be integers or None or have an __index__ method");
  return to_clamped_size(t, bound);
}

}  // namespace

Result<Ref<Slice>> Slice::make(Thread& t, Object& start, Object& stop, Object& step) {
  auto slice = TRY(allocate<Slice>(t, *t.types.slice));
  slice->start = retain(start);
  slice->stop = retain(stop);
  slice->step = retain(step);
  return slice;
}

Result<Slice::Bounds> Slice::bounds(Thread& t) {
  Size stride = std::max(TRY(slice_bound(t, *step, 1)), -kMaxSize);
  if (stride == 0) return t.raise(exc::ValueError, "slice step cannot be zero");
  Size first = TRY(slice_bound(t, *start, stride < 0 ? kMaxSize : 0));
  Size last = TRY(slice_bound(t, *stop, stride < 0 ? -kMaxSize - 1 : kMaxSize));
  return Bounds{first, last, stride};
}

Size Slice::Bounds::clip(Size length) {
  Size lowest = step < 0 ? -1 : 0;
  for (Size* bound : {&start, &stop})
    *bound = *bound < 0 ? std::max(*bound + length, lowest) : std::min(*bound, length + lowest);
  if (step == 1) return std::max<Size>(stop - start, 0);
  if (step == -1) return std::max<Size>(start - stop, 0);
  if (step < 0) return stop < start ? (start - stop - 1) / -step + 1 : 0;
  return start < stop ? (stop - start - 1) / step + 1 : 0;
}

}  // namespace imugi
