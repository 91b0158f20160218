// The dispatch loop. The handlers are in the .inc files, by topic; they share the variables and macros defined here.
//
// Handlers hold raw references, because a computed goto runs no destructors. `frame->ip` is stored only before other
// code can run, which includes any release that frees an object.
#include "bind/bind.h"
#include "interp/caches.h"
#include "interp/frames.h"
#include "interp/general.h"
#include "interp/stack_map.h"
#include "interp/stack_ops.h"
#include "interp/tracing.h"
#include "object/exception.h"
#include "object/instance.h"
#include "object/iterators.h"
#include "object/type_setup.h"
#include "types/descriptors/property.h"
#include "types/exceptions/exceptions.h"
#include "types/set/set.h"

namespace imugi {

namespace {

using I = Instruction;

template <class T>
[[gnu::always_inline]] inline Object* raw(Result<Ref<T>> result) {
  return result.or_null().release();
}

[[gnu::always_inline]] inline Object* shared(Object* object) {
  incref(object);
  return object;
}

// The register that a list names, with a reference of its own.
[[gnu::always_inline]] inline Object* take_listed(Object** registers, uint16_t listed) {
  Object* object = registers[listed & ~I::kListedFlag];
  object->refcount += (listed & I::kListedFlag) != 0 ? 0 : 1;
  return object;
}

void release_listed(Object** registers, const uint16_t* listed, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    if ((listed[i] & I::kListedFlag) != 0) decref(registers[listed[i] & ~I::kListedFlag]);
  }
}

[[gnu::always_inline]] inline Result<bool> is_member(Thread& t, Object& item, Object& container) {
  if (container.type == t.types.set || container.type == t.types.frozenset) {
    if (!is<Set>(item)) return container.as<Set>().contains(t, item);
  } else if (container.type == t.types.dict) {
    return TRY(container.as<Dict>().get(t, item)) != nullptr;
  }
  return contains(t, container, item);
}

template <class T>
[[gnu::always_inline]] inline uint16_t outcome_of(T left, T right) {
  return outcome::kLess << ((left >= right ? 1 : 0) + (left > right ? 1 : 0));
}

}  // namespace

#define CASE(name) op_##name:
#define DISPATCH() goto* kHandlers[static_cast<uint8_t>(ip->op)]
#define NEXT(units) \
  do {              \
    ip += (units);  \
    DISPATCH();     \
  } while (false)
#define LIKELY(condition) __builtin_expect(static_cast<bool>(condition), 1)
#define UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
// Goes to the general form unless the condition holds.
#define GUARD(condition, general) \
  if (UNLIKELY(!(condition))) goto op_##general
#define SAVE_IP() frame->ip = ip
#define NAME() (frame->code->names->items[ip->imm]->as<Str>())

#define RELEASE(object)                  \
  do {                                   \
    Object* released = (object);         \
    if (--released->refcount == 0) {     \
      SAVE_IP();                         \
      released->type->destroy(released); \
    }                                    \
  } while (false)
#define RELEASE_IF(flag, object) \
  if (ip->has(I::flag)) RELEASE(object)
// Gives the handler a reference of its own to an operand.
#define OWN(flag, object) (object)->refcount += ip->has(I::flag) ? 0 : 1

// Stores `value`, which is owned, in the destination.
#define STORE()                                                       \
  do {                                                                \
    if (!ip->has(I::kStoresLocal)) {                                  \
      r[ip->dst] = value;                                             \
    } else if (Object* replaced = std::exchange(r[ip->dst], value)) { \
      RELEASE(replaced);                                              \
    }                                                                 \
  } while (false)
#define STORE_AND_NEXT(units) \
  do {                        \
    STORE();                  \
    NEXT(units);              \
  } while (false)
#define CHECK_VALUE() \
  if (UNLIKELY(value == nullptr)) goto error
#define CHECK(result) \
  if (UNLIKELY((result).failed())) goto error

#define JUMP_IF(condition)                                                               \
  do {                                                                                   \
    if (!(condition)) NEXT(1);                                                           \
    if (ip->has(I::kBackward) && (++t.steps, UNLIKELY(t.poll_due()))) goto poll_at_loop; \
    NEXT(ip->imm);                                                                       \
  } while (false)

#define SWITCH_TO(other_frame)                \
  do {                                        \
    frame = (other_frame);                    \
    r = frame->registers;                     \
    ip = const_cast<Instruction*>(frame->ip); \
  } while (false)

// NOLINTNEXTLINE(readability-function-size): the handlers must share one function to share its registers.
Object* execute(Thread& t, Frame* frame, bool throws) {
#define IMUGI_LABEL(name, ...) &&op_##name,
  static const void* const kHandlers[] = {IMUGI_ALL_OPS(IMUGI_LABEL)};
#undef IMUGI_LABEL

  Object** r;
  Instruction* ip;
  Object* value;
  Object* left;
  Object* right;
  SWITCH_TO(frame);
  if (throws) goto error;
  DISPATCH();

#include "interp/handlers/arithmetic.inc"
#include "interp/handlers/attributes.inc"
#include "interp/handlers/branches.inc"
#include "interp/handlers/calls.inc"
#include "interp/handlers/containers.inc"
#include "interp/handlers/returns.inc"
#include "interp/handlers/variables.inc"
}

}  // namespace imugi
