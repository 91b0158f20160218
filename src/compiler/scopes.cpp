// Walks the tree and records, scope by scope, what is done to each name.
#include "compiler/scopes.h"

#include <fmt/core.h>

#include <utility>

#include "bytecode/opcodes.h"
#include "syntax/schema.h"

namespace imugi {
namespace ast {
namespace {

using namespace symbol_flag;

class SymbolCollector {
 public:
  SymbolCollector(Compilation& compilation, ScopeTable& table)
      : compilation_(compilation), pool_(compilation.constants), table_(table) {}

  void collect(Root& root) {
    within(Scope::Type::Module, pool_.str("top"), root, [&] { visit_children(root); });
  }

 private:
  template <class Visit>
  Scope& within(Scope::Type type, Identifier name, const Node& node, Visit visit_body) {
    Scope& scope = table_.scopes.emplace_back(Scope{type, name, &node, scope_});
    scope.is_nested = scope_ && (scope_->is_nested || scope_->type == Scope::Type::Function);
    if (type != Scope::Type::Annotation) {
      table_.by_node[&node] = &scope;
      if (scope_) scope_->children.push_back(&scope);
    }
    scope_ = &scope;
    bool was_in_target = std::exchange(in_iteration_target_, false);
    visit_body();
    in_iteration_target_ = was_in_target;
    scope_ = scope.parent;
    return scope;
  }

  Identifier mangled(Identifier name) { return mangle(pool_, class_name_, name); }

  Symbol& define_in(Scope& scope, Identifier name, int flag, const Position& position) {
    Identifier id = mangled(name);
    if ((flag & kGlobal) != 0) table_.scopes.front().find_or_add(id).flags |= flag;
    Symbol& symbol = scope.find_or_add(id);
    if ((flag & symbol.flags & kParameter) != 0)
      compilation_.fail_analysis(position, fmt::format("duplicate argument '{}' in function definition", name->text()));
    symbol.flags |= flag;
    if (in_iteration_target_ && &scope == scope_) {
      if ((symbol.flags & (kGlobal | kNonlocal)) != 0) {
        compilation_.fail_analysis(
            position,
            fmt::format("comprehension inner loop cannot rebind assignment expression target '{}'", name->text()));
      }
      symbol.flags |= kIterationVariable;
    }
    if ((flag & kParameter) != 0) scope.parameters.push_back(id);
    if ((flag & (kGlobal | kNonlocal)) != 0 && symbol.declaration.line < 0) symbol.declaration = position;
    return symbol;
  }

  void define(Identifier name, int flag, const Node& node) {
    if (name) define_in(*scope_, name, flag, node.position);
  }

  template <class T>
  void visit(std::span<T*> nodes) {
    for (T* node : nodes) visit(node);
  }

  void visit_children(Node& node) {
    for_each_child(node, [&](Node* child, FieldType) { visit(child); });
  }

  void visit(Node* pointer) {
    if (!pointer) return;
    Compilation::Descent descent(compilation_);
    Node& node = *pointer;
    switch (node.tag) {
      case Kind::Name: return visit_name(node.as<Name>());
      case Kind::FunctionDef:
      case Kind::AsyncFunctionDef: return visit_function(node.as<FunctionDef>());
      case Kind::Lambda: return visit_lambda(node.as<Lambda>());
      case Kind::ClassDef: return visit_class(node.as<ClassDef>());
      case Kind::AnnAssign: return visit_annotated(node.as<AnnAssign>());
      case Kind::Global:
      case Kind::Nonlocal: return visit_declaration(node.as<Global>());
      case Kind::Alias: return visit_alias(node.as<Alias>());
      case Kind::NamedExpr: return visit_named(node.as<NamedExpr>());
      case Kind::ListComp:
      case Kind::SetComp:
      case Kind::GeneratorExp:
        return visit_comprehension(node, node.as<ListComp>().generators, node.as<ListComp>().elt, nullptr);
      case Kind::DictComp:
        return visit_comprehension(node, node.as<DictComp>().generators, node.as<DictComp>().value,
                                   node.as<DictComp>().key);
      case Kind::Yield:
      case Kind::YieldFrom: return visit_yield(node);
      case Kind::Await:
        reject_in_annotation("await expression", node);
        scope_->is_coroutine = true;
        break;
      case Kind::Try:
      case Kind::TryStar:
        for (Body body : {node.as<Try>().body, node.as<Try>().orelse}) visit(body);
        visit(node.as<Try>().handlers);
        return visit(node.as<Try>().finalbody);
      case Kind::ExceptHandler:
        visit(node.as<ExceptHandler>().type);
        define(node.as<ExceptHandler>().name, kAssigned, node);
        return visit(node.as<ExceptHandler>().body);
      default: break;
    }
    visit_children(node);
    if (node.is(Kind::MatchStar)) define(node.as<MatchStar>().name, kAssigned, node);
    if (node.is(Kind::MatchAs)) define(node.as<MatchAs>().name, kAssigned, node);
    if (node.is(Kind::MatchMapping)) define(node.as<MatchMapping>().rest, kAssigned, node);
  }

