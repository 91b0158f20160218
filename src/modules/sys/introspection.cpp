// What sys shows of running code: frames, handled exceptions, tracing, and the sizes of objects.
#include "modules/sys/sys.h"
#include "object/exception.h"
#include "object/frame.h"
#include "object/interpreter.h"

namespace imugi {
namespace {

Result<FrameObject*> get_frame(Thread& t, int depth) {
  Frame* frame = current_frame(t);
  for (; frame != nullptr && depth > 0; --depth) frame = visible_frame(frame->caller);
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

template <Ref<> Thread::*kTracer>
Result<void> set_tracer(Thread& t, Object& function) {
  TRY(audit(t, kTracer == &Thread::trace_function ? Literal("sys.settrace") : Literal("sys.setprofile")));
  Ref<> previous = std::exchange(t.*kTracer, t.is_none(function) ? nullptr : retain(function));
  t.tracing_changed();
  return {};
}

template <Ref<> Thread::*kTracer>
Object* get_tracer(Thread& t) {
  return (t.*kTracer).get();
}

Result<Ref<>> call_tracing(Thread& t, Object& function, Tuple& arguments) {
  int depth = std::exchange(t.tracer_depth, 0);
  t.tracing_changed();
  Result<Ref<>> result = call_with(t, function, arguments.as_args());
  t.tracer_depth = depth;
  t.tracing_changed();
  return result;
}

Size reference_count(Thread&, Object& object) { return object.refcount; }
size_t allocated_blocks(Thread& t) { return t.heap.count_blocks(); }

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
    function<get_frame>("_getframe(depth=0, /)"),
    function<exception_info>("exc_info()"),
    function<current_exception>("exception()"),
    function<by_thread<true>>("_current_frames()"),
    function<by_thread<false>>("_current_exceptions()"),
    function<set_tracer<&Thread::trace_function>>("settrace(function, /)"),
    function<get_tracer<&Thread::trace_function>>("gettrace()"),
    function<set_tracer<&Thread::profile_function>>("setprofile(function, /)"),
    function<get_tracer<&Thread::profile_function>>("getprofile()"),
    function<call_tracing>("call_tracing(func, args, /)"),
    function<reference_count>("getrefcount(object, /)"),
    function<allocated_blocks>("getallocatedblocks()"),
    function<size_of>("getsizeof(object, default=?)"),
};

}  // namespace

Result<void> add_sys_introspection(Thread& t, Module& module) {
  return module.add_functions(t, kIntrospectionFunctions);
}

}  // namespace imugi
