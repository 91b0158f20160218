// The general cases of the register instructions, kept out of the dispatch loop.
#pragma once

#include "interp/frames.h"
#include "object/instance.h"

namespace imugi {

Result<Ref<>> load_global(Thread& t, Frame& frame, Str& name);
Result<Ref<>> load_name(Thread& t, Frame& frame, Str& name);
Result<void> store_name(Thread& t, Frame& frame, Str& name, Ref<> value);
Result<Ref<>> load_method(Thread& t, Object& owner, Str& name, bool& needs_self);
Result<Ref<>> arithmetic(Thread& t, Object& left, Object& right, BinaryOp op);
Result<Ref<>> get_slice(Thread& t, Object& container, Object& start, Object& stop);
// Writes the items below `top`, the first one topmost. With `after` not negative, a list of the rest comes in between.
Result<void> unpack(Thread& t, Object& iterable, int before, int after, Object** top);
Result<Ref<>> send_to_delegate(Thread& t, Object& delegate, Object& value, bool& has_returned);

// Consumes a callee, its arguments and perhaps its keywords. For a Python function it gives null and an opened frame.
Maybe call_unpacked(Thread& t, Frame& caller, Object** operands, bool has_keywords, Frame*& opened);
// "module.name()", for errors about a call's arguments.
Result<Ref<Str>> describe_callee(Thread& t, Object& callee);

[[gnu::cold]] Failure raise_undefined(Thread& t, Str& name);
[[gnu::cold]] Failure raise_unbound(Thread& t, Code& code, int slot);
[[gnu::cold]] Failure raise_bad_init_result(Thread& t, Object& result);
// For an operand that no compiler would have put there.
[[gnu::cold]] Failure raise_bad_operand(Thread& t);
// The `raise` statement. Either part may be null.
Failure raise_exception(Thread& t, Object* exception, Object* cause);

// The __init__ of a class whose call means only "allocate, then run this Python function".
[[gnu::always_inline]] inline Function* python_initializer(Thread& t, Type& type) {
  if (type.slots.construct != construct_object || type.type->slots.call != t.types.type->slots.call ||
      type.has(type_flag::kAbstract))
    return nullptr;
  Str& name = t.name("__init__");
  auto& known = attribute_cache_entry(t.interpreter, type.version, &name);
  Object* init = known.version == type.version && known.name == &name ? known.value : type.lookup(t, name);
  return init != nullptr && init->type == t.types.function ? &init->as<Function>() : nullptr;
}

// Whether a frame can be pushed with no chance of failure.
inline bool has_room_for(Thread& t, Executable& executable) {
  return t.recursion_remaining > 0 && t.frame_limit - t.frame_top >= executable.frame_size;
}

inline Frame* push_fitting_frame(Thread& t, Executable& executable) {
  return reinterpret_cast<Frame*>(std::exchange(t.frame_top, t.frame_top + executable.frame_size));
}

// Enters a frame for a property or an operator, if that is a warm Python function of just `arity` parameters. The
// caller fills those in. Null means that the general way must be taken.
[[gnu::always_inline]] inline Frame* push_operator_frame(Thread& t, Object* callable, int arity) {
  if (callable == nullptr || callable->type != t.types.function) return nullptr;
  auto& function = callable->as<Function>();
  Executable* executable = function.code->executables[0];
  if (executable == nullptr || executable->simple_arity != arity || !has_room_for(t, *executable)) return nullptr;
  Frame* frame = push_fitting_frame(t, *executable);
  incref(&function);
  prepare_frame(*frame, function, *executable, arity);
  enter_frame(t, *frame, kStoreResult);
  return frame;
}

inline Args make_args(Object* const* values, size_t total, Tuple* keywords) {
  return {values, static_cast<Size>(total) - (keywords != nullptr ? keywords->size : 0), keywords};
}

}  // namespace imugi
