// The objects that expose native code: built-in functions, and the descriptors in a native type's dict.

#include "base/hash.h"
#include "object/instance.h"
#include "types/sequence.h"

namespace imugi {
namespace {

// The row's parameters, as inspect.signature() reads them.
Result<Ref<>> text_signature(Thread& t, const Method& row) {
  std::string_view text = row.signature;
  text.remove_prefix(row.name().size());
  if (text.empty() || text.ends_with("])")) return t.none();
  StrBuilder out(t);
  for (size_t mark = 0; (mark = text.find("=?")) != text.npos; text.remove_prefix(mark + 2)) {
    out.append(text.substr(0, mark));
    out.append_ascii(text[mark + 2] == ',' || text[mark + 2] == ')' ? "=<unrepresentable>" : "=");
  }
  out.append(text);
  return out.finish();
}

Result<Ref<>> row_doc(Thread& t, const Method* row) {
  return row != nullptr && row->doc != nullptr ? to_object(t, row->doc) : t.none();
}

Result<Ref<Str>> qualified_in(Thread& t, Type& owner, std::string_view name) {
  Ref<> owner_name = TRY(get_attribute(t, owner, "__qualname__"));
  if (!is<Str>(*owner_name)) return t.raise(exc::TypeError, "<method>.__class__.__qualname__ is not a unicode object");
  return Str::format(t, "{}.{}", owner_name->as<Str>(), name);
}

Result<Ref<Tuple>> reduce_to_getattr(Thread& t, Object& owner, std::string_view name) {
  Ref<> getter = TRY(builtin_named(t, "getattr"));
  return tuple_of(t, getter, TRY(tuple_of(t, owner, name)));
}

// --- builtin_function_or_method ---

bool is_module_level(NativeFunction& function) { return !function.self || is<Module>(*function.self); }

Result<Ref<>> call_native_function(Thread& t, NativeFunction& function, const Args& args) {
  Recursion level(t);
  TRY(level.check(" while calling a Python object"));
  return invoke(t, *function.method, function.self.get(), args);
}

Result<Ref<Str>> native_function_repr(Thread& t, NativeFunction& function) {
  if (is_module_level(function)) return Str::format(t, "<built-in function {}>", function.method->name());
  return Str::format(t, "<built-in method {} of {} object at {}>", function.method->name(), *function.self->type,
                     static_cast<const void*>(function.self.get()));
}

Result<Ref<>> native_function_compare(Thread& t, NativeFunction& function, Object& other, CompareOp op) {
  if ((op != CompareOp::Equal && op != CompareOp::NotEqual) || !is<NativeFunction>(other)) return t.not_implemented();
  auto& right = other.as<NativeFunction>();
  return t.boolean((function.method == right.method && function.self.get() == right.self.get()) ==
                   (op == CompareOp::Equal));
}

Hash native_function_hash(Thread&, NativeFunction& function) {
  return finish_hash(hash_pointer(function.self.get()) ^ hash_pointer(function.method));
}

Result<Ref<Str>> native_function_name(Thread& t, NativeFunction& function) {
  return Str::make(t, function.method->name());
}
Result<Ref<>> native_function_doc(Thread& t, NativeFunction& function) { return row_doc(t, function.method); }
Result<Ref<>> native_function_signature(Thread& t, NativeFunction& function) {
  return text_signature(t, *function.method);
}

Object* native_function_self(Thread&, NativeFunction& function) {
  bool is_static = function.method->binding == Method::Binding::Static && function.method->name() != "__new__";
  return is_static ? nullptr : function.self.get();
}

Result<Ref<Str>> native_function_qualified_name(Thread& t, NativeFunction& function) {
  if (is_module_level(function)) return native_function_name(t, function);
  return qualified_in(t, is<Type>(*function.self) ? function.self->as<Type>() : *function.self->type,
                      function.method->name());
}

Result<Ref<>> reduce_native_function(Thread& t, NativeFunction& function) {
  if (is_module_level(function)) return native_function_name(t, function);
  return reduce_to_getattr(t, *function.self, function.method->name());
}

constexpr Method kNativeFunctionMethods[] = {method<reduce_native_function>("__reduce__($self, /)")};
constexpr Accessor kNativeFunctionAccessors[] = {
    writable_member<&NativeFunction::module>("__module__"),
    getter<native_function_doc>("__doc__"),
    getter<native_function_name>("__name__"),
    getter<native_function_qualified_name>("__qualname__"),
    getter<native_function_self>("__self__"),
    getter<native_function_signature>("__text_signature__"),
};

// --- Descriptors ---

Result<void> check_applies(Thread& t, Descriptor& self, Object& instance) {
  if (instance.type->is_subtype_of(*self.owner)) return {};
  return t.raise(exc::TypeError, "descriptor '{}' for '{}' objects doesn't apply to a '{}' object", *self.name,
                 *self.owner, *instance.type);
}

Result<Ref<>> bind_method_descriptor(Thread& t, Descriptor& self, Object* instance, Object*) {
  if (instance == nullptr) return retain(self);
  TRY(check_applies(t, self, *instance));
  return NativeFunction::make(t, *self.method, instance);
}

Result<Ref<>> call_method_descriptor(Thread& t, Descriptor& self, const Args& args) {
  if (args.count == 0)
    return t.raise(exc::TypeError, "unbound method {}.{}() needs an argument", *self.owner->qualified_name, *self.name);
  TRY(check_applies(t, self, args[0]));
  Recursion level(t);
  TRY(level.check(" while calling a Python object"));
  return invoke(t, *self.method, &args[0], args.without_first());
}

Result<Ref<>> bind_class_method_descriptor(Thread& t, Descriptor& self, Object* instance, Object* owner) {
  if (owner == nullptr) owner = instance->type;
  if (!is<Type>(*owner)) {
    return t.raise(exc::TypeError, "descriptor '{}' for type '{}' needs a type, not a '{}' as arg 2", *self.name,
                   *self.owner, *owner->type);
  }
  if (!owner->as<Type>().is_subtype_of(*self.owner)) {
    return t.raise(exc::TypeError, "descriptor '{}' requires a subtype of '{}' but received '{}'", *self.name,
                   *self.owner, owner->as<Type>());
  }
  return NativeFunction::make(t, *self.method, owner);
}

Result<Ref<>> call_class_method_descriptor(Thread& t, Descriptor& self, const Args& args) {
  if (args.count == 0)
    return t.raise(exc::TypeError, "descriptor '{}' of '{}' object needs an argument", *self.name, *self.owner);
  return call_with(t, *TRY(bind_class_method_descriptor(t, self, nullptr, &args[0])), args.without_first());
}

Result<Ref<>> get_through_descriptor(Thread& t, Descriptor& self, Object* instance, Object*) {
  if (instance == nullptr) return retain(self);
  TRY(check_applies(t, self, *instance));
  if (self.accessor != nullptr) return self.accessor->get(t, *instance);
  if (Object* value = pointer_at(*instance, self.offset)) return retain(value);
  return raise_no_attribute(t, *instance, *self.name);
}

Result<void> set_through_descriptor(Thread& t, Descriptor& self, Object& instance, Object* value) {
  TRY(check_applies(t, self, instance));
  if (self.accessor == nullptr) {
    Object*& member = pointer_at(instance, self.offset);
    if (value == nullptr && member == nullptr) return t.raise_with(exc::AttributeError, *self.name);
    Ref<> old = adopt(std::exchange(member, retain(value).release()));
    return {};
  }
  if (self.accessor->set != nullptr) return self.accessor->set(t, instance, value);
  if (self.accessor->is_member) return t.raise(exc::AttributeError, "readonly attribute");
  return t.raise(exc::AttributeError, "attribute '{}' of '{}' objects is not writable", *self.name, *self.owner);
}

Result<Ref<Str>> descriptor_repr(Thread& t, Descriptor& self) {
  const char* kind = self.method != nullptr                   ? "method"
                     : self.type == t.types.member_descriptor ? "member"
                                                              : "attribute";
  return Str::format(t, "<{} '{}' of '{}' objects>", kind, *self.name, *self.owner);
}

Result<Ref<>> descriptor_signature(Thread& t, Descriptor& self) { return text_signature(t, *self.method); }
Result<Ref<Str>> descriptor_qualified_name(Thread& t, Descriptor& self) {
  return qualified_in(t, *self.owner, TRY(self.name->utf8(t)));
}
Result<Ref<Tuple>> reduce_descriptor(Thread& t, Descriptor& self) {
  return reduce_to_getattr(t, *self.owner, TRY(self.name->utf8(t)));
}

Result<Ref<>> descriptor_doc(Thread& t, Descriptor& self) { return row_doc(t, self.method); }

constexpr Method kDescriptorMethods[] = {method<reduce_descriptor>("__reduce__($self, /)")};
constexpr Accessor kDataDescriptorAccessors[] = {
    member<&Descriptor::owner>("__objclass__"), member<&Descriptor::name>("__name__"),
    getter<descriptor_doc>("__doc__"), getter<descriptor_qualified_name>("__qualname__")};
constexpr Accessor kMethodDescriptorAccessors[] = {kDataDescriptorAccessors[0], kDataDescriptorAccessors[1],
                                                   kDataDescriptorAccessors[2], kDataDescriptorAccessors[3],
                                                   getter<descriptor_signature>("__text_signature__")};

void data_descriptor_slots(Slots& s) {
  s.repr = slot<descriptor_repr>;
  s.descriptor_get = slot<get_through_descriptor>;
  s.descriptor_set = slot<set_through_descriptor>;
}

}  // namespace

constinit const TypeSpec kNativeFunctionSpec = {
    .name = "builtin_function_or_method",
    .layout = layout_of<NativeFunction>(),
    .slots =
        [](Slots& s) {
          s.call = slot<call_native_function>;
          s.repr = slot<native_function_repr>;
          s.compare = slot<native_function_compare>;
          s.hash = slot<native_function_hash>;
        },
    .methods = kNativeFunctionMethods,
    .accessors = kNativeFunctionAccessors,
};

constinit const TypeSpec kMethodDescriptorSpec = {
    .name = "method_descriptor",
    .flags = type_flag::kMethodLike,
    .layout = layout_of<Descriptor>(),
    .slots =
        [](Slots& s) {
          s.repr = slot<descriptor_repr>;
          s.call = slot<call_method_descriptor>;
          s.descriptor_get = slot<bind_method_descriptor>;
        },
    .methods = kDescriptorMethods,
    .accessors = kMethodDescriptorAccessors,
};

constinit const TypeSpec kClassMethodDescriptorSpec = {
    .name = "classmethod_descriptor",
    .layout = layout_of<Descriptor>(),
    .slots =
        [](Slots& s) {
          s.repr = slot<descriptor_repr>;
          s.call = slot<call_class_method_descriptor>;
          s.descriptor_get = slot<bind_class_method_descriptor>;
        },
    .accessors = kMethodDescriptorAccessors,
};

constinit const TypeSpec kAccessorDescriptorSpec = {
    .name = "getset_descriptor",
    .layout = layout_of<Descriptor>(),
    .slots = data_descriptor_slots,
    .accessors = kDataDescriptorAccessors,
};

constinit const TypeSpec kMemberDescriptorSpec = {
    .name = "member_descriptor",
    .layout = layout_of<Descriptor>(),
    .slots = data_descriptor_slots,
    .methods = kDescriptorMethods,
    .accessors = kDataDescriptorAccessors,
};

}  // namespace imugi
