// Expressions, from the loosest operator down to calls and subscripts.
#include "syntax/parser.h"

namespace imugi::ast {
namespace {

// Zero for a token that is no left-associative binary operator.
int binary_precedence(TokenKind kind) {
  using enum TokenKind;
  switch (kind) {
    case Bar: return 1;
    case Caret: return 2;
    case Ampersand: return 3;
    case LeftShift:
    case RightShift: return 4;
    case Plus:
    case Minus: return 5;
    case Star:
    case Slash:
    case DoubleSlash:
    case Percent:
    case At: return 6;
    default: return 0;
  }
}

}  // namespace

Expr* Parser::remembered(Memo memo, Rule rule) {
  size_t key = next_ * static_cast<size_t>(Memo::kCount) + static_cast<size_t>(memo);
  if (auto found = remembered_.find(key); found != remembered_.end()) {
    next_ = found->second.second;
    return found->second.first;
  }
  Expr* result = (this->*rule)();
  remembered_[key] = {result, next_};
  return result;
}

Expr* Parser::after(TokenKind kind, Rule rule) {
  Mark start = next_;
  Expr* result = take(kind) ? (this->*rule)() : nullptr;
  return result ? result : back_to(start);
}

// One item, or a tuple if a comma follows it.
Expr* Parser::tuple_of(Rule item) {
  Mark start = next_;
  Expr* first = (this->*item)();
  if (!first || !at(Comma)) return first;
  Exprs items = keep(comma_separated(first, item));
  take(Comma);
  return tagged(Kind::Tuple,
                make<Tuple>(since(start), items, item == &Parser::star_target ? Context::Store : Context::Load));
}

Expr* Parser::starred(Rule operand) {
  Mark start = next_;
  Expr* value = after(Star, operand);
  return value ? make<Starred>(since(start), value, Context::Load) : nullptr;
}

Expr* Parser::yield_expression() {
  Mark start = next_++;
  if (Expr* source = after(From, &Parser::expression))
    return tagged(Kind::YieldFrom, make<YieldFrom>(since(start), source));
  Expr* value = star_expressions();
  return make<ast::Yield>(since(start), value);
}

Expr* Parser::named_expression() {
  if (diagnosing_ && !at(Name, ColonEqual)) remembered(Memo::NamedCheck, &Parser::check_named_expression);
  return assignment_expression();
}

// `name := value`, or an expression that no `:=` follows.
Expr* Parser::assignment_expression() {
  Mark start = next_;
  if (!at(Name, ColonEqual)) {
    Expr* value = expression();
    return value && !at(ColonEqual) ? value : back_to(start);
  }
  Expr* target = name();
  target->as<ast::Name>().ctx = Context::Store;
  Expr* value = after(ColonEqual, &Parser::expression);
  if (!value) return back_to(start);
  require_version(8, "Assignment expressions are");
  return make<NamedExpr>(since(start), target, value);
}

Expr* Parser::checked_expression() {
  if (diagnosing_) check_expression();
  return conditional();
}

Expr* Parser::conditional() {
  Nesting nesting(*this);
  if (at(Lambda)) return lambda();
  Mark start = next_;
  Expr* body = disjunction();
  if (!body || !at(If)) return body;
  Mark body_end = next_;
  Expr* test = after(If, &Parser::disjunction);
  Expr* otherwise = test ? after(Else, &Parser::expression) : nullptr;
  if (otherwise) return make<IfExp>(since(start), test, body, otherwise);
  back_to(body_end);
  return body;
}

Expr* Parser::lambda() {
  Mark start = next_++;
  Arguments* arguments = parameters(Colon);
  Expr* body = arguments ? after(Colon, &Parser::expression) : nullptr;
  return body ? make<ast::Lambda>(since(start), arguments, body) : back_to(start);
}

Expr* Parser::boolean_chain(TokenKind keyword, Rule operand) {
  Mark start = next_;
  Expr* first = (this->*operand)();
  if (!first || !at(keyword)) return first;
  std::vector<Expr*> values{first};
  while (Expr* value = after(keyword, operand)) values.push_back(value);
  if (values.size() == 1) return first;
  return make<BoolOp>(since(start), keyword == And ? BoolOperator::And : BoolOperator::Or, keep(values));
}

Expr* Parser::inversion() {
  if (!at(Not)) return comparison();
  Nesting nesting(*this);
  Mark start = next_;
  Expr* operand = after(Not, &Parser::inversion);
  return operand ? make<UnaryOp>(since(start), UnaryOperator::Not, operand) : nullptr;
}

std::optional<Comparison> Parser::comparison_operator() {
  const Token& token = peek();
  if (token.kind == NotEqual && (token.text == "<>") != compilation_.options.barry_as_bdfl) {
    if (token.text == "!=") fail_at_last_token("with Barry as BDFL, use '<>' instead of '!='");
    return std::nullopt;
  }
  if (token.kind >= EqualEqual && token.kind <= GreaterEqual) {
    ++next_;
    return Comparison(static_cast<int>(token.kind) - static_cast<int>(EqualEqual));
  }
  if (take(In)) return Comparison::In;
  if (take(Is)) return take(Not) ? Comparison::IsNot : Comparison::Is;
  if (!at(Not, In)) return std::nullopt;
  next_ += 2;
  return Comparison::NotIn;
}

Expr* Parser::comparison() {
  Mark start = next_;
  Expr* left = bitwise_or();
  if (!left) return nullptr;
  std::vector<Comparison> operators;
  std::vector<Expr*> operands;
  for (Mark mark = next_; auto op = comparison_operator(); mark = next_) {
    Expr* operand = bitwise_or();
    if (!operand) {
      back_to(mark);
      break;
    }
    operators.push_back(*op);
    operands.push_back(operand);
  }
  return operands.empty() ? left : make<Compare>(since(start), left, keep(operators), keep(operands));
}

Expr* Parser::binary(int min_precedence) {
  Mark start = next_;
  Expr* left = factor();
  // An operator whose right side failed in an inner call is not tried again here.
  for (int ceiling = 6; left;) {
    TokenKind kind = peek().kind;
    int precedence = binary_precedence(kind);
    if (precedence < min_precedence || precedence > ceiling) break;
    Mark mark = next_++;
    Expr* right = binary(precedence + 1);
    if (!right) {
      back_to(mark);
      break;
    }
    if (kind == At) require_version(5, "The '@' operator is");
    left = make<BinOp>(since(start), left, Operator(static_cast<int>(kind) - static_cast<int>(Plus)), right);
    ceiling = precedence;
  }
  return left;
}

Expr* Parser::factor() {
  TokenKind kind = peek().kind;
  if (kind != Plus && kind != Minus && kind != Tilde) return power();
  Nesting nesting(*this);
  Mark start = next_;
  Expr* operand = after(kind, &Parser::factor);
  UnaryOperator op = kind == Plus ? UnaryOperator::UAdd : kind == Minus ? UnaryOperator::USub : UnaryOperator::Invert;
  return operand ? make<UnaryOp>(since(start), op, operand) : nullptr;
}

Expr* Parser::power() {
  Mark start = next_;
  Expr* base = nullptr;
  if (!at(Await)) {
    base = primary();
  } else if (Expr* awaited = after(Await, &Parser::primary)) {
    require_version(5, "Await expressions are");
    base = make<ast::Await>(since(start), awaited);
  }
  if (!base || !at(DoubleStar)) return base;
  Nesting nesting(*this, 2);
  Expr* exponent = after(DoubleStar, &Parser::factor);
  return exponent ? make<BinOp>(since(start), base, Operator::Pow, exponent) : base;
}

Expr* Parser::atom_with_trailers() {
  Mark start = next_;
  Expr* value = atom();
  while (Expr* longer = value ? trailer(start, value) : nullptr) value = longer;
  return value;
}

Expr* Parser::trailer(Mark start, Expr* value) {
  Mark mark = next_;
  if (at(LeftParen)) return call_arguments(start, value);
  if (take(Dot)) {
    Identifier attribute = identifier();
    return attribute ? make<Attribute>(since(start), value, attribute, Context::Load) : back_to(mark);
  }
  if (!take(LeftBracket)) return nullptr;
  Expr* index = tuple_of(&Parser::slice);
  if (!index || !take(RightBracket)) return back_to(mark);
  if (index->is(Kind::Starred))
    index = tagged(Kind::Tuple, make<Tuple>(index->position, keep(std::vector{index}), Context::Load));
  return make<Subscript>(since(start), value, index, Context::Load);
}

Expr* Parser::slice() {
  if (at(Star)) return starred(&Parser::expression);
  if (at(Name, ColonEqual)) return named_expression();
  Mark start = next_;
  Expr* lower = expression();
  if (!take(Colon)) {
    if (!diagnosing_) return lower;
    back_to(start);
    return named_expression();
  }
  Expr* upper = expression();
  Expr* step = take(Colon) ? expression() : nullptr;
  return make<Slice>(since(start), lower, upper, step);
}

}  // namespace imugi::ast
