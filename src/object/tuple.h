// Tuples: `size` owned references, inline.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct Tuple : VarObject {
  static constexpr Kind kKind = Kind::Tuple;
  static constexpr uint32_t kItemSize = sizeof(Object*);

  Object* items[0];

  Object& operator[](Size index) const { return *items[index]; }
  Object* const* begin() const { return items; }
  Object* const* end() const { return items + size; }
  std::span<Object* const> span() const { return {begin(), end()}; }
  Args as_args() const { return {items, size}; }
  // Fills a slot of a new tuple.
  void init(Size index, Ref<> item) { items[index] = item.release(); }

  // Its slots are null until init(). A size of 0 gives the shared empty tuple.
  static Result<Ref<Tuple>> make(Thread& t, Size size);
  // The same for tuple or any subclass.
  static Result<Ref<Tuple>> make_as(Thread& t, Type& type, Size size);
  static Result<Ref<Tuple>> from_items(Thread& t, std::span<Object* const> items);
  // tuple(iterable).
  static Result<Ref<Tuple>> from_iterable(Thread& t, Object& iterable);

  void traverse(Visitor& visit) {
    for (Object* item : *this) visit.one(item);
  }
  void clear() {}  // A cycle through a tuple also passes through something mutable.
  void release() {
    for (Size i = size; i-- > 0;) decref_if_any(items[i]);
  }
  static void destroy_exact(Object* object);
};

inline Size Args::keyword_count() const { return keywords != nullptr ? keywords->size : 0; }
inline Str& Args::keyword_name(Size index) const { return *reinterpret_cast<Str*>(keywords->items[index]); }

}  // namespace imugi
