// Calls of native code, and of the few built-ins that need no call at all.
#pragma once

#include "bind/bind.h"
#include "interp/handlers/call_operands.h"
#include "object/iterators.h"

namespace imugi {

IMUGI_INLINE Step call_anything(auto& m) {
  CallOperands call(m);
  return call.natively([&](const Args& args) INLINE_LAMBDA { return call_with(m.t, *call.callee, args); });
}

HANDLER(CallOther) {
  Object& callee = *CallOperands(m).callee;
  GUARD(callee.type != m.t.types.function && !is_bound_python_function(m.t, callee) &&
        python_initializer(m.t, callee) == nullptr);
  return call_anything(m);
}

HANDLER(CallNative) {
  CallOperands call(m);
  GUARD(call.callee->type == m.t.types.native_function);
  auto& function = call.callee->template as<NativeFunction>();
  return call.natively([&](const Args& args)
                           INLINE_LAMBDA { return invoke(m.t, *function.method, function.self.get(), args); });
}

HANDLER(CallNativeMethod) {
  CallOperands call(m);
  GUARD(call.callee->type == m.t.types.method_descriptor && call.count > 0);
  auto& descriptor = call.callee->template as<Descriptor>();
  GUARD(call[0]->type->is_subtype_of(*descriptor.owner));
  return call.natively([&](const Args& args)
                           INLINE_LAMBDA { return invoke(m.t, *descriptor.method, &args[0], args.without_first()); });
}

// Calls a method that takes_directly() its arguments. With kSelves = 1 the first operand is its receiver.
template <size_t kSelves, size_t kArguments>
IMUGI_INLINE Step call_directly(const auto& call, const Method& method, Object* bound_self) {
  auto& m = call.m;
  GUARD(method.takes_directly(kArguments));
  Object* values[kSelves + Method::kShortArity];
  unrolled(kSelves + kArguments, [&](size_t i) INLINE_LAMBDA { values[i] = m.own_listed(call.listed[i]); });
  if (method.arity != kArguments) method.add_defaults(m.t, values + kSelves, kArguments);
  m.save_ip();
  Object* result = raw(method.thunk(m.t, kSelves != 0 ? values[0] : bound_self, values + kSelves, method));
  if (call.owns_callee) decref(call.callee);
  unrolled(kSelves + kArguments, [&](size_t i) INLINE_LAMBDA { decref(values[i]); });
  return call.give_and_poll(result, 2);
}

template <size_t kArguments>
IMUGI_INLINE Step call_short_function(auto& m) {
  CallOperands call(m);
  GUARD(call.callee->type == m.t.types.native_function && call.count == kArguments);
  auto& function = call.callee->template as<NativeFunction>();
  return call_directly<0, kArguments>(call, *function.method, function.self.get());
}

template <size_t kArguments>
IMUGI_INLINE Step call_short_method(auto& m) {
  CallOperands call(m);
  GUARD(call.callee->type == m.t.types.method_descriptor && call.count == kArguments + 1);
  auto& descriptor = call.callee->template as<Descriptor>();
  GUARD(call[0]->type == descriptor.owner.get());
  return call_directly<1, kArguments>(call, *descriptor.method, nullptr);
}

HANDLER(CallNative1) { return call_short_function<1>(m); }
HANDLER(CallNative2) { return call_short_function<2>(m); }
HANDLER(CallNativeMethod0) { return call_short_method<0>(m); }
HANDLER(CallNativeMethod1) { return call_short_method<1>(m); }
HANDLER(CallNativeMethod2) { return call_short_method<2>(m); }

HANDLER(CallType) {
  CallOperands call(m);
  GUARD(call.callee == m.t.types.type && call.count == 1);
  return call.finish(shared(call[0]->type));
}

// range(...), together with the GetIter that follows, and without the range object.
HANDLER(CallRange) {
  CallOperands call(m);
  GUARD(call.callee == m.t.types.range && call.count - 1 < 3);
  int64_t given[3] = {0, 0, 1};
  bool are_small = true;
  unrolled(call.count, [&](size_t i) INLINE_LAMBDA {
    Object* bound = call[i];
    are_small = are_small && bound->type == m.t.types.integer && bound->as<Int>().is_compact();
    if (are_small && i < 3) given[i] = bound->as<Int>().compact_value();
  });
  int64_t start = call.count == 1 ? 0 : given[0], stop = call.count == 1 ? given[0] : given[1], step = given[2];
  if (UNLIKELY(!are_small || step == 0)) return Step::CallAnything;
  auto* iterator = static_cast<RangeIterator*>(raw(allocate_leaf<RangeIterator>(m.t, *m.t.types.range_iterator)));
  call.release_callee();
  call.release_arguments();
  if (UNLIKELY(iterator == nullptr)) return Step::Error;
  iterator->next = start;
  iterator->step = step;
  iterator->remaining =
      std::max<int64_t>(step == 1 ? stop - start : (stop - start + step + (step < 0 ? 1 : -1)) / step, 0);
  m.ip += m.ip->width;
  return m.give(iterator);
}

// As in CPython, these three do not poll. The interpreter keeps their callees alive.
HANDLER(CallLen) {
  CallOperands call(m);
  GUARD(call.callee == m.t.interpreter.builtin_len && call.count == 1);
  call.callee->refcount -= call.owns_callee ? 1 : 0;
  Object* sized = call[0];
  Kind kind = sized->type->exact_kind;
  m.save_ip();
  Result<Size> size =
      LIKELY(kind >= Kind::Str && kind <= Kind::Set) ? sized->as<VarObject>().size : length(m.t, *sized);
  Object* result = UNLIKELY(size.failed()) ? nullptr : raw(Int::make(m.t, size.take()));
  if ((*call.listed & I::kListedFlag) != 0) decref(sized);
  return m.give_unless_null(result, 2);
}

HANDLER(CallIsInstance) {
  CallOperands call(m);
  GUARD(call.callee == m.t.interpreter.builtin_isinstance && call.count == 2);
  call.callee->refcount -= call.owns_callee ? 1 : 0;
  m.save_ip();
  Result<bool> answer = call[0]->type == call[1] ? Result<bool>(true) : is_instance(m.t, *call[0], *call[1]);
  call.release_arguments();
  return UNLIKELY(answer.failed()) ? Step::Error : m.give(m.boolean(answer.take()), 2);
}

HANDLER(CallAppend) {
  CallOperands call(m);
  GUARD(call.callee == m.t.interpreter.list_append && call.count == 2 && call[0]->type == m.t.types.list);
  call.callee->refcount -= call.owns_callee ? 1 : 0;
  m.save_ip();
  Object* list = call[0];
  Result<void> appended = list->as<List>().append(m.t, adopt(m.own_listed(call.listed[1])));
  if ((*call.listed & I::kListedFlag) != 0) decref(list);
  if (UNLIKELY(appended.failed())) return Step::Error;
  if (LIKELY(m.ip[2].is(Op::Release) && m.ip[2].a == m.ip->dst)) return m.next(3);
  return m.give(shared(m.t.singletons.none), 2);
}

}  // namespace imugi
