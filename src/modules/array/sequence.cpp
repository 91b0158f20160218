// An array's storage, and its slots as a sequence.

#include "base/unicode.h"
#include "modules/array/array.h"
#include "types/text/algorithms.h"
#include "types/text/item_iterator.h"

namespace imugi {
namespace {

// CPython names the C type that it went through when the value did not fit.
Failure raise_item_overflow(Thread& t, char code, Int& value) {
  bool negative = value.is_negative();
  if (code == 'q' || code == 'Q') {
    return t.raise(exc::OverflowError,
                   negative && code == 'Q' ? "can't convert negative int to unsigned" : "int too big to convert");
  }
  bool as_unsigned = code == 'I' || code == 'L';
  if (as_unsigned && negative) return t.raise(exc::OverflowError, "can't convert negative value to unsigned int");
  if (as_unsigned ? !value.to_uint64() : !value.to_int64()) {
    return t.raise(exc::OverflowError, "Python int too large to convert to C {}long", as_unsigned ? "unsigned " : "");
  }
  const char* name = code == 'B'                                     ? "unsigned byte integer"
                     : code == 'I'                                   ? "unsigned int"
                     : code == 'b' && ItemType::of('h').holds(value) ? "signed char"
                     : code == 'b' || code == 'h'                    ? "signed short integer"
                     : code == 'H' && ItemType::of('i').holds(value) ? "unsigned short"
                                                                     : "signed integer";
  return t.raise(exc::OverflowError, "{} is {}", name, negative ? "less than minimum" : "greater than maximum");
}

Result<void> check_array_resizable(Thread& t, Array& self) {
  if (self.exports > 0) return t.raise(exc::BufferError, "cannot resize an array that is exporting buffers");
  return {};
}

Result<Ref<>> array_subscript(Thread& t, Array& self, Object& key) {
  if (has_index(key)) {
    Size index = TRY(subscript_index(t, key));
    if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "array index out of range");
    return array_item(t, self, index);
  }
  if (!is<Slice>(key)) return t.raise(exc::TypeError, "array indices must be integers");
  Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
  Size count = bounds.clip(self.size);
  return array_slice(t, self, bounds.start, count, bounds.step);
}

Result<void> delete_array_slice(Thread& t, Array& self, Slice::Bounds bounds, Size count) {
  if (count == 0) return {};
  TRY(check_array_resizable(t, self));
  Size step = std::abs(bounds.step), first = bounds.step > 0 ? bounds.start : bounds.start - (count - 1) * step,
       kept = first;
  for (Size i = first; i < self.size; ++i) {
    if ((i - first) % step != 0 || (i - first) / step >= count)
      std::memmove(self.at(kept++), self.at(i), self.item.size);
  }
  return self.resize(t, kept);
}

Result<void> assign_array_slice(Thread& t, Array& self, Slice& slice, Object* value) {
  Slice::Bounds bounds = TRY(slice.bounds(t));
  Size count = bounds.clip(self.size);
  if (value != nullptr && !is<Array>(*value))
    return t.raise(exc::TypeError, "can only assign array (not \"{}\") to array slice", *value->type);
  Ref<Array> source = value == &self ? TRY(array_slice(t, self, 0, self.size, 1)) : retain(static_cast<Array*>(value));
  if (source && source->code[0] != self.code[0])
    return t.raise(exc::TypeError, "bad argument type for built-in operation");
  if (bounds.step == 1) return self.replace(t, bounds.start, bounds.start + count, source ? source->view() : "");
  if (!source || source->size == 0) return delete_array_slice(t, self, bounds, count);
  if (source->size != count)
    return t.raise(exc::ValueError, "attempt to assign array of size {} to extended slice of size {}", source->size,
                   count);
  for (Size i = 0; i < count; ++i) std::memcpy(self.at(bounds.start + i * bounds.step), source->at(i), self.item.size);
  return {};
}

Result<void> array_assign(Thread& t, Array& self, Object& key, Object* value) {
  if (key.type == t.types.slice) return assign_array_slice(t, self, key.as<Slice>(), value);
  if (!has_index(key)) return t.raise(exc::TypeError, "array indices must be integers");
  Size index = TRY(subscript_index(t, key));
  if (wrap_index(index, self.size)) {
    if (value == nullptr) return self.replace(t, index, index + 1, {});
    uint8_t item[8];
    TRY(self.pack(t, item, *value));
    if (index < self.size) return std::memcpy(self.at(index), item, self.item.size), Result<void>();
  }
  return t.raise(exc::IndexError, "array assignment index out of range");
}

Result<bool> array_contains(Thread& t, Array& self, Object& wanted) {
  return TRY(array_find(t, self, wanted, 0, kMaxSize)) >= 0;
}

Result<Ref<Array>> array_concat(Thread& t, Array& self, Object& other) {
  if (!is<Array>(other)) return t.raise(exc::TypeError, "can only append array (not \"{}\") to array", *other.type);
  if (other.as<Array>().code[0] != self.code[0])
    return t.raise(exc::TypeError, "bad argument type for built-in operation");
  Ref<Array> result = TRY(array_slice(t, self, 0, self.size, 1));
  TRY(array_extend(t, *result, other));
  return result;
}

Result<Ref<Array>> array_concat_in_place(Thread& t, Array& self, Object& other) {
  if (!is<Array>(other)) return t.raise(exc::TypeError, "can only extend array with array (not \"{}\")", *other.type);
  TRY(array_extend(t, self, other));
  return retain(self);
}

Result<Ref<Array>> array_repeat_in_place(Thread& t, Array& self, Size count) {
  Size bytes = std::ssize(self.view()), size = 0;
  if (__builtin_mul_overflow(self.size, std::max<Size>(count, 0), &size)) return t.raise_no_memory();
  TRY(self.resize(t, size));
  text::repeat_in_place(self.data, bytes, std::ssize(self.view()));
  return retain(self);
}

Result<Ref<Array>> array_repeat(Thread& t, Array& self, Size count) {
  return array_repeat_in_place(t, *TRY(array_slice(t, self, 0, self.size, 1)), count);
}

Result<Ref<>> array_compare(Thread& t, Array& self, Object& other, CompareOp op) {
  if (!is<Array>(other)) return t.not_implemented();
  Array& right = other.as<Array>();
  bool only_equality = op == CompareOp::Equal || op == CompareOp::NotEqual;
  if (only_equality && (self.size != right.size || (self.code[0] == right.code[0] && self.item.is_integer()))) {
    return t.boolean((self.size == right.size && self.view() == right.view()) == (op == CompareOp::Equal));
  }
  for (Size i = 0; i < self.size && i < right.size; ++i) {
    Ref<> a = TRY(array_item(t, self, i)), b = TRY(array_item(t, right, i));
    if (!TRY(compare_truth(t, *a, *b, CompareOp::Equal))) return compare(t, *a, *b, op);
  }
  return t.boolean(satisfies(self.size, right.size, op));
}

void array_lend(Thread&, Array& self, Buffer& view, bool) {
  view.data = self.data != nullptr ? self.data : reinterpret_cast<uint8_t*>(&self.code[1]);
  view.size = std::ssize(self.view());
  view.item_size = self.item.size;
  view.format = self.is_text() ? "w" : self.code;
  view.readonly = false;
  ++self.exports;
}

constinit const TypeSpec kArrayIteratorSpec = item_iterator_spec<Array, array_item>("array.arrayiterator");
Result<Ref<>> array_iterate(Thread& t, Array& self) { return ItemIterator::make(t, kArrayIteratorSpec, self); }

}  // namespace

