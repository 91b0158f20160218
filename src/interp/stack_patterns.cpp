// Stack instructions for `match`. A pattern that does not fit gives None.
#include "interp/general.h"
#include "interp/stack_ops.h"
#include "object/list.h"
#include "object/protocols.h"
#include "types/set/set.h"

namespace imugi {

namespace {

Result<bool> is_repeated(Thread& t, Set& seen, Object& key) {
  Size before = seen.size;
  TRY(seen.add(t, key));
  return seen.size == before;
}

Result<Ref<>> match_keys(Thread& t, Object& mapping, Tuple& keys) {
  if (keys.size == 0) return retain(keys);
  // get() rather than a subscript, so that a __missing__ invents nothing.
  Ref<> get = TRY(get_attribute(t, mapping, "get"));
  Ref<> absent = TRY(call(t, *t.types.object));
  Ref<Set> seen = TRY(Set::make(t, *t.types.set));
  Ref<List> values = TRY(List::make(t, keys.size));
  for (Object* key : keys) {
    if (TRY(is_repeated(t, *seen, *key)))
      return t.raise(exc::ValueError, "mapping pattern checks duplicate key ({})", Repr{*key});
    Ref<> value = TRY(call(t, *get, key, absent));
    if (value.get() == absent.get()) return t.none();
    values->append_reserved(std::move(value));
  }
  return Tuple::from_items(t, values->span());
}

Result<Ref<>> match_class(Thread& t, Object& subject, Type& type, Size positional, Tuple& keywords) {
  if (!TRY(is_instance(t, subject, type))) return t.none();
  Ref<List> values = TRY(List::make(t, positional + keywords.size));
  Ref<> declared = positional > 0 ? TRY(find_attribute(t, type, "__match_args__")) : nullptr;
  if (declared && !is_exact<Tuple>(*declared))
    return t.raise(exc::TypeError, "{}.__match_args__ must be a tuple (got {})", type, *declared->type);
  Size allowed = declared ? declared->as<Tuple>().size : type.has(type_flag::kMatchSelf) ? 1 : 0;
  if (positional > allowed) {
    return t.raise(exc::TypeError, "{}() accepts {} positional sub-pattern{} ({} given)", type, allowed,
                   allowed == 1 ? "" : "s", positional);
  }
  if (positional > 0 && !declared) values->append_reserved(retain(subject));

  Size first = values->size;
  auto name_for = [&](Size i) -> Object& {
    return i < positional ? declared->as<Tuple>()[i] : keywords[i - positional];
  };
  for (Size i = first; i < positional + keywords.size; ++i) {
    if (i % 256 == 255) TRY(t.charge(0));  // Each is compared with all before it.
    Object& name = name_for(i);
    if (!is_exact<Str>(name))
      return t.raise(exc::TypeError, "__match_args__ elements must be strings (got {})", *name.type);
    for (Size earlier = first; earlier < i; ++earlier) {
      if (name.as<Str>().equals(name_for(earlier).as<Str>())) {
        return t.raise(exc::TypeError, "{}() got multiple sub-patterns for attribute {}", type, Repr{name});
      }
    }
    Ref<> value = TRY(find_attribute(t, subject, name.as<Str>()));
    if (!value) return t.none();
    values->append_reserved(std::move(value));
  }
  return Tuple::from_items(t, values->span());
}

}  // namespace

STACK_OPERATION(GetLen) { return push(top, TRY(Int::make(t, TRY(length(t, *top[-1]))))); }

STACK_OPERATION(MatchMapping) { return push(top, t.boolean(top[-1]->type->has(type_flag::kMapping))); }

STACK_OPERATION(MatchSequence) { return push(top, t.boolean(top[-1]->type->has(type_flag::kSequence))); }

STACK_OPERATION(MatchKeys) {
  if (!is<Tuple>(*top[-1])) return raise_bad_operand(t);
  return push(top, TRY(match_keys(t, *top[-2], top[-1]->as<Tuple>())));
}

STACK_OPERATION(MatchClass) {
  if (!is<Tuple>(*top[-1])) return raise_bad_operand(t);
  if (!is<Type>(*top[-2])) return t.raise(exc::TypeError, "called match pattern must be a type");
  return replace(top, 3, TRY(match_class(t, *top[-3], top[-2]->as<Type>(), argument, top[-1]->as<Tuple>())));
}

}  // namespace imugi
