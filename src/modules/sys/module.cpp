// The sys module, and the settings that a program can change through it.
#include <dlfcn.h>

#include "modules/sys/sys.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace {

// A tuple gives SystemExit several arguments, and None gives it none.
Result<void> exit_program(Thread& t, Object& status) {
  return t.raise(TRY(instantiate_exception(t, t.type(exc::SystemExit), &status)));
}

Result<Ref<Str>> intern_text(Thread& t, Str& text) {
  if (!is_exact<Str>(text)) return t.raise(exc::TypeError, "can't intern subclass of string");
  return Str::intern(t, retain(text));
}

const char* text_encoding(Thread&) { return "utf-8"; }
const char* file_name_errors(Thread&) { return "surrogateescape"; }
bool is_finalizing(Thread& t) { return t.interpreter.finalizing; }

int get_recursion_limit(Thread& t) { return t.interpreter.recursion_limit; }

Result<void> set_recursion_limit(Thread& t, int limit) {
  if (limit < 1) return t.raise(exc::ValueError, "recursion limit must be greater or equal than 1");
  int depth = t.interpreter.recursion_limit - t.recursion_remaining;
  if (depth >= limit) {
    return t.raise(exc::RecursionError,
                   "cannot set the recursion limit to {} at the recursion depth {}: the limit is too low", limit,
                   depth);
  }
  t.interpreter.set_recursion_limit(limit);
  return {};
}

double get_switch_interval(Thread& t) { return 1e-6 * static_cast<double>(t.interpreter.switch_interval_microseconds); }

Result<void> set_switch_interval(Thread& t, double seconds) {
  if (!(seconds > 0)) return t.raise(exc::ValueError, "switch interval must be strictly positive");
  t.interpreter.switch_interval_microseconds = static_cast<int64_t>(std::min(seconds, 1e9) * 1e6);
  return {};
}

int get_digit_limit(Thread& t) { return t.interpreter.int_max_str_digits; }

Result<void> set_digit_limit(Thread& t, int digits) {
  if (digits != 0 && digits < 640) return t.raise(exc::ValueError, "maxdigits must be 0 or larger than 640");
  t.interpreter.int_max_str_digits = digits;
  return {};
}

int get_origin_depth(Thread& t) { return t.coroutine_origin_depth; }

Result<void> set_origin_depth(Thread& t, int depth) {
  if (depth < 0) return t.raise(exc::ValueError, "depth must be >= 0");
  t.coroutine_origin_depth = depth;
  return {};
}

constexpr const char* kGeneratorHookFields[] = {"firstiter", "finalizer"};
constinit const TypeSpec kGeneratorHooksSpec = struct_sequence<kGeneratorHookFields>("asyncgen_hooks");

Result<Ref<Tuple>> get_generator_hooks(Thread& t) {
  return make_struct_sequence<kGeneratorHookFields>(t, kGeneratorHooksSpec, t.async_generator_first_iteration,
                                                    t.async_generator_finalizer);
}

Result<void> set_generator_hooks(Thread& t, Object* first_iteration, Object* finalizer) {
  auto store = [&](Ref<>& hook, Object* value, const char* name) -> Result<void> {
    if (value == nullptr) return {};
    if (!t.is_none(*value) && !is_callable(*value))
      return t.raise(exc::TypeError, "callable {} expected, got {}", name, *value->type);
    hook = t.is_none(*value) ? nullptr : retain(value);
    return {};
  };
  TRY(store(t.async_generator_finalizer, finalizer, "finalizer"));
  return store(t.async_generator_first_iteration, first_iteration, "firstiter");
}

struct LibraryLoading {
  int flags = RTLD_NOW;
};
int get_dlopen_flags(Thread& t) { return t.state<LibraryLoading>().flags; }
void set_dlopen_flags(Thread& t, int flags) { t.state<LibraryLoading>().flags = flags; }

void clear_type_cache(Thread& t) {
  for (auto& entry : std::span(t.interpreter.attribute_cache, Interpreter::kAttributeCacheSize))
    decref_if_any(std::exchange(entry, {}).name);
}

constexpr Method kSysFunctions[] = {
    function<exit_program>("exit(status=None, /)", "Raise SystemExit with this status."),
    function<intern_text>("intern(string, /)", "Return the one shared string that equals this one."),
    function<text_encoding>("getdefaultencoding()", "Return 'utf-8', the default of str.encode()."),
    function<text_encoding>("getfilesystemencoding()", "Return the encoding of file names."),
    function<file_name_errors>("getfilesystemencodeerrors()", "Return the name of the error handler for file names."),
    function<is_finalizing>("is_finalizing()", "Tell whether the interpreter is shutting down."),
    function<get_recursion_limit>("getrecursionlimit()", "Return how deep calls may nest."),
    function<set_recursion_limit>("setrecursionlimit(limit, /)", "Set how deep calls may nest."),
    function<get_switch_interval>("getswitchinterval()",
                                  "Return the seconds that a thread may run while another waits."),
    function<set_switch_interval>("setswitchinterval(interval, /)",
                                  "Set the seconds that a thread may run while another waits."),
    function<get_digit_limit>("get_int_max_str_digits()",
                              "Return the most decimal digits that ints convert to and from."),
    function<set_digit_limit>("set_int_max_str_digits(maxdigits)",
                              "Set the most decimal digits that ints convert to and from; 0 for no limit."),
    function<get_origin_depth>("get_coroutine_origin_tracking_depth()"),
    function<set_origin_depth>("set_coroutine_origin_tracking_depth(depth)"),
    function<get_generator_hooks>("get_asyncgen_hooks()"),
    function<set_generator_hooks>("set_asyncgen_hooks(firstiter=?, finalizer=?)"),
    function<get_dlopen_flags>("getdlopenflags()"),
    function<set_dlopen_flags>("setdlopenflags(flags, /)"),
    function<clear_type_cache>("_clear_type_cache()"),
};

Result<void> set_up_sys(Thread& t, Module& module) {
  for (auto add : {add_sys_facts, add_sys_hooks, add_sys_introspection}) TRY(add(t, module));
  return {};
}

}  // namespace

extern constinit const ModuleSpec kSysModule = {"sys", kSysFunctions, set_up_sys,
                                                "The state and settings of the interpreter."};

}  // namespace imugi
