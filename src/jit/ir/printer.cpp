// The listing of a graph. It shows no addresses, so that it is the same in every run.
#include <fmt/format.h>

#include <bit>

#include "jit/ir/graph.h"
#include "object/number.h"

namespace imugi::jit {

namespace {

#define IMUGI_NAME(name, stays) #name,
constexpr const char* kNames[] = {IMUGI_IR(IMUGI_NAME)};
#undef IMUGI_NAME
constexpr const char* kConditions[] = {"==", "!=", "<", ">=", "<=", ">", "below", "not below", "not above", "above"};
constexpr const char* kReasons[] = {"type", "unusual", "new path", "raise", "unsupported", "observed", "routine"};

std::string_view text_of(Str& text) { return text.is_ascii && text.size <= 40 ? text.ascii() : "..."; }

std::string describe(Object& object) {
  Interpreter& interpreter = *object.type->interpreter;
  if (&object == interpreter.singletons.none) return "None";
  if (object.type == interpreter.types.boolean) return object.as<Int>().size != 0 ? "True" : "False";
  if (auto* number = cast_if_exact<Int>(object); number != nullptr && number->is_word())
    return fmt::format("<int {}>", number->word_value());
  if (auto* number = cast_if_exact<Float>(object)) return fmt::format("<float {}>", number->value);
  if (auto* text = cast_if_exact<Str>(object)) return fmt::format("'{}'", text_of(*text));
  if (auto* type = cast_if<Type>(object)) return fmt::format("<class {}>", type->name());
  if (auto* function = cast_if_exact<Function>(object)) return fmt::format("<function {}>", text_of(*function->name));
  if (auto* code = cast_if_exact<Code>(object)) return fmt::format("<code {}>", text_of(*code->name));
  return fmt::format("<{}>", object.type->name());
}

class Printer {
 public:
  std::string run(const Graph& graph) {
    for (Block* block : graph.blocks) {
      for (auto* nodes : {&block->phis, &block->nodes}) {
        for (Node* node : *nodes) {
          if (node->rep != Rep::None) numbers_.emplace(node, numbers_.size());
        }
      }
    }
    for (Block* block : graph.blocks) {
      text_ += fmt::format("B{}:{}\n", block->index, block->is_loop_header ? " loop" : "");
      for (Node* phi : block->phis) line(*phi, *block);
      for (Node* node : block->nodes) line(*node, *block);
    }
    return text_;
  }

 private:
  std::string operand(const Node& node) const {
    if (node.is(Ir::Row)) return fmt::format("row{}", node.number);
    if (node.is_fixed() && node.name != nullptr) return node.name;
    if (!node.is(Ir::Constant)) return fmt::format("{}{}", "-owr"[static_cast<int>(node.rep)], numbers_.at(&node));
    if (node.rep == Rep::Object) return node.number != 0 ? describe(*node.object()) : "null";
    return node.rep == Rep::Real ? fmt::format("{:#}", std::bit_cast<double>(node.number))
                                 : std::to_string(node.number);
  }

  std::string operands(std::span<Node* const> nodes) const {
    std::string list;
    for (Node* node : nodes) list += (list.empty() ? "" : ", ") + operand(*node);
    return list;
  }

  std::string place(const Node& node, size_t index_input) const {
    std::string text = operand(*node.inputs[0]);
    if (node.name != nullptr) text += fmt::format(".{}", node.name);
    return node.inputs.size() > index_input ? fmt::format("{}[{}]", text, operand(*node.inputs[index_input])) : text;
  }

  std::string test(const Node& node) const {
    return fmt::format("{} {} {}", operand(*node.inputs[0]), kConditions[static_cast<int>(node.condition)],
                       operand(*node.inputs[1]));
  }

  std::string details(const Node& node, const Block& block) const {
    switch (node.op) {
      case Ir::Load: return place(node, 1);
      case Ir::Store: return fmt::format("{}, {}", place(node, 2), operand(*node.inputs[1]));
      case Ir::Compare:
      case Ir::Guard: return test(node);
      case Ir::Select: return fmt::format("{}, {}", test(node), operands(node.inputs.subspan(2)));
      case Ir::Branch:
        return fmt::format("{}, B{}, B{}", test(node), block.successors[0]->index, block.successors[1]->index);
      case Ir::Jump: return fmt::format("B{}", block.successors[0]->index);
      case Ir::Parameter:
      case Ir::Allocate: return std::to_string(node.number);
      default:
        return node.name != nullptr ? fmt::format("{}({})", node.name, operands(node.inputs)) : operands(node.inputs);
    }
  }

  void line(const Node& node, const Block& block) {
    std::string text = fmt::format("  {}{} {}", node.rep != Rep::None ? operand(node) + " = " : "",
                                   kNames[static_cast<int>(node.op)], details(node, block));
    if (text.back() == ' ') text.pop_back();
    if (node.snapshot != nullptr) {
      text = fmt::format("{:<59} ; {} [{}]", text, kReasons[static_cast<int>(node.reason)],
                         operands(node.snapshot->values));
    }
    text_ += text + "\n";
  }

  std::unordered_map<const Node*, size_t> numbers_;
  std::string text_;
};

}  // namespace

std::string print(const Graph& graph) { return Printer().run(graph); }

}  // namespace imugi::jit
