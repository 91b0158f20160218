#include "object/thread.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "object/exception.h"
#include "object/frame.h"
#include "object/gil.h"
#include "object/interpreter.h"
#include "object/jit.h"
#include "object/list.h"

namespace imugi {

namespace {

// The lowest address that Python code may push the native stack to, leaving room to report the overflow.
uintptr_t lowest_stack_address() {
#ifdef IMUGI_VISIBLE_HEAP
  constexpr size_t kReserve = 512 << 10;  // Sanitizers make frames much larger.
#else
  constexpr size_t kReserve = 96 << 10;
#endif
  if (gettid() == getpid()) {
    // For the first thread pthread_getattr_np reads /proc, which is slow and may be absent. The kernel puts its
    // random bytes just below the arguments and the environment, and lets those take a quarter of this stack.
    constexpr rlim_t kLargest = rlim_t{1} << 30;
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    size_t size = std::min(limit.rlim_cur, kLargest) / 4 * 3;
    uintptr_t top = getauxval(AT_RANDOM), here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    // After a fork by another thread, the first thread has that one's stack.
    if (top - here < size) return top - size + std::min(kReserve, size / 2);
  }
  pthread_attr_t attributes;
  void* lowest = nullptr;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<uintptr_t>(lowest) + std::min(kReserve, size / 2);
}

}  // namespace

Thread::Thread(Interpreter& owner)
    : recursion_remaining(owner.recursion_limit),
      is_stoppable(owner.config.is_stoppable),
      reusable_refcount(owner.number_address_revealed ? 0 : 1),
      heap(owner.heap),
      collector(owner.collector),
      statics(owner.statics),
      interpreter(owner),
      singletons(owner.singletons),
      types(owner.types),
      next_thread(std::exchange(owner.threads, this)) {}

Thread::~Thread() {
  clear_references();
  free_frame_stack(*this);
  Thread** link = &interpreter.threads;
  while (*link != this) link = &(*link)->next_thread;
  *link = next_thread;
}

void Thread::clear_references() {
  locals = nullptr;
  trace_function = nullptr;
  profile_function = nullptr;
  tracing = false;
  context = nullptr;
  async_generator_first_iteration = nullptr;
  async_generator_finalizer = nullptr;
  injected_exception = nullptr;
  outermost_handled_.value = nullptr;
  objects_in_repr = nullptr;
  clear_error();
}

void Thread::attach() {
  id = pthread_self();
  find_stack_limit();
  acquire_gil();
}

void Thread::find_stack_limit() {
  stack_limit = lowest_stack_address();
  auto here = std::max(reinterpret_cast<uintptr_t>(__builtin_frame_address(0)), stack_limit);
  // The frames of all compiled calls may have to be made at once, with only the heap's reserve to make them in.
  constexpr uintptr_t kMostCompiledStack = 3 << 19;
  compiled_stack_limit = here - std::min((here - stack_limit) / 4, kMostCompiledStack);
}

void Thread::finish(Thread* thread) {
  Interpreter& owner = thread->interpreter;
  thread->clear_references();
  owner.steps = thread->steps;
  // A waiting thread may write to the holder's poll_at until the lock is released, so the memory goes last.
  thread->~Thread();
  owner.gil->release();
  operator delete(thread);
}

// The count of steps travels with the GIL, so all threads draw on one budget.
void Thread::release_gil() {
  disturb(*this);
  interpreter.steps = steps;
  interpreter.gil->release();
}

void Thread::acquire_gil() {
  int saved_errno = errno;
  interpreter.gil->acquire(*this);
  take_steps_over();
  schedule_poll();
  errno = saved_errno;
}

void Thread::take_steps_over() {
  interpreter.running = this;
  steps = interpreter.steps;
}

bool Thread::is_main() const { return this == interpreter.main_thread; }

void Thread::tracing_changed() {
  tracing = tracer_depth == 0 && (trace_function || profile_function);
  if (tracing) request_poll();
}

// Requests that arrive from other threads meanwhile are not lost, because the flags are read after the store.
void Thread::schedule_poll() {
  poll_at.store(interpreter.last_step);
  if (tracing || tripped != Limit::None || interpreter.stop.load() != Limit::None || heap.is_pressed() ||
      injected_exception || interpreter.gil->is_wanted() || collector.generations[0].count > collector.trigger ||
      (is_main() && interpreter.pending_signals.load() != 0)) {
    poll_at.store(0, std::memory_order_relaxed);
  }
}

Result<void> Thread::check_signals() {
  if (tripped != Limit::None) return trip(tripped);
  if (Limit limit = interpreter.stop.load(); limit != Limit::None) return trip(limit);
  if (steps > interpreter.last_step) return trip(Limit::Steps);
  if (interpreter.pending_signals.load() == 0 || !is_main()) return {};
  disturb(*this);
  return interpreter.hooks.run_signal_handlers(*this);
}

Result<void> Thread::poll() {
  TRY(check_signals());
  collector.collect_if_due(*this);
  if (interpreter.gil->is_wanted()) {
    interpreter.steps = steps;
    interpreter.gil->yield(*this);
    take_steps_over();
    if (Limit limit = interpreter.stop.load(); limit != Limit::None) return trip(limit);
  }
  Ref<> injected = std::move(injected_exception);
  schedule_poll();
  if (injected) return raise(TRY(instantiate_exception(*this, *injected)));
  return {};
}

Result<void*> Thread::reallocate_buffer(void* buffer, size_t size) {
  void* moved = heap.reallocate(buffer, size, Heap::Use::Buffer);
  if (moved == nullptr) return raise_no_memory();
  return moved;
}

Str& Thread::make_name(Literal literal) {
  Heap::Unlimited unlimited(heap);
  Str* name = Str::make_interned(*this, literal.text).or_null().release();
  if (name == nullptr) abort_for_lack_of_memory();
  name->hash();
  statics.insert(literal.text, name);
  return *name;
}

void* Thread::add_state(const StateKey* key, void* state) {
  interpreter.states.push_back({key, state, key->destroy});
  statics.insert(key, state);
  return state;
}

}  // namespace imugi
