// array: the type's constructor, methods and pickling.

#include "modules/array/array.h"
#include "object/characters.h"
#include "types/bytes/bytes.h"
#include "types/codecs/coders.h"
#include "types/sequence.h"

namespace imugi {
namespace {

Result<void> array_from_bytes(Thread& t, Array& self, const Buffer& bytes) {
  if (bytes.item_size != 1) return t.raise(exc::TypeError, "a bytes-like object is required");
  if (bytes.size % self.item.size != 0) return t.raise(exc::ValueError, "bytes length not a multiple of item size");
  return self.replace(t, self.size, self.size, bytes.view());
}

Result<void> array_from_text(Thread& t, Array& self, Str& text) {
  if (!self.is_text()) return t.raise(exc::ValueError, "fromunicode() may only be called on unicode type arrays");
  TRY(self.resize(t, self.size + text.size));
  copy_characters(self.at(self.size - text.size), self.item.size, text.storage, text.width, text.size);
  return {};
}

// All or nothing.
Result<void> array_from_list(Thread& t, Array& self, Object& source) {
  if (!is<List>(source)) return t.raise(exc::TypeError, "arg must be list");
  List& list = source.as<List>();
  Ref<Array> converted = TRY(Array::make(t, t.type(Array::spec), self.code[0], list.size));
  for (Size i = 0; i < converted->size; ++i) {
    TRY(converted->pack(t, converted->at(i), *retain(list[i])));
    if (list.size != converted->size) return t.raise(exc::RuntimeError, "list changed size during iteration");
  }
  return array_extend(t, self, *converted);
}

Result<void> array_from_file(Thread& t, Array& self, Object& file, Size count) {
  if (count < 0) return t.raise(exc::ValueError, "negative count");
  if (count > kMaxSize / self.item.size) return t.raise_no_memory();
  Ref<> bytes = TRY(call_method(t, file, "read", count * self.item.size));
  if (!is<Bytes>(*bytes)) return t.raise(exc::TypeError, "read() didn't return bytes");
  TRY(array_from_bytes(t, self, TRY(get_buffer(t, *bytes))));
  if (bytes->as<Bytes>().size != count * self.item.size)
    return t.raise(exc::EOFError, "read() didn't return enough bytes");
  return {};
}

Result<Ref<Bytes>> array_to_bytes(Thread& t, Array& self) { return Bytes::make(t, self.view()); }

Result<Ref<List>> array_to_list(Thread& t, Array& self) {
  Ref<List> list = TRY(List::make(t, self.size));
  for (Size i = 0; i < self.size; ++i) list->append_reserved(TRY(array_item(t, self, i)));
  return list;
}

Result<Ref<Str>> array_to_text(Thread& t, Array& self) {
  if (!self.is_text()) return t.raise(exc::ValueError, "tounicode() may only be called on unicode type arrays");
  return Str::join(t, nullptr, TRY(array_to_list(t, self))->span());
}

Result<void> array_to_file(Thread& t, Array& self, Object& file) {
  constexpr size_t kBlock = 64 << 10;
  for (size_t done = 0; done < self.view().size(); done += kBlock) {
    TRY(call_method(t, file, "write", TRY(Bytes::make(t, self.view().substr(done, kBlock)))));
  }
  return {};
}

Result<void> fill_array(Thread& t, Array& self, Object& source) {
  if (!self.is_text() && is<Str>(source)) {
    return t.raise(exc::TypeError, "cannot use a str to initialize an array with typecode '{}'", self.code[0]);
  }
  if (!self.is_text() && is<Array>(source) && source.as<Array>().is_text()) {
    return t.raise(exc::TypeError, "cannot use a unicode array to initialize an array with typecode '{}'",
                   self.code[0]);
  }
  if (is<Str>(source)) return array_from_text(t, self, source.as<Str>());
  if (is_bytes_or_bytearray(source)) return array_from_bytes(t, self, TRY(get_buffer(t, source)));
  if (is<List>(source)) return array_from_list(t, self, source);
  if (is<Array>(source) && source.as<Array>().code[0] == self.code[0]) return array_extend(t, self, source);
  return array_extend(t, self, *TRY(get_iterator(t, source)));
}

struct TypeCode {
  char32_t letter;
  bool is_known() const { return letter < 0x80 && Array::kCodes.find(static_cast<char>(letter)) != Array::kCodes.npos; }
  static Result<TypeCode> convert(Thread& t, Object& argument, Where where) {
    if (is<Str>(argument) && argument.as<Str>().size == 1) return TypeCode{argument.as<Str>()[0]};
    return where.mismatch(t, "a unicode character", argument);
  }
};

Result<Ref<Array>> make_array(Thread& t, Type& type, TypeCode code, Object* source) {
  TRY(audit(t, "array.__new__", TRY(Str::from_character(t, code.letter)), source));
  if (!code.is_known())
    return t.raise(exc::ValueError, "bad typecode (must be b, B, u, h, H, i, I, l, L, q, Q, f or d)");
  Ref<Array> array = TRY(Array::make(t, type, static_cast<char>(code.letter)));
  if (source != nullptr) TRY(fill_array(t, *array, *source));
  return array;
}

Result<Ref<>> construct_array(Thread& t, Type& type, const Args& args) {
  TRY(refuse_keywords_unless_subclassed(t, type, t.type(Array::spec), args));
  return constructor<make_array, "array(typecode, initializer=?, /)">(t, type, {args.values, args.count});
}

Result<Ref<Str>> array_repr(Thread& t, Array& self) {
  if (self.size == 0) return Str::format(t, "{}('{}')", *self.type->name_object, self.code[0]);
  Ref<> items = self.is_text() ? Ref<>(TRY(array_to_text(t, self))) : Ref<>(TRY(array_to_list(t, self)));
  return Str::format(t, "{}('{}', {})", *self.type->name_object, self.code[0], Repr{*items});
}

Result<void> array_append(Thread& t, Array& self, Object& value) { return self.insert(t, kMaxSize, value); }
Result<void> array_insert(Thread& t, Array& self, Size index, Object& value) { return self.insert(t, index, value); }

Result<Ref<>> array_pop(Thread& t, Array& self, Size index) {
  if (self.size == 0) return t.raise(exc::IndexError, "pop from empty array");
  if (!wrap_index(index, self.size)) return t.raise(exc::IndexError, "pop index out of range");
  Ref<> value = TRY(array_item(t, self, index));
  TRY(self.replace(t, index, index + 1, {}));
  return value;
}

Result<Size> array_index(Thread& t, Array& self, Object& wanted, SliceIndex start, SliceIndex stop) {
  Size index = TRY(array_find(t, self, wanted, wrap_bound(start.value, self.size), wrap_bound(stop.value, self.size)));
  if (index < 0) return t.raise(exc::ValueError, "array.index(x): x not in array");
  return index;
}

Result<void> array_remove(Thread& t, Array& self, Object& wanted) {
  Size index = TRY(array_find(t, self, wanted, 0, kMaxSize));
  if (index < 0) return t.raise(exc::ValueError, "array.remove(x): x not in array");
  return index < self.size ? self.replace(t, index, index + 1, {}) : Result<void>();
}

Result<Size> array_count(Thread& t, Array& self, Object& wanted) {
  Size count = 0;
  for (Size index = 0; (index = TRY(array_find(t, self, wanted, index, kMaxSize))) >= 0; ++index) ++count;
  return count;
}

void array_swap_bytes(Thread&, Array& self) {
  for (Size i = 0; i < self.size; ++i) std::reverse(self.at(i), self.at(i + 1));
}

void array_reverse(Thread& t, Array& self) {
  std::reverse(self.data, self.at(self.size));
  array_swap_bytes(t, self);
}

Result<Ref<Tuple>> array_buffer_info(Thread& t, Array& self) {
  return tuple_of(t, reinterpret_cast<uintptr_t>(self.data), self.size);
}
Result<Ref<Array>> array_copy(Thread& t, Array& self) { return array_slice(t, self, 0, self.size, 1); }
Result<Ref<Array>> array_deep_copy(Thread& t, Array& self, Object&) { return array_copy(t, self); }
Size array_size_of(Thread&, Array& self) { return self.type->basic_size + self.capacity * self.item.size; }
int array_item_size(Thread&, Array& self) { return self.item.size; }
const char* array_type_code(Thread&, Array& self) { return self.code; }

// A pickle names its items' machine format by a position here; odd ones past the first two are big-endian.
// The two after "d" are UTF-16.
constexpr std::string_view kMachineFormats = "BbHHhhIIiiLLllffdd  uu";

Result<Ref<Tuple>> reduce_array(Thread& t, Array& self, Object& protocol) {
  if (!is<Int>(protocol)) return t.raise(exc::TypeError, "__reduce_ex__ argument should be an integer");
  Ref<> attributes = TRY(find_attribute(t, self, "__dict__"));
  const char* code = self.code;
  if (TRY(to_int64(t, protocol)) < 3)
    return tuple_of(t, *self.type, TRY(tuple_of(t, code, TRY(array_to_list(t, self)))), attributes);
  size_t format = kMachineFormats.find(*code == 'q' ? 'l' : *code == 'Q' ? 'L' : *code);
  Ref<> rebuild = TRY(import_attribute(t, "array", "_array_reconstructor"));
  return tuple_of(t, rebuild, TRY(tuple_of(t, *self.type, code, format, TRY(array_to_bytes(t, self)))), attributes);
}

Result<Ref<Array>> rebuild_array(Thread& t, Object& type, TypeCode code, int format, Object& items) {
  if (!is<Type>(type)) return t.raise(exc::TypeError, "first argument must be a type object, not {}", *type.type);
  if (!type.as<Type>().extends(Array::spec))
    return t.raise(exc::TypeError, "{} is not a subtype of array.array", type.as<Type>());
  if (!code.is_known()) return t.raise(exc::ValueError, "second argument must be a valid type code");
  if (format < 0 || format >= std::ssize(kMachineFormats))
    return t.raise(exc::ValueError, "third argument must be a valid machine format code.");
  if (!is<Bytes>(items)) return t.raise(exc::TypeError, "fourth argument should be bytes, not {}", *items.type);
  bool big_endian = format > 1 && format % 2 == 1;
  char stored = kMachineFormats[format];
  if (stored == ' ' || stored == 'u') {
    int order = big_endian ? 1 : -1;
    Decoded decoded = TRY(decode_units(t, items.as<Bytes>().view(), "surrogatepass", stored == 'u' ? 4 : 2, order));
    return make_array(t, type.as<Type>(), code, decoded.text.get());
  }
  // Integers keep their stored width, as they may not fit the one that the code has here.
  ItemType wanted = ItemType::of(static_cast<char>(code.letter)), found = ItemType::of(stored);
  if (wanted.form == found.form && wanted.size == found.size) stored = static_cast<char>(code.letter);
  Ref<Array> array = TRY(make_array(t, type.as<Type>(), {static_cast<char32_t>(stored)}, &items));
  if (big_endian) array_swap_bytes(t, *array);
  if (found.is_integer()) return array;
  return make_array(t, type.as<Type>(), code, array.get());
}

constexpr Method kArrayMethods[] = {
    method<array_append>("append($self, v, /)"),
    method<array_extend>("extend($self, bb, /)"),
    method<array_insert>("insert($self, i, v, /)"),
    method<array_pop>("pop($self, i=-1, /)"),
    method<array_remove>("remove($self, v, /)"),
    method<array_index>("index($self, v, start=0, stop=sys.maxsize, /)"),
    method<array_count>("count($self, v, /)"),
    method<array_reverse>("reverse($self, /)"),
    method<array_swap_bytes>("byteswap($self, /)"),
    method<array_buffer_info>("buffer_info($self, /)"),
    method<array_from_bytes>("frombytes($self, buffer, /)"),
    method<array_from_file>("fromfile($self, f, n, /)"),
    method<array_from_list>("fromlist($self, list, /)"),
    method<array_from_text>("fromunicode($self, ustr, /)"),
    method<array_to_bytes>("tobytes($self, /)"),
    method<array_to_file>("tofile($self, f, /)"),
    method<array_to_list>("tolist($self, /)"),
    method<array_to_text>("tounicode($self, /)"),
    method<array_copy>("__copy__($self, /)"),
    method<array_deep_copy>("__deepcopy__($self, unused, /)"),
    method<reduce_array>("__reduce_ex__($self, value, /)"),
    method<array_size_of>("__sizeof__($self, /)"),
};
constexpr Accessor kArrayAccessors[] = {getter<array_type_code>("typecode"), getter<array_item_size>("itemsize")};
constexpr Method kArrayFunctions[] = {
    function<rebuild_array>("_array_reconstructor($module, arraytype, typecode, mformat_code, items, /)")};

Result<void> set_up_array(Thread& t, Module& module) {
  TRY(module.add(t, "typecodes", Array::kCodes));
  TRY(module.add(t, "ArrayType", t.type(Array::spec)));
  TRY(call_method(t, *TRY(import_attribute(t, "_collections_abc", "MutableSequence")), "register",
                  t.type(Array::spec)));
  return module.add_types(t, {&Array::spec});
}

}  // namespace

constinit const TypeSpec Array::spec = {
    .name = "array.array",
    .flags = type_flag::kBaseType | type_flag::kSequence,
    .layout = layout_of<Array>(),
    .slots =
        [](Slots& s) {
          set_array_sequence_slots(s);
          s.construct = construct_array;
          s.repr = slot<array_repr>;
        },
    .methods = kArrayMethods,
    .accessors = kArrayAccessors,
    .doc = "array(typecode [, initializer]) -> array\n\nA list of C values of one type, stored compactly.",
};

extern constinit const ModuleSpec kArrayModule = {"array", kArrayFunctions, set_up_array};

}  // namespace imugi
