// What a handler sees of the dispatch loop, and how it tells the loop to go on.
//
// Handlers are inlined into the loop, and each has a Machine of its own, which the compiler keeps in registers. They
// hold raw references, and store `frame->ip` only before other code can run, which includes any release that frees an
// object.
#pragma once

#include "interp/frames.h"
#include "object/number.h"

#define HANDLER(name) IMUGI_INLINE Step handle_##name(auto& m)
#define LIKELY(...) __builtin_expect(static_cast<bool>(__VA_ARGS__), 1)
#define UNLIKELY(...) __builtin_expect(static_cast<bool>(__VA_ARGS__), 0)
// Leaves the instruction to its general form unless the condition holds. Nothing may have changed yet.
#define GUARD(...) \
  if (UNLIKELY(!(__VA_ARGS__))) return Step::Miss

namespace imugi {

using I = Instruction;

enum class Step : uint8_t {
  Next,           // Run the instruction at `ip`.
  Miss,           // Run its general form.
  Error,          // It has raised an exception.
  Unwind,         // The same, and the traceback already shows this frame.
  Return,         // End the frame with `value`, or with the pending exception if that is null.
  Leave,          // Give `value` to the native caller.
  FinishNumbers,  // Release both operands, which are numbers, and store `value` unless it is null.
  CallGetter,     // Read the property `value` of operand a.
  CallAnything,   // Make the instruction's call in the general way, and keep its form.
  PollAtLoop,     // Poll, then take the instruction's backward jump.
  PollAfterCall,  // Poll, then store `value` as the call's result.
  HotCall,        // The new frame's countdown has run out.
  HotLoop,        // So has that of the backward jump that is being taken.
};

template <class T>
IMUGI_INLINE Object* raw(Result<Ref<T>> result) {
  return result.or_null().release();
}

IMUGI_INLINE Object* shared(Object* object) {
  incref(object);
  return object;
}

// The instruction's flags in `kFixed` are known to have the values in `kFlags`.
template <uint8_t kFixed = 0, uint8_t kFlags = 0>
struct Machine {
  Thread& t;
  Frame* frame;
  Instruction* ip;
  Object* value;

  IMUGI_INLINE Machine(Thread& t, Frame* frame, Instruction* ip, Object* value)
      : t(t), frame(frame), ip(ip), value(value) {}

  IMUGI_INLINE bool has(uint8_t flag) const { return ((kFixed & flag) != 0 ? kFlags & flag : ip->flags & flag) != 0; }
  // Whether this variant has no need to look at the type or the size of operand b.
  static constexpr bool kBIsDigit = (kFlags & I::kDigitB) != 0;

  IMUGI_INLINE Object*& reg(size_t index) const { return frame->registers[index]; }
  IMUGI_INLINE Object* a() const { return reg(ip->a); }
  IMUGI_INLINE Object* b() const { return reg(ip->b); }
  IMUGI_INLINE Object* c() const { return reg(ip->c); }
  IMUGI_INLINE Object* listed(size_t entry) const {
    asm("" : "+r"(entry));  // Or g++ may spill 16 bits of it and reload 64, which stalls the processor.
    return reg(entry & (I::kListedFlag - 1));
  }
  IMUGI_INLINE Str& name() const { return frame->code->names->items[ip->imm]->template as<Str>(); }
  IMUGI_INLINE Object* boolean(bool truth) const { return shared(t.singletons.booleans[truth ? 1 : 0]); }
  IMUGI_INLINE void save_ip() const { frame->ip = ip; }

