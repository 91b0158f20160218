// What the builder knows at one point of one path: the frames that the interpreter would have, in terms of nodes.
//
// Compiled code holds at most one reference to a value, however many registers and virtual objects hold it. A value
// that is not `owned` is borrowed from an object that exists, and gets a reference before anything could free that.
#pragma once

#include <algorithm>

#include "jit/ir/graph.h"

namespace imugi::jit {

// One copy of a code object in the graph.
struct Scope {
  History& history;
  Scope* caller;
  int depth;

  Executable& executable() const { return history.executable; }
  Instruction* at(int index) const { return executable().entry() + index; }
  int index_of(const Instruction* instruction) const { return static_cast<int>(instruction - executable().entry()); }
};

struct Slot {
  Node* value = nullptr;  // Null also in a temporary that is dead.
  Duty duty = Duty::Register;
  uint16_t target = 0, row = 0;
};

// A frame's slots are its function, its registers, and then its chores. Once it has returned, all are chores.
struct Level {
  Scope* scope;
  Instruction* ip;
  size_t first_slot;
  Expect expect = Expect::Value;
  Then then = Then::Start;

  size_t first_chore() const {
    return first_slot + (then == Then::Return ? 0 : 1 + scope->executable().first_constant);
  }
};

// An operation that has been done already, and that would give the same again. A Guard stands for its condition.
struct Fact {
  Node* left;
  Node* right;
  int64_t number;
  Ir op;
  uint8_t detail;
  uint32_t memory = 0;
  Node* result = nullptr;

  bool has_key_of(const Fact& other) const {
    return left == other.left && right == other.right && op == other.op && number == other.number &&
           detail == other.detail;
  }
};

class State {
 public:
  // --- Frames ---
  const std::vector<Level>& levels() const { return levels_; }
  const Level& level() const { return levels_.back(); }
  Level& edit_level();
  void push_level(Scope& scope, Node* function);
  void pop_level();
  const std::vector<Slot>& slots() const { return slots_; }
  std::vector<Slot>& edit_slots();
  Node* result() const { return result_; }
  void set_result(Node* value);

  // --- Virtual objects ---
  std::span<Node* const> fields(const Node* object) const;
  void set_fields(Node* object, std::span<Node*> fields);
  void forget_fields(const Node* object);
  // Calls `f` once for each slot or field that holds a value. `f` must not start another walk.
  template <class F>
  void for_each_holding(Graph& graph, F&& f) const {
    uint32_t mark = graph.new_mark();
    for (const Slot& slot : slots_) visit(slot.value, mark, f);
    visit(result_, mark, f);
  }
  // The same for one value, and the fields within it.
  template <class F>
  void for_each_part(Graph& graph, Node* whole, F&& f) const {
    visit(whole, graph.new_mark(), f);
  }
  int count_holders(Graph& graph, const Node* value) const;
  void replace(Graph& graph, Node* old, Node* value);
  // What has replaced a virtual object during this instruction, for those who picked it up earlier; or null.
  Node* made_for(const Node* object) const;
  void begin_instruction(Instruction* instruction);

  // --- References ---
  const std::vector<Node*>& owned() const { return owned_; }
  bool owns(const Node* value) const { return std::ranges::find(owned_, value) != owned_.end(); }
  void own(Node* value);
  bool disown(const Node* value);  // False if it was not owned.

  // --- Facts ---
  const Fact* find(const Fact& key) const;
  void learn(const Fact& fact) { facts.push_back(fact); }
  bool knows(const Fact& fact) const;
  // If there are too many. It comes between instructions, since one that has acted must not check anything again.
  void forget_oldest_facts();

  std::vector<Fact> facts;
  Block* block = nullptr;        // Null once the path has ended.
  Snapshot* snapshot = nullptr;  // Of this very state, if one has been taken.

 private:
  struct Edit {
    const Node* object;
    std::span<Node*> fields;
  };

  template <class F>
  void visit(Node* value, uint32_t mark, F& f) const {
    if (value == nullptr) return;
    f(value);
    if (!value->is(Ir::Virtual) || std::exchange(value->mark, mark) == mark) return;
    for (Node* field : fields(value)) visit(field, mark, f);
  }

  std::vector<Level> levels_;
  std::vector<Slot> slots_;
  std::vector<Edit> edits_;  // A virtual object that is not here still has its inputs for fields.
  std::vector<std::pair<const Node*, Node*>> made_;
  std::vector<Node*> owned_;
  Node* result_ = nullptr;  // Of a call that has just ended.
};

// `resident` is the frame that the unit runs on, if any.
Snapshot* take_snapshot(Graph& graph, const State& state, Node* resident, Entrance entrance);

}  // namespace imugi::jit
