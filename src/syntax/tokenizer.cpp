// Splits text into tokens. The text ends with a null byte and has no other.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/ascii.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "syntax/source.h"
#include "syntax/token.h"

namespace imugi {
namespace {

constexpr size_t kMaxBracketDepth = 200, kMaxIndentDepth = 100;

constexpr std::string_view kKeywords[] = {"False",  "None",   "True",    "and",      "as",       "assert", "async",
                                          "await",  "break",  "class",   "continue", "def",      "del",    "elif",
                                          "else",   "except", "finally", "for",      "from",     "global", "if",
                                          "import", "in",     "is",      "lambda",   "nonlocal", "not",    "or",
                                          "pass",   "raise",  "return",  "try",      "while",    "with",   "yield"};

TokenKind classify_name(std::string_view name) {
  if (name.size() < 2 || name.size() > 8) return TokenKind::Name;
  const auto* keyword =
      std::partition_point(std::begin(kKeywords), std::end(kKeywords), [&](auto word) { return word[0] < name[0]; });
  for (; keyword != std::end(kKeywords) && keyword->front() == name[0]; ++keyword) {
    if (*keyword == name) return TokenKind(static_cast<int>(TokenKind::False) + (keyword - kKeywords));
  }
  return TokenKind::Name;
}

bool is_name_byte(char c) { return ascii::is_alnum(c) || c == '_' || static_cast<uint8_t>(c) >= 0x80; }
bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\f'; }

bool is_string_prefix(std::string_view name) {
  char first = ascii::to_lower(name.front()), last = ascii::to_lower(name.back());
  if (name.size() == 1) return std::strchr("bfru", first) != nullptr;
  return name.size() == 2 &&
         ((first == 'r' && (last == 'b' || last == 'f')) || (last == 'r' && (first == 'b' || first == 'f')));
}

class Tokenizer {
 public:
  Tokenizer(Compilation& compilation, const std::string& text, TextOrigin origin, bool is_fragment)
      : compilation_(compilation),
        origin_(origin),
        is_single_(!is_fragment && compilation.options.mode == SourceMode::Single),
        at_prompt_(!is_fragment && compilation.options.at_prompt),
        begin_(text.c_str()),
        cursor_(begin_),
        line_start_(begin_),
        line_(text.empty() ? 0 : origin.line) {
    out_.tokens.reserve(text.size() / 6 + 4);
  }

  TokenList run() {
    try {
      while (scan_line()) {
      }
      finish();
    } catch (CompileError& error) {
      if (error.kind == CompileError::Kind::RaisedByHost) throw;
      out_.error = std::move(error);
      if (!brackets_.empty()) out_.unclosed_bracket = brackets_.back();
      add_marker(TokenKind::Error);
    }
    return std::move(out_);
  }

 private:
  using enum TokenKind;

  // Tabs count to the next multiple of eight, and again as one: a text is ambiguous unless both counts agree.
  struct Indentation {
    int wide = 0;
    int narrow = 0;
  };

  int column(const char* at) const { return static_cast<int>(at - line_start_); }
  int shift() const { return line_ == origin_.line ? origin_.column : 0; }

  void push(const Token& token) {
    // A full list is copied as it grows.
    size_t copied = out_.tokens.size() == out_.tokens.capacity() ? out_.tokens.size() : 0;
    compilation_.count_work((copied + 1) * sizeof(Token));
    out_.tokens.push_back(token);
  }

  void add(TokenKind kind, const char* start) {
    Position position{line_, line_, column(start) + shift(), column(cursor_) + shift()};
    hit_end_ |= *cursor_ == 0 && kind != Newline && kind != String;
    push({kind, static_cast<uint8_t>(brackets_.size()), hit_end_, column(cursor_), position, {start, cursor_}});
  }

  void add_marker(TokenKind kind) {
    push({kind, static_cast<uint8_t>(brackets_.size()), hit_end_, column(cursor_), {line_, line_, -1, -1}, {}});
  }

