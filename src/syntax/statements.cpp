// Statements that fit on one line.
#include "syntax/parser.h"

namespace imugi::ast {
namespace {

bool is_single_target(const Expr& target) {
  return target.is(Kind::Name) || target.is(Kind::Attribute) || target.is(Kind::Subscript);
}

}  // namespace

bool Parser::statements(std::vector<Stmt*>& out) {
  for (;;) {
    if (Stmt* compound = compound_statement()) {
      out.push_back(compound);
    } else if (!simple_statements(out)) {
      return !out.empty();
    }
  }
}

bool Parser::simple_statements(std::vector<Stmt*>& out) {
  Mark start = next_;
  size_t old_size = out.size();
  while (Stmt* statement = simple_statement()) {
    out.push_back(statement);
    if (!take(Semicolon)) break;
  }
  if (out.size() > old_size && take(Newline)) return true;
  out.resize(old_size);
  back_to(start);
  return false;
}

Stmt* Parser::simple_statement() {
  Mark start = next_;
  switch (peek().kind) {
    case Pass: return make<ast::Pass>(position_of(next_++));
    case Break: return tagged(Kind::Break, make<ast::Break>(position_of(next_++)));
    case Continue: return tagged(Kind::Continue, make<ast::Continue>(position_of(next_++)));
    case Global: return name_declaration(Kind::Global);
    case Nonlocal: return name_declaration(Kind::Nonlocal);
    case Import: return import_statement();
    case From: return import_from();
    case Del: return delete_statement();
    case Return: {
      ++next_;
      Expr* value = star_expressions();
      return make<ast::Return>(since(start), value);
    }
    case Raise: {
      ++next_;
      Expr* exception = expression();
      Expr* cause = exception ? after(From, &Parser::expression) : nullptr;
      return make<ast::Raise>(since(start), exception, cause);
    }
    case Assert: {
      Expr* test = after(Assert, &Parser::expression);
      Expr* message = test ? after(Comma, &Parser::expression) : nullptr;
      return test ? make<ast::Assert>(since(start), test, message) : nullptr;
    }
    default: return assignment_or_expression();
  }
}

Stmt* Parser::assignment_or_expression() {
  Mark start = next_;
  Expr* first = assigned_value();
  if (!first) return nullptr;
  Mark end = next_;
  if (Stmt* statement = assignment(start, first)) return statement;
  back_to(start);
  if (diagnosing_) check_assignment();
  back_to(end);
  return make<ExprStmt>(since(start), first);
}

// The caller restores the position on failure.
Stmt* Parser::assignment(Mark start, Expr* first) {
  TokenKind kind = peek().kind;
  if (kind == Colon && is_single_target(*first)) {
    Expr* annotation = after(Colon, &Parser::expression);
    if (!annotation) return nullptr;
    Expr* value = after(Equal, &Parser::assigned_value);
    int is_simple = first->is(Kind::Name) && tokens_[start].kind == Name ? 1 : 0;
    require_version(6, is_simple != 0 ? "Variable annotation syntax is" : "Variable annotations syntax is");
    set_context(*first, Context::Store);
    return make<AnnAssign>(since(start), first, annotation, value, is_simple);
  }
  if (kind >= PlusEqual && kind <= DoubleSlashEqual && is_single_target(*first)) {
    Expr* value = after(kind, &Parser::assigned_value);
    if (!value) return nullptr;
    if (kind == AtEqual) require_version(5, "The '@' operator is");
    set_context(*first, Context::Store);
    return make<AugAssign>(since(start), first, Operator(static_cast<int>(kind) - static_cast<int>(PlusEqual)), value);
  }
  if (kind != Equal) return nullptr;
  std::vector<Expr*> targets;
  Expr* value = first;
  while (at(Equal)) {
    if (find_invalid_target(value, true)) return nullptr;
    set_context(*value, Context::Store);
    targets.push_back(value);
    value = after(Equal, &Parser::assigned_value);
    if (!value) return nullptr;
  }
  Identifier comment = type_comment();
  return make<Assign>(since(start), keep(targets), value, comment);
}

Stmt* Parser::delete_statement() {
  Mark start = next_++;
  if (Expr* first = delete_target()) {
    Exprs targets = keep(comma_separated(first, &Parser::delete_target));
    take(Comma);
    if (at(Semicolon) || at(Newline)) return make<Delete>(since(start), targets);
  }
  back_to(start + 1);
  if (diagnosing_) check_target(star_expressions(), TargetUse::Delete);
  return back_to(start);
}

Stmt* Parser::name_declaration(Kind kind) {
  Mark start = next_++;
  Identifier first = identifier();
  if (!first) return back_to(start);
  auto names = keep(comma_separated(first, &Parser::identifier));
  return tagged(kind, make<ast::Global>(since(start), names));
}

Identifier Parser::dotted_name() {
  Identifier first = identifier();
  if (!first || !at(Dot, Name)) return first;
  std::string text(first->text());
  while (at(Dot, Name)) {
    ++next_;
    (text += '.') += identifier()->text();
  }
  return constants_.str(text);
}

Alias* Parser::alias(Identifier (Parser::*read_name)()) {
  Mark start = next_;
  Identifier original = (this->*read_name)();
  if (!original) return nullptr;
  Identifier renamed = at(As, Name) && take(As) ? identifier() : nullptr;
  return make<Alias>(since(start), original, renamed);
}

Stmt* Parser::import_statement() {
  Mark start = next_++;
  Alias* first = module_alias();
  if (!first) return back_to(start);
  auto names = keep(comma_separated(first, &Parser::module_alias));
  return make<ast::Import>(since(start), names);
}

Stmt* Parser::import_from() {
  Mark start = next_++;
  int level = 0;
  for (; at(Dot) || at(Ellipsis); ++next_) level += static_cast<int>(peek().text.size());
  Identifier module = dotted_name();
  if ((!module && level == 0) || !take(Import)) return back_to(start);
  std::vector<Alias*> names;
  if (const Token* star = take(Star)) {
    names.push_back(make<Alias>(star->position, constants_.str("*")));
  } else {
    bool is_parenthesized = take(LeftParen) != nullptr;
    Alias* first = member_alias();
    if (!first) return back_to(start);
    names = comma_separated(first, &Parser::member_alias);
    bool has_comma = take(Comma) != nullptr;
    if (has_comma && diagnosing_ && at(Newline))
      fail_at_last_token("trailing comma not allowed without surrounding parentheses");
    if (is_parenthesized ? !take(RightParen) : has_comma) return back_to(start);
  }
  return make<ImportFrom>(since(start), module, keep(names), level);
}

}  // namespace imugi::ast
