// Choosing registers within a block. edges.cpp joins the blocks.
#include "jit/backend/allocator.h"

#include <algorithm>

namespace imugi::jit {

Allocator::Allocator(Graph& graph, Unit& unit, const RegisterFile& file)
    : graph_(graph),
      unit_(unit),
      file_(file),
      liveness_(graph),
      visits_(graph.blocks.size()),
      registers_(liveness_.values.size()),
      stack_places_(liveness_.values.size()),
      last_ticks_(liveness_.values.size()),
      next_word_(static_cast<int>(sizeof(Activation) / sizeof(uintptr_t)) + graph.row_size) {}

bool Allocator::is_needed(const Node* value, uint32_t clock) const {
  return value != nullptr && (last_ticks_[value->index] >= clock || liveness_.of(*block_).live_out.has(value));
}

uint32_t Allocator::distance_to_use(const Node* value) const {
  uint32_t next = liveness_.next_use(value, position_);
  const Block* header = liveness_.of(*block_).loop;
  if (header == nullptr || next < liveness_.of(*header).loop_end) return next - position_;
  // The next turn comes sooner than anything after the loop.
  const Liveness::Span& loop = liveness_.of(*header);
  uint32_t again = loop.live_in.has(value) ? liveness_.next_use(value, loop.start) : Liveness::kNever;
  return again < loop.loop_end ? loop.loop_end - position_ + again - loop.start : next | Liveness::kNever << 30;
}

int Allocator::stack_place(const Node* value) {
  int& place = stack_places_[value->index];
  if (place == 0) place = kFirstStackLocation + next_word_++;
  return place;
}

void Allocator::save(Node* value) {
  if (now_.saved.has(value)) return;
  write_move({stack_place(value), registers_[value->index]});
  now_.saved.add(value);
}

void Allocator::assign(int location, Node* value) {
  now_.holders[location] = value;
  registers_[value->index] = static_cast<int8_t>(location);
  pinned_ |= 1U << location;
}

int Allocator::take_register(Node* value) {
  uint32_t allowed = registers_for(value) & ~pinned_, free = 0;
  for (uint32_t rest = allowed; rest != 0; rest &= rest - 1)
    free |= is_needed(now_.holders[std::countr_zero(rest)], clock_) ? 0 : rest & -rest;
  if (free != 0) {
    if (Node* phi = liveness_.values[value->index].phi) {
      const std::optional<Assignment>& entry = visits_[liveness_.values[phi->index].block->index].entry;
      auto wanted = entry ? std::ranges::find(entry->holders, phi) - entry->holders.begin() : kRegisterCount;
      if (wanted < kRegisterCount && (free >> wanted & 1) != 0) return static_cast<int>(wanted);
    }
    bool crosses_call = liveness_.next_call(position_ + 1) < liveness_.last_use(value);
    uint32_t best = free & (crosses_call ? file_.preserved : ~file_.preserved);
    return std::countr_zero(best != 0 ? best : free);
  }
  int victim = 0;
  uint32_t farthest = 0;
  for (uint32_t rest = allowed; rest != 0; rest &= rest - 1) {
    uint32_t distance = distance_to_use(now_.holders[std::countr_zero(rest)]);
    if (distance >= farthest) std::tie(victim, farthest) = std::pair(std::countr_zero(rest), distance);
  }
  save(now_.holders[victim]);
  return victim;
}

int Allocator::locate(Node* value) {
  int location = registers_[value->index];
  if (now_.holders[location] != value) return stack_place(value);
  pinned_ |= 1U << location;
  return location;
}

int Allocator::use(Node* value) {
  int from = locate(value);
  if (from < kFirstStackLocation) return from;
  int location = take_register(value);
  write_move({location, from});
  assign(location, value);
  return location;
}

int Allocator::define(Node& node, Node* heir) {
  bool inherits = heir != nullptr && !heir->is_fixed() && node.snapshot == nullptr && !is_needed(heir, clock_ + 1) &&
                  registers_for(heir) == registers_for(&node) && locate(heir) < kFirstStackLocation;
  int location = inherits ? locate(heir) : take_register(&node);
  define_in(node, location);
  return location;
}

void Allocator::define_in(Node& node, int location) {
  assign(location, &node);
  now_.saved.remove(&node);
}

Allocator::Move Allocator::move_of(Node* value, int to) {
  return value->is_fixed() ? Move{to, -1, value} : Move{to, locate(value)};
}

void Allocator::prepare_call(Node& call, std::span<const int> destinations, uint32_t preserved) {
  if (call.snapshot != nullptr) {
    for (Node* value : call.snapshot->values) save(value);
  }
  std::vector<Move> moves;
  for (size_t i = 0; i < call.inputs.size(); ++i) moves.push_back(move_of(call.inputs[i], destinations[i]));
  for (uint32_t rest = (file_.words | file_.reals) & ~preserved; rest != 0; rest &= rest - 1) {
    Node*& holder = now_.holders[std::countr_zero(rest)];
    if (is_needed(holder, clock_ + 1)) save(holder);
    holder = nullptr;
  }
  write_moves(moves);
  pinned_ = 0;
}

ExitPoint Allocator::describe_exit(Node& node, ExitPoint::Kind kind) {
  Snapshot& snapshot = *node.snapshot;
  std::vector<uint8_t>& tables = unit_.tables;
  if (!snapshot.offset) {
    snapshot.offset = tables.size();
    tables.insert(tables.end(), snapshot.recipe.begin(), snapshot.recipe.end());
  }
  locations_.clear();
  for (Node* value : snapshot.values) {
    bool is_on_stack = kind == ExitPoint::Kind::Call || now_.saved.has(value);
    write_number(locations_, is_on_stack ? stack_place(value) : registers_[value->index]);
  }
  if (tables.size() - last_locations_ < locations_.size() ||
      !std::equal(locations_.begin(), locations_.end(), tables.begin() + last_locations_)) {
    last_locations_ = tables.size();
    tables.insert(tables.end(), locations_.begin(), locations_.end());
  }
  return {0, *snapshot.offset, last_locations_, kind, node.reason};
}

bool Allocator::holds_reals() {
  for (uint32_t rest = file_.reals; rest != 0; rest &= rest - 1) {
    if (is_needed(now_.holders[std::countr_zero(rest)], clock_)) return true;
  }
  return false;
}

// All read before any writes, as it were.
void Allocator::write_moves(std::vector<Move>& moves) {
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  while (!moves.empty()) {
    size_t waiting = moves.size();
    for (size_t i = 0; i < moves.size();) {
      if (std::ranges::find(moves, moves[i].to, &Move::from) != moves.end()) {
        ++i;
        continue;
      }
      write_move(moves[i]);
      moves[i] = moves.back();
      moves.pop_back();
    }
    if (moves.size() != waiting) continue;
    int blocked = moves.front().to;
    write_move({file_.scratch, blocked});
    for (Move& move : moves) move.from = move.from == blocked ? file_.scratch : move.from;
  }
}

}  // namespace imugi::jit
