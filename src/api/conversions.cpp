// The primitives below <imugi/convert.h>.
#include <fmt/core.h>

#include "api/world.h"
#include "base/utf8.h"
#include "object/protocols.h"
#include "types/set/set.h"

namespace imugi::v1::detail {
namespace {

[[noreturn]] void fail_type(std::string_view expected, Object& object) {
  throw ConversionError(fmt::format("expected {}, got {}", expected, object.type->name()));
}

template <class T>
T& expect(const Value& value, std::string_view expected) {
  Object& object = World::of(value).object_of(value);
  if (!is<T>(object)) fail_type(expected, object);
  return object.as<T>();
}

template <class T>
Value make_scalar(World& world, T value) {
  return world.produce(nullptr, [&](Thread& t) { return to_object(t, value); });
}

void count_copy(World& world, size_t bytes) {
  world.perform(nullptr, [&](Thread& t) { return world.count_copy(t, bytes); });
}

Result<Ref<>> collect(Thread& t, Collection kind, Ref<Tuple> items) {
  if (kind == Collection::Tuple) return items;
  if (kind == Collection::List) return List::from_items(t, items->span());
  if (kind == Collection::Set) return Set::from_iterable(t, *t.types.set, *items);
  Ref<Dict> dict = TRY(Dict::make(t));
  for (Size i = 0; i < items->size; i += 2) TRY(dict->set(t, (*items)[i], retain((*items)[i + 1])));
  return dict;
}

// The stored items, whatever a subclass has overridden, so that no Python code runs.
std::vector<Object*> items_of(Object& object, Collection kind) {
  std::vector<Object*> items;
  if (kind == Collection::Dict) {
    if (!is<Dict>(object)) fail_type("dict", object);
    for (Size position = 0; DictEntry* entry = object.as<Dict>().next(position);)
      items.insert(items.end(), {entry->key, entry->value});
  } else if (is<List>(object) || is<Tuple>(object)) {
    std::span<Object* const> stored = is<List>(object) ? object.as<List>().span() : object.as<Tuple>().span();
    items.assign(stored.begin(), stored.end());
  } else if (kind == Collection::Set && is<Set>(object)) {
    for (size_t position = 0; SetEntry* entry = object.as<Set>().next(position);) items.push_back(entry->key);
  } else {
    fail_type(kind == Collection::Set ? "set, list or tuple" : "list or tuple", object);
  }
  return items;
}

}  // namespace

Result<Ref<Str>> host_text(Thread& t, std::string_view text) {
  if (utf8::scan(text).fault != utf8::Fault::None) throw ConversionError("the text is not valid UTF-8");
  return Str::make(t, text);
}

Value make_none(World& world) { return make_scalar(world, nullptr); }
Value make_bool(World& world, bool value) { return make_scalar(world, value); }
Value make_signed(World& world, int64_t value) { return make_scalar(world, value); }
Value make_unsigned(World& world, uint64_t value) { return make_scalar(world, value); }
Value make_float(World& world, double value) { return make_scalar(world, value); }

Value make_str(World& world, std::string_view text) {
  return world.produce(nullptr, [&](Thread& t) { return host_text(t, text); });
}

Value make_bytes(World& world, std::span<const std::byte> bytes) {
  std::string_view contents(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  return world.produce(nullptr, [&](Thread& t) { return imugi::Bytes::make(t, contents); });
}

Value make_collection(World& world, Collection kind, std::span<const Value> items) {
  return world.produce(nullptr, [&](Thread& t) -> Result<Ref<>> {
    Ref<Tuple> objects = TRY(Tuple::make(t, std::ssize(items)));
    for (Size i = 0; i < objects->size; ++i) objects->init(i, retain(world.object_of(items[i])));
    return collect(t, kind, std::move(objects));
  });
}

Value checked_copy(World& world, const Value& value) {
  world.object_of(value);
  return value;
}

bool read_bool(const Value& value) {
  Int& number = expect<Int>(value, "bool");
  if (number.type->spec != &kBoolSpec) fail_type("bool", number);
  return number.size != 0;
}

int64_t read_signed(const Value& value, int64_t lowest, int64_t highest) {
  std::optional<int64_t> number = expect<Int>(value, "int").to_int64();
  if (number && *number >= lowest && *number <= highest) return *number;
  throw ConversionError(fmt::format("expected an int from {} to {}", lowest, highest), true);
}

uint64_t read_unsigned(const Value& value, uint64_t highest) {
  std::optional<uint64_t> number = expect<Int>(value, "int").to_uint64();
  if (number && *number <= highest) return *number;
  throw ConversionError(fmt::format("expected an int from 0 to {}", highest), true);
}

double read_float(const Value& value) {
  World& world = World::of(value);
  if (Float* real = cast_if<Float>(world.object_of(value))) return real->value;
  Int& number = expect<Int>(value, "float or int");
  return world.perform(nullptr, [&](Thread& t) {
    Result<double> converted = number.to_double(t);
    if (converted.failed() && t.catch_error(exc::OverflowError))
      throw ConversionError("the int is too large for a float", true);
    return converted;
  });
}

std::string read_str(const Value& value) {
  World& world = World::of(value);
  Str& text = expect<Str>(value, "str");
  return std::string(world.perform(nullptr, [&](Thread& t) -> Result<std::string_view> {
    TRY(world.count_copy(t, text.size * text.width));
    Result<std::string_view> encoded = text.utf8(t);
    if (encoded.failed() && t.catch_error(exc::UnicodeEncodeError))
      throw ConversionError("the str has a lone surrogate, which UTF-8 cannot hold");
    return encoded;
  }));
}

Bytes read_bytes(const Value& value) {
  World& world = World::of(value);
  Object& object = world.object_of(value);
  if (!has_buffer(object)) fail_type("bytes", object);
  return world.perform(nullptr, [&](Thread& t) -> Result<Bytes> {
    Buffer buffer = TRY(get_buffer(t, object));
    TRY(world.count_copy(t, buffer.size));
    const auto* first = reinterpret_cast<const std::byte*>(buffer.data);
    return Bytes(first, first + buffer.size);
  });
}

std::vector<Value> read_collection(const Value& value, Collection kind, std::optional<size_t> count) {
  World& world = World::of(value);
  std::vector<Object*> objects = items_of(world.object_of(value), kind);
  if (count && objects.size() != *count)
    throw ConversionError(fmt::format("expected {} items, got {}", *count, objects.size()));
  std::vector<Value> items;
  items.reserve(objects.size());
  for (Object* object : objects) items.push_back(world.value_of(retain(object)));
  count_copy(world, items.size() * sizeof(void*));
  return items;
}

void require_callable(const Value& value) {
  Object& object = World::of(value).object_of(value);
  if (!is_callable(object)) fail_type("something callable", object);
}

void fail_at_index(const ConversionError& error, size_t index) {
  throw ConversionError(fmt::format("item {}: {}", index, error.what()), error.is_overflow());
}

void fail_at_key(const ConversionError& error, const Value& key, bool is_the_key) {
  throw ConversionError(fmt::format("{} {}: {}", is_the_key ? "key" : "value of", key.repr(), error.what()),
                        error.is_overflow());
}

}  // namespace imugi::v1::detail
