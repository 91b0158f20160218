// Types: the constant description of a native type (TypeSpec), and the object that an interpreter makes of it.
#pragma once

#include <span>
#include <string_view>

#include "bytecode/opcodes.h"
#include "object/builtin_types.h"
#include "object/result.h"

namespace imugi {

struct Buffer;
struct Method;
struct Shape;
class Visitor;

using UnarySlot = Result<Ref<>> (*)(Thread&, Object&);
// Called with the operands in source order, so either one may be of another type: answer t.not_implemented() then.
using BinarySlot = Result<Ref<>> (*)(Thread&, Object& left, Object& right);
using TernarySlot = Result<Ref<>> (*)(Thread&, Object& base, Object& exponent, Object& modulus);
using RepeatSlot = Result<Ref<>> (*)(Thread&, Object&, Size count);
using CallSlot = Result<Ref<>> (*)(Thread&, Object&, const Args&);

// What the protocols call. A null slot is inherited from the base; `hash` and `compare` are inherited as a pair,
// so a type that sets only `compare` is unhashable. Each slot also appears as its special method.
struct Slots {
  Result<Ref<>> (*construct)(Thread&, Type&, const Args&);  // __new__. A native type does not inherit object's.
  Result<void> (*init)(Thread&, Object&, const Args&);
  void (*finalize)(Thread&, Object&);  // __del__. Runs with no exception pending; what it leaves is reported.
  CallSlot call;
  UnarySlot repr, str;
  Result<Hash> (*hash)(Thread&, Object&);
  Result<Ref<>> (*compare)(Thread&, Object& self, Object& other, CompareOp);
  Result<Ref<>> (*get_attribute)(Thread&, Object&, Str& name);
  Result<void> (*set_attribute)(Thread&, Object&, Str& name, Object* value);  // A null value deletes.
  Result<Ref<>> (*descriptor_get)(Thread&, Object&, Object* instance, Object* owner);
  Result<void> (*descriptor_set)(Thread&, Object&, Object& instance, Object* value);
  UnarySlot iter;
  UnarySlot next;  // Null at the end; failing with StopIteration means the same.
  UnarySlot await, async_iter, async_next;
  Result<bool> (*truth)(Thread&, Object&);
  Result<Size> (*length)(Thread&, Object&);
  Result<Ref<>> (*get_item)(Thread&, Object&, Object& key);
  Result<void> (*set_item)(Thread&, Object&, Object& key, Object* value);
  Result<bool> (*contains)(Thread&, Object&, Object& item);
  BinarySlot concat, inplace_concat;  // Sequence `+`, tried after the numeric slots; the left operand is `self`.
  RepeatSlot repeat, inplace_repeat;
  BinarySlot binary[2 * kPlainBinaryOpCount];  // By BinaryOp; the two for `**` stay unused.
  TernarySlot power, inplace_power;
  BinarySlot divmod;
  UnarySlot negative, positive, absolute, invert, to_int, to_float, to_index;
  Result<void> (*get_buffer)(Thread&, Object&, Buffer& view, bool writable);
  void (*release_buffer)(Object&);

  BinarySlot& operator[](BinaryOp op) { return binary[static_cast<int>(op)]; }
};

// How to walk and free one C++ struct. Made by layout_of<T>().
struct Layout {
  uint32_t size = 0;       // Zero: the base's layout.
  uint32_t item_size = 0;  // Non-zero when instances end in a variable part.
  int32_t dict_offset = 0;
  int32_t weak_offset = 0;
  Kind kind = Kind::Other;
  void (*traverse)(Object&, Visitor&) = nullptr;  // Set when the collector tracks instances.
  void (*clear)(Object&) = nullptr;               // Drops the references, to break a cycle.
  void (*release)(Object&) = nullptr;             // Drops everything but the object's own memory.
  void (*destroy)(Object*) = nullptr;             // A shortcut for the whole destruction of the exact type.
};

// A computed attribute. A null `set` makes it read-only; a null value deletes.
struct Accessor {
  const char* name;
  Result<Ref<>> (*get)(Thread&, Object&);
  Result<void> (*set)(Thread&, Object&, Object* value);
  bool is_member = false;  // Shows as a member_descriptor rather than a getset_descriptor.
};

// A view of a constant array whose element type may be incomplete.
template <class T>
struct Table {
  constexpr Table() = default;
  template <size_t N>
  constexpr Table(const T (&rows)[N]) : first(rows), last(rows + N) {}
  const T* begin() const { return first; }
  const T* end() const { return last; }
  const T* first = nullptr;
  const T* last = nullptr;
};

namespace type_flag {
// For specs. The values that CPython also has are the ones that __flags__ shows.
inline constexpr uint32_t kSequence = 1 << 5, kMapping = 1 << 6;  // For `match`; kMapping also says "no sequence".
inline constexpr uint32_t kBaseType = 1 << 10;                    // May be subclassed.
inline constexpr uint32_t kMethodLike = 1 << 17;                  // Calling with self first equals binding.
inline constexpr uint32_t kMatchSelf = 1 << 22;
inline constexpr uint32_t kNoInstances = 1 << 7;
// Set by the runtime.
inline constexpr uint32_t kImmutable = 1 << 8, kClass = 1 << 9, kReady = 1 << 12, kCollected = 1 << 14;
inline constexpr uint32_t kAbstract = 1 << 20, kInlineAttributes = 1 << 4, kForeignMro = 1 << 1;
// Python code holds the class's real dict, and may edit it unnoticed, so nothing found in it can be cached.
inline constexpr uint32_t kExposedDict = 1 << 2;
}  // namespace type_flag

struct TypeSpec {
  const char* name;                // "collections.deque"; without a dot the module is builtins.
  const TypeSpec* base = nullptr;  // Null: object.
  uint32_t flags = 0;
  Layout layout = {};
  void (*slots)(Slots&) = nullptr;
  Table<Method> methods = {};
  Table<Accessor> accessors = {};
  Result<void> (*populate)(Thread&, Type&, Dict&) = nullptr;  // Adds any other class attributes.
  const char* doc = nullptr;
};

struct WeakList {
  WeakReference* first = nullptr;
};

// What a name means for a type's instances.
struct TypeAttribute {
  Object* value;         // From the first class of the MRO that has it, or null. Borrowed.
  int32_t inline_index;  // Where instances keep their own value, or -1.
};

// What hot paths would otherwise look up each time. A type has these only while it has a version.
struct Shortcuts {
  Function* initializer;  // These two are borrowed, and null unless they are Python functions.
  Function* get_item;
  uint16_t instance_size;  // Once the shape has settled, allocate_instance() keeps its sums in these two.
  uint8_t inline_capacity;
  bool are_known;      // Speaks for all but those two.
  bool has_own_class;  // An instance's __class__ is its type.
};

struct Type : Object {
  static constexpr Kind kKind = Kind::Type;

