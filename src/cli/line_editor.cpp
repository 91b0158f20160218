#include "cli/line_editor.h"

#include <dlfcn.h>
#include <histedit.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

// A function of libedit, which is loaded at run time.
#define EDIT(function) reinterpret_cast<decltype(&::function)>(dlsym(library, #function))

namespace imugi {

struct LineEditor::Terminal {
  static constexpr int kHistorySize = 1000;

  Terminal(void* loaded, std::string path) : library(loaded), history_path(std::move(path)) {
    EDIT(history)(entries, &event, H_SETSIZE, kHistorySize);
    EDIT(history)(entries, &event, H_SETUNIQUE, 1);
    EDIT(history)(entries, &event, H_LOAD, history_path.c_str());
    EDIT(el_set)(editor, EL_EDITOR, "emacs");
    EDIT(el_set)(editor, EL_HIST, EDIT(history), entries);
    EDIT(el_set)
    (
        editor, EL_PROMPT_ESC, +[](EditLine*) { return current_prompt; }, '\1');
    EDIT(el_set)(editor, EL_BIND, "^I", "ed-insert", nullptr);
    EDIT(el_set)(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    EDIT(el_set)(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    EDIT(el_source)(editor, nullptr);
  }
  Terminal(const Terminal&) = delete;
  ~Terminal() {
    EDIT(el_end)(editor);
    EDIT(history_end)(entries);
  }

  Outcome read(const std::string& prompt, std::string& line) {
    current_prompt = prompt.c_str();
    int size = 0;
    const char* text = EDIT(el_gets)(editor, &size);
    if (text == nullptr) return size < 0 && errno == EINTR ? Outcome::Interrupted : Outcome::End;
    line = text;
    if (line.find_first_not_of(" \t\n") != std::string::npos) {
      EDIT(history)(entries, &event, H_ENTER, line.substr(0, line.find('\n')).c_str());
      EDIT(history)(entries, &event, H_SAVE, history_path.c_str());
    }
    return Outcome::Line;
  }

  static inline const char* current_prompt = "";  // libedit asks for it through a plain function.

  void* library;
  std::string history_path;
  EditLine* editor = EDIT(el_init)("imugi", stdin, stdout, stderr);
  History* entries = EDIT(history_init)();
  HistEvent event{};
};

LineEditor::LineEditor(const std::string& history_path) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return;
  if (void* library = dlopen(IMUGI_EDIT_LIBRARY, RTLD_NOW))
    terminal_ = std::make_unique<Terminal>(library, history_path);
}

LineEditor::~LineEditor() = default;

LineEditor::Outcome LineEditor::read(const std::string& prompt, std::string& line) {
  line.clear();
  if (terminal_) return terminal_->read(prompt, line);
  std::fputs(prompt.c_str(), stderr);
  std::clearerr(stdin);
  for (int c; !line.ends_with('\n') && (c = std::getchar()) != EOF;) line += static_cast<char>(c);
  if (std::ferror(stdin) != 0 && errno == EINTR) return Outcome::Interrupted;
  return line.empty() ? Outcome::End : Outcome::Line;
}

}  // namespace imugi
