#include "types/sequence.h"

#include "object/interpreter.h"

namespace imugi {

Result<bool> is_less_slowly(Thread& t, Object& left, Object& right) {
  // Tuples such as (priority, task) are usually decided by their first items.
  if (left.type == t.types.tuple && right.type == t.types.tuple) {
    Tuple &a = left.as<Tuple>(), &b = right.as<Tuple>();
    Order order = Order::Equal;
    for (Size i = 0; order == Order::Equal; ++i) {
      if (i == a.size || i == b.size) return a.size < b.size;
      if (&a[i] != &b[i]) order = quick_order(t, a[i], b[i]);
    }
    if (order != Order::Unknown) return order == Order::Less;
  }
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
