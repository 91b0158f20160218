#include "cli/options.h"

#include <fmt/core.h>
#include <getopt.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>

#include "base/version.h"

namespace imugi {
namespace {

namespace fs = std::filesystem;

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
  -X opt  dev, faulthandler, utf8, int_max_str_digits=N, pycache_prefix=PATH or warn_default_encoding
  -V      print the version; -VV says more
  -h      print this help

Also read: PYTHONPATH, PYTHONSTARTUP, PYTHONHASHSEED, PYTHONIOENCODING, PYTHONBREAKPOINT.
)";

std::vector<std::string> split_list(const char* text, char separator) {
  std::vector<std::string> items;
  for (std::string_view rest = text != nullptr ? text : ""; !rest.empty();) {
    items.emplace_back(rest.substr(0, rest.find(separator)));
    rest.remove_prefix(std::min(items.back().size() + 1, rest.size()));
  }
  return items;
}

template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

void refuse(Invocation& invocation, std::string_view message) {
  fmt::print(stderr, "Fatal Python error: {}\n", message);
  invocation.exit_status = 1;
}

void read_flags(Invocation& invocation, int count, char** arguments) {
  constexpr option kLongOptions[] = {{"help", no_argument, nullptr, 'h'}, {"version", no_argument, nullptr, 'V'}, {}};
  Config& config = invocation.config;
  int version_requests = 0;
  for (int letter;
       invocation.program == Invocation::Program::StandardInput &&
       (letter = getopt_long(count, arguments, "+:bBc:dEhiIm:OPqRsStuvVW:xX:", kLongOptions, nullptr)) != -1;) {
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
      case 'd':
      case 'R':
      case 't': break;  // CPython accepts these too, to no visible effect.
      case 'h':
        fmt::print("{}{}", fmt::format(kUsage, arguments[0]), kHelp);
        invocation.exit_status = 0;
        return;
      default:
        std::string spelling = optopt != 0 ? fmt::format("-{:c}", optopt) : arguments[optind - 1];
        fmt::print(stderr, "{}\n{}Try `{} -h' for more information.\n",
                   letter == ':' ? "Argument expected for the " + spelling + " option" : "Unknown option: " + spelling,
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

// The value of `-X name[=value]`, or else of the variable.
std::optional<std::string> extra_setting(const Config& config, std::string_view name, const char* variable) {
  for (const std::string& option : config.x_options) {
    if (option.substr(0, option.find('=')) == name) return option.substr(std::min(name.size() + 1, option.size()));
  }
  const char* value = environment_setting(config, variable);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

void read_environment(Invocation& invocation) {
  Config& config = invocation.config;
  auto level = [&](const char* name) {
    const char* value = environment_setting(config, name);
    return value != nullptr ? parse_number<uint16_t>(value).value_or(1) : 0;
  };
  config.optimize = std::max(config.optimize, level("PYTHONOPTIMIZE"));
  config.verbose = std::max(config.verbose, level("PYTHONVERBOSE"));
  config.inspect |= level("PYTHONINSPECT") > 0;
  config.unbuffered |= level("PYTHONUNBUFFERED") > 0;
  config.safe_path |= environment_setting(config, "PYTHONSAFEPATH") != nullptr;
  config.write_bytecode &= level("PYTHONDONTWRITEBYTECODE") == 0;
  config.user_site &= level("PYTHONNOUSERSITE") == 0;
  config.dev_mode = extra_setting(config, "dev", "PYTHONDEVMODE").has_value();
  invocation.reports_faults =
      config.dev_mode || extra_setting(config, "faulthandler", "PYTHONFAULTHANDLER").has_value();
  config.warn_default_encoding =
      extra_setting(config, "warn_default_encoding", "PYTHONWARNDEFAULTENCODING").has_value();
  config.utf8_mode = extra_setting(config, "utf8", "PYTHONUTF8").value_or("0") != "0";
  config.pycache_prefix = extra_setting(config, "pycache_prefix", "PYTHONPYCACHEPREFIX").value_or("");
  std::error_code ignored;
  for (const std::string& folder : split_list(environment_setting(config, "PYTHONPATH"), ':')) {
    config.search_path.push_back(folder.empty() ? fs::current_path(ignored)
                                                : fs::absolute(folder, ignored).lexically_normal());
  }
  std::vector<std::string> stream = split_list(environment_setting(config, "PYTHONIOENCODING"), ':');
  if (!stream.empty()) config.stream_encoding = stream[0];
  if (stream.size() > 1) config.stream_errors = stream[1];

  if (const char* seed = environment_setting(config, "PYTHONHASHSEED");
      seed != nullptr && std::string_view(seed) != "random") {
    config.hash_seed = parse_number<uint32_t>(seed);
    if (!config.hash_seed)
      refuse(invocation, "PYTHONHASHSEED must be \"random\" or an integer in range [0; 4294967295]");
  }
  if (auto digits = extra_setting(config, "int_max_str_digits", "PYTHONINTMAXSTRDIGITS")) {
    config.int_max_str_digits = parse_number<int>(*digits).value_or(1);
    if (config.int_max_str_digits != 0 && config.int_max_str_digits < 640)
      refuse(invocation, "int_max_str_digits: invalid limit; must be >= 640 or 0 for unlimited.");
  }

  // Later filters take precedence.
  std::vector<std::string> filters = split_list(environment_setting(config, "PYTHONWARNINGS"), ',');
  if (config.dev_mode) filters.insert(filters.begin(), "default");
  filters.insert(filters.end(), config.warning_options.begin(), config.warning_options.end());
  if (config.bytes_warning > 0)
    filters.emplace_back(config.bytes_warning > 1 ? "error::BytesWarning" : "default::BytesWarning");
  config.warning_options = filters;
}

// sys.executable keeps the path that was typed, which may be a virtual environment's link. The library lies by the real
// file.
void locate_installation(Config& config, const fs::path& typed) {
  std::error_code error;
  fs::path real = fs::read_symlink("/proc/self/exe", error);
  config.executable = real;
  for (const std::string& folder :
       typed.has_parent_path() ? std::vector<std::string>{"."} : split_list(std::getenv("PATH"), ':')) {
    if (!fs::equivalent(folder / typed, real, error)) continue;
    config.executable = fs::absolute(folder / typed, error).lexically_normal();
    break;
  }
  fs::path prefix = real.parent_path().filename() == "bin" ? real.parent_path().parent_path() : real.parent_path();
  config.prefix = prefix;
  config.library_directory = prefix / "lib/imugi3.11";
}

}  // namespace

const char* environment_setting(const Config& config, const char* name) {
  const char* value = config.use_environment ? std::getenv(name) : nullptr;
  return value != nullptr && *value != 0 ? value : nullptr;
}

Invocation read_invocation(int count, char** arguments) {
  Invocation invocation;
  invocation.config.original_arguments.assign(arguments, arguments + count);
  read_flags(invocation, count, arguments);
  if (invocation.exit_status) return invocation;
  read_environment(invocation);
  locate_installation(invocation.config, count > 0 ? arguments[0] : "");
  return invocation;
}

}  // namespace imugi
