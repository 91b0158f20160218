// libFuzzer's entry. It hands each input to the function of targets.py that IMUGI_FUZZ_TARGET names.
//
// The interpreter is in the sandbox and under limits, since some targets run what they have read.
#include <imugi/imugi.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace {

class Target {
 public:
  Target() : python_({.memory_limit = 128 << 20, .limits = {.steps = 300'000}}) {
    const char* name = std::getenv("IMUGI_FUZZ_TARGET");
    python_.run_file(FUZZ_TARGETS, {.steps = INT64_MAX / 2});
    function_ = python_.global("TARGETS")[name != nullptr ? name : "set IMUGI_FUZZ_TARGET"];
  }

  // False if it has reached the limit on memory, which may have left the interpreter full.
  bool run(const imugi::Bytes& input) {
    try {
      (*function_)(input);
    } catch (const imugi::LimitError& error) {
      return error.limit() != imugi::Limit::Memory || python_.usage().memory < (64 << 20);
    } catch (const imugi::PythonError& error) {
      std::fprintf(stderr, "%s\n", error.traceback().c_str());
      std::abort();
    }
    return true;
  }

 private:
  imugi::Interpreter python_;
  std::optional<imugi::Value> function_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static auto* target = new Target;
  auto* bytes = reinterpret_cast<const std::byte*>(data);
  if (!target->run(imugi::Bytes(bytes, bytes + size))) delete std::exchange(target, new Target);
  return 0;
}
