#include "modules/io/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "modules/sandbox/sandbox.h"
#include "modules/waiting.h"
#include "object/exception.h"

namespace imugi::io {
namespace {

Result<void> require_open_file(Thread& t, File& self) {
  if (self.descriptor < 0) return t.raise(exc::ValueError, "I/O operation on closed file");
  return require_descriptor(t, self.descriptor);
}

Result<void> require_reading(Thread& t, File& self) {
  TRY(require_open_file(t, self));
  return self.readable ? Result<void>() : raise_unsupported(t, "File not open for reading");
}

Result<void> require_writing(Thread& t, File& self) {
  TRY(require_open_file(t, self));
  return self.writable ? Result<void>() : raise_unsupported(t, "File not open for writing");
}

Result<Size> count_or_not_ready(Thread& t, Size count) {
  if (count < 0 && errno != EAGAIN) return t.raise_os_error(errno);
  return count;
}

Result<Ref<>> count_or_none(Thread& t, Size count) {
  if (count < 0) return t.none();
  return Int::make(t, count);
}

Result<void> let_go(Thread& t, File& self) {
  int descriptor = std::exchange(self.descriptor, -1);
  if (descriptor < 0 || !self.owns_descriptor) return {};
  return close_descriptor(t, descriptor);
}

// Sets the file's abilities, and gives the flags for open().
Result<int> parse_file_mode(Thread& t, File& self, std::string_view mode) {
  auto count = [&](char letter) { return std::count(mode.begin(), mode.end(), letter); };
  if (mode.find_first_not_of("xrwab+") != std::string_view::npos)
    return t.raise(exc::ValueError, "invalid mode: {}", mode);
  if (count('x') + count('r') + count('w') + count('a') != 1 || count('+') > 1) {
    return t.raise(exc::ValueError, "Must have exactly one of create/read/write/append mode and at most one plus");
  }
  self.readable = count('r') + count('+') > 0;
  self.writable = count('r') == 0 || count('+') > 0;
  self.created = count('x') > 0;
  self.appending = count('a') > 0;
  int access = !self.writable ? O_RDONLY : self.readable ? O_RDWR : O_WRONLY;
  int creation = self.created     ? O_CREAT | O_EXCL
                 : self.appending ? O_CREAT | O_APPEND
                 : count('w')     ? O_CREAT | O_TRUNC
                                  : 0;
  return access | creation | O_CLOEXEC;
}

Result<int> open_by_name(Thread& t, Object& name, int flags, Object& opener) {
  Path path = TRY(Path::from(t, name));
  path.given = retain(name);
  if (t.is_none(opener)) return open_path(t, path, flags, 0666, AT_FDCWD);
  Ref<> result = TRY(call(t, opener, name, flags));
  if (!is<Int>(*result)) return t.raise(exc::TypeError, "expected integer from opener");
  int descriptor = TRY(to_int32(t, *result));
  if (descriptor < 0) return t.raise(exc::ValueError, "opener returned {}", descriptor);
  TRY(require_descriptor(t, descriptor));
  TRY(check(t, fcntl(descriptor, F_SETFD, FD_CLOEXEC)));
  return descriptor;
}

Result<void> finish_opening(Thread& t, File& self, Object& name) {
  struct stat status;
  if (fstat(self.descriptor, &status) == 0) {
    if (S_ISDIR(status.st_mode)) return t.raise_os_error(EISDIR, &name);
    if (status.st_blksize > 1) self.block_size = status.st_blksize;
  } else if (errno == EBADF) {
    return t.raise_os_error(errno);
  }
  TRY(set_attribute(t, self, "name", &name));
  if (self.appending && lseek(self.descriptor, 0, SEEK_END) < 0 && errno != ESPIPE) return t.raise_os_error(errno);
  return {};
}

Result<void> file_init(Thread& t, File& self, Object& name, CString mode, int owns_descriptor, Object& opener) {
  TRY(let_go(t, self));
  bool by_name = !has_index(name) || TRY(to_clamped_size(t, name)) > INT32_MAX;
  int descriptor = by_name ? -1 : TRY(to_int32(t, name));
  if (!by_name && descriptor < 0) return t.raise(exc::ValueError, "negative file descriptor");
  int flags = TRY(parse_file_mode(t, self, mode.text));
  TRY(audit(t, "open", name, mode.text, flags));
  if (by_name && !owns_descriptor) return t.raise(exc::ValueError, "Cannot use closefd=False with file name");
  if (!by_name) TRY(require_descriptor(t, descriptor));

  self.descriptor = by_name ? TRY(open_by_name(t, name, flags, opener)) : descriptor;
  self.owns_descriptor = owns_descriptor != 0;
  self.is_seekable = -1;
  self.was_closed = false;
  if (!finish_opening(t, self, name).failed()) return {};
  if (by_name) discard_descriptor(t, self.descriptor);
  self.descriptor = -1;
  return Failure{};
}

Result<Ref<>> file_read_all(Thread& t, File& self) {
  TRY(require_open_file(t, self));
  // One byte more than is expected lets the read that finds the end do so without growing the result.
  struct stat status;
  Size position = lseek(self.descriptor, 0, SEEK_CUR);
  bool has_size = position >= 0 && fstat(self.descriptor, &status) == 0 && status.st_size > position;
  Ref<Bytes> contents = TRY(Bytes::uninitialized(t, has_size ? status.st_size - position + 1 : kDefaultBufferSize));
  Size filled = 0;
  for (Size count = 1; count > 0; filled += std::max<Size>(count, 0)) {
    if (filled == contents->size) TRY(Bytes::resize(t, contents, filled + std::max(filled / 2, kDefaultBufferSize)));
    count = TRY(read_descriptor(t, self.descriptor, contents->data + filled, contents->size - filled));
    count = TRY(count_or_not_ready(t, count));
    if (count < 0 && filled == 0) return t.none();
    TRY(t.charge());
  }
  TRY(Bytes::resize(t, contents, filled));
  return contents;
}

Result<Ref<>> file_read(Thread& t, File& self, SizeLimit size) {
  TRY(require_reading(t, self));
  if (size.value < 0) return file_read_all(t, self);
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size.value));
  Size count = TRY(self.read(t, bytes->data, size.value));
  if (count < 0) return t.none();
  TRY(Bytes::resize(t, bytes, count));
  return bytes;
}

