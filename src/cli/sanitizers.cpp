// Settings for the sanitizers. They are compiled in because tests run the command with an empty environment.
#ifdef IMUGI_VISIBLE_HEAP

#include <sys/resource.h>

#include <algorithm>

// Frames are several times as large, and programs are to nest as deeply as they do without a sanitizer.
[[gnu::constructor]] static void deepen_stack() {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = std::min(std::max<rlim_t>(stack.rlim_cur, 32 << 20), stack.rlim_max);
  setrlimit(RLIMIT_STACK, &stack);
}

#pragma GCC visibility push(default)
// An absurd size is to end in MemoryError, as it does without a sanitizer.
extern "C" const char* __asan_default_options() { return "allocator_may_return_null=1:max_allocation_size_mb=1024"; }
extern "C" const char* __ubsan_default_options() { return "print_stacktrace=1"; }
// ncurses loses a few bytes whenever libedit looks the terminal up.
extern "C" const char* __lsan_default_suppressions() { return "leak:_nc_trim_sgr0"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
#pragma GCC visibility pop

#endif
