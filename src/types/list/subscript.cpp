#include "types/list/subscript.h"

#include "types/sequence.h"

namespace imugi {
namespace {

// Items taken out of a list. They are released only once the list is whole again, since their __del__ may look at it.
class RemovedItems {
 public:
  RemovedItems() = default;
  RemovedItems(const RemovedItems&) = delete;
  ~RemovedItems() {
    for (Size i = 0; i < count_; ++i) decref(items_[i]);
    if (items_ != few_) free_buffer(items_);
  }

  Result<void> reserve(Thread& t, Size count) {
    if (count > std::ssize(few_)) items_ = static_cast<Object**>(TRY(t.allocate_buffer(count * sizeof(Object*))));
    return {};
  }
  void add(Object* item) { items_[count_++] = item; }

 private:
  Object* few_[16];
  Object** items_ = few_;
  Size count_ = 0;
};

Failure bad_list_subscript(Thread& t, Object& key) {
  return t.raise(exc::TypeError, "list indices must be integers or slices, not {}", *key.type);
}

Result<void> replace_range(Thread& t, List& self, Size start, Size count, std::span<Object* const> items) {
  Size growth = std::ssize(items) - count;
  if (count == 0 && growth == 0) return {};
  RemovedItems removed;
  TRY(removed.reserve(t, count));
  if (self.size + growth > self.capacity) TRY(self.grow(t, self.size + growth));
  Object** gap = self.items + start;
  for (Size i = count; i-- > 0;) removed.add(gap[i]);
  if (growth != 0) std::memmove(gap + items.size(), gap + count, (self.size - start - count) * sizeof(Object*));
  copy_references(gap, items.data(), std::ssize(items));
  self.size += growth;
  if (growth < 0) self.shrink_if_sparse();
  return {};
}

Result<void> delete_slice(Thread& t, List& self, Slice::Bounds bounds) {
  Size count = bounds.clip(self.size);
  if (count == 0) return {};
  if (bounds.step == 1) return replace_range(t, self, bounds.start, count, {});
  Size step = std::abs(bounds.step);
  Size first = bounds.step > 0 ? bounds.start : bounds.start - step * (count - 1);
  RemovedItems removed;
  TRY(removed.reserve(t, count));
  Object** out = self.items + first;
  for (Size i = 0; i < count; ++i) {
    Object** doomed = self.items + first + i * step;
    removed.add(*doomed);
    out = std::copy(doomed + 1, i + 1 < count ? doomed + step : self.items + self.size, out);
  }
  self.size -= count;
  self.shrink_if_sparse();
  return {};
}

Result<void> assign_slice(Thread& t, List& self, Slice::Bounds bounds, Object& value) {
  if (!is_iterable(value)) {
    return t.raise(exc::TypeError,
                   bounds.step == 1 ? "can only assign an iterable" : "must assign iterable to extended slice");
  }
  Ref<List> source;
  if (!is_exact<Tuple>(value)) {
    source = &value == &self         ? TRY(List::from_items(t, self.span()))
             : is_exact<List>(value) ? retain(value.as<List>())
                                     : TRY(List::from_iterable(t, value));
  }
  std::span<Object* const> items = source ? source->span() : value.as<Tuple>().span();

  Size count = bounds.clip(self.size);
  if (bounds.step == 1) return replace_range(t, self, bounds.start, count, items);
  if (std::ssize(items) != count) {
    return t.raise(exc::ValueError, "attempt to assign sequence of size {} to extended slice of size {}", items.size(),
                   count);
  }
  RemovedItems removed;
  TRY(removed.reserve(t, count));
  for (Size i = 0; i < count; ++i) {
    removed.add(std::exchange(self.items[bounds.start + i * bounds.step], retain(*items[i]).release()));
  }
  return {};
}

}  // namespace

Result<Ref<>> list_get_item(Thread& t, List& self, Object& key) {
  if (has_index(key)) {
    Size index = TRY(subscript_index(t, key));
    if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "list index out of range");
    return retain(self[index]);
  }
  if (key.type != t.types.slice) return bad_list_subscript(t, key);
  Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
  Size count = bounds.clip(self.size);
  Ref<List> result = TRY(List::make(t, count));
  if (count != 0) copy_references(result->items, self.items + bounds.start, count, bounds.step);
  result->size = count;
  return result;
}

Result<void> list_set_item(Thread& t, List& self, Object& key, Object* value) {
  if (has_index(key)) {
    Size index = TRY(subscript_index(t, key));
    if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "list assignment index out of range");
    if (value != nullptr) {
      self.set(index, retain(*value));
    } else {
      self.take(index);
    }
    return {};
  }
  if (key.type != t.types.slice) return bad_list_subscript(t, key);
  Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
  return value != nullptr ? assign_slice(t, self, bounds, *value) : delete_slice(t, self, bounds);
}

}  // namespace imugi
