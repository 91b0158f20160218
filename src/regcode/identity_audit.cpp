#include "regcode/identity_audit.h"

#include <fmt/core.h>

#include <algorithm>

#include "bytecode/tables.h"
#include "object/characters.h"
#include "object/list.h"
#include "object/number.h"
#include "object/protocols.h"
#include "regcode/instruction.h"

namespace imugi {
namespace {

constexpr int kDeepestComparison = 64;
constexpr int kMostComparedContainers = 10'000;  // Ends the comparison of cycles, and of heavily shared trees.
constexpr Size kMostCopiedItems = 64;

bool is_number(Thread& t, Object& object) {
  return object.type == t.types.integer || object.type == t.types.floating || object.type == t.types.complex;
}

// `==` for the built-in types alone, since a class's __eq__ could do anything.
class PlainEquality {
 public:
  explicit PlainEquality(Thread& t) : t_(t) {}

  Result<bool> of_values(Object& left, Object& right, int depth = 0) {
    if (is_number(t_, left) && is_number(t_, right)) return compare_truth(t_, left, right, CompareOp::Equal);
    if (left.type != right.type) return false;
    switch (left.type->exact_kind) {
      case Kind::Str: return left.as<Str>().equals(right.as<Str>());
      case Kind::Bytes: return &left == &right || left.as<Bytes>().view() == right.as<Bytes>().view();
      case Kind::Tuple:
        if (&left == &right) return true;
        return of_items(left.as<Tuple>().span(), right.as<Tuple>().span(), depth);
      case Kind::List: return of_items(left.as<List>().span(), right.as<List>().span(), depth);
      default: break;
    }
    // Two named tuples can be equal by accident. One instance of a subclass, met twice, is a sentinel or a member.
    if (!is<Tuple>(left) || &left == &right || left.as<Tuple>().size == 0) return false;
    return of_items(left.as<Tuple>().span(), right.as<Tuple>().span(), depth);
  }

 private:
  Result<bool> of_items(std::span<Object* const> left, std::span<Object* const> right, int depth) {
    if (left.size() != right.size() || depth == kDeepestComparison || ++containers_ > kMostComparedContainers)
      return false;
    for (size_t i = 0; i < left.size(); ++i) {
      if (left[i] != right[i] && !TRY(of_values(*left[i], *right[i], depth + 1))) return false;
    }
    return true;
  }

  Thread& t_;
  int containers_ = 0;
};

Result<Ref<>> copy_value(Thread& t, Object& value, Size& items_left) {
  if (value.type == t.types.boolean || t.is_none(value)) return retain(value);
  if (is<Tuple>(value) && items_left > 0) {
    Tuple& items = value.as<Tuple>();
    Ref<Tuple> copy = TRY(Tuple::make(t, std::min(items.size, items_left)));
    items_left -= copy->size;
    for (Size i = 0; i < copy->size; ++i) {
      bool is_cut_here = i + 1 == copy->size && copy->size != items.size;
      copy->init(i, is_cut_here ? retain(*t.singletons.ellipsis) : TRY(copy_value(t, items[i], items_left)));
    }
    return copy;
  }
  switch (value.type->exact_kind) {
    case Kind::Int: {
      Int& number = value.as<Int>();
      Ref<Int> copy = TRY(Int::with_digits(t, number.digit_count()));
      std::copy_n(+number.digits, number.digit_count(), +copy->digits);
      return Int::normalize(t, std::move(copy), number.is_negative());
    }
    case Kind::Float: return Float::make(t, value.as<Float>().value);
    case Kind::Complex: return Complex::make(t, value.as<Complex>().real, value.as<Complex>().imag);
    case Kind::Bytes: return Bytes::make(t, value.as<Bytes>().view());
    case Kind::Str:
      return value.as<Str>().with_characters(
          [&](auto* characters) { return Str::from_characters(t, characters, value.as<Str>().size); });
    default: return retain(*t.singletons.ellipsis);
  }
}

Result<void> remember(Thread& t, IdentityAudit::Operand& operand, Object& value) {
  Size items_left = kMostCopiedItems;
  operand.copy = TRY(copy_value(t, value, items_left));
  operand.origin = origin_of(t, value);
  return {};
}

}  // namespace

IdentityAudit::Sites IdentityAudit::stop() {
  is_on_ = false;
  latest_instruction_ = nullptr;
  watched_.clear();
  return std::exchange(sites_, {});
}

IdentityAudit::Site& IdentityAudit::site_of(Frame& frame) {
  Watched& watched = watched_[frame.ip];
  if (watched.site != nullptr) return *watched.site;
  Code& code = *frame.code;
  bool is_negated = !frame.ip->has(Instruction::kSense);
  Position at = find_position(code.line_table->span(), code.first_line, frame.code_unit());
  Site& site = sites_[fmt::format("{}:{}:{}:{}:{}:{}", lenient_utf8(*code.filename), at.line, at.column, at.end_line,
                                  at.end_column, is_negated)];
  if (!site.code) site = {retain(code), frame.code_unit(), is_negated};
  watched = {retain(code), &site};
  return site;
}

Result<void> IdentityAudit::observe(Thread& t, Frame& frame, Object& left, Object& right) {
  bool is_same_int = &left == &right && left.type == t.types.integer;
  if (!is_on_ || (!is_same_int && !TRY(PlainEquality(t).of_values(left, right)))) return {};
  if (std::exchange(latest_instruction_, frame.ip) != frame.ip) latest_site_ = &site_of(frame);
  Site& site = *latest_site_;
  Outcome& outcome = &left == &right ? site.same : site.different;
  if (outcome.count == 0) [[unlikely]] {
    TRY(remember(t, outcome.left, left));
    if (&left == &right) {
      outcome.right = {retain(outcome.left.copy), outcome.left.origin};
    } else {
      TRY(remember(t, outcome.right, right));
    }
  }
  ++outcome.count;
  return {};
}

Result<void> audit_identity_test(Thread& t, Frame& frame, Object& left, Object& right) {
  return t.state<IdentityAudit>().observe(t, frame, left, right);
}

}  // namespace imugi
