// Taking numbers out of their boxes.
#include "jit/build/builder.h"
#include "object/number.h"

namespace imugi::jit {

// What is known, or else what has been `seen`.
uint8_t Builder::sorts_of(Node* value, uint8_t seen) {
  value = current(value);
  if (Object* object = value->object()) return sort_of(t_, *object);
  Type* type = type_of(value);
  if (type == nullptr) return seen != 0 && record().trusts_types() ? seen : sort::kOther;
  if (type != types_.integer) return sort_of(t_, *type);
  if (known_number(value) != nullptr) return sort::kDigit | (seen & sort::kWord);
  if (!record().trusts_types()) return sort::kHuge;
  return (seen & sort::kInt) != 0 ? seen & sort::kInt : sort::kDigit;
}

// An int's or a float's value, or a character's code point. Null unless it is at hand.
Node* Builder::known_number(Node* value) {
  if (is_unboxed(value)) return field(value, field::kNumber);
  const Fact* known = state_.find({value, nullptr, 0, Ir::Unbox, 0});
  return known != nullptr ? known->result : nullptr;
}

// The type is int or float.
Node* Builder::unbox(Node* value, Type& type, uint8_t sorts) {
  value = current(value);
  Rep rep = &type == types_.integer ? Rep::Word : Rep::Real;
  if (Object* object = value->object()) {
    if (object->type != &type) abandon(Reason::WrongType);
    if (rep == Rep::Real) return real_constant(object->as<Float>().value);
    if (std::optional<int64_t> number = object->as<Int>().to_int64()) return word(*number);
    abandon(Reason::WrongType);
  }
  Type* known_type = type_of(value);
  if (known_type != nullptr && known_type != &type) abandon(Reason::WrongType);
  if (Node* number = known_number(value)) {
    if (number->rep != rep) abandon(Reason::WrongType);
    return number;
  }
  if (value->is(Ir::Virtual) && field(value, field::kNumber)->rep != rep) value = real(value);
  Node* number = value->is(Ir::Virtual)
                     ? emit(Ir::Unbox, rep, {field(value, field::kBox), field(value, field::kNumber)})
                     : emit(Ir::Unbox, rep, {value});
  number->flags = (known_type == nullptr ? Node::kChecksType : 0) | ((sorts & sort::kWord) != 0 ? Node::kOftenLong : 0);
  if (known_type == nullptr || rep == Rep::Word) may_exit(number, Reason::WrongType);
  know_number(value, number);
  if (known_type != nullptr) return number;
  // Later steps count on the check, even if none uses the number.
  number->flags |= Node::kMustStay;
  know_type(value->is(Ir::Virtual) ? field(value, field::kBox) : value, type);
  if (value->is(Ir::Virtual)) know_type(value, type);
  return number;
}

Node* Builder::to_word(Node* value, uint8_t sorts) {
  if (sorts != sort::kBool) return unbox(value, *types_.integer, sorts);
  guard_type(value, *types_.boolean);
  return truth_word(truth_of_bool(current(value)));
}

Node* Builder::to_real(Node* number) {
  return number->rep == Rep::Real ? number : compute(Ir::ToReal, Rep::Real, number);
}

// Whether its magnitude is below 2**bits.
Test Builder::has_bits(Node* number, int bits) {
  int64_t largest = (int64_t{1} << bits) - 1;
  if (number->low >= -largest && number->high <= largest) return always(true);
  return {Condition::BelowEqual, compute(Ir::Add, number, word(largest)), word(2 * largest)};
}

// Each sort of number gets a path of its own. Any other sort goes to the general case.
void Builder::with_number(Node* value, uint8_t sorts, const WithNode& use) {
  value = current(value);
  if (Type* known = type_of(value))
    sorts = known == types_.integer ? (sorts & sort::kWord) | sort::kDigit : sort_of(t_, *known);
  auto take = [&](uint8_t kind) {
    use(kind == sort::kFloat ? unbox(value, *types_.floating) : to_word(value, sorts & kind));
  };
  const std::pair<uint8_t, Type*> kinds[] = {
      {sort::kFloat, types_.floating}, {sort::kSmallInt, types_.integer}, {sort::kBool, types_.boolean}};
  uint8_t left = sorts;
  for (auto [kind, type] : kinds) {
    if ((left & kind) == 0) continue;
    if ((left &= ~kind) == 0) return take(kind);
    if (value->is(Ir::Virtual)) {
      fork(is_null(field(value, field::kBox)), [&] { use(field(value, field::kNumber)); });
      value = real(value);
    }
    fork(has_type(value, *type), [&, kind = kind, type = type] {
      know_type(value, *type);
      take(kind);
    });
  }
  general();
}

}  // namespace imugi::jit
