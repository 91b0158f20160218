// A stable, adaptive merge sort: Timsort, merging in the order that Powersort prescribes.
//
// It makes the same comparisons in the same order as CPython 3.11, because a program can see them through __lt__ and,
// when the order is inconsistent (NaNs, sets), in the result. Whatever `less` answers, the items end up a permutation
// of what they were. So a comparison that fails just answers false from then on, and the sort needs no error paths.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace imugi {

template <class Item, class Less>
class MergeSort {
 public:
  static constexpr ptrdiff_t kMaxInsertionSize = 63;

  // How many items of scratch space sorting `size` of them needs.
  static constexpr size_t scratch_size(ptrdiff_t size) { return size > kMaxInsertionSize ? size / 2 : 0; }

  MergeSort(Item* items, ptrdiff_t size, Item* scratch, Less& less)
      : items_(items), size_(size), scratch_(scratch), less_(less) {}

  void run() {
    ptrdiff_t shortest = shortest_run();
    for (ptrdiff_t start = 0; start < size_;) {
      ptrdiff_t length = natural_run(items_ + start, size_ - start);
      if (length < shortest) {
        ptrdiff_t extended = std::min(shortest, size_ - start);
        insert_sorted(items_ + start, length, extended);
        length = extended;
      }
      push_run(start, length);
      start += length;
    }
    while (run_count_ > 1) {
      int index = run_count_ - 2;
      merge_at(index > 0 && runs_[index - 1].length < runs_[index + 1].length ? index - 1 : index);
    }
  }

 private:
  static constexpr ptrdiff_t kGallopThreshold = 7;

  struct Run {
    ptrdiff_t start, length;
    int power;  // The depth, in a balanced merge tree, of the boundary after this run.
  };

  // A length that divides the items into a power of two of runs, or slightly fewer.
  ptrdiff_t shortest_run() const {
    ptrdiff_t length = size_, remainder = 0;
    for (; length > kMaxInsertionSize; length >>= 1) remainder |= length & 1;
    return length + remainder;
  }

  // Measures the ordered prefix, reversing it if it strictly descends.
  ptrdiff_t natural_run(Item* items, ptrdiff_t size) {
    if (size == 1) return 1;
    bool descending = less_(items[1], items[0]);
    ptrdiff_t length = 2;
    while (length < size && less_(items[length], items[length - 1]) == descending) ++length;
    if (descending) std::reverse(items, items + length);
    return length;
  }

  void insert_sorted(Item* items, ptrdiff_t sorted, ptrdiff_t size) {
    for (; sorted < size; ++sorted) {
      Item item = items[sorted];
      ptrdiff_t place = bisect(items, 0, sorted, [&](const Item& other) { return !less_(item, other); });
      std::copy_backward(items + place, items + sorted, items + sorted + 1);
      items[place] = item;
    }
  }

  // The first index from `low` to `high` whose item `goes_before` rejects.
  template <class Predicate>
  static ptrdiff_t bisect(const Item* items, ptrdiff_t low, ptrdiff_t high, Predicate goes_before) {
    while (low < high) {
      ptrdiff_t middle = low + ((high - low) >> 1);
      bool before = goes_before(items[middle]);
      low = before ? middle + 1 : low;
      high = before ? high : middle;
    }
    return high;
  }

  // The same, after narrowing the range by doubling steps away from `hint`.
  template <class Predicate>
  static ptrdiff_t gallop(const Item* items, ptrdiff_t size, ptrdiff_t hint, Predicate goes_before) {
    ptrdiff_t passed = 0, step = 1;
    if (goes_before(items[hint])) {
      for (; hint + step < size && goes_before(items[hint + step]); step = 2 * step + 1) passed = step;
      return bisect(items, hint + passed + 1, std::min(hint + step, size), goes_before);
    }
    for (; step <= hint && !goes_before(items[hint - step]); step = 2 * step + 1) passed = step;
    return bisect(items, std::max<ptrdiff_t>(hint - step + 1, 0), hint - passed, goes_before);
  }
  ptrdiff_t count_below(Item key, const Item* items, ptrdiff_t size, ptrdiff_t hint) {
    return gallop(items, size, hint, [&](const Item& item) { return less_(item, key); });
  }
  ptrdiff_t count_up_to(Item key, const Item* items, ptrdiff_t size, ptrdiff_t hint) {
    return gallop(items, size, hint, [&](const Item& item) { return !less_(key, item); });
  }

  void push_run(ptrdiff_t start, ptrdiff_t length) {
    if (run_count_ > 0) {
      int power = boundary_power(runs_[run_count_ - 1], length);
      while (run_count_ > 1 && runs_[run_count_ - 2].power > power) merge_at(run_count_ - 2);
      runs_[run_count_ - 1].power = power;
    }
    runs_[run_count_++] = {start, length, 0};
  }

