// Starting and finishing a code unit, and access to its variables.
#include <fmt/core.h>

#include "bytecode/code_unit.h"
#include "compiler/generator.h"
#include "syntax/schema.h"

namespace imugi::ast {
namespace {

// Whether a module or class body has an annotated assignment of its own.
bool has_annotations(Body body) {
  std::vector<Node*> pending(body.begin(), body.end());
  while (!pending.empty()) {
    Node& node = *pending.back();
    pending.pop_back();
    if (node.is(Kind::AnnAssign)) return true;
    if (node.is(Kind::FunctionDef) || node.is(Kind::AsyncFunctionDef) || node.is(Kind::ClassDef)) continue;
    for_each_child(node, [&](Node* child, FieldType type) {
      if (type == FieldType::Stmt || type == FieldType::ExceptHandler || type == FieldType::MatchCase)
        pending.push_back(child);
    });
  }
  return false;
}

constexpr uint32_t kResumable = code_flag::kGenerator | code_flag::kCoroutine | code_flag::kAsyncGenerator;

bool uses_cell(Opcode op) {
  return (op >= Opcode::LoadClosure && op <= Opcode::DeleteDeref) || op == Opcode::LoadClassderef;
}

}  // namespace

const Constant* CodeGenerator::compile(const Root& root) {
  Unit unit{.parent = nullptr, .scope = scopes_.scopes.front(), .name = pool_.str("<module>"), .first_line = 1};
  enter(unit);
  if (root.is(Kind::Module)) {
    module_or_class_body(root.as<Module>().body);
  } else if (root.is(Kind::Interactive)) {
    if (has_annotations(root.as<Interactive>().body)) emit(Opcode::SetupAnnotations);
    is_interactive_ = true;
    visit(root.as<Interactive>().body);
  } else {
    visit(*root.as<Expression>().body);
    emit_unplaced(Opcode::ReturnValue);
  }
  return leave();
}

void CodeGenerator::module_or_class_body(Body body) {
  if (!unit_->parent && !body.empty()) place(*body[0]);
  if (has_annotations(body)) emit(Opcode::SetupAnnotations);
  if (compilation_.options.optimize < 2 && docstring(body)) {
    visit(*body[0]->as<ExprStmt>().value);
    clear_position();
    access("__doc__", Context::Store);
    body = body.subspan(1);
  }
  visit(body);
}

StackInstruction& CodeGenerator::emit(Opcode op, size_t argument) {
  compilation_.count_work(2 * sizeof(StackInstruction));
  if (unit_->block->ends_with_jump() || unit_->block->exits()) begin(new_block());
  return unit_->block->code.emplace_back(StackInstruction{op, static_cast<int>(argument), unit_->position});
}

void CodeGenerator::emit_call(size_t argument_count) {
  emit(Opcode::Precall, argument_count);
  emit(Opcode::Call, argument_count);
}

void CodeGenerator::check_assignable(Identifier name, Context context) {
  if (context == Context::Load || name->text() != "__debug__") return;
  fail(context == Context::Store ? "cannot assign to __debug__" : "cannot delete __debug__");
}

void CodeGenerator::access(Identifier name, Context context) {
  using enum Opcode;
  check_assignable(name, context);
  name = mangled(name);
  auto choose = [&](Opcode load, Opcode store, Opcode remove) {
    return context == Context::Load ? load : context == Context::Store ? store : remove;
  };
  const Symbol* symbol = unit_->scope.find(name);
  Binding binding = symbol ? symbol->binding : Binding::Unknown;
  if (binding == Binding::Free || binding == Binding::Cell) {
    int index = binding == Binding::Cell ? unit_->cells.find(name) : unit_->cells.size() + unit_->frees.find(name);
    emit(choose(in_function() ? LoadDeref : LoadClassderef, StoreDeref, DeleteDeref), index);
  } else if (binding == Binding::Local && in_function()) {
    emit(choose(LoadFast, StoreFast, DeleteFast), unit_->locals.add(name));
  } else if (binding == Binding::ExplicitGlobal || (binding == Binding::ImplicitGlobal && in_function())) {
    emit(choose(LoadGlobal, StoreGlobal, DeleteGlobal), unit_->names.add(name) << (context == Context::Load ? 1 : 0));
  } else {
    emit(choose(LoadName, StoreName, DeleteName), unit_->names.add(name));
  }
}

void CodeGenerator::enter(Unit& unit) {
  unit.qualified_name = unit.name;
  if (Unit* parent = unit.parent; parent && parent->parent) {
    const Symbol* symbol = parent->scope.find(mangled(unit.name));
    if (!symbol || symbol->binding != Binding::ExplicitGlobal) {
      const char* separator = in_function() && !parent->scope.is_comprehension ? ".<locals>." : ".";
      unit.qualified_name =
          pool_.str(fmt::format("{}{}{}", parent->qualified_name->text(), separator, unit.name->text()));
    }
  }
  unit.class_name = unit.scope.type == Scope::Type::Class ? unit.name : unit.parent ? unit.parent->class_name : nullptr;
  for (Identifier parameter : unit.scope.parameters) unit.locals.add(parameter);

  std::vector<const Symbol*> shared;
  for (const Symbol& symbol : unit.scope.symbols) {
    if (symbol.binding >= Binding::Free || (symbol.flags & symbol_flag::kFreeInClass) != 0) shared.push_back(&symbol);
  }
  std::sort(shared.begin(), shared.end(),
            [](const Symbol* a, const Symbol* b) { return a->name->text() < b->name->text(); });
  for (const Symbol* symbol : shared) (symbol->binding == Binding::Cell ? unit.cells : unit.frees).add(symbol->name);
  if (unit.scope.needs_class_cell) unit.cells.add(pool_.str("__class__"));

  unit_ = &unit;
  unit.position = {unit.first_line, unit.first_line, 0, 0};
  emit(Opcode::Resume).position.line = unit.parent ? unit.first_line : 0;
}

uint32_t CodeGenerator::code_flags() const {
  using namespace code_flag;
  const Scope& scope = unit_->scope;
  uint32_t flags = compilation_.options.future_flags & kFutureMask;
  if (!in_function())
    return flags | (allows_top_level_await() && scope.is_coroutine && !scope.is_generator ? kCoroutine : 0);
  flags |= kOptimized | kNewLocals | (scope.is_nested ? kNested : 0);
  flags |= scope.is_generator   ? (scope.is_coroutine ? kAsyncGenerator : kGenerator)
           : scope.is_coroutine ? kCoroutine
                                : 0;
  if (const Arguments* arguments = unit_->arguments)
    flags |= (arguments->vararg ? kVarArgs : 0) | (arguments->kwarg ? kVarKeywords : 0);
  return flags;
}

// Gives cells and free variables their slots after the locals, and inserts the code that sets them up.
std::vector<Identifier> CodeGenerator::lay_out_variables(std::string& kinds, uint32_t flags) {
  std::vector<Identifier> names = unit_->locals.items();
  kinds.assign(names.size(), local_kind::kLocal);
  std::vector<int> slots;
  auto add_slot = [&](Identifier name, uint8_t kind) {
    slots.push_back(static_cast<int>(names.size()));
    names.push_back(name);
    kinds += static_cast<char>(kind);
  };
  for (Identifier cell : unit_->cells.items()) {
    int parameter = unit_->locals.find(cell);
    if (parameter < 0) {
      add_slot(cell, local_kind::kCell);
    } else {
      slots.push_back(parameter);
      kinds[parameter] |= local_kind::kCell;
    }
  }
  for (Identifier free : unit_->frees.items()) add_slot(free, local_kind::kFree);
  for (Block& block : unit_->graph.blocks) {
    for (StackInstruction& instruction : block.code) {
      if (uses_cell(instruction.op)) instruction.argument = slots[instruction.argument];
    }
  }

  std::vector<StackInstruction> prefix;
  if (unit_->frees.size() > 0) prefix.push_back({Opcode::CopyFreeVars, unit_->frees.size()});
  for (int slot = 0; slot < std::ssize(kinds); ++slot) {
    if ((kinds[slot] & local_kind::kCell) != 0) prefix.push_back({Opcode::MakeCell, slot});
  }
  if ((flags & kResumable) != 0) {
    prefix.push_back({Opcode::ReturnGenerator, 0, {unit_->first_line, unit_->first_line}});
    prefix.push_back({Opcode::PopTop});
  }
  std::vector<StackInstruction>& entry = unit_->graph.entry()->code;
  entry.insert(entry.begin(), prefix.begin(), prefix.end());
  return names;
}

const Constant* CodeGenerator::leave() {
  Unit& unit = *unit_;
  if (unit.block->code.empty() || unit.block->code.back().op != Opcode::ReturnValue) {
    clear_position();
    load_none();
    emit(Opcode::ReturnValue);
  }
  uint32_t flags = code_flags();
  std::string kinds;
  std::vector<Identifier> variables = lay_out_variables(kinds, flags);
  ConstantSpan constants = optimize_flow_graph(compilation_, unit.graph, unit.constants, unit.first_line);
  Assembly assembly = assemble(compilation_, unit.graph, unit.first_line, (flags & kResumable) != 0);

  const Arguments* arguments = unit.arguments;
  auto count = [](size_t size) { return static_cast<int32_t>(size); };
  unit_ = unit.parent;
  return make_code_constant(pool_,
                            {.code = pool_.bytes(assembly.code),
                             .constants = pool_.tuple(constants),
                             .names = pool_.tuple(unit.names.items()),
                             .local_names = pool_.tuple(variables),
                             .local_kinds = pool_.bytes(kinds),
                             .name = unit.name,
                             .qualified_name = unit.qualified_name,
                             .line_table = pool_.bytes(assembly.line_table),
                             .exception_table = pool_.bytes(assembly.exception_table),
                             .argument_count = count(arguments ? arguments->posonlyargs.size() + arguments->args.size()
                                                               : unit.scope.parameters.size()),
                             .positional_only_count = count(arguments ? arguments->posonlyargs.size() : 0),
                             .keyword_only_count = count(arguments ? arguments->kwonlyargs.size() : 0),
                             .stack_size = assembly.stack_size,
                             .first_line = unit.first_line,
                             .flags = flags});
}

void CodeGenerator::make_function(const Constant* code, int parts) {
  const CodeUnit& inner = code->code();
  size_t captured = 0;
  for (size_t slot = 0; slot < inner.local_names->items().size(); ++slot) {
    if ((inner.local_kinds->text()[slot] & local_kind::kFree) == 0) continue;
    Identifier name = inner.local_names->items()[slot];
    int cell = unit_->cells.find(name);
    emit(Opcode::LoadClosure, cell >= 0 ? cell : unit_->cells.size() + unit_->frees.find(name));
    ++captured;
  }
  if (captured > 0) emit(Opcode::BuildTuple, captured);
  load(code);
  emit(Opcode::MakeFunction, parts | (captured > 0 ? function_part::kClosure : 0));
}

}  // namespace imugi::ast
