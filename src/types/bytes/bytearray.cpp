// The type bytearray: its storage, and all that changes it.

#include "types/bytes/methods.h"
#include "types/codecs/coders.h"
#include "types/format/format.h"
#include "types/text/algorithms.h"
#include "types/text/item_iterator.h"

namespace imugi {
namespace {

Result<void> check_resizable(Thread& t, ByteArray& self) {
  if (self.exports > 0) return t.raise(exc::BufferError, "Existing exports of data: object cannot be re-sized");
  return {};
}

Result<void> bytearray_append(Thread& t, ByteArray& self, Object& item) {
  uint8_t byte = TRY(to_byte(t, item));
  TRY(self.resize(t, self.size + 1));
  self.data()[self.size - 1] = byte;
  return {};
}

Result<void> initialize_bytearray(Thread& t, ByteArray& self, Object* source, OmissibleName encoding,
                                  OmissibleName errors) {
  TRY(self.resize(t, 0));
  bool is_alone = source != nullptr && encoding.text == nullptr && errors.text == nullptr;
  if (is_alone && is_exact<Int>(*source) && source->as<Int>().size > 0) {
    TRY(self.resize(t, TRY(to_size(t, *source))));
    std::fill_n(self.data(), self.size, 0);
    return {};
  }
  if (is_alone && is_iterator(*source) && !has_index(*source)) {  // It can watch the array fill.
    Ref<> iterator = TRY(get_iterator(t, *source));
    while (Ref<> item = TRY(next_item(t, *iterator))) TRY(bytearray_append(t, self, *item));
    return {};
  }
  Ref<Bytes> contents = TRY(bytes_from_arguments(t, "bytearray", source, encoding, errors));
  return self.replace(t, 0, self.size, contents->view());
}

// Bytes that stay valid while `self` changes, even if they came from it.
Result<Ref<Bytes>> stable_bytes(Thread& t, Object& source) {
  if (is<Bytes>(source)) return retain(source.as<Bytes>());
  return collect_bytes(t, source, "bytearray");
}

Result<void> delete_extended_slice(Thread& t, ByteArray& self, Slice::Bounds bounds, Size count) {
  if (count == 0) return {};
  TRY(check_resizable(t, self));
  Size step = std::abs(bounds.step), first = bounds.step > 0 ? bounds.start : bounds.start - (count - 1) * step,
       kept = first;
  for (Size i = first; i < self.size; ++i) {
    if ((i - first) % step != 0 || (i - first) / step >= count) self.data()[kept++] = self.data()[i];
  }
  return self.resize(t, kept);
}

Result<void> bytearray_assign_slice(Thread& t, ByteArray& self, Slice& slice, Object* value) {
  Slice::Bounds bounds = TRY(slice.bounds(t));
  if (value != nullptr && (is_number(*value) || is<Str>(*value))) {
    return t.raise(exc::TypeError, "can assign only bytes, buffers, or iterables of ints in range(0, 256)");
  }
  Ref<Bytes> bytes = TRY(stable_bytes(t, value != nullptr ? *value : *t.singletons.empty_bytes));
  Size count = bounds.clip(self.size);
  if (bounds.step == 1) return self.replace(t, bounds.start, bounds.start + count, bytes->view());
  if (bytes->size == 0) return delete_extended_slice(t, self, bounds, count);
  if (bytes->size != count) {
    return t.raise(exc::ValueError, "attempt to assign bytes of size {} to extended slice of size {}", bytes->size,
                   count);
  }
  uint8_t* data = self.data();
  for (Size i = 0; i < count; ++i) data[bounds.start + i * bounds.step] = bytes->data[i];
  return {};
}

Result<void> bytearray_assign(Thread& t, ByteArray& self, Object& key, Object* value) {
  if (key.type == t.types.slice) return bytearray_assign_slice(t, self, key.as<Slice>(), value);
  if (!has_index(key))
    return t.raise(exc::TypeError, "bytearray indices must be integers or slices, not {}", *key.type);
  Size index = TRY(subscript_index(t, key));
  uint8_t byte = value != nullptr ? TRY(to_byte(t, *value)) : 0;
  if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "bytearray index out of range");
  if (value == nullptr) return self.replace(t, index, index + 1, {});
  self.data()[index] = byte;
  return {};
}

Result<Ref<>> bytearray_concat_in_place(Thread& t, ByteArray& self, Object& other) {
  Result<Buffer> lent = get_buffer(t, other);
  if (lent.failed()) return t.raise(exc::TypeError, "can't concat {} to {}", *other.type, *self.type);
  TRY(self.append(t, lent.take().view()));
  return retain(self);
}

Result<Ref<>> bytearray_repeat_in_place(Thread& t, ByteArray& self, Size count) {
  Size size = self.size, total = 0;
  if (__builtin_mul_overflow(size, std::max<Size>(count, 0), &total)) return t.raise_no_memory();
  TRY(self.resize(t, total));
  text::repeat_in_place(self.data(), size, total);
  return retain(self);
}

Result<Ref<>> bytearray_percent(Thread& t, Object& left, Object& right) {
  if (!is<ByteArray>(left)) return t.not_implemented();
  return ByteArray::make(t, TRY(percent_format_bytes(t, bytes_in(left), right))->view());
}

Result<Ref<>> bytearray_compare(Thread& t, ByteArray& self, Object& other, CompareOp op) {
  if (has_buffer(other)) {
    Result<Buffer> lent = get_buffer(t, other);
    if (!lent.failed()) return t.boolean(satisfies(self.view(), lent.take().view(), op));
    if (!t.catch_error(exc::Exception)) return Failure{};
  } else if (is<Str>(other) && (op == CompareOp::Equal || op == CompareOp::NotEqual)) {
    TRY(warn_of_bytes(t, "Comparison between bytearray and string"));
  }
  return t.not_implemented();
}

Result<Ref<Str>> bytearray_repr(Thread& t, ByteArray& self) {
  std::string_view bytes = self.view();
  char quote = bytes.find('\'') != bytes.npos && bytes.find('"') == bytes.npos ? '"' : '\'';
  BytesBuilder escaped(t);
  append_escaped_bytes(escaped, bytes, '\'');  // Unlike in bytes, whichever quote surrounds it.
  return Str::format(t, "{0}(b{1}{2}{1})", *self.type->name_object, quote, TRY(escaped.finish())->view());
}

Result<Ref<Str>> bytearray_str(Thread& t, ByteArray& self) {
  TRY(warn_of_bytes(t, "str() on a bytearray instance"));
  return bytearray_repr(t, self);
}

void bytearray_lend(Thread&, ByteArray& self, Buffer& view, bool) {
  view.data = self.data();
  view.size = self.size;
  view.readonly = false;
  ++self.exports;
}

constinit const TypeSpec kByteArrayIteratorSpec = item_iterator_spec<VarObject, bytes_item>("bytearray_iterator");
Result<Ref<>> bytearray_iterate(Thread& t, ByteArray& self) {
  return ItemIterator::make(t, kByteArrayIteratorSpec, self);
}

Result<void> bytearray_extend(Thread& t, ByteArray& self, Object& source) {
  if (!has_buffer(source) && !is_iterable(source))
    return t.raise(exc::TypeError, "can't extend bytearray with {}", *source.type);
  if (!has_buffer(source)) TRY(length_hint(t, source, 0));  // For what it may raise.
  Ref<> items = is<Str>(source) ? TRY(get_iterator(t, source)) : retain(source);
  Ref<Bytes> bytes = TRY(stable_bytes(t, *items));
  return self.append(t, bytes->view());
}

Result<void> bytearray_insert(Thread& t, ByteArray& self, Size index, Object& item) {
  auto byte = static_cast<char>(TRY(to_byte(t, item)));
  index = std::min(wrap_bound(index, self.size), self.size);
  return self.replace(t, index, index, {&byte, 1});
}

Result<int> bytearray_pop(Thread& t, ByteArray& self, Size index) {
  if (self.size == 0) return t.raise(exc::IndexError, "pop from empty bytearray");
  if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "pop index out of range");
  int byte = self.data()[index];
  TRY(self.replace(t, index, index + 1, {}));
  return byte;
}

