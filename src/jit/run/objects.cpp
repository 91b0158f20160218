#include "jit/run/objects.h"

#include <algorithm>
#include <bit>

#include "interp/frames.h"
#include "jit/engine.h"
#include "object/instance.h"
#include "object/iterators.h"
#include "object/number.h"
#include "object/protocols.h"
#include "types/iterators.h"

namespace imugi::jit {

namespace {

// `attempt` gives a pointer, which is null on failure.
template <class Attempt>
auto surely(Thread& t, Attempt attempt) {
  Heap& heap = t.heap;
  size_t earlier = heap.bytes_in_use();
  auto* made = [&] {
    Heap::Unlimited unlimited(heap);
    return attempt();
  }();
  if (made == nullptr) abort_for_lack_of_memory();
  if (!heap.has_reserve() && !t.has_error() && !heap.take_reserve()) [[unlikely]] {
    t.injected_exception = retain(t.type(exc::MemoryError));
    t.request_poll();
  }
  // An empty reservation makes the checks that were skipped: it returns freed memory to the system, asks for a
  // collection, or trips the limit.
  if (heap.bytes_in_use() > earlier) Heap::Reservation().grow(heap, 0);
  return made;
}

template <class Maker>
auto* make_surely(Thread& t, Maker make) {
  return surely(t, [&] { return make().or_null().release(); });
}

template <class T = Object>
Ref<T> owned(uintptr_t field) {
  return adopt(reinterpret_cast<T*>(field));
}

Tuple* make_tuple(Thread& t, const uintptr_t* items, size_t count) {
  Tuple* tuple = make_surely(t, [&] { return Tuple::make(t, static_cast<Size>(count)); });
  std::memcpy(tuple->items, items, count * sizeof(*items));
  return tuple;
}

Object* make_instance(Thread& t, Type& type, const uintptr_t* fields, size_t count) {
  Object* instance = surely(t, [&] { return allocate_instance(t, type, 0).take(); });
  decref(&type);
  uint64_t order = fields[1];
  std::span<const uintptr_t> fixed(fields + 2, (type.basic_size - sizeof(Object)) / sizeof(void*));
  std::memcpy(static_cast<void*>(instance + 1), fixed.data(), fixed.size_bytes());
  std::span<const uintptr_t> values(fields + 2 + fixed.size(), fields + count);
  for (uintptr_t value : values) {
    if (value == 0) continue;
    InlineAttributes::of(*instance).add(order % 16, reinterpret_cast<Object*>(values[order % 16]));
    order /= 16;
  }
  return instance;
}

Object* make_function(Thread& t, const uintptr_t* fields) {
  Ref<Code> code = owned<Code>(fields[0]);
  Ref<Dict> globals = owned<Dict>(fields[1]);
  Ref<> builtins = owned(fields[2]);
  Function* function = make_surely(t, [&] { return Function::make(t, *code, *globals, *builtins); });
  function->defaults = owned<Tuple>(fields[3]);
  function->closure = owned<Tuple>(fields[4]);
  function->annotations = owned(fields[5]);
  return function;
}

Object* make_range(Thread& t, const uintptr_t* fields) {
  Ref<> bounds[] = {owned(fields[0]), owned(fields[1]), owned(fields[2])};
  Args args{reinterpret_cast<Object* const*>(fields), std::ssize(bounds)};
  return make_surely(t, [&] { return t.types.range->slots.construct(t, *t.types.range, args); });
}

Object* make_range_iterator(Thread& t, const uintptr_t* fields) {
  auto* iterator = make_surely(t, [&] { return allocate_leaf<RangeIterator>(t, *t.types.range_iterator); });
  iterator->next = static_cast<int64_t>(fields[0]);
  iterator->step = static_cast<int64_t>(fields[1]);
  auto distance = static_cast<int64_t>(fields[2] - fields[0]);
  iterator->remaining =
      std::max<int64_t>((distance + iterator->step + (iterator->step < 0 ? 1 : -1)) / iterator->step, 0);
  return iterator;
}

// Every iterator over an indexed sequence has this layout.
Object* make_sequence_iterator(Thread& t, Type& type, const uintptr_t* fields) {
  Object* iterator = make_surely(t, [&] { return SequenceIterator::make(t, type, *t.singletons.none); });
  iterator->as<SequenceIterator>().sequence = owned(fields[1]);
  iterator->as<SequenceIterator>().index = static_cast<Size>(fields[0]);
  return iterator;
}

Object* make_enumerate(Thread& t, Type& type, const uintptr_t* fields) {
  Enumerate* enumerate = make_surely(t, [&] { return allocate<Enumerate>(t, type); });
  enumerate->count = static_cast<int64_t>(fields[0]);
  enumerate->iterator = owned(fields[1]);
  if (fields[2] != 0) {
    uintptr_t pair[] = {reinterpret_cast<uintptr_t>(box_int(t, enumerate->count - 1)), fields[2]};
    enumerate->last = adopt(make_tuple(t, pair, std::size(pair)));
  }
  return enumerate;
}

Object* make_zip(Thread& t, Type& type, const uintptr_t* fields, size_t width) {
  Zip* zip = make_surely(t, [&] { return allocate<Zip>(t, type); });
  zip->iterators = adopt(make_tuple(t, fields, width));
  if (std::all_of(fields + width, fields + 2 * width, [](uintptr_t item) { return item == 0; })) return zip;
  zip->last = adopt(make_tuple(t, fields + width, width));
  for (Object*& item : std::span(zip->last->items, width)) {
    if (item == nullptr) item = t.none().release();
  }
  return zip;
}

}  // namespace

void* allocate_surely(Thread& t, size_t size, Heap::Use use) {
  return surely(t, [&] { return static_cast<char*>(t.heap.allocate(size, use)); });
}

void* allocate_block(Thread& t, size_t size) { return allocate_surely(t, size, Heap::Use::Object); }

Object* box_int(Thread& t, int64_t value) {
  return make_surely(t, [&] { return Int::make(t, value); });
}

Object* box_float(Thread& t, double value) {
  return make_surely(t, [&] { return Float::make(t, value); });
}

List* new_list(Thread& t, Size size) {
  List* list = make_surely(t, [&] { return List::make(t, size); });
  list->size = size;
  return list;
}

Dict* new_dict(Thread& t) {
  return make_surely(t, [&] { return Dict::make(t); });
}

Generator* new_generator(Thread& t, Function& function, Instruction& start) {
  Generator* generator = make_surely(t, [&] { return allocate_generator(t, function, *function.code); });
  Frame& frame = generator->frame();
  prepare_frame(frame, *retain(function).release(), *function.code->executables[0], 0);
  frame.ip = &start;
  frame.owner = Frame::Owner::Generator;
  frame.caller = nullptr;
  generator->state = Generator::State::Created;
  return generator;
}

Object* make_real(Thread& t, Virtual shape, Type* type, const uintptr_t* fields, size_t count) {
  switch (shape) {
    case Virtual::Int:
    case Virtual::Float:
      if (auto* box = reinterpret_cast<Object*>(fields[1])) return box != &Engine::of(t).unbound ? box : nullptr;
      return shape == Virtual::Int ? box_int(t, static_cast<int64_t>(fields[0]))
                                   : box_float(t, std::bit_cast<double>(fields[0]));
    case Virtual::Bool: return t.boolean(fields[0] != 0).release();
    case Virtual::Tuple: return make_tuple(t, fields, count);
    case Virtual::Instance: return make_instance(t, *type, fields, count);
    case Virtual::Cell: {
      Cell* cell = make_surely(t, [&] { return Cell::make(t, nullptr); });
      cell->value = owned(fields[0]);
      return cell;
    }
    case Virtual::Function: return make_function(t, fields);
    case Virtual::Method: {
      Ref<> function = owned(fields[0]), self = owned(fields[1]);
      return make_surely(t, [&] { return BoundMethod::make(t, *function, *self); });
    }
    case Virtual::Range: return make_range(t, fields);
    case Virtual::Slice: {
      Ref<> start = owned(fields[0]), stop = owned(fields[1]), step = owned(fields[2]);
      return make_surely(t, [&] { return Slice::make(t, *start, *stop, *step); });
    }
    case Virtual::RangeIterator: return make_range_iterator(t, fields);
    case Virtual::SequenceIterator: return make_sequence_iterator(t, *type, fields);
    case Virtual::Enumerate: return make_enumerate(t, *type, fields);
    case Virtual::Zip: return make_zip(t, *type, fields, count / 2);
  }
  return nullptr;
}

}  // namespace imugi::jit
