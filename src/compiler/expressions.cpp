// Operators, conditions, attributes, f-strings and suspension.
#include <fmt/core.h>

#include "base/utf8.h"
#include "compiler/generator.h"

namespace imugi::ast {

void CodeGenerator::visit(Exprs expressions) {
  for (const Expr* expression : expressions) visit(*expression);
}

void CodeGenerator::visit(const Expr& expression) {
  Compilation::Descent descent(compilation_);
  Position outer = unit_->position;
  place(expression);
  generate(expression);
  unit_->position = outer;
}

void CodeGenerator::generate(const Expr& expression) {
  switch (expression.tag) {
    case Kind::Name: return access(expression.as<Name>().id, expression.as<Name>().ctx);
    case Kind::Literal: return load(expression.as<Literal>().value);
    case Kind::Attribute: return attribute(expression.as<Attribute>());
    case Kind::Call: return call(expression.as<Call>());
    case Kind::Compare: return comparison(expression.as<Compare>());
    case Kind::Lambda: return lambda(expression.as<Lambda>());
    case Kind::List:
    case Kind::Tuple: return sequence(expression.as<List>());
    case Kind::Set: return build_collection(expression.as<Set>().elts, 0, Kind::Set);
    case Kind::Dict: return dict(expression.as<Dict>());
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::GeneratorExp: return comprehension(expression, expression.as<ListComp>().generators);
    case Kind::DictComp: return comprehension(expression, expression.as<DictComp>().generators);
    case Kind::JoinedStr: return joined_string(expression.as<JoinedStr>());
    case Kind::FormattedValue: return formatted_value(expression.as<FormattedValue>());
    case Kind::NamedExpr:
      visit(*expression.as<NamedExpr>().value);
      emit(Opcode::Copy, 1);
      return visit(*expression.as<NamedExpr>().target);
    case Kind::BinOp:
      visit(*expression.as<BinOp>().left);
      visit(*expression.as<BinOp>().right);
      return emit_binary(expression.as<BinOp>().op, false);
    case Kind::UnaryOp: {
      constexpr Opcode kOpcodes[] = {Opcode::UnaryInvert, Opcode::UnaryNot, Opcode::UnaryPositive,
                                     Opcode::UnaryNegative};
      visit(*expression.as<UnaryOp>().operand);
      emit(kOpcodes[static_cast<int>(expression.as<UnaryOp>().op)]);
      return;
    }
    case Kind::BoolOp: {
      const auto& chain = expression.as<BoolOp>();
      Block* end = new_block();
      for (const Expr* value : chain.values.first(chain.values.size() - 1)) {
        visit(*value);
        jump(chain.op == BoolOperator::And ? Opcode::JumpIfFalseOrPop : Opcode::JumpIfTrueOrPop, end);
        begin(new_block());
      }
      visit(*chain.values.back());
      return begin(end);
    }
    case Kind::IfExp: {
      Block *end = new_block(), *otherwise = new_block();
      jump_if(*expression.as<IfExp>().test, false, otherwise);
      visit(*expression.as<IfExp>().body);
      emit_unplaced(Opcode::JumpForward, end);
      begin(otherwise);
      visit(*expression.as<IfExp>().orelse);
      return begin(end);
    }
    case Kind::Subscript: {
      constexpr Opcode kOpcodes[] = {Opcode::BinarySubscr, Opcode::StoreSubscr, Opcode::DeleteSubscr};
      const auto& subscript = expression.as<Subscript>();
      if (subscript.ctx == Context::Load) warn_if_not_subscriptable(subscript);
      visit(*subscript.value);
      visit(*subscript.slice);
      emit(kOpcodes[static_cast<int>(subscript.ctx)]);
      return;
    }
    case Kind::Slice: {
      const auto& slice = expression.as<Slice>();
      for (const Expr* bound : {slice.lower, slice.upper}) bound ? visit(*bound) : load_none();
      if (slice.step) visit(*slice.step);
      emit(Opcode::BuildSlice, slice.step ? 3 : 2);
      return;
    }
    case Kind::Yield:
      if (!in_function()) fail("'yield' outside function");
      expression.as<Yield>().value ? visit(*expression.as<Yield>().value) : load_none();
      return emit_yield();
    case Kind::YieldFrom:
      if (!in_function()) fail("'yield' outside function");
      if (unit_->scope.node->is(Kind::AsyncFunctionDef)) fail("'yield from' inside async function");
      visit(*expression.as<YieldFrom>().value);
      emit(Opcode::GetYieldFromIter);
      return delegate(false);
    case Kind::Await:
      if (!unit_->scope.is_comprehension)
        require_async(in_function() ? "'await' outside async function" : "'await' outside function");
      visit(*expression.as<Await>().value);
      return await(0);
    default:
      fail(expression.as<Starred>().ctx == Context::Store ? "starred assignment target must be in a list or tuple"
                                                          : "can't use starred expression here");
  }
}

void CodeGenerator::emit_binary(Operator op, bool in_place) {
  using enum BinaryOp;
  constexpr BinaryOp kArguments[] = {Add,       Subtract, Multiply,   MatrixMultiply, TrueDivide,
                                     Remainder, Power,    LeftShift,  RightShift,     Or,
                                     Xor,       And,      FloorDivide};
  emit(Opcode::BinaryOp, static_cast<int>(kArguments[static_cast<int>(op)]) + (in_place ? kPlainBinaryOpCount : 0));
}

// Every link but the last keeps its right operand, and goes to `cleanup` if it is false.
void CodeGenerator::comparison_chain(const Compare& node, Opcode on_false, Block* cleanup) {
  using enum CompareOp;
  constexpr CompareOp kArguments[] = {Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual};
  for (size_t i = 0; i < node.ops.size(); ++i) {
    bool is_last = i + 1 == node.ops.size();
    visit(*node.comparators[i]);
    if (!is_last) {
      emit(Opcode::Swap, 2);
      emit(Opcode::Copy, 2);
    }
    Comparison op = node.ops[i];
    if (op < Comparison::Is) {
      emit(Opcode::CompareOp, static_cast<size_t>(kArguments[static_cast<int>(op)]));
    } else {
      emit(op < Comparison::In ? Opcode::IsOp : Opcode::ContainsOp,
           op == Comparison::IsNot || op == Comparison::NotIn ? 1 : 0);
    }
    if (!is_last) jump(on_false, cleanup);
  }
}

void CodeGenerator::comparison(const Compare& node) {
  warn_if_literal_identity(node);
  visit(*node.left);
  Block* cleanup = node.ops.size() > 1 ? new_block() : nullptr;
  comparison_chain(node, Opcode::JumpIfFalseOrPop, cleanup);
  if (!cleanup) return;
  Block* end = new_block();
  emit_unplaced(Opcode::JumpForward, end);
  begin(cleanup);
  emit(Opcode::Swap, 2);
  emit(Opcode::PopTop);
  begin(end);
}

void CodeGenerator::jump_if(const Expr& test, bool outcome, Block* target) {
  if (compilation_.stack_is_exhausted()) Compilation::fail_too_deep();
  Opcode pop_and_jump = outcome ? Opcode::PopJumpForwardIfTrue : Opcode::PopJumpForwardIfFalse;
  if (test.is(Kind::UnaryOp) && test.as<UnaryOp>().op == UnaryOperator::Not)
    return jump_if(*test.as<UnaryOp>().operand, !outcome, target);
  if (test.is(Kind::BoolOp)) {
    Exprs values = test.as<BoolOp>().values;
    bool decisive = test.as<BoolOp>().op == BoolOperator::Or;
    Block* decided = decisive == outcome ? target : new_block();
    for (const Expr* value : values.first(values.size() - 1)) jump_if(*value, decisive, decided);
    jump_if(*values.back(), outcome, target);
    if (decided != target) begin(decided);
    return;
  }
  if (test.is(Kind::IfExp)) {
    Block *end = new_block(), *otherwise = new_block();
    jump_if(*test.as<IfExp>().test, false, otherwise);
    jump_if(*test.as<IfExp>().body, outcome, target);
    emit_unplaced(Opcode::JumpForward, end);
    begin(otherwise);
    jump_if(*test.as<IfExp>().orelse, outcome, target);
    return begin(end);
  }
  if (test.is(Kind::Compare)) place(test);
  if (!test.is(Kind::Compare) || test.as<Compare>().ops.size() == 1) {
    visit(test);
    return jump(pop_and_jump, target);
  }
  const auto& chain = test.as<Compare>();
  warn_if_literal_identity(chain);
  Block* cleanup = new_block();
  visit(*chain.left);
  comparison_chain(chain, Opcode::PopJumpForwardIfFalse, cleanup);
  jump(pop_and_jump, target);
  Block* end = new_block();
  emit_unplaced(Opcode::JumpForward, end);
  begin(cleanup);
  emit(Opcode::PopTop);
  if (!outcome) emit_unplaced(Opcode::JumpForward, target);
  begin(end);
}

// In a chain that spans lines, each step is reported on the line of its own name.
void CodeGenerator::place_at_attribute_name(const Attribute& node) {
  Position& position = unit_->position;
  if (position.line == node.position.end_line) return;
  position.line = node.position.end_line;
  position.column = node.position.end_column - static_cast<int>(utf8::length(node.attr->text()));
  if (position.column < 0) position.column = position.end_column = -1;
  position.end_line = std::max(position.line, position.end_line);
  if (position.line == position.end_line) position.end_column = std::max(position.column, position.end_column);
}

void CodeGenerator::attribute(const Attribute& node) {
  constexpr Opcode kOpcodes[] = {Opcode::LoadAttr, Opcode::StoreAttr, Opcode::DeleteAttr};
  visit(*node.value);
  place_at_attribute_name(node);
  if (node.ctx == Context::Store) check_assignable(node.attr);
  emit_named(kOpcodes[static_cast<int>(node.ctx)], node.attr);
}

void CodeGenerator::formatted_value(const FormattedValue& node) {
  visit(*node.value);
  int flags = node.conversion == 's'   ? format_flag::kStr
              : node.conversion == 'r' ? format_flag::kRepr
              : node.conversion == 'a' ? format_flag::kAscii
                                       : 0;
  if (flags == 0 && node.conversion != -1)
    fail_compilation(CompileError::Kind::System, fmt::format("Unrecognized conversion character {}", node.conversion));
  if (node.format_spec) visit(*node.format_spec);
  emit(Opcode::FormatValue, flags | (node.format_spec ? format_flag::kHasSpec : 0));
}

void CodeGenerator::joined_string(const JoinedStr& node) {
  if (node.values.size() <= kStackBudget) {
    visit(node.values);
    if (node.values.size() != 1) emit(Opcode::BuildString, node.values.size());
    return;
  }
  load(pool_.str(""));
  emit_named(Opcode::LoadMethod, pool_.str("join"));
  emit(Opcode::BuildList, 0);
  for (const Expr* value : node.values) {
    visit(*value);
    emit(Opcode::ListAppend, 1);
  }
  emit_call(1);
}

void CodeGenerator::emit_yield() {
  if (unit_->scope.is_generator && unit_->scope.is_coroutine) emit(Opcode::AsyncGenWrap);
  emit(Opcode::YieldValue);
  emit(Opcode::Resume, 1);
}

// Passes values to and from the iterator on top of the stack until it returns.
void CodeGenerator::delegate(bool is_await) {
  load_none();
  Block *send = new_block(), *suspend = new_block(), *end = new_block();
  begin(send);
  jump(Opcode::Send, end);
  begin(suspend);
  emit(Opcode::YieldValue);
  emit(Opcode::Resume, is_await ? 3 : 2);
  jump(Opcode::JumpBackwardNoInterrupt, send);
  begin(end);
}

// For error messages, `origin` is 1 after __aenter__, 2 after __aexit__ and otherwise 0.
void CodeGenerator::await(int origin) {
  emit(Opcode::GetAwaitable, origin);
  delegate(true);
}

}  // namespace imugi::ast
