#include "bytecode/tables.h"

#include <algorithm>

namespace imugi {
namespace {

// A position entry starts with 1ffffuuu: its form, and the units it covers less one. Forms below kOneLine keep the
// line and hold the column's upper bits themselves.
constexpr int kOneLine = 10, kNoColumns = 13, kLongForm = 14, kNoPosition = 15;
constexpr int kMaxUnitsPerEntry = 8;

// Both tables write numbers six bits to a byte: positions low bits first, handlers high bits first.
constexpr uint8_t kPayload = 0x3f, kContinues = 0x40, kStartsEntry = 0x80;

void write_handler_number(std::string& table, int value, uint8_t mark) {
  for (int shift = 24; shift > 0; shift -= 6) {
    if (value < 1 << shift) continue;
    table += static_cast<char>((value >> shift & kPayload) | kContinues | mark);
    mark = 0;
  }
  table += static_cast<char>((value & kPayload) | mark);
}

}  // namespace

uint32_t PositionReader::read_varint() {
  uint32_t value = 0;
  for (int shift = 0; shift < 32; shift += 6) {
    uint8_t byte = read_byte();
    value |= static_cast<uint32_t>(byte & kPayload) << shift;
    if ((byte & kContinues) == 0) break;
  }
  return value;
}

void PositionReader::read_line_delta() {
  uint32_t value = read_varint();
  line_ += (value & 1) != 0 ? -(value >> 1) : value >> 1;
}

std::optional<PositionEntry> PositionReader::next() {
  if (cursor_ >= table_.size()) return std::nullopt;
  uint8_t head = read_byte();
  PositionEntry entry{.start = offset_, .end = offset_ + (head & 7) + 1};
  offset_ = entry.end;
  Position& position = entry.position;
  int form = head >> 3 & 15;
  uint32_t extra_lines = 0;
  if (form == kNoPosition) return entry;
  if (form == kLongForm) {
    read_line_delta();
    extra_lines = read_varint();
    position.column = static_cast<int>(read_varint() - 1);
    position.end_column = static_cast<int>(read_varint() - 1);
  } else if (form == kNoColumns) {
    read_line_delta();
  } else if (form >= kOneLine) {
    line_ += form - kOneLine;
    position.column = read_byte();
    position.end_column = read_byte();
  } else {
    uint8_t byte = read_byte();
    position.column = form << 3 | byte >> 4;
    position.end_column = position.column + (byte & 15);
  }
  position.line = static_cast<int>(line_);
  position.end_line = static_cast<int>(line_ + extra_lines);
  return entry;
}

int PositionReader::advance_to(int unit) {
  while (offset_ <= unit) {
    if (cursor_ >= table_.size()) return -1;
    uint8_t head = table_[cursor_];
    if (int form = head >> 3 & 15; form < kNoColumns) {
      offset_ += (head & 7) + 1;
      cursor_ += form < kOneLine ? 2 : 3;
      line_ += std::max(form - kOneLine, 0);
      latest_line_ = static_cast<int>(line_);
    } else {
      latest_line_ = next()->position.line;
    }
  }
  return latest_line_;
}

Position find_position(std::span<const uint8_t> table, int first_line, int unit) {
  PositionReader reader(table, first_line);
  while (auto entry = reader.next()) {
    if (unit < entry->end) return entry->position;
  }
  return {};
}

void PositionWriter::write_varint(uint32_t value) {
  for (; value > kPayload; value >>= 6) table_ += static_cast<char>((value & kPayload) | kContinues);
  table_ += static_cast<char>(value);
}

void PositionWriter::write_signed_varint(int value) {
  auto bits = static_cast<uint32_t>(value);
  write_varint(value < 0 ? -bits << 1 | 1 : bits << 1);
}

void PositionWriter::add(const Position& position, int units) {
  for (; units > 0; units -= kMaxUnitsPerEntry) add_entry(position, std::min(units, kMaxUnitsPerEntry));
}

void PositionWriter::add_entry(const Position& position, int units) {
  auto start = [&](int form) { table_ += static_cast<char>(kStartsEntry | form << 3 | (units - 1)); };
  auto [line, end_line, column, end_column] = position;
  if (line < 0) return start(kNoPosition);
  int delta = line - line_;
  line_ = line;
  if (column < 0 || end_column < 0) {
    if (end_line == line || end_line == -1) {
      start(kNoColumns);
      return write_signed_varint(delta);
    }
  } else if (end_line == line) {
    if (delta == 0 && column < 80 && end_column >= column && end_column - column < 16) {
      start(column >> 3);
      table_ += static_cast<char>((column & 7) << 4 | (end_column - column));
      return;
    }
    if (delta >= 0 && delta < 3 && column < 128 && end_column < 128) {
      start(kOneLine + delta);
      table_ += static_cast<char>(column);
      table_ += static_cast<char>(end_column);
      return;
    }
  }
  start(kLongForm);
  write_signed_varint(delta);
  write_varint(static_cast<uint32_t>(end_line) - line);
  write_varint(static_cast<uint32_t>(column) + 1);
  write_varint(static_cast<uint32_t>(end_column) + 1);
}

std::vector<ExceptionEntry> read_exception_table(std::span<const uint8_t> table) {
  size_t cursor = 0;
  auto read = [&] {
    uint32_t value = 0;
    while (cursor < table.size()) {
      uint8_t byte = table[cursor++];
      value = value << 6 | (byte & kPayload);
      if ((byte & kContinues) == 0) break;
    }
    return static_cast<int>(value & 0x3fffffff);
  };
  std::vector<ExceptionEntry> entries;
  while (cursor < table.size()) {
    int start = read();
    int size = read();
    int target = read();
    int depth_and_lasti = read();
    entries.push_back({start, start + size, target, depth_and_lasti >> 1, (depth_and_lasti & 1) != 0});
  }
  return entries;
}

void write_exception_entry(std::string& table, const ExceptionEntry& entry) {
  write_handler_number(table, entry.start, kStartsEntry);
  write_handler_number(table, entry.end - entry.start, 0);
  write_handler_number(table, entry.target, 0);
  write_handler_number(table, entry.depth << 1 | static_cast<int>(entry.pushes_lasti), 0);
}

}  // namespace imugi
