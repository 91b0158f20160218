// Constant folding, and the few other rewrites that CPython makes on the tree.
#include <fmt/core.h>

#include "base/ascii.h"
#include "bytecode/opcodes.h"
#include "compiler/compile.h"
#include "compiler/evaluate.h"
#include "syntax/schema.h"

namespace imugi::ast {
namespace {

bool has_starred(Exprs items) {
  return std::any_of(items.begin(), items.end(), [](const Expr* item) { return item->is(Kind::Starred); });
}

// Reads a width or a precision: -1 if there is none, and nothing if it is too long.
std::optional<int> take_small_number(std::string_view& text) {
  int value = -1;
  for (int digits = 0; !text.empty() && ascii::is_digit(text[0]); text.remove_prefix(1)) {
    if (++digits == 3) return std::nullopt;
    value = std::max(value, 0) * 10 + (text[0] - '0');
  }
  return value;
}

class Folder {
 public:
  explicit Folder(Compilation& compilation) : compilation_(compilation), pool_(compilation.constants) {}

  Node* fold(Node& node) {
    Compilation::Descent descent(compilation_);
    Body body = documented_body(node);
    bool had_docstring = docstring(body) != nullptr;
    const Node* untouched =
        (compilation_.options.future_flags & code_flag::kFutureAnnotations) != 0 ? annotation_of(node) : nullptr;
    for_each_child(node, [&](Node*& child, FieldType) {
      if (child != untouched) child = fold(*child);
    });
    if (!had_docstring && docstring(body)) {  // Folding must not make one.
      Expr*& value = body[0]->as<ExprStmt>().value;
      value = make<JoinedStr>(body[0]->position, compilation_.copy(std::vector{value}));
    }
    return rewrite(node);
  }

 private:
  template <class T, class... Fields>
  T* make(const Position& position, Fields... fields) {
    return compilation_.make(node<T>(position, fields...));
  }

  static Body documented_body(const Node& node) {
    switch (node.tag) {
      case Kind::Module: return node.as<Module>().body;
      case Kind::ClassDef: return node.as<ClassDef>().body;
      case Kind::FunctionDef:
      case Kind::AsyncFunctionDef: return node.as<FunctionDef>().body;
      default: return {};
    }
  }

  static const Expr* annotation_of(const Node& node) {
    switch (node.tag) {
      case Kind::Arg: return node.as<Arg>().annotation;
      case Kind::AnnAssign: return node.as<AnnAssign>().annotation;
      case Kind::FunctionDef:
      case Kind::AsyncFunctionDef: return node.as<FunctionDef>().returns;
      default: return nullptr;
    }
  }

  Expr* replace(Expr& original, const Constant* value) {
    return value ? make<Literal>(original.position, value) : &original;
  }

  const Constant* constant_tuple(Exprs items) {
    std::vector<const Constant*> values;
    for (const Expr* item : items) {
      if (!values.emplace_back(literal_value(item))) return nullptr;
    }
    return pool_.tuple(values);
  }

  // A list or set that is only iterated or searched may as well be immutable.
  void freeze(Expr*& iterable) {
    if (iterable->is(Kind::List) && !has_starred(iterable->as<List>().elts)) {
      iterable->tag = Kind::Tuple;
      iterable = replace(*iterable, constant_tuple(iterable->as<Tuple>().elts));
    } else if (const Constant* items = iterable->is(Kind::Set) ? constant_tuple(iterable->as<Set>().elts) : nullptr) {
      iterable = replace(*iterable, pool_.frozen_set(items->items()));
    }
  }

