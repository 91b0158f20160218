// The type bytes, with the slots and conversions that bytearray shares.

#include "object/bytes_builder.h"
#include "object/interpreter.h"
#include "types/bytes/methods.h"
#include "types/format/format.h"
#include "types/text/algorithms.h"
#include "types/text/item_iterator.h"

namespace imugi {
namespace {

// Null if the object has no __bytes__.
Result<Ref<Bytes>> call_bytes_method(Thread& t, Object& value) {
  if (is_exact<Bytes>(value)) return retain(value.as<Bytes>());
  Ref<> method = TRY(find_special(t, value, "__bytes__"));
  if (!method) return nullptr;
  Ref<> result = TRY(call(t, *method));
  if (!is<Bytes>(*result)) return t.raise(exc::TypeError, "__bytes__ returned non-bytes (type {})", *result->type);
  return result.cast<Bytes>();
}

Result<Ref<Bytes>> make_bytes(Thread& t, Type& type, Object* source, OmissibleName encoding, OmissibleName errors) {
  Ref<Bytes> value;
  if (source != nullptr && encoding.text == nullptr && errors.text == nullptr)
    value = TRY(call_bytes_method(t, *source));
  if (!value) value = TRY(bytes_from_arguments(t, "bytes", source, encoding, errors));
  if (&type == t.types.bytes) return value;
  Ref<Bytes> result = TRY(allocate<Bytes>(t, type, value->size));
  result->size = value->size;
  result->cached_hash = -1;
  std::copy_n(value->data, value->size + 1, result->data);
  return result;
}

Result<Ref<>> bytes_subscript(Thread& t, VarObject& self, Object& key) {
  if (has_index(key)) {
    Size index = TRY(subscript_index(t, key));
    if (wrap_index(index, self.size)) return bytes_item(t, self, index);
    return t.raise(exc::IndexError, is<Bytes>(self) ? "index out of range" : "bytearray index out of range");
  }
  if (!is<Slice>(key)) {
    return t.raise(exc::TypeError, "{} indices must be integers or slices, not {}",
                   is<Bytes>(self) ? "byte" : "bytearray", *key.type);
  }
  Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
  Size count = bounds.clip(self.size);
  if (bounds.step == 1) return bytes_part(t, self, bounds.start, bounds.start + count);
  Ref<> result = TRY(unset_bytes_like(t, self, count));
  uint8_t *in = byte_data(self), *out = byte_data(*result);
  for (Size i = 0; i < count; ++i) out[i] = in[bounds.start + i * bounds.step];
  return result;
}

Result<Ref<>> bytes_concat(Thread& t, VarObject& self, Object& other) {
  Result<Buffer> lent = get_buffer(t, other);
  if (lent.failed()) return t.raise(exc::TypeError, "can't concat {} to {}", *other.type, *self.type);
  Buffer right = lent.take();
  if (self.size == 0 && is<Bytes>(self) && is_exact<Bytes>(other)) return retain(other);
  if (right.size == 0) return bytes_part(t, self, 0, self.size);
  Ref<> result = TRY(unset_bytes_like(t, self, self.size + right.size));
  copy_bytes(byte_data(*result), byte_data(self), self.size);
  copy_bytes(byte_data(*result) + self.size, right.data, right.size);
  return result;
}

Result<Ref<>> bytes_repeat(Thread& t, VarObject& self, Size count) {
  if (count <= 1 || self.size == 0) return bytes_part(t, self, 0, count == 1 ? self.size : 0);
  if (count > kMaxSize / self.size) {
    return is<Bytes>(self) ? t.raise(exc::OverflowError, "repeated bytes are too long") : t.raise_no_memory();
  }
  Ref<> result = TRY(unset_bytes_like(t, self, self.size * count));
  copy_bytes(byte_data(*result), byte_data(self), self.size);
  text::repeat_in_place(byte_data(*result), self.size, self.size * count);
  return result;
}

Result<Ref<>> bytes_percent(Thread& t, Object& left, Object& right) {
  if (!is<Bytes>(left)) return t.not_implemented();
  return percent_format_bytes(t, bytes_in(left), right);
}

Result<Ref<>> bytes_compare(Thread& t, Bytes& self, Object& other, CompareOp op) {
  if (is<Bytes>(other)) return t.boolean(satisfies(self.view(), other.as<Bytes>().view(), op));
  if ((op == CompareOp::Equal || op == CompareOp::NotEqual) && (is<Str>(other) || is<Int>(other))) {
    TRY(warn_of_bytes(t, is<Str>(other) ? "Comparison between bytes and string" : "Comparison between bytes and int"));
  }
  return t.not_implemented();
}

Result<Ref<Str>> bytes_repr_slot(Thread& t, Bytes& self) { return bytes_repr(t, self.view()); }

Result<Ref<Str>> bytes_str(Thread& t, Bytes& self) {
  TRY(warn_of_bytes(t, "str() on a bytes instance"));
  return bytes_repr(t, self.view());
}

Hash bytes_hash(Thread&, Bytes& self) { return self.hash(); }

void bytes_lend(Thread&, Bytes& self, Buffer& view, bool) {
  view.data = self.data;
  view.size = self.size;
}

constinit const TypeSpec kBytesIteratorSpec = item_iterator_spec<VarObject, bytes_item>("bytes_iterator");
Result<Ref<>> bytes_iterate(Thread& t, Bytes& self) { return ItemIterator::make(t, kBytesIteratorSpec, self); }

Result<Ref<>> exact_bytes(Thread& t, Bytes& self) { return bytes_part(t, self, 0, self.size); }
Result<Ref<Tuple>> bytes_new_arguments(Thread& t, Bytes& self) { return tuple_of(t, TRY(exact_bytes(t, self))); }
Size bytes_size_of(Thread&, Bytes& self) { return Size{offsetof(Bytes, data)} + self.size + 1; }

constexpr Method kBytesMethods[] = {
    class_method<bytes_from_hex>("fromhex($type, string, /)",
                                 "Read pairs of hexadecimal digits, with any white space between them."),
    static_method<bytes_make_translation>(
        "maketrans(frm, to, /)", "Make a table for translate() that maps each byte of one to its match in the other."),
    method<exact_bytes>("__bytes__($self, /)"),
    method<bytes_new_arguments>("__getnewargs__($self, /)"),
    method<bytes_size_of>("__sizeof__($self, /)"),
};

}  // namespace

Result<Ref<>> bytes_like(Thread& t, VarObject& self, std::string_view contents) {
  if (is<Bytes>(self)) return Bytes::make(t, contents);
  return ByteArray::make(t, contents);
}

Result<Ref<>> unset_bytes_like(Thread& t, VarObject& self, Size size) {
  if (is<Bytes>(self)) return size == 0 ? Bytes::make(t, {}) : Bytes::uninitialized(t, size);
  Ref<ByteArray> result = TRY(allocate<ByteArray>(t));
  TRY(result->resize(t, size));
  return result;
}

Result<Ref<>> bytes_part(Thread& t, VarObject& self, Size start, Size end) {
  if (end - start == self.size && is_exact<Bytes>(self)) return retain(self);
  return bytes_like(t, self, {bytes_in(self).data() + start, static_cast<size_t>(end - start)});
}

Result<Ref<Int>> bytes_item(Thread& t, VarObject& self, Size index) {
  return retain(Int::cached(t, byte_data(self)[index]));
}

Result<uint8_t> to_byte(Thread& t, Object& value, const char* complaint) {
  Size number =
      is<Int>(value) && value.as<Int>().is_compact() ? value.as<Int>().compact_value() : TRY(to_clamped_size(t, value));
  if (number < 0 || number > 255) return t.raise(exc::ValueError, complaint);
  return static_cast<uint8_t>(number);
}

Result<void> warn_of_bytes(Thread& t, const char* message) {
  return t.interpreter.config.bytes_warning != 0 ? warn(t, exc::BytesWarning, message) : Result<void>();
}

Result<Ref<Bytes>> collect_bytes(Thread& t, Object& source, const char* name) {
  if (has_buffer(source)) {
    Buffer buffer = TRY(get_strided_buffer(t, source));
    if (buffer.is_contiguous()) return Bytes::make(t, buffer.view());
    Ref<Bytes> result = TRY(Bytes::uninitialized(t, buffer.size));
    copy_buffer_items(result->data, buffer);
    return result;
  }
  if (is<Str>(source) || !is_iterable(source))
    return t.raise(exc::TypeError, "cannot convert '{}' object to {}", *source.type, name);
  const char* complaint =
      name == std::string_view("bytes") ? "bytes must be in range(0, 256)" : "byte must be in range(0, 256)";
  Ref<> iterator = TRY(get_iterator(t, source));
  BytesBuilder out(t);
  out.extend(TRY(length_hint(t, source, 0)));  // So that an absurd size is refused at once.
  out.truncate(0);
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    out.append(TRY(to_byte(t, *item, complaint)));
    if (out.failed()) break;
  }
  return out.finish();
}

