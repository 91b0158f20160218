// Objects to and from the marshal format, which .pyc files hold.
#pragma once

#include <string_view>

#include "object/thread.h"

namespace imugi {

inline constexpr int kMarshalVersion = 4;
inline constexpr int kMaxMarshalDepth = 2000;

Result<Ref<Bytes>> marshal(Thread& t, Object& value, int version = kMarshalVersion);

// Bytes after the first value are ignored.
Result<Ref<>> unmarshal(Thread& t, std::string_view data);
// Reads no further than the end of the value.
Result<Ref<>> unmarshal_from_file(Thread& t, Object& file);

}  // namespace imugi