  // Steps over a line ending. The end of the text stays on the last line.
  void next_line() {
    if (*++cursor_ == 0) return;
    line_start_ = cursor_;
    ++line_;
  }

  void reach_end() {
    hit_end_ = true;
    if (at_prompt_) fail_compilation(CompileError::Kind::NeedsMoreInput, "");
  }

  // Blames the character before the cursor.
  [[noreturn]] void fail(std::string message, std::optional<std::pair<int, int>> offsets = {}) {
    out_.error_is_lexical = true;
    auto offset =
        static_cast<int>(std::count_if(line_start_, cursor_, [](char c) { return !utf8::is_continuation(c); }));
    auto [start, end] = offsets.value_or(std::pair(offset, offset));
    throw CompileError{CompileError::Kind::Syntax,
                       std::move(message),
                       line_,
                       start,
                       line_,
                       end,
                       std::string(line_start_, std::strcspn(line_start_, "\n"))};
  }

  // An error in the shape of the lines. The parser supplies the text.
  [[noreturn]] void fail_layout(CompileError::Kind kind, const char* message, int offset = 1,
                                int end_offset = 0) const {
    throw CompileError{kind, message, line_, offset, line_, end_offset};
  }

  [[noreturn]] void fail_at_end() {
    reach_end();
    if (brackets_.empty()) fail_layout(CompileError::Kind::Syntax, "unexpected EOF while parsing", column(cursor_), -1);
    const Position& open = brackets_.back().position;
    throw CompileError{CompileError::Kind::Syntax,
                       fmt::format("'{}' was never closed", brackets_.back().text),
                       open.line,
                       open.column + 1,
                       open.line,
                       0};
  }

  void scan_continuation() {
    if (*++cursor_ != '\n') {
      hit_end_ |= *cursor_ == 0;
      fail_layout(CompileError::Kind::Syntax, "unexpected character after line continuation character",
                  column(cursor_) + (*cursor_ != 0 ? 1 : 0));
    }
    next_line();
    if (*cursor_ == 0) fail_at_end();
  }

  // Returns whether the line is blank.
  bool scan_indentation() {
    Indentation found;
    int before_continuation = 0;
    while (is_blank(*cursor_) || *cursor_ == '\\') {
      if (*cursor_ == '\\') {
        if (before_continuation == 0) before_continuation = found.wide;
        scan_continuation();
        continue;
      }
      char c = *cursor_++;
      found = c == '\f' ? Indentation{}
                        : Indentation{c == '\t' ? (found.wide / 8 + 1) * 8 : found.wide + 1, found.narrow + 1};
    }
    if (*cursor_ == 0) reach_end();
    if (*cursor_ == '#' || *cursor_ == '\n') {
      if (!at_prompt_ || !((found.wide == 0 && *cursor_ == '\n') || line_ == 1)) return true;
      found = {};
    }
    if (before_continuation != 0) found = {before_continuation, before_continuation};
    if (!brackets_.empty()) return false;
    indent_to(found);
    if (indents_.size() <= async_function_depth_) async_function_depth_ = 0;
    return false;
  }

  void indent_to(Indentation found) {
    constexpr const char* kAmbiguous = "inconsistent use of tabs and spaces in indentation";
    if (found.wide > indents_.back().wide) {
      if (indents_.size() >= kMaxIndentDepth)
        fail_layout(CompileError::Kind::Indentation, "too many levels of indentation");
      if (found.narrow <= indents_.back().narrow) fail_layout(CompileError::Kind::Tab, kAmbiguous);
      indents_.push_back(found);
      return add_marker(Indent);
    }
    size_t kept = indents_.size();
    while (found.wide < indents_[kept - 1].wide) --kept;
    if (found.wide != indents_[kept - 1].wide) {
      size_t size = std::strcspn(line_start_, "\n");
      hit_end_ = false;  // More input would not mend it.
      fail_layout(CompileError::Kind::Indentation, "unindent does not match any outer indentation level",
                  static_cast<int>(size) + (line_start_[size] != 0 ? 1 : 0), -1);
    }
    if (found.narrow != indents_[kept - 1].narrow) fail_layout(CompileError::Kind::Tab, kAmbiguous);
    for (; indents_.size() > kept; indents_.pop_back()) add_marker(Dedent);
  }

