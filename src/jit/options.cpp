#include "jit/options.h"

#include <charconv>

#include "types/settings.h"

namespace imugi::jit {

namespace {

bool apply(Options& options, std::string_view word) {
  constexpr std::string_view kSeeded = "stress:";
  if (word == "on" || word == "off") {
    options.is_off = word == "off";
  } else if (word == "always") {
    options.is_eager = true;
  } else if (word == "stress" || word.starts_with(kSeeded)) {
    options.is_eager = true;
    options.stress_seed = 1;
    if (word == "stress") return true;
    auto [end, error] = std::from_chars(word.begin() + kSeeded.size(), word.end(), *options.stress_seed);
    return error == std::errc() && end == word.end();
  } else if (word == "report") {
    options.reports = true;
  } else if (word == "perf") {
    options.writes_perf_map = true;
  } else if (word == "faulty") {
    options.is_faulty = true;
  } else {
    return false;
  }
  return true;
}

Result<void> apply_all(Thread& t, Options& options, std::string_view words) {
  for (size_t start = 0; start <= words.size();) {
    std::string_view word = words.substr(start, words.find(',', start) - start);
    if (!apply(options, word)) {
      return t.raise(exc::ValueError,
                     "-X jit and IMUGI_JIT take on, off, always, stress, stress:SEED, report or perf, not '{}'", word);
    }
    start += word.size() + 1;
  }
  return {};
}

}  // namespace

Result<Options> read_options(Thread& t) {
  const Config& config = t.interpreter.config;
  Options options;
  if (const char* words = environment_setting(config, "IMUGI_JIT")) TRY(apply_all(t, options, words));
  for (std::string_view option : config.x_options) {
    if (option.starts_with("jit=")) TRY(apply_all(t, options, option.substr(4)));
  }
  options.is_off = options.is_off || !config.jit;
  return options;
}

}  // namespace imugi::jit
