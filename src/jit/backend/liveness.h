// Which values are needed where, and how soon. It numbers the values, and gives each node a position.
#pragma once

#include <bit>

#include "jit/ir/graph.h"

namespace imugi::jit {

class ValueSet {
 public:
  ValueSet() = default;
  explicit ValueSet(size_t count) : words_((count + 63) / 64) {}

  bool has(const Node* value) const { return (words_[value->index / 64] >> value->index % 64 & 1) != 0; }
  void add(const Node* value) { words_[value->index / 64] |= uint64_t{1} << value->index % 64; }
  void remove(const Node* value) { words_[value->index / 64] &= ~(uint64_t{1} << value->index % 64); }
  void keep_only(const ValueSet& other);
  // False if that adds nothing.
  bool add_all(const ValueSet& other, const ValueSet* except = nullptr);
  template <class F>
  void for_each_index(F&& f) const {
    for (size_t i = 0; i < words_.size(); ++i) {
      for (uint64_t rest = words_[i]; rest != 0; rest &= rest - 1) f(i * 64 + std::countr_zero(rest));
    }
  }

 private:
  std::vector<uint64_t> words_;
};

// Calls `f` with each value that the node needs, and whether only its snapshot does.
template <class F>
void for_each_use(const Block& block, const Node& node, F&& f) {
  for (Node* input : node.inputs) {
    if (!input->is_fixed()) f(input, false);
  }
  if (node.snapshot != nullptr) {
    for (Node* value : node.snapshot->values) f(value, true);
  }
  if (!node.is(Ir::Jump)) return;
  for (Node* phi : block.successors[0]->phis) {
    if (Node* input = phi->inputs[block.phi_input]; !input->is_fixed()) f(input, input == phi);
  }
}

class Liveness {
 public:
  static constexpr uint32_t kNever = UINT32_MAX;

  struct Span {
    ValueSet live_in, live_out;  // The first leaves out the block's phis.
    uint32_t start = 0;
    uint32_t loop_end = 0;        // Of a loop's header.
    const Block* loop = nullptr;  // The header of the innermost loop around it.
  };
  struct Value {
    Node* node;
    const Block* block;
    Node* phi = nullptr;  // One that it flows into.
    uint32_t first_use = 0, use_count = 0;
  };

  explicit Liveness(Graph& graph);

  const Span& of(const Block& block) const { return spans_[block.index]; }
  // Snapshots do not count, since they are content with the stack.
  uint32_t next_use(const Node* value, uint32_t position) const;
  uint32_t last_use(const Node* value) const;
  uint32_t next_call(uint32_t position) const;

  std::vector<Value> values;

 private:
  void find_loops(const Graph& graph);
  void list_uses(const Graph& graph);
  void propagate(const Graph& graph);

  std::vector<Span> spans_;
  std::vector<uint32_t> uses_, calls_;
};

}  // namespace imugi::jit
