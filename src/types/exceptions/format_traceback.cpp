// The entries of a printed traceback.
#include <fmt/core.h>

#include "base/utf8.h"
#include "bind/bind.h"
#include "bytecode/tables.h"
#include "object/characters.h"
#include "object/frame.h"
#include "syntax/parse.h"
#include "types/code/compile.h"
#include "types/exceptions/display.h"

namespace imugi {
namespace {

constexpr std::string_view kBlanks = " \t\f";

// The operator of a binary operation, or the brackets of a subscript, as byte offsets into the expression's text.
std::optional<std::pair<size_t, size_t>> find_focus(Thread& t, std::string_view text) {
  CompileHost quiet;
  Compilation compilation({.is_decoded = true, .stack_limit = reinterpret_cast<const void*>(t.stack_limit)},
                          quiet);  // NOLINT(performance-no-int-to-ptr)
  ast::Body body;
  try {
    body = parse(compilation, text)->as<ast::Module>().body;
  } catch (const CompileError&) {
    return std::nullopt;
  }
  if (body.size() != 1 || !body[0]->is(ast::Kind::ExprStmt)) return std::nullopt;
  const ast::Expr& expression = *body[0]->as<ast::ExprStmt>().value;
  if (expression.is(ast::Kind::Subscript)) {
    const auto& subscript = expression.as<ast::Subscript>();
    return std::pair<size_t, size_t>(subscript.value->position.end_column, subscript.slice->position.end_column + 1);
  }
  if (!expression.is(ast::Kind::BinOp)) return std::nullopt;
  const auto& operation = expression.as<ast::BinOp>();
  size_t start = text.find_first_not_of(kBlanks, operation.left->position.end_column);
  bool is_long =
      std::cmp_less(start + 1, operation.right->position.column) && kBlanks.find(text[start + 1]) == text.npos;
  return std::pair(start, start + (is_long ? 2 : 1));
}

// Empty if the carets would underline the whole line.
std::string caret_line(Thread& t, std::string_view line, size_t indent, const Position& position) {
  if (position.line < 0 || position.end_line < 0 || position.column < 0 || position.end_column < 0) return "";
  bool is_one_line = position.line == position.end_line;
  size_t start = std::clamp<size_t>(position.column, indent, line.size());
  size_t end =
      std::clamp<size_t>(is_one_line ? position.end_column : line.find_last_not_of(kBlanks) + 1, start, line.size());
  auto focus = is_one_line ? find_focus(t, line.substr(start, end - start)) : std::nullopt;
  if (!focus && end - start == line.size() - indent) return "";
  std::string carets = "    ";
  for (size_t i = indent; i < end; ++i) {
    if (utf8::is_continuation(line[i])) continue;
    carets += i < start ? ' ' : !focus || (i - start >= focus->first && i - start < focus->second) ? '^' : '~';
  }
  return carets + '\n';
}

// A file that has moved may still be found on sys.path.
std::optional<std::string> find_source_line(Thread& t, Str& filename, int number) {
  if (std::optional<std::string> line = read_source_line(t, filename, number)) return line;
  std::string tail = lenient_utf8(filename);
  Ref<> path = retain(sys_attribute(t, "path"));
  if (tail.starts_with('<') || !path || !is<List>(*path)) return std::nullopt;
  tail.erase(0, tail.rfind('/') + 1);
  for (Size i = 0; i < path->as<List>().size; ++i) {
    auto* folder = cast_if<Str>(path->as<List>()[i]);
    Ref<Str> candidate =
        folder != nullptr ? Str::format(t, folder->size > 0 ? "{}/{}" : "{}{}", *folder, tail).or_null() : nullptr;
    if (std::optional<std::string> line = candidate ? read_source_line(t, *candidate, number) : std::nullopt)
      return line;
  }
  return std::nullopt;
}

std::string format_entry(Thread& t, Code& code, int number, int unit) {
  std::string text =
      fmt::format("  File \"{}\", line {}, in {}\n", lenient_utf8(*code.filename), number, lenient_utf8(*code.name));
  std::optional<std::string> line = find_source_line(t, *code.filename, number);
  if (!line) return text;
  if (line->ends_with('\n')) line->pop_back();
  size_t indent = std::min(line->find_first_not_of(kBlanks), line->size());
  return text + "    " + line->substr(indent) + '\n' +
         caret_line(t, *line, indent, find_position(code.line_table->span(), code.first_line, unit));
}

}  // namespace

std::string format_traceback(Thread& t, Traceback& first) {
  constexpr int kShownRepeats = 3;
  int64_t limit = 1000;
  if (Object* setting = sys_attribute(t, "tracebacklimit"); setting != nullptr && is<Int>(*setting)) {
    limit = setting->as<Int>().to_int64().value_or(setting->as<Int>().is_negative() ? 0 : INT64_MAX);
  }
  if (limit <= 0) return "";
  std::vector<Ref<Traceback>> entries;
  for (Traceback* step = &first; step != nullptr; step = step->next.get()) entries.push_back(retain(step));
  auto code_of = [&](size_t i) { return entries[i]->frame->frame->code; };
  auto is_same_place = [&](size_t i, size_t j) {
    return code_of(i)->filename.get() == code_of(j)->filename.get() &&
           code_of(i)->name.get() == code_of(j)->name.get() && entries[i]->line() == entries[j]->line();
  };
  std::string text = "Traceback (most recent call last):\n";
  for (size_t start = entries.size() - std::min<size_t>(entries.size(), limit), end = start; start < entries.size();
       start = end) {
    for (; end < entries.size() && is_same_place(start, end); ++end) {
      if (end - start < kShownRepeats)
        text += format_entry(t, *code_of(end), entries[end]->line(), entries[end]->last_instruction / 2);
    }
    if (end - start <= kShownRepeats) continue;
    size_t hidden = end - start - kShownRepeats;
    text += fmt::format("  [Previous line repeated {} more time{}]\n", hidden, hidden > 1 ? "s" : "");
  }
  return text;
}

}  // namespace imugi
