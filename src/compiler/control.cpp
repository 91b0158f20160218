// Branches and loops, and the statements that leave them early.
#include "compiler/generator.h"

namespace imugi::ast {

void CodeGenerator::if_statement(const If& statement) {
  Block* end = new_block();
  Block* otherwise = statement.orelse.empty() ? end : new_block();
  jump_if(*statement.test, false, otherwise);
  visit(statement.body);
  if (otherwise != end) {
    emit_unplaced(Opcode::JumpForward, end);
    begin(otherwise);
    visit(statement.orelse);
  }
  begin(end);
}

// The test is compiled twice, so that each round takes one jump.
void CodeGenerator::while_loop(const While& loop) {
  Block *start = new_block(), *body = new_block(), *finished = new_block(), *end = new_block();
  begin(start);
  push_region({Region::Type::While, &loop, start, end});
  jump_if(*loop.test, false, finished);
  begin(body);
  visit(loop.body);
  place(loop);
  jump_if(*loop.test, true, body);
  pop_region();
  begin(finished);
  visit(loop.orelse);
  begin(end);
}

void CodeGenerator::for_loop(const For& loop) {
  Block *start = new_block(), *body = new_block(), *exhausted = new_block(), *end = new_block();
  push_region({Region::Type::For, &loop, start, end});
  visit(*loop.iter);
  emit(Opcode::GetIter);
  begin(start);
  jump(Opcode::ForIter, exhausted);
  begin(body);
  visit(*loop.target);
  visit(loop.body);
  clear_position();
  jump(Opcode::JumpForward, start);
  begin(exhausted);
  pop_region();
  visit(loop.orelse);
  begin(end);
}

void CodeGenerator::require_async(const char* message) {
  if (allows_top_level_await()) {
    unit_->scope.is_coroutine = true;
  } else if (!unit_->scope.node->is(Kind::AsyncFunctionDef)) {
    fail(message);
  }
}

void CodeGenerator::await_next_item(Block* exhausted) {
  jump(kSetupFinally, exhausted);
  emit(Opcode::GetAnext);
  delegate(true);
  emit(kPopBlock);
}

void CodeGenerator::async_for_loop(const For& loop) {
  require_async("'async for' outside async function");
  Block *start = new_block(), *exhausted = new_block(), *end = new_block();
  visit(*loop.iter);
  emit(Opcode::GetAiter);
  begin(start);
  push_region({Region::Type::For, &loop, start, end});
  await_next_item(exhausted);
  visit(*loop.target);
  visit(loop.body);
  clear_position();
  jump(Opcode::JumpForward, start);
  pop_region();
  begin(exhausted);
  place(*loop.iter);
  emit(Opcode::EndAsyncFor);
  visit(loop.orelse);
  begin(end);
}

void CodeGenerator::return_statement(const Return& statement) {
  const Expr* value = statement.value;
  if (!in_function()) fail("'return' outside function");
  if (value && unit_->scope.is_coroutine && unit_->scope.is_generator) fail("'return' with value in async generator");
  // A constant is loaded after the clean-up, which then has nothing to preserve.
  const Constant* constant = value ? literal_value(value) : pool_.none();
  bool is_on_same_line = value && value->position.line == statement.position.line;
  if (!constant) visit(*value);
  if (constant && is_on_same_line) place(*value);
  if (constant || !is_on_same_line) emit(Opcode::Nop);
  unwind_regions(!constant, false);
  if (constant) load(constant);
  emit(Opcode::ReturnValue);
}

void CodeGenerator::leave_loop(const Stmt& statement) {
  bool is_break = statement.is(Kind::Break);
  emit(Opcode::Nop);
  std::optional<Region> loop = unwind_regions(false, true);
  if (!loop)
    compilation_.fail(statement.position, is_break ? "'break' outside loop" : "'continue' not properly in loop");
  if (is_break) unwind(*loop, false);
  jump(Opcode::JumpForward, is_break ? loop->exit : loop->repeat);
}

void CodeGenerator::push_region(const Region& region) {
  constexpr size_t kMaxRegions = 20;
  if (unit_->regions.size() >= kMaxRegions) fail("too many statically nested blocks");
  unit_->regions.push_back(region);
}

// With `keeps_top`, a value to be returned lies on top of the region's own.
void CodeGenerator::unwind(const Region& region, bool keeps_top) {
  auto reach_under = [&] {
    if (keeps_top) emit(Opcode::Swap, 2);
  };
  switch (region.type) {
    case Region::Type::For:
    case Region::Type::PendingValue:
      reach_under();
      emit(Opcode::PopTop);
      break;
    case Region::Type::TryExcept: emit(kPopBlock); break;
    case Region::Type::TryFinally:
      emit(kPopBlock);
      if (keeps_top) push_region({Region::Type::PendingValue});
      visit(region.node->as<Try>().finalbody);
      if (keeps_top) pop_region();
      clear_position();
      break;
    case Region::Type::FinallyHandler:
      reach_under();
      emit(Opcode::PopTop);
      reach_under();
      emit(kPopBlock);
      emit(Opcode::PopExcept);
      break;
    case Region::Type::With:
      place(*region.node);
      emit(kPopBlock);
      reach_under();
      call_exit_normally(region.node->is(Kind::AsyncWith));
      clear_position();
      break;
    case Region::Type::HandlerBody: {
      Identifier name = region.node->as<ExceptHandler>().name;
      if (name) emit(kPopBlock);
      reach_under();
      emit(kPopBlock);
      emit(Opcode::PopExcept);
      unbind(name);
      break;
    }
    default: break;
  }
}

// Each region is out of force while its clean-up is compiled, since a `finally` block may itself return or break.
std::optional<CodeGenerator::Region> CodeGenerator::unwind_regions(bool keeps_top, bool stops_at_loop) {
  if (unit_->regions.empty()) return std::nullopt;
  Region innermost = unit_->regions.back();
  if (innermost.type == Region::Type::StarHandlers)
    fail("'break', 'continue' and 'return' cannot appear in an except* block");
  if (stops_at_loop && innermost.repeat) return innermost;
  pop_region();
  unwind(innermost, keeps_top);
  std::optional<Region> loop = unwind_regions(keeps_top, stops_at_loop);
  unit_->regions.push_back(innermost);
  return loop;
}

}  // namespace imugi::ast
