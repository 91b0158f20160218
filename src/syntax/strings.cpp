// String literals: escapes, implicit concatenation and f-strings.
#include <fmt/core.h>

#include "base/ascii.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "syntax/parser.h"

namespace imugi::ast {

// Joins adjacent string tokens into one literal or JoinedStr. An f-string's format specification has a joiner of its
// own.
class StringJoiner {
 public:
  StringJoiner(Parser& parser, const Position& whole, Identifier kind, bool may_warn)
      : parser_(parser), whole_(whole), kind_(kind), may_warn_(may_warn) {}

  void add(const Token& token, bool is_first) {
    token_ = &token;
    place_ = {token.text.data(), token.position.line, token.position.column};
    size_t prefix_size = token.text.find_first_of("'\"");
    std::string_view prefix = token.text.substr(0, prefix_size);
    bool is_bytes = prefix.find_first_of("bB") != prefix.npos;
    is_raw_ = prefix.find_first_of("rR") != prefix.npos;
    std::string_view quoted = token.text.substr(prefix_size);
    size_t quote_size = quoted.size() >= 6 && quoted[1] == quoted[0] ? 3 : 1;
    rest_ = quoted.substr(quote_size, quoted.size() - 2 * quote_size);

    if (is_bytes && !utf8::is_ascii(rest_)) fail("bytes can only contain ASCII literal characters");
    if (!is_first && is_bytes != is_bytes_) fail("cannot mix bytes and nonbytes literals");
    is_bytes_ = is_bytes;
    if (std::string fault = describe_invalid_utf8(rest_); !fault.empty()) fail("(unicode error) " + fault);
    if (prefix.find_first_of("fF") == prefix.npos) return append_decoded(rest_);
    parser_.require_version(6, "Format strings are");
    read_formatted(0);
  }

  Expr* finish(const Position& position) {
    if (!is_formatted_) {
      Value value = is_bytes_ ? parser_.constants_.bytes(text_) : parser_.constants_.str(text_);
      return parser_.make<Literal>(position, value, kind_);
    }
    flush_text(position);
    return parser_.make<JoinedStr>(position, parser_.keep(parts_));
  }

 private:
  // How far lines and columns have been counted in the token.
  struct Place {
    const char* cursor;
    int line, column;

    void advance_to(const char* end) {
      for (; cursor != end; ++cursor) {
        line += *cursor == '\n' ? 1 : 0;
        column = *cursor == '\n' ? 0 : column + 1;
      }
    }
  };

  [[noreturn]] void fail(std::string message) { parser_.fail_at_last_token(std::move(message)); }

  void flush_text(const Position& position) {
    if (!text_.empty()) parts_.push_back(parser_.make<Literal>(position, parser_.constants_.str(text_), kind_));
    text_.clear();
  }

  void warn_of_escape(std::string_view escape) {
    if (!may_warn_) return;
    bool is_octal = ascii::is_digit(escape[0]);
    std::string message = fmt::format("invalid {}escape sequence '\\{}'", is_octal ? "octal " : "", escape);
    if (!parser_.compilation_.host.warn(WarningCategory::Deprecation, message, token_->position.line))
      parser_.fail(token_->position, message);
  }

  // CPython counts a character outside ASCII as the ten bytes of its \U escape.
  [[noreturn]] void fail_escape(std::string_view text, size_t start, size_t end, std::string_view reason) {
    if (is_bytes_) fail(fmt::format("(value error) invalid \\x escape at position {}", start));
    auto offset = [&](size_t size) {
      size_t total = 0;
      for (char c : text.substr(0, size))
        total += utf8::is_continuation(c) ? 0 : static_cast<uint8_t>(c) < 0x80 ? 1 : 10;
      return total;
    };
    fail(fmt::format("(unicode error) 'unicodeescape' codec can't decode bytes in position {}-{}: {}", offset(start),
                     offset(end) - 1, reason));
  }

  void append_code(char32_t code) { is_bytes_ ? text_.push_back(static_cast<char>(code)) : utf8::append(text_, code); }

  // These two take the offset of the backslash and return that of the escape's end.
  size_t append_hex_escape(std::string_view text, size_t start, size_t digit_count) {
    char32_t code = 0;
    size_t end = start + 2;
    for (; end < start + 2 + digit_count; ++end) {
      if (end == text.size() || !ascii::is_hex_digit(text[end])) {
        fail_escape(text, start, end,
                    fmt::format("truncated \\{}{} escape", text[start + 1], std::string(digit_count, 'X')));
      }
      code = code * 16 + ascii::digit_value(text[end]);
    }
    if (code > unicode::kMaxCodePoint) fail_escape(text, start, end, "illegal Unicode character");
    append_code(code);
    return end;
  }

