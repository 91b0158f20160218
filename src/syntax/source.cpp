#include "syntax/source.h"

#include <fmt/core.h>

#include "base/ascii.h"
#include "base/utf8.h"

namespace imugi {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kUtf8 = "utf-8", kLatin1 = "iso-8859-1";

std::string with_plain_newlines(std::string_view text) {
  std::string out;
  out.reserve(text.size() + 1);
  for (size_t next; (next = text.find('\r')) != text.npos;) {
    out.append(text.substr(0, next)) += '\n';
    text.remove_prefix(next + (text.substr(next).starts_with("\r\n") ? 2 : 1));
  }
  return out.append(text);
}

std::string_view name_in_coding_comment(std::string_view comment) {
  for (size_t found; (found = comment.find("coding")) != comment.npos;) {
    comment.remove_prefix(found + 6);
    if (!comment.starts_with(':') && !comment.starts_with('=')) continue;
    size_t start = std::min(comment.find_first_not_of(" \t", 1), comment.size()), end = start;
    while (end < comment.size() &&
           (ascii::is_alnum(comment[end]) || std::string_view("-_.").find(comment[end]) != comment.npos))
      ++end;
    if (end > start) return comment.substr(start, end - start);
  }
  return {};
}

std::string canonical_encoding(std::string_view name) {
  std::string folded;
  for (char c : name.substr(0, 12)) folded += c == '_' ? '-' : ascii::to_lower(c);
  folded += '-';
  if (folded.starts_with("utf-8-")) return std::string(kUtf8);
  bool is_latin1 =
      folded.starts_with("latin-1-") || folded.starts_with("iso-8859-1-") || folded.starts_with("iso-latin-1-");
  return std::string(is_latin1 ? kLatin1 : name);
}

void require_utf8_script(std::string_view text) {
  utf8::Scan scan = utf8::scan(text);
  if (scan.fault == utf8::Fault::None) return;
  auto line = 1 + std::count(text.begin(), text.begin() + static_cast<ptrdiff_t>(scan.size), '\n');
  fail_compilation(
      CompileError::Kind::Syntax,
      fmt::format("Non-UTF-8 code starting with '\\x{:02x}' in file {} on line {}, but no encoding declared; "
                  "see https://peps.python.org/pep-0263/ for details",
                  static_cast<uint8_t>(text[scan.size]), kFilenamePlaceholder, line));
}

}  // namespace

std::string_view SourceText::line(int number) const {
  std::string_view rest = text;
  for (; number > 0; --number) {
    size_t size = std::min(rest.find('\n'), rest.size() - 1) + 1;
    if (number == 1) return rest.substr(0, size);
    if (rest.empty()) break;
    rest.remove_prefix(size);
  }
  return {};
}

std::string declared_encoding(std::string_view bytes) {
  for (int number = 0; number < 2; ++number) {
    std::string_view line = bytes.substr(0, bytes.find('\n'));
    size_t start = line.find_first_not_of(" \t\f\r");
    if (start != line.npos && line[start] != '#') break;
    std::string_view name = name_in_coding_comment(line);
    if (!name.empty()) return canonical_encoding(name);
    bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
  }
  return {};
}

std::string describe_invalid_utf8(std::string_view bytes) {
  utf8::Scan scan = utf8::scan(bytes);
  if (scan.fault == utf8::Fault::None) return {};
  std::string where =
      scan.fault_size == 1
          ? fmt::format("byte 0x{:02x} in position {}", static_cast<uint8_t>(bytes[scan.size]), scan.size)
          : fmt::format("bytes in position {}-{}", scan.size, scan.size + scan.fault_size - 1);
  return fmt::format("'utf-8' codec can't decode {}: {}", where, utf8::describe(scan.fault));
}

SourceText decode_source(Compilation& compilation, std::string_view bytes) {
  const CompileOptions& options = compilation.options;
  compilation.count_work(3 * bytes.size());  // The text, and a literal that is most of it on its way to a constant.
  bool has_mark = !options.is_decoded && bytes.starts_with(kByteOrderMark);
  if (has_mark) bytes.remove_prefix(kByteOrderMark.size());
  SourceText source{with_plain_newlines(bytes), options.is_decoded || has_mark};
  std::string encoding = options.is_decoded ? "" : declared_encoding(source.text);
  if (!encoding.empty()) source.has_encoding = true;

  if (!encoding.empty() && encoding != kUtf8) {
    if (has_mark) {
      throw CompileError{.message = "encoding problem: " + encoding + " with BOM",
                         .line = options.is_whole_file ? -1 : 0,
                         .offset = -1};
    }
    std::string decoded;
    if (encoding == kLatin1) {
      for (char byte : source.text) utf8::append(decoded, static_cast<uint8_t>(byte));
    } else {
      decoded = compilation.host.decode(source.text, encoding);
    }
    source.text = std::move(decoded);
  }
  if (options.is_whole_file && !source.has_encoding) require_utf8_script(source.text);

  if (size_t null = source.text.find('\0'); null != std::string::npos) {
    if (!options.is_whole_file)
      fail_compilation(CompileError::Kind::Value, "source code string cannot contain null bytes");
    std::string_view before = std::string_view(source.text).substr(0, null);
    int line = 1 + static_cast<int>(std::count(before.begin(), before.end(), '\n'));
    throw CompileError{.message = "source code cannot contain null bytes",
                       .line = line,
                       .end_line = line,
                       .text = std::string(before.substr(before.rfind('\n') + 1))};
  }
  if (options.mode == SourceMode::Exec && !source.text.ends_with('\n')) source.text += '\n';
  return source;
}

}  // namespace imugi
