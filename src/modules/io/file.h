// FileIO: a raw stream over a file descriptor.
#pragma once

#include "modules/io/stream.h"

namespace imugi::io {

struct File : Stream {
  static const TypeSpec spec;
  int descriptor = -1;
  int block_size = kDefaultBufferSize;
  int8_t is_seekable = -1;  // Unknown until the first seek.
  bool readable = false, writable = false, appending = false, created = false;
  bool owns_descriptor = true;

  // These two give -1 when a non-blocking descriptor is not ready.
  Result<Size> read(Thread& t, void* target, Size size);
  Result<Size> write(Thread& t, std::string_view bytes);
  Result<Size> seek(Thread& t, Size offset, int whence);
};

}  // namespace imugi::io
