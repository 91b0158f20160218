// Rewrites within one block. What they remove becomes a Nop at first, since its line may still need an event.
#include <algorithm>
#include <numeric>
#include <utility>

#include "compiler/flow_graph.h"

namespace imugi {
namespace {

class Peephole {
 public:
  Peephole(Compilation& compilation, Block& block, ConstantIndex& constants)
      : compilation_(compilation), code_(block.code), constants_(constants) {}

  void run() {
    for (size_t i = 0; i < code_.size(); ++i) {
      StackInstruction& instruction = code_[i];
      if (instruction.has_target()) instruction.target = skip_empty(instruction.target);
      do {
        compilation_.count_work();
      } while (is_jump(instruction.op) && thread_jump(instruction));
      if (instruction.op == Opcode::LoadConst) fold_test(i);
      if (instruction.op == Opcode::BuildTuple) fold_tuple(i);
      if (instruction.op == Opcode::Swap) i = simplify_swaps(i);
      if (instruction.op == Opcode::PushNull && op_at(i + 1) == Opcode::LoadGlobal) {
        instruction.op = Opcode::Nop;
        code_[i + 1].argument |= 1;
      }
    }
  }

 private:
  using enum Opcode;

  Opcode op_at(size_t index) const { return index < code_.size() ? code_[index].op : Cache; }

  void fold_test(size_t i) {
    const Constant& value = *constants_.items()[code_[i].argument];
    Opcode next = op_at(i + 1), second = op_at(i + 2);
    bool pops = next == PopJumpForwardIfFalse || next == PopJumpForwardIfTrue;
    if (pops || next == JumpIfFalseOrPop || next == JumpIfTrueOrPop) {
      bool jumps = value.is_truthy() == (next == PopJumpForwardIfTrue || next == JumpIfTrueOrPop);
      if (pops || !jumps) code_[i].op = Nop;
      code_[i + 1].op = jumps ? JumpForward : Nop;
    } else if (next == IsOp && value.is(Constant::Kind::None) &&
               (second == PopJumpForwardIfFalse || second == PopJumpForwardIfTrue)) {
      code_[i].op = code_[i + 1].op = Nop;
      code_[i + 2].op = (code_[i + 1].argument != 0) != (second == PopJumpForwardIfFalse) ? PopJumpForwardIfNotNone
                                                                                          : PopJumpForwardIfNone;
    }
  }

  void fold_tuple(size_t i) {
    auto count = static_cast<size_t>(code_[i].argument);
    if (op_at(i + 1) == UnpackSequence && code_[i + 1].argument == code_[i].argument && count >= 1 && count <= 3) {
      code_[i].op = Nop;
      code_[i + 1].op = count == 1 ? Nop : Swap;
      return;
    }
    if (count > i) return;
    std::vector<const Constant*> items;
    for (size_t j = i - count; j < i; ++j) {
      if (code_[j].op != LoadConst) return;
      items.push_back(constants_.items()[code_[j].argument]);
    }
    for (size_t j = i - count; j < i; ++j) code_[j].op = Nop;
    code_[i].op = LoadConst;
    code_[i].argument = constants_.add(compilation_.constants.tuple(items));
  }

  // Lets a jump that lands on another jump of the same line go straight on.
  bool thread_jump(StackInstruction& jump) {
    const StackInstruction& landing = jump.target->code[0];
    if (jump.line() != landing.line() || jump.op == ForIter || jump.op == Send || jump.op == JumpBackwardNoInterrupt)
      return false;
    Opcode op = jump.op;
    Block* target = landing.target;
    if (landing.op != JumpForward) {
      if (jump.op != JumpIfFalseOrPop && jump.op != JumpIfTrueOrPop) return false;
      bool lands_on_true = landing.op == JumpIfTrueOrPop || landing.op == PopJumpForwardIfTrue;
      if (!lands_on_true && landing.op != JumpIfFalseOrPop && landing.op != PopJumpForwardIfFalse) return false;
      if (lands_on_true == (jump.op == JumpIfTrueOrPop)) {
        op = landing.op;
      } else {  // The second test is sure to fail.
        op = lands_on_true ? PopJumpForwardIfFalse : PopJumpForwardIfTrue;
        target = jump.target->next;
      }
    }
    if (target == jump.target || ++threaded_ > kMaxThreadedJumps) return false;
    jump.op = op;
    jump.target = skip_empty(target);
    return true;
  }

