// classmethod and staticmethod.

#include "bind/bind.h"
#include "object/code.h"
#include "object/jit.h"
#include "object/type_setup.h"
#include "types/descriptors/property.h"

namespace imugi {
namespace {

const char* wrapper_kind(MethodWrapper& self) {
  return self.type->extends(kClassMethodSpec) ? "classmethod" : "staticmethod";
}

Result<void> initialize_method_wrapper(Thread& t, MethodWrapper& self, Object& callable) {
  announce_change(self);
  self.callable = retain(callable);
  for (Literal name : {Literal("__module__"), Literal("__name__"), Literal("__qualname__"), Literal("__doc__"),
                       Literal("__annotations__")}) {
    if (Ref<> value = TRY(find_attribute(t, callable, name))) TRY(set_attribute(t, self, name, value.get()));
  }
  return {};
}

Result<Ref<>> wrapped_callable(Thread& t, MethodWrapper& self) {
  if (!self.callable) return t.raise(exc::RuntimeError, "uninitialized {} object", wrapper_kind(self));
  return retain(self.callable);
}

Result<Ref<>> bind_class_method(Thread& t, MethodWrapper& self, Object* instance, Object* owner) {
  Ref<> callable = TRY(wrapped_callable(t, self));
  if (owner == nullptr) owner = instance->type;
  auto get = callable->type->slots.descriptor_get;
  if (get == nullptr || callable->type == t.types.function) return BoundMethod::make(t, *callable, *owner);
  Recursion level(t);
  TRY(level.check());
  return get(t, *callable, owner, owner);
}

Result<Ref<>> bind_static_method(Thread& t, MethodWrapper& self, Object*, Object*) { return wrapped_callable(t, self); }
Result<Ref<>> call_static_method(Thread& t, MethodWrapper& self, const Args& args) {
  return call_with(t, *TRY(wrapped_callable(t, self)), args);
}
Result<bool> method_wrapper_is_abstract(Thread& t, MethodWrapper& self) {
  return is_abstract_method(t, self.callable.get());
}

Result<Ref<Str>> method_wrapper_repr(Thread& t, MethodWrapper& self) {
  if (!self.callable) return Str::format(t, "<{}(<NULL>)>", wrapper_kind(self));
  return Str::format(t, "<{}({})>", wrapper_kind(self), Repr{*retain(self.callable)});
}

constexpr Accessor kMethodWrapperAccessors[] = {
    member<&MethodWrapper::callable>("__func__"), member<&MethodWrapper::callable>("__wrapped__"),
    getter<method_wrapper_is_abstract>("__isabstractmethod__"), kDictAccessor};

}  // namespace

constinit const TypeSpec kClassMethodSpec = {
    .name = "classmethod",
    .flags = type_flag::kBaseType,
    .layout = layout_of<MethodWrapper>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<MethodWrapper>;
          s.init = initializer<initialize_method_wrapper, "classmethod(function, /)">;
          s.descriptor_get = slot<bind_class_method>;
          s.repr = slot<method_wrapper_repr>;
        },
    .accessors = kMethodWrapperAccessors,
    .doc =
        "classmethod(function) -> method\n\nMakes a method take the class, rather than an instance, as its first "
        "argument.",
};

constinit const TypeSpec kStaticMethodSpec = {
    .name = "staticmethod",
    .flags = type_flag::kBaseType,
    .layout = layout_of<MethodWrapper>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<MethodWrapper>;
          s.init = initializer<initialize_method_wrapper, "staticmethod(function, /)">;
          s.descriptor_get = slot<bind_static_method>;
          s.call = slot<call_static_method>;
          s.repr = slot<method_wrapper_repr>;
        },
    .accessors = kMethodWrapperAccessors,
    .doc = "staticmethod(function) -> method\n\nMakes a method take no implicit first argument.",
};

}  // namespace imugi
