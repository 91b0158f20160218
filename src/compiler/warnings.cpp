// Warnings about code that is valid but cannot be what was meant.
#include <fmt/core.h>

#include "compiler/generator.h"

namespace imugi::ast {
namespace {

// Empty unless the expression's form gives its type away.
std::string_view evident_type(const Expr& expression) {
  switch (expression.tag) {
    case Kind::Tuple: return "tuple";
    case Kind::List:
    case Kind::ListComp: return "list";
    case Kind::Dict:
    case Kind::DictComp: return "dict";
    case Kind::Set:
    case Kind::SetComp: return "set";
    case Kind::GeneratorExp: return "generator";
    case Kind::Lambda: return "function";
    case Kind::JoinedStr:
    case Kind::FormattedValue: return "str";
    case Kind::Literal: return expression.as<Literal>().value->type_name();
    default: return {};
  }
}

bool has_unreliable_identity(const Expr* expression) {
  const Constant* value = literal_value(expression);
  return value && value->kind() > Constant::Kind::True;
}

}  // namespace

void CodeGenerator::warn_if_not_callable(const Expr& function) {
  std::string_view type = evident_type(function);
  if (type.empty() || function.is(Kind::Lambda)) return;
  compilation_.warn(unit_->position, fmt::format("'{}' object is not callable; perhaps you missed a comma?", type));
}

void CodeGenerator::warn_if_not_subscriptable(const Subscript& node) {
  std::string_view type = evident_type(*node.value);
  if (type.empty() || type == "dict") return;
  if (type != "str" && type != "bytes" && type != "tuple" && type != "list") {
    return compilation_.warn(unit_->position,
                             fmt::format("'{}' object is not subscriptable; perhaps you missed a comma?", type));
  }
  std::string_view index = evident_type(*node.slice);
  if (index.empty() || index == "int" || index == "bool") return;
  compilation_.warn(
      unit_->position,
      fmt::format("{} indices must be integers or slices, not {}; perhaps you missed a comma?", type, index));
}

void CodeGenerator::warn_if_literal_identity(const Compare& node) {
  for (size_t i = 0; i < node.ops.size(); ++i) {
    if (node.ops[i] != Comparison::Is && node.ops[i] != Comparison::IsNot) continue;
    if (!has_unreliable_identity(i == 0 ? node.left : node.comparators[i - 1]) &&
        !has_unreliable_identity(node.comparators[i]))
      continue;
    return compilation_.warn(unit_->position, node.ops[i] == Comparison::Is
                                                  ? R"("is" with a literal. Did you mean "=="?)"
                                                  : R"("is not" with a literal. Did you mean "!="?)");
  }
}

}  // namespace imugi::ast
