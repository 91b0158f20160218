// Ending an interpreter in CPython's order, since programs see it through __del__ and atexit.
#include "modules/atexit.h"
#include "modules/registry.h"
#include "object/exception.h"
#include "object/gil.h"
#include "object/list.h"
#include "object/module.h"
#include "object/protocols.h"
#include "object/vector.h"
#include "runtime/phases.h"
#include "runtime/recovery.h"

namespace imugi {

namespace {

void wait_for_threads(Thread& t) {
  Ref<> threading = retain(t.interpreter.modules->find(t, "threading"));
  if (threading && !t.is_none(*threading) && !call_method(t, *threading, "_shutdown").or_null())
    t.report_unraisable(threading.get());
}

// Sets names to None rather than deleting them, those with one leading underscore first.
void blank_namespace(Thread& t, Dict& dict) {
  for (bool only_private : {true, false}) {
    for (Size position = 0; DictEntry* entry = dict.next(position);) {
      auto* name = cast_if<Str>(*entry->key);
      if (name == nullptr || name->equals("__builtins__")) continue;
      bool is_private = name->size > 0 && (*name)[0] == '_' && (name->size == 1 || (*name)[1] != '_');
      if (is_private || !only_private) adopt(std::exchange(entry->value, t.none().release()));
    }
  }
}

void forget_program_state(Thread& t) {
  static constexpr Literal kNames[] = {"path",
                                       "argv",
                                       "ps1",
                                       "ps2",
                                       "last_type",
                                       "last_value",
                                       "last_traceback",
                                       "path_hooks",
                                       "path_importer_cache",
                                       "meta_path",
                                       "__interactivehook__"};
  static constexpr Literal kStreams[][2] = {{"stdin", "__stdin__"}, {"stdout", "__stdout__"}, {"stderr", "__stderr__"}};
  Dict& sys = *t.interpreter.sys;
  (void)t.interpreter.builtins->set(t, "_", t.none());
  for (Literal name : kNames) (void)sys.set(t, name, t.none());
  for (const auto& names : kStreams) (void)sys.set(t, names[0], t.or_none(sys.find(t, names[1])));
  t.clear_error();
}

// Dropping the modules frees what they alone hold, while their names can still be used. Only the namespaces of those
// that survive a collection are then emptied, newest first.
Result<void> finalize_modules(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  forget_program_state(t);
  Ref<> weak_reference = TRY(get_attribute(t, *TRY(Module::make_native(t, *find_native_module("_weakref"))), "ref"));
  Vector<Ref<>> watched;
  for (Size position = 0; DictEntry* entry = interpreter.modules->next(position);) {
    if (!is<Module>(*entry->value)) continue;
    Ref<> module = adopt(std::exchange(entry->value, t.none().release()));
    TRY(watched.push(t, TRY(call(t, *weak_reference, module))));
  }
  interpreter.modules->clear();
  interpreter.collector.collect(t);
  while (!watched.empty()) {
    Ref<> module = TRY(call(t, *watched.pop()));
    Ref<Dict> dict = is<Module>(*module) ? retain(module->as<Module>().dict) : nullptr;
    if (dict && dict.get() != interpreter.sys.get() && dict.get() != interpreter.builtins.get())
      blank_namespace(t, *dict);
  }
  interpreter.collector.collect(t);
  return {};
}

}  // namespace

void finish_program(Thread& t) {
  t.clear_error();
  if (t.interpreter.builtins && !t.interpreter.is_stopped()) wait_for_threads(t);
  if (t.interpreter.builtins && !t.interpreter.is_stopped()) run_exit_functions(t);
}

bool begin_finalizing(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  if (!interpreter.builtins) return true;
  interpreter.finalizing = true;
  interpreter.gil->reserve_for(t);
  return flush_standard_streams(t);
}

bool finalize_objects(Thread& t, bool reported_failure) {
  Interpreter& interpreter = t.interpreter;
  if (!interpreter.builtins) return true;
  for (Thread* other = interpreter.threads; other != nullptr; other = other->next_thread) {
    if (other != &t) other->clear_references();
  }
  if (interpreter.collector.enabled) interpreter.collector.collect(t);
  if (finalize_modules(t).failed()) t.report_unraisable(nullptr, "while finalizing modules");
  t.clear_references();
  bool flushed = !reported_failure && flush_standard_streams(t);
  blank_namespace(t, *interpreter.sys);
  blank_namespace(t, *interpreter.builtins);
  return flushed;
}

}  // namespace imugi
