// What is compiled, and when. A place that has been passed often is first recorded for a while, and then compiled.
#include "interp/tiering.h"

#include <algorithm>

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

// In instructions. Each loop has what it contains built once more, and an earlier compilation knows best.
int64_t expected_work(History& history) {
  constexpr int kNodesPerInstruction = 6;
  auto count_run = [&](int from, int to) {
    return std::count_if(&history.records[from], history.records.data() + to,
                         [](const Record& record) { return record.has(Record::kHasRun); });
  };
  int64_t size = count_run(0, static_cast<int>(history.records.size()));
  for (LoopRange loop : history.loops) size += count_run(loop.header, loop.end);
  return std::max(size, static_cast<int64_t>(history.compiled_size / kNodesPerInstruction));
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
  executable.countdown = options_.is_eager ? 0 : kRecordingTime;
  for (uint32_t index = 0; index < executable.unit_count; index += executable.entry()[index].width) {
    Instruction& gate = executable.entry()[index];
    if (gate.is(Op::Yield) || gate.is(Op::MakeGenerator))
      executable.history->records[index].last_countdown = static_cast<uint16_t>(gate.cache().countdown);
  }
  Record& first = executable.history->records[0];
  first.flags |= Record::kIsPrimed;
  if (!executable.entry()->is(Op::MakeGenerator)) first.last_countdown = static_cast<uint16_t>(executable.countdown);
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
  if (!is_ready) return recording_time;
  if (entrance == Entrance::Call && (code.flags & code_flag::kOptimized) == 0) return kNever;
  if (record.compilations == kMostCompilations) {
    if (history->units.empty()) refuse(*history, "what it assumed kept changing");
    return kNever;
  }
  if (entrance == Entrance::Loop && prefers_other_entrance(t, *history, start)) return kRecordingTime;
  if (!is_worth_compiling(*history, record)) return kRecordingTime;
  ++record.compilations;
  record.credit = 0;
  Clock::time_point began = Clock::now();
  bool is_installed = install(t, *history, entrance, start);
  time_compiling_ += Clock::now() - began;
  return is_installed ? 0 : kNever;
}

// Compiling gets a small share of the time. Beyond that, a place must earn it by being passed, and the more so if that
// happens in a short while, since then it is where the time goes.
bool Engine::is_worth_compiling(History& history, Record& start) const {
  using namespace std::chrono_literals;
  constexpr auto kAllowance = 2ms;
  constexpr int kBusyMilliseconds = 2, kFairlyBusyMilliseconds = 8;
  constexpr auto kTimePerInstruction = 15us;
  constexpr int kShare = 64, kLeastPrice = 16, kInstructionsPerCredit = 5, kCreditWhenBusy = 8;
  int64_t size = expected_work(history);
  Clock::duration age = Clock::now() - born_;
  if (options_.is_eager || time_compiling_ + size * kTimePerInstruction <= kAllowance + age / kShare) return true;
  auto now = static_cast<uint16_t>(age / 1ms);
  auto taken = static_cast<uint16_t>(now - std::exchange(start.last_hot, now));
  start.credit += taken <= kBusyMilliseconds ? kCreditWhenBusy : taken <= kFairlyBusyMilliseconds ? 2 : 1;
  // Each further entrance is another copy of the same code.
  return start.credit >= kLeastPrice + size * (1 + std::ssize(history.units)) / kInstructionsPerCredit;
}

// A loop that is soon over is best entered with its function, or where its generator resumes.
bool Engine::prefers_other_entrance(Thread& t, History& history, int header) {
  constexpr int kFewestEntries = 4;
  if (options_.is_eager) return false;
  bool is_preferred = false;
  auto offer = [&](Entrance entrance, int start, int32_t& countdown) {
    Record& record = history.records[start];
    if (find_unit(history, entrance, start) != nullptr || countdown > kMuchLater) return;
    auto entries = static_cast<uint16_t>(record.last_countdown - countdown);
    if (entries >= kFewestEntries) {
      record.flags |= Record::kIsPrimed;
      countdown = consider(t, history.code, entrance, start);
      is_preferred = true;
    }
    record.last_countdown = static_cast<uint16_t>(countdown);
  };
  Instruction* entry = history.executable.entry();
  bool is_generator = false;
  for (int index = 0; index < history.loop_at(header)->end; index += entry[index].width) {
    is_generator = is_generator || entry[index].is(Op::MakeGenerator);
    if (entry[index].is(Op::MakeGenerator) || (entry[index].is(Op::Yield) && index >= header))
      offer(Entrance::Resumption, index, entry[index].cache().countdown);
  }
  if (!is_generator) offer(Entrance::Call, 0, history.executable.countdown);
  return is_preferred;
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
