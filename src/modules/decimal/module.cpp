// _decimal. Its classes and template contexts are made once for each interpreter, however often it is imported.
#include "modules/contextvars.h"
#include "modules/decimal/decimal.h"

namespace imugi::decimal {
namespace {

struct ContextManager : Object {
  static const TypeSpec spec;
  Field<> inner, outer;
  void edges(auto& visit) { visit(inner, outer); }
};

Result<void> set_context(Thread& t, Object& context) {
  if (!is<Context>(context)) return t.raise(exc::TypeError, "argument must be a context");
  auto& state = t.state<State>();
  Ref<Context> chosen = retain(context.as<Context>());
  if (&context == state.default_context.get() || &context == state.basic_context.get() ||
      &context == state.extended_context.get()) {
    chosen = TRY(copy_context(t, *chosen));
    chosen->flags->conditions = 0;
  }
  return set_context_variable(t, *state.variable, *chosen);
}

Result<Ref<>> enter_context(Thread& t, ContextManager& self) {
  TRY(set_context(t, *t.or_none(self.inner.get())));
  return retain(self.inner);
}

Result<void> exit_context(Thread& t, ContextManager& self, Rest) {
  return set_context(t, *t.or_none(self.outer.get()));
}

constexpr Method kManagerMethods[] = {method<enter_context>("__enter__($self, /)"),
                                      method<exit_context>("__exit__($self, /, *args)")};

constinit const TypeSpec ContextManager::spec = {
    .name = "decimal.ContextManager",
    .layout = layout_of<ContextManager>(),
    .methods = kManagerMethods,
};

Result<Ref<>> local_context(Thread& t, Object& model, Keywords changes) {
  Ref<Context> outer = TRY(current_context(t)), inner = TRY(copy_context(t, *TRY(chosen_context(t, model))));
  if (changes.dict != nullptr) TRY(initialize_context(t, *inner, TRY(flatten_arguments(t, {}, *changes.dict)).args()));
  Ref<ContextManager> manager = TRY(allocate<ContextManager>(t));
  manager->inner = std::move(inner);
  manager->outer = std::move(outer);
  return manager;
}

constexpr Method kFunctions[] = {
    function<current_context>("getcontext()", "The context of this thread or task."),
    function<set_context>("setcontext(context, /)", "Makes a context that of this thread or task."),
    function<local_context>(
        "localcontext(ctx=None, **kwargs)",
        "For a with statement: makes a copy of ctx, with these settings changed, current in its block."),
};

Result<void> fill_state(Thread& t, State& state) {
  TRY(make_signal_classes(t, state));
  Type& context = t.type(Context::spec);
  constexpr uint32_t kErrors = kAnyInvalid | kDivisionByZero | kOverflow;
  state.default_context = TRY(make_context(t, context, {}, 0, kErrors));
  state.basic_context =
      TRY(make_context(t, context, {.precision = 9, .rounding = Rounding::HalfUp}, 0, kErrors | kUnderflow | kClamped));
  state.extended_context = TRY(make_context(t, context, {.precision = 9}, 0, 0));
  state.decimal_tuple =
      TRY(call(t, *TRY(import_attribute(t, "collections", "namedtuple")), "DecimalTuple", "sign digits exponent"));
  TRY(set_attribute(t, *state.decimal_tuple, "__module__", &t.name("decimal")));
  state.rational = TRY(import_attribute(t, "numbers", "Rational"));
  state.variable = TRY(make_context_variable(t, t.name("current_context")));
  return {};
}

constexpr Module::IntConstant kLimits[] = {{"MAX_PREC", kMaxPrecision},
                                           {"MAX_EMAX", kMaxExponent},
                                           {"MIN_EMIN", -kMaxExponent},
                                           {"MIN_ETINY", kMinTinyExponent}};

Result<void> set_up(Thread& t, Module& module) {
  auto& state = t.state<State>();
  if (!state.variable) TRY(fill_state(t, state));
  TRY(call_method(t, *TRY(import_attribute(t, "numbers", "Number")), "register", t.type(Decimal::spec)));
  TRY(module.add_types(t, {&Decimal::spec, &Context::spec}));
  TRY(add_signal_classes(t, state, module));
  TRY(module.add(t, "DecimalTuple", state.decimal_tuple));
  TRY(module.add(t, "DefaultContext", state.default_context));
  TRY(module.add(t, "BasicContext", state.basic_context));
  TRY(module.add(t, "ExtendedContext", state.extended_context));
  for (const char* name : kRoundingNames) TRY(module.add(t, name, t.name(Literal::from_table(name))));
  TRY(module.add_constants(t, kLimits));
  TRY(module.add(t, "HAVE_THREADS", true));
  TRY(module.add(t, "HAVE_CONTEXTVAR", true));
  TRY(module.add(t, "__version__", "1.70"));              // Of the specification.
  return module.add(t, "__libmpdec_version__", "2.5.1");  // The release whose behaviour this follows.
}

}  // namespace
}  // namespace imugi::decimal

namespace imugi {
extern constinit const ModuleSpec kDecimalModule = {"_decimal", decimal::kFunctions, decimal::set_up,
                                                    "Decimal floating-point arithmetic."};
}  // namespace imugi
