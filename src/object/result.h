// Errors are return values. A failed Result carries nothing: the exception waits on the Thread.
//
// Results of references and scalars have no destructor, so they travel in registers. In exchange a
// Result<Ref<T>> must be consumed exactly once: by TRY, return, take() or or_null().
#pragma once

#include <optional>
#include <type_traits>

#include "object/object.h"

namespace imugi {

// Converts to any failed Result. Whoever makes one has already set the thread's exception.
struct [[nodiscard]] Failure {};

template <class T>
class [[nodiscard]] Result {
 public:
  Result(Failure) {}
  template <class U = T>
  requires std::convertible_to<U, T> Result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}
  bool failed() const { return !value_.has_value(); }
  T take() { return std::move(*value_); }

 private:
  std::optional<T> value_;
};

template <class T>
requires std::is_scalar_v<T>
class [[nodiscard]] Result<T> {
 public:
  Result(Failure) {}
  Result(T value) : value_(value), succeeded_(1) {}
  bool failed() const { return succeeded_ == 0; }
  T take() const { return value_; }

 private:
  T value_{};
  uintptr_t succeeded_ = 0;  // A whole register, which spares packing it beside the value.
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Failure) : failed_(true) {}
  bool failed() const { return failed_; }
  void take() const {}

 private:
  bool failed_ = false;
};

template <class T>
class [[nodiscard]] Result<Ref<T>> {
 public:
  Result(Failure) : bits_(kFailed) {}
  Result(std::nullptr_t) : bits_(0) {}
  template <Extends<T> U>
  Result(Ref<U>&& value) : bits_(reinterpret_cast<uintptr_t>(value.release())) {}
  template <Extends<T> U>
  Result(Result<Ref<U>> other) : bits_(other.bits_) {}

  bool failed() const { return bits_ == kFailed; }
  Ref<T> take() const { return adopt(reinterpret_cast<T*>(bits_)); }
  Ref<T> or_null() const { return failed() ? nullptr : take(); }

 private:
  template <class>
  friend class Result;
  static constexpr uintptr_t kFailed = 1;
  uintptr_t bits_;
};

// A result whose reference is null when there is nothing: an exhausted iterator, a missing attribute.
using Maybe = Result<Ref<>>;

}  // namespace imugi

// The value of a Result, or an early return of its failure.
#define TRY(...)                           \
  ({                                       \
    auto&& try_result_ = (__VA_ARGS__);    \
    if (try_result_.failed()) [[unlikely]] \
      return ::imugi::Failure{};           \
    try_result_.take();                    \
  })
