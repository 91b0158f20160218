// Everything that one Python world owns. Two interpreters share nothing, so they can run on two threads at once.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "object/collector.h"
#include "object/limits.h"
#include "object/thread.h"

namespace imugi {

class Gil;
class Jit;
class Sandbox;
class Watchdog;
struct Executable;
struct Generator;

// What a confined interpreter may reach besides the standard library. modules/sandbox enforces it.
struct Grants {
  std::vector<std::string> readable, writable;  // Folders or single files, without links in their paths.
  bool network = false;
  bool processes = false;
  bool environment = false;
  bool native_code = false;
};

struct Config {
  std::string executable;                // sys.executable
  std::string prefix;                    // sys.prefix
  std::string library_directory;         // The standard library.
  std::vector<std::string> search_path;  // Goes before the library in sys.path (PYTHONPATH).
  std::vector<std::string> arguments;    // sys.argv
  std::vector<std::string> original_arguments;
  std::vector<std::string> warning_options;
  std::vector<std::string> x_options;
  std::string stream_encoding;  // These two are empty for the default.
  std::string stream_errors;
  std::string pycache_prefix;
  std::optional<uint32_t> hash_seed;  // Random if absent.
  size_t memory_limit = SIZE_MAX;
  std::optional<Grants> grants;  // Without them nothing is confined.
  int optimize = 0;
  int verbose = 0;
  int debug = 0;  // Only sys.flags shows it.
  int bytes_warning = 0;
  int int_max_str_digits = -1;  // -1 for the default.
  bool import_site = true;
  bool user_site = true;
  bool write_bytecode = true;
  bool use_environment = true;
  bool isolated = false;
  bool safe_path = false;
  bool inspect = false;
  bool interactive = false;
  bool quiet = false;
  bool unbuffered = false;
  bool dev_mode = false;
  bool jit = true;
  bool utf8_mode = false;
  bool warn_default_encoding = false;
  bool is_stoppable = false;  // Set if a limit or an interrupt is to be obeyed promptly.
  // The interpreter may use the standard descriptors, set the locale, and end or replace the process.
  bool owns_process = false;
  // Called again and again, on another thread, while a run goes on past its time.
  void (*overrun_handler)(std::chrono::nanoseconds lateness) = nullptr;
  // The host's process-wide handler, which must call note_signal(). Without one no handler is ever installed.
  void (*signal_handler)(int) = nullptr;
};

// What the object layer needs from the layers above it. The runtime fills this in.
struct Hooks {
  const TypeSpec* const* core_specs;  // In the order of IMUGI_CORE_TYPES.
  const TypeSpec& (*exception_spec)(exc id);
  // Puts a native type's special methods, __new__ included, into its dict.
  Result<void> (*add_slot_wrappers)(Thread&, Type&, Dict&);

  Result<Ref<>> (*run_function)(Thread&, Function&, const Args&, Object* locals);
  // Runs a generator's frame until it yields or ends. A null `sent` throws the pending exception into it.
  Result<Ref<>> (*resume_generator)(Thread&, Generator&, Object* sent);
  // The same two as compiled code calls them, when there is no machine code for it. See interp/tiering.h.
  uintptr_t (*call_interpreted)(Thread&, Function&, Object** arguments, int count);
  uintptr_t (*resume_interpreted)(Thread&, Generator&, Object& sent);
  int (*code_unit)(const Frame&);
  // For a suspended frame: its temporaries, and what it is delegating to in `yield from` or `await`, if anything.
  void (*traverse_temporaries)(Frame&, Visitor&);
  void (*release_temporaries)(Frame&);
  Object* (*delegate_of)(Frame&);
  // Checks that f_lineno may be set to `line`, and arranges the jump.
  Result<void> (*jump_to_line)(Thread&, Frame&, int line);
  void (*free_executable)(Executable*);

  Result<Ref<>> (*make_generic_alias)(Thread&, Object& origin, Object& arguments);
  Result<Ref<>> (*import_with_level)(Thread&, Str& name, Object* globals, Object* from_list, int level);
  Result<void> (*warn)(Thread&, Type& category, Object& message, Size stack_level, Object* source);
  void (*report_unraisable)(Thread&, Object* object, const char* where);
  // Called on the main thread when pending_signals is not zero.
  Result<void> (*run_signal_handlers)(Thread&);
  // For a confined interpreter: the function of this row, or one that refuses to run.
  Result<Ref<>> (*screen_function)(Thread&, Module&, const Method&, Object* module_name);
  // The marshalled code of a module that is built into the program; empty if there is none.
  std::string_view (*frozen_module)(std::string_view name);
};

// How a type's instances reach an attribute. The interpreter works it out for sites that meet many types.
enum class Access : uint8_t { Unknown, Other, Inline, Slot, Shared, Method, Property };

class Interpreter {
 public:
  // Makes the core types and singletons, and attaches the main thread to the caller.
  Interpreter(Config config, const Hooks& hooks);
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter();

