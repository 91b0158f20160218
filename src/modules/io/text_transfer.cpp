// Reading from and writing to a TextIOWrapper.
#include "modules/io/buffered.h"
#include "modules/io/text.h"
#include "object/str_builder.h"

namespace imugi::io {
namespace {

Size decoded_left(TextWrapper& self) { return self.decoded ? self.decoded->size - self.decoded_used : 0; }

Result<void> prepare_to_read(Thread& t, TextWrapper& self) {
  TRY(self.require_usable(t));
  if (!self.codec.reads()) return raise_unsupported(t, "not readable");
  return self.write_out(t);
}

// Replaces the current chunk by the next. False at the end of the stream.
Result<bool> read_chunk(Thread& t, TextWrapper& self, Size wanted) {
  TRY(t.charge());
  DecoderState before;
  if (self.keeps_snapshots) before = TRY(self.codec.decoder_state(t));
  Literal method = self.has_read1 ? Literal("read1") : Literal("read");
  Ref<> input = TRY(call_persistently(t, *TRY(self.attached_buffer(t)), method, std::max(self.chunk_size, wanted)));
  if (!has_buffer(*input)) {
    return t.raise(exc::TypeError, "underlying {}() should have returned a bytes-like object, not '{}'", method.text,
                   *input->type);
  }
  Ref<Bytes> bytes = TRY(plain_bytes(t, *input));
  Ref<Str> text = TRY(self.codec.decode(t, *bytes, bytes->size == 0));
  bool has_more = bytes->size > 0 || text->size > 0;
  if (before.pending) {
    self.snapshot_input = TRY(binary_operation(t, *before.pending, *bytes, BinaryOp::Add)).cast<Bytes>();
    self.snapshot_flags = before.flags;
  }
  self.decoded_used = 0;
  self.decoded = std::move(text);
  return has_more;
}

void take_decoded(TextWrapper& self, StrBuilder& text, Size count) {
  if (count > 0) text.append(*self.decoded, self.decoded_used, self.decoded_used + count);
  self.decoded_used += count;
}

// The length of the line that starts in the chunk, if it ends within `count` characters.
Size decoded_line_length(TextWrapper& self, Size count) {
  if (count == 0) return 0;
  return self.decoded->with_characters(
      [&](const auto* data) { return first_line_length(data + self.decoded_used, count, self.codec.newline()); });
}

}  // namespace

Result<Ref<>> TextWrapper::attached_buffer(Thread& t) {
  if (buffer) return retain(buffer);
  return t.raise(exc::ValueError,
                 detached ? "underlying buffer has been detached" : "I/O operation on uninitialized object");
}

Result<void> TextWrapper::require_usable(Thread& t) {
  Ref<> stream = TRY(attached_buffer(t));
  if (type->is_class()) return require_open(t, *this);
  bool closed = TRY(is_exact_buffered(*stream) ? stream->as<Buffered>().is_closed(t) : reports_closed(t, *stream));
  return closed ? t.raise(exc::ValueError, "I/O operation on closed file.") : Result<void>();
}

Result<void> TextWrapper::write_out(Thread& t) {
  if (unwritten.empty()) return {};
  Ref<Bytes> bytes = TRY(Bytes::make(t, {unwritten.data(), static_cast<size_t>(unwritten.size())}));
  unwritten.truncate(0);
  TRY(call_persistently(t, *TRY(attached_buffer(t)), "write", bytes));
  return {};
}

Result<Size> text_write(Thread& t, TextWrapper& self, Str& given) {
  // A limit that tripped in a finaliser would otherwise go unnoticed until after the next print().
  if (t.tripped != Limit::None) return t.trip(t.tripped);
  TRY(self.require_usable(t));
  if (!self.codec.writes()) return raise_unsupported(t, "not writable");
  Ref<Str> text = TRY(translate_for_writing(t, given, self.codec.newline()));
  auto ends_a_line = [&](const auto* data) { return first_line_length(data, text->size, Newline::Any) > 0; };
  bool must_flush = self.line_buffering && text->with_characters(ends_a_line);

  Ref<Bytes> keeper;
  std::string_view bytes = TRY(self.codec.encode(t, *text, keeper));
  if (self.unwritten.size() + std::ssize(bytes) > self.chunk_size) TRY(self.write_out(t));
  if (std::ssize(bytes) >= self.chunk_size) {
    if (!keeper) keeper = TRY(Bytes::make(t, bytes));
    TRY(call_persistently(t, *TRY(self.attached_buffer(t)), "write", keeper));
  } else {
    TRY(self.unwritten.append(t, bytes.data(), std::ssize(bytes)));
    if (must_flush || self.write_through || self.unwritten.size() >= self.chunk_size) TRY(self.write_out(t));
  }
  if (must_flush) TRY(call_method(t, *TRY(self.attached_buffer(t)), "flush"));
  if (self.codec.reads()) {
    self.forget_input();
    TRY(self.codec.reset_decoder(t));
  }
  return given.size;
}

Result<Ref<Str>> text_read(Thread& t, TextWrapper& self, SizeLimit size) {
  TRY(prepare_to_read(t, self));
  StrBuilder text(t);
  if (size.value < 0) {
    Ref<> bytes = TRY(call_method(t, *TRY(self.attached_buffer(t)), "read"));
    Ref<Str> rest = TRY(self.codec.decode(t, *bytes, true));
    take_decoded(self, text, decoded_left(self));
    if (self.snapshot_input) self.forget_input();
    return Str::concat(t, *TRY(text.finish()), *rest);
  }
  do {
    take_decoded(self, text, std::min(decoded_left(self), size.value - text.size()));
  } while (text.size() < size.value && !text.failed() &&
           TRY(read_chunk(t, self, std::min<Size>(size.value - text.size(), 1 << 20))));
  return text.finish();
}

Result<Ref<Str>> text_read_line(Thread& t, TextWrapper& self, Size limit) {
  TRY(prepare_to_read(t, self));
  if (limit < 0) limit = kMaxSize;
  if (Size length = decoded_line_length(self, std::min(decoded_left(self), limit))) {
    self.decoded_used += length;
    return Str::substring(t, *self.decoded, self.decoded_used - length, self.decoded_used);
  }

  StrBuilder line(t);
  bool after_cr = false;  // With newline="\r\n", the pair may straddle two chunks.
  for (;;) {
    Size count = std::min(decoded_left(self), limit - line.size());
    Size length =
        after_cr && count > 0 && (*self.decoded)[self.decoded_used] == '\n' ? 1 : decoded_line_length(self, count);
    take_decoded(self, line, length > 0 ? length : count);
    if (length > 0 || line.size() == limit || line.failed()) break;
    if (count > 0) after_cr = self.codec.newline() == Newline::CrLf && (*self.decoded)[self.decoded_used - 1] == '\r';
    if (!TRY(read_chunk(t, self, 0))) {
      self.forget_input();
      break;
    }
  }
  return line.finish();
}

}  // namespace imugi::io
