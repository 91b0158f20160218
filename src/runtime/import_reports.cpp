#include "runtime/import_reports.h"

#include <fmt/core.h>

#include "modules/system.h"
#include "object/characters.h"
#include "object/exception.h"
#include "types/settings.h"

namespace imugi {
namespace {

// For -X importtime.
struct ImportClock {
  std::optional<bool> is_on;
  int depth = 0;
  Nanoseconds in_children = 0;
};

// The names that CPython gives to extension modules.
constexpr const char* kExtensionSuffixes[] = {".cpython-311-x86_64-linux-gnu.so", ".cpython-311-aarch64-linux-gnu.so",
                                              ".abi3.so", ".so"};

// The file, or null. It looks in the listings that the failed search has just left in the folders' finders.
Maybe find_extension(Thread& t, Str& name) {
  Ref<Tuple> parts = TRY(call_method(t, name, "rpartition", ".")).cast<Tuple>();
  Ref<> package = retain(t.interpreter.modules->find(t, (*parts)[0].as<Str>()));
  Ref<> path = package ? TRY(find_attribute(t, *package, "__path__")) : retain(sys_attribute(t, "path"));
  Ref<> finders = retain(sys_attribute(t, "path_importer_cache"));
  if (!path || !finders) return nullptr;
  Ref<Tuple> folders = TRY(Tuple::from_iterable(t, *path));
  Ref<> here = TRY(call(t, *TRY(import_attribute(t, "posix", "getcwd"))));
  for (const char* suffix : kExtensionSuffixes) {
    Ref<Str> file = TRY(Str::format(t, "{}{}", (*parts)[2].as<Str>(), suffix));
    for (Object* entry : *folders) {
      if (!is<Str>(*entry) || !is<Str>(*here)) continue;
      Str& folder = (entry->as<Str>().size != 0 ? *entry : *here).as<Str>();
      Ref<> finder = TRY(find_item(t, *finders, folder));
      Ref<> listing = finder ? TRY(find_attribute(t, *finder, "_path_cache")) : nullptr;
      if (listing && TRY(contains(t, *listing, *file))) return Str::format(t, "{}/{}", folder, *file);
    }
  }
  return nullptr;
}

Result<Ref<>> load_or_explain(Thread& t, Str& name) {
  auto module = call_method(t, *t.interpreter.importlib, "_find_and_load", name, t.interpreter.builtin_import);
  if (!module.failed() || !t.error_is(exc::ModuleNotFoundError) || name.type != t.types.str) return module;
  Ref<Exception> error = t.take_error();
  Ref<> missing = get_attribute(t, *error, "name").or_null();
  Ref<> file =
      missing && is<Str>(*missing) && missing->as<Str>().equals(name) && t.interpreter.modules->find(t, name) == nullptr
          ? find_extension(t, name).or_null()
          : nullptr;
  if (t.has_error() && !t.catch_error(exc::Exception)) return Failure{};
  if (!file) return t.restore_error(std::move(error));
  Ref<> refusal = TRY(call(t, t.type(exc::ImportError),
                           TRY(Str::format(t, "{} is a compiled extension module, which Imugi cannot load ({})",
                                           Repr{name}, file->as<Str>()))));
  TRY(set_attribute(t, *refusal, "name", &name));
  TRY(set_attribute(t, *refusal, "path", file.get()));
  return t.raise(std::move(refusal));
}

}  // namespace

Result<Ref<>> load_with_reports(Thread& t, Str& name) {
  ImportClock& clock = t.state<ImportClock>();
  if (!clock.is_on) {
    clock.is_on = extra_setting(t.interpreter.config, "importtime", "PYTHONPROFILEIMPORTTIME").has_value();
    if (*clock.is_on) fmt::print(stderr, "import time: self [us] | cumulative | imported package\n");
  }
  if (!*clock.is_on) return load_or_explain(t, name);
  Nanoseconds start = read_clock(), in_siblings = std::exchange(clock.in_children, 0);
  ++clock.depth;
  auto module = load_or_explain(t, name);
  Nanoseconds whole = read_clock() - start;
  fmt::print(stderr, "import time: {:9} | {:10} | {}{}\n", (whole - clock.in_children) / 1000, whole / 1000,
             std::string(2 * static_cast<size_t>(--clock.depth), ' '), lenient_utf8(name));
  clock.in_children = in_siblings + whole;
  return module;
}

}  // namespace imugi