Result<Ref<>> file_read_into(Thread& t, File& self, WritableBuffer target) {
  return count_or_none(t, TRY(self.read(t, target.data, target.size)));
}

Result<Ref<>> file_write(Thread& t, File& self, Buffer bytes) {
  return count_or_none(t, TRY(self.write(t, bytes.view())));
}
Result<Size> file_seek(Thread& t, File& self, Size offset, int whence) { return self.seek(t, offset, whence); }
Result<Size> file_tell(Thread& t, File& self) { return self.seek(t, 0, SEEK_CUR); }

Result<Size> file_truncate(Thread& t, File& self, std::optional<Size> given) {
  TRY(require_writing(t, self));
  Size size = given ? *given : TRY(file_tell(t, self));
  TRY(system_action(t, [descriptor = self.descriptor, size] { return ftruncate(descriptor, size); }));
  return size;
}

void file_warn_unclosed(Thread& t, File& self, Object& source) {
  if (self.descriptor < 0 || !self.owns_descriptor) return;
  Ref<Exception> pending = t.take_error();
  Ref<Str> message = Str::format(t, "unclosed file {}", Repr{source}).or_null();
  if (!message || warn_object(t, t.type(exc::ResourceWarning), *message, 1, &source).failed()) {
    if (t.error_is(exc::Warning)) t.report_unraisable(&self);
    t.clear_error();
  }
  (void)t.restore_error(std::move(pending));
}

Result<void> file_close(Thread& t, File& self) {
  Ref<Exception> flush_error = close_stream(t, self).failed() ? t.take_error() : nullptr;
  if (self.finalizing) file_warn_unclosed(t, self, self);
  Result<void> closed = let_go(t, self);
  return flush_error ? t.chain_context(std::move(flush_error)) : closed;
}

