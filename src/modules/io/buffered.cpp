#include "modules/io/buffered.h"

#include <unistd.h>

#include "object/bytes_builder.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "types/bytes/bytes.h"

namespace imugi::io {
namespace {

Failure raise_would_block(Thread& t, Size written) {
  Type& type = t.type(exc::BlockingIOError);
  return t.raise(TRY(call(t, type, EAGAIN, "write could not complete without blocking", written)));
}

// What a raw stream's readinto() or write() answered.
Result<Size> transferred(Thread& t, Object& answer, Size most, const char* method) {
  if (t.is_none(answer)) return -1;
  Result<Size> converted = to_size(t, answer, exc::ValueError);
  if (converted.failed()) {
    Ref<Exception> cause = t.take_error();
    (void)t.raise(exc::OSError, "raw {}() failed", method);
    return t.chain_cause(std::move(cause));
  }
  Size count = converted.take();
  if (count >= 0 && count <= most) return count;
  return t.raise(exc::OSError, "raw {}() returned invalid length {} (should have been between 0 and {})", method, count,
                 most);
}

}  // namespace

// Holds the stream's lock from enter() to the end of its scope.
class Buffered::Session {
 public:
  explicit Session(Buffered& stream) : stream_(stream) {}
  Session(const Session&) = delete;
  ~Session() {
    if (!entered_) return;
    stream_.owner_ = nullptr;
    stream_.lock_.release();
  }

  Result<void> enter(Thread& t) {
    if (stream_.owner_ == &t) return t.raise(exc::RuntimeError, "reentrant call inside {}", Repr{stream_});
    // At shutdown the owner may be a daemon thread, which will never run again.
    entered_ = TRY(stream_.lock_.acquire(t, t.interpreter.finalizing ? kSecond : Semaphore::kForever));
    if (!entered_) return t.raise(exc::RuntimeError, "could not acquire lock for {} at shutdown", Repr{stream_});
    stream_.owner_ = &t;
    return {};
  }
  Result<void> enter(Thread& t, const char* action) {
    TRY(enter(t));
    return stream_.require_usable(t, action);
  }

