// Decides where each name lives. A use that finds its variable in an enclosing function makes that variable a cell, and
// makes the name free in every scope on the way.
#include <fmt/core.h>

#include "compiler/scopes.h"

namespace imugi {
namespace {

// The scope whose variable `name` means inside `inner`, or null if it is global.
Scope* find_owner(Scope& inner, Identifier name) {
  for (Scope* scope = inner.parent; scope && scope->parent; scope = scope->parent) {
    if (scope->type == Scope::Type::Class) {
      if (name->text() == "__class__") return scope;
      continue;
    }
    int flags = scope->flags_of(name);
    if ((flags & symbol_flag::kGlobal) != 0) return nullptr;
    if ((flags & symbol_flag::kBound) != 0 && (flags & symbol_flag::kNonlocal) == 0) return scope;
  }
  return nullptr;
}

void capture(Compilation& compilation, Scope& inner, Scope& owner, Identifier name) {
  for (Scope* scope = inner.parent; scope != &owner; scope = scope->parent) {
    compilation.count_work(scope->find(name) ? 0 : 3 * sizeof(Symbol));
    Symbol& symbol = scope->find_or_add(name);
    if (symbol.binding == Binding::Unknown) symbol.binding = Binding::Free;
    if (scope->type == Scope::Type::Class && symbol.binding != Binding::Free) symbol.flags |= symbol_flag::kFreeInClass;
  }
  if (owner.type == Scope::Type::Class) {
    owner.needs_class_cell = true;
  } else {
    owner.find(name)->binding = Binding::Cell;
  }
}

Binding choose_binding(Compilation& compilation, Scope& scope, const Symbol& symbol) {
  compilation.count_work();
  bool is_nonlocal = (symbol.flags & symbol_flag::kNonlocal) != 0;
  if ((symbol.flags & symbol_flag::kGlobal) != 0) {
    if (is_nonlocal)
      compilation.fail_analysis(symbol.declaration,
                                fmt::format("name '{}' is nonlocal and global", symbol.name->text()));
    return Binding::ExplicitGlobal;
  }
  if (!is_nonlocal && (symbol.flags & symbol_flag::kBound) != 0) return Binding::Local;
  if (Scope* owner = find_owner(scope, symbol.name)) {
    capture(compilation, scope, *owner, symbol.name);
    return Binding::Free;
  }
  if (!is_nonlocal) return Binding::ImplicitGlobal;
  compilation.fail_analysis(symbol.declaration,
                            scope.parent ? fmt::format("no binding for nonlocal '{}' found", symbol.name->text())
                                         : "nonlocal declaration not allowed at module level");
}

}  // namespace

void resolve_bindings(Compilation& compilation, Scope& module) {
  for (std::vector<Scope*> pending{&module}; !pending.empty();) {
    Scope& scope = *pending.back();
    pending.pop_back();
    for (Symbol& symbol : scope.symbols) symbol.binding = choose_binding(compilation, scope, symbol);
    pending.insert(pending.end(), scope.children.rbegin(), scope.children.rend());
  }
}

}  // namespace imugi
