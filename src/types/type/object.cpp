// The type `object`.
#include "bind/bind.h"
#include "object/instance.h"
#include "object/jit.h"
#include "types/list/sort.h"
#include "types/type/create.h"
#include "types/type/introspection.h"

namespace imugi {

namespace {

bool has_arguments(const Args& args) { return args.count != 0 || args.keywords != nullptr; }

Failure raise_abstract(Thread& t, Type& type) {
  Ref<List> names = TRY(List::from_iterable(t, *TRY(get_attribute(t, type, "__abstractmethods__"))));
  TRY(sort_list(t, *names, nullptr, false));
  return t.raise(exc::TypeError, "Can't instantiate abstract class {} with abstract method{} {}", type,
                 names->size > 1 ? "s" : "", Text{*TRY(call_method(t, t.name(", "), "join", names))});
}

Result<Ref<Str>> object_repr(Thread& t, Object& self) {
  return Str::format(t, "<{} object at {}>", *TRY(full_type_name(t, *self.type)), static_cast<const void*>(&self));
}

Result<Ref<>> object_str(Thread& t, Object& self) { return self.type->slots.repr(t, self); }

Result<Ref<>> compare_objects(Thread& t, Object& self, Object& other, CompareOp op) {
  if (op == CompareOp::Equal && &self == &other) return t.boolean(true);
  if (op != CompareOp::NotEqual) return t.not_implemented();
  Ref<> equal = TRY(self.type->slots.compare(t, self, other, CompareOp::Equal));
  return t.is_not_implemented(*equal) ? std::move(equal) : t.boolean(!TRY(is_true(t, *equal)));
}

Type& object_class(Thread&, Object& self) { return *self.type; }

Result<void> set_object_class(Thread& t, Object& self, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "can't delete __class__ attribute");
  auto* type = cast_if<Type>(*value);
  if (type == nullptr)
    return t.raise(exc::TypeError, "__class__ must be set to a class, not '{}' object", *value->type);
  TRY(audit(t, "object.__setattr__", self, "__class__", value));
  if (!(type->kind == Kind::Module && is<Module>(self)) && (!type->is_class() || !self.type->is_class())) {
    return t.raise(exc::TypeError, "__class__ assignment only supported for mutable types or ModuleType subclasses");
  }
  TRY(check_same_layout(t, *self.type, *type, "__class__"));
  if (self.type->has(type_flag::kInlineAttributes)) TRY(instance_dict(t, self));  // The new class has another shape.
  if (type->has(type_flag::kInlineAttributes)) note_capacity(*type, 0);
  if (self.type->is_watched) announce_change(*self.type);
  if (type->is_class()) incref(type);
  if (Type* old = std::exchange(self.type, type); old->is_class()) decref(old);
  return {};
}

Ref<> subclass_hook(Thread& t, Type&, Rest) { return t.not_implemented(); }

Result<void> init_subclass(Thread& t, Type& type, const Args& args) {
  if (!has_arguments(args)) return {};
  if (args.keywords != nullptr)
    return t.raise(exc::TypeError, "{}.__init_subclass__() takes no keyword arguments", *type.qualified_name);
  return t.raise(exc::TypeError, "{}.__init_subclass__() takes no arguments ({} given)", *type.qualified_name,
                 args.count);
}

Result<Ref<Str>> object_format(Thread& t, Object& self, Str& spec) {
  if (spec.size != 0) return t.raise(exc::TypeError, "unsupported format string passed to {}.__format__", *self.type);
  return str(t, self);
}

Size object_size(Thread&, Object& self) {
  bool is_counted = self.type->kind != Kind::Other && self.type->layout.item_size != 0;
  return self.type->basic_size + (is_counted ? self.type->layout.item_size * std::abs(self.as<VarObject>().size) : 0);
}

Result<Ref<List>> object_dir(Thread& t, Object& self) {
  Ref<> own = TRY(find_attribute(t, self, "__dict__"));
  Ref<Dict> names = TRY(own && is<Dict>(*own) ? Dict::copy(t, own->as<Dict>()) : Dict::make(t));
  if (Ref<> cls = TRY(find_attribute(t, self, "__class__"))) TRY(collect_class_names(t, *names, *cls));
  return List::from_iterable(t, *names);
}

constexpr Method kObjectMethods[] = {
    method<reduce_for_protocol>("__reduce_ex__($self, protocol, /)",
                                "Say how this pickle protocol can rebuild the object."),
    method<default_reduce>("__reduce__($self, /)", "Say how pickle and copy can rebuild the object."),
    method<default_state>("__getstate__($self, /)", "Return the attributes that pickle and copy keep."),
    class_method<subclass_hook>("__subclasshook__($type, /, *args)",
                                "Let an abstract class answer issubclass(), or return NotImplemented."),
    class_method<init_subclass>("__init_subclass__($type, /)", "Hear of a new subclass. This one does nothing."),
    method<object_format>("__format__($self, format_spec, /)",
                          "Return str(self); only an empty specification is allowed."),
    method<object_size>("__sizeof__($self, /)", "Return the bytes that the object itself takes."),
    method<object_dir>("__dir__($self, /)", "List the names of the attributes."),
};

constexpr Accessor kObjectAccessors[] = {property<object_class, set_object_class>("__class__")};

}  // namespace

// Arguments are an error here unless the class has overridden just the other one of __new__ and __init__.
Result<Ref<>> construct_object(Thread& t, Type& type, const Args& args) {
  if (has_arguments(args)) {
    if (type.slots.construct != construct_object)
      return t.raise(exc::TypeError, "object.__new__() takes exactly one argument (the type to instantiate)");
    if (type.slots.init == init_object) return t.raise(exc::TypeError, "{}() takes no arguments", type);
  }
  if (type.has(type_flag::kAbstract)) return raise_abstract(t, type);
  return adopt(TRY(allocate_instance(t, type, 0)));
}

Result<void> init_object(Thread& t, Object& self, const Args& args) {
  if (!has_arguments(args)) return {};
  bool overrides_init = self.type->slots.init != init_object;
  if (!overrides_init && self.type->slots.construct != construct_object) return {};
  return t.raise(exc::TypeError, "{}.__init__() takes exactly one argument (the instance to initialize)",
                 overrides_init ? "object" : self.type->name());
}

constinit const TypeSpec kObjectSpec = {
    .name = "object",
    .flags = type_flag::kBaseType,
    .slots =
        [](Slots& s) {
          s.construct = construct_object;
          s.init = init_object;
          s.repr = slot<object_repr>;
          s.str = object_str;
          s.hash = identity_hash;
          s.compare = compare_objects;
          s.get_attribute = generic_get_attribute;
          s.set_attribute = generic_set_attribute;
        },
    .methods = kObjectMethods,
    .accessors = kObjectAccessors,
    .doc = "object()\n--\n\nThe root of every class. Its own instances have no attributes and cannot be given any.",
};

}  // namespace imugi
