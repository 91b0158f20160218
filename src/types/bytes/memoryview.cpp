// The type memoryview: making, casting, describing and releasing views.

#include "types/bytes/memoryview.h"

#include "types/bytes/bytes.h"
#include "types/bytes/items.h"
#include "types/sequence.h"

namespace imugi {
namespace {

uint8_t* copy_axis(uint8_t* out, const uint8_t* data, const Buffer& buffer, int axis) {
  if (axis == buffer.dimensions) return std::copy_n(data, buffer.item_size, out);
  for (Size i = 0; i < buffer.shape[axis]; ++i) out = copy_axis(out, data + i * buffer.strides[axis], buffer, axis + 1);
  return out;
}

Result<Ref<MemoryView>> allocate_view(Thread& t, BufferLoan& loan, const Buffer& layout, int dimensions) {
  Ref<MemoryView> view = TRY(allocate<MemoryView>(t, t.type(MemoryView::spec), 2 * sizeof(Size) * dimensions));
  view->loan = retain(loan);
  view->data = layout.data;
  view->format = layout.format;
  view->item_size = layout.item_size;
  view->readonly = layout.readonly;
  view->dimensions = dimensions;
  return view;
}

void set_contiguous_strides(MemoryView& view) {
  Size stride = view.item_size;
  for (int axis = view.dimensions; axis-- > 0; stride *= view.shape()[axis]) view.strides()[axis] = stride;
}

// Fortran order is the C order of the view with its axes reversed.
Result<Ref<MemoryView>> transposed(Thread& t, MemoryView& self) {
  Ref<MemoryView> view = TRY(self.derive(t, self.dimensions));
  std::reverse(view->shape(), view->shape() + view->dimensions);
  std::reverse(view->strides(), view->strides() + view->dimensions);
  return view;
}

Result<Ref<MemoryView>> make_memoryview(Thread& t, Type&, Object& source) { return MemoryView::make(t, source); }

Result<void> memoryview_release(Thread& t, MemoryView& self) {
  if (self.exports > 0)
    return t.raise(exc::BufferError, "memoryview has {} exported buffer{}", self.exports, self.exports == 1 ? "" : "s");
  self.loan = nullptr;
  return {};
}

Result<void> memoryview_exit(Thread& t, MemoryView& self, Rest) { return memoryview_release(t, self); }

Result<void> memoryview_lend(Thread& t, MemoryView& self, Buffer& view, bool writable) {
  TRY(self.check_live(t));
  if (writable && self.readonly) return t.raise(exc::BufferError, "memoryview: underlying buffer is not writable");
  view = self.describe();
  ++self.exports;
  return {};
}

Result<bool> is_c_contiguous(Thread&, MemoryView& self) { return self.describe().is_contiguous(); }
Result<bool> is_fortran_contiguous(Thread& t, MemoryView& self) {
  return TRY(transposed(t, self))->describe().is_contiguous();
}
Result<bool> is_either_contiguous(Thread& t, MemoryView& self) {
  return TRY(is_c_contiguous(t, self)) || TRY(is_fortran_contiguous(t, self));
}

Result<Ref<Bytes>> memoryview_to_bytes(Thread& t, MemoryView& self, std::optional<std::string_view> order) {
  TRY(self.check_live(t));
  if (order && order != "C" && order != "F" && order != "A")
    return t.raise(exc::ValueError, "order must be 'C', 'F' or 'A'");
  if (order == "F" || (order == "A" && TRY(is_fortran_contiguous(t, self))))
    return bytes_of_object(t, *TRY(transposed(t, self)));
  return bytes_of_object(t, self);
}

Result<Ref<Str>> memoryview_hex(Thread& t, MemoryView& self, Object* separator, int group_size) {
  return bytes_to_hex(t, TRY(memoryview_to_bytes(t, self, {}))->view(), separator, group_size);
}

Result<Ref<MemoryView>> memoryview_to_readonly(Thread& t, MemoryView& self) {
  Ref<MemoryView> view = TRY(self.derive(t, self.dimensions));
  view->readonly = true;
  return view;
}

bool is_byte_format(const char* format) {
  char code = native_format_code(format);
  return code == 'B' || code == 'b' || code == 'c';
}

constexpr char kNativeFormats[][3] = {"@b", "@B", "@h", "@H", "@i", "@I", "@l", "@L", "@q",
                                      "@Q", "@n", "@N", "@P", "@f", "@d", "@?", "@c"};

// A lasting copy of a native format; null for any other.
const char* constant_format(std::string_view format) {
  for (const char* known : kNativeFormats) {
    if (format == known || format == known + 1) return known + (format.size() == 1);
  }
  return nullptr;
}

Result<void> set_cast_shape(Thread& t, MemoryView& view, std::span<Object* const> extents, Size byte_count) {
  Size total = view.item_size;
  for (size_t axis = 0; axis < extents.size(); ++axis) {
    if (!is<Int>(*extents[axis]))
      return t.raise(exc::TypeError, "memoryview.cast(): elements of shape must be integers");
    Size extent = view.shape()[axis] = TRY(to_int64(t, *extents[axis]));
    if (extent <= 0) return t.raise(exc::ValueError, "memoryview.cast(): elements of shape must be integers > 0");
    if (__builtin_mul_overflow(total, extent, &total))
      return t.raise(exc::ValueError, "memoryview.cast(): product(shape) > SSIZE_MAX");
  }
  if (total != byte_count) return t.raise(exc::TypeError, "memoryview: product(shape) * itemsize != buffer size");
  return {};
}

Result<Ref<MemoryView>> memoryview_cast(Thread& t, MemoryView& self, Str& format_text, Object* shape) {
  TRY(self.check_live(t));
  if (!self.describe().is_contiguous())
    return t.raise(exc::TypeError, "memoryview: casts are restricted to C-contiguous views");
  Size byte_count = self.byte_count();
  if ((shape != nullptr || self.dimensions != 1) && byte_count == 0) {
    return t.raise(exc::TypeError, "memoryview: cannot cast view with zeros in shape or strides");
  }
  std::span<Object* const> extents;
  if (shape != nullptr) {
    if (!is<List>(*shape) && !is<Tuple>(*shape)) return t.raise(exc::TypeError, "shape must be a list or a tuple");
    extents = is<List>(*shape) ? shape->as<List>().span() : shape->as<Tuple>().span();
    if (extents.size() > MemoryView::kMostDimensions)
      return t.raise(exc::ValueError, "memoryview: number of dimensions must not exceed 64");
    if (self.dimensions != 1 && extents.size() != 1)
      return t.raise(exc::TypeError, "memoryview: cast must be 1D -> ND or ND -> 1D");
  }
  const char* format = constant_format(TRY(format_text.utf8(t)));
  if (format == nullptr) {
    return t.raise(
        exc::ValueError,
        "memoryview: destination format must be a native single character format prefixed with an optional '@'");
  }
  if (!is_byte_format(self.format) && !is_byte_format(format)) {
    return t.raise(exc::TypeError, "memoryview: cannot cast between two non-byte formats");
  }
  Ref<MemoryView> view = TRY(self.derive(t, shape != nullptr ? static_cast<int>(extents.size()) : 1));
  view->format = format;
  view->item_size = ItemType::of(native_format_code(format)).size;
  if (byte_count % view->item_size != 0)
    return t.raise(exc::TypeError, "memoryview: length is not a multiple of itemsize");
  if (shape != nullptr) {
    TRY(set_cast_shape(t, *view, extents, byte_count));
  } else {
    view->shape()[0] = byte_count / view->item_size;
  }
  set_contiguous_strides(*view);
  return view;
}

Result<Hash> memoryview_hash(Thread& t, MemoryView& self) {
  if (self.cached_hash != -1) return self.cached_hash;
  TRY(self.check_live(t));
  if (!self.readonly) return t.raise(exc::ValueError, "cannot hash writable memoryview object");
  if (!is_byte_format(self.format))
    return t.raise(exc::ValueError, "memoryview: hashing is restricted to formats 'B', 'b' or 'c'");
  TRY(hash(t, *retain(self.loan->buffer.owner)));
  return self.cached_hash = TRY(memoryview_to_bytes(t, self, {}))->hash();
}

Result<Ref<Str>> memoryview_repr(Thread& t, MemoryView& self) {
  return Str::format(t, "<{}memory at {}>", self.loan ? "" : "released ", static_cast<const void*>(&self));
}

Result<Size> memoryview_length(Thread& t, MemoryView& self) {
  TRY(self.check_live(t));
  return self.dimensions == 0 ? 1 : self.shape()[0];
}

struct MemoryIterator : Object {
  static const TypeSpec spec;
  Size index = 0;
  Field<MemoryView> view;
  void edges(auto& visit) { visit(view); }
};

Maybe next_memory_item(Thread& t, MemoryIterator& self) {
  if (self.view && self.index < self.view->shape()[0]) return memoryview_item(t, *self.view, self.index++);
  self.view = nullptr;
  return nullptr;
}

constinit const TypeSpec MemoryIterator::spec = {
    .name = "memory_iterator", .layout = layout_of<MemoryIterator>(), .slots = iterator_slots<next_memory_item>};

Result<Ref<>> memoryview_iterate(Thread& t, MemoryView& self) {
  TRY(self.check_live(t));
  if (self.dimensions == 0) return t.raise(exc::TypeError, "invalid indexing of 0-dim memory");
  if (self.dimensions > 1) return t.raise(exc::NotImplementedError, "multi-dimensional sub-views are not implemented");
  Ref<MemoryIterator> iterator = TRY(allocate<MemoryIterator>(t));
  iterator->view = retain(self);
  return iterator;
}

// Every attribute of a released view is an error.
template <auto kRead>
Result<Ref<>> while_live(Thread& t, MemoryView& self) {
  TRY(self.check_live(t));
  return to_object(t, kRead(t, self));
}

template <Size* (MemoryView::*kArray)()>
Result<Ref<Tuple>> per_axis(Thread& t, MemoryView& self) {
  Ref<Tuple> tuple = TRY(Tuple::make(t, self.dimensions));
  for (int axis = 0; axis < self.dimensions; ++axis) tuple->init(axis, TRY(Int::make(t, (self.*kArray)()[axis])));
  return tuple;
}

template <auto kMember>
auto view_member(Thread&, MemoryView& self) {
  return self.*kMember;
}

Object* view_owner(Thread&, MemoryView& self) { return self.loan->buffer.owner.get(); }
Size view_byte_count(Thread&, MemoryView& self) { return self.byte_count(); }
Tuple* view_suboffsets(Thread& t, MemoryView&) { return t.singletons.empty_tuple; }

constexpr Method kMemoryViewMethods[] = {
    method<memoryview_release>("release($self, /)", "Let go of the memory; the view cannot be used afterwards."),
    method<memoryview_to_bytes>("tobytes($self, /, order='C')", "Copy the memory into a bytes object."),
    method<memoryview_hex>("hex($self, /, sep=?, bytes_per_sep=1)", "Write two hexadecimal digits for each byte."),
    method<memoryview_to_list>("tolist($self, /)", "Copy the items into a list, nested by dimension."),
    method<memoryview_cast>("cast($self, /, format, shape=?)", "View the same memory with another format or shape."),
    method<memoryview_to_readonly>("toreadonly($self, /)", "View the same memory without the right to write."),
    method<while_live<return_self>>("__enter__($self, /)"),
    method<memoryview_exit>("__exit__($self, /, *exc_info)"),
};

constexpr Accessor kMemoryViewAccessors[] = {
    getter<while_live<view_owner>>("obj"),
    getter<while_live<view_byte_count>>("nbytes"),
    getter<while_live<view_member<&MemoryView::readonly>>>("readonly"),
    getter<while_live<view_member<&MemoryView::item_size>>>("itemsize"),
    getter<while_live<view_member<&MemoryView::format>>>("format"),
    getter<while_live<view_member<&MemoryView::dimensions>>>("ndim"),
    getter<while_live<per_axis<&MemoryView::shape>>>("shape"),
    getter<while_live<per_axis<&MemoryView::strides>>>("strides"),
    getter<while_live<view_suboffsets>>("suboffsets"),
    getter<while_live<is_c_contiguous>>("c_contiguous"),
    getter<while_live<is_fortran_contiguous>>("f_contiguous"),
    getter<while_live<is_either_contiguous>>("contiguous"),
};

}  // namespace

void copy_buffer_items(uint8_t* out, const Buffer& buffer) {
  buffer.is_contiguous() ? std::copy_n(buffer.data, buffer.size, out) : copy_axis(out, buffer.data, buffer, 0);
}

Size MemoryView::byte_count() {
  Size count = item_size;
  for (int axis = 0; axis < dimensions; ++axis) count *= shape()[axis];
  return count;
}

Buffer MemoryView::describe() {
  Buffer buffer;
  buffer.data = data;
  buffer.size = byte_count();
  buffer.item_size = item_size;
  buffer.format = format;
  buffer.shape = shape();
  buffer.strides = strides();
  buffer.dimensions = dimensions;
  buffer.readonly = readonly;
  return buffer;
}

Result<void> MemoryView::check_live(Thread& t) {
  if (!loan) return t.raise(exc::ValueError, "operation forbidden on released memoryview object");
  return {};
}

Result<Ref<MemoryView>> MemoryView::derive(Thread& t, int new_dimensions) {
  TRY(check_live(t));
  Ref<MemoryView> view = TRY(allocate_view(t, *loan, describe(), new_dimensions));
  if (new_dimensions == dimensions) std::copy_n(shape(), 2 * dimensions, view->shape());
  return view;
}

Result<Ref<MemoryView>> MemoryView::make(Thread& t, Object& source) {
  if (MemoryView* view = cast_if<MemoryView>(source)) return view->derive(t, view->dimensions);
  if (!has_buffer(source))
    return t.raise(exc::TypeError, "memoryview: a bytes-like object is required, not '{}'", *source.type);
  Ref<BufferLoan> loan = TRY(allocate<BufferLoan>(t));
  const Buffer& buffer = loan->buffer = TRY(get_strided_buffer(t, source));
  Ref<MemoryView> view = TRY(allocate_view(t, *loan, buffer, buffer.dimensions));
  for (int axis = 0; axis < buffer.dimensions; ++axis) {
    view->shape()[axis] = buffer.shape != nullptr ? buffer.shape[axis] : buffer.size / buffer.item_size;
  }
  set_contiguous_strides(*view);
  if (buffer.strides != nullptr) std::copy_n(buffer.strides, buffer.dimensions, view->strides());
  return view;
}

constinit const TypeSpec BufferLoan::spec = {.name = "managedbuffer", .layout = layout_of<BufferLoan>()};

constinit const TypeSpec MemoryView::spec = {
    .name = "memoryview",
    .flags = type_flag::kSequence,
    .layout = layout_of<MemoryView>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_memoryview, "memoryview(object)">;
          s.repr = slot<memoryview_repr>;
          s.hash = slot<memoryview_hash>;
          s.compare = slot<memoryview_compare>;
          s.iter = slot<memoryview_iterate>;
          s.length = slot<memoryview_length>;
          s.get_item = slot<memoryview_subscript>;
          s.set_item = slot<memoryview_assign>;
          s.get_buffer = slot<memoryview_lend>;
          s.release_buffer = [](Object& self) { --self.as<MemoryView>().exports; };
        },
    .methods = kMemoryViewMethods,
    .accessors = kMemoryViewAccessors,
    .doc = "memoryview(object)\n--\n\nA window on another object's memory, which copies nothing.",
};

}  // namespace imugi
