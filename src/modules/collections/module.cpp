// _collections: defaultdict, and the helpers of namedtuple and Counter.
#include "modules/collections/collections.h"
#include "types/descriptors/tuple_field.h"
#include "types/dict/methods.h"
#include "types/generic_alias.h"
#include "types/names.h"

namespace imugi {
namespace {

struct DefaultDict : Dict {
  static const TypeSpec spec;
  Field<> factory;

  void traverse(Visitor& visit) {
    visit(factory);
    Dict::traverse(visit);
  }
  void clear() {
    factory = nullptr;
    Dict::clear();
  }
  static void destroy_exact(Object*) = delete;
};

Result<void> default_dict_init(Thread& t, DefaultDict& self, const Args& args) {
  if (args.count > 0 && !is_callable(args[0]) && !t.is_none(args[0])) {
    return t.raise(exc::TypeError, "first argument must be callable or None");
  }
  self.factory = args.count > 0 ? retain(args[0]) : nullptr;
  return t.types.dict->slots.init(t, self, args.count > 0 ? args.without_first() : args);
}

Result<Ref<>> default_dict_missing(Thread& t, DefaultDict& self, Object& key) {
  if (!self.factory || t.is_none(*self.factory)) return t.raise_with(exc::KeyError, key);
  Ref<> value = TRY(call(t, *retain(self.factory)));
  TRY(set_item(t, self, key, value.get()));
  return value;
}

Result<Ref<>> default_dict_copy(Thread& t, DefaultDict& self) { return call(t, *self.type, self.factory, self); }

Result<Ref<>> default_dict_union(Thread& t, Object& left, Object& right) {
  if (!is<Dict>(left) || !is<Dict>(right)) return t.not_implemented();
  auto& model = (is<DefaultDict>(left) ? left : right).as<DefaultDict>();
  Ref<> result = TRY(call(t, *model.type, model.factory, left));
  if (!is<Dict>(*result)) return t.raise(exc::TypeError, "{}() must return a dict", *model.type);
  TRY(result->as<Dict>().merge(t, right));
  return result;
}

Result<Ref<Str>> default_dict_repr(Thread& t, DefaultDict& self) {
  Ref<Str> contents = TRY(dict_repr(t, self));
  Ref<> factory = t.or_none(self.factory.get());
  ReprScope scope(t, *factory);
  Ref<Str> factory_text = TRY(TRY(scope.is_repeat()) ? Str::from_ascii(t, "...") : repr(t, *factory));
  return Str::format(t, "{}({}, {})", short_type_name(self), *factory_text, *contents);
}

Result<Ref<Tuple>> default_dict_reduce(Thread& t, DefaultDict& self) {
  Ref<Tuple> arguments = TRY(self.factory && !t.is_none(*self.factory) ? tuple_of(t, self.factory) : tuple_of(t));
  Ref<> items = TRY(get_iterator(t, *TRY(call_method(t, self, "items"))));
  return tuple_of(t, self.type, arguments, nullptr, nullptr, items);
}

constexpr Method kDefaultDictMethods[] = {
    method<default_dict_missing>("__missing__($self, key, /)"),
    method<default_dict_copy>("copy($self, /)"),
    method<default_dict_copy>("__copy__($self, /)"),
    method<default_dict_reduce>("__reduce__($self, /)"),
    kClassGetItem,
};
constexpr Accessor kDefaultDictAccessors[] = {writable_member<&DefaultDict::factory>("default_factory")};

void default_dict_slots(Slots& s) {
  s.construct = construct_empty<DefaultDict>;
  s.init = slot<default_dict_init>;
  s.repr = slot<default_dict_repr>;
  s[BinaryOp::Or] = default_dict_union;
}

constinit const TypeSpec DefaultDict::spec = {
    .name = "collections.defaultdict",
    .base = &kDictSpec,
    .flags = type_flag::kBaseType | type_flag::kMapping | type_flag::kMatchSelf,
    .layout = layout_of<DefaultDict>(),
    .slots = default_dict_slots,
    .methods = kDefaultDictMethods,
    .accessors = kDefaultDictAccessors,
    .doc = "A dict that calls a factory to make the value of a missing key.",
};

// A field of a named tuple.
struct TupleGetter : TupleField {
  static const TypeSpec spec;
};

Result<Ref<TupleGetter>> make_tuple_getter(Thread& t, Type& type, Size index, Object& doc) {
  auto self = TRY(allocate<TupleGetter>(t, type));
  self->index = index;
  self->doc = retain(doc);
  return self;
}

Result<Ref<>> tuple_getter_get(Thread& t, TupleGetter& self, Object* instance, Object*) {
  if (instance == nullptr || t.is_none(*instance)) return retain(self);
  Tuple* tuple = cast_if<Tuple>(*instance);
  if (tuple == nullptr) {
    return t.raise(exc::TypeError, "descriptor for index '{}' for tuple subclasses doesn't apply to '{}' object",
                   self.index, *instance->type);
  }
  if (self.index < 0 || self.index >= tuple->size) return t.raise(exc::IndexError, "tuple index out of range");
  return retain((*tuple)[self.index]);
}

Result<void> tuple_getter_set(Thread& t, Object&, Object&, Object* value) {
  return t.raise(exc::AttributeError, value != nullptr ? "can't set attribute" : "can't delete attribute");
}

Result<Ref<Str>> tuple_getter_repr(Thread& t, TupleGetter& self) {
  return Str::format(t, "_tuplegetter({}, {})", self.index, Repr{*t.or_none(self.doc.get())});
}

Result<Ref<Tuple>> tuple_getter_reduce(Thread& t, TupleGetter& self) {
  return tuple_of(t, self.type, TRY(tuple_of(t, self.index, self.doc)));
}

constexpr Method kTupleGetterMethods[] = {method<tuple_getter_reduce>("__reduce__($self, /)")};
constexpr Accessor kTupleGetterAccessors[] = {writable_member<&TupleGetter::doc>("__doc__")};

void tuple_getter_slots(Slots& s) {
  s.construct = constructor<make_tuple_getter, "_tuplegetter(index, doc, /)">;
  s.descriptor_get = slot<tuple_getter_get>;
  s.descriptor_set = tuple_getter_set;
  s.repr = slot<tuple_getter_repr>;
}

constinit const TypeSpec TupleGetter::spec = {
    .name = "_collections._tuplegetter",
    .layout = layout_of<TupleGetter>(),
    .slots = tuple_getter_slots,
    .methods = kTupleGetterMethods,
    .accessors = kTupleGetterAccessors,
};

Result<Ref<>> plus_one(Thread& t, Object& count) {
  if (count.type == t.types.integer && count.as<Int>().is_word()) return Int::make(t, count.as<Int>().word_value() + 1);
  return binary_operation(t, count, Int::cached(t, 1), BinaryOp::Add);
}

Result<void> count_elements(Thread& t, Object& counts, Object& iterable) {
  auto inherits = [&](Literal name) { return counts.type->lookup(t, name) == t.types.dict->lookup(t, name); };
  bool is_plain = is<Dict>(counts) && inherits("get") && inherits("__setitem__");
  Ref<> iterator = TRY(get_iterator(t, iterable));
  while (Ref<> key = TRY(next_item(t, *iterator))) {
    if (!is_plain) {
      TRY(set_item(t, counts, *key, TRY(plus_one(t, *TRY(call_method(t, counts, "get", key, 0)))).get()));
      continue;
    }
    Hash key_hash = TRY(hash(t, *key));
    Ref<> count = retain(TRY(counts.as<Dict>().get(t, *key, key_hash)));
    TRY(counts.as<Dict>().set(t, *key, key_hash, TRY(plus_one(t, count ? *count : Int::cached(t, 0)))));
  }
  return {};
}

constexpr Method kCollectionsFunctions[] = {function<count_elements>("_count_elements($module, mapping, iterable, /)")};

Result<void> set_up_collections(Thread& t, Module& module) {
  return module.add_types(t, {&kDequeSpec, &kDequeIteratorSpec, &kDequeReverseIteratorSpec, &kOrderedDictSpec,
                              &DefaultDict::spec, &TupleGetter::spec});
}

}  // namespace

extern constinit const ModuleSpec kCollectionsModule = {"_collections", kCollectionsFunctions, set_up_collections};

}  // namespace imugi
