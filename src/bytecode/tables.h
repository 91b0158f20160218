// The two side tables of a code object: source positions (co_linetable) and exception handlers (co_exceptiontable).
//
// All offsets count code units. The readers accept any bytes: a damaged table ends early or gives meaningless
// numbers, which the caller checks against the code.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "syntax/position.h"

namespace imugi {

struct PositionEntry {
  int start = 0;
  int end = 0;  // Exclusive.
  Position position;
};

class PositionReader {
 public:
  PositionReader(std::span<const uint8_t> table, int first_line) : table_(table), line_(first_line) {}
  std::optional<PositionEntry> next();
  // Much quicker than next(), for units in rising order. -1 if the unit has no line.
  int line_at(int unit) { return unit < offset_ ? latest_line_ : advance_to(unit); }

 private:
  int advance_to(int unit);
  uint8_t read_byte() { return cursor_ < table_.size() ? table_[cursor_++] : 0; }
  uint32_t read_varint();
  void read_line_delta();

  std::span<const uint8_t> table_;
  size_t cursor_ = 0;
  int offset_ = 0;
  int latest_line_ = -1;
  uint32_t line_;  // Unsigned, so that a damaged table wraps around.
};

// The position of one code unit; all unknown if the table does not reach it.
Position find_position(std::span<const uint8_t> table, int first_line, int unit);

class PositionWriter {
 public:
  explicit PositionWriter(int first_line) : line_(first_line) {}
  void add(const Position& position, int units);
  std::string take() { return std::move(table_); }

 private:
  void add_entry(const Position& position, int units);
  void write_varint(uint32_t value);
  void write_signed_varint(int value);

  std::string table_;
  int line_;
};

struct ExceptionEntry {
  int start = 0;
  int end = 0;  // Exclusive.
  int target = 0;
  int depth = 0;              // How many stack values the handler keeps.
  bool pushes_lasti = false;  // Whether the raising offset is pushed under the exception.
};

std::vector<ExceptionEntry> read_exception_table(std::span<const uint8_t> table);
void write_exception_entry(std::string& table, const ExceptionEntry& entry);

}  // namespace imugi
