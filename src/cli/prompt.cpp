// The interactive prompt. Each statement is a compilation of its own.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "base/version.h"
#include "bind/bind.h"
#include "cli/line_editor.h"
#include "cli/session.h"
#include "compiler/compile.h"
#include "object/characters.h"
#include "types/code/compile.h"
#include "types/codecs/codecs.h"

namespace imugi {

bool Session::is_interactive() const { return config_.interactive || isatty(STDIN_FILENO) != 0; }

void Session::print_banner() const {
  fmt::print(stderr, "Python {} on linux\n", long_version());
  if (config_.import_site) fmt::print(stderr, "Type \"help\" for help, and Ctrl-D to leave.\n");
}

Result<void> Session::prepare_prompt() {
  TRY(t.interpreter.sys->set_default(t, t.name("ps1"), t.name(">>> ")));
  TRY(t.interpreter.sys->set_default(t, t.name("ps2"), t.name("... ")));
  const char* startup = environment_setting(config_, "PYTHONSTARTUP");
  if (startup != nullptr && invocation_.program == Invocation::Program::StandardInput) {
    Ref<Str> filename = TRY(decode_file_name(t, startup));
    Ref<> file = TRY(call(t, *TRY(import_attribute(t, "_io", "FileIO")), filename));
    Ref<> contents = TRY(call_method(t, *file, "readall"));
    TRY(call_method(t, *file, "close"));
    TRY(run_source(TRY(get_buffer(t, *contents)).view(), *filename, true));
  }
  return {};
}

// Appends a line to `source`; false at the end of input.
Result<bool> Session::read_line(LineEditor& editor, Literal prompt_name, std::string& source) {
  Ref<> setting = retain(sys_attribute(t, prompt_name));
  Ref<Str> text = setting ? str(t, *setting).or_null() : nullptr;
  t.clear_error();
  std::string prompt = text ? lenient_utf8(*text) : "", line;
  for (;;) {
    LineEditor::Outcome outcome = (Unlocked(t), editor.read(prompt, line));
    if (outcome == LineEditor::Outcome::Line) break;
    std::fputs("\n", stderr);
    if (outcome == LineEditor::Outcome::End) return false;
    TRY(t.check_signals());
  }
  source += line.ends_with('\n') ? line : line + '\n';
  return true;
}

// Null at the end of input.
Result<Ref<Code>> Session::read_statement(LineEditor& editor) {
  for (std::string source;;) {
    bool has_more = TRY(read_line(editor, source.empty() ? Literal("ps1") : Literal("ps2"), source));
    if (source.empty()) return nullptr;
    CompileSession session(t, t.name("<stdin>"),
                           {.mode = SourceMode::Single,
                            .optimize = config_.optimize,
                            .future_flags = future_flags_,
                            .is_decoded = true,
                            .at_prompt = has_more,
                            .barry_as_bdfl = (future_flags_ & code_flag::kFutureBarryAsBdfl) != 0});
    Maybe code =
        session.run([&](Compilation& compilation) { return session.object_of(*compile_source(compilation, source)); });
    if (!session.needs_more_input()) return TRY(code).cast<Code>();
  }
}

void Session::run_prompt() {
  if (prepare_prompt().failed() && handle_error(true)) return;
  const char* home = std::getenv("HOME");
  LineEditor editor(home != nullptr && !config_.isolated ? std::string(home) + "/.imugi_history" : "");
  for (;;) {
    status_ = 0;
    was_interrupted_ = false;
    Ref<Code> code = read_statement(editor).or_null();
    if (!code && !t.has_error()) return;
    bool failed = !code || run_in_main(*code).failed();
    code = nullptr;
    flush_streams();
    if (failed && handle_error(true)) return;
  }
}

}  // namespace imugi
