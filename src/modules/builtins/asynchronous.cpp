// aiter() and anext().
#include "modules/builtins/builtins.h"
#include "object/code.h"
#include "object/generator.h"
#include "types/sequence.h"

namespace imugi {
namespace {

// Awaits `awaitable`, giving `fallback` in place of StopAsyncIteration.
struct NextWithDefault : Object {
  static const TypeSpec spec;
  Field<> awaitable, fallback;
  Field<> iterator;  // Of the awaitable, from the first step on.
  void edges(auto& visit) { visit(awaitable, fallback, iterator); }
};

Result<Ref<>> iterator_for_await(Thread& t, Object& awaitable) {
  if (awaitable.type == t.types.generator &&
      (awaitable.as<Generator>().code->flags & code_flag::kIterableCoroutine) != 0)
    return retain(awaitable);
  if (awaitable.type->slots.await == nullptr)
    return t.raise(exc::TypeError, "object {} can't be used in 'await' expression", *awaitable.type);
  Ref<> iterator = TRY(awaitable.type->slots.await(t, awaitable));
  if (!is_iterator(*iterator))
    return t.raise(exc::TypeError, "__await__() returned non-iterator of type '{}'", *iterator->type);
  return iterator;
}

Result<Ref<>> forward_step(Thread& t, NextWithDefault& self, Literal name, const Args& args) {
  if (!self.iterator) self.iterator = TRY(iterator_for_await(t, *self.awaitable));
  Result<Ref<>> result = call_method_with(t, *retain(self.iterator), t.name(name), args);
  return result.failed() && t.catch_error(exc::StopAsyncIteration) ? t.raise_with(exc::StopIteration, *self.fallback)
                                                                   : result;
}

Maybe step_next(Thread& t, NextWithDefault& self) { return forward_step(t, self, "__next__", {}); }
Result<Ref<>> step_send(Thread& t, NextWithDefault& self, const Args& args) {
  return forward_step(t, self, "send", args);
}
Result<Ref<>> step_throw(Thread& t, NextWithDefault& self, const Args& args) {
  return forward_step(t, self, "throw", args);
}
Result<Ref<>> step_close(Thread& t, NextWithDefault& self) { return forward_step(t, self, "close", {}); }

constexpr Method kNextWithDefaultMethods[] = {method<step_send>("send($self, value, /)"),
                                              method<step_throw>("throw($self, /, *args)"),
                                              method<step_close>("close($self, /)")};

constinit const TypeSpec NextWithDefault::spec = {
    .name = "anext_awaitable",
    .layout = layout_of<NextWithDefault>(),
    .slots =
        [](Slots& s) {
          iterator_slots<step_next>(s);
          s.await = return_self;
        },
    .methods = kNextWithDefaultMethods,
};

Result<Ref<>> builtin_aiter(Thread& t, Object& iterable) {
  if (iterable.type->slots.async_iter == nullptr)
    return t.raise(exc::TypeError, "'{}' object is not an async iterable", *iterable.type);
  Ref<> iterator = TRY(iterable.type->slots.async_iter(t, iterable));
  if (iterator->type->slots.async_next == nullptr)
    return t.raise(exc::TypeError, "aiter() returned not an async iterator of type '{}'", *iterator->type);
  return iterator;
}

Result<Ref<>> builtin_anext(Thread& t, Object& iterator, Object* fallback) {
  if (iterator.type->slots.async_next == nullptr)
    return t.raise(exc::TypeError, "'{}' object is not an async iterator", *iterator.type);
  Ref<> awaitable = TRY(iterator.type->slots.async_next(t, iterator));
  if (fallback == nullptr) return awaitable;
  Ref<NextWithDefault> wrapper = TRY(allocate<NextWithDefault>(t));
  wrapper->awaitable = std::move(awaitable);
  wrapper->fallback = retain(fallback);
  return wrapper;
}

constexpr Method kAsynchronousFunctions[] = {
    function<builtin_aiter>("aiter(async_iterable, /)", "Return an asynchronous iterator over an object."),
    function<builtin_anext>("anext(aiterator, default=?, /)",
                            "Return an awaitable for the next item; at the end it gives the default if there is one.")};

}  // namespace

Result<void> add_asynchronous_builtins(Thread& t, Module& module) {
  return module.add_functions(t, kAsynchronousFunctions);
}

}  // namespace imugi
