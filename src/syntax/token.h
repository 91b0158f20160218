// Tokens, and the tokenizer's result.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "syntax/compilation.h"

namespace imugi {

enum class TokenKind : uint8_t {
  End,
  Error,
  Newline,
  Indent,
  Dedent,
  Name,
  Number,
  String,
  TypeComment,
  Unknown,
  // The binary operators, and then their assigning forms, both in the order of ast::Operator.
  Plus,
  Minus,
  Star,
  At,
  Slash,
  Percent,
  DoubleStar,
  LeftShift,
  RightShift,
  Bar,
  Caret,
  Ampersand,
  DoubleSlash,
  PlusEqual,
  MinusEqual,
  StarEqual,
  AtEqual,
  SlashEqual,
  PercentEqual,
  DoubleStarEqual,
  LeftShiftEqual,
  RightShiftEqual,
  BarEqual,
  CaretEqual,
  AmpersandEqual,
  DoubleSlashEqual,
  // In the order of ast::Comparison.
  EqualEqual,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  LeftParen,
  RightParen,
  LeftBracket,
  RightBracket,
  LeftBrace,
  RightBrace,
  Colon,
  Comma,
  Semicolon,
  Dot,
  Ellipsis,
  Equal,
  ColonEqual,
  Arrow,
  Tilde,
  // Keywords, in the order of the tokenizer's table.
  False,
  None,
  True,
  And,
  As,
  Assert,
  Async,
  Await,
  Break,
  Class,
  Continue,
  Def,
  Del,
  Elif,
  Else,
  Except,
  Finally,
  For,
  From,
  Global,
  If,
  Import,
  In,
  Is,
  Lambda,
  Nonlocal,
  Not,
  Or,
  Pass,
  Raise,
  Return,
  Try,
  While,
  With,
  Yield,
};

struct Token {
  TokenKind kind;
  uint8_t bracket_depth;  // After the token.
  bool hit_end;           // The tokenizer has by now looked past the end of the text.
  int cursor;             // The column where the tokenizer stood after the token.
  Position position;      // Indent, Dedent and End have no columns.
  std::string_view text;
};

struct TypeIgnoreComment {
  int line;
  std::string_view tag;
};

// The whole text is split at once, but the parser may well fail before it reaches a bad token, so an error is kept for
// later and the tokens end with Error instead of End.
struct TokenList {
  std::vector<Token> tokens;
  std::vector<TypeIgnoreComment> type_ignores;
  std::optional<CompileError> error;
  bool error_is_lexical = false;  // Then it takes precedence over the parser's own errors.
  std::optional<Token> unclosed_bracket;
};

// Where the text lies in the file: an f-string's expressions are tokenized on their own.
struct TextOrigin {
  int line = 1;
  int column = 0;
};

TokenList tokenize(Compilation& compilation, const std::string& text, TextOrigin origin, bool is_fragment);

}  // namespace imugi
