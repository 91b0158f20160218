// The built-ins that consume an iterable.
#include "modules/builtins/builtins.h"
#include "types/bytes/bytes.h"
#include "types/list/sort.h"
#include "types/sequence.h"

namespace imugi {
namespace {

template <bool kDecisive>
Result<bool> any_item_is(Thread& t, Object& iterable) {
  Ref<> iterator = TRY(get_iterator(t, iterable));
  while (Ref<> item = TRY(next_item_quickly(t, *iterator))) {
    if (TRY(is_true(t, *item)) == kDecisive) return kDecisive;
  }
  return !kDecisive;
}

template <CompareOp kBetter>
Result<bool> is_better(Thread& t, Object& candidate, Object& best) {
  Order order = quick_order(t, candidate, best);
  if (order == Order::Unknown) return compare_truth(t, candidate, best, kBetter);
  return order == (kBetter == CompareOp::Less ? Order::Less : Order::Greater);
}

template <CompareOp kBetter>
Result<Ref<>> extreme(Thread& t, const Args& args) {
  if (args.count == 2 && args.keywords == nullptr)
    return retain(args[TRY(is_better<kBetter>(t, args[1], args[0])) ? 1 : 0]);
  const char* name = kBetter == CompareOp::Less ? "min" : "max";
  if (args.count == 0) return t.raise(exc::TypeError, "{} expected at least 1 argument, got 0", name);
  Object *key = nullptr, *fallback = nullptr;
  for (Size i = 0; i < args.keyword_count(); ++i) {
    Str& keyword = args.keyword_name(i);
    if (!keyword.equals("key") && !keyword.equals("default"))
      return t.raise(exc::TypeError, "'{}' is an invalid keyword argument for {}()", keyword, name);
    (keyword.equals("key") ? key : fallback) = &args.keyword_value(i);
  }
  if (args.count > 1 && fallback != nullptr)
    return t.raise(exc::TypeError, "Cannot specify a default for {}() with multiple positional arguments", name);

  Ref<> iterator = args.count == 1 ? TRY(get_iterator(t, args[0])) : nullptr;
  Ref<> best, best_score;
  for (Size i = 0;; ++i) {
    Ref<> item = iterator ? TRY(next_item_quickly(t, *iterator)) : retain(i < args.count ? args.values[i] : nullptr);
    if (!item) break;
    Ref<> score = key != nullptr && !t.is_none(*key) ? TRY(call(t, *key, item)) : retain(item);
    if (best && !TRY(is_better<kBetter>(t, *score, *best_score))) continue;
    best_score = std::move(score);
    best = std::move(item);
  }
  if (!best && fallback == nullptr) return t.raise(exc::ValueError, "{}() arg is an empty sequence", name);
  return best ? std::move(best) : retain(fallback);
}

bool is_plain_word(Thread& t, Object& value) {
  return (value.type == t.types.integer || value.type == t.types.boolean) && value.as<Int>().is_word();
}

// Runs of small ints, and then of floats, are added without making an object for each step.
Result<Ref<>> builtin_sum(Thread& t, Object& iterable, Object& start) {
  Ref<> iterator = TRY(get_iterator(t, iterable));
  if (is<Str>(start)) return t.raise(exc::TypeError, "sum() can't sum strings [use ''.join(seq) instead]");
  if (is_bytes_or_bytearray(start))
    return t.raise(exc::TypeError, "sum() can't sum {} [use b''.join(seq) instead]",
                   is<Bytes>(start) ? "bytes" : "bytearray");
  Ref<> total = retain(start);
  for (;;) {
    Ref<> item;
    if (total->type == t.types.integer && total->as<Int>().is_word()) {
      int64_t sum = total->as<Int>().word_value();
      for (int64_t next = 0; (item = TRY(next_item_quickly(t, *iterator))); sum = next) {
        if (!is_plain_word(t, *item) || __builtin_add_overflow(sum, item->as<Int>().word_value(), &next)) break;
        item = nullptr;
      }
      total = TRY(Int::make(t, sum));
    } else if (total->type == t.types.floating) {
      double sum = total->as<Float>().value;
      for (; (item = TRY(next_item_quickly(t, *iterator))); item = nullptr) {
        if (item->type != t.types.floating && !is_plain_word(t, *item)) break;
        sum += is<Float>(*item) ? item->as<Float>().value : static_cast<double>(item->as<Int>().word_value());
      }
      total = TRY(Float::make(t, sum));
    } else {
      item = TRY(next_item_quickly(t, *iterator));
    }
    if (!item) return total;
    total = TRY(binary_operation(t, *total, *item, BinaryOp::Add));
  }
}

Result<Ref<List>> builtin_sorted(Thread& t, Object& iterable, Object& key, int reverse) {
  Ref<List> list = TRY(List::from_iterable(t, iterable));
  TRY(sort_list(t, *list, &key, reverse != 0));
  return list;
}

constexpr Method kReductionFunctions[] = {
    function<any_item_is<false>>("all(iterable, /)", "Tell whether no item is false."),
    function<any_item_is<true>>("any(iterable, /)", "Tell whether some item is true."),
    function<extreme<CompareOp::Greater>>("max",
                                          "max(iterable, *[, default, key])\nmax(a, b, *others[, key])\n\nReturn the "
                                          "largest item of one iterable, or of several arguments."),
    function<extreme<CompareOp::Less>>("min",
                                       "min(iterable, *[, default, key])\nmin(a, b, *others[, key])\n\nReturn the "
                                       "smallest item of one iterable, or of several arguments."),
    function<builtin_sorted>("sorted(iterable, /, *, key=None, reverse=False)",
                             "Make a list of the items in order; equal ones keep their order."),
    function<builtin_sum>("sum(iterable, /, start=0)", "Add the items to start, from left to right."),
};

}  // namespace

Result<void> add_reduction_builtins(Thread& t, Module& module) { return module.add_functions(t, kReductionFunctions); }

}  // namespace imugi
