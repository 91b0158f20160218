// The exception classes, and the dict-like sets of them that are a context's flags and traps.
#include "modules/decimal/context.h"
#include "object/str_builder.h"

namespace imugi::decimal {
namespace {

// By the place of each Condition's bit.
constexpr const char* kClassNames[kConditionCount] = {"decimal.InvalidOperation",
                                                      "decimal.ConversionSyntax",
                                                      "decimal.DivisionImpossible",
                                                      "decimal.DivisionUndefined",
                                                      "decimal.InvalidContext",
                                                      "decimal.FloatOperation",
                                                      "decimal.DivisionByZero",
                                                      "decimal.Overflow",
                                                      "decimal.Underflow",
                                                      "decimal.Subnormal",
                                                      "decimal.Inexact",
                                                      "decimal.Rounded",
                                                      "decimal.Clamped"};

constexpr uint32_t kSignals[] = {kAnyInvalid, kFloatOperation, kDivisionByZero, kOverflow, kUnderflow,
                                 kSubnormal,  kInexact,        kRounded,        kClamped};

// That of the lowest bit.
Type& class_of(Thread& t, uint32_t conditions) { return *t.state<State>().exceptions[std::countr_zero(conditions)]; }

Result<uint32_t> conditions_of_signal(Thread& t, Object& key) {
  for (uint32_t signal : kSignals) {
    if (&key == &class_of(t, signal)) return signal;
  }
  return t.raise(exc::KeyError,
                 "valid values for signals are:\n  [InvalidOperation, FloatOperation, DivisionByZero,\n"
                 "   Overflow, Underflow, Subnormal, Inexact, Rounded,\n   Clamped]");
}

// With InvalidOperation's conditions all set or all clear.
uint32_t widened(uint32_t conditions) {
  return (conditions & kAnyInvalid) != 0 ? conditions | kAnyInvalid : conditions;
}

Size count_signals(Thread&, SignalSet&) { return std::ssize(kSignals); }
Result<Ref<>> iterate_signals(Thread& t, SignalSet&) { return get_iterator(t, *TRY(signal_list(t, ~0U))); }

Result<bool> get_signal(Thread& t, SignalSet& self, Object& key) {
  return (self.conditions & TRY(conditions_of_signal(t, key))) != 0;
}

Result<void> set_signal(Thread& t, SignalSet& self, Object& key, Object* value) {
  if (value == nullptr) return t.raise(exc::ValueError, "signal keys cannot be deleted");
  uint32_t signal = TRY(conditions_of_signal(t, key));
  bool is_set = TRY(is_true(t, *value));
  self.conditions = is_set ? self.conditions | signal : self.conditions & ~signal;
  return {};
}

Result<Ref<Dict>> copy_signals(Thread& t, SignalSet& self) {
  Ref<Dict> copy = TRY(Dict::make(t));
  for (uint32_t signal : kSignals) TRY(copy->set(t, class_of(t, signal), t.boolean((self.conditions & signal) != 0)));
  return copy;
}

Result<Ref<Str>> signals_repr(Thread& t, SignalSet& self) {
  StrBuilder out(t);
  for (uint32_t signal : kSignals) {
    out.append_ascii(out.size() == 0 ? "{" : ", ");
    TRY(out.append_repr(class_of(t, signal)));
    out.append_ascii((self.conditions & signal) != 0 ? ":True" : ":False");
  }
  out.append('}');
  return out.finish();
}

Result<Ref<>> compare_signals(Thread& t, SignalSet& self, Object& other, CompareOp op) {
  if ((op != CompareOp::Equal && op != CompareOp::NotEqual) || !(is<SignalSet>(other) || is<Dict>(other))) {
    return t.not_implemented();
  }
  Result<uint32_t> theirs = conditions_of_mapping(t, other);
  if (!theirs.failed()) return t.boolean(satisfies(widened(self.conditions), widened(theirs.take()), op));
  if (!t.catch_error(exc::KeyError)) return Failure{};
  return t.not_implemented();
}

constexpr Method kSignalSetMethods[] = {method<copy_signals>("copy($self, /)")};

}  // namespace

constinit const TypeSpec SignalSet::spec = {
    .name = "decimal.SignalDictMixin",
    .flags = type_flag::kBaseType | type_flag::kMapping,
    .layout = layout_of<SignalSet>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<SignalSet>;
          s.length = slot<count_signals>;
          s.iter = slot<iterate_signals>;
          s.get_item = slot<get_signal>;
          s.set_item = slot<set_signal>;
          s.repr = slot<signals_repr>;
          s.compare = slot<compare_signals>;
        },
    .methods = kSignalSetMethods,
};

