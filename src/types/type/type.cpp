// The type `type`: calling a class, and its attributes and methods.
#include "bind/bind.h"
#include "object/exception.h"
#include "object/instance.h"
#include "object/type_doc.h"
#include "object/type_setup.h"
#include "types/dict/proxy.h"
#include "types/type/create.h"
#include "types/type/introspection.h"
#include "types/type/slot_dispatch.h"
#include "types/union.h"

namespace imugi {

namespace {

Result<Ref<>> call_type(Thread& t, Type& type, const Args& args) {
  if (&type == t.types.type) {
    if (args.count == 1 && args.keywords == nullptr) return retain(args[0].type);
    if (args.count == 1) return t.raise(exc::TypeError, "type() takes no keyword arguments");
    if (args.count != 3) return t.raise(exc::TypeError, "type() takes 1 or 3 arguments");
  }
  if (type.slots.construct == nullptr) return t.raise(exc::TypeError, "cannot create '{}' instances", type);
  Ref<> instance = TRY(type.slots.construct(t, type, args));
  bool needs_init = instance->type->slots.init != init_object || instance->type->slots.construct == construct_object;
  if (needs_init && instance->type->is_subtype_of(type)) TRY(instance->type->slots.init(t, *instance, args));
  return instance;
}

Result<void> init_type(Thread& t, Object&, const Args& args) {
  if (args.count == 1 && args.keywords != nullptr)
    return t.raise(exc::TypeError, "type.__init__() takes no keyword arguments");
  if (args.count != 1 && args.count != 3) return t.raise(exc::TypeError, "type.__init__() takes 1 or 3 arguments");
  return {};
}

Result<void> check_mutable(Thread& t, Type& type, Piece name) {
  if (!type.has(type_flag::kImmutable)) return {};
  return t.raise(exc::TypeError, "cannot set '{}' attribute of immutable type '{}'", name, type);
}

Result<void> check_settable(Thread& t, Type& type, const char* name, Object* value) {
  TRY(check_mutable(t, type, name));
  if (value == nullptr)
    return t.raise(exc::TypeError, "cannot delete '{}' attribute of immutable type '{}'", name, type);
  return audit(t, "object.__setattr__", type, name, value);
}

// Caches borrow from the dict, so they must be void before the old value can die.
Result<void> store_in_class(Thread& t, Type& type, Str& name, Object* value) {
  Dict& dict = type.dict(t);
  Ref<> old = retain(dict.find(t, name));
  if (value != nullptr) {
    TRY(dict.set(t, name, retain(value)));
  } else if (!TRY(dict.pop(t, name))) {
    return t.raise(exc::AttributeError, "type object '{}' has no attribute '{}'", type, name);
  }
  type.modified(&name);
  update_slots_for(t, type, name);
  return {};
}

Result<void> set_type_attribute(Thread& t, Type& type, Str& given_name, Object* value) {
  TRY(check_mutable(t, type, given_name));
  Ref<Str> name = Str::intern(t, TRY(Str::copy_as(t, *t.types.str, given_name)));
  Object* descriptor = type.type->lookup(t, *name);
  if (descriptor != nullptr && descriptor->type->slots.descriptor_set != nullptr) {
    return descriptor->type->slots.descriptor_set(t, *retain(descriptor), type, value);
  }
  return store_in_class(t, type, *name, value);
}

Result<Ref<Str>> type_repr(Thread& t, Type& type) {
  return Str::format(t, "<class '{}'>", *TRY(full_type_name(t, type)));
}

Str& type_name(Thread&, Type& type) { return *type.name_object; }
Str& type_qualified_name(Thread&, Type& type) { return *type.qualified_name; }
Tuple& type_bases(Thread&, Type& type) { return *type.bases; }

Result<void> set_type_name(Thread& t, Type& type, Object* value) {
  TRY(check_settable(t, type, "__name__", value));
  if (!is<Str>(*value))
    return t.raise(exc::TypeError, "can only assign string to {}.__name__, not '{}'", type, *value->type);
  TRY(check_type_name(t, value->as<Str>()));
  type.name_object = retain(value->as<Str>());
  return {};
}

Result<void> set_type_qualified_name(Thread& t, Type& type, Object* value) {
  TRY(check_settable(t, type, "__qualname__", value));
  if (!is<Str>(*value))
    return t.raise(exc::TypeError, "can only assign string to {}.__qualname__, not '{}'", type, *value->type);
  type.qualified_name = retain(value->as<Str>());
  return {};
}

Result<void> set_type_bases(Thread& t, Type& type, Object* value) {
  TRY(check_settable(t, type, "__bases__", value));
  return set_bases(t, type, value);
}

template <binding::SignatureText Name>
Result<void> set_class_entry(Thread& t, Type& type, Object* value) {
  TRY(check_settable(t, type, Name.text, value));
  return store_in_class(t, type, t.name(Literal::from_table(Name.text)), value);
}

Result<Ref<>> type_module(Thread& t, Type& type) {
  if (!type.is_class()) {
    size_t dot = type.name().rfind('.');
    return Str::make_interned(t, dot == std::string_view::npos ? "builtins" : type.name().substr(0, dot));
  }
  if (Object* module = type.dict(t).find(t, "__module__")) return retain(module);
  return t.raise(exc::AttributeError, "__module__");
}

Result<Ref<>> type_doc(Thread& t, Type& type) {
  if (!type.is_class()) return native_type_doc(t, *type.spec);
  Object* doc = type.dict(t).find(t, "__doc__");
  return doc != nullptr ? bind_descriptor(t, *doc, nullptr, type) : t.none();
}

Result<Ref<>> type_signature(Thread& t, Type& type) {
  Ref<> own = type.is_class() ? retain(type.dict(t).find(t, "__doc__")) : nullptr;
  std::string_view doc = own && is<Str>(*own) ? TRY(own->as<Str>().utf8(t)) : "";
  if (!type.is_class() && type.spec->doc != nullptr) doc = type.spec->doc;
  std::string_view signature = split_doc(type.name(), doc).signature;
  return signature.empty() ? t.none() : to_object(t, signature);
}

// For an entry that an accessor of the same name stands for.
Result<void> store_behind_accessor(Thread& t, Type& type, Literal name, Object* value) {
  if (value == nullptr && type.dict(t).find(t, name) == nullptr) return t.raise_with(exc::AttributeError, t.name(name));
  return store_in_class(t, type, t.name(name), value);
}

Result<Ref<>> abstract_methods(Thread& t, Type& type) {
  if (Object* methods = type.is_class() ? type.dict(t).find(t, "__abstractmethods__") : nullptr) return retain(methods);
  return t.raise(exc::AttributeError, "__abstractmethods__");
}

Result<void> set_abstract_methods(Thread& t, Type& type, Object* value) {
  TRY(check_mutable(t, type, "__abstractmethods__"));
  bool is_abstract = value != nullptr && TRY(is_true(t, *value));
  TRY(store_behind_accessor(t, type, "__abstractmethods__", value));
  type.flags = (type.flags & ~type_flag::kAbstract) | (is_abstract ? type_flag::kAbstract : 0);
  return {};
}

Result<Ref<>> type_annotations(Thread& t, Type& type) {
  if (!type.is_class())
    return t.raise(exc::AttributeError, "type object '{}' has no attribute '__annotations__'", type);
  if (Object* found = type.dict(t).find(t, "__annotations__")) return bind_descriptor(t, *found, nullptr, type);
  Ref<Dict> annotations = TRY(Dict::make(t));
  TRY(store_in_class(t, type, t.name("__annotations__"), annotations.get()));
  return annotations;
}

Result<void> set_type_annotations(Thread& t, Type& type, Object* value) {
  TRY(check_mutable(t, type, "__annotations__"));
  return store_behind_accessor(t, type, "__annotations__", value);
}

Result<Ref<>> type_dict(Thread& t, Type& type) { return make_mapping_proxy(t, type.dict(t)); }

uint32_t item_size(Thread&, Type& type) { return type.kind == Kind::Str ? 0 : type.layout.item_size; }
int32_t dict_offset(Thread&, Type& type) { return type.has(type_flag::kInlineAttributes) ? -1 : type.dict_offset; }

uint32_t basic_size(Thread&, Type& type) { return type.kind == Kind::Int ? sizeof(VarObject) : type.basic_size; }

uint32_t type_flags(Thread&, Type& type) {
  constexpr uint32_t kKindBits[] = {0,        1U << 24, 0, 0,        1U << 28, 1U << 27, 1U << 26,
                                    1U << 25, 1U << 29, 0, 1U << 31, 1U << 30, 0,        0};
  return (type.flags & ~(type_flag::kForeignMro | type_flag::kExposedDict)) | kKindBits[static_cast<int>(type.kind)];
}

Result<Ref<List>> type_subclasses(Thread& t, Type& type) {
  Ref<List> list = TRY(List::make(t, type.subclass_count));
  for (Type* subclass : std::span(type.subclasses, type.subclass_count)) {
    if (subclass->refcount > 0 && subclass->mro) list->append_reserved(retain(subclass));
  }
  return list;
}

Result<Ref<Dict>> prepare(Thread& t, Type&, const Args&) { return Dict::make(t); }
Result<bool> instance_check(Thread& t, Type& type, Object& instance) { return is_real_instance(t, instance, type); }
Result<bool> subclass_check(Thread& t, Type& type, Object& derived) { return is_real_subclass(t, derived, type); }
size_t type_size(Thread&, Type& type) { return sizeof(Type) + (type.shape != nullptr ? sizeof(Shape) : 0); }

Result<Ref<List>> type_dir(Thread& t, Type& type) {
  Ref<Dict> names = TRY(Dict::make(t));
  TRY(collect_class_names(t, *names, type));
  return List::from_iterable(t, *names);
}

constexpr Method kTypeMethods[] = {
    method<linearize>("mro($self, /)", "Work out the order in which classes are searched for attributes."),
    method<type_subclasses>("__subclasses__($self, /)", "List the living classes that have this one as a base."),
    class_method<prepare>("__prepare__($type, /, *args, **kwargs)"),
    method<instance_check>("__instancecheck__($self, instance, /)"),
    method<subclass_check>("__subclasscheck__($self, subclass, /)"),
    method<type_dir>("__dir__($self, /)"),
    method<type_size>("__sizeof__($self, /)"),
};

constexpr Accessor kTypeAccessors[] = {
    property<type_name, set_type_name>("__name__"),
    property<type_qualified_name, set_type_qualified_name>("__qualname__"),
    property<type_bases, set_type_bases>("__bases__"),
    property<type_module, set_class_entry<"__module__">>("__module__"),
    property<type_doc, set_class_entry<"__doc__">>("__doc__"),
    property<abstract_methods, set_abstract_methods>("__abstractmethods__"),
    property<type_annotations, set_type_annotations>("__annotations__"),
    getter<type_dict>("__dict__"),
    getter<type_signature>("__text_signature__"),
    getter<basic_size>("__basicsize__"),
    getter<item_size>("__itemsize__"),
    getter<type_flags>("__flags__"),
    getter<dict_offset>("__dictoffset__"),
    member<&Type::weak_offset>("__weakrefoffset__"),
    member<&Type::base>("__base__"),
    member<&Type::mro>("__mro__"),
};

constexpr Layout type_layout() {
  Layout layout = layout_of<Type>();
  layout.dict_offset = offsetof(Type, attributes);
  return layout;
}

}  // namespace

Result<Ref<Str>> full_type_name(Thread& t, Type& type) {
  Object* module = type.is_class() ? type.dict(t).find(t, "__module__") : nullptr;
  if (module == nullptr || !is<Str>(*module) || module->as<Str>().equals("builtins")) return Str::make(t, type.name());
  return Str::format(t, "{}.{}", module->as<Str>(), *type.qualified_name);
}

Result<void> collect_class_names(Thread& t, Dict& names, Object& cls) {
  Recursion level(t);
  TRY(level.check());
  if (Ref<> dict = TRY(find_attribute(t, cls, "__dict__"))) TRY(names.merge(t, *dict));
  Ref<> bases = TRY(find_attribute(t, cls, "__bases__"));
  if (!bases) return {};
  Ref<Tuple> parents = TRY(Tuple::from_iterable(t, *bases));
  for (Object* base : *parents) TRY(collect_class_names(t, names, *base));
  return {};
}

constinit const TypeSpec kTypeSpec = {
    .name = "type",
    .flags = type_flag::kBaseType,
    .layout = type_layout(),
    .slots =
        [](Slots& s) {
          s.construct = construct_class;
          s.init = init_type;
          s.call = slot<call_type>;
          s.repr = slot<type_repr>;
          s.get_attribute = get_type_attribute;
          s.set_attribute = slot<set_type_attribute>;
          s[BinaryOp::Or] = make_union;
        },
    .methods = kTypeMethods,
    .accessors = kTypeAccessors,
    .doc = "type(object) gives the object's type; type(name, bases, dict, **keywords) makes a class.",
};

}  // namespace imugi
