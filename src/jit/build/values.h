// Adding nodes to the current path. Nothing is added that is constant, already known, or already computed.
#pragma once

#include <bit>
#include <functional>

#include "jit/build/members.h"
#include "jit/build/state.h"
#include "jit/options.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is also made into text.
#define JIT_HELPER(function) (Helper{#function, reinterpret_cast<const void*>(function)})

namespace imugi::jit {

struct Helper {
  const char* name;
  const void* address;
};

struct Test {
  Condition condition;
  Node* left;
  Node* right;
  Test operator!() const { return {opposite(condition), left, right}; }
};

using Nodes = std::vector<Node*>;
using Action = std::function<void()>;

// What one compilation may draw on.
struct Request {
  Thread& t;
  const Options& options;
  Tickets& tickets;
  const Assumptions& assumptions;
  Object& unbound;
  Unit& unit;
  bool is_frugal;  // Nothing is inlined or peeled.
};

class Values {
 protected:
  // Thrown when a guard is sure to fail, so that nothing is built on what it was to ensure.
  struct PathEnded {};

  Values(const Request& request, Graph& graph);

  // --- Nodes and paths ---
  Node* emit(Ir op, Rep rep, std::initializer_list<Node*> inputs) { return emit(op, rep, std::span(inputs)); }
  Node* emit(Ir op, Rep rep, std::span<Node* const> inputs);
  // Lets the node exit to the interpreter with the present state.
  Node* may_exit(Node* node, Reason reason);
  // Of a helper that cannot fail or run Python code.
  Node* call_quietly(Helper helper, Rep rep, std::initializer_list<Node*> arguments);
  void place(Block* block);
  void jump_to(Block* block, int phi_input = 0);
  void exit(Reason reason);
  [[noreturn]] void abandon(Reason reason);
  void follow_path(const Action& action);
  // Runs `body` on a path of its own where the test holds, which must end; this path goes on where it does not.
  void fork(Test test, const Action& body, bool is_rare = false);
  void choose(Test test, const Action& if_true, const Action& if_false);

  // --- Constants ---
  Node* word(int64_t value) { return graph_.constant(Rep::Word, value); }
  Node* real_constant(double value) { return graph_.constant(Rep::Real, std::bit_cast<int64_t>(value)); }
  Node* constant(const Object* object) { return graph_.constant(Rep::Object, reinterpret_cast<int64_t>(object)); }
  Node* address(const void* pointer, const char* name);
  Node* row(int index = 0);
  Node* null() { return constant(nullptr); }
  Node* none() { return constant(t_.singletons.none); }
  Node* boolean(bool value) { return constant(t_.singletons.booleans[value ? 1 : 0]); }

  // --- Tests ---
  Test is_null(Node* value) { return {Condition::Equal, value, null()}; }
  Test is_zero(Node* value);
  Test always(bool truth) { return {truth ? Condition::Equal : Condition::NotEqual, word(0), word(0)}; }
  std::optional<bool> decide(Test test) const;
  void know(Test test);
  void guard(Test test, Reason reason);
  bool may_be_null(Node* value) { return value->has(Node::kNullable) && decide(is_null(value)) != false; }
  Node* truth_word(Test test);
  Node* box_bool(Test test);
  Node* select(Test test, Node* if_true, Node* if_false);

  // --- folding.cpp ---
  Node* compute(Ir op, Node* left, Node* right);  // A word must be known not to overflow.
  Node* compute_checked(Ir op, Node* left, Node* right);
  Node* compute(Ir op, Rep rep, Node* operand);
  Node* bounded(Node* node, int64_t low, int64_t high);

  // --- memory.cpp ---
  Node* load(Node* base, const Member& member, Node* index = nullptr);
  Node* load_nullable(Node* base, const Member& member, Node* index = nullptr);
  void store(Node* base, const Member& member, Node* value, Node* index = nullptr);
  void initialise(Node* base, const Member& member, Node* value, Node* index = nullptr);  // Nothing has read it.
  void forget(uint32_t memory);
  // Each `assume` is false if that has changed too often.
  bool assume(Object& owner, Hash part);
  bool assume_type(Type& type);
  // Also assumes what the classes of its MRO have under this name.
  bool assume_attribute(Type& type, Str& name);
  Type* type_of(Node* value);
  void know_type(Node* value, Type& type);

  Thread& t_;
  const CoreTypes& types_;
  const Request& request_;
  Graph& graph_;
  State state_;
  Node* thread_;
  Node* resident_ = nullptr;  // The frame of a loop or a generator.
  size_t emitted_ = 0;

 private:
  Node* fold_load(Node* base, const Member& member);
  Node* fold(Ir op, Node* left, Node* right);
  Node* compute(Ir op, Node* left, Node* right, bool may_overflow);
};

}  // namespace imugi::jit
