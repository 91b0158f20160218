#include "compiler/compile.h"

#include <fmt/core.h>

#include "compiler/generator.h"
#include "syntax/parse.h"

namespace imugi {
namespace {

constexpr std::string_view kSettledFeatures[] = {"nested_scopes",    "generators",     "division",
                                                 "absolute_import",  "with_statement", "print_function",
                                                 "unicode_literals", "generator_stop"};

void enable_feature(Compilation& compilation, std::string_view feature, const Position& position) {
  if (feature == "annotations") {
    compilation.options.future_flags |= code_flag::kFutureAnnotations;
  } else if (feature == "barry_as_FLUFL") {
    compilation.options.future_flags |= code_flag::kFutureBarryAsBdfl;
  } else if (std::find(std::begin(kSettledFeatures), std::end(kSettledFeatures), feature) ==
             std::end(kSettledFeatures)) {
    compilation.fail_analysis(
        {position.line, position.line, position.column, CompileError::kNoOffset - 1},
        feature == "braces" ? "not a chance" : fmt::format("future feature {} is not defined", feature));
  }
}

}  // namespace

int apply_future_imports(Compilation& compilation, const ast::Root& root) {
  using namespace ast;
  Body body = root.is(Kind::Module)        ? root.as<Module>().body
              : root.is(Kind::Interactive) ? root.as<Interactive>().body
                                           : Body();
  int last_import_line = -1, previous_line = 0;
  bool is_late = false;
  for (const Stmt* statement : body.subspan(docstring(body) ? 1 : 0)) {
    const Position& position = statement->position;
    // The code generator rejects late imports by their line, so only those that share a line are left to this loop.
    if (is_late && position.line > previous_line) break;
    previous_line = position.line;
    Identifier module = statement->is(Kind::ImportFrom) ? statement->as<ImportFrom>().module : nullptr;
    if (!module || module->text() != "__future__") {
      is_late = true;
      continue;
    }
    if (is_late)
      compilation.fail_analysis({position.line, position.line, position.column - 1, CompileError::kNoOffset - 1},
                                kLateFutureImport);
    for (const Alias* alias : statement->as<ImportFrom>().names)
      enable_feature(compilation, alias->name->text(), position);
    last_import_line = position.line;
  }
  return last_import_line;
}

const Constant* compile_tree(Compilation& compilation, ast::Root& root) {
  if (root.is(ast::Kind::FunctionType))
    fail_compilation(CompileError::Kind::Value, "function type comments cannot be compiled");
  int last_future_line = apply_future_imports(compilation, root);
  fold_constants(compilation, root);
  ScopeTable scopes = analyze_scopes(compilation, root);
  return ast::CodeGenerator(compilation, scopes, last_future_line).compile(root);
}

const Constant* compile_source(Compilation& compilation, std::string_view source) {
  return compile_tree(compilation, *parse(compilation, source));
}

}  // namespace imugi
