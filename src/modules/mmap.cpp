// mmap: mapped memory that behaves both as a file and as a mutable byte string.
//
// Converting an argument can run code that closes or resizes the map, so each method converts first and then looks.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "modules/sandbox/sandbox.h"
#include "modules/system.h"
#include "object/iterators.h"
#include "types/sequence.h"

namespace imugi {
namespace {

enum MapAccess { kAccessDefault, kAccessRead, kAccessWrite, kAccessCopy };

struct MemoryMap : Object {
  static const TypeSpec spec;
  char* data = nullptr;  // Null once closed.
  Size size = 0, position = 0, exports = 0;
  int64_t offset = 0;
  int descriptor = -1, access = kAccessDefault, flags = 0;
  bool is_accessible = true;               // False for PROT_NONE, which only reserves addresses.
  std::optional<Heap::Reservation> pages;  // Of a map that no file holds the contents of.
  WeakList weak_references;

  ~MemoryMap() { unmap(); }
  void unmap() {
    if (descriptor >= 0) close(std::exchange(descriptor, -1));
    if (data != nullptr) munmap(std::exchange(data, nullptr), size);
    pages.reset();
  }
  Result<void> check_open(Thread& t) const {
    if (data == nullptr) return t.raise(exc::ValueError, "mmap closed or invalid");
    return {};
  }
  Result<void> check_readable(Thread& t) const {
    TRY(check_open(t));
    if (!is_accessible) return t.raise(exc::TypeError, "mmap can't read a memory map that lacks PROT_READ.");
    return {};
  }
  Result<void> check_writable(Thread& t) const {
    TRY(check_open(t));
    if (access == kAccessRead) return t.raise(exc::TypeError, "mmap can't modify a readonly memory map.");
    return {};
  }
  bool holds(Size start, Size count) const { return start >= 0 && count >= 0 && size - start >= count; }
  std::string_view rest() const { return {data + std::min(position, size), data + size}; }
  Result<Ref<Bytes>> take(Thread& t, size_t count) {
    std::string_view taken = rest().substr(0, count);
    position += std::ssize(taken);
    return Bytes::make(t, taken);
  }
};

Result<Ref<>> make_map(Thread& t, Type& type, int descriptor, Size size, int flags, int protection, int access,
                       int64_t offset) {
  constexpr int kReadWrite = PROT_READ | PROT_WRITE;
  if (size < 0) return t.raise(exc::OverflowError, "memory mapped length must be positive");
  if (offset < 0) return t.raise(exc::OverflowError, "memory mapped offset must be positive");
  if (access != kAccessDefault) {
    if (flags != MAP_SHARED || protection != kReadWrite) {
      return t.raise(exc::ValueError, "mmap can't specify both access and flags, prot.");
    }
    if (access < 0 || access > kAccessCopy) return t.raise(exc::ValueError, "mmap invalid access parameter.");
    if (access == kAccessRead) protection = PROT_READ;
    if (access == kAccessCopy) flags = MAP_PRIVATE;
  } else if ((protection & kReadWrite) != kReadWrite) {
    access = (protection & PROT_WRITE) != 0 ? kAccessWrite : kAccessRead;
  }
  TRY(audit(t, "mmap.__new__", descriptor, size, access, offset));
  if (descriptor != -1) TRY(require_descriptor(t, descriptor));
  struct stat file;
  if (descriptor != -1 && fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode)) {
    if (size == 0) {
      if (file.st_size == 0) return t.raise(exc::ValueError, "cannot mmap an empty file");
      if (offset >= file.st_size) return t.raise(exc::ValueError, "mmap offset is greater than file size");
      size = file.st_size - offset;
    } else if (file.st_size - offset < size) {
      return t.raise(exc::ValueError, "mmap length is greater than file size");
    }
  }
  auto self = TRY(allocate<MemoryMap>(t, type));
  if (descriptor != -1) self->descriptor = TRY(checked(t, fcntl(descriptor, F_DUPFD_CLOEXEC, 0)));
  self->flags = descriptor == -1 ? flags | MAP_ANONYMOUS : flags;
  if (t.heap.is_limited() && (self->flags & (MAP_ANONYMOUS | MAP_PRIVATE)) != 0)
    TRY(t.reserve(self->pages.emplace(), size));
  void* address = mmap(nullptr, size, protection, self->flags, descriptor, offset);
  if (address == MAP_FAILED) return t.raise_os_error(errno);
  self->data = static_cast<char*>(address);
  self->size = size;
  self->offset = offset;
  self->access = access;
  self->is_accessible = (protection & kReadWrite) != 0;
  return self;
}

Result<void> close_map(Thread& t, MemoryMap& self) {
  if (self.exports > 0) return t.raise(exc::BufferError, "cannot close exported pointers exist");
  self.unmap();
  return {};
}

Result<Ref<>> enter_map(Thread& t, MemoryMap& self) {
  TRY(self.check_open(t));
  return retain(self);
}
Result<void> exit_map(Thread& t, MemoryMap& self, Rest) { return close_map(t, self); }
bool map_is_closed(Thread&, MemoryMap& self) { return self.data == nullptr; }

template <Size MemoryMap::*Member>
Result<Size> map_measure(Thread& t, MemoryMap& self) {
  TRY(self.check_open(t));
  return self.*Member;
}

Result<Ref<Bytes>> read_map(Thread& t, MemoryMap& self, std::optional<Size> count) {
  TRY(self.check_readable(t));
  return self.take(t, count.value_or(-1));
}

Result<Ref<Bytes>> read_map_line(Thread& t, MemoryMap& self) {
  TRY(self.check_readable(t));
  size_t end = self.rest().find('\n');
  return self.take(t, end == std::string_view::npos ? end : end + 1);
}

Result<int> read_map_byte(Thread& t, MemoryMap& self) {
  TRY(self.check_readable(t));
  if (!self.holds(self.position, 1)) return t.raise(exc::ValueError, "read byte out of range");
  return static_cast<uint8_t>(self.data[self.position++]);
}

Result<Size> write_map(Thread& t, MemoryMap& self, const Buffer& bytes) {
  TRY(self.check_writable(t));
  if (!self.holds(self.position, bytes.size)) return t.raise(exc::ValueError, "data out of range");
  if (bytes.size > 0) std::memmove(self.data + self.position, bytes.data, bytes.size);
  self.position += bytes.size;
  return bytes.size;
}

Result<void> write_map_byte(Thread& t, MemoryMap& self, uint8_t byte) {
  TRY(self.check_writable(t));
  if (!self.holds(self.position, 1)) return t.raise(exc::ValueError, "write byte out of range");
  self.data[self.position++] = static_cast<char>(byte);
  return {};
}

template <bool kFromEnd>
Result<Size> find_in_map(Thread& t, MemoryMap& self, const Buffer& wanted, std::optional<Size> from,
                         std::optional<Size> to) {
  TRY(self.check_readable(t));
  auto clip = [&](Size index) { return std::clamp<Size>(index < 0 ? index + self.size : index, 0, self.size); };
  Size start = clip(from.value_or(self.position)), end = clip(to.value_or(self.size));
  if (start > end) return -1;
  std::string_view region(self.data + start, end - start);
  size_t found = kFromEnd ? region.rfind(wanted.view()) : region.find(wanted.view());
  return found == std::string_view::npos ? -1 : start + static_cast<Size>(found);
}

Result<void> seek_map(Thread& t, MemoryMap& self, Size distance, int whence) {
  TRY(self.check_open(t));
  if (whence < SEEK_SET || whence > SEEK_END) return t.raise(exc::ValueError, "unknown seek type");
  Size origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position : self.size;
  if (distance < -origin || distance > self.size - origin) return t.raise(exc::ValueError, "seek out of range");
  self.position = origin + distance;
  return {};
}

Result<int64_t> mapped_file_size(Thread& t, MemoryMap& self) {
  TRY(self.check_open(t));
  struct stat file;
  TRY(check(t, fstat(self.descriptor, &file)));
  return file.st_size;
}

Result<void> resize_map(Thread& t, MemoryMap& self, Size size) {
  TRY(self.check_open(t));
  if (self.exports > 0) return t.raise(exc::BufferError, "mmap can't resize with extant buffers exported.");
  if (self.access == kAccessRead || self.access == kAccessCopy) {
    return t.raise(exc::TypeError, "mmap can't resize a readonly or copy-on-write memory map.");
  }
  if (size < 0 || kMaxSize - size < self.offset) return t.raise(exc::ValueError, "new size out of range");
  bool grows = size > self.size;
  if ((self.flags & (MAP_ANONYMOUS | MAP_PRIVATE)) == MAP_ANONYMOUS && grows) {
    // The system would agree, and then fault on the new pages.
    return t.raise(exc::ValueError, "mmap: can't expand a shared anonymous mapping on Linux");
  }
  // Whichever step fails, the file still covers the map.
  auto resize_file = [&] {
    return self.descriptor != -1 ? check(t, ftruncate(self.descriptor, self.offset + size)) : Result<void>();
  };
  if (grows) TRY(resize_file());
  if (self.pages && grows) TRY(t.reserve(*self.pages, size - self.size));
  void* address = mremap(self.data, self.size, size, MREMAP_MAYMOVE);
  if (address == MAP_FAILED) return t.raise_os_error(errno);
  self.data = static_cast<char*>(address);
  self.size = size;
  return grows ? Result<void>() : resize_file();
}

Result<void> flush_map(Thread& t, MemoryMap& self, Size start, std::optional<Size> given) {
  TRY(self.check_open(t));
  Size count = given.value_or(self.size);
  if (!self.holds(start, count)) return t.raise(exc::ValueError, "flush values out of range");
  if (self.access == kAccessRead || self.access == kAccessCopy) return {};
  return check(t, msync(self.data + start, count, MS_SYNC));
}

Result<void> move_in_map(Thread& t, MemoryMap& self, Size target, Size source, Size count) {
  TRY(self.check_writable(t));
  if (!self.holds(target, count) || !self.holds(source, count)) {
    return t.raise(exc::ValueError, "source, destination, or count out of range");
  }
  std::memmove(self.data + target, self.data + source, count);
  return {};
}

Result<void> advise_map(Thread& t, MemoryMap& self, int option, Size start, std::optional<Size> given) {
  TRY(self.check_open(t));
  Size count = given.value_or(self.size);
  if (!self.holds(start, 1)) return t.raise(exc::ValueError, "madvise start out of bounds");
  if (count < 0) return t.raise(exc::ValueError, "madvise length invalid");
  if (kMaxSize - start < count) return t.raise(exc::OverflowError, "madvise length too large");
  return check(t, madvise(self.data + start, std::min(count, self.size - start), option));
}

Result<char*> mapped_byte(Thread& t, MemoryMap& self, Object& key) {
  Size index = TRY(to_size(t, key, exc::IndexError));
  TRY(self.check_readable(t));
  if (index < 0) index += self.size;
  if (!self.holds(index, 1)) return t.raise(exc::IndexError, "mmap index out of range");
  return self.data + index;
}

Result<Ref<>> get_map_item(Thread& t, MemoryMap& self, Object& key) {
  if (has_index(key)) return Int::make(t, static_cast<uint8_t>(*TRY(mapped_byte(t, self, key))));
  if (!is<Slice>(key)) return t.raise(exc::TypeError, "mmap indices must be integers");
  Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
  TRY(self.check_readable(t));
  Size count = bounds.clip(self.size);
  if (bounds.step == 1) return Bytes::make(t, std::string_view(self.data + bounds.start, count));
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, count));
  for (Size i = 0; i < count; ++i) bytes->data[i] = self.data[bounds.start + i * bounds.step];
  return bytes;
}

