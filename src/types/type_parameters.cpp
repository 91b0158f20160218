// Finding and replacing the type variables of a generic alias or union. The `typing` module supplies the hooks.
#include <algorithm>

#include "types/generic_alias.h"

namespace imugi {
namespace {

Size index_of_same(std::span<Object* const> items, Object& wanted) {
  auto found = std::find(items.begin(), items.end(), &wanted);
  return found == items.end() ? -1 : found - items.begin();
}

// The __parameters__ of something like list[T]; null if there are none. A bare generic class counts as having none.
Result<Ref<Tuple>> nested_parameters(Thread& t, Object& argument) {
  Ref<> parameters = TRY(find_attribute(t, argument, "__parameters__"));
  if (!parameters || !is<Tuple>(*parameters) || parameters->as<Tuple>().size == 0) return nullptr;
  return parameters.cast<Tuple>();
}

// Spreads each *tuple[X, Y] of fixed length into X, Y.
Result<Ref<Tuple>> spread_arguments(Thread& t, Object& given) {
  Ref<Tuple> items = is<Tuple>(given) ? retain(given.as<Tuple>()) : TRY(tuple_of(t, given));
  Ref<List> spread = TRY(List::make(t));
  for (Object* item : *items) {
    Ref<> inner = is<Type>(*item) ? nullptr : TRY(find_attribute(t, *item, "__typing_unpacked_tuple_args__"));
    Tuple* tuple = inner ? cast_if<Tuple>(*inner) : nullptr;
    bool is_fixed = tuple != nullptr && (tuple->size == 0 || tuple->items[tuple->size - 1] != t.singletons.ellipsis);
    TRY(is_fixed ? spread->extend(t, *tuple) : spread->append(t, retain(*item)));
  }
  return Tuple::from_items(t, spread->span());
}

Result<Ref<>> substitute_within(Thread& t, Object& argument, Tuple& parameters, Tuple& values) {
  Ref<Tuple> inner = TRY(nested_parameters(t, argument));
  if (!inner) return retain(argument);
  Ref<List> replacements = TRY(List::make(t));
  for (Object* parameter : *inner) {
    TRY(t.charge());
    Size index = index_of_same(parameters.span(), *parameter);
    Object& value = index >= 0 ? values[index] : *parameter;
    bool is_variadic = index >= 0 && parameter->type->slots.iter != nullptr && is<Tuple>(value);  // A TypeVarTuple.
    TRY(is_variadic ? replacements->extend(t, value) : replacements->append(t, retain(value)));
  }
  return get_item(t, argument, *TRY(Tuple::from_items(t, replacements->span())));
}

}  // namespace

Result<Tuple*> type_parameters(Thread& t, Tuple& arguments, Field<Tuple>& cache) {
  if (cache) return cache.get();
  Recursion level(t);
  TRY(level.check());
  Ref<List> found = TRY(List::make(t));
  for (Object* argument : arguments) {
    if (is<Type>(*argument)) continue;
    bool is_variable = static_cast<bool>(TRY(find_attribute(t, *argument, "__typing_subst__")));
    Ref<Tuple> variables = TRY(is_variable ? tuple_of(t, argument) : nested_parameters(t, *argument));
    if (!variables) continue;
    for (Object* variable : *variables) {
      TRY(t.charge());
      if (index_of_same(found->span(), *variable) < 0) TRY(found->append(t, retain(*variable)));
    }
  }
  if (!cache) cache = TRY(Tuple::from_items(t, found->span()));
  return cache.get();
}

Result<Ref<Tuple>> substitute_parameters(Thread& t, Object& self, Tuple& arguments, Tuple& parameters, Object& given) {
  if (parameters.size == 0) return t.raise(exc::TypeError, "{} is not a generic class", Repr{self});
  Recursion level(t);
  TRY(level.check());
  Ref<Tuple> values = TRY(spread_arguments(t, given));
  for (Object* parameter : parameters) {
    Ref<> prepare = TRY(find_attribute(t, *parameter, "__typing_prepare_subst__"));
    if (!prepare || t.is_none(*prepare)) continue;
    Ref<> prepared = TRY(call(t, *prepare, self, values));
    values = is<Tuple>(*prepared) ? prepared.cast<Tuple>() : TRY(tuple_of(t, prepared));
  }
  if (values->size != parameters.size) {
    return t.raise(exc::TypeError, "Too {} arguments for {}; actual {}, expected {}",
                   values->size > parameters.size ? "many" : "few", Repr{self}, values->size, parameters.size);
  }

  Ref<List> result = TRY(List::make(t));
  for (Object* argument : arguments) {
    if (is<Type>(*argument)) {
      TRY(result->append(t, retain(*argument)));
      continue;
    }
    Ref<> unpacked = TRY(find_attribute(t, *argument, "__typing_is_unpacked_typevartuple__"));
    bool spreads = unpacked && TRY(is_true(t, *unpacked));
    Ref<> substitute = TRY(find_attribute(t, *argument, "__typing_subst__"));
    TRY(t.charge());
    Size index = index_of_same(parameters.span(), *argument);
    Ref<> replaced = TRY(substitute && index >= 0 ? call(t, *substitute, (*values)[index])
                                                  : substitute_within(t, *argument, parameters, *values));
    TRY(spreads ? result->extend(t, *replaced) : result->append(t, std::move(replaced)));
  }
  return Tuple::from_items(t, result->span());
}

Result<void> append_type_argument(Thread& t, StrBuilder& text, Object& argument) {
  if (TRY(find_attribute(t, argument, "__origin__")) && TRY(find_attribute(t, argument, "__args__"))) {
    return text.append_repr(argument);
  }
  Ref<> name = TRY(find_attribute(t, argument, "__qualname__"));
  Ref<> module = name ? TRY(find_attribute(t, argument, "__module__")) : nullptr;
  if (!module || t.is_none(*module)) return text.append_repr(argument);
  if (!is<Str>(*module) || !module->as<Str>().equals("builtins")) {
    text.append(*TRY(str(t, *module)));
    text.append('.');
  }
  text.append(*TRY(str(t, *name)));
  return {};
}

}  // namespace imugi
