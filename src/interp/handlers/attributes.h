// Attributes and methods. caches.cpp says what each cache holds.
#pragma once

#include "interp/caches.h"
#include "interp/general.h"
#include "interp/machine.h"
#include "object/module.h"
#include "object/native_function.h"
#include "object/type_setup.h"
#include "types/descriptors/property.h"
#include "types/exceptions/exceptions.h"

namespace imugi {

// These declare `owner` and `cache`.
#define GUARD_TYPE()                  \
  Object* owner = m.a();              \
  InlineCache& cache = m.ip->cache(); \
  GUARD(owner->type->version == cache.version)
#define GUARD_MODULE()                                                 \
  Object* owner = m.a();                                               \
  InlineCache& cache = m.ip->cache();                                  \
  GUARD(owner->type == m.t.types.module && owner->as<Module>().dict && \
        owner->as<Module>().dict->version == cache.version)
#define GUARD_CLASS()                 \
  Object* owner = m.a();              \
  InlineCache& cache = m.ip->cache(); \
  GUARD(owner->type->version == cache.second_version && owner->as<Type>().version == cache.version)

// What the interpreter's table knows of the site's name for this type, or null.
IMUGI_INLINE const Interpreter::CachedAttribute* known_attribute(auto& m, Type& type) {
  auto* name = static_cast<Str*>(m.ip->cache().object);
  auto& known = attribute_cache_entry(m.t.interpreter, type.version, name);
  return LIKELY(known.version == type.version && known.name == name) ? &known : nullptr;
}

IMUGI_INLINE Object* inline_value(InlineAttributes& attributes, size_t index) {
  return LIKELY(index < attributes.capacity) ? attributes.value(index) : nullptr;
}

// The entry of the instance's dict where the site last found its name, if the name is still there.
IMUGI_INLINE DictEntry* remembered_entry(Object& owner, InlineCache& cache) {
  Dict* dict = existing_dict(owner);
  if (dict == nullptr || cache.second_version >= dict->entry_limit()) return nullptr;
  DictEntry& entry = dict->entry(cache.second_version);
  return entry.key == cache.object ? &entry : nullptr;
}

IMUGI_INLINE bool is_still_inline(Object& owner, InlineCache& cache) {
  return cache.offset == 0 || InlineAttributes::at(owner, cache.offset).capacity != 0;
}

// False proves nothing.
IMUGI_INLINE bool has_no_own(auto& m, Object& owner) {
  Dict* dict = existing_dict(owner);
  return dict == nullptr || dict->table == nullptr || (dict->table->only_strings && !dict->find(m.t, m.name()));
}

// --- LoadAttr ---

// `found` is borrowed, perhaps from the owner.
IMUGI_INLINE Step give_attribute(auto& m, Object* owner, Object* found) {
  incref(found);
  m.release_operand(I::kOwnsA, owner);
  return m.give(found, 2);
}

IMUGI_INLINE Step finish_attribute(auto& m, Object* owner, Result<Ref<>> result) {
  Object* found = raw(result);
  if (UNLIKELY(found == nullptr)) add_error_name(m.t, m.name(), owner);
  return m.finish_unary(owner, found, 2);
}

IMUGI_INLINE Step call_getter(auto& m, Object* owner, Object* property) {
  m.save_ip();
  Frame* callee = push_operator_frame(m.t, property->as<Property>().getter.get(), 1);
  if (UNLIKELY(callee == nullptr)) return finish_attribute(m, owner, get_attribute(m.t, *owner, m.name()));
  callee->registers[0] = m.own(I::kOwnsA, owner);
  return m.start(callee);
}

HANDLER(LoadAttr) {
  Object* owner = m.a();
  m.save_ip();
  specialise_load_attribute(m.t, *m.ip, *owner, m.name());
  return finish_attribute(m, owner, get_attribute(m.t, *owner, m.name()));
}

HANDLER(LoadAttrInline) {
  GUARD_TYPE();
  Object* found = inline_value(InlineAttributes::at(*owner, cache.offset), cache.index);
  GUARD(found != nullptr);
  return give_attribute(m, owner, found);
}

HANDLER(LoadAttrSlot) {
  GUARD_TYPE();
  Object* found = pointer_at(*owner, cache.offset);
  GUARD(found != nullptr);
  return give_attribute(m, owner, found);
}

HANDLER(LoadAttrDict) {
  GUARD_TYPE();
  DictEntry* entry = remembered_entry(*owner, cache);
  GUARD(entry != nullptr);
  return give_attribute(m, owner, entry->value);
}

HANDLER(LoadAttrShared) {
  GUARD_TYPE();
  GUARD(is_still_inline(*owner, cache) && cache.object->type->slots.descriptor_get == nullptr);
  return give_attribute(m, owner, cache.object);
}

HANDLER(LoadAttrModule) {
  GUARD_MODULE();
  return give_attribute(m, owner, *cache.place);
}

IMUGI_INLINE bool still_reads_as_itself(Object* value) {
  return value->type->slots.descriptor_get == nullptr || !value->type->is_class();
}

HANDLER(LoadAttrClass) {
  GUARD_CLASS();
  GUARD(still_reads_as_itself(cache.object));
  return give_attribute(m, owner, cache.object);
}

HANDLER(LoadAttrAccessor) {
  GUARD_TYPE();
  m.save_ip();
  return finish_attribute(m, owner, static_cast<const Accessor*>(cache.pointer)->get(m.t, *owner));
}

HANDLER(LoadAttrDescriptor) {
  GUARD_TYPE();
  Object* descriptor = cache.object;
  const Slots& slots = descriptor->type->slots;
  GUARD(slots.descriptor_get != nullptr &&
        (slots.descriptor_set != nullptr || (cache.index == kCannotBeShadowed && is_still_inline(*owner, cache))));
  m.save_ip();
  incref(descriptor);
  Result<Ref<>> result = slots.descriptor_get(m.t, *descriptor, owner, owner->type);
  decref(descriptor);
  return finish_attribute(m, owner, result);
}

HANDLER(LoadAttrProperty) {
  GUARD_TYPE();
  return call_getter(m, owner, cache.object);
}

HANDLER(LoadAttrAny) {
  Object* owner = m.a();
  if (auto* known = known_attribute(m, *owner->type)) {
    Object* found = nullptr;
    if (LIKELY(known->reading == Access::Inline)) {
      found = inline_value(InlineAttributes::of(*owner), known->inline_index);
    } else if (known->reading == Access::Slot) {
      found = pointer_at(*owner, known->value->template as<Descriptor>().offset);
    } else if (known->reading == Access::Shared) {
      if (existing_dict(*owner) == nullptr && known->value->type->slots.descriptor_get == nullptr) found = known->value;
    } else if (known->reading == Access::Property) {
      m.value = known->value;
      return Step::CallGetter;
    }
    if (LIKELY(found != nullptr)) return give_attribute(m, owner, found);
  }
  GUARD(++m.ip->misses != 0);
  m.save_ip();
  classify_attribute(m.t, *owner->type, m.name());
  return finish_attribute(m, owner, get_attribute(m.t, *owner, m.name()));
}

// --- LoadMethod ---

IMUGI_INLINE Step give_method(auto& m, Object* owner, Object* owned_method) {
  m.reg(m.ip->dst + 1) = m.own(I::kOwnsA, owner);
  m.reg(m.ip->dst) = owned_method;
  return m.next(2);
}

IMUGI_INLINE Step give_callable(auto& m, Object* owner, Object* owned_callable) {
  m.release_operand(I::kOwnsA, owner);
  if (UNLIKELY(owned_callable == nullptr)) return Step::Error;
  m.reg(m.ip->dst) = nullptr;
  m.reg(m.ip->dst + 1) = owned_callable;
  return m.next(2);
}

IMUGI_INLINE Step look_up_method(auto& m, Object* owner) {
  LoadedMethod found = load_method(m.t, *owner, m.name());
  return found.needs_self ? give_method(m, owner, found.callable) : give_callable(m, owner, found.callable);
}

HANDLER(LoadMethod) {
  m.save_ip();
  specialise_load_method(m.t, *m.ip, *m.a(), m.name());
  return look_up_method(m, m.a());
}

// CallSuper does this instruction's work whenever it can.
HANDLER(LoadMethodSuper) {
  m.save_ip();
  return look_up_method(m, m.a());
}

HANDLER(LoadMethodDirect) {
  GUARD_TYPE();
  return give_method(m, owner, shared(cache.object));
}

HANDLER(LoadMethodInline) {
  GUARD_TYPE();
  GUARD(InlineAttributes::at(*owner, cache.offset).capacity != 0);
  return give_method(m, owner, shared(cache.object));
}

HANDLER(LoadMethodDict) {
  GUARD_TYPE();
  GUARD(has_no_own(m, *owner));
  return give_method(m, owner, shared(cache.object));
}

HANDLER(LoadMethodModule) {
  GUARD_MODULE();
  return give_callable(m, owner, shared(*cache.place));
}

HANDLER(LoadMethodClass) {
  GUARD_CLASS();
  Object* found = cache.object;
  if (found->type == m.t.types.class_method || found->type == m.t.types.static_method) {
    bool binds = found->type == m.t.types.class_method;
    found = found->as<MethodWrapper>().callable.get();
    GUARD(found != nullptr && (!binds || found->type == m.t.types.function));
    if (binds) return give_method(m, owner, shared(found));
  } else {
    GUARD(still_reads_as_itself(found));
  }
  return give_callable(m, owner, shared(found));
}

HANDLER(LoadMethodAny) {
  Object* owner = m.a();
  if (auto* known = known_attribute(m, *owner->type)) {
    if (LIKELY(known->reading == Access::Method && has_no_own(m, *owner)))
      return give_method(m, owner, shared(known->value));
    Object* own = known->reading == Access::Inline ? inline_value(InlineAttributes::of(*owner), known->inline_index)
                  : known->reading == Access::Slot ? pointer_at(*owner, known->value->template as<Descriptor>().offset)
                                                   : nullptr;
    if (own != nullptr) return give_callable(m, owner, shared(own));
  }
  GUARD(++m.ip->misses != 0);
  m.save_ip();
  classify_attribute(m.t, *owner->type, m.name());
  return look_up_method(m, owner);
}

// --- StoreAttr ---

IMUGI_INLINE Step store_at(auto& m, Object* owner, Object*& place) {
  if (Object* old = std::exchange(place, m.own(I::kOwnsB, m.b()))) m.release(old);
  m.release_operand(I::kOwnsA, owner);
  return m.next(2);
}

IMUGI_INLINE Step store_inline(auto& m, Object* owner, InlineAttributes& attributes, size_t index) {
  if (attributes.value(index) != nullptr) return store_at(m, owner, attributes.value(index));
  attributes.add(index, m.own(I::kOwnsB, m.b()));
  m.release_operand(I::kOwnsA, owner);
  return m.next(2);
}

IMUGI_INLINE Step store_any_attribute(auto& m, Object* owner) {
  Object* stored = m.b();
  Result<void> result = set_attribute(m.t, *owner, m.name(), stored);
  m.release_operand(I::kOwnsB, stored);
  m.release_operand(I::kOwnsA, owner);
  return m.next_unless_failed(result, 2);
}

HANDLER(StoreAttr) {
  m.save_ip();
  specialise_store_attribute(m.t, *m.ip, *m.a(), m.name());
  return store_any_attribute(m, m.a());
}

HANDLER(StoreAttrInline) {
  GUARD_TYPE();
  InlineAttributes& attributes = InlineAttributes::at(*owner, cache.offset);
  GUARD(cache.index < attributes.capacity);
  return store_inline(m, owner, attributes, cache.index);
}

HANDLER(StoreAttrSlot) {
  GUARD_TYPE();
  return store_at(m, owner, pointer_at(*owner, cache.offset));
}

HANDLER(StoreAttrDict) {
  GUARD_TYPE();
  DictEntry* entry = remembered_entry(*owner, cache);
  GUARD(entry != nullptr && !existing_dict(*owner)->is_watched);
  return store_at(m, owner, entry->value);
}

HANDLER(StoreAttrAny) {
  Object* owner = m.a();
  if (auto* known = known_attribute(m, *owner->type)) {
    if (LIKELY(known->writing == Access::Inline && known->inline_index < InlineAttributes::of(*owner).capacity))
      return store_inline(m, owner, InlineAttributes::of(*owner), known->inline_index);
    if (known->writing == Access::Slot)
      return store_at(m, owner, pointer_at(*owner, known->value->template as<Descriptor>().offset));
  }
  GUARD(++m.ip->misses != 0);
  m.save_ip();
  classify_attribute(m.t, *owner->type, m.name());
  return store_any_attribute(m, owner);
}

}  // namespace imugi
