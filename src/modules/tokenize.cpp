// _tokenize: the compiler's own tokens, with the numbers of the `token` module.
#include "bind/bind.h"
#include "object/exception.h"
#include "syntax/source.h"
#include "syntax/token.h"
#include "types/code/compile.h"

namespace imugi {
namespace {

struct TokenIterator : Object {
  static const TypeSpec spec;
  Field<List> tokens;
  Field<> error;  // Raised after the last token.
  Size position = 0;
  void edges(auto& visit) { visit(tokens, error); }
};

Literal name_in_token_module(TokenKind kind) {
  switch (kind) {
    case TokenKind::Newline: return "NEWLINE";
    case TokenKind::Indent: return "INDENT";
    case TokenKind::Dedent: return "DEDENT";
    case TokenKind::Number: return "NUMBER";
    case TokenKind::String: return "STRING";
    case TokenKind::Unknown: return "OP";
    case TokenKind::NotEqual: return "NOTEQUAL";  // Also spelled `<>`.
    case TokenKind::Async: return "ASYNC";
    case TokenKind::Await: return "AWAIT";
    default: return "NAME";
  }
}

Result<Ref<>> token_number(Thread& t, Object& token_module, const Token& token) {
  if (token.kind < TokenKind::Plus || token.kind > TokenKind::Tilde || token.kind == TokenKind::NotEqual)
    return get_attribute(t, token_module, name_in_token_module(token.kind));
  Ref<> operators = TRY(get_attribute(t, token_module, "EXACT_TOKEN_TYPES"));
  return get_item(t, *operators, *TRY(Str::make(t, token.text)));
}

// Each line keeps its ending, and there is one more, empty or not, after the last ending.
std::vector<std::string_view> split_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t end = 0; (end = text.find('\n')) != text.npos; text.remove_prefix(end + 1))
    lines.push_back(text.substr(0, end + 1));
  lines.push_back(text);
  return lines;
}

// Appends (text, number, line, end line, column, end column, source line) for each token before the end or an error.
Result<void> export_tokens(Thread& t, Compilation& compilation, std::string_view source, List& out) {
  Ref<> token_module = TRY(import_module(t, "token"));
  SourceText decoded = decode_source(compilation, source);
  if (!decoded.text.ends_with('\n')) decoded.text += '\n';
  std::vector<std::string_view> lines = split_lines(decoded.text);
  TokenList list = tokenize(compilation, decoded.text, {}, false);
  Ref<Str> line;  // Shared by its tokens, of which a long one has many.
  int line_number = 0;
  for (const Token& token : list.tokens) {
    if (token.kind == TokenKind::End || token.kind == TokenKind::Error) break;
    const Position& at = token.position;
    Ref<> number = TRY(token_number(t, *token_module, token));
    if (int wanted = std::max(at.end_line, 1); std::exchange(line_number, wanted) != wanted)
      line = TRY(Str::make(t, lines[wanted - 1]));
    TRY(out.append(t, TRY(tuple_of(t, token.text, number, at.line, at.end_line, at.column, at.end_column, line))));
    TRY(t.charge());
  }
  if (list.error && list.error_is_lexical) throw CompileError(*list.error);  // A bad layout only ends the tokens.
  return {};
}

Result<Ref<TokenIterator>> make_token_iterator(Thread& t, Type& type, CString source) {
  Ref<TokenIterator> self = TRY(allocate<TokenIterator>(t, type));
  self->tokens = TRY(List::make(t));
  CompileSession session(t, t.name("<string>"), {.is_decoded = true});
  auto work = [&](Compilation& compilation) { return export_tokens(t, compilation, source.text, *self->tokens); };
  if (session.run(work).failed()) {
    if (!t.error_is(exc::SyntaxError)) return Failure{};
    self->error = t.take_error();
  }
  return self;
}

Maybe next_token(Thread& t, TokenIterator& self) {
  if (self.tokens && self.position < self.tokens->size) return retain((*self.tokens)[self.position++]);
  if (self.error) return t.raise(self.error.take());
  return nullptr;
}

constinit const TypeSpec TokenIterator::spec = {
    .name = "_tokenize.TokenizerIter",
    .layout = layout_of<TokenIterator>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_token_iterator, "tokenizeriter(source)">;
          s.iter = return_self;
          s.next = slot<next_token>;
        },
};

Result<void> set_up_tokenize(Thread& t, Module& module) { return module.add_types(t, {&TokenIterator::spec}); }

}  // namespace

extern constinit const ModuleSpec kTokenizeModule = {"_tokenize", {}, set_up_tokenize};

}  // namespace imugi
