// What the command line, and the environment behind it, ask for.
#pragma once

#include <optional>
#include <string>

#include "types/settings.h"

namespace imugi {

struct Invocation {
  enum class Program : uint8_t { StandardInput, File, Command, Module };

  Config config;
  Budget budget;
  Program program = Program::StandardInput;
  std::string target;           // The file's name, the command, or the module's name.
  std::string base_executable;  // In a virtual environment, the program outside it.
  bool skips_first_line = false;
  bool randomizes_hashes = false;  // Whatever PYTHONHASHSEED says.
  std::optional<bool> utf8_mode;   // Absent: the locale decides.
  int traced_frames = 0;           // If positive, tracemalloc is started with this depth.
  std::string checked_pycs;        // --check-hash-based-pycs
  bool reports_faults = false;     // faulthandler is enabled from the start.
  std::optional<int> exit_status;  // Set when there is nothing left to do: help or a complaint has been printed.
};

Invocation read_invocation(int count, char** arguments);

}  // namespace imugi
