// functools.partial
#include <algorithm>

#include "modules/functools/functools.h"
#include "object/vector.h"
#include "types/generic_alias.h"

namespace imugi {
namespace {

struct Partial : Object {
  Field<> function;
  Field<Tuple> arguments;
  Field<Dict> keywords;
  Field<Dict> dict;
  WeakList weak_references;
  void edges(auto& visit) { visit(function, arguments, keywords, dict); }
};

Result<Ref<Dict>> merged_keywords(Thread& t, Dict* earlier, const Args& args) {
  Ref<Dict> keywords = TRY(earlier != nullptr ? Dict::copy(t, *earlier) : Dict::make(t));
  for (Size i = 0; i < args.keyword_count(); ++i)
    TRY(keywords->set(t, args.keyword_name(i), retain(args.keyword_value(i))));
  return keywords;
}

Result<Ref<>> partial_call(Thread& t, Object& object, const Args& args) {
  // __setstate__ could replace these during the call.
  auto& self = object.as<Partial>();
  Ref<> function = retain(self.function);
  Ref<Tuple> leading = retain(self.arguments);
  Recursion level(t);
  TRY(level.check(" while calling a Python object"));

  Size given = args.count + args.keyword_count();
  Object* few[8];
  Vector<Object*> many;
  if (leading->size + given > std::ssize(few)) TRY(many.resize(t, leading->size + given));
  Object** values = many.empty() ? few : many.data();
  std::copy_n(args.values, given, std::copy(leading->begin(), leading->end(), values));
  Size count = leading->size + args.count;
  if (self.keywords->size == 0) return call_with(t, *function, {values, count, args.keywords});
  return call_with_dict(t, *function, {values, values + count},
                        TRY(merged_keywords(t, self.keywords.get(), args)).get());
}

Result<Ref<>> construct_partial(Thread& t, Type& type, const Args& args) {
  if (args.count < 1) return t.raise(exc::TypeError, "type 'partial' takes at least one argument");
  if (!is_callable(args[0])) return t.raise(exc::TypeError, "the first argument must be callable");
  // A partial of a plain partial calls the innermost function directly.
  bool is_nested = args[0].type->slots.call == partial_call && args[0].type->extends(kPartialSpec);
  Partial* inner = is_nested && !args[0].as<Partial>().dict ? &args[0].as<Partial>() : nullptr;
  Ref<> function = inner != nullptr ? retain(inner->function) : retain(args[0]);
  Ref<List> arguments = TRY(inner != nullptr ? List::from_items(t, inner->arguments->span()) : List::make(t));
  for (Size i = 1; i < args.count; ++i) TRY(arguments->append(t, retain(args[i])));
  Ref<Dict> keywords = TRY(merged_keywords(t, inner != nullptr ? inner->keywords.get() : nullptr, args));
  Ref<Tuple> leading = TRY(Tuple::from_items(t, arguments->span()));

  auto self = TRY(allocate<Partial>(t, type));
  self->function = std::move(function);
  self->keywords = std::move(keywords);
  self->arguments = std::move(leading);
  return self;
}

Result<Ref<Str>> partial_repr(Thread& t, Partial& self) {
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return Str::from_ascii(t, "...");
  Ref<Tuple> arguments = retain(self.arguments);
  Ref<Dict> keywords = TRY(Dict::copy(t, *self.keywords));
  StrBuilder text(t);
  text.append(*TRY(Str::format(t, "{}({}", *self.type, Repr{*retain(self.function)})));
  for (Object* argument : *arguments) text.append(*TRY(Str::format(t, ", {}", Repr{*argument})));
  for (Size i = 0; DictEntry* entry = keywords->next(i);) {
    text.append(*TRY(Str::format(t, ", {}={}", Text{*entry->key}, Repr{*entry->value})));
  }
  text.append(')');
  return text.finish();
}

Result<Ref<Tuple>> partial_reduce(Thread& t, Partial& self) {
  Ref<Tuple> state = TRY(tuple_of(t, self.function, self.arguments, self.keywords, self.dict));
  return tuple_of(t, self.type, TRY(tuple_of(t, self.function)), state);
}

Result<void> partial_set_state(Thread& t, Partial& self, Object& given) {
  auto is_optional_dict = [&](Object& part) { return is<Dict>(part) || t.is_none(part); };
  Tuple* state = cast_if<Tuple>(given);
  if (state == nullptr || state->size != 4 || !is_callable((*state)[0]) || !is<Tuple>((*state)[1]) ||
      !is_optional_dict((*state)[2]) || !is_optional_dict((*state)[3])) {
    return t.raise(exc::TypeError, "invalid partial state");
  }
  Object& keywords = (*state)[2];
  self.keywords =
      is_exact<Dict>(keywords) ? retain(keywords.as<Dict>()) : TRY(merged_keywords(t, cast_if<Dict>(keywords), {}));
  self.arguments = TRY(Tuple::from_iterable(t, (*state)[1]));
  self.function = retain((*state)[0]);
  self.dict = retain(cast_if<Dict>((*state)[3]));
  return {};
}

constexpr Method kPartialMethods[] = {
    method<partial_reduce>("__reduce__($self, /)"),
    method<partial_set_state>("__setstate__($self, state, /)"),
    kClassGetItem,
};

constexpr Accessor kPartialAccessors[] = {
    member<&Partial::function>("func"),
    member<&Partial::arguments>("args"),
    member<&Partial::keywords>("keywords"),
    kDictAccessor,
};

void partial_slots(Slots& s) {
  s.construct = construct_partial;
  s.call = partial_call;
  s.repr = slot<partial_repr>;
}

}  // namespace

constinit const TypeSpec kPartialSpec = {
    .name = "functools.partial",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Partial>(),
    .slots = partial_slots,
    .methods = kPartialMethods,
    .accessors = kPartialAccessors,
    .doc = "A function with some of its arguments filled in.",
};

}  // namespace imugi
