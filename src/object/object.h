// The head of every Python value, and the three ways to point at one.
//
//   T& or T*   borrowed: someone else keeps it alive
//   Ref<T>     owned by native code, released at the end of its scope
//   Field<T>   owned by another object, which lists it in its edges()
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace imugi {

using Size = intptr_t;
using Hash = int64_t;
inline constexpr Size kMaxSize = INTPTR_MAX;

class Interpreter;
class Thread;
struct Bytes;
struct Code;
struct Dict;
struct Exception;
struct Frame;
struct Function;
struct Int;
struct List;
struct Module;
struct Str;
struct Tuple;
struct Type;
struct TypeSpec;
struct WeakReference;

// The core layout that an object has, shared by a built-in type and its subclasses.
enum class Kind : uint8_t {
  Other,
  Int,
  Float,
  Complex,
  Str,
  Bytes,
  Tuple,
  List,
  Dict,
  Set,
  Type,
  Exception,
  Module,
  WeakReference
};

struct Object {
  Size refcount;
  Type* type;

  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  // Unchecked; see is<T>() and cast_if<T>().
  template <class T>
  T& as() {
    return static_cast<T&>(*this);
  }
};

struct VarObject : Object {
  Size size;
};

// Runs when the last reference goes. It may run any Python code, and keeps a pending exception.
void destroy(Object* object) noexcept;

inline void incref(Object* object) { ++object->refcount; }
[[gnu::always_inline]] inline void decref(Object* object) {
  if (--object->refcount == 0) destroy(object);
}
[[gnu::always_inline]] inline void decref_if_any(Object* object) {
  if (object != nullptr) decref(object);
}

// Every layout starts with its head, so this also works where T is only declared.
template <class T>
Object* head_of(T* object) {
  return reinterpret_cast<Object*>(object);
}

template <class T, class Base>
concept Extends = std::same_as<Base, Object> || std::same_as<T, Base> || std::derived_from<T, Base>;

template <class T = Object>
class Ref {
 public:
  Ref() = default;
  Ref(std::nullptr_t) {}
  Ref(Ref&& other) noexcept : pointer_(other.release()) {}
  template <Extends<T> U>
  Ref(Ref<U>&& other) noexcept : pointer_(reinterpret_cast<T*>(other.release())) {}
  Ref& operator=(Ref&& other) noexcept {
    decref_if_any(head_of(std::exchange(pointer_, other.release())));
    return *this;
  }
  ~Ref() { decref_if_any(head_of(pointer_)); }

  // Takes over a reference that the caller owns.
  static Ref adopt(T* pointer) {
    Ref result;
    result.pointer_ = pointer;
    return result;
  }

  T* get() const { return pointer_; }
  T& operator*() const { return *pointer_; }
  T* operator->() const { return pointer_; }
  explicit operator bool() const { return pointer_ != nullptr; }
  [[nodiscard]] T* release() { return std::exchange(pointer_, nullptr); }

  // An unchecked downcast that moves the reference out.
  template <class U>
  Ref<U> cast() {
    return Ref<U>::adopt(reinterpret_cast<U*>(release()));
  }

 private:
  T* pointer_ = nullptr;
};

template <class T>
Ref<T> adopt(T* pointer) {
  return Ref<T>::adopt(pointer);
}

template <std::derived_from<Object> T>
Ref<T> retain(T& object) {
  incref(&object);
  return adopt(&object);
}

// Null stays null.
template <class T>
Ref<T> retain(T* object) {
  if (object != nullptr) incref(head_of(object));
  return adopt(object);
}

// It has no destructor: the owner's edges() serves the collector and destruction alike.
template <class T = Object>
class Field {
 public:
  Field() = default;
  Field(const Field&) = delete;
  Field& operator=(const Field&) = delete;

  // Stores before it releases, because the old value's __del__ may look at this field.
  Field& operator=(Ref<T> value) {
    decref_if_any(head_of(std::exchange(pointer_, value.release())));
    return *this;
  }

  T* get() const { return pointer_; }
  T& operator*() const { return *pointer_; }
  T* operator->() const { return pointer_; }
  explicit operator bool() const { return pointer_ != nullptr; }
  Ref<T> take() { return adopt(std::exchange(pointer_, nullptr)); }

 private:
  T* pointer_ = nullptr;
};

template <class T>
Ref<T> retain(const Field<T>& field) {
  return retain(field.get());
}

template <class T>
Ref<T> retain(const Ref<T>& reference) {
  return retain(reference.get());
}

// The arguments of a call, all borrowed: `count` positional values, then one value for each name in `keywords`.
struct Args {
  Object* const* values = nullptr;
  Size count = 0;
  Tuple* keywords = nullptr;  // Null or non-empty.

  Object& operator[](Size index) const { return *values[index]; }
  Args without_first() const { return {values + 1, count - 1, keywords}; }
  inline Size keyword_count() const;  // These two are defined in tuple.h.
  inline Str& keyword_name(Size index) const;
  Object& keyword_value(Size index) const { return *values[count + index]; }
};

// A string literal. Its address is its identity, which makes finding its interned string quick.
struct Literal {
  consteval Literal(const char* literal) : text(literal) {}
  // For text that is known to live in a constant table.
  static constexpr Literal from_table(const char* text) { return Literal(text, 0); }
  const char* text;

 private:
  constexpr Literal(const char* literal, int) : text(literal) {}
};

}  // namespace imugi
