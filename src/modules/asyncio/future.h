// The layout of Future, which Task extends, and what the files of _asyncio share.
#pragma once

#include "bind/bind.h"
#include "object/exception.h"

namespace imugi::asyncio {

struct Future : Object {
  static const TypeSpec spec;
  enum class State : uint8_t { Pending, Cancelled, Finished };

  State state = State::Pending;
  bool logs_traceback = false;  // It holds an exception that nobody has looked at.
  bool is_blocking = false;     // It was yielded by its own iterator, as `await` does.
  Field<> loop;                 // Null until __init__ has run.
  Field<> result, cancel_message, source_traceback;
  Field<Exception> exception, cancellation;
  Field<Traceback> traceback;  // As it was when the exception was set, since each raise lengthens it.
  // Most futures have one callback. The others are (callback, context) pairs.
  Field<> first_callback, first_context;
  Field<List> more_callbacks;
  Field<Dict> dict;
  WeakList weak_references;
  void edges(auto& visit) {
    visit(loop, first_callback, first_context, more_callbacks, result, exception, traceback, source_traceback,
          cancel_message, cancellation, dict);
  }
};

struct Task : Future {
  static const TypeSpec spec;
  Field<> coroutine, context, awaited;
  Field<Str> name;  // Made from `number` when first wanted.
  uint64_t number = 0;
  int cancel_requests = 0;
  bool must_cancel = false;
  bool logs_destruction = false;
  void edges(auto& visit) {
    Future::edges(visit);
    visit(coroutine, context, name, awaited);
  }
};

// Filled in when the module is first imported.
struct Shared {
  Ref<> all_tasks, copy_context;
  Ref<Dict> current_tasks;  // By loop.
  Ref<Tuple> context_keyword;
  Ref<Type> cancelled_error, invalid_state_error;
  uint64_t tasks_made = 0;
};

Result<Ref<>> get_event_loop(Thread& t);
Result<void> register_task(Thread& t, Object& task);
Result<void> enter_task(Thread& t, Object& loop, Object& task);
Result<void> leave_task(Thread& t, Object& loop, Object& task);
// receiver.method(callback[, argument], context=context)
Result<void> call_with_context(Thread& t, Object& receiver, Literal method, Object& callback, Object* argument,
                               Object* context);

Result<void> init_future(Thread& t, Future& self, Object& loop);
Result<void> require_loop(Thread& t, Future& self);
Result<Ref<>> future_result(Thread& t, Future& self);
Result<void> set_future_result(Thread& t, Future& self, Object& result);
Result<void> set_future_exception(Thread& t, Future& self, Object& exception);
Result<bool> cancel_future(Thread& t, Future& self, Object* message);
Result<void> add_done_callback(Thread& t, Future& self, Object& callback, Object* context);
Result<Ref<>> make_cancelled_error(Thread& t, Future& self);
void finalize_future(Thread& t, Object& self);
// Tells the loop's exception handler about a dying future. `exception` may be null.
Result<void> report_to_loop(Thread& t, Future& self, Literal role, Ref<Str> message, Object* exception);

// A flag that Python code may set.
template <auto Member>
constexpr Accessor flag_accessor(const char* name) {
  Accessor row = member<Member>(name);
  row.is_member = false;
  row.set = [](Thread& t, Object& self, Object* value) -> Result<void> {
    if (value == nullptr) return t.raise(exc::AttributeError, "cannot delete attribute");
    self.as<decltype(binding::owner_of(Member))>().*Member = TRY(is_true(t, *value));
    return {};
  };
  return row;
}

}  // namespace imugi::asyncio
