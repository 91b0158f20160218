// BaseException, the exceptions that add a field or two, and the table of them all.
#include "object/interpreter.h"
#include "object/str_builder.h"
#include "object/type_setup.h"
#include "types/exceptions/docs.h"
#include "types/exceptions/parts.h"
#include "types/names.h"
#include "types/sequence.h"

namespace imugi {

Result<void> init_base_exception(Thread& t, Object& self, const Args& args) {
  if (args.keywords != nullptr) return refuse_keywords(t, self.type->name(), args);
  Field<Tuple>& stored = self.as<Exception>().args;
  // Usually __new__ has just stored the very same arguments.
  if (stored && std::equal(stored->begin(), stored->end(), args.values, args.values + args.count)) return {};
  stored = TRY(Tuple::from_items(t, {args.values, static_cast<size_t>(args.count)}));
  return {};
}

Result<Ref<>> base_exception_text(Thread& t, Object& self) {
  Ref<Tuple> args = retain(self.as<Exception>().args);
  if (!args || args->size == 0) return retain(*t.singletons.empty_str);
  return str(t, args->size == 1 ? (*args)[0] : *args);
}

namespace {

Result<Ref<Str>> exception_repr(Thread& t, Exception& self) {
  Ref<Tuple> args = retain(self.args ? *self.args : *t.singletons.empty_tuple);
  std::string_view name = short_type_name(self);
  return args->size == 1 ? Str::format(t, "{}({})", name, Repr{(*args)[0]}) : Str::format(t, "{}{}", name, Repr{*args});
}

Result<Ref<Tuple>> reduce_exception(Thread& t, Exception& self) {
  return self.dict ? tuple_of(t, self.type, self.args, self.dict) : tuple_of(t, self.type, self.args);
}

Result<void> set_exception_state(Thread& t, Exception& self, Object& state) {
  if (t.is_none(state)) return {};
  if (!is<Dict>(state)) return t.raise(exc::TypeError, "state is not a dictionary");
  for (Size position = 0; DictEntry* entry = state.as<Dict>().next(position);) {
    Ref<Str> name = retain(TRY(attribute_name(t, *entry->key)));
    TRY(set_attribute(t, self, *name, retain(entry->value).get()));
  }
  return {};
}

Result<void> set_exception_args(Thread& t, Exception& self, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "args may not be deleted");
  self.args = TRY(Tuple::from_iterable(t, *value));
  return {};
}

Result<void> set_exception_traceback(Thread& t, Exception& self, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "__traceback__ may not be deleted");
  if (!t.is_none(*value) && !is<Traceback>(*value))
    return t.raise(exc::TypeError, "__traceback__ must be a traceback or None");
  self.traceback = retain(cast_if<Traceback>(*value));
  return {};
}

Result<void> set_exception_link(Thread& t, Field<Exception>& link, Object* value, const char* name) {
  if (value == nullptr) return t.raise(exc::TypeError, "__{}__ may not be deleted", name);
  if (!t.is_none(*value) && !is<Exception>(*value))
    return t.raise(exc::TypeError, "exception {} must be None or derive from BaseException", name);
  link = retain(cast_if<Exception>(*value));
  return {};
}

Result<void> set_exception_context(Thread& t, Exception& self, Object* value) {
  return set_exception_link(t, self.context, value, "context");
}

Result<void> set_exception_cause(Thread& t, Exception& self, Object* value) {
  TRY(set_exception_link(t, self.cause, value, "cause"));
  self.suppress_context = true;
  return {};
}

Result<void> set_suppress_context(Thread& t, Exception& self, Object* value) {
  if (value == nullptr) return t.raise(exc::TypeError, "can't delete numeric/char attribute");
  if (value->type != t.types.boolean) return t.raise(exc::TypeError, "attribute value type must be bool");
  self.suppress_context = value == t.singletons.booleans[1];
  return {};
}

Result<Ref<>> with_traceback(Thread& t, Exception& self, Object& traceback) {
  TRY(set_exception_traceback(t, self, &traceback));
  return retain(self);
}

Result<void> add_note(Thread& t, Exception& self, Object& note) {
  if (!is<Str>(note)) return t.raise(exc::TypeError, "note must be a str, not '{}'", *note.type);
  Ref<> notes = TRY(find_attribute(t, self, "__notes__"));
  if (!notes) {
    notes = TRY(List::make(t));
    TRY(set_attribute(t, self, "__notes__", notes.get()));
  }
  if (!is<List>(*notes)) return t.raise(exc::TypeError, "Cannot add note: __notes__ is not a list");
  return notes->as<List>().append(t, retain(note));
}

