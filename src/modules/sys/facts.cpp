// The data in sys: what this Python is, and how it was started.
#include <algorithm>
#include <cfloat>

#include "base/hash.h"
#include "base/unicode.h"
#include "base/version.h"
#include "modules/registry.h"
#include "modules/sys/sys.h"
#include "object/interpreter.h"
#include "types/codecs/codecs.h"
#include "types/namespace.h"
#include "types/set/set.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace {

constexpr std::string_view kLibraryModules[] = {
#include "modules/library_modules.inc"
};

// The rest of sys.stdlib_module_names, which tools use to sort imports and so is the same on every 3.11: the native
// modules, present or not, and the packages that distributions split off.
constexpr std::string_view kOtherStandardModules[] = {
    // clang-format off
    "_abc", "_ast", "_asyncio", "_bisect", "_blake2", "_bz2", "_codecs", "_codecs_cn", "_codecs_hk",
    "_codecs_iso2022", "_codecs_jp", "_codecs_kr", "_codecs_tw", "_collections", "_contextvars", "_crypt", "_csv",
    "_ctypes", "_curses", "_curses_panel", "_datetime", "_dbm", "_decimal", "_elementtree", "_frozen_importlib",
    "_frozen_importlib_external", "_functools", "_gdbm", "_hashlib", "_heapq", "_imp", "_io", "_json", "_locale",
    "_lsprof", "_lzma", "_md5", "_msi", "_multibytecodec", "_multiprocessing", "_opcode", "_operator", "_overlapped",
    "_pickle", "_posixshmem", "_posixsubprocess", "_queue", "_random", "_scproxy", "_sha1", "_sha256", "_sha3",
    "_sha512", "_signal", "_socket", "_sqlite3", "_sre", "_ssl", "_stat", "_statistics", "_string", "_struct",
    "_symtable", "_thread", "_tkinter", "_tokenize", "_tracemalloc", "_typing", "_uuid", "_warnings", "_weakref",
    "_winapi", "_zoneinfo", "array", "atexit", "audioop", "binascii", "builtins", "cmath", "distutils", "ensurepip",
    "errno", "faulthandler", "fcntl", "gc", "grp", "idlelib", "itertools", "lib2to3", "marshal", "math", "mmap",
    "msilib", "msvcrt", "nis", "nt", "ossaudiodev", "posix", "pwd", "pyexpat", "readline", "resource", "select",
    "spwd", "sys", "syslog", "termios", "time", "tkinter", "turtle", "turtledemo", "unicodedata", "winreg",
    "winsound", "zlib",
    // clang-format on
};

constexpr const char* kVersionFields[] = {"major", "minor", "micro", "releaselevel", "serial"};
constinit const TypeSpec kVersionInfoSpec =
    struct_sequence<kVersionFields>("sys.version_info", type_flag::kNoInstances);

constexpr const char* kFloatFields[] = {"max", "max_exp",  "max_10_exp", "min",   "min_exp", "min_10_exp",
                                        "dig", "mant_dig", "epsilon",    "radix", "rounds"};
constinit const TypeSpec kFloatInfoSpec = struct_sequence<kFloatFields>("sys.float_info");

constexpr const char* kIntFields[] = {"bits_per_digit", "sizeof_digit", "default_max_str_digits",
                                      "str_digits_check_threshold"};
constinit const TypeSpec kIntInfoSpec = struct_sequence<kIntFields>("sys.int_info");

constexpr const char* kHashFields[] = {"width",     "modulus",   "inf",       "nan",   "imag",
                                       "algorithm", "hash_bits", "seed_bits", "cutoff"};
constinit const TypeSpec kHashInfoSpec = struct_sequence<kHashFields>("sys.hash_info");

constexpr const char* kThreadFields[] = {"name", "lock", "version"};
constinit const TypeSpec kThreadInfoSpec = struct_sequence<kThreadFields>("sys.thread_info");

