#include "jit/backend/liveness.h"

#include <algorithm>

namespace imugi::jit {

void ValueSet::keep_only(const ValueSet& other) {
  for (size_t i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
}

bool ValueSet::add_all(const ValueSet& other, const ValueSet* except) {
  uint64_t added = 0;
  for (size_t i = 0; i < words_.size(); ++i) {
    uint64_t more = other.words_[i] & ~words_[i] & (except != nullptr ? ~except->words_[i] : UINT64_MAX);
    words_[i] |= more;
    added |= more;
  }
  return added != 0;
}

Liveness::Liveness(Graph& graph) : spans_(graph.blocks.size()) {
  uint32_t position = 0;
  for (Block* block : graph.blocks) {
    spans_[block->index].start = position;
    for (auto* nodes : {&block->phis, &block->nodes}) {
      for (Node* node : *nodes) {
        if (node->rep == Rep::None) continue;
        node->index = values.size();
        values.push_back({node, block});
      }
    }
    for (Node* node : block->nodes) {
      if (node->is(Ir::Call) && !block->is_aside) calls_.push_back(position);
      ++position;
    }
  }
  find_loops(graph);
  list_uses(graph);
  propagate(graph);
}

void Liveness::find_loops(const Graph& graph) {
  for (Block* block : graph.blocks) {
    if (Block* target = block->successors[0]; target != nullptr && target->index <= block->index)
      spans_[target->index].loop_end = of(*block).start + block->nodes.size();
  }
  std::vector<const Block*> open;
  for (Block* block : graph.blocks) {
    while (!open.empty() && of(*open.back()).loop_end <= of(*block).start) open.pop_back();
    if (of(*block).loop_end != 0) open.push_back(block);
    spans_[block->index].loop = open.empty() ? nullptr : open.back();
  }
}

void Liveness::list_uses(const Graph& graph) {
  std::vector<std::pair<uint32_t, uint32_t>> found;
  for (Block* block : graph.blocks) {
    Span& span = spans_[block->index];
    span.live_in = span.live_out = ValueSet(values.size());
    uint32_t position = span.start;
    for (Node* node : block->nodes) {
      for_each_use(*block, *node, [&](Node* value, bool is_passive) {
        if (values[value->index].block != block) span.live_in.add(value);
        if (is_passive) return;
        found.emplace_back(value->index, position);
        ++values[value->index].use_count;
      });
      ++position;
    }
    for (Node* phi : block->phis) {
      for (Node* input : phi->inputs) {
        if (!input->is_fixed()) values[input->index].phi = phi;
      }
    }
  }
  uint32_t total = 0;
  for (Value& value : values) value.first_use = std::exchange(total, total + std::exchange(value.use_count, 0));
  uses_.resize(total);
  for (auto [index, position] : found) uses_[values[index].first_use + values[index].use_count++] = position;
}

void Liveness::propagate(const Graph& graph) {
  std::vector<ValueSet> defined(spans_.size(), ValueSet(values.size()));
  for (const Value& value : values) defined[value.block->index].add(value.node);
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (size_t i = spans_.size(); i-- > 0;) {
      Span& span = spans_[i];
      for (Block* successor : graph.blocks[i]->successors) {
        if (successor == nullptr || !span.live_out.add_all(of(*successor).live_in)) continue;
        // Only a loop's header has a predecessor that this round has passed.
        if (span.live_in.add_all(span.live_out, &defined[i]) && span.loop_end != 0) has_changed = true;
      }
    }
  }
}

uint32_t Liveness::next_use(const Node* value, uint32_t position) const {
  std::span uses(uses_.data() + values[value->index].first_use, values[value->index].use_count);
  auto found = std::ranges::lower_bound(uses, position);
  return found != uses.end() ? *found : kNever;
}

uint32_t Liveness::last_use(const Node* value) const {
  const Value& known = values[value->index];
  return known.use_count != 0 ? uses_[known.first_use + known.use_count - 1] : 0;
}

uint32_t Liveness::next_call(uint32_t position) const {
  auto found = std::ranges::lower_bound(calls_, position);
  return found != calls_.end() ? *found : kNever;
}

}  // namespace imugi::jit
