// Removing phis that have only one value. A loop's plan leaves those where an object was made before its first turn.
#include <algorithm>

#include "jit/ir/graph.h"

namespace imugi::jit {

void remove_needless_phis(Graph& graph) {
  uint32_t replaced = graph.new_mark();
  auto resolve = [replaced](Node* node) {
    while (node->mark == replaced) node = node->holder;
    return node;
  };
  bool has_found = false;
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (Block* block : graph.blocks) {
      std::erase_if(block->phis, [&](Node* phi) {
        Node* only = nullptr;
        for (Node* input : phi->inputs) {
          if ((input = resolve(input)) == phi || input == only) continue;
          if (std::exchange(only, input) != nullptr) return false;
        }
        // Recipes have taken the phi for a computed value.
        if (only == nullptr || only->is_fixed()) return false;
        phi->mark = replaced;
        phi->holder = only;
        only->flags |= phi->flags & Node::kMustStay;
        return has_found = has_changed = true;
      });
    }
  }
  if (!has_found) return;
  for (Block* block : graph.blocks) {
    for (auto* nodes : {&block->phis, &block->nodes}) {
      for (Node* node : *nodes) {
        std::ranges::transform(node->inputs, node->inputs.begin(), resolve);
        if (node->snapshot != nullptr)
          std::ranges::transform(node->snapshot->values, node->snapshot->values.begin(), resolve);
      }
    }
  }
}

}  // namespace imugi::jit
