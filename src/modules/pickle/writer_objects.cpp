// Objects that are written by name, or as the call that rebuilds them.
#include "modules/pickle/writer.h"
#include "object/instance.h"

namespace imugi::pickle {
namespace {

// Whether a class leaves the whole of pickling to `object`, and keeps all of its state in attributes.
bool is_plain_class(Thread& t, Type& type) {
  if (!type.has(type_flag::kInlineAttributes) || type.native_spec != &kObjectSpec ||
      type.slots.get_attribute != generic_get_attribute)
    return false;
  for (Literal name : std::initializer_list<Literal>{"__reduce_ex__", "__reduce__", "__getstate__", "__class__",
                                                     "__getnewargs__", "__getnewargs_ex__"}) {
    TypeAttribute found = type.find(t, t.name(name));
    if (found.value != t.types.object->lookup(t, name) || found.inline_index >= 0) return false;
  }
  Object* members = type.dict(t).find(t, "__slotnames__");  // The first general reduction leaves this behind.
  return members != nullptr && is<List>(*members) && members->as<List>().empty();
}

Result<Ref<>> module_name_of(Thread& t, Object& object, List& path) {
  Ref<> name = TRY(find_attribute(t, object, "__module__"));
  if (name && !t.is_none(*name)) return name;
  Ref<Dict> modules = TRY(Dict::copy(t, *t.interpreter.modules));
  for (Size i = 0; DictEntry* entry = modules->next(i);) {
    if (t.is_none(*entry->value) || (is<Str>(*entry->key) && entry->key->as<Str>().equals("__main__"))) continue;
    Ref<> candidate = retain(entry->key), parent;
    if (TRY(follow_path(t, *entry->value, path, parent)).get() == &object) return candidate;
  }
  return retain(t.name("__main__"));
}

Result<Ref<>> global_name_of(Thread& t, Object& object) {
  Ref<> name = TRY(find_attribute(t, object, "__qualname__"));
  if (!name) return get_attribute(t, object, "__name__");
  // CPython makes a native object's name anew each time, so the memo never has it.
  bool is_native = is<Type>(object) ? !object.as<Type>().is_class() : is<NativeFunction>(object);
  if (is_native && is<Str>(*name)) return Str::make(t, TRY(name->as<Str>().utf8(t)));
  return name;
}

}  // namespace

Result<bool> Writer::save_persistent(Object& object) {
  TRY(t.charge());
  Ref<> id = TRY(call(t, *persistent_id, object));
  if (t.is_none(*id)) return false;
  if (binary_) {
    TRY(save(*id, false));
    put(kBinPersId);
    return true;
  }
  Ref<Str> text = TRY(str(t, *id));
  if (!text->is_ascii) return refuse("persistent IDs in protocol 0 must be ASCII strings");
  put_line(kPersId, text->ascii());
  return true;
}

Result<void> Writer::save_object(Object& object) {
  Ref<> reduction = reducer_override ? TRY(call(t, *reducer_override, object)) : nullptr;
  if (!reduction || t.is_not_implemented(*reduction)) {
    if (object.type == t.types.type) return save_type(object.as<Type>());
    if (object.type == t.types.function) return save_global(object, nullptr);
    Ref<Type> type = retain(object.type);
    Ref<> reducer =
        dispatch_table ? TRY(find_item(t, *dispatch_table, *type)) : retain(TRY(shared_.dispatch_table->get(t, *type)));
    if (reducer) {
      reduction = TRY(call(t, *reducer, object));
    } else if (is<Type>(object)) {
      return save_global(object, nullptr);
    } else if (TRY(save_plain_instance(object))) {
      return {};
    } else if (reducer = TRY(find_attribute(t, object, "__reduce_ex__")); reducer) {
      reduction = TRY(call(t, *reducer, protocol_));
    } else if (reducer = TRY(find_attribute(t, object, "__reduce__")); reducer) {
      reduction = TRY(call(t, *reducer));
    } else {
      return refuse("can't pickle '{}' object: {}", *type, Repr{object});
    }
  }
  if (is<Str>(*reduction)) return save_global(object, reduction.get());
  if (!is<Tuple>(*reduction)) return refuse("__reduce__ must return a string or tuple");
  return save_reduction(reduction->as<Tuple>(), &object);
}

// What object.__reduce_ex__ would lead to, without calling it and without giving the instance a dict.
Result<bool> Writer::save_plain_instance(Object& object) {
  Type& type = *object.type;
  if (protocol_ < 2 || persistent_id) return false;
  if (type.version == 0 || type.version != plain_version_) {
    if (!is_plain_class(t, type)) return false;
    plain_version_ = type.ensure_version();
  }
  InlineAttributes& attributes = InlineAttributes::of(object);
  if (attributes.capacity == 0) return false;
  Ref<Dict> state;
  if (attributes.count > 0) {
    state = TRY(Dict::make(t));
    TRY(state->reserve(t, attributes.count));
  }
  for (size_t i = 0; i < attributes.count; ++i) {
    Str& name = *type.shape->names[attributes.order(i)];
    TRY(state->insert_new(t, name, name.hash(), retain(attributes.value(attributes.order(i)))));
  }
  TRY(save(type));
  TRY(save(*t.singletons.empty_tuple));
  put(kNewObj);
  TRY(remember_created(&object));
  if (state) {
    TRY(save(*state));
    put(kBuild);
  }
  return true;
}

// --- Globals ---

Result<void> Writer::save_type(Type& type) {
  for (Object* only : {t.singletons.none, t.singletons.ellipsis, t.singletons.not_implemented}) {
    if (only->type == &type) return save_call(*t.types.type, *TRY(tuple_of(t, only)), &type);
  }
  return save_global(type, nullptr);
}

Result<void> Writer::save_global(Object& object, Object* given_name) {
  Ref<> name = given_name != nullptr ? retain(given_name) : TRY(global_name_of(t, object));
  if (!is<Str>(*name)) return t.raise(exc::TypeError, "must be str, not {}", *name->type);
  Ref<List> path = TRY(split_qualified_name(t, name->as<Str>(), nullptr));
  Ref<> module_name = TRY(module_name_of(t, object, *path));
  Ref<> module = is<Str>(*module_name) ? import_module(t, module_name->as<Str>()).or_null() : nullptr;
  Ref<> parent;
  Ref<> found = module ? follow_path(t, *module, *path, parent).or_null() : nullptr;
  if (!found) {
    if (t.has_error() && !t.catch_error(exc::Exception)) return Failure{};
    if (!module) return refuse("Can't pickle {}: import of module {} failed", Repr{object}, Repr{*module_name});
    return refuse("Can't pickle {}: attribute lookup {} on {} failed", Repr{object}, Text{*name}, Text{*module_name});
  }
  if (found.get() != &object)
    return refuse("Can't pickle {}: it's not the same object as {}.{}", Repr{object}, Text{*module_name}, Text{*name});
  if (protocol_ >= 2 && TRY(save_extension(object, *module_name, *name))) return {};

  Object& last_name = (*path)[path->size - 1];
  if (parent.get() == module.get()) name = retain(last_name);
  if (protocol_ >= 4) {
    TRY(save(*module_name));
    TRY(save(*name));
    put(kStackGlobal);
  } else if (parent.get() != module.get()) {
    TRY(save_call(*TRY(import_attribute(t, "builtins", "getattr")), *TRY(tuple_of(t, parent, last_name)), nullptr));
  } else {
    TRY(save_global_as_text(std::move(module_name), std::move(name)));
  }
  return remember(object);
}

Result<bool> Writer::save_extension(Object& object, Object& module, Object& name) {
  if (shared_.extension_registry->size == 0) return false;
  Ref<> registered = retain(TRY(shared_.extension_registry->get(t, *TRY(tuple_of(t, module, name)))));
  if (!registered) return false;
  int64_t code = TRY(to_int64(t, *registered));
  if (code <= 0 || code > INT32_MAX)
    return refuse("Can't pickle {}: extension code {} is out of range", Repr{object}, code);
  if (code <= 0xff) {
    put(kExt1, code, 1);
  } else if (code <= 0xffff) {
    put(kExt2, code, 2);
  } else {
    put(kExt4, code, 4);
  }
  return true;
}

Result<void> Writer::save_global_as_text(Ref<> module, Ref<> name) {
  if (fix_imports_) TRY(translate_global(t, "REVERSE_NAME_MAPPING", "REVERSE_IMPORT_MAPPING", module, name));
  put(kGlobal);
  for (auto [text, role] : {std::pair{&module->as<Str>(), "module"}, {&name->as<Str>(), "global"}}) {
    Result<std::string_view> bytes = text->utf8(t);
    if (bytes.failed() && !t.catch_error(exc::UnicodeEncodeError)) return Failure{};
    if (bytes.failed() || (protocol_ < 3 && !text->is_ascii))
      return refuse("can't pickle {} identifier '{}' using pickle protocol {}", role, *text, protocol_);
    out_.append(bytes.take());
    out_.append('\n');
  }
  return {};
}

// --- Reductions ---

Result<void> Writer::remember_created(Object* object) {
  if (object == nullptr) return {};
  Size number = memo_.find(*object);
  if (number < 0) return remember(*object);
  put(kPop);  // Its own arguments led back to it, and that copy is the one that others refer to.
  recall(number);
  return {};
}

Result<void> Writer::save_call(Object& callable, Tuple& arguments, Object* object) {
  TRY(save(callable));
  TRY(save(arguments));
  put(kReduce);
  return remember_created(object);
}

Result<void> Writer::save_creation(Object& callable, Tuple& arguments, Object* object) {
  Ref<> name = protocol_ >= 2 && callable.type != t.types.type ? TRY(find_attribute(t, callable, "__name__")) : nullptr;
  auto is_named = [&](std::string_view wanted) { return name && is<Str>(*name) && name->as<Str>().equals(wanted); };
  if (is_named("__newobj_ex__")) {
    TRY(save_creation_with_keywords(arguments));
    return remember_created(object);
  }
  if (!is_named("__newobj__")) return save_call(callable, arguments, object);
  if (arguments.size == 0) return refuse("__newobj__ arglist is empty");
  if (!is<Type>(arguments[0])) return refuse("args[0] from __newobj__ args is not a type");
  if (object != nullptr) {
    Ref<> claimed = TRY(find_attribute(t, *object, "__class__"));
    if ((claimed ? claimed.get() : object->type) != &arguments[0])
      return refuse("args[0] from __newobj__ args has the wrong class");
  }
  TRY(save(arguments[0]));
  TRY(save(*TRY(Tuple::from_items(t, arguments.span().subspan(1)))));
  put(kNewObj);
  return remember_created(object);
}

Result<void> Writer::save_creation_with_keywords(Tuple& arguments) {
  if (arguments.size != 3)
    return refuse("length of the NEWOBJ_EX argument tuple must be exactly 3, not {}", arguments.size);
  Object &cls = arguments[0], &positional = arguments[1], &keywords = arguments[2];
  if (!is<Type>(cls)) return refuse("first item from NEWOBJ_EX argument tuple must be a class, not {}", *cls.type);
  if (!is<Tuple>(positional))
    return refuse("second item from NEWOBJ_EX argument tuple must be a tuple, not {}", *positional.type);
  if (!is<Dict>(keywords))
    return refuse("third item from NEWOBJ_EX argument tuple must be a dict, not {}", *keywords.type);
  if (protocol_ >= 4) {
    for (Object* part : arguments) TRY(save(*part));
    put(kNewObjEx);
    return {};
  }
  Ref<List> bound = TRY(List::from_items(t, positional.as<Tuple>().span()));
  TRY(bound->insert(t, 0, retain(cls)));
  TRY(bound->insert(t, 0, TRY(get_attribute(t, cls, "__new__"))));
  Ref<> partial = TRY(import_attribute(t, "functools", "partial"));
  return save_call(*TRY(call_with_dict(t, *partial, bound->span(), &keywords.as<Dict>())), *t.singletons.empty_tuple,
                   nullptr);
}

Result<void> Writer::save_reduction(Tuple& reduction, Object* object) {
  if (reduction.size < 2 || reduction.size > 6)
    return refuse("tuple returned by __reduce__ must contain 2 through 6 elements");
  auto part = [&](Size i) { return i < reduction.size && !t.is_none(reduction[i]) ? &reduction[i] : nullptr; };
  Object *state = part(2), *items = part(3), *pairs = part(4), *state_setter = part(5);
  if (!is_callable(reduction[0])) return refuse("first item of the tuple returned by __reduce__ must be callable");
  if (!is<Tuple>(reduction[1])) return refuse("second item of the tuple returned by __reduce__ must be a tuple");
  if (items != nullptr && !is_iterator(*items))
    return refuse("fourth element of the tuple returned by __reduce__ must be an iterator, not {}", *items->type);
  if (pairs != nullptr && !is_iterator(*pairs))
    return refuse("fifth element of the tuple returned by __reduce__ must be an iterator, not {}", *pairs->type);
  if (state_setter != nullptr && !is_callable(*state_setter))
    return refuse("sixth element of the tuple returned by __reduce__ must be a function, not {}", *state_setter->type);

  TRY(save_creation(reduction[0], reduction[1].as<Tuple>(), object));
  if (items != nullptr) TRY(save_batches(*items, false));
  if (pairs != nullptr) TRY(save_batches(*pairs, true));
  if (state == nullptr) return {};
  if (state_setter == nullptr) {
    TRY(save(*state));
    put(kBuild);
    return {};
  }
  for (Object* operand : {state_setter, object, state}) TRY(save(*operand));
  for (Opcode opcode : {kTuple2, kReduce, kPop}) put(opcode);
  return {};
}

Result<void> Writer::save_batches(Object& iterator, bool are_pairs) {
  auto save_item = [&](Object& item) -> Result<void> {
    if (!are_pairs) return save(item);
    auto* pair = cast_if<Tuple>(item);
    if (pair == nullptr || pair->size != 2) return t.raise(exc::TypeError, "dict items iterator must return 2-tuples");
    TRY(save((*pair)[0]));
    return save((*pair)[1]);
  };
  while (Ref<> first = TRY(next_item(t, iterator))) {
    Ref<> item = protocol_ > 0 ? TRY(next_item(t, iterator)) : nullptr;
    if (!item) {
      TRY(save_item(*first));
      put(are_pairs ? kSetItem : kAppend);
      if (protocol_ > 0) break;
      continue;
    }
    put(kMark);
    TRY(save_item(*first));
    Size count = 1;
    while (item) {
      TRY(save_item(*item));
      item = ++count < kBatchSize ? TRY(next_item(t, iterator)) : nullptr;
    }
    put(are_pairs ? kSetItems : kAppends);
    if (count < kBatchSize) break;
  }
  return {};
}

}  // namespace imugi::pickle
