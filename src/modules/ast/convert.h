// Syntax trees to and from the objects of the `ast` module. Everything here is driven by the table in syntax/schema.h.
#pragma once

#include "object/thread.h"
#include "syntax/compilation.h"
#include "syntax/schema.h"

namespace imugi {

class CompileSession;

// The flags of compile() that are not __future__ features.
namespace compile_flag {
inline constexpr int kDontImplyDedent = 0x200, kOnlyAst = 0x400, kTypeComments = 0x1000, kAllowTopLevelAwait = 0x2000,
                     kAllowIncompleteInput = 0x4000;
inline constexpr int kAll = kDontImplyDedent | kOnlyAst | kTypeComments | kAllowTopLevelAwait | kAllowIncompleteInput;
}  // namespace compile_flag

inline constexpr const char* kPositionNames[] = {"lineno", "col_offset", "end_lineno", "end_col_offset"};

struct TreeClasses {
  Ref<Type> base;
  Ref<Type> nodes[ast::kKindCount];
  Ref<Type> categories[ast::kFieldTypeCount];            // Null for what is not a node.
  std::vector<Ref<>> enumerators[ast::kFieldTypeCount];  // The one instance of each operator and context.
  std::vector<Ref<Str>> field_names[ast::kKindCount];
};

// Made on first use.
Result<TreeClasses*> tree_classes(Thread& t);

Result<bool> is_tree_object(Thread& t, Object& object);
Result<Ref<>> tree_to_object(Thread& t, CompileSession& session, ast::Root& root);
// The root must be of the kind that the compilation's mode asks for. The result is not validated.
Result<ast::Root*> tree_from_object(Thread& t, Compilation& compilation, Object& object);

}  // namespace imugi
