#include "types/type/create.h"

#include <algorithm>

#include "bind/bind.h"
#include "object/exception.h"
#include "object/frame.h"
#include "object/instance.h"
#include "object/lifetime.h"
#include "object/type_setup.h"
#include "object/weak_reference.h"
#include "types/list/sort.h"
#include "types/type/slot_dispatch.h"

namespace imugi {

namespace {

constexpr int kFirstSlack = 30;

WeakReference* first_weak_reference(Thread&, Object& self) {
  WeakReference* first = weak_list(self) != nullptr ? weak_list(self)->first : nullptr;
  while (first != nullptr && first->refcount == 0) first = first->next;  // Those are being destroyed.
  return first;
}

constexpr Accessor kWeakReferenceAccessor = getter<first_weak_reference>("__weakref__");

// What a class's instances have beyond those of its base.
struct NewFields {
  Ref<Tuple> members;
  bool dict = false;
  bool weak_list = false;
};

Result<Ref<Str>> mangle(Thread& t, Str& class_name, Str& name) {
  std::string_view text = TRY(name.utf8(t));
  std::string_view owner = TRY(class_name.utf8(t));
  owner.remove_prefix(std::min(owner.find_first_not_of('_'), owner.size()));
  if (!text.starts_with("__") || text.ends_with("__") || owner.empty()) return Str::make_interned(t, text);
  return Str::intern(t, TRY(Str::format(t, "_{}{}", owner, text)));
}

Result<NewFields> plan_fields(Thread& t, Str& class_name, Type& base, Tuple& bases, Dict& dict) {
  bool may_add_dict = !has_instance_dict(base);
  bool is_variable = base.layout.item_size != 0 ? base.kind != Kind::Str : base.kind == Kind::Type;
  bool may_add_weak_list = base.weak_offset == 0 && !is_variable;
  Ref<> declared = retain(dict.find(t, "__slots__"));
  if (!declared) return NewFields{retain(t.singletons.empty_tuple), may_add_dict, may_add_weak_list};

  Ref<Tuple> names = TRY(is<Str>(*declared) ? tuple_of(t, declared) : Tuple::from_iterable(t, *declared));
  if (names->size > 0 && is_variable)
    return t.raise(exc::TypeError, "nonempty __slots__ not supported for subtype of '{}'", base);
  NewFields fields;
  Ref<List> members = TRY(List::make(t));
  for (Object* entry : *names) {
    auto* name = cast_if<Str>(*entry);
    if (name == nullptr) return t.raise(exc::TypeError, "__slots__ items must be strings, not '{}'", *entry->type);
    if (!TRY(is_true(t, *TRY(call(t, *t.types.str->lookup(t, "isidentifier"), name)))))
      return t.raise(exc::TypeError, "__slots__ must be identifiers");
    if (name->equals("__dict__")) {
      if (!may_add_dict || std::exchange(fields.dict, true))
        return t.raise(exc::TypeError, "__dict__ slot disallowed: we already got one");
    } else if (name->equals("__weakref__")) {
      if (!may_add_weak_list || std::exchange(fields.weak_list, true)) {
        return t.raise(exc::TypeError, "__weakref__ slot disallowed: either we already got one, or __itemsize__ != 0");
      }
    } else {
      Ref<Str> member = TRY(mangle(t, class_name, *name));
      if (dict.find(t, *member) != nullptr && !member->equals("__qualname__") && !member->equals("__classcell__")) {
        return t.raise(exc::ValueError, "{} in __slots__ conflicts with class variable", Repr{*member});
      }
      TRY(members->append(t, std::move(member)));
    }
  }
  TRY(sort_list(t, *members, nullptr, false));
  fields.members = TRY(Tuple::from_items(t, members->span()));
  for (Object* other : bases) {
    fields.dict = fields.dict || (may_add_dict && has_instance_dict(other->as<Type>()));
    fields.weak_list = fields.weak_list || (may_add_weak_list && other->as<Type>().weak_offset != 0);
  }
  return fields;
}

// New fields follow the base's, unless that ends in a variable part: they then go before the object's head.
Result<void> lay_out(Thread& t, Type& type, const NewFields& fields) {
  Type& base = *type.base;
  type.destroy = destroy_instance;
  type.interpreter = base.interpreter;
  type.kind = base.kind;
  type.native_spec = base.native_spec;
  type.layout = base.layout;
  type.slots = base.slots;
  type.basic_size = base.basic_size;
  type.prefix_size = std::max<uint32_t>(base.prefix_size, sizeof(CollectorLinks));
  type.dict_offset = base.dict_offset;
  type.weak_offset = base.weak_offset;
  type.flags = type_flag::kClass | type_flag::kBaseType | type_flag::kCollected |
               (base.flags & (type_flag::kInlineAttributes | type_flag::kMatchSelf));
  type.member_names = retain(fields.members);
  type.member_count = static_cast<uint32_t>(fields.members->size);

  bool goes_before = base.layout.item_size != 0;
  uint32_t bytes = 8 * (type.member_count + (fields.weak_list ? 1 : 0) + (fields.dict && goes_before ? 1 : 0));
  auto offset = static_cast<int32_t>(type.basic_size);
  if (goes_before) {
    type.prefix_size += (bytes + 15) & ~15U;
    offset = -static_cast<int32_t>(type.prefix_size);
  } else {
    type.basic_size += bytes;
  }
  type.first_member_offset = offset;
  offset += static_cast<int32_t>(8 * type.member_count);
  if (fields.weak_list) type.weak_offset = std::exchange(offset, offset + 8);
  if (fields.dict && goes_before) type.dict_offset = offset;
  if (fields.dict && !goes_before) type.flags |= type_flag::kInlineAttributes;
  if (type.has(type_flag::kInlineAttributes)) {
    type.shape = static_cast<Shape*>(TRY(t.allocate_buffer(sizeof(Shape))));
    type.shape->count = type.shape->instances = 0;
    type.shape->slack = kFirstSlack;
    type.shape->least_capacity = Shape::kMostNames;
  }
  return {};
}

Result<void> add_descriptors(Thread& t, Type& type, const NewFields& fields) {
  for (uint32_t i = 0; i < type.member_count; ++i) {
    Str& name = (*fields.members)[i].as<Str>();
    Ref<Descriptor> member = TRY(Descriptor::make(t, *t.types.member_descriptor, type, name));
    member->offset = type.first_member_offset + static_cast<int32_t>(8 * i);
    TRY(type.attributes->set_default(t, name, *member));
  }
  for (const Accessor* accessor :
       {fields.dict ? &kDictAccessor : nullptr, fields.weak_list ? &kWeakReferenceAccessor : nullptr}) {
    if (accessor == nullptr) continue;
    Str& name = t.name(Literal::from_table(accessor->name));
    Ref<Descriptor> descriptor = TRY(Descriptor::make(t, *t.types.accessor_descriptor, type, name));
    descriptor->accessor = accessor;
    TRY(type.attributes->set_default(t, name, *descriptor));
  }
  return {};
}

Result<void> wrap_implicitly(Thread& t, Dict& dict, Literal name, Type& wrapper) {
  Object* function = dict.find(t, name);
  if (function == nullptr || !is<Function>(*function)) return {};
  return dict.set(t, name, TRY(call(t, wrapper, function)));
}

// Moves what belongs to the type itself out of the class body's namespace, and adds what is implied.
Result<void> digest_namespace(Thread& t, Type& type) {
  Dict& dict = *type.attributes;
  Frame* frame = innermost_frame(t);
  if (Object* module = frame != nullptr ? frame->globals().find(t, "__name__") : nullptr)
    TRY(dict.set_default(t, t.name("__module__"), *module));
  if (Ref<> name = TRY(dict.pop(t, t.name("__qualname__")))) {
    if (!is<Str>(*name)) return t.raise(exc::TypeError, "type __qualname__ must be a str, not {}", *name->type);
    type.qualified_name = name.cast<Str>();
  }
  if (Object* doc = dict.find(t, "__doc__"); doc != nullptr && is<Str>(*doc)) TRY(doc->as<Str>().utf8(t));
  TRY(wrap_implicitly(t, dict, "__new__", *t.types.static_method));
  TRY(wrap_implicitly(t, dict, "__init_subclass__", *t.types.class_method));
  TRY(wrap_implicitly(t, dict, "__class_getitem__", *t.types.class_method));
  if (Ref<> cell = TRY(dict.pop(t, t.name("__classcell__")))) {
    if (!is<Cell>(*cell))
      return t.raise(exc::TypeError, "__classcell__ must be a nonlocal cell, not {}", Repr{*cell->type});
    cell->as<Cell>().value = retain(type);
  }
  return {};
}

Result<void> make_ready(Thread& t, Type& type) {
  TRY(assign_mro(t, type));
  Dict& dict = *type.attributes;
  TRY(dict.set_default(t, t.name("__doc__"), *t.singletons.none));
  if (dict.find(t, "__eq__") != nullptr) TRY(dict.set_default(t, t.name("__hash__"), *t.singletons.none));
  constexpr uint32_t kPatternKinds = type_flag::kSequence | type_flag::kMapping;
  for (Object* entry : *type.mro) {
    if (!type.has(kPatternKinds)) type.flags |= entry->as<Type>().flags & kPatternKinds;
  }
  for (Object* base : *type.bases) {
    remove_subclass(base->as<Type>(), type);  // A custom mro() may have assigned to __bases__ already.
    TRY(add_subclass(t, base->as<Type>(), type));
  }
  update_slots(t, type);
  type.flags |= type_flag::kReady;
  return {};
}

Result<void> announce_names(Thread& t, Type& type) {
  Ref<Dict> attributes = TRY(Dict::copy(t, *type.attributes));
  for (Size position = 0; DictEntry* entry = attributes->next(position);) {
    Ref<> hook = TRY(find_special(t, *entry->value, "__set_name__"));
    if (!hook || call(t, *hook, type, entry->key).or_null()) continue;
    Ref<Exception> cause = t.take_error();
    (void)t.raise(exc::RuntimeError, "Error calling __set_name__ on '{}' instance {} in '{}'", *entry->value->type,
                  Repr{*entry->key}, type);
    return t.chain_cause(std::move(cause));
  }
  return {};
}

Result<void> check_class_arguments(Thread& t, const Args& args) {
  if (args.count != 3)
    return t.raise(exc::TypeError, "type.__new__() takes exactly 3 arguments ({} given)", args.count);
  constexpr Kind kKinds[] = {Kind::Str, Kind::Tuple, Kind::Dict};
  for (int i = 0; i < 3; ++i) {
    if (args[i].type->kind == kKinds[i]) continue;
    return t.raise(exc::TypeError, "type.__new__() argument {} must be {}, not {}", i + 1, kind_name(kKinds[i]),
                   t.is_none(args[i]) ? "None" : args[i].type->name());
  }
  for (Object* base : args[1].as<Tuple>()) {
    if (!is<Type>(*base) && TRY(find_attribute(t, *base, "__mro_entries__"))) {
      return t.raise(exc::TypeError, "type() doesn't support MRO entry resolution; use types.new_class()");
    }
  }
  return {};
}

}  // namespace

Result<void> check_type_name(Thread& t, Str& name) {
  if (TRY(name.utf8(t)).find('\0') != std::string_view::npos)
    return t.raise(exc::ValueError, "type name must not contain null characters");
  return {};
}

Result<Ref<>> construct_class(Thread& t, Type& given_metatype, const Args& args) {
  TRY(check_class_arguments(t, args));
  Str& name = args[0].as<Str>();
  Type& metatype = *TRY(most_derived_metaclass(t, given_metatype, args[1].as<Tuple>()));
  if (&metatype != &given_metatype && metatype.slots.construct != construct_class)
    return metatype.slots.construct(t, metatype, args);
  Ref<Tuple> bases = args[1].as<Tuple>().size != 0 ? retain(args[1].as<Tuple>()) : TRY(tuple_of(t, t.types.object));
  Ref<Type> base = retain(TRY(layout_base(t, *bases)));
  TRY(check_type_name(t, name));
  Ref<Dict> dict = TRY(Dict::make(t));
  TRY(dict->merge(t, args[2]));
  NewFields fields = TRY(plan_fields(t, name, *base, *bases, *dict));

  Ref<Type> type = TRY(allocate<Type>(t, metatype));
  type->name_object = retain(name);
  type->qualified_name = retain(name);
  type->base = std::move(base);
  type->bases = std::move(bases);
  type->attributes = std::move(dict);
  TRY(lay_out(t, *type, fields));
  TRY(digest_namespace(t, *type));
  TRY(add_descriptors(t, *type, fields));
  TRY(make_ready(t, *type));
  TRY(announce_names(t, *type));
  Ref<> hook = TRY(get_attribute(t, *TRY(call(t, *t.types.super, type, type)), "__init_subclass__"));
  TRY(call_with(t, *hook, {args.values + 3, 0, args.keywords}));
  return type;
}

}  // namespace imugi
