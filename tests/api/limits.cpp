// A limit stops a script, whatever the script does about it, and the interpreter can be used again.
#include <thread>

#include "../support/runaway_scripts.h"
#include "helpers.h"

namespace {

using imugi::Interpreter;
using imugi::Limit;

constexpr size_t kMemory = 16 << 20;
constexpr imugi::Limits kSteps = {.steps = 300'000}, kTime = {.time = 50ms};

void expect_each_to_stop(std::string_view kind, Limit expected, const imugi::Limits& limits) {
  int count = 0;
  for (const RunawayScript& script : read_runaway_scripts()) {
    if (!script.is_stopped_by(kind)) continue;
    SCOPED_TRACE(script.name);
    ++count;
    std::string output;
    imugi::Options options{.output = appending_to(output), .error_output = appending_to(output)};
    if (expected == Limit::Memory) options.memory_limit = kMemory;
    Interpreter python(options);
    python.run(script.preparation);
    EXPECT_EQ(limit_of(python, script.source, limits), expected);
    EXPECT_EQ(output, "");
    EXPECT_EQ(python.eval("[n * n for n in range(3)]").repr(), "[0, 1, 4]");
  }
  EXPECT_GE(count, 20);
}

TEST(Runaways, StopAtTheLimitOnSteps) { expect_each_to_stop("steps", Limit::Steps, kSteps); }
TEST(Runaways, StopAtTheLimitOnTime) { expect_each_to_stop("time", Limit::Time, kTime); }
TEST(Runaways, StopAtTheLimitOnMemory) { expect_each_to_stop("memory", Limit::Memory, {}); }

TEST(Runaways, StopWhenInterrupted) {
  Interpreter python;
  EXPECT_FALSE(python.interrupt());
  python.run("import re, time");
  for (const char* source : {"while True: pass", "time.sleep(1e6)", "9 ** 9 ** 9", "re.match('(a|a)*b', 'a' * 100)"}) {
    std::jthread other([&] {
      do std::this_thread::sleep_for(10ms);
      while (!python.interrupt());
    });
    EXPECT_EQ(limit_of(python, source), Limit::Interrupt) << source;
  }
}

TEST(Limits, ReportWhereTheScriptWas) {
  Interpreter python;
  python.run(python.compile("def spin():\n    while True: pass\n", "rules.py"));
  auto error = thrown_by<imugi::LimitError>([&] { python.global("spin").call(kSteps); });
  EXPECT_STREQ(error.what(), "the script reached its limit on steps");
  EXPECT_TRUE(error.traceback().starts_with(
      "Traceback (most recent call last):\n  File \"rules.py\", line 2, in spin\n    while True: pass\n"));
}

TEST(Limits, InTheOptionsCoverEveryCallAfresh) {
  Interpreter python({.limits = {.steps = 5000}});
  for (int i = 0; i < 10; ++i) python.run("for _ in range(4000): pass");
  python.run("for _ in range(6000): pass", {.steps = 7000});
  imugi::Value endless = python.eval("type('Endless', (), {'__repr__': lambda self: sum(iter(int, 1))})()");
  EXPECT_THROW(endless.repr(), imugi::LimitError);
}

TEST(Limits, CannotBeSwallowedByTheHostsFunctions) {
  std::string output;
  Interpreter python({.output = appending_to(output)});
  python.set_global("shield", [](const imugi::Value& work) { EXPECT_THROW(work(), imugi::LimitError); });
  EXPECT_EQ(limit_of(python, "shield(lambda: sum(iter(int, 1)))\nprint('after')", kSteps), Limit::Steps);
  EXPECT_EQ(output, "");
  python.set_global("extend", [&] { python.run("pass", kTime); });
  EXPECT_EQ(error_of(python, "extend()").type(), "RuntimeError");
}

TEST(Limits, CoverWhatRunsAtTheEnd) {
  const std::string spin = "def spin(*_):\n while True: pass\n";
  for (const char* source :
       {"kept = type('Lingering', (), {'__del__': spin})()", "import atexit; atexit.register(spin)",
        "import threading; threading.Thread(target=lambda: spin(threading.main_thread().join())).start()",
        "import sys, functools, itertools, types\n"
        "sys.stdout = types.SimpleNamespace(flush=functools.partial(sum, itertools.count()))"}) {
    auto token = std::make_shared<int>();
    {
      Interpreter python;
      python.set_global("held", [token] {});
      python.run(spin + source, {.steps = 3'000'000});
    }
    EXPECT_EQ(token.use_count(), 1) << source;
  }
}

TEST(Limits, CoverTheReleaseOfAValue) {
  Interpreter python;
  python.run("class Lingering:\n def __del__(self):\n  global began\n  began = True\n  while True: pass");
  python.eval("Lingering()", kSteps);
  EXPECT_TRUE(python.global("began").as<bool>());
}

TEST(Limits, LeaveNoImportHalfDone) {
  for (uint64_t steps = 1; steps < 100'000; steps += steps / 2 + 1) {
    Interpreter python;
    try {
      python.run("import json", {.steps = steps});
    } catch (const imugi::LimitError&) {
    }
    python.run(
        "import json, threading\nthread = threading.Thread(target=__import__, "
        "args=('csv',))\nthread.start()\nthread.join()");
    ASSERT_EQ(python.eval("json.loads('[1]')").repr(), "[1]") << steps;
  }
}

TEST(Limits, LeaveNoThreadBehind) {
  Interpreter python;
  python.run("import atexit, threading, time\nlock = threading.Lock()\natexit.register(lock.acquire)");
  EXPECT_EQ(
      limit_of(python, "lock.acquire()\nthreading.Thread(target=time.sleep, args=(1e6,)).start()\nwhile True: pass",
               kSteps),
      Limit::Steps);
  EXPECT_EQ(python.eval("[thread.name for thread in threading.enumerate()]").repr(), "['MainThread']");
}

TEST(Limits, LeaveNoExceptionBeingHandled) {
  Interpreter python;
  EXPECT_EQ(limit_of(python, "try: 1 / 0\nexcept ZeroDivisionError:\n while True: pass", kSteps), Limit::Steps);
  EXPECT_TRUE(python.eval("__import__('sys').exception()").is_none());
}

TEST(Limits, RefuseBytecodeThatNeverPolls) {
  Interpreter python;
  python.run("def run(*code): type(run)(run.__code__.replace(co_code=bytes(code)), {})()");
  EXPECT_EQ(error_of(python, "run(151, 0, 9, 0, 134, 2)").type(), "SystemError");
  EXPECT_EQ(error_of(python, "run(100, 0, 83, 0)").type(), "SystemError");
}

TEST(Steps, RepeatExactlyColdOrWarm) {
  constexpr const char* kWork = R"(
import json, re
class Item:
    def __init__(self, name): self.name = name
    @property
    def size(self): return len(self.name)
def work():
    words = {word for word in re.findall(r"\w+", json.dumps({str(n): [n] * 3 for n in range(300)}))}
    first = next(index for index, word in enumerate(words) if word == "42")
    return first + sum(Item(word).size for word in sorted(words)) + 7 ** 5000 % 11
)";
  std::vector<uint64_t> totals, repeats;
  for (int copy = 0; copy < 3; ++copy) {
    Interpreter python;
    python.run(kWork);
    python.run("work()");
    totals.push_back(python.usage().steps);
    for (int turn = 0; turn < 20; ++turn) {
      uint64_t before = python.usage().steps;
      python.run("work()");
      repeats.push_back(python.usage().steps - before);
    }
    python.run("work()", {.steps = repeats[0]});
    EXPECT_EQ(limit_of(python, "work()", {.steps = repeats[0] - 1}), Limit::Steps);
  }
  EXPECT_EQ(totals, std::vector(3, totals[0]));
  EXPECT_EQ(repeats, std::vector(60, repeats[0]));
}

TEST(Memory, CanBeFreedAfterItTripped) {
  Interpreter python({.memory_limit = kMemory});
  EXPECT_EQ(limit_of(python, "items = []\nwhile True: items.append([0] * 10)"), Limit::Memory);
  EXPECT_GT(python.usage().memory, kMemory * 9 / 10);
  python.run("del items\nblock = bytes(10_000_000)");
}

TEST(Memory, IsNotSpentOnGarbage) {
  Interpreter python({.memory_limit = kMemory});
  python.run("for _ in range(200):\n cycle = [bytes(1 << 20)]\n cycle.append(cycle)");
  EXPECT_LT(python.usage().memory, kMemory);
}

TEST(Memory, BoundsWhatIsCopiedToTheHost) {
  Interpreter python({.memory_limit = kMemory});
  imugi::Value shared = python.eval("['x' * 10 ** 6] * 10 ** 5");
  EXPECT_THROW(shared.as<std::vector<std::string>>(), imugi::LimitError);
}

TEST(Memory, TooLittleToStartIsAnError) { EXPECT_THROW(Interpreter({.memory_limit = 1000}), imugi::LimitError); }

}  // namespace
