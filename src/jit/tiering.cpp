// What is compiled, and when. A place that has been passed often is first recorded for a while, and then compiled.
#include "interp/tiering.h"

#include "jit/engine.h"

namespace imugi::jit {

namespace {

constexpr int kRecordingTime = 2000;
constexpr int kMostCompilations = 12;
constexpr int kNever = INT32_MAX, kMuchLater = 50'000;
constexpr uintptr_t kStackForCompiling = 256 << 10;

Unit* find_unit(History& history, Entrance entrance, int start) {
  for (const std::unique_ptr<Unit>& unit : history.units) {
    if (unit->entrance == entrance && unit->start == start) return unit.get();
  }
  return nullptr;
}

}  // namespace

// Null if there is no memory for it.
History* Engine::warm(Thread& t, Code& code) {
  Executable& executable = *code.executables[0];
  if (executable.history != nullptr) return executable.history;
  try {
    auto history = std::make_unique<History>(code, executable);
    if (!history->reservation.grow(t.heap, sizeof(History) + executable.unit_count * sizeof(Record))) return nullptr;
    executable.history = histories_.emplace(&code, std::move(history)).first->second.get();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
  watch(code);
  executable.history->start_recording();
  executable.history->records[0].flags |= Record::kIsPrimed;
  executable.countdown = options_.is_eager ? 0 : kRecordingTime;
  return executable.history;
}

// Code that keeps being thrown away waits longer each time.
int Engine::delay_after(const Record& start) const { return options_.is_eager ? 0 : 16 << start.compilations; }

int Engine::consider(Thread& t, Code& code, Entrance entrance, int start) {
  bool has_stack = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > t.stack_limit + kStackForCompiling;
  if (t.heap.is_observed() || !has_stack || t.has_error()) return kMuchLater;
  bool was_warm = code.executables[0]->history != nullptr;
  History* history = warm(t, code);
  if (history == nullptr || history->is_refused) return kNever;
  Record& record = history->records[start];
  bool is_ready = was_warm && (record.has(Record::kIsPrimed) || record.has(Record::kIsCommon));
  record.flags |= Record::kIsPrimed;
  int recording_time = options_.is_eager ? 1 : kRecordingTime;
  if (!is_ready || (entrance == Entrance::Loop && prefers_other_entrance(t, *history, start))) return recording_time;
  if (entrance == Entrance::Call && (code.flags & code_flag::kOptimized) == 0) return kNever;
  if (record.compilations == kMostCompilations) {
    if (history->units.empty()) report_.note(*history, "what it assumed kept changing");
    return kNever;
  }
  ++record.compilations;
  return install(t, *history, entrance, start) ? 0 : kNever;
}

// A loop that is soon over is best entered with its function, or where its generator resumes.
bool Engine::prefers_other_entrance(Thread& t, History& history, int header) {
  Record& record = history.records[header];
  if (record.has(Record::kWasDeferred) || options_.is_eager) return false;
  record.flags |= Record::kWasDeferred;
  bool yields = false;
  Instruction* entry = history.executable.entry();
  for (int index = header; index < history.loop_at(header)->end; index += entry[index].width) {
    if (!entry[index].is(Op::Yield) || !history.records[index].has(Record::kHasRun)) continue;
    history.records[index].flags |= Record::kIsPrimed;
    entry[index].cache().countdown = 0;
    yields = true;
  }
  int32_t& countdown = history.executable.countdown;
  if (yields || is_compiled(history.code) || countdown > kRecordingTime - 2) return yields;
  countdown = consider(t, history.code, Entrance::Call, 0);
  return countdown == 0;
}

void Engine::call_is_hot(Thread& t, Frame& frame) {
  int wait = consider(t, *frame.code, Entrance::Call, 0);
  frame.code->executables[0]->countdown = std::max(wait - 1, 0);
}

void Engine::resumption_is_hot(Thread& t, Frame& frame) {
  int wait =
      consider(t, *frame.code, Entrance::Resumption, static_cast<int>(frame.ip - frame.code->executables[0]->entry()));
  gate_of(frame).countdown = std::max(wait - 1, 0);
}

const void* Engine::loop_is_hot(Thread& t, Frame& frame, Instruction& jump) {
  Executable& executable = *frame.code->executables[0];
  auto header = static_cast<int>(&jump + jump.imm - executable.entry());
  Unit* unit = executable.history != nullptr ? find_unit(*executable.history, Entrance::Loop, header) : nullptr;
  if (unit == nullptr) {
    jump.dst = static_cast<uint16_t>(std::min<int>(consider(t, *frame.code, Entrance::Loop, header), UINT16_MAX));
    if (jump.dst != 0) return nullptr;
    unit = executable.history->units.back().get();
  }
  jump.dst = 1;
  return unit->code.data();
}

void Engine::record(Thread& t, Frame& frame, Instruction& instruction) {
  Record& record = frame.code->executables[0]->history->record_of(&instruction);
  try {
    // What a warm function calls is likely to be inlined, so it must be recorded as soon.
    Function* callee = take_sample(t, tickets_, frame, instruction, record);
    if (callee != nullptr && callee->code->executables[0] != nullptr && record.samples_left < Record::kSamples / 2)
      warm(t, *callee->code);
  } catch (const std::bad_alloc&) {
    instruction.set_recorded(false);
  }
}

}  // namespace imugi::jit
