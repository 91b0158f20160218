#include "modules/io/stream.h"

#include "object/bytes_builder.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "types/bytes/bytes.h"
#include "types/bytes/memoryview.h"

namespace imugi::io {
namespace {

struct IoState {
  Ref<Type> unsupported_operation;
};

template <binding::SignatureText Name>
Result<void> unsupported(Thread& t, Stream&, const Args&) {
  return raise_unsupported(t, Name.text);
}

Result<Ref<>> require_ability(Thread& t, Object& stream, Literal method, const char* refusal) {
  Ref<> answer = TRY(call_method(t, stream, method));
  if (answer.get() != t.singletons.booleans[1]) return raise_unsupported(t, refusal);
  return answer;
}

// --- _IOBase ---

Result<Ref<>> stream_tell(Thread& t, Stream& self) { return call_method(t, self, "seek", 0, 1); }

Result<void> stream_flush(Thread& t, Stream& self) {
  if (self.was_closed) return t.raise(exc::ValueError, "I/O operation on closed file.");
  return {};
}

Result<bool> stream_is_terminal(Thread& t, Stream& self) {
  TRY(require_open(t, self));
  return false;
}

Result<Ref<>> stream_enter(Thread& t, Stream& self) {
  TRY(require_open(t, self));
  return retain(self);
}

Result<Ref<>> stream_exit(Thread& t, Stream& self, Rest) { return call_method(t, self, "close"); }

// Without peek() this must read one byte at a time.
Result<Ref<Bytes>> stream_read_line(Thread& t, Stream& self, SizeLimit limit) {
  bool can_peek = static_cast<bool>(TRY(find_attribute(t, self, "peek")));
  BytesBuilder line(t);
  while (line.size() < limit.or_all() && !line.view().ends_with('\n') && !line.failed()) {
    Size wanted = 1;
    if (can_peek) {
      Ref<> ahead = TRY(call_persistently(t, self, "peek", 1));
      if (!is<Bytes>(*ahead)) {
        return t.raise(exc::OSError, "peek() should have returned a bytes object, not '{}'", *ahead->type);
      }
      std::string_view bytes = ahead->as<Bytes>().view();
      if (!bytes.empty()) wanted = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    }
    Ref<> piece = TRY(call_persistently(t, self, "read", std::min(wanted, limit.or_all() - line.size())));
    if (!is<Bytes>(*piece)) {
      return t.raise(exc::OSError, "read() should have returned a bytes object, not '{}'", *piece->type);
    }
    if (piece->as<Bytes>().size == 0) break;
    line.append(piece->as<Bytes>().view());
    TRY(t.charge());
  }
  return line.finish();
}

Maybe stream_next(Thread& t, Stream& self) {
  Ref<> line = TRY(call_method(t, self, "readline"));
  if (TRY(length(t, *line)) == 0) return nullptr;
  return line;
}

Result<Ref<List>> stream_read_lines(Thread& t, Stream& self, SizeLimit hint) {
  if (hint.value <= 0) return List::from_iterable(t, self);
  Ref<List> lines = TRY(List::make(t));
  Ref<> iterator = TRY(get_iterator(t, self));
  for (Size left = hint.value; left >= 0;) {
    Ref<> line = TRY(next_item(t, *iterator));
    if (!line) break;
    left -= TRY(length(t, *line));
    TRY(lines->append(t, std::move(line)));
  }
  return lines;
}

Result<void> stream_write_lines(Thread& t, Stream& self, Object& lines) {
  TRY(require_open(t, self));
  Ref<> iterator = TRY(get_iterator(t, lines));
  while (Ref<> line = TRY(next_item(t, *iterator))) TRY(call_persistently(t, self, "write", line));
  return {};
}

void stream_finalize(Thread& t, Object& self) {
  // A stream that cannot even say whether it is closed was never usable.
  Result<bool> closed = reports_closed(t, self);
  if (closed.failed() || closed.take()) return t.clear_error();
  self.as<Stream>().finalizing = true;
  if (!call_method(t, self, "close").or_null() && !t.interpreter.config.dev_mode) t.clear_error();
}

bool stream_was_closed(Thread&, Stream& self) { return self.was_closed; }

constexpr Method kStreamMethods[] = {
    method<unsupported<"seek">>("seek($self, offset, whence=0, /)"),
    method<stream_tell>("tell($self, /)"),
    method<unsupported<"truncate">>("truncate($self, size=None, /)"),
    method<stream_flush>("flush($self, /)"),
    method<close_stream>("close($self, /)"),
    method<always<false>>("seekable($self, /)"),
    method<always<false>>("readable($self, /)"),
    method<always<false>>("writable($self, /)"),
    method<require_open>("_checkClosed($self, /)"),
    method<require_seekable>("_checkSeekable($self, /)"),
    method<require_readable>("_checkReadable($self, /)"),
    method<require_writable>("_checkWritable($self, /)"),
    method<unsupported<"fileno">>("fileno($self, /)"),
    method<stream_is_terminal>("isatty($self, /)"),
    method<stream_enter>("__enter__($self, /)"),
    method<stream_exit>("__exit__($self, /, *details)"),
    method<stream_read_line>("readline($self, size=-1, /)"),
    method<stream_read_lines>("readlines($self, hint=-1, /)"),
    method<stream_write_lines>("writelines($self, lines, /)"),
};

constexpr Accessor kStreamAccessors[] = {{"__dict__", get_dict_attribute}, getter<stream_was_closed>("closed")};

void stream_slots(Slots& s) {
  s.construct = construct_empty<Stream>;
  s.finalize = stream_finalize;
  s.iter = slot<stream_enter>;
  s.next = slot<stream_next>;
}

// --- _RawIOBase ---

Result<Ref<>> raw_stream_read(Thread& t, Stream& self, Size size) {
  if (size < 0) return call_method(t, self, "readall");
  Ref<ByteArray> space = TRY(ByteArray::make(t, ""));
  TRY(space->resize(t, size));
  std::memset(space->data(), 0, size);
  Ref<> result = TRY(call_method(t, self, "readinto", space));
  if (t.is_none(*result)) return result;
  Size count = TRY(to_size(t, *result, exc::ValueError));
  if (count < 0 || count > space->size) {
    return t.raise(exc::ValueError, "readinto returned {} outside buffer size {}", count, space->size);
  }
  return Bytes::make(t, space->view().substr(0, count));
}

Result<Ref<>> raw_stream_read_all(Thread& t, Stream& self) {
  BytesBuilder contents(t);
  for (;;) {
    Ref<> piece = TRY(call_persistently(t, self, "read", kDefaultBufferSize));
    if (t.is_none(*piece) && contents.size() == 0) return piece;
    if (!t.is_none(*piece) && !is<Bytes>(*piece)) return t.raise(exc::TypeError, "read() should return bytes");
    if (t.is_none(*piece) || piece->as<Bytes>().size == 0) return contents.finish();
    contents.append(piece->as<Bytes>().view());
    if (contents.failed()) return contents.finish();
    TRY(t.charge());
  }
}

Result<void> left_to_subclass(Thread& t, Stream&, Rest) { return t.raise(exc::NotImplementedError); }

constexpr Method kRawStreamMethods[] = {
    method<raw_stream_read>("read($self, size=-1, /)"),
    method<raw_stream_read_all>("readall($self, /)"),
    method<left_to_subclass>("readinto($self, /, *arguments)"),
    method<left_to_subclass>("write($self, /, *arguments)"),
};

// --- _BufferedIOBase and _TextIOBase ---

template <binding::SignatureText Read>
Result<Size> read_into_by(Thread& t, Stream& self, WritableBuffer target) {
  Ref<> data = TRY(call_method(t, self, Literal::from_table(Read.text), target.size));
  if (!is<Bytes>(*data)) return t.raise(exc::TypeError, "read() should return bytes");
  Bytes& bytes = data->as<Bytes>();
  if (bytes.size > target.size) {
    return t.raise(exc::ValueError, "read() returned too much data: {} bytes requested, {} returned", target.size,
                   bytes.size);
  }
  std::copy_n(bytes.data, bytes.size, target.data);
  return bytes.size;
}

constexpr Method kBufferedStreamMethods[] = {
    method<unsupported<"detach">>("detach($self, /)"),
    method<unsupported<"read">>("read($self, size=-1, /)"),
    method<unsupported<"read1">>("read1($self, size=-1, /)"),
    method<read_into_by<"read">>("readinto($self, buffer, /)"),
    method<read_into_by<"read1">>("readinto1($self, buffer, /)"),
    method<unsupported<"write">>("write($self, buffer, /)"),
};

constexpr Method kTextStreamMethods[] = {
    method<unsupported<"detach">>("detach($self, /)"),
    method<unsupported<"read">>("read($self, size=-1, /)"),
    method<unsupported<"readline">>("readline($self, size=-1, /)"),
    method<unsupported<"write">>("write($self, text, /)"),
};

void unknown(Thread&, Stream&) {}

constexpr Accessor kTextStreamAccessors[] = {
    getter<unknown>("encoding"),
    getter<unknown>("newlines"),
    getter<unknown>("errors"),
};

}  // namespace

constinit const TypeSpec Stream::spec = {
    .name = "_io._IOBase",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Stream>(),
    .slots = stream_slots,
    .methods = kStreamMethods,
    .accessors = kStreamAccessors,
    .doc = "The base of all streams. On its own it can neither read, write nor seek.",
};

constinit const TypeSpec kRawStreamSpec = {
    .name = "_io._RawIOBase",
    .base = &Stream::spec,
    .flags = type_flag::kBaseType,
    .methods = kRawStreamMethods,
    .doc = "The base of byte streams that make one system call for each operation.",
};

constinit const TypeSpec kBufferedStreamSpec = {
    .name = "_io._BufferedIOBase",
    .base = &Stream::spec,
    .flags = type_flag::kBaseType,
    .methods = kBufferedStreamMethods,
    .doc = "The base of byte streams that read and write as much as they are asked to.",
};

constinit const TypeSpec kTextStreamSpec = {
    .name = "_io._TextIOBase",
    .base = &Stream::spec,
    .flags = type_flag::kBaseType,
    .methods = kTextStreamMethods,
    .accessors = kTextStreamAccessors,
    .doc = "The base of streams of characters.",
};

Result<SizeLimit> SizeLimit::convert(Thread& t, Object& argument, Where) {
  if (t.is_none(argument)) return SizeLimit{-1};
  if (has_index(argument)) return SizeLimit{TRY(to_size(t, argument))};
  return t.raise(exc::TypeError, "argument should be integer or None, not '{}'", *argument.type);
}

Result<Type*> unsupported_operation(Thread& t) {
  Ref<Type>& type = t.state<IoState>().unsupported_operation;
  if (!type) {
    Ref<Tuple> bases = TRY(tuple_of(t, t.type(exc::OSError), t.type(exc::ValueError)));
    type = TRY(make_class(t, "io.UnsupportedOperation", *bases));
  }
  return type.get();
}

Failure raise_unsupported(Thread& t, const char* message) {
  return t.raise(*TRY(unsupported_operation(t)), "{}", message);
}

Result<bool> reports_closed(Thread& t, Object& stream) { return is_true(t, *TRY(get_attribute(t, stream, "closed"))); }
Result<bool> ask(Thread& t, Object& stream, Literal method) { return is_true(t, *TRY(call_method(t, stream, method))); }

Result<void> require_open(Thread& t, Object& stream) {
  Ref<> closed = TRY(find_attribute(t, stream, "closed"));
  if (closed && TRY(is_true(t, *closed))) return t.raise(exc::ValueError, "I/O operation on closed file.");
  return {};
}

Result<Ref<>> require_readable(Thread& t, Object& stream) {
  return require_ability(t, stream, "readable", "File or stream is not readable.");
}
Result<Ref<>> require_writable(Thread& t, Object& stream) {
  return require_ability(t, stream, "writable", "File or stream is not writable.");
}
Result<Ref<>> require_seekable(Thread& t, Object& stream) {
  return require_ability(t, stream, "seekable", "File or stream is not seekable.");
}

Result<void> close_stream(Thread& t, Stream& self) {
  if (self.was_closed) return {};
  Ref<> flushed = call_method(t, self, "flush").or_null();
  self.was_closed = true;
  return flushed ? Result<void>() : Failure{};
}

Result<void> flush_and_close(Thread& t, Stream& self, Object& inner,
                             Result<Ref<>> (*close)(Thread&, Stream&, Object&)) {
  if (self.finalizing && !call_method(t, inner, "_dealloc_warn", self).or_null()) t.clear_error();
  Ref<Exception> flush_error = call_method(t, self, "flush").or_null() ? nullptr : t.take_error();
  Ref<> closed = (close != nullptr ? close(t, self, inner) : call_method(t, inner, "close")).or_null();
  if (flush_error) return t.chain_context(std::move(flush_error));
  return closed ? Result<void>() : Failure{};
}

Result<Ref<>> memory_view_of(Thread& t, Object& exporter) { return call(t, t.type(MemoryView::spec), exporter); }

Result<void> set_finalizing(Thread& t, Stream& self, Object* value) {
  self.finalizing = value != nullptr && TRY(is_true(t, *value));
  return {};
}

Result<Ref<>> copy_attributes(Thread& t, Stream& self) {
  if (!self.dict) return t.none();
  return Dict::copy(t, *self.dict);
}

Result<void> restore_attributes(Thread& t, Stream& self, Object& attributes, const char* ordinal) {
  if (t.is_none(attributes)) return {};
  if (!is<Dict>(attributes)) {
    return t.raise(exc::TypeError, "{} item of state should be a dict, got a {}", ordinal, *attributes.type);
  }
  return TRY(instance_dict(t, self))->merge(t, attributes);
}

}  // namespace imugi::io
