#include "types/generic_alias.h"

#include "types/sequence.h"
#include "types/union.h"

namespace imugi {
namespace {

// Every other attribute is the origin's.
constexpr std::string_view kOwnAliasAttributes[] = {
    "__class__",       "__origin__",     "__args__",
    "__unpacked__",    "__parameters__", "__typing_unpacked_tuple_args__",
    "__mro_entries__", "__reduce_ex__",  "__reduce__",
    "__copy__",        "__deepcopy__",
};

Result<Ref<GenericAlias>> make_alias(Thread& t, Type& type, Object& origin, Object& arguments, bool starred = false) {
  Ref<Tuple> tuple = is<Tuple>(arguments) ? retain(arguments.as<Tuple>()) : TRY(tuple_of(t, arguments));
  auto self = TRY(allocate<GenericAlias>(t, type));
  self->origin = retain(origin);
  self->arguments = std::move(tuple);
  self->starred = starred;
  return self;
}

Result<Ref<>> construct_alias(Thread& t, Type& type, Object& origin, Object& arguments) {
  return make_alias(t, type, origin, arguments);
}

Result<Ref<Str>> alias_repr(Thread& t, GenericAlias& self) {
  StrBuilder text(t);
  if (self.starred) text.append('*');
  TRY(append_type_argument(t, text, *self.origin));
  text.append_ascii(self.arguments->size == 0 ? "[()" : "[");
  const char* separator = "";
  for (Object* argument : *self.arguments) {
    text.append_ascii(std::exchange(separator, ", "));
    if (argument == t.singletons.ellipsis) {
      text.append_ascii("...");
    } else {
      TRY(append_type_argument(t, text, *argument));
    }
  }
  text.append(']');
  return text.finish();
}

Result<Hash> alias_hash(Thread& t, GenericAlias& self) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  Hash combined = TRY(hash(t, *self.origin));
  combined ^= TRY(hash(t, *self.arguments));
  return combined == -1 ? -2 : combined;
}

Result<Ref<>> alias_call(Thread& t, GenericAlias& self, const Args& args) {
  Ref<> instance = TRY(call_with(t, *self.origin, args));
  bool refused = set_attribute(t, *instance, "__orig_class__", &self).failed();
  if (refused && !t.catch_error(exc::AttributeError) && !t.catch_error(exc::TypeError)) return Failure{};
  return instance;
}

Result<Ref<>> alias_get_attribute(Thread& t, GenericAlias& self, Str& name) {
  for (std::string_view own : kOwnAliasAttributes) {
    if (name.equals(own)) return generic_get_attribute(t, self, name);
  }
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  return get_attribute(t, *self.origin, name);
}

Result<Ref<>> alias_compare(Thread& t, GenericAlias& self, Object& operand, CompareOp op) {
  GenericAlias* other = cast_if<GenericAlias>(operand);
  if (other == nullptr || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  bool equal = self.starred == other->starred && TRY(same_or_equal(t, *self.origin, *other->origin)) &&
               TRY(same_or_equal(t, *self.arguments, *other->arguments));
  return t.boolean(equal == (op == CompareOp::Equal));
}

Result<Tuple*> alias_parameters(Thread& t, GenericAlias& self) {
  return type_parameters(t, *self.arguments, self.parameters);
}

Result<Ref<>> alias_get_item(Thread& t, GenericAlias& self, Object& given) {
  Ref<Tuple> arguments = TRY(substitute_parameters(t, self, *self.arguments, *TRY(alias_parameters(t, self)), given));
  return make_alias(t, t.type(GenericAlias::spec), *self.origin, *arguments, self.starred);
}

// Unpacking an alias yields its starred form, once.
Result<Ref<>> alias_iter(Thread& t, GenericAlias& self) {
  auto starred = TRY(make_alias(t, t.type(GenericAlias::spec), *self.origin, *self.arguments, true));
  return get_iterator(t, *TRY(tuple_of(t, starred)));
}

Result<Ref<Tuple>> alias_mro_entries(Thread& t, GenericAlias& self, Object&) { return tuple_of(t, self.origin); }

template <binding::SignatureText Function>
Result<void> alias_refuse_check(Thread& t, GenericAlias&, Object&) {
  return t.raise(exc::TypeError, "{}() argument 2 cannot be a parameterized generic", std::string_view(Function.text));
}

Result<Ref<Tuple>> alias_reduce(Thread& t, GenericAlias& self) {
  if (!self.starred) return tuple_of(t, self.type, TRY(tuple_of(t, self.origin, self.arguments)));
  // The starred form is the only item of the plain one, and so also its least.
  Ref<Tuple> arguments = TRY(tuple_of(t, TRY(make_generic_alias(t, *self.origin, *self.arguments))));
  return tuple_of(t, TRY(builtin_named(t, "min")), arguments);
}

Result<Ref<>> alias_dir(Thread& t, GenericAlias& self) {
  Ref<List> names = TRY(List::from_iterable(t, *TRY(call(t, *TRY(builtin_named(t, "dir")), self.origin))));
  for (std::string_view own : kOwnAliasAttributes) {
    Ref<Str> name = TRY(Str::from_ascii(t, own));
    if (!TRY(contains_equal(t, *names, *name))) TRY(names->append(t, std::move(name)));
  }
  return names;
}

Tuple* alias_unpacked_arguments(Thread& t, GenericAlias& self) {
  return self.starred && self.origin.get() == t.types.tuple ? self.arguments.get() : nullptr;
}

constexpr Method kAliasMethods[] = {
    method<alias_mro_entries>("__mro_entries__($self, bases, /)"),
    method<alias_refuse_check<"isinstance">>("__instancecheck__($self, instance, /)"),
    method<alias_refuse_check<"issubclass">>("__subclasscheck__($self, subclass, /)"),
    method<alias_reduce>("__reduce__($self, /)"),
    method<alias_dir>("__dir__($self, /)"),
};

constexpr Accessor kAliasAccessors[] = {
    member<&GenericAlias::origin>("__origin__"),
    member<&GenericAlias::arguments>("__args__"),
    member<&GenericAlias::starred>("__unpacked__"),
    getter<alias_parameters>("__parameters__"),
    getter<alias_unpacked_arguments>("__typing_unpacked_tuple_args__"),
};

void alias_slots(Slots& s) {
  s.construct = constructor<construct_alias, "GenericAlias(origin, args, /)">;
  s.repr = slot<alias_repr>;
  s.hash = slot<alias_hash>;
  s.call = slot<alias_call>;
  s.get_attribute = slot<alias_get_attribute>;
  s.compare = slot<alias_compare>;
  s.iter = slot<alias_iter>;
  s.get_item = slot<alias_get_item>;
  s[BinaryOp::Or] = make_union;
}

}  // namespace

constinit const TypeSpec GenericAlias::spec = {
    .name = "types.GenericAlias",
    .flags = type_flag::kBaseType,
    .layout = layout_of<GenericAlias>(),
    .slots = alias_slots,
    .methods = kAliasMethods,
    .accessors = kAliasAccessors,
    .doc = "A class with type arguments, such as list[int].",
};

Result<Ref<>> make_generic_alias(Thread& t, Object& origin, Object& arguments) {
  return make_alias(t, t.type(GenericAlias::spec), origin, arguments);
}

}  // namespace imugi
