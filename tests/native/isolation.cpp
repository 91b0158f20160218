// Interpreters share nothing: not objects, and not a lock.
#include <gtest/gtest.h>

#include <thread>

#include "test_interpreter.h"

namespace imugi {
namespace {

TEST(Isolation, ChangesStayInTheirInterpreter) {
  TestInterpreter first, second;
  EXPECT_EQ(first.run("import builtins, sys; builtins.len = None; sys.marker = result = 1"), "1");
  EXPECT_EQ(second.run("import sys; result = len('ab'), hasattr(sys, 'marker')"), "(2, False)");
  for (const char* source : {"result = id(None)", "result = id(int)", "result = id(5)", "result = id('a')"}) {
    EXPECT_NE(first.run(source), second.run(source)) << source;
  }
}

// Each side waits for the other inside native code that keeps its GIL, so with one shared lock this would never end.
TEST(Isolation, TwoInterpretersRunAtOnce) {
  std::atomic<int> running = 0;
  std::string results[2];
  auto work = [&](int side) {
    TestInterpreter python;
    for (++running; running < 2;) std::this_thread::yield();
    results[side] = python.run(R"(
import collections, json, re
words = collections.Counter(re.findall(r'\w+', json.dumps([{'n': n % 7} for n in range(20000)])))
result = words.most_common(2), sum(n * n for n in range(200000))
)");
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  EXPECT_EQ(results[0], "([('n', 20000), ('0', 2858)], 2666646666700000)");
  EXPECT_EQ(results[1], results[0]);
}

}  // namespace
}  // namespace imugi
