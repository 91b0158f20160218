// Statements that contain blocks. These rules leave it to compound_statement to restore the position.
#include <fmt/core.h>

#include "syntax/parser.h"

namespace imugi::ast {

Stmt* Parser::compound_statement() {
  Mark start = next_;
  Stmt* statement = nullptr;
  switch (at(Async) ? peek(1).kind : peek().kind) {
    case Def: statement = function_definition({}); break;
    case For: statement = for_statement(); break;
    case With: statement = with_statement(); break;
    default:
      if (at(If))
        statement = if_statement();
      else if (at(Class))
        statement = class_definition({});
      else if (at(At))
        statement = decorated();
      else if (at(Try))
        statement = try_statement();
      else if (at(While))
        statement = while_statement();
      else if (at_word("match"))
        statement = match_statement();
  }
  return statement ? statement : back_to(start);
}

// Empty on failure.
Body Parser::block(Mark header, std::string_view description) {
  Nesting nesting(*this);
  std::vector<Stmt*> body;
  if (!take(Newline)) return simple_statements(body) ? keep(body) : Body();
  if (diagnosing_ && !at(Indent)) {
    fail_at_last_token(
        fmt::format("expected an indented block after {} on line {}", description, position_of(header).line),
        CompileError::Kind::Indentation);
  }
  return take(Indent) && statements(body) && take(Dedent) ? keep(body) : Body();
}

Body Parser::colon_and_block(Mark header, std::string_view description) {
  if (diagnosing_ && at(Newline)) fail_at_last_token("expected ':'");
  return take(Colon) ? block(header, description) : Body();
}

// An `else` or `finally` block. If it is malformed, it is left for the enclosing rule to stumble on.
Body Parser::optional_block(TokenKind keyword, std::string_view description) {
  Mark start = next_;
  if (!take(keyword)) return {};
  insist_on(Colon, ":");
  Body body = block(start, description);
  if (body.empty()) back_to(start);
  return body;
}

Stmt* Parser::decorated() {
  std::vector<Expr*> decorators;
  while (at(At)) {
    if (!decorators.emplace_back(after(At, &Parser::named_expression)) || !take(Newline)) return nullptr;
  }
  if (at(Class)) return class_definition(keep(decorators));
  return at(Def) || at(Async, Def) ? function_definition(keep(decorators)) : nullptr;
}

Stmt* Parser::function_definition(Exprs decorators) {
  Mark start = next_;
  bool is_async = take(Async) != nullptr;
  Mark keyword = next_++;
  Identifier id = identifier();
  if (!id) return nullptr;
  insist_on(LeftParen, "(");
  Arguments* arguments = parameters(RightParen);
  if (!arguments) return nullptr;
  ++next_;
  Expr* returns = after(Arrow, &Parser::expression);
  insist_on(Colon, ":");
  Identifier comment = type_comment();
  if (at(Newline, TypeComment)) {
    if (comment) {
      if (diagnosing_ && peek(2).kind == Newline && peek(3).kind == Indent)
        fail_at_last_token("Cannot have two type comments on def");
      return nullptr;
    }
    ++next_;
    comment = type_comment();
  }
  Body body = block(keyword, "function definition");
  if (body.empty()) return nullptr;
  if (is_async) require_version(5, "Async functions are");
  return tagged(is_async ? Kind::AsyncFunctionDef : Kind::FunctionDef,
                make<FunctionDef>(since(start), id, arguments, body, decorators, returns, comment));
}

Stmt* Parser::class_definition(Exprs decorators) {
  Mark start = next_++;
  Identifier id = identifier();
  if (!id) return nullptr;
  Call* bases = at(LeftParen) ? call_arguments(start, nullptr) : make<Call>({});
  Body body = bases ? colon_and_block(start, "class definition") : Body();
  return body.empty() ? nullptr : make<ClassDef>(since(start), id, bases->args, bases->keywords, body, decorators);
}

Stmt* Parser::if_statement() {
  Nesting nesting(*this);
  const char* description = at(If) ? "'if' statement" : "'elif' statement";
  Mark start = next_++;
  Expr* test = named_expression();
  Body body = test ? colon_and_block(start, description) : Body();
  if (body.empty()) return nullptr;
  Body otherwise;
  if (at(Elif)) {
    Stmt* chained = if_statement();
    if (!chained) return nullptr;
    otherwise = keep(std::vector{chained});
  } else {
    otherwise = optional_block(Else, "'else' statement");
  }
  return tagged(Kind::If, make<ast::If>(since(start), test, body, otherwise));
}

Stmt* Parser::while_statement() {
  Mark start = next_++;
  Expr* test = named_expression();
  Body body = test ? colon_and_block(start, "'while' statement") : Body();
  if (body.empty()) return nullptr;
  Body otherwise = optional_block(Else, "'else' statement");
  return make<ast::While>(since(start), test, body, otherwise);
}

Stmt* Parser::for_statement() {
  Mark start = next_;
  bool is_async = take(Async) != nullptr;
  Mark keyword = next_++;
  Expr* target = star_targets();
  if (!target || !at(In)) {
    back_to(keyword + 1);
    if (diagnosing_) check_target(star_expressions(), TargetUse::Loop);
    return nullptr;
  }
  Expr* iterable = after(In, &Parser::star_expressions);
  if (iterable && diagnosing_ && at(Newline)) fail_at_last_token("expected ':'");
  if (!iterable || !take(Colon)) return nullptr;
  Identifier comment = type_comment();
  Body body = block(keyword, "'for' statement");
  if (body.empty()) return nullptr;
  Body otherwise = optional_block(Else, "'else' statement");
  if (is_async) require_version(5, "Async for loops are");
  return tagged(is_async ? Kind::AsyncFor : Kind::For,
                make<ast::For>(since(start), target, iterable, body, otherwise, comment));
}

WithItem* Parser::with_item() {
  Expr* manager = expression();
  if (!manager) return nullptr;
  Mark end = next_;
  if (take(As)) {
    auto at_item_end = [&] { return at(Comma) || at(RightParen) || at(Colon); };
    Expr* target = star_target();
    if (target && (at_item_end() || (diagnosing_ && at(Newline)))) return make<WithItem>({}, manager, target);
    back_to(end + 1);
    if (Expr* wrong = diagnosing_ ? expression() : nullptr; wrong && at_item_end())
      check_target(wrong, TargetUse::Assign);
    back_to(end);
  }
  return make<WithItem>({}, manager);
}

Stmt* Parser::with_statement() {
  Mark start = next_;
  bool is_async = take(Async) != nullptr;
  Mark keyword = next_++;
  auto read_items = [&] {
    WithItem* first = with_item();
    return first ? comma_separated(first, &Parser::with_item) : std::vector<WithItem*>();
  };
  std::vector<WithItem*> items;
  if (take(LeftParen)) {
    items = read_items();
    if (!items.empty()) take(Comma);
    if (items.empty() || !take(RightParen) || !(at(Colon) || (diagnosing_ && at(Newline)))) items.clear();
    if (!items.empty() && !is_async) require_version(9, "Parenthesized context managers are");
  }
  if (items.empty()) {
    back_to(keyword + 1);
    items = read_items();
  }
  if (!items.empty() && diagnosing_ && at(Newline)) fail_at_last_token("expected ':'");
  if (items.empty() || !take(Colon)) return nullptr;
  Identifier comment = type_comment();
  Body body = block(keyword, "'with' statement");
  if (body.empty()) return nullptr;
  if (is_async) require_version(5, "Async with statements are");
  return tagged(is_async ? Kind::AsyncWith : Kind::With, make<ast::With>(since(start), keep(items), body, comment));
}

// `is_star` says what the earlier clauses were, once there is one.
ExceptHandler* Parser::except_clause(std::optional<bool>& is_star) {
  Mark start = next_++;
  bool has_star = take(Star) != nullptr;
  bool is_mixed = is_star.value_or(has_star) != has_star;
  if (is_mixed && !diagnosing_) return nullptr;
  is_star = has_star;
  Expr* type = expression();
  if (diagnosing_ && type && take(Comma)) {
    if (!tuple_of(&Parser::expression)) return nullptr;
    if (at(As, Name)) next_ += 2;
    if (at(Colon)) fail_from(type->position, "multiple exception types must be parenthesized");
    return nullptr;
  }
  if (has_star && !type) {
    if (diagnosing_ && (at(Newline) || at(Colon))) fail_at_last_token("expected one or more exception types");
    return nullptr;
  }
  Identifier id = type && at(As, Name) && take(As) ? identifier() : nullptr;
  if (is_mixed && at(Colon)) {
    fail(position_of(start), position_of(start + (has_star ? 1 : 0)),
         "cannot have both 'except' and 'except*' on the same 'try'");
  }
  Body body = colon_and_block(start, has_star ? "'except*' statement" : "'except' statement");
  return body.empty() ? nullptr : make<ExceptHandler>(since(start), type, id, body);
}

Stmt* Parser::try_statement() {
  Mark start = next_++;
  insist_on(Colon, ":");
  Body body = block(start, "'try' statement");
  if (body.empty()) return nullptr;
  if (diagnosing_ && !at(Except) && !at(Finally)) fail_at_last_token("expected 'except' or 'finally' block");
  std::vector<ExceptHandler*> handlers;
  std::optional<bool> is_star;
  while (at(Except)) {
    if (!handlers.emplace_back(except_clause(is_star))) return nullptr;
  }
  Body otherwise = handlers.empty() ? Body() : optional_block(Else, "'else' statement");
  Body finally = optional_block(Finally, "'finally' statement");
  if (handlers.empty() && finally.empty()) return nullptr;
  if (is_star == true) require_version(11, "Except* expressions are");
  return tagged(is_star == true ? Kind::TryStar : Kind::Try,
                make<ast::Try>(since(start), body, keep(handlers), otherwise, finally));
}

}  // namespace imugi::ast
