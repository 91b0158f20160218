// A thread of Python execution: its pending exception, its frames, and the way to all of its interpreter's state.
#pragma once

#include <array>
#include <atomic>
#include <initializer_list>

#include "object/frame_link.h"
#include "object/heap.h"
#include "object/message.h"
#include "object/statics.h"
#include "object/type.h"

namespace imugi {

class Collector;
struct FrameChunk;

inline constexpr int kSmallestCachedInt = -5;
inline constexpr int kLargestCachedInt = 256;
inline constexpr size_t kCachedIntStride = 32;

// The defaults that most short native signatures have.
enum class PlainDefault : uint8_t { Omitted, None, False, True, MinusOne, Zero, One, Other };

// The objects that an interpreter makes once. Each thread has a copy of these pointers.
struct Singletons {
  Object* none;
  Object* booleans[2];
  Object* not_implemented;
  Object* ellipsis;
  Tuple* empty_tuple;
  Str* empty_str;
  Bytes* empty_bytes;
  char* cached_ints;        // The address of 0 among the cached ints, which lie kCachedIntStride apart.
  Str** latin1_characters;  // 256 each, filled on first use by Str::from_character() and Bytes::from_byte().
  Bytes** single_bytes;
  std::array<Object*, static_cast<int>(PlainDefault::Other)> plain_defaults;
};

// The exception that an `except` block is handling. A generator links in its own while it runs.
struct HandledException {
  Field<> value;  // Null or None when there is none.
  HandledException* outer = nullptr;
};

enum class Limit : uint8_t { None, Memory, Steps, Time, Interrupt };

class Thread {
 public:
  // Needs the GIL, as does the destructor. The thread that is to run it then calls attach().
  explicit Thread(Interpreter& owner);
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;
  ~Thread();

  // --- Shared objects ---
  Ref<> none() const { return retain(*singletons.none); }
  Ref<> boolean(bool value) const { return retain(*singletons.booleans[value ? 1 : 0]); }
  Ref<> not_implemented() const { return retain(*singletons.not_implemented); }
  Ref<> or_none(Object* object) const { return retain(object != nullptr ? *object : *singletons.none); }
  bool is_none(const Object& object) const { return &object == singletons.none; }
  bool is_not_implemented(const Object& object) const { return &object == singletons.not_implemented; }

  // These three make their result on first use, keep it for the interpreter's life, and cannot fail.
  Str& name(Literal literal) {
    void* known = statics.find(literal.text);
    return known != nullptr ? *static_cast<Str*>(known) : make_name(literal);
  }
  Type& type(const TypeSpec& spec) {
    void* known = statics.find(&spec);
    return known != nullptr ? *static_cast<Type*>(known) : make_type(spec);
  }
  Type& type(exc id);

  // The interpreter's one T, default-constructed on first use and destroyed at shutdown. It may hold Refs.
  template <class T>
  T& state() {
    void* known = statics.find(&kStateKey<T>);
    return *static_cast<T*>(known != nullptr ? known : add_state(&kStateKey<T>, new T()));
  }

  // --- Errors ---
  // Raises type(message), the message being a {fmt} template and its Pieces.
  template <class... Values>
  Failure raise(exc id, const char* format, const Values&... values) {
    return raise_formatted(id, format, {Piece(values)...});
  }
  template <class... Values>
  Failure raise(Type& type, const char* format, const Values&... values) {
    return raise_formatted(type, format, {Piece(values)...});
  }
  Failure raise(exc id);                         // With no arguments.
  Failure raise_with(exc id, Object& argument);  // With this one argument, even if it is a tuple.
  Failure raise_with(Type& type, Object& argument);
  Failure raise(Ref<> exception);  // An instance. Its __context__ becomes the exception being handled.
  // Under a limit on memory this trips the limit, whoever refused and for whatever size.
  [[gnu::cold]] Failure raise_no_memory();
  // The OSError subclass for an errno value. After EINTR a signal handler's exception takes its place.
  Failure raise_os_error(int number, Object* filename = nullptr, Object* other_filename = nullptr);

  bool has_error() const { return error_ != nullptr; }
  Exception* error() const { return error_; }
  // Both are false while a limit has tripped, so that no native code can swallow it.
  bool error_is(exc id);
  bool error_is(Type& type);
  // Clears the exception and answers true if it is of this type.
  bool catch_error(exc id);
  Ref<Exception> take_error();
  void clear_error();
  // Makes `exception` (possibly null) pending, as it is.
  Failure restore_error(Ref<Exception> exception);
  // Makes `earlier`, from take_error(), the __context__ of the pending exception; restores it if none is pending.
  Failure chain_context(Ref<Exception> earlier);
  // The same, and its __cause__ too.
  Failure chain_cause(Ref<Exception> earlier);
  // Hands the pending exception to sys.unraisablehook and clears it. `where` completes "Exception ignored ...".
  void report_unraisable(Object* object, const char* where = nullptr);
  // What sys.exc_info() shows, or null.
  Exception* handled_exception() const;

  // --- Memory ---
  // Raw buffers, counted against the limit. Free them with free_buffer().
  Result<void*> allocate_buffer(size_t size) {
    void* block = heap.allocate(size, Heap::Use::Buffer);
    if (block == nullptr) [[unlikely]]
      return raise_no_memory();
    return block;
  }
  Result<void*> reallocate_buffer(void* buffer, size_t size);
  // Counts memory that is about to be taken elsewhere.
  Result<void> reserve(Heap::Reservation& reservation, size_t size) {
    return reservation.grow(heap, size) ? Result<void>() : raise_no_memory();
  }

