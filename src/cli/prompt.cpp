// The interactive prompt. Each statement is a compilation of its own.
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/version.h"
#include "bind/bind.h"
#include "cli/session.h"
#include "compiler/compile.h"
#include "modules/builtins/line_editor.h"
#include "object/characters.h"
#include "types/code/compile.h"
#include "types/codecs/codecs.h"

namespace imugi {
namespace {

// Both give an empty line at the end of input.
Result<std::string> read_plain_line(Thread& t, const std::string& prompt) {
  std::fputs(prompt.c_str(), stderr);
  for (std::string line;;) {
    {
      Unlocked unlocked(t);
      std::clearerr(stdin);
      for (int c; !line.ends_with('\n') && (c = std::getchar()) != EOF;) line += static_cast<char>(c);
    }
    if (std::ferror(stdin) == 0 || errno != EINTR) return line;
    TRY(t.check_signals());
  }
}

// An editor that fails is dropped, since it would fail again at each new prompt.
Result<std::string> read_edited_line(Thread& t, Object& editor, const std::string& prompt) {
  if (Ref<> line = run_line_editor(t, editor, *TRY(Str::make(t, prompt))).or_null())
    return lenient_utf8(*TRY(str(t, *line)));
  if (!t.error_is(exc::Exception)) return Failure{};
  auto error = t.take_error();
  TRY(set_attribute(t, *TRY(import_module(t, "readline")), "_edit_line", nullptr));
  return t.restore_error(std::move(error));
}

// `site` leaves a hook that turns on completion and loads the history.
Result<void> start_line_editing(Thread& t) {
  if (isatty(STDIN_FILENO) == 0) return {};
  if (!import_module(t, "readline").or_null() && !t.catch_error(exc::ImportError)) return Failure{};
  if (Ref<> hook = retain(sys_attribute(t, "__interactivehook__"))) {
    TRY(audit(t, "cpython.run_interactivehook", hook));
    TRY(call(t, *hook));
  }
  return {};
}

}  // namespace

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
    TRY(audit(t, "cpython.run_startup", filename));
    Ref<> file = TRY(call(t, *TRY(import_attribute(t, "_io", "FileIO")), filename));
    Ref<> contents = TRY(call_method(t, *file, "readall"));
    TRY(call_method(t, *file, "close"));
    TRY(run_source(TRY(get_buffer(t, *contents)).view(), *filename, true));
  }
  return {};
}

// Appends a line to `source`; false at the end of input.
Result<bool> Session::read_line(Literal prompt_name, std::string& source) {
  Ref<> setting = retain(sys_attribute(t, prompt_name));
  Ref<Str> text = setting ? str(t, *setting).or_null() : nullptr;
  t.clear_error();
  std::string prompt = text ? lenient_utf8(*text) : "";
  Ref<> editor = TRY(find_line_editor(t));
  auto typed = editor ? read_edited_line(t, *editor, prompt) : read_plain_line(t, prompt);
  std::string line = typed.failed() ? "" : typed.take();
  if (line.empty()) {
    std::fputs("\n", stderr);
    if (typed.failed()) return Failure{};
    return false;
  }
  source += line.ends_with('\n') ? line : line + '\n';
  return true;
}

// Null at the end of input.
Result<Ref<Code>> Session::read_statement() {
  for (std::string source;;) {
    bool has_more = TRY(read_line(source.empty() ? Literal("ps1") : Literal("ps2"), source));
    if (source.empty()) return nullptr;
    CompileSession session(t, t.name("<stdin>"),
                           {.mode = SourceMode::Single,
                            .optimize = config_.optimize,
                            .future_flags = future_flags_,
                            .is_decoded = true,
                            .at_prompt = has_more,
                            .barry_as_bdfl = (future_flags_ & code_flag::kFutureBarryAsBdfl) != 0});
    Maybe code = session.run(
        [&](Compilation& compilation) { return session.code_of(*compile_source(compilation, source), source); });
    if (!session.needs_more_input()) return TRY(code).cast<Code>();
  }
}

void Session::run_prompt() {
  if (prepare_prompt().failed() && handle_error(true)) return;
  if (start_line_editing(t).failed() && handle_error(true)) return;
  for (;;) {
    status_ = 0;
    was_interrupted_ = false;
    Ref<Code> code = read_statement().or_null();
    if (!code && !t.has_error()) return;
    bool failed = !code || run_in_main(*code).failed();
    code = nullptr;
    flush_streams();
    if ((failed && handle_error(true)) || t.interpreter.is_stopped()) return;
  }
}

}  // namespace imugi
