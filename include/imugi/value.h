// A Python object in the host's hands.
#pragma once

#include <imugi/options.h>

#include <array>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace IMUGI_NAMESPACE {

class Value;

// Specialise this to convert a type of your own:
//   static Value to_python(const Context&, const T&);
//   static T from_python(const Value&);
template <class T>
struct Converter;

namespace detail {

struct Handle;
class World;

// The calling thread's turn in an interpreter. Visits nest, and the outermost starts the limits.
class IMUGI_API Visit {
 public:
  explicit Visit(World& world, const Limits* limits = nullptr);
  Visit(const Visit&) = delete;
  ~Visit();
  World& world() const { return world_; }

 private:
  World& world_;
  std::shared_ptr<World> outermost_;
};

IMUGI_API World& world_of(const Value& value);
// The last of the arguments belong to the names.
IMUGI_API Value invoke(const Value& callee, std::span<const Value> arguments, std::span<const std::string_view> names);

}  // namespace detail

// Where a Converter makes its value.
class Context {
 public:
  explicit Context(detail::World& world) : world_(world) {}
  template <class T>
  Value make(T&& value) const;
  detail::World& world() const { return world_; }

 private:
  detail::World& world_;
};

template <class T>
struct Keyword {
  std::string_view name;
  T value;
};

// A keyword argument:   function(1, imugi::keyword("scale", 2.5))
template <class T>
Keyword<std::decay_t<T>> keyword(std::string_view name, T&& value) {
  return {name, std::forward<T>(value)};
}

namespace detail {

template <class T>
inline constexpr bool kIsKeyword = false;
template <class T>
inline constexpr bool kIsKeyword<Keyword<T>> = true;

template <class... Arguments>
constexpr bool keywords_come_last() {
  [[maybe_unused]] bool has_begun = false;
  return ((has_begun = has_begun || kIsKeyword<Arguments>, has_begun == kIsKeyword<Arguments>)&&...);
}

}  // namespace detail

// Keeps its object alive. It may be copied, used and destroyed on any thread. Using one that is empty, whose
// interpreter is gone, or with another interpreter, throws UsageError.
class IMUGI_API Value {
 public:
  Value() = default;
  Value(const Value& other);
  Value(Value&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Value& operator=(Value other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Value() {
    if (handle_ != nullptr) release();
  }

  bool is_empty() const { return handle_ == nullptr; }

  template <class T>
  T as() const {
    detail::Visit visit(detail::world_of(*this));
    return Converter<T>::from_python(*this);
  }

  template <class... Arguments>
  Value operator()(Arguments&&... arguments) const {
    return call_within(nullptr, std::forward<Arguments>(arguments)...);
  }
  template <class... Arguments>
  Value call(const Limits& limits, Arguments&&... arguments) const {
    return call_within(&limits, std::forward<Arguments>(arguments)...);
  }

  Value attribute(std::string_view name) const;
  template <class T>
  void set_attribute(std::string_view name, T&& value) const {
    detail::Visit visit(detail::world_of(*this));
    store_attribute(name, Context(visit.world()).make(std::forward<T>(value)));
  }

  template <class Key>
  Value operator[](Key&& key) const {
    detail::Visit visit(detail::world_of(*this));
    return load_item(Context(visit.world()).make(std::forward<Key>(key)));
  }
  template <class Key, class T>
  void set_item(Key&& key, T&& value) const {
    detail::Visit visit(detail::world_of(*this));
    Context context(visit.world());
    store_item(context.make(std::forward<Key>(key)), context.make(std::forward<T>(value)));
  }

  bool is_none() const;
  bool truth() const;
  size_t size() const;
  std::string str() const;
  std::string repr() const;
  std::string type_name() const;

 private:
  friend class detail::World;

  template <class... Arguments>
  Value call_within(const Limits* limits, Arguments&&... arguments) const;
  void release() noexcept;
  void store_attribute(std::string_view name, const Value& value) const;
  Value load_item(const Value& key) const;
  void store_item(const Value& key, const Value& value) const;

  detail::Handle* handle_ = nullptr;
};

template <class T>
Value Context::make(T&& value) const {
  return Converter<std::decay_t<T>>::to_python(*this, std::forward<T>(value));
}

template <class... Arguments>
Value Value::call_within(const Limits* limits, Arguments&&... arguments) const {
  static_assert(detail::keywords_come_last<std::decay_t<Arguments>...>(), "keyword arguments must come last");
  detail::Visit visit(detail::world_of(*this), limits);
  std::array<std::string_view, (size_t{detail::kIsKeyword<std::decay_t<Arguments>>} + ... + 0)> names;
  [[maybe_unused]] auto convert = [&, named = size_t{0}]<class T>(T&& argument) mutable {
    if constexpr (detail::kIsKeyword<std::decay_t<T>>) {
      names[named++] = argument.name;
      return Context(visit.world()).make(std::forward<T>(argument).value);
    } else {
      return Context(visit.world()).make(std::forward<T>(argument));
    }
  };
  const std::array<Value, sizeof...(Arguments)> values{convert(std::forward<Arguments>(arguments))...};
  return detail::invoke(*this, values, names);
}

}  // namespace IMUGI_NAMESPACE
