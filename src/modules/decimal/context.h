// decimal.Context, the current one, and the way from a calculation's conditions to flags and exceptions.
#pragma once

#include "bind/bind.h"
#include "modules/decimal/arithmetic.h"

namespace imugi::decimal {

// A context's flags or traps. Instances are of the subclass that also derives from MutableMapping.
struct SignalSet : Object {
  static const TypeSpec spec;
  uint32_t conditions = 0;
};

struct Context : Object {
  static const TypeSpec spec;
  Settings settings;
  Ref<SignalSet> flags, traps;  // Never null. They refer to nothing, so they are in no cycle.
};

inline constexpr int kConditionCount = 13;

struct State {
  Ref<> variable;  // The context variable that holds the current context.
  Ref<Type> base_exception, exceptions[kConditionCount];
  Ref<Context> default_context, basic_context, extended_context;
  Ref<> signal_dict, decimal_tuple, rational;  // Classes.
};

// signals.cpp
Result<void> make_signal_classes(Thread& t, State& state);
Result<void> add_signal_classes(Thread& t, State& state, Module& module);
Result<Ref<SignalSet>> make_signal_set(Thread& t, uint32_t conditions);
Result<uint32_t> conditions_of_mapping(Thread& t, Object& mapping);
Result<uint32_t> conditions_of_list(Thread& t, List& signals);
Result<Ref<List>> signal_list(Thread& t, uint32_t conditions);
Result<Ref<Str>> signal_names(Thread& t, uint32_t conditions);
[[gnu::cold]] Failure raise_trapped(Thread& t, uint32_t conditions);

inline Result<void> signal(Thread& t, Context& context, uint32_t conditions) {
  context.flags->conditions |= conditions;
  if (uint32_t trapped = conditions & context.traps->conditions; trapped != 0) return raise_trapped(t, trapped);
  return {};
}

// context.cpp
Result<Ref<Context>> make_context(Thread& t, Type& type, const Settings& settings, uint32_t flags, uint32_t traps);
Result<Ref<Context>> copy_context(Thread& t, Context& self);
Result<Ref<Context>> current_context(Thread& t);
Result<Ref<Context>> chosen_context(Thread& t, Object& context_or_none);
Result<Rounding> rounding_of(Thread& t, Object& name);
Result<Ref<>> construct_context(Thread& t, Type& type, const Args&);
Result<void> initialize_context(Thread& t, Object& self, const Args& args);
Result<Ref<Str>> context_repr(Thread& t, Context& self);
Result<Ref<Tuple>> reduce_context(Thread& t, Context& self);
extern const Accessor kContextAccessors[8];

}  // namespace imugi::decimal
