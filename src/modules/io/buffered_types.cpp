// The Python side of the buffered streams: BufferedReader, BufferedWriter, BufferedRandom and BufferedRWPair.
#include <unistd.h>

#include "modules/io/buffered.h"

namespace imugi::io {
namespace {

template <bool kReads, bool kWrites>
Result<void> buffered_init(Thread& t, Buffered& self, Object& raw, Size buffer_size) {
  self.raw = nullptr;
  if (kReads && kWrites) TRY(require_seekable(t, raw));
  if (kReads) TRY(require_readable(t, raw));
  if (kWrites) TRY(require_writable(t, raw));
  return self.attach(t, raw, buffer_size);
}

template <binding::SignatureText Name>
Result<Ref<>> raw_method(Thread& t, Buffered& self) {
  return call_method(t, *TRY(self.attached_raw(t)), Literal::from_table(Name.text));
}

template <binding::SignatureText Name>
Result<Ref<>> raw_attribute(Thread& t, Buffered& self) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  return get_attribute(t, *TRY(self.attached_raw(t)), Literal::from_table(Name.text));
}

Result<Ref<>> buffered_read(Thread& t, Buffered& self, SizeLimit size) { return self.read(t, size.value); }
Result<Ref<>> buffered_read_once(Thread& t, Buffered& self, Size size) { return self.read_once(t, size); }
Result<Ref<>> buffered_read_line(Thread& t, Buffered& self, SizeLimit size) { return self.read_line(t, size.or_all()); }
Result<Ref<>> buffered_peek(Thread& t, Buffered& self, Size) { return self.peek(t); }
Result<Ref<>> buffered_truncate(Thread& t, Buffered& self, Object& size) { return self.truncate(t, size); }
Result<Size> buffered_tell(Thread& t, Buffered& self) { return self.tell(t); }
Size buffered_size_in_memory(Thread&, Buffered& self) { return self.type->basic_size + self.capacity(); }

template <bool kOnce>
Result<Ref<>> buffered_read_into(Thread& t, Buffered& self, WritableBuffer target) {
  return self.read_into(t, {target.data, static_cast<size_t>(target.size)}, kOnce);
}

Maybe buffered_next(Thread& t, Buffered& self) {
  Ref<> line = TRY(is_exact_buffered(self) ? buffered_read_line(t, self, {-1}) : call_method(t, self, "readline"));
  if (!is<Bytes>(*line)) {
    return t.raise(exc::OSError, "readline() should have returned a bytes object, not '{}'", *line->type);
  }
  if (line->as<Bytes>().size == 0) return nullptr;
  return line;
}

Result<Size> buffered_write(Thread& t, Buffered& self, Buffer bytes) {
  TRY(self.write(t, bytes.view()));
  return bytes.size;
}

Result<Ref<>> buffered_flush(Thread& t, Buffered& self) {
  if (self.type->extends(kBufferedReaderSpec)) return raw_method<"flush">(t, self);
  return to_object(t, self.flush(t));
}

Result<Size> buffered_seek(Thread& t, Buffered& self, Object& offset, int whence) {
  if (whence < SEEK_SET || whence > SEEK_HOLE) return t.raise(exc::ValueError, "whence value {} unsupported", whence);
  return self.seek(t, TRY(to_size(t, offset, exc::ValueError)), whence);
}

Result<void> buffered_close(Thread& t, Buffered& self) {
  return TRY(self.is_closed(t)) ? Result<void>()
                                : flush_and_close(t, self, *TRY(self.attached_raw(t)), Buffered::close_raw);
}

Result<Ref<>> buffered_detach(Thread& t, Buffered& self) {
  Ref<> raw = TRY(self.attached_raw(t));
  TRY(call_method(t, self, "flush"));
  self.raw = nullptr;
  self.detached = true;
  return raw;
}

void buffered_warn_unclosed(Thread& t, Buffered& self, Object& source) {
  if (self.raw && !call_method(t, *retain(self.raw), "_dealloc_warn", source).or_null()) t.clear_error();
}

Result<Ref<Str>> buffered_repr(Thread& t, Buffered& self) {
  Ref<> name = self.raw ? TRY(find_attribute(t, self, "name")) : nullptr;
  if (!name) return Str::format(t, "<{}>", *self.type);
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return t.raise(exc::RuntimeError, "reentrant call inside {}.__repr__", *self.type);
  return Str::format(t, "<{} name={}>", *self.type, Repr{*name});
}

// A reader has all of these but the last kWritingMethodCount, and a writer all but the first kReadingMethodCount.
constexpr int kReadingMethodCount = 7, kWritingMethodCount = 2;
constexpr Method kBufferedMethods[] = {
    method<raw_method<"readable">>("readable($self, /)"),
    method<buffered_read>("read($self, size=-1, /)"),
    method<buffered_read_once>("read1($self, size=-1, /)"),
    method<buffered_read_into<false>>("readinto($self, buffer, /)"),
    method<buffered_read_into<true>>("readinto1($self, buffer, /)"),
    method<buffered_read_line>("readline($self, size=-1, /)"),
    method<buffered_peek>("peek($self, size=0, /)"),

    method<buffered_close>("close($self, /)"),
    method<buffered_detach>("detach($self, /)"),
    method<buffered_flush>("flush($self, /)"),
    method<buffered_seek>("seek($self, target, whence=0, /)"),
    method<buffered_tell>("tell($self, /)"),
    method<buffered_truncate>("truncate($self, pos=None, /)"),
    method<raw_method<"seekable">>("seekable($self, /)"),
    method<raw_method<"fileno">>("fileno($self, /)"),
    method<raw_method<"isatty">>("isatty($self, /)"),
    method<buffered_warn_unclosed>("_dealloc_warn($self, source, /)"),
    method<buffered_size_in_memory>("__sizeof__($self, /)"),

    method<raw_method<"writable">>("writable($self, /)"),
    method<buffered_write>("write($self, buffer, /)"),
};

constexpr Accessor kBufferedAccessors[] = {
    member<&Buffered::raw>("raw"),
    getter<raw_attribute<"closed">>("closed"),
    getter<raw_attribute<"name">>("name"),
    getter<raw_attribute<"mode">>("mode"),
    kFinalizingAccessor,
};

template <bool kReads, bool kWrites, binding::SignatureText Signature>
constexpr TypeSpec buffered_spec(const char* name, const char* doc) {
  Table<Method> methods = kBufferedMethods;
  if (!kReads) methods.first += kReadingMethodCount;
  if (!kWrites) methods.last -= kWritingMethodCount;
  auto slots = [](Slots& s) {
    s.construct = construct_empty<Buffered>;
    s.init = initializer<buffered_init<kReads, kWrites>, Signature>;
    s.repr = slot<buffered_repr>;
    if (kReads) s.next = slot<buffered_next>;
  };
  return {name,
          &kBufferedStreamSpec,
          type_flag::kBaseType,
          layout_of<Buffered>(),
          slots,
          methods,
          kBufferedAccessors,
          nullptr,
          doc};
}

struct BufferedPair : Stream {
  Field<> reader, writer;
  void edges(auto& visit) { visit(reader, writer, dict); }
};

Result<void> pair_init(Thread& t, BufferedPair& self, Object& reader, Object& writer, Size buffer_size) {
  TRY(require_readable(t, reader));
  TRY(require_writable(t, writer));
  self.reader = TRY(call(t, t.type(kBufferedReaderSpec), reader, buffer_size));
  self.writer = TRY(call(t, t.type(kBufferedWriterSpec), writer, buffer_size));
  return {};
}

template <auto Half, binding::SignatureText Name>
Result<Ref<>> pair_forward(Thread& t, BufferedPair& self, const Args& args) {
  if (!self.writer) return t.raise(exc::ValueError, "I/O operation on uninitialized object");
  return call_method_with(t, *retain(self.*Half), t.name(Literal::from_table(Name.text)), args);
}
template <binding::SignatureText Name>
constexpr auto to_reader = pair_forward<&BufferedPair::reader, Name>;
template <binding::SignatureText Name>
constexpr auto to_writer = pair_forward<&BufferedPair::writer, Name>;

Result<Ref<>> pair_close(Thread& t, BufferedPair& self) {
  Ref<Exception> first_error = to_writer<"close">(t, self, {}).or_null() ? nullptr : t.take_error();
  if (!first_error) return to_reader<"close">(t, self, {});
  to_reader<"close">(t, self, {}).or_null();
  return t.chain_context(std::move(first_error));
}

Result<bool> pair_is_terminal(Thread& t, BufferedPair& self) {
  return TRY(is_true(t, *TRY(to_writer<"isatty">(t, self, {})))) || TRY(ask(t, *retain(self.reader), "isatty"));
}

Result<bool> pair_is_closed(Thread& t, BufferedPair& self) {
  if (!self.writer) return t.raise(exc::RuntimeError, "the BufferedRWPair object is being garbage-collected");
  return reports_closed(t, *retain(self.writer));
}

constexpr Method kPairMethods[] = {
    method<to_reader<"read">>("read($self, size=-1, /)"),
    method<to_reader<"peek">>("peek($self, size=0, /)"),
    method<to_reader<"read1">>("read1($self, size=-1, /)"),
    method<to_reader<"readinto">>("readinto($self, buffer, /)"),
    method<to_reader<"readinto1">>("readinto1($self, buffer, /)"),
    method<to_reader<"readable">>("readable($self, /)"),
    method<to_writer<"write">>("write($self, buffer, /)"),
    method<to_writer<"flush">>("flush($self, /)"),
    method<to_writer<"writable">>("writable($self, /)"),
    method<pair_close>("close($self, /)"),
    method<pair_is_terminal>("isatty($self, /)"),
};
constexpr Accessor kPairAccessors[] = {getter<pair_is_closed>("closed")};

void pair_slots(Slots& s) {
  s.construct = construct_empty<BufferedPair>;
  s.init = initializer<pair_init, "BufferedRWPair(reader, writer, buffer_size=8192, /)">;
}

}  // namespace

constinit const TypeSpec kBufferedReaderSpec = buffered_spec<true, false, "BufferedReader(raw, buffer_size=8192)">(
    "_io.BufferedReader", "Reads a raw stream ahead, a buffer at a time.");
constinit const TypeSpec kBufferedWriterSpec = buffered_spec<false, true, "BufferedWriter(raw, buffer_size=8192)">(
    "_io.BufferedWriter", "Gathers small writes to a raw stream.");
constinit const TypeSpec kBufferedRandomSpec = buffered_spec<true, true, "BufferedRandom(raw, buffer_size=8192)">(
    "_io.BufferedRandom", "Buffers both reading and writing of a seekable raw stream.");

constinit const TypeSpec kBufferedPairSpec = {
    .name = "_io.BufferedRWPair",
    .base = &kBufferedStreamSpec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<BufferedPair>(),
    .slots = pair_slots,
    .methods = kPairMethods,
    .accessors = kPairAccessors,
    .doc = "Reads from one raw stream and writes to another, buffering both.",
};

}  // namespace imugi::io