  // Returns false at the end of the text.
  bool scan_line() {
    bool blank = scan_indentation();
    for (;;) {
      while (is_blank(*cursor_)) ++cursor_;
      const char* start = cursor_;
      if (*cursor_ == '#' && scan_comment(blank)) start = cursor_;
      char c = *cursor_;
      if (c == 0) return false;
      if (c == '\n') {
        if (!blank && brackets_.empty()) {
          add(Newline, start);
          ++out_.tokens.back().cursor;
        }
        next_line();
        return true;
      }
      if (c == '\\') {
        scan_continuation();
      } else if (ascii::is_digit(c) || (c == '.' && ascii::is_digit(cursor_[1]))) {
        scan_number();
        add(Number, start);
      } else if (is_name_byte(c)) {
        scan_name();
      } else if (c == '"' || c == '\'') {
        scan_string(start);
      } else {
        add(scan_operator(), start);
      }
    }
  }

  void finish() {
    if (!brackets_.empty()) fail_at_end();
    reach_end();
    if (is_single_ && !out_.tokens.empty()) {
      add_marker(Newline);
      if (indents_.size() > 1 && !compilation_.options.dont_imply_dedent) {
        indent_to({});
        add_marker(Newline);
      }
    }
    add_marker(End);
  }

  // Returns whether it was a type comment, which may make a blank line count.
  bool scan_comment(bool& blank) {
    std::string_view comment(cursor_, std::strcspn(cursor_, "\n"));
    cursor_ += comment.size();
    if (!compilation_.options.type_comments) return false;
    for (std::string_view word : {"#", "type:"}) {
      if (!comment.starts_with(word)) return false;
      comment.remove_prefix(std::min(comment.find_first_not_of(" \t", word.size()), comment.size()));
    }
    if (comment.starts_with("ignore") && (comment.size() == 6 || comment[6] == '_' || !is_name_byte(comment[6]))) {
      out_.type_ignores.push_back({line_, comment.substr(6)});
    } else {
      add(TypeComment, comment.data());
      blank = false;
    }
    return true;
  }

  void scan_name() {
    const char* start = cursor_;
    uint8_t all_bits = 0;
    for (; is_name_byte(*cursor_); ++cursor_) all_bits |= *cursor_;
    std::string_view name(start, cursor_);
    if ((*cursor_ == '"' || *cursor_ == '\'') && is_string_prefix(name)) return scan_string(start);
    if (all_bits >= 0x80) check_unicode_name(name);
    TokenKind kind = classify_name(name);
    add((kind == Async || kind == Await) && !is_async_a_keyword(kind) ? Name : kind, start);
  }

  // Before Python 3.7, `async` and `await` were keywords only from an `async def` to the end of its body.
  bool is_async_a_keyword(TokenKind kind) {
    if (compilation_.options.feature_version >= 7 || async_function_depth_ != 0) return true;
    const char* next = cursor_ + std::strspn(cursor_, " \t\f");
    if (kind != Async || std::strncmp(next, "def", 3) != 0 || is_name_byte(next[3])) return false;
    async_function_depth_ = indents_.size();
    return true;
  }

  void check_unicode_name(std::string_view name) {
    if (std::string fault = describe_invalid_utf8(name); !fault.empty()) fail("(unicode error) " + fault);
    for (const char* next = name.data(); next < name.data() + name.size();) {
      bool is_first = next == name.data();
      uint32_t c = utf8::next(next);
      if (is_first ? c == '_' || unicode::is_xid_start(c) : unicode::is_xid_continue(c)) continue;
      cursor_ = next;
      fail_character(c);
    }
  }

