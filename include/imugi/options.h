// What an interpreter may use and reach.
#pragma once

#include <imugi/linkage.h>

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace IMUGI_NAMESPACE {

// For one call from the host, with all that it leads to. What is left out comes from Options::limits.
struct Limits {
  std::optional<uint64_t> steps = {};
  std::optional<std::chrono::nanoseconds> time = {};  // By the clock, so waiting counts.
};

struct Grants {
  std::vector<std::filesystem::path> read = {};   // Folders, with all that is below them, or single files.
  std::vector<std::filesystem::path> write = {};  // The same, to read and write.
  bool network = false;
  bool environment = false;  // The variables, and the lists of users and groups.
  // A script with any of the last three can do whatever the host can.
  bool processes = false;
  bool native_code = false;  // ctypes, mmap, sqlite3, ssl and other modules that the sandbox cannot see into.
  bool everything = false;   // No sandbox at all.
};

struct Options {
  std::optional<size_t> memory_limit = {};  // In bytes, for the interpreter's whole life.
  Limits limits = {};                       // For each call.
  Grants grants = {};
  // These receive what goes to sys.stdout and sys.stderr, as UTF-8. By default it goes to stdout and stderr.
  std::function<void(std::string_view)> output = {};
  std::function<void(std::string_view)> error_output = {};
  std::vector<std::filesystem::path> module_path = {};  // Folders to import from, which may also be read.
  std::filesystem::path library = {};                   // The standard library, if it is not where Imugi put it.
  // Fixes the hashes of strings, and so the order of sets and the count of steps. Without it they are random.
  std::optional<uint32_t> hash_seed = 0;
  bool jit = true;  // Whether hot code may be compiled to machine code.
};

}  // namespace IMUGI_NAMESPACE
