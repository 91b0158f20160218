// The dispatch loop. Every variant of every handler is inlined into it, and ends in a jump of its own to the next.
#include "interp/handlers/arithmetic.h"
#include "interp/handlers/attributes.h"
#include "interp/handlers/branches.h"
#include "interp/handlers/calls.h"
#include "interp/handlers/compiled.h"
#include "interp/handlers/containers.h"
#include "interp/handlers/iteration.h"
#include "interp/handlers/native_calls.h"
#include "interp/handlers/returns.h"
#include "interp/handlers/variables.h"

namespace imugi {

namespace {

#define IMUGI_VARIANT_FLAGS(name, ...) variant_flags(IMUGI_FIRST(__VA_ARGS__, )),
#define IMUGI_FIRST(first, ...) first
constexpr uint8_t kVariantFlags[] = {IMUGI_ALL_OPS(IMUGI_VARIANT_FLAGS)};

template <Op kOp, int kVariant>
constexpr bool kExists = has_variant(kVariantFlags[static_cast<int>(kOp)], kVariant);

template <Op kOp, int kVariant>
using MachineFor =
    Machine<kVariantFlags[static_cast<int>(kOp)], flags_of_variant(kVariantFlags[static_cast<int>(kOp)], kVariant)>;

// clang-format off
#define IMUGI_EACH_VARIANT(X, name)                                                       \
  X(name, 0) X(name, 1) X(name, 2) X(name, 3) X(name, 4) X(name, 5) X(name, 6) X(name, 7) \
  X(name, 8) X(name, 9) X(name, 10) X(name, 11) X(name, 12) X(name, 13) X(name, 14) X(name, 15)
// clang-format on

#define DISPATCH() goto* kHandlers[ip->handler]
// Runs `work`, which sees the machine as `m`, and goes where it says.
#define RUN(Kind, given, work)                                              \
  {                                                                         \
    Kind m(*thread, frame, ip, given);                                      \
    Step step = work;                                                       \
    thread = &m.t; /* A member that was never read would stay in memory. */ \
    frame = m.frame;                                                        \
    ip = m.ip;                                                              \
    value = m.value;                                                        \
    switch (step) {                                                         \
      case Step::Next: DISPATCH();                                          \
      case Step::Miss: goto miss;                                           \
      case Step::Error: goto error;                                         \
      case Step::Unwind: goto unwind;                                       \
      case Step::Return: goto end_frame;                                    \
      case Step::Leave: return value;                                       \
      case Step::FinishNumbers: goto finish_numbers;                        \
      case Step::CallGetter: goto call_getter;                              \
      case Step::CallAnything: goto call_anything;                          \
      case Step::PollAtLoop: goto poll_at_loop;                             \
      case Step::PollAfterCall: goto poll_after_call;                       \
      case Step::HotCall: goto hot_call;                                    \
      case Step::HotLoop: goto hot_loop;                                    \
    }                                                                       \
    __builtin_unreachable();                                                \
  }

#define IMUGI_ADDRESS(name, variant) kExists<Op::name, variant> ? &&name##_##variant : &&recorded,
#define IMUGI_ADDRESSES(name, ...) IMUGI_EACH_VARIANT(IMUGI_ADDRESS, name)
#define IMUGI_BODY(name, variant)                                \
  name##_##variant : if constexpr (kExists<Op::name, variant>) { \
    using Variant = MachineFor<Op::name, variant + kZero>;       \
    RUN(Variant, nullptr, handle_##name(m))                      \
  }
#define IMUGI_BODIES(name, ...) IMUGI_EACH_VARIANT(IMUGI_BODY, name)

// A template, so that the variants which do not exist are never compiled.
template <int kZero>
Object* run_instructions(Thread* thread, Frame* frame, bool throws) {  // NOLINT(readability-function-size)
  static const void* const kHandlers[] = {IMUGI_ALL_OPS(IMUGI_ADDRESSES)};
  auto* ip = const_cast<Instruction*>(frame->ip);
  Object* value = nullptr;
  if (UNLIKELY(throws)) goto error;
  DISPATCH();

  IMUGI_ALL_OPS(IMUGI_BODIES)

miss:
  goto* kHandlers[static_cast<int>(op_info(ip->op()).general) * I::kMostVariants];
recorded:
  thread->interpreter.jit->record(*thread, *frame, *ip);
  goto* kHandlers[ip->handler_for(ip->op())];
hot_call:
  RUN(Machine<>, nullptr, start_hot_call(m))
hot_loop:
  RUN(Machine<>, nullptr, take_hot_loop(m))
finish_numbers:
  RUN(Machine<>, value, finish_numbers(m))
call_getter:
  RUN(Machine<>, value, call_getter(m, m.a(), value))
call_anything:
  RUN(Machine<>, nullptr, call_anything(m))
poll_at_loop:
  RUN(Machine<>, nullptr, poll_at_loop(m))
poll_after_call:
  RUN(Machine<>, value, poll_after_call(m))
error:
  frame->ip = ip;
  record_exception(*thread, *frame);
unwind:
  RUN(Machine<>, nullptr, go_to_handler(m))
end_frame:
  RUN(Machine<>, value, end_any_frame(m))
}

}  // namespace

Object* execute(Thread& t, Frame* frame, bool throws) { return run_instructions<0>(&t, frame, throws); }

}  // namespace imugi
