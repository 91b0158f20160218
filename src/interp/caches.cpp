#include "interp/caches.h"

#include "interp/general.h"
#include "object/instance.h"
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
  if (found != nullptr && (found->type->slots.descriptor_set != nullptr || found->type->is_class()))
    return Op::LoadAttrAny;
  if (has_inline_room(owner, inline_index) && InlineAttributes::of(owner).value(inline_index) != nullptr)
    return Op::LoadAttrInline;
  Dict* dict = existing_dict(owner);
  Size position =
      dict != nullptr && dict->table != nullptr && dict->table->only_strings ? position_of_name(t, *dict, name) : -1;
  if (position < 0 || dict->entry(position).key != &name) return Op::LoadAttrAny;
  cache.second_version = static_cast<uint32_t>(position);
  cache.object = &name;
  return Op::LoadAttrDict;
}

Op choose_load_method(Thread& t, InlineCache& cache, Object& owner, Str& name) {
  if (cache_module_value(t, cache, owner, name)) return Op::LoadMethodModule;
  if (Object* value = cache_class_value(t, cache, owner, name)) {
    bool is_wrapper = value->type == t.types.class_method || value->type == t.types.static_method;
    return is_wrapper || reads_as_itself(t, *value) ? Op::LoadMethodClass : Op::LoadMethodAny;
  }
  if (native_attribute_reader(t, *owner.type) != generic_get_attribute) return Op::LoadMethodAny;
  auto [found, inline_index] = owner.type->find(t, name);
  if (found == nullptr || !found->type->has(type_flag::kMethodLike) || !cannot_shadow(owner, inline_index) ||
      !cache_type(cache, *owner.type, inline_index)) {
    return Op::LoadMethodAny;
  }
  cache.object = found;
  return cache.offset != 0 ? Op::LoadMethodInline : Op::LoadMethodDirect;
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
  if (found != nullptr && (found->type->slots.descriptor_set != nullptr || found->type->is_class()))
    return Op::StoreAttrAny;
  if (has_inline_room(owner, inline_index)) return Op::StoreAttrInline;
  // This very store may be about to add the name to the shape.
  return has_inline_room(owner, 0) ? Op::StoreAttr : Op::StoreAttrAny;
}

using Chooser = Op (*)(Thread&, InlineCache&, Object&, Str&);

void refill(Thread& t, Instruction& site, Object& owner, Str& name, Chooser choose, Op any) {
  // The first run is not worth a cache: most code runs once.
  site.op = op_info(site.op).general;
  if (++site.misses == 1) return;
  InlineCache cache{};
  site.op = site.misses > kMostRefills ? any : choose(t, cache, owner, name);
  if (site.op == any) cache.object = &name;
  site.cache() = cache;
}

}  // namespace

void specialise_load_global(Thread& t, Instruction& site, Frame& frame, Str& name) {
  bool is_name = op_info(site.op).general == Op::LoadName;
  InlineCache& cache = site.cache();
  site.op = op_info(site.op).general;
  if (is_name && (frame.locals != &frame.globals() || site.misses++ == 0)) return;
  if (cache_dict_value(t, cache, cache.version, frame.globals(), name)) {
    site.op = is_name ? Op::LoadNameGlobal : Op::LoadGlobalCached;
  } else if (cache.version != 0 && cache_dict_value(t, cache, cache.second_version, frame.builtins(), name)) {
    site.op = is_name ? Op::LoadNameBuiltin : Op::LoadBuiltinCached;
  }
}

void specialise_store_global(Thread& t, Instruction& site, Dict& globals, Str& name) {
  site.op = op_info(site.op).general;
  if (site.misses++ == 0 || !cache_dict_value(t, site.cache(), site.cache().version, globals, name)) return;
  site.op = site.op == Op::StoreName ? Op::StoreNameGlobal : Op::StoreGlobalCached;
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

Op specialised_call(Thread& t, Object& callee, Object* first, size_t count, bool has_keywords) {
  Type* type = callee.type;
  auto is_direct = [&](Object* builtin, size_t arity) { return &callee == builtin && count == arity && !has_keywords; };
  if (type == t.types.function) return Op::CallPython;
  if (type == t.types.native_function) {
    return is_direct(t.interpreter.builtin_len, 1)          ? Op::CallLen
           : is_direct(t.interpreter.builtin_isinstance, 2) ? Op::CallIsInstance
                                                            : Op::CallNative;
  }
  if (type == t.types.method_descriptor && first != nullptr && !has_keywords) {
    if (is_direct(t.interpreter.list_append, 2) && first->type == t.types.list) return Op::CallAppend;
    return first->type->is_subtype_of(*callee.as<Descriptor>().owner) ? Op::CallNativeMethod : Op::Call;
  }
  if (type == t.types.bound_method)
    return callee.as<BoundMethod>().function->type == t.types.function ? Op::CallBound : Op::Call;
  if (is_direct(t.types.type, 1)) return Op::CallType;
  return is<Type>(callee) && python_initializer(t, callee.as<Type>()) != nullptr ? Op::CallClass : Op::Call;
}

Op specialised_arithmetic(Op general, Object& left, Object& right) {
  auto is_word = [](Object& operand) { return is_exact<Int>(operand) && operand.as<Int>().is_word(); };
  auto is_real = [&](Object& operand) { return is_exact<Float>(operand) || is_word(operand); };
  bool ints = is_word(left) && is_word(right);
  bool reals = is_real(left) && is_real(right);
  switch (general) {
    case Op::Add:
      return ints                                          ? Op::AddInt
             : reals                                       ? Op::AddFloat
             : is_exact<Str>(left) && is_exact<Str>(right) ? Op::AddStr
                                                           : general;
    case Op::Subtract: return ints ? Op::SubtractInt : reals ? Op::SubtractFloat : general;
    case Op::Multiply: return ints ? Op::MultiplyInt : reals ? Op::MultiplyFloat : general;
    case Op::Divide: return reals ? Op::DivideFloat : general;
    case Op::FloorDivide: return ints ? Op::FloorDivideInt : general;
    case Op::Remainder: return ints ? Op::RemainderInt : general;
    case Op::And: return ints ? Op::AndInt : general;
    case Op::Or: return ints ? Op::OrInt : general;
    case Op::Xor: return ints ? Op::XorInt : general;
    case Op::ShiftLeft: return ints ? Op::ShiftLeftInt : general;
    case Op::ShiftRight: return ints ? Op::ShiftRightInt : general;
    default: return general;
  }
}

}  // namespace imugi
