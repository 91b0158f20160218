// _warnings: filters and shows warnings. Once `warnings` is imported, that module's settings and display take over.
#include "modules/warnings.h"

#include "bind/bind.h"
#include "object/characters.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "types/code/compile.h"
#include "types/exceptions/display.h"
#include "types/exceptions/exceptions.h"

namespace imugi {
namespace {

struct WarningSettings {
  Ref<> filters, once_registry, default_action;
  int64_t version = 0;  // A registry from before the filters changed is stale.
};

struct Warning {
  Ref<> message, category, filename, line, module, registry, source_line, source;
};

Result<WarningSettings*> warning_settings(Thread& t) {
  auto& settings = t.state<WarningSettings>();
  if (settings.filters) return &settings;
  Ref<List> filters = TRY(List::make(t));
  TRY(filters->append(t, TRY(tuple_of(t, "default", nullptr, t.type(exc::DeprecationWarning), "__main__", 0))));
  for (exc category :
       {exc::DeprecationWarning, exc::PendingDeprecationWarning, exc::ImportWarning, exc::ResourceWarning}) {
    TRY(filters->append(t, TRY(tuple_of(t, "ignore", nullptr, t.type(category), nullptr, 0))));
  }
  settings.once_registry = TRY(Dict::make(t));
  settings.default_action = retain(t.name("default"));
  settings.filters = std::move(filters);
  return &settings;
}

// Null unless `warnings` has been imported and has it.
Maybe library_attribute(Thread& t, Literal name) {
  Ref<> module = retain(t.interpreter.modules ? t.interpreter.modules->find(t, "warnings") : nullptr);
  return module ? find_attribute(t, *module, name) : nullptr;
}

template <class T>
Result<Ref<T>> current_setting(Thread& t, Ref<>& stored, Literal name, exc error, const char* complaint) {
  Ref<> value = TRY(library_attribute(t, name));
  if (value && !is<T>(*value)) return t.raise(error, complaint, *value->type);
  if (value) stored = std::move(value);
  return retain(stored->as<T>());
}

Result<bool> filter_matches(Thread& t, Object& pattern, Object& text) {
  if (t.is_none(pattern)) return true;
  if (is_exact<Str>(pattern)) return same_or_equal(t, pattern, text);
  return is_true(t, *TRY(call_method(t, pattern, "match", text)));
}

Result<Ref<Str>> choose_action(Thread& t, WarningSettings& settings, const Warning& warning, Object& text) {
  Ref<List> filters =
      TRY(current_setting<List>(t, settings.filters, "filters", exc::ValueError, "_warnings.filters must be a list"));
  for (Size i = 0; i < filters->size; ++i) {
    Ref<Tuple> item = retain(cast_if<Tuple>((*filters)[i]));
    if (!item || item->size != 5) return t.raise(exc::ValueError, "_warnings.filters item {} isn't a 5-tuple", i);
    Tuple& filter = *item;
    if (!is<Str>(filter[0])) return t.raise(exc::TypeError, "action must be a string, not '{}'", *filter[0].type);
    if (!TRY(filter_matches(t, filter[1], text)) || !TRY(filter_matches(t, filter[3], *warning.module))) continue;
    if (!TRY(is_subclass(t, *warning.category, filter[2]))) continue;
    if (TRY(to_size(t, filter[4])) == 0 || TRY(same_or_equal(t, filter[4], *warning.line)))
      return retain(filter[0].as<Str>());
  }
  return current_setting<Str>(t, settings.default_action, "defaultaction", exc::TypeError,
                              "_warnings.defaultaction must be a string, not '{}'");
}

Result<bool> is_in_registry(Thread& t, Dict& registry, Object& key, int64_t version) {
  Object* stamp = registry.find(t, "version");
  if (stamp == nullptr || !is_exact<Int>(*stamp) || stamp->as<Int>().to_int64() != version) {
    registry.clear();
    TRY(registry.set(t, "version", TRY(Int::make(t, version))));
  }
  Ref<> entry = retain(TRY(registry.get(t, key)));
  return entry && TRY(is_true(t, *entry));
}

Result<void> show_natively(Thread& t, const Warning& warning, Object& text) {
  Ref<> name = TRY(get_attribute(t, *warning.category, "__name__"));
  std::string report = lenient_utf8(
      *TRY(Str::format(t, "{}:{}: {}: {}\n", Text{*warning.filename}, Text{*warning.line}, Text{*name}, Text{text})));
  std::optional<std::string> line;
  if (warning.source_line) line = lenient_utf8(*TRY(str(t, *warning.source_line))) + '\n';
  if (!line && is<Str>(*warning.filename))
    line = read_source_line(t, warning.filename->as<Str>(), TRY(to_int32(t, *warning.line)));
  write_to_stderr(t, line ? report + "  " + line->substr(line->find_first_not_of(" \t\f")) : report);
  return {};
}

Result<void> show_warning(Thread& t, const Warning& warning, Object& text) {
  // Only the library can say where `source` was allocated.
  if (warning.source && !t.interpreter.finalizing && !import_module(t, "warnings").or_null() &&
      !t.catch_error(exc::ImportError))
    return Failure{};
  Ref<> show = TRY(library_attribute(t, "_showwarnmsg"));
  if (!show) return show_natively(t, warning, text);
  if (!is_callable(*show)) return t.raise(exc::TypeError, "warnings._showwarnmsg() must be set to a callable");
  Ref<> record_type = TRY(library_attribute(t, "WarningMessage"));
  if (!record_type) return t.raise(exc::RuntimeError, "unable to get warnings.WarningMessage");
  TRY(call(t, *show,
           TRY(call(t, *record_type, warning.message, warning.category, warning.filename, warning.line, nullptr,
                    nullptr, warning.source))));
  return {};
}

Result<void> process_warning(Thread& t, Warning warning) {
  if (t.is_none(*warning.module)) return {};  // The module has been torn down, and the filters may be gone too.
  auto* registry = cast_if<Dict>(*warning.registry);
  if (registry == nullptr && !t.is_none(*warning.registry))
    return t.raise(exc::TypeError, "'registry' must be a dict or None");
  Ref<> text = retain(warning.message);
  if (is_exception_of(t, *text, exc::Warning)) {
    warning.category = retain(text->type);
    text = TRY(str(t, *text));
  } else {
    warning.message = TRY(call(t, *warning.category, text));
  }
  WarningSettings& settings = *TRY(warning_settings(t));
  Ref<Tuple> key = TRY(tuple_of(t, text, warning.category, warning.line));
  if (registry != nullptr && TRY(is_in_registry(t, *registry, *key, settings.version))) return {};

  Ref<Str> action = TRY(choose_action(t, settings, warning, *text));
  if (action->equals("error")) return t.raise(std::move(warning.message));
  if (action->equals("ignore")) return {};
  if (action->equals("always")) return show_warning(t, warning, *text);
  if (registry != nullptr) TRY(registry->set(t, *key, t.boolean(true)));
  if (action->equals("default")) return show_warning(t, warning, *text);
  bool is_once = action->equals("once");
  if (!is_once && !action->equals("module"))
    return t.raise(exc::RuntimeError, "Unrecognized action ({}) in warnings.filters", Repr{*action});
  Ref<Dict> seen = retain(registry);
  if (is_once && !seen)
    seen = TRY(current_setting<Dict>(t, settings.once_registry, "onceregistry", exc::TypeError,
                                     "_warnings.onceregistry must be a dict, not '{}'"));
  key = TRY(tuple_of(t, text, warning.category));
  if (seen && TRY(is_in_registry(t, *seen, *key, settings.version))) return {};
  if (seen) TRY(seen->set(t, *key, t.boolean(true)));
  return show_warning(t, warning, *text);
}

bool is_import_machinery(Frame* frame) {
  std::string filename = frame != nullptr ? lenient_utf8(*frame->code->filename) : "";
  return filename.find("importlib") != filename.npos && filename.find("_bootstrap") != filename.npos;
}

Result<void> warn_at_level(Thread& t, Object& message, Object& given_category, Size stack_level, Object* source) {
  Object& category = is_exception_of(t, message, exc::Warning) ? *message.type
                     : t.is_none(given_category)               ? t.type(exc::UserWarning)
                                                               : given_category;
  if (!is<Type>(category) || !category.as<Type>().is_subtype_of(t.type(exc::Warning))) {
    return t.raise(exc::TypeError, "category must be a Warning subclass, not '{}'", *category.type);
  }
  Frame* frame = current_frame(t);
  for (bool skips_imports = !is_import_machinery(frame); frame != nullptr && stack_level > 1;) {
    frame = visible_caller(*frame);
    if (!skips_imports || !is_import_machinery(frame)) --stack_level;
  }
  Ref<Dict> globals = retain(frame != nullptr ? &frame->globals() : t.interpreter.sys.get());
  if (!globals) return {};
  Object* module = globals->find(t, "__name__");
  Warning warning{
      .message = retain(message),
      .category = retain(category),
      .filename = retain(frame != nullptr ? *frame->code->filename : t.name("sys")),
      .module = retain(module != nullptr && (t.is_none(*module) || is<Str>(*module)) ? *module : t.name("<string>")),
      .source = retain(source != nullptr && !t.is_none(*source) ? source : nullptr)};
  warning.line = TRY(Int::make(t, frame != nullptr ? frame->line() : 1));
  warning.registry = retain(TRY(globals->set_default(t, t.name("__warningregistry__"), *TRY(Dict::make(t)))));
  return process_warning(t, std::move(warning));
}

// The line as the module's loader has it, or null.
Maybe line_from_loader(Thread& t, Dict& globals, int line) {
  Ref<> loader = retain(globals.find(t, "__loader__")), name = retain(globals.find(t, "__name__"));
  Ref<> get_source = loader && name ? TRY(find_attribute(t, *loader, "get_source")) : nullptr;
  Ref<> source = get_source ? TRY(call(t, *get_source, name)) : t.none();
  if (t.is_none(*source)) return nullptr;
  return get_item_at(t, *TRY(call_method(t, *t.types.str, "splitlines", source)), line - 1);
}

Result<void> warn_explicit(Thread& t, Object& message, Object& category, Str& filename, int line, Object* module,
                           Object& registry, Object& globals, Object& source) {
  if (!t.is_none(globals) && !is<Dict>(globals))
    return t.raise(exc::TypeError, "module_globals must be a dict, not '{}'", *globals.type);
  Warning warning{.message = retain(message),
                  .category = retain(category),
                  .filename = retain(filename),
                  .module = retain(module),
                  .registry = retain(registry),
                  .source = retain(t.is_none(source) ? nullptr : &source)};
  warning.line = TRY(Int::make(t, line));
  if (is<Dict>(globals)) warning.source_line = TRY(line_from_loader(t, globals.as<Dict>(), line));
  if (module == nullptr)
    warning.module =
        filename.size == 0 ? retain(t.name("<unknown>")) : TRY(call_method(t, filename, "removesuffix", ".py"));
  return process_warning(t, std::move(warning));
}

void note_filters_changed(Thread& t) { ++t.state<WarningSettings>().version; }

constexpr Method kWarningFunctions[] = {
    function<warn_at_level>("warn(message, category=None, stacklevel=1, source=None)"),
    function<warn_explicit>("warn_explicit(message, category, filename, lineno, module=?, registry=None, "
                            "module_globals=None, source=None)"),
    function<note_filters_changed>("_filters_mutated()"),
};

Result<void> set_up_warnings(Thread& t, Module& module) {
  WarningSettings& settings = *TRY(warning_settings(t));
  TRY(module.add(t, "filters", settings.filters));
  TRY(module.add(t, "_onceregistry", settings.once_registry));
  return module.add(t, "_defaultaction", settings.default_action);
}

}  // namespace

Result<void> issue_warning(Thread& t, Type& category, Object& message, Size stack_level, Object* source) {
  return warn_at_level(t, message, category, stack_level, source);
}

extern constinit const ModuleSpec kWarningsModule = {"_warnings", kWarningFunctions, set_up_warnings};

}  // namespace imugi
