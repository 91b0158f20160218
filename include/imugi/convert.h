// The conversions between C++ and Python values. All copy, except that of a shared_ptr.
//
//   bool, integers, floats        bool, int, float        vector, array         list
//   string, string_view           str, from UTF-8         set, unordered_set    set
//   Bytes                         bytes                   map, unordered_map    dict
//   optional, nullopt, nullptr    None, or the value      tuple, pair           tuple
//   function, lambda              a callable              T, shared_ptr<T>      an instance of an exposed class
#pragma once

#include <imugi/errors.h>

#include <cstddef>
#include <limits>
#include <tuple>
#include <type_traits>

namespace IMUGI_NAMESPACE {

using Bytes = std::vector<std::byte>;

namespace detail {

enum class Collection : uint8_t { List, Tuple, Set, Dict };  // A dict's keys and values alternate.

// Its address stands for the type.
template <class T>
inline char class_key;

// All of these need a Visit.
IMUGI_API Value make_none(World& world);
IMUGI_API Value make_bool(World& world, bool value);
IMUGI_API Value make_signed(World& world, int64_t value);
IMUGI_API Value make_unsigned(World& world, uint64_t value);
IMUGI_API Value make_float(World& world, double value);
IMUGI_API Value make_str(World& world, std::string_view text);
IMUGI_API Value make_bytes(World& world, std::span<const std::byte> bytes);
IMUGI_API Value make_collection(World& world, Collection kind, std::span<const Value> items);
IMUGI_API Value make_instance(World& world, const void* key, std::shared_ptr<void> object);
IMUGI_API Value checked_copy(World& world, const Value& value);

IMUGI_API bool read_bool(const Value& value);
IMUGI_API int64_t read_signed(const Value& value, int64_t lowest, int64_t highest);
IMUGI_API uint64_t read_unsigned(const Value& value, uint64_t highest);
IMUGI_API double read_float(const Value& value);
IMUGI_API std::string read_str(const Value& value);
IMUGI_API Bytes read_bytes(const Value& value);
IMUGI_API std::vector<Value> read_collection(const Value& value, Collection kind, std::optional<size_t> count = {});
IMUGI_API std::shared_ptr<void> read_instance(const Value& value, const void* key);
IMUGI_API void require_callable(const Value& value);

// These throw the error again with its place in front.
[[noreturn]] IMUGI_API void fail_at_index(const ConversionError& error, size_t index);
[[noreturn]] IMUGI_API void fail_at_key(const ConversionError& error, const Value& key, bool is_the_key);

template <class T>
T read_item(const std::vector<Value>& items, size_t index) {
  try {
    return Converter<T>::from_python(items[index]);
  } catch (const ConversionError& error) {
    fail_at_index(error, index);
  }
}

template <class Range>
Value make_from_range(const Context& context, Collection kind, const Range& range) {
  std::vector<Value> items;
  items.reserve(std::size(range));
  for (const typename Range::value_type& item : range) items.push_back(context.make(item));
  return make_collection(context.world(), kind, items);
}

template <class T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= sizeof(int64_t);

template <class T>
concept MapLike = requires(T map) {
  typename T::mapped_type;
  map.begin();
};

template <class T>
concept SetLike = !MapLike<T> && requires(T set) {
  typename T::key_type;
  set.begin();
};

template <class Tuple>
struct TupleConverter {
  static Value to_python(const Context& context, const Tuple& tuple) {
    auto items = std::apply(
        [&](const auto&... parts) { return std::array<Value, sizeof...(parts)>{context.make(parts)...}; }, tuple);
    return make_collection(context.world(), Collection::Tuple, items);
  }
  static Tuple from_python(const Value& value) {
    std::vector<Value> items = read_collection(value, Collection::Tuple, std::tuple_size_v<Tuple>);
    return [&]<size_t... I>(std::index_sequence<I...>) {
      return Tuple{read_item<std::tuple_element_t<I, Tuple>>(items, I)...};
    }
    (std::make_index_sequence<std::tuple_size_v<Tuple>>());
  }
};

}  // namespace detail

// Any other class must have been exposed with Module::add_class().
template <class T>
struct Converter {
  static_assert(std::is_class_v<T>, "this type needs an imugi::Converter; share an object by shared_ptr");
  static constexpr bool kIsExposed = true;

