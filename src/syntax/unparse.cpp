// Turns an expression back into text, with no more parentheses than it needs.
#include "syntax/parse.h"

namespace imugi::ast {
namespace {

enum Precedence {
  kTuple,
  kTest,
  kOr,
  kAnd,
  kNot,
  kCompare,
  kBitOr,
  kBitXor,
  kBitAnd,
  kShift,
  kSum,
  kTerm,
  kFactor,
  kPower,
  kAwait,
  kAtom
};

struct Spelling {
  std::string_view text;
  int precedence;
};
constexpr Spelling kBinarySpellings[] = {{" + ", kSum},    {" - ", kSum},   {" * ", kTerm},   {" @ ", kTerm},
                                         {" / ", kTerm},   {" % ", kTerm},  {" ** ", kPower}, {" << ", kShift},
                                         {" >> ", kShift}, {" | ", kBitOr}, {" ^ ", kBitXor}, {" & ", kBitAnd},
                                         {" // ", kTerm}};
constexpr Spelling kUnarySpellings[] = {{"~", kFactor}, {"not ", kNot}, {"+", kFactor}, {"-", kFactor}};
constexpr std::string_view kComparisonSpellings[] = {" == ", " != ", " < ",      " <= ", " > ",
                                                     " >= ", " is ", " is not ", " in ", " not in "};

int precedence_of(const Expr& expression) {
  switch (expression.tag) {
    case Kind::BoolOp: return expression.as<BoolOp>().op == BoolOperator::And ? kAnd : kOr;
    case Kind::BinOp: return kBinarySpellings[static_cast<int>(expression.as<BinOp>().op)].precedence;
    case Kind::UnaryOp: return kUnarySpellings[static_cast<int>(expression.as<UnaryOp>().op)].precedence;
    case Kind::Lambda:
    case Kind::IfExp: return kTest;
    case Kind::Compare: return kCompare;
    case Kind::Await: return kAwait;
    case Kind::NamedExpr: return kTuple;
    case Kind::Tuple: return expression.as<Tuple>().elts.empty() ? kAtom : kTuple;
    default: return kAtom;
  }
}

std::string join_texts(const std::vector<std::string>& texts, std::string_view separator = ", ") {
  std::string out;
  for (const std::string& text : texts) (out += &text == texts.data() ? "" : separator) += text;
  return out;
}

std::string literal_text(const Constant& value) {
  if (value.is(Constant::Kind::Ellipsis)) return "...";
  std::string text = value.repr();
  for (size_t at; value.is_number() && (at = text.find("inf")) != text.npos;) text.replace(at, 3, "1e309");
  return text;
}

class Unparser {
 public:
  explicit Unparser(Compilation& compilation) : compilation_(compilation) {}

  std::string text(const Expr* expression, int level = kTest) {
    if (!expression) return "";
    Compilation::Descent descent(compilation_);
    int own = precedence_of(*expression);
    return level > own ? "(" + bare(*expression, own) + ")" : bare(*expression, own);
  }

 private:
  static std::string name(Identifier id) { return std::string(id->text()); }

  std::vector<std::string> texts(Exprs expressions, int level = kTest) {
    std::vector<std::string> out;
    for (const Expr* expression : expressions) out.push_back(text(expression, level));
    return out;
  }

  std::string clauses(std::span<Comprehension*> generators) {
    std::string out;
    for (const Comprehension* clause : generators) {
      out += (clause->is_async != 0 ? " async for " : " for ") + text(clause->target, kTuple) + " in " +
             text(clause->iter, kOr);
      for (const Expr* condition : clause->ifs) out += " if " + text(condition, kOr);
    }
    return out;
  }

  std::string comprehension(const ListComp& node) { return text(node.elt) + clauses(node.generators); }

  std::string lambda(const Lambda& node) {
    const Arguments& arguments = *node.args;
    std::vector<std::string> parts;
    auto add = [&](const Arg* parameter, const Expr* fallback) {
      parts.push_back(name(parameter->arg) + (fallback ? "=" : "") + text(fallback));
    };
    size_t only = arguments.posonlyargs.size(), count = only + arguments.args.size(),
           required = count - arguments.defaults.size();
    for (size_t i = 0; i < count; ++i) {
      add(i < only ? arguments.posonlyargs[i] : arguments.args[i - only],
          i < required ? nullptr : arguments.defaults[i - required]);
      if (i + 1 == only) parts.emplace_back("/");
    }
    if (arguments.vararg || !arguments.kwonlyargs.empty())
      parts.push_back("*" + (arguments.vararg ? name(arguments.vararg->arg) : ""));
    for (size_t i = 0; i < arguments.kwonlyargs.size(); ++i) add(arguments.kwonlyargs[i], arguments.kw_defaults[i]);
    if (arguments.kwarg) parts.push_back("**" + name(arguments.kwarg->arg));
    return (count > 0 ? "lambda " : "lambda") + join_texts(parts) + ": " + text(node.body);
  }

  std::string call(const Call& node) {
    std::string function = text(node.func, kAtom);
    if (node.args.size() == 1 && node.keywords.empty() && node.args[0]->is(Kind::GeneratorExp))
      return function + text(node.args[0]);
    std::vector<std::string> parts = texts(node.args);
    for (const Keyword* keyword : node.keywords)
      parts.push_back((keyword->arg ? name(keyword->arg) + "=" : "**") + text(keyword->value));
    return function + "(" + join_texts(parts) + ")";
  }

