// `try` and `with`.
//
// A handler begins by pushing the exception that was being handled before. It runs under a clean-up handler of its own,
// which restores that one if anything escapes.
#include "compiler/generator.h"

namespace imugi::ast {

void CodeGenerator::try_statement(const Try& statement) {
  if (!statement.finalbody.empty()) return try_finally(statement);
  statement.is(Kind::TryStar) ? try_except_star(statement) : try_except(statement);
}

void CodeGenerator::begin_handler(Block* handler, Block* cleanup) {
  begin(handler);
  jump(kSetupCleanup, cleanup);
  emit(Opcode::PushExcInfo);
}

void CodeGenerator::restore_and_reraise(Block* cleanup) {
  begin(cleanup);
  emit(Opcode::Copy, 3);
  emit(Opcode::PopExcept);
  emit(Opcode::Reraise, 1);
}

// Assigns first, in case the handler has deleted the name itself.
void CodeGenerator::unbind(Identifier name) {
  if (!name) return;
  load_none();
  access(name, Context::Store);
  access(name, Context::Del);
}

void CodeGenerator::try_finally(const Try& statement) {
  Block *body = new_block(), *handler = new_block(), *end = new_block(), *cleanup = new_block();
  jump(kSetupFinally, handler);
  begin(body);
  push_region({Region::Type::TryFinally, &statement});
  if (statement.handlers.empty()) {
    visit(statement.body);
  } else {
    statement.is(Kind::TryStar) ? try_except_star(statement) : try_except(statement);
  }
  emit_unplaced(kPopBlock);
  pop_region();
  visit(statement.finalbody);
  emit_unplaced(Opcode::JumpForward, end);

  clear_position();
  begin_handler(handler, cleanup);
  push_region({Region::Type::FinallyHandler});
  visit(statement.finalbody);
  pop_region();
  emit(Opcode::Reraise, 0);
  restore_and_reraise(cleanup);
  begin(end);
}

void CodeGenerator::guarded_body(Body body, Block* start, Block* handler) {
  jump(kSetupFinally, handler);
  begin(start);
  push_region({Region::Type::TryExcept});
  visit(body);
  pop_region();
  emit_unplaced(kPopBlock);
}

void CodeGenerator::try_except(const Try& statement) {
  Block *body = new_block(), *handlers = new_block(), *end = new_block(), *cleanup = new_block();
  guarded_body(statement.body, body, handlers);
  visit(statement.orelse);
  emit_unplaced(Opcode::JumpForward, end);

  clear_position();
  begin_handler(handlers, cleanup);
  push_region({Region::Type::Handlers});
  for (const ExceptHandler* handler : statement.handlers) {
    place(*handler);
    if (!handler->type && handler != statement.handlers.back()) fail("default 'except:' must be last");
    except_clause(*handler, end);
  }
  pop_region();
  emit(Opcode::Reraise, 0);
  restore_and_reraise(cleanup);
  begin(end);
}

void CodeGenerator::except_clause(const ExceptHandler& handler, Block* end) {
  Block* mismatch = new_block();
  if (handler.type) {
    visit(*handler.type);
    emit(Opcode::CheckExcMatch);
    jump(Opcode::PopJumpForwardIfFalse, mismatch);
  }
  Block* escape = handler.name ? new_block() : nullptr;
  Block* body = new_block();
  if (escape) {
    access(handler.name, Context::Store);
    jump(kSetupCleanup, escape);
  } else {
    emit(Opcode::PopTop);
  }
  begin(body);
  Region region{Region::Type::HandlerBody, &handler};
  push_region(region);
  visit(handler.body);
  pop_region();
  clear_position();
  unwind(region, false);
  jump(Opcode::JumpForward, end);
  if (escape) {
    begin(escape);
    unbind(handler.name);
    emit(Opcode::Reraise, 1);
  }
  begin(mismatch);
}

// Through the clauses, the stack holds the original exception, a list of what the clauses raise, and the unmatched
// rest.
void CodeGenerator::try_except_star(const Try& statement) {
  Block *body = new_block(), *handlers = new_block(), *otherwise = new_block(), *end = new_block(),
        *cleanup = new_block(), *combine = new_block();
  guarded_body(statement.body, body, handlers);
  emit_unplaced(Opcode::JumpForward, otherwise);

  clear_position();
  begin_handler(handlers, cleanup);
  push_region({Region::Type::StarHandlers});
  for (const ExceptHandler* handler : statement.handlers)
    except_star_clause(*handler, handler == statement.handlers.front());
  emit(Opcode::ListAppend, 1);
  jump(Opcode::JumpForward, combine);
  pop_region();

  Block* reraise = new_block();
  begin(combine);
  emit(Opcode::PrepReraiseStar);
  emit(Opcode::Copy, 1);
  jump(Opcode::PopJumpForwardIfNotNone, reraise);
  emit(Opcode::PopTop);
  emit(kPopBlock);
  emit(Opcode::PopExcept);
  jump(Opcode::JumpForward, end);
  begin(reraise);
  emit(kPopBlock);
  emit(Opcode::Swap, 2);
  emit(Opcode::PopExcept);
  emit(Opcode::Reraise, 0);
  restore_and_reraise(cleanup);
  begin(otherwise);
  visit(statement.orelse);
  begin(end);
}

void CodeGenerator::except_star_clause(const ExceptHandler& handler, bool is_first) {
  place(handler);
  if (!handler.type) fail("expected one or more exception types");
  Block *next = new_block(), *matched = new_block();
  if (is_first) {
    emit(Opcode::Copy, 1);
    emit(Opcode::BuildList, 0);
    emit(Opcode::Swap, 2);
  }
  visit(*handler.type);
  emit(Opcode::CheckEgMatch);
  emit(Opcode::Copy, 1);
  jump(Opcode::PopJumpForwardIfNotNone, matched);
  emit(Opcode::PopTop);
  jump(Opcode::JumpForward, next);
  begin(matched);
  Block *escape = new_block(), *body = new_block();
  handler.name ? access(handler.name, Context::Store) : void(emit(Opcode::PopTop));
  jump(kSetupCleanup, escape);
  begin(body);
  push_region({Region::Type::HandlerBody, &handler});
  visit(handler.body);
  pop_region();
  clear_position();
  emit(kPopBlock);
  unbind(handler.name);
  jump(Opcode::JumpForward, next);

  begin(escape);
  unbind(handler.name);
  emit(Opcode::ListAppend, 3);
  emit(Opcode::PopTop);
  jump(Opcode::JumpForward, next);
  begin(next);
}

void CodeGenerator::call_exit_normally(bool is_async) {
  for (int i = 0; i < 3; ++i) load_none();
  emit_call(2);  // The first None takes the place of `self`.
  if (is_async) await(2);
  emit(Opcode::PopTop);
}

void CodeGenerator::with_statement(const With& statement, size_t index) {
  bool is_async = statement.is(Kind::AsyncWith);
  if (is_async) require_async("'async with' outside async function");
  const WithItem& item = *statement.items[index];
  Block *body = new_block(), *handler = new_block(), *end = new_block(), *cleanup = new_block();
  visit(*item.context_expr);
  emit(is_async ? Opcode::BeforeAsyncWith : Opcode::BeforeWith);
  if (is_async) await(1);
  jump(kSetupWith, handler);
  begin(body);
  push_region({Region::Type::With, &statement});
  item.optional_vars ? visit(*item.optional_vars) : void(emit(Opcode::PopTop));
  index + 1 < statement.items.size() ? with_statement(statement, index + 1) : visit(statement.body);
  pop_region();
  is_async ? void(emit(kPopBlock)) : emit_unplaced(kPopBlock);
  place(statement);
  call_exit_normally(is_async);
  jump(Opcode::JumpForward, end);

  begin_handler(handler, cleanup);
  emit(Opcode::WithExceptStart);
  if (is_async) await(2);
  clear_position();
  Block* suppressed = new_block();
  jump(Opcode::PopJumpForwardIfTrue, suppressed);
  emit(Opcode::Reraise, 2);
  restore_and_reraise(cleanup);
  begin(suppressed);
  for (Opcode op : {Opcode::PopTop, kPopBlock, Opcode::PopExcept, Opcode::PopTop, Opcode::PopTop}) emit(op);
  begin(end);
}

}  // namespace imugi::ast
