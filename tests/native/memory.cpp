// A destroyed interpreter returns every byte that it took from the C library or mapped itself.
#include <gtest/gtest.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "test_interpreter.h"

#ifdef IMUGI_VISIBLE_HEAP

extern "C" size_t __sanitizer_get_current_allocated_bytes();
static int64_t allocated_bytes() { return __sanitizer_get_current_allocated_bytes(); }

#else

// glibc's own statistics count its caches as in use, so this program wraps the allocator and keeps the count itself.
static std::atomic<int64_t> balance;
static int64_t allocated_bytes() { return balance; }

static void* counted(void* block) {
  balance += malloc_usable_size(block);
  return block;
}

#pragma GCC visibility push(default)  // So that the C and C++ libraries call these too.
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);
void __libc_free(void*);

void* malloc(size_t size) noexcept { return counted(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) noexcept { return counted(__libc_calloc(count, size)); }
void* aligned_alloc(size_t alignment, size_t size) noexcept { return counted(__libc_memalign(alignment, size)); }

void* realloc(void* block, size_t size) noexcept {
  size_t before = malloc_usable_size(block);
  void* moved = __libc_realloc(block, size);
  if (moved != nullptr || size == 0) balance -= before;
  return counted(moved);
}

void free(void* block) noexcept {
  balance -= malloc_usable_size(block);
  __libc_free(block);
}

void* mmap(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) noexcept {
  auto* mapping = reinterpret_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, descriptor, offset));
  if (mapping != MAP_FAILED) balance += size;
  return mapping;
}

int munmap(void* address, size_t size) noexcept {
  balance -= size;
  return syscall(SYS_munmap, address, size);
}
}
#pragma GCC visibility pop

#endif

namespace imugi {
namespace {

// The first run lets the C library make what it keeps for good, such as the time zone.
void expect_every_byte_back(const char* source, const Config& config = {}, const Budget& budget = {}) {
  TestInterpreter(config, budget).run(source);
  int64_t before = allocated_bytes();
  {
    TestInterpreter python(config, budget);
    EXPECT_GT(allocated_bytes(), before);
    EXPECT_TRUE(python.run(source) == "done" || python.tripped() != Limit::None) << source;
  }
  EXPECT_EQ(allocated_bytes(), before) << source;
}

TEST(Memory, IsReturnedAfterNothingRan) { expect_every_byte_back("result = 'done'"); }

TEST(Memory, IsReturnedWithCyclesAndSuspendedFramesAlive) {
  expect_every_byte_back(R"(
import gc, sys
gc.disable()
class Node:
    def __init__(self): self.me, self.data = self, [10 ** 400, 'x' * 100000, {1, 2}]
def suspended(node):
    yield node
sys.kept = [suspended(Node()) for _ in range(100)]
for generator in sys.kept: next(generator)
result = 'done'
)");
}

TEST(Memory, IsReturnedAfterUsingTheLibrary) {
  expect_every_byte_back(R"(
import collections, dataclasses, io, json, re, threading
Point = dataclasses.make_dataclass('Point', ['x', 'y'])
text = io.StringIO(json.dumps(dataclasses.asdict(Point(1, 2))))
collections.words = collections.deque(re.finditer(r'(\w)+|[^"]', text.read()))
result = 'done'
)");
}

TEST(Memory, IsReturnedAfterALimitTripped) {
  expect_every_byte_back("items = []\nwhile True: items.append([items])", {.memory_limit = 8 << 20});
  expect_every_byte_back("def spin():\n while True: yield [1]\nfor item in spin(): pass", {}, {.steps = 500'000});
}

}  // namespace
}  // namespace imugi
