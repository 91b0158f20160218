// A context's settings, and which context is current. Its arithmetic methods are in operations.cpp.
#include "modules/decimal/context.h"

#include "modules/contextvars.h"

namespace imugi::decimal {
namespace {

Result<void> refuse_deletion(Thread& t, Object* value) {
  if (value == nullptr) return t.raise(exc::AttributeError, "context attributes cannot be deleted");
  return {};
}

struct Range {
  int64_t lowest, highest;
  const char* complaint;
};

Result<int64_t> setting_in(Thread& t, Object* value, const Range& range) {
  TRY(refuse_deletion(t, value));
  if (!is<Int>(*value)) return t.raise(exc::TypeError, "an integer is required");
  std::optional<int64_t> number = value->as<Int>().to_int64();
  if (!number) return t.raise(exc::OverflowError, "Python int too large to convert to C ssize_t");
  if (*number < range.lowest || *number > range.highest) return t.raise(exc::ValueError, range.complaint);
  return *number;
}

constexpr Range kPrecisionRange = {1, kMaxPrecision, "valid range for prec is [1, MAX_PREC]"};
constexpr Range kMinExponentRange = {-kMaxExponent, 0, "valid range for Emin is [MIN_EMIN, 0]"};
constexpr Range kMaxExponentRange = {0, kMaxExponent, "valid range for Emax is [0, MAX_EMAX]"};
constexpr Range kCapitalsRange = {0, 1, "valid values for capitals are 0 or 1"};
constexpr Range kClampRange = {0, 1, "valid values for clamp are 0 or 1"};

template <auto Member>
int64_t get_setting(Thread&, Context& self) {
  return self.settings.*Member;
}

template <auto Member, const Range& kRange>
Result<void> set_setting(Thread& t, Context& self, Object* value) {
  self.settings.*Member = TRY(setting_in(t, value, kRange));
  return {};
}

template <auto Member, const Range& kRange>
constexpr Accessor setting(const char* name) {
  return property<get_setting<Member>, set_setting<Member, kRange>>(name);
}

Str& get_rounding(Thread& t, Context& self) {
  return t.name(Literal::from_table(kRoundingNames[static_cast<int>(self.settings.rounding)]));
}

Result<void> set_rounding(Thread& t, Context& self, Object* value) {
  TRY(refuse_deletion(t, value));
  self.settings.rounding = TRY(rounding_of(t, *value));
  return {};
}

template <auto Member>
SignalSet& get_signals(Thread&, Context& self) {
  return *(self.*Member);
}

template <auto Member>
Result<void> set_signals(Thread& t, Context& self, Object* value) {
  TRY(refuse_deletion(t, value));
  (self.*Member)->conditions = TRY(conditions_of_mapping(t, *value));
  return {};
}

Result<void> initialize(Thread& t, Context& self, Object& precision, Object& rounding, Object& min_exponent,
                        Object& max_exponent, Object& capitals, Object& clamp, Object& flags, Object& traps) {
  const Accessor* accessor = kContextAccessors;
  for (Object* value : {&precision, &rounding, &min_exponent, &max_exponent, &capitals, &clamp}) {
    if (!t.is_none(*value)) TRY(accessor->set(t, self, value));
    ++accessor;
  }
  for (auto [set, value] : {std::pair(self.traps.get(), &traps), std::pair(self.flags.get(), &flags)}) {
    if (t.is_none(*value)) continue;
    set->conditions =
        TRY(is<List>(*value) ? conditions_of_list(t, value->as<List>()) : conditions_of_mapping(t, *value));
  }
  return {};
}

[[gnu::noinline]] Result<Ref<Context>> start_context(Thread& t, State& state) {
  Ref<Context> context = TRY(copy_context(t, *state.default_context));
  context->flags->conditions = 0;
  TRY(set_context_variable(t, *state.variable, *context));
  return context;
}

}  // namespace

// In the order of the constructor's parameters.
constinit const Accessor kContextAccessors[] = {
    setting<&Settings::precision, kPrecisionRange>("prec"),
    property<get_rounding, set_rounding>("rounding"),
    setting<&Settings::min_exponent, kMinExponentRange>("Emin"),
    setting<&Settings::max_exponent, kMaxExponentRange>("Emax"),
    setting<&Settings::capitals, kCapitalsRange>("capitals"),
    setting<&Settings::clamp, kClampRange>("clamp"),
    property<get_signals<&Context::flags>, set_signals<&Context::flags>>("flags"),
    property<get_signals<&Context::traps>, set_signals<&Context::traps>>("traps"),
};

Result<Ref<Context>> make_context(Thread& t, Type& type, const Settings& settings, uint32_t flags, uint32_t traps) {
  Ref<SignalSet> flag_set = TRY(make_signal_set(t, flags)), trap_set = TRY(make_signal_set(t, traps));
  Ref<Context> self = TRY(allocate<Context>(t, type));
  self->settings = settings;
  self->flags = std::move(flag_set);
  self->traps = std::move(trap_set);
  return self;
}

Result<Ref<Context>> copy_context(Thread& t, Context& self) {
  return make_context(t, t.type(Context::spec), self.settings, self.flags->conditions, self.traps->conditions);
}

Result<Ref<Context>> current_context(Thread& t) {
  auto& state = t.state<State>();
  // Python code can find the variable in a contextvars.Context, and set it to anything.
  Object* value = context_variable_value(t, *state.variable);
  if (value != nullptr && is<Context>(*value)) return retain(value->as<Context>());
  return start_context(t, state);
}

Result<Ref<Context>> chosen_context(Thread& t, Object& context_or_none) {
  if (t.is_none(context_or_none)) return current_context(t);
  if (!is<Context>(context_or_none)) return t.raise(exc::TypeError, "optional argument must be a context");
  return retain(context_or_none.as<Context>());
}

Result<Rounding> rounding_of(Thread& t, Object& name) {
  for (size_t i = 0; i < std::size(kRoundingNames) && is<Str>(name); ++i) {
    if (name.as<Str>().equals(kRoundingNames[i])) return static_cast<Rounding>(i);
  }
  return t.raise(exc::TypeError,
                 "valid values for rounding are:\n  [ROUND_CEILING, ROUND_FLOOR, ROUND_UP, ROUND_DOWN,\n"
                 "   ROUND_HALF_UP, ROUND_HALF_DOWN, ROUND_HALF_EVEN,\n   ROUND_05UP]");
}

Result<Ref<>> construct_context(Thread& t, Type& type, const Args&) {
  Context& model = *t.state<State>().default_context;
  Settings settings = model.settings;
  settings.capitals = true;
  return make_context(t, type, settings, model.flags->conditions, model.traps->conditions);
}

Result<void> initialize_context(Thread& t, Object& self, const Args& args) {
  return initializer<initialize,
                     "Context(prec=None, rounding=None, Emin=None, Emax=None, capitals=None, clamp=None, flags=None, "
                     "traps=None)">(t, self, args);
}

Result<Ref<Str>> context_repr(Thread& t, Context& self) {
  const Settings& s = self.settings;
  Ref<Str> flags = TRY(signal_names(t, self.flags->conditions)), traps = TRY(signal_names(t, self.traps->conditions));
  return Str::format(
      t, "Context(prec={}, rounding={}, Emin={}, Emax={}, capitals={}, clamp={}, flags=[{}], traps=[{}])", s.precision,
      get_rounding(t, self), s.min_exponent, s.max_exponent, int{s.capitals}, int{s.clamp}, *flags, *traps);
}

Result<Ref<Tuple>> reduce_context(Thread& t, Context& self) {
  const Settings& s = self.settings;
  Ref<List> flags = TRY(signal_list(t, self.flags->conditions)), traps = TRY(signal_list(t, self.traps->conditions));
  return tuple_of(t, *self.type,
                  TRY(tuple_of(t, s.precision, get_rounding(t, self), s.min_exponent, s.max_exponent, int{s.capitals},
                               int{s.clamp}, flags, traps)));
}

}  // namespace imugi::decimal
