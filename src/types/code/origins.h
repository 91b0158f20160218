// Where an object came from: what imugi.why() and the audit answer with.
//
// A constant can outlive its code, as at the prompt, so the fact has to stay with the object: the compiler notes each
// constant's block with the number of its compilation. That would slow an import from a .pyc, so loaded constants are
// instead looked for in the live code, and those that outlive their code have their addresses listed when it dies.
// Nothing here holds a reference, so no count or lifetime changes, and running code never looks at any of it.
#pragma once

#include <string>

#include "object/code.h"

namespace imugi {

struct Origin {
  enum class Kind : uint8_t { SmallInt, Singleton, Interned, Constant, RunTime };

  Kind kind = Kind::RunTime;
  uint64_t compilation = 0;  // Zero unless it was made as a constant.
};

// It may search the heap, and runs no Python code.
Origin origin_of(Thread& t, Object& object);

struct CompilationRecord {
  uint64_t number;
  std::string filename;
  std::string source;  // Empty if there was none, or too much to keep.
  bool is_decoded;     // The source is UTF-8, whatever its coding line says.
};

// Gives the new compilation's number. All the loaded code of one file counts as one more compilation.
uint64_t log_compilation(Thread& t, Str& filename, std::string_view source = {}, bool is_decoded = true);
// Null once the log has forgotten it. Good until the next compilation.
const CompilationRecord* find_compilation(Thread& t, uint64_t number);
// The latest one of this file before compilation `number`.
const CompilationRecord* compilation_before(Thread& t, uint64_t number, Str& filename);

// Marks a value that has just been made, which may move it. What is shared already comes back as it is.
Result<Ref<>> as_constant(Thread& t, Ref<> value, uint64_t compilation);
// For a code object that is about to die.
void remember_surviving_constants(Code& code);

}  // namespace imugi
