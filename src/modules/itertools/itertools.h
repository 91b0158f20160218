// The types of itertools, and what their files share.
#pragma once

#include "types/sequence.h"

namespace imugi::itertools {

extern const TypeSpec kCountSpec, kCycleSpec, kRepeatSpec;                                           // endless.cpp
extern const TypeSpec kCompressSpec, kDropWhileSpec, kTakeWhileSpec, kFilterFalseSpec, kIsliceSpec;  // selecting.cpp
extern const TypeSpec kAccumulateSpec, kChainSpec, kStarMapSpec, kPairwiseSpec, kZipLongestSpec;     // combining.cpp
extern const TypeSpec kGroupBySpec, kGroupSpec, kTeeSpec, kTeeBlockSpec;                             // splitting.cpp
extern const TypeSpec kProductSpec, kPermutationsSpec, kCombinationsSpec, kMultisetsSpec;            // combinatoric.cpp

Result<Ref<Tuple>> tee(Thread& t, Object& iterable, Size count);

// The next item of a source, if there still is one. Sources can nest to any depth, and may call back into their reader.
inline Maybe pull(Thread& t, Object* source) {
  if (source == nullptr) return nullptr;
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  return next_item(t, *retain(source));
}
inline Maybe pull(Thread& t, const Field<>& source) { return pull(t, source.get()); }

using ConstructSlot = Result<Ref<>> (*)(Thread&, Type&, const Args&);

// For a type with only positional parameters, whose subclass may take keywords in its __init__.
template <auto Make, binding::SignatureText Signature>
Result<Ref<>> positional(Thread& t, Type& type, const Args& args) {
  bool has_own_init = type.slots.init != t.types.object->slots.init;
  return constructor<Make, Signature>(t, type, has_own_init ? Args{args.values, args.count} : args);
}

template <class Layout, ConstructSlot Construct, auto Next, auto Repr = nullptr>
constexpr TypeSpec iterator_spec(const char* name, const char* doc, Table<Method> methods = {}) {
  auto slots = [](Slots& s) {
    iterator_slots<Next>(s);
    s.construct = Construct;
    if constexpr (!std::is_null_pointer_v<decltype(Repr)>) s.repr = slot<Repr>;
  };
  return {name, nullptr, type_flag::kBaseType, layout_of<Layout>(), slots, methods, {}, nullptr, doc};
}

// What __reduce__ gives for an iterator that its constructor's arguments describe.
template <class... Values>
Result<Ref<Tuple>> rebuilt_from(Thread& t, Object& self, const Values&... arguments) {
  return tuple_of(t, self.type, TRY(tuple_of(t, arguments...)));
}

// The same, with something for __setstate__.
template <class State, class... Values>
Result<Ref<Tuple>> rebuilt_with_state(Thread& t, Object& self, const State& state, const Values&... arguments) {
  return tuple_of(t, self.type, TRY(tuple_of(t, arguments...)), state);
}

inline Result<Tuple*> state_tuple(Thread& t, Object& state, Size size) {
  if (!is<Tuple>(state)) return t.raise(exc::TypeError, "state is not a tuple");
  if (state.as<Tuple>().size != size) return t.raise(exc::TypeError, "state has the wrong length");
  return &state.as<Tuple>();
}

template <auto Reduce>
inline constexpr Method kPickling[] = {method<Reduce>("__reduce__($self, /)")};
template <auto Reduce, auto SetState>
inline constexpr Method kStatefulPickling[] = {
    method<Reduce>("__reduce__($self, /)"),
    method<SetState>("__setstate__($self, state, /)"),
};

}  // namespace imugi::itertools
