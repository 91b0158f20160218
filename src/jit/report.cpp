#include "jit/report.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "object/interpreter.h"

namespace imugi::jit {

namespace {

// Whatever a name holds, it takes one line.
std::string text_of(Str& name) {
  Thread& t = running_thread(name);
  Result<std::string_view> encoded = name.utf8(t);
  if (encoded.failed()) t.clear_error();
  std::string text(encoded.failed() ? "?" : encoded.take());
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' '; }, '?');
  return text;
}

}  // namespace

void Report::note(History& history, const char* reason) {
  if (!is_wanted_) return;
  if (history.report_line < 0) {
    history.report_line = static_cast<int>(lines_.size());
    lines_.emplace_back();
  }
  std::string name = text_of(*history.code.qualified_name);
  lines_[history.report_line] =
      reason != nullptr ? fmt::format("interpreted {}: {}\n", name, reason) : fmt::format("compiled {}\n", name);
}

void Report::print() const {
  for (const std::string& line : lines_) std::fputs(line.c_str(), stderr);
}

// The place and the format are perf's.
void add_to_perf_map(const Unit& unit) {
  Code& code = unit.history.code;
  std::string line = fmt::format("{:x} {:x} py::{}:{}\n", reinterpret_cast<uintptr_t>(unit.code.data()),
                                 unit.code.size(), text_of(*code.qualified_name), text_of(*code.filename));
  int file = open(fmt::format("/tmp/perf-{}.map", getpid()).c_str(),
                  O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (file < 0) return;
  std::ignore = write(file, line.data(), line.size());
  close(file);
}

}  // namespace imugi::jit