Result<void> bytearray_remove(Thread& t, ByteArray& self, Object& item) {
  auto byte = static_cast<char>(TRY(to_byte(t, item)));
  auto index = static_cast<Size>(self.view().find(byte));
  if (index < 0) return t.raise(exc::ValueError, "value not found in bytearray");
  return self.replace(t, index, index + 1, {});
}

Result<void> bytearray_clear(Thread& t, ByteArray& self) { return self.resize(t, 0); }
void bytearray_reverse(Thread&, ByteArray& self) { std::reverse(self.data(), self.data() + self.size); }
Result<Ref<ByteArray>> bytearray_copy(Thread& t, ByteArray& self) { return ByteArray::make(t, self.view()); }
Size bytearray_capacity(Thread&, ByteArray& self) { return self.capacity; }
Size bytearray_size_of(Thread&, ByteArray& self) { return self.type->basic_size + self.capacity; }

Result<Ref<Tuple>> bytearray_reduce_for(Thread& t, ByteArray& self, int protocol) {
  Ref<> state = TRY(call_method(t, self, "__getstate__"));
  Ref<Tuple> arguments = TRY(self.size == 0 ? tuple_of(t)
                             : protocol < 3 ? tuple_of(t, TRY(decode_latin1(t, self.view())), "latin-1")
                                            : tuple_of(t, TRY(Bytes::make(t, self.view()))));
  return tuple_of(t, *self.type, arguments, state);
}

