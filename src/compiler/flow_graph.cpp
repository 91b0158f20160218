// Passes over the whole graph. Their order is CPython's, since it shows in the bytecode.
#include "compiler/flow_graph.h"

#include <algorithm>
#include <utility>

namespace imugi {
namespace {

constexpr size_t kMaxInlinedExit = 4;

template <class Visit>
void newest_first(FlowGraph& graph, Visit visit) {
  for (size_t i = graph.blocks.size(); i-- > 0;) visit(graph.blocks[i]);
}

template <class Visit>
void in_layout_order(FlowGraph& graph, Visit visit) {
  for (Block* block = graph.entry(); block; block = block->next) visit(*block);
}

bool is_exit_without_line(const Block& block) {
  return block.exits() && std::all_of(block.code.begin(), block.code.end(),
                                      [](const auto& instruction) { return instruction.line() < 0; });
}

void inline_short_exit(Block& block) {
  if (block.code.empty() || block.code.back().op != Opcode::JumpForward) return;
  const Block& target = *block.code.back().target;
  if (!is_exit_without_line(target) || target.code.size() > kMaxInlinedExit) return;
  block.code.back().op = Opcode::Nop;
  block.code.insert(block.code.end(), target.code.begin(), target.code.end());
}

void remove_unreachable_code(FlowGraph& graph) {
  std::vector<Block*> pending;
  auto reach = [&](Block* block) {
    if (block->predecessors++ == 0) pending.push_back(block);
  };
  for (reach(graph.entry()); !pending.empty();) {
    Block* block = pending.back();
    pending.pop_back();
    if (block->next && block->falls_through()) reach(block->next);
    for (const StackInstruction& instruction : block->code) {
      if (instruction.has_target()) reach(instruction.target);
    }
  }
  for (Block& block : graph.blocks) {
    if (block.predecessors == 0) block.code.clear();
  }
}

void unlink_empty_blocks(FlowGraph& graph) {
  in_layout_order(graph, [](Block& block) {
    block.next = skip_empty(block.next);
    for (StackInstruction& instruction : block.code) {
      if (instruction.has_target()) instruction.target = skip_empty(instruction.target);
    }
  });
}

void remove_jumps_to_next_block(FlowGraph& graph) {
  bool changed = false;
  in_layout_order(graph, [&](Block& block) {
    if (block.code.empty() || !is_unconditional_jump(block.code.back().op) || block.code.back().target != block.next)
      return;
    block.code.back().op = Opcode::Nop;
    changed = true;
  });
  if (changed) unlink_empty_blocks(graph);
}

// An implicit return must report the line that led to it, so each way in gets a copy of its own.
void duplicate_exits_without_line(FlowGraph& graph) {
  newest_first(graph, [&](Block& block) {
    if (!block.ends_with_jump()) return;
    StackInstruction& jump = block.code.back();
    Block& original = *jump.target;
    if (!is_exit_without_line(original) || original.predecessors <= 1) return;
    Block* copy = jump.target = graph.add_block();
    *copy = original;
    copy->code[0].position = jump.position;
    copy->predecessors = 1;
    --original.predecessors;
    original.next = copy;
  });
  in_layout_order(graph, [](Block& block) { block.next = skip_empty(block.next); });
  newest_first(graph, [](Block& block) {
    if (!block.code.empty() && block.falls_through() && block.next && is_exit_without_line(*block.next)) {
      block.next->code[0].position = block.code.back().position;
    }
  });
}

ConstantSpan without_unused_tail(FlowGraph& graph, ConstantSpan constants) {
  size_t used = 1;  // The first may be a docstring.
  in_layout_order(graph, [&](Block& block) {
    for (const StackInstruction& instruction : block.code) {
      if (instruction.op == Opcode::LoadConst || instruction.op == Opcode::KwNames)
        used = std::max<size_t>(used, instruction.argument + 1);
    }
  });
  return constants.first(std::min(used, constants.size()));
}

void propagate_positions(Block& block) {
  Position last;
  for (StackInstruction& instruction : block.code) {
    if (instruction.line() < 0) instruction.position = last;
    last = instruction.position;
  }
  auto hand_on = [&](Block* successor) {
    if (successor && successor->predecessors == 1 && !successor->code.empty() && successor->code[0].line() < 0)
      successor->code[0].position = last;
  };
  if (block.falls_through()) hand_on(block.next);
  if (block.ends_with_jump()) hand_on(block.code.back().target);
}

void give_returns_a_line(FlowGraph& graph, int line) {
  in_layout_order(graph, [&](Block& block) {
    if (block.code.empty()) return;
    if (block.code.back().line() >= 0) {
      line = block.code.back().line();
    } else if (block.code.back().op == Opcode::ReturnValue) {
      for (StackInstruction& instruction : block.code) instruction.position.line = line;
    }
  });
}

}  // namespace

// Many jumps may lead into one long run of empty blocks, so the way through it is remembered.
Block* skip_empty(Block* block) {
  auto after = [](Block* empty) { return empty->shortcut ? empty->shortcut : empty->next; };
  Block* found = block;
  while (found && found->code.empty()) found = after(found);
  while (block != found) std::exchange(block, after(block))->shortcut = found;
  return found;
}

ConstantSpan optimize_flow_graph(Compilation& compilation, FlowGraph& graph, ConstantIndex& constants, int first_line) {
  for (Block& block : graph.blocks) {
    if (block.ends_with_jump()) block.code.back().target = skip_empty(block.code.back().target);
  }
  newest_first(graph, inline_short_exit);
  in_layout_order(graph, [&](Block& block) {
    optimize_block(compilation, block, constants);
    remove_needless_nops(block);
  });
  newest_first(graph, inline_short_exit);
  remove_unreachable_code(graph);
  unlink_empty_blocks(graph);
  in_layout_order(graph, remove_needless_nops);
  remove_jumps_to_next_block(graph);
  duplicate_exits_without_line(graph);
  in_layout_order(graph, propagate_positions);
  give_returns_a_line(graph, first_line);
  return without_unused_tail(graph, constants.items());
}

}  // namespace imugi
