// _operator: the operators as functions.

#include "bind/bind.h"
#include "modules/operator/getters.h"

namespace imugi {
namespace {

template <BinaryOp kOp>
Result<Ref<>> apply_binary(Thread& t, Object& a, Object& b) {
  return binary_operation(t, a, b, kOp);
}

template <CompareOp kOp>
Result<Ref<>> apply_comparison(Thread& t, Object& a, Object& b) {
  return compare(t, a, b, kOp);
}

template <UnaryOp kOp>
Result<Ref<>> apply_unary(Thread& t, Object& a) {
  return unary_operation(t, a, kOp);
}

template <bool kExpected>
bool has_truth(Thread&, bool value) {
  return value == kExpected;
}

template <bool kExpected>
bool has_identity(Thread&, Object& a, Object& b) {
  return (&a == &b) == kExpected;
}

template <BinaryOp kOp>
Result<Ref<>> concatenate(Thread& t, Object& a, Object& b) {
  const Slots& slots = a.type->slots;
  if (kOp == BinaryOp::InplaceAdd && slots.inplace_concat != nullptr) return slots.inplace_concat(t, a, b);
  if (slots.concat != nullptr) return slots.concat(t, a, b);
  if (is_sequence(a) && is_sequence(b)) return binary_operation(t, a, b, kOp);
  return t.raise(exc::TypeError, "'{}' object can't be concatenated", *a.type);
}

Result<Ref<Int>> exact_index(Thread& t, Object& a) { return Int::exact(t, *TRY(to_index(t, a))); }
Result<void> assign_item(Thread& t, Object& a, Object& key, Object& value) { return set_item(t, a, key, &value); }
Result<void> delete_item(Thread& t, Object& a, Object& key) { return set_item(t, a, key, nullptr); }

template <bool kCounts>
Result<Size> search_iterable(Thread& t, Object& iterable, Object& wanted) {
  if (!is_iterable(iterable)) return t.raise(exc::TypeError, "argument of type '{}' is not iterable", *iterable.type);
  Ref<> iterator = TRY(get_iterator(t, iterable));
  Size count = 0;
  for (Size index = 0; Ref<> item = TRY(next_item(t, *iterator)); ++index) {
    if (!TRY(same_or_equal(t, *item, wanted))) continue;
    if (!kCounts) return index;
    ++count;
  }
  if (!kCounts) return t.raise(exc::ValueError, "sequence.index(x): x not in sequence");
  return count;
}

Result<Ref<>> call_first(Thread& t, const Args& args) {
  TRY(check_argument_count(t, "call", args.count, 1, kMaxSize));
  return call_with(t, args[0], args.without_first());
}

// Takes a time that depends only on the size of `b`.
bool equal_in_constant_time(std::string_view a, std::string_view b) {
  volatile int difference = a.size() != b.size();
  if (difference != 0) a = b;
  for (size_t i = 0; i < b.size(); ++i) difference = difference | (a[i] ^ b[i]);
  return difference == 0;
}

Result<bool> compare_digests(Thread& t, Object& a, Object& b) {
  if (is<Str>(a) && is<Str>(b)) {
    if (a.as<Str>().is_ascii && b.as<Str>().is_ascii)
      return equal_in_constant_time(a.as<Str>().ascii(), b.as<Str>().ascii());
    return t.raise(exc::TypeError, "comparing strings with non-ASCII characters is not supported");
  }
  if (!has_buffer(a) && !has_buffer(b)) {
    return t.raise(exc::TypeError, "unsupported operand types(s) or combination of types: '{}' and '{}'", *a.type,
                   *b.type);
  }
  Buffer left = TRY(get_buffer(t, a)), right = TRY(get_buffer(t, b));
  return equal_in_constant_time(left.view(), right.view());
}

constexpr Method kOperatorFunctions[] = {
    function<apply_binary<BinaryOp::Add>>("add($module, a, b, /)"),
    function<apply_binary<BinaryOp::Subtract>>("sub($module, a, b, /)"),
    function<apply_binary<BinaryOp::Multiply>>("mul($module, a, b, /)"),
    function<apply_binary<BinaryOp::MatrixMultiply>>("matmul($module, a, b, /)"),
    function<apply_binary<BinaryOp::FloorDivide>>("floordiv($module, a, b, /)"),
    function<apply_binary<BinaryOp::TrueDivide>>("truediv($module, a, b, /)"),
    function<apply_binary<BinaryOp::Remainder>>("mod($module, a, b, /)"),
    function<apply_binary<BinaryOp::Power>>("pow($module, a, b, /)"),
    function<apply_binary<BinaryOp::LeftShift>>("lshift($module, a, b, /)"),
    function<apply_binary<BinaryOp::RightShift>>("rshift($module, a, b, /)"),
    function<apply_binary<BinaryOp::And>>("and_($module, a, b, /)"),
    function<apply_binary<BinaryOp::Or>>("or_($module, a, b, /)"),
    function<apply_binary<BinaryOp::Xor>>("xor($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceAdd>>("iadd($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceSubtract>>("isub($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceMultiply>>("imul($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceMatrixMultiply>>("imatmul($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceFloorDivide>>("ifloordiv($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceTrueDivide>>("itruediv($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceRemainder>>("imod($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplacePower>>("ipow($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceLeftShift>>("ilshift($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceRightShift>>("irshift($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceAnd>>("iand($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceOr>>("ior($module, a, b, /)"),
    function<apply_binary<BinaryOp::InplaceXor>>("ixor($module, a, b, /)"),
    function<apply_comparison<CompareOp::Less>>("lt($module, a, b, /)"),
    function<apply_comparison<CompareOp::LessEqual>>("le($module, a, b, /)"),
    function<apply_comparison<CompareOp::Equal>>("eq($module, a, b, /)"),
    function<apply_comparison<CompareOp::NotEqual>>("ne($module, a, b, /)"),
    function<apply_comparison<CompareOp::Greater>>("gt($module, a, b, /)"),
    function<apply_comparison<CompareOp::GreaterEqual>>("ge($module, a, b, /)"),
    function<apply_unary<UnaryOp::Negative>>("neg($module, a, /)"),
    function<apply_unary<UnaryOp::Positive>>("pos($module, a, /)"),
    function<apply_unary<UnaryOp::Absolute>>("abs($module, a, /)"),
    function<apply_unary<UnaryOp::Invert>>("inv($module, a, /)"),
    function<apply_unary<UnaryOp::Invert>>("invert($module, a, /)"),
    function<has_truth<true>>("truth($module, a, /)"),
    function<has_truth<false>>("not_($module, a, /)"),
    function<has_identity<true>>("is_($module, a, b, /)"),
    function<has_identity<false>>("is_not($module, a, b, /)"),
    function<exact_index>("index($module, a, /)"),
    function<concatenate<BinaryOp::Add>>("concat($module, a, b, /)"),
    function<concatenate<BinaryOp::InplaceAdd>>("iconcat($module, a, b, /)"),
    function<contains>("contains($module, a, b, /)"),
    function<search_iterable<true>>("countOf($module, a, b, /)"),
    function<search_iterable<false>>("indexOf($module, a, b, /)"),
    function<get_item>("getitem($module, a, b, /)"),
    function<assign_item>("setitem($module, a, b, c, /)"),
    function<delete_item>("delitem($module, a, b, /)"),
    function<length_hint>("length_hint($module, obj, default=0, /)"),
    function<call_first>("call($module, obj, /, *args, **kwargs)"),
    function<compare_digests>("_compare_digest($module, a, b, /)"),
};

Result<void> set_up_operator(Thread& t, Module& module) {
  return module.add_types(t, {&kItemGetterSpec, &kAttributeGetterSpec, &kMethodCallerSpec});
}

}  // namespace

extern constinit const ModuleSpec kOperatorModule = {"_operator", kOperatorFunctions, set_up_operator,
                                                     "Python's operators as functions."};

}  // namespace imugi
