// Stack instructions for names, cells, functions and imports.
#include "interp/general.h"
#include "interp/stack_ops.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "object/list.h"
#include "object/module.h"
#include "object/protocols.h"
#include "types/exceptions/exceptions.h"

namespace imugi {

namespace {

Cell* cell_at(Frame& frame, int slot) {
  return frame.registers[slot] != nullptr ? cast_if_exact<Cell>(*frame.registers[slot]) : nullptr;
}

Result<Object*> namespace_of(Thread& t, Frame& frame) {
  if (frame.locals == nullptr) return t.raise(exc::SystemError, "bad bytecode: this code has no namespace");
  return frame.locals;
}

Ref<Str> text_attribute(Thread& t, Object& module, Literal name) {
  Ref<> value = find_attribute(t, module, name).or_null();
  t.clear_error();
  return value && is<Str>(*value) ? value.cast<Str>() : nullptr;
}

Failure raise_cannot_import(Thread& t, Object& module, Str* module_name, Str& name) {
  Ref<Str> path = is<Module>(module) ? text_attribute(t, module, "__file__") : nullptr;
  Str& shown = module_name != nullptr ? *module_name : t.name("<unknown module name>");
  const char* format =
      path && is_initializing(t, module)
          ? "cannot import name {} from partially initialized module {} (most likely due to a circular import) ({})"
          : "cannot import name {} from {} ({})";
  Ref<Str> message = TRY(Str::format(t, format, Repr{name}, Repr{shown}, path ? *path : t.name("unknown location")));
  return raise_import_error(t, exc::ImportError, *message, module_name, path.get());
}

Result<void> import_all(Thread& t, Object& module, Object& locals) {
  Ref<> names = TRY(find_attribute(t, module, "__all__"));
  bool is_listed = static_cast<bool>(names);
  if (!is_listed) {
    Ref<> dict = TRY(find_attribute(t, module, "__dict__"));
    if (!dict) return t.raise(exc::ImportError, "from-import-* object has no __dict__ and no __all__");
    names = TRY(mapping_keys(t, *dict));
  }
  if (!is_sequence(*names)) return t.raise(exc::TypeError, "'{}' object does not support indexing", *names->type);
  for (Size i = 0;; ++i) {
    Ref<> name = get_item_at(t, *names, i).or_null();
    if (!name) return t.catch_error(exc::IndexError) ? Result<void>() : Failure{};
    if (!is<Str>(*name)) {
      Ref<> module_name = TRY(get_attribute(t, module, "__name__"));
      if (!is<Str>(*module_name))
        return t.raise(exc::TypeError, "module __name__ must be a string, not {}", *module_name->type);
      return t.raise(exc::TypeError, "{} in {}.{} must be str, not {}", is_listed ? "Item" : "Key", Text{*module_name},
                     is_listed ? "__all__" : "__dict__", *name->type);
    }
    Str& text = name->as<Str>();
    if (is_listed || text.size == 0 || text[0] != '_')
      TRY(set_item(t, locals, text, TRY(get_attribute(t, module, text)).get()));
  }
}

}  // namespace

STACK_OPERATION(DeleteName) {
  Str& name = name_at(frame, argument);
  if (set_item(t, *TRY(namespace_of(t, frame)), name, nullptr).failed()) return raise_undefined(t, name);
  return {};
}

STACK_OPERATION(DeleteGlobal) {
  if (!TRY(frame.globals().pop(t, name_at(frame, argument)))) return raise_undefined(t, name_at(frame, argument));
  return {};
}

STACK_OPERATION(DeleteDeref) {
  Cell* cell = cell_at(frame, argument);
  if (cell == nullptr || !cell->value.take()) return raise_unbound(t, *frame.code, argument);
  return {};
}

STACK_OPERATION(LoadClassderef) {
  if (Ref<> value = TRY(find_item(t, *TRY(namespace_of(t, frame)), (*frame.code->slot_names)[argument])))
    return push(top, std::move(value));
  Cell* cell = cell_at(frame, argument);
  if (cell == nullptr || !cell->value) return raise_unbound(t, *frame.code, argument);
  return push(top, retain(cell->value));
}

STACK_OPERATION(MakeFunction) {
  if (!is_exact<Code>(*top[-1])) return raise_bad_operand(t);
  Code& code = top[-1]->as<Code>();
  bool inherits_builtins = (frame.code->flags & code_flag::kOptimized) != 0;
  Ref<Function> function = TRY(inherits_builtins ? Function::make(t, code, frame.globals(), frame.builtins())
                                                 : Function::make(t, code, frame.globals()));
  int count = 1;
  auto take = [&]<class T>(int part, Field<T>& field) -> Result<void> {
    if ((argument & part) == 0) return {};
    Object& value = *top[-++count];
    if constexpr (!std::is_same_v<T, Object>) {
      if (!is<T>(value)) return raise_bad_operand(t);
    }
    field = retain(value.as<T>());
    return {};
  };
  TRY(take(function_part::kClosure, function->closure));
  TRY(take(function_part::kAnnotations, function->annotations));
  TRY(take(function_part::kKeywordDefaults, function->keyword_defaults));
  TRY(take(function_part::kDefaults, function->defaults));
  return replace(top, count, std::move(function));
}

STACK_OPERATION(LoadBuildClass) {
  Ref<> builder = TRY(find_item(t, frame.builtins(), t.name("__build_class__")));
  if (!builder) return t.raise(exc::NameError, "__build_class__ not found");
  return push(top, std::move(builder));
}

STACK_OPERATION(SetupAnnotations) {
  Object& locals = *TRY(namespace_of(t, frame));
  if (TRY(find_item(t, locals, t.name("__annotations__")))) return {};
  return set_item(t, locals, t.name("__annotations__"), TRY(Dict::make(t)).get());
}

STACK_OPERATION(PrintExpr) {
  Ref<> hook = retain(sys_attribute(t, "displayhook"));
  if (!hook) return t.raise(exc::RuntimeError, "lost sys.displayhook");
  TRY(call(t, *hook, *top[-1]));
  return pop(top, 1);
}

STACK_OPERATION(ImportName) {
  Ref<> importer = TRY(find_item(t, frame.builtins(), t.name("__import__")));
  if (!importer) return t.raise(exc::ImportError, "__import__ not found");
  Str& name = name_at(frame, argument);
  if (importer.get() != t.interpreter.builtin_import.get()) {
    return replace(top, 2, TRY(call(t, *importer, name, frame.globals(), frame.locals, *top[-1], *top[-2])));
  }
  int level = TRY(to_int32(t, *top[-2]));
  return replace(top, 2, TRY(import_with_level(t, name, &frame.globals(), top[-1].get(), level)));
}

STACK_OPERATION(ImportFrom) {
  Object& module = *top[-1];
  Str& name = name_at(frame, argument);
  if (Ref<> value = TRY(find_attribute(t, module, name))) return push(top, std::move(value));
  // In a circular import the submodule is in sys.modules before it becomes an attribute.
  Ref<Str> module_name = text_attribute(t, module, "__name__");
  if (module_name && t.interpreter.modules) {
    Ref<> submodule = TRY(find_item(t, *t.interpreter.modules, *TRY(Str::format(t, "{}.{}", *module_name, name))));
    if (submodule) return push(top, std::move(submodule));
  }
  return raise_cannot_import(t, module, module_name.get(), name);
}

STACK_OPERATION(ImportStar) {
  TRY(import_all(t, *top[-1], *TRY(frame_locals(t, frame))));
  return pop(top, 1);
}

}  // namespace imugi
