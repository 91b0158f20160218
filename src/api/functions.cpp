// The host's functions as Python objects.
#include <fmt/core.h>

#include "api/host_owned.h"
#include "object/characters.h"
#include "object/code.h"
#include "object/protocols.h"

namespace imugi::v1::detail {
namespace {

struct HostFunction : Object {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  World* world = nullptr;
  std::unique_ptr<Callable> callable;
  Field<Str> name;
  Field<Tuple> parameters;  // The names of the last so many.
  bool is_method = false;
  void edges(auto& visit) { visit(name, parameters); }
  ~HostFunction() {
    if (callable) release_to_host(*world, running_thread(*this), callable);
  }

  Size arity() const { return static_cast<Size>(callable->arity); }
  Size first_named() const { return arity() - parameters->size; }
  std::string describe_parameter(Size index) const {
    if (index >= first_named())
      return fmt::format("'{}'", lenient_utf8((*parameters)[index - first_named()].as<Str>()));
    return is_method && index == 0 ? "'self'" : std::to_string(index + (is_method ? 0 : 1));
  }
};

// Fills `bound`, which starts as nulls, with borrowed arguments.
Result<void> bind_arguments(Thread& t, HostFunction& self, const Args& args, Object** bound) {
  if (Size own = self.is_method ? 1 : 0, most = self.arity() - own; args.count > self.arity()) {
    return t.raise(exc::TypeError, "{}() takes at most {} argument{} ({} given)", *self.name, most,
                   most == 1 ? "" : "s", args.count - own);
  }
  std::copy_n(args.values, args.count, bound);
  for (Size i = 0; i < args.keyword_count(); ++i) {
    Str& keyword = args.keyword_name(i);
    auto named = std::ranges::find_if(*self.parameters, [&](Object* name) { return keyword.equals(name->as<Str>()); });
    if (named == self.parameters->end())
      return t.raise(exc::TypeError, "{}() got an unexpected keyword argument '{}'", *self.name, keyword);
    if (std::exchange(bound[self.first_named() + (named - self.parameters->begin())], &args.keyword_value(i)) !=
        nullptr)
      return t.raise(exc::TypeError, "{}() got multiple values for argument '{}'", *self.name, keyword);
  }
  for (Size i = args.count; i < self.arity(); ++i) {
    if (bound[i] != nullptr) continue;
    if (std::cmp_less(i, self.callable->required))
      return t.raise(exc::TypeError, "{}() missing required argument {}", *self.name, self.describe_parameter(i));
    bound[i] = t.singletons.none;
  }
  return {};
}

template <size_t kRoom>
Result<Ref<>> call_with_room(Thread& t, HostFunction& self, const Args& args) {
  Object* bound[kRoom] = {};
  TRY(bind_arguments(t, self, args, bound));
  World& world = *self.world;
  return run_host_code(world, t, [&]() -> Result<Ref<>> {
    Value arguments[kRoom];
    for (Size i = 0; i < self.arity(); ++i) arguments[i] = world.value_of(retain(bound[i]));
    size_t current = 0;
    try {
      return retain(world.object_of(self.callable->call(Context(world), arguments, current)));
    } catch (const ConversionError& error) {
      if (current == self.callable->arity) throw;
      throw ConversionError(fmt::format("{}() argument {}: {}", lenient_utf8(*self.name),
                                        self.describe_parameter(static_cast<Size>(current)), error.what()),
                            error.is_overflow());
    }
  });
}

constexpr size_t kFewParameters = 4, kMostParameters = 64;

Result<Ref<>> call_function(Thread& t, HostFunction& self, const Args& args) {
  Ref<> held = retain(self);
  return self.callable->arity <= kFewParameters ? call_with_room<kFewParameters>(t, self, args)
                                                : call_with_room<kMostParameters>(t, self, args);
}

Result<Ref<>> bind_function(Thread& t, HostFunction& self, Object* instance, Object*) {
  if (!self.is_method || instance == nullptr || t.is_none(*instance)) return retain(self);
  return BoundMethod::make(t, self, *instance);
}

Result<Ref<Str>> function_repr(Thread& t, HostFunction& self) {
  return Str::format(t, "<host function {}>", *self.name);
}

constexpr Accessor kFunctionAccessors[] = {member<&HostFunction::name>("__name__"),
                                           member<&HostFunction::name>("__qualname__")};

constinit const TypeSpec HostFunction::spec = {
    .name = "imugi.host_function",
    .flags = type_flag::kNoInstances,
    .layout = layout_of<HostFunction>(),
    .slots =
        [](Slots& s) {
          s.call = slot<call_function>;
          s.descriptor_get = slot<bind_function>;
          s.repr = slot<function_repr>;
        },
    .accessors = kFunctionAccessors,
};

}  // namespace

Value make_function(World& world, std::string_view name, std::unique_ptr<Callable> callable, Parameters parameters,
                    bool is_method) {
  size_t own = is_method ? 1 : 0;
  if (callable->arity < own) throw UsageError(fmt::format("the method {}() must take its object first", name));
  if (callable->arity > kMostParameters)
    throw UsageError(fmt::format("{}() has more than {} parameters", name, kMostParameters));
  if (!parameters.empty() && parameters.size() != callable->arity - own) {
    throw UsageError(
        fmt::format("{}() has {} parameters but {} names for them", name, callable->arity - own, parameters.size()));
  }
  return world.produce(nullptr, [&](Thread& t) -> Result<Ref<>> {
    auto function = TRY(allocate<HostFunction>(t));
    function->name = TRY(host_text(t, name));
    function->parameters = TRY(Tuple::make(t, std::ssize(parameters)));
    for (Size i = 0; i < std::ssize(parameters); ++i) function->parameters->init(i, TRY(host_text(t, parameters[i])));
    function->world = &world;
    function->callable = std::move(callable);
    function->is_method = is_method;
    return function;
  });
}

}  // namespace imugi::v1::detail
