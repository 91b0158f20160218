// Modules and classes that the host fills.
#pragma once

#include <imugi/function.h>

namespace IMUGI_NAMESPACE {

namespace detail {

IMUGI_API Value make_class(const Value& module, std::string_view name, const void* key);
IMUGI_API Value make_property(const Value& getter, const Value& setter);
IMUGI_API void fill_instance(const Value& instance, const void* key, std::shared_ptr<void> object);

}  // namespace detail

// A Python class whose instances each share a T. Python code may subclass it.
template <class T>
class Class {
 public:
  explicit Class(Value type) : type_(std::move(type)) {}

  // Without one, only the host can make instances.
  template <class... Parameter>
  Class& constructor(Parameters parameters = {}) {
    auto fill = [](const Value& self, Parameter... arguments) {
      detail::fill_instance(self, &detail::class_key<T>, std::make_shared<T>(std::forward<Parameter>(arguments)...));
    };
    return def("__init__", fill, std::move(parameters));
  }

  // A member function, or any callable that takes the object first. Special names such as "__len__" work.
  template <class Function>
  Class& def(std::string_view name, Function function, Parameters parameters = {}) {
    type_.set_attribute(name, method(name, std::move(function), std::move(parameters)));
    return *this;
  }

  template <class Getter>
  Class& property(std::string_view name, Getter getter) {
    type_.set_attribute(name, detail::make_property(method(name, std::move(getter)), {}));
    return *this;
  }
  template <class Getter, class Setter>
  Class& property(std::string_view name, Getter getter, Setter setter) {
    type_.set_attribute(name, detail::make_property(method(name, std::move(getter)), method(name, std::move(setter))));
    return *this;
  }

  // Reading it gives a copy.
  template <class Field, class Owner>
  Class& field(std::string_view name, Field Owner::*member) {
    if constexpr (std::is_const_v<Field>) {
      return read_only(name, member);
    } else {
      return property(name, reader(member), [member](T& object, Field value) { object.*member = std::move(value); });
    }
  }
  template <class Field, class Owner>
  Class& read_only(std::string_view name, Field Owner::*member) {
    return property(name, reader(member));
  }

  const Value& value() const { return type_; }

 private:
  template <class Field, class Owner>
  static auto reader(Field Owner::*member) {
    return [member](const T& object) -> const Field& { return object.*member; };
  }

  template <class Function>
  Value method(std::string_view name, Function function, Parameters parameters = {}) const {
    return detail::make_function(detail::world_of(type_), name, detail::wrap<T>(std::move(function)),
                                 std::move(parameters), true);
  }

  Value type_;
};

class Module {
 public:
  explicit Module(Value module) : module_(std::move(module)) {}

  template <class Function>
  Module& def(std::string_view name, Function function, Parameters parameters = {}) {
    return set(name, detail::make_function(detail::world_of(module_), name, detail::wrap(std::move(function)),
                                           std::move(parameters), false));
  }

  template <class T>
  Module& set(std::string_view name, T&& value) {
    module_.set_attribute(name, std::forward<T>(value));
    return *this;
  }

  // Once for each T and interpreter.
  template <class T>
  Class<T> add_class(std::string_view name) {
    return Class<T>(detail::make_class(module_, name, &detail::class_key<T>));
  }

  const Value& value() const { return module_; }

 private:
  Value module_;
};

}  // namespace IMUGI_NAMESPACE
