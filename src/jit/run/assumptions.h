// What compiled code takes for granted without checking: a part of a class, a dict, a function or a descriptor.
//
// A change to the part, or the owner's end, throws away the code that counts on it. A part that keeps changing is no
// longer trusted. Names go by their hashes, so a collision can only cost a needless compilation.
#pragma once

#include <unordered_map>
#include <vector>

#include "object/jit.h"

namespace imugi::jit {

struct Unit;

struct Assumption {
  Object* owner;
  Hash part;
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 misreads the comparison that the compiler writes.
  auto operator<=>(const Assumption&) const = default;
};

class Assumptions {
 public:
  bool is_trusted(const Assumption& assumption) const;
  void add(Unit& unit);
  void remove(Unit& unit);
  void distrust(const Assumption& assumption);
  void count_change(Object& owner, Hash part);
  // One of the units that count on a part, or on any part if that is the whole; otherwise null.
  Unit* any_dependent(Object& owner, Hash part) const;
  void forget(Object& owner) { owners_.erase(&owner); }

 private:
  struct Part {
    int changes = 0;
    std::vector<Unit*> dependents;
  };
  using Parts = std::unordered_map<Hash, Part>;

  std::unordered_map<Object*, Parts> owners_;
};

}  // namespace imugi::jit
