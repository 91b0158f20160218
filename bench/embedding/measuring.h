// What the programs here share. Each prints its figures as lines of a name, a tab and a number.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

inline constexpr int kCalls = 1'000'000;
inline constexpr const char* kPythonCallers = R"(
def add(a, b): return a + b
def call_host(count):
    for n in range(count): host_add(n, 1)
)";

inline void report(const char* name, double figure) { std::printf("%s\t%g\n", name, figure); }

// `field` is "VmRSS:" or "VmHWM:".
inline double status_kib(std::string_view field = "VmRSS:") {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kib;
  }
  return kib;
}

template <class Work>
double seconds_of(Work work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

template <class Work>
double best_seconds(int runs, Work work) {
  double best = seconds_of(work);
  while (--runs > 0) best = std::min(best, seconds_of(work));
  return best;
}

// `make()` gives an interpreter that has run its line. All stay alive, so that none reuses another's memory.
template <class Make>
void report_creation(const char* time_name, const char* memory_name, int count, Make make) {
  std::vector<decltype(make())> all;
  all.reserve(count + 1);
  all.push_back(make());  // This pages the code in.
  double before = status_kib();
  std::vector<double> times(count);
  for (double& time : times) time = seconds_of([&] { all.push_back(make()); });
  std::sort(times.begin(), times.end());
  report(time_name, 1e3 * times[count / 2]);
  report(memory_name, (status_kib() - before) / count);
}

// `work()` makes an interpreter and keeps it busy.
template <class Work>
void report_scaling(Work work) {
  double one = 1e9, two = 1e9;
  for (int run = 0; run < 60; ++run) {
    one = std::min(one, seconds_of(work));
    two = std::min(two, seconds_of([&] {
                     std::jthread other(work);
                     work();
                   }));
  }
  report("work of two on two threads", 2 * one / two);
}

template <class Call>
void report_call_into_script(const char* name, Call add) {
  report(name, 1e9 / kCalls * best_seconds(5, [&] {
                 for (int n = 0; n < kCalls; ++n) {
                   if (add(n, 1) != n + 1) std::abort();
                 }
               }));
}

template <class Loop>
void report_call_into_host(Loop loop) {
  report("call of the host, ns", 1e9 / kCalls * best_seconds(5, loop));
}
