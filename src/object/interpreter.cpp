#include "object/interpreter.h"

#include <pthread.h>
#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "object/bytes.h"
#include "object/exception.h"
#include "object/gil.h"
#include "object/jit.h"
#include "object/list.h"
#include "object/number.h"
#include "object/str.h"
#include "object/type_setup.h"
#include "object/watchdog.h"

namespace imugi {

namespace {

// A count that no program can bring down to zero by mistake. CPython 3.11 gives its static objects the same.
constexpr Size kLastingRefcount = 999'999'999;

template <class T>
T* make_lasting(Thread& t, Type& type, size_t extra = 0) {
  T* object = allocate<T>(t, type, extra).or_null().release();
  if (object == nullptr) abort_for_lack_of_memory();
  return object;
}

// PYTHONHASHSEED expands to a key through this linear congruential generator.
void make_hash_key(std::optional<uint32_t> seed, uint64_t (&key)[2]) {
  if (!seed) {
    while (getrandom(key, sizeof(key), 0) < 0 && errno == EINTR) {
    }
    return;
  }
  if (*seed == 0) return;
  uint32_t state = *seed;
  for (size_t i = 0; i < sizeof(key); ++i) {
    state = state * 214013 + 2531011;
    key[i / 8] |= uint64_t{(state >> 16) & 0xff} << (i % 8 * 8);
  }
}

}  // namespace

void abort_for_lack_of_memory() {
  std::fputs("Fatal error: no memory for the interpreter's own objects\n", stderr);
  std::abort();
}

Interpreter::Interpreter(Config given, const Hooks& hooks)
    : config(std::move(given)),
      hooks(hooks),
      gil(new Gil),
      attribute_cache(static_cast<CachedAttribute*>(std::calloc(kAttributeCacheSize, sizeof(CachedAttribute)))) {
  if (attribute_cache == nullptr) abort_for_lack_of_memory();
  if (config.int_max_str_digits >= 0) int_max_str_digits = config.int_max_str_digits;
  make_hash_key(config.hash_seed, hash_key);
  main_thread = new Thread(*this);
  Thread& t = *main_thread;
  t.attach();
  make_core_types(t);
  spare_memory_error = adopt(make_lasting<Exception>(t, t.type(exc::MemoryError)));
  spare_memory_error->args = retain(singletons.empty_tuple);
}

// Names and tuples are objects too, so the core types first get their layouts, and only then their names and MROs.
void Interpreter::make_core_types(Thread& t) {
  std::span<Type*> all(reinterpret_cast<Type**>(&types), sizeof(types) / sizeof(void*));
  for (size_t i = 0; i < all.size(); ++i) all[i] = &lay_out_native_type(t, *hooks.core_specs[i]);
  for (Type* type : all) type->type = types.type;
  t.types = types;
  make_singletons(t);
  for (Type* type : all) name_native_type(t, *type);
}

void Interpreter::make_singletons(Thread& t) {
  singletons.none = make_lasting<Object>(t, *types.none);
  singletons.not_implemented = make_lasting<Object>(t, *types.not_implemented);
  singletons.ellipsis = make_lasting<Object>(t, *types.ellipsis);
  singletons.booleans[0] = make_lasting<Int>(t, *types.boolean);
  singletons.booleans[1] = make_lasting<Int>(t, *types.boolean);
  singletons.booleans[1]->as<Int>().set_compact(1);
  singletons.empty_tuple = make_lasting<Tuple>(t, *types.tuple);
  Collector::untrack(*singletons.empty_tuple);
  singletons.empty_bytes = make_lasting<Bytes>(t, *types.bytes);
  singletons.empty_str = make_lasting<Str>(t, *types.str);
  singletons.empty_str->width = 1;
  singletons.empty_str->is_ascii = true;
  for (Object* shared :
       std::initializer_list<Object*>{singletons.empty_tuple, singletons.empty_bytes, singletons.empty_str}) {
    shared->refcount = kLastingRefcount;
  }
  singletons.latin1_characters = latin1_characters_;
  singletons.single_bytes = single_bytes_;

  constexpr size_t kCachedCount = kLargestCachedInt - kSmallestCachedInt + 1;
  auto* ints = static_cast<char*>(heap.allocate(kCachedCount * kCachedIntStride, Heap::Use::Buffer));
  if (ints == nullptr) abort_for_lack_of_memory();
  singletons.cached_ints = ints + kCachedIntStride * -kSmallestCachedInt;
  t.singletons = singletons;
  auto plain_defaults =
      std::to_array<Object*>({nullptr, singletons.none, singletons.booleans[0], singletons.booleans[1],
                              &Int::cached(t, -1), &Int::cached(t, 0), &Int::cached(t, 1)});
  t.singletons.plain_defaults = singletons.plain_defaults = plain_defaults;
  for (int value = kSmallestCachedInt; value <= kLargestCachedInt; ++value) {
    Int& cached = *new (&Int::cached(t, value)) Int();
    cached.refcount = kLastingRefcount;
    cached.type = types.integer;
    if (value != 0) cached.set_compact(value);
  }
  Str::intern(t, retain(singletons.empty_str));
}

// Objects that are still alive go with the heap's pages, unvisited.
Interpreter::~Interpreter() {
  destroy_states();
  main_thread->clear_references();
  audit_hooks = nullptr;
  builtin_import = nullptr;
  importlib = nullptr;
  // Cycles that the modules' states kept alive may own memory outside the heap, which only their destructors free.
  // So may the frames in the report of a limit, which can trip in that very collection.
  do {
    stop_report = nullptr;
    if (finalizing) collector.collect(*main_thread);
  } while (stop_report);
  modules = nullptr;
  sys = nullptr;
  builtins = nullptr;
  collector.garbage = nullptr;
  collector.callbacks = nullptr;
  destroy_states();
  (void)spare_memory_error.release();
  delete watchdog;
  delete main_thread;
  delete gil;
  std::free(attribute_cache);
}

// Destroying one state can run code that asks for another, even for one that is gone; that makes it anew.
void Interpreter::destroy_states() {
  while (!states.empty()) {
    State state = states.back();
    states.pop_back();
    statics.forget(state.key);
    state.destroy(state.value);
  }
}

void Interpreter::note_signal(int number) {
  int saved_errno = errno;
  pending_signals.fetch_or(uint64_t{1} << (number - 1));
  main_thread->request_poll();
  auto byte = static_cast<unsigned char>(number);
  if (int descriptor = wakeup_descriptor.load(); descriptor >= 0) {
    [[maybe_unused]] ssize_t written = write(descriptor, &byte, 1);  // A full pipe wakes its reader anyway.
  }
  errno = saved_errno;
}

Limit Interpreter::request_stop(Limit limit) {
  Limit earlier = Limit::None;
  if (!stop.compare_exchange_strong(earlier, limit)) return earlier;
  gil->alert_holder();
  return limit;
}

void Interpreter::set_recursion_limit(int limit) {
  if (jit) jit->reveal_all();
  for (Thread* thread = threads; thread != nullptr; thread = thread->next_thread) {
    thread->recursion_remaining += limit - recursion_limit;
  }
  recursion_limit = limit;
}

void Interpreter::after_fork(Thread& survivor) {
  gil = new Gil;  // The old one's mutex may be held by a thread that is not here, so it cannot even be destroyed.
  gil->acquire(survivor);
  survivor.id = pthread_self();
  main_thread = &survivor;
  pending_signals = 0;
  config.owns_process = true;
  if (watchdog != nullptr) watchdog->after_fork();
  // The others' frames stay as they were, since their native stacks, which own part of them, are gone.
  Thread* other = std::exchange(threads, &survivor);
  Thread* after_survivor = std::exchange(survivor.next_thread, nullptr);
  for (; other != nullptr; other = other == &survivor ? after_survivor : other->next_thread) {
    if (other != &survivor) other->clear_references();
  }
}

}  // namespace imugi
