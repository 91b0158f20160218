// Measures what one more interpreter costs a host program.  Usage: interpreter-cost LIBRARY_FOLDER

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <memory>
#include <vector>

#include "runtime/runtime.h"

namespace {

constexpr int kInterpreters = 100;

double resident_kib() {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == "VmRSS:") status >> kib;
  }
  return kib;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: interpreter-cost LIBRARY_FOLDER\n", stderr);
    return 2;
  }
  imugi::Config config;
  config.library_directory = argv[1];
  config.import_site = false;

  // All stay alive, so that none reuses another's memory. The first also pages the program in, and does not count.
  std::vector<std::unique_ptr<imugi::Runtime>> runtimes;
  std::vector<double> milliseconds;
  double kib_before = 0;
  for (int i = 0; i <= kInterpreters; ++i) {
    if (i == 1) kib_before = resident_kib();
    auto start = std::chrono::steady_clock::now();
    runtimes.push_back(std::make_unique<imugi::Runtime>(config));
    if (runtimes.back()->start().failed()) {
      std::fprintf(stderr, "An interpreter could not start with the library in %s\n", argv[1]);
      return 1;
    }
    milliseconds.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  std::printf("one more interpreter, without site: %.2f ms (median of %d), %.0f KiB resident\n",
              milliseconds[kInterpreters / 2], kInterpreters, (resident_kib() - kib_before) / kInterpreters);
  return 0;
}
