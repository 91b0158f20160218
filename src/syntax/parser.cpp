// The parser's entry points, and how it chooses and places its error.
#include "syntax/parser.h"

#include <fmt/core.h>

#include "base/unicode.h"
#include "base/utf8.h"
#include "syntax/parse.h"

namespace imugi::ast {
namespace {

constexpr int kMaxParserDepth = 6000;

bool is_layout(TokenKind kind) { return kind <= TokenKind::Dedent; }

int offset_in_characters(std::string_view line, int offset) {
  if (offset <= 0) return offset;
  std::string_view before = line.substr(0, offset);
  auto count = std::count_if(before.begin(), before.end(), [](char c) { return !utf8::is_continuation(c); });
  return static_cast<int>(count) + (static_cast<size_t>(offset) > line.size() ? 1 : 0);
}

}  // namespace

Parser::Parser(Compilation& compilation, const SourceText& source, TextOrigin origin, const Parser* outer)
    : compilation_(compilation),
      constants_(compilation.constants),
      source_(source),
      origin_(origin),
      is_fragment_(outer != nullptr),
      list_(tokenize(compilation, source.text, origin, is_fragment_)) {}

Parser::Nesting::Nesting(Parser& parser, int cost) : depth_(parser.depth_), cost_(cost) {
  parser.compilation_.count_work();
  if (depth_ >= kMaxParserDepth || parser.compilation_.stack_is_exhausted())
    fail_compilation(CompileError::Kind::Memory, "");
  depth_ += cost;
}

void Parser::see(size_t index) {
  seen_ = index + 1;
  if (tokens_[index].kind != Error) return;
  CompileError error = *list_.error;
  if (!error.text) locate(error);
  throw error;
}

Position Parser::since(Mark start) const {
  Mark last = next_ - 1;
  while (last > start && is_layout(tokens_[last].kind)) --last;
  return {position_of(start).line, position_of(last).end_line, position_of(start).column, position_of(last).end_column};
}

Node* Parser::run() {
  Node* tree = nullptr;
  try {
    tree = root();
  } catch (CompileError& error) {
    if (error.kind > CompileError::Kind::Tab) throw;
    report(std::move(error));
  }
  if (!tree) report(std::nullopt);
  if (tree->is(Kind::Interactive) && !compilation_.options.at_prompt) {
    auto is_code = [](const Token& token) { return !is_layout(token.kind) || (token.kind == Error); };
    if (std::any_of(tokens_.begin() + static_cast<ptrdiff_t>(seen_), tokens_.end(), is_code)) {
      fail_at_last_token("multiple statements found while compiling a single statement");
    }
  }
  return tree;
}

Node* Parser::root() {
  if (is_fragment_) return star_expressions();
  switch (compilation_.options.mode) {
    case SourceMode::Single: return interactive_root();
    case SourceMode::FunctionType: return function_type_root();
    case SourceMode::Eval: {
      Expr* body = tuple_of(&Parser::expression);
      while (body && take(Newline)) {
      }
      return body && at(End) ? make<Expression>({}, body) : nullptr;
    }
    case SourceMode::Exec: break;
  }
  std::vector<Stmt*> body;
  statements(body);
  if (!at(End)) return nullptr;
  std::vector<TypeIgnore*> ignores;
  for (const auto& comment : list_.type_ignores)
    ignores.push_back(make<TypeIgnore>({}, comment.line, constants_.str(comment.tag)));
  return make<Module>({}, keep(body), keep(ignores));
}

Node* Parser::interactive_root() {
  std::vector<Stmt*> body;
  if (const Token* newline = take(Newline)) {
    body.push_back(make<ast::Pass>(newline->position));
  } else if (Stmt* compound = compound_statement()) {
    if (!take(Newline)) return nullptr;
    body.push_back(compound);
  } else if (!simple_statements(body)) {
    return nullptr;
  }
  return make<Interactive>({}, keep(body));
}

Node* Parser::function_type_root() {
  if (!take(LeftParen)) return nullptr;
  std::vector<Expr*> types;
  for (int stars = 0; !at(RightParen);) {
    if (!types.empty() && !take(Comma)) return nullptr;
    int found = take(Star) ? 1 : take(DoubleStar) ? 2 : 0;
    if (stars > 0 && found <= stars) return nullptr;
    stars = found;
    if (!types.emplace_back(expression())) return nullptr;
  }
  ++next_;
  Expr* returns = after(Arrow, &Parser::expression);
  while (returns && take(Newline)) {
  }
  return returns && at(End) ? make<FunctionType>({}, keep(types), returns) : nullptr;
}

void Parser::report(std::optional<CompileError> error) {
  const CompileOptions& options = compilation_.options;
  const Token& furthest = tokens_[seen_ - 1];
  if (options.allow_incomplete_input && !is_fragment_ && furthest.hit_end) fail_at_last_token("incomplete input");
  if (!error) {
    is_second_pass_ = diagnosing_ = true;
    next_ = 0;
    try {
      root();
    } catch (CompileError& found) {
      if (found.kind == CompileError::Kind::RaisedByHost) throw;
      if (found.kind <= CompileError::Kind::Tab) error = std::move(found);
    }
  }
  if (!error && (furthest.kind == Indent || furthest.kind == Dedent)) {
    fail_at_last_token(furthest.kind == Indent ? "unexpected indent" : "unexpected unindent",
                       CompileError::Kind::Indentation);
  }
  // A bad token further on is often the real cause.
  if (seen_ < tokens_.size() && list_.error && !options.at_prompt) {
    if (list_.error_is_lexical) throw CompileError(*list_.error);
    const std::optional<Token>& bracket = list_.unclosed_bracket;
    if (bracket && position_of(seen_ - 1).line > bracket->position.line) {
      fail(bracket->position, fmt::format("'{}' was never closed", bracket->text));
    }
  }
  if (error) throw CompileError(*error);
  fail(furthest.position, "invalid syntax");
}

// Adds the line's text, and turns offsets in bytes into offsets in characters.
void Parser::locate(CompileError& error) const {
  if (error.line < 0) return;
  if (is_fragment_) {
    error.message.insert(0, "f-string: ");
    error.offset -= origin_.column;
    error.end_offset -= origin_.column;
  } else if (compilation_.options.mode == SourceMode::Exec) {
    error.text = compilation_.host.file_line(error.line);
  }
  if (!error.text) {
    std::string_view line = source_.line(error.line - origin_.line + 1);
    if (error.line < position_of(seen_ - 1).end_line && line.ends_with('\n')) line.remove_suffix(1);
    error.text = line;
  }
  if (!source_.has_encoding) return;
  error.offset = offset_in_characters(*error.text, error.offset);
  error.end_offset = offset_in_characters(*error.text, error.end_offset);
}

void Parser::fail(const Position& position, std::string message, CompileError::Kind kind) {
  CompileError error{
      kind, std::move(message), position.line, position.column + 1, position.end_line, position.end_column + 1};
  locate(error);
  throw error;
}

void Parser::fail(const Position& first, const Position& last, std::string message) {
  fail({first.line, last.end_line, first.column, last.end_column}, std::move(message));
}

void Parser::fail_from(const Position& first, std::string message) {
  const Token& last = tokens_[seen_ - 1];
  fail({first.line, last.position.end_line, first.column, last.cursor - 1}, std::move(message));
}

void Parser::fail_at_last_token(std::string message, CompileError::Kind kind) {
  const Token& last = tokens_[seen_ - 1];
  Position position = last.position;
  if (position.column < 0) position = {position.line, position.end_line, last.cursor - 1, -2};
  fail(position, std::move(message), kind);
}

void Parser::insist_on(TokenKind kind, std::string_view spelling) {
  if (!take(kind)) fail(peek().position, fmt::format("expected '{}'", spelling));
}

void Parser::require_version(int minor, std::string_view feature) {
  if (compilation_.options.feature_version >= minor) return;
  fail_at_last_token(fmt::format("{} only supported in Python 3.{} and greater", feature, minor));
}

Identifier Parser::identifier() {
  const Token* token = take(Name);
  if (!token) return nullptr;
  if (utf8::is_ascii(token->text)) return constants_.str(token->text);
  return constants_.str(utf8::from_utf32(unicode::normalize(unicode::Form::NFKC, utf8::to_utf32(token->text))));
}

Identifier Parser::type_comment() {
  const Token* token = take(TypeComment);
  if (!token) return nullptr;
  if (std::string fault = describe_invalid_utf8(token->text); !fault.empty())
    fail(token->position, "(unicode error) " + fault);
  return constants_.str(token->text);
}

}  // namespace imugi::ast

namespace imugi {

ast::Root* parse(Compilation& compilation, std::string_view source) {
  SourceText text = decode_source(compilation, source);
  return &ast::Parser(compilation, text).run()->as<ast::Root>();
}

}  // namespace imugi
