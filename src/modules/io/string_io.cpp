// StringIO. Like a string, it stores each character in as few bytes as the widest so far needs.
#include <unistd.h>

#include "modules/io/newlines.h"
#include "object/characters.h"

namespace imugi::io {
namespace {

struct StringIo : Stream {
  uint8_t* characters = nullptr;
  Size capacity = 0;  // In characters, as are the next two.
  Size size = 0;
  Size position = 0;  // May lie beyond the end.
  uint8_t width = 1;
  bool is_ready = false;
  bool is_closed = false;  // Apart from `was_closed`, so that flush() works afterwards, as in CPython.
  Newline newline = Newline::Lf;
  NewlineFilter filter;

  ~StringIo() { free_buffer(characters); }

  template <class F>
  auto with_characters_from(Size start, F f) {
    if (width == 1) return f(characters + start);
    if (width == 2) return f(reinterpret_cast<uint16_t*>(characters) + start);
    return f(reinterpret_cast<uint32_t*>(characters) + start);
  }
  Result<Ref<Str>> substring(Thread& t, Size start, Size count) {
    if (count == 0) return retain(t.singletons.empty_str);
    return with_characters_from(start, [&](auto* data) { return Str::from_characters(t, data, count); });
  }
};

Result<void> require_ready(Thread& t, StringIo& self) {
  if (!self.is_ready) return t.raise(exc::ValueError, "I/O operation on uninitialized object");
  return {};
}

Result<void> require_live(Thread& t, StringIo& self) {
  TRY(require_ready(t, self));
  if (self.is_closed) return t.raise(exc::ValueError, "I/O operation on closed file");
  return {};
}

Result<void> make_room(Thread& t, StringIo& self, Size wanted, uint8_t width) {
  Size capacity = wanted > self.capacity ? wanted + wanted / 2 + 32 : self.capacity;
  if (width <= self.width) {
    self.characters = static_cast<uint8_t*>(TRY(t.reallocate_buffer(self.characters, capacity * self.width)));
  } else {
    auto* wider = static_cast<uint8_t*>(TRY(t.allocate_buffer(capacity * width)));
    copy_characters(wider, width, self.characters, self.width, self.size);
    free_buffer(std::exchange(self.characters, wider));
    self.width = width;
  }
  self.capacity = capacity;
  return {};
}

Result<void> store_text(Thread& t, StringIo& self, Str& text) {
  if (text.size == 0) return {};
  if (self.position > kMaxSize / 8 - text.size) return t.raise(exc::OverflowError, "new buffer size too large");
  Size end = self.position + text.size;
  if (end > self.capacity || text.width > self.width) TRY(make_room(t, self, end, text.width));
  if (self.position > self.size) {
    std::memset(self.characters + self.size * self.width, 0, (self.position - self.size) * self.width);
  }
  copy_characters(self.characters + self.position * self.width, self.width, text.storage, text.width, text.size);
  self.size = std::max(self.size, self.position = end);
  return {};
}

Result<Size> string_io_write(Thread& t, StringIo& self, Object& given) {
  TRY(require_ready(t, self));
  if (!is<Str>(given)) return t.raise(exc::TypeError, "string argument expected, got '{}'", *given.type);
  TRY(require_live(t, self));
  Str& text = given.as<Str>();
  if (self.newline == Newline::Lf) {
    TRY(store_text(t, self, text));
  } else {
    Ref<Str> translated = TRY(is_universal(self.newline) ? self.filter.filter(t, retain(text), true)
                                                         : translate_for_writing(t, text, self.newline));
    TRY(store_text(t, self, *translated));
  }
  return text.size;
}

Result<void> string_io_init(Thread& t, StringIo& self, Object& initial, Object& newline) {
  if (!t.is_none(newline) && !is<Str>(newline)) {
    return t.raise(exc::TypeError, "newline must be str or None, not {}", *newline.type);
  }
  Result<Newline> parsed = parse_newline(t, cast_if<Str>(newline));
  if (parsed.failed()) {
    t.clear_error();
    return t.raise(exc::ValueError, "illegal newline value: {}", Repr{newline});
  }
  if (!t.is_none(initial) && !is<Str>(initial)) {
    return t.raise(exc::TypeError, "initial_value must be str or None, not {}", *initial.type);
  }
  self.newline = parsed.take();
  self.filter = {.translates = self.newline == Newline::Translated};
  self.size = self.position = 0;
  self.is_ready = true;
  self.is_closed = false;
  if (!t.is_none(initial)) TRY(string_io_write(t, self, initial));
  self.position = 0;
  return {};
}

template <bool kOneLine>
Result<Ref<Str>> string_io_read(Thread& t, StringIo& self, SizeLimit limit) {
  TRY(require_live(t, self));
  Size count = std::clamp<Size>(self.size - self.position, 0, limit.or_all());
  if (kOneLine && count > 0) {
    auto measure = [&](auto* data) { return first_line_length(data, count, self.newline); };
    if (Size length = self.with_characters_from(self.position, measure)) count = length;
  }
  return self.substring(t, std::exchange(self.position, self.position + count), count);
}

Maybe string_io_next(Thread& t, StringIo& self) {
  TRY(require_live(t, self));
  Ref<> line = self.type->is_class() ? TRY(call_method(t, self, "readline")) : TRY(string_io_read<true>(t, self, {-1}));
  if (!is<Str>(*line))
    return t.raise(exc::OSError, "readline() should have returned a str object, not '{}'", *line->type);
  if (line->as<Str>().size == 0) return nullptr;
  return line;
}

Result<Ref<Str>> string_io_value(Thread& t, StringIo& self) {
  TRY(require_live(t, self));
  return self.substring(t, 0, self.size);
}

Result<Size> string_io_seek(Thread& t, StringIo& self, Size offset, int whence) {
  TRY(require_live(t, self));
  if (whence < SEEK_SET || whence > SEEK_END) {
    return t.raise(exc::ValueError, "Invalid whence ({}, should be 0, 1 or 2)", whence);
  }
  if (offset < 0 && whence == SEEK_SET) return t.raise(exc::ValueError, "Negative seek position {}", offset);
  if (offset != 0 && whence != SEEK_SET) return t.raise(exc::OSError, "Can't do nonzero cur-relative seeks");
  return self.position = whence == SEEK_SET ? offset : whence == SEEK_CUR ? self.position : self.size;
}

Result<Size> string_io_tell(Thread& t, StringIo& self) { return string_io_seek(t, self, 0, SEEK_CUR); }

Result<Size> string_io_truncate(Thread& t, StringIo& self, std::optional<SizeLimit> given) {
  TRY(require_live(t, self));
  Size size = given ? given->value : self.position;
  if (size < 0) return t.raise(exc::ValueError, "Negative size value {}", size);
  self.size = std::min(self.size, size);
  return size;
}

void string_io_close(Thread&, StringIo& self) {
  self.is_closed = true;
  self.size = self.capacity = 0;
  free_buffer(std::exchange(self.characters, nullptr));
}

template <bool kAnswer>
Result<bool> string_io_answer(Thread& t, StringIo& self) {
  TRY(require_live(t, self));
  return kAnswer;
}

Result<bool> string_io_is_closed(Thread& t, StringIo& self) {
  TRY(require_ready(t, self));
  return self.is_closed;
}

Result<Ref<>> string_io_endings(Thread& t, StringIo& self) {
  TRY(require_live(t, self));
  return self.filter.endings_seen(t);
}

Result<Ref<Tuple>> string_io_state(Thread& t, StringIo& self) {
  Ref<Str> value = TRY(string_io_value(t, self));
  Ref<> newline = TRY(system_text(t, newline_text(self.newline)));
  return tuple_of(t, value, newline, self.position, TRY(copy_attributes(t, self)));
}

Result<void> string_io_set_state(Thread& t, StringIo& self, Object& given) {
  if (self.is_closed) return t.raise(exc::ValueError, "I/O operation on closed file");
  Tuple* state = cast_if<Tuple>(given);
  if (state == nullptr || state->size < 4) {
    return t.raise(exc::TypeError, "{}.__setstate__ argument should be 4-tuple, got {}", *self.type, *given.type);
  }
  TRY(string_io_init(t, self, (*state)[0], (*state)[1]));
  self.size = 0;  // The saved text has been translated once already.
  if (is<Str>((*state)[0])) TRY(store_text(t, self, (*state)[0].as<Str>()));
  if (!is<Int>((*state)[2])) {
    return t.raise(exc::TypeError, "third item of state must be an integer, got {}", *(*state)[2].type);
  }
  Size position = TRY(to_size(t, (*state)[2]));
  if (position < 0) return t.raise(exc::ValueError, "position value cannot be negative");
  self.position = position;
  return restore_attributes(t, self, (*state)[3], "fourth");
}

constexpr Method kStringIoMethods[] = {
    method<string_io_close>("close($self, /)"),
    method<string_io_value>("getvalue($self, /)", "Return all of the contents."),
    method<string_io_read<false>>("read($self, size=-1, /)"),
    method<string_io_read<true>>("readline($self, size=-1, /)"),
    method<string_io_write>("write($self, s, /)"),
    method<string_io_seek>("seek($self, pos, whence=0, /)"),
    method<string_io_tell>("tell($self, /)"),
    method<string_io_truncate>("truncate($self, pos=None, /)"),
    method<string_io_answer<true>>("seekable($self, /)"),
    method<string_io_answer<true>>("readable($self, /)"),
    method<string_io_answer<true>>("writable($self, /)"),
    method<string_io_state>("__getstate__($self, /)"),
    method<string_io_set_state>("__setstate__($self, state, /)"),
};

constexpr Accessor kStringIoAccessors[] = {
    getter<string_io_is_closed>("closed"),
    getter<string_io_endings>("newlines"),
    getter<string_io_answer<false>>("line_buffering"),
};

void string_io_slots(Slots& s) {
  s.construct = construct_empty<StringIo>;
  s.init = initializer<string_io_init, "StringIO(initial_value='', newline='\n')">;
  s.next = slot<string_io_next>;
}

}  // namespace

constinit const TypeSpec kStringIoSpec = {
    .name = "_io.StringIO",
    .base = &kTextStreamSpec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<StringIo>(),
    .slots = string_io_slots,
    .methods = kStringIoMethods,
    .accessors = kStringIoAccessors,
    .doc = "StringIO(initial_value='', newline='\\n')\n--\n\nA text file that lives in memory.",
};

}  // namespace imugi::io