  // --- Polling ---
  // For long native loops: counts `work` steps, then runs signal handlers and checks limits. It keeps the GIL.
  Result<void> charge(Size work = 1) {
    steps += work;
    if (poll_due()) [[unlikely]]
      return check_signals();
    return {};
  }
  Result<void> check_signals();
  bool poll_due() const { return steps >= poll_at.load(std::memory_order_relaxed); }
  // Safe from any thread, and from a signal handler.
  void request_poll() { poll_at.store(0); }
  // Works out when the next poll is due.
  void schedule_poll();
  // The whole poll: signals, limits, the collector and the GIL.
  Result<void> poll();
  // Stops every thread of the interpreter, until its owner lifts the stop (limits.h).
  Failure trip(Limit limit);

  // --- The GIL ---
  // Binds this to the calling system thread and takes the GIL.
  void attach();
  // For a thread that holds the GIL and has changed system threads.
  void find_stack_limit();
  // Clears and deletes a Thread made with `new`, then gives up the GIL for good.
  static void finish(Thread* thread);
  void release_gil();
  void acquire_gil();  // Keeps errno.
  bool is_main() const;

  bool native_stack_is_low() const { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_limit; }
  // Call after changing trace_function or profile_function.
  void tracing_changed();

  int64_t steps = 0;
  std::atomic<int64_t> poll_at = 0;
  FrameLink frame = nullptr;   // The innermost running call.
  char* frame_base = nullptr;  // These three lie in the current chunk of the frame stack.
  char* frame_top = nullptr;
  char* frame_limit = nullptr;
  int recursion_remaining = 0;
  bool tracing = false;               // A trace or profile function is set, and neither is running.
  bool is_releasing_quietly = false;  // Compiled code is freeing an object; see disturb().
  Limit tripped = Limit::None;
  const bool is_stoppable;     // A limit may trip, so long waits and library calls are made in pieces.
  Size reusable_refcount = 1;  // A number box with this count may be overwritten. Zero once an address was revealed.
  uintptr_t compiled_stack_limit = 0;  // Below it calls are interpreted, which takes no native stack.
  Heap& heap;
  Collector& collector;
  Statics& statics;
  Interpreter& interpreter;
  Singletons singletons{};
  CoreTypes types{};
  HandledException* handled = &outermost_handled_;

  FrameChunk* frame_chunk = nullptr;
  uintptr_t stack_limit = 0;
  int destroy_depth = 0;
  Object* postponed_destruction = nullptr;

  uint64_t id = 0;  // threading.get_ident(); set by attach().
  Thread* next_thread = nullptr;
  Ref<> trace_function;
  Ref<> profile_function;
  int tracer_depth = 0;
  Ref<Dict> locals;  // Per-thread storage for native modules; released when the thread ends.
  Ref<List> objects_in_repr;
  Ref<> context;  // For contextvars.
  Ref<> async_generator_first_iteration;
  Ref<> async_generator_finalizer;
  Ref<> injected_exception;  // Raised at the next poll.
  int coroutine_origin_depth = 0;

  // Drops every reference that the thread holds.
  void clear_references();

 private:
  struct StateKey {
    void (*destroy)(void*);
    const char* distinct;  // Keeps a linker from merging the keys of two types.
  };
  template <class T>
  static constexpr const char* name_of() {
    return __PRETTY_FUNCTION__;
  }
  template <class T>
  static constexpr StateKey kStateKey = {[](void* state) { delete static_cast<T*>(state); }, name_of<T>()};

  Str& make_name(Literal literal);
  Type& make_type(const TypeSpec& spec);
  void* add_state(const StateKey* key, void* state);
  [[gnu::cold]] Failure raise_formatted(exc id, const char* format, std::initializer_list<Piece> pieces);
  [[gnu::cold]] Failure raise_formatted(Type& type, const char* format, std::initializer_list<Piece> pieces);
  Failure raise_memory_error();
  void take_steps_over();

  Exception* error_ = nullptr;
  HandledException outermost_handled_;
};

inline void free_buffer(void* buffer) {
  if (buffer != nullptr) Heap::free(buffer);
}

// Lets other threads run during a blocking call. No object may be touched meanwhile.
class Unlocked {
 public:
  explicit Unlocked(Thread& t) : thread_(t) { t.release_gil(); }
  Unlocked(const Unlocked&) = delete;
  ~Unlocked() { thread_.acquire_gil(); }

 private:
  Thread& thread_;
};

// One level of native recursion:   Recursion level(t);  TRY(level.check(" in comparison"));
class Recursion {
 public:
  explicit Recursion(Thread& t) : thread_(t) { --t.recursion_remaining; }
  Recursion(const Recursion&) = delete;
  ~Recursion() { ++thread_.recursion_remaining; }

  Result<void> check(const char* where = "") const {
    if (thread_.recursion_remaining < 0 || thread_.native_stack_is_low()) [[unlikely]]
      return overflow(thread_, where);
    return {};
  }
  [[gnu::cold]] static Failure overflow(Thread& t, const char* where);

 private:
  Thread& thread_;
};

}  // namespace imugi
