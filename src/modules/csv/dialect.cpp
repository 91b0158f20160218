// _csv: dialects, their registry, and the assembly of the module.
#include "modules/csv/dialect.h"

#include <algorithm>

namespace imugi {
namespace csv {
namespace {

Result<Ref<>> find_dialect(Thread& t, Object& name) {
  Object* found = TRY(t.state<State>().dialects->get(t, name));
  if (found == nullptr) return fail(t, "unknown dialect");
  return retain(*found);
}

Result<char32_t> dialect_character(Thread& t, const char* name, Object& value, bool may_be_none) {
  if (may_be_none && t.is_none(value)) return kUnset;
  if (!is<Str>(value)) {
    return t.raise(exc::TypeError, "\"{}\" must be string{}, not {}", name, may_be_none ? " or None" : "", *value.type);
  }
  if (value.as<Str>().size != 1) return t.raise(exc::TypeError, "\"{}\" must be a 1-character string", name);
  return value.as<Str>()[0];
}

Result<Ref<>> make_dialect(Thread& t, Type& type, Object* given, Object* delimiter, Object* double_quote,
                           Object* escape, Object* terminator, Object* quote, Object* quoting, Object* skip_space,
                           Object* strict) {
  Ref<> base = given != nullptr && is<Str>(*given) ? TRY(find_dialect(t, *given)) : retain(given);
  Object* overrides[] = {delimiter, double_quote, escape, terminator, quote, quoting, skip_space, strict};
  if (base && is<Dialect>(*base) && std::count(overrides, std::end(overrides), nullptr) == std::ssize(overrides))
    return base;
  auto setting = [&](Object* value, Literal name) -> Maybe {
    if (value != nullptr || !base) return retain(value);
    return find_attribute(t, *base, name);
  };

  // A subclass's __del__ can keep an instance that was refused, so it has to be usable at every step.
  auto self = TRY(allocate<Dialect>(t, type));
  self->line_terminator = retain(t.name("\r\n"));
  if (Ref<> value = TRY(setting(delimiter, "delimiter")))
    self->delimiter = TRY(dialect_character(t, "delimiter", *value, false));
  if (Ref<> value = TRY(setting(double_quote, "doublequote"))) self->double_quote = TRY(is_true(t, *value));
  if (Ref<> value = TRY(setting(escape, "escapechar")))
    self->escape = TRY(dialect_character(t, "escapechar", *value, true));
  if (Ref<> value = TRY(setting(terminator, "lineterminator"))) {
    if (t.is_none(*value)) return t.raise(exc::TypeError, "lineterminator must be set");
    if (!is<Str>(*value)) return t.raise(exc::TypeError, "\"lineterminator\" must be a string");
    self->line_terminator = TRY(Str::copy_as(t, *t.types.str, value->as<Str>()));
  }
  if (Ref<> value = TRY(setting(quote, "quotechar")))
    self->quote = TRY(dialect_character(t, "quotechar", *value, true));
  if (self->quote == kUnset) self->quoting = kQuoteNone;
  int chosen_quoting = self->quoting;
  if (Ref<> value = TRY(setting(quoting, "quoting"))) {
    if (!is<Int>(*value) || value->type == t.types.boolean)
      return t.raise(exc::TypeError, "\"quoting\" must be an integer");
    chosen_quoting = TRY(to_int32(t, *value));
  }
  if (Ref<> value = TRY(setting(skip_space, "skipinitialspace"))) self->skip_initial_space = TRY(is_true(t, *value));
  if (Ref<> value = TRY(setting(strict, "strict"))) self->strict = TRY(is_true(t, *value));
  if (chosen_quoting < kQuoteMinimal || chosen_quoting > kQuoteNone)
    return t.raise(exc::TypeError, "bad \"quoting\" value");
  if (self->quote == kUnset && chosen_quoting != kQuoteNone) {
    return t.raise(exc::TypeError, "quotechar must be set if quoting enabled");
  }
  self->quoting = chosen_quoting;
  return self;
}

template <char32_t Dialect::*Member>
Result<Ref<>> show_character(Thread& t, Dialect& self) {
  if (self.*Member == kUnset) return t.none();
  return Str::from_character(t, self.*Member);
}

Result<void> refuse_pickling(Thread& t, Dialect& self, Rest) {
  return t.raise(exc::TypeError, "cannot pickle '{}' instances", *self.type->name_object);
}

constexpr Method kDialectMethods[] = {
    method<refuse_pickling>("__reduce__($self, /, *args)"),
    method<refuse_pickling>("__reduce_ex__($self, /, *args)"),
};
constexpr Accessor kDialectAccessors[] = {
    getter<show_character<&Dialect::delimiter>>("delimiter"),
    getter<show_character<&Dialect::quote>>("quotechar"),
    getter<show_character<&Dialect::escape>>("escapechar"),
    member<&Dialect::line_terminator>("lineterminator"),
    member<&Dialect::quoting>("quoting"),
    member<&Dialect::double_quote>("doublequote"),
    member<&Dialect::skip_initial_space>("skipinitialspace"),
    member<&Dialect::strict>("strict"),
};

Result<void> register_dialect(Thread& t, const Args& args) {
  if (args.count > 0 && !is<Str>(*args.values[0])) return t.raise(exc::TypeError, "dialect name must be a string");
  Ref<Dialect> dialect = TRY(Dialect::from_call(t, "register_dialect", args));
  return t.state<State>().dialects->set(t, *args.values[0], std::move(dialect));
}

Result<void> unregister_dialect(Thread& t, Object& name) {
  if (!TRY(t.state<State>().dialects->pop(t, name))) return fail(t, "unknown dialect");
  return {};
}

Result<Ref<List>> list_dialects(Thread& t) { return mapping_keys(t, *t.state<State>().dialects); }

Result<int64_t> field_size_limit(Thread& t, Object* limit) {
  int64_t& current = t.state<State>().field_limit;
  if (limit == nullptr) return current;
  if (!is<Int>(*limit) || limit->type == t.types.boolean) return t.raise(exc::TypeError, "limit must be an integer");
  return std::exchange(current, TRY(to_int64(t, *limit)));
}

constexpr Method kCsvFunctions[] = {
    function<make_reader>("reader(iterable, /, dialect='excel', **fmtparams)"),
    function<make_writer>("writer(fileobj, /, dialect='excel', **fmtparams)"),
    function<register_dialect>("register_dialect(name, /, dialect='excel', **fmtparams)"),
    function<unregister_dialect>("unregister_dialect($module, /, name)"),
    function<find_dialect>("get_dialect($module, /, name)"),
    function<list_dialects>("list_dialects($module, /)"),
    function<field_size_limit>("field_size_limit($module, /, new_limit=?)"),
};

constexpr Module::IntConstant kCsvConstants[] = {{"QUOTE_MINIMAL", kQuoteMinimal},
                                                 {"QUOTE_ALL", kQuoteAll},
                                                 {"QUOTE_NONNUMERIC", kQuoteNonNumeric},
                                                 {"QUOTE_NONE", kQuoteNone}};

Result<void> set_up_csv(Thread& t, Module& module) {
  State& state = t.state<State>();
  state.error = TRY(module.add_exception(t, "_csv.Error", t.type(exc::Exception)));
  if (!state.dialects) state.dialects = TRY(Dict::make(t));
  TRY(module.add(t, "_dialects", state.dialects));
  TRY(module.add(t, "__version__", "1.0"));
  TRY(module.add(t, "Reader", t.type(kReaderSpec)));
  TRY(module.add(t, "Writer", t.type(kWriterSpec)));
  TRY(module.add_constants(t, kCsvConstants));
  return module.add_types(t, {&Dialect::spec});
}

}  // namespace

Result<Ref<Dialect>> Dialect::from_call(Thread& t, const char* function, const Args& args) {
  TRY(check_argument_count(t, function, args.count, 1, 2));
  return TRY(call_with(t, t.type(spec), {args.values + 1, args.count - 1, args.keywords})).cast<Dialect>();
}

constinit const TypeSpec Dialect::spec = {
    .name = "_csv.Dialect",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Dialect>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_dialect,
                                    "Dialect(dialect=?, delimiter=?, doublequote=?, escapechar=?, "
                                    "lineterminator=?, quotechar=?, quoting=?, skipinitialspace=?, strict=?)">;
        },
    .methods = kDialectMethods,
    .accessors = kDialectAccessors,
};

}  // namespace csv

extern constinit const ModuleSpec kCsvModule = {"_csv", csv::kCsvFunctions, csv::set_up_csv,
                                                "Reads and writes comma-separated values."};

}  // namespace imugi
