// Modules that come from the host rather than from files.
#pragma once

#include "object/module.h"

namespace imugi {

// Both make the packages of a dotted name too.
Result<Ref<>> find_or_make_module(Thread& t, Str& name);
Result<void> add_module_source(Thread& t, Str& name, std::string_view source);

}  // namespace imugi