Result<Ref<Bytes>> bytes_of_object(Thread& t, Object& value) {
  if (Ref<Bytes> converted = TRY(call_bytes_method(t, value))) return converted;
  return collect_bytes(t, value, "bytes");
}

Result<Ref<Bytes>> bytes_from_arguments(Thread& t, const char* name, Object* source, OmissibleName encoding,
                                        OmissibleName errors) {
  if (source != nullptr && is<Str>(*source)) {
    if (encoding.text == nullptr) return t.raise(exc::TypeError, "string argument without an encoding");
    return encode(t, source->as<Str>(), encoding.text, errors.or_else("strict"));
  }
  if (encoding.text != nullptr || errors.text != nullptr) {
    return t.raise(exc::TypeError, "{} without a string argument", encoding.text != nullptr ? "encoding" : "errors");
  }
  if (source == nullptr) return Bytes::make(t, {});
  if (!has_index(*source)) return collect_bytes(t, *source, name);
  Result<Size> given = to_size(t, *source);
  if (given.failed()) return t.catch_error(exc::TypeError) ? collect_bytes(t, *source, name) : Failure{};
  Size count = given.take();
  if (count < 0) return t.raise(exc::ValueError, "negative count");
  Ref<Bytes> zeros = TRY(count == 0 ? Bytes::make(t, {}) : Bytes::uninitialized(t, count));
  std::fill_n(zeros->data, count, 0);
  return zeros;
}

void set_common_bytes_slots(Slots& s) {
  s.length = slot<stored_size>;
  s.get_item = slot<bytes_subscript>;
  s.contains = slot<bytes_contains>;
  s.concat = slot<bytes_concat>;
  s.repeat = slot<bytes_repeat>;
}

constinit const TypeSpec kBytesSpec = {
    .name = "bytes",
    .flags = type_flag::kBaseType | type_flag::kMatchSelf,
    .layout = layout_of<Bytes>(),
    .slots =
        [](Slots& s) {
          set_common_bytes_slots(s);
          s.construct = constructor<make_bytes, "bytes(source=?, encoding=?, errors=?)">;
          s.repr = slot<bytes_repr_slot>;
          s.str = slot<bytes_str>;
          s.hash = slot<bytes_hash>;
          s.compare = slot<bytes_compare>;
          s.iter = slot<bytes_iterate>;
          s.get_buffer = slot<bytes_lend>;
          s[BinaryOp::Remainder] = bytes_percent;
        },
    .methods = kBytesMethods,
    .populate = add_common_bytes_methods,
    .doc = "bytes(source[, encoding[, errors]]) -> bytes\n\nAn immutable sequence of ints from 0 to 255.",
};

}  // namespace imugi
