// Who owns what, across interpreters and threads, and what an interpreter leaves alone.
#include <unistd.h>

#include <clocale>
#include <csignal>
#include <future>
#include <thread>

#include "helpers.h"

namespace {

using imugi::Interpreter;
using imugi::UsageError;
using imugi::Value;

TEST(Values, ThatOutliveTheirInterpreterAreErrors) {
  auto python = std::make_unique<Interpreter>();
  Value list = python->eval("[1]"), function = python->global("len");
  imugi::Module module = python->module("host");
  imugi::PythonError error = error_of(*python, "1 / 0");
  python.reset();
  Value copy = list;
  EXPECT_THROW(copy.repr(), UsageError);
  EXPECT_THROW(copy.as<std::vector<int>>(), UsageError);
  EXPECT_THROW(function(list), UsageError);
  EXPECT_THROW(module.def("late", [] {}), UsageError);
  EXPECT_THROW(error.exception().str(), UsageError);
  EXPECT_EQ(error.type(), "ZeroDivisionError");
  EXPECT_THROW(Interpreter().set_global("stale", list), UsageError);
}

TEST(Values, BelongToOneInterpreter) {
  Interpreter first, second;
  Value foreign = first.eval("[1]");
  EXPECT_THROW(second.set_global("item", foreign), UsageError);
  EXPECT_THROW(second.global("len")(std::vector{foreign}), UsageError);
  EXPECT_THROW(second.run(first.compile("pass")), UsageError);
  EXPECT_THROW(Value().repr(), UsageError);
  second.set_global("smuggle", [&] { return foreign; });
  EXPECT_EQ(complaint_of(second, "smuggle()"), "RuntimeError: the Value belongs to another interpreter");
  second.set_global("ask", [&](const std::string& question) { return first.eval(question).repr(); });
  EXPECT_EQ(second.eval("ask('1 + 1')").str(), "2");
}

TEST(Values, KeepTheirObjectAliveAndNoLonger) {
  std::string output;
  Interpreter python({.output = appending_to(output)});
  python.run("class Noisy:\n def __del__(self): print('gone')");
  Value first = python.eval("Noisy()"), second = first;
  first = {};
  EXPECT_EQ(output, "");
  second = {};
  EXPECT_EQ(output, "gone\n");
}

TEST(Interpreters, FreeWhatTheHostGaveThemEvenInCycles) {
  auto token = std::make_shared<int>();
  {
    Interpreter python;
    Value holder = python.eval("[]");
    holder.attribute("append")([token, holder] { return holder; });
    python.set_global("other", [token, holder] {});
  }
  EXPECT_EQ(token.use_count(), 1);
}

TEST(Interpreters, FinishTheirScriptsWhenDestroyed) {
  std::string output;
  Interpreter({.output = appending_to(output)}).run(R"(
import atexit, threading, time
class Noisy:
    def __del__(self): print("finaliser")
kept = Noisy()
atexit.register(print, "atexit")
threading.Thread(target=lambda: (time.sleep(0.01), print("thread"))).start()
threading.Thread(target=time.sleep, args=(1e6,), daemon=True).start()
)");
  EXPECT_EQ(output, "thread\natexit\nfinaliser\n");
}

TEST(Interpreters, MayBeMovedOrDestroyedDuringACall) {
  std::optional<Interpreter> python(std::in_place);
  python->set_global("destroy", [&] { python.reset(); });
  EXPECT_THROW(python->eval("destroy() or 5").as<int>(), UsageError);
  Interpreter first;
  first.set_global("mark", 1);
  Interpreter second = std::move(first);
  EXPECT_EQ(second.global("mark").as<int>(), 1);
}

TEST(Interpreters, ShareNothingAndRunAtOnce) {
  std::promise<void> arrived[2];
  auto work = [&](int side) {
    Interpreter python;
    // With one lock for both, this would never end.
    python.set_global("meet", [&] {
      arrived[side].set_value();
      arrived[1 - side].get_future().wait();
    });
    python.set_global("side", side);
    python.run("import builtins, json, re\nbuiltins.mark = side\nmeet()");
    return python.eval("mark, len(re.findall(r'\\d', json.dumps(list(range(1000)))))").repr();
  };
  auto other = std::async(std::launch::async, work, 1);
  EXPECT_EQ(work(0), "(0, 2890)");
  EXPECT_EQ(other.get(), "(1, 2890)");
}

TEST(Interpreters, LiveByTheThousand) {
  std::vector<Interpreter> all(1000);
  for (size_t i = 0; i < all.size(); ++i) all[i].set_global("own", i);
  for (size_t i = 0; i < all.size(); ++i) ASSERT_EQ(all[i].eval("own + 1").as<size_t>(), i + 1);
}

TEST(Threads, OfTheHostTakeTurns) {
  Interpreter python;
  python.run(
      "import threading\ncount = 0\ndef bump():\n global count\n count += 1\n return "
      "[threading.current_thread().name]");
  Value bump = python.global("bump");
  std::vector<std::jthread> threads;
  for (int i = 0; i < 4; ++i) {
    threads.emplace_back([bump] {
      for (int turn = 0; turn < 500; ++turn) EXPECT_EQ(bump()[0].as<std::string>(), "MainThread");
    });
  }
  threads.clear();
  EXPECT_EQ(python.global("count").as<int>(), 2000);
}

TEST(Threads, OfTheHostHaveTheirOwnStacksChecked) {
  Interpreter python;
  python.run("import sys\nsys.setrecursionlimit(10 ** 7)\nnest = []\nfor _ in range(10 ** 5): nest = [nest]");
  std::jthread([&] { EXPECT_EQ(error_of(python, "repr(nest)").type(), "RecursionError"); }).join();
  EXPECT_EQ(error_of(python, "repr(nest)").type(), "RecursionError");
}

TEST(Threads, OfAScriptCallTheHostOnlyDuringACall) {
  int ticks = 0;  // It must outlive the interpreter, whose threads run again while it shuts down.
  Interpreter python;
  python.set_global("tick", [&] { return ticks = python.eval("1").as<int>() + ticks; });
  python.run(R"(
import threading, time
def run():
    while True: tick()
for _ in range(2): threading.Thread(target=run, daemon=True).start()
while tick() < 1000: time.sleep(0.001)
)");
  int before = ticks;
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(ticks, before);
}

TEST(Process, StaysTheHosts) {
  auto state = [] {
    std::string text = std::setlocale(LC_ALL, nullptr);
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction action {};
      sigaction(number, nullptr, &action);
      text += action.sa_handler == SIG_DFL ? '-' : action.sa_handler == SIG_IGN ? 'i' : 'h';
    }
    return text;
  };
  Interpreter python({.grants = {.everything = true}});
  python.run("import faulthandler, locale, os, signal, socket, threading\nthreading.Thread().start()");
  std::string before = state();
  for (const char* source :
       {"os._exit(1)", "os.abort()", "os.execv('/bin/true', ['true'])", "signal.signal(2, print)",
        "locale.setlocale(locale.LC_ALL, 'C.UTF-8')", "faulthandler.enable(2)", "import readline",
        "reader, writer = os.pipe(); os.close(reader); os.write(writer, b'x')", "socket.socketpair()[0].send(b'x')"}) {
    EXPECT_THROW(python.run(source), imugi::PythonError) << source;
  }
  EXPECT_EQ(state(), before);
}

}  // namespace