  size_t append_named_escape(std::string_view text, size_t start) {
    constexpr std::string_view kMalformed = "malformed \\N character escape";
    if (!text.substr(start + 2).starts_with('{')) fail_escape(text, start, start + 2, kMalformed);
    size_t close = std::min(text.find('}', start), text.size());
    if (close == text.size() || close == start + 3) fail_escape(text, start, close, kMalformed);
    std::optional<char32_t> code = unicode::lookup(text.substr(start + 3, close - start - 3));
    if (!code) fail_escape(text, start, close + 1, "unknown Unicode character name");
    append_code(*code);
    return close + 1;
  }

  void append_decoded(std::string_view text) {
    constexpr std::string_view kEscapes = "\\'\"abfnrtv", kMeanings = "\\'\"\a\b\f\n\r\t\v";
    std::string_view first_invalid;
    size_t done = 0;
    for (size_t start; !is_raw_ && (start = text.find('\\', done)) != text.npos && start + 1 < text.size();) {
      text_ += text.substr(done, start - done);
      char c = text[start + 1];
      done = start + 2;
      if (size_t index = kEscapes.find(c); index != kEscapes.npos) {
        text_ += kMeanings[index];
      } else if (ascii::digit_value(c) < 8) {
        char32_t code = c - '0';
        for (; done < std::min(start + 4, text.size()) && ascii::digit_value(text[done]) < 8; ++done)
          code = code * 8 + (text[done] - '0');
        if (code > 0377 && first_invalid.empty()) first_invalid = text.substr(start + 1, 3);
        append_code(code);
      } else if (c == 'x' || (!is_bytes_ && (c == 'u' || c == 'U'))) {
        done = append_hex_escape(text, start, c == 'x' ? 2 : c == 'u' ? 4 : 8);
      } else if (c == 'N' && !is_bytes_) {
        done = append_named_escape(text, start);
      } else if (c != '\n') {
        text_ += {'\\', c};
        if (first_invalid.empty() && static_cast<uint8_t>(c) < 0x80) first_invalid = text.substr(start + 1, 1);
      }
    }
    text_ += text.substr(done);
    if (!first_invalid.empty()) warn_of_escape(first_invalid);
  }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // Reads text up to a brace that opens or closes a field.
  void read_text(int nesting) {
    for (size_t size = 0;; ++size) {
      if (size < rest_.size() && !is_raw_ && rest_[size] == '\\' && size + 1 < rest_.size()) {
        char escaped = rest_[++size];
        if (rest_.substr(size).starts_with("N{")) size = std::min(rest_.find('}', size), rest_.size() - 1);
        if (escaped == '{') warn_of_escape("{");
        if (escaped != '{' && escaped != '}') continue;
      }
      if (size < rest_.size() && rest_[size] != '{' && rest_[size] != '}') continue;
      append_decoded(rest_.substr(0, size));
      rest_.remove_prefix(size);
      if (nesting > 0 || rest_.empty()) return;
      if (rest_.size() < 2 || rest_[1] != rest_[0]) {
        if (rest_[0] == '}') fail("f-string: single '}' is not allowed");
        return;
      }
      text_ += rest_[0];
      rest_.remove_prefix(2);
      size = -1;
    }
  }

  void read_formatted(int nesting) {
    is_formatted_ = true;
    for (read_text(nesting); take('{'); read_text(nesting)) read_field(nesting);
  }

