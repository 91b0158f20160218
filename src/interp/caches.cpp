#include "interp/caches.h"

#include "interp/general.h"
#include "object/instance.h"
#include "object/jit.h"
#include "object/module.h"
#include "object/native_function.h"
#include "object/protocols.h"
#include "object/type_setup.h"
#include "types/type/slot_dispatch.h"

namespace imugi {

namespace {

// A site that keeps meeting new types stops caching and asks the interpreter's table each time. It tries again when
// its count of misses wraps around.
constexpr uint8_t kMostRefills = 6;

// The dict's version, or zero if it cannot be cached.
uint32_t version_for_cache(Thread& t, Object& object) {
  auto* dict = cast_if_exact<Dict>(object);
  if (dict == nullptr || dict->table == nullptr || !dict->table->only_strings) return 0;
  if (dict->version == 0 && t.interpreter.last_dict_version != UINT32_MAX)
    dict->version = ++t.interpreter.last_dict_version;
  return dict->version;
}

// For a dict of strings.
Size position_of_name(Thread& t, Dict& dict, Str& name) { return dict.position_of(t, name, name.hash()).take(); }

bool cache_dict_value(Thread& t, InlineCache& cache, uint32_t& version, Object& dict, Str& name) {
  version = version_for_cache(t, dict);
  Size position = version != 0 ? position_of_name(t, dict.as<Dict>(), name) : -1;
  if (position >= 0) cache.place = &dict.as<Dict>().entry(position).value;
  return position >= 0;
}

bool cache_module_value(Thread& t, InlineCache& cache, Object& owner, Str& name) {
  if (owner.type != t.types.module || !owner.as<Module>().dict || owner.type->lookup(t, name) != nullptr) return false;
  return cache_dict_value(t, cache, cache.version, *owner.as<Module>().dict, name);
}

// Its class could still gain a __get__, so the instructions that cache such a value ask this again.
bool is_plain_value(const Object& value) { return value.type->slots.descriptor_get == nullptr; }

// What reading a name from a class gives, if that cannot change while both versions stay.
Object* cache_class_value(Thread& t, InlineCache& cache, Object& owner, Str& name) {
  auto* type = cast_if<Type>(owner);
  if (type == nullptr || native_attribute_reader(t, *type->type) != get_type_attribute) return nullptr;
  Object* from_metatype = type->type->lookup(t, name);
  if (from_metatype != nullptr &&
      (from_metatype->type->slots.descriptor_set != nullptr || from_metatype->type->is_class()))
    return nullptr;
  Object* value = type->lookup(t, name);
  cache.version = type->ensure_version();
  cache.second_version = type->type->ensure_version();
  cache.object = value;
  return cache.version != 0 && cache.second_version != 0 ? value : nullptr;
}

bool reads_as_itself(Thread& t, const Object& value) {
  return is_plain_value(value) || value.type == t.types.function || value.type == t.types.method_descriptor ||
         value.type == t.types.slot_wrapper;
}

// Starts a cache that is guarded by the type of an instance.
bool cache_type(InlineCache& cache, Type& type, int32_t inline_index) {
  cache.version = type.ensure_version();
  cache.offset = static_cast<int16_t>(type.has(type_flag::kInlineAttributes) ? type.basic_size : 0);
  cache.index = static_cast<uint16_t>(inline_index);
  return cache.version != 0 && type.basic_size <= INT16_MAX;
}

bool has_inline_room(Object& owner, int32_t index) {
  return owner.type->has(type_flag::kInlineAttributes) &&
         static_cast<uint32_t>(index) < InlineAttributes::of(owner).capacity;
}

// Whether the instance has no attribute of its own by this name, and could not get one unnoticed.
bool cannot_shadow(Object& owner, int32_t inline_index) {
  return !has_instance_dict(*owner.type) || (inline_index < 0 && has_inline_room(owner, 0));
}

Descriptor* own_descriptor(Thread& t, Object& owner, Object* found) {
  if (found == nullptr || (found->type != t.types.member_descriptor && found->type != t.types.accessor_descriptor))
    return nullptr;
  return owner.type->is_subtype_of(*found->as<Descriptor>().owner) ? &found->as<Descriptor>() : nullptr;
}

// Whether a class attribute comes before an instance's own, or could start to.
bool may_intercept(const Object* found) {
  return found != nullptr && (found->type->slots.descriptor_set != nullptr || found->type->is_class());
}

bool cache_own_position(Thread& t, InlineCache& cache, Object& owner, Str& name) {
  Dict* dict = existing_dict(owner);
  Size position =
      dict != nullptr && dict->table != nullptr && dict->table->only_strings ? position_of_name(t, *dict, name) : -1;
  if (position < 0 || dict->entry(position).key != &name) return false;
  cache.second_version = static_cast<uint32_t>(position);
  cache.object = &name;
  return true;
}

Op choose_load_attribute(Thread& t, InlineCache& cache, Object& owner, Str& name) {
  if (cache_module_value(t, cache, owner, name)) return Op::LoadAttrModule;
  if (Object* value = cache_class_value(t, cache, owner, name))
    return reads_as_itself(t, *value) ? Op::LoadAttrClass : Op::LoadAttrAny;
  Type& type = *owner.type;
  if (native_attribute_reader(t, type) != generic_get_attribute) return Op::LoadAttrAny;
  auto [found, inline_index] = type.find(t, name);
  if (!cache_type(cache, type, inline_index)) return Op::LoadAttrAny;
  cache.object = found;
  bool has_fallback = type.slots.get_attribute != generic_get_attribute;
  if (Descriptor* descriptor = own_descriptor(t, owner, found)) {
    cache.offset = static_cast<int16_t>(descriptor->offset);
    cache.pointer = descriptor->accessor;
    return descriptor->accessor == nullptr ? Op::LoadAttrSlot : has_fallback ? Op::LoadAttrAny : Op::LoadAttrAccessor;
  }
  if (found != nullptr && found->type == t.types.property) return has_fallback ? Op::LoadAttrAny : Op::LoadAttrProperty;
  if (found != nullptr && is_plain_value(*found) && cannot_shadow(owner, inline_index)) return Op::LoadAttrShared;
  if (found != nullptr && !is_plain_value(*found) && !has_fallback &&
      (found->type->slots.descriptor_set != nullptr || cannot_shadow(owner, inline_index))) {
    cache.index = cannot_shadow(owner, inline_index) ? kCannotBeShadowed : 0;
    return Op::LoadAttrDescriptor;
  }
  if (may_intercept(found)) return Op::LoadAttrAny;
  if (has_inline_room(owner, inline_index) && InlineAttributes::of(owner).value(inline_index) != nullptr)
    return Op::LoadAttrInline;
  return cache_own_position(t, cache, owner, name) ? Op::LoadAttrDict : Op::LoadAttrAny;
}

Op choose_load_method(Thread& t, InlineCache& cache, Object& owner, Str& name) {
  if (cache_module_value(t, cache, owner, name)) return Op::LoadMethodModule;
  if (Object* value = cache_class_value(t, cache, owner, name)) {
    bool is_wrapper = value->type == t.types.class_method || value->type == t.types.static_method;
    return is_wrapper || reads_as_itself(t, *value) ? Op::LoadMethodClass : Op::LoadMethodAny;
  }
  if (native_attribute_reader(t, *owner.type) != generic_get_attribute) return Op::LoadMethodAny;
  auto [found, inline_index] = owner.type->find(t, name);
  if (found == nullptr || !found->type->has(type_flag::kMethodLike) || inline_index >= 0 ||
      !cache_type(cache, *owner.type, inline_index)) {
    return Op::LoadMethodAny;
  }
  cache.object = found;
  return !cannot_shadow(owner, inline_index) ? Op::LoadMethodDict
         : cache.offset != 0                 ? Op::LoadMethodInline
                                             : Op::LoadMethodDirect;
}

Op choose_store_attribute(Thread& t, InlineCache& cache, Object& owner, Str& name) {
  if (owner.type->slots.set_attribute != generic_set_attribute) return Op::StoreAttrAny;
  auto [found, inline_index] = owner.type->find(t, name);
  if (!cache_type(cache, *owner.type, inline_index)) return Op::StoreAttrAny;
  if (Descriptor* descriptor = own_descriptor(t, owner, found);
      descriptor != nullptr && descriptor->accessor == nullptr) {
    cache.offset = static_cast<int16_t>(descriptor->offset);
    return Op::StoreAttrSlot;
  }
  if (may_intercept(found)) return Op::StoreAttrAny;
  if (has_inline_room(owner, inline_index)) return Op::StoreAttrInline;
  if (cache_own_position(t, cache, owner, name) && !existing_dict(owner)->is_watched) return Op::StoreAttrDict;
  // This very store may be about to add the name to the shape.
  return has_inline_room(owner, 0) ? Op::StoreAttr : Op::StoreAttrAny;
}

using Chooser = Op (*)(Thread&, InlineCache&, Object&, Str&);

void refill(Thread& t, Instruction& site, Object& owner, Str& name, Chooser choose, Op any) {
  // The first run is not worth a cache: most code runs once.
  site.become(op_info(site.op()).general);
  if (++site.misses == 1) return;
  InlineCache cache{};
  Op chosen = site.misses > kMostRefills ? any : choose(t, cache, owner, name);
  if (chosen == any) cache.object = &name;
  site.become(chosen);
  site.cache() = cache;
}

}  // namespace

void specialise_load_global(Thread& t, Instruction& site, Frame& frame, Str& name) {
  site.become(op_info(site.op()).general);
  bool is_name = site.is(Op::LoadName);
  InlineCache& cache = site.cache();
  if (is_name && (frame.locals != &frame.globals() || site.misses++ == 0)) return;
  if (cache_dict_value(t, cache, cache.version, frame.globals(), name)) {
    site.become(is_name ? Op::LoadNameGlobal : Op::LoadGlobalCached);
  } else if (cache.version != 0 && cache_dict_value(t, cache, cache.second_version, frame.builtins(), name)) {
    site.become(is_name ? Op::LoadNameBuiltin : Op::LoadBuiltinCached);
  }
}

void specialise_store_global(Thread& t, Instruction& site, Dict& globals, Str& name) {
  site.become(op_info(site.op()).general);
  if (site.misses++ == 0 || !cache_dict_value(t, site.cache(), site.cache().version, globals, name)) return;
  if (t.interpreter.jit) t.interpreter.jit->will_vary(globals, name);
  site.become(site.is(Op::StoreName) ? Op::StoreNameGlobal : Op::StoreGlobalCached);
}

void specialise_load_attribute(Thread& t, Instruction& site, Object& owner, Str& name) {
  refill(t, site, owner, name, choose_load_attribute, Op::LoadAttrAny);
}

void specialise_load_method(Thread& t, Instruction& site, Object& owner, Str& name) {
  refill(t, site, owner, name, choose_load_method, Op::LoadMethodAny);
}

void specialise_store_attribute(Thread& t, Instruction& site, Object& owner, Str& name) {
  refill(t, site, owner, name, choose_store_attribute, Op::StoreAttrAny);
}

void classify_attribute(Thread& t, Type& type, Str& name) {
  auto is_entry_for = [&](const Interpreter::CachedAttribute& entry) {
    return entry.version == type.version && entry.name == &name;
  };
  auto* entry = &attribute_cache_entry(t.interpreter, type.version, &name);
  if (is_entry_for(*entry) && entry->reading != Access::Unknown) return;
  bool reads_generically = native_attribute_reader(t, type) == generic_get_attribute;
  auto [found, inline_index] = type.find(t, name);
  entry = &attribute_cache_entry(t.interpreter, type.version, &name);
  if (!is_entry_for(*entry)) return;
  bool is_slot = found != nullptr && found->type == t.types.member_descriptor &&
                 found->as<Descriptor>().accessor == nullptr && type.is_subtype_of(*found->as<Descriptor>().owner);
  Access own = is_slot ? Access::Slot : inline_index >= 0 && !may_intercept(found) ? Access::Inline : Access::Other;
  entry->writing = type.slots.set_attribute == generic_set_attribute ? own : Access::Other;
  bool has_fallback = type.slots.get_attribute != generic_get_attribute;
  entry->reading = !reads_generically                                 ? Access::Other
                   : own != Access::Other || found == nullptr         ? own
                   : found->type == t.types.property && !has_fallback ? Access::Property
                   : inline_index >= 0                                ? Access::Other
                   : found->type->has(type_flag::kMethodLike)         ? Access::Method
                   : is_plain_value(*found)                           ? Access::Shared
                                                                      : Access::Other;
}

}  // namespace imugi