  [[noreturn]] void fail_character(uint32_t c) {
    if (!unicode::is_printable(c)) fail(fmt::format("invalid non-printable character U+{:04X}", c));
    std::string text;
    utf8::append(text, c);
    fail(fmt::format("invalid character '{}' (U+{:04X})", text, c));
  }

  bool take(char lower) {
    if (ascii::to_lower(*cursor_) != lower) return false;
    ++cursor_;
    return true;
  }

  // Digits with single underscores between them.
  void scan_digits(int base, const char* name) {
    auto reject_decimal_digit = [&] {
      if (!ascii::is_digit(*cursor_)) return;
      ++cursor_;
      fail(fmt::format("invalid digit '{}' in {} literal", cursor_[-1], name));
    };
    do {
      if (ascii::digit_value(*cursor_) >= base) {
        reject_decimal_digit();
        fail(fmt::format("invalid {} literal", name));
      }
      while (ascii::digit_value(*cursor_) < base) ++cursor_;
    } while (take('_'));
    reject_decimal_digit();
  }

  void scan_number() {
    const char* start = cursor_;
    char prefix = *start == '0' ? ascii::to_lower(start[1]) : '\0';
    if (prefix == 'x' || prefix == 'o' || prefix == 'b') {
      const char* name = prefix == 'x' ? "hexadecimal" : prefix == 'o' ? "octal" : "binary";
      cursor_ += 2;
      take('_');
      scan_digits(prefix == 'x' ? 16 : prefix == 'o' ? 8 : 2, name);
      return check_number_end(name);
    }
    if (*cursor_ != '.') scan_digits(10, "decimal");
    const char* first_nonzero = start + std::strspn(start, "0_");
    if (*start == '0' && first_nonzero < cursor_ && (*cursor_ == 0 || !std::strchr(".eEjJ", *cursor_))) {
      fail("leading zeros in decimal integer literals are not permitted; use an 0o prefix for octal integers",
           std::pair(column(start) + 1, column(first_nonzero) + 1));
    }
    if (take('.') && ascii::is_digit(*cursor_)) scan_digits(10, "decimal");
    if (ascii::to_lower(*cursor_) == 'e' && (ascii::is_digit(cursor_[1]) || cursor_[1] == '+' || cursor_[1] == '-')) {
      cursor_ += ascii::is_digit(cursor_[1]) ? 1 : 2;
      scan_digits(10, "decimal");
    }
    check_number_end(take('j') ? "imaginary" : "decimal");
  }

  // A keyword may still follow a number without a space, as in `1if x else 2`.
  void check_number_end(const char* name) {
    const char* end = cursor_;
    while (is_name_byte(*end)) ++end;
    if (end == cursor_) return;
    std::string_view word(cursor_, end);
    bool is_keyword = word == "and" || word == "else" || word == "for" || word == "or" || word == "not" ||
                      word.starts_with("if") || word.starts_with("in") || word.starts_with("is");
    std::string message = fmt::format("invalid {} literal", name);
    if (!is_keyword || !compilation_.host.warn(WarningCategory::Syntax, message, line_)) fail(message);
  }

  void scan_string(const char* start) {
    const char quote = *cursor_;
    const char* first_line_start = line_start_;
    const int first_line = line_;
    auto at_triple = [&] { return cursor_[0] == quote && cursor_[1] == quote && cursor_[2] == quote; };
    const bool is_triple = at_triple();
    cursor_ += is_triple ? 3 : 1;
    while (is_triple ? !at_triple() : *cursor_ != quote) {
      if (*cursor_ == 0 || (*cursor_ == '\n' && !is_triple)) {
        if (*cursor_ == 0) reach_end();
        std::string message = fmt::format("unterminated {}string literal (detected at line {})",
                                          is_triple ? "triple-quoted " : "", line_);
        cursor_ = start + 1;
        line_start_ = first_line_start;
        line_ = first_line;
        fail(message);
      }
      if (*cursor_ == '\\' && cursor_[1] != 0) ++cursor_;
      *cursor_ == '\n' ? next_line() : void(++cursor_);
    }
    cursor_ += is_triple ? 3 : 1;
    add(String, start);
    out_.tokens.back().position.line = first_line;
    out_.tokens.back().position.column = static_cast<int>(start - first_line_start) + shift();
  }

