#include "runtime/import.h"

#include "object/exception.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "object/module.h"
#include "object/protocols.h"
#include "runtime/import_reports.h"
#include "runtime/phases.h"

namespace imugi {

namespace {

// The index of the last dot before `end`, or -1.
Size last_dot(Str& name, Size end) {
  while (end-- > 0 && name[end] != '.') {
  }
  return end;
}

Result<Ref<Str>> current_package(Thread& t, Object* globals) {
  if (globals == nullptr) return t.raise(exc::KeyError, "'__name__' not in globals");
  if (!is<Dict>(*globals)) return t.raise(exc::TypeError, "globals must be a dict");
  Dict& dict = globals->as<Dict>();
  Ref<> package = t.or_none(dict.find(t, "__package__"));
  Ref<> spec = t.or_none(dict.find(t, "__spec__"));
  Ref<> parent = t.is_none(*spec) ? nullptr : TRY(get_attribute(t, *spec, "parent"));
  if (!t.is_none(*package)) {
    if (!is<Str>(*package)) return t.raise(exc::TypeError, "package must be a string");
    if (parent && !TRY(same_or_equal(t, *package, *parent)))
      TRY(warn(t, exc::ImportWarning, "__package__ != __spec__.parent"));
    return package.cast<Str>();
  }
  if (parent) {
    if (!is<Str>(*parent)) return t.raise(exc::TypeError, "__spec__.parent must be a string");
    return parent.cast<Str>();
  }
  TRY(warn(t, exc::ImportWarning,
           "can't resolve package from __spec__ or __package__, falling back on __name__ and __path__"));
  Ref<> name = retain(dict.find(t, "__name__"));
  if (!name) return t.raise(exc::KeyError, "'__name__' not in globals");
  if (!is<Str>(*name)) return t.raise(exc::TypeError, "__name__ must be a string");
  if (dict.find(t, "__path__") != nullptr) return name.cast<Str>();
  return Str::substring(t, name->as<Str>(), 0, std::max<Size>(last_dot(name->as<Str>(), name->as<Str>().size), 0));
}

Result<Ref<Str>> absolute_name(Thread& t, Str& name, Object* globals, int level) {
  if (level < 0) return t.raise(exc::ValueError, "level must be >= 0");
  if (level == 0 && name.size == 0) return t.raise(exc::ValueError, "Empty module name");
  if (level == 0) return retain(name);
  Ref<Str> package = TRY(current_package(t, globals));
  if (package->size == 0) return t.raise(exc::ImportError, "attempted relative import with no known parent package");
  Size end = package->size;
  while (--level > 0) {
    end = last_dot(*package, end);
    if (end < 0) return t.raise(exc::ImportError, "attempted relative import beyond top-level package");
  }
  Ref<Str> base = TRY(Str::substring(t, *package, 0, end));
  if (name.size == 0) return base;
  return Str::format(t, "{}.{}", *base, name);
}

Result<Ref<>> find_or_load(Thread& t, Str& name) {
  Interpreter& interpreter = t.interpreter;
  if (!interpreter.modules) return t.raise(exc::ImportError, "Python is shutting down");
  Ref<> module = retain(interpreter.modules->find(t, name));
  // An embedded interpreter does without importlib until it is needed, or until sys could show that it is missing.
  if (!interpreter.importlib && (!module || t.is_none(*module) || name.equals("sys"))) {
    TRY(load_import_system(t));
    module = retain(interpreter.modules->find(t, name));
  }
  if (module && !t.is_none(*module)) {
    // Another thread may still be running its body.
    if (interpreter.importlib && is_initializing(t, *module))
      TRY(call_method(t, *interpreter.importlib, "_lock_unlock_module", name));
    return module;
  }
  TRY(audit(t, "import", name, nullptr, sys_attribute(t, "path"), sys_attribute(t, "meta_path"),
            sys_attribute(t, "path_hooks")));
  return load_with_reports(t, name);
}

Result<Ref<>> import_and_select(Thread& t, Str& name, Object* globals, Object* from_list, int level) {
  Ref<Str> full_name = TRY(absolute_name(t, name, globals, level));
  Ref<> module = TRY(find_or_load(t, *full_name));
  if (from_list != nullptr && TRY(is_true(t, *from_list))) {
    if (!TRY(find_attribute(t, *module, "__path__"))) return module;
    TRY(load_import_system(t));
    return call_method(t, *t.interpreter.importlib, "_handle_fromlist", module, from_list,
                       t.interpreter.builtin_import);
  }
  // `import a.b.c` gives a.
  Size dot = 0;
  while (dot < name.size && name[dot] != '.') ++dot;
  if (dot == name.size) return module;
  return find_or_load(t, *TRY(Str::substring(t, *full_name, 0, full_name->size - (name.size - dot))));
}

// Runs of importlib's frames leave a traceback when the error is an ImportError, or when they only called on to the
// program's own code.
void hide_importlib_frames(Thread& t) {
  bool hides_all = t.error_is(exc::ImportError);
  Field<Traceback>* link = &t.error()->traceback;
  Field<Traceback>* run_start = nullptr;
  std::vector<Ref<Traceback>> hidden;  // Their frames die last, since a __del__ could change the chain.
  while (*link) {
    Code& code = *(*link)->frame->frame->code;
    bool is_importlib = code.filename->is_ascii && code.filename->ascii().starts_with("<frozen importlib._bootstrap");
    run_start = !is_importlib ? nullptr : run_start != nullptr ? run_start : link;
    if (is_importlib && (hides_all || code.name->equals("_call_with_frames_removed"))) {
      hidden.push_back(retain(*run_start));
      *run_start = retain((*link)->next);
      link = run_start;
    } else {
      link = &(*link)->next;
    }
  }
}

}  // namespace

Result<Ref<>> run_import(Thread& t, Str& name, Object* globals, Object* from_list, int level) {
  Result<Ref<>> module = import_and_select(t, name, globals, from_list, level);
  if (module.failed() && t.has_error() && t.interpreter.config.verbose == 0) hide_importlib_frames(t);
  return module;
}

}  // namespace imugi