  // --- References ---
  // Gives the handler a reference of its own to an operand.
  IMUGI_INLINE Object* own(uint8_t owns, Object* operand) const {
    operand->refcount += has(owns) ? 0 : 1;
    return operand;
  }
  IMUGI_INLINE Object* own_listed(size_t entry) const {
    Object* operand = listed(entry);
    operand->refcount += (entry & I::kListedFlag) != 0 ? 0 : 1;
    return operand;
  }
  IMUGI_INLINE void release(Object* object) const {
    if (--object->refcount != 0) return;
    save_ip();
    object->type->destroy(object);
  }
  IMUGI_INLINE void release_operand(uint8_t owns, Object* operand) const {
    if (has(owns)) release(operand);
  }
  IMUGI_INLINE void release_operands(Object* left, Object* right) const {
    release_operand(I::kOwnsA, left);
    release_operand(I::kOwnsB, right);
  }
  // Numbers hold nothing, so freeing one runs no other code.
  IMUGI_INLINE void release_number(uint8_t owns, Object* operand) const {
    if (!(kBIsDigit && owns == I::kOwnsB) && has(owns) && --operand->refcount == 0) Heap::free(operand);
  }
  IMUGI_INLINE void release_numbers(Object* left, Object* right) const {
    release_number(I::kOwnsA, left);
    release_number(I::kOwnsB, right);
  }

  // --- Going on ---
  IMUGI_INLINE Step next(ptrdiff_t units = 1) {
    ip += units;
    return Step::Next;
  }
  IMUGI_INLINE Step next_unless_failed(Result<void> result, ptrdiff_t units = 1) {
    return UNLIKELY(result.failed()) ? Step::Error : next(units);
  }
  // Stores an owned result in the destination.
  IMUGI_INLINE Step give(Object* result, ptrdiff_t units = 1) {
    if (!has(I::kStoresLocal)) {
      reg(ip->dst) = result;
    } else if (Object* replaced = std::exchange(reg(ip->dst), result)) {
      release(replaced);
    }
    return next(units);
  }
  IMUGI_INLINE Step give_unless_null(Object* result, ptrdiff_t units = 1) {
    return UNLIKELY(result == nullptr) ? Step::Error : give(result, units);
  }
  IMUGI_INLINE Step finish_unary(Object* operand, Object* result, ptrdiff_t units = 1) {
    release_operand(I::kOwnsA, operand);
    return give_unless_null(result, units);
  }
  IMUGI_INLINE Step finish_binary(Object* left, Object* right, Object* result) {
    release_operands(left, right);
    return give_unless_null(result);
  }
  IMUGI_INLINE Step fail(Failure) const { return Step::Error; }
  // Counts a step, and says whether a poll is due.
  IMUGI_INLINE bool step_is_due() const { return UNLIKELY(++t.steps >= t.poll_at.load(std::memory_order_relaxed)); }
  IMUGI_INLINE Step jump_back() {
    if (step_is_due()) return Step::PollAtLoop;
    return UNLIKELY(--ip->dst == 0) ? Step::HotLoop : next(ip->imm);
  }
  IMUGI_INLINE Step jump_if(bool condition) {
    if (!condition) return next();
    return has(I::kBackward) ? jump_back() : next(ip->imm);
  }
  // Makes another frame's saved instruction the current one. Use the result from then on: the flags are others.
  IMUGI_INLINE Machine<>& switch_to(Frame* other) {
    frame = other;
    ip = const_cast<Instruction*>(other->ip);
    return reinterpret_cast<Machine<>&>(*this);
  }
  // At a Resume that has nothing to do, goes past it without a dispatch.
  IMUGI_INLINE bool skips_resume() const {
    if (UNLIKELY(t.steps + 1 >= t.poll_at.load(std::memory_order_relaxed))) return false;
    ++t.steps;
    return true;
  }
  // Runs a new frame that has been entered.
  IMUGI_INLINE Step start(Frame* callee) {
    switch_to(callee);
    if (UNLIKELY(--Executable::starting_at(ip).countdown < 0)) return Step::HotCall;
    return LIKELY(ip->is_only(Op::Resume) && skips_resume()) ? next() : Step::Next;
  }
  IMUGI_INLINE void specialise(Op op) const {
    if (!ip->is(op)) ip->become(op);
  }
};

IMUGI_INLINE bool is_digit(const Object& integer) {
  return static_cast<size_t>(static_cast<const Int&>(integer).size) <= 1;
}

}  // namespace imugi
