#include "jit/profile/history.h"

#include <algorithm>
#include <cstring>

#include "jit/run/unit.h"

namespace imugi::jit {

namespace {

std::vector<LoopRange> find_loops(Executable& executable) {
  std::vector<LoopRange> loops;
  Instruction* entry = executable.entry();
  for (int index = 0; index < static_cast<int>(executable.unit_count); index += entry[index].width) {
    Instruction& jump = entry[index];
    if (std::strchr(op_info(jump.op()).operands, 'j') == nullptr || jump.imm > 0) continue;
    auto known = std::ranges::find(loops, index + jump.imm, &LoopRange::header);
    (known != loops.end() ? *known : loops.emplace_back()) = {index + jump.imm, index + jump.width,
                                                              executable.depth_at(&jump)};
  }
  std::ranges::sort(loops, {}, &LoopRange::header);
  // `continue` in a `while` goes to the first test, and the loop's end to just after it, so the two ranges cross.
  for (auto outer = loops.rbegin(); outer != loops.rend(); ++outer) {
    for (auto inner = outer.base(); inner != loops.end() && outer->contains(inner->header); ++inner)
      outer->end = std::max(outer->end, inner->end);
  }
  return loops;
}

}  // namespace

History::History(Code& code, Executable& executable)
    : code(code), executable(executable), records(executable.unit_count), loops(find_loops(executable)) {}

History::~History() = default;

const LoopRange* History::loop_at(int header) const {
  auto found = std::ranges::find(loops, header, &LoopRange::header);
  return found != loops.end() ? &*found : nullptr;
}

void History::start_recording() {
  for (uint32_t index = 0; index < executable.unit_count; index += executable.entry()[index].width) {
    records[index].samples_left = Record::kSamples;
    executable.entry()[index].set_recorded(true);
  }
}

}  // namespace imugi::jit