template <auto Member>
Result<Ref<>> while_open(Thread& t, File& self) {
  TRY(require_open_file(t, self));
  return to_object(t, self.*Member);
}

Result<bool> file_is_seekable(Thread& t, File& self) {
  TRY(require_open_file(t, self));
  if (self.is_seekable < 0) self.is_seekable = lseek(self.descriptor, 0, SEEK_CUR) >= 0;
  return self.is_seekable != 0;
}

Result<bool> file_is_terminal(Thread& t, File& self) {
  TRY(require_open_file(t, self));
  return isatty(self.descriptor) != 0;
}

bool file_is_closed(Thread&, File& self) { return self.descriptor < 0; }

const char* file_mode(Thread&, File& self) {
  if (self.created) return self.readable ? "xb+" : "xb";
  if (self.appending) return self.readable ? "ab+" : "ab";
  return !self.readable ? "wb" : self.writable ? "rb+" : "rb";
}

Result<Ref<Str>> file_repr(Thread& t, File& self) {
  if (self.descriptor < 0) return Str::from_ascii(t, "<_io.FileIO [closed]>");
  const char* owns = self.owns_descriptor ? "True" : "False";
  Ref<> name = TRY(find_attribute(t, self, "name"));
  if (!name)
    return Str::format(t, "<_io.FileIO fd={} mode='{}' closefd={}>", self.descriptor, file_mode(t, self), owns);
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return t.raise(exc::RuntimeError, "reentrant call inside {}.__repr__", *self.type);
  return Str::format(t, "<_io.FileIO name={} mode='{}' closefd={}>", Repr{*name}, file_mode(t, self), owns);
}

constexpr Method kFileMethods[] = {
    method<file_read>("read($self, size=-1, /)"),
    method<file_read_all>("readall($self, /)"),
    method<file_read_into>("readinto($self, buffer, /)"),
    method<file_write>("write($self, b, /)"),
    method<file_seek>("seek($self, pos, whence=0, /)"),
    method<file_tell>("tell($self, /)"),
    method<file_truncate>("truncate($self, size=None, /)"),
    method<file_close>("close($self, /)"),
    method<file_is_seekable>("seekable($self, /)"),
    method<while_open<&File::readable>>("readable($self, /)"),
    method<while_open<&File::writable>>("writable($self, /)"),
    method<while_open<&File::descriptor>>("fileno($self, /)"),
    method<file_is_terminal>("isatty($self, /)"),
    method<file_warn_unclosed>("_dealloc_warn($self, source, /)"),
};

constexpr Accessor kFileAccessors[] = {
    member<&File::block_size>("_blksize"),
    member<&File::owns_descriptor>("closefd"),
    getter<file_is_closed>("closed"),
    getter<file_mode>("mode"),
    kFinalizingAccessor,
};

void file_slots(Slots& s) {
  s.construct = construct_empty<File>;
  s.init = initializer<file_init, "FileIO(file, mode='r', closefd=True, opener=None)">;
  s.repr = slot<file_repr>;
}

}  // namespace

constinit const TypeSpec File::spec = {
    .name = "_io.FileIO",
    .base = &kRawStreamSpec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<File>(),
    .slots = file_slots,
    .methods = kFileMethods,
    .accessors = kFileAccessors,
    .doc = "FileIO(file, mode='r', closefd=True, opener=None)\n--\n\nAn unbuffered file, by name or descriptor.",
};

Result<Size> File::read(Thread& t, void* target, Size size) {
  TRY(require_reading(t, *this));
  return count_or_not_ready(t, TRY(read_descriptor(t, descriptor, target, size)));
}

Result<Size> File::write(Thread& t, std::string_view bytes) {
  TRY(require_writing(t, *this));
  return count_or_not_ready(t, TRY(write_descriptor(t, descriptor, bytes)));
}

Result<Size> File::seek(Thread& t, Size offset, int whence) {
  TRY(require_open_file(t, *this));
  Size position = lseek(descriptor, offset, whence);
  if (is_seekable < 0) is_seekable = position >= 0;
  return checked(t, position);
}

}  // namespace imugi::io
