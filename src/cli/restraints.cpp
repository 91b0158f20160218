#include "cli/restraints.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "base/ascii.h"

namespace imugi {
namespace {

namespace fs = std::filesystem;
using Complaint = std::optional<std::string>;

// Leaves in `text` what follows the number. Nothing unless it is positive and finite.
std::optional<double> take_amount(std::string_view& text) {
  double amount = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), amount);
  text = {end, text.end()};
  return error == std::errc() && amount > 0 && amount < 1e300 ? std::optional(amount) : std::nullopt;
}

int64_t clamped(double amount) { return static_cast<int64_t>(std::min(amount, 0x1p62)); }

Complaint read_memory(Config& config, std::string_view text) {
  std::optional<double> amount = take_amount(text);
  size_t power = text.empty() ? 0 : std::string_view("BKMGT").find(ascii::to_upper(text[0]));
  std::string_view rest = text.substr(text.empty() ? 0 : 1);
  if (!amount || power == text.npos || !(rest.empty() || (power > 0 && (rest == "B" || rest == "b" || rest == "iB"))))
    return "a size, such as 64M";
  config.memory_limit = clamped(*amount * static_cast<double>(uint64_t{1} << (10 * power)));
  return {};
}

Complaint read_limit(Invocation& invocation, std::string_view name, std::string_view text) {
  invocation.config.is_stoppable = true;
  if (name == "max-memory") return read_memory(invocation.config, text);
  std::optional<double> amount = take_amount(text);
  if (name == "max-steps") {
    if (!amount || !text.empty() || *amount < 1) return "a positive number of steps";
    invocation.budget.steps = clamped(*amount);
  } else {
    if (!amount || !text.empty()) return "a positive number of seconds";
    invocation.budget.time = std::chrono::nanoseconds(clamped(*amount * 1e9));
  }
  return {};
}

Complaint grant_path(std::vector<std::string>& paths, const fs::path& path) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error) return "a folder or file that exists";
  paths.push_back(real);
  return {};
}

Complaint grant_permissions(Grants& grants, std::string_view list) {
  constexpr std::pair<std::string_view, bool Grants::*> kPermissions[] = {{"network", &Grants::network},
                                                                          {"processes", &Grants::processes},
                                                                          {"environment", &Grants::environment},
                                                                          {"native-code", &Grants::native_code}};
  do {
    std::string_view name = list.substr(0, list.find(','));
    list.remove_prefix(std::min(name.size() + 1, list.size()));
    auto known = std::ranges::find_if(kPermissions, [&](const auto& row) { return row.first == name; });
    if (known == std::end(kPermissions)) return "some of network, processes, environment and native-code";
    grants.*known->second = true;
  } while (!list.empty());
  return {};
}

Complaint read_grant(Config& config, std::string_view name, const char* value) {
  Grants& grants = config.grants ? *config.grants : config.grants.emplace();
  if (name == "sandbox") return {};
  if (name == "allow") return grant_permissions(grants, value);
  return grant_path(name == "allow-read" ? grants.readable : grants.writable, value);
}

}  // namespace

Complaint read_restraint(Invocation& invocation, std::string_view name, const char* value) {
  Complaint expected =
      name.starts_with("max-") ? read_limit(invocation, name, value) : read_grant(invocation.config, name, value);
  return expected ? fmt::format("--{} needs {}, not '{}'", name, *expected, value) : expected;
}

void complete_restraints(Invocation& invocation) {
  Config& config = invocation.config;
  // The order of a set of strings can change the count of steps.
  if (invocation.budget.steps && !invocation.randomizes_hashes && !environment_setting(config, "PYTHONHASHSEED"))
    config.hash_seed = 0;
  if (!config.grants) return;
  config.user_site = invocation.reports_faults = false;
  // What the user has named to be run or imported may be read.
  if (invocation.program == Invocation::Program::File) grant_path(config.grants->readable, invocation.target);
  for (const std::string& folder : config.search_path) grant_path(config.grants->readable, folder);
  grant_path(config.grants->readable, config.library_directory);
}

void print_limit_line(Limit limit) {
  std::fprintf(stderr, "LimitError: the program reached its limit on %s\n", limit_name(limit));
}

}  // namespace imugi
