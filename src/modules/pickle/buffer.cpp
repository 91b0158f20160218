// PickleBuffer: memory that protocol 5 may pass out of band.
#include "modules/pickle/format.h"
#include "types/bytes/memoryview.h"

namespace imugi::pickle {
namespace {

Result<Ref<PickleBuffer>> make_pickle_buffer(Thread& t, Type& type, Object& source) {
  Ref<PickleBuffer> self = TRY(allocate<PickleBuffer>(t, type));
  self->buffer = TRY(get_strided_buffer(t, source));
  return self;
}

// The loan is the owner's own, so that it outlives release().
Result<void> lend_pickle_buffer(Thread& t, PickleBuffer& self, Buffer& view, bool writable) {
  TRY(self.borrow(t));
  view = TRY(get_strided_buffer(t, *retain(self.buffer.owner), writable));
  return {};
}

Result<Ref<MemoryView>> raw_view(Thread& t, PickleBuffer& self) {
  Buffer buffer = TRY(self.borrow(t));
  if (!is_one_block(buffer)) return t.raise(exc::BufferError, "cannot extract raw buffer from non-contiguous buffer");
  Ref<MemoryView> view = TRY(TRY(MemoryView::make(t, *buffer.owner))->derive(t, 1));
  view->format = "B";
  view->item_size = 1;
  view->shape()[0] = buffer.size;
  view->strides()[0] = 1;
  return view;
}

void release_pickle_buffer(Thread&, PickleBuffer& self) { self.buffer.release(); }

constexpr Method kPickleBufferMethods[] = {
    method<raw_view>("raw($self, /)", "A flat memoryview of the bytes, which must be contiguous."),
    method<release_pickle_buffer>("release($self, /)", "Give the memory back to its owner."),
};

}  // namespace

Result<Buffer> PickleBuffer::borrow(Thread& t) {
  if (!buffer.owner) return t.raise(exc::ValueError, "operation forbidden on released PickleBuffer object");
  return get_strided_buffer(t, *retain(buffer.owner));
}

bool is_one_block(const Buffer& buffer) {
  if (buffer.is_contiguous()) return true;
  Size expected = buffer.item_size;
  for (int i = 0; i < buffer.dimensions; expected *= buffer.shape[i++]) {
    if (buffer.shape[i] > 1 && buffer.strides[i] != expected) return false;
  }
  return true;
}

constinit const TypeSpec PickleBuffer::spec = {
    .name = "pickle.PickleBuffer",
    .layout = layout_of<PickleBuffer>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_pickle_buffer, "PickleBuffer(buffer, /)">;
          s.get_buffer = slot<lend_pickle_buffer>;
        },
    .methods = kPickleBufferMethods,
    .doc = "A buffer that a pickler may hand over without copying it.",
};

}  // namespace imugi::pickle
