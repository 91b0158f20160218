// Code objects, and the functions, cells and bound methods that make them callable.
#pragma once

#include "object/bytes.h"
#include "object/dict.h"
#include "object/str.h"
#include "object/tuple.h"

namespace imugi {

struct Executable;

// Immutable once it runs. Whoever fills one in calls finish().
struct Code : Object {
  static constexpr const TypeSpec* kCoreSpec = &kCodeSpec;
  static constexpr bool kAcyclic = true;

  // The register code, fast and plain, made on first use. Opaque to this layer.
  Executable* executables[2] = {};
  // What compiled code calls: machine code, or else Hooks::call_interpreted.
  const void* entry = nullptr;
  bool is_watched = false;  // The JIT wants to hear of its end.
  uint32_t flags = 0;
  int argument_count = 0;  // Positional ones, positional-only included.
  int positional_only_count = 0;
  int keyword_only_count = 0;
  int stack_size = 0;
  int first_line = 0;
  int local_count = 0;  // These four come from finish().
  int cell_count = 0;
  int free_count = 0;
  int first_traceable = 0;  // The code unit of the first Resume.

  Field<Bytes> bytecode;
  Field<Tuple> constants;
  Field<Tuple> names;
  Field<Tuple> slot_names;  // Locals, cells and free variables: CPython's "localsplus".
  Field<Bytes> slot_kinds;  // A local_kind for each.
  Field<Str> filename;
  Field<Str> name;
  Field<Str> qualified_name;
  Field<Bytes> line_table;
  Field<Bytes> exception_table;
  WeakList weak_references;
  void edges(auto& visit) {
    visit(constants, names, slot_names, slot_kinds, filename, name, qualified_name, line_table, exception_table,
          bytecode);
  }
  void release();
  ~Code();

  // Checks that the fields agree with each other (ValueError), and derives the counts. All names are exact strs.
  Result<void> finish(Thread& t);
  int slot_count() const { return static_cast<int>(slot_names->size); }
  int line_at(int code_unit) const;  // -1 if it has none.
};

struct Cell : Object {
  static constexpr const TypeSpec* kCoreSpec = &kCellSpec;
  Field<> value;
  void edges(auto& visit) { visit(value); }
  static Result<Ref<Cell>> make(Thread& t, Ref<> value);
};

struct Function : Object {
  static constexpr const TypeSpec* kCoreSpec = &kFunctionSpec;
  Field<Code> code;
  Field<Dict> globals;
  Field<> builtins;  // Usually a dict.
  Field<Tuple> defaults;
  Field<Dict> keyword_defaults;
  Field<Tuple> closure;
  Field<Str> name;
  Field<Str> qualified_name;
  Field<> doc;
  Field<> module;
  Field<> annotations;  // A tuple of names and values until someone asks for the dict.
  Field<Dict> dict;
  WeakList weak_references;
  void edges(auto& visit) {
    visit(globals, builtins, module, defaults, keyword_defaults, doc, dict, closure, annotations, code, name,
          qualified_name);
  }

  static Result<Ref<Function>> make(Thread& t, Code& code, Dict& globals);
  static Result<Ref<Function>> make(Thread& t, Code& code, Dict& globals, Object& builtins);
};

struct BoundMethod : Object {
  static constexpr const TypeSpec* kCoreSpec = &kBoundMethodSpec;
  Field<> function;
  Field<> self;
  WeakList weak_references;
  void edges(auto& visit) { visit(function, self); }
  static Result<Ref<BoundMethod>> make(Thread& t, Object& function, Object& self);
};

// Runs module-level, class-body or eval code. `locals` is any mapping.
Result<Ref<>> run_code(Thread& t, Code& code, Dict& globals, Object& locals, Tuple* closure = nullptr);
// Calls a function of no arguments with `locals` as its namespace, as a class body is run.
Result<Ref<>> run_with_locals(Thread& t, Function& function, Object& locals);

}  // namespace imugi
