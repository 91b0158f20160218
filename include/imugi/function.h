// C++ callables as Python functions, and the reverse.
#pragma once

#include <imugi/convert.h>

namespace IMUGI_NAMESPACE {

// The names of a function's parameters, which let Python code pass them by keyword. A method's object has none.
using Parameters = std::vector<std::string>;

namespace detail {

class IMUGI_API Callable {
 public:
  Callable(size_t arity, size_t required) : arity(arity), required(required) {}
  virtual ~Callable() = default;
  // There are `arity` arguments, with None for those left out. `current` follows their conversion, and ends at `arity`.
  virtual Value call(const Context& context, const Value* arguments, size_t& current) = 0;

  const size_t arity, required;
};

IMUGI_API Value make_function(World& world, std::string_view name, std::unique_ptr<Callable> callable,
                              Parameters parameters, bool is_method);

// Owns one converted argument for the length of a call.
template <class Parameter, class T = std::remove_cvref_t<Parameter>>
struct Argument {
  explicit Argument(const Value& given) : value(Converter<T>::from_python(given)) {}
  T&& get() { return std::move(value); }
  T value;
};

template <class Parameter>
struct Argument<Parameter, std::string_view> : Argument<std::string> {
  using Argument<std::string>::Argument;
};

template <class T>
concept Exposed = Converter<T>::kIsExposed;

template <class Parameter, Exposed T>
struct Argument<Parameter, T> {
  explicit Argument(const Value& given) : object(Converter<std::shared_ptr<T>>::from_python(given)) {}
  T& get() { return *object; }
  std::shared_ptr<T> object;
};

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class Function, class Result, class... Parameter>
class TypedCallable final : public Callable {
 public:
  explicit TypedCallable(Function function)
      : Callable(sizeof...(Parameter), count_required()), function_(std::move(function)) {}

  Value call(const Context& context, const Value* arguments, size_t& current) override {
    [[maybe_unused]] auto take = [&, next = size_t{0}]() mutable -> const Value& {
      return arguments[current = next++];
    };
    std::tuple<Argument<Parameter>...> held{Argument<Parameter>(take())...};
    current = arity;
    auto run = [this](auto&... argument) -> Result { return std::invoke(function_, argument.get()...); };
    if constexpr (std::is_void_v<Result>) {
      std::apply(run, held);
      return make_none(context.world());
    } else {
      return context.make(std::apply(run, held));
    }
  }

 private:
  // Optional parameters at the end may be left out.
  static size_t count_required() {
    [[maybe_unused]] size_t position = 0;
    size_t count = 0;
    ((++position, count = kIsOptional<std::remove_cvref_t<Parameter>> ? count : position), ...);
    return count;
  }

  Function function_;
};

// Never defined: they only name the wrapper's type.
template <class Function, class Result, class... Parameter>
TypedCallable<Function, Result, Parameter...> wrapper_of(const std::function<Result(Parameter...)>&);
template <class Function, class Self, class Result, class Owner, class... Parameter>
TypedCallable<Function, Result, Self&, Parameter...> member_wrapper_of(Result (Owner::*)(Parameter...));
template <class Function, class Self, class Result, class Owner, class... Parameter>
TypedCallable<Function, Result, Self&, Parameter...> member_wrapper_of(Result (Owner::*)(Parameter...) const);

template <class Function>
concept HasOneSignature = std::is_function_v<std::remove_pointer_t<Function>> || requires {
  &Function::operator();
};

template <class Self = void, class Function>
std::unique_ptr<Callable> wrap(Function function) {
  if constexpr (std::is_member_function_pointer_v<Function>) {
    return std::make_unique<decltype(member_wrapper_of<Function, Self>(function))>(function);
  } else {
    static_assert(HasOneSignature<Function>, "a function for Python needs one signature, with no auto parameters");
    using Signature = decltype(std::function(std::move(function)));
    return std::make_unique<decltype(wrapper_of<Function>(std::declval<Signature>()))>(std::move(function));
  }
}

}  // namespace detail

template <detail::HasOneSignature Function>
struct Converter<Function> {
  static Value to_python(const Context& context, Function function) {
    return detail::make_function(context.world(), "function", detail::wrap(std::move(function)), {}, false);
  }
  // For a std::function.
  static Function from_python(const Value& callable) {
    detail::require_callable(callable);
    return [callable](auto&&... arguments) {
      Value result = callable(std::forward<decltype(arguments)>(arguments)...);
      using Result = typename Function::result_type;
      if constexpr (!std::is_void_v<Result>) return result.template as<Result>();
    };
  }
};

}  // namespace IMUGI_NAMESPACE