  static Value to_python(const Context& context, T object) {
    return detail::make_instance(context.world(), &detail::class_key<T>, std::make_shared<T>(std::move(object)));
  }
  static T from_python(const Value& value) { return *Converter<std::shared_ptr<T>>::from_python(value); }
};

template <class T>
struct Converter<std::shared_ptr<T>> {
  static Value to_python(const Context& context, std::shared_ptr<T> object) {
    if (!object) return detail::make_none(context.world());
    return detail::make_instance(context.world(), &detail::class_key<T>, std::move(object));
  }
  static std::shared_ptr<T> from_python(const Value& value) {
    return std::static_pointer_cast<T>(detail::read_instance(value, &detail::class_key<std::remove_const_t<T>>));
  }
};

template <>
struct Converter<Value> {
  static Value to_python(const Context& context, const Value& value) {
    return detail::checked_copy(context.world(), value);
  }
  static Value from_python(const Value& value) { return value; }
};

template <class T>
requires std::is_same_v<T, std::nullptr_t> || std::is_same_v<T, std::nullopt_t>
struct Converter<T> {
  static Value to_python(const Context& context, T) { return detail::make_none(context.world()); }
};

template <>
struct Converter<bool> {
  static Value to_python(const Context& context, bool value) { return detail::make_bool(context.world(), value); }
  static bool from_python(const Value& value) { return detail::read_bool(value); }
};

template <detail::Integer T>
struct Converter<T> {
  static Value to_python(const Context& context, T value) {
    if constexpr (std::is_signed_v<T>) {
      return detail::make_signed(context.world(), value);
    } else {
      return detail::make_unsigned(context.world(), value);
    }
  }
  static T from_python(const Value& value) {
    using Range = std::numeric_limits<T>;
    if constexpr (std::is_signed_v<T>) {
      return static_cast<T>(detail::read_signed(value, Range::min(), Range::max()));
    } else {
      return static_cast<T>(detail::read_unsigned(value, Range::max()));
    }
  }
};

template <class T>
requires std::is_floating_point_v<T>
struct Converter<T> {
  static Value to_python(const Context& context, T value) {
    return detail::make_float(context.world(), static_cast<double>(value));
  }
  static T from_python(const Value& value) { return static_cast<T>(detail::read_float(value)); }
};

template <>
struct Converter<std::string_view> {
  static Value to_python(const Context& context, std::string_view text) {
    return detail::make_str(context.world(), text);
  }
  static std::string_view from_python(const Value&) = delete;  // Nothing would own the text. Use std::string.
};

template <>
struct Converter<std::string> : Converter<std::string_view> {
  static std::string from_python(const Value& value) { return detail::read_str(value); }
};

template <class T>
requires std::is_same_v < std::remove_const_t<T>,
char > struct Converter<T*> {
  static Value to_python(const Context& context, const char* text) {
    return text != nullptr ? detail::make_str(context.world(), text) : detail::make_none(context.world());
  }
};

template <>
struct Converter<Bytes> {
  static Value to_python(const Context& context, const Bytes& bytes) {
    return detail::make_bytes(context.world(), bytes);
  }
  static Bytes from_python(const Value& value) { return detail::read_bytes(value); }
};

template <class T>
struct Converter<std::optional<T>> {
  static Value to_python(const Context& context, const std::optional<T>& value) {
    return value ? context.make(*value) : detail::make_none(context.world());
  }
  static std::optional<T> from_python(const Value& value) {
    return value.is_none() ? std::nullopt : std::optional<T>(Converter<T>::from_python(value));
  }
};

template <class T, class Allocator>
struct Converter<std::vector<T, Allocator>> {
  static Value to_python(const Context& context, const std::vector<T, Allocator>& items) {
    return detail::make_from_range(context, detail::Collection::List, items);
  }
  static std::vector<T, Allocator> from_python(const Value& value) {
    std::vector<Value> items = detail::read_collection(value, detail::Collection::List);
    std::vector<T, Allocator> result;
    result.reserve(items.size());
    for (size_t i = 0; i < items.size(); ++i) result.push_back(detail::read_item<T>(items, i));
    return result;
  }
};

template <class T, size_t N>
struct Converter<std::array<T, N>> : detail::TupleConverter<std::array<T, N>> {
  static Value to_python(const Context& context, const std::array<T, N>& items) {
    return detail::make_from_range(context, detail::Collection::List, items);
  }
};

template <class... Parts>
struct Converter<std::tuple<Parts...>> : detail::TupleConverter<std::tuple<Parts...>> {};

template <class First, class Second>
struct Converter<std::pair<First, Second>> : detail::TupleConverter<std::pair<First, Second>> {};

template <detail::SetLike Set>
struct Converter<Set> {
  static Value to_python(const Context& context, const Set& set) {
    return detail::make_from_range(context, detail::Collection::Set, set);
  }
  static Set from_python(const Value& value) {
    std::vector<Value> items = detail::read_collection(value, detail::Collection::Set);
    Set result;
    for (size_t i = 0; i < items.size(); ++i) result.insert(detail::read_item<typename Set::key_type>(items, i));
    return result;
  }
};

template <detail::MapLike Map>
struct Converter<Map> {
  static Value to_python(const Context& context, const Map& map) {
    std::vector<Value> items;
    for (const auto& [key, value] : map) {
      items.push_back(context.make(key));
      items.push_back(context.make(value));
    }
    return detail::make_collection(context.world(), detail::Collection::Dict, items);
  }
  static Map from_python(const Value& value) {
    std::vector<Value> items = detail::read_collection(value, detail::Collection::Dict);
    Map result;
    for (size_t i = 0; i < items.size(); i += 2) {
      std::optional<typename Map::key_type> key;
      try {
        key = Converter<typename Map::key_type>::from_python(items[i]);
        result.emplace(std::move(*key), Converter<typename Map::mapped_type>::from_python(items[i + 1]));
      } catch (const ConversionError& error) {
        detail::fail_at_key(error, items[i], !key);
      }
    }
    return result;
  }
};

}  // namespace IMUGI_NAMESPACE
