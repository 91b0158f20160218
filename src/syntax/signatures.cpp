// The arguments of calls and the parameters of functions.
#include "syntax/parser.h"

namespace imugi::ast {

// Reads from the opening parenthesis. Without a `function`, these are the bases of a class.
Call* Parser::call_arguments(Mark start, Expr* function) {
  Mark open = next_++;
  if (take(RightParen)) return make<Call>(since(start), function);
  Call* call = argument_list();
  if (call && function && call->keywords.empty() && call->args.size() == 1 && !call->args[0]->is(Kind::Starred)) {
    if (auto clauses = comprehension_clauses(); !clauses.empty()) {
      if (take(RightParen)) {
        call->args[0] = tagged(Kind::GeneratorExp, make<GeneratorExp>(since(open), call->args[0], clauses));
        return make<Call>(since(start), function, call->args);
      }
      call = nullptr;
    }
  }
  if (call) take(Comma);
  if (call && take(RightParen)) return make<Call>(since(start), function, call->args, call->keywords);
  back_to(open + 1);
  if (diagnosing_) check_arguments();
  return back_to(open);
}

// As many arguments as stand in a valid order.
Call* Parser::argument_list() {
  Mark start = next_, end = next_;
  std::vector<Expr*> positional;
  std::vector<Keyword*> keywords;
  bool has_double_star = false;
  do {
    Mark item = next_;
    Expr* value = nullptr;
    if (at(Star)) {
      if (!has_double_star) value = starred(&Parser::expression);
    } else if (keywords.empty() && !at(Name, Equal)) {
      value = assignment_expression();
      if (value && at(Equal)) value = back_to(item);
    }
    if (value) {
      positional.push_back(value);
    } else if (Keyword* keyword = keyword_argument()) {
      keywords.push_back(keyword);
      has_double_star |= !keyword->arg;
    } else {
      break;
    }
    end = next_;
  } while (take(Comma));
  back_to(end);
  return end == start ? nullptr : make<Call>(since(start), nullptr, keep(positional), keep(keywords));
}

Keyword* Parser::keyword_argument() {
  if (diagnosing_) check_keyword_argument();
  Mark start = next_;
  Identifier keyword = at(Name, Equal) ? identifier() : nullptr;
  Expr* value = after(keyword ? Equal : DoubleStar, &Parser::expression);
  return value ? make<Keyword>(since(start), keyword, value) : back_to(start);
}

// The closer is a colon for a lambda, whose parameters have no annotations.
Arg* Parser::parameter(TokenKind closer, bool allow_starred_annotation) {
  Mark start = next_;
  Identifier id = identifier();
  if (!id) return nullptr;
  Expr* annotation = nullptr;
  if (closer != Colon)
    annotation = after(Colon, allow_starred_annotation ? &Parser::star_expression : &Parser::expression);
  return make<Arg>(since(start), id, annotation);
}

bool Parser::finish_parameter(Arg& parameter, TokenKind closer) {
  bool has_comma = take(Comma) != nullptr;
  if (closer != Colon) parameter.type_comment = type_comment();
  return has_comma || at(closer);
}

// Reads up to the closer and leaves it. The caller restores the position on failure.
Arguments* Parser::parameters(TokenKind closer) {
  const bool is_lambda = closer == Colon;
  std::vector<Arg*> positional_only, positional, keyword_only;
  std::vector<Expr*> defaults, keyword_defaults;
  Arg* variadic = nullptr;
  Arg* variadic_keywords = nullptr;
  bool after_star = false;
  auto mistake = [&](const Position& position, const char* message) {
    if (diagnosing_) fail(position, message);
    return nullptr;
  };

  while (!at(closer)) {
    const Position& here = peek().position;
    if (variadic_keywords) {
      bool is_parameter = at(Name) || at(Star) || at(DoubleStar) || at(Slash);
      if (!is_parameter) return nullptr;
      return mistake(diagnosing_ && at(Name) ? parameter(closer)->position : here,
                     "arguments cannot follow var-keyword argument");
    }
    if (take(Slash)) {
      if (after_star) return mistake(here, "/ must be ahead of *");
      if (!positional_only.empty()) return mistake(here, "/ may appear only once");
      if (positional.empty())
        return diagnosing_ && at(Comma) ? mistake(here, "at least one argument must precede /") : nullptr;
      if (at(Star)) return mistake(peek().position, "expected comma between / and *");
      if (!take(Comma) && !at(closer)) return nullptr;
      require_version(8, "Positional-only parameters are");
      positional_only.swap(positional);
    } else if (at(Star)) {
      if (after_star && !diagnosing_) return nullptr;
      ++next_;
      bool is_bare = take(Comma) != nullptr;
      if (after_star) {
        Arg* second = is_bare ? nullptr : parameter(closer);
        return is_bare || (second && finish_parameter(*second, closer))
                   ? mistake(here, "* argument may appear only once")
                   : nullptr;
      }
      after_star = true;
      if (at(closer) || (is_bare && at(DoubleStar))) {
        if (diagnosing_ && is_lambda) fail_at_last_token("named arguments must follow bare *");
        return mistake(here, "named arguments must follow bare *");
      }
      if (is_bare && diagnosing_ && at(TypeComment)) fail_at_last_token("bare * has associated type comment");
      if (is_bare) continue;
      variadic = parameter(closer, true);
      bool is_unpacked = variadic && variadic->annotation && variadic->annotation->is(Kind::Starred);
      if (variadic && !is_unpacked && at(Equal))
        return mistake(peek().position, "var-positional argument cannot have default value");
      if (!variadic || !finish_parameter(*variadic, closer)) return nullptr;
    } else if (take(DoubleStar)) {
      variadic_keywords = parameter(closer);
      if (variadic_keywords && at(Equal))
        return mistake(peek().position, "var-keyword argument cannot have default value");
      if (!variadic_keywords || !finish_parameter(*variadic_keywords, closer)) return nullptr;
    } else if (Arg* argument = parameter(closer)) {
      Expr* fallback = after(Equal, &Parser::expression);
      if (!fallback && (at(Equal, RightParen) || at(Equal, Comma)))
        return mistake(peek().position, "expected default value expression");
      if (!finish_parameter(*argument, closer)) return nullptr;
      if (!after_star && !fallback && !defaults.empty()) {
        bool is_recognised = positional_only.empty() || positional.empty();
        return is_recognised ? mistake(argument->position, "non-default argument follows default argument") : nullptr;
      }
      (after_star ? keyword_only : positional).push_back(argument);
      if (after_star || fallback) (after_star ? keyword_defaults : defaults).push_back(fallback);
    } else {
      if (!diagnosing_ || after_star || !defaults.empty() || !positional_only.empty() || !take(LeftParen) || !at(Name))
        return nullptr;
      while (parameter(closer) && take(Comma)) {
      }
      if (!at(RightParen)) return nullptr;
      fail(here, peek().position,
           is_lambda ? "Lambda expression parameters cannot be parenthesized"
                     : "Function parameters cannot be parenthesized");
    }
  }
  return make<Arguments>({}, keep(positional_only), keep(positional), variadic, keep(keyword_only),
                         keep(keyword_defaults), variadic_keywords, keep(defaults));
}

}  // namespace imugi::ast
