// The command line and the environment.
#pragma once

#include <optional>
#include <string>

#include "object/interpreter.h"

namespace imugi {

struct Invocation {
  enum class Program : uint8_t { StandardInput, File, Command, Module };

  Config config;
  Program program = Program::StandardInput;
  std::string target;  // The file's name, the command, or the module's name.
  bool skips_first_line = false;
  bool reports_faults = false;     // faulthandler is enabled from the start.
  std::optional<int> exit_status;  // Set when there is nothing left to do: help or a complaint has been printed.
};

Invocation read_invocation(int count, char** arguments);

// The value of a PYTHON... variable; null if it is unset, empty or to be ignored.
const char* environment_setting(const Config& config, const char* name);

}  // namespace imugi
