#include "object/frame.h"

#include <algorithm>
#include <cstring>

#include "object/exception.h"
#include "object/generator.h"
#include "object/interpreter.h"
#include "object/jit.h"
#include "object/protocols.h"

namespace imugi {

struct FrameChunk {
  FrameChunk* previous;
  FrameChunk* next;  // An empty one, kept so that calls across the boundary do not allocate each time.
  char* previous_top;
  char* limit;
};

namespace {

constexpr size_t kFirstChunkSize = 16 << 10;
constexpr size_t kLaterChunkSize = 128 << 10;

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

// The cell in a slot, once the code's first instructions have put it there.
Cell* cell_in_slot(Frame& frame, int index) {
  Object* value = frame.registers[index];
  bool holds_cell = (frame.code->slot_kinds->span()[index] & (local_kind::kCell | local_kind::kFree)) != 0;
  return holds_cell && value != nullptr && frame.code_unit() >= 0 ? cast_if_exact<Cell>(*value) : nullptr;
}

// A class body's free variables stay out of its namespace, or they would become attributes.
bool shows_in_locals(Code& code, int index) {
  return (code.slot_kinds->span()[index] & local_kind::kFree) == 0 || (code.flags & code_flag::kOptimized) != 0;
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

Result<Object*> frame_locals(Thread& t, Frame& frame) {
  frame.freshen();
  if (frame.locals == nullptr) frame.locals = TRY(Dict::make(t)).release();
  Ref<> locals = retain(frame.locals);
  Ref<Code> code = retain(frame.code);
  for (int i = 0; i < code->slot_count(); ++i) {
    if (!shows_in_locals(*code, i)) continue;
    Cell* cell = cell_in_slot(frame, i);
    Ref<> value = retain(cell != nullptr ? cell->value.get() : frame.registers[i]);
    Object& name = (*code->slot_names)[i];
    if (!value && is_exact<Dict>(*locals)) {
      TRY(locals->as<Dict>().pop(t, name));
    } else if (set_item(t, *locals, name, value.get()).failed() && (value || !t.catch_error(exc::KeyError))) {
      return Failure{};
    }
  }
  return locals.get();
}

void store_frame_locals(Thread& t, Frame& frame, bool unbind_missing) {
  // Only the plain lowering expects its locals to change under it.
  if (frame.locals == nullptr || !frame.is_plain) return;
  Ref<Exception> pending = t.take_error();
  for (int i = 0; i < frame.code->slot_count(); ++i) {
    if (!shows_in_locals(*frame.code, i)) continue;
    Ref<> value = find_item(t, *frame.locals, (*frame.code->slot_names)[i]).or_null();
    t.clear_error();
    if (!value && !unbind_missing) continue;
    if (Cell* cell = cell_in_slot(frame, i)) {
      cell->value = std::move(value);
    } else {
      decref_if_any(std::exchange(frame.registers[i], value.release()));
    }
  }
  (void)t.restore_error(std::move(pending));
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

void Generator::traverse(Visitor& visit) {
  visit(handled.value, code, name, qualified_name, origin_or_finalizer);
  // What a running frame holds counts as held from outside, which it is.
  if (state != State::Created && state != State::Suspended) return;
  traverse_frame(frame(), visit);
  type->interpreter->hooks.traverse_temporaries(frame(), visit);
}

void Generator::discard_frame() {
  if (state != State::Created && state != State::Suspended) return;
  state = State::Finished;
  type->interpreter->hooks.release_temporaries(frame());
  end_frame(running_thread(*this), frame());
}

void Generator::clear() {
  discard_frame();
  EdgeClearer()(handled.value, origin_or_finalizer);
}

void Generator::release() {
  clear();
  EdgeClearer()(code, name, qualified_name);
}

Result<Frame*> push_frame_in_new_chunk(Thread& t, size_t size) {
  FrameChunk* current = t.frame_chunk;
  FrameChunk* chunk = current != nullptr ? current->next : nullptr;
  if (chunk == nullptr || reinterpret_cast<char*>(chunk + 1) + size > chunk->limit) {
    size_t bytes = sizeof(FrameChunk) + size + (current == nullptr ? kFirstChunkSize : kLaterChunkSize);
    auto* block = static_cast<char*>(TRY(t.allocate_buffer(bytes)));
    free_buffer(chunk);
    chunk = new (block) FrameChunk{current, nullptr, nullptr, block + bytes};
    if (current != nullptr) current->next = chunk;
  }
  chunk->previous_top = t.frame_top;
  t.frame_chunk = chunk;
  t.frame_base = reinterpret_cast<char*>(chunk + 1);
  t.frame_top = t.frame_base + size;
  t.frame_limit = chunk->limit;
  return reinterpret_cast<Frame*>(t.frame_base);
}

void pop_frame_chunk(Thread& t) {
  FrameChunk* chunk = t.frame_chunk;
  if (chunk->previous == nullptr) return;
  free_buffer(std::exchange(chunk->next, nullptr));
  t.frame_chunk = chunk->previous;
  t.frame_base = reinterpret_cast<char*>(t.frame_chunk + 1);
  t.frame_top = chunk->previous_top;
  t.frame_limit = t.frame_chunk->limit;
}

void free_frame_stack(Thread& t) {
  if (t.frame_chunk != nullptr) free_buffer(t.frame_chunk->next);
  while (t.frame_chunk != nullptr) free_buffer(std::exchange(t.frame_chunk, t.frame_chunk->previous));
}

}  // namespace imugi
