// What sys shows of running code: frames, handled exceptions, tracing, and the sizes of objects.
#include "modules/sys/sys.h"
#include "object/exception.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "object/jit.h"

namespace imugi {
namespace {

Result<FrameObject*> get_frame(Thread& t, int depth) {
  Frame* frame = current_frame(t);
  for (; frame != nullptr && depth > 0; --depth) frame = visible_caller(*frame);
  if (frame == nullptr) return t.raise(exc::ValueError, "call stack is not deep enough");
  FrameObject* object = TRY(frame_object(t, *frame));
  TRY(audit(t, "sys._getframe", object));
  return object;
}

Result<Ref<Tuple>> exception_triple(Thread& t, Exception* exception) {
  if (exception == nullptr) return tuple_of(t, nullptr, nullptr, nullptr);
  return tuple_of(t, exception->type, exception, exception->traceback);
}

Result<Ref<Tuple>> exception_info(Thread& t) { return exception_triple(t, t.handled_exception()); }
Exception* current_exception(Thread& t) { return t.handled_exception(); }

template <bool kFrames>
Result<Ref<Dict>> by_thread(Thread& t) {
  TRY(audit(t, kFrames ? Literal("sys._current_frames") : Literal("sys._current_exceptions")));
  Ref<Dict> result = TRY(Dict::make(t));
  for (Thread* thread = t.interpreter.threads; thread != nullptr; thread = thread->next_thread) {
    Frame* frame = current_frame(*thread);
    if (frame == nullptr) continue;
    Ref<> value =
        kFrames ? Ref<>(retain(TRY(frame_object(t, *frame)))) : TRY(exception_triple(t, thread->handled_exception()));
    TRY(result->set(t, *TRY(Int::make_unsigned(t, thread->id)), std::move(value)));
  }
  return result;
}

// The thread that is releasing its former function, whose __del__ may not install yet another.
template <Ref<> Thread::*kTracer>
struct TracerChange {
  Thread* releasing = nullptr;
};

template <Ref<> Thread::*kTracer>
Result<void> set_tracer(Thread& t, Object& function) {
  constexpr bool kIsTrace = kTracer == &Thread::trace_function;
  Thread*& releasing = t.state<TracerChange<kTracer>>().releasing;
  if (releasing == &t) {
    return t.raise(exc::RuntimeError, "Cannot install a {0} function while another {0} function is being installed",
                   kIsTrace ? "trace" : "profile");
  }
  TRY(audit(t, kIsTrace ? Literal("sys.settrace") : Literal("sys.setprofile")));
  Ref<> previous = std::move(t.*kTracer);
  t.tracing_changed();
  releasing = &t;
  previous = nullptr;
  releasing = nullptr;
  t.*kTracer = t.is_none(function) ? nullptr : retain(function);
  if (t.*kTracer) reveal_everything(t);
  t.tracing_changed();
  return {};
}

template <Ref<> Thread::*kTracer>
Object* get_tracer(Thread& t) {
  return (t.*kTracer).get();
}

Result<Ref<>> call_tracing(Thread& t, Object& function, Tuple& arguments) {
  reveal_everything(t);
  int depth = std::exchange(t.tracer_depth, 0);
  t.tracing_changed();
  Result<Ref<>> result = call_with(t, function, arguments.as_args());
  t.tracer_depth = depth;
  t.tracing_changed();
  return result;
}

Size reference_count(Thread& t, Object& object) {
  reveal_everything(t);
  return object.refcount;
}

size_t allocated_blocks(Thread& t) {
  reveal_everything(t);
  return t.heap.count_blocks();
}

Result<Size> measured_size(Thread& t, Object& object) {
  Ref<> method = TRY(find_special(t, object, "__sizeof__"));
  if (!method) return t.raise(exc::TypeError, "Type {} doesn't define __sizeof__", *object.type);
  Ref<> result = TRY(call(t, *method));
  if (!is<Int>(*result)) return t.raise(exc::TypeError, "an integer is required");
  Size size = TRY(to_size(t, *result));
  if (size < 0) return t.raise(exc::ValueError, "__sizeof__() should return >= 0");
  return size;
}

Result<Ref<>> size_of(Thread& t, Object& object, Object* fallback) {
  Result<Size> size = measured_size(t, object);
  if (size.failed() && fallback != nullptr && t.catch_error(exc::TypeError)) return retain(fallback);
  return Int::make_unsigned(t, static_cast<uint64_t>(TRY(size)) + object.type->prefix_size);
}

constexpr Method kIntrospectionFunctions[] = {
    function<get_frame>("_getframe(depth=0, /)", "Return the frame that is this many calls above the caller's."),
    function<exception_info>("exc_info()", "Return (type, value, traceback) of the exception being handled."),
    function<current_exception>("exception()", "Return the exception being handled, or None."),
    function<by_thread<true>>("_current_frames()"),
    function<by_thread<false>>("_current_exceptions()"),
    function<set_tracer<&Thread::trace_function>>(
        "settrace(function, /)", "Set the function that hears of this thread's calls, lines and exceptions."),
    function<get_tracer<&Thread::trace_function>>("gettrace()", "Return this thread's trace function, or None."),
    function<set_tracer<&Thread::profile_function>>("setprofile(function, /)",
                                                    "Set the function that hears of this thread's calls and returns."),
    function<get_tracer<&Thread::profile_function>>("getprofile()", "Return this thread's profile function, or None."),
    function<call_tracing>("call_tracing(func, args, /)",
                           "Call a function with tracing on, from inside a trace function."),
    function<reference_count>("getrefcount(object, /)",
                              "Count the references to an object, this call's argument included."),
    function<allocated_blocks>("getallocatedblocks()", "Count the heap's blocks that are in use."),
    function<size_of>("getsizeof(object, default=?)",
                      "Return the bytes that an object takes, without what it refers to."),
};

}  // namespace

Result<void> add_sys_introspection(Thread& t, Module& module) {
  return module.add_functions(t, kIntrospectionFunctions);
}

}  // namespace imugi
