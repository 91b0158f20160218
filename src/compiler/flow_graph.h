// The control-flow graph of one body, between code generation and assembly.
//
// Until assembly a jump has no direction: the forward opcodes stand for both. The extent of exception handlers is
// marked by four pseudo-instructions, which become the exception table.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "bytecode/opcodes.h"
#include "syntax/constant.h"
#include "syntax/position.h"

namespace imugi {

inline constexpr Opcode kSetupFinally{250};  // Its handler receives the exception.
inline constexpr Opcode kSetupCleanup{251};  // Its handler receives the raising offset and the exception.
inline constexpr Opcode kSetupWith{252};     // Like kSetupCleanup, but the handler drops the top value first.
inline constexpr Opcode kPopBlock{253};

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
  Block* next = nullptr;  // In layout order.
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

// Leaves the graph with its final instructions and positions. Folding tuples may add to `constants`.
void optimize_flow_graph(FlowGraph& graph, ConstantPool& pool, std::vector<const Constant*>& constants, int first_line);

// Parts of optimize_flow_graph.
void optimize_block(Block& block, ConstantPool& pool, std::vector<const Constant*>& constants);
void remove_needless_nops(Block& block);
Block* skip_empty(Block* block);

struct Assembly {
  std::string code;
  std::string line_table;
  std::string exception_table;
  int stack_size = 0;
};

Assembly assemble(FlowGraph& graph, int first_line, bool is_resumable);

}  // namespace imugi
