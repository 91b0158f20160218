#include "types/sequence.h"

#include "object/interpreter.h"

namespace imugi {

namespace {

// Tuples such as (priority, (x, y)) are usually decided by their first items.
Order tuple_order(Thread& t, Object& left, Object& right, int levels) {
  if (left.type != t.types.tuple || right.type != t.types.tuple || levels == 0) return Order::Unknown;
  Tuple &a = left.as<Tuple>(), &b = right.as<Tuple>();
  for (Size i = 0; i < a.size && i < b.size; ++i) {
    if (&a[i] == &b[i]) continue;
    Order order = quick_order(t, a[i], b[i]);
    if (order == Order::Unknown && !t.is_stoppable) order = tuple_order(t, a[i], b[i], levels - 1);
    if (order != Order::Equal) return order;
  }
  return a.size < b.size ? Order::Less : a.size > b.size ? Order::Greater : Order::Equal;
}

}  // namespace

Result<bool> is_less_slowly(Thread& t, Object& left, Object& right) {
  if (Order order = tuple_order(t, left, right, 2); order != Order::Unknown) return order == Order::Less;
  return compare_truth(t, *retain(left), *retain(right), CompareOp::Less);
}

void repeat_references(Object** out, Size total, Object* const* source, Size count) {
  if (total == 0) return;
  for (Size i = 0; i < count; ++i) (out[i] = source[i])->refcount += total / count;
  for (Size filled = count; filled < total; filled *= 2)
    std::copy_n(out, std::min(filled, total - filled), out + filled);
}

Result<Ref<>> builtin_named(Thread& t, Literal name) {
  Object* found = t.interpreter.builtins->find(t, name);
  if (found == nullptr) return t.raise_with(exc::AttributeError, t.name(name));
  return retain(*found);
}

Result<Ref<Tuple>> reduce_to_iter(Thread& t, Object& remaining) {
  Ref<Tuple> arguments = TRY(tuple_of(t, remaining));
  return tuple_of(t, TRY(builtin_named(t, "iter")), arguments);
}

Result<Size> index_from_state(Thread& t, Object& state) {
  if (!is<Int>(state)) return t.raise(exc::TypeError, "an integer is required");
  auto index = state.as<Int>().to_int64();
  if (!index) return t.raise(exc::OverflowError, "Python int too large to convert to C ssize_t");
  return *index;
}

}  // namespace imugi
