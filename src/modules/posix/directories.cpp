// listdir(), scandir() and DirEntry.
#include <dirent.h>

#include "modules/posix/posix.h"
#include "types/generic_alias.h"
#include "types/sequence.h"

namespace imugi::posix {
namespace {

// Reading keeps the GIL: the C library fetches many entries at a time, and another thread could close the stream.
class Listing {
 public:
  Listing() = default;
  Listing(const Listing&) = delete;
  ~Listing() { close(); }

  Result<void> open(Thread& t, Literal event, std::optional<PathOrDescriptor> given) {
    if (given) path = std::move(*given);
    TRY(audit(t, event, path.given));
    TRY(hidden_.claim(t));
    if (!given) path.encoded = TRY(Bytes::from_byte(t, '.'));
    // The stream's descriptor is not one of the script's own, so that it cannot be closed from under the stream.
    Place place = TRY(Place::find(t, path, AT_FDCWD, Reach::Read, true));
    int flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC | (place.link_flag() != 0 ? O_NOFOLLOW : 0);
    auto open_directory = [&] {
      return path.encoded ? openat(place.directory(), place.name(), flags) : fcntl(path.descriptor, F_DUPFD_CLOEXEC, 0);
    };
    int descriptor = TRY(system_call(t, open_directory, path.given.get()));
    if ((stream_ = fdopendir(descriptor)) != nullptr) return {};
    int error = errno;
    ::close(descriptor);
    return t.raise_os_error(error, path.given.get());
  }

  // Null at the end.
  Result<dirent*> next(Thread& t) {
    while (is_open()) {
      errno = 0;
      dirent* entry = readdir(stream_);
      if (entry != nullptr && std::strcmp(entry->d_name, ".") != 0 && std::strcmp(entry->d_name, "..") != 0)
        return entry;
      if (entry != nullptr) continue;
      int error = errno;
      close();
      if (error != 0) return t.raise_os_error(error, path.given.get());
    }
    return nullptr;
  }

  bool is_open() const { return stream_ != nullptr; }
  void close() {
    if (!is_open()) return;
    if (!path.encoded) rewinddir(stream_);  // The caller's descriptor shares its position with our copy.
    closedir(std::exchange(stream_, nullptr));
    hidden_.release();
  }

  Path path;

