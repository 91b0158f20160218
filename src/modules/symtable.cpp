// _symtable: the compiler's scopes as objects.
#include "compiler/compile.h"
#include "compiler/scopes.h"
#include "modules/builtins/builtins.h"
#include "syntax/parse.h"
#include "types/code/compile.h"

namespace imugi {
namespace {

constexpr int kBindingShift = 11;

struct ScopeEntry : Object {
  static const TypeSpec spec;
  Field<> name;
  Field<Dict> symbols;
  Field<List> parameters, children;
  int scope_type = 0, line = 0;
  bool is_nested = false;
  void edges(auto& visit) { visit(name, symbols, parameters, children); }
};

uintptr_t scope_entry_id(Thread&, ScopeEntry& self) { return reinterpret_cast<uintptr_t>(&self); }
Result<Ref<Str>> scope_entry_repr(Thread& t, ScopeEntry& self) {
  return Str::format(t, "<symtable entry {}({}), line {}>", Text{*self.name}, scope_entry_id(t, self), self.line);
}

constexpr Accessor kScopeEntryAccessors[] = {
    member<&ScopeEntry::name>("name"),           member<&ScopeEntry::symbols>("symbols"),
    member<&ScopeEntry::parameters>("varnames"), member<&ScopeEntry::children>("children"),
    member<&ScopeEntry::scope_type>("type"),     member<&ScopeEntry::line>("lineno"),
    member<&ScopeEntry::is_nested>("nested"),    getter<scope_entry_id>("id"),
};

constinit const TypeSpec ScopeEntry::spec = {
    .name = "symtable entry",
    .layout = layout_of<ScopeEntry>(),
    .slots = [](Slots& s) { s.repr = slot<scope_entry_repr>; },
    .accessors = kScopeEntryAccessors,
};

Result<Ref<>> export_scope(Thread& t, CompileSession& session, const Scope& scope) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, " during compilation");
  Ref<ScopeEntry> entry = TRY(allocate<ScopeEntry>(t));
  entry->name = TRY(session.object_of(*scope.name));
  entry->scope_type = static_cast<int>(scope.type);
  entry->line = std::max(scope.node->position.line, 0);
  entry->is_nested = scope.is_nested;
  entry->symbols = TRY(Dict::make(t));
  entry->parameters = TRY(List::make(t));
  entry->children = TRY(List::make(t));
  for (const Symbol& symbol : scope.symbols) {
    Ref<> name = TRY(session.object_of(*symbol.name));
    TRY(entry->symbols->set(t, *name,
                            TRY(Int::make(t, symbol.flags | static_cast<int>(symbol.binding) << kBindingShift))));
  }
  for (Identifier parameter : scope.parameters) TRY(entry->parameters->append(t, TRY(session.object_of(*parameter))));
  for (const Scope* child : scope.children) TRY(entry->children->append(t, TRY(export_scope(t, session, *child))));
  return entry;
}

Result<Ref<>> make_symbol_table(Thread& t, Object& source, Object& path, std::string_view mode) {
  Ref<Str> filename = TRY(source_filename(t, path));
  CompileOptions options{.mode = mode == "eval"     ? SourceMode::Eval
                                 : mode == "single" ? SourceMode::Single
                                                    : SourceMode::Exec};
  Ref<Bytes> text = TRY(source_bytes(t, source, options));
  if (!text) return t.raise(exc::TypeError, "symtable() arg 1 must be a string or bytes object");
  if (options.mode == SourceMode::Exec && mode != "exec")
    return t.raise(exc::ValueError, "symtable() arg 3 must be 'exec' or 'eval' or 'single'");
  CompileSession session(t, *filename, options);
  return session.run([&](Compilation& compilation) {
    ast::Root& tree = *parse(compilation, text->view());
    apply_future_imports(compilation, tree);
    return export_scope(t, session, analyze_scopes(compilation, tree).scopes.front());
  });
}

constexpr Method kSymtableFunctions[] = {function<make_symbol_table>("symtable(source, filename, startstr, /)")};

constexpr Module::IntConstant kSymtableConstants[] = {
    {"USE", symbol_flag::kUsed},
    {"DEF_GLOBAL", symbol_flag::kGlobal},
    {"DEF_NONLOCAL", symbol_flag::kNonlocal},
    {"DEF_LOCAL", symbol_flag::kAssigned},
    {"DEF_PARAM", symbol_flag::kParameter},
    {"DEF_FREE", symbol_flag::kFree},
    {"DEF_FREE_CLASS", symbol_flag::kFreeInClass},
    {"DEF_IMPORT", symbol_flag::kImported},
    {"DEF_BOUND", symbol_flag::kBound},
    {"DEF_ANNOT", symbol_flag::kAnnotated},
    {"TYPE_FUNCTION", static_cast<int>(Scope::Type::Function)},
    {"TYPE_CLASS", static_cast<int>(Scope::Type::Class)},
    {"TYPE_MODULE", static_cast<int>(Scope::Type::Module)},
    {"LOCAL", static_cast<int>(Binding::Local)},
    {"GLOBAL_EXPLICIT", static_cast<int>(Binding::ExplicitGlobal)},
    {"GLOBAL_IMPLICIT", static_cast<int>(Binding::ImplicitGlobal)},
    {"FREE", static_cast<int>(Binding::Free)},
    {"CELL", static_cast<int>(Binding::Cell)},
    {"SCOPE_OFF", kBindingShift},
    {"SCOPE_MASK", 15},
};

Result<void> set_up_symtable(Thread& t, Module& module) { return module.add_constants(t, kSymtableConstants); }

}  // namespace

extern constinit const ModuleSpec kSymtableModule = {"_symtable", kSymtableFunctions, set_up_symtable};

}  // namespace imugi