  std::string dict(const Dict& node) {
    std::vector<std::string> parts;
    for (size_t i = 0; i < node.keys.size(); ++i) {
      parts.push_back(node.keys[i] ? text(node.keys[i]) + ": " + text(node.values[i])
                                   : "**" + text(node.values[i], kBitOr));
    }
    return "{" + join_texts(parts) + "}";
  }

  // A piece of an f-string, without the quotes.
  std::string formatted(const Expr& piece) {
    Compilation::Descent descent(compilation_);
    std::string out;
    if (const Constant* value = literal_value(&piece)) {
      for (char c : value->text()) out.append(c == '{' || c == '}' ? 2 : 1, c);
    } else if (piece.is(Kind::JoinedStr)) {
      for (const Expr* part : piece.as<JoinedStr>().values) out += formatted(*part);
    } else if (piece.is(Kind::FormattedValue)) {
      const auto& field = piece.as<FormattedValue>();
      out = text(field.value, kOr);
      out.insert(0, out.starts_with('{') ? "{ " : "{");
      if (field.conversion > 0) out += {'!', static_cast<char>(field.conversion)};
      if (field.format_spec) out += ":" + formatted(*field.format_spec);
      out += '}';
    } else {
      fail_compilation(CompileError::Kind::System, "unknown expression kind inside f-string");
    }
    return out;
  }

  std::string bare(const Expr& node, int own) {
    switch (node.tag) {
      case Kind::BoolOp: return join_texts(texts(node.as<BoolOp>().values, own + 1), own == kAnd ? " and " : " or ");
      case Kind::BinOp: {
        const auto& binary = node.as<BinOp>();
        int to_right = binary.op == Operator::Pow ? 1 : 0;
        return text(binary.left, own + to_right).append(kBinarySpellings[static_cast<int>(binary.op)].text) +
               text(binary.right, own + 1 - to_right);
      }
      case Kind::UnaryOp:
        return std::string(kUnarySpellings[static_cast<int>(node.as<UnaryOp>().op)].text) +
               text(node.as<UnaryOp>().operand, own);
      case Kind::Lambda: return lambda(node.as<Lambda>());
      case Kind::IfExp: {
        const auto& choice = node.as<IfExp>();
        return text(choice.body, kOr) + " if " + text(choice.test, kOr) + " else " + text(choice.orelse);
      }
      case Kind::Dict: return dict(node.as<Dict>());
      case Kind::Set: return node.as<Set>().elts.empty() ? "{*()}" : "{" + join_texts(texts(node.as<Set>().elts)) + "}";
      case Kind::List: return "[" + join_texts(texts(node.as<List>().elts)) + "]";
      case Kind::Tuple: {
        Exprs items = node.as<Tuple>().elts;
        return items.empty() ? "()" : join_texts(texts(items)) + (items.size() == 1 ? "," : "");
      }
      case Kind::GeneratorExp: return "(" + comprehension(node.as<ListComp>()) + ")";
      case Kind::ListComp: return "[" + comprehension(node.as<ListComp>()) + "]";
      case Kind::SetComp: return "{" + comprehension(node.as<ListComp>()) + "}";
      case Kind::DictComp: {
        const auto& mapping = node.as<DictComp>();
        return "{" + text(mapping.key) + ": " + text(mapping.value) + clauses(mapping.generators) + "}";
      }
      case Kind::Yield: return node.as<Yield>().value ? "(yield " + text(node.as<Yield>().value) + ")" : "(yield)";
      case Kind::YieldFrom: return "(yield from " + text(node.as<YieldFrom>().value) + ")";
      case Kind::Await: return "await " + text(node.as<Await>().value, kAtom);
      case Kind::Compare: {
        const auto& comparison = node.as<Compare>();
        std::string out = text(comparison.left, kBitOr);
        for (size_t i = 0; i < comparison.ops.size(); ++i) {
          (out += kComparisonSpellings[static_cast<int>(comparison.ops[i])]) += text(comparison.comparators[i], kBitOr);
        }
        return out;
      }
      case Kind::Call: return call(node.as<Call>());
      case Kind::Literal:
        return (node.as<Literal>().kind ? name(node.as<Literal>().kind) : "") + literal_text(*node.as<Literal>().value);
      case Kind::JoinedStr: return "f" + compilation_.constants.str(formatted(node))->repr();
      case Kind::FormattedValue: return formatted(node);
      case Kind::Attribute: {
        const Constant* number = literal_value(node.as<Attribute>().value);
        return text(node.as<Attribute>().value, kAtom) + (number && number->is(Constant::Kind::Int) ? " ." : ".") +
               name(node.as<Attribute>().attr);
      }
      case Kind::Subscript:
        return text(node.as<Subscript>().value, kAtom) + "[" + text(node.as<Subscript>().slice, kTuple) + "]";
      case Kind::Starred: return "*" + text(node.as<Starred>().value, kBitOr);
      case Kind::Slice: {
        const auto& slice = node.as<Slice>();
        return text(slice.lower) + ":" + text(slice.upper) + (slice.step ? ":" : "") + text(slice.step);
      }
      case Kind::NamedExpr:
        return text(node.as<NamedExpr>().target, kAtom) + " := " + text(node.as<NamedExpr>().value, kAtom);
      default: return name(node.as<Name>().id);
    }
  }

  Compilation& compilation_;
};

}  // namespace
}  // namespace imugi::ast

std::string imugi::unparse(Compilation& compilation, const ast::Expr& expression) {
  return ast::Unparser(compilation).text(&expression);
}
