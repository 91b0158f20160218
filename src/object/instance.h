// Where instances of classes keep their attributes.
//
// A class remembers the names that its instances have used, in its Shape. Each instance ends in one value for each,
// so a warm attribute access is one load at a known offset. An instance changes to a real dict, for good, when code
// asks for its __dict__ or gives it a name that it has no room for.
#pragma once

#include "object/dict.h"
#include "object/interpreter.h"

namespace imugi {

struct Shape {
  static constexpr int kMostNames = 60;
  int count;
  int slack;               // The room that new instances get for names still to come. It soon shrinks to one.
  int instances;           // How many there have been, until then.
  int least_capacity;      // That any instance has had. Zero once one has changed to a dict.
  Str* names[kMostNames];  // Interned and owned.
};

// Lies at the type's basic_size.
struct InlineAttributes {
  static constexpr int kOrderInHeader = 6;

  uint8_t capacity;  // Zero once the instance has a dict.
  uint8_t count;
  uint8_t first_order[kOrderInHeader];  // The indices in the order of assignment; the rest follow the values.
  union {
    Object* values[1];  // `capacity` of them, null where unset.
    Dict* dict;         // May be null after `del x.__dict__`.
  };

  static InlineAttributes& of(Object& object) { return at(object, object.type->basic_size); }
  static InlineAttributes& at(Object& object, size_t offset) {
    return *reinterpret_cast<InlineAttributes*>(reinterpret_cast<char*>(&object) + offset);
  }
  static size_t size_for(size_t capacity) {
    return 8 + capacity * sizeof(Object*) + (capacity > kOrderInHeader ? capacity - kOrderInHeader : 0);
  }
  Object*& value(size_t index) { return *(&values[0] + index); }
  uint8_t& order(size_t position) {
    if (position < kOrderInHeader) return first_order[position];
    return reinterpret_cast<uint8_t*>(&value(capacity))[position - kOrderInHeader];
  }
  // Sets a value that was unset, taking over the reference.
  void add(size_t index, Object* owned) {
    value(index) = owned;
    order(count++) = static_cast<uint8_t>(index);
  }
};

inline Object*& pointer_at(Object& object, ptrdiff_t offset) {
  return *reinterpret_cast<Object**>(reinterpret_cast<char*>(&object) + offset);
}

inline Interpreter::CachedAttribute& attribute_cache_entry(Interpreter& interpreter, uint32_t version,
                                                           const Str* name) {
  size_t index = (version * 0x9e5 + (reinterpret_cast<uintptr_t>(name) >> 4)) % Interpreter::kAttributeCacheSize;
  return interpreter.attribute_cache[index];
}

// The object's dict if it has one just now.
inline Dict* existing_dict(Object& object) {
  if (object.type->has(type_flag::kInlineAttributes)) {
    InlineAttributes& attributes = InlineAttributes::of(object);
    return attributes.capacity == 0 ? attributes.dict : nullptr;
  }
  return object.type->dict_offset != 0 ? static_cast<Dict*>(pointer_at(object, object.type->dict_offset)) : nullptr;
}

// The usual class: its instances hold nothing but their inline attributes and their weak references.
inline constexpr size_t kPlainInstanceSize = sizeof(Object) + sizeof(WeakList);
inline bool is_plain_class(const Type& type) {
  return type.has(type_flag::kInlineAttributes) && type.basic_size == kPlainInstanceSize &&
         type.weak_offset == sizeof(Object);
}

inline bool has_instance_dict(const Type& type) {
  return type.dict_offset != 0 || type.has(type_flag::kInlineAttributes);
}

// The instance's own value for a name, or null. `inline_index` comes from Type::find().
inline Object* own_attribute(Thread& t, Object& object, Str& name, int32_t inline_index) {
  if (object.type->has(type_flag::kInlineAttributes)) {
    InlineAttributes& attributes = InlineAttributes::of(object);
    if (static_cast<uint32_t>(inline_index) < attributes.capacity) return attributes.value(inline_index);
  }
  Dict* dict = existing_dict(object);
  return dict != nullptr ? dict->find(t, name) : nullptr;
}

// For an instance that is about to be of this class, and has room for so many values.
void note_capacity(Type& type, int capacity);
// Sets or, given null, deletes the instance's own value. False if there was none to delete.
Result<bool> set_own_attribute(Thread& t, Object& object, Str& name, int32_t inline_index, Object* value);

// What classes have added to their native base: __slots__, attributes or a dict.
void traverse_class_fields(Object& object, Visitor& visit);
void clear_class_fields(Object& object);

// The start of a method call: the function to call with the object as its first argument, if `needs_self`.
struct FoundMethod {
  Ref<> callable;
  bool needs_self;
};
Result<FoundMethod> find_method(Thread& t, Object& object, Str& name);
// Applies the descriptor protocol to what Type::lookup() found.
Result<Ref<>> bind_descriptor(Thread& t, Object& found, Object* instance, Type& owner);
[[gnu::cold]] Failure raise_no_attribute(Thread& t, Object& object, Str& name);

// object.__new__ and object.__init__, which other code recognises by their addresses.
Result<Ref<>> construct_object(Thread& t, Type& type, const Args& args);
Result<void> init_object(Thread& t, Object& self, const Args& args);
// type.__getattribute__ and ModuleType.__getattribute__, likewise.
Result<Ref<>> get_type_attribute(Thread& t, Object& type, Str& name);
Result<Ref<>> get_module_attribute(Thread& t, Object& module, Str& name);

}  // namespace imugi
