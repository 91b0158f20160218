// _tracemalloc: remembers which Python frames were running when each block of the heap was allocated.
//
// The records live on the C++ heap, because an observer must not use the heap that it watches. So the tracer itself
// holds them to the limit on memory.
#include <set>
#include <tuple>
#include <unordered_map>

#include "bind/bind.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "object/jit.h"

namespace imugi {
namespace {

constexpr int kMostFrames = 65535;

struct CallStack {
  std::vector<std::pair<Str*, int>> places;  // File and line, innermost first; at most the tracer's limit.
  int depth = 0;
  bool operator<(const CallStack& other) const { return std::tie(depth, places) < std::tie(other.depth, other.places); }
};

struct BlockRecord {
  size_t size;
  const CallStack* stack;
};

struct Records {
  std::unordered_map<void*, BlockRecord> blocks;
  std::set<CallStack> stacks;
  std::unordered_map<Str*, Ref<Str>> filenames;  // Keeps alive what the stacks point to.
  size_t bytes = 0;
  size_t peak_bytes = 0;
  size_t place_count = 0;  // In all the stacks.

  // An estimate.
  size_t own_bytes() const {
    constexpr size_t kNodeOverhead = 2 * sizeof(void*);
    return sizeof(Records) + blocks.size() * (sizeof(void*) + sizeof(BlockRecord) + kNodeOverhead) +
           stacks.size() * (sizeof(CallStack) + kNodeOverhead) + place_count * sizeof(std::pair<Str*, int>);
  }
};

class AllocationTracer final : public Heap::Observer {
 public:
  AllocationTracer() = default;
  AllocationTracer(const AllocationTracer&) = delete;
  ~AllocationTracer() { stop(); }

  bool is_tracing() const { return interpreter_ != nullptr; }
  void start(Interpreter& interpreter) {
    interpreter_ = &interpreter;
    if (interpreter.jit) interpreter.jit->discard_everything();
    interpreter.heap.set_observer(this);
  }
  void stop() {
    if (is_tracing()) std::exchange(interpreter_, nullptr)->heap.set_observer(nullptr);
    forget();
  }
  // Releasing a filename calls freed(), so the records are taken out before they die.
  void forget() { (void)std::exchange(records, {}); }

  void allocated(void* block, size_t size) override {
    if (is_reporting) return;
    try {
      auto [stack, is_new] = records.stacks.insert(running_stack());
      if (is_new) records.place_count += stack->places.size();
      records.blocks[block] = {size, &*stack};
    } catch (const std::bad_alloc&) {
      return;  // The block goes unrecorded.
    }
    records.bytes += size;
    records.peak_bytes = std::max(records.peak_bytes, records.bytes);
    Heap& heap = interpreter_->heap;
    if (heap.bytes_in_use() + records.own_bytes() > heap.limit()) interpreter_->request_stop(Limit::Memory);
  }
  void freed(void* block) override {
    if (auto record = records.blocks.extract(block)) records.bytes -= record.mapped().size;
  }

  Records records;
  int frame_limit = 1;
  bool is_reporting = false;  // A report does not record its own objects.

 private:
  CallStack running_stack() {
    CallStack stack;
    Frame* frame = interpreter_->running != nullptr ? current_frame(*interpreter_->running) : nullptr;
    for (; frame != nullptr; frame = visible_caller(*frame)) {
      if (stack.depth++ >= frame_limit) continue;
      Str* filename = frame->code->filename.get();
      if (Ref<Str>& kept = records.filenames[filename]; !kept) kept = retain(filename);
      stack.places.emplace_back(filename, std::max(frame->line(), 0));
    }
    return stack;
  }

  Interpreter* interpreter_ = nullptr;
};

AllocationTracer& tracer(Thread& t) { return t.state<AllocationTracer>(); }

Result<void> start_tracer(Thread& t, int frame_limit) {
  if (frame_limit < 1 || frame_limit > kMostFrames)
    return t.raise(exc::ValueError, "the number of frames must be in range [1; {}]", kMostFrames);
  if (tracer(t).is_tracing()) return {};
  tracer(t).frame_limit = frame_limit;
  tracer(t).start(t.interpreter);
  return {};
}

void stop_tracer(Thread& t) { tracer(t).stop(); }
bool is_tracer_on(Thread& t) { return tracer(t).is_tracing(); }
void clear_records(Thread& t) { tracer(t).forget(); }
int frame_limit(Thread& t) { return tracer(t).frame_limit; }
void reset_peak(Thread& t) { tracer(t).records.peak_bytes = tracer(t).records.bytes; }

Result<Ref<Tuple>> traced_bytes(Thread& t) {
  return tuple_of(t, size_t{tracer(t).records.bytes}, size_t{tracer(t).records.peak_bytes});
}

size_t own_bytes(Thread& t) { return tracer(t).records.own_bytes(); }

Result<Ref<Tuple>> export_stack(Thread& t, const CallStack& stack) {
  if (stack.places.empty()) return tuple_of(t, TRY(tuple_of(t, "<unknown>", 0)));
  Ref<Tuple> places = TRY(Tuple::make(t, std::ssize(stack.places)));
  for (Size i = 0; i < places->size; ++i)
    places->init(i, TRY(tuple_of(t, stack.places[i].first, stack.places[i].second)));
  return places;
}

Result<Ref<>> stack_of_object(Thread& t, Object& object) {
  auto& blocks = tracer(t).records.blocks;
  auto found = blocks.find(reinterpret_cast<char*>(&object) - object.type->prefix_size);
  if (found == blocks.end()) return t.none();
  return export_stack(t, *found->second.stack);
}

Result<Ref<List>> export_records(Thread& t, const Records& records) {
  constexpr int kDomain = 0;
  Ref<List> traces = TRY(List::make(t, std::ssize(records.blocks)));
  std::unordered_map<const CallStack*, Ref<Tuple>> exported;
  for (const auto& [block, record] : records.blocks) {
    Ref<Tuple>& stack = exported[record.stack];
    if (!stack) stack = TRY(export_stack(t, *record.stack));
    traces->append_reserved(TRY(tuple_of(t, kDomain, record.size, stack, std::max(record.stack->depth, 1))));
  }
  return traces;
}

Result<Ref<List>> all_traces(Thread& t) {
  tracer(t).is_reporting = true;
  Result<Ref<List>> traces = export_records(t, tracer(t).records);
  tracer(t).is_reporting = false;
  return traces;
}

constexpr Method kTracemallocFunctions[] = {
    function<start_tracer>("start(nframe=1, /)", "Record each allocation from now on, with this many frames."),
    function<stop_tracer>("stop()", "Record no more, and drop the records."),
    function<is_tracer_on>("is_tracing()", "Tell whether allocations are being recorded."),
    function<clear_records>("clear_traces()", "Drop the records made so far."),
    function<frame_limit>("get_traceback_limit()", "Return the most frames that a record keeps."),
    function<traced_bytes>("get_traced_memory()", "Return the recorded blocks' size in bytes: (now, at its peak)."),
    function<reset_peak>("reset_peak()", "Lower the peak to the present size."),
    function<own_bytes>("get_tracemalloc_memory()", "Estimate the bytes that the records themselves take."),
    function<stack_of_object>("_get_object_traceback(obj, /)"),
    function<all_traces>("_get_traces()"),
};

}  // namespace

extern constinit const ModuleSpec kTracemallocModule = {"_tracemalloc", kTracemallocFunctions};

}  // namespace imugi
