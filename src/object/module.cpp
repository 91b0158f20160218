#include "object/module.h"

#include <map>
#include <string>

#include "object/exception.h"
#include "object/interpreter.h"
#include "object/list.h"
#include "object/native_function.h"
#include "object/protocols.h"

namespace imugi {

namespace {

std::string_view last_part(std::string_view dotted_name) { return dotted_name.substr(dotted_name.rfind('.') + 1); }

Result<bool> spec_says_initializing(Thread& t, Object& module) {
  Ref<> spec = is_exact<Module>(module) && module.as<Module>().dict
                   ? retain(module.as<Module>().dict->find(t, "__spec__"))
                   : TRY(generic_find_attribute(t, module, t.name("__spec__")));
  Ref<> flag = spec ? TRY(find_attribute(t, *spec, "_initializing")) : nullptr;
  return flag && TRY(is_true(t, *flag));
}

}  // namespace

Result<Ref<Module>> Module::make(Thread& t, Str& name) {
  auto module = TRY(allocate<Module>(t, *t.types.module));
  module->dict = TRY(Dict::make(t));
  TRY(module->dict->set(t, "__name__", retain(name)));
  for (Literal key : {Literal("__doc__"), Literal("__package__"), Literal("__loader__"), Literal("__spec__")}) {
    TRY(module->dict->set(t, key, t.none()));
  }
  return module;
}

Result<Ref<Module>> Module::make_native(Thread& t, const ModuleSpec& spec) {
  Ref<Module> module = TRY(make(t, *TRY(Str::make_interned(t, spec.name))));
  module->native = &spec;
  if (spec.doc != nullptr) TRY(module->add(t, "__doc__", spec.doc));
  TRY(module->add_functions(t, spec.functions));
  if (spec.setup != nullptr) TRY(spec.setup(t, *module));
  return module;
}

Result<void> Module::add_object(Thread& t, std::string_view name, Result<Ref<>> value) {
  Ref<> owned = TRY(value);
  Ref<Str> key = TRY(Str::make_interned(t, name));
  return dict->set(t, *key, std::move(owned));
}

Result<void> Module::add_functions(Thread& t, Table<Method> functions) {
  Ref<> name = retain(dict->find(t, "__name__"));
  TRY(dict->reserve(t, dict->size + (functions.end() - functions.begin())));
  for (const Method& function : functions) {
    TRY(add_object(t, function.name(),
                   t.interpreter.sandbox ? t.interpreter.hooks.screen_function(t, *this, function, name.get())
                                         : Result<Ref<>>(NativeFunction::make(t, function, this, name.get()))));
  }
  return {};
}

Result<void> Module::add_types(Thread& t, std::initializer_list<const TypeSpec*> specs) {
  for (const TypeSpec* spec : specs) TRY(add(t, last_part(spec->name), t.type(*spec)));
  return {};
}

Result<void> Module::add_constants(Thread& t, Table<IntConstant> constants) {
  for (const IntConstant& constant : constants) TRY(add(t, constant.name, constant.value));
  return {};
}

Result<Ref<Type>> Module::add_exception(Thread& t, std::string_view dotted_name, Object& bases) {
  // A module that is imported afresh gets the same class, since the functions of its earlier copies raise it too.
  struct Classes : std::map<std::string, Ref<Type>> {};
  Ref<Type>& kept = t.state<Classes>()[std::string(dotted_name)];
  if (!kept) kept = TRY(make_class(t, dotted_name, bases));
  Ref<Type> made = retain(kept);
  TRY(add(t, last_part(dotted_name), *made));
  return made;
}

Result<Ref<Type>> make_class(Thread& t, std::string_view dotted_name, Object& bases, Dict* attributes) {
  Ref<Dict> members = attributes != nullptr ? retain(attributes) : TRY(Dict::make(t));
  size_t dot = dotted_name.rfind('.');
  std::string_view module = dot == std::string_view::npos ? "builtins" : dotted_name.substr(0, dot);
  TRY(members->set_default(t, t.name("__module__"), *TRY(Str::make_interned(t, module))));
  Ref<> base_tuple = is<Tuple>(bases) ? retain(bases) : TRY(tuple_of(t, bases));
  return TRY(call(t, *t.types.type, last_part(dotted_name), base_tuple, members)).cast<Type>();
}

Result<Ref<>> import_module(Thread& t, Str& name) {
  if (!t.interpreter.modules) return t.raise(exc::ImportError, "sys.modules is gone, as Python is shutting down");
  Ref<> top = TRY(import_with_level(t, name, nullptr, nullptr, 0));
  if (Object* module = t.interpreter.modules->find(t, name)) return retain(module);
  return t.raise_with(exc::KeyError, name);
}

Result<Ref<>> import_attribute(Thread& t, Literal module, Literal name) {
  return get_attribute(t, *TRY(import_module(t, module)), name);
}

Result<Ref<>> import_with_level(Thread& t, Str& name, Object* globals, Object* from_list, int level) {
  return t.interpreter.hooks.import_with_level(t, name, globals, from_list, level);
}

bool is_initializing(Thread& t, Object& module) {
  Result<bool> answer = spec_says_initializing(t, module);
  if (answer.failed()) t.clear_error();
  return answer.take();
}

Object* sys_attribute(Thread& t, Literal name) {
  return t.interpreter.sys ? t.interpreter.sys->find(t, name) : nullptr;
}

Result<void> warn_object(Thread& t, Type& category, Object& message, Size stack_level, Object* source) {
  return t.interpreter.hooks.warn(t, category, message, stack_level, source);
}

bool has_audit_hooks(Thread& t) { return static_cast<bool>(t.interpreter.audit_hooks); }

Result<void> run_audit_hooks(Thread& t, Str& event, Tuple& arguments) {
  Ref<List> hooks = retain(t.interpreter.audit_hooks);
  for (Size i = 0; hooks && i < hooks->size; ++i) {
    Ref<> hook = retain((*hooks)[i]);
    Ref<> can_trace = TRY(find_attribute(t, *hook, "__cantrace__"));
    int hidden = can_trace && TRY(is_true(t, *can_trace)) ? 0 : 1;
    t.tracer_depth += hidden;
    t.tracing_changed();
    Ref<> result = call(t, *hook, event, arguments).or_null();
    t.tracer_depth -= hidden;
    t.tracing_changed();
    if (!result) return Failure{};
  }
  return {};
}

}  // namespace imugi
