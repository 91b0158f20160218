// A deque's storage: a ring whose capacity is a power of two, so that both ends and indexing take constant time.
#pragma once

#include "object/allocate.h"

namespace imugi {

struct Deque : VarObject {
  Object** ring = nullptr;
  Size capacity = 0;
  Size front = 0;
  Size limit = -1;       // maxlen; negative for none.
  uint64_t changes = 0;  // Lets a reader notice that items have moved.
  WeakList weak_references;

  Object*& at(Size index) const { return ring[(front + index) & (capacity - 1)]; }
  Object& operator[](Size index) const { return *at(index); }

  // Both drop an item from the other end when the limit is passed.
  Result<void> push_back(Thread& t, Ref<> item) {
    if (size == capacity) TRY(grow(t));
    at(size++) = item.release();
    ++changes;
    if (is_overfull()) pop_front();
    return {};
  }
  Result<void> push_front(Thread& t, Ref<> item) {
    if (size == capacity) TRY(grow(t));
    --front, ++size, ++changes;
    at(0) = item.release();
    if (is_overfull()) pop_back();
    return {};
  }
  Ref<> pop_back() { return ++changes, adopt(at(--size)); }
  Ref<> pop_front() { return ++changes, ++front, --size, adopt(at(-1)); }

  // Moves the last `steps` items to the front, or the other way if it is negative.
  void rotate(Size steps);
  Ref<> take(Size index);

  void traverse(Visitor& visit) {
    for (Size i = 0; i < size; ++i) visit.one(at(i));
  }
  void clear();

 private:
  bool is_overfull() const { return static_cast<size_t>(size) > static_cast<size_t>(limit); }
  Result<void> grow(Thread& t);
};

Result<Ref<>> make_deque_iterator(Thread& t, const TypeSpec& spec, Deque& deque);

}  // namespace imugi
