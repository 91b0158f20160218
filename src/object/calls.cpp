// Calling any object, and rearranging arguments on the way.
#include <algorithm>

#include "object/instance.h"
#include "object/jit.h"
#include "object/protocols.h"
#include "object/vector.h"

namespace imugi {

Result<Ref<>> call_with(Thread& t, Object& callee, const Args& args) {
  CallSlot entry = callee.type->slots.call;
  if (entry == nullptr) return t.raise(exc::TypeError, "'{}' object is not callable", *callee.type);
  if (t.native_stack_is_low()) return Recursion::overflow(t, " while calling a Python object");
  disturb(t);  // A special method may be native, as in `__len__ = items.pop`.
  return entry(t, callee, args);
}

Result<Ref<>> call_with_self(Thread& t, Object& callee, Object& self, const Args& args) {
  constexpr Size kUsualCount = 8;
  Object* usual[kUsualCount];
  Vector<Object*> many;
  Size total = args.count + args.keyword_count();
  if (total >= kUsualCount) TRY(many.resize(t, total + 1));
  Object** values = total < kUsualCount ? usual : many.data();
  values[0] = &self;
  for (Size i = 0; i < total; ++i) values[i + 1] = args.values[i];
  return call_with(t, callee, {values, args.count + 1, args.keywords});
}

Result<FlatArguments> flatten_arguments(Thread& t, std::span<Object* const> positional, Dict& keywords) {
  Size count = std::ssize(positional);
  Ref<Tuple> names = TRY(Tuple::make(t, keywords.size));
  Ref<Tuple> values = TRY(Tuple::make(t, count + keywords.size));
  for (Size i = 0; i < count; ++i) values->init(i, retain(positional[i]));
  Size filled = 0;
  for (Size position = 0; DictEntry* entry = keywords.next(position); ++filled) {
    if (!is<Str>(*entry->key)) return t.raise(exc::TypeError, "keywords must be strings");
    names->init(filled, retain(entry->key));
    values->init(count + filled, retain(entry->value));
  }
  return FlatArguments{std::move(values), std::move(names)};
}

Result<Ref<>> call_with_dict(Thread& t, Object& callee, std::span<Object* const> positional, Dict* keywords) {
  if (keywords == nullptr || keywords->size == 0)
    return call_with(t, callee, {positional.data(), std::ssize(positional)});
  return call_with(t, callee, TRY(flatten_arguments(t, positional, *keywords)).args());
}

Result<Ref<>> call_method_with(Thread& t, Object& self, Str& name, const Args& args) {
  FoundMethod method = TRY(find_method(t, self, name));
  return method.needs_self ? call_with_self(t, *method.callable, self, args) : call_with(t, *method.callable, args);
}

Result<Ref<Dict>> keywords_as_dict(Thread& t, const Args& args) {
  if (args.keywords == nullptr) return nullptr;
  Ref<Dict> dict = TRY(Dict::make(t));
  TRY(dict->reserve(t, args.keyword_count()));
  for (Size i = 0; i < args.keyword_count(); ++i)
    TRY(dict->set(t, args.keyword_name(i), retain(args.keyword_value(i))));
  return dict;
}

}  // namespace imugi
