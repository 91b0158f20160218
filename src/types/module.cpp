// The type module.

#include "bind/bind.h"
#include "object/instance.h"

namespace imugi {
namespace {

Result<Ref<>> construct_module(Thread& t, Type& type, const Args&) {
  Ref<Module> module = TRY(allocate<Module>(t, type));
  module->dict = TRY(Dict::make(t));
  return module;
}

Result<void> initialize_module(Thread& t, Module& self, Str& name, Object& doc) {
  if (!self.dict) self.dict = TRY(Dict::make(t));
  TRY(self.dict->set(t, "__name__", retain(name)));
  TRY(self.dict->set(t, "__doc__", retain(doc)));
  for (Literal key : {Literal("__package__"), Literal("__loader__"), Literal("__spec__")})
    TRY(self.dict->set(t, key, t.none()));
  return {};
}

Result<Ref<>> module_repr(Thread& t, Module& self) {
  if (t.interpreter.importlib) return call_method(t, *t.interpreter.importlib, "_module_repr", self);
  // Until something is imported from a file, the only modules are built-in or bare.
  Ref<> name = retain(self.dict ? self.dict->find(t, "__name__") : nullptr);
  return Str::format(t, "<module {}{}>", Repr{name ? *name : t.name("?")}, self.native != nullptr ? " (built-in)" : "");
}

// Through the attribute, which a subclass may have replaced.
Result<Ref<Dict>> module_namespace(Thread& t, Module& self) {
  Ref<> dict = TRY(get_attribute(t, self, "__dict__"));
  if (!is<Dict>(*dict)) return t.raise(exc::TypeError, "<module>.__dict__ is not a dictionary");
  return dict.cast<Dict>();
}

Result<Ref<>> module_dir(Thread& t, Module& self) {
  Ref<Dict> dict = TRY(module_namespace(t, self));
  if (Object* own = dict->find(t, "__dir__")) return call(t, *retain(own));
  return List::from_iterable(t, *dict);
}

Result<Ref<>> module_annotations(Thread& t, Module& self) {
  Ref<Dict> dict = TRY(module_namespace(t, self)), empty = TRY(Dict::make(t));
  return retain(TRY(dict->set_default(t, t.name("__annotations__"), *empty)));
}

Result<void> set_module_annotations(Thread& t, Module& self, Object* value) {
  Ref<Dict> dict = TRY(module_namespace(t, self));
  if (value != nullptr) return dict->set(t, "__annotations__", retain(value));
  if (!TRY(dict->pop(t, t.name("__annotations__")))) return t.raise(exc::AttributeError, "__annotations__");
  return {};
}

constexpr Method kModuleMethods[] = {method<module_dir>("__dir__($self, /)")};
constexpr Accessor kModuleAccessors[] = {member<&Module::dict>("__dict__"),
                                         property<module_annotations, set_module_annotations>("__annotations__")};

}  // namespace

constinit const TypeSpec kModuleSpec = {
    .name = "module",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Module>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_module;
          s.init = initializer<initialize_module, "module(name, doc=None)">;
          s.repr = slot<module_repr>;
          s.get_attribute = get_module_attribute;
        },
    .methods = kModuleMethods,
    .accessors = kModuleAccessors,
    .doc = "module(name, doc=None)\n--\n\nA namespace that `import` fills and shares.",
};

}  // namespace imugi