constexpr Method kBaseExceptionMethods[] = {
    method<reduce_exception>("__reduce__($self, /)"),
    method<set_exception_state>("__setstate__($self, state, /)"),
    method<with_traceback>("with_traceback($self, traceback, /)", "Set __traceback__ and return the exception."),
    method<add_note>("add_note($self, note, /)", "Append a string to __notes__, which tracebacks show."),
};

template <auto Member, auto Set>
constexpr Accessor checked_member(const char* name) {
  return {name, member<Member>(name).get, slot<Set>};
}

constexpr Accessor kBaseExceptionAccessors[] = {
    kDictAccessor,
    checked_member<&Exception::args, set_exception_args>("args"),
    checked_member<&Exception::traceback, set_exception_traceback>("__traceback__"),
    checked_member<&Exception::context, set_exception_context>("__context__"),
    checked_member<&Exception::cause, set_exception_cause>("__cause__"),
    checked_member<&Exception::suppress_context, set_suppress_context>("__suppress_context__"),
};

constexpr TypeSpec kBaseExceptionParts = {
    .layout = layout_of<Exception>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_exception<Exception>;
          s.init = init_base_exception;
          s.repr = slot<exception_repr>;
          s.str = base_exception_text;
        },
    .methods = kBaseExceptionMethods,
    .accessors = kBaseExceptionAccessors,
};

template <class Layout, auto Init, auto ToText = nullptr>
constexpr TypeSpec parts_with_fields(Table<Accessor> accessors) {
  return {.layout = layout_of<Layout>(),
          .slots =
              [](Slots& s) {
                s.init = slot<Init>;
                if constexpr (!std::is_null_pointer_v<decltype(ToText)>) s.str = ToText;
              },
          .accessors = accessors};
}

Result<void> init_stop_iteration(Thread& t, StopIterationException& self, const Args& args) {
  TRY(init_base_exception(t, self, args));
  self.value = args.count > 0 ? retain(args[0]) : t.none();
  return {};
}

Result<void> init_system_exit(Thread& t, SystemExitException& self, const Args& args) {
  TRY(init_base_exception(t, self, args));
  if (args.count > 0) self.fields[self.kCode] = retain(args.count == 1 ? args[0] : *self.args);
  return {};
}

// For the types that take their fields as keyword arguments.
Result<void> init_from_keywords(Thread& t, Exception& self, const Args& args, const char* type_name, Field<>* fields,
                                std::initializer_list<const char*> names) {
  TRY(init_base_exception(t, self, {args.values, args.count}));
  for (size_t i = 0; i < names.size(); ++i) fields[i] = nullptr;
  for (Size i = 0; i < args.keyword_count(); ++i) {
    const auto* name =
        std::find_if(names.begin(), names.end(), [&](const char* known) { return args.keyword_name(i).equals(known); });
    if (name == names.end())
      return t.raise(exc::TypeError, "'{}' is an invalid keyword argument for {}()", args.keyword_name(i), type_name);
    fields[name - names.begin()] = retain(args.keyword_value(i));
  }
  return {};
}

Result<void> init_name_error(Thread& t, NameErrorException& self, const Args& args) {
  return init_from_keywords(t, self, args, "NameError", self.fields, {"name"});
}

Result<void> init_attribute_error(Thread& t, AttributeErrorException& self, const Args& args) {
  return init_from_keywords(t, self, args, "AttributeError", self.fields, {"name", "obj"});
}

Result<void> init_import_error(Thread& t, ImportErrorException& self, const Args& args) {
  TRY(init_from_keywords(t, self, args, "ImportError", &self.fields[self.kName], {"name", "path"}));
  self.fields[self.kMessage] = retain(args.count == 1 ? &args[0] : nullptr);
  return {};
}

Result<Ref<>> import_error_text(Thread& t, ImportErrorException& self) {
  Field<>& message = self.fields[self.kMessage];
  return message && is_exact<Str>(*message) ? retain(message) : base_exception_text(t, self);
}

Result<Ref<Tuple>> reduce_import_error(Thread& t, ImportErrorException& self) {
  Field<>&name = self.fields[self.kName], &path = self.fields[self.kPath];
  if (!name && !path) return reduce_exception(t, self);
  Ref<Dict> state = TRY(self.dict ? Dict::copy(t, *self.dict) : Dict::make(t));
  if (name) TRY(state->set(t, "name", retain(name)));
  if (path) TRY(state->set(t, "path", retain(path)));
  return tuple_of(t, self.type, self.args, state);
}

// The key alone could be an empty string, so it is shown by its repr.
Result<Ref<>> key_error_text(Thread& t, Exception& self) {
  if (!self.args || self.args->size != 1) return base_exception_text(t, self);
  return repr(t, *retain((*self.args)[0]));
}