  // Returns the index of the last instruction that it has dealt with.
  size_t simplify_swaps(size_t first) {
    if (code_[first].argument == 1) {
      code_[first].op = Nop;
      return first;
    }
    size_t last = shorten_swap_run(first);
    for (size_t i = last + 1; i-- > 0;) {
      if (code_[i].op == Swap ? !reorder_instead_of_swapping(i) : code_[i].op != Nop && !is_reorderable(i)) break;
    }
    return last;
  }

  // Replaces a run of swaps with the shortest one that has the same effect, by following the permutation's cycles.
  size_t shorten_swap_run(size_t first) {
    size_t end = first;
    int depth = 0, swaps = 0;
    for (; op_at(end) == Swap || op_at(end) == Nop; ++end) {
      if (code_[end].op != Swap) continue;
      depth = std::max(depth, code_[end].argument);
      ++swaps;
    }
    if (swaps == 1) return first;
    std::vector<int> stack(depth);
    std::iota(stack.begin(), stack.end(), 0);
    for (size_t i = first; i < end; ++i) {
      if (code_[i].op == Swap) std::swap(stack[0], stack[code_[i].argument - 1]);
      code_[i].op = Nop;
    }
    constexpr int kPlaced = -1;
    size_t slot = end;
    for (int start = 0; start < depth; ++start) {
      if (stack[start] == kPlaced || stack[start] == start) continue;
      for (int at = start; at != kPlaced; at = std::exchange(stack[at], kPlaced)) {
        if (at == 0) continue;
        code_[--slot].op = Swap;
        code_[slot].argument = at + 1;
      }
    }
    return end - 1;
  }

  bool is_reorderable(size_t i) const { return op_at(i) == StoreFast || op_at(i) == PopTop; }

  // Swapping two values that are about to be stored is the same as swapping the stores.
  bool reorder_instead_of_swapping(size_t swap) {
    std::vector<size_t> stores;
    for (size_t i = swap + 1; std::ssize(stores) < code_[swap].argument; ++i) {
      if (op_at(i) != Nop && !is_reorderable(i)) return false;
      if (!stores.empty() && code_[stores[0]].line() >= 0 && code_[i].line() != code_[stores[0]].line()) return false;
      if (code_[i].op != Nop) stores.push_back(i);
    }
    for (size_t moved : {stores.front(), stores.back()}) {
      auto same_variable = [&](size_t i) {
        return i != moved && code_[i].op == StoreFast && code_[i].argument == code_[moved].argument;
      };
      if (code_[moved].op == StoreFast && std::any_of(stores.begin(), stores.end(), same_variable)) return false;
    }
    code_[swap].op = Nop;
    std::swap(code_[stores.front()], code_[stores.back()]);
    return true;
  }

  static constexpr int kMaxThreadedJumps = 10000;  // Jumps may form a cycle.

  Compilation& compilation_;
  std::vector<StackInstruction>& code_;
  ConstantIndex& constants_;
  int threaded_ = 0;
};

}  // namespace

void optimize_block(Compilation& compilation, Block& block, ConstantIndex& constants) {
  Peephole(compilation, block, constants).run();
}

// A Nop stays only if it is the sole trace of its line.
void remove_needless_nops(Block& block) {
  std::vector<StackInstruction>& code = block.code;
  size_t kept = 0;
  for (size_t i = 0; i < code.size(); ++i) {
    int line = code[i].line();
    if (code[i].op == Opcode::Nop) {
      if (line < 0 || (kept > 0 && code[kept - 1].line() == line)) continue;
      if (i + 1 < code.size()) {
        if (code[i + 1].line() < 0) code[i + 1].position = code[i].position;
        if (code[i + 1].line() == line) continue;
      } else if (Block* next = skip_empty(block.next); next && next->code[0].line() == line) {
        continue;
      }
    }
    code[kept++] = code[i];
  }
  code.resize(kept);
}

}  // namespace imugi
