// The compiler: from a syntax tree to the stack bytecode that CPython 3.11 would give, byte for byte.
//
//     __future__ imports -> folding -> scopes -> a flow graph for each body -> optimisation -> assembly
#pragma once

#include <string_view>

#include "bytecode/code_unit.h"
#include "syntax/ast.h"
#include "syntax/compilation.h"

namespace imugi {

// These return a Code constant of the compilation's pool, or throw CompileError. The tree is folded in place.
const Constant* compile_tree(Compilation& compilation, ast::Root& root);
const Constant* compile_source(Compilation& compilation, std::string_view source);

// Adds the features that the tree imports to the options. Returns the line of the last such import, or -1.
int apply_future_imports(Compilation& compilation, const ast::Root& root);

// Replaces operations on constants with their results, within CPython's limits on size.
void fold_constants(Compilation& compilation, ast::Root& root);

}  // namespace imugi
