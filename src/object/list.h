// Lists: `size` owned references in a separate buffer. Any call that runs Python code may resize a list.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct List : VarObject {
  static constexpr Kind kKind = Kind::List;

  Object** items;
  Size capacity;

  bool empty() const { return size == 0; }
  Object& operator[](Size index) const { return *items[index]; }
  Object* const* begin() const { return items; }
  Object* const* end() const { return items + size; }
  std::span<Object* const> span() const { return {begin(), end()}; }

  void set(Size index, Ref<> item) { decref(std::exchange(items[index], item.release())); }
  Result<void> append(Thread& t, Ref<> item) {
    if (size >= capacity) [[unlikely]]
      TRY(grow(t, size + 1));
    append_reserved(std::move(item));
    return {};
  }
  void append_reserved(Ref<> item) { items[size++] = item.release(); }
  Result<void> insert(Thread& t, Size index, Ref<> item);  // 0 <= index <= size.
  Ref<> take(Size index);                                  // Removes the item and closes the gap.
  Result<void> extend(Thread& t, Object& iterable);
  // Makes room for `wanted` items in all, with some to spare.
  Result<void> grow(Thread& t, Size wanted);
  // Gives memory back once less than half of it is used.
  void shrink_if_sparse();

  // Empty, with room for `capacity` items.
  static Result<Ref<List>> make(Thread& t, Size capacity = 0);
  static Result<Ref<List>> from_items(Thread& t, std::span<Object* const> items);
  static Result<Ref<List>> from_iterable(Thread& t, Object& iterable);

  void traverse(Visitor& visit) {
    for (Object* item : *this) visit.one(item);
  }
  void clear();
  static void destroy_exact(Object* object);
};

}  // namespace imugi
