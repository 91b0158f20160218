// One interpreter's JIT: when to compile, and when to throw code away.
#pragma once

#include <map>
#include <random>

#include "jit/backend/target.h"
#include "jit/jit.h"
#include "jit/options.h"
#include "jit/report.h"

namespace imugi::jit {

class Engine final : public Jit {
 public:
  Engine(Thread& t, const Options& options);
  static Engine& of(Thread& t) { return static_cast<Engine&>(*t.interpreter.jit); }

  // --- tiering.cpp ---
  void call_is_hot(Thread& t, Frame& frame) override;
  void resumption_is_hot(Thread& t, Frame& frame) override;
  const void* loop_is_hot(Thread& t, Frame& frame, Instruction& jump) override;
  void record(Thread& t, Frame& frame, Instruction& instruction) override;

  // --- exits.cpp ---
  FrameLink reveal(Activation& activation) override;
  void reveal_all() override { reveal_calls_of(nullptr); }
  FrameLink describe(Activation& activation, PlaceCallback callback, void* context) override;
  void number_revealed(Thread& t) override;

  // --- engine.cpp ---
  void changing(Object& owner, Hash part) override;
  void dying(Object& owner) override;
  void will_vary(Dict& globals, Str& name) override;
  void discard_everything() override;
  void shut_down() override;
  Result<Ref<Str>> list(Thread& t, Code& code, JitListing listing);

  // Stands for the box of a number whose variable is unbound.
  Object unbound;

 private:
  using Clock = std::chrono::steady_clock;
  struct Located {
    Unit* unit;
    ExitPoint* exit;
  };

  // --- tiering.cpp ---
  History* warm(Thread& t, Code& code);
  // Gives the countdown until the JIT wants to hear of this place again, or zero if it now has machine code.
  int consider(Thread& t, Code& code, Entrance entrance, int start);
  bool prefers_other_entrance(Thread& t, History& history, int header);
  bool is_worth_compiling(History& history, Record& start) const;
  int delay_after(const Record& start) const;

  // --- exits.cpp ---
  static void handle_exit(Thread& t, Activation& activation, uintptr_t result);
  bool is_revealed(Activation& activation) const;
  Located locate(Activation& activation) const;
  void give_frames(Activation& activation, Located at);
  void reveal_calls_of(const Unit* unit);
  void learn_from(Located at);
  void count_lasting_exit(Located at, const char* reason);
  void restart_stress();

  // --- engine.cpp ---
  const char* prepare(Thread& t);
  // These two give null, and the reason, if they cannot.
  std::unique_ptr<Unit> compile(Thread& t, History& history, Entrance entrance, int start, const char*& reason,
                                std::string* listing = nullptr, JitListing kind = {});
  bool install(Thread& t, History& history, Entrance entrance, int start);
  void discard(Unit& unit);
  void refuse(History& history, const char* reason);

  Interpreter& interpreter_;
  Options options_;
  Tickets tickets_;
  Assumptions assumptions_;
  CodeSpace space_;
  Stubs stubs_;
  Report report_;
  std::unordered_map<Code*, std::unique_ptr<History>> histories_;
  std::map<const uint8_t*, Unit*> units_;  // By the start of their code.
  const char* standstill_ = nullptr;       // Why nothing more is compiled.
  Clock::time_point born_ = Clock::now();
  Clock::duration time_compiling_{};
  std::minstd_rand stress_random_;
  int32_t stress_countdown_ = 0;
};

}  // namespace imugi::jit
