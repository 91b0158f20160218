// A compiled function, class or module body as plain data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "syntax/constant.h"

namespace imugi {

// The parts are constants of one pool, so equal tuples and tables are shared between units, as in CPython.
struct CodeUnit {
  const Constant* code;         // Bytes.
  const Constant* constants;    // A tuple.
  const Constant* names;        // A tuple of strings.
  const Constant* local_names;  // A tuple of strings: locals, then the other cells, then free variables.
  const Constant* local_kinds;  // Bytes, each of local_kind flags.
  const Constant* name;
  const Constant* qualified_name;
  const Constant* line_table;       // Bytes.
  const Constant* exception_table;  // Bytes.
  int32_t argument_count;           // Including the positional-only ones.
  int32_t positional_only_count;
  int32_t keyword_only_count;
  int32_t stack_size;
  int32_t first_line;
  uint32_t flags;
};

// Equal units become one constant, as happens when a `finally` block is compiled twice.
inline const Constant* make_code_constant(ConstantPool& pool, const CodeUnit& unit) {
  static_assert(std::has_unique_object_representations_v<CodeUnit>);
  return pool.intern(Constant::Kind::Code, {reinterpret_cast<const char*>(&unit), sizeof unit});
}

}  // namespace imugi
