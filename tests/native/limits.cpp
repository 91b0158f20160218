// A limit stops a script, whatever the script does about it.
#include <gtest/gtest.h>

#include "test_interpreter.h"

namespace imugi {
namespace {

constexpr size_t kMemoryLimit = 16 << 20;
constexpr int64_t kStepLimit = 1'000'000;

TEST(Limits, ModestScriptsAreLeftAlone) {
  TestInterpreter python({.memory_limit = kMemoryLimit}, {.steps = kStepLimit});
  EXPECT_EQ(python.run("for n in range(1000): result = len(bytes(1 << 20)) + n"), "1049575");
  EXPECT_EQ(python.tripped(), Limit::None);
}

TEST(Limits, MemoryCapStopsAScript) {
  for (const char* source : {
           "result = len('x' * (1 << 30))",
           "items = []\nwhile True: items.append({len(items): str(len(items))})",
           "items = []\nwhile True:\n try: items.append(bytes(1000))\n except BaseException: pass",
           "import re; re.match('(a|ab)*c', 'a' * 5_000_000)",
       }) {
    TestInterpreter python({.memory_limit = kMemoryLimit});
    python.run(source);
    EXPECT_EQ(python.tripped(), Limit::Memory) << source;
    EXPECT_LE(python.thread().heap.bytes_in_use(), kMemoryLimit + (1 << 20)) << source;
  }
}

// Where every block is counted singly, this makes each kind of allocation the one that meets the cap.
TEST(Limits, MemoryCapTripsWhereverItFalls) {
  for (size_t extra = 0; extra < 256; extra += 8) {
    TestInterpreter python({.memory_limit = (2 << 20) + extra});
    python.run("items = None\nwhile True: items = [items, (items,)]");
    EXPECT_EQ(python.tripped(), Limit::Memory) << extra;
  }
}

TEST(Limits, StepCapStopsAScript) {
  for (const char* source : {
           "while True: pass",
           "while True:\n try:\n  while True: pass\n except BaseException: pass",
           "def f():\n try: f()\n except RecursionError: pass\n f()\nf()",
           "class C:\n def __del__(self):\n  while True: pass\nwhile True: C()",
           "sum(range(10 ** 15))",
           "import itertools; max(itertools.count())",
           "import re; re.match('(a|a)*b', 'a' * 100)",
       }) {
    TestInterpreter python({}, {.steps = kStepLimit});
    python.run(source);
    EXPECT_EQ(python.tripped(), Limit::Steps) << source;
  }
}

}  // namespace
}  // namespace imugi
