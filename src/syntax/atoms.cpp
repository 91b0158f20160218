// Names, numbers, displays and comprehensions, and expressions as targets.
#include <fmt/core.h>

#include "base/ascii.h"
#include "base/float_text.h"
#include "syntax/parser.h"

namespace imugi::ast {

Expr* Parser::atom() {
  auto literal = [&](Value value) { return make<Literal>(position_of(next_++), value); };
  switch (peek().kind) {
    case Name: return name();
    case Number: return number();
    case String: return strings();
    case True: return literal(constants_.boolean(true));
    case False: return literal(constants_.boolean(false));
    case None: return literal(constants_.none());
    case Ellipsis: return literal(constants_.ellipsis());
    case LeftParen: return parenthesized();
    case LeftBracket: return display(RightBracket);
    case LeftBrace: return display(RightBrace);
    default: return nullptr;
  }
}

Expr* Parser::name() {
  Identifier id = identifier();
  return id ? make<ast::Name>(position_of(next_ - 1), id, Context::Load) : nullptr;
}

Expr* Parser::number() {
  const Token* token = take(Number);
  if (!token) return nullptr;
  std::string_view text = token->text;
  auto underscores = std::count(text.begin(), text.end(), '_');
  if (underscores != 0) require_version(6, "Underscores in numeric literals are");
  char prefix = text.size() > 2 && text[0] == '0' ? ascii::to_lower(text[1]) : '\0';
  Value value = nullptr;
  if (prefix == 'x' || prefix == 'o' || prefix == 'b') {
    value = constants_.integer(BigInt::parse(text.substr(2), prefix == 'x' ? 16 : prefix == 'o' ? 8 : 2));
  } else if (ascii::to_lower(text.back()) == 'j') {
    value = constants_.complex({0, parse_float(text.substr(0, text.size() - 1)).value_or(0)});
  } else if (text.find_first_of(".eE") != text.npos) {
    value = constants_.real(parse_float(text).value_or(0));
  } else {
    auto digit_count = std::ssize(text) - underscores;
    int limit = compilation_.options.max_int_digits;
    if (limit > 0 && digit_count > limit && text[0] != '0') {
      fail({token->position.line, token->position.end_line, -1, -1},
           fmt::format("Exceeds the limit ({} digits) for integer string conversion: value has {} digits; use "
                       "sys.set_int_max_str_digits() to increase the limit - Consider hexadecimal for huge integer "
                       "literals to avoid decimal conversion limits.",
                       limit, digit_count));
    }
    value = constants_.integer(BigInt::parse(text, 10));
  }
  return make<Literal>(token->position, value);
}

Expr* Parser::parenthesized() {
  Mark start = next_++;
  if (take(RightParen)) return tagged(Kind::Tuple, make<Tuple>(since(start), Exprs(), Context::Load));
  bool is_yield = at(Yield), is_starred = at(Star);
  Expr* first = is_yield ? yield_expression() : star_named_expression();
  if (first && !is_starred && take(RightParen)) return first;
  if (first && !is_yield && at(Comma)) {
    Exprs items = keep(comma_separated(first, &Parser::star_named_expression));
    take(Comma);
    if (take(RightParen)) return tagged(Kind::Tuple, make<Tuple>(since(start), items, Context::Load));
  } else if (first && !is_yield && !is_starred) {
    auto clauses = comprehension_clauses();
    if (!clauses.empty() && take(RightParen))
      return tagged(Kind::GeneratorExp, make<GeneratorExp>(since(start), first, clauses));
  }
  if (diagnosing_) {
    back_to(start + 1);
    check_group();
    check_comprehension(start + 1, false);
  }
  return back_to(start);
}

// What stands in square brackets or braces.
Expr* Parser::display(TokenKind closer) {
  Mark start = next_++;
  bool is_list = closer == RightBracket;
  if (is_list && take(closer)) return make<List>(since(start), Exprs(), Context::Load);
  if (!is_list && (at(closer) || at(DoubleStar))) return dict_display(start, nullptr);
  bool is_starred = at(Star);
  bool may_be_key = !is_list && !is_starred && !at(Name, ColonEqual);
  Expr* first = may_be_key ? expression() : star_named_expression();
  if (first && may_be_key && at(Colon)) return dict_display(start, first);
  if (may_be_key && diagnosing_) {
    back_to(start + 1);
    first = named_expression();
  }
  auto clauses = first && !is_starred ? comprehension_clauses() : std::span<Comprehension*>();
  if (!clauses.empty()) {
    if (take(closer))
      return tagged(is_list ? Kind::ListComp : Kind::SetComp, make<ListComp>(since(start), first, clauses));
  } else if (first) {
    Exprs items = keep(comma_separated(first, &Parser::star_named_expression));
    take(Comma);
    if (take(closer))
      return is_list ? static_cast<Expr*>(make<List>(since(start), items, Context::Load))
                     : make<Set>(since(start), items);
  }
  if (diagnosing_) check_comprehension(start + 1, true);
  return back_to(start);
}

// `first_key`, if there is one, has been read.
Expr* Parser::dict_display(Mark start, Expr* first_key) {
  std::vector<Expr*> keys, values;
  for (Mark item = start + 1; (first_key && keys.empty()) || !at(RightBrace); item = next_) {
    Expr* key = first_key && keys.empty() ? first_key : at(DoubleStar) ? nullptr : expression();
    Expr* value = key ? after(Colon, &Parser::expression) : after(DoubleStar, &Parser::bitwise_or);
    if (!value) {
      back_to(item);
      if (diagnosing_) check_dict_item(keys.empty());
      return back_to(start);
    }
    if (auto clauses = keys.empty() ? comprehension_clauses() : std::span<Comprehension*>(); !clauses.empty()) {
      if (!take(RightBrace)) return back_to(start);
      if (key) return make<DictComp>(since(start), key, value, clauses);
      if (diagnosing_) fail(position_of(item), "dict unpacking cannot be used in dict comprehension");
      return back_to(start);
    }
    keys.push_back(key);
    values.push_back(value);
    if (!take(Comma)) break;
  }
  return take(RightBrace) ? make<Dict>(since(start), keep(keys), keep(values)) : back_to(start);
}

std::span<Comprehension*> Parser::comprehension_clauses() {
  std::vector<Comprehension*> clauses;
  while (at(For) || at(Async, For)) {
    Mark start = next_;
    int is_async = take(Async) ? 1 : 0;
    Mark keyword = next_++;
    Expr* target = star_targets();
    if (diagnosing_ && !(target && at(In))) {
      back_to(keyword + 1);
      check_target(star_expressions(), TargetUse::Loop);
    }
    Expr* iterable = target ? after(In, &Parser::disjunction) : nullptr;
    if (!iterable) {
      back_to(start);
      break;
    }
    std::vector<Expr*> conditions;
    while (Expr* condition = after(If, &Parser::disjunction)) conditions.push_back(condition);
    if (is_async != 0) require_version(6, "Async comprehensions are");
    clauses.push_back(make<Comprehension>({}, target, iterable, keep(conditions), is_async));
  }
  return keep(clauses);
}

Expr* Parser::target_from(Rule rule, Context context) {
  Mark start = next_;
  Expr* target = (this->*rule)();
  if (!target || find_invalid_target(target, context == Context::Store)) return back_to(start);
  set_context(*target, context);
  return target;
}

Expr* find_invalid_target(Expr* expression, bool allow_starred) {
  switch (expression->tag) {
    case Kind::Name:
    case Kind::Attribute:
    case Kind::Subscript: return nullptr;
    case Kind::Starred: return allow_starred ? find_invalid_target(expression->as<Starred>().value, true) : expression;
    case Kind::List:
    case Kind::Tuple:
      for (Expr* item : expression->as<List>().elts) {
        if (Expr* invalid = find_invalid_target(item, allow_starred)) return invalid;
      }
      return nullptr;
    default: return expression;
  }
}

void set_context(Expr& target, Context context) {
  switch (target.tag) {
    case Kind::Name: target.as<Name>().ctx = context; break;
    case Kind::Attribute: target.as<Attribute>().ctx = context; break;
    case Kind::Subscript: target.as<Subscript>().ctx = context; break;
    case Kind::Starred:
      target.as<Starred>().ctx = context;
      set_context(*target.as<Starred>().value, context);
      break;
    default:
      target.as<List>().ctx = context;
      for (Expr* item : target.as<List>().elts) set_context(*item, context);
  }
}

}  // namespace imugi::ast