Result<void> set_map_item(Thread& t, MemoryMap& self, Object& key, Object* value) {
  TRY(self.check_writable(t));
  if (has_index(key)) {
    Ref<Int> index = TRY(to_index(t, key));
    TRY(mapped_byte(t, self, *index));
    if (value == nullptr) return t.raise(exc::TypeError, "mmap doesn't support item deletion");
    if (!has_index(*value)) return t.raise(exc::TypeError, "mmap item value must be an int");
    Size byte = TRY(to_size(t, *value, exc::TypeError));
    if (byte < 0 || byte > 255) return t.raise(exc::ValueError, "mmap item value must be in range(0, 256)");
    *TRY(mapped_byte(t, self, *index)) = static_cast<char>(byte);
    return {};
  }
  if (!is<Slice>(key)) return t.raise(exc::TypeError, "mmap indices must be integer");
  if (value == nullptr) return t.raise(exc::TypeError, "mmap object doesn't support slice deletion");
  Buffer bytes = TRY(get_buffer(t, *value));
  Slice::Bounds bounds = TRY(key.as<Slice>().bounds(t));
  TRY(self.check_open(t));
  if (bounds.clip(self.size) != bytes.size) return t.raise(exc::IndexError, "mmap slice assignment is wrong size");
  if (bounds.step == 1 && bytes.size > 0) {
    std::memmove(self.data + bounds.start, bytes.data, bytes.size);
  } else {
    for (Size i = 0; i < bytes.size; ++i) self.data[bounds.start + i * bounds.step] = static_cast<char>(bytes.data[i]);
  }
  return {};
}

