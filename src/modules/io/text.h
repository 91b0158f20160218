// TextIOWrapper: characters over a buffered stream of bytes.
//
// Reading decodes a chunk at a time. So that tell() can name a place inside a chunk, the stream keeps a *snapshot*:
// the decoder's flags at a point where it held nothing back, and the bytes that it has been given since.
#pragma once

#include "modules/io/text_codec.h"

namespace imugi::io {

struct TextWrapper : Stream {
  static const TypeSpec spec;

  Field<> buffer;  // Null before __init__ and after detach().
  TextCodec codec;
  Size chunk_size = kDefaultBufferSize;
  bool detached = false;
  bool line_buffering = false;
  bool write_through = false;
  bool has_read1 = false;
  bool is_seekable = false;
  bool keeps_snapshots = false;  // Off during iteration, which makes tell() fail.

  Vector<char> unwritten;
  Field<Str> decoded;  // The current chunk, or null.
  Size decoded_used = 0;
  Field<Bytes> snapshot_input;  // Null when there is no snapshot.
  uint64_t snapshot_flags = 0;

  void edges(auto& visit) {
    visit(buffer, decoded, snapshot_input, dict);
    codec.edges(visit);
  }

  Result<Ref<>> attached_buffer(Thread& t);
  Result<void> require_usable(Thread& t);
  // Passes `unwritten` on to the buffer.
  Result<void> write_out(Thread& t);
  void forget_input() {
    decoded = nullptr;
    decoded_used = 0;
    snapshot_input = nullptr;
  }
};

Result<Size> text_write(Thread& t, TextWrapper& self, Str& text);
Result<Ref<Str>> text_read(Thread& t, TextWrapper& self, SizeLimit size);
Result<Ref<Str>> text_read_line(Thread& t, TextWrapper& self, Size limit);
Result<Ref<>> text_tell(Thread& t, TextWrapper& self);
Result<Ref<>> text_seek(Thread& t, TextWrapper& self, Object& cookie, int whence);

}  // namespace imugi::io
