// From source bytes to a syntax tree, and back from an expression to text.
#pragma once

#include <string>
#include <string_view>

#include "syntax/ast.h"
#include "syntax/compilation.h"

namespace imugi {

// Throws CompileError.
ast::Root* parse(Compilation& compilation, std::string_view source);

// Throws unless a tree that did not come from the parser is one that the compiler can work on.
void validate(Compilation& compilation, ast::Root& root);

// The text that `from __future__ import annotations` stores for an annotation.
std::string unparse(Compilation& compilation, const ast::Expr& expression);

}  // namespace imugi
