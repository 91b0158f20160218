// _struct: Struct objects, and functions that keep recent ones by their format.

#include "modules/struct/layout.h"
#include "types/codecs/codecs.h"
#include "types/sequence.h"

namespace imugi {
namespace {

struct StructState {
  Ref<Type> error;
  Ref<Dict> recent;
};

// Apart from its Struct, which may be initialised again while a conversion is running.
struct CompiledFormat : Object {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  RecordLayout layout;
  Field<Bytes> text;
  void edges(auto& visit) { visit(text); }
};
constinit const TypeSpec CompiledFormat::spec = {.name = "_struct.format", .layout = layout_of<CompiledFormat>()};

struct Struct : Object {
  static const TypeSpec spec;
  Field<CompiledFormat> format;
  WeakList weak_references;
  void edges(auto& visit) { visit(format); }
};

Result<Ref<CompiledFormat>> compile_format(Thread& t, Object& text) {
  if (!is<Str>(text) && !is<Bytes>(text)) {
    return t.raise(exc::TypeError, "Struct() argument 1 must be a str or bytes object, not {}",
                   *text.type->name_object);
  }
  Ref<CompiledFormat> format = TRY(allocate<CompiledFormat>(t));
  format->text = is<Str>(text) ? TRY(encode(t, text.as<Str>(), "ascii")) : retain(text.as<Bytes>());
  format->layout = TRY(RecordLayout::compile(t, format->text->view()));
  return format;
}

Result<Ref<CompiledFormat>> recent_format(Thread& t, Object& text) {
  constexpr Size kMostRecent = 100;
  Dict& recent = *t.state<StructState>().recent;
  if (Object* known = TRY(recent.get(t, text))) return retain(known->as<CompiledFormat>());
  Ref<CompiledFormat> format = TRY(compile_format(t, text));
  if (recent.size >= kMostRecent) recent.clear();
  TRY(recent.set(t, text, retain(format)));
  return format;
}

Result<Ref<Bytes>> pack_record(Thread& t, CompiledFormat& format, Rest values) {
  const RecordLayout& layout = format.layout;
  if (values.count() != layout.value_count()) {
    return t.raise(struct_error(t), "pack expected {} items for packing (got {})", layout.value_count(),
                   values.count());
  }
  Ref<Bytes> record = TRY(Bytes::uninitialized(t, layout.size()));
  TRY(layout.pack(t, record->data, values.data()));
  return record;
}

// Where a record of `size` bytes starts in a buffer; a negative offset counts from its end.
Result<uint8_t*> locate_record(Thread& t, const Buffer& buffer, Size offset, Size size, bool packing) {
  if (offset < 0 && offset + size > 0) {
    return t.raise(struct_error(t), "{} {} bytes at offset {}",
                   packing ? "no space to pack" : "not enough data to unpack", size, offset);
  }
  if (offset < -buffer.size)
    return t.raise(struct_error(t), "offset {} out of range for {}-byte buffer", offset, buffer.size);
  if (offset < 0) offset += buffer.size;
  if (buffer.size - offset >= size) return buffer.data + offset;
  return t.raise(struct_error(t),
                 "{} requires a buffer of at least {} bytes for {} {} bytes at offset {} (actual buffer size is {})",
                 packing ? "pack_into" : "unpack_from", static_cast<size_t>(size) + offset,
                 packing ? "packing" : "unpacking", size, offset, buffer.size);
}

Result<void> pack_record_into(Thread& t, CompiledFormat& format, Rest arguments) {
  const RecordLayout& layout = format.layout;
  if (arguments.count() < 2)
    return t.raise(struct_error(t), "pack_into expected {} argument", arguments.empty() ? "buffer" : "offset");
  if (arguments.count() - 2 != layout.value_count()) {
    return t.raise(struct_error(t), "pack_into expected {} items for packing (got {})", layout.value_count(),
                   arguments.count() - 2);
  }
  Result<Buffer> lent = get_buffer(t, *arguments[0], true);
  if (lent.failed())
    return t.raise(exc::TypeError, "argument must be read-write bytes-like object, not {}", *arguments[0]->type);
  Buffer buffer = lent.take();
  Size offset = TRY(to_size(t, *arguments[1], exc::IndexError));
  return layout.pack(t, TRY(locate_record(t, buffer, offset, layout.size(), true)), arguments.data() + 2);
}

Result<Ref<Tuple>> unpack_record(Thread& t, CompiledFormat& format, const Buffer& buffer) {
  if (buffer.size != format.layout.size())
    return t.raise(struct_error(t), "unpack requires a buffer of {} bytes", format.layout.size());
  return format.layout.unpack(t, buffer.data);
}

Result<Ref<Tuple>> unpack_record_from(Thread& t, CompiledFormat& format, const Buffer& buffer, Size offset) {
  return format.layout.unpack(t, TRY(locate_record(t, buffer, offset, format.layout.size(), false)));
}

struct RecordIterator : Object {
  static const TypeSpec spec;
  Field<CompiledFormat> format;
  Buffer buffer;  // Released at the end.
  Size offset = 0;

