// _abc: the registries and caches behind abstract base classes.
#include "modules/abc.h"

#include "bind/bind.h"
#include "object/vector.h"
#include "types/set/set.h"
#include "types/weakref/weakref.h"

namespace imugi {
namespace {

Result<void> forget_class(Thread& t, Set& references, Object& dead) {
  TRY(references.discard(t, dead));
  return {};
}
constexpr Method kForgetClass = method<forget_class>("_destroy($self, reference, /)");

// Classes, held weakly. All the references of one set share a callback that removes them, so a lookup need only search
// the class's own few weak references for that callback: nothing is hashed or allocated.
struct WeakClassSet {
  Field<NativeFunction> forget;  // Bound to the set of references; null while there is none.

  bool contains(Object& cls) const {
    WeakList* list = forget ? weak_list(cls) : nullptr;
    for (WeakReference* step = list != nullptr ? list->first : nullptr; step != nullptr; step = step->next) {
      if (step->callback.get() == forget.get()) return true;
    }
    return false;
  }

  Result<void> add(Thread& t, Object& cls) {
    if (!forget) forget = TRY(NativeFunction::make(t, kForgetClass, TRY(Set::make(t, *t.types.set)).get()));
    Ref<NativeFunction> callback = retain(forget);
    return callback->self->as<Set>().add(t, *TRY(make_weak_reference(t, cls, callback.get())));
  }

  Result<Ref<Set>> snapshot(Thread& t) const {
    return forget ? forget->self->as<Set>().copy(t) : Set::make(t, *t.types.set);
  }

