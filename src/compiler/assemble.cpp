// Lays a flow graph out as bytes, with its line table and exception table.
#include <algorithm>

#include "bytecode/stack_effect.h"
#include "bytecode/tables.h"
#include "compiler/flow_graph.h"

namespace imugi {
namespace {

int depth_change(const StackInstruction& instruction, bool jumps) {
  if (instruction.opens_handler()) return !jumps ? 0 : instruction.op == kSetupCleanup ? 2 : 1;
  return stack_effect(instruction.op, instruction.argument, jumps).value_or(0);
}

// Follows every path once, noting each block's stack depth and each instruction's handler. Returns the greatest depth.
int trace_paths(FlowGraph& graph, int initial_depth) {
  struct Path {
    Block* block;
    std::vector<Block*> handlers;
  };
  std::vector<Path> pending;
  int greatest = 0;
  auto reach = [&](Block* block, int depth, const std::vector<Block*>& handlers) {
    greatest = std::max(greatest, depth);
    if (!block || block->entry_depth >= 0) return;
    block->entry_depth = depth;
    pending.push_back({block, handlers});
  };
  for (reach(graph.entry(), initial_depth, {nullptr}); !pending.empty();) {
    Path path = std::move(pending.back());
    pending.pop_back();
    int depth = path.block->entry_depth;
    for (StackInstruction& instruction : path.block->code) {
      if (instruction.has_target()) reach(instruction.target, depth + depth_change(instruction, true), path.handlers);
      depth += depth_change(instruction, false);
      greatest = std::max(greatest, depth);
      if (instruction.opens_handler()) {
        instruction.target->receives_lasti = instruction.op != kSetupFinally;
        path.handlers.push_back(instruction.target);
        instruction.op = Opcode::Nop;
      } else if (instruction.op == kPopBlock) {
        path.handlers.pop_back();
        instruction.op = Opcode::Nop;
      } else {
        instruction.handler = path.handlers.back();
      }
    }
    if (path.block->falls_through()) reach(path.block->next, depth, path.handlers);
  }
  return greatest;
}

Opcode directed(Opcode op, bool backward) {
  using enum Opcode;
  if (!backward) return op == JumpBackwardNoInterrupt ? JumpForward : op;
  switch (op) {
    case JumpForward: return JumpBackward;
    case PopJumpForwardIfFalse: return PopJumpBackwardIfFalse;
    case PopJumpForwardIfTrue: return PopJumpBackwardIfTrue;
    case PopJumpForwardIfNone: return PopJumpBackwardIfNone;
    case PopJumpForwardIfNotNone: return PopJumpBackwardIfNotNone;
    default: return op;
  }
}

int prefix_count(const StackInstruction& instruction) {
  if (!has_argument(instruction.op)) return 0;
  return instruction.argument > 0xffffff ? 3 : instruction.argument > 0xffff ? 2 : instruction.argument > 0xff ? 1 : 0;
}

int unit_count(const StackInstruction& instruction) {
  return prefix_count(instruction) + 1 + cache_slots(instruction.op);
}

// A longer jump may need a prefix, which lengthens other jumps, so this repeats until nothing grows.
void resolve_jumps(Compilation& compilation, FlowGraph& graph) {
  for (bool grew = true; grew;) {
    int offset = 0;
    for (Block* block = graph.entry(); block; block = block->next) {
      compilation.count_work();
      block->offset = offset;
      for (const StackInstruction& instruction : block->code) offset += unit_count(instruction);
    }
    grew = false;
    for (Block* block = graph.entry(); block; block = block->next) {
      if (!block->ends_with_jump()) continue;
      StackInstruction& jump = block->code.back();
      int old_prefixes = prefix_count(jump);
      jump.argument = std::abs(jump.target->offset - (block->next ? block->next->offset : offset));
      grew |= prefix_count(jump) != old_prefixes;
    }
  }
}

void emit_units(std::string& code, const StackInstruction& instruction) {
  for (int prefix = prefix_count(instruction); prefix > 0; --prefix) {
    code += {static_cast<char>(Opcode::ExtendedArg), static_cast<char>(instruction.argument >> 8 * prefix)};
  }
  code +=
      {static_cast<char>(instruction.op), static_cast<char>(has_argument(instruction.op) ? instruction.argument : 0)};
  code.append(size_t{2} * cache_slots(instruction.op), '\0');
}

}  // namespace

Assembly assemble(Compilation& compilation, FlowGraph& graph, int first_line, bool is_resumable) {
  Assembly out;
  // A generator starts with the value that is first sent to it.
  out.stack_size = trace_paths(graph, is_resumable ? 1 : 0);
  for (Block* block = graph.entry(); block; block = block->next) remove_needless_nops(*block);
  for (Block* block = graph.entry(); block; block = block->next) {
    block->visited = true;
    if (block->ends_with_jump())
      block->code.back().op = directed(block->code.back().op, block->code.back().target->visited);
  }
  resolve_jumps(compilation, graph);

  PositionWriter positions(first_line);
  const Block* handler = nullptr;
  int covered_from = 0;
  auto switch_handler = [&](const Block* next) {
    if (next == handler) return;
    int offset = static_cast<int>(out.code.size() / 2);
    if (handler) {
      int kept = handler->entry_depth - (handler->receives_lasti ? 2 : 1);
      write_exception_entry(out.exception_table,
                            {covered_from, offset, handler->offset, kept, handler->receives_lasti});
    }
    handler = next;
    covered_from = offset;
  };
  for (Block* block = graph.entry(); block; block = block->next) {
    for (const StackInstruction& instruction : block->code) {
      switch_handler(instruction.handler);
      emit_units(out.code, instruction);
      positions.add(instruction.position, unit_count(instruction));
    }
  }
  switch_handler(nullptr);
  out.line_table = positions.take();
  return out;
}

}  // namespace imugi
