// Imugi's version, and that of the Python it follows.
#pragma once

#include <string>

namespace imugi {

struct Version {
  int major, minor, micro;

  std::string text() const { return std::to_string(major) + '.' + std::to_string(minor) + '.' + std::to_string(micro); }
};

inline constexpr Version kImugiVersion = {0, 1, 0};
inline constexpr Version kPythonVersion = {3, 11, 2};

// sys.version, in the shape that the `platform` module parses.
inline std::string long_version() {
#ifdef __clang__
  constexpr const char* kCompiler = __VERSION__;
#else
  constexpr const char* kCompiler = "GCC " __VERSION__;
#endif
  return kPythonVersion.text() + " (Imugi " + kImugiVersion.text() + ") [" + kCompiler + "]";
}

}  // namespace imugi
