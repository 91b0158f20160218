#include "cli/environment.h"
#include <fmt/core.h>
#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace imugi {

namespace {

namespace fs = std::filesystem;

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

// The program that made a virtual environment; empty if `executable` is in none. The second key is virtualenv's.
std::string maker_of_environment(const fs::path& executable) {
  std::FILE* settings = std::fopen((executable.parent_path().parent_path() / "pyvenv.cfg").c_str(), "re");
  if (settings == nullptr) return "";
  std::string maker;
  for (char buffer[PATH_MAX]; std::fgets(buffer, sizeof buffer, settings) != nullptr;) {
    std::string_view line(buffer, std::strcspn(buffer, "\r\n"));
    for (std::string_view key : {"executable = ", "base-executable = "}) {
      if (line.starts_with(key)) maker = line.substr(key.size());
    }
  }
  std::fclose(settings);
  return maker;
}

}  // namespace

void read_environment(Invocation& invocation) {
  Config& config = invocation.config;
  auto level = [&](const char* name) {
    const char* value = environment_setting(config, name);
    return value != nullptr ? parse_number<uint16_t>(value).value_or(1) : 0;
  };
  config.optimize = std::max(config.optimize, level("PYTHONOPTIMIZE"));
  config.verbose = std::max(config.verbose, level("PYTHONVERBOSE"));
  config.debug = std::max(config.debug, level("PYTHONDEBUG"));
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
  if (auto mode = extra_setting(config, "utf8", "PYTHONUTF8")) {
    invocation.utf8_mode = *mode != "0";
    bool is_option = extra_setting(config, "utf8", "").has_value();
    if (!mode->empty() && *mode != "0" && *mode != "1")
      refuse(invocation, is_option ? "invalid -X utf8 option value" : "invalid PYTHONUTF8 environment variable value");
  }
  if (auto frames = extra_setting(config, "tracemalloc", "PYTHONTRACEMALLOC")) {
    invocation.traced_frames = frames->empty() ? 1 : parse_number<int>(*frames).value_or(-1);
    bool is_option = extra_setting(config, "tracemalloc", "").has_value();
    if (invocation.traced_frames < 0)
      refuse(invocation,
             fmt::format("{}: invalid number of frames", is_option ? "-X tracemalloc=NFRAME" : "PYTHONTRACEMALLOC"));
  }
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
      seed != nullptr && !invocation.randomizes_hashes && std::string_view(seed) != "random") {
    config.hash_seed = parse_number<uint32_t>(seed);
    if (!config.hash_seed)
      refuse(invocation, "PYTHONHASHSEED must be \"random\" or an integer in range [0; 4294967295]");
  }
  if (auto digits = extra_setting(config, "int_max_str_digits", "PYTHONINTMAXSTRDIGITS")) {
    config.int_max_str_digits = parse_number<int>(*digits).value_or(1);
    if (config.int_max_str_digits != 0 && config.int_max_str_digits < 640)
      refuse(invocation, fmt::format("{}: invalid limit; must be >= 640 or 0 for unlimited.",
                                     extra_setting(config, "int_max_str_digits", "") ? "-X int_max_str_digits"
                                                                                     : "PYTHONINTMAXSTRDIGITS"));
  }

  // Later filters take precedence.
  std::vector<std::string> filters = split_list(environment_setting(config, "PYTHONWARNINGS"), ',');
  if (config.dev_mode) filters.insert(filters.begin(), "default");
  filters.insert(filters.end(), config.warning_options.begin(), config.warning_options.end());
  if (config.bytes_warning > 0)
    filters.emplace_back(config.bytes_warning > 1 ? "error::BytesWarning" : "default::BytesWarning");
  config.warning_options.clear();
  for (const std::string& filter : filters) {
    if (!filter.empty() && std::ranges::count(config.warning_options, filter) == 0)
      config.warning_options.push_back(filter);
  }
}

// sys.executable keeps the path that was typed, which may be a virtual environment's link. The library lies by the real
// file, or by the original if the environment holds a copy.
void locate_installation(Invocation& invocation, const fs::path& typed) {
  Config& config = invocation.config;
  std::error_code error;
  fs::path real = fs::read_symlink("/proc/self/exe", error);
  config.executable = real;
  for (const std::string& folder :
       typed.has_parent_path() ? std::vector<std::string>{"."} : split_list(std::getenv("PATH"), ':')) {
    if (!fs::equivalent(folder / typed, real, error)) continue;
    config.executable = fs::absolute(folder / typed, error).lexically_normal();
    break;
  }
  if (fs::path maker = maker_of_environment(real); fs::exists(maker, error)) real = fs::canonical(maker, error);
  if (!maker_of_environment(config.executable).empty()) invocation.base_executable = real;
  fs::path prefix = real.parent_path().filename() == "bin" ? real.parent_path().parent_path() : real.parent_path();
  config.prefix = prefix;
  config.library_directory = prefix / "lib/imugi3.11";
}

}  // namespace imugi