  void visit_name(const Name& name) {
    define(name.id, name.ctx == Context::Load ? kUsed : kAssigned, name);
    if (name.ctx == Context::Load && scope_->type == Scope::Type::Function && name.id->text() == "super")
      define(pool_.str("__class__"), kUsed, name);
  }

  // A postponed annotation is never run, so its names belong to no real scope.
  void visit_annotation(Expr* annotation) {
    if (!annotation || (compilation_.options.future_flags & code_flag::kFutureAnnotations) == 0)
      return visit(annotation);
    within(Scope::Type::Annotation, nullptr, *annotation, [&] { visit(annotation); });
  }

  void reject_in_annotation(std::string_view what, const Node& node) {
    if (scope_->type == Scope::Type::Annotation)
      compilation_.fail_analysis(node.position, fmt::format("'{}' can not be used within an annotation", what));
  }

  void visit_function(FunctionDef& function) {
    define(function.name, kAssigned, function);
    std::vector<Arg*> parameters = all_parameters(*function.args);
    visit(function.args->defaults);
    visit(function.args->kw_defaults);
    for (Arg* parameter : parameters) visit_annotation(parameter->annotation);
    visit_annotation(function.returns);
    visit(function.decorator_list);
    within(Scope::Type::Function, function.name, function, [&] {
      scope_->is_coroutine = function.is(Kind::AsyncFunctionDef);
      for (Arg* parameter : parameters) define(parameter->arg, kParameter, *parameter);
      visit(function.body);
    });
  }

  void visit_lambda(Lambda& lambda) {
    visit(lambda.args->defaults);
    visit(lambda.args->kw_defaults);
    within(Scope::Type::Function, pool_.str("lambda"), lambda, [&] {
      for (Arg* parameter : all_parameters(*lambda.args)) define(parameter->arg, kParameter, *parameter);
      visit(lambda.body);
    });
  }

  void visit_class(ClassDef& definition) {
    define(definition.name, kAssigned, definition);
    visit(definition.bases);
    visit(definition.keywords);
    visit(definition.decorator_list);
    Identifier outer = std::exchange(class_name_, definition.name);
    within(Scope::Type::Class, definition.name, definition, [&] { visit(definition.body); });
    class_name_ = outer;
  }

  void visit_annotated(AnnAssign& statement) {
    if (statement.target->is(Kind::Name)) {
      Identifier name = statement.target->as<Name>().id;
      int flags = scope_->flags_of(mangled(name));
      if (statement.simple != 0 && scope_->parent && (flags & (kGlobal | kNonlocal)) != 0) {
        compilation_.fail_analysis(statement.position, fmt::format("annotated name '{}' can't be {}", name->text(),
                                                                   (flags & kGlobal) != 0 ? "global" : "nonlocal"));
      }
      if (statement.simple != 0 || statement.value)
        define(name, kAssigned | (statement.simple != 0 ? kAnnotated : 0), *statement.target);
    } else {
      visit(statement.target);
    }
    visit_annotation(statement.annotation);
    visit(statement.value);
  }

  void visit_declaration(Global& statement) {
    bool is_global = statement.is(Kind::Global);
    for (Identifier name : statement.names) {
      int flags = scope_->flags_of(mangled(name));
      const char* conflict = (flags & kParameter) != 0   ? "name '{}' is parameter and {}"
                             : (flags & kUsed) != 0      ? "name '{}' is used prior to {} declaration"
                             : (flags & kAnnotated) != 0 ? "annotated name '{}' can't be {}"
                             : (flags & kAssigned) != 0  ? "name '{}' is assigned to before {} declaration"
                                                         : nullptr;
      if (conflict)
        compilation_.fail_analysis(
            statement.position, fmt::format(fmt::runtime(conflict), name->text(), is_global ? "global" : "nonlocal"));
      define(name, is_global ? kGlobal : kNonlocal, statement);
    }
  }

  void visit_alias(const Alias& alias) {
    std::string_view name = (alias.asname ? alias.asname : alias.name)->text();
    if (name != "*") return define(pool_.str(name.substr(0, name.find('.'))), kImported, alias);
    if (scope_->parent) compilation_.fail_analysis(alias.position, "import * only allowed at module level");
  }