  void traverse(Visitor& visit) { visit(buffer.owner); }
  void clear() { buffer.release(); }
  void release() { format = nullptr; }
};

Size records_left(Thread&, RecordIterator& self) {
  return self.buffer.owner ? (self.buffer.size - self.offset) / self.format->layout.size() : 0;
}

Maybe next_record(Thread& t, RecordIterator& self) {
  const RecordLayout& layout = self.format->layout;
  if (records_left(t, self) > 0)
    return layout.unpack(t, self.buffer.data + std::exchange(self.offset, self.offset + layout.size()));
  self.buffer.release();
  return nullptr;
}

constexpr Method kRecordIteratorMethods[] = {method<records_left>("__length_hint__($self, /)")};
constinit const TypeSpec RecordIterator::spec = {.name = "_struct.unpack_iterator",
                                                 .layout = layout_of<RecordIterator>(),
                                                 .slots = iterator_slots<next_record>,
                                                 .methods = kRecordIteratorMethods};

Result<Ref<RecordIterator>> iterate_records(Thread& t, CompiledFormat& format, Object& source) {
  Size size = format.layout.size();
  if (size == 0) return t.raise(struct_error(t), "cannot iteratively unpack with a struct of length 0");
  Ref<RecordIterator> iterator = TRY(allocate<RecordIterator>(t));
  iterator->format = retain(format);
  iterator->buffer = TRY(get_buffer(t, source));
  if (iterator->buffer.size % size != 0)
    return t.raise(struct_error(t), "iterative unpacking requires a buffer of a multiple of {} bytes", size);
  return iterator;
}

Result<Size> record_size(Thread&, CompiledFormat& format) { return format.layout.size(); }
Result<Ref<Str>> format_text(Thread& t, CompiledFormat& format) { return Str::make(t, format.text->view()); }

// Each operation above, as a method of Struct and as a function whose first argument is the format.
template <auto kOperation>
struct Exposed;
template <class R, class... P, R (*kOperation)(Thread&, CompiledFormat&, P...)>
struct Exposed<kOperation> {
  static R as_method(Thread& t, Struct& self, P... arguments) {
    if (!self.format) return t.raise(exc::RuntimeError, "Struct object is not initialized");
    return kOperation(t, *retain(self.format), arguments...);
  }
  static R as_function(Thread& t, Object& format, P... arguments) {
    return kOperation(t, *TRY(recent_format(t, format)), arguments...);
  }
};

Result<void> initialize_struct(Thread& t, Struct& self, Object& format) {
  self.format = TRY(compile_format(t, format));
  return {};
}

void forget_recent_formats(Thread& t) { t.state<StructState>().recent->clear(); }

constexpr Method kStructMethods[] = {
    method<Exposed<pack_record>::as_method>("pack($self, /, *values)"),
    method<Exposed<pack_record_into>::as_method>("pack_into($self, /, *arguments)"),
    method<Exposed<unpack_record>::as_method>("unpack($self, buffer, /)"),
    method<Exposed<unpack_record_from>::as_method>("unpack_from($self, /, buffer, offset=0)"),
    method<Exposed<iterate_records>::as_method>("iter_unpack($self, buffer, /)"),
};
constexpr Accessor kStructAccessors[] = {getter<Exposed<format_text>::as_method>("format"),
                                         getter<Exposed<record_size>::as_method>("size")};

constinit const TypeSpec Struct::spec = {
    .name = "_struct.Struct",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Struct>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Struct>;
          s.init = initializer<initialize_struct, "Struct(format)">;
        },
    .methods = kStructMethods,
    .accessors = kStructAccessors,
};

constexpr Method kStructFunctions[] = {
    function<Exposed<pack_record>::as_function>("pack($module, format, /, *values)"),
    function<Exposed<pack_record_into>::as_function>("pack_into($module, format, /, *arguments)"),
    function<Exposed<unpack_record>::as_function>("unpack($module, format, buffer, /)"),
    function<Exposed<unpack_record_from>::as_function>("unpack_from($module, format, /, buffer, offset=0)"),
    function<Exposed<iterate_records>::as_function>("iter_unpack($module, format, buffer, /)"),
    function<Exposed<record_size>::as_function>("calcsize($module, format, /)"),
    function<forget_recent_formats>("_clearcache($module, /)"),
};

Result<void> set_up_struct(Thread& t, Module& module) {
  auto& state = t.state<StructState>();
  if (!state.recent) {
    state.recent = TRY(Dict::make(t));
    Collector::untrack(*state.recent);  // So that nothing else can be put in it through `gc`.
  }
  if (!state.error) state.error = TRY(make_class(t, "struct.error", t.type(exc::Exception)));
  TRY(module.add(t, "error", state.error));
  return module.add_types(t, {&Struct::spec});
}

}  // namespace

Type& struct_error(Thread& t) { return *t.state<StructState>().error; }

extern constinit const ModuleSpec kStructModule = {"_struct", kStructFunctions, set_up_struct,
                                                   "Converts between Python values and C structs held as bytes."};

}  // namespace imugi
