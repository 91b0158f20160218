// What the command does once the interpreter is up: run the program, show a prompt, and choose the exit status.
#pragma once

#include <string>

#include "cli/options.h"
#include "syntax/compilation.h"

namespace imugi {

class Session {
 public:
  Session(Thread& thread, const Invocation& invocation)
      : t(thread), invocation_(invocation), config_(invocation.config) {}

  int run();
  // A shell learns of Ctrl-C only if the process dies of the signal.
  bool was_interrupted() const { return was_interrupted_; }

 private:
  Result<void> run_program();
  Result<void> add_to_path(std::string_view folder);
  Result<void> run_module(Str& name, bool sets_argv);
  Result<void> run_path(const std::string& path);
  Result<void> run_script(std::string_view contents, Str& filename);
  Result<void> run_source(std::string_view source, Str& filename, bool is_file);
  Result<void> run_in_main(Code& code);
  Result<Ref<Dict>> main_globals();
  void flush_streams();

  // Deals with the pending exception. Returns true if it asks to exit.
  bool handle_error(bool may_exit);
  void take_exit_status(Exception& request);

  // prompt.cpp
  bool is_interactive() const;
  void print_banner() const;
  Result<void> prepare_prompt();
  void run_prompt();
  Result<Ref<Code>> read_statement();
  Result<bool> read_line(Literal prompt_name, std::string& source);

  Thread& t;
  const Invocation& invocation_;
  const Config& config_;
  uint32_t future_flags_ = 0;  // What the prompt has imported so far.
  int status_ = 0;
  bool was_interrupted_ = false;
};

}  // namespace imugi
