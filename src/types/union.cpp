#include "types/union.h"

#include "types/generic_alias.h"
#include "types/set/set.h"

namespace imugi {
namespace {

bool can_join_union(Thread& t, Object& operand) {
  return t.is_none(operand) || is<Type>(operand) || is<GenericAlias>(operand) || is<Union>(operand);
}

Result<Ref<Tuple>> union_members(Thread& t, Object& operand) {
  if (is<Union>(operand)) return retain(operand.as<Union>().arguments);
  return tuple_of(t, t.is_none(operand) ? *t.types.none : operand);
}

Result<bool> is_union_member(Thread& t, Tuple& members, Object& candidate) {
  for (Object* member : members) {
    bool by_value = is<GenericAlias>(*member) && is<GenericAlias>(candidate);
    if (by_value ? TRY(same_or_equal(t, *member, candidate)) : member == &candidate) return true;
  }
  return false;
}

Result<Ref<Str>> union_repr(Thread& t, Union& self) {
  StrBuilder text(t);
  for (Object* member : *self.arguments) {
    if (text.size() > 0) text.append_ascii(" | ");
    if (member == t.types.none) {
      text.append_ascii("None");
    } else {
      TRY(append_type_argument(t, text, *member));
    }
  }
  return text.finish();
}

Result<Ref<Set>> union_as_set(Thread& t, Union& self) {
  return Set::from_iterable(t, *t.types.frozenset, *self.arguments);
}

Result<Hash> union_hash(Thread& t, Union& self) { return hash(t, *TRY(union_as_set(t, self))); }

Result<Ref<>> union_compare(Thread& t, Union& self, Object& other, CompareOp op) {
  if (!is<Union>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  Ref<Set> members = TRY(union_as_set(t, self));
  return compare(t, *members, *TRY(union_as_set(t, other.as<Union>())), op);
}

Result<Ref<>> union_get_attribute(Thread& t, Object& self, Str& name) {
  return name.equals("__module__") ? get_attribute(t, *self.type, name) : generic_get_attribute(t, self, name);
}

Result<Tuple*> union_parameters(Thread& t, Union& self) { return type_parameters(t, *self.arguments, self.parameters); }

Result<Ref<>> union_get_item(Thread& t, Union& self, Object& given) {
  Ref<Tuple> members = TRY(substitute_parameters(t, self, *self.arguments, *TRY(union_parameters(t, self)), given));
  Ref<> result;
  for (Object* member : *members) {
    result = result ? TRY(binary_operation(t, *result, *member, BinaryOp::Or)) : retain(*member);
  }
  if (!result) return t.raise(exc::TypeError, "Cannot take a Union of no types.");
  return result;
}

constexpr Accessor kUnionAccessors[] = {
    member<&Union::arguments>("__args__"),
    getter<union_parameters>("__parameters__"),
};

void union_slots(Slots& s) {
  s.repr = slot<union_repr>;
  s.hash = slot<union_hash>;
  s.compare = slot<union_compare>;
  s.get_attribute = union_get_attribute;
  s.get_item = slot<union_get_item>;
  s[BinaryOp::Or] = make_union;
}

// isinstance() and issubclass() treat a union as the tuple of its members.
Result<bool> union_instance_check(Thread& t, Union& self, Object& instance) {
  return is_instance(t, instance, *self.arguments);
}
Result<bool> union_subclass_check(Thread& t, Union& self, Object& subclass) {
  return is_subclass(t, subclass, *self.arguments);
}

constexpr Method kUnionMethods[] = {
    method<union_instance_check>("__instancecheck__($self, instance, /)"),
    method<union_subclass_check>("__subclasscheck__($self, subclass, /)"),
};

}  // namespace

constinit const TypeSpec Union::spec = {
    .name = "types.UnionType",
    .layout = layout_of<Union>(),
    .slots = union_slots,
    .methods = kUnionMethods,
    .accessors = kUnionAccessors,
    .doc = "A choice of types, such as int | str.",
};

Result<Ref<>> make_union(Thread& t, Object& left, Object& right) {
  if (!can_join_union(t, left) || !can_join_union(t, right)) return t.not_implemented();
  Ref<Tuple> first = TRY(union_members(t, left));
  Ref<Tuple> second = TRY(union_members(t, right));
  Ref<List> members = TRY(List::from_items(t, first->span()));
  for (Object* member : *second) {
    if (!TRY(is_union_member(t, *first, *member))) TRY(members->append(t, retain(*member)));
  }
  if (members->size == first->size) return retain(is<Union>(left) ? left : (*first)[0]);
  auto self = TRY(allocate<Union>(t));
  self->arguments = TRY(Tuple::from_items(t, members->span()));
  return self;
}

}  // namespace imugi
