#include "runtime/recovery.h"

#include "modules/imp.h"
#include "object/exception.h"
#include "object/module.h"
#include "object/protocols.h"
#include "types/exceptions/display.h"

namespace imugi {
namespace {

using namespace std::chrono_literals;

// Even native code is limited, since a script can chain built-in callables into a loop.
constexpr Budget kTidyingBudget = {.steps = 10'000'000, .time = 1s};
constexpr size_t kTidyingMemory = 2 << 20;

Failure refuse_to_run(Thread& t) { return t.raise(exc::RuntimeError, "a limit has tripped"); }

Result<void> flush_stream(Thread& t, Object* stream) {
  if (stream == nullptr || t.is_none(*stream)) return {};
  Ref<> held = retain(stream);
  Ref<> closed = find_attribute(t, *stream, "closed").or_null();
  t.clear_error();
  if (!closed || !TRY(is_true(t, *closed))) TRY(call_method(t, *stream, "flush"));
  return {};
}

// importlib's own handlers, which would have done this, were skipped.
Result<void> abandon_imports(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  reset_import_lock(t);
  if (!interpreter.importlib) return {};
  for (Size position = 0; DictEntry* entry = interpreter.modules->next(position);) {
    Ref<> name = retain(entry->key);
    if (is_initializing(t, *retain(entry->value))) TRY(interpreter.modules->pop(t, *name));
  }
  for (Literal table : {Literal("_module_locks"), Literal("_blocking_on")})
    TRY(call_method(t, *TRY(get_attribute(t, *interpreter.importlib, table)), "clear"));
  return {};
}

// Nor has threading heard that its threads are gone, and it would wait for them at exit.
Result<void> forget_ended_threads(Thread& t) {
  Ref<> threading = retain(t.interpreter.modules ? t.interpreter.modules->find(t, "threading") : nullptr);
  if (!threading) return {};
  for (Literal lock : {Literal("_shutdown_locks_lock"), Literal("_active_limbo_lock")})
    TRY(call_method(t, *TRY(get_attribute(t, *threading, lock)), "_at_fork_reinit"));
  for (Literal table : {Literal("_shutdown_locks"), Literal("_limbo")})
    TRY(call_method(t, *TRY(get_attribute(t, *threading, table)), "clear"));
  Ref<> active = TRY(get_attribute(t, *threading, "_active"));
  Ref<> own = TRY(call_method(t, *active, "get", t.id));
  TRY(call_method(t, *active, "clear"));
  if (!t.is_none(*own)) TRY(call_method(t, *active, "setdefault", t.id, own));
  return {};
}

}  // namespace

void allow_only_tidying(Thread& t) {
  Hooks& hooks = t.interpreter.hooks;
  hooks.run_function = [](Thread& t, Function&, const Args&, Object*) -> Result<Ref<>> { return refuse_to_run(t); };
  hooks.resume_generator = [](Thread& t, Generator&, Object*) -> Result<Ref<>> { return refuse_to_run(t); };
  hooks.report_unraisable = [](Thread&, Object*, const char*) {};
  set_budget(t, kTidyingBudget);
  if (t.heap.is_limited()) t.heap.set_limit(t.heap.bytes_in_use() + kTidyingMemory, &t.interpreter.running);
}

bool flush_standard_streams(Thread& t) {
  bool succeeded = !flush_stream(t, sys_attribute(t, "stdout")).failed();
  if (!succeeded) t.report_unraisable(sys_attribute(t, "stdout"));
  if (flush_stream(t, sys_attribute(t, "stderr")).failed()) {
    t.clear_error();
    succeeded = false;
  }
  return succeeded;
}

StopReport recover(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  StopReport report{interpreter.stop};
  Hooks hooks = interpreter.hooks;
  size_t memory_limit = t.heap.limit();
  t.clear_error();
  t.handled->value = nullptr;
  lift_stop(t);
  allow_only_tidying(t);
  if (Ref<Exception> first = std::move(interpreter.stop_report); first && first->traceback) {
    if (interpreter.sys) report.traceback = format_traceback(t, *first->traceback);
    t.clear_error();
  }
  if (abandon_imports(t).failed()) t.clear_error();
  if (forget_ended_threads(t).failed()) t.clear_error();
  if (interpreter.sys) flush_standard_streams(t);
  if (report.limit == Limit::Memory && !interpreter.config.owns_process) interpreter.collector.collect(t);
  lift_stop(t);
  interpreter.stop_report = nullptr;
  interpreter.hooks = hooks;
  t.heap.set_limit(memory_limit, &interpreter.running);
  return report;
}

}  // namespace imugi
