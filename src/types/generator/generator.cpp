// The generator and coroutine types.
#include "types/generator/generator.h"

#include "object/exception.h"
#include "object/interpreter.h"
#include "types/generator/accessors.h"

namespace imugi {

namespace {

using State = Generator::State;

const char* kind_of(Thread& t, Generator& generator) {
  return generator.type == t.types.coroutine   ? "coroutine"
         : generator.type == t.types.generator ? "generator"
                                               : "async generator";
}

Generator* as_generator_or_coroutine(Thread& t, Object& object) {
  return object.type == t.types.generator || object.type == t.types.coroutine ? &object.as<Generator>() : nullptr;
}

Result<Ref<>> step(Thread& t, Generator& generator, Object* sent) {
  bool has_returned = false;
  Ref<> value = TRY(resume(t, generator, sent, has_returned));
  if (!has_returned) return value;
  return generator.type == t.types.async_generator ? t.raise(exc::StopAsyncIteration) : raise_stop_iteration(t, *value);
}

// While its delegate runs, a generator counts as running too. It then owns the frame, so nothing can change it.
template <class Action>
auto while_delegating(Generator& generator, Action&& action) {
  generator.state = State::Running;
  auto result = action();
  generator.state = State::Suspended;
  return result;
}

Result<void> close_generator(Thread& t, Generator& generator);

Result<void> close_delegate(Thread& t, Generator& generator, Object& delegate) {
  Recursion level(t);
  TRY(level.check());
  return while_delegating(generator, [&]() -> Result<void> {
    if (Generator* inner = as_generator_or_coroutine(t, delegate)) return close_generator(t, *inner);
    Ref<> close = find_attribute(t, delegate, "close").or_null();
    if (t.has_error()) t.report_unraisable(&delegate);
    if (close) TRY(call(t, *close));
    return {};
  });
}

Result<void> close_generator(Thread& t, Generator& generator) {
  if (generator.state == State::Finished) return {};
  // With no handler in its code, nothing could notice the GeneratorExit.
  Object* delegate = delegate_of(t, generator);
  if (generator.state != State::Running && delegate == nullptr && generator.code->exception_table->size == 0 &&
      !t.tracing) {
    generator.discard_frame();
    return {};
  }
  if (delegate == nullptr || !close_delegate(t, generator, *delegate).failed()) (void)t.raise(exc::GeneratorExit);
  bool has_returned = false;
  if (!resume(t, generator, nullptr, has_returned).or_null())
    return t.catch_error(exc::GeneratorExit) ? Result<void>() : Failure{};
  return has_returned ? Result<void>() : t.raise(exc::RuntimeError, "{} ignored GeneratorExit", kind_of(t, generator));
}

Result<Ref<>> throw_into_delegate(Thread& t, Generator& generator, Ref<> delegate, const Args& args,
                                  bool closes_delegate) {
  Recursion level(t);
  TRY(level.check());
  Generator* inner = as_generator_or_coroutine(t, *delegate);
  Ref<> method = inner == nullptr ? TRY(find_attribute(t, *delegate, "throw")) : nullptr;
  if (generator.state != State::Suspended || delegate_of(t, generator) != delegate.get())
    return throw_into(t, generator, args, closes_delegate);
  if (inner == nullptr && !method) return nullptr;
  Ref<> yielded = while_delegating(generator, [&] {
    // Linking the frame in lets the delegate's stack trace show it.
    Frame& frame = generator.frame();
    frame.caller = std::exchange(t.frame, &frame);
    Ref<> result =
        (inner != nullptr ? throw_into(t, *inner, args, closes_delegate) : call_with(t, *method, args)).or_null();
    t.frame = std::exchange(frame.caller, nullptr);
    return result;
  });
  if (yielded) return yielded;
  method = nullptr;
  Ref<> returned = take_return_value(t).or_null();
  // The __del__ of the method or of the StopIteration may have moved the generator on.
  generator.delegate_finished = returned && delegate_of(t, generator) == delegate.get();
  delegate = nullptr;  // The frame's reference is to be the last, so that the delegate dies as the frame moves on.
  return step(t, generator, returned.get());
}

Result<Ref<Exception>> thrown_exception(Thread& t, const Args& args) {
  Object* value = args.count > 1 && !t.is_none(args[1]) ? &args[1] : nullptr;
  Object* traceback = args.count > 2 && !t.is_none(args[2]) ? &args[2] : nullptr;
  if (traceback != nullptr && !is<Traceback>(*traceback))
    return t.raise(exc::TypeError, "throw() third argument must be a traceback object");
  if (is<Exception>(args[0]) && value != nullptr)
    return t.raise(exc::TypeError, "instance exception may not have a separate value");
  if (!is<Exception>(args[0]) && !is_exception_class(args[0])) {
    return t.raise(exc::TypeError, "exceptions must be classes or instances deriving from BaseException, not {}",
                   *args[0].type);
  }
  Ref<Exception> exception = instantiate_exception(t, args[0], value).or_null();
  if (!exception) exception = t.take_error();  // What its constructor raised is thrown instead.
  if (traceback != nullptr) exception->traceback = retain(traceback->as<Traceback>());
  return exception;
}

Result<Ref<>> throw_method(Thread& t, Generator& self, Rest arguments) {
  return throw_into(t, self, arguments.as_args());
}

Maybe generator_next(Thread& t, Generator& self) {
  if (self.state == State::Finished) return nullptr;
  if (self.state == State::Running) return t.raise(exc::ValueError, "generator already executing");
  Ref<> value = TRY(t.interpreter.hooks.resume_generator(t, self, t.singletons.none));
  if (self.state != State::Finished) return value;
  if (t.is_none(*value)) return nullptr;
  return raise_stop_iteration(t, *value);
}

Result<void> warn_never_awaited(Thread& t, Generator& coroutine) {
  Ref<> warnings = t.interpreter.finalizing ? nullptr : import_module(t, "warnings").or_null();
  t.clear_error();
  Ref<> describe = warnings ? TRY(find_attribute(t, *warnings, "_warn_unawaited_coroutine")) : nullptr;
  if (describe) {
    if (call(t, *describe, coroutine).or_null()) return {};
    if (t.error_is(exc::RuntimeWarning)) return Failure{};  // A filter has made the warning an error.
    t.report_unraisable(&coroutine);
  }
  return warn(t, exc::RuntimeWarning, "coroutine '{}' was never awaited", *coroutine.qualified_name);
}

// What coroutine.__await__() gives.
struct CoroutineWrapper : Object {
  static const TypeSpec spec;
  Field<Generator> coroutine;
  void edges(auto& visit) { visit(coroutine); }
};

Result<Ref<>> wrap_coroutine(Thread& t, Generator& self) {
  auto wrapper = TRY(allocate<CoroutineWrapper>(t));
  wrapper->coroutine = retain(self);
  return wrapper;
}

Result<Ref<>> wrapper_send(Thread& t, CoroutineWrapper& self, Object& value) { return send(t, *self.coroutine, value); }
Result<Ref<>> wrapper_next(Thread& t, CoroutineWrapper& self) { return send(t, *self.coroutine, *t.singletons.none); }
Result<Ref<>> wrapper_throw(Thread& t, CoroutineWrapper& self, Rest arguments) {
  return throw_method(t, *self.coroutine, arguments);
}
Result<void> wrapper_close(Thread& t, CoroutineWrapper& self) { return close_generator(t, *self.coroutine); }

constexpr Method kWrapperMethods[] = {
    method<wrapper_send>("send($self, value, /)", "Resume with this value, and return what is yielded next."),
    method<wrapper_throw>("throw($self, /, *args)",
                          "Raise an exception where it is suspended, and return what is yielded next."),
    method<wrapper_close>("close($self, /)", "End it by raising GeneratorExit where it is suspended."),
};

constinit const TypeSpec CoroutineWrapper::spec = {
    .name = "coroutine_wrapper",
    .layout = layout_of<CoroutineWrapper>(),
    .slots =
        [](Slots& s) {
          s.iter = return_self;
          s.next = slot<wrapper_next>;
        },
    .methods = kWrapperMethods,
};

constexpr Method kGeneratorMethods[] = {
    method<send>("send($self, value, /)", "Resume with this value, and return what is yielded next."),
    method<throw_method>("throw($self, /, *args)",
                         "Raise an exception where it is suspended, and return what is yielded next."),
    method<close_generator>("close($self, /)", "End it by raising GeneratorExit where it is suspended."),
};

namespace access = generator_access;

constexpr Accessor kGeneratorAccessors[] = {
    access::kName,
    access::kQualifiedName,
    getter<delegate_of>("gi_yieldfrom"),
    getter<access::is_running>("gi_running"),
    getter<access::frame>("gi_frame"),
    getter<access::is_suspended>("gi_suspended"),
    getter<access::code>("gi_code"),
};

constexpr Accessor kCoroutineAccessors[] = {
    access::kName,
    access::kQualifiedName,
    getter<delegate_of>("cr_await"),
    getter<access::is_running>("cr_running"),
    getter<access::frame>("cr_frame"),
    getter<access::is_suspended>("cr_suspended"),
    getter<access::code>("cr_code"),
    member<&Generator::origin_or_finalizer>("cr_origin"),
};

}  // namespace

Result<Ref<>> resume(Thread& t, Generator& generator, Object* sent, bool& has_returned) {
  if (generator.state == State::Running) return t.raise(exc::ValueError, "{} already executing", kind_of(t, generator));
  if (generator.state == State::Finished) {
    if (generator.type == t.types.coroutine)
      return t.raise(exc::RuntimeError, "cannot reuse already awaited coroutine");
    if (sent == nullptr) return Failure{};
    has_returned = true;
    return t.none();
  }
  if (sent == nullptr) {
    if (generator.handled.value && is<Exception>(*generator.handled.value)) {
      (void)t.chain_context(retain(generator.handled.value->as<Exception>()));
    }
  } else if (generator.state == State::Created && !t.is_none(*sent)) {
    return t.raise(exc::TypeError, "can't send non-None value to a just-started {}", kind_of(t, generator));
  }
  Result<Ref<>> value = t.interpreter.hooks.resume_generator(t, generator, sent);
  has_returned = generator.state == State::Finished;
  return value;
}

Result<Ref<>> send(Thread& t, Generator& generator, Object& value) { return step(t, generator, &value); }

Result<Ref<>> throw_into(Thread& t, Generator& generator, const Args& args, bool closes_delegate) {
  TRY(check_argument_count(t, "throw", args.count, 1, 3));
  if (Ref<> delegate = retain(delegate_of(t, generator))) {
    if (closes_delegate && exception_matches(args[0], t.type(exc::GeneratorExit))) {
      bool is_closed = !close_delegate(t, generator, *delegate).failed();
      delegate = nullptr;
      if (!is_closed) return step(t, generator, nullptr);
    } else if (Ref<> yielded = TRY(throw_into_delegate(t, generator, std::move(delegate), args, closes_delegate))) {
      return yielded;
    }
  }
  (void)t.restore_error(TRY(thrown_exception(t, args)));
  return step(t, generator, nullptr);
}

Object* delegate_of(Thread& t, Generator& generator) {
  return generator.state == State::Suspended ? t.interpreter.hooks.delegate_of(generator.frame()) : nullptr;
}

Result<Ref<>> take_return_value(Thread& t) {
  if (!t.has_error()) return t.none();
  if (!t.error_is(exc::StopIteration)) return Failure{};
  return t.or_none(t.take_error()->as<StopIterationException>().value.get());
}

Failure raise_stop_iteration(Thread& t, Object& value) {
  return t.is_none(value) ? t.raise(exc::StopIteration) : t.raise_with(exc::StopIteration, value);
}

Result<Ref<>> awaitable_iterator(Thread& t, Object& awaitable) {
  auto is_coroutine = [&](Object& object) {
    return object.type == t.types.coroutine ||
           (object.type == t.types.generator &&
            (object.as<Generator>().code->flags & code_flag::kIterableCoroutine) != 0);
  };
  if (is_coroutine(awaitable)) return retain(awaitable);
  if (awaitable.type->slots.await == nullptr)
    return t.raise(exc::TypeError, "object {} can't be used in 'await' expression", *awaitable.type);
  Ref<> iterator = TRY(awaitable.type->slots.await(t, awaitable));
  if (is_coroutine(*iterator)) return t.raise(exc::TypeError, "__await__() returned a coroutine");
  if (!is_iterator(*iterator))
    return t.raise(exc::TypeError, "__await__() returned non-iterator of type '{}'", *iterator->type);
  return iterator;
}

void finalize_generator(Thread& t, Generator& generator) {
  if (generator.state == State::Finished) return;
  if (generator.type == t.types.async_generator && generator.origin_or_finalizer && !generator.is_closed) {
    call(t, *generator.origin_or_finalizer, generator).or_null();
  } else if (generator.type == t.types.coroutine && generator.state == State::Created) {
    (void)warn_never_awaited(t, generator);
  } else {
    (void)close_generator(t, generator);
  }
}

namespace generator_access {

Result<Ref<Str>> repr(Thread& t, Generator& self) {
  return Str::format(t, "<{} object {} at {}>", *self.type, *self.qualified_name, static_cast<const void*>(&self));
}

Result<void> set_name(Thread& t, Generator& self, Object* value) {
  if (value == nullptr || !is<Str>(*value)) return t.raise(exc::TypeError, "__name__ must be set to a string object");
  self.name = retain(value->as<Str>());
  return {};
}

Result<void> set_qualified_name(Thread& t, Generator& self, Object* value) {
  if (value == nullptr || !is<Str>(*value))
    return t.raise(exc::TypeError, "__qualname__ must be set to a string object");
  self.qualified_name = retain(value->as<Str>());
  return {};
}

Result<FrameObject*> frame(Thread& t, Generator& self) {
  return self.state == State::Finished ? nullptr : frame_object(t, self.frame());
}

}  // namespace generator_access

constinit const TypeSpec kGeneratorSpec = {
    .name = "generator",
    .layout = layout_of<Generator>(),
    .slots =
        [](Slots& s) {
          s.repr = slot<access::repr>;
          s.iter = return_self;
          s.next = slot<generator_next>;
          s.finalize = slot<finalize_generator>;
        },
    .methods = kGeneratorMethods,
    .accessors = kGeneratorAccessors,
};

constinit const TypeSpec kCoroutineSpec = {
    .name = "coroutine",
    .layout = layout_of<Generator>(),
    .slots =
        [](Slots& s) {
          s.repr = slot<access::repr>;
          s.await = slot<wrap_coroutine>;
          s.finalize = slot<finalize_generator>;
        },
    .methods = kGeneratorMethods,
    .accessors = kCoroutineAccessors,
};

}  // namespace imugi
