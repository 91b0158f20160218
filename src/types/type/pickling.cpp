// How any object describes itself to `pickle` and `copy`.
#include "bind/bind.h"
#include "object/instance.h"
#include "types/names.h"
#include "types/type/introspection.h"

namespace imugi {

namespace {

Failure raise_unpicklable(Thread& t, Object& self) {
  return t.raise(exc::TypeError, "cannot pickle '{}' object", *self.type);
}

// The names of all the __slots__ of a type: a list, or None.
Result<Ref<>> member_names(Thread& t, Type& type) {
  Ref<> names = retain(type.dict(t).find(t, "__slotnames__"));
  if (!names) names = TRY(call(t, *TRY(import_attribute(t, "copyreg", "_slotnames")), type));
  if (!t.is_none(*names) && !is<List>(*names))
    return t.raise(exc::TypeError, "{}.__slotnames__ should be a list or None, not {}", type, *names->type);
  return names;
}

// With `must_be_whole`, the state has to hold everything, so a native part is an error.
Result<Ref<>> state_of(Thread& t, Object& self, bool must_be_whole) {
  if (must_be_whole && self.type->layout.size > sizeof(Object)) return raise_unpicklable(t, self);
  Dict* dict = TRY(instance_dict(t, self));
  Ref<> state = dict != nullptr && dict->size != 0 ? TRY(Dict::copy(t, *dict)) : t.none();
  Ref<> names = TRY(member_names(t, *self.type));
  if (t.is_none(*names) || names->as<List>().empty()) return state;
  Ref<Dict> members = TRY(Dict::make(t));
  Ref<Tuple> all = TRY(Tuple::from_iterable(t, *names));
  for (Object* name : *all) {
    Ref<> value = TRY(find_attribute(t, self, *TRY(attribute_name(t, *name))));
    if (value) TRY(members->set(t, *name, std::move(value)));
  }
  if (members->size == 0) return state;
  return tuple_of(t, state, members);
}

struct NewArguments {
  Ref<Tuple> positional;  // Null if the object names none.
  Ref<Dict> keywords;
};

Result<NewArguments> new_arguments(Thread& t, Object& self) {
  if (Ref<> method = TRY(find_special(t, self, "__getnewargs_ex__"))) {
    Ref<> both = TRY(call(t, *method));
    auto* pair = cast_if<Tuple>(*both);
    if (pair == nullptr)
      return t.raise(exc::TypeError, "__getnewargs_ex__ should return a tuple, not '{}'", *both->type);
    if (pair->size != 2)
      return t.raise(exc::ValueError, "__getnewargs_ex__ should return a tuple of len 2, not {}", pair->size);
    if (!is<Tuple>((*pair)[0]))
      return t.raise(exc::TypeError, "first item of the tuple returned by __getnewargs_ex__ must be a tuple, not '{}'",
                     *(*pair)[0].type);
    if (!is<Dict>((*pair)[1]))
      return t.raise(exc::TypeError, "second item of the tuple returned by __getnewargs_ex__ must be a dict, not '{}'",
                     *(*pair)[1].type);
    return NewArguments{retain((*pair)[0].as<Tuple>()), retain((*pair)[1].as<Dict>())};
  }
  Ref<> method = TRY(find_special(t, self, "__getnewargs__"));
  if (!method) return NewArguments{};
  Ref<> positional = TRY(call(t, *method));
  if (!is<Tuple>(*positional))
    return t.raise(exc::TypeError, "__getnewargs__ should return a tuple, not '{}'", *positional->type);
  return NewArguments{positional.cast<Tuple>(), nullptr};
}

Result<Ref<>> reduce_to_new(Thread& t, Object& self) {
  if (self.type->slots.construct == nullptr) return raise_unpicklable(t, self);
  NewArguments given = TRY(new_arguments(t, self));
  bool has_keywords = given.keywords && given.keywords->size != 0;
  Ref<> constructor =
      TRY(import_attribute(t, "copyreg", has_keywords ? Literal("__newobj_ex__") : Literal("__newobj__")));
  Ref<> arguments =
      TRY(has_keywords ? tuple_of(t, self.type, given.positional, given.keywords) : tuple_of(t, self.type));
  if (!has_keywords && given.positional) arguments = TRY(t.types.tuple->slots.concat(t, *arguments, *given.positional));

  Ref<> get_state = TRY(get_attribute(t, self, "__getstate__"));
  auto* native = cast_if<NativeFunction>(*get_state);
  bool is_default = native != nullptr && native->self.get() == &self &&
                    native->method == t.types.object->lookup(t, "__getstate__")->as<Descriptor>().method;
  Ref<> state = TRY(is_default ? state_of(t, self, !given.positional && !is<List>(self) && !is<Dict>(self))
                               : call(t, *get_state));
  Ref<> items = is<List>(self) ? TRY(get_iterator(t, self)) : nullptr;
  Ref<> pairs = is<Dict>(self) ? TRY(get_iterator(t, *TRY(call_method(t, self, "items")))) : nullptr;
  return tuple_of(t, constructor, arguments, state, items, pairs);
}

Result<Ref<>> reduce_by_default(Thread& t, Object& self, int protocol) {
  if (protocol >= 2) return reduce_to_new(t, self);
  return call(t, *TRY(import_attribute(t, "copyreg", "_reduce_ex")), self, protocol);
}

}  // namespace

Result<Ref<>> default_state(Thread& t, Object& self) { return state_of(t, self, false); }

Result<Ref<>> default_reduce(Thread& t, Object& self) { return reduce_by_default(t, self, 0); }

Result<Ref<>> reduce_for_protocol(Thread& t, Object& self, int protocol) {
  Ref<> reduce = TRY(find_attribute(t, self, "__reduce__"));
  if (reduce && TRY(get_attribute(t, *self.type, "__reduce__")).get() != t.types.object->lookup(t, "__reduce__"))
    return call(t, *reduce);
  return reduce_by_default(t, self, protocol);
}

}  // namespace imugi
