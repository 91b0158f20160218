#include "types/code/debug_ranges.h"

#include "bytecode/tables.h"
#include "object/bytes_builder.h"
#include "types/settings.h"

namespace imugi {
namespace {

struct DebugRanges {
  std::optional<bool> are_dropped;
};

// The first bytes of two forms of entry, to which the length less one is added.
constexpr uint8_t kLineOnly = 0xe8, kNoPosition = 0xf8;

}  // namespace

Result<void> drop_columns_if_asked(Thread& t, Code& code) {
  std::optional<bool>& are_dropped = t.state<DebugRanges>().are_dropped;
  if (!are_dropped)
    are_dropped = extra_setting(t.interpreter.config, "no_debug_ranges", "PYTHONNODEBUGRANGES").has_value();
  if (!*are_dropped) return {};
  BytesBuilder table(t);
  int line = code.first_line;
  for (PositionReader reader(code.line_table->span(), line); auto entry = reader.next();) {
    bool has_line = entry->position.line != -1;
    table.append(static_cast<uint8_t>((has_line ? kLineOnly : kNoPosition) + entry->end - entry->start - 1));
    if (!has_line) continue;
    int64_t change = int64_t{entry->position.line} - std::exchange(line, entry->position.line);
    uint64_t bits = change < 0 ? -change * 2 + 1 : change * 2;
    for (; bits >= 64; bits >>= 6) table.append(static_cast<uint8_t>(64 | (bits & 63)));
    table.append(static_cast<uint8_t>(bits));
  }
  code.line_table = TRY(table.finish());
  return {};
}

}  // namespace imugi
