// CPython through pybind11. Its further interpreters share one GIL with the first.
#include <pybind11/embed.h>

#include "measuring.h"

namespace {

namespace py = pybind11;

auto running(const char* source) {
  return [source] {
    PyThreadState* state = Py_NewInterpreter();
    if (state == nullptr || PyRun_SimpleString(source) != 0) std::abort();
    return state;
  };
}

}  // namespace

int main() {
  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.site_import = 0;
  PyConfig_SetString(&config, &config.executable, L"/usr/bin/python3.11");
  py::initialize_interpreter(&config);
  py::globals()["host_add"] = py::cpp_function([](int a, int b) { return a + b; });
  py::exec(kPythonCallers);
  py::object add = py::globals()["add"];
  report_call_into_script("call of the script, ns", [&](int a, int b) { return add(a, b).cast<int>(); });
  report_call_into_host([] { py::globals()["call_host"](kCalls); });

  report_creation("create and run one line, ms", "idle, KiB", 100, running("x = 1 + 1"));
  report_creation("create and import json, ms", "idle after import json, KiB", 100, running("import json"));
  std::fflush(stdout);
  std::_Exit(0);  // CPython cannot be finalised while those are alive.
}