Result<Ref<Array>> Array::make(Thread& t, Type& type, char code, Size size) {
  Ref<Array> array = TRY(allocate<Array>(t, type));
  array->code[0] = code;
  array->item = ItemType::of(code == 'u' ? 'I' : code);
  TRY(array->resize(t, size));
  return array;
}

Result<void> Array::resize(Thread& t, Size wanted) {
  if (wanted == size) return {};
  TRY(check_array_resizable(t, *this));
  if (wanted > kMaxSize / 16) return t.raise_no_memory();
  if (wanted > capacity || wanted + 16 < capacity / 2) {
    Size room = wanted + (size > 0 && wanted <= 2 * size ? wanted / 8 + 7 : 0);
    data = static_cast<uint8_t*>(TRY(t.reallocate_buffer(data, std::max<Size>(room, 1) * item.size)));
    capacity = room;
  }
  size = wanted;
  return {};
}

Result<void> Array::replace(Thread& t, Size from, Size to, std::string_view items) {
  Size growth = std::ssize(items) / item.size - (to - from), tail = size - to;
  if (growth != 0) TRY(check_array_resizable(t, *this));
  if (growth > 0) TRY(resize(t, size + growth));
  if (growth != 0 && tail > 0) std::memmove(at(to + growth), at(to), tail * item.size);
  copy_bytes(at(from), items.data(), items.size());
  return growth < 0 ? resize(t, size + growth) : Result<void>();
}

