// Turns plain typed functions into table rows and slots. A file of native code includes this and little else.
//
// A signature is written as in Python, and has one parameter for each of the C++ function's after the thread and
// `self`. A default is None, True, False, a number, a simple string or bytes literal, (), sys.maxsize, or `?` for
// "omitted". The templates here only convert; binding and its errors are compiled once, in signature.cpp.
#pragma once

#include "bind/parameters.h"
#include "object/list.h"
#include "object/module.h"

namespace imugi {

Result<Ref<>> bind_and_invoke(Thread& t, const Method& method, Object* self, const Args& args);

// Calls a native function whose `self` is known to be of the right type.
inline Result<Ref<>> invoke(Thread& t, const Method& method, Object* self, const Args& args) {
  if (args.count == method.direct_count && args.keywords == nullptr && args.count != Method::kNeverDirect) {
    return method.thunk(t, self, args.values, method);
  }
  return bind_and_invoke(t, method, self, args);
}

// For functions that take raw Args: "f() takes no keyword arguments", "f expected at least 1 argument, got 0".
Result<void> refuse_keywords(Thread& t, std::string_view name, const Args& args);
Result<void> check_argument_count(Thread& t, std::string_view name, Size count, Size fewest, Size most);

namespace binding {

// Calls `body` and gives its result, whatever the type, as an object.
template <class Body>
[[gnu::always_inline]] inline Result<Ref<>> boxed(Thread& t, Body&& body) {
  using R = decltype(body());
  if constexpr (std::is_void_v<R>) {
    body();
    return t.none();
  } else if constexpr (std::is_convertible_v<R, Result<Ref<>>> && requires(R result) { result.or_null(); }) {
    return body();
  } else {
    return to_object(t, body());
  }
}

template <size_t I, class P>
struct Numbered : Parameter<P> {};

template <auto F, class Self, class Indices, class... P>
struct Thunk;

template <auto F, class Self, size_t... I, class... P>
struct Thunk<F, Self, std::index_sequence<I...>, P...> : Numbered<I, P>... {
  static constexpr uint8_t kArity = sizeof...(P);
  static constexpr bool kRaw = (std::is_same_v<P, const Args&> || ...);

