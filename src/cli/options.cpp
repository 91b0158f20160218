#include "cli/options.h"

#include <fmt/core.h>
#include <getopt.h>

#include <cstdio>

#include "base/version.h"
#include "cli/environment.h"
#include "cli/restraints.h"

namespace imugi {
namespace {

constexpr const char* kUsage = "usage: {} [option] ... [-c cmd | -m mod | file | -] [arg] ...\n";
constexpr const char* kHelp =
    R"(Runs a Python 3.11 program. Without one, reads it from standard input or shows a prompt.

  -c cmd  run this text; what follows are its arguments
  -m mod  run this module; what follows are its arguments
  -i      show a prompt afterwards, even if input is not a terminal (PYTHONINSPECT)
  -q      show the prompt without a banner
  -b      warn when bytes are compared with str or turned into one; -bb makes it an error
  -B      write no .pyc files (PYTHONDONTWRITEBYTECODE)
  -E      ignore the PYTHON... environment variables
  -I      isolate from the user's setup: -E, -P and -s together
  -O      drop assertions; -OO drops docstrings too (PYTHONOPTIMIZE)
  -P      keep the script's folder out of sys.path (PYTHONSAFEPATH)
  -s      keep the user's site folder out of sys.path (PYTHONNOUSERSITE)
  -S      do not import site
  -u      do not buffer standard output and error (PYTHONUNBUFFERED)
  -v      report each import (PYTHONVERBOSE)
  -W arg  add a warning filter, action:message:category:module:line (PYTHONWARNINGS)
  -x      skip the script's first line
  -X opt  set one of the options that --help-xoptions lists
  -V      print the version; -VV says more
  -h      print this help; --help-env lists further variables, and --help-all prints everything
  --check-hash-based-pycs always|default|never
          when to compare a hash-based .pyc file with its source

A program that reaches a limit ends with status 3.
  --max-memory=SIZE    limit its memory; the size may end in K, M or G
  --max-steps=N        limit its calls, turns of loops and native work
  --max-time=SECONDS   limit its time, waiting included
  --sandbox            let it read only itself and the library, and reach nothing else but these:
  --allow-read=PATH    a folder or file to read
  --allow-write=PATH   a folder or file to read and write
  --allow=LIST         some of network, processes, environment and native-code, separated by commas
)";
constexpr const char* kVariablesHelp = R"(Variables, besides those that stand for an option:
  PYTHONPATH           folders to search before the library, separated by colons
  PYTHONSTARTUP        a file to run before the prompt
  PYTHONHASHSEED       "random", or a number that fixes the hashes of str and bytes
  PYTHONIOENCODING     encoding[:errors] for the standard streams
  PYTHONBREAKPOINT     the function that breakpoint() calls; 0 turns it off
  PYTHONCOERCECLOCALE  0 keeps the C locale from becoming C.UTF-8; "warn" reports when it does
  PYTHONHOME           is ignored, since it describes CPython; the library lies beside the program
)";
constexpr const char* kExtrasHelp = R"(Options for -X:
  -X collect_always         run the cycle collector at every poll, for testing (IMUGI_COLLECT_ALWAYS)
  -X dev                    show more warnings and enable faulthandler (PYTHONDEVMODE)
  -X faulthandler           print the stack after a crash (PYTHONFAULTHANDLER)
  -X importtime             print how long each import takes (PYTHONPROFILEIMPORTTIME)
  -X int_max_str_digits=N   limit conversion between int and str; 0 lifts the limit (PYTHONINTMAXSTRDIGITS)
  -X jit=WORD,...           off; always or stress[:SEED], for testing; report; perf (IMUGI_JIT)
  -X no_debug_ranges        keep no columns in code objects, so tracebacks have no carets (PYTHONNODEBUGRANGES)
  -X pycache_prefix=PATH    keep .pyc files under this folder (PYTHONPYCACHEPREFIX)
  -X tracemalloc[=N]        trace allocations, N frames deep (PYTHONTRACEMALLOC)
  -X utf8[=0|1]             use UTF-8 whatever the locale says (PYTHONUTF8)
  -X warn_default_encoding  warn when open() is given no encoding (PYTHONWARNDEFAULTENCODING)
)";

