#include "syntax/compilation.h"

namespace imugi {
namespace {

CompileError error_at(CompileHost& host, const Position& position, std::string message, bool has_location_in_args) {
  return {.message = std::move(message),
          .line = position.line,
          .offset = position.column + 1,
          .end_line = position.end_line,
          .end_offset = position.end_column + 1,
          .text = host.file_line(position.line),
          .has_location_in_args = has_location_in_args};
}

}  // namespace

std::string CompileHost::decode(std::string_view bytes, std::string_view encoding) {
  throw CompileError{.message = "unknown encoding: " + std::string(encoding), .line = 0, .offset = -1};
}

void Compilation::fail(const Position& position, std::string message) {
  throw error_at(host, position, std::move(message), true);
}

void Compilation::fail_analysis(const Position& position, std::string message) {
  throw error_at(host, position, std::move(message), false);
}

void Compilation::warn(const Position& position, const std::string& message) {
  if (!host.warn(WarningCategory::Syntax, message, position.line)) fail(position, message);
}

void Compilation::fail_too_deep() {
  fail_compilation(CompileError::Kind::Recursion, "maximum recursion depth exceeded during compilation");
}

void fail_compilation(CompileError::Kind kind, std::string message) {
  throw CompileError{.kind = kind, .message = std::move(message)};
}

}  // namespace imugi
