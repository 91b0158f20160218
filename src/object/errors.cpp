// Raising, inspecting and chaining a thread's pending exception.
#include <cerrno>
#include <cstring>

#include "object/exception.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "object/protocols.h"

namespace imugi {

namespace {

// Makes `context` the __context__ of `exception`, first cutting any chain that would lead back to it.
void link_context(Exception& exception, Exception& context) {
  if (&exception == &context) return;
  Exception* slow = &context;
  bool slow_moves = false;
  for (Exception* step = &context; step->context; slow_moves = !slow_moves) {
    if (step->context.get() == &exception) {
      step->context = nullptr;
      break;
    }
    step = step->context.get();
    if (step == slow) break;  // The chain already had a cycle of its own.
    if (slow_moves) slow = slow->context.get();
  }
  exception.context = retain(context);
}

// Built-in exceptions are made without a check for recursion, which may be what is being reported.
Failure raise_instance_of(Thread& t, Type& type, Object* argument) {
  t.clear_error();
  Args args{&argument, argument != nullptr ? 1 : 0};
  if (type.is_class()) return t.raise(TRY(call_with(t, type, args)));
  Ref<> exception = TRY(type.slots.construct(t, type, args));
  TRY(exception->type->slots.init(t, *exception, args));
  return t.raise(std::move(exception));
}

}  // namespace

Failure Thread::raise(exc id) { return raise_instance_of(*this, type(id), nullptr); }
Failure Thread::raise_with(exc id, Object& argument) { return raise_instance_of(*this, type(id), &argument); }
Failure Thread::raise_with(Type& type, Object& argument) { return raise_instance_of(*this, type, &argument); }

Failure Thread::raise_formatted(exc id, const char* format, std::initializer_list<Piece> pieces) {
  return raise_formatted(type(id), format, pieces);
}

Failure Thread::raise_formatted(Type& type, const char* format, std::initializer_list<Piece> pieces) {
  Ref<Exception> replaced = take_error();  // A piece may point into it.
  return raise_with(type, *TRY(Str::format_pieces(*this, format, pieces)));
}

Failure Thread::raise(Ref<> exception) {
  if (!is<Exception>(*exception)) return raise(exc::TypeError, "exceptions must derive from BaseException");
  if (Exception* context = handled_exception()) link_context(exception->as<Exception>(), *context);
  return restore_error(exception.cast<Exception>());
}

Failure Thread::raise_no_memory() { return heap.is_limited() ? trip(Limit::Memory) : raise_memory_error(); }

Failure Thread::raise_memory_error() {
  Type& memory_error = type(exc::MemoryError);
  if (injected_exception.get() == &memory_error) injected_exception = nullptr;  // Compiled code had noticed too.
  Heap::Unlimited unlimited(heap);
  // If even this much cannot be had, the allocation comes back here and finds the spare in use.
  Ref<Exception> spare = std::move(interpreter.spare_memory_error);
  if (!spare) return {};
  Ref<Exception> fresh = allocate<Exception>(*this, memory_error).or_null();
  if (fresh) fresh->args = retain(singletons.empty_tuple);
  interpreter.spare_memory_error = retain(spare);
  return raise(fresh ? std::move(fresh) : std::move(spare));
}

// No code can see the exception, so its type is of no account. The first is kept for its traceback; if native code
// has dropped that one, it goes on from there.
Failure Thread::trip(Limit limit) {
  bool is_first_for_thread = tripped == Limit::None;
  if (is_first_for_thread) tripped = interpreter.request_stop(limit);
  request_poll();
  clear_error();
  Ref<Exception>& report = interpreter.stop_report;
  if (report && report->refcount == 1 && interpreter.stop_reporter == this) return restore_error(retain(report));
  Heap::Unlimited unlimited(heap);
  Failure failure = raise_memory_error();
  if (is_first_for_thread && !report) {
    report = retain(error_);
    interpreter.stop_reporter = this;
  }
  return failure;
}

Failure Thread::raise_os_error(int number, Object* filename, Object* other_filename) {
  if (number == EINTR) TRY(check_signals());
  clear_error();
  char buffer[128];
  const char* text = number == 0 ? "Error" : strerror_r(number, buffer, sizeof(buffer));
  Type& os_error = type(exc::OSError);
  if (filename == nullptr) return raise(TRY(call(*this, os_error, number, text)));
  if (other_filename == nullptr) return raise(TRY(call(*this, os_error, number, text, filename)));
  return raise(TRY(call(*this, os_error, number, text, filename, 0, other_filename)));
}

bool Thread::error_is(exc id) { return error_is(type(id)); }

bool Thread::error_is(Type& type) {
  return error_ != nullptr && tripped == Limit::None && error_->type->is_subtype_of(type);
}

bool Thread::catch_error(exc id) {
  if (!error_is(id)) return false;
  clear_error();
  return true;
}

Ref<Exception> Thread::take_error() { return adopt(std::exchange(error_, nullptr)); }

void Thread::clear_error() { take_error(); }

Failure Thread::restore_error(Ref<Exception> exception) {
  clear_error();
  error_ = exception.release();
  return {};
}

Failure Thread::chain_context(Ref<Exception> earlier) {
  if (error_ == nullptr) return restore_error(std::move(earlier));
  if (earlier) link_context(*error_, *earlier);
  return {};
}

Failure Thread::chain_cause(Ref<Exception> earlier) {
  if (error_ != nullptr && earlier) {
    error_->cause = retain(earlier);
    error_->suppress_context = true;
  }
  return chain_context(std::move(earlier));
}

void Thread::report_unraisable(Object* object, const char* where) {
  if (tripped == Limit::None) interpreter.hooks.report_unraisable(*this, object, where);
  clear_error();
}

Exception* Thread::handled_exception() const {
  for (const HandledException* level = handled; level != nullptr; level = level->outer) {
    if (level->value && !is_none(*level->value)) return &level->value->as<Exception>();
  }
  return nullptr;
}

Failure Recursion::overflow(Thread& t, const char* where) {
  return t.raise(exc::RecursionError, "maximum recursion depth exceeded{}", where);
}

int Traceback::line() {
  if (known_line == -1) known_line = frame->frame->code->line_at(last_instruction / 2);
  return known_line;
}

bool is_exception_class(Object& object) { return is<Type>(object) && object.as<Type>().kind == Kind::Exception; }

bool exception_matches(Object& exception, Object& expected) {
  if (auto* options = cast_if<Tuple>(expected)) {
    if (running_thread(expected).native_stack_is_low()) return false;
    for (Object* option : *options) {
      if (exception_matches(exception, *option)) return true;
    }
    return false;
  }
  Object& given = is<Exception>(exception) ? *exception.type : exception;
  if (is_exception_class(given) && is_exception_class(expected))
    return given.as<Type>().is_subtype_of(expected.as<Type>());
  return &given == &expected;
}

Result<Ref<Exception>> instantiate_exception(Thread& t, Object& type_or_instance, Object* value) {
  if (auto* instance = cast_if<Exception>(type_or_instance)) return retain(instance);
  if (!is_exception_class(type_or_instance))
    return t.raise(exc::TypeError, "exceptions must derive from BaseException");
  Type& type = type_or_instance.as<Type>();
  Args args;
  if (value != nullptr && !t.is_none(*value)) {
    if (value->type->is_subtype_of(type)) return retain(value->as<Exception>());
    args = is<Tuple>(*value) ? value->as<Tuple>().as_args() : Args{&value, 1};
  }
  Ref<> made = TRY(call_with(t, type, args));
  if (!is<Exception>(*made)) {
    return t.raise(exc::TypeError, "calling {} should have returned an instance of BaseException, not {}", Repr{type},
                   Repr{*made->type});
  }
  return made.cast<Exception>();
}

}  // namespace imugi
