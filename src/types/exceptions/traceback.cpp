// The `traceback` type.
#include "bind/bind.h"
#include "object/exception.h"
#include "object/frame.h"

namespace imugi {
namespace {

Result<Ref<Traceback>> construct_traceback(Thread& t, Type& type, Object& next, FrameObject& frame,
                                           int last_instruction, int line) {
  if (!t.is_none(next) && !is<Traceback>(next))
    return t.raise(exc::TypeError, "expected traceback object or None, got '{}'", *next.type);
  Ref<Traceback> self = TRY(allocate<Traceback>(t, type));
  self->next = retain(cast_if<Traceback>(next));
  self->frame = retain(frame);
  self->last_instruction = last_instruction;
  self->known_line = line;
  return self;
}

Result<void> set_next_traceback(Thread& t, Traceback& self, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "can't delete tb_next attribute");
  auto* next = cast_if<Traceback>(*value);
  if (next == nullptr && !t.is_none(*value))
    return t.raise(exc::TypeError, "expected traceback object, got '{}'", *value->type);
  for (Traceback* step = next; step != nullptr; step = step->next.get()) {
    if (step == &self) return t.raise(exc::ValueError, "traceback loop detected");
  }
  self.next = retain(next);
  return {};
}

Traceback* next_traceback(Thread&, Traceback& self) { return self.next.get(); }
int traceback_line(Thread&, Traceback& self) { return self.line(); }

Result<Ref<List>> traceback_directory(Thread& t, Traceback&) {
  return List::from_iterable(t, *TRY(tuple_of(t, "tb_frame", "tb_next", "tb_lasti", "tb_lineno")));
}

constexpr Method kTracebackMethods[] = {method<traceback_directory>("__dir__($self, /)")};
constexpr Accessor kTracebackAccessors[] = {
    member<&Traceback::frame>("tb_frame"),
    member<&Traceback::last_instruction>("tb_lasti"),
    getter<traceback_line>("tb_lineno"),
    property<next_traceback, set_next_traceback>("tb_next"),
};

}  // namespace

constinit const TypeSpec kTracebackSpec = {
    .name = "traceback",
    .layout = layout_of<Traceback>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<construct_traceback, "TracebackType(tb_next, tb_frame, tb_lasti, tb_lineno)">;
        },
    .methods = kTracebackMethods,
    .accessors = kTracebackAccessors,
};

}  // namespace imugi