  // The size of the expression that `rest_` starts with.
  size_t measure_expression() {
    std::string brackets;
    std::string_view closing_quote;
    size_t size = 0;
    for (; size < rest_.size(); ++size) {
      char c = rest_[size];
      std::string_view here = rest_.substr(size);
      if (c == '\\') fail("f-string expression part cannot include a backslash");
      if (!closing_quote.empty()) {
        if (!here.starts_with(closing_quote)) continue;
        size += closing_quote.size() - 1;
        closing_quote = {};
      } else if (c == '\'' || c == '"') {
        closing_quote = here.substr(0, here.starts_with(std::string(3, c)) ? 3 : 1);
        size += closing_quote.size() - 1;
      } else if (c == '(' || c == '[' || c == '{') {
        if (brackets.size() >= 200) fail("f-string: too many nested parenthesis");
        brackets += c;
      } else if (c == '#') {
        fail("f-string expression part cannot include '#'");
      } else if (brackets.empty() && here.size() > 1 && here[1] == '=' &&
                 (c == '!' || c == '=' || c == '<' || c == '>')) {
        ++size;
      } else if (brackets.empty() && (c == '!' || c == ':' || c == '}' || c == '=')) {
        break;
      } else if (c == ')' || c == ']' || c == '}') {
        if (brackets.empty()) fail(fmt::format("f-string: unmatched '{}'", c));
        if (brackets.back() != (c == ')' ? '(' : c == ']' ? '[' : '{')) {
          fail(fmt::format("f-string: closing parenthesis '{}' does not match opening parenthesis '{}'", c,
                           brackets.back()));
        }
        brackets.pop_back();
      }
    }
    if (!closing_quote.empty()) fail("f-string: unterminated string");
    if (!brackets.empty()) fail(fmt::format("f-string: unmatched '{}'", brackets.back()));
    if (size == rest_.size()) fail(kExpectingBrace);
    return size;
  }

  Expr* parse_expression(std::string_view text, char terminator) {
    if (text.find_first_not_of(" \t\n\f") == text.npos) {
      fail(terminator == '}' ? "f-string: empty expression not allowed"
                             : fmt::format("f-string: expression required before '{}'", terminator));
    }
    // Parentheses stand in for the braces, so that the expression may span lines.
    place_.advance_to(text.data() - 1);
    TextOrigin origin{place_.line, place_.column};
    if (text[text.find_first_not_of(" \t\f")] == '\n')
      origin.column = place_.line == token_->position.line ? token_->position.column : 0;
    SourceText fragment{fmt::format("({})\n", text), true};
    return &Parser(parser_.compilation_, fragment, origin, &parser_).run()->as<Expr>();
  }

  void read_field(int nesting) {
    if (nesting >= 2) fail("f-string: expressions nested too deeply");
    const char* start = rest_.data();
    size_t size = measure_expression();
    Expr* value = parse_expression(rest_.substr(0, size), rest_[size]);
    rest_.remove_prefix(size);
    bool shows_source = take('=');
    if (shows_source) {
      if (parser_.compilation_.options.feature_version < 8)
        fail("f-string: self documenting expressions are only supported in Python 3.8 and greater");
      while (!rest_.empty() && ascii::is_space(rest_[0])) rest_.remove_prefix(1);
      text_.append(start, rest_.data());
    }
    int conversion = -1;
    if (take('!')) {
      if (rest_.empty()) fail(kExpectingBrace);
      conversion = static_cast<uint8_t>(rest_[0]);
      if (!take('s') && !take('r') && !take('a'))
        fail("f-string: invalid conversion character: expected 's', 'r', or 'a'");
    }
    Expr* specification = nullptr;
    if (take(':')) {
      StringJoiner inner(parser_, whole_, kind_, may_warn_);
      inner.token_ = token_;
      inner.is_raw_ = is_raw_;
      inner.rest_ = rest_;
      inner.place_ = place_;
      inner.read_formatted(nesting + 1);
      rest_ = inner.rest_;
      inner.kind_ = nullptr;
      specification = inner.finish(token_->position);
    }
    if (!take('}')) fail(kExpectingBrace);
    if (shows_source && !specification && conversion == -1) conversion = 'r';
    flush_text(whole_);
    parts_.push_back(parser_.make<FormattedValue>(whole_, value, conversion, specification));
  }

  static constexpr const char* kExpectingBrace = "f-string: expecting '}'";

  Parser& parser_;
  Position whole_;
  Identifier kind_;
  bool may_warn_;
  const Token* token_ = nullptr;
  std::string_view rest_;  // What is left of the token.
  Place place_{};
  bool is_raw_ = false;
  bool is_bytes_ = false;
  bool is_formatted_ = false;
  std::string text_;  // What has been decoded since the last part.
  std::vector<Expr*> parts_;
};

Expr* Parser::strings() {
  Mark start = next_;
  while (take(String)) {
  }
  Identifier kind = tokens_[start].text[0] == 'u' ? constants_.str("u") : nullptr;
  StringJoiner joiner(*this, since(start), kind, start >= strings_warned_until_);
  strings_warned_until_ = std::max(strings_warned_until_, next_);
  for (Mark mark = start; mark < next_; ++mark) joiner.add(tokens_[mark], mark == start);
  return joiner.finish(since(start));
}

}  // namespace imugi::ast
