// Native functions: the constant description of one (made by bind/bind.h), and the objects that expose it.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct Method {
  enum class Binding : uint8_t { Function, Instance, Class, Static };
  // Converts `arity` bound arguments and calls the C++ function.
  using Thunk = Result<Ref<>> (*)(Thread&, Object* self, Object* const* arguments, const Method&);
  static constexpr uint8_t kNeverDirect = 255;
  static constexpr size_t kShortArity = 3;

  const char* signature;  // "pop($self, index=-1, /)"
  Thunk thunk;
  const char* doc;
  uint8_t arity;
  uint8_t direct_count;  // With this many positional arguments and no keywords, nothing needs binding.
  Binding binding;
  bool is_raw;  // The function takes Args and checks them itself.
  // A short signature also needs no binding for this many arguments or more, since the rest have plain defaults.
  uint8_t fewest_direct;
  PlainDefault defaults[kShortArity];

  bool takes_directly(size_t count) const { return count >= fewest_direct && count <= arity && count <= kShortArity; }
  // Completes the `count` arguments of such a call, which have room for kShortArity.
  [[gnu::always_inline]] void add_defaults(Thread& t, Object** arguments, size_t count) const {
    for (size_t i = count; i < kShortArity; ++i)
      arguments[i] = t.singletons.plain_defaults[static_cast<int>(defaults[i])];
  }
  std::string_view name() const {
    std::string_view text = signature;
    return text.substr(0, text.find('('));
  }
};

// builtin_function_or_method
struct NativeFunction : Object {
  static constexpr const TypeSpec* kCoreSpec = &kNativeFunctionSpec;
  const Method* method = nullptr;
  Field<> self;    // The receiver, or a function's module; may be null.
  Field<> module;  // __module__
  WeakList weak_references;
  void edges(auto& visit) { visit(self, module); }

  // With a method<>() row, this makes a closure over `self`.
  static Result<Ref<NativeFunction>> make(Thread& t, const Method& method, Object* self, Object* module = nullptr);
};

// What a native type's dict holds for each of its rows, and a class's for each of its __slots__.
struct Descriptor : Object {
  Field<Type> owner;
  Field<Str> name;
  const Method* method = nullptr;      // Of a method or class-method descriptor.
  const Accessor* accessor = nullptr;  // Of a getset or native member descriptor.
  int32_t offset = 0;                  // Of a __slots__ member.
  int32_t special = 0;                 // Of a slot wrapper: its row in kSpecialMethods.
  void edges(auto& visit) { visit(owner, name); }

  static Result<Ref<Descriptor>> make(Thread& t, Type& kind, Type& owner, Str& name);
};

}  // namespace imugi
