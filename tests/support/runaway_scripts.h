// Reads runaway_scripts.txt, for the tests and the benchmark.
#pragma once

#include <fstream>
#include <string>
#include <vector>

struct RunawayScript {
  std::string limits, name, preparation, source;

  bool is_stopped_by(std::string_view limit) const { return limits.find(limit) != std::string::npos; }
};

inline std::vector<RunawayScript> read_runaway_scripts() {
  std::vector<RunawayScript> scripts;
  std::ifstream file(RUNAWAY_SCRIPTS);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("== ")) {
      scripts.push_back({line.substr(0, line.find(':')), line.substr(line.find(':') + 2), "", ""});
    } else if (!scripts.empty() && line == "---") {
      scripts.back().preparation.swap(scripts.back().source);
    } else if (!scripts.empty()) {
      scripts.back().source += line + '\n';
    }
  }
  return scripts;
}
