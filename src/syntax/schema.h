// The layout of every node as a table, for code that treats all nodes alike.
#pragma once

#include <span>
#include <string_view>

#include "syntax/ast.h"

namespace imugi::ast {

// What a field holds. Those before Identifier point to nodes, and those after Value are stored as an int.
enum class FieldType : uint8_t {
  Root,
  Stmt,
  Expr,
  Pattern,
  ExceptHandler,
  TypeIgnore,
  Comprehension,
  Arguments,
  Arg,
  Keyword,
  Alias,
  WithItem,
  MatchCase,
  Identifier,
  Value,
  Context,
  BoolOperator,
  Operator,
  UnaryOperator,
  Comparison,
  Int,
};
inline constexpr int kFieldTypeCount = static_cast<int>(FieldType::Int) + 1;

constexpr bool is_node(FieldType type) { return type < FieldType::Identifier; }
constexpr bool is_enumeration(FieldType type) { return type >= FieldType::Context && type < FieldType::Int; }

enum class Arity : uint8_t { One, Optional, Many, ManyWithGaps };

struct FieldSchema {
  std::string_view name;
  FieldType type;
  Arity arity;
  uint16_t offset;

  bool is_list() const { return arity >= Arity::Many; }
  template <class T>
  T& in(Node& node) const {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(&node) + offset);
  }
  // The field's values as a span, whatever its arity.
  template <class T>
  std::span<T> values(Node& node) const {
    return is_list() ? in<std::span<T>>(node) : std::span<T>(&in<T>(node), 1);
  }
};

struct NodeSchema {
  std::string_view name;
  FieldType category;
  uint16_t size;
  std::span<const FieldSchema> fields;
};

struct TypeSchema {
  std::string_view name;  // As in Python's grammar.
  bool has_position = false;
  std::span<const std::string_view> enumerators;
};

const NodeSchema& schema_of(Kind kind);
const TypeSchema& schema_of(FieldType type);

// Calls visit(Node*&, FieldType) for each child, in the order of the fields.
template <class Visit>
void for_each_child(Node& node, Visit visit) {
  for (const FieldSchema& field : schema_of(node.tag).fields) {
    if (!is_node(field.type)) continue;
    for (Node*& child : field.values<Node*>(node)) {
      if (child) visit(child, field.type);
    }
  }
}

}  // namespace imugi::ast
