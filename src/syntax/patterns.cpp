// The match statement and its patterns.
#include <fmt/core.h>

#include "syntax/parser.h"

namespace imugi::ast {

Stmt* Parser::match_statement() {
  Mark start = next_++;
  Expr* subject = tuple_of(&Parser::star_named_expression);
  if (!subject || subject->is(Kind::Starred)) return nullptr;
  if (diagnosing_ && at(Newline)) fail_at_last_token("expected ':'");
  if (!take(Colon) || !take(Newline)) return nullptr;
  if (diagnosing_ && !at(Indent)) {
    fail_at_last_token(
        fmt::format("expected an indented block after 'match' statement on line {}", position_of(start).line),
        CompileError::Kind::Indentation);
  }
  if (!take(Indent)) return nullptr;
  std::vector<MatchCase*> cases;
  do {
    if (!cases.emplace_back(case_block())) return nullptr;
  } while (!take(Dedent));
  require_version(10, "Pattern matching is");
  return make<Match>(since(start), subject, keep(cases));
}

MatchCase* Parser::case_block() {
  if (!at_word("case")) return nullptr;
  Mark start = next_++;
  Pattern* whole = sequence_item();
  if (whole && at(Comma)) {
    auto items = keep(comma_separated(whole, &Parser::sequence_item));
    take(Comma);
    whole = make<MatchSequence>(since(start + 1), items);
  }
  if (!whole || whole->is(Kind::MatchStar)) return nullptr;
  Expr* guard = after(If, &Parser::named_expression);
  Body body = colon_and_block(start, "'case' statement");
  return body.empty() ? nullptr : make<MatchCase>({}, whole, guard, body);
}

Identifier Parser::capture_name() {
  if (at_word("_") || at(Name, Dot) || at(Name, LeftParen) || at(Name, Equal)) return nullptr;
  return identifier();
}

Pattern* Parser::pattern() {
  Nesting nesting(*this);
  Mark start = next_;
  Pattern* result = closed_pattern();
  if (!result) return nullptr;
  if (at(Bar)) {
    std::vector<Pattern*> alternatives{result};
    while (take(Bar)) {
      if (!alternatives.emplace_back(closed_pattern())) return back_to(start);
    }
    result = tagged(Kind::MatchOr, make<MatchOr>(since(start), keep(alternatives)));
  }
  if (!take(As)) return result;
  if (Identifier id = capture_name()) return make<MatchAs>(since(start), result, id);
  if (diagnosing_ && at_word("_")) fail(peek().position, "cannot use '_' as a target");
  if (Expr* wrong = diagnosing_ && !at(Name) ? expression() : nullptr) fail(wrong->position, "invalid pattern target");
  return back_to(start);
}

Pattern* Parser::sequence_item() {
  Mark start = next_;
  if (!take(Star)) return pattern();
  if (at_word("_") && take(Name)) return make<MatchStar>(since(start));
  Identifier id = capture_name();
  return id ? make<MatchStar>(since(start), id) : back_to(start);
}

// A string, or a number that may be negative or complex.
Expr* Parser::pattern_literal() {
  if (at(String)) return strings();
  Mark start = next_;
  bool is_negative = take(Minus) != nullptr;
  Expr* first = number();
  if (!first) return back_to(start);
  Expr* value = is_negative ? make<UnaryOp>(since(start), UnaryOperator::USub, first) : first;
  if (!at(Plus) && !at(Minus)) return value;
  if (literal_value(first)->is(Constant::Kind::Complex))
    fail(first->position, "real number required in complex literal");
  Operator op = tokens_[next_++].kind == Plus ? Operator::Add : Operator::Sub;
  Expr* second = number();
  if (!second) return back_to(start);
  if (!literal_value(second)->is(Constant::Kind::Complex))
    fail(second->position, "imaginary number required in complex literal");
  return make<BinOp>(since(start), value, op, second);
}

Expr* Parser::dotted_value() {
  Mark start = next_;
  Expr* value = name();
  while (value && at(Dot, Name)) value = trailer(start, value);
  return value;
}

Pattern* Parser::closed_pattern() {
  Mark start = next_;
  switch (peek().kind) {
    case None:
    case True:
    case False: return make<MatchSingleton>(position_of(start), literal_value(atom()));
    case LeftParen: return bracketed_pattern(RightParen);
    case LeftBracket: return bracketed_pattern(RightBracket);
    case LeftBrace: return mapping_pattern();
    case Name: break;
    default: {
      Expr* value = pattern_literal();
      return value ? make<MatchValue>(since(start), value) : nullptr;
    }
  }
  if (at_word("_")) return make<MatchAs>(position_of(next_++));
  if (Identifier id = capture_name()) return make<MatchAs>(since(start), nullptr, id);
  Expr* value = dotted_value();
  if (at(LeftParen)) return class_pattern(start, value);
  return at(Dot) || at(Equal) ? back_to(start) : make<MatchValue>(since(start), value);
}

Pattern* Parser::bracketed_pattern(TokenKind closer) {
  Mark start = next_++;
  std::vector<Pattern*> items;
  if (Pattern* first = sequence_item()) {
    if (closer == RightParen && take(closer)) return first->is(Kind::MatchStar) ? back_to(start) : first;
    items = comma_separated(first, &Parser::sequence_item);
    take(Comma);
  }
  return take(closer) ? make<MatchSequence>(since(start), keep(items)) : back_to(start);
}

Pattern* Parser::mapping_pattern() {
  Mark start = next_++;
  std::vector<Expr*> keys;
  std::vector<Pattern*> values;
  Identifier rest = nullptr;
  while (!rest && !at(RightBrace)) {
    if (take(DoubleStar)) {
      rest = capture_name();
      if (!rest) return back_to(start);
    } else {
      Expr* key = at(Name, Dot) ? dotted_value() : at(None) || at(True) || at(False) ? atom() : pattern_literal();
      if (!keys.emplace_back(key) || !take(Colon) || !values.emplace_back(pattern())) return back_to(start);
    }
    if (!take(Comma)) break;
  }
  return take(RightBrace) ? make<MatchMapping>(since(start), keep(keys), keep(values), rest) : back_to(start);
}

Pattern* Parser::class_pattern(Mark start, Expr* type) {
  ++next_;
  std::vector<Pattern*> positional, keyword_patterns;
  std::vector<Identifier> keywords;
  while (!at(RightParen)) {
    if (at(Name, Equal)) {
      keywords.push_back(identifier());
      ++next_;
      if (!keyword_patterns.emplace_back(pattern())) return back_to(start);
    } else if (keywords.empty()) {
      if (!positional.emplace_back(pattern())) return back_to(start);
    } else {
      Pattern* first = diagnosing_ ? pattern() : nullptr;
      if (!first) return back_to(start);
      fail(first->position, comma_separated(first, &Parser::pattern).back()->position,
           "positional patterns follow keyword patterns");
    }
    if (!take(Comma)) break;
  }
  if (!take(RightParen)) return back_to(start);
  return make<MatchClass>(since(start), type, keep(positional), keep(keywords), keep(keyword_patterns));
}

}  // namespace imugi::ast
