#include "jit/ir/graph.h"

namespace imugi::jit {

Node* Graph::make(Ir op, Rep rep, std::span<Node* const> inputs) {
  ++node_count_;
  return new (memory_.allocate(sizeof(Node), alignof(Node))) Node{.op = op, .rep = rep, .inputs = copy(inputs)};
}

Node* Graph::constant(Rep rep, int64_t bits) {
  Node*& known = constants_[static_cast<int>(rep) - 1][bits];
  if (known == nullptr) {
    known = make(Ir::Constant, rep, {});
    known->number = known->low = known->high = bits;
    known->flags = Node::kUncounted | (rep == Rep::Object && bits == 0 ? Node::kNullable : 0);
  }
  return known;
}

uint32_t Graph::pool_index(uintptr_t bits) {
  auto [entry, is_new] = pool_indices_.try_emplace(bits, pool.size());
  if (is_new) pool.push_back(bits);
  return entry->second;
}

}  // namespace imugi::jit
