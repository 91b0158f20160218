// Inlining that the dispatch loop cannot leave to the compiler's judgement.
#pragma once

#include <cstddef>

#define IMUGI_INLINE [[gnu::always_inline]] inline
#define INLINE_LAMBDA __attribute__((always_inline))

namespace imugi {

// Calls f(0) to f(count - 1). Most counts are small, and a branch of its own for each is cheaper than a loop.
template <class F>
IMUGI_INLINE void unrolled(size_t count, F&& f) {
  if (count == 0) return;
  f(size_t{0});
  if (count == 1) return;
  f(size_t{1});
  if (count == 2) return;
  f(size_t{2});
  for (size_t i = 3; i < count; ++i) f(i);
}

}  // namespace imugi