  void clear() {
    if (Ref<NativeFunction> callback = forget.take()) callback->self->as<Set>().clear();
  }
};

struct AbstractClassData : Object {
  static const TypeSpec spec;
  WeakClassSet registry, subclasses, non_subclasses;
  uint64_t non_subclasses_version = 0;
  void edges(auto& visit) { visit(registry.forget, subclasses.forget, non_subclasses.forget); }
};

constinit const TypeSpec AbstractClassData::spec = {.name = "_abc._abc_data", .layout = layout_of<AbstractClassData>()};

// Any registration may turn a "no" into a "yes".
struct RegistrationCount {
  uint64_t value = 0;
};
uint64_t cache_token(Thread& t) { return t.state<RegistrationCount>().value; }

Result<Ref<AbstractClassData>> abstract_data(Thread& t, Object& cls) {
  Ref<> data = TRY(get_attribute(t, cls, "_abc_impl"));
  if (!is_exact<AbstractClassData>(*data)) return t.raise(exc::TypeError, "_abc_impl is set to a wrong type");
  return data.cast<AbstractClassData>();
}

Result<bool> is_abstract_method(Thread& t, Object* value) {
  Ref<> mark = value != nullptr ? TRY(find_attribute(t, *value, "__isabstractmethod__")) : nullptr;
  return mark && TRY(is_true(t, *mark));
}

Result<void> compute_abstract_methods(Thread& t, Object& cls) {
  Ref<Set> names = TRY(Set::make(t, *t.types.frozenset));
  Ref<List> items = TRY(mapping_items(t, *TRY(get_attribute(t, cls, "__dict__"))));
  for (Size i = 0; i < items->size; ++i) {
    Ref<Tuple> pair = TRY(Tuple::from_iterable(t, *retain((*items)[i])));
    if (pair->size != 2) return t.raise(exc::TypeError, "items() returned item which size is not 2");
    if (TRY(is_abstract_method(t, pair->items[1]))) TRY(names->add(t, (*pair)[0]));
  }
  Ref<Tuple> bases = TRY(Tuple::from_iterable(t, *TRY(get_attribute(t, cls, "__bases__"))));
  for (Object* base : *bases) {
    Ref<> inherited = TRY(find_attribute(t, *base, "__abstractmethods__"));
    Ref<Tuple> candidates = TRY(inherited ? Tuple::from_iterable(t, *inherited) : Tuple::make(t, 0));
    for (Object* name : *candidates) {
      if (!is<Str>(*name)) return t.raise(exc::TypeError, "attribute name must be string, not '{}'", *name->type);
      if (TRY(is_abstract_method(t, TRY(find_attribute(t, cls, name->as<Str>())).get()))) TRY(names->add(t, *name));
    }
  }
  return set_attribute(t, cls, "__abstractmethods__", names.get());
}

// These tell `match` whether instances are sequences or mappings.
constexpr uint32_t kCollectionFlags = type_flag::kSequence | type_flag::kMapping;

Result<void> init_abstract_class(Thread& t, Object& cls) {
  TRY(compute_abstract_methods(t, cls));
  Ref<AbstractClassData> data = TRY(allocate<AbstractClassData>(t));
  data->non_subclasses_version = cache_token(t);
  TRY(set_attribute(t, cls, "_abc_impl", data.get()));
  Ref<> wanted = is<Type>(cls) ? TRY(cls.as<Type>().dict(t).pop(t, t.name("__abc_tpflags__"))) : nullptr;
  if (!wanted) return {};
  cls.as<Type>().modified();
  uint32_t flags = is<Int>(*wanted) ? wanted->as<Int>().low_bits() & kCollectionFlags : 0;
  if (flags == kCollectionFlags)
    return t.raise(exc::TypeError, "__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING");
  cls.as<Type>().flags |= flags;
  return {};
}

Result<void> spread_collection_flag(Thread& t, Type& root, uint32_t flag) {
  Vector<Type*> pending;
  for (TRY(pending.push(t, &root)); !pending.empty();) {
    Type& type = *pending.pop();
    if (type.has(type_flag::kImmutable) || (type.flags & kCollectionFlags) == flag) continue;
    type.flags = (type.flags & ~kCollectionFlags) | flag;
    TRY(pending.append(t, type.subclasses, type.subclass_count));
  }
  return {};
}

Result<Object*> register_subclass(Thread& t, Object& cls, Object& subclass) {
  if (!is<Type>(subclass)) return t.raise(exc::TypeError, "Can only register classes");
  if (TRY(is_subclass(t, subclass, cls))) return &subclass;
  if (TRY(is_subclass(t, cls, subclass))) return t.raise(exc::RuntimeError, "Refusing to create an inheritance cycle");
  TRY(TRY(abstract_data(t, cls))->registry.add(t, subclass));
  ++t.state<RegistrationCount>().value;
  if (is<Type>(cls) && cls.as<Type>().has(kCollectionFlags))
    TRY(spread_collection_flag(t, subclass.as<Type>(), cls.as<Type>().flags & kCollectionFlags));
  return &subclass;
}

Result<Ref<>> check_instance(Thread& t, Object& cls, Object& instance) {
  Ref<AbstractClassData> data = TRY(abstract_data(t, cls));
  Ref<> claimed = TRY(get_attribute(t, instance, "__class__"));
  if (data->subclasses.contains(*claimed)) return t.boolean(true);
  bool is_honest = claimed.get() == instance.type;
  if (is_honest && data->non_subclasses_version == cache_token(t) && data->non_subclasses.contains(*claimed))
    return t.boolean(false);
  Ref<> answer = TRY(call_method(t, cls, "__subclasscheck__", claimed));
  if (is_honest || TRY(is_true(t, *answer))) return answer;
  return call_method(t, cls, "__subclasscheck__", instance.type);
}

Result<bool> decide_subclass(Thread& t, Object& cls, AbstractClassData& data, Type& subclass) {
  Ref<> verdict = TRY(call_method(t, cls, "__subclasshook__", subclass));
  if (verdict->type == t.types.boolean) return is_true(t, *verdict);
  if (!t.is_not_implemented(*verdict))
    return t.raise(exc::AssertionError, "__subclasshook__ must return either False, True, or NotImplemented");
  if ((is<Type>(cls) && subclass.is_subtype_of(cls.as<Type>())) || data.registry.contains(subclass)) return true;
  Ref<Set> registered = TRY(data.registry.snapshot(t));
  for (size_t position = 0; SetEntry* entry = registered->next(position);) {
    Ref<> other = retain(is<WeakReference>(*entry->key) ? entry->key->as<WeakReference>().get() : nullptr);
    if (other && TRY(is_subclass(t, subclass, *other))) return true;
  }
  Ref<> children = TRY(call_method(t, cls, "__subclasses__"));
  if (!is<List>(*children)) return t.raise(exc::TypeError, "__subclasses__() must return a list");
  for (Size i = 0; i < children->as<List>().size; ++i) {
    if (TRY(is_subclass(t, subclass, *retain(children->as<List>()[i])))) return true;
  }
  return false;
}

Result<bool> check_subclass(Thread& t, Object& cls, Object& subclass) {
  if (!is<Type>(subclass)) return t.raise(exc::TypeError, "issubclass() arg 1 must be a class");
  Ref<AbstractClassData> data = TRY(abstract_data(t, cls));
  if (data->subclasses.contains(subclass)) return true;
  if (std::exchange(data->non_subclasses_version, cache_token(t)) != cache_token(t)) data->non_subclasses.clear();
  if (data->non_subclasses.contains(subclass)) return false;
  bool answer = TRY(decide_subclass(t, cls, *data, subclass.as<Type>()));
  TRY((answer ? data->subclasses : data->non_subclasses).add(t, subclass));
  return answer;
}

Result<Ref<Tuple>> dump_abstract_data(Thread& t, Object& cls) {
  Ref<AbstractClassData> data = TRY(abstract_data(t, cls));
  Ref<Set> registry = TRY(data->registry.snapshot(t));
  Ref<Set> subclasses = TRY(data->subclasses.snapshot(t));
  return tuple_of(t, registry, subclasses, TRY(data->non_subclasses.snapshot(t)), data->non_subclasses_version);
}

Result<void> reset_registry(Thread& t, Object& cls) {
  TRY(abstract_data(t, cls))->registry.clear();
  return {};
}

Result<void> reset_caches(Thread& t, Object& cls) {
  Ref<AbstractClassData> data = TRY(abstract_data(t, cls));
  data->subclasses.clear();
  data->non_subclasses.clear();
  return {};
}

constexpr Method kAbcFunctions[] = {
    function<cache_token>("get_cache_token()"),
    function<init_abstract_class>("_abc_init(self, /)"),
    function<register_subclass>("_abc_register(self, subclass, /)"),
    function<check_instance>("_abc_instancecheck(self, instance, /)"),
    function<check_subclass>("_abc_subclasscheck(self, subclass, /)"),
    function<dump_abstract_data>("_get_dump(self, /)"),
    function<reset_registry>("_reset_registry(self, /)"),
    function<reset_caches>("_reset_caches(self, /)"),
};

}  // namespace

bool is_abc_cache_callback(Object& callback) {
  return is<NativeFunction>(callback) && callback.as<NativeFunction>().method == &kForgetClass;
}

extern constinit const ModuleSpec kAbcModule = {"_abc", kAbcFunctions};

}  // namespace imugi