void read_flags(Invocation& invocation, int count, char** arguments) {
  enum LongOption : uint8_t { kHelpVariables = 2, kHelpExtras, kHelpAll, kCheckPycs, kRestraint };
  constexpr option kLongOptions[] = {{"help", no_argument, nullptr, 'h'},
                                     {"version", no_argument, nullptr, 'V'},
                                     {"help-env", no_argument, nullptr, kHelpVariables},
                                     {"help-xoptions", no_argument, nullptr, kHelpExtras},
                                     {"help-all", no_argument, nullptr, kHelpAll},
                                     {"check-hash-based-pycs", required_argument, nullptr, kCheckPycs},
                                     {"max-memory", required_argument, nullptr, kRestraint},
                                     {"max-steps", required_argument, nullptr, kRestraint + 1},
                                     {"max-time", required_argument, nullptr, kRestraint + 2},
                                     {"sandbox", no_argument, nullptr, kRestraint + 3},
                                     {"allow", required_argument, nullptr, kRestraint + 4},
                                     {"allow-read", required_argument, nullptr, kRestraint + 5},
                                     {"allow-write", required_argument, nullptr, kRestraint + 6},
                                     {}};
  Config& config = invocation.config;
  int version_requests = 0;
  for (int letter, row = 0;
       invocation.program == Invocation::Program::StandardInput &&
       (letter = getopt_long(count, arguments, "+:bBc:dEhiIm:OPqRsStuvVW:xX:", kLongOptions, &row)) != -1;) {
    // Their codes differ only so that getopt takes no abbreviation of one for another.
    if (letter >= kRestraint && letter < ' ') {
      std::optional<std::string> complaint = read_restraint(invocation, kLongOptions[row].name, optarg);
      if (!complaint) continue;
      fmt::print(stderr, "{}\n", *complaint);
      invocation.exit_status = 2;
      return;
    }
    switch (letter) {
      case 'c':
      case 'm':
        invocation.program = letter == 'c' ? Invocation::Program::Command : Invocation::Program::Module;
        invocation.target = optarg;
        config.arguments.emplace_back(letter == 'c' ? "-c" : "-m");
        break;
      case 'b': ++config.bytes_warning; break;
      case 'B': config.write_bytecode = false; break;
      case 'E': config.use_environment = false; break;
      case 'i': config.inspect = config.interactive = true; break;
      case 'I':
        config.isolated = config.safe_path = true;
        config.use_environment = config.user_site = false;
        break;
      case 'O': ++config.optimize; break;
      case 'P': config.safe_path = true; break;
      case 'q': config.quiet = true; break;
      case 's': config.user_site = false; break;
      case 'S': config.import_site = false; break;
      case 'u': config.unbuffered = true; break;
      case 'v': ++config.verbose; break;
      case 'V': ++version_requests; break;
      case 'W': config.warning_options.emplace_back(optarg); break;
      case 'x': invocation.skips_first_line = true; break;
      case 'X': config.x_options.emplace_back(optarg); break;
      case 'R': invocation.randomizes_hashes = true; break;
      case 'd': ++config.debug; break;
      case 't': break;  // CPython accepts this too, to no effect.
      case kCheckPycs:
        invocation.checked_pycs = optarg;
        if (invocation.checked_pycs == "always" || invocation.checked_pycs == "never" ||
            invocation.checked_pycs == "default")
          break;
        fmt::print(stderr, "--check-hash-based-pycs must be one of 'default', 'always', or 'never'\n");
        invocation.exit_status = 2;
        return;
      case 'h':
      case kHelpVariables:
      case kHelpExtras:
      case kHelpAll:
        if (letter == 'h' || letter == kHelpAll) fmt::print("{}{}", fmt::format(kUsage, arguments[0]), kHelp);
        if (letter == kHelpVariables || letter == kHelpAll) fmt::print("{}", kVariablesHelp);
        if (letter == kHelpExtras || letter == kHelpAll) fmt::print("{}", kExtrasHelp);
        invocation.exit_status = 0;
        return;
      default:
        if (optopt == '?') {
          fmt::print("{}{}", fmt::format(kUsage, arguments[0]), kHelp);
          invocation.exit_status = 0;
          return;
        }
        std::string spelling = optopt > ' ' ? fmt::format("-{:c}", optopt) : arguments[optind - 1];
        fmt::print(stderr, "{}\n{}Try `{} -h' for more information.\n",
                   letter == ':' ? "Argument expected for the " + spelling + " option"
                                 : (optopt != 0 ? "Unknown option: " : "unknown option ") + spelling,
                   fmt::format(kUsage, arguments[0]), arguments[0]);
        invocation.exit_status = 2;
        return;
    }
  }
  if (version_requests > 0) {
    fmt::print("Python {}\n", version_requests > 1 ? long_version() : kPythonVersion.text());
    invocation.exit_status = 0;
  }
  config.arguments.insert(config.arguments.end(), arguments + optind, arguments + count);
  if (invocation.program == Invocation::Program::StandardInput && optind < count && config.arguments[0] != "-") {
    invocation.program = Invocation::Program::File;
    invocation.target = config.arguments[0];
  }
}

}  // namespace

Invocation read_invocation(int count, char** arguments) {
  Invocation invocation;
  invocation.config.owns_process = true;
  invocation.config.original_arguments.assign(arguments, arguments + count);
  read_flags(invocation, count, arguments);
  if (invocation.exit_status) return invocation;
  read_environment(invocation);
  locate_installation(invocation, count > 0 ? arguments[0] : "");
  complete_restraints(invocation);
  return invocation;
}

}  // namespace imugi