  void visit_named(NamedExpr& expression) {
    reject_in_annotation("named expression", expression);
    if (iterable_depth_ > 0)
      compilation_.fail_analysis(expression.position,
                                 "assignment expression cannot be used in a comprehension iterable expression");
    if (scope_->is_comprehension) bind_outside_comprehension(expression.target->as<Name>());
    visit(expression.value);
    visit(expression.target);
  }

  void bind_outside_comprehension(const Name& target) {
    Scope* owner = scope_;
    for (; owner->is_comprehension || owner->type == Scope::Type::Annotation; owner = owner->parent) {
      if ((owner->flags_of(mangled(target.id)) & kIterationVariable) == 0) continue;
      compilation_.fail_analysis(
          target.position,
          fmt::format("assignment expression cannot rebind comprehension iteration variable '{}'", target.id->text()));
    }
    if (owner->type == Scope::Type::Class)
      compilation_.fail_analysis(target.position,
                                 "assignment expression within a comprehension cannot be used in a class body");
    bool is_global = !owner->parent || (owner->flags_of(mangled(target.id)) & kGlobal) != 0;
    define(target.id, is_global ? kGlobal : kNonlocal, target);
    define_in(*owner, target.id, owner->parent ? kAssigned : kGlobal, target.position);
  }

  void visit_yield(Node& expression) {
    reject_in_annotation("yield expression", expression);
    visit_children(expression);
    scope_->is_generator = true;
    if (!scope_->is_comprehension) return;
    Kind kind = scope_->node->tag;
    compilation_.fail_analysis(expression.position, kind == Kind::ListComp   ? "'yield' inside list comprehension"
                                                    : kind == Kind::SetComp  ? "'yield' inside set comprehension"
                                                    : kind == Kind::DictComp ? "'yield' inside dict comprehension"
                                                                             : "'yield' inside generator expression");
  }

  void visit_iterable(Expr* iterable) {
    ++iterable_depth_;
    visit(iterable);
    --iterable_depth_;
  }

  // The outermost iterable is evaluated outside, and passed in as the parameter ".0".
  void visit_comprehension(Node& node, std::span<Comprehension*> clauses, Expr* element, Expr* key) {
    visit_iterable(clauses[0]->iter);
    const char* name = node.is(Kind::ListComp)  ? "listcomp"
                       : node.is(Kind::SetComp) ? "setcomp"
                       : key                    ? "dictcomp"
                                                : "genexpr";
    Scope& scope = within(Scope::Type::Function, pool_.str(name), node, [&] {
      scope_->is_comprehension = true;
      define(pool_.str(".0"), kParameter, node);
      for (Comprehension* clause : clauses) {
        in_iteration_target_ = true;
        visit(clause->target);
        in_iteration_target_ = false;
        if (clause != clauses[0]) visit_iterable(clause->iter);
        visit(clause->ifs);
        scope_->is_coroutine |= clause->is_async != 0;
      }
      visit(element);
      visit(key);
    });
    scope.is_generator = node.is(Kind::GeneratorExp);
    scope_->is_coroutine |= scope.is_coroutine && !scope.is_generator;
  }

  Compilation& compilation_;
  ConstantPool& pool_;
  ScopeTable& table_;
  Scope* scope_ = nullptr;
  Identifier class_name_ = nullptr;
  bool in_iteration_target_ = false;
  int iterable_depth_ = 0;
};

}  // namespace
}  // namespace ast

ScopeTable analyze_scopes(Compilation& compilation, ast::Root& root) {
  ScopeTable table;
  ast::SymbolCollector(compilation, table).collect(root);
  resolve_bindings(compilation, table.scopes.front());
  return table;
}

Identifier mangle(ConstantPool& pool, Identifier class_name, Identifier name) {
  std::string_view text = name->text();
  if (!class_name || !text.starts_with("__") || text.ends_with("__") || text.find('.') != text.npos) return name;
  size_t start = class_name->text().find_first_not_of('_');
  return start == text.npos ? name : pool.str(fmt::format("_{}{}", class_name->text().substr(start), text));
}

std::vector<ast::Arg*> all_parameters(const ast::Arguments& arguments) {
  std::vector<ast::Arg*> all;
  for (auto group : {arguments.posonlyargs, arguments.args, arguments.kwonlyargs})
    all.insert(all.end(), group.begin(), group.end());
  if (arguments.vararg) all.push_back(arguments.vararg);
  if (arguments.kwarg) all.push_back(arguments.kwarg);
  return all;
}

}  // namespace imugi
