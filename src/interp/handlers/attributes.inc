// Attributes and methods. caches.cpp says what each cache holds.

#define GUARD_TYPE(general)         \
  left = r[ip->a];                  \
  InlineCache& cache = ip->cache(); \
  GUARD(left->type->version == cache.version, general)
#define GUARD_MODULE(general)                                        \
  left = r[ip->a];                                                   \
  GUARD(left->type == t.types.module && left->as<Module>().dict &&   \
            left->as<Module>().dict->version == ip->cache().version, \
        general)
#define GUARD_CLASS(general) \
  left = r[ip->a];           \
  GUARD(left->type->version == ip->cache().second_version && left->as<Type>().version == ip->cache().version, general)
// `value` is borrowed, perhaps from the owner.
#define FINISH_LOAD()             \
  do {                            \
    incref(value);                \
    if (LIKELY(ip->flags == 0)) { \
      r[ip->dst] = value;         \
      NEXT(2);                    \
    }                             \
    RELEASE_IF(kOwnsA, left);     \
    STORE_AND_NEXT(2);            \
  } while (false)
#define FINISH_METHOD(method)    \
  do {                           \
    OWN(kOwnsA, left);           \
    r[ip->dst] = shared(method); \
    r[ip->dst + 1] = left;       \
    NEXT(2);                     \
  } while (false)
// What the interpreter's table knows of the site's name for the owner's type, if anything.
#define LOOK_UP_ANY()                                                                                      \
  left = r[ip->a];                                                                                         \
  Type& type = *left->type;                                                                                \
  auto& known = attribute_cache_entry(t.interpreter, type.version, static_cast<Str*>(ip->cache().object)); \
  bool is_known = known.version == type.version && known.name == ip->cache().object

CASE(LoadAttr) {
  left = r[ip->a];
  SAVE_IP();
  specialise_load_attribute(t, *ip, *left, NAME());
load_attribute:
  value = raw(get_attribute(t, *left, NAME()));
finish_attribute:
  if (UNLIKELY(value == nullptr)) add_error_name(t, NAME(), left);
  RELEASE_IF(kOwnsA, left);
  CHECK_VALUE();
  STORE_AND_NEXT(2);
}

CASE(LoadAttrInline) {
  GUARD_TYPE(LoadAttr);
  InlineAttributes& attributes = InlineAttributes::at(*left, cache.offset);
  GUARD(cache.index < attributes.capacity, LoadAttr);
  value = attributes.value(cache.index);
  GUARD(value != nullptr, LoadAttr);
  FINISH_LOAD();
}

CASE(LoadAttrSlot) {
  GUARD_TYPE(LoadAttr);
  value = pointer_at(*left, cache.offset);
  GUARD(value != nullptr, LoadAttr);
  FINISH_LOAD();
}

CASE(LoadAttrDict) {
  GUARD_TYPE(LoadAttr);
  Dict* dict = existing_dict(*left);
  GUARD(dict != nullptr && cache.second_version < dict->entry_limit() &&
            dict->entry(cache.second_version).key == cache.object,
        LoadAttr);
  value = dict->entry(cache.second_version).value;
  FINISH_LOAD();
}

CASE(LoadAttrShared) {
  GUARD_TYPE(LoadAttr);
  value = cache.object;
  GUARD((cache.offset == 0 || InlineAttributes::at(*left, cache.offset).capacity != 0) &&
            value->type->slots.descriptor_get == nullptr,
        LoadAttr);
  FINISH_LOAD();
}

CASE(LoadAttrModule) {
  GUARD_MODULE(LoadAttr);
  value = *ip->cache().place;
  FINISH_LOAD();
}

CASE(LoadAttrClass) {
  GUARD_CLASS(LoadAttr);
  value = ip->cache().object;
  GUARD(value->type->slots.descriptor_get == nullptr || !value->type->is_class(), LoadAttr);
  FINISH_LOAD();
}

CASE(LoadAttrAccessor) {
  GUARD_TYPE(LoadAttr);
  SAVE_IP();
  value = raw(static_cast<const Accessor*>(cache.pointer)->get(t, *left));
  goto finish_attribute;
}

CASE(LoadAttrProperty) {
  GUARD_TYPE(LoadAttr);
  SAVE_IP();
  Frame* callee = push_operator_frame(t, cache.object->as<Property>().getter.get(), 1);
  if (UNLIKELY(callee == nullptr)) goto load_attribute;
  OWN(kOwnsA, left);
  callee->registers[0] = left;
  SWITCH_TO(callee);
  DISPATCH();
}

CASE(LoadAttrAny) {
  LOOK_UP_ANY();
  if (LIKELY(is_known && type.slots.get_attribute == generic_get_attribute)) {
    value = known.inline_index >= 0 && known.inline_index < InlineAttributes::of(*left).capacity
                ? InlineAttributes::of(*left).value(known.inline_index)
                : nullptr;
    if (known.value == nullptr) {
      if (value != nullptr) FINISH_LOAD();
    } else if (known.value->type->slots.descriptor_get == nullptr) {
      if (value == nullptr && existing_dict(*left) == nullptr) value = known.value;
      if (value != nullptr) FINISH_LOAD();
    }
  }
  GUARD(++ip->misses != 0, LoadAttr);
  SAVE_IP();
  goto load_attribute;
}

