// _asyncio: which loop runs on each thread, and which task runs on each loop.
#include "modules/asyncio/future.h"

namespace imugi::asyncio {
namespace {

Object* running_loop(Thread& t) {
  Object* loop = t.locals ? t.locals->find(t, "asyncio running loop") : nullptr;
  return loop != nullptr && !t.is_none(*loop) ? loop : nullptr;
}

Result<void> set_running_loop(Thread& t, Object& loop) {
  if (!t.locals) t.locals = TRY(Dict::make(t));
  return t.locals->set(t, "asyncio running loop", retain(loop));
}

Result<void> forget_running_loop(Thread& t) { return set_running_loop(t, *t.singletons.none); }
constexpr Method kForgetRunningLoop = function<forget_running_loop>("forget_running_loop()");

Result<Object*> require_running_loop(Thread& t) {
  if (Object* loop = running_loop(t)) return loop;
  return t.raise(exc::RuntimeError, "no running event loop");
}

Result<Ref<>> get_event_loop_for_library(Thread& t, int) { return get_event_loop(t); }

Result<void> unregister_task(Thread& t, Object& task) {
  TRY(call_method(t, *t.state<Shared>().all_tasks, "discard", task));
  return {};
}

constexpr Method kAsyncioFunctions[] = {
    function<get_event_loop>("get_event_loop()", "The running loop, or else the policy's."),
    function<get_event_loop_for_library>("_get_event_loop(stacklevel=3)"),
    function<require_running_loop>("get_running_loop()", "This thread's running loop; RuntimeError if there is none."),
    function<running_loop>("_get_running_loop()"),
    function<set_running_loop>("_set_running_loop(loop, /)"),
    function<register_task>("_register_task(task)"),
    function<unregister_task>("_unregister_task(task)"),
    function<enter_task>("_enter_task(loop, task)"),
    function<leave_task>("_leave_task(loop, task)"),
};

Result<Ref<Type>> import_error_class(Thread& t, Literal name) {
  Ref<> found = TRY(import_attribute(t, "asyncio.exceptions", name));
  if (!is_exception_class(*found)) return t.raise(exc::TypeError, "asyncio.{} is not an exception class", name.text);
  return found.cast<Type>();
}

// A forked child is not inside its parent's loop.
Result<void> watch_for_forks(Thread& t) {
  Ref<> register_at_fork = TRY(find_attribute(t, *TRY(import_module(t, "os")), "register_at_fork"));
  if (!register_at_fork) return {};
  Ref<Dict> keywords = TRY(Dict::make(t));
  TRY(keywords->set(t, "after_in_child", TRY(NativeFunction::make(t, kForgetRunningLoop, nullptr))));
  TRY(call_with_dict(t, *register_at_fork, {}, keywords.get()));
  return {};
}

Result<void> set_up_asyncio(Thread& t, Module& module) {
  // This imports the whole package, which may import this module in turn.
  Ref<Type> cancelled_error = TRY(import_error_class(t, "CancelledError"));
  Shared& shared = t.state<Shared>();
  if (!shared.cancelled_error) {
    shared.invalid_state_error = TRY(import_error_class(t, "InvalidStateError"));
    shared.copy_context = TRY(import_attribute(t, "_contextvars", "copy_context"));
    shared.all_tasks = TRY(call(t, *TRY(import_attribute(t, "weakref", "WeakSet"))));
    shared.current_tasks = TRY(Dict::make(t));
    shared.context_keyword = TRY(tuple_of(t, t.name("context")));
    shared.cancelled_error = std::move(cancelled_error);
    TRY(watch_for_forks(t));
  }
  TRY(module.add(t, "_all_tasks", shared.all_tasks));
  TRY(module.add(t, "_current_tasks", shared.current_tasks));
  return module.add_types(t, {&Future::spec, &Task::spec});
}

}  // namespace

Result<Ref<>> get_event_loop(Thread& t) {
  if (Object* loop = running_loop(t)) return retain(loop);
  return call_method(t, *TRY(call(t, *TRY(import_attribute(t, "asyncio.events", "get_event_loop_policy")))),
                     "get_event_loop");
}

Result<void> register_task(Thread& t, Object& task) {
  TRY(call_method(t, *t.state<Shared>().all_tasks, "add", task));
  return {};
}

Result<void> enter_task(Thread& t, Object& loop, Object& task) {
  Dict& current = *t.state<Shared>().current_tasks;
  if (Ref<> other = retain(TRY(current.get(t, loop))))
    return t.raise(exc::RuntimeError, "Cannot enter into task {} while another task {} is being executed.", Repr{task},
                   Repr{*other});
  return current.set(t, loop, retain(task));
}

Result<void> leave_task(Thread& t, Object& loop, Object& task) {
  Dict& current = *t.state<Shared>().current_tasks;
  if (Ref<> other = t.or_none(TRY(current.get(t, loop))); other.get() != &task)
    return t.raise(exc::RuntimeError, "Leaving task {} does not match the current task {}.", Repr{task}, Repr{*other});
  TRY(current.pop(t, loop));
  return {};
}

Result<void> call_with_context(Thread& t, Object& receiver, Literal method, Object& callback, Object* argument,
                               Object* context) {
  Ref<> held = t.or_none(context);
  Object* values[] = {&callback, argument != nullptr ? argument : held.get(), held.get()};
  TRY(call_method_with(t, receiver, t.name(method),
                       {values, argument != nullptr ? 2 : 1, t.state<Shared>().context_keyword.get()}));
  return {};
}

}  // namespace imugi::asyncio

namespace imugi {
extern constinit const ModuleSpec kAsyncioModule = {"_asyncio", asyncio::kAsyncioFunctions, asyncio::set_up_asyncio};
}
