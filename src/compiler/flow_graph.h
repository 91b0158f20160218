// The control-flow graph of one body, between code generation and assembly.
//
// Until assembly a jump has no direction: the forward opcodes stand for both. The extent of exception handlers is
// marked by four pseudo-instructions, which become the exception table.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "bytecode/opcodes.h"
#include "syntax/compilation.h"

namespace imugi {

inline constexpr Opcode kSetupFinally{250};  // Its handler receives the exception.
inline constexpr Opcode kSetupCleanup{251};  // Its handler receives the raising offset and the exception.
inline constexpr Opcode kSetupWith{252};     // Like kSetupCleanup, but the handler drops the top value first.
inline constexpr Opcode kPopBlock{253};

// Numbers constants or names in order of first use.
class ConstantIndex {
 public:
  int add(const Constant* value) {
    auto [entry, is_new] = indexes_.try_emplace(value, size());
    if (is_new) items_.push_back(value);
    return entry->second;
  }
  int find(const Constant* value) const {
    auto found = indexes_.find(value);
    return found == indexes_.end() ? -1 : found->second;
  }
  int size() const { return static_cast<int>(items_.size()); }
  const std::vector<const Constant*>& items() const { return items_; }

 private:
  std::vector<const Constant*> items_;
  std::unordered_map<const Constant*, int> indexes_;
};

struct Block;

struct StackInstruction {
  Opcode op;
  int argument = 0;
  Position position;
  Block* target = nullptr;
  Block* handler = nullptr;

  int line() const { return position.line; }
  bool opens_handler() const { return op >= kSetupFinally && op <= kSetupWith; }
  bool has_target() const { return is_jump(op) || opens_handler(); }
};

struct Block {
  std::vector<StackInstruction> code;
  Block* next = nullptr;      // In layout order.
  Block* shortcut = nullptr;  // From an empty block to a later one, with only empty blocks between.
  int predecessors = 0;
  int entry_depth = -1;
  int offset = 0;
  bool visited = false;
  bool receives_lasti = false;

  bool falls_through() const { return code.empty() || imugi::falls_through(code.back().op); }
  bool exits() const { return !code.empty() && leaves_scope(code.back().op); }
  bool ends_with_jump() const { return !code.empty() && is_jump(code.back().op); }
};

struct FlowGraph {
  // In order of creation, which some passes follow; the entry comes first.
  std::deque<Block> blocks{1};

  Block* entry() { return &blocks.front(); }
  Block* add_block() { return &blocks.emplace_back(); }
};

// Leaves the graph with its final instructions and positions. Folding tuples may add to `constants`; the
// result is those up to the last one that is still used.
ConstantSpan optimize_flow_graph(Compilation& compilation, FlowGraph& graph, ConstantIndex& constants, int first_line);

// Parts of optimize_flow_graph.
void optimize_block(Compilation& compilation, Block& block, ConstantIndex& constants);
void remove_needless_nops(Block& block);
Block* skip_empty(Block* block);

struct Assembly {
  std::string code;
  std::string line_table;
  std::string exception_table;
  int stack_size = 0;
};

Assembly assemble(Compilation& compilation, FlowGraph& graph, int first_line, bool is_resumable);

}  // namespace imugi