CASE(LoadMethod) {
  left = r[ip->a];
  SAVE_IP();
  specialise_load_method(t, *ip, *left, NAME());
load_method:
  bool needs_self = false;
  value = raw(load_method(t, *left, NAME(), needs_self));
  if (needs_self) {
    OWN(kOwnsA, left);
    r[ip->dst] = value;
    r[ip->dst + 1] = left;
    NEXT(2);
  }
}

finish_callable : {
  RELEASE_IF(kOwnsA, left);
  CHECK_VALUE();
  r[ip->dst] = nullptr;
  r[ip->dst + 1] = value;
  NEXT(2);
}

CASE(LoadMethodDirect) {
  GUARD_TYPE(LoadMethod);
  FINISH_METHOD(cache.object);
}

CASE(LoadMethodInline) {
  GUARD_TYPE(LoadMethod);
  GUARD(InlineAttributes::at(*left, cache.offset).capacity != 0, LoadMethod);
  FINISH_METHOD(cache.object);
}

CASE(LoadMethodModule) {
  GUARD_MODULE(LoadMethod);
  value = shared(*ip->cache().place);
  goto finish_callable;
}

CASE(LoadMethodClass) {
  GUARD_CLASS(LoadMethod);
  value = ip->cache().object;
  if (value->type == t.types.class_method || value->type == t.types.static_method) {
    bool binds = value->type == t.types.class_method;
    value = value->as<MethodWrapper>().callable.get();
    GUARD(value != nullptr && (!binds || value->type == t.types.function), LoadMethod);
    if (binds) FINISH_METHOD(value);
  } else {
    GUARD(value->type->slots.descriptor_get == nullptr || !value->type->is_class(), LoadMethod);
  }
  incref(value);
  goto finish_callable;
}

CASE(LoadMethodAny) {
  LOOK_UP_ANY();
  if (LIKELY(is_known && known.value != nullptr && known.inline_index < 0 &&
             known.value->type->has(type_flag::kMethodLike) && type.slots.get_attribute == generic_get_attribute &&
             existing_dict(*left) == nullptr)) {
    FINISH_METHOD(known.value);
  }
  if (is_known && known.value == nullptr && known.inline_index >= 0 &&
      type.slots.get_attribute == generic_get_attribute && known.inline_index < InlineAttributes::of(*left).capacity) {
    value = retain(InlineAttributes::of(*left).value(known.inline_index)).release();
    if (value != nullptr) goto finish_callable;
  }
  GUARD(++ip->misses != 0, LoadMethod);
  SAVE_IP();
  goto load_method;
}

CASE(StoreAttr) {
  left = r[ip->a];
  SAVE_IP();
  specialise_store_attribute(t, *ip, *left, NAME());
store_attribute:
  right = r[ip->b];
  Result<void> stored = set_attribute(t, *left, NAME(), right);
  RELEASE_IF(kOwnsB, right);
  RELEASE_IF(kOwnsA, left);
  CHECK(stored);
  NEXT(2);
}

#define STORE_INLINE(attributes, index)                         \
  do {                                                          \
    value = r[ip->b];                                           \
    OWN(kOwnsB, value);                                         \
    if ((attributes).value(index) == nullptr) {                 \
      (attributes).add(index, value);                           \
    } else {                                                    \
      RELEASE(std::exchange((attributes).value(index), value)); \
    }                                                           \
    RELEASE_IF(kOwnsA, left);                                   \
    NEXT(2);                                                    \
  } while (false)

CASE(StoreAttrInline) {
  GUARD_TYPE(StoreAttr);
  InlineAttributes& attributes = InlineAttributes::at(*left, cache.offset);
  size_t index = cache.index;
  GUARD(index < attributes.capacity, StoreAttr);
  STORE_INLINE(attributes, index);
}

CASE(StoreAttrSlot) {
  GUARD_TYPE(StoreAttr);
  value = r[ip->b];
  OWN(kOwnsB, value);
  if (Object* old = std::exchange(pointer_at(*left, cache.offset), value)) RELEASE(old);
  RELEASE_IF(kOwnsA, left);
  NEXT(2);
}

CASE(StoreAttrAny) {
  LOOK_UP_ANY();
  if (LIKELY(is_known && known.inline_index >= 0 && type.slots.set_attribute == generic_set_attribute &&
             (known.value == nullptr || known.value->type->slots.descriptor_set == nullptr))) {
    InlineAttributes& attributes = InlineAttributes::of(*left);
    size_t index = known.inline_index;
    if (index < attributes.capacity) STORE_INLINE(attributes, index);
  }
  GUARD(++ip->misses != 0, StoreAttr);
  SAVE_IP();
  goto store_attribute;
}
