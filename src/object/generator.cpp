#include "object/generator.h"
#include "object/interpreter.h"

namespace imugi {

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

}  // namespace imugi
