#include <imugi/imugi.h>

#include "measuring.h"

namespace {

auto running(const char* source) {
  return [source] {
    imugi::Interpreter python;
    python.run(source);
    return python;
  };
}

void report_churn() {
  auto churn = [](int count) {
    while (count-- > 0) running("cycle = [1]; cycle.append(cycle)")();
    return status_kib();
  };
  double before = churn(100);
  report("growth after 10,000 made and destroyed, KiB", churn(10'000) - before);
}

}  // namespace

int main() {
  using namespace std::chrono_literals;
  report_churn();
  report_creation("create and run one line, ms", "idle, KiB", 1000, running("x = 1 + 1"));
  report_creation("create and import json, ms", "idle after import json, KiB", 300, running("import json"));
  report_scaling(running("total = 0\nfor n in range(1_000_000): total += len(str(n))"));

  imugi::Interpreter python;
  python.set_global("host_add", [](int a, int b) { return a + b; });
  python.run(kPythonCallers);
  imugi::Value add = python.global("add");
  report_call_into_script("call of the script, ns", [&](int a, int b) { return add(a, b).as<int>(); });
  report_call_into_script("the same with limits, ns",
                          [&](int a, int b) { return add.call({.steps = 100, .time = 1s}, a, b).as<int>(); });
  report_call_into_host([&] { python.global("call_host")(kCalls); });
}