 private:
  Buffered& stream_;
  bool entered_ = false;
};

Result<void> Buffered::attach(Thread& t, Object& stream, Size buffer_size) {
  Session session(*this);
  TRY(session.enter(t));
  raw = nullptr;
  detached = false;
  read_start_ = read_end_ = write_start_ = write_end_ = 0;
  raw_position_ = -1;
  if (buffer_size <= 0) return t.raise(exc::ValueError, "buffer size must be strictly positive");
  TRY(buffer_.resize(t, buffer_size));
  raw = retain(stream);
  return {};
}

Result<Ref<>> Buffered::attached_raw(Thread& t) {
  if (raw) return retain(raw);
  return t.raise(exc::ValueError, detached ? "raw stream has been detached" : "I/O operation on uninitialized object");
}

Result<bool> Buffered::is_closed(Thread& t) {
  if (raw && is_exact<File>(*raw)) return raw->as<File>().descriptor < 0;
  return reports_closed(t, *TRY(attached_raw(t)));
}

Result<void> Buffered::require_usable(Thread& t, const char* action) {
  if (TRY(is_closed(t))) return t.raise(exc::ValueError, "{} closed file", action);
  return {};
}

// --- The raw stream. Python code gets copies, because it might keep what it is given. ---

Result<Size> Buffered::raw_read(Thread& t, void* target, Size size) {
  Ref<> stream = TRY(attached_raw(t));
  Size count;
  if (is_exact<File>(*stream)) {
    count = TRY(stream->as<File>().read(t, target, size));
  } else {
    Ref<ByteArray> space = TRY(ByteArray::make(t, ""));
    TRY(space->resize(t, size));
    std::memset(space->data(), 0, size);
    Buffer pinned = TRY(get_buffer(t, *space));
    Ref<> answer = TRY(call_persistently(t, *stream, "readinto", TRY(memory_view_of(t, *space))));
    count = TRY(transferred(t, *answer, size, "readinto"));
    if (count > 0) std::memcpy(target, pinned.data, count);
  }
  if (count > 0 && raw_position_ >= 0) raw_position_ += count;
  return count;
}

Result<Size> Buffered::raw_write(Thread& t, std::string_view bytes) {
  Ref<> stream = TRY(attached_raw(t));
  raw_position_ = -1;  // In append mode a write lands anywhere.
  if (is_exact<File>(*stream)) return stream->as<File>().write(t, bytes);
  Ref<> view = TRY(memory_view_of(t, *TRY(Bytes::make(t, bytes))));
  return transferred(t, *TRY(call_persistently(t, *stream, "write", view)), std::ssize(bytes), "write");
}

Result<Size> Buffered::note_position(Thread& t, Object& position) {
  Size value = TRY(to_size(t, position, exc::ValueError));
  if (value < 0) return t.raise(exc::OSError, "Raw stream returned invalid position {}", value);
  return raw_position_ = value;
}

Result<Size> Buffered::raw_seek(Thread& t, Size offset, int whence) {
  return note_position(t, *TRY(call_method(t, *TRY(attached_raw(t)), "seek", offset, whence)));
}

Result<Size> Buffered::raw_tell(Thread& t) {
  return note_position(t, *TRY(call_method(t, *TRY(attached_raw(t)), "tell")));
}

// --- Reading ---

// Refills the exhausted buffer.
Result<Size> Buffered::fill(Thread& t) {
  TRY(drain(t));
  read_start_ = read_end_ = 0;
  Size count = TRY(raw_read(t, buffer_.data(), capacity()));
  read_end_ = std::max<Size>(count, 0);
  return count;
}

// Fills `target` until the stream ends or would block; with `once`, by at most one raw read.
Result<Size> Buffered::gather(Thread& t, std::span<uint8_t> target, bool once) {
  Size size = std::ssize(target), done = 0;
  for (bool may_read = true;; may_read = !once) {
    std::string_view ready = consume(std::min(std::ssize(read_ahead()), size - done));
    done = std::copy(ready.begin(), ready.end(), target.data() + done) - target.data();
    Size left = size - done;
    if (left == 0 || !may_read || (once && done > 0 && left <= capacity())) return done;

    // Whole buffers' worth go straight to the target.
    bool is_direct = left >= capacity();
    if (is_direct) {
      TRY(drain(t));
      read_start_ = read_end_ = 0;
    }
    Size count = TRY(is_direct ? raw_read(t, target.data() + done, once ? left : left - left % capacity()) : fill(t));
    if (count <= 0) return done > 0 ? done : count;
    if (is_direct) done += count;
    TRY(t.charge());
  }
}

Result<Ref<>> Buffered::read_everything(Thread& t) {
  BytesBuilder contents(t);
  contents.append(read_ahead());
  read_start_ = read_end_ = 0;
  TRY(drain(t));
  raw_position_ = -1;
  Ref<> stream = TRY(attached_raw(t));
  bool at_once = static_cast<bool>(TRY(find_attribute(t, *stream, "readall")));
  for (;;) {
    Ref<> piece = TRY(at_once ? call_method(t, *stream, "readall") : call_method(t, *stream, "read"));
    Bytes* bytes = cast_if<Bytes>(*piece);
    if (bytes == nullptr && !t.is_none(*piece)) {
      return t.raise(exc::TypeError, "{}() should return bytes", at_once ? "readall" : "read");
    }
    bool is_last = at_once || bytes == nullptr || bytes->size == 0;
    if (is_last && contents.size() == 0) return piece;
    if (bytes != nullptr) contents.append(bytes->view());
    if (is_last || contents.failed()) return contents.finish();
    TRY(t.charge());
  }
}

Result<Ref<>> Buffered::read(Thread& t, Size size) {
  TRY(require_usable(t, "read of"));
  if (size < -1) return t.raise(exc::ValueError, "read length must be non-negative or -1");
  if (owner_ == nullptr && size >= 0 && size <= std::ssize(read_ahead())) return Bytes::make(t, consume(size));
  Session session(*this);
  TRY(session.enter(t));
  if (size < 0) return read_everything(t);
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size));
  Size count = TRY(gather(t, {bytes->data, static_cast<size_t>(size)}, false));
  if (count == kNotReady) return t.none();
  TRY(Bytes::resize(t, bytes, count));
  return bytes;
}

Result<Ref<Bytes>> Buffered::read_once(Thread& t, Size size) {
  Session session(*this);
  TRY(session.enter(t, "read of"));
  if (size < 0) size = capacity();
  if (size == 0 || !read_ahead().empty()) return Bytes::make(t, consume(std::min(size, std::ssize(read_ahead()))));
  TRY(drain(t));
  read_start_ = read_end_ = 0;
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size));
  Size count = TRY(raw_read(t, bytes->data, size));
  TRY(Bytes::resize(t, bytes, std::max<Size>(count, 0)));
  return bytes;
}

Result<Ref<>> Buffered::read_into(Thread& t, std::span<uint8_t> target, bool once) {
  Session session(*this);
  TRY(session.enter(t, "readinto of"));
  Size count = TRY(gather(t, target, once));
  if (count == kNotReady) return t.none();
  return Int::make(t, count);
}

Result<Ref<Bytes>> Buffered::read_line(Thread& t, Size limit) {
  TRY(require_usable(t, "readline of"));
  if (size_t end = read_ahead().substr(0, limit).find('\n'); owner_ == nullptr && end != std::string_view::npos) {
    return Bytes::make(t, consume(end + 1));
  }
  Session session(*this);
  TRY(session.enter(t));
  BytesBuilder line(t);
  while (line.size() < limit && !line.view().ends_with('\n') && !line.failed()) {
    if (read_ahead().empty() && TRY(fill(t)) <= 0) break;
    std::string_view ready = read_ahead().substr(0, limit - line.size());
    line.append(consume(std::min(ready.find('\n'), ready.size() - 1) + 1));
    TRY(t.charge());
  }
  return line.finish();
}

