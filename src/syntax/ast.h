// The syntax tree. Its nodes are listed in nodes.def, and their fields have the names that Python's `ast` gives them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "syntax/constant.h"
#include "syntax/position.h"

namespace imugi::ast {

enum class Kind : uint8_t {
#define NODE(name, base, python_name, fields) name,
#define VARIANT(name, like) name,
#include "syntax/nodes.def"
};
inline constexpr int kKindCount = static_cast<int>(Kind::MatchOr) + 1;

enum class Context : int { Load, Store, Del };
enum class BoolOperator : int { And, Or };
enum class Operator : int { Add, Sub, Mult, MatMult, Div, Mod, Pow, LShift, RShift, BitOr, BitXor, BitAnd, FloorDiv };
enum class UnaryOperator : int { Invert, Not, UAdd, USub };
enum class Comparison : int { Eq, NotEq, Lt, LtE, Gt, GtE, Is, IsNot, In, NotIn };

// A constant of any type, as opposed to an Identifier.
using Value = const Constant*;

struct Node {
  Kind tag;
  Position position;

  bool is(Kind kind) const { return tag == kind; }
  template <class T>
  T& as() {
    return static_cast<T&>(*this);
  }
  template <class T>
  const T& as() const {
    return static_cast<const T&>(*this);
  }
};
struct Root : Node {};
struct Stmt : Node {};
struct Expr : Node {};
struct Pattern : Node {};

#define ONE(type, name) type name;
#define OPT ONE
#define MANY(type, name) std::span<type> name;
#define GAPS MANY
#define NODE(name, base, python_name, fields) \
  struct name : base {                        \
    static constexpr Kind kKind = Kind::name; \
    using Base = base;                        \
    fields                                    \
  };
#define VARIANT(name, like) using name = like;
#include "syntax/nodes.def"
#undef ONE
#undef OPT
#undef MANY
#undef GAPS

using Exprs = std::span<Expr*>;
using Body = std::span<Stmt*>;

template <class T, class... Fields>
T node(const Position& position, Fields... fields) {
  return T{typename T::Base{Node{T::kKind, position}}, fields...};
}

// The value of a literal, or null for any other expression.
inline const Constant* literal_value(const Expr* expression) {
  return expression->is(Kind::Literal) ? expression->as<Literal>().value : nullptr;
}

// The string that opens a body, or null.
inline const Constant* docstring(Body body) {
  if (body.empty() || !body[0]->is(Kind::ExprStmt)) return nullptr;
  const Constant* value = literal_value(body[0]->as<ExprStmt>().value);
  return value && value->is(Constant::Kind::Str) ? value : nullptr;
}

}  // namespace imugi::ast
