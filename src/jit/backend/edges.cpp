// The order in which blocks are written, and the moves that take values from one to the next.
#include <algorithm>

#include "jit/backend/allocator.h"

namespace imugi::jit {

void Allocator::write_blocks() {
  visits_[0].entry = {.saved = ValueSet(liveness_.values.size())};
  for (Block* block : graph_.blocks) {
    if (block->is_aside) continue;
    Visit& visit = visits_[block->index];
    if (!visit.entry) write_block(*visit.asides.front());
    write_block(*block);
  }
  for (Block* block : graph_.blocks) {
    if (!visits_[block->index].is_written) write_block(*block);
  }
  if (unwritten_jump_ != nullptr) write_jump(*unwritten_jump_);
}

void Allocator::adopt(const Assignment& assignment) {
  now_ = assignment;
  for (int location = 0; location < kRegisterCount; ++location) {
    if (Node* holder = now_.holders[location]) registers_[holder->index] = static_cast<int8_t>(location);
  }
}

// Whether it has nothing to do on its way to a block that has decided.
bool Allocator::falls_straight_through(Block& aside) {
  Block* target = aside.successors[0];
  if (aside.nodes.size() != 1 || target == nullptr || !visits_[target->index].entry) return false;
  adopt(*visits_[aside.index].entry);
  std::vector<Move> moves = moves_into(*target, aside.phi_input);
  return std::ranges::all_of(moves, [](const Move& move) { return move.to == move.from; });
}

void Allocator::begin_block(Block& block) {
  if (unwritten_jump_ != nullptr && unwritten_jump_ != &block) write_jump(*unwritten_jump_);
  unwritten_jump_ = nullptr;
  Visit& visit = visits_[block.index];
  visit.is_written = true;
  write_label(block);
  for (Block* aside : visit.asides) {
    if (visits_[aside->index].is_written || !falls_straight_through(*aside)) continue;
    visits_[aside->index].is_written = true;
    write_label(*aside);
  }
  adopt(*visit.entry);
  block_ = &block;
  position_ = liveness_.of(block).start;
  uint32_t tick = ++clock_;
  for (Node* node : block.nodes) {
    for_each_use(block, *node, [&](Node* value, bool) { last_ticks_[value->index] = tick; });
    ++tick;
  }
}

void Allocator::write_block(Block& block) {
  begin_block(block);
  for (Node* node : block.nodes) {
    pinned_ = 0;
    if (node->is(Ir::Jump)) {
      end_with_jump(block);
    } else if (node->is(Ir::Branch)) {
      end_with_branch(block, *node);
    } else {
      write(*node);
    }
    ++position_;
    ++clock_;
  }
}

void Allocator::end_with_branch(Block& block, Node& branch) {
  auto [taken, next] = block.successors;
  Condition condition = branch.condition;
  if (next->is_aside != taken->is_aside ? next->is_aside : taken->index < next->index) {
    std::swap(taken, next);
    condition = opposite(condition);
  }
  write_branch(branch, condition, *taken);
  unwritten_jump_ = next;
  for (Block* successor : block.successors) {
    visits_[successor->index].entry = now_;
    if (Block* target = successor->successors[0]; successor->is_aside && target != nullptr)
      visits_[target->index].asides.push_back(successor);
  }
}

void Allocator::end_with_jump(Block& block) {
  Block& target = *block.successors[0];
  if (!visits_[target.index].entry) visits_[target.index].entry = plan_entry(target, block.phi_input);
  std::vector<Move> moves = moves_into(target, block.phi_input);
  write_moves(moves);
  unwritten_jump_ = &target;
}

Allocator::Assignment Allocator::plan_entry(Block& target, int phi_input) {
  const Liveness::Span& span = liveness_.of(target);
  Assignment planned = now_;
  planned.saved.keep_only(span.live_in);
  for (Node*& holder : planned.holders) holder = holder != nullptr && span.live_in.has(holder) ? holder : nullptr;
  for (Node* phi : target.phis) {
    Node* input = phi->inputs[phi_input];
    int location = input->is_fixed() ? kFirstStackLocation : locate(input);
    if (location < kFirstStackLocation && planned.holders[location] == nullptr) {
      planned.holders[location] = phi;
    } else {
      planned.saved.add(phi);
    }
  }
  if (span.loop_end != 0) {
    plan_loop(planned, target);
    return planned;
  }
  for (Node* phi : target.phis) {
    if (!planned.saved.has(phi) || liveness_.last_use(phi) == 0) continue;
    for (uint32_t rest = registers_for(phi); rest != 0 && planned.saved.has(phi); rest &= rest - 1) {
      if (planned.holders[std::countr_zero(rest)] != nullptr) continue;
      planned.holders[std::countr_zero(rest)] = phi;
      planned.saved.remove(phi);
    }
  }
  return planned;
}

// Registers go to what the loop uses first. What does not change is saved beforehand, so that it is free to evict.
void Allocator::plan_loop(Assignment& planned, Block& header) {
  constexpr int kLeftFree = 2;
  const Liveness::Span& span = liveness_.of(header);
  uint32_t horizon = std::min(span.loop_end - 1, liveness_.next_call(span.start));
  std::vector<std::pair<uint32_t, Node*>> wanted;
  auto consider = [&](Node* value) {
    uint32_t next = liveness_.next_use(value, span.start);
    // A phi that stayed on the stack would cost a store as well.
    if (next <= horizon) wanted.emplace_back(planned.saved.has(value) || !value->is(Ir::Phi) ? next : 0, value);
    planned.saved.add(value);
  };
  planned.saved = span.live_in;
  for (Node* phi : header.phis) consider(phi);
  span.live_in.for_each_index([&](size_t index) { consider(liveness_.values[index].node); });
  std::ranges::stable_sort(wanted, {}, &std::pair<uint32_t, Node*>::first);
  int room[] = {std::popcount(file_.words) - kLeftFree, std::popcount(file_.reals) - kLeftFree};
  std::erase_if(wanted, [&](auto& entry) { return --room[entry.second->rep == Rep::Real ? 1 : 0] < 0; });

  for (Node*& holder : planned.holders) {
    if (std::ranges::count(wanted, holder, &std::pair<uint32_t, Node*>::second) == 0) holder = nullptr;
  }
  for (auto [next, value] : wanted) {
    if (liveness_.values[value->index].block == &header) planned.saved.remove(value);
    if (std::ranges::count(planned.holders, value) != 0) continue;
    uint32_t free = registers_for(value);
    while (planned.holders[std::countr_zero(free)] != nullptr) free &= free - 1;
    planned.holders[std::countr_zero(free)] = value;
  }
}

std::vector<Allocator::Move> Allocator::moves_into(Block& target, int phi_input) {
  const Assignment& planned = *visits_[target.index].entry;
  auto source_of = [&](Node* value) {
    return liveness_.values[value->index].block == &target ? value->inputs[phi_input] : value;
  };
  std::vector<Move> moves;
  for (int location = 0; location < kRegisterCount; ++location) {
    if (Node* holder = planned.holders[location]) moves.push_back(move_of(source_of(holder), location));
  }
  planned.saved.for_each_index([&](size_t index) {
    Node *value = liveness_.values[index].node, *source = source_of(value);
    if (source != value || !now_.saved.has(value)) moves.push_back(move_of(source, stack_place(value)));
  });
  return moves;
}

}  // namespace imugi::jit
