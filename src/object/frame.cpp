#include "object/frame.h"

#include <algorithm>
#include <cstring>

#include "object/exception.h"
#include "object/interpreter.h"
#include "object/jit.h"
#include "object/protocols.h"

namespace imugi {

namespace {

void release_contents(Frame& frame) {
  for (int i = 0, count = frame.code->slot_count(); i < count; ++i)
    decref_if_any(std::exchange(frame.registers[i], nullptr));
  decref_if_any(std::exchange(frame.locals, nullptr));
  decref(frame.function);
  decref(frame.code);
}

void move_into_object(Thread& t, Frame& frame, FrameObject& object) {
  if (Frame* caller = visible_caller(frame)) {
    Ref<Exception> pending = t.take_error();
    object.back = retain(frame_object(t, *caller).take());  // Without memory the chain just ends here.
    (void)t.restore_error(std::move(pending));
  }
  object.frame = reinterpret_cast<Frame*>(&object + 1);
  std::memcpy(static_cast<void*>(object.frame), &frame, sizeof(Frame) + frame.code->slot_count() * sizeof(void*));
  object.frame->owner = Frame::Owner::FrameObject;
  object.frame->caller = nullptr;
  object.frame->object = &object;
}

Frame* follow(Interpreter& interpreter, FrameLink link) {
  while (link.is_activation()) link = interpreter.jit->reveal(link.activation());
  return link.known_frame();
}

}  // namespace

void Frame::freshen() const {
  if (is_stale()) follow(*code->type->interpreter, reinterpret_cast<Frame*>(const_cast<Instruction*>(ip)));
}

int Frame::code_unit() const {
  freshen();
  return code->type->interpreter->hooks.code_unit(*this);
}

int Frame::line() const { return code->line_at(code_unit()); }

Frame* innermost_frame(Thread& t) { return follow(t.interpreter, t.frame); }

Frame* caller_of(Frame& frame) {
  frame.freshen();
  return follow(*frame.code->type->interpreter, frame.caller);
}

Frame* visible_frame(Frame* frame) {
  while (frame != nullptr && !frame->has_started()) frame = caller_of(*frame);
  return frame;
}

void describe_frames(Thread& t, void (*callback)(Code&, int line, void* context), void* context) {
  for (FrameLink link = t.frame; link.is_activation() || link.known_frame() != nullptr;) {
    if (link.is_activation()) {
      link = t.interpreter.jit->describe(link.activation(), callback, context);
      continue;
    }
    Frame& frame = *link.known_frame();
    if (!frame.is_stale() && frame.has_started()) callback(*frame.code, frame.line(), context);
    link = frame.caller;
  }
}

Result<FrameObject*> frame_object(Thread& t, Frame& frame) {
  if (frame.object != nullptr) return frame.object;
  auto object = TRY(allocate<FrameObject>(t, *t.types.frame, sizeof(Frame) + frame.code->slot_count() * sizeof(void*)));
  object->frame = &frame;
  return frame.object = object.release();
}

Object& current_builtins(Thread& t) {
  Frame* frame = innermost_frame(t);
  return frame != nullptr ? frame->builtins() : *t.interpreter.builtins;
}

void traverse_frame(Frame& frame, Visitor& visit) {
  if (frame.owner != Frame::Owner::FrameObject) visit.one(frame.object);
  visit.one(frame.locals);
  visit.one(frame.function);
  visit.one(frame.code);
  for (int i = 0; i < frame.code->slot_count(); ++i) visit.one(frame.registers[i]);
}

void end_frame(Thread& t, Frame& frame) {
  if (Ref<FrameObject> object = adopt(std::exchange(frame.object, nullptr))) {
    if (object->refcount > 1) return move_into_object(t, frame, *object);
    object->frame = nullptr;
  }
  release_contents(frame);
}

void FrameObject::traverse(Visitor& visit) {
  visit(back, trace);
  if (frame != nullptr && frame->owner == Frame::Owner::FrameObject) traverse_frame(*frame, visit);
}

void FrameObject::clear() {
  trace = nullptr;
  if (frame == nullptr || frame->owner != Frame::Owner::FrameObject) return;
  for (int i = 0; i < frame->code->slot_count(); ++i) decref_if_any(std::exchange(frame->registers[i], nullptr));
}

void FrameObject::release() {
  if (frame != nullptr) {
    // Here, unlike at the end of a call, CPython lets go of f_locals before the variables.
    decref_if_any(std::exchange(frame->locals, nullptr));
    release_contents(*frame);
  }
  back = nullptr;
  trace = nullptr;
}

}  // namespace imugi