void fill_key_error_slots(Slots& s) {
  s.init = init_base_exception;
  s.str = slot<key_error_text>;
}

constexpr Accessor kStopIterationAccessors[] = {writable_member<&StopIterationException::value>("value")};
constexpr Accessor kSystemExitAccessors[] = {exception_field<0>("code")};
constexpr Accessor kNameErrorAccessors[] = {exception_field<0>("name")};
constexpr Accessor kAttributeErrorAccessors[] = {exception_field<0>("name"), exception_field<1>("obj")};
constexpr Accessor kImportErrorAccessors[] = {exception_field<0>("msg"), exception_field<1>("name"),
                                              exception_field<2>("path")};
constexpr Method kImportErrorMethods[] = {method<reduce_import_error>("__reduce__($self, /)")};

constexpr TypeSpec kImportErrorParts = {
    .layout = layout_of<ImportErrorException>(),
    .slots =
        [](Slots& s) {
          s.init = slot<init_import_error>;
          s.str = slot<import_error_text>;
        },
    .methods = kImportErrorMethods,
    .accessors = kImportErrorAccessors,
};

constexpr TypeSpec parts_of(exc id, const TypeSpec& otherwise) {
  switch (id) {
    case exc::BaseException: return kBaseExceptionParts;
    case exc::StopIteration:
      return parts_with_fields<StopIterationException, init_stop_iteration>(kStopIterationAccessors);
    case exc::SystemExit: return parts_with_fields<SystemExitException, init_system_exit>(kSystemExitAccessors);
    case exc::NameError:
      return parts_with_fields<NameErrorException, init_name_error, base_exception_text>(kNameErrorAccessors);
    case exc::AttributeError:
      return parts_with_fields<AttributeErrorException, init_attribute_error, base_exception_text>(
          kAttributeErrorAccessors);
    case exc::ImportError: return kImportErrorParts;
    case exc::KeyError: return {.slots = fill_key_error_slots};
    case exc::OSError: return kOSErrorParts;
    case exc::SyntaxError: return kSyntaxErrorParts;
    case exc::BaseExceptionGroup: return kExceptionGroupParts;
    case exc::UnicodeEncodeError: return unicode_error_parts<UnicodeAction::Encode>();
    case exc::UnicodeDecodeError: return unicode_error_parts<UnicodeAction::Decode>();
    case exc::UnicodeTranslateError: return unicode_error_parts<UnicodeAction::Translate>();
    default: return otherwise;
  }
}

// An exception that adds nothing still has an __init__ in its own dict, and a __new__ too if it has no fields. So in
// `class E(ValueError, Other)` they hide those of Other, even though Other comes before Exception in the MRO.
template <exc kBase>
void repeat_base_slots(Slots& s) {
  s.init = own_slots(exception_spec(kBase)).init;
  if (s.init == init_base_exception) s.construct = construct_exception<Exception>;
}

template <exc kBase>
constexpr TypeSpec describe_exception(exc id, const char* name, const TypeSpec* base) {
  TypeSpec spec = parts_of(id, {.slots = repeat_base_slots<kBase>});
  spec.name = name;
  spec.doc = exception_doc(id);
  spec.base = id == exc::BaseException ? nullptr : base;
  spec.flags = type_flag::kBaseType;
  return spec;
}

#define IMUGI_DESCRIBE(name, base) \
  describe_exception<exc::base>(exc::name, #name, &kExceptionSpecs[static_cast<size_t>(exc::base)]),
constexpr TypeSpec kExceptionSpecs[static_cast<size_t>(exc::kCount)] = {IMUGI_EXCEPTIONS(IMUGI_DESCRIBE)};
#undef IMUGI_DESCRIBE

}  // namespace

const TypeSpec& exception_spec(exc id) { return kExceptionSpecs[static_cast<size_t>(id)]; }

void add_error_name(Thread& t, Str& name, Object* object) {
  if (t.error_is(exc::NameError)) {
    Field<>& known = t.error()->as<NameErrorException>().fields[NameErrorException::kName];
    if (!known) known = retain(name);
  } else if (t.error_is(exc::AttributeError)) {
    auto& error = t.error()->as<AttributeErrorException>();
    if (error.fields[error.kName] || error.fields[error.kObject]) return;
    error.fields[error.kName] = retain(name);
    error.fields[error.kObject] = retain(object);
  }
}

Failure raise_import_error(Thread& t, exc id, Str& message, Object* name, Object* path) {
  Ref<ImportErrorException> error = TRY(call(t, t.type(id), message)).cast<ImportErrorException>();
  error->fields[error->kName] = t.or_none(name);
  error->fields[error->kPath] = t.or_none(path);
  return t.raise(std::move(error));
}

}  // namespace imugi
