// What a confined interpreter may reach. In any other, each check here passes and each operation is the plain one.
//
// Three things confine it: functions.cpp withholds the native functions that no grant covers, places.cpp checks every
// path, and descriptors.cpp lets it use only the descriptors that it opened itself.
#pragma once

#include <memory>
#include <string>

#include "modules/system.h"

namespace imugi {

struct Config;
class Sandbox;

std::shared_ptr<Sandbox> make_sandbox(const Config& config);
bool is_confined(Thread& t);

// --- Functions and modules ---
enum class Permission : uint8_t { Anyone, Network, Processes, Environment, NativeCode, Nobody };

bool is_granted(Thread& t, Permission permission);
Result<void> require(Thread& t, Permission permission, std::string_view subject);
// For what only the owner of the process may do, confined or not.
Result<void> require_own_process(Thread& t, std::string_view subject);
Result<void> screen_module(Thread& t, std::string_view name);
Result<Ref<>> screen_function(Thread& t, Module& module, const Method& row, Object* module_name);

// --- Descriptors ---
bool owns_descriptor(Thread& t, int descriptor);
Result<void> require_descriptor(Thread& t, int descriptor);
// Takes over a new descriptor, even on failure, and gives the number to use for it. `path` is where it was opened.
Result<int> keep_descriptor(Thread& t, int descriptor, std::string path = {});
Result<int> duplicate_descriptor(Thread& t, int descriptor);
Result<void> close_descriptor(Thread& t, int descriptor);
void discard_descriptor(Thread& t, int descriptor);  // The same, for a destructor.

// Counts one that native code keeps to itself against the number that the script may have open.
class HiddenDescriptor {
 public:
  HiddenDescriptor() = default;
  HiddenDescriptor(const HiddenDescriptor&) = delete;
  ~HiddenDescriptor() { release(); }
  Result<void> claim(Thread& t);
  void release();

 private:
  Sandbox* sandbox_ = nullptr;
};

// The parameter for a descriptor given as an int.
struct OwnDescriptor {
  int number;
  operator int() const { return number; }
};

// Converting a later argument may close the descriptor, and its number may then be the host's. It arrives as -1.
template <>
struct Parameter<OwnDescriptor> {
  bool load(Thread& t, Object* argument, Where);
  OwnDescriptor get() const { return {owns_descriptor(*thread, number) ? number : -1}; }
  Thread* thread = nullptr;
  int number = -1;
};

// --- Paths ---
enum class Reach : uint8_t {
  Look,  // At its status. The folders that lead to a grant allow this too.
  Read,
  Write,  // Change the file itself.
  Entry,  // Make, remove or rename its name.
};

// A path in the form that the *at() calls take. When confined, it is one name in an open folder and must not be
// followed, so that no link put in its way since the check can lead elsewhere.
class Place {
 public:
  Place(Place&& other) noexcept;
  ~Place();

  // For a descriptor in place of a path this only checks it.
  static Result<Place> find(Thread& t, const Path& path, int directory, Reach reach, bool follow_links = false);

  int directory() const { return directory_; }
  const char* name() const { return resolved_.empty() ? given_ : resolved_.c_str() + name_start_; }
  int link_flag() const;

 private:
  friend Result<int> open_path(Thread& t, const Path& path, int flags, int mode, int directory);
  Place(int directory, const char* given, bool follows) : directory_(directory), given_(given), follows_(follows) {}

  int directory_;
  const char* given_;
  bool follows_;
  bool owns_directory_ = false;
  std::string resolved_;
  size_t name_start_ = 0;
};

// openat(). Close the result with close_descriptor().
Result<int> open_path(Thread& t, const Path& path, int flags, int mode, int directory);
// Without the bits that would let a file run as its owner, when confined.
int permitted_mode(Thread& t, int mode);

}  // namespace imugi