  // Safe in a signal handler. It also writes the number to wakeup_descriptor.
  void note_signal(int number);
  // Safe from any thread. Gives the limit that tripped first.
  Limit request_stop(Limit limit);
  bool is_stopped() const { return stop.load() != Limit::None; }
  bool has_other_threads() const { return threads->next_thread != nullptr; }
  void set_recursion_limit(int limit);
  // In the child of a fork: `survivor` becomes the main and only thread, with a fresh GIL.
  void after_fork(Thread& survivor);
  // Destroys what t.state<T>() made, newest first.
  void destroy_states();

  Thread* running = nullptr;  // The holder of the GIL.
  Collector collector;
  Heap heap;
  Statics statics;
  Config config;
  Hooks hooks;
  std::unique_ptr<Jit> jit;       // Null if it is off.
  uint16_t warm_up = UINT16_MAX;  // Calls, resumptions or turns of a loop until the JIT first hears of them.
  Singletons singletons{};
  CoreTypes types{};
  Type* exception_types[static_cast<size_t>(exc::kCount)] = {};
  uint64_t hash_key[2] = {};

  Gil* gil;
  Thread* main_thread = nullptr;
  Thread* threads = nullptr;  // Linked by next_thread.
  std::atomic<int64_t> switch_interval_microseconds = 5000;
  std::atomic<uint64_t> pending_signals = 0;  // Bit n - 1 for signal n.
  std::atomic<int> wakeup_descriptor = -1;
  int recursion_limit = 1000;
  int int_max_str_digits = 4300;
  int64_t steps = 0;  // Kept here only while the GIL changes hands.
  int64_t last_step = INT64_MAX;
  std::atomic<Limit> stop = Limit::None;
  Ref<Exception> stop_report;  // What the first thread to notice the stop raised, and that thread.
  const Thread* stop_reporter = nullptr;
  Watchdog* watchdog = nullptr;      // Null until there is a limit on time.
  std::shared_ptr<Sandbox> sandbox;  // Null unless confined.
  bool finalizing = false;
  bool number_address_revealed = false;

  Ref<Dict> modules;  // The original sys.modules, and the namespaces of sys and builtins.
  Ref<Dict> sys;
  Ref<Dict> builtins;
  Ref<> importlib;        // _frozen_importlib
  Ref<> builtin_import;   // The original builtins.__import__.
  Ref<List> audit_hooks;  // Null until one is added.
  Ref<Exception> spare_memory_error;
  // Calls of these have instructions of their own. The references are never released.
  Object* builtin_len = nullptr;
  Object* builtin_isinstance = nullptr;
  Object* list_append = nullptr;

  // The interned strings, which the table does not own: an open-addressed set that interning.cpp manages.
  struct InternTable {
    Str** slots = nullptr;
    size_t mask = 0;
    size_t count = 0;
  } interned;

  // Type::find() remembers its answers here, by type version and name.
  struct CachedAttribute {
    uint32_t version;
    int16_t inline_index;
    Access reading, writing;
    Str* name;  // Owned, so that its address is not reused.
    Object* value;
  };
  static constexpr size_t kAttributeCacheSize = 4096;
  CachedAttribute* attribute_cache;
  uint32_t last_type_version = 0;
  uint32_t last_dict_version = 0;

  struct State {
    const void* key;
    void* value;
    void (*destroy)(void*);
  };
  std::vector<State> states;

 private:
  void make_core_types(Thread& t);
  void make_singletons(Thread& t);

  Str* latin1_characters_[256] = {};
  Bytes* single_bytes_[256] = {};
};

// For when the system refuses the few bytes that a built-in type or name needs.
[[noreturn]] void abort_for_lack_of_memory();

// The thread that is running code of this object's interpreter, for destructors and the like.
inline Thread& running_thread(const Object& object) { return *object.type->interpreter->running; }

}  // namespace imugi
