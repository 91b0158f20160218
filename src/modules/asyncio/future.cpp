// Future, and the iterator through which it is awaited.
#include "modules/asyncio/future.h"

#include "types/generator/generator.h"
#include "types/generic_alias.h"

namespace imugi::asyncio {
namespace {

using State = Future::State;

Failure refuse_state(Thread& t, const char* message) {
  return t.raise(*t.state<Shared>().invalid_state_error, message);
}

Result<void> require_pending(Thread& t, Future& self) {
  TRY(require_loop(t, self));
  if (self.state != State::Pending) return refuse_state(t, "invalid state");
  return {};
}

// --- Callbacks ---

// The gc module can give out the list that holds these.
Result<Ref<Tuple>> callback_at(Thread& t, List& callbacks, Size index) {
  Tuple* pair = cast_if<Tuple>(callbacks[index]);
  if (pair == nullptr || pair->size != 2) return t.raise(exc::RuntimeError, "corrupted callbacks list");
  return retain(pair);
}

Result<void> finish(Thread& t, Future& self, State state) {
  self.state = state;
  Ref<> loop = retain(self.loop), callback = self.first_callback.take(), context = self.first_context.take();
  Ref<List> more = self.more_callbacks.take();
  if (callback) TRY(call_with_context(t, *loop, "call_soon", *callback, &self, context.get()));
  for (Size i = 0; more && i < more->size; ++i) {
    Ref<Tuple> pair = TRY(callback_at(t, *more, i));
    TRY(call_with_context(t, *loop, "call_soon", (*pair)[0], &self, &(*pair)[1]));
  }
  return {};
}

Result<void> add_callback_in_context(Thread& t, Future& self, Object& callback, Object* context) {
  if (context != nullptr) return add_done_callback(t, self, callback, context);
  return add_done_callback(t, self, callback, TRY(call(t, *t.state<Shared>().copy_context)).get());
}

// Comparing may run code that adds or removes callbacks, so each is looked up afresh.
Result<Size> remove_done_callback(Thread& t, Future& self, Object& unwanted) {
  TRY(require_loop(t, self));
  Size removed = 0;
  if (Ref<> first = retain(self.first_callback);
      first && TRY(same_or_equal(t, *first, unwanted)) && first.get() == self.first_callback.get()) {
    Ref<> context = self.first_context.take();
    self.first_callback = nullptr;
    ++removed;
  }
  for (Size i = 0; self.more_callbacks && i < self.more_callbacks->size;) {
    Ref<Tuple> pair = TRY(callback_at(t, *self.more_callbacks, i));
    bool matches = TRY(same_or_equal(t, (*pair)[0], unwanted));
    List* more = self.more_callbacks.get();
    if (matches && more != nullptr && i < more->size && &(*more)[i] == pair.get()) {
      more->take(i);
      ++removed;
    } else {
      ++i;
    }
  }
  return removed;
}

Result<Ref<>> callbacks_of(Thread& t, Future& self) {
  TRY(require_loop(t, self));
  Ref<List> all = TRY(List::make(t));
  if (self.first_callback) TRY(all->append(t, TRY(tuple_of(t, self.first_callback, self.first_context))));
  if (self.more_callbacks) TRY(all->extend(t, *self.more_callbacks));
  if (all->empty()) return t.none();
  return all;
}

// --- State ---

Result<Ref<>> exception_of(Thread& t, Future& self) {
  if (!self.loop) return refuse_state(t, "Future object is not initialized.");
  if (self.state == State::Cancelled) return t.raise(TRY(make_cancelled_error(t, self)));
  if (self.state == State::Pending) return refuse_state(t, "Exception is not set.");
  self.logs_traceback = false;
  return t.or_none(self.exception.get());
}

Result<bool> cancel(Thread& t, Future& self, Object& message) {
  TRY(require_loop(t, self));
  return cancel_future(t, self, &message);
}

bool is_cancelled(Thread&, Future& self) { return self.state == State::Cancelled; }
bool is_done(Thread&, Future& self) { return self.state != State::Pending; }

template <auto Member>
Result<Ref<>> once_initialized(Thread& t, Future& self) {
  TRY(require_loop(t, self));
  return to_object(t, self.*Member);
}

Result<Ref<>> state_name(Thread& t, Future& self) {
  TRY(require_loop(t, self));
  if (self.state == State::Pending) return retain(t.name("PENDING"));
  return retain(self.state == State::Cancelled ? t.name("CANCELLED") : t.name("FINISHED"));
}

Result<void> set_blocking(Thread& t, Future& self, Object* value) {
  TRY(require_loop(t, self));
  return flag_accessor<&Future::is_blocking>("").set(t, self, value);
}

Result<void> set_logs_traceback(Thread& t, Future& self, Object* value) {
  if (value == nullptr) return t.raise(exc::AttributeError, "cannot delete attribute");
  if (TRY(is_true(t, *value))) return t.raise(exc::ValueError, "_log_traceback can only be set to False");
  self.logs_traceback = false;
  return {};
}

Result<void> set_cancel_message(Thread& t, Future& self, Object* value) {
  if (value == nullptr) return t.raise(exc::AttributeError, "cannot delete attribute");
  self.cancel_message = retain(value);
  return {};
}

Result<Ref<>> repr_future(Thread& t, Future& self) {
  TRY(require_loop(t, self));
  return call(t, *TRY(import_attribute(t, "asyncio.base_futures", "_future_repr")), self);
}

// --- Awaiting ---

struct FutureIterator : Object {
  static const TypeSpec spec;
  Field<Future> future;  // Null once finished.
  void edges(auto& visit) { visit(future); }
};

Result<Ref<>> await_future(Thread& t, Future& self) {
  TRY(require_loop(t, self));
  Ref<FutureIterator> iterator = TRY(allocate<FutureIterator>(t));
  iterator->future = retain(self);
  return iterator;
}

Maybe advance(Thread& t, FutureIterator& self) {
  if (!self.future) return nullptr;
  if (self.future->state == State::Pending) {
    if (std::exchange(self.future->is_blocking, true))
      return t.raise(exc::RuntimeError, "await wasn't used with future");
    return retain(self.future);
  }
  Ref<> result = TRY(future_result(t, *self.future.take()));
  if (t.is_none(*result)) return nullptr;
  return raise_stop_iteration(t, *result);
}

Result<Ref<>> send_to_iterator(Thread& t, FutureIterator& self, Object&) {
  Ref<> future = TRY(advance(t, self));
  if (!future) return t.raise(exc::StopIteration);
  return future;
}

Result<void> throw_into_iterator(Thread& t, FutureIterator& self, Object& kind, Object* value, Object* traceback) {
  if (value != nullptr && t.is_none(*value)) value = nullptr;
  if (traceback != nullptr && t.is_none(*traceback)) traceback = nullptr;
  if (traceback != nullptr && !is<Traceback>(*traceback))
    return t.raise(exc::TypeError, "throw() third argument must be a traceback");
  if (is<Exception>(kind) && value != nullptr)
    return t.raise(exc::TypeError, "instance exception may not have a separate value");
  if (!is<Exception>(kind) && !is_exception_class(kind))
    return t.raise(exc::TypeError, "exceptions must be classes deriving BaseException or instances of such a class");
  Ref<Exception> exception = TRY(instantiate_exception(t, kind, value));
  if (traceback != nullptr) exception->traceback = retain(traceback->as<Traceback>());
  self.future = nullptr;
  return t.restore_error(std::move(exception));
}

void close_iterator(Thread&, FutureIterator& self) { self.future = nullptr; }

constexpr Method kIteratorMethods[] = {
    method<send_to_iterator>("send($self, value, /)"),
    method<throw_into_iterator>("throw($self, type, value=?, traceback=?, /)"),
    method<close_iterator>("close($self, /)"),
};

constinit const TypeSpec FutureIterator::spec = {
    .name = "_asyncio.FutureIter",
    .layout = layout_of<FutureIterator>(),
    .slots =
        [](Slots& s) {
          s.iter = return_self;
          s.next = slot<advance>;
        },
    .methods = kIteratorMethods,
};

constexpr Method kFutureMethods[] = {
    method<future_result>("result($self, /)", "The result, or the exception raised again."),
    method<exception_of>("exception($self, /)", "The exception that was set, or None."),
    method<set_future_result>("set_result($self, result, /)"),
    method<set_future_exception>("set_exception($self, exception, /)"),
    method<add_callback_in_context>("add_done_callback($self, fn, /, *, context=?)",
                                    "Have the loop call fn(future) once it is done."),
    method<remove_done_callback>("remove_done_callback($self, fn, /)", "Remove every such callback, and count them."),
    method<cancel>("cancel($self, /, msg=None)", "Cancel the future, unless it is done."),
    method<is_cancelled>("cancelled($self, /)"),
    method<is_done>("done($self, /)"),
    method<once_initialized<&Future::loop>>("get_loop($self, /)"),
    method<make_cancelled_error>("_make_cancelled_error($self, /)"),
    kClassGetItem,
};

constexpr Accessor kFutureAccessors[] = {
    getter<state_name>("_state"),
    getter<callbacks_of>("_callbacks"),
    getter<once_initialized<&Future::result>>("_result"),
    getter<once_initialized<&Future::exception>>("_exception"),
    member<&Future::loop>("_loop"),
    member<&Future::source_traceback>("_source_traceback"),
    property<once_initialized<&Future::logs_traceback>, set_logs_traceback>("_log_traceback"),
    {"_asyncio_future_blocking", member<&Future::is_blocking>("").get, slot<set_blocking>},
    {"_cancel_message", member<&Future::cancel_message>("").get, slot<set_cancel_message>},
};

}  // namespace

Result<void> init_future(Thread& t, Future& self, Object& given_loop) {
  self.state = State::Pending;
  self.logs_traceback = self.is_blocking = false;
  EdgeClearer()(self.first_callback, self.first_context, self.more_callbacks, self.result, self.exception,
                self.traceback, self.source_traceback, self.cancel_message, self.cancellation);
  Ref<> loop = t.is_none(given_loop) ? TRY(get_event_loop(t)) : retain(given_loop);
  self.loop = retain(loop);
  if (TRY(is_true(t, *TRY(call_method(t, *loop, "get_debug")))))
    self.source_traceback = TRY(call(t, *TRY(import_attribute(t, "traceback", "extract_stack"))));
  return {};
}

Result<void> require_loop(Thread& t, Future& self) {
  if (!self.loop) return t.raise(exc::RuntimeError, "Future object is not initialized.");
  return {};
}

Result<Ref<>> future_result(Thread& t, Future& self) {
  if (self.loop && self.state == State::Pending) return refuse_state(t, "Result is not set.");
  Ref<> exception = TRY(exception_of(t, self));
  if (t.is_none(*exception)) return t.or_none(self.result.get());
  exception->as<Exception>().traceback = retain(self.traceback);
  return t.raise(std::move(exception));
}

Result<void> set_future_result(Thread& t, Future& self, Object& result) {
  TRY(require_pending(t, self));
  self.result = retain(result);
  return finish(t, self, State::Finished);
}

Result<void> set_future_exception(Thread& t, Future& self, Object& given) {
  TRY(require_pending(t, self));
  Ref<> exception = is_exception_class(given) ? TRY(call(t, given)) : retain(given);
  TRY(require_pending(t, self));
  if (!is<Exception>(*exception)) return t.raise(exc::TypeError, "invalid exception object");
  if (exception->type == &t.type(exc::StopIteration))
    return t.raise(exc::TypeError, "StopIteration interacts badly with generators and cannot be raised into a Future");
  self.traceback = retain(exception->as<Exception>().traceback);
  self.exception = exception.cast<Exception>();
  TRY(finish(t, self, State::Finished));
  self.logs_traceback = true;
  return {};
}

Result<bool> cancel_future(Thread& t, Future& self, Object* message) {
  self.logs_traceback = false;
  if (self.state != State::Pending) return false;
  self.cancel_message = retain(message);
  TRY(finish(t, self, State::Cancelled));
  return true;
}

Result<void> add_done_callback(Thread& t, Future& self, Object& callback, Object* context) {
  if (!self.loop) return t.raise(exc::RuntimeError, "uninitialized Future object");
  if (self.state != State::Pending)
    return call_with_context(t, *retain(self.loop), "call_soon", callback, &self, context);
  if (!self.first_callback && !self.more_callbacks) {
    self.first_callback = retain(callback);
    self.first_context = retain(context);
    return {};
  }
  if (!self.more_callbacks) self.more_callbacks = TRY(List::make(t));
  return self.more_callbacks->append(t, TRY(tuple_of(t, callback, context)));
}

Result<Ref<>> make_cancelled_error(Thread& t, Future& self) {
  if (self.cancellation) return self.cancellation.take();
  Type& type = *t.state<Shared>().cancelled_error;
  if (!self.cancel_message || t.is_none(*self.cancel_message)) return call(t, type);
  return call(t, type, self.cancel_message);
}

Result<void> report_to_loop(Thread& t, Future& self, Literal role, Ref<Str> message, Object* exception) {
  Ref<Dict> details = TRY(Dict::make(t));
  TRY(details->set(t, "message", std::move(message)));
  if (exception != nullptr) TRY(details->set(t, "exception", retain(exception)));
  TRY(details->set(t, role, retain(self)));
  if (self.source_traceback) TRY(details->set(t, "source_traceback", retain(self.source_traceback)));
  TRY(call_method(t, *t.or_none(self.loop.get()), "call_exception_handler", details));
  return {};
}

void finalize_future(Thread& t, Object& object) {
  auto& self = object.as<Future>();
  if (!std::exchange(self.logs_traceback, false)) return;
  std::string_view name = self.type->name();
  if (Ref<Str> message = Str::format(t, "{} exception was never retrieved", name.substr(name.rfind('.') + 1)).or_null())
    (void)report_to_loop(t, self, "future", std::move(message), self.exception.get());
}

constinit const TypeSpec Future::spec = {
    .name = "_asyncio.Future",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Future>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Future>;
          s.init = initializer<init_future, "Future(*, loop=None)">;
          s.finalize = finalize_future;
          s.repr = slot<repr_future>;
          s.iter = slot<await_future>;
          s.await = slot<await_future>;
        },
    .methods = kFutureMethods,
    .accessors = kFutureAccessors,
    .doc = "Future(*, loop=None)\n--\n\nA result that an event loop will deliver later.",
};

}  // namespace imugi::asyncio