struct MapIterator : Object {
  static const TypeSpec spec;
  Field<MemoryMap> map;  // Null once finished.
  Size position = 0;
  void edges(auto& visit) { visit(map); }
};

// Iteration gives one-byte strings, unlike indexing.
Maybe next_mapped_byte(Thread& t, MapIterator& self) {
  if (!self.map) return nullptr;
  TRY(self.map->check_readable(t));
  if (self.map->holds(self.position, 1)) return Bytes::from_byte(t, self.map->data[self.position++]);
  self.map = nullptr;
  return nullptr;
}

constinit const TypeSpec MapIterator::spec = {
    .name = "mmap.iterator", .layout = layout_of<MapIterator>(), .slots = iterator_slots<next_mapped_byte>};

Result<Ref<>> iterate_map(Thread& t, MemoryMap& self) {
  auto iterator = TRY(allocate<MapIterator>(t));
  iterator->map = retain(self);
  return iterator;
}

Result<void> lend_map(Thread& t, MemoryMap& self, Buffer& view, bool writable) {
  TRY(self.check_readable(t));
  view.readonly = self.access == kAccessRead;
  if (writable && view.readonly) return t.raise(exc::BufferError, "Object is not writable.");
  view.data = reinterpret_cast<uint8_t*>(self.data);
  view.size = self.size;
  ++self.exports;
  return {};
}

