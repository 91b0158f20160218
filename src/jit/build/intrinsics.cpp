// The work of common native functions. Each gives false, having done nothing, if its arguments do not suit.
#include "jit/build/builder.h"
#include "jit/run/helpers.h"
#include "jit/run/quiet_helpers.h"
#include "object/protocols.h"

namespace imugi::jit {

namespace {

bool is_only(uint8_t sorts, uint8_t allowed) { return (sorts & ~allowed) == 0; }

}  // namespace

uint8_t Builder::argument_sorts(Node* argument) {
  size_t first = ip().a == ip().c && peek(ip().a) == null() ? 1 : 0;
  bool is_first = first < ip().b && peek(ip().list()[first] & ~I::kListedFlag) == current(argument);
  return sorts_of(argument, record().sorts[is_first ? 0 : 1]);
}

// Whether it is a number with no box, that only this call holds.
bool Builder::is_spent(Node* value) {
  if (!is_virtual_number(value) || value->type == nullptr || state_.count_holders(graph_, value) != 1) return false;
  bool is_temporary = false;
  for_each_temporary_operand([&](int index) { is_temporary = is_temporary || peek(index) == value; });
  return is_temporary;
}

// One of two ints, without a branch. Each has been unboxed, and is an object or has no other holder.
Node* Builder::select_int(Test test, Node* if_true, Node* if_false) {
  auto box_of = [&](Node* value) {
    Node* box = value->is(Ir::Virtual) ? field(value, field::kBox) : value;
    return box == nullptr || is_cached_int(box) ? null() : box;
  };
  Node* number = select(test, unbox(if_true, *types_.integer), unbox(if_false, *types_.integer));
  Node *one = box_of(if_true), *other = box_of(if_false);
  if (one == null() && other == null()) return make_int(number);
  Node* box = emit(Ir::Select, Rep::Object, {test.left, test.right, one, other});
  box->condition = test.condition;
  box->flags = Node::kNullable;
  box->type = types_.integer;
  if (state_.owns(one) || state_.owns(other)) {
    retain(box);
    state_.own(box);
  }
  Node* chosen = make_virtual(Virtual::Int, types_.integer, {number, box});
  know_number(chosen, number);
  return chosen;
}

// min() and max() give the first of equals.
bool Builder::choose_extreme(const Nodes& arguments, CompareOp comparison) {
  constexpr size_t kMostArguments = 3;
  if (arguments.size() < 2 || arguments.size() > kMostArguments) return false;
  uint8_t all = 0;
  for (Node* argument : arguments) {
    uint8_t sorts = argument_sorts(argument);
    if (!is_only(sorts, sort::kSmallInt) && sorts != sort::kFloat) return false;
    all |= sorts;
  }
  Nodes numbers;
  for (Node* argument : arguments) {
    uint8_t sorts = argument_sorts(argument);
    numbers.push_back(unbox(argument, sorts == sort::kFloat ? *types_.floating : *types_.integer, sorts));
  }
  auto suits_select = [&](Node* value) { return !current(value)->is(Ir::Virtual) || is_spent(current(value)); };
  if (is_only(all, sort::kSmallInt) && std::ranges::all_of(arguments, suits_select)) {
    Node* best = current(arguments[0]);
    for (size_t i = 1; i < arguments.size(); ++i) {
      best = select_int(compare_numbers(comparison, numbers[i], unbox(best, *types_.integer)), current(arguments[i]),
                        best);
      if (i + 1 < arguments.size()) add_chore(best);
    }
    give(best);
    return true;
  }
  std::function<void(size_t, size_t)> pick = [&](size_t best, size_t next) {
    if (next == arguments.size()) return give(arguments[best]);
    choose(
        compare_numbers(comparison, numbers[next], numbers[best]), [&] { pick(next, next + 1); },
        [&] { pick(best, next + 1); });
  };
  pick(0, 1);
  return true;
}

void Builder::compute_function(const Native& native, Node* argument, Node* number) {
  bool is_real = number->rep == Rep::Real;
  auto magnitude = [&] { return make_float(compute(Ir::And, to_real(number), graph_.constant(Rep::Real, INT64_MAX))); };
  switch (native.intrinsic) {
    case Intrinsic::Absolute: {
      if (is_real) return give(magnitude());
      Test is_negative{Condition::Less, number, word(0)};
      auto negate = [&] { return compute_checked(Ir::Subtract, word(0), number); };
      if (is_unboxed(current(argument)) && is_spent(current(argument)))
        return give(make_int(select(is_negative, negate(), number)));
      return choose(
          is_negative, [&] { give(make_int(negate())); }, [&] { give(argument); });
    }
    case Intrinsic::RealAbsolute: return give(magnitude());
    case Intrinsic::SquareRoot:
      require({Condition::AboveEqual, to_real(number), real_constant(0)});
      return give(make_float(compute(Ir::SquareRoot, Rep::Real, to_real(number))));
    case Intrinsic::Floor:
    case Intrinsic::Ceiling: {
      if (!is_real) return give(argument);
      Node *whole = compute(Ir::Truncate, Rep::Word, number), *rounded = to_real(whole);
      return give(make_int(native.intrinsic == Intrinsic::Floor
                               ? compute(Ir::Subtract, whole, truth_word({Condition::Above, rounded, number}))
                               : compute(Ir::Add, whole, truth_word({Condition::Above, number, rounded}))));
    }
    default:
      Node* result =
          call_quietly({"libm", reinterpret_cast<const void*>(native.real_function)}, Rep::Real, {to_real(number)});
      require_finite(result);
      give(make_float(result));
  }
}

void Builder::measure(Node* object) {
  auto plan = [&](Type& type) {
    Type& sized = acting_as(type, {"__len__"});
    return is_sized(sized) ? Strategy{[this, object, &sized] { give(make_int(size_of(object, sized))); }} : Strategy();
  };
  dispatch(object, plan, [&] {
    give_call(JIT_HELPER(helper::measure), {object}, record().is_usual() ? Node::kCalm : 0, types_.integer);
  });
}

void Builder::test_instance(Node* object, Node* classes) {
  std::vector<Object*> known;
  if (classes->is(Virtual::Tuple)) {
    for (Node* item : state_.fields(classes)) known.push_back(item->object());
  } else if (Object* whole = classes->object(); whole != nullptr && is_exact<Tuple>(*whole)) {
    known.assign(whole->as<Tuple>().begin(), whole->as<Tuple>().end());
  } else {
    known.push_back(whole);
  }
  Action ask = [&] {
    Node* answer = call_quietly(JIT_HELPER(quiet::instance_of), Rep::Word, {thread_, real(object), real(classes)});
    require({Condition::NotEqual, answer, word(quiet::kUndecided)});
    give(box_bool(!is_zero(answer)));
  };
  if (std::ranges::count(known, nullptr) != 0) return ask();
  auto answer = [&](bool truth) { return Strategy{[this, truth] { give(boolean(truth)); }, {{truth ? 1 : 0}}}; };
  auto plan = [&](Type& type) {
    for (Object* cls : known) {
      if (cls == &type) return answer(true);
      if (cls->type != types_.type) return Strategy();
      if (type.inherits_from(cls->as<Type>())) return answer(true);
      if (!type.known_shortcuts(t_).has_own_class || !lacks(type, {"__class__", "__getattribute__"})) return Strategy();
    }
    return answer(false);
  };
  dispatch(object, plan, ask);
}

bool Builder::call_intrinsic(const Native& native, const Nodes& arguments) {
  if (native.intrinsic == Intrinsic::Minimum) return choose_extreme(arguments, CompareOp::Less);
  if (native.intrinsic == Intrinsic::Maximum) return choose_extreme(arguments, CompareOp::Greater);
  if (arguments.size() != (native.intrinsic == Intrinsic::IsInstance || native.intrinsic == Intrinsic::Divmod ? 2 : 1))
    return false;
  Node* first = arguments[0];
  uint8_t sorts = argument_sorts(first);
  switch (native.intrinsic) {
    case Intrinsic::IsInstance: test_instance(first, arguments[1]); return true;
    case Intrinsic::Length: measure(first); return true;
    case Intrinsic::Ordinal:
      if (sorts != sort::kStr) return false;
      guard_type(first, *types_.str);
      if (known_number(current(first)) == nullptr) {
        for (Node* measure : {size_of(first, *types_.str), load(current(first), member::kTextWidth)})
          require({Condition::Equal, measure, word(1)});
        know_number(current(first), load(current(first), member::kCharacter));
      }
      give(make_int(known_number(current(first))));
      return true;
    case Intrinsic::Character: {
      if (!is_only(sorts, sort::kSmallInt)) return false;
      Node* code_point = to_word(first, sorts);
      require({Condition::Below, code_point, word(256)});
      give(character_for(code_point));
      return true;
    }
    case Intrinsic::Divmod: {
      if (!is_only(sorts | argument_sorts(arguments[1]), sort::kSmallInt)) return false;
      Node *x = to_word(first, sorts), *y = to_word(arguments[1], argument_sorts(arguments[1]));
      require({Condition::Greater, y, word(0)});
      Node* parts[] = {make_int(compute(Ir::FloorDivide, x, y)), make_int(compute(Ir::Remainder, x, y))};
      give(make_tuple(parts));
      return true;
    }
    default:
      if (!is_only(sorts, sort::kSmallInt | sort::kFloat) || !record().is_usual()) return false;
      with_number(first, sorts, [&](Node* number) { compute_function(native, first, number); });
      return true;
  }
}

// The method is one of the receiver's native type, so the receiver has that layout.
bool Builder::call_intrinsic_method(const Native& native, Node* self, const Nodes& arguments) {
  size_t count = arguments.size();
  auto has_key = [&](Type& type) {
    return count >= 1 && is_quiet_key(arguments[0], argument_sorts(arguments[0]), type);
  };
  switch (native.intrinsic) {
    case Intrinsic::ListAppend:
      if (count != 1) return false;
      append(self, arguments[0]);
      break;
    case Intrinsic::ListPop:
      if (count == 0) pop_last(self);
      return count == 0;
    case Intrinsic::DictGet: {
      if (count > 2 || !has_key(*types_.dict)) return false;
      Node* place = find_in(self, *types_.dict, arguments[0], false);
      choose(
          !is_zero(place), [&] { give(load(place, member::kDictValue)); },
          [&] { give(count == 2 ? arguments[1] : none()); });
      return true;
    }
    default:
      if (count != 1 || !has_key(*types_.set)) return false;
      native.intrinsic == Intrinsic::SetAdd
          ? add_to_set(self, arguments[0])
          : remove_from_set(self, arguments[0], native.intrinsic == Intrinsic::SetRemove);
  }
  give(none());
  return true;
}

}  // namespace imugi::jit