  // The first binary place at which the midpoints of two neighbouring runs differ, as fractions of the whole.
  int boundary_power(const Run& left, ptrdiff_t right_length) const {
    auto fraction = [&](ptrdiff_t doubled) {
      return uint64_t((static_cast<unsigned __int128>(doubled) << 63) / size_);
    };
    ptrdiff_t doubled_middle = 2 * left.start + left.length;
    return 1 + std::countl_zero(fraction(doubled_middle) ^ fraction(doubled_middle + left.length + right_length));
  }

  void merge_at(int index) {
    Item* left = items_ + runs_[index].start;
    Item* right = items_ + runs_[index + 1].start;
    ptrdiff_t right_size = runs_[index + 1].length;
    runs_[index].length += right_size;
    if (index + 2 < run_count_) runs_[index + 1] = runs_[index + 2];
    --run_count_;

    // Leave out both ends, which are in place already.
    left += count_up_to(right[0], left, right - left, 0);
    if (left == right) return;
    right_size = count_below(right[-1], right, right_size, right_size - 1);
    if (right_size == 0) return;
    if (right - left <= right_size) {
      merge_forwards(left, right, right + right_size);
    } else {
      merge_backwards(left, right, right + right_size);
    }
  }

  // In both merges the right run's first item is the least of all, and the left run's last the greatest. Items move
  // one by one until a side keeps winning, and then in stretches found by galloping, for as long as that pays.
  void merge_forwards(Item* out, Item* right, Item* right_end) {
    Item* left = scratch_;
    Item* left_end = std::copy(out, right, scratch_);
    auto finished = [&] { return right == right_end || left_end - left <= 1; };
    *out++ = *right++;
    while (!finished()) {
      for (ptrdiff_t left_wins = 0, right_wins = 0; left_wins + right_wins < patience_ && !finished();) {
        bool from_right = less_(*right, *left);
        *out++ = *(from_right ? right : left);
        right += from_right, left += !from_right;
        right_wins = from_right ? right_wins + 1 : 0;
        left_wins = from_right ? 0 : left_wins + 1;
      }
      if (finished()) break;
      for (++patience_;;) {
        patience_ -= patience_ > 1;
        ptrdiff_t left_wins = count_up_to(*right, left, left_end - left, 0);
        out = std::copy_n(left, left_wins, out), left += left_wins;
        if (finished()) break;
        *out++ = *right++;
        if (finished()) break;
        ptrdiff_t right_wins = count_below(*left, right, right_end - right, 0);
        out = std::copy(right, right + right_wins, out), right += right_wins;
        if (finished()) break;
        *out++ = *left++;
        if (finished()) break;
        if (std::max(left_wins, right_wins) < kGallopThreshold) {
          ++patience_;
          break;
        }
      }
    }
    if (left != left_end) std::copy(left, left_end, std::copy(right, right_end, out));
  }

  void merge_backwards(Item* left, Item* left_end, Item* out) {
    Item* right = scratch_;
    Item* right_end = std::copy(left_end, out, scratch_);
    auto finished = [&] { return left == left_end || right_end - right <= 1; };
    *--out = *--left_end;
    while (!finished()) {
      for (ptrdiff_t left_wins = 0, right_wins = 0; left_wins + right_wins < patience_ && !finished();) {
        bool from_left = less_(right_end[-1], left_end[-1]);
        *--out = (from_left ? left_end : right_end)[-1];
        left_end -= from_left, right_end -= !from_left;
        left_wins = from_left ? left_wins + 1 : 0;
        right_wins = from_left ? 0 : right_wins + 1;
      }
      if (finished()) break;
      for (++patience_;;) {
        patience_ -= patience_ > 1;
        ptrdiff_t size = left_end - left;
        ptrdiff_t left_wins = size - count_up_to(right_end[-1], left, size, size - 1);
        out = std::copy_backward(left_end - left_wins, left_end, out), left_end -= left_wins;
        if (finished()) break;
        *--out = *--right_end;
        if (finished()) break;
        size = right_end - right;
        ptrdiff_t right_wins = size - count_below(left_end[-1], right, size, size - 1);
        out = std::copy_backward(right_end - right_wins, right_end, out), right_end -= right_wins;
        if (finished()) break;
        *--out = *--left_end;
        if (finished()) break;
        if (std::max(left_wins, right_wins) < kGallopThreshold) {
          ++patience_;
          break;
        }
      }
    }
    if (right == right_end) return;
    std::copy_backward(left, left_end, out);
    std::copy(right, right_end, left);
  }

  Item* items_;
  ptrdiff_t size_;
  Item* scratch_;
  Less& less_;
  ptrdiff_t patience_ = kGallopThreshold;  // The wins in a row after which a merge starts galloping.
  int run_count_ = 0;
  Run runs_[66];  // Powers strictly increase up the stack.
};

}  // namespace imugi
