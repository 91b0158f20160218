// Leaving machine code for the interpreter, and learning from that.
#include <algorithm>

#include "interp/tiering.h"
#include "jit/engine.h"
#include "jit/run/rebuilt.h"

namespace imugi::jit {

namespace {

// An exit takes about 0.3 microseconds. Code that cannot help exiting more often is not worth its keep. The shorter
// time is for loops, which gain more, and for unwinding, which is slow in the interpreter too.
constexpr std::chrono::microseconds kShortestRun(24), kShortestBusyRun(4);
constexpr int kExitsPerMeasurement = 256;

History& history_at(const Place& place) { return *place.code->executables[0]->history; }

}  // namespace

bool Engine::is_revealed(Activation& activation) const {
  return activation.return_address() == reinterpret_cast<uintptr_t>(stubs_.addresses[Stubs::Resume]);
}

// Only a signal can find an activation that is at no exit.
Engine::Located Engine::locate(Activation& activation) const {
  auto* address = reinterpret_cast<const uint8_t*>(activation.return_address());
  auto after = units_.upper_bound(address - 1);
  if (after == units_.begin()) return {};
  Unit* unit = std::prev(after)->second;
  auto exit = std::ranges::lower_bound(unit->exits, address - unit->code.data(), {}, &ExitPoint::return_offset);
  return exit != unit->exits.end() && unit->code.data() + exit->return_offset == address ? Located{unit, &*exit}
                                                                                         : Located{};
}

void Engine::give_frames(Activation& activation, Located at) {
  activation.rebuilt = rebuild(*interpreter_.running, activation, *at.unit, *at.exit);
  activation.return_address() = reinterpret_cast<uintptr_t>(stubs_.addresses[Stubs::Resume]);
}

FrameLink Engine::reveal(Activation& activation) {
  if (!is_revealed(activation)) {
    Located at = locate(activation);
    give_frames(activation, at);
    // A calm call or a release that has run Python code after all is compiled differently next time.
    if (at.exit->reason == Reason::Unusual) {
      learn_from(at);
    } else {
      count_lasting_exit(at, at.exit->kind == ExitPoint::Kind::Release
                                 ? "it keeps running finalisers"
                                 : "tracebacks or other code keep needing its frame");
    }
  }
  return activation.rebuilt->innermost;
}

// Of one unit, or of all.
void Engine::reveal_calls_of(const Unit* unit) {
  for (Thread* thread = interpreter_.threads; thread != nullptr && !units_.empty(); thread = thread->next_thread) {
    for (FrameLink link = thread->frame; link.is_activation() || link.known_frame() != nullptr;) {
      if (!link.is_activation()) {
        link = link.known_frame()->caller;
        continue;
      }
      Activation& activation = link.activation();
      bool is_wanted =
          unit == nullptr ||
          activation.return_address() - reinterpret_cast<uintptr_t>(unit->code.data()) - 1 < unit->code.size();
      if (is_wanted && !is_revealed(activation)) give_frames(activation, locate(activation));
      link = activation.caller;
    }
  }
}

FrameLink Engine::describe(Activation& activation, PlaceCallback callback, void* context) {
  if (is_revealed(activation)) return activation.rebuilt->innermost;
  auto [unit, exit] = locate(activation);
  for (uint32_t depth = 0; unit != nullptr; ++depth) {
    std::optional<Place> place = place_at(*unit, *exit, depth);
    if (!place) break;
    callback(*place->code, place->code->line_at(place->code->executables[0]->site(place->instruction).code_unit),
             context);
  }
  return activation.caller;
}

// The code that asks could tell that a number was boxed later than it was made.
void Engine::number_revealed(Thread& t) {
  Frame* frame = innermost_frame(t);
  History* history = frame != nullptr ? frame->code->executables[0]->history : nullptr;
  if (history != nullptr && !history->is_refused) refuse(*history, "it takes the id() of numbers");
}

void Engine::restart_stress() {
  constexpr int kLongestRunBits = 12;
  stress_countdown_ = static_cast<int32_t>(stress_random_() % (2U << stress_random_() % kLongestRunBits));
}

void Engine::handle_exit(Thread& t, Activation& activation, uintptr_t result) {
  Engine& engine = of(t);
  Located at = engine.locate(activation);
  engine.give_frames(activation, at);
  if (engine.stress_countdown_ < 0) return engine.restart_stress();
  if (at.exit->kind == ExitPoint::Kind::AfterCall) {
    if (result == kRaised) engine.count_lasting_exit(at, "it keeps raising exceptions");
  } else if (at.exit->reason <= Reason::NewPath) {
    engine.learn_from(at);
  } else if (at.exit->reason != Reason::Routine) {
    engine.count_lasting_exit(at, at.exit->reason == Reason::Raised
                                      ? "it keeps raising exceptions"
                                      : "it keeps using an instruction that is not compiled");
  } else if (at.unit->entrance == Entrance::Loop) {
    engine.count_lasting_exit(at, nullptr);
  }
}

void Engine::learn_from(Located at) {
  constexpr uint8_t kSamplesAfterExit = 2;
  Unit& unit = *at.unit;
  Place place = *place_at(unit, *at.exit);
  // What follows a surprise is likely to differ too.
  if (at.exit->uses == 0) history_at(place).start_recording();
  at.exit->uses += at.exit->uses < UINT16_MAX ? 1 : 0;
  Record& record = history_at(place).record_of(place.instruction);
  record.samples_left = std::max(record.samples_left, kSamplesAfterExit);
  place.instruction->set_recorded(true);
  if (--unit.patience > 0) return;

  std::vector<Record*> mistyped;
  for (const ExitPoint& exit : unit.exits) {
    if (exit.uses == 0 || (exit.uses == 1 && !options_.is_eager)) continue;
    Place failed = *place_at(unit, exit);
    Record& lesson = history_at(failed).record_of(failed.instruction);
    if (exit.reason == Reason::Unusual) lesson.flags |= Record::kIsUnusual;
    if (exit.reason == Reason::WrongType && lesson.trusts_types() && std::ranges::count(mistyped, &lesson) == 0)
      ++mistyped.emplace_back(&lesson)->type_failures;
  }
  discard(unit);
}

// There is no reason to give for a loop that is merely short. Its function will be compiled instead.
void Engine::count_lasting_exit(Located at, const char* reason) {
  Unit& unit = *at.unit;
  if (options_.is_eager || unit.lasting_exits++ % kExitsPerMeasurement != 0) return;
  Clock::time_point now = Clock::now();
  History& culprit = history_at(*place_at(unit, *at.exit));
  bool may_gain_much = !culprit.loops.empty() && reason != nullptr && at.exit->kind != ExitPoint::Kind::Call;
  bool is_unwinding = interpreter_.running->has_error();
  auto shortest = may_gain_much || is_unwinding ? kShortestBusyRun : kShortestRun;
  if (now - std::exchange(unit.counted_since, now) > shortest * kExitsPerMeasurement) return;
  if (reason == nullptr) return discard(unit);
  if (&culprit == &unit.history) return refuse(culprit, reason);
  culprit.may_be_inlined = false;
  discard(unit);
}

}  // namespace imugi::jit
