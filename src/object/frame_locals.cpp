// Copying a frame's variables to the namespace that locals() gives, and back.
#include "object/exception.h"
#include "object/frame.h"
#include "object/protocols.h"

namespace imugi {

namespace {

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

}  // namespace

Result<Object*> frame_locals(Thread& t, Frame& frame) {
  frame.freshen();
  if (frame.locals == nullptr) frame.locals = TRY(Dict::make(t)).release();
  Ref<> locals = retain(frame.locals);
  Ref<Code> code = retain(frame.code);
  // A store can run code that ends a generator's or another thread's call, whose frame then moves into its object.
  Ref<FrameObject> object = retain(frame.object);
  for (int i = 0; i < code->slot_count(); ++i) {
    if (!shows_in_locals(*code, i)) continue;
    Frame& source = object ? *object->frame : frame;
    source.freshen();
    Cell* cell = cell_in_slot(source, i);
    Ref<> value = retain(cell != nullptr ? cell->value.get() : source.registers[i]);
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

}  // namespace imugi
