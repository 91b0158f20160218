// Asynchronous generators, and the awaitables that their methods return.
#include "object/exception.h"
#include "types/generator/accessors.h"
#include "types/generic_alias.h"

namespace imugi {

namespace {

struct AsyncYield : Object {
  static const TypeSpec spec;
  Field<> value;
  void edges(auto& visit) { visit(value); }
};

constinit const TypeSpec AsyncYield::spec = {.name = "async_generator_wrapped_value",
                                             .layout = layout_of<AsyncYield>()};

// One asend(), athrow() or aclose() in progress.
struct AsyncStep : Object {
  enum class Phase : uint8_t { New, Running, Done };
  Field<Generator> generator;
  Field<> payload;  // The value to send, or throw()'s arguments; null for aclose().
  Phase phase = Phase::New;
  void edges(auto& visit) { visit(generator, payload); }
};
using Phase = AsyncStep::Phase;

bool has_ended(Thread& t) { return t.error_is(exc::StopAsyncIteration) || t.error_is(exc::GeneratorExit); }

// What the generator awaits passes through; what it yields ends the step.
Result<Ref<>> unwrap(Thread& t, AsyncStep& step, Result<Ref<>> outcome) {
  Ref<> value = outcome.or_null();
  if (value && !is_exact<AsyncYield>(*value)) return value;
  step.phase = Phase::Done;
  step.generator->is_running_async = false;
  if (value) return raise_stop_iteration(t, *value->as<AsyncYield>().value);
  if (has_ended(t)) step.generator->is_closed = true;
  return Failure{};
}

Result<Ref<>> unwrap_closing(Thread& t, AsyncStep& step, Result<Ref<>> outcome) {
  Ref<> value = outcome.or_null();
  if (value && !is_exact<AsyncYield>(*value)) return value;
  step.phase = Phase::Done;
  step.generator->is_running_async = false;
  if (value) return t.raise(exc::RuntimeError, "async generator ignored GeneratorExit");
  return has_ended(t) ? t.raise(exc::StopIteration) : Failure{};
}

Result<Ref<>> asend_send(Thread& t, AsyncStep& self, Object& value) {
  if (self.phase == Phase::Done) return t.raise(exc::RuntimeError, "cannot reuse already awaited __anext__()/asend()");
  bool is_new = self.phase == Phase::New;
  if (is_new && self.generator->is_running_async)
    return t.raise(exc::RuntimeError, "asynchronous generator is already running");
  self.phase = Phase::Running;
  self.generator->is_running_async = true;
  return unwrap(t, self, send(t, *self.generator, is_new && t.is_none(value) ? *self.payload : value));
}

Result<Ref<>> asend_throw(Thread& t, AsyncStep& self, Rest arguments) {
  if (self.phase == Phase::Done) return t.raise(exc::RuntimeError, "cannot reuse already awaited __anext__()/asend()");
  return unwrap(t, self, throw_into(t, *self.generator, arguments.as_args()));
}

Result<Ref<>> finish_throwing(Thread& t, AsyncStep& self, Result<Ref<>> outcome) {
  return self.payload ? unwrap(t, self, outcome) : unwrap_closing(t, self, outcome);
}

Result<Ref<>> athrow_send(Thread& t, AsyncStep& self, Object& value) {
  Generator& generator = *self.generator;
  if (self.phase == Phase::Done) return t.raise(exc::RuntimeError, "cannot reuse already awaited aclose()/athrow()");
  if (generator.state == Generator::State::Finished) {
    self.phase = Phase::Done;
    return t.raise(exc::StopIteration);
  }
  if (self.phase == Phase::Running) return finish_throwing(t, self, send(t, generator, value));
  if (generator.is_running_async || generator.is_closed) {
    self.phase = Phase::Done;
    if (!generator.is_running_async) return t.raise(exc::StopAsyncIteration);
    return t.raise(exc::RuntimeError, "{}(): asynchronous generator is already running",
                   self.payload ? "athrow" : "aclose");
  }
  if (!t.is_none(value)) return t.raise(exc::RuntimeError, "can't send non-None value to a just-started coroutine");
  if (self.payload) TRY(check_argument_count(t, "athrow", self.payload->as<Tuple>().size, 1, 3));
  self.phase = Phase::Running;
  generator.is_running_async = true;
  if (!self.payload) generator.is_closed = true;
  Object* exit = &t.type(exc::GeneratorExit);
  return finish_throwing(
      t, self, throw_into(t, generator, self.payload ? self.payload->as<Tuple>().as_args() : Args{&exit, 1}, false));
}

Result<Ref<>> athrow_throw(Thread& t, AsyncStep& self, Rest arguments) {
  if (self.phase == Phase::Done) return t.raise(exc::RuntimeError, "cannot reuse already awaited aclose()/athrow()");
  return finish_throwing(t, self, throw_into(t, *self.generator, arguments.as_args()));
}

void close_step(Thread&, AsyncStep& self) { self.phase = Phase::Done; }

template <auto Send>
Result<Ref<>> send_none(Thread& t, AsyncStep& self) {
  return Send(t, self, *t.singletons.none);
}

template <auto Send, auto Throw>
constexpr Method kStepMethods[] = {
    method<Send>("send($self, value, /)"),
    method<Throw>("throw($self, /, *args)"),
    method<close_step>("close($self, /)"),
};

template <auto Send>
void step_slots(Slots& s) {
  s.await = s.iter = return_self;
  s.next = slot<send_none<Send>>;
}

constexpr TypeSpec kSendStepSpec = {.name = "async_generator_asend",
                                    .layout = layout_of<AsyncStep>(),
                                    .slots = step_slots<asend_send>,
                                    .methods = kStepMethods<asend_send, asend_throw>};
constexpr TypeSpec kThrowStepSpec = {.name = "async_generator_athrow",
                                     .layout = layout_of<AsyncStep>(),
                                     .slots = step_slots<athrow_send>,
                                     .methods = kStepMethods<athrow_send, athrow_throw>};

Result<Ref<>> start_step(Thread& t, Generator& generator, const TypeSpec& spec, Object* payload) {
  if (!std::exchange(generator.hooks_started, true)) {
    generator.origin_or_finalizer = retain(t.async_generator_finalizer);
    if (Ref<> hook = retain(t.async_generator_first_iteration)) TRY(call(t, *hook, generator));
  }
  auto step = TRY(allocate<AsyncStep>(t, t.type(spec)));
  step->generator = retain(generator);
  step->payload = retain(payload);
  return step;
}

Result<Ref<>> asend(Thread& t, Generator& self, Object& value) { return start_step(t, self, kSendStepSpec, &value); }
Result<Ref<>> anext(Thread& t, Generator& self) { return asend(t, self, *t.singletons.none); }
Result<Ref<>> aclose(Thread& t, Generator& self) { return start_step(t, self, kThrowStepSpec, nullptr); }
Result<Ref<>> athrow(Thread& t, Generator& self, Rest arguments) {
  return start_step(t, self, kThrowStepSpec, TRY(Tuple::from_items(t, arguments)).get());
}

constexpr Method kAsyncGeneratorMethods[] = {
    method<asend>("asend($self, value, /)", "Return an awaitable that resumes the generator with this value."),
    method<athrow>("athrow($self, /, *args)", "Return an awaitable that raises an exception inside the generator."),
    method<aclose>("aclose($self, /)", "Return an awaitable that ends the generator with GeneratorExit."),
    kClassGetItem,
};

constexpr Accessor kAsyncGeneratorAccessors[] = {
    generator_access::kName,
    generator_access::kQualifiedName,
    getter<delegate_of>("ag_await"),
    getter<generator_access::frame>("ag_frame"),
    getter<generator_access::code>("ag_code"),
    member<&Generator::is_running_async>("ag_running"),
};

}  // namespace

Result<Ref<>> wrap_async_yield(Thread& t, Object& value) {
  auto wrapped = TRY(allocate<AsyncYield>(t));
  wrapped->value = retain(value);
  return wrapped;
}

constinit const TypeSpec kAsyncGeneratorSpec = {
    .name = "async_generator",
    .layout = layout_of<Generator>(),
    .slots =
        [](Slots& s) {
          s.repr = slot<generator_access::repr>;
          s.async_iter = return_self;
          s.async_next = slot<anext>;
          s.finalize = slot<finalize_generator>;
        },
    .methods = kAsyncGeneratorMethods,
    .accessors = kAsyncGeneratorAccessors,
};

}  // namespace imugi
