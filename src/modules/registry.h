// The native modules that are built into Imugi.
#pragma once

#include <span>
#include <string_view>

namespace imugi {

struct ModuleSpec;

std::span<const ModuleSpec* const> native_modules();
const ModuleSpec* find_native_module(std::string_view name);

}  // namespace imugi
