// BytesIO. Its contents are a bytes object, which it shares with the initial value or getvalue()'s result until the
// next write.
#include <unistd.h>

#include "modules/io/stream.h"

namespace imugi::io {
namespace {

struct BytesIo : Stream {
  Ref<Bytes> storage;  // At least `size` long; null once closed.
  Size size = 0;
  Size position = 0;  // May lie beyond the end.
  Size exports = 0;

  std::string_view rest() const { return storage->view().substr(0, size).substr(std::min(position, size)); }
};

Result<void> require_storage(Thread& t, BytesIo& self) {
  if (!self.storage) return t.raise(exc::ValueError, "I/O operation on closed file.");
  return {};
}

Result<void> require_no_exports(Thread& t, BytesIo& self) {
  if (self.exports > 0) return t.raise(exc::BufferError, "Existing exports of data: object cannot be re-sized");
  return {};
}

// Makes the storage private, and at least this long.
Result<void> own_storage(Thread& t, BytesIo& self, Size wanted) {
  bool is_shared = self.storage->refcount > 1;
  if (!is_shared && wanted <= self.storage->size) return {};
  Size capacity = std::max(self.size, wanted < kMaxSize / 2 ? wanted + wanted / 4 : wanted);
  if (!is_shared) {
    self.storage->cached_hash = -1;
    return Bytes::resize(t, self.storage, capacity);
  }
  Ref<Bytes> copy = TRY(Bytes::uninitialized(t, capacity));
  std::memcpy(copy->data, self.storage->data, self.size);
  self.storage = std::move(copy);
  return {};
}

Result<Ref<>> construct_bytes_io(Thread& t, Type& type, const Args&) {
  auto self = TRY(allocate<BytesIo>(t, type));
  self->storage = retain(t.singletons.empty_bytes);
  return self;
}

Result<Size> bytes_io_write(Thread& t, BytesIo& self, Object& data) {
  Buffer bytes = TRY(get_buffer(t, data));
  TRY(require_storage(t, self));
  TRY(require_no_exports(t, self));
  if (bytes.size == 0) return 0;
  if (self.position > kMaxSize - bytes.size) return t.raise(exc::OverflowError, "new buffer size too large");
  TRY(own_storage(t, self, self.position + bytes.size));
  if (self.position > self.size) std::memset(self.storage->data + self.size, 0, self.position - self.size);
  std::memcpy(self.storage->data + self.position, bytes.data, bytes.size);
  self.size = std::max(self.size, self.position += bytes.size);
  return bytes.size;
}

// Unlike _IOBase's, this passes over a subclass's write().
Result<void> bytes_io_write_lines(Thread& t, BytesIo& self, Object& lines) {
  TRY(require_storage(t, self));
  Ref<> iterator = TRY(get_iterator(t, lines));
  while (Ref<> line = TRY(next_item(t, *iterator))) TRY(bytes_io_write(t, self, *line));
  return {};
}

Result<void> bytes_io_init(Thread& t, BytesIo& self, Object& initial) {
  TRY(require_no_exports(t, self));
  self.storage = retain(is_exact<Bytes>(initial) ? &initial.as<Bytes>() : t.singletons.empty_bytes);
  self.size = self.storage->size;
  self.position = 0;
  if (!is_exact<Bytes>(initial) && !t.is_none(initial)) TRY(bytes_io_write(t, self, initial));
  self.position = 0;
  return {};
}

Result<Ref<Bytes>> bytes_io_value(Thread& t, BytesIo& self) {
  TRY(require_storage(t, self));
  if (self.size <= 1 || self.exports > 0 || (self.size != self.storage->size && self.storage->refcount > 1)) {
    return Bytes::make(t, self.storage->view().substr(0, self.size));
  }
  if (self.storage->refcount == 1) {
    self.storage->cached_hash = -1;
    TRY(Bytes::resize(t, self.storage, self.size));
  }
  return retain(self.storage);
}

Result<Ref<Bytes>> take_bytes(Thread& t, BytesIo& self, std::string_view bytes) {
  self.position += std::ssize(bytes);
  return std::ssize(bytes) == self.size ? bytes_io_value(t, self) : Bytes::make(t, bytes);
}

Result<Ref<Bytes>> bytes_io_read(Thread& t, BytesIo& self, SizeLimit size) {
  TRY(require_storage(t, self));
  return take_bytes(t, self, self.rest().substr(0, size.or_all()));
}

Result<Ref<Bytes>> bytes_io_read_line(Thread& t, BytesIo& self, SizeLimit size) {
  TRY(require_storage(t, self));
  std::string_view rest = self.rest().substr(0, size.or_all());
  return take_bytes(t, self, rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1));
}

Maybe bytes_io_next(Thread& t, BytesIo& self) {
  TRY(require_storage(t, self));
  if (self.position >= self.size) return nullptr;
  return bytes_io_read_line(t, self, {-1});
}

Result<Ref<List>> bytes_io_read_lines(Thread& t, BytesIo& self, SizeLimit hint) {
  Ref<List> lines = TRY(List::make(t));
  for (Size start = self.position; hint.value <= 0 || self.position - start < hint.value;) {
    Ref<> line = TRY(bytes_io_next(t, self));
    if (!line) break;
    TRY(lines->append(t, std::move(line)));
  }
  return lines;
}

Result<Size> bytes_io_read_into(Thread& t, BytesIo& self, WritableBuffer target) {
  TRY(require_storage(t, self));
  std::string_view bytes = self.rest().substr(0, target.size);
  if (!bytes.empty()) std::memmove(target.data, bytes.data(), bytes.size());
  self.position += std::ssize(bytes);
  return std::ssize(bytes);
}

Result<Size> bytes_io_seek(Thread& t, BytesIo& self, Size offset, int whence) {
  TRY(require_storage(t, self));
  if (whence < SEEK_SET || whence > SEEK_END) {
    return t.raise(exc::ValueError, "invalid whence ({}, should be 0, 1 or 2)", whence);
  }
  if (offset < 0 && whence == SEEK_SET) return t.raise(exc::ValueError, "negative seek value {}", offset);
  Size origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.position : self.size;
  if (offset > kMaxSize - origin) return t.raise(exc::OverflowError, "new position too large");
  return self.position = std::max<Size>(origin + offset, 0);
}

Result<Size> bytes_io_tell(Thread& t, BytesIo& self) { return bytes_io_seek(t, self, 0, SEEK_CUR); }

Result<Size> bytes_io_truncate(Thread& t, BytesIo& self, std::optional<SizeLimit> given) {
  TRY(require_storage(t, self));
  TRY(require_no_exports(t, self));
  Size size = given ? given->value : self.position;
  if (size < 0) return t.raise(exc::ValueError, "negative size value {}", size);
  self.size = std::min(self.size, size);
  return size;
}

Result<void> bytes_io_close(Thread& t, BytesIo& self) {
  TRY(require_no_exports(t, self));
  self.storage = nullptr;
  return {};
}

template <bool kAnswer>
Result<bool> bytes_io_answer(Thread& t, BytesIo& self) {
  TRY(require_storage(t, self));
  return kAnswer;
}

bool bytes_io_is_closed(Thread&, BytesIo& self) { return !self.storage; }

Size bytes_io_size_in_memory(Thread&, BytesIo& self) {
  return self.type->basic_size + (self.storage && self.storage->refcount == 1 ? self.storage->size : 0);
}

Result<Ref<Tuple>> bytes_io_state(Thread& t, BytesIo& self) {
  Ref<Bytes> value = TRY(bytes_io_value(t, self));
  return tuple_of(t, value, self.position, TRY(copy_attributes(t, self)));
}

Result<void> bytes_io_set_state(Thread& t, BytesIo& self, Object& given) {
  Tuple* state = cast_if<Tuple>(given);
  if (state == nullptr || state->size < 3) {
    return t.raise(exc::TypeError, "{}.__setstate__ argument should be 3-tuple, got {}", *self.type, *given.type);
  }
  TRY(require_no_exports(t, self));
  self.size = self.position = 0;
  TRY(bytes_io_write(t, self, (*state)[0]));
  if (!is<Int>((*state)[1])) {
    return t.raise(exc::TypeError, "second item of state must be an integer, not {}", *(*state)[1].type);
  }
  Size position = TRY(to_size(t, (*state)[1]));
  if (position < 0) return t.raise(exc::ValueError, "position value cannot be negative");
  self.position = position;
  return restore_attributes(t, self, (*state)[2], "third");
}

// What getbuffer()'s view borrows from, so that a BytesIO itself is not bytes-like.
struct BytesIoExporter : Object {
  static const TypeSpec spec;
  Field<BytesIo> source;
  void traverse(Visitor& visit) { visit(source); }
  void clear() {}  // A view that is still to be released needs the source; a cycle breaks at the source's __dict__.
  void release() { source = nullptr; }
};

Result<void> export_bytes_io(Thread& t, BytesIoExporter& self, Buffer& view, bool) {
  BytesIo& source = *self.source;
  TRY(require_storage(t, source));
  if (source.exports == 0) TRY(own_storage(t, source, source.size));
  ++source.exports;
  view.data = source.storage->data;
  view.size = source.size;
  view.readonly = false;
  return {};
}

constinit const TypeSpec BytesIoExporter::spec = {
    .name = "_io._BytesIOBuffer",
    .layout = layout_of<BytesIoExporter>(),
    .slots =
        [](Slots& s) {
          s.get_buffer = slot<export_bytes_io>;
          s.release_buffer = [](Object& self) { --self.as<BytesIoExporter>().source->exports; };
        },
};

Result<Ref<>> bytes_io_view(Thread& t, BytesIo& self) {
  auto exporter = TRY(allocate<BytesIoExporter>(t));
  exporter->source = retain(self);
  return memory_view_of(t, *exporter);
}

constexpr Method kBytesIoMethods[] = {
    method<bytes_io_answer<true>>("readable($self, /)"),
    method<bytes_io_answer<true>>("seekable($self, /)"),
    method<bytes_io_answer<true>>("writable($self, /)"),
    method<bytes_io_answer<false>>("isatty($self, /)"),
    method<bytes_io_close>("close($self, /)"),
    method<require_storage>("flush($self, /)"),
    method<bytes_io_write>("write($self, b, /)"),
    method<bytes_io_write_lines>("writelines($self, lines, /)"),
    method<bytes_io_read>("read($self, size=-1, /)"),
    method<bytes_io_read>("read1($self, size=-1, /)"),
    method<bytes_io_read_into>("readinto($self, buffer, /)"),
    method<bytes_io_read_line>("readline($self, size=-1, /)"),
    method<bytes_io_read_lines>("readlines($self, size=None, /)"),
    method<bytes_io_view>("getbuffer($self, /)", "Return a writable view of the contents."),
    method<bytes_io_value>("getvalue($self, /)", "Return all of the contents."),
    method<bytes_io_seek>("seek($self, pos, whence=0, /)"),
    method<bytes_io_tell>("tell($self, /)"),
    method<bytes_io_truncate>("truncate($self, size=None, /)"),
    method<bytes_io_state>("__getstate__($self, /)"),
    method<bytes_io_set_state>("__setstate__($self, state, /)"),
    method<bytes_io_size_in_memory>("__sizeof__($self, /)"),
};
constexpr Accessor kBytesIoAccessors[] = {getter<bytes_io_is_closed>("closed")};

void bytes_io_slots(Slots& s) {
  s.construct = construct_bytes_io;
  s.init = initializer<bytes_io_init, "BytesIO(initial_bytes=b'')">;
  s.iter = return_self;
  s.next = slot<bytes_io_next>;
}

}  // namespace

constinit const TypeSpec kBytesIoSpec = {
    .name = "_io.BytesIO",
    .base = &kBufferedStreamSpec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<BytesIo>(),
    .slots = bytes_io_slots,
    .methods = kBytesIoMethods,
    .accessors = kBytesIoAccessors,
    .doc = "BytesIO(initial_bytes=b'')\n--\n\nA binary file that lives in memory.",
};

}  // namespace imugi::io
