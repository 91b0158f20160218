// Reading and writing the items of a memoryview.
//
// Converting an index or a value can run code that releases the view, so memory is touched only after a last check.

#include "types/bytes/bytes.h"
#include "types/bytes/items.h"
#include "types/bytes/memoryview.h"
#include "types/sequence.h"

namespace imugi {
namespace {

Result<ItemType> item_type_of(Thread& t, MemoryView& self) {
  char code = native_format_code(self.format);
  if (code == 0) return t.raise(exc::NotImplementedError, "memoryview: unsupported format {}", self.format);
  ItemType type = ItemType::of(code);
  if (type.size == 0) return t.raise(exc::NotImplementedError, "memoryview: format {} not supported", code);
  return type;
}

Result<Size> axis_offset(Thread& t, MemoryView& self, int axis, Size index) {
  if (!wrap_index(index, self.shape()[axis]))
    return t.raise(exc::IndexError, "index out of bounds on dimension {}", axis + 1);
  return index * self.strides()[axis];
}

bool is_tuple_of(Object& key, bool (*test)(const Object&)) {
  return is<Tuple>(key) &&
         std::all_of(key.as<Tuple>().begin(), key.as<Tuple>().end(), [&](Object* item) { return test(*item); });
}

// Where the one item that `key` names lies, from the view's start.
Result<Size> item_offset(Thread& t, MemoryView& self, Object& key, const char* about_slices) {
  if (self.dimensions == 0) {
    if (&key == t.singletons.ellipsis || (is<Tuple>(key) && key.as<Tuple>().size == 0)) return 0;
    return t.raise(exc::TypeError, "invalid indexing of 0-dim memory");
  }
  if (has_index(key) && self.dimensions == 1) return axis_offset(t, self, 0, TRY(subscript_index(t, key)));
  if (has_index(key)) return t.raise(exc::NotImplementedError, "sub-views are not implemented");
  if (!is_tuple_of(key, has_index)) {
    if (is<Slice>(key) || is_tuple_of(key, is<Slice>)) return t.raise(exc::NotImplementedError, about_slices);
    return t.raise(exc::TypeError, "memoryview: invalid slice key");
  }
  Tuple& indexes = key.as<Tuple>();
  if (indexes.size < self.dimensions) return t.raise(exc::NotImplementedError, "sub-views are not implemented");
  if (indexes.size > self.dimensions) {
    return t.raise(exc::TypeError, "cannot index {}-dimension view with {}-element tuple", self.dimensions,
                   indexes.size);
  }
  Size offset = 0;
  for (int axis = 0; axis < self.dimensions; ++axis)
    offset += TRY(axis_offset(t, self, axis, TRY(subscript_index(t, indexes[axis]))));
  return offset;
}

Result<Ref<MemoryView>> slice_view(Thread& t, MemoryView& self, Slice& slice) {
  Ref<MemoryView> part = TRY(self.derive(t, self.dimensions));
  Slice::Bounds bounds = TRY(slice.bounds(t));
  part->shape()[0] = bounds.clip(self.shape()[0]);
  if (part->shape()[0] > 0) part->data += bounds.start * self.strides()[0];
  part->strides()[0] = static_cast<Size>(static_cast<size_t>(self.strides()[0]) * bounds.step);
  return part;
}

// Converts into `item`. Failures are TypeError for the wrong kind of value, and ValueError for one out of range.
Result<void> pack_item(Thread& t, ItemType type, uint8_t* item, Object& value) {
  if (type.is_integer()) {
    Ref<Int> number = TRY(to_index(t, value));
    if (!type.holds(*number)) return t.raise(exc::ValueError);
    type.store_bits(item, number->low_bits());
  } else if (type.form == ItemType::Form::Real) {
    type.store_real(item, TRY(to_double(t, value)));
  } else if (type.form == ItemType::Form::Boolean) {
    *item = TRY(is_true(t, value));
  } else {
    if (!is<Bytes>(value) || value.as<Bytes>().size != 1)
      return t.raise(is<Bytes>(value) ? exc::ValueError : exc::TypeError);
    *item = value.as<Bytes>().data[0];
  }
  return {};
}

std::string_view without_native_mark(std::string_view format) { return format.substr(format.starts_with('@')); }

bool same_shape(MemoryView& a, MemoryView& b) {
  if (a.dimensions != b.dimensions) return false;
  for (int axis = 0; axis < a.dimensions; ++axis) {
    if (a.shape()[axis] != b.shape()[axis]) return false;
    if (a.shape()[axis] == 0) break;
  }
  return true;
}

Result<Ref<Bytes>> items_in_order(Thread& t, MemoryView& view) { return bytes_of_object(t, view); }

Result<void> assign_view_slice(Thread& t, MemoryView& self, Slice& slice, Object& value) {
  if (!has_buffer(value)) TRY(get_buffer(t, value));
  Ref<MemoryView> source = TRY(MemoryView::make(t, value)), target = TRY(slice_view(t, self, slice));
  TRY(self.check_live(t));
  if (without_native_mark(source->format) != without_native_mark(self.format) || !same_shape(*source, *target)) {
    return t.raise(exc::ValueError, "memoryview assignment: lvalue and rvalue have different structures");
  }
  if (source->describe().is_contiguous() && target->describe().is_contiguous()) {
    std::memmove(target->data, source->data, source->byte_count());
    return {};
  }
  Ref<Bytes> items = TRY(items_in_order(t, *source));  // The two may overlap.
  for (Size i = 0; i < target->shape()[0]; ++i) {
    std::memcpy(target->data + i * target->strides()[0], items->data + i * self.item_size, self.item_size);
  }
  return {};
}

Result<Ref<>> list_of_axis(Thread& t, MemoryView& self, ItemType type, const uint8_t* data, int axis) {
  if (axis == self.dimensions) return type.load(t, data);
  Ref<List> list = TRY(List::make(t, self.shape()[axis]));
  for (Size i = 0; i < self.shape()[axis]; ++i)
    list->append_reserved(TRY(list_of_axis(t, self, type, data + i * self.strides()[axis], axis + 1)));
  return list;
}

// Items compare as the values that they unpack to. Those of a format that nothing can unpack equal nothing.
Result<bool> equal_items(Thread& t, MemoryView& a, MemoryView& b) {
  if (!same_shape(a, b)) return false;
  ItemType left = ItemType::of(native_format_code(a.format)), right = ItemType::of(native_format_code(b.format));
  bool same_type = left.form == right.form && left.size == right.size;
  if (same_type && left.is_integer() && a.describe().is_contiguous() && b.describe().is_contiguous()) {
    return a.describe().view() == b.describe().view();
  }
  Ref<Bytes> left_items = TRY(items_in_order(t, a)), right_items = TRY(items_in_order(t, b));
  auto unpack = [&](MemoryView& view, ItemType type, Bytes& items, Size index) -> Result<Ref<>> {
    if (type.size != 0) return type.load(t, items.data + index * type.size);
    Ref<> function = TRY(import_attribute(t, "struct", "unpack_from"));
    Ref<> values = TRY(call(t, *function, view.format, items, index * view.item_size));
    return TRY(length(t, *values)) == 1 ? get_item_at(t, *values, 0) : Result<Ref<>>(std::move(values));
  };
  for (Size i = 0; i * a.item_size < left_items->size; ++i) {
    Ref<> x = unpack(a, left, *left_items, i).or_null(), y = x ? unpack(b, right, *right_items, i).or_null() : nullptr;
    if (!y) return t.error_is(exc::MemoryError) || !t.catch_error(exc::Exception) ? Result<bool>(Failure{}) : false;
    if (!TRY(compare_truth(t, *x, *y, CompareOp::Equal))) return false;
  }
  return true;
}

}  // namespace

Result<Ref<>> memoryview_item(Thread& t, MemoryView& self, Size index) {
  TRY(self.check_live(t));
  return TRY(item_type_of(t, self)).load(t, self.data + index * self.strides()[0]);
}

Result<Ref<>> memoryview_subscript(Thread& t, MemoryView& self, Object& key) {
  TRY(self.check_live(t));
  if (self.dimensions == 0 && &key == t.singletons.ellipsis) return retain(self);
  if (self.dimensions > 0 && key.type == t.types.slice) return slice_view(t, self, key.as<Slice>());
  if (self.dimensions > 1 && has_index(key))
    return t.raise(exc::NotImplementedError, "multi-dimensional sub-views are not implemented");
  Size offset = TRY(item_offset(t, self, key, "multi-dimensional slicing is not implemented"));
  TRY(self.check_live(t));
  return TRY(item_type_of(t, self)).load(t, self.data + offset);
}

Result<void> memoryview_assign(Thread& t, MemoryView& self, Object& key, Object* value) {
  TRY(self.check_live(t));
  ItemType type = TRY(item_type_of(t, self));
  if (self.readonly) return t.raise(exc::TypeError, "cannot modify read-only memory");
  if (value == nullptr) return t.raise(exc::TypeError, "cannot delete memory");
  if (self.dimensions == 1 && key.type == t.types.slice) return assign_view_slice(t, self, key.as<Slice>(), *value);
  char code = native_format_code(self.format);
  Size offset = TRY(item_offset(t, self, key, "memoryview slice assignments are currently restricted to ndim = 1"));
  uint8_t item[8];
  if (pack_item(t, type, item, *value).failed()) {
    if (type.form == ItemType::Form::Boolean) return Failure{};
    if (t.catch_error(exc::TypeError)) return t.raise(exc::TypeError, "memoryview: invalid type for format '{}'", code);
    if (!t.catch_error(exc::ValueError) && !t.catch_error(exc::OverflowError)) return Failure{};
    return t.raise(exc::ValueError, "memoryview: invalid value for format '{}'", code);
  }
  TRY(self.check_live(t));
  std::copy_n(item, type.size, self.data + offset);
  return {};
}

Result<Ref<>> memoryview_compare(Thread& t, MemoryView& self, Object& other, CompareOp op) {
  if (op != CompareOp::Equal && op != CompareOp::NotEqual) return t.not_implemented();
  if (!self.loan || (is<MemoryView>(other) && !other.as<MemoryView>().loan))
    return t.boolean((&self == &other) == (op == CompareOp::Equal));
  if (!has_buffer(other)) return t.not_implemented();
  Ref<MemoryView> left = TRY(MemoryView::make(t, self)), right = TRY(MemoryView::make(t, other));
  return t.boolean(TRY(equal_items(t, *left, *right)) == (op == CompareOp::Equal));
}

Result<Ref<>> memoryview_to_list(Thread& t, MemoryView& self) {
  TRY(self.check_live(t));
  return list_of_axis(t, self, TRY(item_type_of(t, self)), self.data, 0);
}

}  // namespace imugi
