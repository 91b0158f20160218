// From C++ values to objects. Return values of native functions, tuple_of(), call() and Module::add() all use this.
//
//   bool, integers, double   bool, int, float         string_view, const char*   str (trusted UTF-8)
//   T&, T*, Ref, Field       that object; null: None  nullptr, empty optional    None
#pragma once

#include "object/number.h"
#include "object/str.h"
#include "object/tuple.h"

namespace imugi {

template <class T>
inline constexpr bool kIsRef = false;
template <class T>
inline constexpr bool kIsRef<Ref<T>> = true;

template <class T>
Result<Ref<>> to_object(Thread& t, T&& value) {
  using Plain = std::remove_cvref_t<T>;
  if constexpr (std::is_same_v<Plain, bool>) {
    return t.boolean(value);
  } else if constexpr (std::is_null_pointer_v<Plain>) {
    return t.none();
  } else if constexpr (std::is_unsigned_v<Plain> && sizeof(Plain) == sizeof(uint64_t)) {
    return Int::make_unsigned(t, value);
  } else if constexpr (std::is_integral_v<Plain> || std::is_enum_v<Plain>) {
    return Int::make(t, static_cast<int64_t>(value));
  } else if constexpr (std::is_floating_point_v<Plain>) {
    return Float::make(t, value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return Str::make(t, value);
  } else if constexpr (std::is_pointer_v<Plain>) {
    return t.or_none(head_of(value));
  } else if constexpr (std::is_base_of_v<Object, Plain>) {
    return retain(static_cast<Object&>(value));
  } else if constexpr (kIsRef<Plain> && !std::is_lvalue_reference_v<T>) {
    if (!value) return t.none();
    return std::forward<T>(value);
  } else if constexpr (requires { value.get(); }) {
    return t.or_none(head_of(value.get()));
  } else if constexpr (requires { value.has_value(); }) {
    if (!value.has_value()) return t.none();
    return to_object(t, *std::forward<T>(value));
  } else if constexpr (std::is_same_v<Plain, Result<void>>) {
    TRY(value);
    return t.none();
  } else {
    static_assert(!std::is_lvalue_reference_v<T>, "a Result is consumed once");
    if (value.failed()) return Failure{};
    return to_object(t, value.take());
  }
}

// Converted values in a row. Results are refused, since a later one would leak if an earlier one had failed.
template <size_t N>
struct ObjectRow {
  template <class... Values>
  Result<void> fill(Thread& t, Values&&... values) {
    static_assert((!requires { values.failed(); } && ...), "apply TRY to a Result first");
    [[maybe_unused]] size_t index = 0;
    if (((items[index++] = to_object(t, std::forward<Values>(values)).or_null()) && ...)) return {};
    return Failure{};
  }
  Object* const* pointers() const { return reinterpret_cast<Object* const*>(items); }
  Args args() const { return {pointers(), N}; }

  Ref<> items[N == 0 ? 1 : N];
};

template <class... Values>
Result<Ref<Tuple>> tuple_of(Thread& t, Values&&... values) {
  ObjectRow<sizeof...(Values)> row;
  TRY(row.fill(t, std::forward<Values>(values)...));
  Ref<Tuple> tuple = TRY(Tuple::make(t, sizeof...(Values)));
  for (Size i = 0; i < static_cast<Size>(sizeof...(Values)); ++i) tuple->init(i, std::move(row.items[i]));
  return tuple;
}

}  // namespace imugi
