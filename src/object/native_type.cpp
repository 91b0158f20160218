// Making a Type from a TypeSpec. Its dict is filled only when something first looks in it.
#include <cstring>

#include "object/convert.h"
#include "object/dict.h"
#include "object/interpreter.h"
#include "object/lifetime.h"
#include "object/native_function.h"
#include "object/protocols.h"
#include "object/type_doc.h"
#include "object/type_setup.h"

namespace imugi {

namespace {

void inherit_slots(Slots& slots, const Slots& base) {
  auto* words = reinterpret_cast<void**>(&slots);
  const auto* base_words = reinterpret_cast<void* const*>(&base);
  for (size_t i = 0; i < sizeof(Slots) / sizeof(void*); ++i) {
    if (words[i] == nullptr) words[i] = base_words[i];
  }
}

Result<void> fill_native_dict(Thread& t, Type& type, Dict& dict) {
  const TypeSpec& spec = *type.spec;
  TRY(t.interpreter.hooks.add_slot_wrappers(t, type, dict));
  for (const Method& method : spec.methods) {
    Ref<Str> name = TRY(Str::make_interned(t, method.name()));
    TRY(dict.set(t, *name, TRY(make_method_attribute(t, type, method, *name))));
  }
  for (const Accessor& accessor : spec.accessors) {
    Ref<Str> name = TRY(Str::make_interned(t, accessor.name));
    Type& kind = accessor.is_member ? *t.types.member_descriptor : *t.types.accessor_descriptor;
    Ref<Descriptor> descriptor = TRY(Descriptor::make(t, kind, type, *name));
    descriptor->accessor = &accessor;
    TRY(dict.set(t, *name, std::move(descriptor)));
  }
  TRY(dict.set_default(t, t.name("__doc__"), *TRY(native_type_doc(t, spec))));
  if (spec.populate != nullptr) TRY(spec.populate(t, type, dict));
  return {};
}

Result<void> name_and_link(Thread& t, Type& type) {
  std::string_view name = type.spec->name;
  type.name_object = TRY(Str::make_interned(t, name.substr(name.rfind('.') + 1)));
  type.qualified_name = retain(type.name_object);
  Type* base = type.base.get();
  type.bases = TRY(base != nullptr ? tuple_of(t, *base) : tuple_of(t));
  type.mro = TRY(Tuple::make(t, base != nullptr ? base->mro->size + 1 : 1));
  type.mro->init(0, retain(type));
  for (Size i = 1; i < type.mro->size; ++i) type.mro->init(i, retain((*base->mro)[i - 1]));
  Collector::untrack(*type.bases);
  Collector::untrack(*type.mro);
  return base != nullptr ? add_subclass(t, *base, type) : Result<void>();
}

}  // namespace

Slots own_slots(const TypeSpec& spec) {
  Slots slots{};
  if (spec.slots != nullptr) spec.slots(slots);
  if (slots.compare != nullptr && slots.hash == nullptr) slots.hash = refuse_hash;
  return slots;
}

Type& lay_out_native_type(Thread& t, const TypeSpec& spec) {
  const TypeSpec* object_spec = t.interpreter.hooks.core_specs[0];
  Type* base = &spec == object_spec ? nullptr : &t.type(spec.base != nullptr ? *spec.base : *object_spec);
  void* block = t.heap.allocate(sizeof(CollectorLinks) + sizeof(Type), Heap::Use::Object);
  if (block == nullptr) abort_for_lack_of_memory();
  Type& type = *new ((new (block) CollectorLinks())->object()) Type();
  type.refcount = 1;
  type.type = t.types.type;
  type.interpreter = &t.interpreter;
  type.spec = type.native_spec = &spec;
  type.base = retain(base);
  type.layout = spec.layout.size != 0 ? spec.layout : base != nullptr ? base->layout : Layout{.size = sizeof(Object)};
  type.kind = type.layout.kind;
  type.basic_size = type.layout.size;
  type.dict_offset = type.layout.dict_offset;
  type.weak_offset = type.layout.weak_offset;
  type.flags = spec.flags | type_flag::kImmutable | type_flag::kReady;
  if (type.layout.traverse != nullptr) {
    type.flags |= type_flag::kCollected;
    type.prefix_size = sizeof(CollectorLinks);
  }
  type.slots = own_slots(spec);
  if (base != nullptr) {
    if (base->kind != type.kind) type.exact_kind = type.kind;
    type.flags |= base->flags & (type_flag::kSequence | type_flag::kMapping | type_flag::kMatchSelf);
    if (type.slots.construct == nullptr && base->spec == object_spec) type.flags |= type_flag::kNoInstances;
    inherit_slots(type.slots, base->slots);
    if (type.has(type_flag::kNoInstances)) type.slots.construct = nullptr;
  }
  bool has_shortcut = type.layout.destroy != nullptr && (type.kind == Kind::Other || type.exact_kind == type.kind);
  bool is_simple = type.has(type_flag::kCollected) && type.slots.finalize == nullptr;
  type.destroy = has_shortcut ? type.layout.destroy : is_simple ? destroy_native_container : destroy_instance;
  t.statics.insert(&spec, &type);
  return type;
}

void name_native_type(Thread& t, Type& type) {
  if (name_and_link(t, type).failed()) abort_for_lack_of_memory();
}

Type& Thread::make_type(const TypeSpec& spec) {
  Heap::Unlimited unlimited(heap);
  Type& type = lay_out_native_type(*this, spec);
  name_native_type(*this, type);
  return type;
}

Type& Thread::type(exc id) {
  Type*& known = interpreter.exception_types[static_cast<size_t>(id)];
  if (known == nullptr) known = &type(interpreter.hooks.exception_spec(id));
  return *known;
}

Dict& Type::dict(Thread& t) {
  if (attributes) return *attributes;
  Heap::Unlimited unlimited(t.heap);
  attributes = Dict::make(t).or_null();
  if (!attributes || fill_native_dict(t, *this, *attributes).failed()) abort_for_lack_of_memory();
  if (spec->populate != nullptr) modified();  // It may have looked into the half-filled dict.
  return *attributes;
}

Result<Ref<>> make_method_attribute(Thread& t, Type& owner, const Method& method, Str& name) {
  if (method.binding == Method::Binding::Static || method.binding == Method::Binding::Function) {
    auto wrapper = TRY(allocate<MethodWrapper>(t, *t.types.static_method));
    wrapper->callable = TRY(NativeFunction::make(t, method, &owner));
    return wrapper;
  }
  Type& kind = method.binding == Method::Binding::Class ? *t.types.class_method_descriptor : *t.types.method_descriptor;
  Ref<Descriptor> descriptor = TRY(Descriptor::make(t, kind, owner, name));
  descriptor->method = &method;
  return descriptor;
}

Result<Ref<Descriptor>> Descriptor::make(Thread& t, Type& kind, Type& owner, Str& name) {
  auto descriptor = TRY(allocate<Descriptor>(t, kind));
  descriptor->owner = retain(owner);
  descriptor->name = retain(name);
  if (!owner.is_class()) Collector::untrack(*descriptor);  // It lasts as long as the interpreter.
  return descriptor;
}

Result<Ref<NativeFunction>> NativeFunction::make(Thread& t, const Method& method, Object* self, Object* module) {
  auto function = TRY(allocate<NativeFunction>(t, *t.types.native_function));
  function->method = &method;
  function->self = retain(self);
  function->module = retain(module);
  return function;
}

}  // namespace imugi