Result<Ref<Bytes>> Buffered::peek(Thread& t) {
  Session session(*this);
  TRY(session.enter(t, "peek of"));
  if (read_ahead().empty()) TRY(fill(t));
  return Bytes::make(t, read_ahead());
}

// --- Writing ---

// Buffers as much as fits, and gives the count.
Size Buffered::store(std::string_view bytes) {
  Size count = std::min(std::ssize(bytes), capacity() - write_end_);
  std::copy_n(bytes.data(), count, buffer_.data() + write_end_);
  write_end_ += count;
  return count;
}

// False if the raw stream would block; what is left then stands at the front of the buffer.
Result<bool> Buffered::try_to_drain(Thread& t) {
  while (unwritten() > 0) {
    Size count = TRY(raw_write(t, {buffer_.data() + write_start_, static_cast<size_t>(unwritten())}));
    if (count == kNotReady) break;
    write_start_ += count;
    TRY(t.charge());  // A signal may be why the write was partial.
  }
  std::memmove(buffer_.data(), buffer_.data() + write_start_, unwritten());
  write_end_ -= std::exchange(write_start_, 0);
  return write_end_ == 0;
}

Result<void> Buffered::drain(Thread& t) { return TRY(try_to_drain(t)) ? Result<void>() : raise_would_block(t, 0); }

// Gives back what was read ahead, so that the raw stream stands where the caller thinks it does.
Result<void> Buffered::rewind(Thread& t) {
  if (!read_ahead().empty()) TRY(raw_seek(t, read_start_ - read_end_, SEEK_CUR));
  read_start_ = read_end_ = 0;
  return {};
}

Result<void> Buffered::write(Thread& t, std::string_view bytes) {
  Session session(*this);
  if (owner_ != nullptr) TRY(session.enter(t));
  TRY(require_usable(t, "write to"));
  if (read_end_ == 0 && std::ssize(bytes) <= capacity() - write_end_ && (owner_ == nullptr || owner_ == &t)) {
    store(bytes);
    return {};
  }
  if (owner_ != &t) TRY(session.enter(t));
  TRY(rewind(t));
  std::string_view rest = bytes;
  if (std::ssize(rest) > capacity() - write_end_ && TRY(try_to_drain(t))) {
    while (std::ssize(rest) > capacity()) {
      Size count = TRY(raw_write(t, rest));
      if (count == kNotReady) break;
      rest.remove_prefix(count);
      TRY(t.charge());
    }
  }
  rest.remove_prefix(store(rest));
  return rest.empty() ? Result<void>() : raise_would_block(t, bytes.size() - rest.size());
}

Result<void> Buffered::flush(Thread& t) {
  Session session(*this);
  TRY(session.enter(t, "flush of"));
  TRY(drain(t));
  return rewind(t);
}

Result<Ref<>> Buffered::close_raw(Thread& t, Stream& self, Object& raw) {
  Session session(self.as<Buffered>());
  TRY(session.enter(t));
  return call_method(t, raw, "close");
}

// --- Position ---

Result<Size> Buffered::tell(Thread& t) {
  Size position = TRY(raw_tell(t));
  return std::max<Size>(position - std::ssize(read_ahead()) + unwritten(), 0);
}

Result<Size> Buffered::seek(Thread& t, Size offset, int whence) {
  Session session(*this);
  TRY(session.enter(t, "seek of"));
  TRY(require_seekable(t, *TRY(attached_raw(t))));
  if (whence == SEEK_CUR) offset = std::max(offset, -kMaxSize + capacity()) - std::ssize(read_ahead());
  if ((whence == SEEK_SET || whence == SEEK_CUR) && !read_ahead().empty()) {
    Size raw_position = raw_position_ >= 0 ? raw_position_ : TRY(raw_tell(t));
    Size relative = whence == SEEK_CUR || offset < 0 ? offset : offset - raw_position;
    if (relative >= -read_end_ && relative <= 0 && (whence == SEEK_CUR || offset >= 0)) {
      read_start_ = read_end_ + relative;
      return raw_position + relative;
    }
  }
  TRY(drain(t));
  Size position = TRY(raw_seek(t, offset, whence));
  read_start_ = read_end_ = 0;
  return position;
}

Result<Ref<>> Buffered::truncate(Thread& t, Object& size) {
  Session session(*this);
  TRY(session.enter(t, "truncate of"));
  if (type->extends(kBufferedReaderSpec)) return raise_unsupported(t, "truncate");
  TRY(drain(t));
  TRY(rewind(t));
  raw_position_ = -1;
  return call_method(t, *TRY(attached_raw(t)), "truncate", size);
}

}  // namespace imugi::io
