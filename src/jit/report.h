// What the JIT tells the outside: `-X jit=report`, and the map in which perf finds names.
#pragma once

#include <string>
#include <vector>

#include "jit/run/unit.h"

namespace imugi::jit {

class Report {
 public:
  explicit Report(bool is_wanted) : is_wanted_(is_wanted) {}

  // The last word on each function counts. A null reason says that it was compiled.
  void note(History& history, const char* reason);
  void print() const;

 private:
  bool is_wanted_;
  std::vector<std::string> lines_;
};

void add_to_perf_map(const Unit& unit);

}  // namespace imugi::jit
