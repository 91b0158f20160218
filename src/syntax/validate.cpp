// Checks a tree that a program built by hand for everything that the parser guarantees and the compiler relies on.
#include <fmt/core.h>

#include "syntax/parse.h"
#include "syntax/schema.h"

namespace imugi::ast {
namespace {

void require(bool condition, std::string_view message) {
  if (!condition) fail_compilation(CompileError::Kind::Value, std::string(message));
}

void require_ordinary_name(Identifier name) {
  std::string_view text = name->text();
  if (text == "None" || text == "True" || text == "False")
    require(false, fmt::format("identifier field can't represent '{}' constant", text));
}

void require_capture(Identifier name) {
  if (!name) return;
  require(name->text() != "_", "can't capture name '_' in patterns");
  require_ordinary_name(name);
}

void require_sane_position(const Position& position) {
  auto [line, end_line, column, end_column] = position;
  if (line > end_line) require(false, fmt::format("AST node line range ({}, {}) is not valid", line, end_line));
  if ((line < 0 && end_line != line) || (column < 0 && column != end_column)) {
    require(false, fmt::format("AST node column range ({}, {}) for line range ({}, {}) is not valid", column,
                               end_column, line, end_line));
  }
  if (line == end_line && column > end_column)
    require(false, fmt::format("line {}, column {}-{} is not a valid range", line, column, end_column));
}

bool is_number_literal(const Expr* expression, bool real, bool imaginary) {
  const Constant* value = literal_value(expression);
  return value && (value->is(Constant::Kind::Complex)
                       ? imaginary
                       : real && (value->is(Constant::Kind::Int) || value->is(Constant::Kind::Float)));
}

bool is_negated_literal(const Expr* expression, bool imaginary) {
  return expression->is(Kind::UnaryOp) && expression->as<UnaryOp>().op == UnaryOperator::USub &&
         is_number_literal(expression->as<UnaryOp>().operand, true, imaginary);
}

void require_pattern_value(const Expr* value) {
  if (const Constant* constant = literal_value(value)) {
    return require(constant->kind() >= Constant::Kind::Int && constant->kind() <= Constant::Kind::Bytes,
                   "unexpected constant inside of a literal pattern");
  }
  bool is_valid = value->is(Kind::Attribute) || value->is(Kind::JoinedStr) || is_negated_literal(value, true);
  if (value->is(Kind::BinOp)) {
    const auto& sum = value->as<BinOp>();
    is_valid = (sum.op == Operator::Add || sum.op == Operator::Sub) && is_number_literal(sum.right, false, true) &&
               (is_number_literal(sum.left, true, false) || is_negated_literal(sum.left, false));
  }
  require(is_valid, "patterns may only match literals and attribute lookups");
}

bool is_singleton(const Constant* value) {
  return value && value->kind() <= Constant::Kind::True && !value->is(Constant::Kind::Ellipsis);
}

// The context that the children in this field must have.
Context context_of_field(const Node& node, std::string_view field, Context own) {
  if (node.is(Kind::List) || node.is(Kind::Tuple) || node.is(Kind::Starred)) return own;
  if (node.is(Kind::Delete)) return Context::Del;
  return field.starts_with("target") || field == "optional_vars" ? Context::Store : Context::Load;
}

bool must_not_be_empty(const Node& node, std::string_view field) {
  if (field == "body") return !node.is(Kind::Module) && !node.is(Kind::Interactive);
  return field == "targets" || field == "items" || field == "cases" || field == "names";
}

void check_pattern(const Node& node) {
  switch (node.tag) {
    case Kind::MatchValue: return require_pattern_value(node.as<MatchValue>().value);
    case Kind::MatchSingleton:
      return require(is_singleton(node.as<MatchSingleton>().value),
                     "MatchSingleton can only contain None, True and False");
    case Kind::MatchMapping:
      require_capture(node.as<MatchMapping>().rest);
      for (const Expr* key : node.as<MatchMapping>().keys) {
        if (!is_singleton(literal_value(key))) require_pattern_value(key);
      }
      return;
    case Kind::MatchClass: {
      const Expr* type = node.as<MatchClass>().cls;
      while (type->is(Kind::Attribute)) type = type->as<Attribute>().value;
      require(type->is(Kind::Name), "MatchClass cls field can only contain Name or Attribute nodes.");
      for (Identifier name : node.as<MatchClass>().kwd_attrs) require_ordinary_name(name);
      return;
    }
    case Kind::MatchStar: return require_capture(node.as<MatchStar>().name);
    case Kind::MatchAs:
      require_capture(node.as<MatchAs>().name);
      return require(!node.as<MatchAs>().pattern || node.as<MatchAs>().name,
                     "MatchAs must specify a target name if a pattern is given");
    default: return;
  }
}

void check_shape(const Node& node) {
  switch (node.tag) {
    case Kind::Name: return require_ordinary_name(node.as<Name>().id);
    case Kind::BoolOp: return require(node.as<BoolOp>().values.size() >= 2, "BoolOp with less than 2 values");
    case Kind::Dict:
      return require(node.as<Dict>().keys.size() == node.as<Dict>().values.size(),
                     "Dict doesn't have the same number of keys as values");
    case Kind::ListComp:
    case Kind::SetComp:
    case Kind::GeneratorExp:
      return require(!node.as<ListComp>().generators.empty(), "comprehension with no generators");
    case Kind::DictComp: return require(!node.as<DictComp>().generators.empty(), "comprehension with no generators");
    case Kind::Compare:
      require(!node.as<Compare>().comparators.empty(), "Compare with no comparators");
      return require(node.as<Compare>().comparators.size() == node.as<Compare>().ops.size(),
                     "Compare has a different number of comparators and operands");
    case Kind::NamedExpr:
      if (!node.as<NamedExpr>().target->is(Kind::Name))
        fail_compilation(CompileError::Kind::Type, "NamedExpr target isn't a Name");
      return;
    case Kind::AnnAssign:
      if (node.as<AnnAssign>().simple == 0 || node.as<AnnAssign>().target->is(Kind::Name)) return;
      fail_compilation(CompileError::Kind::Type, "AnnAssign with simple non-Name target");
    case Kind::Arguments: {
      const auto& list = node.as<Arguments>();
      require(list.defaults.size() <= list.posonlyargs.size() + list.args.size(),
              "more positional defaults than args on arguments");
      return require(list.kw_defaults.size() == list.kwonlyargs.size(),
                     "length of kwonlyargs is not the same as kw_defaults on arguments");
    }
    case Kind::Try:
    case Kind::TryStar: {
      const auto& statement = node.as<Try>();
      std::string_view name = schema_of(node.tag).name;
      if (statement.body.empty() || !statement.handlers.empty()) return;
      require(!statement.finalbody.empty(), fmt::format("{} has neither except handlers nor finalbody", name));
      return require(statement.orelse.empty(), fmt::format("{} has orelse but no except handlers", name));
    }
    case Kind::Raise:
      return require(node.as<Raise>().exc || !node.as<Raise>().cause, "Raise with cause but no exception");
    case Kind::ImportFrom: return require(node.as<ImportFrom>().level >= 0, "Negative ImportFrom level");
    case Kind::MatchMapping:
      return require(node.as<MatchMapping>().keys.size() == node.as<MatchMapping>().patterns.size(),
                     "MatchMapping doesn't have the same number of keys as patterns");
    case Kind::MatchClass:
      return require(node.as<MatchClass>().kwd_attrs.size() == node.as<MatchClass>().kwd_patterns.size(),
                     "MatchClass doesn't have the same number of keyword attributes as patterns");
    case Kind::MatchOr: return require(node.as<MatchOr>().patterns.size() >= 2, "MatchOr requires at least 2 patterns");
    default: return;
  }
}

void check_context(Node& node, Context expected) {
  auto spell = [](Context context) { return schema_of(FieldType::Context).enumerators[static_cast<int>(context)]; };
  auto fields = schema_of(node.tag).fields;
  if (fields.empty() || fields.back().type != FieldType::Context) {
    if (expected != Context::Load)
      require(false, fmt::format("expression which can't be assigned to in {} context", spell(expected)));
  } else if (Context actual = fields.back().in<Context>(node); actual != expected) {
    require(false, fmt::format("expression must have {} context but has {} instead", spell(expected), spell(actual)));
  }
}

// Of several faults, CPython reports those in a comprehension's clauses first, and a parameter list's shape last.
void check_node(Compilation& compilation, Node& node, Context context) {
  Compilation::Descent descent(compilation);
  const NodeSchema& schema = schema_of(node.tag);
  if (schema_of(schema.category).has_position) require_sane_position(node.position);
  if (!node.is(Kind::Arguments)) check_shape(node);
  check_context(node, context);
  size_t count = schema.fields.size();
  size_t first = count != 0 && std::string_view(schema.fields.back().name) == "generators" ? count - 1 : 0;
  for (size_t i = 0; i < count; ++i) {
    const FieldSchema& field = schema.fields[(first + i) % count];
    if (field.is_list() && field.values<Node*>(node).empty() && must_not_be_empty(node, field.name)) {
      require(false, fmt::format("empty {} on {}", field.name, schema.name));
    }
    if (!is_node(field.type)) continue;
    for (Node* child : field.values<Node*>(node)) {
      if (!child) {
        require(field.arity != Arity::Many, field.type == FieldType::Stmt ? "None disallowed in statement list"
                                                                          : "None disallowed in expression list");
        continue;
      }
      require(!child->is(Kind::MatchStar) || node.is(Kind::MatchSequence), "can't use MatchStar here");
      check_node(compilation, *child, context_of_field(node, field.name, context));
    }
  }
  if (node.is(Kind::Arguments)) check_shape(node);
  check_pattern(node);
}

}  // namespace
}  // namespace imugi::ast

void imugi::validate(Compilation& compilation, ast::Root& root) {
  ast::check_node(compilation, root, ast::Context::Load);
}
