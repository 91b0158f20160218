// The intermediate form: blocks of nodes in SSA, close to the machine but for a few steps of the object model.
//
// Counting references is explicit. A node with a snapshot can hand over to the interpreter, and uses what that names.
#pragma once

#include <memory_resource>
#include <unordered_map>

#include "jit/run/unit.h"

// X(name, whether it must stay even if nothing uses it)
// clang-format off
#define IMUGI_IR(X)                                                                                                    \
  /* These are in no block. */                                                                                         \
  X(Constant, false)                                                                                                   \
  X(Thread, false)                                                                                                     \
  X(Row, false)          /* The address of word `number` of the activation's row. */                                   \
  X(Link, false)         /* The FrameLink to this activation. */                                                       \
  X(Virtual, false)      /* An object that does not exist. Only the builder and snapshots know of it. */               \
  X(Parameter, false)                                                                                                  \
  X(Phi, false)                                                                                                        \
  X(Load, false)         /* base[, index]; `number` is the offset, and `size` also scales the index. */                \
  X(Store, true)         /* base, value[, index] */                                                                    \
  /* On words or reals. With a snapshot, a word that overflows exits. */                                               \
  X(Add, false) X(Subtract, false) X(Multiply, false) X(And, false) X(Or, false) X(Xor, false)                         \
  X(ShiftLeft, false) X(ShiftRight, false)                                                                             \
  X(FloorDivide, false) X(Remainder, false) /* The divisor is positive. */                                             \
  X(Divide, false) X(SquareRoot, false) X(ToReal, false) X(Truncate, false)                                            \
  X(Compare, false)      /* 1 if `condition` holds of its inputs, else 0. */                                           \
  X(Select, false)       /* The third input if it holds of the first two, which are not reals; else the fourth. */     \
  X(SameText, false)     /* 1 if two exact strings are equal. */                                                       \
  X(BoxBool, false)                                                                                                    \
  X(Box, false)          /* number[, box]: an owned int or float, which is the box unless that is null. */             \
  X(Unbox, false)        /* box[, number]: the number if the box is null. Exits if an int is too long. */              \
  X(Rebox, true)         /* number, old: `old` overwritten if nothing else holds it, or else a new box. */             \
  X(Allocate, true)      /* A tracked object of `number` bytes, whose count is 1 and whose other words are unset. */   \
  X(Retain, true)                                                                                                      \
  X(Release, true)       /* object[, unless it is this one] */                                                         \
  X(Call, true)          /* `number` is the address. With a snapshot it may run Python code, and fail. */              \
  X(Guard, true)         /* Exits unless `condition` holds. */                                                         \
  X(GuardOneOf, true)    /* Exits unless the first input equals one of the others. */                                  \
  X(Poll, true)                                                                                                        \
  /* One of these ends each block. */                                                                                  \
  X(Jump, true) X(Branch, true) X(Exit, true)                                                                          \
  X(Return, true)        /* With a `number`, it ends in a call of that address. */
// clang-format on

namespace imugi::jit {

#define IMUGI_ENUMERATE(name, stays) name,
enum class Ir : uint8_t { IMUGI_IR(IMUGI_ENUMERATE) };
#undef IMUGI_ENUMERATE

enum class Rep : uint8_t { None, Object, Word, Real };

// Each is next to its opposite. Reals take only the first two and the last four: if either is a NaN, then NotEqual,
// Below and BelowEqual hold. For words those four are unsigned.
enum class Condition : uint8_t {
  Equal,
  NotEqual,
  Less,
  GreaterEqual,
  LessEqual,
  Greater,
  Below,
  AboveEqual,
  BelowEqual,
  Above,
};

inline Condition opposite(Condition condition) { return static_cast<Condition>(static_cast<int>(condition) ^ 1); }

struct Node;

struct Snapshot {
  std::span<Node*> values;  // The recipe's computed items.
  std::span<uint8_t> recipe;
  int depth;                       // The levels of recursion that compiled code has not counted.
  std::optional<uint32_t> offset;  // Of the recipe in the unit's tables, once it is there.
};

struct Node {
  static constexpr uint16_t kNullable = 1;
  static constexpr uint16_t kUncounted = 2;   // Something else keeps it alive for as long as this code can run.
  static constexpr uint16_t kResident = 4;    // A Load of a register of the resident frame, where it stays.
  static constexpr uint16_t kSigned = 8;      // A Load.
  static constexpr uint16_t kNumber = 16;     // A Release that frees at most a number. A Rebox that releases one.
  static constexpr uint16_t kCalm = 32;       // A Call that changes nothing, and is left if Python code runs after all.
  static constexpr uint16_t kOftenLong = 64;  // An Unbox that expects signs and second digits.
  static constexpr uint16_t kChecksType = 128;     // An Unbox.
  static constexpr uint16_t kPolls = 256;          // A Call that is followed by a poll.
  static constexpr uint16_t kIndirect = 512;       // A Call of its last input.
  static constexpr uint16_t kCountsStep = 1024;    // A Poll.
  static constexpr uint16_t kFromNullable = 2048;  // A Rebox whose old value may be null.
  static constexpr uint16_t kMustHold = 4096;      // A Guard that stress leaves alone: an exit would repeat an effect.
  static constexpr uint16_t kMustStay = 8192;      // Even if nothing uses it.

