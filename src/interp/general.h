// The general cases of the register instructions, kept out of the dispatch loop.
#pragma once

#include "interp/frames.h"
#include "object/instance.h"

namespace imugi {

Result<Ref<>> load_global(Thread& t, Frame& frame, Str& name);
Result<Ref<>> load_name(Thread& t, Frame& frame, Str& name);
Result<void> store_name(Thread& t, Frame& frame, Str& name, Ref<> value);
struct LoadedMethod {
  Object* callable;  // Owned; null on failure.
  bool needs_self;
};
LoadedMethod load_method(Thread& t, Object& owner, Str& name);
// Does an arithmetic instruction's work, having chosen its form for the next time.
Result<Ref<>> specialise_and_compute(Thread& t, Instruction& site, Object& left, Object& right);
Result<Ref<>> box_number(Thread& t, int64_t number);
Result<Ref<>> box_number(Thread& t, double number);
void release_listed(Frame& frame, const uint16_t* listed, size_t count);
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

// The __init__ of a class whose call means only "allocate, then run this Python function"; null for anything else.
IMUGI_INLINE Function* python_initializer(Thread& t, Object& callee) {
  if (callee.type != t.types.type && callee.type->slots.call != t.types.type->slots.call) return nullptr;
  auto* type = cast_if<Type>(callee);
  return type != nullptr && !type->has(type_flag::kAbstract) ? type->known_shortcuts(t).initializer : nullptr;
}

IMUGI_INLINE bool is_bound_python_function(Thread& t, Object& callee) {
  return callee.type == t.types.bound_method && callee.as<BoundMethod>().function->type == t.types.function;
}

// Whether a frame can be pushed with no chance of failure.
IMUGI_INLINE bool has_room_for(Thread& t, Executable& executable) {
  return t.recursion_remaining > 0 && t.frame_limit - t.frame_top >= executable.frame_size;
}

IMUGI_INLINE Frame* push_fitting_frame(Thread& t, Executable& executable) {
  return reinterpret_cast<Frame*>(std::exchange(t.frame_top, t.frame_top + executable.frame_size));
}

// Enters a frame for a property or an operator, if that is a warm Python function of just `arity` parameters. The
// caller fills those in. Null means that the general way must be taken.
IMUGI_INLINE Frame* push_operator_frame(Thread& t, Object* callable, int arity) {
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

IMUGI_INLINE Args make_args(Object* const* values, size_t total, Tuple* keywords) {
  return {values, static_cast<Size>(total) - (keywords != nullptr ? keywords->size : 0), keywords};
}

}  // namespace imugi
