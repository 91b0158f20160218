// One object's fields, with the offsets and sizes that they really have.
#include <algorithm>

#include "modules/imugi/explain.h"
#include "modules/imugi/walk.h"
#include "object/characters.h"
#include "object/instance.h"
#include "object/protocols.h"
#include "types/set/set.h"

namespace imugi {
namespace {

// The fields of one block of memory, as (offset, size, name, kind, value).
class BlockReader {
 public:
  BlockReader(Thread& t, const void* start, List& rows) : t_(t), start_(static_cast<const char*>(start)), rows_(rows) {}

  template <class T>
  Result<void> row(const void* place, size_t size, std::string_view name, const char* kind, T&& value) {
    ptrdiff_t offset = static_cast<const char*>(place) - start_;
    return rows_.append(t_, TRY(tuple_of(t_, offset, size, name, kind, std::forward<T>(value))));
  }
  template <class T>
  Result<void> number(const T& field, std::string_view name) {
    return row(&field, sizeof(T), name, "value", field);
  }
  template <class T>
  Result<void> reference(T* const& field, std::string_view name) {
    return row(&field, sizeof(void*), name, field != nullptr ? "reference" : "null", field);
  }
  template <class T>
  Result<void> pointer(T* const& field, std::string_view name) {
    return row(&field, sizeof(void*), name, field != nullptr ? "address" : "null", reinterpret_cast<uintptr_t>(field));
  }

  // Calls `read` with the index and name of the first few elements of an array, and gives the rest one row.
  template <class T>
  Result<void> array(const T* first, Size count, Size most, const std::string& name, auto read) {
    Size shown = count == most + 1 ? count : std::min(count, most);
    for (Size i = 0; i < shown; ++i) TRY(read(first[i], name + '[' + std::to_string(i) + ']'));
    return skip(first + shown, count - shown, name + '[' + std::to_string(shown) + ":]", "more");
  }
  template <class T>
  Result<void> skip(const T* first, Size count, std::string_view name, const char* kind) {
    constexpr size_t kStride = sizeof(T[1]);
    return count > 0 ? row(first, count * kStride, name, kind, count) : Result<void>();
  }
  Result<void> references(Object* const* first, Size count, Size most) {
    return array(first, count, most, "items",
                 [&](Object* const& item, const std::string& name) { return reference(item, name); });
  }

 private:
  Thread& t_;
  const char* start_;
  List& rows_;
};

class MemoryReader {
 public:
  MemoryReader(Thread& t, Object& object, Size most, List& rows, List& storage)
      : t_(t), object_(object), most_(most), block_(t, &object, rows), storage_(storage) {}

  // Gives the bytes in use, which leaves out the allocator's rounding.
  Result<size_t> read(Size refcount) {
    Type& type = *object_.type;
    end_ = type.basic_size;
    if (type.has(type_flag::kCollected)) TRY(block_.skip(&CollectorLinks::of(object_), 1, "collector links", "opaque"));
    TRY(block_.row(&object_.refcount, sizeof(Size), "refcount", "value", refcount));
    TRY(block_.reference(object_.type, "type"));
    TRY(read_native_fields());
    TRY(read_class_fields());
    // Where an object of another kind ends is not recorded.
    if (type.kind == Kind::Other && type.layout.item_size != 0) return allocated_bytes(t_, object_);
    return type.prefix_size + end_ + storage_bytes_;
  }

 private:
  void ends_at(const void* end) { end_ = static_cast<const char*>(end) - reinterpret_cast<char*>(&object_); }

  Result<void> read_native_fields() {
    Kind kind = object_.type->kind;
    if (kind == Kind::Int || (kind >= Kind::Str && kind <= Kind::Set))
      TRY(block_.number(object_.as<VarObject>().size, "size"));
    switch (kind) {
      case Kind::Int: return read_int(object_.as<Int>());
      case Kind::Float: return block_.number(object_.as<Float>().value, "value");
      case Kind::Complex:
        TRY(block_.number(object_.as<Complex>().real, "real"));
        return block_.number(object_.as<Complex>().imag, "imag");
      case Kind::Str: return read_str(object_.as<Str>());
      case Kind::Bytes: return read_bytes(object_.as<Bytes>());
      case Kind::Tuple:
        ends_at(object_.as<Tuple>().end());
        return block_.references(object_.as<Tuple>().begin(), object_.as<Tuple>().size, most_);
      case Kind::List: return read_list(object_.as<List>());
      case Kind::Dict: return read_dict(object_.as<Dict>());
      case Kind::Set: return read_set(object_.as<Set>());
      default: return {};
    }
  }

  Result<void> read_int(Int& number) {
    Size count = std::max<Size>(number.digit_count(), 1);
    ends_at(+number.digits + count);
    return block_.array(+number.digits, count, most_, "digits",
                        [&](const uint32_t& digit, const std::string& name) { return block_.number(digit, name); });
  }

  Result<void> read_str(Str& text) {
    TRY(block_.number(text.cached_hash, "hash"));
    TRY(block_.number(text.width, "width"));
    TRY(block_.number(text.is_ascii, "ascii"));
    TRY(block_.number(text.is_interned, "interned"));
    size_t size = (text.size + 1) * text.width;
    ends_at(text.data() + size);
    Ref<Str> start = TRY(text.with_characters(
        [&](auto* characters) { return Str::from_characters(t_, characters, std::min(text.size, kMostCharacters)); }));
    TRY(block_.row(text.data(), size, "characters", "text", start));
    if (text.is_ascii) return {};
    end_ = (end_ + 7) / 8 * 8 + sizeof(void*);
    return block_.pointer(pointer_at(text, static_cast<ptrdiff_t>(end_ - sizeof(void*))), "UTF-8 form");
  }

