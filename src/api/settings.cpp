#include "api/settings.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <imugi/errors.h>

namespace imugi::v1::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibraryName = "imugi3.11";

std::string real_path(const fs::path& path, std::string_view purpose) {
  std::error_code error;
  fs::path real = fs::canonical(path, error);
  if (error) throw UsageError(fmt::format("cannot use '{}' {}: {}", path.native(), purpose, error.message()));
  return real;
}

bool is_library(const fs::path& folder) {
  std::error_code ignored;
  return !folder.empty() && fs::exists(folder / "_sysconfigdata__.py", ignored);
}

fs::path find_library(const Options& options, const char* built_with_library) {
  if (!options.library.empty()) {
    if (is_library(options.library)) return options.library;
    throw UsageError(
        fmt::format("'{}' is not Imugi's standard library, lib/{}", options.library.native(), kLibraryName));
  }
  std::error_code ignored;
  Dl_info own{};
  if (dladdr(kLibraryName, &own) != 0 &&
      std::string_view(own.dli_fname).find("libimugi.so") != std::string_view::npos) {
    if (fs::path beside = fs::canonical(own.dli_fname, ignored).parent_path() / kLibraryName; is_library(beside))
      return beside;
  }
  fs::path program = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  for (const fs::path& folder :
       {program / "lib" / kLibraryName, program.parent_path() / "lib" / kLibraryName, fs::path(built_with_library)}) {
    if (is_library(folder)) return folder;
  }
  throw UsageError(
      fmt::format("cannot find Imugi's standard library, lib/{}: name it in Options::library", kLibraryName));
}

}  // namespace

Config make_config(const Options& options, const char* built_with_library) {
  Config config;
  config.library_directory = real_path(find_library(options, built_with_library), "as the standard library");
  config.prefix = fs::path(config.library_directory).parent_path().parent_path();
  for (const fs::path& folder : options.module_path) config.search_path.push_back(real_path(folder, "for modules"));
  config.hash_seed = options.hash_seed;
  config.jit = options.jit;
  if (options.memory_limit) config.memory_limit = std::min<size_t>(*options.memory_limit, kMaxSize);
  config.import_site = config.user_site = config.write_bytecode = config.use_environment = false;
  config.is_stoppable = config.utf8_mode = config.isolated = config.safe_path = true;

  const Grants& given = options.grants;
  if (given.everything) return config;
  config.grants = {.readable = config.search_path,
                   .network = given.network,
                   .processes = given.processes,
                   .environment = given.environment,
                   .native_code = given.native_code};
  for (const fs::path& path : given.read) config.grants->readable.push_back(real_path(path, "for reading"));
  for (const fs::path& path : given.write) config.grants->writable.push_back(real_path(path, "for writing"));
  return config;
}

}  // namespace imugi::v1::detail
