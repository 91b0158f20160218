#include "jit/build/state.h"

namespace imugi::jit {

namespace {

// Facts are searched one by one, and copied at each branch.
constexpr size_t kMostFacts = 120;

}  // namespace

Level& State::edit_level() {
  snapshot = nullptr;
  return levels_.back();
}

std::vector<Slot>& State::edit_slots() {
  snapshot = nullptr;
  return slots_;
}

void State::push_level(Scope& scope, Node* function) {
  levels_.push_back({&scope, scope.at(0), slots_.size()});
  slots_.push_back({function});
  edit_slots().resize(level().first_chore());
}

void State::pop_level() {
  edit_slots().resize(level().first_slot);
  levels_.pop_back();
}

void State::set_result(Node* value) {
  snapshot = nullptr;
  result_ = value;
}

std::span<Node* const> State::fields(const Node* object) const {
  auto edit = std::ranges::find(edits_, object, &Edit::object);
  return edit != edits_.end() ? edit->fields : object->inputs;
}

void State::set_fields(Node* object, std::span<Node*> fields) {
  forget_fields(object);
  edits_.push_back({object, fields});
  snapshot = nullptr;
}

void State::forget_fields(const Node* object) {
  std::erase_if(edits_, [object](const Edit& edit) { return edit.object == object; });
}

int State::count_holders(Graph& graph, const Node* value) const {
  int count = 0;
  for_each_holding(graph, [&](Node* held) { count += held == value ? 1 : 0; });
  return count;
}

void State::replace(Graph& graph, Node* old, Node* value) {
  for (Slot& slot : edit_slots()) slot.value = slot.value == old ? value : slot.value;
  if (result_ == old) result_ = value;
  std::vector<Node*> holders;
  for_each_holding(graph, [&](Node* held) {
    if (held->is(Ir::Virtual) && std::ranges::count(fields(held), old) != 0) holders.push_back(held);
  });
  for (Node* holder : holders) {
    std::span<Node*> changed = graph.copy(fields(holder));
    std::ranges::replace(changed, old, value);
    set_fields(holder, changed);
  }
  forget_fields(old);
  made_.emplace_back(old, value);
}

Node* State::made_for(const Node* object) const {
  auto found = std::ranges::find(made_, object, &std::pair<const Node*, Node*>::first);
  return found != made_.end() ? found->second : nullptr;
}

void State::begin_instruction(Instruction* instruction) {
  edit_level() = {level().scope, instruction, level().first_slot};
  made_.clear();
}

void State::own(Node* value) {
  snapshot = nullptr;
  owned_.push_back(value);
}

bool State::disown(const Node* value) {
  if (std::erase(owned_, value) == 0) return false;
  snapshot = nullptr;
  return true;
}

const Fact* State::find(const Fact& key) const {
  for (auto fact = facts.rbegin(); fact != facts.rend(); ++fact) {
    if (fact->has_key_of(key)) return &*fact;
  }
  return nullptr;
}

bool State::knows(const Fact& fact) const {
  const Fact* found = find(fact);
  return found != nullptr && found->result == fact.result;
}

void State::forget_oldest_facts() {
  size_t count = facts.size(), index = 0;
  if (count < kMostFacts) return;
  // Types are the most useful, and there are few of them.
  std::erase_if(facts, [&](const Fact& old) {
    bool is_type = old.result != nullptr && old.result->is(Ir::Constant) && old.memory == 0;
    return ++index <= count / (is_type ? 8 : 2);
  });
}

}  // namespace imugi::jit
