// _functools: reduce() and cmp_to_key().
#include "bind/bind.h"
#include "modules/functools/functools.h"

namespace imugi {
namespace {

Result<Ref<>> reduce_items(Thread& t, Object& function, Object& iterable, Object* initial) {
  if (!is_iterable(iterable)) return t.raise(exc::TypeError, "reduce() arg 2 must support iteration");
  Ref<> iterator = TRY(get_iterator(t, iterable));
  Ref<> total = retain(initial);
  while (Ref<> item = TRY(next_item(t, *iterator)))
    total = total ? TRY(call(t, function, total, item)) : std::move(item);
  if (!total) return t.raise(exc::TypeError, "reduce() of empty iterable with no initial value");
  return total;
}

// Without a value, this is the key function; calling it wraps one.
struct ComparisonKey : Object {
  static const TypeSpec spec;
  Field<> comparison, value;
  void edges(auto& visit) { visit(comparison, value); }
};

Result<Ref<ComparisonKey>> comparison_to_key(Thread& t, Object& comparison) {
  auto key = TRY(allocate<ComparisonKey>(t));
  key->comparison = retain(comparison);
  return key;
}

Result<Ref<ComparisonKey>> wrap_in_key(Thread& t, ComparisonKey& self, Object& value) {
  auto key = TRY(comparison_to_key(t, *self.comparison));
  key->value = retain(value);
  return key;
}

Result<Ref<>> compare_keys(Thread& t, ComparisonKey& self, Object& operand, CompareOp op) {
  ComparisonKey* other = cast_if<ComparisonKey>(operand);
  if (other == nullptr) return t.raise(exc::TypeError, "other argument must be K instance");
  if (!self.value || !other->value) return t.raise(exc::AttributeError, "object");
  return compare(t, *TRY(call(t, *self.comparison, self.value, other->value)), Int::cached(t, 0), op);
}

constexpr Accessor kComparisonKeyAccessors[] = {writable_member<&ComparisonKey::value>("obj")};

constinit const TypeSpec ComparisonKey::spec = {
    .name = "functools.KeyWrapper",
    .layout = layout_of<ComparisonKey>(),
    .slots =
        [](Slots& s) {
          s.call = caller<wrap_in_key, "K(obj)">;
          s.compare = slot<compare_keys>;
        },
    .accessors = kComparisonKeyAccessors,
};

constexpr Method kFunctoolsFunctions[] = {
    function<reduce_items>("reduce($module, function, iterable, initial=?, /)",
                           "Fold the items into one value, from the left, with a function of two arguments."),
    function<comparison_to_key>("cmp_to_key($module, /, mycmp)", "Turn a three-way comparison into a sort key."),
};

Result<void> set_up_functools(Thread& t, Module& module) {
  return module.add_types(t, {&kPartialSpec, &kLruCacheSpec});
}

}  // namespace

extern constinit const ModuleSpec kFunctoolsModule = {"_functools", kFunctoolsFunctions, set_up_functools};

}  // namespace imugi