Result<Ref<Tuple>> bytearray_reduce(Thread& t, ByteArray& self) { return bytearray_reduce_for(t, self, 2); }

constexpr Method kByteArrayMethods[] = {
    method<bytearray_append>("append($self, item, /)", "Add one byte at the end."),
    method<bytearray_extend>("extend($self, iterable_of_ints, /)", "Add each byte of an iterable at the end."),
    method<bytearray_insert>("insert($self, index, item, /)", "Put a byte in front of the one at this index."),
    method<bytearray_pop>("pop($self, index=-1, /)", "Take out the byte at this index and return it."),
    method<bytearray_remove>("remove($self, value, /)", "Take out the first byte with this value."),
    method<bytearray_clear>("clear($self, /)", "Take out all the bytes."),
    method<bytearray_reverse>("reverse($self, /)", "Turn the bytes back to front."),
    method<bytearray_copy>("copy($self, /)", "Make a new bytearray of the same bytes."),
    class_method<bytes_from_hex>("fromhex($type, string, /)",
                                 "Read pairs of hexadecimal digits, with any white space between them."),
    static_method<bytes_make_translation>(
        "maketrans(frm, to, /)", "Make a table for translate() that maps each byte of one to its match in the other."),
    method<bytearray_capacity>("__alloc__($self, /)"),
    method<bytearray_size_of>("__sizeof__($self, /)"),
    method<bytearray_reduce>("__reduce__($self, /)"),
    method<bytearray_reduce_for>("__reduce_ex__($self, proto=0, /)"),
};

}  // namespace

Result<void> ByteArray::resize(Thread& t, Size wanted) {
  if (wanted == size) return {};
  TRY(check_resizable(t, *this));
  if (wanted > kMaxSize / 2) return t.raise_no_memory();
  if (start + wanted >= capacity || wanted + 64 < capacity / 2) {
    // Room to spare only for an array that grows by steps.
    Size new_capacity = wanted + 1 + (wanted > size && wanted <= 2 * size + 8 ? wanted / 4 + 7 : 0);
    if (start > 0) std::memmove(block, block + start, std::min(size, wanted));
    start = 0;
    block = static_cast<uint8_t*>(TRY(t.reallocate_buffer(block, new_capacity)));
    capacity = new_capacity;
  }
  data()[size = wanted] = 0;
  return {};
}

Result<void> ByteArray::replace(Thread& t, Size from, Size to, std::string_view bytes) {
  Size growth = std::ssize(bytes) - (to - from), tail = size - to;
  if (growth != 0) TRY(check_resizable(t, *this));
  if (growth > 0) TRY(resize(t, size + growth));
  if (growth < 0 && from == 0) {
    start -= growth;
  } else if (growth != 0 && tail > 0) {
    std::memmove(data() + to + growth, data() + to, tail);
  }
  copy_bytes(data() + from, bytes.data(), bytes.size());
  return growth < 0 ? resize(t, size + growth) : Result<void>();
}

Result<Ref<ByteArray>> ByteArray::make(Thread& t, std::string_view contents) {
  Ref<ByteArray> result = TRY(allocate<ByteArray>(t));
  TRY(result->append(t, contents));
  return result;
}

constinit const TypeSpec ByteArray::spec = {
    .name = "bytearray",
    .flags = type_flag::kBaseType | type_flag::kMatchSelf,
    .layout = layout_of<ByteArray>(),
    .slots =
        [](Slots& s) {
          set_common_bytes_slots(s);
          s.construct = construct_empty<ByteArray>;
          s.init = initializer<initialize_bytearray, "bytearray(source=?, encoding=?, errors=?)">;
          s.repr = slot<bytearray_repr>;
          s.str = slot<bytearray_str>;
          s.compare = slot<bytearray_compare>;
          s.iter = slot<bytearray_iterate>;
          s.set_item = slot<bytearray_assign>;
          s.inplace_concat = slot<bytearray_concat_in_place>;
          s.inplace_repeat = slot<bytearray_repeat_in_place>;
          s.get_buffer = slot<bytearray_lend>;
          s.release_buffer = [](Object& self) { --self.as<ByteArray>().exports; };
          s[BinaryOp::Remainder] = bytearray_percent;
        },
    .methods = kByteArrayMethods,
    .populate = add_common_bytes_methods,
    .doc = "bytearray(source[, encoding[, errors]]) -> bytearray\n\nA mutable sequence of ints from 0 to 255.",
};

}  // namespace imugi
