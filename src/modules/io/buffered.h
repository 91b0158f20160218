// The buffering behind BufferedReader, BufferedWriter and BufferedRandom.
//
// The one buffer holds either bytes read ahead or bytes not yet written, never both: changing direction first flushes
// or rewinds. A call to the raw stream may release the GIL, so it happens under the stream's own lock; what only
// copies to or from the buffer skips the lock while nobody holds it.
#pragma once

#include "modules/io/file.h"
#include "modules/semaphore.h"
#include "object/vector.h"

namespace imugi::io {

extern const TypeSpec kBufferedReaderSpec, kBufferedWriterSpec, kBufferedRandomSpec;

struct Buffered : Stream {
  Field<> raw;  // Null before __init__ and after detach().
  bool detached = false;
  void edges(auto& visit) { visit(raw, dict); }

  Result<void> attach(Thread& t, Object& stream, Size buffer_size);
  Result<Ref<>> attached_raw(Thread& t);
  Result<bool> is_closed(Thread& t);
  Size capacity() const { return buffer_.size(); }

  // Reading gives None when a non-blocking stream has nothing at all.
  Result<Ref<>> read(Thread& t, Size size);  // -1 for everything.
  Result<Ref<Bytes>> read_once(Thread& t, Size size);
  Result<Ref<>> read_into(Thread& t, std::span<uint8_t> target, bool once);
  Result<Ref<Bytes>> read_line(Thread& t, Size limit);
  Result<Ref<Bytes>> peek(Thread& t);
  Result<void> write(Thread& t, std::string_view bytes);
  Result<void> flush(Thread& t);
  // Under the lock, so that no other thread adds bytes that would never be written.
  static Result<Ref<>> close_raw(Thread& t, Stream& self, Object& raw);
  Result<Size> tell(Thread& t);
  Result<Size> seek(Thread& t, Size offset, int whence);
  Result<Ref<>> truncate(Thread& t, Object& size);

 private:
  class Session;
  static constexpr Size kNotReady = -1;

  std::string_view read_ahead() const {
    return {buffer_.data() + read_start_, static_cast<size_t>(read_end_ - read_start_)};
  }
  std::string_view consume(Size count) {
    return {buffer_.data() + (read_start_ += count) - count, static_cast<size_t>(count)};
  }
  Size unwritten() const { return write_end_ - write_start_; }
  Size store(std::string_view bytes);

  Result<void> require_usable(Thread& t, const char* action);
  Result<Size> raw_read(Thread& t, void* target, Size size);
  Result<Size> raw_write(Thread& t, std::string_view bytes);
  Result<Size> raw_seek(Thread& t, Size offset, int whence);
  Result<Size> raw_tell(Thread& t);
  Result<Size> note_position(Thread& t, Object& position);
  Result<Size> fill(Thread& t);
  Result<Size> gather(Thread& t, std::span<uint8_t> target, bool once);
  Result<Ref<>> read_everything(Thread& t);
  Result<bool> try_to_drain(Thread& t);
  Result<void> drain(Thread& t);
  Result<void> rewind(Thread& t);

  Vector<char> buffer_;
  Size read_start_ = 0, read_end_ = 0;
  Size write_start_ = 0, write_end_ = 0;
  Size raw_position_ = -1;  // If known.
  Thread* owner_ = nullptr;
  Semaphore lock_;
};

inline bool is_exact_buffered(const Object& object) {
  const TypeSpec* spec = object.type->spec;
  return spec == &kBufferedReaderSpec || spec == &kBufferedWriterSpec || spec == &kBufferedRandomSpec;
}

}  // namespace imugi::io