constexpr const char* kFlagFields[] = {"debug",
                                       "inspect",
                                       "interactive",
                                       "optimize",
                                       "dont_write_bytecode",
                                       "no_user_site",
                                       "no_site",
                                       "ignore_environment",
                                       "verbose",
                                       "bytes_warning",
                                       "quiet",
                                       "hash_randomization",
                                       "isolated",
                                       "dev_mode",
                                       "utf8_mode",
                                       "warn_default_encoding",
                                       "safe_path",
                                       "int_max_str_digits"};
constinit const TypeSpec kFlagsSpec = struct_sequence<kFlagFields>("sys.flags", type_flag::kNoInstances);

Result<Ref<Tuple>> version_info(Thread& t, Version version) {
  return make_struct_sequence<kVersionFields>(t, kVersionInfoSpec, version.major, version.minor, version.micro, "final",
                                              0);
}

int hex_version(Version version) { return version.major << 24 | version.minor << 16 | version.micro << 8 | 0xf0; }

Result<void> add_versions(Thread& t, Module& module) {
  Ref<Namespace> implementation = TRY(Namespace::make(t));
  Dict& about = *implementation->dict;
  TRY(about.set(t, "name", retain(t.name("imugi"))));
  TRY(about.set(t, "cache_tag", retain(t.name("imugi-311"))));
  TRY(about.set(t, "version", TRY(version_info(t, kImugiVersion))));
  TRY(about.set(t, "hexversion", TRY(Int::make(t, hex_version(kImugiVersion)))));
  TRY(module.add(t, "implementation", implementation));
  TRY(module.add(t, "version_info", version_info(t, kPythonVersion)));
  TRY(module.add(t, "hexversion", hex_version(kPythonVersion)));
  TRY(module.add(t, "version", long_version()));
  TRY(module.add(t, "api_version", 1013));
  TRY(module.add(t, "_git", tuple_of(t, "Imugi", "", "")));
  return module.add(t, "copyright",
                    "Imugi is under the MIT licence.\n\nIts standard library is copyright the Python Software "
                    "Foundation and others.");
}

Result<void> add_platform(Thread& t, Module& module) {
  constexpr std::pair<const char*, const char*> kTexts[] = {{"platform", "linux"}, {"byteorder", "little"},
                                                            {"abiflags", ""},      {"_framework", ""},
                                                            {"platlibdir", "lib"}, {"float_repr_style", "short"}};
  for (auto [name, text] : kTexts) TRY(module.add(t, name, text));
  TRY(module.add(t, "maxsize", kMaxSize));
  TRY(module.add(t, "maxunicode", static_cast<int>(unicode::kMaxCodePoint)));
  TRY(module.add(
      t, "float_info",
      make_struct_sequence<kFloatFields>(t, kFloatInfoSpec, DBL_MAX, DBL_MAX_EXP, DBL_MAX_10_EXP, DBL_MIN, DBL_MIN_EXP,
                                         DBL_MIN_10_EXP, DBL_DIG, DBL_MANT_DIG, DBL_EPSILON, FLT_RADIX, 1)));
  TRY(module.add(t, "int_info",
                 make_struct_sequence<kIntFields>(t, kIntInfoSpec, Int::kDigitBits, Int::kItemSize, 4300, 640)));
  TRY(module.add(t, "hash_info",
                 make_struct_sequence<kHashFields>(t, kHashInfoSpec, 64, kHashModulus, kHashInfinity, 0, kHashImaginary,
                                                   "siphash13", 64, 128, 0)));
  TRY(module.add(t, "thread_info",
                 make_struct_sequence<kThreadFields>(t, kThreadInfoSpec, "pthread", "semaphore", nullptr)));

  std::vector<std::string_view> names;
  for (const ModuleSpec* spec : native_modules()) names.emplace_back(spec->name);
  std::sort(names.begin(), names.end());
  Ref<Tuple> tuple = TRY(Tuple::make(t, std::ssize(names)));
  for (Size i = 0; i < tuple->size; ++i) tuple->init(i, TRY(Str::make(t, names[i])));
  Ref<Set> standard = TRY(Set::from_iterable(t, *t.types.frozenset, *t.singletons.empty_tuple));
  for (std::string_view name : kLibraryModules) TRY(standard->add(t, *TRY(Str::from_ascii(t, name))));
  for (std::string_view name : kOtherStandardModules) TRY(standard->add(t, *TRY(Str::from_ascii(t, name))));
  TRY(module.add(t, "stdlib_module_names", standard));
  return module.add(t, "builtin_module_names", tuple);
}