  TokenKind or_assigning(TokenKind plain) {
    return take('=') ? TokenKind(static_cast<int>(plain) + static_cast<int>(PlusEqual) - static_cast<int>(Plus))
                     : plain;
  }

  TokenKind open_bracket(TokenKind kind) {
    if (brackets_.size() >= kMaxBracketDepth) fail("too many nested parentheses");
    brackets_.push_back({.kind = kind, .position = {line_, line_, column(cursor_) - 1, -1}, .text = {cursor_ - 1, 1}});
    return kind;
  }

  TokenKind close_bracket(TokenKind kind, TokenKind opener) {
    if (brackets_.empty()) fail(fmt::format("unmatched '{}'", cursor_[-1]));
    Token open = brackets_.back();
    brackets_.pop_back();
    if (open.kind == opener) return kind;
    fail(fmt::format("closing parenthesis '{}' does not match opening parenthesis '{}'{}", cursor_[-1], open.text,
                     open.position.line == line_ ? "" : fmt::format(" on line {}", open.position.line)));
  }

  TokenKind scan_operator() {
    switch (char c = *cursor_++) {
      case '(': return open_bracket(LeftParen);
      case '[': return open_bracket(LeftBracket);
      case '{': return open_bracket(LeftBrace);
      case ')': return close_bracket(RightParen, LeftParen);
      case ']': return close_bracket(RightBracket, LeftBracket);
      case '}': return close_bracket(RightBrace, LeftBrace);
      case ',': return Comma;
      case ';': return Semicolon;
      case '~': return Tilde;
      case ':': return take('=') ? ColonEqual : Colon;
      case '=': return take('=') ? EqualEqual : Equal;
      case '!': return take('=') ? NotEqual : Unknown;
      case '.': return cursor_[0] == '.' && cursor_[1] == '.' ? (cursor_ += 2, Ellipsis) : Dot;
      case '+': return or_assigning(Plus);
      case '-': return take('>') ? Arrow : or_assigning(Minus);
      case '*': return or_assigning(take('*') ? DoubleStar : Star);
      case '/': return or_assigning(take('/') ? DoubleSlash : Slash);
      case '@': return or_assigning(At);
      case '%': return or_assigning(Percent);
      case '|': return or_assigning(Bar);
      case '^': return or_assigning(Caret);
      case '&': return or_assigning(Ampersand);
      case '<': return take('<') ? or_assigning(LeftShift) : take('=') ? LessEqual : take('>') ? NotEqual : Less;
      case '>': return take('>') ? or_assigning(RightShift) : take('=') ? GreaterEqual : Greater;
      default:
        if (!unicode::is_printable(c)) fail_character(c);
        return Unknown;
    }
  }

  Compilation& compilation_;
  TextOrigin origin_;
  bool is_single_;
  bool at_prompt_;
  bool hit_end_ = false;
  const char* begin_;
  const char* cursor_;
  const char* line_start_;
  int line_;
  std::vector<Indentation> indents_{1};
  size_t async_function_depth_ = 0;  // Of the outermost `async def` around the cursor; kept only before 3.7.
  std::vector<Token> brackets_;
  TokenList out_;
};

}  // namespace

TokenList tokenize(Compilation& compilation, const std::string& text, TextOrigin origin, bool is_fragment) {
  return Tokenizer(compilation, text, origin, is_fragment).run();
}

}  // namespace imugi
