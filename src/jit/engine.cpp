// Making units, and throwing them away.
#include "jit/engine.h"

#include "interp/tiering.h"
#include "jit/build/builder.h"

namespace imugi {

namespace jit {

namespace {

constexpr size_t kReserveSize = 16 << 20;  // For the objects and frames that an exit has to make.
constexpr int kLeastPatience = 30;
constexpr uint16_t kWarmUp = 1000;
constexpr const char* kNoExecutableMemory = "the system gives no executable memory";
constexpr const char* kNoMemory = "there is not enough memory";

size_t footprint_of(const Unit& unit) {
  return sizeof(Unit) + unit.code.size() + unit.tables.size() + unit.exits.size() * sizeof(ExitPoint) +
         unit.pool.size() * sizeof(uintptr_t) + unit.assumptions.size() * 4 * sizeof(Assumption);
}

}  // namespace

Engine::Engine(Thread& t, const Options& options)
    : interpreter_(t.interpreter),
      options_(options),
      report_(options.reports),
      stress_random_(options.stress_seed.value_or(1)) {
  unbound.refcount = INT64_MAX / 2;
  unbound.type = t.types.object;
  if (options.stress_seed) stubs_.stress_countdown = &stress_countdown_;
  interpreter_.warm_up = options.is_eager ? 1 : kWarmUp;
}

// Gives the reason why nothing can be compiled, or null.
const char* Engine::prepare(Thread& t) {
  if (standstill_ == nullptr && enter == nullptr) {
    if (!write_stubs(t, space_, handle_exit, stubs_)) return standstill_ = kNoExecutableMemory;
    enter = reinterpret_cast<Enter>(const_cast<uint8_t*>(stubs_.addresses[Stubs::Enter]));
  }
  t.heap.widen_reserve(kReserveSize);
  return t.heap.take_reserve() ? standstill_ : kNoMemory;
}

std::unique_ptr<Unit> Engine::compile(Thread& t, History& history, Entrance entrance, int start, const char*& reason,
                                      std::string* listing, JitListing kind) {
  if ((reason = prepare(t)) != nullptr) return nullptr;
  for (bool is_frugal : {false, true}) {
    auto unit = std::make_unique<Unit>(history, entrance, start, space_);
    Graph graph;
    Request request{t, options_, tickets_, assumptions_, unbound, *unit, is_frugal};
    Builder builder(request, graph);
    if (Heap::Unlimited unlimited(t.heap); !builder.run()) continue;
    remove_needless_phis(graph);
    remove_dead_code(graph);
    if (listing != nullptr && kind == JitListing::Graph) *listing = print(graph);
    reason = "there is no room for its code";
    if (!write_unit(t, space_, stubs_, graph, *unit, kind == JitListing::MachineCode ? listing : nullptr))
      return nullptr;
    unit->pool = std::move(graph.pool);
    // An exit costs about as much, with the interpreting that follows, as compiling a node.
    int cost = static_cast<int>(graph.node_count()) * history.records[start].compilations;
    unit->patience = options_.is_eager ? 2 : kLeastPatience + cost / 2;
    if (entrance == Entrance::Call && listing == nullptr) history.compiled_size = graph.node_count();
    for (History* part : builder.inlined()) report_.note(*part, nullptr);
    return unit;
  }
  reason = "it is too large";
  return nullptr;
}

bool Engine::install(Thread& t, History& history, Entrance entrance, int start) {
  const char* reason = nullptr;
  Unit* unit = nullptr;
  try {
    std::unique_ptr<Unit> made = compile(t, history, entrance, start, reason);
    if (made && !made->reservation.grow(t.heap, footprint_of(*made))) throw std::bad_alloc();
    if (made) {
      unit = history.units.emplace_back(std::move(made)).get();
      units_.emplace(unit->code.data(), unit);
      assumptions_.add(*unit);
      if (options_.writes_perf_map) add_to_perf_map(*unit);
    }
  } catch (const std::bad_alloc&) {
    t.clear_error();
    unit = nullptr;
    reason = kNoMemory;
  }
  if (unit == nullptr) {
    refuse(history, reason);
    return false;
  }
  if (entrance == Entrance::Call) history.code.entry = unit->code.data();
  if (entrance == Entrance::Resumption) history.executable.entry()[start].cache().pointer = unit->code.data();
  return true;
}

void Engine::discard(Unit& unit) {
  reveal_calls_of(&unit);
  History& history = unit.history;
  int delay = delay_after(history.records[unit.start]);
  Instruction* entry = history.executable.entry();
  if (unit.entrance == Entrance::Call) {
    history.code.entry = reinterpret_cast<const void*>(call_interpreted);
    history.executable.countdown = delay;
  } else if (unit.entrance == Entrance::Resumption) {
    entry[unit.start].cache().pointer = reinterpret_cast<const void*>(resume_interpreted);
    entry[unit.start].cache().countdown = delay;
  } else {
    history.for_each_jump_to(
        unit.start, [&](Instruction& jump) { jump.dst = static_cast<uint16_t>(std::clamp(delay, 1, UINT16_MAX)); });
  }
  assumptions_.remove(unit);
  units_.erase(unit.code.data());
  std::erase_if(history.units, [&](const std::unique_ptr<Unit>& one) { return one.get() == &unit; });
}

void Engine::refuse(History& history, const char* reason) {
  history.is_refused = true;
  history.may_be_inlined = false;
  while (!history.units.empty()) discard(*history.units.back());
  while (Unit* caller = assumptions_.any_dependent(history.code, kWhole)) discard(*caller);
  report_.note(history, reason);
}

void Engine::changing(Object& owner, Hash part) {
  if (assumptions_.any_dependent(owner, part) == nullptr) return;
  assumptions_.count_change(owner, part);
  while (Unit* unit = assumptions_.any_dependent(owner, part)) discard(*unit);
}

void Engine::dying(Object& owner) {
  while (Unit* unit = assumptions_.any_dependent(owner, kWhole)) discard(*unit);
  assumptions_.forget(owner);
  tickets_.forget(owner);
  auto found = is_exact<Code>(owner) ? histories_.find(&owner.as<Code>()) : histories_.end();
  if (found == histories_.end()) return;
  History& history = *found->second;
  while (!history.units.empty()) discard(*history.units.back());
  history.executable.history = nullptr;
  histories_.erase(found);
}

void Engine::will_vary(Dict& globals, Str& name) {
  changing(globals, name.hash());
  assumptions_.distrust({&globals, name.hash()});
}

void Engine::discard_everything() {
  reveal_all();
  while (!units_.empty()) discard(*units_.begin()->second);
}

void Engine::shut_down() {
  standstill_ = "the program was ending";
  discard_everything();
  report_.print();
}

Result<Ref<Str>> Engine::list(Thread& t, Code& code, JitListing listing) {
  History* history = code.executables[0] != nullptr ? code.executables[0]->history : nullptr;
  if (history == nullptr)
    return t.raise(exc::ValueError, "{} has not run often enough to be compiled", *code.qualified_name);
  // Whatever it has been compiled for, or else a call.
  Entrance entrance = history->units.empty() || is_compiled(code) ? Entrance::Call : history->units.back()->entrance;
  bool is_generator = (code.flags & (code_flag::kGenerator | code_flag::kCoroutine | code_flag::kAsyncGenerator)) != 0;
  if (is_generator && !history->units.empty()) entrance = history->units.back()->entrance;
  std::string text;
  const char* reason = nullptr;
  try {
    if (compile(t, *history, entrance, entrance != Entrance::Call ? history->units.back()->start : 0, reason, &text,
                listing))
      return Str::make(t, text);
  } catch (const std::bad_alloc&) {
    return t.raise_no_memory();
  }
  return t.raise(exc::ValueError, "{} cannot be compiled: {}", *code.qualified_name, reason);
}

}  // namespace jit

Result<void> start_jit(Thread& t) {
  jit::Options options = TRY(jit::read_options(t));
  if (!options.is_off && jit::has_target()) t.interpreter.jit = std::make_unique<jit::Engine>(t, options);
  return {};
}

Result<Ref<Str>> list_compiled(Thread& t, Code& code, JitListing listing) {
  if (!t.interpreter.jit) return t.raise(exc::ValueError, "the JIT is off");
  return jit::Engine::of(t).list(t, code, listing);
}

}  // namespace imugi