Result<Ref<List>> list_of_arguments(Thread& t, const std::vector<std::string>& texts) {
  Ref<List> list = TRY(List::make(t));
  for (const std::string& text : texts) TRY(list->append(t, TRY(decode_file_name(t, text))));
  return list;
}

Result<void> add_options(Thread& t, Module& module, const Config& config) {
  TRY(module.add(
      t, "flags",
      make_struct_sequence<kFlagFields>(
          t, kFlagsSpec, config.debug, +config.inspect, +config.interactive, config.optimize, +!config.write_bytecode,
          +!config.user_site, +!config.import_site, +!config.use_environment, config.verbose, config.bytes_warning,
          +config.quiet, +(config.hash_seed != 0U), +config.isolated, config.dev_mode, +config.utf8_mode,
          +config.warn_default_encoding, config.safe_path, config.int_max_str_digits)));
  TRY(module.add(t, "argv",
                 list_of_arguments(t, config.arguments.empty() ? std::vector<std::string>{""} : config.arguments)));
  TRY(module.add(t, "orig_argv", list_of_arguments(t, config.original_arguments)));
  TRY(module.add(t, "warnoptions", list_of_arguments(t, config.warning_options)));
  TRY(module.add(t, "dont_write_bytecode", !config.write_bytecode));
  Ref<Dict> extras = TRY(Dict::make(t));
  for (std::string_view option : config.x_options) {
    size_t equals = option.find('=');
    Ref<> value = equals == option.npos ? t.boolean(true) : TRY(decode_file_name(t, option.substr(equals + 1)));
    TRY(extras->set(t, *TRY(decode_file_name(t, option.substr(0, equals))), std::move(value)));
  }
  return module.add(t, "_xoptions", extras);
}

Result<void> add_paths(Thread& t, Module& module, const Config& config) {
  for (const char* name : {"executable", "_base_executable"})
    TRY(module.add(t, name, decode_file_name(t, config.executable)));
  for (const char* name : {"prefix", "base_prefix", "exec_prefix", "base_exec_prefix"})
    TRY(module.add(t, name, decode_file_name(t, config.prefix)));
  TRY(module.add(t, "_stdlib_dir", decode_file_name(t, config.library_directory)));
  TRY(module.add(t, "_home", nullptr));
  TRY(module.add(t, "pycache_prefix",
                 config.pycache_prefix.empty() ? nullptr : TRY(decode_file_name(t, config.pycache_prefix))));
  std::vector<std::string> path = config.search_path;
  if (!config.library_directory.empty()) path.push_back(config.library_directory);
  TRY(module.add(t, "path", list_of_arguments(t, path)));
  TRY(module.add(t, "modules", t.interpreter.modules));
  TRY(module.add(t, "meta_path", List::make(t)));
  TRY(module.add(t, "path_hooks", List::make(t)));
  return module.add(t, "path_importer_cache", Dict::make(t));
}

}  // namespace

Result<void> add_sys_facts(Thread& t, Module& module) {
  TRY(add_versions(t, module));
  TRY(add_platform(t, module));
  TRY(add_options(t, module, t.interpreter.config));
  return add_paths(t, module, t.interpreter.config);
}

}  // namespace imugi
