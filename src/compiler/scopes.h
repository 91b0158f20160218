// Scopes: which names each body binds and uses, and where each of them lives at run time.
#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "syntax/ast.h"
#include "syntax/compilation.h"

namespace imugi {

// The numbers in this file are those that the `symtable` module expects.
namespace symbol_flag {
inline constexpr int kGlobal = 1, kAssigned = 2, kParameter = 4, kNonlocal = 8, kUsed = 16, kFree = 32;
inline constexpr int kFreeInClass = 64;  // Bound by a class, while its methods use an outer variable of that name.
inline constexpr int kImported = 128, kAnnotated = 256, kIterationVariable = 512;
inline constexpr int kBound = kAssigned | kParameter | kImported;
}  // namespace symbol_flag

enum class Binding : uint8_t { Unknown, Local, ExplicitGlobal, ImplicitGlobal, Free, Cell };

struct Symbol {
  Identifier name;
  int flags = 0;
  Binding binding = Binding::Unknown;
  Position declaration;  // Of its first `global` or `nonlocal` statement.
};

struct Scope {
  enum class Type : uint8_t { Function, Class, Module, Annotation };

  Type type;
  Identifier name;
  const ast::Node* node;
  Scope* parent;
  std::vector<Symbol> symbols;  // In order of appearance.
  std::unordered_map<Identifier, size_t> indexes;
  std::vector<Identifier> parameters;
  std::vector<Scope*> children;
  bool is_nested = false;  // Within a function.
  bool is_comprehension = false;
  bool is_generator = false;
  bool is_coroutine = false;
  bool needs_class_cell = false;

  Symbol* find(Identifier id) {
    auto found = indexes.find(id);
    return found == indexes.end() ? nullptr : &symbols[found->second];
  }
  Symbol& find_or_add(Identifier id) {
    auto [entry, is_new] = indexes.try_emplace(id, symbols.size());
    return is_new ? symbols.emplace_back(Symbol{id}) : symbols[entry->second];
  }
  int flags_of(Identifier id) {
    Symbol* symbol = find(id);
    return symbol ? symbol->flags : 0;
  }
};

struct ScopeTable {
  std::deque<Scope> scopes;  // The module comes first.
  std::unordered_map<const ast::Node*, Scope*> by_node;
};

ScopeTable analyze_scopes(Compilation& compilation, ast::Root& root);

// The second half of analyze_scopes: gives every symbol its binding.
void resolve_bindings(Compilation& compilation, Scope& module);

// Inside class C, `__name` stands for `_C__name`. `class_name` may be null.
Identifier mangle(ConstantPool& pool, Identifier class_name, Identifier name);

// In the order of their slots: positional, keyword-only, *args and **kwargs.
std::vector<ast::Arg*> all_parameters(const ast::Arguments& arguments);

}  // namespace imugi