Result<Ref<Str>> describe_map(Thread& t, MemoryMap& self) {
  constexpr const char* kNames[] = {"DEFAULT", "READ", "WRITE", "COPY"};
  if (self.data == nullptr) return Str::format(t, "<{} closed=True>", *self.type);
  return Str::format(t, "<{} closed=False, access=ACCESS_{}, length={}, pos={}, offset={}>", *self.type,
                     kNames[self.access], self.size, self.position, self.offset);
}

constexpr Method kMapMethods[] = {
    method<close_map>("close($self, /)"),
    method<enter_map>("__enter__($self, /)"),
    method<exit_map>("__exit__($self, /, *args)"),
    method<read_map>("read($self, n=None, /)"),
    method<read_map_line>("readline($self, /)"),
    method<read_map_byte>("read_byte($self, /)"),
    method<write_map>("write($self, bytes, /)"),
    method<write_map_byte>("write_byte($self, byte, /)"),
    method<find_in_map<false>>("find($self, sub, start=?, end=?, /)"),
    method<find_in_map<true>>("rfind($self, sub, start=?, end=?, /)"),
    method<seek_map>("seek($self, pos, whence=0, /)"),
    method<map_measure<&MemoryMap::position>>("tell($self, /)"),
    method<mapped_file_size>("size($self, /)"),
    method<resize_map>("resize($self, newsize, /)"),
    method<flush_map>("flush($self, offset=0, size=?, /)"),
    method<move_in_map>("move($self, dest, src, count, /)"),
    method<advise_map>("madvise($self, option, start=0, length=?, /)"),
};
constexpr Accessor kMapAccessors[] = {getter<map_is_closed>("closed")};

