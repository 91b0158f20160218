// Well-known mistakes in expressions and assignments, which the second pass looks for.
#include <fmt/core.h>

#include <utility>

#include "syntax/parser.h"

namespace imugi::ast {
namespace {

constexpr const char* kMeantComparison = "invalid syntax. Maybe you meant '==' or ':=' instead of '='?";
constexpr const char* kNeedsParentheses = "Generator expression must be parenthesized";

bool was_statement_in_python2(const Expr& expression) {
  if (!expression.is(Kind::Name)) return false;
  std::string_view name = expression.as<Name>().id->text();
  return name == "print" || name == "exec";
}

// CPython takes any start of a soft keyword for one.
bool resembles_soft_keyword(std::string_view name) {
  return name == "_" || std::string_view("case").starts_with(name) || std::string_view("match").starts_with(name);
}

const Position& end_of(std::span<Comprehension*> clauses) {
  const Comprehension& last = *clauses.back();
  return (last.ifs.empty() ? last.iter : last.ifs.back())->position;
}

// A loop's target, read as an expression, runs on into `in iterable`.
Expr* find_invalid_loop_target(Expr* target) {
  if (target->is(Kind::Compare)) {
    auto& comparison = target->as<Compare>();
    return comparison.ops[0] == Comparison::In ? find_invalid_loop_target(comparison.left) : nullptr;
  }
  if (target->is(Kind::Starred)) return find_invalid_loop_target(target->as<Starred>().value);
  if (!target->is(Kind::Tuple) && !target->is(Kind::List)) return find_invalid_target(target, true);
  for (Expr* item : target->as<Tuple>().elts) {
    if (Expr* invalid = find_invalid_loop_target(item)) return invalid;
  }
  return nullptr;
}

}  // namespace

std::string_view describe(const Expr& expression) {
  switch (expression.tag) {
    case Kind::Attribute: return "attribute";
    case Kind::Subscript: return "subscript";
    case Kind::Starred: return "starred";
    case Kind::Name: return "name";
    case Kind::List: return "list";
    case Kind::Tuple: return "tuple";
    case Kind::Lambda: return "lambda";
    case Kind::Call: return "function call";
    case Kind::GeneratorExp: return "generator expression";
    case Kind::Yield:
    case Kind::YieldFrom: return "yield expression";
    case Kind::Await: return "await expression";
    case Kind::ListComp: return "list comprehension";
    case Kind::SetComp: return "set comprehension";
    case Kind::DictComp: return "dict comprehension";
    case Kind::Dict: return "dict literal";
    case Kind::Set: return "set display";
    case Kind::JoinedStr:
    case Kind::FormattedValue: return "f-string expression";
    case Kind::Compare: return "comparison";
    case Kind::IfExp: return "conditional expression";
    case Kind::NamedExpr: return "named expression";
    case Kind::Literal:
      switch (expression.as<Literal>().value->kind()) {
        case Constant::Kind::None: return "None";
        case Constant::Kind::True: return "True";
        case Constant::Kind::False: return "False";
        case Constant::Kind::Ellipsis: return "ellipsis";
        default: return "literal";
      }
    default: return "expression";
  }
}

void Parser::check_expression() {
  Nesting nesting(*this);  // Any name may be a `print` whose operands are all that follows.
  Mark start = next_;
  bool may_lack_comma = !at(Name, String) && !(at(Name) && resembles_soft_keyword(peek().text));
  if (Expr* first = disjunction()) {
    Mark end = next_;
    diagnosing_ = false;
    Expr* second = may_lack_comma ? conditional() : nullptr;
    diagnosing_ = true;
    if (second && !was_statement_in_python2(*first) && tokens_[next_ - 1].bracket_depth != 0) {
      fail(first->position, second->position, "invalid syntax. Perhaps you forgot a comma?");
    }
    back_to(end);
    Expr* test = after(If, &Parser::disjunction);
    if (test && !at(Else) && !at(Colon)) fail(first->position, test->position, "expected 'else' after 'if' expression");
  }
  back_to(start);
  if (Expr* function = name(); function && !at(LeftParen)) {
    Expr* operand = star_expressions();
    if (operand && was_statement_in_python2(*function)) {
      fail(function->position, operand->position,
           fmt::format("Missing parentheses in call to '{0}'. Did you mean {0}(...)?", tokens_[start].text));
    }
  }
  back_to(start);
}

Expr* Parser::check_named_expression() {
  Mark start = next_;
  if (Expr* target = expression(); target && after(ColonEqual, &Parser::expression)) {
    fail(target->position, fmt::format("cannot use assignment expressions with {}", describe(*target)));
  }
  back_to(start);
  bool is_name = at(Name, Equal);
  bool is_exempt = at(True) || at(False) || at(None);
  if (Expr* first = at(LeftParen) || at(LeftBracket) ? atom() : nullptr) {
    bool is_group =
        first->position.column != position_of(start).column || first->position.line != position_of(start).line;
    is_exempt = !is_group && !first->is(Kind::ListComp);
  }
  back_to(start);
  Expr* target = is_exempt ? nullptr : bitwise_or();
  Expr* value = target ? after(Equal, &Parser::bitwise_or) : nullptr;
  if (value && !at(Equal) && !at(ColonEqual)) {
    if (is_name) fail(target->position, value->position, kMeantComparison);
    fail(target->position,
         fmt::format("cannot assign to {} here. Maybe you meant '==' instead of '='?", describe(*target)));
  }
  return back_to(start);
}

void Parser::check_assignment() {
  Mark start = next_;
  auto is_annotated = [&] { return after(Colon, &Parser::expression) != nullptr; };
  Expr* target = at(LeftParen) || at(LeftBracket) ? atom() : nullptr;
  if (target && (target->is(Kind::List) || target->is(Kind::Tuple)) && is_annotated()) {
    fail(target->position, fmt::format("only single target (not {}) can be annotated", describe(*target)));
  }
  back_to(start);
  if (target = star_named_expression(); target && take(Comma)) {
    tuple_of(&Parser::star_named_expression);
    if (is_annotated()) fail(target->position, "only single target (not tuple) can be annotated");
  }
  back_to(start);
  if (target = expression(); target && is_annotated()) fail(target->position, "illegal target for annotation");
  back_to(start);
  for (;;) {
    bool is_yield = at(Yield);
    target = assigned_value();
    if (!target || !take(Equal)) break;
    if (is_yield) fail(target->position, "assignment to yield expression not possible");
    check_target(target, TargetUse::Assign);
  }
  back_to(start);
  if (target = star_expressions(); target && peek().kind >= PlusEqual && peek().kind <= DoubleSlashEqual) {
    if (after(peek().kind, &Parser::assigned_value)) {
      fail(target->position, fmt::format("'{}' is an illegal expression for augmented assignment", describe(*target)));
    }
  }
  back_to(start);
}

void Parser::check_target(Expr* target, TargetUse use) {
  if (!target) return;
  Expr* invalid =
      use == TargetUse::Loop ? find_invalid_loop_target(target) : find_invalid_target(target, use == TargetUse::Assign);
  if (invalid)
    fail(invalid->position,
         fmt::format("cannot {} {}", use == TargetUse::Delete ? "delete" : "assign to", describe(*invalid)));
}

void Parser::check_arguments() {
  Mark start = next_;
  Call* call = argument_list();
  if (!call) return;
  Mark end = next_;
  if (at(Comma, Star)) fail(call->position, "iterable argument unpacking follows keyword argument unpacking");
  if (auto clauses = comprehension_clauses(); !clauses.empty()) {
    bool is_first = call->args.size() == 1 && call->keywords.empty();
    if (is_first && call->args[0]->is(Kind::Starred)) {
      if (at(RightParen)) fail(call->args[0]->position, "iterable unpacking cannot be used in comprehension");
    } else if (call->args.size() > 1 || (is_first && at(Comma))) {
      fail(call->args.back()->position, end_of(clauses), kNeedsParentheses);
    }
  }
  back_to(end);
  if (take(Comma)) {
    Expr* element = expression();
    if (auto clauses = element ? comprehension_clauses() : std::span<Comprehension*>(); !clauses.empty()) {
      fail(element->position, end_of(clauses), kNeedsParentheses);
    }
    back_to(end + 1);
    if (argument_list()) {
      bool unpacks =
          std::any_of(call->keywords.begin(), call->keywords.end(), [](Keyword* keyword) { return !keyword->arg; });
      fail_at_last_token(unpacks ? "positional argument follows keyword argument unpacking"
                                 : "positional argument follows keyword argument");
    }
  }
  back_to(start);
}

void Parser::check_keyword_argument() {
  Mark start = next_;
  if (at(True, Equal) || at(False, Equal) || at(None, Equal)) {
    fail(position_of(start), position_of(start + 1), fmt::format("cannot assign to {}", peek().text));
  }
  if (at(Name, Equal)) {
    next_ += 2;
    if (expression() && !comprehension_clauses().empty())
      fail(position_of(start), position_of(start + 1), kMeantComparison);
  } else if (Expr* target = expression(); target && at(Equal)) {
    fail(target->position, peek().position, R"(expression cannot contain assignment, perhaps you meant "=="?)");
  }
  back_to(start);
}

void Parser::check_group() {
  Mark start = next_;
  if (Expr* value = starred(&Parser::expression); value && at(RightParen))
    fail(value->position, "cannot use starred expression here");
  back_to(start);
  if (after(DoubleStar, &Parser::expression) && at(RightParen))
    fail(position_of(start), "cannot use double starred expression here");
  back_to(start);
}

void Parser::check_comprehension(Mark first_item, bool allows_tuple) {
  Mark resume = std::exchange(next_, first_item);
  if (Expr* value = starred(&Parser::expression); value && !comprehension_clauses().empty()) {
    fail(value->position, "iterable unpacking cannot be used in comprehension");
  }
  back_to(first_item);
  if (Expr* first = allows_tuple ? star_named_expression() : nullptr; first && at(Comma)) {
    Position comma = peek().position;
    Expr* last = comma_separated(first, &Parser::star_named_expression).back();
    take(Comma);
    if (!comprehension_clauses().empty()) {
      fail(first->position, last == first ? comma : last->position,
           "did you forget parentheses around the comprehension target?");
    }
  }
  back_to(resume);
}

void Parser::check_dict_item(bool is_first) {
  Mark start = next_;
  Expr* key = expression();
  if (!key) return;
  const Token* colon = take(Colon);
  if (!colon && !is_first) {
    fail({key->position.line, key->position.end_line, key->position.end_column - 1, -1},
         "':' expected after dictionary key");
  }
  if (colon && (at(RightBrace) || at(Comma))) fail(colon->position, "expression expected after dictionary key and ':'");
  if (Expr* value = colon ? starred(&Parser::bitwise_or) : nullptr)
    fail_from(value->position, "cannot use a starred expression in a dictionary value");
  back_to(start);
}

}  // namespace imugi::ast
