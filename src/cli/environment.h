// What the command learns from its variables, from the options of -X, and from where it lies.
#pragma once

#include <filesystem>

#include "cli/options.h"

namespace imugi {

void read_environment(Invocation& invocation);
void locate_installation(Invocation& invocation, const std::filesystem::path& typed);

}  // namespace imugi
