// What every maker of code objects shares.
#pragma once

#include <string_view>

#include "object/code.h"

namespace imugi {

// Whether a string constant with this text is interned: only ASCII letters, digits and underscores.
bool looks_like_name(std::string_view text);

// Interns the names and the name-like constants, even inside tuples, and then calls Code::finish().
Result<void> intern_and_finish(Thread& t, Code& code);

}  // namespace imugi
