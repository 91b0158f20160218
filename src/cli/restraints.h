// The options that limit and confine a program, and the report when a limit stops it.
#pragma once

#include <string_view>

#include "cli/options.h"

namespace imugi {

inline constexpr int kLimitStatus = 3;

// `name` is the long option's, without dashes. Gives a complaint, or nothing.
std::optional<std::string> read_restraint(Invocation& invocation, std::string_view name, const char* value);
// Once the program and the search path are known.
void complete_restraints(Invocation& invocation);

// Safe on any thread.
void print_limit_line(Limit limit);

}  // namespace imugi
