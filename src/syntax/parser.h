// The recursive-descent parser.
//
// A rule returns null, with the position unchanged, when the tokens do not match. Valid source is read once, with
// almost no backtracking. If that fails, a second pass looks for well-known mistakes at each rule; it backtracks freely
// and remembers results to stay fast. When it finds none, the error is "invalid syntax" at the furthest token that the
// first pass looked at. This is how CPython chooses its messages, so it gives the same ones.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "syntax/ast.h"
#include "syntax/source.h"
#include "syntax/token.h"

namespace imugi::ast {

// How errors call an expression: "function call", "literal" and so on.
std::string_view describe(const Expr& expression);

class Parser {
 public:
  Parser(Compilation& compilation, const SourceText& source, TextOrigin origin = {}, const Parser* outer = nullptr);
  Node* run();

 private:
  using enum TokenKind;
  using Mark = size_t;
  using Rule = Expr* (Parser::*)();
  friend class StringJoiner;

  const Token& peek(size_t ahead = 0) {
    if (next_ + ahead >= seen_) see(next_ + ahead);
    return tokens_[next_ + ahead];
  }
  bool at(TokenKind kind) { return peek().kind == kind; }
  bool at(TokenKind first, TokenKind second) { return at(first) && peek(1).kind == second; }
  bool at_word(std::string_view word) { return at(Name) && peek().text == word; }
  const Token* take(TokenKind kind) { return at(kind) ? &tokens_[next_++] : nullptr; }
  const Position& position_of(Mark mark) const { return tokens_[mark].position; }
  std::nullptr_t back_to(Mark mark) {
    next_ = mark;
    return nullptr;
  }
  // From the token at `start` to the last one taken that is not layout.
  Position since(Mark start) const;

  template <class T, class... Fields>
  T* make(const Position& position, Fields... fields) {
    return compilation_.make(node<T>(position, fields...));
  }
  template <class T>
  static T* tagged(Kind kind, T* node) {
    node->tag = kind;
    return node;
  }
  template <class T>
  std::span<T> keep(const std::vector<T>& items) {
    return compilation_.copy(items);
  }

  // Reads `, item` for as long as it matches, and leaves a final comma.
  template <class T, class Item>
  std::vector<T*> comma_separated(T* first, Item item) {
    std::vector<T*> items{first};
    for (Mark comma = next_; take(TokenKind::Comma); comma = next_) {
      T* found = (this->*item)();
      if (!found) {
        back_to(comma);
        break;
      }
      items.push_back(found);
    }
    return items;
  }

  class Nesting {
   public:
    explicit Nesting(Parser& parser, int cost = 1);
    Nesting(const Nesting&) = delete;
    ~Nesting() { depth_ -= cost_; }

   private:
    int& depth_;
    int cost_;
  };

  // parser.cpp
  void see(size_t index);
  Node* root();
  Node* interactive_root();
  Node* function_type_root();
  [[noreturn]] void report(std::optional<CompileError> error);
  void locate(CompileError& error) const;
  [[noreturn]] void fail(const Position& position, std::string message,
                         CompileError::Kind kind = CompileError::Kind::Syntax);
  [[noreturn]] void fail(const Position& first, const Position& last, std::string message);
  [[noreturn]] void fail_from(const Position& first, std::string message);
  [[noreturn]] void fail_at_last_token(std::string message, CompileError::Kind kind = CompileError::Kind::Syntax);
  void insist_on(TokenKind kind, std::string_view spelling);
  void require_version(int minor, std::string_view feature);
  Identifier identifier();
  Identifier type_comment();

  // expressions.cpp
  // Every cycle of rules that the second pass can enter twice at one place goes through one of these.
  enum class Memo : uint8_t { Expression, Primary, NamedCheck, kCount };
  Expr* remembered(Memo memo, Rule rule);
  Expr* tuple_of(Rule item);
  Expr* starred(Rule operand);
  Expr* star_expressions() { return tuple_of(&Parser::star_expression); }
  Expr* star_expression() { return at(Star) ? starred(&Parser::bitwise_or) : expression(); }
  Expr* star_named_expression() { return at(Star) ? starred(&Parser::bitwise_or) : named_expression(); }
  Expr* assigned_value() { return at(Yield) ? yield_expression() : star_expressions(); }
  Expr* yield_expression();
  Expr* named_expression();
  Expr* assignment_expression();
  Expr* expression() {
    return is_second_pass_ ? remembered(Memo::Expression, &Parser::checked_expression) : conditional();
  }
  Expr* checked_expression();
  Expr* conditional();
  Expr* lambda();
  Expr* disjunction() { return boolean_chain(Or, &Parser::conjunction); }
  Expr* conjunction() { return boolean_chain(And, &Parser::inversion); }
  Expr* boolean_chain(TokenKind keyword, Rule operand);
  Expr* inversion();
  Expr* comparison();
  std::optional<Comparison> comparison_operator();
  Expr* bitwise_or() { return binary(1); }
  Expr* binary(int min_precedence);
  Expr* factor();
  Expr* power();
  Expr* primary() {
    return is_second_pass_ ? remembered(Memo::Primary, &Parser::atom_with_trailers) : atom_with_trailers();
  }
  Expr* atom_with_trailers();
  Expr* trailer(Mark start, Expr* value);
  Expr* slice();
  Expr* after(TokenKind kind, Rule rule);

