// The storage of tuples and lists.
#include <algorithm>
#include <cstring>

#include "object/lifetime.h"
#include "object/list.h"
#include "object/protocols.h"

namespace imugi {

namespace {

constexpr Size kMostItems = kMaxSize / 4 / sizeof(void*);

void copy_references(Object* const* from, Size count, Object** to) {
  for (Size i = 0; i < count; ++i) {
    incref(from[i]);
    to[i] = from[i];
  }
}

Result<void> set_capacity(Thread& t, List& list, Size capacity) {
  if (capacity > kMostItems) return t.raise_no_memory();
  list.items = static_cast<Object**>(TRY(t.reallocate_buffer(list.items, capacity * sizeof(void*))));
  list.capacity = capacity;
  return {};
}

Size roomy_capacity(Size count) { return (count + count / (count < 64 ? 1 : count < 4096 ? 2 : 8) + 3) & ~Size{1}; }

}  // namespace

Result<Ref<Tuple>> Tuple::make(Thread& t, Size size) {
  if (size == 0) return retain(t.singletons.empty_tuple);
  if (size > kMostItems) return t.raise_no_memory();
  Ref<Tuple> tuple = TRY(allocate_tracked<Tuple>(t, *t.types.tuple, sizeof(Tuple) + size * sizeof(void*)));
  tuple->size = size;
  std::fill_n(tuple->items, size, nullptr);
  return tuple;
}

Result<Ref<Tuple>> Tuple::make_as(Thread& t, Type& type, Size size) {
  if (&type == t.types.tuple) return make(t, size);
  if (size > kMostItems) return t.raise_no_memory();
  Ref<Tuple> tuple = TRY(allocate<Tuple>(t, type, size * sizeof(void*)));
  tuple->size = size;
  return tuple;
}

Result<Ref<Tuple>> Tuple::from_items(Thread& t, std::span<Object* const> items) {
  if (items.empty()) return retain(t.singletons.empty_tuple);
  Ref<Tuple> tuple = TRY(allocate_tracked<Tuple>(t, *t.types.tuple, sizeof(Tuple) + items.size_bytes()));
  tuple->size = std::ssize(items);
  copy_references(items.data(), tuple->size, tuple->items);
  return tuple;
}

Result<Ref<Tuple>> Tuple::from_iterable(Thread& t, Object& iterable) {
  if (auto* tuple = cast_if_exact<Tuple>(iterable)) return retain(tuple);
  if (auto* list = cast_if_exact<List>(iterable)) return from_items(t, list->span());
  return from_items(t, TRY(List::from_iterable(t, iterable))->span());
}

void Tuple::destroy_exact(Object* object) {
  destroy_core_container(object, [object] { object->as<Tuple>().release(); });
}

Result<Ref<List>> List::make(Thread& t, Size capacity) {
  Ref<List> list = TRY(allocate_tracked<List>(t, *t.types.list));
  list->size = list->capacity = 0;
  list->items = nullptr;
  if (capacity <= 0) return list;
  if (capacity > kMostItems) return t.raise_no_memory();
  list->items = static_cast<Object**>(TRY(t.allocate_buffer(capacity * sizeof(void*))));
  list->capacity = capacity;
  return list;
}

Result<Ref<List>> List::from_items(Thread& t, std::span<Object* const> items) {
  Ref<List> list = TRY(make(t, std::ssize(items)));
  list->size = std::ssize(items);
  copy_references(items.data(), list->size, list->items);
  return list;
}

Result<Ref<List>> List::from_iterable(Thread& t, Object& iterable) {
  Ref<List> list = TRY(make(t));
  TRY(list->extend(t, iterable));
  return list;
}

Result<void> List::grow(Thread& t, Size wanted) {
  if (wanted <= capacity) return {};
  if (wanted > kMostItems) return t.raise_no_memory();
  // A jump well past the old size is a bulk operation, which is usually the last.
  return set_capacity(t, *this, wanted > roomy_capacity(size) ? wanted : roomy_capacity(wanted));
}

void List::shrink_if_sparse() {
  if (size >= capacity / 4 || capacity < 32) return;
  Size smaller = roomy_capacity(size);
  if (void* moved = type->interpreter->heap.reallocate(items, smaller * sizeof(void*), Heap::Use::Buffer)) {
    items = static_cast<Object**>(moved);
    capacity = smaller;
  }
}

Result<void> List::insert(Thread& t, Size index, Ref<> item) {
  TRY(grow(t, size + 1));
  std::memmove(items + index + 1, items + index, (size++ - index) * sizeof(void*));
  items[index] = item.release();
  return {};
}

Ref<> List::take(Size index) {
  Ref<> item = adopt(items[index]);
  if (--size != index) std::memmove(items + index, items + index + 1, (size - index) * sizeof(void*));
  shrink_if_sparse();
  return item;
}

Result<void> List::extend(Thread& t, Object& iterable) {
  bool is_list = is_exact<List>(iterable) || &iterable == this;
  if (is_list || is_exact<Tuple>(iterable)) {
    Size count = iterable.as<VarObject>().size;
    TRY(grow(t, size + count));
    copy_references(is_list ? iterable.as<List>().items : iterable.as<Tuple>().items, count, items + size);
    size += count;
    return {};
  }
  Ref<> iterator = TRY(get_iterator(t, iterable));
  Size hint = iterable.type == t.types.generator ? 0 : TRY(length_hint(t, iterable, 0));
  if (hint <= kMaxSize - size) TRY(grow(t, size + hint));
  while (Ref<> item = TRY(next_item(t, *iterator))) TRY(append(t, std::move(item)));
  shrink_if_sparse();
  return {};
}

void List::clear() {
  Object** old_items = std::exchange(items, nullptr);
  capacity = 0;
  for (Size i = std::exchange(size, 0); i-- > 0;) decref_if_any(old_items[i]);
  free_buffer(old_items);
}

void List::destroy_exact(Object* object) {
  destroy_core_container(object, [object] { object->as<List>().clear(); });
}

}  // namespace imugi
