// Whatever has a code unit of its own: functions, lambdas, classes and comprehensions.
#include <fmt/core.h>

#include "compiler/generator.h"
#include "syntax/parse.h"

namespace imugi::ast {
namespace {

int first_line_of(const Stmt& definition, Exprs decorators) {
  return decorators.empty() ? definition.position.line : decorators[0]->position.line;
}

// The only item of a one-item list or tuple: `for x in [value]` is an assignment.
const Expr* only_item(const Expr& iterable) {
  if (!iterable.is(Kind::List) && !iterable.is(Kind::Tuple)) return nullptr;
  Exprs items = iterable.as<List>().elts;
  return items.size() == 1 && !items[0]->is(Kind::Starred) ? items[0] : nullptr;
}

}  // namespace

void CodeGenerator::apply_decorators(Exprs decorators) {
  Position saved = unit_->position;
  for (size_t i = decorators.size(); i-- > 0;) {
    place(*decorators[i]);
    emit_call(0);
  }
  unit_->position = saved;
}

int CodeGenerator::default_values(const Arguments& arguments) {
  for (const Arg* parameter : all_parameters(arguments)) check_assignable(parameter->arg);
  int parts = 0;
  if (!arguments.defaults.empty()) {
    visit(arguments.defaults);
    emit(Opcode::BuildTuple, arguments.defaults.size());
    parts |= function_part::kDefaults;
  }
  std::vector<Identifier> names;
  for (size_t i = 0; i < arguments.kwonlyargs.size(); ++i) {
    if (!arguments.kw_defaults[i]) continue;
    names.push_back(mangled(arguments.kwonlyargs[i]->arg));
    visit(*arguments.kw_defaults[i]);
  }
  if (names.empty()) return parts;
  load(pool_.tuple(names));
  emit(Opcode::BuildConstKeyMap, names.size());
  return parts | function_part::kKeywordDefaults;
}

void CodeGenerator::annotation(const Expr& expression) {
  if (postpones_annotations()) return load(pool_.str(unparse(compilation_, expression)));
  if (!expression.is(Kind::Starred)) return visit(expression);
  visit(*expression.as<Starred>().value);
  emit(Opcode::UnpackSequence, 1);
}

int CodeGenerator::annotations(const FunctionDef& function) {
  size_t count = 0;
  auto add = [&](Identifier name, const Expr* expression) {
    if (!expression) return;
    load(mangled(name));
    annotation(*expression);
    count += 2;
  };
  const Arguments& arguments = *function.args;
  auto one = [](Arg* const& parameter) { return std::span<Arg* const>(&parameter, parameter ? 1 : 0); };
  const std::span<Arg* const> groups[] = {arguments.args, arguments.posonlyargs, one(arguments.vararg),
                                          arguments.kwonlyargs, one(arguments.kwarg)};
  for (auto group : groups) {
    for (const Arg* parameter : group) add(parameter->arg, parameter->annotation);
  }
  add(pool_.str("return"), function.returns);
  if (count == 0) return 0;
  emit(Opcode::BuildTuple, count);
  return function_part::kAnnotations;
}

void CodeGenerator::function_definition(const FunctionDef& function) {
  visit(function.decorator_list);
  int parts = default_values(*function.args);
  parts |= annotations(function);
  Unit unit{.parent = unit_,
            .scope = *scopes_.by_node[&function],
            .name = function.name,
            .first_line = first_line_of(function, function.decorator_list),
            .arguments = function.args};
  enter(unit);
  const Constant* text = compilation_.options.optimize < 2 ? docstring(function.body) : nullptr;
  unit.constants.add(text ? text : pool_.none());
  visit(function.body.subspan(text ? 1 : 0));
  make_function(leave(), parts);
  apply_decorators(function.decorator_list);
  access(function.name, Context::Store);
}

void CodeGenerator::lambda(const Lambda& lambda) {
  int parts = default_values(*lambda.args);
  Unit unit{.parent = unit_,
            .scope = *scopes_.by_node[&lambda],
            .name = pool_.str("<lambda>"),
            .first_line = lambda.position.line,
            .arguments = lambda.args};
  enter(unit);
  unit.constants.add(pool_.none());  // In the docstring's place.
  visit(*lambda.body);
  if (unit.scope.is_generator) clear_position();
  emit(Opcode::ReturnValue);
  make_function(leave(), parts);
}

void CodeGenerator::class_definition(const ClassDef& definition) {
  visit(definition.decorator_list);
  Unit unit{.parent = unit_,
            .scope = *scopes_.by_node[&definition],
            .name = definition.name,
            .first_line = first_line_of(definition, definition.decorator_list)};
  enter(unit);
  access("__name__", Context::Load);
  access("__module__", Context::Store);
  load(unit.qualified_name);
  access("__qualname__", Context::Store);
  module_or_class_body(definition.body);
  clear_position();
  if (unit.scope.needs_class_cell) {
    emit(Opcode::LoadClosure, 0);
    emit(Opcode::Copy, 1);
    access("__classcell__", Context::Store);
  } else {
    load_none();
  }
  emit(Opcode::ReturnValue);
  const Constant* code = leave();

  emit(Opcode::PushNull);
  emit(Opcode::LoadBuildClass);
  make_function(code, 0);
  load(definition.name);
  check_keywords(definition.keywords);
  call_with(2, definition.bases, definition.keywords);
  apply_decorators(definition.decorator_list);
  access(definition.name, Context::Store);
}

void CodeGenerator::comprehension(const Expr& node, std::span<Comprehension*> clauses) {
  Scope& scope = *scopes_.by_node[&node];
  bool is_awaited = scope.is_coroutine && !scope.is_generator;
  if (is_awaited && !unit_->scope.node->is(Kind::AsyncFunctionDef) && !unit_->scope.is_comprehension &&
      !allows_top_level_await()) {
    fail("asynchronous comprehension outside of an asynchronous function");
  }
  Unit unit{.parent = unit_,
            .scope = scope,
            .name = pool_.str(fmt::format("<{}>", scope.name->text())),
            .first_line = node.position.line};
  enter(unit);
  place(node);
  if (!scope.is_generator)
    emit(node.is(Kind::ListComp) ? Opcode::BuildList : node.is(Kind::SetComp) ? Opcode::BuildSet : Opcode::BuildMap);
  comprehension_clause(node, clauses, 0, 0);
  if (!scope.is_generator) emit(Opcode::ReturnValue);
  make_function(leave(), 0);
  if (scope.is_coroutine && allows_top_level_await()) unit_->scope.is_coroutine = true;
  visit(*clauses[0]->iter);
  emit(clauses[0]->is_async != 0 ? Opcode::GetAiter : Opcode::GetIter);
  emit_call(0);
  if (is_awaited) await(0);
}

// `depth` counts the iterators that lie on top of the result.
void CodeGenerator::comprehension_clause(const Expr& node, std::span<Comprehension*> clauses, size_t index, int depth) {
  if (index == clauses.size()) return comprehension_element(node, depth);
  Compilation::Descent descent(compilation_);
  const Comprehension& clause = *clauses[index];
  bool is_async = clause.is_async != 0;
  Block* start = new_block();
  Block* rejected = new_block();
  Block* exhausted = new_block();
  const Expr* item = index > 0 && !is_async ? only_item(*clause.iter) : nullptr;
  if (index == 0) {
    emit(Opcode::LoadFast, 0);
  } else {
    visit(item ? *item : *clause.iter);
    if (!item) emit(is_async ? Opcode::GetAiter : Opcode::GetIter);
  }
  if (!item) begin(start);
  if (is_async) {
    push_region({Region::Type::AsyncClause});
    await_next_item(exhausted);
  } else if (!item) {
    jump(Opcode::ForIter, exhausted);
  }
  visit(*clause.target);
  for (const Expr* condition : clause.ifs) jump_if(*condition, false, rejected);
  comprehension_clause(node, clauses, index + 1, item ? depth : depth + 1);
  begin(rejected);
  if (item) return;
  jump(Opcode::JumpForward, start);
  begin(exhausted);
  if (!is_async) return;
  pop_region();
  emit(Opcode::EndAsyncFor);
}

void CodeGenerator::comprehension_element(const Expr& node, int depth) {
  if (node.is(Kind::DictComp)) {
    visit(*node.as<DictComp>().key);
    visit(*node.as<DictComp>().value);
    emit(Opcode::MapAdd, depth + 1);
    return;
  }
  visit(*node.as<ListComp>().elt);
  if (node.is(Kind::GeneratorExp)) {
    emit_yield();
    emit(Opcode::PopTop);
  } else {
    emit(node.is(Kind::ListComp) ? Opcode::ListAppend : Opcode::SetAdd, depth + 1);
  }
}

}  // namespace imugi::ast
