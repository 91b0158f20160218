// Statements that run straight through: assignments, imports and the like.
#include "compiler/generator.h"

namespace imugi::ast {

void CodeGenerator::visit(Body body) {
  for (const Stmt* statement : body) visit(*statement);
}

void CodeGenerator::visit(const Stmt& statement) {
  Compilation::Descent descent(compilation_);
  place(statement);
  switch (statement.tag) {
    case Kind::FunctionDef:
    case Kind::AsyncFunctionDef: return function_definition(statement.as<FunctionDef>());
    case Kind::ClassDef: return class_definition(statement.as<ClassDef>());
    case Kind::Return: return return_statement(statement.as<Return>());
    case Kind::Delete: return visit(statement.as<Delete>().targets);
    case Kind::AugAssign: return augmented_assignment(statement.as<AugAssign>());
    case Kind::AnnAssign: return annotated_assignment(statement.as<AnnAssign>());
    case Kind::For: return for_loop(statement.as<For>());
    case Kind::AsyncFor: return async_for_loop(statement.as<For>());
    case Kind::While: return while_loop(statement.as<While>());
    case Kind::If: return if_statement(statement.as<If>());
    case Kind::With:
    case Kind::AsyncWith: return with_statement(statement.as<With>(), 0);
    case Kind::Match: return match_statement(statement.as<Match>());
    case Kind::Try:
    case Kind::TryStar: return try_statement(statement.as<Try>());
    case Kind::Assert: return assertion(statement.as<Assert>());
    case Kind::Import: return import(statement.as<Import>());
    case Kind::ImportFrom: return import_from(statement.as<ImportFrom>());
    case Kind::ExprStmt: return expression_statement(*statement.as<ExprStmt>().value);
    case Kind::Break:
    case Kind::Continue: return leave_loop(statement);
    case Kind::Pass: emit(Opcode::Nop); return;
    case Kind::Assign: {
      Exprs targets = statement.as<Assign>().targets;
      visit(*statement.as<Assign>().value);
      for (size_t i = 0; i < targets.size(); ++i) {
        if (i + 1 < targets.size()) emit(Opcode::Copy, 1);
        visit(*targets[i]);
      }
      return;
    }
    case Kind::Raise: {
      const auto& raise = statement.as<Raise>();
      if (raise.exc) visit(*raise.exc);
      if (raise.cause) visit(*raise.cause);
      emit(Opcode::RaiseVarargs, raise.cause ? 2 : raise.exc ? 1 : 0);
      return;
    }
    default: return;
  }
}

void CodeGenerator::expression_statement(const Expr& value) {
  if (is_interactive_ && !unit_->parent) {
    visit(value);
    emit(Opcode::PrintExpr);
  } else if (value.is(Kind::Literal)) {
    emit(Opcode::Nop);
  } else {
    visit(value);
    clear_position();
    emit(Opcode::PopTop);
  }
}

void CodeGenerator::augmented_assignment(const AugAssign& statement) {
  const Expr& target = *statement.target;
  place(target);
  if (target.is(Kind::Attribute)) {
    visit(*target.as<Attribute>().value);
    emit(Opcode::Copy, 1);
    place_at_attribute_name(target.as<Attribute>());
    emit_named(Opcode::LoadAttr, target.as<Attribute>().attr);
  } else if (target.is(Kind::Subscript)) {
    visit(*target.as<Subscript>().value);
    visit(*target.as<Subscript>().slice);
    emit(Opcode::Copy, 2);
    emit(Opcode::Copy, 2);
    emit(Opcode::BinarySubscr);
  } else if (target.is(Kind::Name)) {
    access(target.as<Name>().id, Context::Load);
  } else {
    fail_compilation(CompileError::Kind::System, "invalid node type for augmented assignment");
  }
  place(statement);
  visit(*statement.value);
  emit_binary(statement.op, true);
  place(target);
  if (target.is(Kind::Attribute)) {
    place_at_attribute_name(target.as<Attribute>());
    emit(Opcode::Swap, 2);
    emit_named(Opcode::StoreAttr, target.as<Attribute>().attr);
  } else if (target.is(Kind::Subscript)) {
    emit(Opcode::Swap, 3);
    emit(Opcode::Swap, 2);
    emit(Opcode::StoreSubscr);
  } else {
    access(target.as<Name>().id, Context::Store);
  }
}

void CodeGenerator::evaluate_and_discard(const Expr* expression) {
  if (!expression) return;
  visit(*expression);
  emit(Opcode::PopTop);
}

void CodeGenerator::evaluate_index_parts(const Expr& index) {
  if (index.is(Kind::Slice)) {
    for (const Expr* part : {index.as<Slice>().lower, index.as<Slice>().upper, index.as<Slice>().step})
      evaluate_and_discard(part);
  } else if (index.is(Kind::Tuple)) {
    for (const Expr* item : index.as<Tuple>().elts) evaluate_index_parts(*item);
  } else {
    evaluate_and_discard(&index);
  }
}

void CodeGenerator::annotated_assignment(const AnnAssign& statement) {
  const Expr& target = *statement.target;
  if (statement.value) {
    visit(*statement.value);
    visit(target);
  } else if (target.is(Kind::Attribute)) {
    check_assignable(target.as<Attribute>().attr);
    evaluate_and_discard(target.as<Attribute>().value);
  } else if (target.is(Kind::Subscript)) {
    evaluate_and_discard(target.as<Subscript>().value);
    evaluate_index_parts(*target.as<Subscript>().slice);
  } else if (target.is(Kind::Name)) {
    check_assignable(target.as<Name>().id);
  }
  if (in_function()) return;
  if (statement.simple != 0) {
    annotation(*statement.annotation);
    emit_named(Opcode::LoadName, pool_.str("__annotations__"));
    load(mangled(target.as<Name>().id));
    emit(Opcode::StoreSubscr);
  } else if (!postpones_annotations()) {
    evaluate_and_discard(statement.annotation);
  }
}

void CodeGenerator::import(const Import& statement) {
  for (const Alias* alias : statement.names) {
    load(pool_.integer(0));
    load_none();
    emit_named(Opcode::ImportName, alias->name);
    std::string_view path = alias->name->text();
    size_t dot = path.find('.');
    if (!alias->asname || dot == path.npos) {
      access(alias->asname ? alias->asname : pool_.str(path.substr(0, dot)), Context::Store);
      continue;
    }
    // The import gives the top package, so walk down from it.
    for (;;) {
      path.remove_prefix(dot + 1);
      dot = path.find('.');
      emit(Opcode::ImportFrom, unit_->names.add(pool_.str(path.substr(0, dot))));
      if (dot == path.npos) break;
      emit(Opcode::Swap, 2);
      emit(Opcode::PopTop);
    }
    access(alias->asname, Context::Store);
    emit(Opcode::PopTop);
  }
}

void CodeGenerator::import_from(const ImportFrom& statement) {
  Identifier module = statement.module ? statement.module : pool_.str("");
  if (module->text() == "__future__" && statement.position.line > last_future_line_) fail(kLateFutureImport);
  std::vector<Identifier> names;
  for (const Alias* alias : statement.names) names.push_back(alias->name);
  load(pool_.integer(statement.level));
  load(pool_.tuple(names));
  emit_named(Opcode::ImportName, module);
  if (names[0]->text() == "*") {
    emit(Opcode::ImportStar);
    return;
  }
  for (const Alias* alias : statement.names) {
    emit_named(Opcode::ImportFrom, alias->name);
    access(alias->asname ? alias->asname : alias->name, Context::Store);
  }
  emit(Opcode::PopTop);
}

void CodeGenerator::assertion(const Assert& statement) {
  const Constant* value = literal_value(statement.test);
  if (value ? value->is(Constant::Kind::Tuple) && value->is_truthy()
            : statement.test->is(Kind::Tuple) && !statement.test->as<Tuple>().elts.empty()) {
    compilation_.warn(unit_->position, "assertion is always true, perhaps remove parentheses?");
  }
  if (compilation_.options.optimize > 0) return;
  Block* end = new_block();
  jump_if(*statement.test, true, end);
  emit(Opcode::LoadAssertionError);
  if (statement.msg) {
    visit(*statement.msg);
    emit_call(0);
  }
  emit(Opcode::RaiseVarargs, 1);
  begin(end);
}

}  // namespace imugi::ast
