// Identity, truth, comparison and membership.
#include "jit/build/builder.h"
#include "jit/run/helpers.h"
#include "jit/run/quiet_helpers.h"

namespace imugi::jit {

namespace {

bool is_equality(CompareOp comparison) { return comparison == CompareOp::Equal || comparison == CompareOp::NotEqual; }

}  // namespace

Test Builder::identity(Node* left, Node* right) {
  left = current(left);
  right = current(right);
  if (left == right) return always(true);
  Type *one = type_of(left), *other = type_of(right);
  if (one != nullptr && other != nullptr && one != other) return always(false);
  if (right->is(Ir::Virtual) || left->is(Ir::Constant)) {
    std::swap(left, right);
    std::swap(one, other);
  }
  if (left->is(Ir::BoxBool) && right->is(Ir::Constant) && other == types_.boolean)
    return right == boolean(true) ? truth_of_bool(left) : !truth_of_bool(left);
  if (!left->is(Ir::Virtual)) return {Condition::Equal, left, right};
  if (!is_virtual_number(left) || (right->is(Ir::Virtual) && !is_virtual_number(right))) return always(false);
  // A number with no box would be a new object, unless it is a cached int.
  bool may_be_cached = left->is(Virtual::Int) && (other == nullptr || other == types_.integer);
  if (may_be_cached || right->is(Ir::Virtual)) return {Condition::Equal, real(left), real(right)};
  return is_unboxed(left) ? always(false) : Test{Condition::Equal, field(left, field::kBox), right};
}

Test Builder::truth_of_bool(Node* value) {
  return value->is(Ir::BoxBool) ? !is_zero(value->inputs[0]) : Test{Condition::Equal, value, boolean(true)};
}

void Builder::with_truth(Node* value, const std::function<void(Test)>& use) {
  if (is_virtual_number(value) && !is_unboxed(value) && (sorts_of(value, record().sorts[0]) & sort::kHuge) == 0)
    return with_number(value, sorts_of(value, record().sorts[0]), [&](Node* number) { use(!is_zero(number)); });
  dispatch(value, [&](Type& type) -> Strategy {
    auto by = [&](auto test) { return Strategy{[&, test] { use(test(current(value))); }}; };
    if (&type == types_.boolean) return by([&](Node* known) { return truth_of_bool(known); });
    if (&type == types_.none) return by([&](Node*) { return always(false); });
    if (&type == types_.floating) return by([&](Node* known) { return !is_zero(unbox(known, type)); });
    if (&type == types_.integer) {
      return by([&](Node* known) {
        return !is_zero(known_number(known) != nullptr ? known_number(known) : load(real(known), member::kDigitCount));
      });
    }
    if (Type& sized = acting_as(type, {"__bool__", "__len__"}); is_sized(sized))
      return by([this, &sized](Node* known) { return !is_zero(size_of(known, sized)); });
    if (type.slots.truth != nullptr || type.slots.length != nullptr || !lacks(type, {"__bool__", "__len__"})) return {};
    return {[&] { use(always(true)); }, {{1}}};
  });
}

Test Builder::compare_numbers(CompareOp comparison, Node* x, Node* y) {
  using enum Condition;
  if (x->rep == Rep::Word && y->rep == Rep::Word) {
    constexpr Condition kConditions[] = {Less, LessEqual, Equal, NotEqual, Greater, GreaterEqual};
    constexpr Condition kMirrored[] = {Greater, GreaterEqual, Equal, NotEqual, Less, LessEqual};
    auto which = static_cast<int>(comparison);
    return x->is(Ir::Constant) ? Test{kMirrored[which], y, x} : Test{kConditions[which], x, y};
  }
  for (Node** number : {&x, &y}) {
    if ((*number)->rep == Rep::Word) require(has_bits(*number, kExactBits));
    *number = to_real(*number);
  }
  switch (comparison) {
    case CompareOp::Less: return {Above, y, x};
    case CompareOp::LessEqual: return {AboveEqual, y, x};
    case CompareOp::Greater: return {Above, x, y};
    case CompareOp::GreaterEqual: return {AboveEqual, x, y};
    default: return {comparison == CompareOp::Equal ? Equal : NotEqual, x, y};
  }
}

Test Builder::same_text(Node* left, Node* right) {
  if (left->is(Ir::Constant)) std::swap(left, right);
  if (left->is(Ir::Constant)) return always(left->object()->as<Str>().equals(right->object()->as<Str>()));
  Str* known = right->is(Ir::Constant) ? &right->object()->as<Str>() : nullptr;
  if (known != nullptr && known->size == 0) return is_zero(size_of(left, *types_.str));
  if (Node* code_point = known_number(left)) {
    if (known != nullptr)
      return known->size == 1 ? Test{Condition::Equal, code_point, word((*known)[0])} : always(false);
    if (Node* other = known_number(right)) return {Condition::Equal, code_point, other};
  }
  return !is_zero(bounded(emit(Ir::SameText, Rep::Word, {left, right}), 0, 1));
}

void Builder::build_comparison() {
  Node *left = a(), *right = b();
  auto comparison = static_cast<CompareOp>(ip().c & 0xff);
  uint8_t these = sorts_of(left, record().sorts[0]), those = sorts_of(right, record().sorts[1]), all = these | those;
  auto call_calmly = [&] {
    Nodes arguments = {left, right, word(static_cast<int>(comparison))};
    if (op() == Op::Compare) return give_call(JIT_HELPER(compare), arguments, Node::kCalm, types_.boolean);
    branch(!is_zero(call(JIT_HELPER(helper::test_comparison), Rep::Word, arguments, Then::Branch, Node::kCalm)));
  };
  if ((all & sort::kHuge) != 0) {
    if ((all & ~sort::kInt) != 0) return general();
    for (Node* value : {left, right}) guard_type(value, *types_.integer);
    return call_calmly();
  }
  if ((these & sort::kNumber) != 0 && (those & sort::kNumber) != 0) {
    return with_number(left, these, [&](Node* x) {
      with_number(right, those, [&](Node* y) { conclude(compare_numbers(comparison, x, y)); });
    });
  }
  if ((these & those & sort::kStr) == 0) return compare_objects(comparison);
  narrow(left, *types_.str, these == sort::kStr);
  narrow(right, *types_.str, those == sort::kStr);
  if (!is_equality(comparison)) return call_calmly();
  Test same = same_text(current(left), current(right));
  conclude(comparison == CompareOp::Equal ? same : !same);
}

void Builder::compare_objects(CompareOp comparison) {
  static constexpr const char* kNames[] = {"__lt__", "__le__", "__eq__", "__ne__", "__gt__", "__ge__"};
  auto goes_by_identity = [&](Type& type) {
    return is_equality(comparison) && type.slots.compare == types_.object->slots.compare &&
           lacks(type, {"__eq__", "__ne__"});
  };
  if (!record().is_usual()) return general();
  dispatch(a(), [&](Type& left) -> Strategy {
    Function* method = python_method(left, Literal::from_table(kNames[static_cast<int>(comparison)]));
    if (method == nullptr && !goes_by_identity(left)) return {};
    return {[&, method] {
      Type* right = guard_other_type(b());
      if (right != nullptr && method == nullptr && goes_by_identity(*right))
        return conclude(comparison == CompareOp::Equal ? identity(a(), b()) : !identity(a(), b()));
      bool is_asked_first = right != nullptr && (right == &left || !right->inherits_from(left));
      Action action = special_call(is_asked_first ? method : nullptr, {a(), b()},
                                   op() == Op::Compare ? Then::Give : Then::Branch, Expect::Comparison, true);
      action ? action() : general();
    }};
  });
}

void Builder::build_membership() {
  dispatch(b(), [&](Type& type) -> Strategy {
    bool is_table = (type.kind == Kind::Dict || type.kind == Kind::Set) && lacks(type, {"__contains__"}) &&
                    type.slots.contains == (type.kind == Kind::Dict ? types_.dict : types_.set)->slots.contains;
    if (is_table && is_quiet_key(a(), record().sorts[1], type)) {
      return {[&] { conclude(!is_zero(find_in(b(), type, a(), false))); }};
    }
    bool is_sequence = &type == types_.str || &type == types_.tuple || &type == types_.list;
    if (!is_sequence || !record().is_usual() || t_.is_stoppable) return {};
    return {[&] {
      Node* answer = call_quietly(JIT_HELPER(quiet::sequence_holds), Rep::Word, {real(b()), real(a())});
      require({Condition::NotEqual, answer, word(quiet::kUndecided)});
      conclude(!is_zero(answer));
    }};
  });
}

}  // namespace imugi::jit
