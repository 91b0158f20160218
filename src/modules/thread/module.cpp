// _thread: starting threads. The `threading` module is built on this.
#include <pthread.h>
#include <unistd.h>

#include <csignal>

#include "modules/signal.h"
#include "modules/thread/locks.h"
#include "object/interpreter.h"

namespace imugi {

extern const TypeSpec kThreadLocalSpec;

namespace {

// All of a stack counts against a limit on memory, so the usual 8 MiB would allow very few threads.
constexpr Size kStackUnderLimit = 512 << 10;
// Twice what a thread keeps free for the calls that do not check the stack.
#ifdef IMUGI_VISIBLE_HEAP
constexpr Size kLeastStack = 1 << 20;
#else
constexpr Size kLeastStack = 192 << 10;
#endif

struct ThreadSettings {
  Size running = 0;  // Not counting the main thread.
  Size stack_size = 0;
};

struct ThreadTask {
  Thread* thread;
  Ref<> function;
  Ref<Tuple> arguments;
  Ref<Dict> keywords;
  Heap::Reservation stack;
};

void* run_thread(void* context) {
  auto* task = static_cast<ThreadTask*>(context);
  Thread& t = *task->thread;
  t.attach();
  ++t.state<ThreadSettings>().running;
  bool failed = !call_with_dict(t, *task->function, task->arguments->span(), task->keywords.get()).or_null();
  if (failed && !t.catch_error(exc::SystemExit)) t.report_unraisable(task->function.get(), "in thread started by");
  delete task;
  {
    // join() waits for this lock, so it is released only after the thread's own objects are gone.
    Ref<> sentinel = retain(t.locals ? t.locals->find(t, "sentinel") : nullptr);
    t.clear_references();
    --t.state<ThreadSettings>().running;
    if (sentinel && is_exact<Lock>(*sentinel)) sentinel->as<Lock>().unlock();
  }
  Thread::finish(&t);
  return nullptr;
}

Result<uint64_t> start_thread(Thread& t, Object& function, Object& arguments, Object* keywords) {
  if (!is_callable(function)) return t.raise(exc::TypeError, "first arg must be callable");
  if (!is<Tuple>(arguments)) return t.raise(exc::TypeError, "2nd arg must be a tuple");
  if (keywords != nullptr && !is<Dict>(*keywords))
    return t.raise(exc::TypeError, "optional 3rd arg must be a dictionary");
  TRY(audit(t, "_thread.start_new_thread", function, arguments, keywords));

  std::unique_ptr<ThreadTask> task(
      new ThreadTask{nullptr, retain(function), retain(arguments.as<Tuple>()), retain(static_cast<Dict*>(keywords))});
  Size stack_size = t.state<ThreadSettings>().stack_size;
  if (stack_size == 0 && t.heap.is_limited()) stack_size = kStackUnderLimit;
  if (stack_size != 0) stack_size = std::max(stack_size, kLeastStack);
  if (t.heap.is_limited()) TRY(t.reserve(task->stack, stack_size));

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  if (stack_size != 0) pthread_attr_setstacksize(&attributes, stack_size);
  task->thread = new Thread(t.interpreter);
  pthread_t id;
  int error = pthread_create(&id, &attributes, run_thread, task.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) {
    delete task->thread;
    return t.raise(exc::RuntimeError, "can't start new thread");
  }
  std::ignore = task.release();
  return id;
}

Result<Ref<Lock>> allocate_lock(Thread& t) { return allocate<Lock>(t); }

// A lock that is released when the calling thread ends.
Result<Ref<Lock>> set_sentinel(Thread& t) {
  Ref<Lock> lock = TRY(allocate_lock(t));
  if (!t.locals) t.locals = TRY(Dict::make(t));
  TRY(t.locals->set(t, "sentinel", retain(lock)));
  return lock;
}

Result<Size> set_stack_size(Thread& t, Size size) {
  constexpr Size kSmallestStack = 32 << 10;
  if (size < 0) return t.raise(exc::ValueError, "size must be 0 or a positive value");
  if (size != 0 && size < kSmallestStack) return t.raise(exc::ValueError, "size not valid: {} bytes", size);
  return std::exchange(t.state<ThreadSettings>().stack_size, size);
}

Result<void> exit_thread(Thread& t) { return t.raise(exc::SystemExit); }
uint64_t thread_identity(Thread& t) { return t.id; }
pid_t native_thread_id(Thread&) { return gettid(); }
Size thread_count(Thread& t) { return t.state<ThreadSettings>().running; }

static_assert(SIGINT == 2);
constexpr Method kThreadFunctions[] = {
    function<start_thread>("start_new_thread($module, function, args, kwargs=?, /)"),
    function<start_thread>("start_new($module, function, args, kwargs=?, /)"),
    function<allocate_lock>("allocate_lock($module, /)"),
    function<allocate_lock>("allocate($module, /)"),
    function<exit_thread>("exit($module, /)"),
    function<exit_thread>("exit_thread($module, /)"),
    function<simulate_signal>("interrupt_main($module, signum=2, /)"),
    function<thread_identity>("get_ident($module, /)"),
    function<native_thread_id>("get_native_id($module, /)"),
    function<thread_count>("_count($module, /)"),
    function<set_stack_size>("stack_size($module, size=0, /)"),
    function<set_sentinel>("_set_sentinel($module, /)"),
};

Result<void> set_up_thread(Thread& t, Module& module) {
  TRY(module.add(t, "LockType", t.type(Lock::spec)));
  TRY(module.add(t, "error", t.type(exc::RuntimeError)));
  constexpr int64_t kLongestWait = INT64_MAX / kSecond;
  TRY(module.add(t, "TIMEOUT_MAX", static_cast<double>(kLongestWait)));
  return module.add_types(t, {&kReentrantLockSpec, &kThreadLocalSpec});
}

}  // namespace

extern constinit const ModuleSpec kThreadModule = {"_thread", kThreadFunctions, set_up_thread};

}  // namespace imugi
