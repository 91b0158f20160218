// Operations on words and reals: folding constants, reusing results, and finding the bounds of each word.
#include <cmath>

#include "jit/build/values.h"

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

}  // namespace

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
  // An int that is too large for a word may be too large for a float, which raises even if nothing uses that.
  if (op == Ir::ToReal) operand->flags |= Node::kMustStay;
  if (op == Ir::Truncate) {
    bounded(may_exit(key.result, Reason::Unusual), INT64_MIN + 1, INT64_MAX - 1);
    key.result->flags |= Node::kMustStay;  // For NaN or infinity it raises, even if nothing uses it.
  }
  state_.learn(key);
  return key.result;
}

}  // namespace imugi::jit
