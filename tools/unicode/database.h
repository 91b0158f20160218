// Reads the Unicode Character Database's files, keeping what version 14.0 had.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/unicode.h"

namespace imugi::unicode {

struct Character {
  std::string name;
  std::string category = "Cn";
  std::string bidirectional;
  std::string east_asian_width = "F";  // What Python answers for unassigned code points.
  std::string decomposition_tag;
  std::u32string decomposition;
  std::u32string cases[4];  // Indexed by Case; empty where the character maps to itself.
  std::string numeric;      // An integer or a fraction.
  unsigned flags = 0;
  int combining = 0;
  int digit = 0;
  bool composition_excluded = false;
};

struct Database {
  std::map<char32_t, Character> characters;  // Only the assigned ones.
  std::map<std::string, char32_t> aliases;
  std::map<std::string, std::u32string> sequences;
  std::map<char32_t, double> ages;
};

// Throws std::runtime_error if a file is missing.
Database read_database(const std::string& folder);

}  // namespace imugi::unicode
