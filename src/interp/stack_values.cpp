// Stack instructions that build and take apart values.
#include "interp/general.h"
#include "interp/stack_ops.h"
#include "object/exception.h"
#include "object/iterators.h"
#include "object/protocols.h"
#include "types/set/set.h"

namespace imugi {

namespace {

// The container that a display is filling.
template <class T>
Result<T*> target_of(Thread& t, Field<>& place) {
  if (auto* container = cast_if<T>(*place)) return container;
  return raise_bad_operand(t);
}

Result<void> unpack_top(Thread& t, Field<>* top, int before, int after) {
  Ref<> iterable = top[-1].take();
  int count = after < 0 ? before : before + 1 + after;
  if (!unpack(t, *iterable, before, after, reinterpret_cast<Object**>(top) - 1 + count).failed()) return {};
  TRY(push(top - 1, std::move(iterable)));
  return Failure{};
}

Failure raise_bad_keywords(Thread& t, Object& callee, Object& mapping) {
  if (t.catch_error(exc::AttributeError)) {
    return t.raise(exc::TypeError, "{} argument after ** must be a mapping, not {}", *TRY(describe_callee(t, callee)),
                   *mapping.type);
  }
  // A KeyError from the merge itself has no traceback yet.
  if (!t.error_is(exc::KeyError) || t.error()->traceback || t.error()->args->size != 1) return {};
  Ref<Exception> conflict = t.take_error();
  return t.raise(exc::TypeError, "{} got multiple values for keyword argument '{}'", *TRY(describe_callee(t, callee)),
                 Text{(*conflict->args)[0]});
}

}  // namespace

STACK_OPERATION(UnaryPositive) { return replace(top, 1, TRY(unary_operation(t, *top[-1], UnaryOp::Positive))); }

STACK_OPERATION(UnaryInvert) { return replace(top, 1, TRY(unary_operation(t, *top[-1], UnaryOp::Invert))); }

STACK_OPERATION(DeleteSubscr) {
  TRY(set_item(t, *top[-2], *top[-1], nullptr));
  top[-2] = nullptr;
  return pop(top, 1);
}

STACK_OPERATION(DeleteAttr) {
  TRY(set_attribute(t, *top[-1], name_at(frame, argument), nullptr));
  return pop(top, 1);
}

STACK_OPERATION(BuildSet) {
  Ref<Set> set = TRY(Set::make(t, *t.types.set));
  for (Object* item : values_below(top, argument)) TRY(set->add(t, *item));
  return replace(top, argument, std::move(set));
}

STACK_OPERATION(BuildMap) {
  Ref<Dict> dict = TRY(Dict::make(t));
  TRY(dict->reserve(t, argument));
  for (Field<>* pair = top - 2 * Size{argument}; pair != top; pair += 2) TRY(dict->set(t, *pair[0], retain(pair[1])));
  return replace(top, 2 * argument, std::move(dict));
}

STACK_OPERATION(BuildConstKeyMap) {
  Tuple& keys = *TRY(target_of<Tuple>(t, top[-1]));
  if (keys.size != argument) return raise_bad_operand(t);
  Ref<Dict> dict = TRY(Dict::make(t));
  TRY(dict->reserve(t, argument));
  for (int i = 0; i < argument; ++i) TRY(dict->set(t, keys[i], retain(top[i - argument - 1])));
  return replace(top, argument + 1, std::move(dict));
}

STACK_OPERATION(BuildString) {
  for (Object* part : values_below(top, argument)) {
    if (!is<Str>(*part)) return raise_bad_operand(t);
  }
  return replace(top, argument, TRY(Str::join(t, nullptr, values_below(top, argument))));
}

STACK_OPERATION(BuildSlice) {
  return replace(
      top, argument,
      TRY(Slice::make(t, *top[-argument], *top[1 - argument], argument == 3 ? *top[-1] : *t.singletons.none)));
}

STACK_OPERATION(FormatValue) {
  int count = (argument & format_flag::kHasSpec) != 0 ? 2 : 1;
  Ref<> value = retain(top[-count]);
  switch (argument & format_flag::kConversionMask) {
    case format_flag::kStr: value = TRY(str(t, *value)); break;
    case format_flag::kRepr: value = TRY(repr(t, *value)); break;
    case format_flag::kAscii: value = TRY(ascii_repr(t, *value)); break;
    default: break;
  }
  Str* spec = count == 2 ? TRY(target_of<Str>(t, top[-1])) : nullptr;
  return replace(top, count, TRY(format_object(t, *value, spec)));
}

STACK_OPERATION(UnpackSequence) { return unpack_top(t, top, argument, -1); }

STACK_OPERATION(UnpackEx) { return unpack_top(t, top, argument & 0xff, argument >> 8); }

STACK_OPERATION(ListExtend) {
  if (!is_iterable(*top[-1]))
    return t.raise(exc::TypeError, "Value after * must be an iterable, not {}", *top[-1]->type);
  TRY(TRY(target_of<List>(t, top[-1 - argument]))->extend(t, *top[-1]));
  return pop(top, 1);
}

STACK_OPERATION(ListToTuple) { return replace(top, 1, TRY(Tuple::from_iterable(t, *top[-1]))); }

STACK_OPERATION(SetAdd) {
  TRY(TRY(target_of<Set>(t, top[-1 - argument]))->add(t, *top[-1]));
  return pop(top, 1);
}

STACK_OPERATION(SetUpdate) {
  TRY(TRY(target_of<Set>(t, top[-1 - argument]))->update(t, *top[-1]));
  return pop(top, 1);
}

STACK_OPERATION(MapAdd) {
  TRY(TRY(target_of<Dict>(t, top[-2 - argument]))->set(t, *top[-2], retain(top[-1])));
  return pop(top, 2);
}

STACK_OPERATION(DictUpdate) {
  if (!TRY(target_of<Dict>(t, top[-1 - argument]))->merge(t, *top[-1]).failed()) return pop(top, 1);
  if (!t.error_is(exc::AttributeError)) return Failure{};
  return t.raise(exc::TypeError, "'{}' object is not a mapping", *top[-1]->type);
}

STACK_OPERATION(DictMerge) {
  if (!TRY(target_of<Dict>(t, top[-1 - argument]))->merge(t, *top[-1], Dict::OnConflict::RaiseKeyError).failed())
    return pop(top, 1);
  return raise_bad_keywords(t, *top[-3 - argument], *top[-1]);
}

}  // namespace imugi
