// The type method: a callable together with its first argument.

#include "base/hash.h"
#include "object/code.h"
#include "types/sequence.h"

namespace imugi {
namespace {

Result<Ref<BoundMethod>> make_bound_method(Thread& t, Type&, Object& function, Object& self) {
  if (!is_callable(function)) return t.raise(exc::TypeError, "first argument must be callable");
  if (t.is_none(self)) return t.raise(exc::TypeError, "instance must not be None");
  return BoundMethod::make(t, function, self);
}

Result<Ref<>> call_bound_method(Thread& t, BoundMethod& method, const Args& args) {
  return call_with_self(t, *method.function, *method.self, args);
}

// Whatever the method lacks, its function may have.
Result<Ref<>> bound_method_attribute(Thread& t, BoundMethod& method, Str& name) {
  if (Ref<> own = TRY(generic_find_attribute(t, method, name))) return own;
  Recursion level(t);
  TRY(level.check());
  return get_attribute(t, *method.function, name);
}

Result<Ref<>> bound_method_compare(Thread& t, BoundMethod& method, Object& other, CompareOp op) {
  if ((op != CompareOp::Equal && op != CompareOp::NotEqual) || !is<BoundMethod>(other)) return t.not_implemented();
  auto& right = other.as<BoundMethod>();
  bool equal = TRY(same_or_equal(t, *method.function, *right.function)) && method.self.get() == right.self.get();
  return t.boolean(equal == (op == CompareOp::Equal));
}

Result<Hash> bound_method_hash(Thread& t, BoundMethod& method) {
  Recursion level(t);
  TRY(level.check());
  return finish_hash(hash_pointer(method.self.get()) ^ TRY(hash(t, *method.function)));
}

Result<Ref<Str>> bound_method_repr(Thread& t, BoundMethod& method) {
  Ref<> name = TRY(find_attribute(t, *method.function, "__qualname__"));
  if (!name) name = TRY(find_attribute(t, *method.function, "__name__"));
  return Str::format(t, "<bound method {} of {}>", name && is<Str>(*name) ? name->as<Str>() : t.name("?"),
                     Repr{*method.self});
}

Result<Ref<>> bound_method_doc(Thread& t, BoundMethod& method) {
  Recursion level(t);
  TRY(level.check());
  return get_attribute(t, *method.function, "__doc__");
}

Result<Ref<Tuple>> reduce_bound_method(Thread& t, BoundMethod& method) {
  Ref<> name = TRY(get_attribute(t, *method.function, "__name__")), getter = TRY(builtin_named(t, "getattr"));
  return tuple_of(t, getter, TRY(tuple_of(t, method.self, name)));
}

constexpr Method kBoundMethodMethods[] = {method<reduce_bound_method>("__reduce__($self, /)")};
constexpr Accessor kBoundMethodAccessors[] = {member<&BoundMethod::function>("__func__"),
                                              member<&BoundMethod::self>("__self__"),
                                              getter<bound_method_doc>("__doc__")};

}  // namespace

constinit const TypeSpec kBoundMethodSpec = {
    .name = "method",
    .layout = layout_of<BoundMethod>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_bound_method, "method(function, instance, /)">;
          s.call = slot<call_bound_method>;
          s.get_attribute = slot<bound_method_attribute>;
          s.compare = slot<bound_method_compare>;
          s.hash = slot<bound_method_hash>;
          s.repr = slot<bound_method_repr>;
        },
    .methods = kBoundMethodMethods,
    .accessors = kBoundMethodAccessors,
    .doc = "method(function, instance, /)\n--\n\nA function bound to its first argument.",
};

}  // namespace imugi
