// The Python side of TextIOWrapper: setting it up, and what it passes on to its buffer.
#include "modules/io/text.h"

#include "object/interpreter.h"
#include "object/str_builder.h"

namespace imugi::io {
namespace {

Result<void> configure_text(Thread& t, TextWrapper& self, Object& buffer, Str& encoding, Str* errors, Newline newline) {
  Ref<Str> name = encoding.equals("locale") ? TRY(locale_encoding(t)) : retain(encoding);
  bool reads = TRY(ask(t, buffer, "readable")), writes = TRY(ask(t, buffer, "writable"));
  TRY(self.codec.configure(t, {*name, errors != nullptr ? *errors : t.name("strict"), newline, reads, writes}));
  self.is_seekable = self.keeps_snapshots = TRY(ask(t, buffer, "seekable"));
  if (self.is_seekable && self.codec.has_encoder_state() && TRY(ask(t, buffer, "tell"))) {
    TRY(self.codec.reset_encoder(t, false));
  }
  return {};
}

Result<void> text_init(Thread& t, TextWrapper& self, Object& buffer, Str* encoding, Str* errors, Str* newline,
                       int line_buffering, int write_through) {
  self.buffer = nullptr;
  self.detached = false;
  self.forget_input();
  self.unwritten.truncate(0);
  const Config& config = t.interpreter.config;
  if (encoding == nullptr && config.warn_default_encoding) {
    TRY(warn(t, exc::EncodingWarning, "'encoding' argument not specified"));
  }
  if (encoding == nullptr) encoding = config.utf8_mode ? &t.name("utf-8") : &t.name("locale");
  TRY(configure_text(t, self, buffer, *encoding, errors, TRY(parse_newline(t, newline))));
  self.line_buffering = line_buffering != 0;
  self.write_through = write_through != 0;
  self.has_read1 = static_cast<bool>(TRY(find_attribute(t, buffer, "read1")));
  self.buffer = retain(buffer);
  return {};
}

Result<void> text_reconfigure(Thread& t, TextWrapper& self, Str* encoding, Str* errors, Object* newline,
                              std::optional<int64_t> line_buffering, std::optional<int64_t> write_through) {
  Ref<> buffer = TRY(self.attached_buffer(t));
  bool changes_codec = encoding != nullptr || errors != nullptr || newline != nullptr;
  if (changes_codec && self.decoded) {
    return raise_unsupported(t, "It is not possible to set the encoding or newline of stream after the first read");
  }
  if (newline != nullptr && !t.is_none(*newline) && !is<Str>(*newline)) {
    return t.raise(exc::TypeError, "reconfigure() argument 'newline' must be str or None, not {}", *newline->type);
  }
  Newline ending = newline != nullptr ? TRY(parse_newline(t, cast_if<Str>(*newline))) : self.codec.newline();
  TRY(call_method(t, self, "flush"));
  if (changes_codec) {
    Ref<Str> name = retain(encoding != nullptr ? encoding : self.codec.encoding());
    Ref<Str> handler = retain(errors != nullptr || encoding != nullptr ? errors : self.codec.errors());
    TRY(configure_text(t, self, *buffer, *name, handler.get(), ending));
  }
  self.line_buffering = line_buffering.value_or(self.line_buffering) != 0;
  self.write_through = write_through.value_or(self.write_through) != 0;
  return {};
}

template <binding::SignatureText Name>
Result<Ref<>> buffer_method(Thread& t, TextWrapper& self) {
  return call_method(t, *TRY(self.attached_buffer(t)), Literal::from_table(Name.text));
}

template <binding::SignatureText Name>
Result<Ref<>> buffer_attribute(Thread& t, TextWrapper& self) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  return get_attribute(t, *TRY(self.attached_buffer(t)), Literal::from_table(Name.text));
}

Result<Ref<>> text_flush(Thread& t, TextWrapper& self) {
  TRY(self.require_usable(t));
  self.keeps_snapshots = self.is_seekable;
  TRY(self.write_out(t));
  return buffer_method<"flush">(t, self);
}

Result<void> text_close(Thread& t, TextWrapper& self) {
  Ref<> buffer = TRY(self.attached_buffer(t));
  return TRY(reports_closed(t, *buffer)) ? Result<void>() : flush_and_close(t, self, *buffer);
}

Result<Ref<>> text_detach(Thread& t, TextWrapper& self) {
  Ref<> buffer = TRY(self.attached_buffer(t));
  TRY(call_method(t, self, "flush"));
  self.buffer = nullptr;
  self.detached = true;
  return buffer;
}

Result<Ref<>> text_truncate(Thread& t, TextWrapper& self, Object& size) {
  Ref<> buffer = TRY(self.attached_buffer(t));
  TRY(call_method(t, self, "flush"));
  return call_method(t, *buffer, "truncate", size);
}

Maybe text_next(Thread& t, TextWrapper& self) {
  self.keeps_snapshots = false;
  Ref<> line = self.type->is_class() ? TRY(call_method(t, self, "readline")) : TRY(text_read_line(t, self, -1));
  if (!is<Str>(*line))
    return t.raise(exc::OSError, "readline() should have returned a str object, not '{}'", *line->type);
  if (line->as<Str>().size > 0) return line;
  self.snapshot_input = nullptr;
  self.keeps_snapshots = self.is_seekable;
  return nullptr;
}

Result<Ref<Str>> text_repr(Thread& t, TextWrapper& self) {
  if (!self.detached) TRY(self.attached_buffer(t));
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return t.raise(exc::RuntimeError, "reentrant call inside {}.__repr__", *self.type);
  StrBuilder text(t);
  text.append_ascii("<_io.TextIOWrapper");
  for (Literal name : {Literal("name"), Literal("mode"), Literal("encoding")}) {
    Ref<> value = find_attribute(t, self, name).or_null();
    if (t.has_error() && !t.catch_error(exc::ValueError)) return Failure{};  // ValueError says it is detached.
    if (value) text.append(*TRY(Str::format(t, " {}={}", name.text, Repr{*value})));
  }
  text.append('>');
  return text.finish();
}

Str* text_encoding(Thread&, TextWrapper& self) { return self.codec.encoding(); }
Str* text_errors(Thread&, TextWrapper& self) { return self.codec.errors(); }
Result<Ref<>> text_endings(Thread& t, TextWrapper& self) { return self.codec.endings_seen(t); }
Size text_chunk_size(Thread&, TextWrapper& self) { return self.chunk_size; }

Result<void> set_text_chunk_size(Thread& t, TextWrapper& self, Object* value) {
  if (value == nullptr) return t.raise(exc::AttributeError, "cannot delete attribute");
  Size size = TRY(to_size(t, *value, exc::ValueError));
  if (size <= 0) return t.raise(exc::ValueError, "a strictly positive integer is required");
  self.chunk_size = size;
  return {};
}

constexpr Method kTextMethods[] = {
    method<text_detach>("detach($self, /)"),
    method<text_reconfigure>(
        "reconfigure($self, /, *, encoding=None, errors=None, newline=?, line_buffering=None, write_through=None)"),
    method<text_write>("write($self, text, /)"),
    method<text_read>("read($self, size=-1, /)"),
    method<text_read_line>("readline($self, size=-1, /)"),
    method<text_flush>("flush($self, /)"),
    method<text_close>("close($self, /)"),
    method<buffer_method<"fileno">>("fileno($self, /)"),
    method<buffer_method<"seekable">>("seekable($self, /)"),
    method<buffer_method<"readable">>("readable($self, /)"),
    method<buffer_method<"writable">>("writable($self, /)"),
    method<buffer_method<"isatty">>("isatty($self, /)"),
    method<text_seek>("seek($self, cookie, whence=0, /)"),
    method<text_tell>("tell($self, /)"),
    method<text_truncate>("truncate($self, pos=None, /)"),
};

constexpr Accessor kTextAccessors[] = {
    member<&TextWrapper::buffer>("buffer"),
    member<&TextWrapper::line_buffering>("line_buffering"),
    member<&TextWrapper::write_through>("write_through"),
    getter<text_encoding>("encoding"),
    getter<text_errors>("errors"),
    getter<text_endings>("newlines"),
    getter<buffer_attribute<"name">>("name"),
    getter<buffer_attribute<"closed">>("closed"),
    property<text_chunk_size, set_text_chunk_size>("_CHUNK_SIZE"),
    kFinalizingAccessor,
};

void text_slots(Slots& s) {
  s.construct = construct_empty<TextWrapper>;
  s.init = initializer<text_init,
                       "TextIOWrapper(buffer, encoding=None, errors=None, newline=None, line_buffering=False, "
                       "write_through=False)">;
  s.repr = slot<text_repr>;
  s.next = slot<text_next>;
}

}  // namespace

constinit const TypeSpec TextWrapper::spec = {
    .name = "_io.TextIOWrapper",
    .base = &kTextStreamSpec,
    .flags = type_flag::kBaseType,
    .layout = layout_of<TextWrapper>(),
    .slots = text_slots,
    .methods = kTextMethods,
    .accessors = kTextAccessors,
    .doc = "Reads and writes characters through a buffered stream of bytes, translating line endings.",
};

}  // namespace imugi::io
