// Task: a future that drives a coroutine. Each step runs it to its next `await`, and arranges the step after that.
#include "modules/asyncio/future.h"
#include "types/generator/generator.h"

namespace imugi::asyncio {
namespace {

Result<void> step(Thread& t, Task& self, Ref<> thrown);

// What the loop calls. Its __self__ lets the loop name the task in its warnings.
struct Step : Object {
  static const TypeSpec spec;
  Field<Task> task;
  Field<> thrown;
  void edges(auto& visit) { visit(task, thrown); }
};

Result<void> run_step(Thread& t, Step& self) { return step(t, *self.task, retain(self.thrown)); }

constexpr Accessor kStepAccessors[] = {member<&Step::task>("__self__")};
constinit const TypeSpec Step::spec = {
    .name = "TaskStepMethWrapper",
    .layout = layout_of<Step>(),
    .slots = [](Slots& s) { s.call = caller<run_step, "step()">; },
    .accessors = kStepAccessors,
};

Result<void> schedule_step(Thread& t, Task& self, Ref<> thrown = nullptr) {
  Ref<Step> next = TRY(allocate<Step>(t));
  next->task = retain(self);
  next->thrown = std::move(thrown);
  return call_with_context(t, *retain(self.loop), "call_soon", *next, nullptr, self.context.get());
}

// The coroutine yielded something that it should not have, and hears of it at its next step.
template <class... Values>
Result<void> schedule_complaint(Thread& t, Task& self, const char* format, const Values&... values) {
  return schedule_step(t, self, TRY(call(t, t.type(exc::RuntimeError), TRY(Str::format(t, format, values...)))));
}

Future* as_plain_future(Object& object) {
  return is_exact<Future>(object) || is_exact<Task>(object) ? &object.as<Future>() : nullptr;
}

Result<void> wake_up(Thread& t, Task& self, Object& awaited) {
  Future* plain = as_plain_future(awaited);
  if ((plain != nullptr ? future_result(t, *plain) : call_method(t, awaited, "result")).or_null())
    return step(t, self, nullptr);
  if (!t.error_is(exc::BaseException)) return Failure{};
  return step(t, self, t.take_error());
}
constexpr Method kWakeUp = method<wake_up>("task_wakeup($self, future, /)");

Result<bool> cancel_awaited(Thread& t, Task& self, Object* message) {
  return is_true(t, *TRY(call_method(t, *retain(self.awaited), "cancel", message)));
}

Result<Ref<>> loop_of(Thread& t, Object& future) {
  if (Future* plain = as_plain_future(future)) return t.or_none(plain->loop.get());
  Ref<> get_loop = TRY(find_attribute(t, future, "get_loop"));
  return get_loop ? call(t, *get_loop) : get_attribute(t, future, "_loop");
}

Result<void> wait_for(Thread& t, Task& self, Object& yielded) {
  if (t.is_none(yielded)) return schedule_step(t, self);
  Future* plain = as_plain_future(yielded);
  Ref<> blocking =
      plain != nullptr ? t.boolean(plain->is_blocking) : TRY(find_attribute(t, yielded, "_asyncio_future_blocking"));
  if (!blocking || t.is_none(*blocking)) {
    if (yielded.type != t.types.generator) return schedule_complaint(t, self, "Task got bad yield: {}", Repr{yielded});
    return schedule_complaint(t, self, "yield was used instead of yield from for generator in task {} with {}",
                              Repr{self}, Repr{yielded});
  }
  if (TRY(loop_of(t, yielded)).get() != self.loop.get())
    return schedule_complaint(t, self, "Task {} got Future {} attached to a different loop", Repr{self}, Repr{yielded});
  if (!TRY(is_true(t, *blocking)))
    return schedule_complaint(t, self, "yield was used instead of yield from in task {} with {}", Repr{self},
                              Repr{yielded});
  if (&yielded == &self) return schedule_complaint(t, self, "Task cannot await on itself: {}", Repr{self});

  Ref<> wake = TRY(NativeFunction::make(t, kWakeUp, &self));
  if (plain != nullptr) {
    plain->is_blocking = false;
    TRY(add_done_callback(t, *plain, *wake, self.context.get()));
  } else {
    TRY(set_attribute(t, yielded, "_asyncio_future_blocking", t.boolean(false).get()));
    TRY(call_with_context(t, yielded, "add_done_callback", *wake, nullptr, self.context.get()));
  }
  self.awaited = retain(yielded);
  if (self.must_cancel && TRY(cancel_awaited(t, self, self.cancel_message.get()))) self.must_cancel = false;
  return {};
}

Result<void> finish_with_value(Thread& t, Task& self, Object& value) {
  if (!std::exchange(self.must_cancel, false)) return set_future_result(t, self, value);
  TRY(cancel_future(t, self, self.cancel_message.get()));
  return {};
}

Result<void> finish_with_error(Thread& t, Task& self) {
  if (t.error_is(exc::StopIteration)) return finish_with_value(t, self, *TRY(take_return_value(t)));
  if (t.error_is(*t.state<Shared>().cancelled_error)) {
    self.cancellation = t.take_error();
    TRY(cancel_future(t, self, nullptr));
    return {};
  }
  if (!t.error_is(exc::BaseException)) return Failure{};  // A limit has tripped.
  bool stops_loop = t.error_is(exc::KeyboardInterrupt) || t.error_is(exc::SystemExit);
  Ref<Exception> error = t.take_error();
  TRY(set_future_exception(t, self, *error));
  if (stops_loop) return t.restore_error(std::move(error));
  return {};
}

Result<void> run_coroutine(Thread& t, Task& self, Ref<> thrown) {
  Shared& shared = t.state<Shared>();
  if (self.state != Future::State::Pending)
    return t.raise(*shared.invalid_state_error, "_step(): already done: {} {}", Repr{self},
                   Repr{*t.or_none(thrown.get())});
  if (self.must_cancel) {
    if (!thrown || !thrown->type->is_subtype_of(*shared.cancelled_error)) thrown = TRY(make_cancelled_error(t, self));
    self.must_cancel = false;
  }
  self.awaited = nullptr;
  Ref<> coroutine = retain(self.coroutine), outcome;
  if (!coroutine) return t.raise(exc::RuntimeError, "uninitialized Task object");
  bool has_returned = false;
  if (thrown) {
    outcome = call_method(t, *coroutine, "throw", std::move(thrown)).or_null();
  } else if (coroutine->type == t.types.coroutine) {
    outcome = resume(t, coroutine->as<Generator>(), t.singletons.none, has_returned).or_null();
  } else {
    outcome = call_method(t, *coroutine, "send", nullptr).or_null();
  }
  if (!outcome) return finish_with_error(t, self);
  return has_returned ? finish_with_value(t, self, *outcome) : wait_for(t, self, *outcome);
}

Result<void> step(Thread& t, Task& self, Ref<> thrown) {
  TRY(require_loop(t, self));
  Ref<> loop = retain(self.loop);
  TRY(enter_task(t, *loop, self));
  if (!run_coroutine(t, self, std::move(thrown)).failed()) return leave_task(t, *loop, self);
  Ref<Exception> error = t.take_error();
  (void)leave_task(t, *loop, self);
  return t.chain_context(std::move(error));
}

// --- Methods ---

Result<void> set_name(Thread& t, Task& self, Object& name) {
  self.name = TRY(str(t, name));
  return {};
}

Result<Str*> get_name(Thread& t, Task& self) {
  if (!self.name && self.number != 0) self.name = TRY(Str::format(t, "Task-{}", self.number));
  return self.name.get();
}

Result<void> init_task(Thread& t, Task& self, Object& coroutine, Object& loop, Object& name, Object& context) {
  TRY(init_future(t, self, loop));
  self.logs_destruction = false;
  if (coroutine.type != t.types.coroutine &&
      !TRY(is_true(t, *TRY(call(t, *TRY(import_attribute(t, "asyncio.coroutines", "iscoroutine")), coroutine))))) {
    return t.raise(exc::TypeError, "a coroutine was expected, got {}", Repr{coroutine});
  }
  Shared& shared = t.state<Shared>();
  self.context = t.is_none(context) ? TRY(call(t, *shared.copy_context)) : retain(context);
  self.coroutine = retain(coroutine);
  EdgeClearer()(self.awaited, self.name);
  self.must_cancel = false;
  self.logs_destruction = true;
  self.cancel_requests = 0;
  if (t.is_none(name)) {
    self.number = ++shared.tasks_made;
  } else {
    TRY(set_name(t, self, name));
  }
  TRY(schedule_step(t, self));
  return register_task(t, self);
}

Result<bool> cancel_task(Thread& t, Task& self, Object& message) {
  self.logs_traceback = false;
  if (self.state != Future::State::Pending) return false;
  ++self.cancel_requests;
  if (self.awaited && TRY(cancel_awaited(t, self, &message))) return true;
  self.must_cancel = true;
  self.cancel_message = retain(message);
  return true;
}

int cancelling(Thread&, Task& self) { return self.cancel_requests; }
int uncancel(Thread&, Task& self) { return self.cancel_requests > 0 ? --self.cancel_requests : 0; }
Object* get_coroutine(Thread&, Task& self) { return self.coroutine.get(); }
Result<void> refuse_result(Thread& t, Task&, Object&) {
  return t.raise(exc::RuntimeError, "Task does not support set_result operation");
}
Result<void> refuse_exception(Thread& t, Task&, Object&) {
  return t.raise(exc::RuntimeError, "Task does not support set_exception operation");
}

Result<Ref<>> get_stack(Thread& t, Task& self, Object& limit) {
  return call(t, *TRY(import_attribute(t, "asyncio.base_tasks", "_task_get_stack")), self, limit);
}

Result<Ref<>> print_stack(Thread& t, Task& self, Object& limit, Object& file) {
  return call(t, *TRY(import_attribute(t, "asyncio.base_tasks", "_task_print_stack")), self, limit, file);
}

Result<Ref<>> repr_task(Thread& t, Task& self) {
  return call(t, *TRY(import_attribute(t, "asyncio.base_tasks", "_task_repr")), self);
}

void finalize_task(Thread& t, Object& object) {
  auto& self = object.as<Task>();
  if (self.state != Future::State::Pending) return finalize_future(t, self);
  if (self.logs_destruction)
    (void)report_to_loop(t, self, "task", retain(t.name("Task was destroyed but it is pending!")), nullptr);
}

constexpr Method kTaskMethods[] = {
    method<cancel_task>("cancel($self, /, msg=None)", "Have CancelledError raised in the coroutine."),
    method<cancelling>("cancelling($self, /)", "How many requests to cancel are outstanding."),
    method<uncancel>("uncancel($self, /)", "Withdraw one request to cancel, and count the rest."),
    method<get_stack>("get_stack($self, /, *, limit=None)"),
    method<print_stack>("print_stack($self, /, *, limit=None, file=None)"),
    method<refuse_result>("set_result($self, result, /)"),
    method<refuse_exception>("set_exception($self, exception, /)"),
    method<get_name>("get_name($self, /)"),
    method<set_name>("set_name($self, value, /)"),
    method<get_coroutine>("get_coro($self, /)"),
};
constexpr Accessor kTaskAccessors[] = {
    flag_accessor<&Task::logs_destruction>("_log_destroy_pending"),
    member<&Task::must_cancel>("_must_cancel"),
    member<&Task::coroutine>("_coro"),
    member<&Task::awaited>("_fut_waiter"),
};

}  // namespace

constinit const TypeSpec Task::spec = {
    .name = "_asyncio.Task",
    .base = &Future::spec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<Task>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Task>;
          s.init = initializer<init_task, "Task(coro, *, loop=None, name=None, context=None)">;
          s.finalize = finalize_task;
          s.repr = slot<repr_task>;
        },
    .methods = kTaskMethods,
    .accessors = kTaskAccessors,
    .doc = "Task(coro, *, loop=None, name=None, context=None)\n--\n\nA future that runs a coroutine.",
};

}  // namespace imugi::asyncio