  static Result<Ref<>> run(Thread& t, Object* self, Object* const* arguments, const Method& method) {
    [[maybe_unused]] Thunk held;
    if (!(held.Numbered<I, P>::load(t, arguments[I], {&method, I}) && ...)) return Failure{};
    return boxed(t, [&]() -> decltype(auto) {
      if constexpr (std::is_void_v<Self>) {
        return F(t, held.Numbered<I, P>::get()...);
      } else {
        return F(t, static_cast<Self&>(*self), held.Numbered<I, P>::get()...);
      }
    });
  }
};

template <auto F, class R, class... P>
Thunk<F, void, std::index_sequence_for<P...>, P...> free_thunk(R (*)(Thread&, P...));
template <auto F, class R, class Self, class... P>
Thunk<F, Self, std::index_sequence_for<P...>, P...> self_thunk(R (*)(Thread&, Self&, P...));

// Not defined: reaching it in a constant expression is the compile-time error.
void signature_does_not_match_the_function();

// `text` starts with a parameter.
constexpr PlainDefault plain_default_of(std::string_view text) {
  constexpr std::string_view kSpellings[] = {"=?", "=None", "=False", "=True", "=-1", "=0", "=1"};
  text.remove_prefix(text.find_first_of("=,)"));
  text = text.substr(0, text.find_first_of(",)"));
  int kind = 0;
  while (kind < static_cast<int>(PlainDefault::Other) && kSpellings[kind] != text) ++kind;
  return static_cast<PlainDefault>(kind);
}

template <class T>
constexpr Method row(const char* signature, const char* doc, Method::Binding binding) {
  Method method{signature, T::run, doc, T::kArity, T::kArity, binding, T::kRaw};
  size_t count = 0;
  bool has_star = false;
  bool at_start = false;
  for (const char* c = signature; *c != 0; ++c) {
    if (*c == '\'') {
      do ++c;
      while (*c != '\'');
    } else if (at_start && *c != ' ') {
      has_star = has_star || *c == '*';
      if (*c != '$' && *c != '/' && *c != ')' && !(*c == '*' && c[1] == ',')) {
        bool is_bracketed = std::string_view(signature, c + 1).find('[') != std::string_view::npos;
        PlainDefault value = T::kArity > Method::kShortArity ? PlainDefault::Other
                             : is_bracketed                  ? PlainDefault::Omitted
                                                             : plain_default_of(c);
        if (value == PlainDefault::Other) method.fewest_direct = static_cast<uint8_t>(count + 1);
        if (value != PlainDefault::Other && count < Method::kShortArity) method.defaults[count] = value;
        ++count;
      }
      at_start = false;
    } else if (*c == '(' || *c == ',') {
      at_start = true;
    }
  }
  if (!T::kRaw && count != T::kArity) signature_does_not_match_the_function();
  if (has_star || T::kRaw) method.direct_count = method.fewest_direct = Method::kNeverDirect;
  return method;
}

template <auto F, class Pointer = decltype(F)>
struct SlotAdapter;

template <auto F, class Given, class... Typed>
struct SlotAdapter<F, Given (*)(Thread&, Typed...)> {
  template <class R, class... Generic>
  static R run(Thread& t, Generic... values) {
    if constexpr (std::is_same_v<R, Result<Ref<>>> && !kIsRef<Given>) {
      return boxed(t, [&]() -> decltype(auto) { return F(t, static_cast<Typed>(values)...); });
    } else if constexpr (std::is_void_v<Given> && !std::is_void_v<R>) {
      F(t, static_cast<Typed>(values)...);
      return {};
    } else {
      return F(t, static_cast<Typed>(values)...);
    }
  }
  template <class R, class... Generic>
  using Slot = R (*)(Thread&, Generic...);
  template <class R, class... Generic>
  constexpr operator Slot<R, Generic...>() const {
    return run<R, Generic...>;
  }
};

template <size_t N>
struct SignatureText {
  constexpr SignatureText(const char (&literal)[N]) {
    for (size_t i = 0; i < N; ++i) text[i] = literal[i];
  }
  char text[N]{};
};

template <auto F, SignatureText Signature>
inline constexpr Method kSlotMethod = row<decltype(self_thunk<F>(F))>(Signature.text, nullptr, Method::Binding::Static);

template <class Owner, class Value>
Owner owner_of(Value Owner::*);

}  // namespace binding

// --- Rows of a Method table ---
// R f(Thread&, parameters...)
template <auto F>
consteval Method function(const char* signature, const char* doc = nullptr) {
  return binding::row<decltype(binding::free_thunk<F>(F))>(signature, doc, Method::Binding::Function);
}
template <auto F>
consteval Method static_method(const char* signature, const char* doc = nullptr) {
  return binding::row<decltype(binding::free_thunk<F>(F))>(signature, doc, Method::Binding::Static);
}
// R f(Thread&, Layout& self, parameters...)
template <auto F>
consteval Method method(const char* signature, const char* doc = nullptr) {
  return binding::row<decltype(binding::self_thunk<F>(F))>(signature, doc, Method::Binding::Instance);
}
// R f(Thread&, Type& cls, parameters...)
template <auto F>
consteval Method class_method(const char* signature, const char* doc = nullptr) {
  return binding::row<decltype(binding::self_thunk<F>(F))>(signature, doc, Method::Binding::Class);
}

// --- Slots ---
// Adapts a function whose `self` has its real layout, and whose result is anything that to_object() takes.
template <auto F>
inline constexpr binding::SlotAdapter<F> slot{};

// s.construct = constructor<make, "range(stop, /)">;   with   R make(Thread&, Type& cls, parameters...)
template <auto F, binding::SignatureText Signature>
Result<Ref<>> constructor(Thread& t, Type& type, const Args& args) {
  return invoke(t, binding::kSlotMethod<F, Signature>, &type, args);
}
// s.init = initializer<init, "list(iterable=(), /)">;   with   Result<void> init(Thread&, Layout& self, parameters...)
template <auto F, binding::SignatureText Signature>
Result<void> initializer(Thread& t, Object& self, const Args& args) {
  TRY(invoke(t, binding::kSlotMethod<F, Signature>, &self, args));
  return {};
}
// s.call = caller<run, "itemgetter(object, /)">;
template <auto F, binding::SignatureText Signature>
Result<Ref<>> caller(Thread& t, Object& self, const Args& args) {
  return invoke(t, binding::kSlotMethod<F, Signature>, &self, args);
}
// s.construct = construct_empty<Layout>;   for a type that leaves its arguments to __init__.
template <class T>
Result<Ref<>> construct_empty(Thread& t, Type& type, const Args&) {
  return allocate<T>(t, type);
}

// --- Rows of an Accessor table ---
// R get(Thread&, Layout& self)
template <auto Get>
constexpr Accessor getter(const char* name) {
  return {name, slot<Get>, nullptr};
}
// Result<void> set(Thread&, Layout& self, Object* value), where a null value deletes.
template <auto Get, auto Set>
constexpr Accessor property(const char* name) {
  return {name, slot<Get>, slot<Set>};
}
// A read-only data member of any type that to_object() takes.
template <auto Member>
constexpr Accessor member(const char* name) {
  using Owner = decltype(binding::owner_of(Member));
  return {name, [](Thread& t, Object& self) { return to_object(t, self.as<Owner>().*Member); }, nullptr, true};
}
// A Field<> that can be set to anything, and reads as None while null.
template <auto Member>
constexpr Accessor writable_member(const char* name) {
  Accessor row = member<Member>(name);
  row.set = [](Thread&, Object& self, Object* value) -> Result<void> {
    self.as<decltype(binding::owner_of(Member))>().*Member = retain(value);
    return {};
  };
  return row;
}

}  // namespace imugi