  Ir op;
  Rep rep;
  Condition condition = Condition::Equal;
  Reason reason = Reason::Routine;
  Virtual shape = Virtual::Int;
  uint8_t size = 8;
  uint16_t flags = 0;
  uint32_t mark = 0;   // For walks; see Graph::new_mark().
  uint32_t index = 0;  // What a walk has noted. From the allocator on, the number of its value.
  std::span<Node*> inputs;
  int64_t number = 0;
  int64_t low = INT64_MIN, high = INT64_MAX;  // The bounds of a word.
  Type* type = nullptr;                       // Of an object, if it is sure wherever the node is.
  Node* holder = nullptr;                     // An object that keeps this one alive and cannot change.
  Snapshot* snapshot = nullptr;
  const char* name = nullptr;  // For listings.

  bool is(Ir wanted) const { return op == wanted; }
  bool is(Virtual wanted) const { return op == Ir::Virtual && shape == wanted; }
  bool has(uint16_t flag) const { return (flags & flag) != 0; }
  bool is_fixed() const { return op <= Ir::Link; }  // It needs neither a register nor a place on the stack.
  // Null unless it is a constant.
  Object* object() const {
    return is(Ir::Constant) && rep == Rep::Object ? reinterpret_cast<Object*>(number) : nullptr;
  }
};

struct Block {
  explicit Block(std::pmr::memory_resource* memory) : phis(memory), nodes(memory) {}

  std::pmr::vector<Node*> phis, nodes;
  Block* successors[2] = {};  // A Branch takes the first if its condition holds. Neither has another predecessor.
  int phi_input = 0;          // Which input of its successor's phis this block supplies.
  int index = -1;             // In the graph's order.
  bool is_aside = false;      // A short path from a Branch to a Jump, which is laid out of line.
  bool is_loop_header = false;
};

class Graph {
 public:
  Node* make(Ir op, Rep rep, std::span<Node* const> inputs);
  Node* constant(Rep rep, int64_t bits);
  Block* make_block() { return std::pmr::polymorphic_allocator<>(&memory_).new_object<Block>(&memory_); }
  // Gives the constant's place in `pool`.
  uint32_t pool_index(uintptr_t bits);
  uint32_t new_mark() { return ++last_mark_; }
  size_t node_count() const { return node_count_; }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    auto* kept = static_cast<T*>(memory_.allocate(items.size_bytes(), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), kept);
    return {kept, items.size()};
  }

  std::vector<Block*> blocks;  // Each after those that lead to it, but for the ends of loops.
  std::vector<uintptr_t> pool;
  int row_size = 0;

 private:
  std::pmr::monotonic_buffer_resource memory_{32 << 10};
  using Constants = std::pmr::unordered_map<int64_t, Node*>;
  Constants constants_[3] = {Constants(&memory_), Constants(&memory_), Constants(&memory_)};
  std::pmr::unordered_map<uintptr_t, uint32_t> pool_indices_{&memory_};
  uint32_t last_mark_ = 0;
  size_t node_count_ = 0;
};

void remove_needless_phis(Graph& graph);
void remove_dead_code(Graph& graph);
std::string print(const Graph& graph);

}  // namespace imugi::jit
