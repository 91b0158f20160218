// What stands behind an Interpreter and its Values, and outlives the runtime for as long as any Value does.
//
// The main Python thread keeps the GIL between calls, so Python's other threads sleep then. Host threads borrow the
// main thread in turn. A thread that is already in the host's code, with the GIL, just goes on.
#pragma once

#include <imugi/imugi.h>
#include <pthread.h>

#include <mutex>

#include "bind/bind.h"
#include "runtime/runtime.h"

namespace imugi::v1::detail {

// One reference to an object, shared by the copies of a Value.
struct Handle {
  std::atomic<size_t> copies = 1;
  std::shared_ptr<World> world;
  Object* object = nullptr;  // Null once the interpreter is gone; until then the handle is in the world's list.
  Handle* next = nullptr;
  Handle* previous = nullptr;
};

class World : public std::enable_shared_from_this<World> {
 public:
  World(Config config, Options options);
  // Stops a call on another thread. Within a call on this one, it takes effect when that ends.
  void close();
  bool interrupt();

  // --- Turns (Visit) ---
  bool is_inside() const { return inside_.load(std::memory_order_relaxed) == pthread_self(); }
  void enter(const Limits* limits);
  void leave();

  // Runs `work(Thread&)`, which gives a Result, in a turn. Gives the value, or throws.
  template <class Work>
  auto perform(const Limits* limits, Work work) {
    Visit visit(*this, limits);
    Thread& t = thread();
    auto result = work(t);
    resume_host();
    if (result.failed() || t.interpreter.is_stopped()) [[unlikely]] {
      if (!result.failed()) result.take();
      fail(t);
    }
    return result.take();
  }
  template <class Work>
  Value produce(const Limits* limits, Work work) {
    Visit visit(*this, limits);
    return value_of(perform(nullptr, work));
  }

  // --- Within a turn ---
  Thread& thread() const;
  Runtime& runtime() const { return *runtime_; }
  Value value_of(Ref<> object);
  Object& object_of(const Value& value) const;  // Throws unless it is alive, and this world's.
  bool holds(const Value& value) const;
  // Counts what is copied out to the host in one call, which shared objects could make of any size.
  Result<void> count_copy(Thread& t, size_t bytes);

  // Marks the run of the host's own code from within Python.
  class HostCode {
   public:
    HostCode(World& world, Thread& t);
    HostCode(const HostCode&) = delete;
    ~HostCode();

   private:
    World& world_;
    bool is_main_;
  };

  static World& of(const Value& value);
  static void release(Handle* handle) noexcept;

  Options options;
  bool is_closed() const { return interpreter_ == nullptr; }

 private:
  void begin_turn(const Limits& limits);
  void start_budget(Thread& t);
  void resume_host() { inside_.store(pthread_self(), std::memory_order_relaxed); }
  [[noreturn]] void fail(Thread& t);
  void shut_down();
  void drop(Handle* handle);
  void drop_abandoned();
  Ref<> detach(Handle& handle);

  std::unique_ptr<Runtime> runtime_;
  imugi::Interpreter* interpreter_;
  std::mutex turn_;
  std::atomic<pthread_t> inside_ = 0;  // The thread that is in the host's code with the GIL, if any.
  std::atomic<bool> is_busy_ = false;
  clockid_t stack_owner_ = 0;
  Limits limits_, latest_limits_;
  int main_callbacks_ = 0;
  size_t copied_bytes_ = 0;
  bool is_parked_ = false;
  bool is_closing_ = false;
  bool was_stopped_ = false;

  Handle* live_ = nullptr;
  std::vector<Handle*> spare_;
  std::mutex door_;  // For what other threads do without a turn: guards the next two and the interpreter's end.
  std::vector<Handle*> abandoned_;
  std::atomic<bool> has_abandoned_ = false;
};

// The pending exception for the C++ one that is being handled.
Failure raise_current_exception(World& world, Thread& t);
// UTF-8 from the host, which may not be valid.
Result<Ref<Str>> host_text(Thread& t, std::string_view text);

// Runs the host's `code()`, which gives a Result, from within Python.
template <class Code>
auto run_host_code(World& world, Thread& t, Code code) -> decltype(code()) {
  if (t.tripped != imugi::Limit::None) return t.trip(t.tripped);
  if (world.is_closed()) return t.raise(exc::RuntimeError, "the interpreter is shutting down");
  Recursion level(t);
  TRY(level.check(" while calling the host"));
  World::HostCode host(world, t);
  try {
    return code();
  } catch (...) {
    return raise_current_exception(world, t);
  }
}

}  // namespace imugi::v1::detail