  Node* rewrite(Node& node) {
    switch (node.tag) {
      case Kind::UnaryOp: return rewrite_unary(node.as<UnaryOp>());
      case Kind::BinOp: return rewrite_binary(node.as<BinOp>());
      case Kind::Tuple: {
        auto& tuple = node.as<Tuple>();
        return tuple.ctx == Context::Load ? replace(tuple, constant_tuple(tuple.elts)) : &node;
      }
      case Kind::Subscript: {
        auto& subscript = node.as<Subscript>();
        const Constant *sequence = literal_value(subscript.value), *index = literal_value(subscript.slice);
        return subscript.ctx == Context::Load && sequence && index
                   ? replace(subscript, evaluate_subscript(pool_, *sequence, *index))
                   : &node;
      }
      case Kind::Name: {
        auto& name = node.as<Name>();
        return name.ctx == Context::Load && name.id->text() == "__debug__"
                   ? replace(name, pool_.boolean(compilation_.options.optimize == 0))
                   : &node;
      }
      case Kind::Compare:
        if (node.as<Compare>().ops.back() >= Comparison::In) freeze(node.as<Compare>().comparators.back());
        break;
      case Kind::For: freeze(node.as<For>().iter); break;
      case Kind::Comprehension: freeze(node.as<Comprehension>().iter); break;
      default: break;
    }
    return &node;
  }

  Expr* rewrite_unary(UnaryOp& node) {
    if (const Constant* operand = literal_value(node.operand))
      return replace(node, evaluate_unary(pool_, node.op, *operand));
    if (node.op != UnaryOperator::Not || !node.operand->is(Kind::Compare)) return &node;
    std::span<Comparison> operators = node.operand->as<Compare>().ops;
    if (operators.size() != 1 || operators[0] < Comparison::Is) return &node;
    operators[0] = Comparison(static_cast<int>(operators[0]) ^ 1);  // Is and In each lie next to their opposite.
    return node.operand;
  }

  Expr* rewrite_binary(BinOp& node) {
    const Constant *left = literal_value(node.left), *right = literal_value(node.right);
    if (left && right) return replace(node, evaluate_binary(pool_, node.op, *left, *right));
    if (!left || node.op != Operator::Mod || !left->is(Constant::Kind::Str) || !node.right->is(Kind::Tuple))
      return &node;
    Exprs arguments = node.right->as<Tuple>().elts;
    Expr* joined =
        has_starred(arguments) ? nullptr : percent_format_as_f_string(left->text(), arguments, node.position);
    return joined ? joined : &node;
  }

  Expr* percent_format_as_f_string(std::string_view format, Exprs arguments, const Position& position) {
    std::vector<Expr*> parts;
    for (;; arguments = arguments.subspan(1)) {
      std::string text;
      while (!format.empty() && (format[0] != '%' || format.starts_with("%%"))) {
        text += format[0];
        format.remove_prefix(format[0] == '%' ? 2 : 1);
      }
      if (!text.empty()) parts.push_back(make<Literal>({}, pool_.str(text)));
      if (format.empty()) return arguments.empty() ? make<JoinedStr>(position, compilation_.copy(parts)) : nullptr;
      if (arguments.empty() || !parts.emplace_back(take_field(format, arguments[0]))) return nullptr;
    }
  }

  // Only %s, %r and %a behave the same in an f-string.
  Expr* take_field(std::string_view& format, Expr* argument) {
    std::string_view flags = format.substr(0, format.find_first_not_of("-+ #0", 1));
    format.remove_prefix(flags.size());
    std::optional<int> width = take_small_number(format);
    if (!width) return nullptr;
    std::string specification = *width < 0 ? "" : fmt::format("{}{}", flags.find('-') == flags.npos ? ">" : "", *width);
    if (format.starts_with('.')) {
      format.remove_prefix(1);
      std::optional<int> precision = take_small_number(format);
      if (!precision) return nullptr;
      specification += fmt::format(".{}", std::max(*precision, 0));
    }
    int conversion = format.empty() ? 0 : format[0];
    if (conversion != 's' && conversion != 'r' && conversion != 'a') return nullptr;
    format.remove_prefix(1);
    return make<FormattedValue>(argument->position, argument, conversion,
                                specification.empty() ? nullptr : make<Literal>({}, pool_.str(specification)));
  }

  Compilation& compilation_;
  ConstantPool& pool_;
};

}  // namespace
}  // namespace imugi::ast

void imugi::fold_constants(Compilation& compilation, ast::Root& root) { ast::Folder(compilation).fold(root); }
