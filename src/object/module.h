// Modules, and the constant description of a native one.
#pragma once

#include "object/convert.h"
#include "object/dict.h"

namespace imugi {

struct ModuleSpec {
  const char* name;
  Table<Method> functions = {};
  Result<void> (*setup)(Thread&, Module&) = nullptr;  // Adds types and constants.
  const char* doc = nullptr;
};

struct Module : Object {
  static constexpr Kind kKind = Kind::Module;
  Field<Dict> dict;
  const ModuleSpec* native = nullptr;
  WeakList weak_references;
  void edges(auto& visit) { visit(dict); }

  static Result<Ref<Module>> make(Thread& t, Str& name);
  // With its functions added and its setup run; not yet in sys.modules.
  static Result<Ref<Module>> make_native(Thread& t, const ModuleSpec& spec);

  template <class T>
  Result<void> add(Thread& t, std::string_view name, T&& value) {
    return add_object(t, name, to_object(t, std::forward<T>(value)));
  }
  Result<void> add_functions(Thread& t, Table<Method> functions);
  // Each under the last part of its name.
  Result<void> add_types(Thread& t, std::initializer_list<const TypeSpec*> specs);
  struct IntConstant {
    const char* name;
    int64_t value;
  };
  Result<void> add_constants(Thread& t, Table<IntConstant> constants);
  // Makes an ordinary class such as "binascii.Error", and adds it. `bases` is a class or a tuple of them.
  Result<Ref<Type>> add_exception(Thread& t, std::string_view dotted_name, Object& bases);

 private:
  Result<void> add_object(Thread& t, std::string_view name, Result<Ref<>> value);
};

// An ordinary class, as type(name, bases, attributes) makes it, with __module__ from the dotted name.
Result<Ref<Type>> make_class(Thread& t, std::string_view dotted_name, Object& bases, Dict* attributes = nullptr);

// `import name`, giving the last module of a dotted name.
Result<Ref<>> import_module(Thread& t, Str& name);
inline Result<Ref<>> import_module(Thread& t, Literal name) { return import_module(t, t.name(name)); }
// `from module import name`.
Result<Ref<>> import_attribute(Thread& t, Literal module, Literal name);
// What builtins.__import__ does. `globals` and `from_list` may be null.
Result<Ref<>> import_with_level(Thread& t, Str& name, Object* globals, Object* from_list, int level);
// Whether its __spec__ says that it is still being imported.
bool is_initializing(Thread& t, Object& module);
// An attribute of `sys`: borrowed, or null.
Object* sys_attribute(Thread& t, Literal name);

// warnings.warn(message, category, stack_level); it fails when the warning is turned into an error.
Result<void> warn_object(Thread& t, Type& category, Object& message, Size stack_level = 1, Object* source = nullptr);
template <class... Values>
Result<void> warn(Thread& t, exc category, const char* format, const Values&... values) {
  return warn_object(t, t.type(category), *TRY(Str::format(t, format, values...)));
}

// sys.audit(event, values...). The values are converted only if a hook is installed.
bool has_audit_hooks(Thread& t);
Result<void> run_audit_hooks(Thread& t, Str& event, Tuple& arguments);
template <class... Values>
Result<void> audit(Thread& t, Literal event, Values&&... values) {
  if (!has_audit_hooks(t)) return {};
  return run_audit_hooks(t, t.name(event), *TRY(tuple_of(t, std::forward<Values>(values)...)));
}

}  // namespace imugi