  void (*destroy)(Object*) = nullptr;
  Interpreter* interpreter = nullptr;
  uint32_t version = 0;  // Zero until a cache needs one, and after an edit. Never reused.
  uint32_t flags = 0;
  Kind kind = Kind::Other;
  Kind exact_kind = Kind::Other;  // Other for a subclass.
  bool is_watched = false;        // The JIT wants to hear of its changes.
  uint32_t prefix_size = 0;  // Bytes before the head: the collector's links, and a variable-size subclass's fields.
  uint32_t basic_size = 0;
  int32_t dict_offset = 0;  // Zero when there is none, or when attributes are inline.
  int32_t weak_offset = 0;
  int32_t first_member_offset = 0;  // This class's own __slots__, one pointer each.
  uint32_t member_count = 0;
  Shortcuts shortcuts = {};
  const TypeSpec* spec = nullptr;         // Null for a class made by Python code.
  const TypeSpec* native_spec = nullptr;  // The nearest native type's.
  Layout layout;                          // The nearest native type's.
  Shape* shape = nullptr;                 // With kInlineAttributes.
  Slots slots = {};

  Field<Str> name_object;
  Field<Str> qualified_name;
  Field<Type> base;
  Field<Tuple> bases;
  Field<Tuple> mro;
  Field<Dict> attributes;  // Use dict(): a native type fills this on first use.
  Field<Tuple> member_names;
  WeakList weak_references;
  Type** subclasses = nullptr;  // Borrowed; each takes itself off when it dies.
  uint32_t subclass_count = 0;

  bool has(uint32_t flag) const { return (flags & flag) != 0; }
  bool is_class() const { return has(type_flag::kClass); }
  // The name that error messages use: dotted for a native type of a module.
  std::string_view name() const;
  bool is_subtype_of(const Type& other) const { return this == &other || inherits_from(other); }
  bool inherits_from(const Type& other) const;
  bool extends(const TypeSpec& native) const {
    for (const TypeSpec* step = native_spec; step != nullptr; step = step->base) {
      if (step == &native) return true;
    }
    return false;
  }

  Dict& dict(Thread& t);
  // Searches the MRO, through a cache. Borrowed, or null; never fails.
  Object* lookup(Thread& t, Str& name) { return find(t, name).value; }
  Object* lookup(Thread& t, Literal name);
  TypeAttribute find(Thread& t, Str& name);
  const Shortcuts& known_shortcuts(Thread& t) {
    if (!shortcuts.are_known) [[unlikely]]
      find_shortcuts(t);
    return shortcuts;
  }
  void find_shortcuts(Thread& t);
  // Must follow any direct change to dict(), and come before the old value dies. `name` is all that has changed.
  void modified(Str* name = nullptr);
  // Zero if this type cannot be cached.
  uint32_t ensure_version();

  void traverse(Visitor& visit);
  void clear();
  void release();
};

template <class T>
concept HasOwnSpec = std::same_as<decltype(T::spec), const TypeSpec>;

// A layout names its type by a static `spec` or, if it is a core one, by kCoreSpec or kKind.
template <class T>
bool is(const Object& object) {
  if constexpr (HasOwnSpec<T>) {
    return object.type->extends(T::spec);
  } else if constexpr (requires { T::kCoreSpec; }) {
    return object.type->extends(*T::kCoreSpec);
  } else {
    return object.type->kind == T::kKind;
  }
}

template <class T>
bool is_exact(const Object& object) {
  if constexpr (HasOwnSpec<T>) {
    return object.type->spec == &T::spec;
  } else if constexpr (requires { T::kCoreSpec; }) {
    return object.type->spec == T::kCoreSpec;
  } else {
    return object.type->exact_kind == T::kKind;
  }
}

template <class T>
T* cast_if(Object& object) {
  return is<T>(object) ? &object.as<T>() : nullptr;
}

template <class T>
T* cast_if_exact(Object& object) {
  return is_exact<T>(object) ? &object.as<T>() : nullptr;
}

}  // namespace imugi
