// Getting and setting attributes: the descriptor protocol, for instances, types and modules.
#include "object/exception.h"
#include "object/instance.h"
#include "object/jit.h"
#include "object/module.h"
#include "object/protocols.h"

namespace imugi {

namespace {

bool is_data_descriptor(const Object& found) {
  return found.type->slots.descriptor_set != nullptr && found.type->slots.descriptor_get != nullptr;
}

Maybe find_type_attribute(Thread& t, Type& type, Str& name) {
  Ref<Type> metatype = retain(type.type);
  Ref<> from_metatype = retain(metatype->lookup(t, name));
  if (from_metatype && is_data_descriptor(*from_metatype)) return bind_descriptor(t, *from_metatype, &type, *metatype);
  if (Object* found = type.lookup(t, name)) return bind_descriptor(t, *found, nullptr, type);
  if (from_metatype) return bind_descriptor(t, *from_metatype, &type, *metatype);
  return nullptr;
}

Maybe suppress_attribute_error(Thread& t, Maybe result) {
  if (result.failed() && t.catch_error(exc::AttributeError)) return nullptr;
  return result;
}

Result<bool> is_importing_submodule(Thread& t, Module& module, Str& name) {
  Ref<> spec = retain(module.dict->find(t, "__spec__"));
  Ref<> pending = spec ? TRY(find_attribute(t, *spec, "_uninitialized_submodules")) : nullptr;
  return pending && TRY(contains(t, *pending, name));
}

Failure raise_no_module_attribute(Thread& t, Module& module, Str& name) {
  Ref<> module_name = retain(module.dict ? module.dict->find(t, "__name__") : nullptr);
  if (!module_name || !is<Str>(*module_name)) return t.raise(exc::AttributeError, "module has no attribute '{}'", name);
  if (is_initializing(t, module)) {
    return t.raise(exc::AttributeError,
                   "partially initialized module '{}' has no attribute '{}' (most likely due to a circular import)",
                   module_name->as<Str>(), name);
  }
  if (TRY(is_importing_submodule(t, module, name))) {
    return t.raise(exc::AttributeError,
                   "cannot access submodule '{}' of module '{}' (most likely due to a circular import)", name,
                   module_name->as<Str>());
  }
  return t.raise(exc::AttributeError, "module '{}' has no attribute '{}'", module_name->as<Str>(), name);
}

}  // namespace

Result<Ref<>> bind_descriptor(Thread& t, Object& found, Object* instance, Type& owner) {
  auto get = found.type->slots.descriptor_get;
  if (get == nullptr) return retain(found);
  return get(t, *retain(found), instance, &owner);
}

Failure raise_no_attribute(Thread& t, Object& object, Str& name) {
  return t.raise(exc::AttributeError, "'{}' object has no attribute '{}'", *object.type, name);
}

Maybe generic_find_attribute(Thread& t, Object& object, Str& name) {
  auto [found, inline_index] = object.type->find(t, name);
  if (found != nullptr && is_data_descriptor(*found)) return bind_descriptor(t, *found, &object, *object.type);
  Ref<> from_type = retain(found);
  if (Object* own = own_attribute(t, object, name, inline_index)) return retain(own);
  if (from_type) return bind_descriptor(t, *from_type, &object, *object.type);
  return nullptr;
}

Result<Ref<>> generic_get_attribute(Thread& t, Object& object, Str& name) {
  if (Ref<> value = TRY(generic_find_attribute(t, object, name))) return value;
  return raise_no_attribute(t, object, name);
}

Result<Ref<>> get_type_attribute(Thread& t, Object& type, Str& name) {
  if (Ref<> value = TRY(find_type_attribute(t, type.as<Type>(), name))) return value;
  return t.raise(exc::AttributeError, "type object '{}' has no attribute '{}'", type.as<Type>(), name);
}

Result<Ref<>> get_module_attribute(Thread& t, Object& object, Str& name) {
  if (Ref<> value = TRY(suppress_attribute_error(t, generic_find_attribute(t, object, name)))) return value;
  auto& module = object.as<Module>();
  if (Object* fallback = module.dict ? module.dict->find(t, "__getattr__") : nullptr)
    return call(t, *retain(fallback), name);
  return raise_no_module_attribute(t, module, name);
}

Result<Ref<>> get_attribute(Thread& t, Object& object, Literal name) { return get_attribute(t, object, t.name(name)); }

Maybe find_attribute(Thread& t, Object& object, Str& name) {
  auto get = object.type->slots.get_attribute;
  if (get == generic_get_attribute) return suppress_attribute_error(t, generic_find_attribute(t, object, name));
  if (get == get_type_attribute) return suppress_attribute_error(t, find_type_attribute(t, object.as<Type>(), name));
  if (get == get_module_attribute && object.as<Module>().dict &&
      object.as<Module>().dict->find(t, "__getattr__") == nullptr) {
    return suppress_attribute_error(t, generic_find_attribute(t, object, name));
  }
  return suppress_attribute_error(t, get(t, object, name));
}

Maybe find_attribute(Thread& t, Object& object, Literal name) { return find_attribute(t, object, t.name(name)); }

Maybe find_special(Thread& t, Object& object, Literal name) {
  Object* found = object.type->lookup(t, name);
  if (found == nullptr) return nullptr;
  return bind_descriptor(t, *found, &object, *object.type);
}

Result<FoundMethod> find_method(Thread& t, Object& object, Str& name) {
  if (object.type->slots.get_attribute == generic_get_attribute) {
    auto [found, inline_index] = object.type->find(t, name);
    if (found != nullptr && found->type->has(type_flag::kMethodLike)) {
      Ref<> method = retain(found);
      if (Object* own = own_attribute(t, object, name, inline_index)) return FoundMethod{retain(own), false};
      return FoundMethod{std::move(method), true};
    }
  }
  Ref<> attribute = TRY(get_attribute(t, object, name));
  return FoundMethod{std::move(attribute), false};
}

Result<void> generic_set_attribute(Thread& t, Object& object, Str& name, Object* value) {
  Ref<Type> type = retain(object.type);
  auto [found, inline_index] = type->find(t, name);
  if (found != nullptr && found->type->slots.descriptor_set != nullptr) {
    return found->type->slots.descriptor_set(t, *retain(found), object, value);
  }
  if (!has_instance_dict(*type)) {
    if (found == nullptr) return raise_no_attribute(t, object, name);
    return t.raise(exc::AttributeError, "'{}' object attribute '{}' is read-only", *type, name);
  }
  if (TRY(set_own_attribute(t, object, name, inline_index, value))) return {};
  if (is<Type>(object))
    return t.raise(exc::AttributeError, "type object '{}' has no attribute '{}'", object.as<Type>(), name);
  return raise_no_attribute(t, object, name);
}

Result<void> set_attribute(Thread& t, Object& object, Str& name, Object* value) {
  if (name.is_interned) return object.type->slots.set_attribute(t, object, name, value);
  return object.type->slots.set_attribute(t, object, *Str::intern(t, retain(name)), value);
}

Result<void> set_attribute(Thread& t, Object& object, Literal name, Object* value) {
  return set_attribute(t, object, t.name(name), value);
}

uintptr_t reveal_address(Thread& t, Object& object) {
  bool is_box = is_exact<Float>(object) ||
                (is_exact<Int>(object) && object.as<Int>().is_word() && !Int::is_cached(object.as<Int>().word_value()));
  if (is_box && !std::exchange(t.interpreter.number_address_revealed, true)) {
    for (Thread* thread = t.interpreter.threads; thread != nullptr; thread = thread->next_thread)
      thread->reusable_refcount = 0;
  }
  if (is_box && t.interpreter.jit) t.interpreter.jit->number_revealed(t);
  return reinterpret_cast<uintptr_t>(&object);
}

}  // namespace imugi
