#include "jit/build/values.h"

#include <cmath>

#include <cstring>
#include "object/number.h"

namespace imugi::jit {

namespace {

using Wide = __int128;

struct Bounds {
  Wide low, high;
  bool fits() const { return low >= INT64_MIN && high <= INT64_MAX; }
};

// The least number of the form 2**n - 1 that is not below the magnitude of either bound.
Wide span_of(const Node& node) {
  auto magnitude = [](int64_t value) { return static_cast<uint64_t>(value < 0 ? ~value : value); };
  return (Wide{1} << std::bit_width(magnitude(node.low) | magnitude(node.high))) - 1;
}

Bounds hull(std::initializer_list<Wide> corners) { return {std::min(corners), std::max(corners)}; }

Bounds bounds_of(Ir op, const Node& x, const Node& y) {
  Wide a = x.low, b = x.high, c = y.low, d = y.high;
  Wide span = std::max(span_of(x), span_of(y));
  auto count = [](Wide shift) { return static_cast<int>(std::clamp<Wide>(shift, 0, 63)); };
  switch (op) {
    case Ir::Add: return {a + c, b + d};
    case Ir::Subtract: return {a - d, b - c};
    case Ir::Multiply: return hull({a * c, a * d, b * c, b * d});
    case Ir::ShiftLeft: return hull({a << count(c), a << count(d), b << count(c), b << count(d)});
    case Ir::ShiftRight: return hull({a >> count(c), a >> count(d), b >> count(c), b >> count(d)});
    case Ir::FloorDivide: return {std::min<Wide>(a, 0), std::max<Wide>(b, 0) / std::max<Wide>(c, 1)};
    case Ir::Remainder: return {0, std::max<Wide>(d - 1, 0)};
    case Ir::And:
      if (a >= 0 || c >= 0) return {0, a < 0 ? d : c < 0 ? b : std::min(b, d)};
      [[fallthrough]];
    default: return {a >= 0 && c >= 0 ? 0 : ~span, span};
  }
}

std::optional<bool> decide_by_bounds(Test test) {
  const Node &x = *test.left, &y = *test.right;
  auto less = [](const Node& a, const Node& b) {
    return a.high < b.low ? std::optional(true) : a.low >= b.high ? std::optional(false) : std::nullopt;
  };
  if (test.condition >= Condition::Below && (x.low < 0 || y.low < 0)) return std::nullopt;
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

Fact fact_for(Node* base, const Member& member, Node* index) {
  return {base,
          index,
          member.offset,
          Ir::Load,
          static_cast<uint8_t>(member.size | static_cast<int>(member.rep) << 4),
          member.memory};
}

// A constant index becomes part of the offset.
Member without_index(const Member& member, Node*& index) {
  if (index == nullptr || !index->is(Ir::Constant) || index->number < 0 || index->number > INT16_MAX) return member;
  return member.at(static_cast<int>(std::exchange(index, nullptr)->number) * member.size);
}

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
      if (std::optional<bool> known = decide_by_bounds(test)) return known;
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

// --- Arithmetic ---

Node* Values::bounded(Node* node, int64_t low, int64_t high) {
  if (node->is(Ir::Constant)) return node;
  node->low = std::max(node->low, low);
  node->high = std::min(node->high, high);
  return node;
}

Node* Values::fold(Ir op, Node* left, Node* right) {
  if (!right->is(Ir::Constant)) return nullptr;
  int64_t x = left->number, y = right->number;
  if (left->rep == Rep::Real) {
    // Dividing by a power of two is multiplying by its inverse, exactly.
    int exponent = 0;
    double divisor = std::bit_cast<double>(y);
    bool has_inverse = op == Ir::Divide && std::frexp(divisor, &exponent) == 0.5 && std::abs(exponent) < 1000;
    return has_inverse ? compute(Ir::Multiply, left, real_constant(1 / divisor)) : nullptr;
  }
  bool divides = op == Ir::FloorDivide || op == Ir::Remainder;
  if (divides && y > 0 && std::has_single_bit(static_cast<uint64_t>(y))) {
    return op == Ir::Remainder ? compute(Ir::And, left, word(y - 1))
                               : compute(Ir::ShiftRight, left, word(std::countr_zero(static_cast<uint64_t>(y))));
  }
  if (y == (op == Ir::Multiply ? 1 : op == Ir::And ? -1 : 0) && !divides) return left;
  if (!left->is(Ir::Constant)) return nullptr;
  if (divides) {
    int64_t remainder = y > 0 ? x % y + (x % y < 0 ? y : 0) : 0;
    return word(op == Ir::Remainder || y <= 0 ? remainder : x / y - (x % y < 0 ? 1 : 0));
  }
  if (op == Ir::And || op == Ir::Or || op == Ir::Xor) return word(op == Ir::And ? x & y : op == Ir::Or ? x | y : x ^ y);
  Bounds exact = bounds_of(op, *left, *right);
  return exact.fits() ? word(static_cast<int64_t>(exact.low)) : nullptr;
}

Node* Values::compute(Ir op, Node* left, Node* right, bool may_overflow) {
  bool commutes = op == Ir::Add || (op >= Ir::Multiply && op <= Ir::Xor);
  if (commutes && left->rep == Rep::Word && left->is(Ir::Constant)) std::swap(left, right);
  if (Node* folded = fold(op, left, right)) return folded;
  Fact key{left, right, 0, op, may_overflow};
  if (const Fact* known = state_.find(key)) return known->result;
  key.result = emit(op, left->rep, {left, right});
  state_.learn(key);
  if (left->rep != Rep::Word) return key.result;
  Bounds bounds = bounds_of(op, *left, *right);
  if (!bounds.fits() && !may_overflow) return key.result;
  if (!bounds.fits()) may_exit(key.result, Reason::Unusual);
  auto clamp = [](Wide value) { return static_cast<int64_t>(std::clamp<Wide>(value, INT64_MIN, INT64_MAX)); };
  return bounded(key.result, clamp(bounds.low), clamp(bounds.high));
}

Node* Values::compute(Ir op, Node* left, Node* right) { return compute(op, left, right, false); }

Node* Values::compute_checked(Ir op, Node* left, Node* right) { return compute(op, left, right, true); }

Node* Values::compute(Ir op, Rep rep, Node* operand) {
  if (op == Ir::ToReal && operand->is(Ir::Constant)) return real_constant(static_cast<double>(operand->number));
  Fact key{operand, nullptr, 0, op, 0};
  if (const Fact* known = state_.find(key)) return known->result;
  key.result = emit(op, rep, {operand});
  if (op == Ir::Truncate) {
    bounded(may_exit(key.result, Reason::Unusual), INT64_MIN + 1, INT64_MAX - 1);
    key.result->flags |= Node::kMustStay;  // For NaN or infinity it raises, even if nothing uses it.
  }
  state_.learn(key);
  return key.result;
}

// --- Memory ---

Node* Values::fold_load(Node* base, const Member& member) {
  int64_t bits = 0;
  std::memcpy(&bits, reinterpret_cast<const char*>(base->number) + member.offset, member.size);
  return graph_.constant(member.rep, bits);
}

Node* Values::load_nullable(Node* base, const Member& member, Node* index) {
  size_t before = emitted_;
  Node* value = load(base, member, index);
  if (emitted_ != before) value->flags |= Node::kNullable;
  return value;
}

Node* Values::load(Node* base, const Member& given, Node* index) {
  Member member = without_index(given, index);
  if (base->is(Ir::Constant) && base->number != 0 && index == nullptr && member.memory == memory::kImmutable)
    return fold_load(base, member);
  Fact key = fact_for(base, member, index);
  if (const Fact* known = member.memory != memory::kVolatile ? state_.find(key) : nullptr) return known->result;
  Node* node = key.result =
      index != nullptr ? emit(Ir::Load, member.rep, {base, index}) : emit(Ir::Load, member.rep, {base});
  node->number = member.offset;
  node->size = member.size;
  node->name = member.name;
  node->flags = member.is_signed ? Node::kSigned : 0;
  if (int bits = 8 * member.size - (member.is_signed ? 1 : 0); member.size < 8)
    bounded(node, member.is_signed ? -(int64_t{1} << bits) : 0, (int64_t{1} << bits) - 1);
  if (member.memory == memory::kImmutable && member.rep == Rep::Object) {
    node->holder = base;
    node->flags |= base->flags & Node::kUncounted;
  }
  if (member.memory != memory::kVolatile) state_.learn(key);
  return node;
}

void Values::initialise(Node* base, const Member& given, Node* value, Node* index) {
  Member member = without_index(given, index);
  Node* node =
      index != nullptr ? emit(Ir::Store, Rep::None, {base, value, index}) : emit(Ir::Store, Rep::None, {base, value});
  node->number = member.offset;
  node->size = member.size;
  node->name = member.name;
}

void Values::store(Node* base, const Member& given, Node* value, Node* index) {
  initialise(base, given, value, index);
  if (given.memory == memory::kVolatile || request_.options.is_faulty) return;
  Member member = without_index(given, index);
  std::erase_if(state_.facts, [&](const Fact& fact) {
    if ((fact.memory & member.memory) == 0) return false;
    if (index != nullptr || fact.right != nullptr || member.memory == memory::kRawItems) return true;
    bool are_distinct = base->is(Ir::Constant) && fact.left->is(Ir::Constant) && base != fact.left;
    return fact.number == member.offset && !are_distinct;
  });
  Fact stored = fact_for(base, member, index);
  stored.result = value;
  if (member.size == 8) state_.learn(stored);
}

void Values::forget(uint32_t memory) {
  std::erase_if(state_.facts, [memory](const Fact& fact) { return (fact.memory & memory) != 0; });
}

Node* Values::call_quietly(Helper helper, Rep rep, std::initializer_list<Node*> arguments) {
  Node* node = emit(Ir::Call, rep, arguments);
  node->number = reinterpret_cast<int64_t>(helper.address);
  node->name = helper.name;
  return node;
}

// --- Types and assumptions ---

bool Values::assume(Object& owner, Hash part) {
  std::vector<Assumption>& made = request_.unit.assumptions;
  Assumption assumption{&owner, part};
  auto place = std::ranges::lower_bound(made, assumption);
  if (place != made.end() && *place == assumption) return true;
  if (!request_.assumptions.is_trusted(assumption)) return false;
  made.insert(place, assumption);
  return true;
}

bool Values::assume_type(Type& type) {
  if (!type.is_class() && &type != types_.module) return true;
  if (type.ensure_version() == 0) return false;
  return std::ranges::all_of(*type.mro, [&](Object* entry) {
    Type& base = entry->as<Type>();
    // A key of another kind could run Python code in a lookup.
    Dict& dict = base.dict(t_);
    if (dict.table != nullptr && !dict.table->only_strings) return false;
    return (!base.is_class() && &base != types_.module) || assume(base, Jit::kWhole);
  });
}

bool Values::assume_attribute(Type& type, Str& name) {
  if (!assume_type(type)) return false;
  return !type.is_class() || std::ranges::all_of(*type.mro, [&](Object* base) {
    return !base->as<Type>().is_class() || assume(*base, name.hash());
  });
}

Type* Values::type_of(Node* value) {
  if (value->type != nullptr || value->is(Ir::Virtual)) return value->type;
  if (Object* object = value->object()) return value->type = assume_type(*object->type) ? object->type : nullptr;
  const Fact* known = state_.find(fact_for(value, member::kType, nullptr));
  return known != nullptr ? static_cast<Type*>(known->result->object()) : nullptr;
}

// The type has been assumed, so that not even a call can change it unnoticed.
void Values::know_type(Node* value, Type& type) {
  Fact fact = fact_for(value, member::kType, nullptr);
  std::erase_if(state_.facts, [&](const Fact& old) { return old.has_key_of(fact); });
  fact.memory = memory::kImmutable;
  fact.result = constant(&type);
  state_.learn(fact);
}

}  // namespace imugi::jit
