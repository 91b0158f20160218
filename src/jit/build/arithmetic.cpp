// Operators. Ints are computed in a word; one that overflows exits, and its instruction then gets the general case.
#include <cmath>

#include "jit/build/builder.h"
#include "jit/run/helpers.h"
#include "jit/run/quiet_helpers.h"

namespace imugi::jit {

namespace {

bool is_bitwise(Op op) { return op == Op::And || op == Op::Or || op == Op::Xor; }

Ir node_for(Op op) {
  switch (op) {
    case Op::Add: return Ir::Add;
    case Op::Subtract: return Ir::Subtract;
    case Op::Multiply: return Ir::Multiply;
    case Op::Divide: return Ir::Divide;
    case Op::FloorDivide: return Ir::FloorDivide;
    case Op::Remainder: return Ir::Remainder;
    case Op::And: return Ir::And;
    case Op::Or: return Ir::Or;
    case Op::Xor: return Ir::Xor;
    case Op::ShiftLeft: return Ir::ShiftLeft;
    default: return Ir::ShiftRight;
  }
}

double power_of(double base, double exponent) { return std::pow(base, exponent); }

// By BinaryOp: the method, its reflection and its in-place form.
constexpr const char* kMethodNames[][3] = {
#define IMUGI_NAMES(name) \
  { "__" name "__", "__r" name "__", "__i" name "__" }
    IMUGI_NAMES("add"), IMUGI_NAMES("and"),     IMUGI_NAMES("floordiv"), IMUGI_NAMES("lshift"), IMUGI_NAMES("matmul"),
    IMUGI_NAMES("mul"), IMUGI_NAMES("mod"),     IMUGI_NAMES("or"),       IMUGI_NAMES("pow"),    IMUGI_NAMES("rshift"),
    IMUGI_NAMES("sub"), IMUGI_NAMES("truediv"), IMUGI_NAMES("xor")
#undef IMUGI_NAMES
};

}  // namespace

void Builder::build_arithmetic() {
  Node *left = a(), *right = b();
  uint8_t these = sorts_of(left, record().sorts[0]), those = sorts_of(right, record().sorts[1]), all = these | those;
  if (op() == Op::MatrixMultiply) return call_operator();
  if (is_bitwise(op()) && (these & those & sort::kBool) != 0) {
    if (all != sort::kBool) return general();
    Node* x = to_word(left, these);
    return give(box_bool(!is_zero(compute(node_for(op()), x, to_word(right, those)))));
  }
  bool can_overflow = op() == Op::Add || op() == Op::Subtract || op() == Op::Multiply || op() == Op::ShiftLeft;
  if ((all & ~sort::kInt) == 0 && ((all & sort::kHuge) != 0 || (can_overflow && !record().is_usual()))) {
    for (Node* value : {left, right}) guard_type(value, *types_.integer);
    Type* type = op() == Op::Divide ? types_.floating : op() == Op::Power ? nullptr : types_.integer;
    return give_call(JIT_HELPER(helper::compute), {left, right, word(ip().imm)}, Node::kCalm, type);
  }
  if ((these & sort::kNumber) != 0 && (those & sort::kNumber) != 0 && (all & sort::kHuge) == 0) {
    return with_number(left, these, [&](Node* x) {
      with_number(right, those, [&](Node* y) {
        x->rep == Rep::Word && y->rep == Rep::Word ? compute_on_words(x, y) : compute_on_reals(to_real(x), to_real(y));
      });
    });
  }
  if (op() == Op::Add && all == sort::kStr) return add_texts();
  call_operator();
}

void Builder::compute_on_words(Node* x, Node* y) {
  constexpr int kLargestMultipliedPower = 8;
  Ir operation = node_for(op());
  switch (op()) {
    case Op::ShiftLeft: require({Condition::Below, y, word(64)}); [[fallthrough]];
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return record().is_usual() ? give(make_int(compute_checked(operation, x, y))) : general();
    case Op::ShiftRight: require({Condition::Below, y, word(64)}); break;
    case Op::FloorDivide:
    case Op::Remainder: require({Condition::Greater, y, word(0)}); break;
    case Op::Divide:
      require(!is_zero(y));
      for (Node* number : {x, y}) require(has_bits(number, kExactBits));
      return give(make_float(compute(Ir::Divide, to_real(x), to_real(y))));
    case Op::Power: {
      if (!record().is_usual()) return general();
      if (x == word(2)) {
        require({Condition::Below, y, word(63)});
        return give(make_int(compute(Ir::ShiftLeft, word(1), y)));
      }
      if (!y->is(Ir::Constant) || y->number < 2 || y->number > kLargestMultipliedPower) return general();
      Node* product = x;
      for (int i = 1; i < y->number; ++i) product = compute_checked(Ir::Multiply, product, x);
      return give(make_int(product));
    }
    default: break;
  }
  give(make_int(compute(operation, x, y)));
}

void Builder::require_finite(Node* number) {
  Node* magnitude = compute(Ir::And, number, graph_.constant(Rep::Real, INT64_MAX));
  require({Condition::Above, real_constant(INFINITY), magnitude});
}

void Builder::compute_on_reals(Node* x, Node* y) {
  switch (op()) {
    case Op::Divide: require(!is_zero(y)); [[fallthrough]];
    case Op::Add:
    case Op::Subtract:
    case Op::Multiply: return give(make_float(compute(node_for(op()), x, y)));
    case Op::Power: {
      // Whenever C's result is finite, Python's is the same.
      Node* power = y == real_constant(2) ? call_quietly(JIT_HELPER(quiet::square), Rep::Real, {x})
                                          : call_quietly(JIT_HELPER(power_of), Rep::Real, {x, y});
      require_finite(power);
      return give(make_float(power));
    }
    case Op::FloorDivide:
    case Op::Remainder:
      return give_call(JIT_HELPER(helper::compute), {a(), b(), word(ip().imm)}, Node::kCalm, types_.floating);
    default: return general();
  }
}

void Builder::add_texts() {
  Node *left = a(), *right = b();
  for (Node* text : {left, right}) guard_type(text, *types_.str);
  left = current(left);
  bool replaces_left = ip().has(I::kStoresLocal) && ip().dst == ip().a;
  if (left == current(right) || !(replaces_left || ip().has(I::kOwnsA)))
    return give_call(JIT_HELPER(Str::concat), {left, right}, Node::kCalm, types_.str);
  hand_over(left);
  slot(ip().a) = nullptr;
  if (!replaces_left) return give_call(JIT_HELPER(helper::extend_text), {left, right}, Node::kCalm, types_.str);
  initialise(row(), member::kRowWord, left);
  consume_operands();
  add_chore(nullptr, Duty::RowAlways, ip().dst, 0);
  call(JIT_HELPER(helper::append_text), Rep::None, {row(), right}, Then::Next, Node::kCalm);
  collect_row();
  state_.slots().back().value->type = types_.str;
  finish();
}

// A method is called directly only if the operation would fail were it to give NotImplemented.
void Builder::call_operator() {
  const char* const* names = kMethodNames[ip().imm % kPlainBinaryOpCount];
  Literal plain = Literal::from_table(names[0]), reflected = Literal::from_table(names[1]),
          in_place = Literal::from_table(names[2]);
  auto is_number = [&](Type& type) { return &type == types_.integer || &type == types_.floating; };
  auto is_plain = [&](Type& type) { return type.is_class() && type.native_spec == &kObjectSpec; };
  if (op() == Op::Power || !record().is_usual()) return general();
  dispatch(a(), [&](Type& left) -> Strategy {
    if (!is_plain(left) && !is_number(left)) return {};
    if (ip().imm >= kPlainBinaryOpCount && !lacks(left, {in_place})) return {};
    return {[&] {
      Type* right = guard_other_type(b());
      Action action;
      if (right != nullptr && is_number(left) && is_plain(*right)) {
        action = special_call(python_method(*right, reflected), {b(), a()}, Then::Give, Expect::Operator, true);
      } else if (right != nullptr &&
                 (right == &left || is_number(*right) || (is_plain(*right) && lacks(*right, {reflected})))) {
        action = special_call(python_method(left, plain), {a(), b()}, Then::Give, Expect::Operator, true);
      }
      action ? action() : general();
    }};
  });
}

void Builder::build_unary(Node* value) {
  uint8_t sorts = sorts_of(value, record().sorts[0]);
  if ((sorts & ~sort::kNumber) != 0 || !record().is_usual()) return general();
  with_number(value, sorts, [&](Node* x) {
    if (op() == Op::Negate) {
      return give(boxed(x->rep == Rep::Real ? compute(Ir::Xor, x, real_constant(-0.0))
                                            : compute_checked(Ir::Subtract, word(0), x)));
    }
    if (x->rep == Rep::Real) return general();
    add_chore(make_int(compute(Ir::Xor, x, word(-1))), Duty::Store, ip().a - 1);
    finish();
  });
}

}  // namespace imugi::jit
