// _IOBase, the root of every stream, and the abstract classes of the three layers above it: raw, buffered and text.
#pragma once

#include "modules/system.h"

namespace imugi::io {

inline constexpr Size kDefaultBufferSize = 8192;

struct Stream : Object {
  static const TypeSpec spec;
  Field<Dict> dict;
  WeakList weak_references;
  bool was_closed = false;  // By _IOBase.close(). A subclass may define `closed` in its own way.
  bool finalizing = false;  // close() is running because nobody called it.
  void edges(auto& visit) { visit(dict); }
};

extern const TypeSpec kRawStreamSpec, kBufferedStreamSpec, kTextStreamSpec;
extern const TypeSpec kBytesIoSpec, kStringIoSpec, kBufferedPairSpec;

// A size where None and negative numbers mean "all".
struct SizeLimit {
  Size value;
  Size or_all() const { return value < 0 ? kMaxSize : value; }
  static Result<SizeLimit> convert(Thread& t, Object& argument, Where where = {});
};

// io.UnsupportedOperation
Result<Type*> unsupported_operation(Thread& t);
Failure raise_unsupported(Thread& t, const char* message);

// These go through the stream's Python attributes, so they take any object.
Result<bool> reports_closed(Thread& t, Object& stream);
Result<void> require_open(Thread& t, Object& stream);
Result<bool> ask(Thread& t, Object& stream, Literal method);
Result<Ref<>> require_readable(Thread& t, Object& stream);
Result<Ref<>> require_writable(Thread& t, Object& stream);
Result<Ref<>> require_seekable(Thread& t, Object& stream);

// _IOBase.close(): flushes once.
Result<void> close_stream(Thread& t, Stream& self);
// For a layer that is closing: lets `inner` warn that it was left open, flushes, and closes `inner` whatever happened.
// `close` may stand in for calling inner.close().
Result<void> flush_and_close(Thread& t, Stream& self, Object& inner,
                             Result<Ref<>> (*close)(Thread&, Stream&, Object& inner) = nullptr);

// Calls a method again each time that it raises InterruptedError.
template <class... Values>
Result<Ref<>> call_persistently(Thread& t, Object& stream, Literal method, const Values&... values) {
  for (;;) {
    auto result = call_method(t, stream, method, values...);
    if (!result.failed() || !t.catch_error(exc::InterruptedError)) return result;
    TRY(t.charge());
  }
}

Result<Ref<>> memory_view_of(Thread& t, Object& exporter);

template <bool kAnswer>
bool always(Thread&, Stream&) {
  return kAnswer;
}

Result<void> set_finalizing(Thread& t, Stream& self, Object* value);
inline bool is_finalizing(Thread&, Stream& self) { return self.finalizing; }
inline constexpr Accessor kFinalizingAccessor = property<is_finalizing, set_finalizing>("_finalizing");

// For __getstate__ and __setstate__ of the in-memory streams.
Result<Ref<>> copy_attributes(Thread& t, Stream& self);
Result<void> restore_attributes(Thread& t, Stream& self, Object& attributes, const char* ordinal);

}  // namespace imugi::io
