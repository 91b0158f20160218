// The hash of a tuple: one round of xxHash for each item. The constants are CPython's, since they decide the order of
// sets.
#pragma once

#include <bit>

#include "object/object.h"

namespace imugi {

class TupleHash {
 public:
  void add(Hash item) { state_ = std::rotl(state_ + item * kPrime2, 31) * kPrime1; }
  Hash finish(Size count) const {
    uint64_t bits = state_ + (count ^ kPrime5 ^ 3527539);
    return bits == ~uint64_t{0} ? 1546275796 : static_cast<Hash>(bits);
  }

 private:
  static constexpr uint64_t kPrime1 = 11400714785074694791U, kPrime2 = 14029467366897019727U,
                            kPrime5 = 2870177450012600261U;
  uint64_t state_ = kPrime5;
};

}  // namespace imugi
