// The settings of `-X jit=WORD,...`, which may be repeated, and of IMUGI_JIT.
#pragma once

#include "object/interpreter.h"

namespace imugi::jit {

struct Options {
  bool is_off = false;
  bool is_eager = false;  // Compile whatever has run once.
  bool reports = false;
  bool writes_perf_map = false;
  bool is_faulty = false;  // Value numbering overlooks stores. It shows that the tests can fail.
  std::optional<uint32_t> stress_seed;
};

Result<Options> read_options(Thread& t);

}  // namespace imugi::jit