Result<void> Array::pack(Thread& t, uint8_t* out, Object& value) const {
  if (is_text()) {
    if (!is<Str>(value) || value.as<Str>().size != 1)
      return t.raise(exc::TypeError, "array item must be unicode character");
    item.store_bits(out, value.as<Str>()[0]);
  } else if (item.is_integer()) {
    Ref<Int> number = is<Int>(value) ? retain(value.as<Int>()) : TRY(to_index(t, value));
    if (!item.holds(*number)) return raise_item_overflow(t, code[0], *number);
    item.store_bits(out, number->is_word() ? number->word_value() : number->low_bits());
  } else {
    item.store_real(out, is<Float>(value) ? value.as<Float>().value : TRY(to_double(t, value)));
  }
  return {};
}

Result<void> Array::insert(Thread& t, Size index, Object& value) {
  uint8_t packed[8];
  TRY(pack(t, packed, value));
  index = std::min(wrap_bound(index, size), size);
  return replace(t, index, index, {reinterpret_cast<const char*>(packed), item.size});
}

Result<Ref<>> array_item(Thread& t, Array& self, Size index) {
  if (!self.is_text()) return self.item.load(t, self.at(index));
  uint32_t c = reinterpret_cast<const uint32_t*>(self.data)[index];
  if (c > unicode::kMaxCodePoint)
    return t.raise(exc::ValueError, "character U+{:x} is not in range [U+0000; U+10ffff]", c);
  return Str::from_character(t, c);
}

Result<Ref<Array>> array_slice(Thread& t, Array& self, Size start, Size count, Size step) {
  Ref<Array> result = TRY(Array::make(t, t.type(Array::spec), self.code[0], count));
  if (step == 1) copy_bytes(result->data, self.at(start), count * self.item.size);
  for (Size i = 0; step != 1 && i < count; ++i) copy_bytes(result->at(i), self.at(start + i * step), self.item.size);
  return result;
}

Result<Size> array_find(Thread& t, Array& self, Object& wanted, Size start, Size stop) {
  for (Size i = start; i < stop && i < self.size; ++i) {
    if (TRY(item_equals(t, *TRY(array_item(t, self, i)), wanted))) return i;
  }
  return -1;
}

Result<void> array_extend(Thread& t, Array& self, Object& iterable) {
  if (Array* other = cast_if<Array>(iterable)) {
    if (other->code[0] != self.code[0]) return t.raise(exc::TypeError, "can only extend with array of same kind");
    Size size = self.size, added = other->size;
    TRY(self.resize(t, size + added));
    copy_bytes(self.at(size), other->data, added * self.item.size);
    return {};
  }
  Ref<> iterator = TRY(get_iterator(t, iterable));
  while (Ref<> value = TRY(next_item(t, *iterator))) TRY(self.insert(t, kMaxSize, *value));
  return {};
}

void set_array_sequence_slots(Slots& s) {
  s.compare = slot<array_compare>;
  s.iter = slot<array_iterate>;
  s.length = slot<stored_size>;
  s.get_item = slot<array_subscript>;
  s.set_item = slot<array_assign>;
  s.contains = slot<array_contains>;
  s.concat = slot<array_concat>;
  s.inplace_concat = slot<array_concat_in_place>;
  s.repeat = slot<array_repeat>;
  s.inplace_repeat = slot<array_repeat_in_place>;
  s.get_buffer = slot<array_lend>;
  s.release_buffer = [](Object& self) { --self.as<Array>().exports; };
}

}  // namespace imugi
