#include "object/code.h"

#include <algorithm>

#include "bytecode/tables.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "object/jit.h"
#include "object/module.h"

namespace imugi {

namespace {

Ref<> builtins_for(Thread& t, Dict& globals) {
  Frame* frame = innermost_frame(t);
  if (frame != nullptr && &frame->globals() == &globals && (frame->code->flags & code_flag::kOptimized) != 0)
    return retain(frame->builtins());
  Object* found = globals.find(t, "__builtins__");
  if (found == nullptr) return retain(current_builtins(t));
  if (is<Module>(*found) && found->as<Module>().dict) return retain(found->as<Module>().dict);
  return retain(found);
}

}  // namespace

void Code::release() {
  if (is_watched) type->interpreter->jit->dying(*this);
  EdgeClearer clearer;
  edges(clearer);
}

Code::~Code() {
  for (Executable* executable : executables) {
    if (executable != nullptr) type->interpreter->hooks.free_executable(executable);
  }
}

Result<void> Code::finish(Thread& t) {
  auto all_strings = [](Tuple& tuple) {
    return std::all_of(tuple.begin(), tuple.end(), [](Object* item) { return is_exact<Str>(*item); });
  };
  if (positional_only_count < 0 || argument_count < positional_only_count || keyword_only_count < 0 || stack_size < 0 ||
      slot_kinds->size != slot_names->size || !all_strings(*names) || !all_strings(*slot_names)) {
    return t.raise(exc::ValueError, "code: its fields do not agree");
  }
  if (bytecode->size % 2 != 0 || bytecode->size > INT32_MAX)
    return t.raise(exc::ValueError, "code: co_code is malformed");
  local_count = cell_count = free_count = 0;
  for (uint8_t kind : slot_kinds->span()) {
    local_count += (kind & local_kind::kLocal) != 0 ? 1 : 0;
    cell_count += (kind & local_kind::kCell) != 0 ? 1 : 0;
    free_count += (kind & local_kind::kFree) != 0 ? 1 : 0;
  }
  int64_t parameters = int64_t{argument_count} + keyword_only_count + ((flags & code_flag::kVarArgs) != 0 ? 1 : 0) +
                       ((flags & code_flag::kVarKeywords) != 0 ? 1 : 0);
  if (parameters > local_count) return t.raise(exc::ValueError, "code: co_varnames is too small");
  entry = reinterpret_cast<const void*>(t.interpreter.hooks.call_interpreted);
  first_traceable = 0;
  std::span<const uint8_t> units = bytecode->span();
  while (first_traceable < bytecode->size / 2 &&
         units[2 * size_t(first_traceable)] != static_cast<uint8_t>(Opcode::Resume))
    ++first_traceable;
  return {};
}

int Code::line_at(int code_unit) const {
  return code_unit < 0 ? first_line : find_position(line_table->span(), first_line, code_unit).line;
}

Result<Ref<Cell>> Cell::make(Thread& t, Ref<> value) {
  Ref<Cell> cell = TRY(allocate_tracked<Cell>(t, *t.types.cell));
  *new (&cell->value) Field<>() = std::move(value);
  return cell;
}

Result<Ref<Function>> Function::make(Thread& t, Code& code, Dict& globals) {
  return make(t, code, globals, *builtins_for(t, globals));
}

Result<Ref<Function>> Function::make(Thread& t, Code& code, Dict& globals, Object& builtins) {
  Ref<Function> function = TRY(allocate_tracked<Function>(t, *t.types.function));
  std::memset(static_cast<void*>(&function->code), 0, sizeof(Function) - sizeof(Object));
  function->code = retain(code);
  function->globals = retain(globals);
  function->name = retain(code.name);
  function->qualified_name = retain(code.qualified_name);
  bool has_doc = code.constants->size != 0 && is<Str>((*code.constants)[0]);
  function->doc = has_doc ? retain((*code.constants)[0]) : t.none();
  // A module's first key is its name.
  Str& name_key = t.name("__name__");
  bool is_first = globals.entry_limit() != 0 && globals.entry(0).key == &name_key;
  function->module = retain(is_first ? globals.entry(0).value : globals.find(t, name_key));
  function->builtins = retain(builtins);
  return function;
}

Result<Ref<BoundMethod>> BoundMethod::make(Thread& t, Object& function, Object& self) {
  Ref<BoundMethod> method = TRY(allocate_tracked<BoundMethod>(t, *t.types.bound_method));
  *new (&method->function) Field<>() = retain(function);
  *new (&method->self) Field<>() = retain(self);
  method->weak_references = {};
  return method;
}

Result<Ref<>> run_code(Thread& t, Code& code, Dict& globals, Object& locals, Tuple* closure) {
  Ref<Function> function = TRY(Function::make(t, code, globals));
  function->closure = retain(closure);
  function->doc = t.none();  // Or the first constant would count one reference more than in CPython.
  return run_with_locals(t, *function, locals);
}

Result<Ref<>> run_with_locals(Thread& t, Function& function, Object& locals) {
  return t.interpreter.hooks.run_function(t, function, {}, &locals);
}

}  // namespace imugi
