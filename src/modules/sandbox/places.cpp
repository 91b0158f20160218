// Checking paths against the grants.
//
// A path is first resolved to one with no links or dots, without ever looking into a folder that is not granted. Its
// folder is then opened one name at a time, following nothing, in case something has been renamed meanwhile.
#include <fcntl.h>
#include <unistd.h>

#include <climits>

#include "modules/sandbox/state.h"

namespace imugi {
namespace {

constexpr int kMostLinks = 40;
constexpr int kFolderFlags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

// The shortest of the roots that hold the path, or empty.
std::string_view root_of(std::string_view path, const std::vector<std::string>& roots) {
  std::string_view shortest;
  for (const std::string& root : roots) {
    if (is_within(path, root) && (shortest.empty() || root.size() < shortest.size())) shortest = root;
  }
  return shortest;
}

bool is_below(std::string_view path, const std::vector<std::string>& roots) { return !root_of(path, roots).empty(); }

bool leads_to_grant(std::string_view path, const Grants& grants) {
  return std::ranges::any_of(grants.readable, [&](const std::string& root) { return is_within(root, path); });
}

std::string_view parent_of(std::string_view path) { return path.substr(0, std::max<size_t>(path.rfind('/'), 1)); }

bool permits(const Grants& grants, std::string_view path, Reach reach) {
  if (path.empty()) return false;
  switch (reach) {
    case Reach::Look: return is_below(path, grants.readable) || leads_to_grant(path, grants);
    case Reach::Read: return is_below(path, grants.readable);
    case Reach::Write: return is_below(path, grants.writable);
    default: return is_below(parent_of(path), grants.writable);
  }
}

Failure refuse(Thread& t, const Path& path) { return raise_not_granted(t, "Not granted", path.given.get()); }

std::string_view without_final_slashes(std::string_view text) { return text.substr(0, text.find_last_not_of('/') + 1); }

Result<std::string> starting_point(Thread& t, const Path& path, int directory) {
  if (path.text()[0] == '/') return std::string("/");
  if (directory != AT_FDCWD) {
    TRY(require_descriptor(t, directory));
    const std::string& opened = t.interpreter.sandbox->descriptors[directory];
    if (opened.empty()) return t.raise_os_error(ENOTDIR, path.given.get());
    return opened;
  }
  char current[PATH_MAX];
  if (getcwd(current, sizeof current) == nullptr) return t.raise_os_error(errno, path.given.get());
  return std::string(current);
}

Result<std::string> resolve(Thread& t, const Path& path, int directory, bool follows_last) {
  const Grants& grants = t.interpreter.sandbox->grants;
  if (path.encoded->size == 0 || path.encoded->size >= PATH_MAX)
    return t.raise_os_error(path.encoded->size == 0 ? ENOENT : ENAMETOOLONG, path.given.get());
  std::string place = TRY(starting_point(t, path, directory)), rest(without_final_slashes(path.encoded->view()));
  for (int links = 0; !rest.empty();) {
    std::string name = rest.substr(0, rest.find('/'));
    rest.erase(0, name.size() + 1);
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      place.resize(parent_of(place).size());
      continue;
    }
    std::string next = (place == "/" ? place : place + '/') + name;
    bool is_inside = is_below(place, grants.readable);
    if ((follows_last || !rest.empty()) && (is_inside || !leads_to_grant(next, grants))) {
      char target[PATH_MAX];
      if (ssize_t size = readlink(next.c_str(), target, sizeof target); size > 0) {
        if (++links > kMostLinks) return is_inside ? t.raise_os_error(ELOOP, path.given.get()) : refuse(t, path);
        if (target[0] == '/') place = "/";
        rest.insert(
            0, std::string(without_final_slashes({target, static_cast<size_t>(size)})) + (rest.empty() ? "" : "/"));
        continue;
      }
      if (!is_inside) return refuse(t, path);
      if (errno != EINVAL && !rest.empty()) return t.raise_os_error(errno, path.given.get());
    }
    place = std::move(next);
  }
  return place;
}

// Nothing that the script can do changes the path of the outermost grant, so that much is opened at once.
int open_folder(std::string_view folder, std::string_view root) {
  int descriptor = open(std::string(root).c_str(), kFolderFlags);
  for (folder.remove_prefix(root.size()); descriptor >= 0 && !folder.empty();) {
    std::string name(folder.substr(0, folder.find('/')));
    folder.remove_prefix(std::min(name.size() + 1, folder.size()));
    if (name.empty()) continue;
    int inner = openat(descriptor, name.c_str(), kFolderFlags), error = errno;
    close(std::exchange(descriptor, inner));
    errno = error;
  }
  return descriptor;
}

}  // namespace

Place::Place(Place&& other) noexcept
    : directory_(other.directory_),
      given_(other.given_),
      follows_(other.follows_),
      owns_directory_(std::exchange(other.owns_directory_, false)),
      resolved_(std::move(other.resolved_)),
      name_start_(other.name_start_) {}

Place::~Place() {
  if (owns_directory_) close(directory_);
}

int Place::link_flag() const { return follows_ ? 0 : AT_SYMLINK_NOFOLLOW; }

Result<Place> Place::find(Thread& t, const Path& path, int directory, Reach reach, bool follow_links) {
  Sandbox* sandbox = t.interpreter.sandbox.get();
  if (sandbox == nullptr) return Place(directory, path.encoded ? path.text() : nullptr, follow_links);
  const Grants& grants = sandbox->grants;
  Place place(AT_FDCWD, nullptr, false);
  if (!path.encoded) {
    TRY(require_descriptor(t, path.descriptor));
    if (reach != Reach::Look && !permits(grants, sandbox->descriptors[path.descriptor], reach)) return refuse(t, path);
    return place;
  }
  bool follows = follow_links || (reach != Reach::Entry && path.encoded->view().ends_with('/'));
  place.resolved_ = TRY(resolve(t, path, directory, follows));
  if (!permits(grants, place.resolved_, reach)) return refuse(t, path);
  std::string_view root = root_of(place.resolved_, grants.readable);
  if (root.empty() || root == place.resolved_) return place;
  place.directory_ = TRY(checked(t, open_folder(parent_of(place.resolved_), root), path.given.get()));
  place.owns_directory_ = true;
  place.name_start_ = place.resolved_.rfind('/') + 1;
  return place;
}

Result<int> open_path(Thread& t, const Path& path, int flags, int mode, int directory) {
  auto open_at = [&](int folder, const char* name) {
    return system_call(
        t, [&] { return openat(folder, name, flags, mode); }, path.given.get());
  };
  if (!is_confined(t) || path.encoded->view() == "/dev/null")
    return keep_descriptor(t, TRY(open_at(directory, path.text())));
  bool writes = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY;
  bool follows = (flags & O_NOFOLLOW) == 0 && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
  Place place = TRY(Place::find(t, path, directory, writes ? Reach::Write : Reach::Read, follows));
  flags |= O_NOFOLLOW | O_NOCTTY;
  mode = permitted_mode(t, mode);
  return keep_descriptor(t, TRY(open_at(place.directory(), place.name())), place.resolved_);
}

int permitted_mode(Thread& t, int mode) { return is_confined(t) ? mode & ~(S_ISUID | S_ISGID) : mode; }

}  // namespace imugi
