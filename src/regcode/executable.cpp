#include "regcode/executable.h"

#include <algorithm>

namespace imugi {

const Handler* Executable::handler_at(int code_unit) const {
  auto found =
      std::partition_point(handlers.begin(), handlers.end(), [&](const Handler& h) { return h.end <= code_unit; });
  return found != handlers.end() && found->start <= code_unit ? &*found : nullptr;
}

Instruction* Executable::instruction_at(int code_unit) {
  Site* found = std::partition_point(sites, sites + unit_count, [&](const Site& s) { return s.code_unit < code_unit; });
  return entry() + (found - sites);
}

}  // namespace imugi
