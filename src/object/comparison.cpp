// Truth, hashing, rich comparison, isinstance() and issubclass().
#include "base/hash.h"
#include "object/dict.h"
#include "object/protocols.h"

namespace imugi {

namespace {

constexpr const char* kComparisonSymbols[] = {"<", "<=", "==", "!=", ">", ">="};
constexpr CompareOp kMirrored[] = {CompareOp::Greater,  CompareOp::GreaterEqual, CompareOp::Equal,
                                   CompareOp::NotEqual, CompareOp::Less,         CompareOp::LessEqual};

Result<Ref<>> compare_by_default(Thread& t, Object& left, Object& right, CompareOp op) {
  if (op == CompareOp::Equal || op == CompareOp::NotEqual)
    return t.boolean((&left == &right) == (op == CompareOp::Equal));
  return t.raise(exc::TypeError, "'{}' not supported between instances of '{}' and '{}'",
                 kComparisonSymbols[static_cast<int>(op)], *left.type, *right.type);
}

// Anything with a tuple of __bases__ may pose as a class.
Result<Ref<Tuple>> posed_bases(Thread& t, Object& object) {
  Ref<> bases = TRY(find_attribute(t, object, "__bases__"));
  if (!bases || !is<Tuple>(*bases)) return nullptr;
  return bases.cast<Tuple>();
}

Result<bool> poses_as_subclass(Thread& t, Object& derived, Object& cls) {
  if (&derived == &cls) return true;
  Ref<Tuple> bases = TRY(posed_bases(t, derived));
  if (!bases) return false;
  Recursion level(t);
  TRY(level.check(" in __issubclass__"));
  for (Object* base : *bases) {
    TRY(t.charge());
    if (TRY(poses_as_subclass(t, *base, cls))) return true;
  }
  return false;
}

using ClassTest = Result<bool> (*)(Thread&, Object&, Object&);

// The part that isinstance() and issubclass() share: tuples of classes, and a metaclass's own answer.
Result<bool> test_against(Thread& t, Object& subject, Object& classes, ClassTest each, ClassTest real, Literal hook,
                          const char* where) {
  Recursion level(t);
  TRY(level.check(where));
  if (auto* options = cast_if<Tuple>(classes)) {
    for (Object* option : *options) {
      if (is<Tuple>(*option)) TRY(t.charge());  // Shared tuples can make a tree of any size.
      if (TRY(each(t, subject, *option))) return true;
    }
    return false;
  }
  Ref<> check = TRY(find_special(t, classes, hook));
  if (!check) return real(t, subject, classes);
  return is_true(t, *TRY(call(t, *check, subject)));
}

}  // namespace

Result<bool> is_true_slowly(Thread& t, Object& object) {
  if (t.is_none(object)) return false;
  switch (object.type->exact_kind) {
    case Kind::Int:
    case Kind::Str:
    case Kind::Bytes:
    case Kind::Tuple:
    case Kind::List:
    case Kind::Dict: return object.as<VarObject>().size != 0;
    default: break;
  }
  const Slots& slots = object.type->slots;
  if (slots.truth != nullptr) return slots.truth(t, object);
  return slots.length == nullptr || TRY(slots.length(t, object)) != 0;
}

Result<Hash> refuse_hash(Thread& t, Object& object) {
  return t.raise(exc::TypeError, "unhashable type: '{}'", *object.type);
}

Result<Hash> identity_hash(Thread& t, Object& object) { return hash_pointer(&object); }

Result<Ref<>> compare(Thread& t, Object& left, Object& right, CompareOp op) {
  Recursion level(t);
  TRY(level.check(" in comparison"));
  CompareOp mirrored = kMirrored[static_cast<int>(op)];
  bool right_goes_first = left.type != right.type && right.type->inherits_from(*left.type);
  for (bool ask_right : {right_goes_first, !right_goes_first}) {
    Ref<> answer = TRY(ask_right ? right.type->slots.compare(t, right, left, mirrored)
                                 : left.type->slots.compare(t, left, right, op));
    if (!t.is_not_implemented(*answer)) return answer;
  }
  return compare_by_default(t, left, right, op);
}

Result<Ref<>> compare_reflected(Thread& t, Object& left, Object& right, CompareOp op) {
  Ref<> answer = TRY(right.type->slots.compare(t, right, left, kMirrored[static_cast<int>(op)]));
  if (!t.is_not_implemented(*answer)) return answer;
  return compare_by_default(t, left, right, op);
}

Result<bool> compare_truth(Thread& t, Object& left, Object& right, CompareOp op) {
  if (left.type == right.type) {
    if (left.type == t.types.str) {
      if (op == CompareOp::Equal) return left.as<Str>().equals(right.as<Str>());
      if (op == CompareOp::NotEqual) return !left.as<Str>().equals(right.as<Str>());
      return satisfies(left.as<Str>().compare(right.as<Str>()), 0, op);
    }
    if (left.type == t.types.integer && left.as<Int>().is_word() && right.as<Int>().is_word()) {
      return satisfies(left.as<Int>().word_value(), right.as<Int>().word_value(), op);
    }
    if (left.type == t.types.floating) return satisfies(left.as<Float>().value, right.as<Float>().value, op);
  }
  return is_true(t, *TRY(compare(t, left, right, op)));
}

Result<bool> is_real_instance(Thread& t, Object& object, Object& cls) {
  if (auto* type = cast_if<Type>(cls)) {
    if (object.type->is_subtype_of(*type)) return true;
    if (object.type->known_shortcuts(t).has_own_class) return false;
    Ref<> claimed = TRY(find_attribute(t, object, "__class__"));
    return claimed && claimed.get() != object.type && is<Type>(*claimed) && claimed->as<Type>().is_subtype_of(*type);
  }
  if (!TRY(posed_bases(t, cls)))
    return t.raise(exc::TypeError, "isinstance() arg 2 must be a type, a tuple of types, or a union");
  Ref<> claimed = TRY(find_attribute(t, object, "__class__"));
  return claimed && TRY(poses_as_subclass(t, *claimed, cls));
}

Result<bool> is_real_subclass(Thread& t, Object& derived, Object& cls) {
  if (is<Type>(cls) && is<Type>(derived)) return derived.as<Type>().is_subtype_of(cls.as<Type>());
  if (!TRY(posed_bases(t, derived))) return t.raise(exc::TypeError, "issubclass() arg 1 must be a class");
  if (!TRY(posed_bases(t, cls)))
    return t.raise(exc::TypeError, "issubclass() arg 2 must be a class, a tuple of classes, or a union");
  return poses_as_subclass(t, derived, cls);
}

Result<bool> is_instance(Thread& t, Object& object, Object& classes) {
  if (object.type == &classes) return true;
  if (classes.type == t.types.type) return is_real_instance(t, object, classes);
  return test_against(t, object, classes, is_instance, is_real_instance, "__instancecheck__", " in __instancecheck__");
}

Result<bool> is_subclass(Thread& t, Object& derived, Object& classes) {
  if (classes.type == t.types.type) return &derived == &classes || TRY(is_real_subclass(t, derived, classes));
  return test_against(t, derived, classes, is_subclass, is_real_subclass, "__subclasscheck__", " in __subclasscheck__");
}

}  // namespace imugi
