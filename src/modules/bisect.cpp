// _bisect: binary search in sorted sequences.
#include "types/sequence.h"

namespace imugi {
namespace {

template <bool kAfterEqual>
Result<Size> bisect(Thread& t, Object& items, Object& wanted, Size low, std::optional<Size> given_high, Object& key) {
  if (low < 0) return t.raise(exc::ValueError, "lo must be non-negative");
  Size high = given_high.value_or(-1) != -1 ? *given_high : TRY(length(t, items));
  List* list = cast_if_exact<List>(items);
  while (low < high) {
    Size middle = low + (high - low) / 2;
    Ref<> item = list != nullptr && middle < list->size ? retain((*list)[middle]) : TRY(get_item_at(t, items, middle));
    if (!t.is_none(key)) item = TRY(call(t, key, item));
    if (kAfterEqual ? !TRY(is_less(t, wanted, *item)) : TRY(is_less(t, *item, wanted))) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

template <bool kAfterEqual>
Result<void> insert_sorted(Thread& t, Object& items, Object& item, Size low, std::optional<Size> high, Object& key) {
  Ref<> wanted = t.is_none(key) ? retain(item) : TRY(call(t, key, item));
  Size index = TRY(bisect<kAfterEqual>(t, items, *wanted, low, high, key));
  if (List* list = cast_if_exact<List>(items)) return list->insert(t, std::min(index, list->size), retain(item));
  TRY(call_method(t, items, "insert", index, item));
  return {};
}

constexpr Method kBisectFunctions[] = {
    function<bisect<false>>("bisect_left($module, /, a, x, lo=0, hi=None, *, key=None)",
                            "Find where x belongs in a sorted sequence, before any equal items."),
    function<bisect<true>>("bisect_right($module, /, a, x, lo=0, hi=None, *, key=None)",
                           "Find where x belongs in a sorted sequence, after any equal items."),
    function<insert_sorted<false>>("insort_left($module, /, a, x, lo=0, hi=None, *, key=None)",
                                   "Insert x in a sorted sequence, before any equal items."),
    function<insert_sorted<true>>("insort_right($module, /, a, x, lo=0, hi=None, *, key=None)",
                                  "Insert x in a sorted sequence, after any equal items."),
};

}  // namespace

extern constinit const ModuleSpec kBisectModule = {"_bisect", kBisectFunctions};

}  // namespace imugi