 private:
  DIR* stream_ = nullptr;
  HiddenDescriptor hidden_;
};

Result<Ref<List>> list_directory(Thread& t, std::optional<PathOrDescriptor> path) {
  Listing listing;
  TRY(listing.open(t, "os.listdir", std::move(path)));
  Ref<List> names = TRY(List::make(t));
  while (dirent* entry = TRY(listing.next(t))) TRY(names->append(t, TRY(listing.path.name_like(t, entry->d_name))));
  return names;
}

struct DirEntry : Object {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  Field<> name, path;
  Field<Tuple> statuses[2];  // Of the entry itself, and of what it links to.
  int directory = AT_FDCWD;
  ino_t inode = 0;
  unsigned char kind = DT_UNKNOWN;
  void edges(auto& visit) { visit(name, path, statuses[0], statuses[1]); }
};

Result<Ref<Tuple>> entry_status(Thread& t, DirEntry& self, bool follow_symlinks) {
  bool follows = follow_symlinks && (self.kind == DT_LNK || self.kind == DT_UNKNOWN);
  if (!self.statuses[follows]) {
    Path path = TRY(Path::from(t, *self.path));
    Place place = TRY(Place::find(t, path, self.directory, Reach::Look, follows));
    struct stat status;
    TRY(system_action(
        t, [&] { return fstatat(place.directory(), place.name(), &status, place.link_flag()); }, self.path.get()));
    self.statuses[follows] = TRY(make_stat_result(t, status));
  }
  return retain(self.statuses[follows]);
}

template <unsigned char kKind>
Result<bool> entry_is(Thread& t, DirEntry& self, bool follow_symlinks) {
  if (self.kind != DT_UNKNOWN && (self.kind != DT_LNK || !follow_symlinks)) return self.kind == kKind;
  Ref<Tuple> status = entry_status(t, self, follow_symlinks).or_null();
  if (status) return IFTODT((*status)[0].as<Int>().word_value()) == kKind;
  if (t.catch_error(exc::FileNotFoundError)) return false;
  return Failure{};
}

Result<bool> entry_is_link(Thread& t, DirEntry& self) { return entry_is<DT_LNK>(t, self, false); }
ino_t entry_inode(Thread&, DirEntry& self) { return self.inode; }
Object& entry_path(Thread&, DirEntry& self) { return *self.path; }
Result<Ref<Str>> entry_repr(Thread& t, DirEntry& self) { return Str::format(t, "<DirEntry {}>", Repr{*self.name}); }

constexpr Method kEntryMethods[] = {
    method<entry_is<DT_DIR>>("is_dir($self, /, *, follow_symlinks=True)"),
    method<entry_is<DT_REG>>("is_file($self, /, *, follow_symlinks=True)"),
    method<entry_is_link>("is_symlink($self, /)"),
    method<entry_status>("stat($self, /, *, follow_symlinks=True)"),
    method<entry_inode>("inode($self, /)"),
    method<entry_path>("__fspath__($self, /)"),
    kClassGetItem,
};
constexpr Accessor kEntryAccessors[] = {member<&DirEntry::name>("name"), member<&DirEntry::path>("path")};

constinit const TypeSpec DirEntry::spec = {
    .name = "posix.DirEntry",
    .layout = layout_of<DirEntry>(),
    .slots = [](Slots& s) { s.repr = slot<entry_repr>; },
    .methods = kEntryMethods,
    .accessors = kEntryAccessors,
};

struct DirectoryScan : Object {
  static const TypeSpec spec;
  Listing listing;
};

Maybe scan_next(Thread& t, DirectoryScan& self) {
  dirent* found = TRY(self.listing.next(t));
  if (found == nullptr) return nullptr;
  const Path& parent = self.listing.path;
  std::string path(parent.encoded ? parent.encoded->view() : "");
  if (!path.empty() && path.back() != '/') path += '/';
  auto entry = TRY(allocate<DirEntry>(t));
  entry->name = TRY(parent.name_like(t, found->d_name));
  entry->path = TRY(parent.name_like(t, path + found->d_name));
  if (!parent.encoded) entry->directory = parent.descriptor;
  entry->inode = found->d_ino;
  entry->kind = found->d_type;
  return entry;
}

void scan_close(Thread&, DirectoryScan& self, Rest) { self.listing.close(); }

void scan_finalize(Thread& t, DirectoryScan& self) {
  if (!self.listing.is_open()) return;
  self.listing.close();
  Ref<Str> message = Str::format(t, "unclosed scandir iterator {}", Repr{self}).or_null();
  if (message) (void)warn_object(t, t.type(exc::ResourceWarning), *message, 1, &self);
}

constexpr Method kScanMethods[] = {
    method<return_self>("__enter__($self, /)"),
    method<scan_close>("__exit__($self, /, *details)"),
    method<scan_close>("close($self, /, *ignored)"),
};

constinit const TypeSpec DirectoryScan::spec = {
    .name = "posix.ScandirIterator",
    .layout = layout_of<DirectoryScan>(),
    .slots =
        [](Slots& s) {
          iterator_slots<scan_next>(s);
          s.finalize = slot<scan_finalize>;
        },
    .methods = kScanMethods,
};

Result<Ref<>> scan_directory(Thread& t, std::optional<PathOrDescriptor> path) {
  auto scan = TRY(allocate<DirectoryScan>(t));
  TRY(scan->listing.open(t, "os.scandir", std::move(path)));
  return scan;
}

constexpr Method kDirectoryFunctions[] = {
    function<list_directory>("listdir($module, /, path=None)"),
    function<scan_directory>("scandir($module, /, path=None)"),
};

}  // namespace

Result<void> add_directories(Thread& t, Module& module) {
  TRY(module.add_functions(t, kDirectoryFunctions));
  return module.add_types(t, {&DirEntry::spec});
}

}  // namespace imugi::posix
