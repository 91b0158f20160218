// The settings that come from -X options and PYTHON... variables.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "object/interpreter.h"

namespace imugi {

// The value of a variable; null if it is unset, empty or to be ignored.
inline const char* environment_setting(const Config& config, const char* name) {
  const char* value = config.use_environment ? std::getenv(name) : nullptr;
  return value != nullptr && *value != 0 ? value : nullptr;
}

// The value of `-X name[=value]`, or else of the variable.
inline std::optional<std::string> extra_setting(const Config& config, std::string_view name, const char* variable) {
  for (const std::string& option : config.x_options) {
    if (option.substr(0, option.find('=')) == name) return option.substr(std::min(name.size() + 1, option.size()));
  }
  const char* value = environment_setting(config, variable);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

}  // namespace imugi
