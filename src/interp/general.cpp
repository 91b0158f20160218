#include "interp/general.h"

#include "interp/caches.h"
#include "interp/tracing.h"
#include "object/exception.h"
#include "object/instance.h"
#include "object/iterators.h"
#include "object/protocols.h"
#include "types/exceptions/exceptions.h"
#include "types/generator/generator.h"
#include "types/int/arithmetic.h"

namespace imugi {

namespace {

Result<Ref<>> load_builtin(Thread& t, Frame& frame, Str& name) {
  if (Ref<> value = TRY(find_item(t, frame.builtins(), name))) return value;
  return raise_undefined(t, name);
}

Result<void> unpack_by_iterating(Thread& t, Object& iterable, int before, int after, Object**& top) {
  if (!is_iterable(iterable)) return t.raise(exc::TypeError, "cannot unpack non-iterable {} object", *iterable.type);
  Ref<> iterator = TRY(get_iterator(t, iterable));
  for (int i = 0; i < before; ++i) {
    Ref<> item = TRY(next_item(t, *iterator));
    if (!item && after < 0)
      return t.raise(exc::ValueError, "not enough values to unpack (expected {}, got {})", before, i);
    if (!item)
      return t.raise(exc::ValueError, "not enough values to unpack (expected at least {}, got {})", before + after, i);
    *--top = item.release();
  }
  if (after < 0) {
    if (TRY(next_item(t, *iterator)))
      return t.raise(exc::ValueError, "too many values to unpack (expected {})", before);
    return {};
  }
  List& rest = *TRY(List::from_iterable(t, *iterator)).release();
  *--top = &rest;
  if (rest.size < after) {
    return t.raise(exc::ValueError, "not enough values to unpack (expected at least {}, got {})", before + after,
                   before + rest.size);
  }
  rest.size -= after;
  for (int i = 0; i < after; ++i) *--top = rest.items[rest.size + i];
  return {};
}

Maybe open_with_dict(Thread& t, Function& function, Tuple& positional, Dict* keywords, Frame*& opened) {
  if (keywords == nullptr || keywords->size == 0) {
    opened = TRY(open_frame(t, function, positional.as_args()));
    return nullptr;
  }
  FlatArguments flat = TRY(flatten_arguments(t, positional.span(), *keywords));
  opened = TRY(open_frame(t, function, flat.args()));
  return nullptr;
}

}  // namespace

Result<Ref<>> load_global(Thread& t, Frame& frame, Str& name) {
  if (Ref<> value = TRY(find_item(t, frame.globals(), name))) return value;
  return load_builtin(t, frame, name);
}

Result<Ref<>> load_name(Thread& t, Frame& frame, Str& name) {
  if (frame.locals == nullptr) return t.raise(exc::SystemError, "no locals when loading {}", Repr{name});
  if (Ref<> value = TRY(find_item(t, *frame.locals, name))) return value;
  if (Object* value = frame.locals != &frame.globals() ? TRY(frame.globals().get(t, name)) : nullptr)
    return retain(value);
  return load_builtin(t, frame, name);
}

Result<void> store_name(Thread& t, Frame& frame, Str& name, Ref<> value) {
  if (frame.locals == nullptr) return t.raise(exc::SystemError, "no locals found when storing {}", Repr{name});
  if (is_exact<Dict>(*frame.locals)) return frame.locals->as<Dict>().set(t, name, std::move(value));
  return set_item(t, *frame.locals, name, value.get());
}

LoadedMethod load_method(Thread& t, Object& owner, Str& name) {
  Result<FoundMethod> result = find_method(t, owner, name);
  if (result.failed()) {
    add_error_name(t, name, &owner);
    return {};
  }
  FoundMethod found = result.take();
  return {found.callable.release(), found.needs_self};
}

Result<Ref<>> specialise_and_compute(Thread& t, Instruction& site, Object& left, Object& right) {
  if (Op chosen = specialised_arithmetic(site.op(), left, right); !site.is(chosen)) site.become(chosen);
  auto plain = static_cast<BinaryOp>(site.imm % kPlainBinaryOpCount);
  if (is_exact<Int>(left) && is_exact<Int>(right) && plain != BinaryOp::MatrixMultiply)
    return int_binary(t, left.as<Int>(), right.as<Int>(), plain);
  return binary_operation(t, left, right, static_cast<BinaryOp>(site.imm));
}

[[gnu::noinline]] Result<Ref<>> box_number(Thread& t, int64_t number) { return Int::make(t, number); }

[[gnu::noinline]] Result<Ref<>> box_number(Thread& t, double number) { return Float::make(t, number); }

void release_listed(Frame& frame, const uint16_t* listed, size_t count) {
  for (uint16_t entry : std::span(listed, count)) {
    if ((entry & Instruction::kListedFlag) != 0) decref(frame.registers[entry & ~Instruction::kListedFlag]);
  }
}

Result<Ref<>> get_slice(Thread& t, Object& container, Object& start, Object& stop) {
  auto is_simple = [&](Object& bound) {
    return t.is_none(bound) || (is_exact<Int>(bound) && bound.as<Int>().is_compact());
  };
  Kind kind = container.type->exact_kind;
  if ((kind != Kind::Str && kind != Kind::List && kind != Kind::Tuple) || !is_simple(start) || !is_simple(stop)) {
    return get_item(t, container, *TRY(Slice::make(t, start, stop, *t.singletons.none)));
  }
  Size size = container.as<VarObject>().size;
  Slice::Bounds bounds{t.is_none(start) ? 0 : start.as<Int>().compact_value(),
                       t.is_none(stop) ? size : stop.as<Int>().compact_value(), 1};
  auto count = static_cast<size_t>(bounds.clip(size));
  if (kind == Kind::List) return List::from_items(t, container.as<List>().span().subspan(bounds.start, count));
  if (static_cast<Size>(count) == size) return retain(container);
  if (kind == Kind::Tuple) return Tuple::from_items(t, container.as<Tuple>().span().subspan(bounds.start, count));
  return Str::substring(t, container.as<Str>(), bounds.start, bounds.start + static_cast<Size>(count));
}

Result<void> unpack(Thread& t, Object& iterable, int before, int after, Object** top) {
  if (auto* list = cast_if_exact<List>(iterable); list != nullptr && after < 0 && list->size == before) {
    for (Object* item : *list) *--top = retain(item).release();
    return {};
  }
  Object** filled = top;
  if (!unpack_by_iterating(t, iterable, before, after, filled).failed()) return {};
  for (; filled != top; ++filled) decref(*filled);
  return Failure{};
}

Result<Ref<>> send_to_delegate(Thread& t, Object& delegate, Object& value, bool& has_returned) {
  bool is_generator = delegate.type == t.types.generator || delegate.type == t.types.coroutine;
  if (is_generator && !t.tracing) return resume(t, delegate.as<Generator>(), &value, has_returned);
  Maybe yielded = t.is_none(value) && is_iterator(delegate) ? delegate.type->slots.next(t, delegate)
                                                            : call_method(t, delegate, "send", value);
  if (Ref<> item = yielded.or_null()) return item;
  has_returned = true;
  if (t.tracing && t.error_is(exc::StopIteration)) report_exception(t, *innermost_frame(t));
  return take_return_value(t);
}

Maybe call_unpacked(Thread& t, Frame& caller, Object** operands, bool has_keywords, Frame*& opened) {
  Ref<> keywords = adopt(has_keywords ? operands[2] : nullptr);
  Ref<> positional = adopt(operands[1]);
  Ref<> callee = adopt(operands[0]);
  if (keywords && !is_exact<Dict>(*keywords)) return raise_bad_operand(t);
  if (!is_exact<Tuple>(*positional)) {
    if (!is_iterable(*positional)) {
      return t.raise(exc::TypeError, "{} argument after * must be an iterable, not {}",
                     *TRY(describe_callee(t, *callee)), *positional->type);
    }
    positional = TRY(Tuple::from_iterable(t, *positional));
  }
  auto* dict = static_cast<Dict*>(keywords.get());
  Tuple& tuple = positional->as<Tuple>();
  if (is_exact<Function>(*callee)) return open_with_dict(t, callee->as<Function>(), tuple, dict, opened);
  if (dict == nullptr || dict->size == 0) return call_and_report(t, caller, *callee, tuple.as_args());
  return call_and_report(t, caller, *callee, TRY(flatten_arguments(t, tuple.span(), *dict)).args());
}

Result<Ref<Str>> describe_callee(Thread& t, Object& callee) {
  Ref<> name = TRY(find_attribute(t, callee, "__qualname__"));
  if (!name) return str(t, callee);
  Ref<> module = TRY(find_attribute(t, callee, "__module__"));
  bool is_bare = !module || t.is_none(*module) || (is<Str>(*module) && module->as<Str>().equals("builtins"));
  return is_bare ? Str::format(t, "{}()", Text{*name}) : Str::format(t, "{}.{}()", Text{*module}, Text{*name});
}

Failure raise_undefined(Thread& t, Str& name) {
  (void)t.raise(exc::NameError, "name '{}' is not defined", name);
  add_error_name(t, name, nullptr);
  return {};
}

Failure raise_unbound(Thread& t, Code& code, int slot) {
  Str& name = (*code.slot_names)[slot].as<Str>();
  if ((code.slot_kinds->span()[slot] & local_kind::kFree) == 0) {
    return t.raise(exc::UnboundLocalError, "cannot access local variable '{}' where it is not associated with a value",
                   name);
  }
  (void)t.raise(exc::NameError,
                "cannot access free variable '{}' where it is not associated with a value in enclosing scope", name);
  add_error_name(t, name, nullptr);
  return {};
}

Failure raise_bad_init_result(Thread& t, Object& result) {
  return t.raise(exc::TypeError, "__init__() should return None, not '{}'", *result.type);
}

Failure raise_bad_operand(Thread& t) {
  return t.raise(exc::SystemError, "bad bytecode: an operand has the wrong type");
}

Failure raise_exception(Thread& t, Object* exception, Object* cause) {
  if (exception == nullptr) return t.raise(exc::RuntimeError, "No active exception to reraise");
  Ref<Exception> raised = TRY(instantiate_exception(t, *exception));
  if (cause != nullptr) {
    if (!t.is_none(*cause) && !is<Exception>(*cause) && !is_exception_class(*cause)) {
      return t.raise(exc::TypeError, "exception causes must derive from BaseException");
    }
    raised->cause = t.is_none(*cause) ? nullptr : TRY(instantiate_exception(t, *cause));
    raised->suppress_context = true;
  }
  return t.raise(std::move(raised));
}

}  // namespace imugi
