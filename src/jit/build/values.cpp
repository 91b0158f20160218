// Nodes, paths, constants and tests.
#include "jit/build/values.h"

namespace imugi::jit {

namespace {

std::optional<bool> decide_by_bounds(Test test) {
  const Node &x = *test.left, &y = *test.right;
  auto less = [](const Node& a, const Node& b) {
    return a.high < b.low ? std::optional(true) : a.low >= b.high ? std::optional(false) : std::nullopt;
  };
  // Taken as unsigned, a negative word is above all others.
  if (test.condition >= Condition::Below && (x.low < 0 || y.low < 0))
    return x.high < 0 && y.low >= 0 ? std::optional(false) : std::nullopt;
  switch (test.condition) {
    case Condition::Equal: return x.high < y.low || y.high < x.low ? std::optional(false) : std::nullopt;
    case Condition::Less:
    case Condition::Below: return less(x, y);
    default: {
      std::optional<bool> greater = less(y, x);
      return greater ? std::optional(!*greater) : std::nullopt;
    }
  }
}

Fact fact_for(Test test) { return {test.left, test.right, 0, Ir::Guard, static_cast<uint8_t>(test.condition)}; }

}  // namespace

Values::Values(const Request& request, Graph& graph)
    : t_(request.t),
      types_(t_.types),
      request_(request),
      graph_(graph),
      thread_(graph.make(Ir::Thread, Rep::Word, {})) {
  thread_->name = "thread";
}

// --- Nodes and paths ---

Node* Values::emit(Ir op, Rep rep, std::span<Node* const> inputs) {
  place(state_.block);
  ++emitted_;
  return state_.block->nodes.emplace_back(graph_.make(op, rep, inputs));
}

Node* Values::may_exit(Node* node, Reason reason) {
  if (state_.snapshot == nullptr) state_.snapshot = take_snapshot(graph_, state_, resident_, request_.unit.entrance);
  node->snapshot = state_.snapshot;
  node->reason = reason;
  return node;
}

void Values::place(Block* block) {
  if (block->index >= 0) return;
  block->index = static_cast<int>(graph_.blocks.size());
  graph_.blocks.push_back(block);
}

void Values::jump_to(Block* block, int phi_input) {
  emit(Ir::Jump, Rep::None, {});
  state_.block->successors[0] = block;
  state_.block->phi_input = phi_input;
  state_.block = block;
}

void Values::exit(Reason reason) {
  may_exit(emit(Ir::Exit, Rep::None, {}), reason);
  state_.block = nullptr;
}

void Values::abandon(Reason reason) {
  exit(reason);
  throw PathEnded();
}

void Values::follow_path(const Action& action) {
  try {
    action();
  } catch (const PathEnded&) {
    state_.block = nullptr;
  }
}

void Values::fork(Test test, const Action& body, bool is_rare) {
  if (std::optional<bool> known = decide(test)) {
    if (!*known) return;
    body();
    throw PathEnded();
  }
  emit(Ir::Branch, Rep::None, {test.left, test.right})->condition = test.condition;
  Block* from = state_.block;
  from->is_aside = false;
  State other = state_;
  state_.block = from->successors[0] = graph_.make_block();
  other.block = from->successors[1] = graph_.make_block();
  state_.block->is_aside = is_rare;
  know(test);
  follow_path(body);
  state_ = std::move(other);
  know(!test);
}

void Values::choose(Test test, const Action& if_true, const Action& if_false) {
  if (decide(test) == true) return if_true();
  fork(test, if_true);
  if_false();
}

Node* Values::call_quietly(Helper helper, Rep rep, std::initializer_list<Node*> arguments) {
  Node* node = emit(Ir::Call, rep, arguments);
  node->number = reinterpret_cast<int64_t>(helper.address);
  node->name = helper.name;
  return node;
}

// --- Constants ---

Node* Values::address(const void* pointer, const char* name) {
  Node* node = word(reinterpret_cast<int64_t>(pointer));
  node->name = name;
  return node;
}

Node* Values::row(int index) {
  graph_.row_size = std::max(graph_.row_size, index + 1);
  Node* node = graph_.make(Ir::Row, Rep::Word, {});
  node->number = index;
  return node;
}

// --- Tests ---

Test Values::is_zero(Node* value) {
  if (value->is(Ir::Compare)) return !Test{value->condition, value->inputs[0], value->inputs[1]};
  return {Condition::Equal, value, value->rep == Rep::Real ? real_constant(0) : word(0)};
}

std::optional<bool> Values::decide(Test test) const {
  if (static_cast<int>(test.condition) % 2 != 0) {
    std::optional<bool> contrary = decide(!test);
    return contrary ? std::optional(!*contrary) : std::nullopt;
  }
  Node *left = test.left, *right = test.right;
  bool are_constant = left->is(Ir::Constant) && right->is(Ir::Constant);
  if (left->rep != Rep::Real) {
    if (left == right) return test.condition != Condition::Less && test.condition != Condition::Below;
    if (left->rep == Rep::Word) {
      if (std::optional<bool> known = decide_by_bounds(test)) {
        // The bounds hold only because whatever overflows on the way to these words exits.
        for (Node* side : {left, right}) side->flags |= Node::kMustStay;
        return known;
      }
    } else if (are_constant || (right->is(Ir::Constant) && right->number == 0 && !left->has(Node::kNullable))) {
      return false;
    }
  } else if (are_constant && test.condition == Condition::Equal) {
    return std::bit_cast<double>(left->number) == std::bit_cast<double>(right->number);
  }
  for (auto fact = state_.facts.rbegin(); fact != state_.facts.rend(); ++fact) {
    if (fact->left != left || fact->right != right || fact->op != Ir::Guard) continue;
    if (fact->detail / 2 == static_cast<int>(test.condition) / 2) return fact->detail % 2 == 0;
  }
  return std::nullopt;
}

void Values::know(Test test) { state_.learn(fact_for(test)); }

void Values::guard(Test test, Reason reason) {
  if (std::optional<bool> known = decide(test)) return *known ? void() : abandon(reason);
  may_exit(emit(Ir::Guard, Rep::None, {test.left, test.right}), reason)->condition = test.condition;
  know(test);
}

Node* Values::truth_word(Test test) {
  if (std::optional<bool> known = decide(test)) return word(*known ? 1 : 0);
  if (test.condition == Condition::NotEqual && test.right == word(0) && test.left->low == 0 && test.left->high == 1)
    return test.left;
  Node* node = emit(Ir::Compare, Rep::Word, {test.left, test.right});
  node->condition = test.condition;
  return bounded(node, 0, 1);
}

Node* Values::box_bool(Test test) {
  Node* truth = truth_word(test);
  if (truth->is(Ir::Constant)) return boolean(truth->number != 0);
  Node* node = emit(Ir::BoxBool, Rep::Object, {truth});
  node->flags = Node::kUncounted;
  node->type = types_.boolean;
  return node;
}

Node* Values::select(Test test, Node* if_true, Node* if_false) {
  if (std::optional<bool> known = decide(test)) return *known ? if_true : if_false;
  Node* node = emit(Ir::Select, if_true->rep, {test.left, test.right, if_true, if_false});
  node->condition = test.condition;
  return bounded(node, std::min(if_true->low, if_false->low), std::max(if_true->high, if_false->high));
}

}  // namespace imugi::jit
