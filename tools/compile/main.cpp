// imugi-compile: the compiler alone, without a runtime. It writes the marshalled code object of a source file.
#include <fmt/core.h>

#include <fstream>
#include <iostream>
#include <sstream>

#include "bytecode/marshal_format.h"
#include "compiler/compile.h"

namespace {

constexpr const char* kUsage = R"(usage: imugi-compile SOURCE OUTPUT [FILENAME]
       imugi-compile --batch

FILENAME becomes co_filename, and defaults to SOURCE. With --batch, each line of
standard input holds a SOURCE, a tab and an OUTPUT.
)";

const char* error_name(imugi::CompileError::Kind kind) {
  constexpr const char* kNames[] = {"SyntaxError", "IndentationError", "TabError",       "ValueError",
                                    "TypeError",   "SystemError",      "RecursionError", "MemoryError"};
  return kNames[static_cast<int>(kind)];
}

bool compile_file(const std::string& source_path, const std::string& output_path, const std::string& filename) {
  std::ifstream input(source_path, std::ios::binary);
  if (!input) {
    fmt::print(stderr, "{}: cannot be read\n", source_path);
    return false;
  }
  std::ostringstream source;
  source << input.rdbuf();
  imugi::CompileHost host;
  imugi::Compilation compilation({}, host);
  try {
    const imugi::Constant* code = imugi::compile_source(compilation, source.str());
    std::ofstream output(output_path, std::ios::binary);
    if (output << imugi::marshal_constant(*code, *compilation.constants.str(filename)) << std::flush) return true;
    fmt::print(stderr, "{}: cannot be written\n", output_path);
  } catch (const imugi::CompileError& error) {
    fmt::print(stderr, "{}:{}:{}-{}:{}: {}: {}\n", source_path, error.line, error.offset, error.end_line,
               error.end_offset, error_name(error.kind), error.message);
  }
  return false;
}

}  // namespace

int main(int count, char** arguments) {
  if (count == 3 || count == 4) return compile_file(arguments[1], arguments[2], arguments[count == 4 ? 3 : 1]) ? 0 : 1;
  if (count != 2 || std::string_view(arguments[1]) != "--batch") {
    fmt::print(stderr, "{}", kUsage);
    return 2;
  }
  bool succeeded = true;
  for (std::string source, output; std::getline(std::cin, source, '\t') && std::getline(std::cin, output);) {
    succeeded &= compile_file(source, output, source);
  }
  return succeeded ? 0 : 1;
}
