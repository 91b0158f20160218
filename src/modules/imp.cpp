// _imp: what importlib needs from the interpreter.
#include <sched.h>

#include "base/hash.h"
#include "bind/bind.h"
#include "modules/imp.h"
#include "modules/registry.h"
#include "modules/sandbox/sandbox.h"
#include "object/code.h"
#include "object/interpreter.h"
#include "types/code/marshal.h"

namespace imugi {

namespace {

// The GIL guards this. It is held for a few lines of importlib at a time, so a waiter just lets others run.
struct ImportLock {
  Thread* owner = nullptr;
  Size depth = 0;
};

Result<void> acquire_import_lock(Thread& t) {
  while (t.state<ImportLock>().owner != nullptr && t.state<ImportLock>().owner != &t) {
    TRY(t.check_signals());
    Unlocked unlocked(t);
    sched_yield();
  }
  t.state<ImportLock>().owner = &t;
  ++t.state<ImportLock>().depth;
  return {};
}

Result<void> release_import_lock(Thread& t) {
  auto& lock = t.state<ImportLock>();
  if (lock.owner != &t) return t.raise(exc::RuntimeError, "not holding the import lock");
  if (--lock.depth == 0) lock.owner = nullptr;
  return {};
}

bool is_import_lock_held(Thread& t) { return t.state<ImportLock>().owner != nullptr; }

std::string_view ascii_or_empty(Str& name) { return name.is_ascii ? name.ascii() : std::string_view(); }

int is_builtin(Thread&, Str& name) {
  return name.equals("sys") || name.equals("builtins")         ? -1
         : find_native_module(ascii_or_empty(name)) != nullptr ? 1
                                                               : 0;
}

Result<Ref<>> create_builtin(Thread& t, Object& spec) {
  Ref<> name = TRY(get_attribute(t, spec, "name"));
  if (!is<Str>(*name)) return t.raise(exc::TypeError, "name must be string, not {}", *name->type);
  const ModuleSpec* native = find_native_module(ascii_or_empty(name->as<Str>()));
  if (native == nullptr) return t.none();
  TRY(screen_module(t, native->name));
  if (is_builtin(t, name->as<Str>()) > 0) return Module::make_native(t, *native);
  // There is only one namespace for each of these.
  Ref<Module> module = TRY(Module::make(t, name->as<Str>()));
  module->dict = retain(name->as<Str>().equals("sys") ? t.interpreter.sys : t.interpreter.builtins);
  return module;
}

// A native module is complete once it has been created.
int exec_builtin(Thread&, Object&) { return 0; }

std::string_view frozen_data(Thread& t, Str& name) { return t.interpreter.hooks.frozen_module(ascii_or_empty(name)); }
bool is_frozen(Thread& t, Str& name) { return !frozen_data(t, name).empty(); }

Result<void> check_frozen(Thread& t, Str& name) {
  if (is_frozen(t, name)) return {};
  return t.raise(exc::ImportError, "No such frozen object named {}", Repr{name});
}

Result<bool> is_frozen_package(Thread& t, Str& name) {
  TRY(check_frozen(t, name));
  return false;
}

Result<Ref<>> find_frozen(Thread& t, Str& name, bool with_data) {
  if (!is_frozen(t, name)) return t.none();
  Ref<> data = with_data ? TRY(Bytes::make(t, frozen_data(t, name))) : t.none();
  return tuple_of(t, data, false,
                  name.equals("_frozen_importlib") ? "importlib._bootstrap" : "importlib._bootstrap_external");
}

Result<Ref<>> get_frozen_object(Thread& t, Str& name, std::optional<Buffer> data) {
  if (!data) TRY(check_frozen(t, name));
  return unmarshal(t, data ? data->view() : frozen_data(t, name));
}

Result<Ref<>> init_frozen(Thread& t, Str& name) { return is_frozen(t, name) ? import_module(t, name) : t.none(); }

Result<Ref<List>> frozen_module_names(Thread& t) {
  return List::from_iterable(t, *TRY(tuple_of(t, "_frozen_importlib", "_frozen_importlib_external")));
}

// This switches only the optional frozen modules, and Imugi freezes just the two that importing needs.
void override_frozen_modules(Thread&, int) {}

// No suffix, so that the finders pass over CPython's compiled extensions.
Result<Ref<List>> extension_suffixes(Thread& t) { return List::make(t); }

Result<void> load_extension(Thread& t, Rest) {
  return t.raise(exc::ImportError, "Imugi cannot load compiled extension modules");
}

Result<void> rename_code(Thread& t, Code& code, Str& from, Str& to) {
  Recursion level(t);
  TRY(level.check());
  if (!code.filename->equals(from)) return {};
  code.filename = retain(to);
  for (Object* constant : *code.constants) {
    if (is<Code>(*constant)) TRY(rename_code(t, constant->as<Code>(), from, to));
  }
  return {};
}

Result<void> fix_filename(Thread& t, Code& code, Str& path) {
  return code.filename->equals(path) ? Result<void>() : rename_code(t, code, *retain(code.filename), path);
}

Result<Ref<Bytes>> source_hash(Thread& t, int64_t key, const Buffer& source) {
  uint64_t hash = siphash13(key, 0, source.data, source.size);
  return Bytes::make(t, {reinterpret_cast<const char*>(&hash), sizeof(hash)});
}

constexpr Method kImpFunctions[] = {
    function<acquire_import_lock>("acquire_lock()"),
    function<release_import_lock>("release_lock()"),
    function<is_import_lock_held>("lock_held()"),
    function<is_builtin>("is_builtin(name, /)"),
    function<create_builtin>("create_builtin(spec, /)"),
    function<exec_builtin>("exec_builtin(mod, /)"),
    function<is_frozen>("is_frozen(name, /)"),
    function<is_frozen_package>("is_frozen_package(name, /)"),
    function<find_frozen>("find_frozen(name, /, *, withdata=False)"),
    function<get_frozen_object>("get_frozen_object(name, data=None, /)"),
    function<init_frozen>("init_frozen(name, /)"),
    function<frozen_module_names>("_frozen_module_names()"),
    function<override_frozen_modules>("_override_frozen_modules_for_tests(override, /)"),
    function<extension_suffixes>("extension_suffixes()"),
    function<load_extension>("create_dynamic(*args)"),
    function<load_extension>("exec_dynamic(*args)"),
    function<fix_filename>("_fix_co_filename(code, path, /)"),
    function<source_hash>("source_hash(key, source)"),
};

Result<void> set_up_imp(Thread& t, Module& module) { return module.add(t, "check_hash_based_pycs", "default"); }

}  // namespace

void reset_import_lock(Thread& t) { t.state<ImportLock>() = {}; }

extern constinit const ModuleSpec kImpModule = {"_imp", kImpFunctions, set_up_imp};

}  // namespace imugi
