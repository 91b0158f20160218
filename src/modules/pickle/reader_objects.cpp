// The opcodes that find classes, make instances and give them their state.
#include "modules/pickle/reader.h"
#include "object/instance.h"
#include "types/codecs/codecs.h"

namespace imugi::pickle {

Result<Ref<>> find_global(Thread& t, ReaderSettings& settings, Object& module_name, Object& global_name) {
  TRY(audit(t, "pickle.find_class", module_name, global_name));
  Ref<> home = retain(module_name), name = retain(global_name);
  if (settings.protocol < 3 && settings.fix_imports)
    TRY(translate_global(t, "NAME_MAPPING", "IMPORT_MAPPING", home, name));
  if (!is<Str>(*home)) return t.raise(exc::TypeError, "module name must be a string");
  if (!is<Str>(*name)) return t.raise(exc::TypeError, "attribute name must be string, not '{}'", *name->type);
  Ref<> module = TRY(import_module(t, home->as<Str>()));
  Ref<> parent;
  Ref<> found = settings.protocol >= 4
                    ? TRY(follow_path(t, *module, *TRY(split_qualified_name(t, name->as<Str>(), module.get())), parent))
                    : TRY(find_attribute(t, *module, name->as<Str>()));
  if (!found) return t.raise(exc::AttributeError, "Can't get attribute {} on {}", Repr{*name}, Repr{*module});
  return found;
}

Result<Ref<>> Reader::find_class(Object& module, Object& name) {
  if (unpickler != nullptr) return call_method(t, *unpickler, "find_class", module, name);
  return find_global(t, settings_, module, name);
}

Result<Ref<>> Reader::take_global(const char* encoding) {
  Ref<Str> module = TRY(decode(t, TRY(take_line(1)), encoding));
  return find_class(*module, *TRY(decode(t, TRY(take_line(1)), encoding)));
}

Result<Ref<>> Reader::load_extension(int64_t code) {
  if (code <= 0) return refuse("EXT specifies code <= 0");
  Shared& shared = t.state<Shared>();
  Ref<Int> key = TRY(Int::make(t, code));
  if (Object* known = TRY(shared.extension_cache->get(t, *key))) return retain(known);
  Ref<> registered = retain(TRY(shared.inverted_registry->get(t, *key)));
  if (!registered) return t.raise(exc::ValueError, "unregistered extension code {}", code);
  auto* pair = cast_if<Tuple>(*registered);
  if (pair == nullptr || pair->size != 2 || !is<Str>((*pair)[0]) || !is<Str>((*pair)[1]))
    return t.raise(exc::ValueError, "_inverted_registry[{}] isn't a 2-tuple of strings", code);
  Ref<> found = TRY(find_class((*pair)[0], (*pair)[1]));
  TRY(shared.extension_cache->set(t, *key, retain(found)));
  return found;
}

Result<Ref<>> Reader::load_persistent(Object& id) {
  if (!persistent_load)
    return refuse("A load persistent id instruction was encountered,\nbut no persistent_load function was specified.");
  return call(t, *persistent_load, id);
}

Result<Ref<>> Reader::instantiate(Object& cls, Tuple& arguments) {
  if (arguments.size == 0 && is<Type>(cls) && !TRY(find_attribute(t, cls, "__getinitargs__")))
    return call_method(t, cls, "__new__", cls);
  return call_with(t, cls, arguments.as_args());
}

Result<Ref<>> Reader::create(bool has_keywords) {
  TRY(t.charge());
  const char* opcode = has_keywords ? "NEWOBJ_EX" : "NEWOBJ";
  Ref<> keywords = has_keywords ? TRY(pop()) : nullptr;
  Ref<> positional = TRY(pop());
  Ref<> cls = TRY(pop());
  if (!is<Type>(*cls)) return refuse("{} class argument must be a type, not {}", opcode, *cls->type);
  Type& type = cls->as<Type>();
  if (type.slots.construct == nullptr) return refuse("{} class argument '{}' doesn't have __new__", opcode, type);
  if (!is<Tuple>(*positional)) return refuse("{} args argument must be a tuple, not {}", opcode, *positional->type);
  if (keywords && !is<Dict>(*keywords))
    return refuse("{} kwargs argument must be a dict, not {}", opcode, *keywords->type);
  if (!keywords || keywords->as<Dict>().size == 0)
    return type.slots.construct(t, type, positional->as<Tuple>().as_args());
  FlatArguments flat = TRY(flatten_arguments(t, positional->as<Tuple>().span(), keywords->as<Dict>()));
  return type.slots.construct(t, type, flat.args());
}

// Instances keep their attributes inline where they can, so that they are as quick as those made by __init__.
Result<void> Reader::restore_attributes(Object& instance, Dict& state) {
  Object* accessor = instance.type->lookup(t, "__dict__");
  bool is_ordinary = instance.type->has(type_flag::kInlineAttributes) &&
                     instance.type->slots.get_attribute == generic_get_attribute && accessor != nullptr &&
                     accessor->type == t.types.accessor_descriptor;
  Ref<> dict = is_ordinary ? nullptr : TRY(get_attribute(t, instance, "__dict__"));
  for (Size i = 0; DictEntry* entry = state.next(i);) {
    Ref<> key = retain(entry->key), value = retain(entry->value);
    if (is_exact<Str>(*key)) {
      key = Str::intern(t, key.cast<Str>());
    } else if (!dict) {
      dict = TRY(get_attribute(t, instance, "__dict__"));
    }
    if (dict) {
      TRY(set_item(t, *dict, *key, value.get()));
    } else {
      Str& name = key->as<Str>();
      TRY(set_own_attribute(t, instance, name, instance.type->find(t, name).inline_index, value.get()));
    }
  }
  return {};
}

Result<void> Reader::build() {
  TRY(t.charge());
  TRY(require(2));
  Ref<> state = stack_.pop();
  Object& instance = *stack_.back();
  if (Ref<> set_state = TRY(find_attribute(t, instance, "__setstate__"))) {
    TRY(call(t, *set_state, state));
    return {};
  }
  Ref<> members;
  if (auto* pair = cast_if<Tuple>(*state); pair != nullptr && pair->size == 2) {
    members = retain((*pair)[1]);
    state = retain((*pair)[0]);
  }
  if (!t.is_none(*state)) {
    if (!is<Dict>(*state)) return refuse("state is not a dictionary");
    TRY(restore_attributes(instance, state->as<Dict>()));
  }
  if (!members) return {};
  if (!is<Dict>(*members)) return refuse("slot state is not a dictionary");
  for (Size i = 0; DictEntry* entry = members->as<Dict>().next(i);) {
    if (!is<Str>(*entry->key))
      return t.raise(exc::TypeError, "attribute name must be string, not '{}'", *entry->key->type);
    Ref<> value = retain(entry->value);
    TRY(set_attribute(t, instance, *Str::intern(t, retain(entry->key->as<Str>())), value.get()));
  }
  return {};
}

}  // namespace imugi::pickle
