// From bare objects to an interpreter that can import and print.
#include <fcntl.h>

#include <cstdio>

#include "bind/bind.h"
#include "jit/jit.h"
#include "modules/registry.h"
#include "modules/signal.h"
#include "object/characters.h"
#include "object/code.h"
#include "runtime/damaged_caches.h"
#include "runtime/phases.h"
#include "types/code/marshal.h"
#include "types/codecs/codecs.h"
#include "types/settings.h"

namespace imugi {

namespace {

Result<Ref<Module>> register_module(Thread& t, Ref<Module> module) {
  TRY(t.interpreter.modules->set(t, *module->dict->find(t, "__name__"), retain(module)));
  return module;
}

Result<Ref<Module>> add_native_module(Thread& t, std::string_view name) {
  return register_module(t, TRY(Module::make_native(t, *find_native_module(name))));
}

void write_early(Thread&, Str& text) { std::fputs(lenient_utf8(text).c_str(), stderr); }
constexpr Method kEarlyStreamFunctions[] = {function<write_early>("write(text, /)")};

// With -v, importlib reports to sys.stderr before _io has been imported.
Result<void> install_early_stderr(Thread& t, Module& sys) {
  Ref<Module> stream = TRY(Module::make(t, t.name("stderr")));
  TRY(stream->add_functions(t, kEarlyStreamFunctions));
  return sys.add(t, "stderr", stream);
}

Result<void> add_core_modules(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  interpreter.modules = TRY(Dict::make(t));
  Ref<Module> sys = TRY(add_native_module(t, "sys"));
  interpreter.sys = retain(sys->dict);
  if (interpreter.config.verbose > 0) TRY(install_early_stderr(t, *sys));
  interpreter.builtins = retain(TRY(add_native_module(t, "builtins"))->dict);
  interpreter.builtin_import = retain(interpreter.builtins->find(t, "__import__"));
  interpreter.builtin_len = retain(interpreter.builtins->find(t, "len")).release();
  interpreter.builtin_isinstance = retain(interpreter.builtins->find(t, "isinstance")).release();
  interpreter.list_append = retain(t.types.list->lookup(t, "append")).release();
  return {};
}

Result<void> install_importlib(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  Ref<> sys = retain(interpreter.modules->find(t, "sys"));
  Ref<Module> importlib = TRY(register_module(t, TRY(Module::make(t, t.name("_frozen_importlib")))));
  TRY(importlib->add(t, "__builtins__", interpreter.builtins));
  TRY(importlib->add(t, "__origname__", "importlib._bootstrap"));
  Ref<> code = TRY(unmarshal(t, interpreter.hooks.frozen_module("_frozen_importlib")));
  TRY(run_code(t, code->as<Code>(), *importlib->dict, *importlib->dict));
  interpreter.importlib = retain(importlib);
  TRY(call_method(t, *importlib, "_install", sys, TRY(add_native_module(t, "_imp"))));
  TRY(call_method(t, *importlib, "_install_external_importers"));
  return tolerate_damaged_caches(t);
}

// Straight from the library: a search of sys.path would meet the zip file again.
Result<Ref<>> load_zipimport(Thread& t) {
  if (t.interpreter.modules->find(t, "zipimport") != nullptr) return import_module(t, "zipimport");
  Ref<> finder = TRY(import_attribute(t, "_frozen_importlib_external", "PathFinder"));
  Ref<Tuple> library = TRY(tuple_of(t, TRY(decode_file_name(t, t.interpreter.config.library_directory))));
  Ref<> spec = TRY(call_method(t, *finder, "find_spec", "zipimport", library));
  if (t.is_none(*spec)) return t.raise(exc::ImportError, "the standard library has no zipimport");
  return call_method(t, *t.interpreter.importlib, "_load", spec);
}

// zipimport is loaded only when a place on sys.path turns out to be a file.
Result<Ref<>> zip_path_hook(Thread& t, Object& path) {
  Ref<> external = TRY(import_module(t, "_frozen_importlib_external"));
  for (Ref<> place = retain(path); is<Str>(*place) && place->as<Str>().size != 0;) {
    if (TRY(is_true(t, *TRY(call_method(t, *external, "_path_isfile", place))))) {
      return call(t, *TRY(get_attribute(t, *TRY(load_zipimport(t)), "zipimporter")), path);
    }
    if (TRY(is_true(t, *TRY(call_method(t, *external, "_path_isdir", place))))) break;
    place = TRY(get_item_at(t, *TRY(call_method(t, *external, "_path_split", place)), 0));
  }
  return t.raise(exc::ImportError, "not a Zip file");
}

constexpr Method kZipPathHook = function<zip_path_hook>("zipimporter(path, /)");

Result<Ref<>> open_standard_stream(Thread& t, Object& io, int descriptor, const char* name) {
  if (fcntl(descriptor, F_GETFD) < 0) return t.none();
  const Config& config = t.interpreter.config;
  bool is_output = descriptor != 0;
  bool is_raw = is_output && config.unbuffered;
  Ref<> buffer = TRY(call_method(t, io, "open", descriptor, is_output ? "wb" : "rb", is_raw ? 0 : -1, nullptr, nullptr,
                                 nullptr, false));
  Ref<> raw = is_raw ? retain(buffer) : TRY(get_attribute(t, *buffer, "raw"));
  TRY(set_attribute(t, *raw, "name", TRY(Str::make(t, name)).get()));
  bool by_line = !config.unbuffered && (descriptor == 2 || TRY(is_true(t, *TRY(call_method(t, *raw, "isatty")))));
  Ref<> encoding = retain(t.name("utf-8"));
  if (!config.stream_encoding.empty()) {
    Ref<> name = TRY(decode_file_name(t, config.stream_encoding));
    encoding = TRY(get_attribute(t, *TRY(call(t, *TRY(import_attribute(t, "_codecs", "lookup")), name)), "name"));
  }
  std::string_view errors = descriptor == 2                ? "backslashreplace"
                            : config.stream_errors.empty() ? std::string_view("strict")
                                                           : config.stream_errors;
  Ref<> stream = TRY(call_method(t, io, "TextIOWrapper", buffer, encoding, errors, "\n", by_line, config.unbuffered));
  TRY(set_attribute(t, *stream, "mode", TRY(Str::make(t, is_output ? "w" : "r")).get()));
  return stream;
}

Result<void> install_streams(Thread& t) {
  Ref<> io = TRY(import_module(t, "_io"));
  TRY(t.interpreter.builtins->set(t, "open", TRY(get_attribute(t, *io, "open"))));
  struct Stream {
    Literal attribute, original;
    const char* name;
  };
  static constexpr Stream kStreams[] = {
      {"stdin", "__stdin__", "<stdin>"}, {"stdout", "__stdout__", "<stdout>"}, {"stderr", "__stderr__", "<stderr>"}};
  for (int descriptor = 0; descriptor < 3; ++descriptor) {
    Ref<> stream = TRY(open_standard_stream(t, *io, descriptor, kStreams[descriptor].name));
    TRY(t.interpreter.sys->set(t, kStreams[descriptor].original, retain(stream)));
    TRY(t.interpreter.sys->set(t, kStreams[descriptor].attribute, std::move(stream)));
  }
  return {};
}

Result<void> add_main_module(Thread& t) {
  Ref<Module> main = TRY(register_module(t, TRY(Module::make(t, t.name("__main__")))));
  TRY(main->add(t, "__annotations__", Dict::make(t)));
  return main->add(t, "__builtins__", import_module(t, "builtins"));
}

Result<void> give_main_its_loader(Thread& t) {
  Object* main = t.interpreter.modules->find(t, "__main__");
  if (main == nullptr) return {};
  return set_attribute(t, *main, "__loader__",
                       TRY(get_attribute(t, *t.interpreter.importlib, "BuiltinImporter")).get());
}

Result<void> install_import_system(Thread& t, List& path_hooks) {
  TRY(install_importlib(t));
  TRY(path_hooks.insert(t, 0, TRY(NativeFunction::make(t, kZipPathHook, nullptr))));
  return give_main_its_loader(t);
}

}  // namespace

Result<void> load_import_system(Thread& t) {
  Interpreter& interpreter = t.interpreter;
  if (interpreter.importlib) return {};
  Ref<> finders = retain(sys_attribute(t, "meta_path")), path_hooks = retain(sys_attribute(t, "path_hooks"));
  if (interpreter.finalizing || !finders || !is<List>(*finders) || !path_hooks || !is<List>(*path_hooks))
    return t.raise(exc::ImportError, "Python is shutting down");
  Size own_finders = finders->as<List>().size;
  if (!install_import_system(t, path_hooks->as<List>()).failed()) return {};
  Ref<Exception> error = t.take_error();
  interpreter.importlib = nullptr;
  while (finders->as<List>().size > own_finders) finders->as<List>().take(own_finders);
  path_hooks->as<List>().clear();
  interpreter.modules->pop(t, t.name("_frozen_importlib_external")).or_null();
  return t.restore_error(std::move(error));
}

Result<void> start_up_bare(Thread& t) {
  TRY(start_jit(t));
  TRY(add_core_modules(t));
  Ref<Module> io = TRY(add_native_module(t, "_io"));
  TRY(t.interpreter.builtins->set(t, "open", retain(io->dict->find(t, "open"))));
  return add_main_module(t);
}

Result<void> start_up(Thread& t) {
  TRY(start_jit(t));
  TRY(add_core_modules(t));
  TRY(load_import_system(t));
  TRY(install_default_signal_handlers(t));
  TRY(install_streams(t));
  TRY(add_main_module(t));
  TRY(give_main_its_loader(t));
  if (t.interpreter.config.import_site) TRY(import_module(t, "site"));
  if (!t.interpreter.config.warning_options.empty()) TRY(import_module(t, "warnings"));
  t.collector.is_under_stress =
      extra_setting(t.interpreter.config, "collect_always", "IMUGI_COLLECT_ALWAYS").has_value();
  t.collector.reschedule();
  t.schedule_poll();
  return {};
}

}  // namespace imugi
