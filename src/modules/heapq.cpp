// _heapq: binary heaps in lists. Programs see the list, so items move exactly as in the library's heapq.py.
#include "types/sequence.h"

namespace imugi {
namespace {

template <bool kLargestFirst>
struct BinaryHeap {
  static Result<bool> goes_above(Thread& t, List& heap, Size first, Size second) {
    Size size = heap.size;
    bool above = TRY(kLargestFirst ? is_less(t, heap[second], heap[first]) : is_less(t, heap[first], heap[second]));
    if (heap.size != size) return t.raise(exc::RuntimeError, "list changed size during iteration");
    return above;
  }

  static Result<void> rise(Thread& t, List& heap, Size index, Size top) {
    for (Size parent; index > top && TRY(goes_above(t, heap, index, parent = (index - 1) / 2)); index = parent) {
      std::swap(heap.items[index], heap.items[parent]);
    }
    return {};
  }

  // The item probably belongs near the bottom, so sinking it all the way and rising again takes fewer comparisons.
  static Result<void> sink(Thread& t, List& heap, Size top) {
    Size index = top;
    for (Size child; (child = 2 * index + 1) < heap.size; index = child) {
      if (child + 1 < heap.size) child += !TRY(goes_above(t, heap, child, child + 1));
      std::swap(heap.items[index], heap.items[child]);
    }
    return rise(t, heap, index, top);
  }

  static Result<void> push(Thread& t, List& heap, Object& item) {
    TRY(heap.append(t, retain(item)));
    return rise(t, heap, heap.size - 1, 0);
  }

  static Result<Ref<>> replace(Thread& t, List& heap, Object& item) {
    if (heap.empty()) return t.raise(exc::IndexError, "index out of range");
    Ref<> top = adopt(std::exchange(heap.items[0], retain(item).release()));
    TRY(sink(t, heap, 0));
    return top;
  }

  static Result<Ref<>> pop(Thread& t, List& heap) {
    if (heap.empty()) return t.raise(exc::IndexError, "index out of range");
    Ref<> last = heap.take(heap.size - 1);
    return heap.empty() ? std::move(last) : replace(t, heap, *last);
  }

  static Result<Ref<>> push_pop(Thread& t, List& heap, Object& item) {
    return heap.empty() || !TRY(is_less(t, heap[0], item)) ? retain(item) : replace(t, heap, item);
  }

  static Result<void> build(Thread& t, List& heap) {
    for (Size index = heap.size / 2; index-- > 0;) {
      TRY(sink(t, heap, index));
      TRY(t.charge());
    }
    return {};
  }
};

using MinHeap = BinaryHeap<false>;
using MaxHeap = BinaryHeap<true>;

constexpr Method kHeapFunctions[] = {
    function<MinHeap::push>("heappush($module, heap, item, /)", "Add an item to a heap."),
    function<MinHeap::pop>("heappop($module, heap, /)", "Take the smallest item out of a heap."),
    function<MinHeap::replace>("heapreplace($module, heap, item, /)", "Take the smallest item out, then add one."),
    function<MinHeap::push_pop>("heappushpop($module, heap, item, /)", "Add an item, then take the smallest out."),
    function<MinHeap::build>("heapify($module, heap, /)", "Rearrange a list into a heap."),
    function<MaxHeap::pop>("_heappop_max($module, heap, /)"),
    function<MaxHeap::replace>("_heapreplace_max($module, heap, item, /)"),
    function<MaxHeap::build>("_heapify_max($module, heap, /)"),
};

}  // namespace

extern constinit const ModuleSpec kHeapqModule = {"_heapq", kHeapFunctions};

}  // namespace imugi
