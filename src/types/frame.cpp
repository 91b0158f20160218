// The frame type.
#include "bind/bind.h"
#include "object/interpreter.h"
#include "types/generator/generator.h"

namespace imugi {

namespace {

Result<FrameObject*> frame_back(Thread& t, FrameObject& self) {
  if (self.back) return self.back.get();
  Frame* caller = visible_caller(*self.frame);
  return caller != nullptr ? frame_object(t, *caller) : nullptr;
}

Result<Object*> frame_namespace(Thread& t, FrameObject& self) {
  self.locals_shown = true;
  return frame_locals(t, *self.frame);
}

Code& frame_code(Thread&, FrameObject& self) { return *self.frame->code; }
Dict& frame_globals(Thread&, FrameObject& self) { return self.frame->globals(); }
Object& frame_builtins(Thread&, FrameObject& self) { return self.frame->builtins(); }
int frame_offset(Thread&, FrameObject& self) { return self.frame->code_unit() * 2; }

std::optional<int> frame_line(Thread&, FrameObject& self) {
  int line = self.line();
  return line >= 0 ? std::optional(line) : std::nullopt;
}

Result<void> set_frame_line(Thread& t, FrameObject& self, Object* value) {
  if (value == nullptr) return t.raise(exc::AttributeError, "cannot delete attribute");
  if (!is_exact<Int>(*value)) return t.raise(exc::ValueError, "lineno must be an integer");
  if (!value->as<Int>().is_compact()) return t.raise(exc::ValueError, "lineno out of range");
  return t.interpreter.hooks.jump_to_line(t, *self.frame, static_cast<int>(value->as<Int>().compact_value()));
}

template <bool FrameObject::*Flag>
bool frame_flag(Thread&, FrameObject& self) {
  return self.*Flag;
}

template <bool FrameObject::*Flag>
Result<void> set_frame_flag(Thread& t, FrameObject& self, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "can't delete numeric/char attribute");
  if (value->type != t.types.boolean) return t.raise(exc::TypeError, "attribute value type must be bool");
  self.*Flag = value->as<Int>().size != 0;
  return {};
}

Result<void> clear_frame(Thread& t, FrameObject& self) {
  Frame::Owner owner = self.frame->owner;
  if (owner == Frame::Owner::Thread ||
      (owner == Frame::Owner::Generator && Generator::of(*self.frame).state == Generator::State::Running)) {
    return t.raise(exc::RuntimeError, "cannot clear an executing frame");
  }
  if (owner == Frame::Owner::Generator) {
    Ref<Generator> generator = retain(Generator::of(*self.frame));
    finalize_generator(t, *generator);
    if (t.has_error()) t.report_unraisable(generator.get());
  }
  self.clear();
  return {};
}

Result<Ref<Str>> frame_repr(Thread& t, FrameObject& self) {
  Code& code = *self.frame->code;
  return Str::format(t, "<frame at {}, file {}, line {}, code {}>", static_cast<const void*>(&self),
                     Repr{*code.filename}, self.line(), *code.name);
}

constexpr Method kFrameMethods[] = {method<clear_frame>("clear($self, /)", "Drop the frame's variables.")};

constexpr Accessor kFrameAccessors[] = {
    getter<frame_back>("f_back"),
    getter<frame_namespace>("f_locals"),
    property<frame_line, set_frame_line>("f_lineno"),
    writable_member<&FrameObject::trace>("f_trace"),
    getter<frame_offset>("f_lasti"),
    getter<frame_globals>("f_globals"),
    getter<frame_builtins>("f_builtins"),
    getter<frame_code>("f_code"),
    property<frame_flag<&FrameObject::trace_lines>, set_frame_flag<&FrameObject::trace_lines>>("f_trace_lines"),
    property<frame_flag<&FrameObject::trace_opcodes>, set_frame_flag<&FrameObject::trace_opcodes>>("f_trace_opcodes"),
};

}  // namespace

constinit const TypeSpec kFrameSpec = {
    .name = "frame",
    .layout = layout_of<FrameObject>(),
    .slots = [](Slots& s) { s.repr = slot<frame_repr>; },
    .methods = kFrameMethods,
    .accessors = kFrameAccessors,
};

}  // namespace imugi