Result<void> make_signal_classes(Thread& t, State& state) {
  state.base_exception = TRY(make_class(t, "decimal.DecimalException", t.type(exc::ArithmeticError)));
  Type &base = *state.base_exception, &by_zero = t.type(exc::ZeroDivisionError);
  auto define = [&](Condition condition, std::initializer_list<Object*> bases) -> Result<void> {
    int place = std::countr_zero<uint32_t>(condition);
    state.exceptions[place] = TRY(make_class(t, kClassNames[place], *TRY(Tuple::from_items(t, bases))));
    return {};
  };
  for (Condition plain : {kInvalidOperation, kSubnormal, kInexact, kRounded, kClamped}) TRY(define(plain, {&base}));
  Type &invalid = class_of(t, kInvalidOperation), &inexact = class_of(t, kInexact), &rounded = class_of(t, kRounded);
  for (Condition kind : {kConversionSyntax, kDivisionImpossible, kInvalidContext}) TRY(define(kind, {&invalid}));
  TRY(define(kDivisionUndefined, {&invalid, &by_zero}));
  TRY(define(kFloatOperation, {&base, &t.type(exc::TypeError)}));
  TRY(define(kDivisionByZero, {&base, &by_zero}));
  TRY(define(kOverflow, {&inexact, &rounded}));
  TRY(define(kUnderflow, {&inexact, &rounded, &class_of(t, kSubnormal)}));

  Ref<> mapping = TRY(import_attribute(t, "collections.abc", "MutableMapping"));
  Ref<Dict> attributes = TRY(Dict::make(t));
  TRY(attributes->set(t, "__module__", retain(t.name("abc"))));
  TRY(attributes->set(t, "__slots__", TRY(Tuple::make(t, 0))));
  state.signal_dict =
      TRY(call(t, *mapping->type, "SignalDict", TRY(tuple_of(t, t.type(SignalSet::spec), mapping)), attributes));
  if (!is<Type>(*state.signal_dict) || !state.signal_dict->as<Type>().extends(SignalSet::spec)) {
    return t.raise(exc::TypeError, "cannot derive a class from collections.abc.MutableMapping");
  }
  return {};
}

Result<void> add_signal_classes(Thread& t, State& state, Module& module) {
  for (const Ref<Type>& exception : state.exceptions) TRY(module.add(t, exception->name(), exception));
  return module.add(t, "DecimalException", state.base_exception);
}

Result<Ref<SignalSet>> make_signal_set(Thread& t, uint32_t conditions) {
  Ref<SignalSet> self = TRY(allocate<SignalSet>(t, t.state<State>().signal_dict->as<Type>()));
  self->conditions = conditions;
  return self;
}

Result<uint32_t> conditions_of_mapping(Thread& t, Object& mapping) {
  if (auto* set = cast_if<SignalSet>(mapping)) return set->conditions;
  if (!is<Dict>(mapping)) return t.raise(exc::TypeError, "argument must be a signal dict");
  uint32_t conditions = 0;
  for (uint32_t signal : kSignals) {
    Ref<> value = retain(TRY(mapping.as<Dict>().get(t, class_of(t, signal))));
    if (!value || mapping.as<Dict>().size != std::ssize(kSignals)) return t.raise(exc::KeyError, "invalid signal dict");
    if (TRY(is_true(t, *value))) conditions |= signal;
  }
  return conditions;
}

Result<uint32_t> conditions_of_list(Thread& t, List& signals) {
  uint32_t conditions = 0;
  for (Object* signal : signals) conditions |= TRY(conditions_of_signal(t, *signal));
  return conditions;
}

Result<Ref<List>> signal_list(Thread& t, uint32_t conditions) {
  Ref<List> list = TRY(List::make(t, std::ssize(kSignals)));
  for (uint32_t signal : kSignals) {
    if ((conditions & signal) != 0) list->append_reserved(retain(class_of(t, signal)));
  }
  return list;
}

// CPython sorts by the conditions' names, so InvalidOperation comes where the first of its conditions does.
Result<Ref<Str>> signal_names(Thread& t, uint32_t conditions) {
  StrBuilder out(t);
  for (uint32_t condition :
       {kClamped, kConversionSyntax, kDivisionByZero, kDivisionImpossible, kDivisionUndefined, kInexact,
        kInvalidOperation, kFloatOperation, kOverflow, kRounded, kSubnormal, kUnderflow}) {
    if ((conditions & condition) == 0) continue;
    if (out.size() > 0) out.append_ascii(", ");
    out.append(class_of(t, widened(condition)).name());
    conditions &= ~widened(condition);
  }
  return out.finish();
}

Failure raise_trapped(Thread& t, uint32_t conditions) {
  Ref<List> causes = TRY(List::make(t, kConditionCount));
  for (uint32_t rest = conditions; rest != 0; rest &= rest - 1) causes->append_reserved(retain(class_of(t, rest)));
  return t.raise_with(class_of(t, widened(conditions)), *causes);
}

}  // namespace imugi::decimal
