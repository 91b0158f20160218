// The modules whose code is built into the program.
#pragma once

#include <string_view>

namespace imugi {

// Marshal data, or nothing.
std::string_view frozen_module(std::string_view name);

}  // namespace imugi