  Result<void> read_bytes(Bytes& bytes) {
    TRY(block_.number(bytes.cached_hash, "hash"));
    ends_at(+bytes.data + bytes.size + 1);
    return block_.row(bytes.data, bytes.size + 1, "data", "text",
                      TRY(Bytes::make(t_, bytes.view().substr(0, kMostCharacters))));
  }

  Result<void> read_list(List& list) {
    TRY(block_.pointer(list.items, "items"));
    TRY(block_.number(list.capacity, "capacity"));
    if (list.capacity <= 0) return {};
    storage_bytes_ = list.capacity * sizeof(void*);
    BlockReader items(t_, static_cast<void*>(list.items), storage_);
    TRY(items.references(list.begin(), list.size, most_));
    return items.skip(list.end(), list.capacity - list.size, "spare", "spare");
  }

  Result<void> read_dict(Dict& dict) {
    TRY(block_.pointer(dict.table, "table"));
    TRY(block_.number(dict.version, "version"));
    if (dict.table == nullptr) return {};
    DictTable& table = *dict.table;
    storage_bytes_ = Heap::usable_size(&table);
    BlockReader reader(t_, &table, storage_);
    TRY(reader.number(table.mask, "mask"));
    TRY(reader.number(table.used, "used"));
    TRY(reader.number(table.room, "room"));
    TRY(reader.row(&table + 1, (size_t{table.mask} + 1) << table.slot_log2, "index", "slots", table.mask + 1));
    TRY(reader.array(table.entries(), table.used, most_ / 2, "entries",
                     [&](const DictEntry& entry, const std::string& name) -> Result<void> {
                       if (entry.key == nullptr) return reader.skip(&entry, 1, name, "deleted");
                       TRY(reader.number(entry.hash, name + ".hash"));
                       TRY(reader.reference(entry.key, name + ".key"));
                       return reader.reference(entry.value, name + ".value");
                     }));
    return reader.skip(table.entries() + table.used, table.room, "spare", "spare");
  }

  Result<void> read_set(Set& set) {
    TRY(block_.number(set.fill, "fill"));
    TRY(block_.number(set.mask, "mask"));
    TRY(block_.pointer(set.table, "table"));
    if (set.table != set.inline_table) storage_bytes_ = (set.mask + 1) * sizeof(SetEntry);
    return block_.row(set.inline_table, sizeof(set.inline_table), "inline table", "slots", Set::kInlineEntries);
  }

  Result<void> read_class_fields() {
    Type& type = *object_.type;
    for (Type* owner = &type; owner->is_class(); owner = owner->base.get()) {
      for (uint32_t i = 0; i < owner->member_count; ++i) {
        TRY(attribute(pointer_at(object_, owner->first_member_offset + 8 * ptrdiff_t{i}),
                      (*owner->member_names)[i].as<Str>()));
      }
    }
    if (type.weak_offset != 0) TRY(block_.pointer(pointer_at(object_, type.weak_offset), "weak references"));
    // The address alone, since a class's own dict must not be given out.
    if (type.dict_offset != 0) TRY(block_.pointer(pointer_at(object_, type.dict_offset), "__dict__"));
    if (!type.has(type_flag::kInlineAttributes)) return {};
    InlineAttributes& attributes = InlineAttributes::of(object_);
    end_ += InlineAttributes::size_for(std::max<size_t>(attributes.capacity, 1));
    TRY(block_.number(attributes.capacity, "capacity"));
    TRY(block_.number(attributes.count, "count"));
    TRY(block_.skip(&attributes.first_order, 1, "order", "opaque"));
    if (attributes.capacity == 0) return block_.reference(attributes.dict, "__dict__");
    int named = std::min<int>(attributes.capacity, type.shape->count);
    for (int i = 0; i < named; ++i) TRY(attribute(attributes.value(i), *type.shape->names[i]));
    return block_.skip(&attributes.value(named), attributes.capacity - named, "spare", "spare");
  }

  Result<void> attribute(Object* const& field, Str& name) { return block_.reference(field, '.' + lenient_utf8(name)); }

  static constexpr Size kMostCharacters = 64;

  Thread& t_;
  Object& object_;
  Size most_;
  BlockReader block_;
  List& storage_;
  size_t end_ = 0;
  size_t storage_bytes_ = 0;
};

Result<Ref<Tuple>> digits_of(Thread& t, Int& number) {
  Ref<Tuple> digits = TRY(Tuple::make(t, number.digit_count()));
  for (Size i = 0; i < digits->size; ++i) digits->init(i, TRY(Int::make(t, (+number.digits)[i])));
  return digits;
}

}  // namespace

Result<Ref<Tuple>> object_memory(Thread& t, Object& object, Size most_items) {
  Size refcount = references_from_elsewhere(t, object);
  Ref<List> rows = TRY(List::make(t)), storage = TRY(List::make(t));
  size_t bytes = TRY(MemoryReader(t, object, std::max<Size>(most_items, 0), *rows, *storage).read(refcount));
  size_t other = has_other_storage(*object.type) ? TRY(other_storage_bytes(t, object)) : 0;
  Ref<Tuple> digits = is<Int>(object) ? TRY(digits_of(t, object.as<Int>())) : nullptr;
  return tuple_of(t, reveal_address(t, object), refcount, bytes + other, allocated_bytes(t, object) + other, digits,
                  rows, storage);
}

}  // namespace imugi
