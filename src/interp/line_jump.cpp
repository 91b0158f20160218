// Setting f_lineno. A jump may drop values from the stack, but cannot invent the iterator or exception that a block
// needs.
#include <algorithm>

#include "bytecode/stack_effect.h"
#include "interp/stack_map.h"
#include "interp/tracing.h"
#include "regcode/analysis.h"

namespace imugi {

namespace {

enum Role : uint64_t { kForgotten, kIterator, kException, kValue, kNull, kLocation };

// The roles of a stack's values, three bits each and the topmost lowest. A value that has once lain too deep
// is forgotten.
struct Roles {
  static constexpr int kBits = 3, kDeepest = 21;
  uint64_t bits = 0;
  int depth = -1;  // Negative where no path leads.

  Role at(int from_top) const {
    return from_top < kDeepest ? static_cast<Role>(bits >> (kBits * from_top) & 7) : kValue;
  }
  bool is_known() const {
    if (depth > kDeepest) return false;
    for (int i = 0; i < depth; ++i) {
      if (at(i) == kForgotten) return false;
    }
    return true;
  }
  Roles pushed(Role role) const {
    return {(bits << kBits | role) & (bit_for(int64_t{kBits} * kDeepest) - 1), depth + 1};
  }
  Roles cut_to(int64_t wanted) const {
    Roles result = *this;
    while (result.depth > wanted) result = {result.bits >> kBits, result.depth - 1};
    while (result.depth < wanted) result = result.pushed(kValue);
    return result;
  }
};

Roles roles_after(const DecodedInstruction& step, Roles before) {
  int64_t depth = before.depth + depth_change(step.op, step.argument);
  switch (step.op) {
    case Opcode::GetIter:
    case Opcode::GetAiter: return before.cut_to(depth - 1).pushed(kIterator);
    case Opcode::PushExcInfo: return before.pushed(kException);
    case Opcode::PushNull: return before.pushed(kNull);
    case Opcode::LoadGlobal: return ((step.argument & 1) != 0 ? before.pushed(kNull) : before).pushed(kValue);
    case Opcode::LoadMethod: return before.cut_to(depth - 2).pushed(kNull).pushed(kValue);
    case Opcode::Call:
    case Opcode::CallFunctionEx: return before.cut_to(depth - 1).pushed(kValue);
    case Opcode::Copy: return before.pushed(before.at(step.argument - 1));
    case Opcode::Swap: {
      uint64_t difference = step.argument <= Roles::kDeepest ? before.at(0) ^ before.at(step.argument - 1) : 0;
      return {before.bits ^ difference ^ difference << (Roles::kBits * (step.argument - 1) % 64), before.depth};
    }
    default: return before.cut_to(depth);
  }
}

Result<Vector<Roles>> find_roles(Thread& t, const Analysis& analysis) {
  Vector<Roles> roles;
  TRY(roles.resize(t, analysis.instructions.size()));
  roles[0].depth = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    auto reach = [&](Size index, Roles state) {
      if (roles[index].depth >= 0) return;
      roles[index] = state;
      changed = true;
    };
    for (Size i = 0; i < roles.size(); ++i) {
      const DecodedInstruction& step = analysis.instructions[i];
      TRY(check_stopped(t));
      if (roles[i].depth < 0) continue;
      if (step.handler >= 0) {
        const Handler& handler = analysis.handlers[step.handler];
        Roles kept = roles[i].cut_to(handler.depth);
        reach(handler.target, (handler.pushes_lasti ? kept.pushed(kLocation) : kept).pushed(kException));
      }
      if (step.target >= 0) reach(step.target, roles[i].cut_to(analysis.instructions[step.target].depth));
      if (falls_through(step.op)) reach(i + 1, roles_after(step, roles[i]));
    }
  }
  return roles;
}

bool can_supply(Roles from, Roles to) {
  if (to.depth < 0 || from.depth < to.depth || !from.is_known() || !to.is_known()) return false;
  from = from.cut_to(to.depth);
  for (int i = 0; i < to.depth; ++i) {
    if (from.at(i) != to.at(i) && to.at(i) != kNull && (to.at(i) != kValue || from.at(i) == kNull)) return false;
  }
  return true;
}

const char* obstacle(Roles from, Roles to) {
  if (!from.is_known() || !to.is_known()) return "stack to deep to analyze";  // CPython's spelling.
  if (to.depth < 0) return "code may be unreachable.";
  switch (to.at(0)) {
    case kIterator: return "can't jump into the body of a for loop";
    case kException: return "can't jump into an 'except' block as there's no exception";
    case kLocation: return "can't jump into a re-raising block as there's no location";
    default: return "incompatible stacks";
  }
}

Result<void> check_event(Thread& t, Frame& frame) {
  if (frame.object == nullptr || frame.object->traced_line == 0)
    return t.raise(exc::ValueError, "f_lineno can only be set by a trace function");
  if (frame.object->in_line_event) return {};
  if (frame.ip->op() == Op::TracedResume)
    return t.raise(exc::ValueError, "can't jump from the 'call' trace event of a new frame");
  return t.raise(exc::ValueError, "can only jump from a 'line' trace event");
}

}  // namespace

Result<void> jump_to_line(Thread& t, Frame& frame, int line) {
  TRY(check_event(t, frame));
  if (line < frame.code->first_line)
    return t.raise(exc::ValueError, "line {} comes before the current code block", line);
  Analysis analysis = TRY(analyse(t, *frame.code));
  Vector<Roles> roles = TRY(find_roles(t, analysis));
  const Vector<DecodedInstruction>& steps = analysis.instructions;
  int nearest = INT32_MAX;
  for (const DecodedInstruction& step : steps) nearest = step.line >= line ? std::min(nearest, step.line) : nearest;
  if (nearest == INT32_MAX) return t.raise(exc::ValueError, "line {} comes after the current code block", line);

  int here = frame.code_unit();
  Roles from =
      roles[std::partition_point(steps.begin(), steps.end(), [&](auto& step) { return step.code_unit < here; }) -
            steps.begin()];
  Size best = -1;
  const char* problem = "cannot find bytecode for specified line";
  for (Size i = 0; i < steps.size(); ++i) {
    if (steps[i].line != nearest || (i > 0 && steps[i - 1].line == nearest)) continue;
    if (!can_supply(from, roles[i])) {
      problem = obstacle(from, roles[i]);
    } else if (best < 0 || roles[i].bits > roles[best].bits) {
      best = i;
    }
  }
  if (best < 0) return t.raise(exc::ValueError, "{}", problem);

  frame.ip = executable_of(frame).instruction_at(steps[best].code_unit);
  frame.object->traced_line = nearest;
  for (; from.depth > roles[best].depth; from = from.cut_to(from.depth - 1)) {
    Ref<> dropped = adopt(stack_of(frame)[from.depth - 1]);
    if (from.at(0) == kException && dropped && (dropped->type->kind == Kind::Exception || t.is_none(*dropped)))
      t.handled->value = std::move(dropped);
  }
  return {};
}

}  // namespace imugi