constinit const TypeSpec MemoryMap::spec = {
    .name = "mmap.mmap",
    .flags = type_flag::kBaseType,
    .layout = layout_of<MemoryMap>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_map, "mmap(fileno, length, flags=1, prot=3, access=0, offset=0)">;
          s.repr = slot<describe_map>;
          s.length = slot<map_measure<&MemoryMap::size>>;
          s.get_item = slot<get_map_item>;
          s.set_item = slot<set_map_item>;
          s.iter = slot<iterate_map>;
          s.get_buffer = [](Thread& t, Object& self, Buffer& view, bool writable) {
            return lend_map(t, self.as<MemoryMap>(), view, writable);
          };
          s.release_buffer = [](Object& self) { --self.as<MemoryMap>().exports; };
        },
    .methods = kMapMethods,
    .accessors = kMapAccessors,
};

constexpr Module::IntConstant kMapConstants[] = {
    {"ACCESS_DEFAULT", kAccessDefault}, {"ACCESS_READ", kAccessRead},     {"ACCESS_WRITE", kAccessWrite},
    {"ACCESS_COPY", kAccessCopy},       IMUGI_CONSTANT(PROT_READ),        IMUGI_CONSTANT(PROT_WRITE),
    IMUGI_CONSTANT(PROT_EXEC),          IMUGI_CONSTANT(MAP_SHARED),       IMUGI_CONSTANT(MAP_PRIVATE),
    IMUGI_CONSTANT(MAP_ANON),           IMUGI_CONSTANT(MAP_ANONYMOUS),    IMUGI_CONSTANT(MAP_DENYWRITE),
    IMUGI_CONSTANT(MAP_EXECUTABLE),     IMUGI_CONSTANT(MAP_POPULATE),     IMUGI_CONSTANT(MAP_STACK),
    IMUGI_CONSTANT(MADV_NORMAL),        IMUGI_CONSTANT(MADV_RANDOM),      IMUGI_CONSTANT(MADV_SEQUENTIAL),
    IMUGI_CONSTANT(MADV_WILLNEED),      IMUGI_CONSTANT(MADV_DONTNEED),    IMUGI_CONSTANT(MADV_FREE),
    IMUGI_CONSTANT(MADV_REMOVE),        IMUGI_CONSTANT(MADV_DONTFORK),    IMUGI_CONSTANT(MADV_DOFORK),
    IMUGI_CONSTANT(MADV_MERGEABLE),     IMUGI_CONSTANT(MADV_UNMERGEABLE), IMUGI_CONSTANT(MADV_HUGEPAGE),
    IMUGI_CONSTANT(MADV_NOHUGEPAGE),    IMUGI_CONSTANT(MADV_DONTDUMP),    IMUGI_CONSTANT(MADV_DODUMP),
    IMUGI_CONSTANT(MADV_HWPOISON),
};

Result<void> set_up_mmap(Thread& t, Module& module) {
  TRY(module.add(t, "error", t.type(exc::OSError)));
  for (const char* name : {"PAGESIZE", "ALLOCATIONGRANULARITY"}) TRY(module.add(t, name, getpagesize()));
  TRY(module.add_constants(t, kMapConstants));
  return module.add_types(t, {&MemoryMap::spec});
}

}  // namespace

extern constinit const ModuleSpec kMmapModule = {"mmap", {}, set_up_mmap};

}  // namespace imugi
