// One pass over the keys picks the cheapest comparison that gives the same answers as `<`.
#include "types/list/sort.h"

#include "object/interpreter.h"
#include "object/vector.h"
#include "types/list/merge_sort.h"
#include "types/sequence.h"

namespace imugi {
namespace {

// Numbers are unboxed, so sorting them never leaves the array.
struct SortItem {
  union {
    Object* key;
    int64_t integer;
    double real;
  };
  Object* value;
};

bool is_less_latin1(Str& left, Str& right) {
  // The terminating zero makes the first byte readable even in an empty string.
  if (left.data()[0] != right.data()[0]) return left.data()[0] < right.data()[0];
  int order = std::memcmp(left.data(), right.data(), std::min(left.size, right.size));
  return order != 0 ? order < 0 : left.size < right.size;
}

Result<void> sort_items(Thread& t, std::span<SortItem> items, SortItem* scratch) {
  auto all_keys = [&](auto test) {
    return std::all_of(items.begin(), items.end(), [&](const SortItem& item) { return test(*item.key); });
  };
  // Once a limit has tripped, all items count as equal, which ends the sort soon.
  const std::atomic<Limit>& stop = t.interpreter.stop;
  auto sort_by = [&](auto less) {
    auto unless_stopped = [less, &stop](const SortItem& a, const SortItem& b) {
      return stop.load(std::memory_order_relaxed) == Limit::None && less(a, b);
    };
    MergeSort(items.data(), std::ssize(items), scratch, unless_stopped).run();
  };
  TRY(t.charge(std::ssize(items)));

  if (all_keys([&](Object& key) { return key.type == t.types.integer && key.as<Int>().is_word(); })) {
    for (SortItem& item : items) item.integer = item.key->as<Int>().word_value();
    sort_by([](const SortItem& a, const SortItem& b) { return a.integer < b.integer; });
  } else if (all_keys([&](Object& key) { return key.type == t.types.floating; })) {
    for (SortItem& item : items) item.real = item.key->as<Float>().value;
    sort_by([](const SortItem& a, const SortItem& b) { return a.real < b.real; });
  } else if (all_keys([&](Object& key) { return key.type == t.types.str && key.as<Str>().width == 1; })) {
    sort_by([](const SortItem& a, const SortItem& b) { return is_less_latin1(a.key->as<Str>(), b.key->as<Str>()); });
  } else {
    bool failed = false;
    sort_by([&](const SortItem& a, const SortItem& b) {
      if (failed || (failed = t.charge().failed())) return false;
      Result<bool> less = is_less(t, *a.key, *b.key);
      failed = less.failed();
      return less.take();
    });
    if (failed) return Failure{};
  }
  return t.charge(0);
}

Result<void> sort_values(Thread& t, std::span<Object*> values, Object* key, bool reverse) {
  Size size = std::ssize(values);
  Ref<List> keys;
  if (key != nullptr) {
    keys = TRY(List::make(t, size));
    for (Object*& value : values) keys->append_reserved(TRY(call_with(t, *key, {&value, 1})));
  }
  if (size < 2) return {};

  // Reversing before and after keeps equal items in their original order.
  auto place = [&](Size index) { return reverse ? size - 1 - index : index; };
  Vector<SortItem> space;
  TRY(space.reserve(t, size + MergeSort<SortItem, bool>::scratch_size(size)));
  SortItem* items = space.data();
  for (Size i = 0; i < size; ++i) items[place(i)] = {{keys ? keys->items[i] : values[i]}, values[i]};
  Result<void> outcome = sort_items(t, {items, values.size()}, items + size);
  for (Size i = 0; i < size; ++i) values[i] = items[place(i)].value;
  return outcome;
}

}  // namespace

Result<void> sort_list(Thread& t, List& list, Object* key, bool reverse) {
  // No operation leaves a capacity of -1, so any change shows.
  Object** items = std::exchange(list.items, nullptr);
  Size size = std::exchange(list.size, 0);
  Size capacity = std::exchange(list.capacity, -1);
  Result<void> outcome = sort_values(t, {items, items + size}, key && t.is_none(*key) ? nullptr : key, reverse);

  std::swap(list.items, items);
  std::swap(list.size, size);
  bool modified = std::exchange(list.capacity, capacity) != -1;
  while (size > 0) decref(items[--size]);
  free_buffer(items);
  if (modified && !outcome.failed()) return t.raise(exc::ValueError, "list modified during sort");
  return outcome;
}

}  // namespace imugi