  // atoms.cpp
  Expr* atom();
  Expr* name();
  Expr* number();
  Expr* parenthesized();
  Expr* display(TokenKind closer);
  Expr* dict_display(Mark start, Expr* first_key);
  std::span<Comprehension*> comprehension_clauses();
  Expr* star_targets() { return tuple_of(&Parser::star_target); }
  Expr* star_target() { return target_from(&Parser::star_primary, Context::Store); }
  Expr* star_primary() { return at(Star) ? starred(&Parser::primary) : primary(); }
  Expr* target_from(Rule rule, Context context);

  // strings.cpp
  Expr* strings();

  // signatures.cpp
  Call* call_arguments(Mark start, Expr* function);
  Call* argument_list();
  Keyword* keyword_argument();
  Arguments* parameters(TokenKind closer);
  Arg* parameter(TokenKind closer, bool allow_starred_annotation = false);
  bool finish_parameter(Arg& parameter, TokenKind closer);

  // statements.cpp
  bool statements(std::vector<Stmt*>& out);
  bool simple_statements(std::vector<Stmt*>& out);
  Stmt* simple_statement();
  Stmt* assignment_or_expression();
  Stmt* assignment(Mark start, Expr* first);
  Stmt* delete_statement();
  Expr* delete_target() { return target_from(&Parser::primary, Context::Del); }
  Stmt* name_declaration(Kind kind);
  Stmt* import_statement();
  Stmt* import_from();
  Identifier dotted_name();
  Alias* alias(Identifier (Parser::*read_name)());
  Alias* module_alias() { return alias(&Parser::dotted_name); }
  Alias* member_alias() { return alias(&Parser::identifier); }

  // compound.cpp
  Stmt* compound_statement();
  Body block(Mark header, std::string_view description);
  Body colon_and_block(Mark header, std::string_view description);
  Body optional_block(TokenKind keyword, std::string_view description);
  Stmt* decorated();
  Stmt* function_definition(Exprs decorators);
  Stmt* class_definition(Exprs decorators);
  Stmt* if_statement();
  Stmt* while_statement();
  Stmt* for_statement();
  Stmt* with_statement();
  WithItem* with_item();
  Stmt* try_statement();
  ExceptHandler* except_clause(std::optional<bool>& is_star);

  // patterns.cpp
  Stmt* match_statement();
  MatchCase* case_block();
  Pattern* pattern();
  Pattern* sequence_item();
  Pattern* closed_pattern();
  Pattern* bracketed_pattern(TokenKind closer);
  Pattern* mapping_pattern();
  Pattern* class_pattern(Mark start, Expr* type);
  Expr* pattern_literal();
  Expr* dotted_value();
  Identifier capture_name();

  // mistakes.cpp: each of these either fails or returns with the position unchanged.
  enum class TargetUse : uint8_t { Assign, Delete, Loop };
  void check_expression();
  Expr* check_named_expression();  // Always null.
  void check_assignment();
  void check_target(Expr* target, TargetUse use);
  void check_arguments();
  void check_keyword_argument();
  void check_group();
  void check_comprehension(Mark first_item, bool allows_tuple);
  void check_dict_item(bool is_first);

  Compilation& compilation_;
  ConstantPool& constants_;
  const SourceText& source_;
  TextOrigin origin_;
  bool is_fragment_;
  TokenList list_;
  const std::vector<Token>& tokens_ = list_.tokens;
  Mark next_ = 0;
  size_t seen_ = 0;  // How many tokens have been looked at.
  int depth_ = 0;
  bool is_second_pass_ = false;
  bool diagnosing_ = false;
  Mark strings_warned_until_ = 0;
  std::unordered_map<size_t, std::pair<Expr*, Mark>> remembered_;
};

// The part of `expression` that cannot be assigned to or deleted, or null.
Expr* find_invalid_target(Expr* expression, bool allow_starred);
void set_context(Expr& target, Context context);

}  // namespace imugi::ast
