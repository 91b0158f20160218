// Choosing registers while the code is written, in one pass over the blocks. It knows nothing of any processor.
//
// A value is in a register, in a word of the stack that is its alone, or in both. The first path to reach a block
// decides where its values are, and the others move theirs to match. Paths that are aside come last.
#pragma once

#include "jit/backend/liveness.h"

namespace imugi::jit {

// Sets of registers, by their numbers.
struct RegisterFile {
  uint32_t words, reals;
  uint32_t preserved;  // By a call of native code.
  int scratch;         // In no set. It can hold a value of either kind.
};

class Allocator {
 public:
  Allocator(const Allocator&) = delete;
  virtual ~Allocator() = default;

 protected:
  struct Move {
    int to, from;
    Node* fixed = nullptr;  // Stands in for `from`.
  };

  Allocator(Graph& graph, Unit& unit, const RegisterFile& file);
  void write_blocks();

  // --- What a processor supplies ---
  virtual void write(Node& node) = 0;  // Anything but a Jump or a Branch.
  virtual void write_move(const Move& move) = 0;
  virtual void write_label(const Block& block) = 0;
  virtual void write_jump(const Block& target) = 0;
  virtual void write_branch(Node& node, Condition condition, const Block& target) = 0;

  // --- For write(). A register that one of these gives stays put until the next node. ---
  int use(Node* value);
  int locate(Node* value);  // Its register or, failing that, its place on the stack.
  // `heir` is an input whose register the result may have, if nothing needs that any more.
  int define(Node& node, Node* heir = nullptr);
  void define_in(Node& node, int location);
  // Puts the inputs where `destinations` says, and whatever else is needed where the call leaves it alone.
  void prepare_call(Node& call, std::span<const int> destinations, uint32_t preserved);
  // Notes where the snapshot's values are just now. The offset is left to the caller.
  ExitPoint describe_exit(Node& node, ExitPoint::Kind kind);
  bool holds_reals();
  int stack_words() const { return next_word_; }

  Graph& graph_;
  Unit& unit_;

 private:
  struct Assignment {
    std::array<Node*, kRegisterCount> holders = {};
    ValueSet saved;
  };
  struct Visit {
    std::optional<Assignment> entry;
    bool is_written = false;
    std::vector<Block*> asides;  // Those that lead here, and wait.
  };

  void write_block(Block& block);
  void begin_block(Block& block);
  void end_with_jump(Block& block);
  void end_with_branch(Block& block, Node& branch);
  bool falls_straight_through(Block& aside);

  void adopt(const Assignment& assignment);
  Assignment plan_entry(Block& target, int phi_input);
  void plan_loop(Assignment& planned, Block& header);
  std::vector<Move> moves_into(Block& target, int phi_input);
  Move move_of(Node* value, int to);
  void write_moves(std::vector<Move>& moves);

  uint32_t registers_for(const Node* value) const { return value->rep == Rep::Real ? file_.reals : file_.words; }
  bool is_needed(const Node* value, uint32_t clock) const;
  uint32_t distance_to_use(const Node* value) const;
  int take_register(Node* value);
  void assign(int location, Node* value);
  int stack_place(const Node* value);
  void save(Node* value);

  const RegisterFile& file_;
  Liveness liveness_;
  std::vector<Visit> visits_;
  Assignment now_;
  std::vector<int8_t> registers_;     // Of each value; only to be believed if the holder agrees.
  std::vector<int> stack_places_;     // Of each value; zero until it needs one.
  std::vector<uint32_t> last_ticks_;  // Of each value: when the block being written last needs it.
  Block* block_ = nullptr;
  const Block* unwritten_jump_ = nullptr;  // It is left out if that block comes next.
  uint32_t position_ = 0, clock_ = 0;
  uint32_t pinned_ = 0;
  int next_word_;
  std::vector<uint8_t> locations_;
  uint32_t last_locations_ = 0;
};

}  // namespace imugi::jit
