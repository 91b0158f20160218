// The parameter types of native functions. Each converts its argument, with CPython's wording when it cannot.
//
//   Object&, Str&, Type&, any layout&   that type or a subclass
//   Object*, Str*, any layout*          the same, or null when omitted (`name=?`); a typed pointer takes None as null
//   bool, double, any integer type      truth; a real number; __index__ within the type's range
//   std::string_view, CString           a str as UTF-8; a CString is also free of null characters
//   Buffer, WritableBuffer              contiguous bytes (take them by value or const&)
//   std::optional<T>                    T, or nothing for None or when omitted
//   SliceIndex                          __index__, clamped to a Size
//   Rest, Keywords                      *args and **kwargs
//   const Args&                         as the only parameter: the call as it came
//
// Any other type P takes part by having `static Result<P> convert(Thread&, Object&, Where)`.
#pragma once

#include <limits>

#include "object/bytes.h"
#include "object/dict.h"
#include "object/native_function.h"
#include "object/protocols.h"

namespace imugi {

// Which argument is being converted.
struct Where {
  const Method* method;
  int index;
  // "f() argument 1 must be str, not int"
  [[gnu::cold]] Failure mismatch(Thread& t, const char* expected, Object& given) const;
};

struct Rest : std::span<Object* const> {
  using span::span;
  Size count() const { return static_cast<Size>(size()); }
  Args as_args() const { return {data(), count()}; }
};

struct Keywords {
  Dict* dict;  // Null when there are none.
};

struct CString {
  const char* text;
  static Result<CString> convert(Thread& t, Object& argument, Where where);
};

struct WritableBuffer : Buffer {
  static Result<WritableBuffer> convert(Thread& t, Object& argument, Where where);
};

struct SliceIndex {
  Size value;
  static Result<SliceIndex> convert(Thread& t, Object& argument, Where where);
};

Result<int64_t> convert_integer(Thread& t, Object& argument, int64_t lowest, int64_t highest);
Result<uint64_t> convert_uint64(Thread& t, Object& argument);
const char* kind_name(Kind kind);

template <class T>
const char* expected_type_name() {
  if constexpr (HasOwnSpec<T>) {
    return T::spec.name;
  } else if constexpr (requires { T::kCoreSpec; }) {
    return T::kCoreSpec->name;
  } else {
    return kind_name(T::kKind);
  }
}

// Holds one converted argument for the length of a call. load() is false on failure.
template <class P>
struct Parameter {
  using Value = std::remove_cvref_t<P>;

  bool load(Thread& t, Object* argument, Where where) {
    auto converted = convert(t, *argument, where);
    if (converted.failed()) return false;
    value.emplace(converted.take());
    return true;
  }
  P get() {
    if constexpr (std::is_lvalue_reference_v<P>) {
      return *value;
    } else {
      return std::move(*value);
    }
  }

  static auto convert(Thread& t, Object& argument, Where where) -> Result<Value> {
    if constexpr (std::is_same_v<Value, bool>) {
      return is_true(t, argument);
    } else if constexpr (std::is_same_v<Value, double>) {
      if (argument.type == t.types.floating) return argument.as<Float>().value;
      return to_double(t, argument);
    } else if constexpr (std::is_unsigned_v<Value> && sizeof(Value) == sizeof(uint64_t)) {
      return TRY(convert_uint64(t, argument));
    } else if constexpr (std::is_integral_v<Value>) {
      if (sizeof(Value) >= 4 && std::is_signed_v<Value> && is<Int>(argument) && argument.as<Int>().is_compact()) {
        return static_cast<Value>(argument.as<Int>().compact_value());
      }
      using Limits = std::numeric_limits<Value>;
      return static_cast<Value>(TRY(convert_integer(t, argument, Limits::min(), Limits::max())));
    } else if constexpr (std::is_same_v<Value, std::string_view>) {
      if (!is<Str>(argument)) return where.mismatch(t, "str", argument);
      return argument.as<Str>().utf8(t);
    } else if constexpr (std::is_same_v<Value, Buffer>) {
      return get_buffer(t, argument);
    } else {
      return Value::convert(t, argument, where);
    }
  }

  std::optional<Value> value;
};

template <std::derived_from<Object> T>
struct Parameter<T&> {
  bool load(Thread& t, Object* argument, Where where) {
    value = static_cast<T*>(argument);
    if constexpr (!std::is_same_v<T, Object>) {
      if (!is<T>(*argument)) [[unlikely]] {
        (void)where.mismatch(t, expected_type_name<T>(), *argument);
        return false;
      }
    }
    return true;
  }
  T& get() { return *value; }
  T* value = nullptr;
};

template <std::derived_from<Object> T>
struct Parameter<T*> : Parameter<T&> {
  bool load(Thread& t, Object* argument, Where where) {
    if (argument == nullptr || (!std::is_same_v<T, Object> && t.is_none(*argument))) return true;
    return Parameter<T&>::load(t, argument, where);
  }
  T* get() { return this->value; }
};

template <class T>
struct Parameter<std::optional<T>> : Parameter<T> {
  bool load(Thread& t, Object* argument, Where where) {
    return argument == nullptr || t.is_none(*argument) || Parameter<T>::load(t, argument, where);
  }
  std::optional<T> get() { return std::move(this->value); }
};

// The binder passes these three in the place of an object.
template <class P>
requires std::same_as<P, Rest> || std::same_as<P, const Args&> || std::same_as<P, Keywords>
struct Parameter<P> {
  bool load(Thread&, Object* argument, Where) {
    value = reinterpret_cast<const std::remove_cvref_t<P>*>(argument);
    return true;
  }
  P get() { return *value; }
  const std::remove_cvref_t<P>* value = nullptr;
};

}  // namespace imugi
