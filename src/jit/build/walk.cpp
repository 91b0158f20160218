// The order in which instructions are built: by their places, and each loop until its header fits its back edges.
#include "jit/build/builder.h"

namespace imugi::jit {

namespace {

constexpr size_t kMostWork = 60'000;
// Each call costs the square of the values that a state holds, and walks recurse as deep as its virtual objects nest.
constexpr size_t kMostHeld = 500, kNodesBetweenCounts = 128;
// A loop's first turn is built apart from the rest if it has no more nodes than this. Then the rest knows whatever
// that turn has found out, which is how invariant work leaves the loop.
constexpr size_t kLargestPeeled = 400, kLargestPeeledWithCalls = 80;

uint64_t mix(uint64_t hash, uint64_t value) { return std::rotl((hash ^ value) * 0x9e3779b97f4a7c15, 29); }

void expect_anything(Plan& plan) {
  plan.changed_memory = memory::kAll;
  for (Form& form : plan.slots) {
    if (form.kind != Form::Kind::Phi) continue;
    form.is_owned = form.is_counted = form.has_type = true;
    form.type = nullptr;
  }
}

}  // namespace

bool Builder::run() {
  Scope& outermost = scopes_.emplace_back(Scope{request_.unit.history, nullptr, 0});
  state_.block = graph_.make_block();
  try {
    switch (request_.unit.entrance) {
      case Entrance::Call: enter_by_call(outermost); break;
      case Entrance::Resumption: enter_by_resumption(outermost); break;
      case Entrance::Loop:
        resident_ = emit(Ir::Parameter, Rep::Word, {});
        enter_on_frame(outermost, outermost.history.loop_at(request_.unit.start)->depth);
        go_to(request_.unit.start);
    }
    walk(outermost, 0, static_cast<int>(outermost.executable().unit_count));
  } catch (const TooLarge&) {
    return false;
  }
  return true;
}

std::vector<History*> Builder::inlined() const {
  std::vector<History*> histories;
  for (const Scope& scope : scopes_) histories.push_back(&scope.history);
  return histories;
}

void Builder::go_to(int index) {
  arrivals_.push_back({&scope(), index, ++last_serial_, std::move(state_)});
  state_ = {};
}

// If the next instruction would lose much by a join, each path gets a copy of it.
void Builder::go_on() {
  int next = index() + ip().width;
  const I& following = *scope().at(next);
  Op wanted = op_info(following.op()).general;
  bool uses_result = (wanted == Op::JumpIf || wanted == Op::JumpIfNone || wanted == Op::Unpack ||
                      (wanted == Op::Call && op() == Op::LoadMethod)) &&
                     following.a == ip().dst && std::strchr(op_info(op()).operands, 'd') != nullptr;
  Node* result = uses_result ? peek(following.a) : nullptr;
  bool is_telling =
      result != nullptr && (result->is(Ir::Constant) || result->is(Ir::BoxBool) || result->is(Ir::Virtual));
  if (is_telling && result != null() && scope().history.loop_at(next) == nullptr) return build_at(next);
  go_to(next);
}

void Builder::check_size() {
  if (graph_.node_count() < next_size_check_) return;
  next_size_check_ = graph_.node_count() + kNodesBetweenCounts;
  size_t held = 0;
  state_.for_each_holding(graph_, [&](Node*) { ++held; });
  if (graph_.node_count() > kMostWork || held > kMostHeld) throw TooLarge();
}

void Builder::build_at(int index) {
  check_size();
  state_.forget_oldest_facts();
  state_.begin_instruction(scope().at(index));
  follow_path([&] { build_instruction(); });
}

std::vector<State> Builder::take_arrivals(Scope& scope, int index) {
  std::vector<State> paths;
  auto is_here = [&](const Arrival& arrival) { return arrival.scope == &scope && arrival.index == index; };
  for (Arrival& arrival : arrivals_) {
    if (is_here(arrival)) paths.push_back(std::move(arrival.state));
  }
  std::erase_if(arrivals_, is_here);
  return paths;
}

void Builder::walk(Scope& scope, int from, int to) {
  for (;;) {
    int next = to;
    for (const Arrival& arrival : arrivals_) {
      if (arrival.scope == &scope && arrival.index >= from) next = std::min(next, arrival.index);
    }
    if (next == to) return;
    const std::vector<LoopRange>& loops = scope.history.loops;
    auto loop =
        std::ranges::find_if(loops, [&](LoopRange range) { return range.header >= from && range.contains(next); });
    if (loop != loops.end()) {
      build_loop(scope, *loop);
    } else {
      std::vector<State> paths = take_arrivals(scope, next);
      merge(paths);
      build_at(next);
    }
  }
}

// A hash of its form. Many objects may share a part, so each notes its own under `mark`.
uint32_t Builder::signature(Node* value, uint32_t mark) const {
  if (value == nullptr || !value->is(Ir::Virtual)) return value == nullptr ? 0 : static_cast<uint32_t>(value->rep);
  if (std::exchange(value->mark, mark) == mark) return value->index;
  uint64_t hash = mix(reinterpret_cast<uintptr_t>(value->type), static_cast<uint64_t>(value->shape));
  for (Node* part : state_.fields(value)) hash = mix(hash, signature(part, mark));
  return value->index = static_cast<uint32_t>(hash);
}

void Builder::build_loop(Scope& scope, LoopRange loop) {
  // Paths that start inside the loop get a copy of what is left of that turn.
  walk(scope, loop.header + 1, loop.end);
  std::vector<State> paths = take_arrivals(scope, loop.header);
  bool may_peel = !request_.is_frugal;
  for (bool has_peeled = false; !paths.empty(); has_peeled = true) {
    merge(paths);
    place(state_.block);
    uint64_t key = mix(reinterpret_cast<uintptr_t>(scope.at(loop.header)), has_peeled ? 1 : 0);
    uint32_t mark = graph_.new_mark();
    for (const Slot& slot : state_.slots()) key = mix(key, signature(slot.value, mark));
    auto known = plans_.find(key);
    Plan plan = known != plans_.end() ? known->second : Plan();
    may_peel = may_peel && !has_peeled && known == plans_.end();
    paths.clear();
    paths.push_back(std::move(state_));
    for (;; may_peel = false) {
      paths.resize(1);
      reconcile(plan, paths);
      State header = open_merge(plan, paths.front());
      std::erase_if(header.facts, [&](const Fact& fact) { return (fact.memory & plan.changed_memory) != 0; });
      size_t blocks = graph_.blocks.size(), serial = last_serial_, emitted = emitted_;
      int loops = loops_built_, calls = loud_calls_;
      state_ = header;
      place(header.block);
      build_at(loop.header);
      walk(scope, loop.header + 1, loop.end);
      std::vector<State> back_edges = take_arrivals(scope, loop.header);
      bool is_small = loops == loops_built_ &&
                      emitted_ - emitted <= (calls == loud_calls_ ? kLargestPeeled : kLargestPeeledWithCalls);
      if (back_edges.empty() || (may_peel && is_small)) {
        close_merge(plan, header, paths);
        paths = std::move(back_edges);
        break;
      }
      std::ranges::move(back_edges, std::back_inserter(paths));
      uint32_t assumed_changed = plan.changed_memory;
      for (const Fact& fact : header.facts) {
        if (fact.memory != 0 && !std::ranges::all_of(paths, [&](State& path) { return path.knows(fact); }))
          plan.changed_memory |= fact.memory;
      }
      if (!reconcile(plan, paths) && plan.changed_memory == assumed_changed) {
        header.block->is_loop_header = true;
        close_merge(plan, header, paths);
        plans_[key] = std::move(plan);
        ++loops_built_;
        return;
      }
      // A large loop is not worth another attempt for each thing that turns out to change.
      if (emitted_ - emitted > kLargestPeeled && calls != loud_calls_) expect_anything(plan);
      graph_.blocks.resize(blocks);
      std::erase_if(arrivals_, [serial](const Arrival& arrival) { return arrival.serial > serial; });
      emitted_ = emitted;
    }
  }
}

}  // namespace imugi::jit
