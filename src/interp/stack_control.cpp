// Stack instructions for `try`, `with`, `await` and `async for`.
#include "interp/general.h"
#include "interp/stack_ops.h"
#include "object/exception.h"
#include "object/list.h"
#include "object/protocols.h"
#include "types/exceptions/exceptions.h"
#include "types/generator/generator.h"

namespace imugi {

namespace {

std::span<Object* const> caught_classes(Field<>* top) {
  return is<Tuple>(*top[-1]) ? top[-1]->as<Tuple>().span() : values_below(top, 1);
}

Result<void> check_catchable(Thread& t, Field<>* top) {
  for (Object* cls : caught_classes(top)) {
    if (!is_exception_class(*cls))
      return t.raise(exc::TypeError, "catching classes that do not inherit from BaseException is not allowed");
  }
  return {};
}

Result<void> set_handled(Thread& t, Object& exception) {
  if (!is<Exception>(exception) && !t.is_none(exception)) return raise_bad_operand(t);
  t.handled->value = retain(exception);
  return {};
}

Result<void> enter_context(Thread& t, Field<>* top, Literal enter_name, Literal exit_name, const char* kind) {
  Ref<> enter = TRY(find_special(t, *top[-1], enter_name));
  if (!enter)
    return t.raise(exc::TypeError, "'{}' object does not support the {}context manager protocol", *top[-1]->type, kind);
  Ref<> exit = TRY(find_special(t, *top[-1], exit_name));
  if (!exit) {
    return t.raise(exc::TypeError, "'{}' object does not support the {}context manager protocol (missed {} method)",
                   *top[-1]->type, kind, exit_name.text);
  }
  top[-1] = std::move(exit);
  return push(top, TRY(call(t, *enter)));
}

}  // namespace

STACK_OPERATION(LoadAssertionError) { return push(top, retain(t.type(exc::AssertionError))); }

STACK_OPERATION(PushExcInfo) {
  Ref<> previous = t.or_none(t.handled->value.get());
  TRY(set_handled(t, *top[-1]));
  TRY(push(top, top[-1].take()));
  top[-1] = std::move(previous);
  return {};
}

STACK_OPERATION(PopExcept) {
  TRY(set_handled(t, *top[-1]));
  return pop(top, 1);
}

STACK_OPERATION(CheckExcMatch) {
  TRY(check_catchable(t, top));
  return replace(top, 1, t.boolean(exception_matches(*top[-2], *top[-1])));
}

STACK_OPERATION(CheckEgMatch) {
  TRY(check_catchable(t, top));
  for (Object* cls : caught_classes(top)) {
    if (cls->as<Type>().is_subtype_of(t.type(exc::BaseExceptionGroup))) {
      return t.raise(exc::TypeError, "catching ExceptionGroups with except* is not allowed. Use except instead.");
    }
  }
  ExceptionSplit split = TRY(match_exception_group(t, *top[-2], *top[-1]));
  if (!t.is_none(*split.match)) {
    TRY(set_handled(t, *split.match));
    top[-2] = std::move(split.rest);
  }
  return replace(top, 1, std::move(split.match));
}

STACK_OPERATION(PrepReraiseStar) {
  if (!is<List>(*top[-1]) || !is<Exception>(*top[-2])) return raise_bad_operand(t);
  return replace(top, 2, TRY(prepare_reraise_star(t, *top[-2], top[-1]->as<List>())));
}

STACK_OPERATION(BeforeWith) { return enter_context(t, top, "__enter__", "__exit__", ""); }

STACK_OPERATION(BeforeAsyncWith) { return enter_context(t, top, "__aenter__", "__aexit__", "asynchronous "); }

STACK_OPERATION(WithExceptStart) {
  auto* exception = cast_if<Exception>(*top[-1]);
  if (exception == nullptr) return raise_bad_operand(t);
  return push(top, TRY(call(t, *top[-4], exception->type, exception, exception->traceback)));
}

STACK_OPERATION(GetYieldFromIter) {
  if (top[-1]->type != t.types.coroutine) return replace(top, 1, TRY(get_iterator(t, *top[-1])));
  if ((frame.code->flags & (code_flag::kCoroutine | code_flag::kIterableCoroutine)) != 0) return {};
  return t.raise(exc::TypeError, "cannot 'yield from' a coroutine object in a non-coroutine generator");
}

STACK_OPERATION(GetAwaitable) {
  Type& type = *top[-1]->type;
  if (argument != 0 && type.slots.await == nullptr && &type != t.types.generator) {
    return t.raise(exc::TypeError, "'async with' received an object from {} that does not implement __await__: {}",
                   argument == 1 ? "__aenter__" : "__aexit__", type);
  }
  Ref<> iterator = TRY(awaitable_iterator(t, *top[-1]));
  if (iterator->type == t.types.coroutine && delegate_of(t, iterator->as<Generator>()) != nullptr) {
    return t.raise(exc::RuntimeError, "coroutine is being awaited already");
  }
  return replace(top, 1, std::move(iterator));
}

STACK_OPERATION(GetAiter) {
  Type& type = *top[-1]->type;
  if (type.slots.async_iter == nullptr)
    return t.raise(exc::TypeError, "'async for' requires an object with __aiter__ method, got {}", type);
  Ref<> iterator = TRY(type.slots.async_iter(t, *top[-1]));
  if (iterator->type->slots.async_next == nullptr) {
    return t.raise(exc::TypeError,
                   "'async for' received an object from __aiter__ that does not implement __anext__: {}",
                   *iterator->type);
  }
  return replace(top, 1, std::move(iterator));
}

STACK_OPERATION(GetAnext) {
  Type& type = *top[-1]->type;
  if (type.slots.async_next == nullptr)
    return t.raise(exc::TypeError, "'async for' requires an iterator with __anext__ method, got {}", type);
  Ref<> next = TRY(type.slots.async_next(t, *top[-1]));
  if (Ref<> iterator = awaitable_iterator(t, *next).or_null()) return push(top, std::move(iterator));
  Ref<Exception> cause = t.take_error();
  (void)t.raise(exc::TypeError, "'async for' received an invalid object from __anext__: {}", *next->type);
  return t.chain_cause(std::move(cause));
}

STACK_OPERATION(AsyncGenWrap) { return replace(top, 1, TRY(wrap_async_yield(t, *top[-1]))); }

}  // namespace imugi
