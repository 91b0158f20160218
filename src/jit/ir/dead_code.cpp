// Removing what no effect depends on. An unused sum need not exit when it overflows, so checks go with their values.
#include "jit/ir/graph.h"

namespace imugi::jit {

namespace {

#define IMUGI_STAYS(name, stays) stays,
constexpr bool kStays[] = {IMUGI_IR(IMUGI_STAYS)};
#undef IMUGI_STAYS

}  // namespace

void remove_dead_code(Graph& graph) {
  uint32_t live = graph.new_mark();
  std::vector<Node*> waiting;
  auto keep = [&](Node* node) {
    if (std::exchange(node->mark, live) != live) waiting.push_back(node);
  };
  for (Block* block : graph.blocks) {
    for (auto* nodes : {&block->phis, &block->nodes}) {
      for (Node* node : *nodes) {
        if (kStays[static_cast<int>(node->op)] || node->has(Node::kMustStay)) keep(node);
      }
    }
  }
  while (!waiting.empty()) {
    Node* node = waiting.back();
    waiting.pop_back();
    for (Node* input : node->inputs) keep(input);
    if (node->snapshot == nullptr) continue;
    for (Node* value : node->snapshot->values) keep(value);
  }
  auto is_dead = [live](Node* node) { return node->mark != live; };
  for (Block* block : graph.blocks) {
    std::erase_if(block->phis, is_dead);
    std::erase_if(block->nodes, is_dead);
  }
}

}  // namespace imugi::jit
