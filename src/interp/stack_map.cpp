#include "interp/stack_map.h"

#include <algorithm>

#include "interp/tracing.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "object/number.h"
#include "types/exceptions/exceptions.h"

namespace imugi {

namespace {

Executable* plain_lowering(Thread& t, Frame& frame) {
  Ref<Exception> pending = t.take_error();
  Executable* plain = executable_of(t, *frame.code, Lowering::Plain).take();
  (void)t.restore_error(std::move(pending));
  return plain;
}

// Makes the frame look as if it had run the plain lowering up to the end of its current stack instruction.
void switch_lowering(Frame& frame, Executable& plain) {
  Instruction* ip = plain.instruction_at(frame.code_unit());
  Instruction* end = plain.instruction_at(frame.code_unit() + 1);
  while (ip + ip->width != end) ip += ip->width;
  frame.is_plain = true;
  frame.ip = ip;
}

Result<void> add_traceback(Thread& t, Frame& frame, Exception& exception) {
  FrameObject* object = TRY(frame_object(t, frame));
  auto traceback = TRY(allocate<Traceback>(t, *t.types.traceback));
  traceback->next = exception.traceback.take();
  traceback->frame = retain(object);
  traceback->last_instruction = frame.code_unit() * 2;
  exception.traceback = std::move(traceback);
  return {};
}

// A property's getter that runs inside the dispatch loop has no native caller to tell its AttributeError what was read.
void name_failed_attribute(Thread& t, Frame& frame) {
  const Instruction& load = *frame.ip;
  if (op_info(load.op()).general != Op::LoadAttr || !t.error_is(exc::AttributeError)) return;
  Object* owner = frame.registers[load.a];
  if (load.has(Instruction::kOwnsA)) {
    // The getter took the temporary over as its parameter.
    Traceback* traceback = t.error()->traceback.get();
    Frame* getter = traceback != nullptr ? traceback->frame->frame : nullptr;
    if (getter == nullptr || getter->owner != Frame::Owner::FrameObject || getter->code->argument_count == 0) return;
    owner = getter->registers[0];
    bool is_captured = (getter->code->slot_kinds->data[0] & local_kind::kCell) != 0;
    if (owner != nullptr && is_captured && is_exact<Cell>(*owner)) owner = owner->as<Cell>().value.get();
  }
  add_error_name(t, (*frame.code->names)[load.imm].as<Str>(), owner);
}

}  // namespace

int settle_stack(Frame& frame) {
  Executable& executable = executable_of(frame);
  Object** stack = stack_of(frame);
  uint32_t top = executable.site(frame.ip).stack;
  // An entry whose number is its depth ends a stack that is settled already.
  for (uint32_t i = top; i != executable.stack_entries[i].depth; i = executable.stack_entries[i].below) {
    const StackEntry& entry = executable.stack_entries[i];
    Object*& value = stack[entry.depth - 1];
    if (entry.place == StackEntry::Place::Local) value = retain(frame.registers[entry.index]).release();
    if (entry.place == StackEntry::Place::Constant) value = retain(frame.code->constants->items[entry.index]).release();
    if (entry.place == StackEntry::Place::Null) value = nullptr;
  }
  return executable.stack_entries[top].depth;
}

void release_stack(Frame& frame, int depth, int keep) {
  while (depth > keep) decref_if_any(stack_of(frame)[--depth]);
}

void traverse_temporaries(Frame& frame, Visitor& visit) {
  Executable& executable = executable_of(frame);
  int depth = executable.stack_entries[executable.site(frame.ip).stack].depth;
  for (int i = 0; i < depth; ++i) visit.one(stack_of(frame)[i]);
}

void move_to_plain(Thread& t, Frame& frame) {
  Executable* plain = plain_lowering(t, frame);
  if (plain == nullptr) return;
  settle_stack(frame);
  switch_lowering(frame, *plain);
}

Instruction* move_to_plain_at_loop(Thread& t, Frame& frame) {
  Executable& fast = executable_of(frame);
  auto* jump = const_cast<Instruction*>(frame.ip);
  Executable* plain = plain_lowering(t, frame);
  if (plain == nullptr) return jump + jump->imm;
  auto edge = std::find_if(fast.loop_edges.begin(), fast.loop_edges.end(),
                           [&](const LoopEdge& e) { return fast.entry() + e.instruction == jump; });
  switch_lowering(frame, *plain);
  return plain->instruction_at(edge->target_code_unit);
}

void record_exception(Thread& t, Frame& frame) {
  if (!t.has_error()) (void)t.raise(exc::SystemError, "error return without exception set");
  if (!frame.has_started()) return;
  name_failed_attribute(t, frame);
  // The outermost frames are recorded whatever the limit on memory. A deep stack could multiply it.
  constexpr int kFramesAlwaysRecorded = 1000;
  bool is_deep = t.interpreter.recursion_limit - t.recursion_remaining > kFramesAlwaysRecorded;
  if (!is_deep || t.tripped == Limit::None) {
    std::optional<Heap::Unlimited> unlimited;
    if (!is_deep) unlimited.emplace(t.heap);
    Ref<Exception> exception = t.take_error();
    (void)add_traceback(t, frame, *exception);  // Without memory the traceback just lacks this frame.
    (void)t.restore_error(std::move(exception));
  }
  if (t.tracing) report_exception(t, frame);
}

Instruction* find_handler(Thread& t, Frame& frame, int raised_at) {
  int code_unit = executable_of(frame).site(frame.ip).code_unit;
  const Handler* handler = t.tripped == Limit::None ? executable_of(frame).handler_at(code_unit) : nullptr;
  // Only bytecode made by hand can loop this way.
  if (handler != nullptr && handler->target_code_unit <= code_unit && t.is_stoppable && t.charge().failed())
    handler = nullptr;
  int depth = settle_stack(frame);
  if (handler == nullptr || depth < handler->depth) {
    release_stack(frame, depth, 0);
    if (raised_at >= 0) {
      // The frame shows the place where the exception was first raised.
      Executable& executable = executable_of(frame);
      Instruction* found = executable.instruction_at(raised_at);
      if (found != executable.entry() + executable.unit_count && executable.site(found).code_unit == raised_at)
        frame.ip = found;
    }
    if (t.tracing && frame.has_started()) report_unwinding(t, frame);
    return nullptr;
  }
  release_stack(frame, depth, handler->depth);
  Object** top = stack_of(frame) + handler->depth;
  Ref<Exception> exception = t.take_error();
  if (handler->pushes_lasti) {
    Heap::Unlimited unlimited(t.heap);  // Without it, a traceback would lose this line.
    Ref<> lasti = Int::make(t, raised_at >= 0 ? raised_at : code_unit).or_null();
    t.clear_error();
    *top++ = (lasti ? std::move(lasti) : retain(Int::cached(t, -1))).release();
  }
  *top = exception.release();
  if (Executable* plain = t.tracing && !frame.is_plain ? plain_lowering(t, frame) : nullptr) {
    switch_lowering(frame, *plain);
    return plain->instruction_at(handler->target_code_unit);
  }
  return executable_of(frame).entry() + handler->target;
}

}  // namespace imugi
