#include "object/instance.h"

#include <algorithm>
#include <cstring>

#include "object/jit.h"
#include "object/module.h"
#include "object/protocols.h"

namespace imugi {

namespace {

// As many values as the class is likely to need, and any more that the size class holds for free.
size_t inline_capacity(Type& type) {
  Shape& shape = *type.shape;
  size_t capacity = std::min(shape.count + shape.slack, Shape::kMostNames);
  // Programs often make a few hundred objects, and only then link them up with further attributes.
  constexpr int kRoomySlack = 8, kRoomyInstances = 256;
  if (shape.slack > 1) shape.slack = ++shape.instances < kRoomyInstances ? std::max(shape.slack / 2, kRoomySlack) : 1;
  auto blocks = [&](size_t values) { return (type.basic_size + InlineAttributes::size_for(values) + 15) / 16; };
  return blocks(capacity + 1) == blocks(capacity) ? capacity + 1 : capacity;
}

Result<Dict*> move_attributes_to_dict(Thread& t, Object& object) {
  note_capacity(*object.type, 0);
  InlineAttributes& attributes = InlineAttributes::of(object);
  Ref<Dict> dict = TRY(Dict::make(t));
  TRY(dict->reserve(t, attributes.count));
  for (size_t position = 0; position < attributes.count; ++position) {
    size_t index = attributes.order(position);
    Str& name = *object.type->shape->names[index];
    TRY(dict->insert_new(t, name, name.hash(), retain(attributes.value(index))));
  }
  for (size_t position = 0; position < attributes.count; ++position)
    decref(attributes.value(attributes.order(position)));
  attributes.capacity = attributes.count = 0;
  return attributes.dict = dict.release();
}

Ref<> take_inline_value(InlineAttributes& attributes, size_t index) {
  size_t position = 0;
  while (attributes.order(position) != index) ++position;
  for (--attributes.count; position < attributes.count; ++position) {
    attributes.order(position) = attributes.order(position + 1);
  }
  return adopt(std::exchange(attributes.value(index), nullptr));
}

int32_t add_to_shape(Type& type, Str& name) {
  Shape& shape = *type.shape;
  if (shape.count == Shape::kMostNames || !name.is_interned) return -1;
  if (type.is_watched) announce_change(type, Jit::kLayout);
  shape.names[shape.count] = retain(name).release();
  type.modified(&name);  // Caches have recorded that no instance has this name.
  return shape.count++;
}

Dict*& dict_place(Object& object) {
  if (object.type->has(type_flag::kInlineAttributes)) return InlineAttributes::of(object).dict;
  return reinterpret_cast<Dict*&>(pointer_at(object, object.type->dict_offset));
}

// A class or a module guards its namespace with a descriptor of its own, which another base's must not get around.
Object* namespace_descriptor(Thread& t, Object& object) {
  Type* owner = is<Type>(object) ? t.types.type : is<Module>(object) ? t.types.module : nullptr;
  return owner != nullptr ? owner->lookup(t, "__dict__") : nullptr;
}

template <class F>
void for_each_member(Object& object, F&& f) {
  for (Type* type = object.type; type->is_class(); type = type->base.get()) {
    for (uint32_t i = 0; i < type->member_count; ++i)
      f(pointer_at(object, type->first_member_offset + 8 * ptrdiff_t{i}));
  }
}

[[gnu::noinline]] Result<Object*> allocate_any_instance(Thread& t, Type& type, size_t extra) {
  size_t capacity = 0;
  bool has_settled = extra == 0 && (type.version != 0 || !type.is_class()) && type.has(type_flag::kCollected) &&
                     type.prefix_size == sizeof(CollectorLinks);
  if (type.has(type_flag::kInlineAttributes)) {
    has_settled = has_settled && type.shape->slack <= 1;
    capacity = inline_capacity(type);
    note_capacity(type, static_cast<int>(capacity));
    extra = InlineAttributes::size_for(capacity);
  }
  if (size_t size = type.prefix_size + type.basic_size + extra; has_settled && size <= UINT16_MAX) {
    type.shortcuts.instance_size = static_cast<uint16_t>(size);
    type.shortcuts.inline_capacity = static_cast<uint8_t>(capacity);
  }
  if (extra > kMaxSize / 2) return t.raise_no_memory();
  size_t size = type.prefix_size + type.basic_size + extra;
  auto* block = static_cast<char*>(t.heap.allocate(size, Heap::Use::Object));
  if (block == nullptr) return t.raise_no_memory();
  if (constexpr size_t kShort = 96; size <= kShort && size >= kShort / 2) {
    // Two stores of a known size, overlapping, are much quicker than a call.
    std::memset(block, 0, kShort / 2);
    std::memset(block + size - kShort / 2, 0, kShort / 2);
  } else {
    std::memset(block, 0, size);
  }
  auto* object = reinterpret_cast<Object*>(block + type.prefix_size);
  object->refcount = 1;
  object->type = &type;
  if (capacity != 0) InlineAttributes::of(*object).capacity = static_cast<uint8_t>(capacity);
  if (type.is_class()) incref(&type);
  if (type.has(type_flag::kCollected)) {
    t.collector.track(*object);
    count_allocation(t);
  }
  return object;
}

}  // namespace

void note_capacity(Type& type, int capacity) {
  if (capacity >= type.shape->least_capacity) return;
  // Compiled code counts on room for the names that there are.
  if (type.is_watched && capacity < std::max(type.shape->count, 1)) announce_change(type, Jit::kLayout);
  type.shape->least_capacity = capacity;
}

Result<Object*> allocate_instance(Thread& t, Type& type, size_t extra) {
  size_t size = extra == 0 ? type.shortcuts.instance_size : 0;
  auto* links = static_cast<CollectorLinks*>(size != 0 ? t.heap.allocate_quickly(size, Heap::Use::Object) : nullptr);
  if (links == nullptr) return allocate_any_instance(t, type, extra);
  Object* object = links->object();
  for (char *rest = reinterpret_cast<char*>(object + 1), *end = reinterpret_cast<char*>(links) + size; rest < end;
       rest += 16) {
    std::memset(rest, 0, 16);
    asm("" : "+r"(rest));  // Keeps the compiler from making a call of this short loop.
  }
  object->refcount = 1;
  object->type = &type;
  type.refcount += type.is_class() ? 1 : 0;
  if (uint8_t capacity = type.shortcuts.inline_capacity; capacity != 0)
    InlineAttributes::of(*object).capacity = capacity;
  t.collector.track(*object);
  count_allocation(t);
  return object;
}

Result<Dict*> instance_dict(Thread& t, Object& object) {
  if (is<Type>(object)) return &object.as<Type>().dict(t);
  if (!has_instance_dict(*object.type)) return nullptr;
  if (object.type->has(type_flag::kInlineAttributes) && InlineAttributes::of(object).capacity != 0) {
    return move_attributes_to_dict(t, object);
  }
  Dict*& dict = dict_place(object);
  if (dict == nullptr) dict = TRY(Dict::make(t)).release();
  return dict;
}

Result<Ref<>> get_dict_attribute(Thread& t, Object& object) {
  if (Object* guard = namespace_descriptor(t, object)) return bind_descriptor(t, *guard, &object, *object.type);
  Dict* dict = TRY(instance_dict(t, object));
  if (dict == nullptr) return t.raise(exc::AttributeError, "This object has no __dict__");
  return retain(dict);
}

Result<void> set_dict_attribute(Thread& t, Object& object, Object* value) {
  if (Object* guard = namespace_descriptor(t, object))
    return guard->type->slots.descriptor_set(t, *guard, object, value);
  if (!has_instance_dict(*object.type)) return t.raise(exc::AttributeError, "This object has no __dict__");
  bool is_native = object.type->layout.dict_offset != 0;
  if (value == nullptr && is_native) return t.raise(exc::TypeError, "cannot delete __dict__");
  if (value != nullptr && !is<Dict>(*value)) {
    return t.raise(exc::TypeError, "__dict__ must be set to a dictionary, not a '{}'", *value->type);
  }
  TRY(instance_dict(t, object));
  decref(std::exchange(dict_place(object), static_cast<Dict*>(retain(value).release())));
  return {};
}

Result<bool> set_own_attribute(Thread& t, Object& object, Str& name, int32_t inline_index, Object* value) {
  Type& type = *object.type;
  if (type.has(type_flag::kInlineAttributes) && InlineAttributes::of(object).capacity != 0) {
    InlineAttributes& attributes = InlineAttributes::of(object);
    if (inline_index < 0 && value != nullptr) inline_index = add_to_shape(type, name);
    bool fits = static_cast<uint32_t>(inline_index) < attributes.capacity;
    if (value == nullptr)
      return fits && attributes.value(inline_index) != nullptr && take_inline_value(attributes, inline_index);
    if (fits) {
      incref(value);
      if (attributes.value(inline_index) == nullptr) {
        attributes.add(inline_index, value);
      } else {
        decref(std::exchange(attributes.value(inline_index), value));
      }
      return true;
    }
  }
  Ref<Dict> dict = retain(TRY(instance_dict(t, object)));
  if (value == nullptr) return static_cast<bool>(TRY(dict->pop(t, name)));
  TRY(dict->set(t, name, retain(value)));
  return true;
}

void traverse_class_fields(Object& object, Visitor& visit) {
  Type& type = *object.type;
  for_each_member(object, [&](Object* member) { visit.one(member); });
  if (type.has(type_flag::kInlineAttributes)) {
    InlineAttributes& attributes = InlineAttributes::of(object);
    for (size_t i = 0; i < std::max<size_t>(attributes.capacity, 1); ++i) visit.one(attributes.value(i));
  } else if (type.dict_offset != type.layout.dict_offset) {
    visit.one(pointer_at(object, type.dict_offset));
  }
  visit.one(&type);
}

void clear_class_fields(Object& object) {
  Type& type = *object.type;
  for_each_member(object, [](Object*& member) { decref_if_any(std::exchange(member, nullptr)); });
  if (type.has(type_flag::kInlineAttributes)) {
    InlineAttributes& attributes = InlineAttributes::of(object);
    size_t count = std::max<size_t>(attributes.capacity, 1);
    attributes.count = 0;
    for (size_t i = 0; i < count; ++i) decref_if_any(std::exchange(attributes.value(i), nullptr));
  } else if (type.dict_offset != type.layout.dict_offset) {
    decref_if_any(std::exchange(pointer_at(object, type.dict_offset), nullptr));
  }
}

}  // namespace imugi
