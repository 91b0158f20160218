// A regular expression in the form that the matcher runs.
//
// translate() checks the library's code and flattens it into instructions with explicit successors. It then works out,
// for each instruction, which next characters could lead from there to a match. With those *lookaheads* the matcher
// never enters a hopeless alternative and never saves one, so most patterns run with hardly any backtracking.
#pragma once

#include <bitset>
#include <span>
#include <variant>
#include <vector>

#include "modules/sre/char_class.h"
#include "modules/sre/code.h"

namespace imugi::sre {

// What comes next in the text: one of the first 256 characters, any wider one, or the end.
inline constexpr size_t kWideSymbol = 256;
inline constexpr size_t kEndSymbol = 257;
inline constexpr size_t kSymbolCount = 258;
using Lookahead = std::bitset<kSymbolCount>;

enum class Op : uint8_t {
  Char,           // The character `operand`.
  String,         // `min` characters, from literals[operand] on.
  Class,          // A character of classes[operand].
  At,             // The Anchor `operand`.
  Mark,           // Records the position as mark `operand`.
  Jump,           // Continues at `target`.
  Branch,         // Tries the alternatives of branches[operand] in turn.
  GreedyRun,      // From `min` to `max` characters of classes[operand], longest first.
  PossessiveRun,  // ... the longest only.
  LazyRun,        // ... shortest first.
  LoopEnter,      // Resets the loop's count and last position, in registers `operand` and next; goes to `target`.
  GreedyLoop,     // Ends an iteration; `target` is the body, which runs from `min` to `max` times.
  LazyLoop,       // ... but tries what follows before another iteration.
  Reference,      // The text of group `operand` again, compared as the Code `min` says.
  IfGroup,        // Continues at `target` unless group `operand` has matched.
  AtomicBegin,    // Saves the stack height and position in registers `operand` and next; steps `min` characters back.
  NegationBegin,  // The same, after arranging to continue at `target` if the body fails.
  AtomicEnd,      // Forgets the choices made since the beginning.
  AssertionEnd,   // The same, and returns to the saved position.
  NegationEnd,    // Undoes everything since the beginning, and fails.
  Fail,
  Match,
};

struct Instruction {
  Op op;
  // For a GreedyRun: what follows cannot start with a character of the run, so giving one back cannot help.
  bool decisive_if_narrow = false;
  bool decisive = false;
  uint32_t operand = 0;
  uint32_t target = 0;  // For a run: the index in `followers` of what can come after it.
  uint32_t min = 0;
  uint32_t max = 0;
};

struct Branch {
  static constexpr size_t kMaxAlternatives = 16;  // With more, the last alternative is another branch.

  uint32_t count = 0;
  uint32_t targets[kMaxAlternatives] = {};
  uint16_t viable[kSymbolCount] = {};  // For each next symbol, a bit for each alternative worth trying.
};

// The matcher counts its work only at choices and counted loops, and may run all of a program between two of them.
inline constexpr ptrdiff_t kWorkPerPoll = 1 << 16;
inline constexpr size_t kLongCode = 2048;  // In words.

struct Program {
  std::vector<Instruction> instructions;
  std::vector<Word> literals;
  std::vector<std::shared_ptr<const CharClass>> classes;
  std::vector<Branch> branches;
  std::vector<Lookahead> followers;
  uint32_t mark_count = 0;      // Two for each group. The marks are the first registers.
  uint32_t register_count = 0;  // The marks, the last closed group, then two for each loop and atomic section.
  uint32_t min_length = 0;
  ptrdiff_t work_per_poll = kWorkPerPoll;  // Less for long code.

  // Where a search need not try.
  bool can_start_with[kSymbolCount] = {};
  int sole_start = -1;    // The only character that can start a match, if it is below 256.
  bool anchored = false;  // Only the beginning of the text can match.
  int leading_run = -1;   // A class: after a failure, the rest of a run of its characters fails too.

  uint32_t last_group_register() const { return mark_count; }
  // As if it shared no class.
  size_t memory_size() const {
    return instructions.size() * sizeof(Instruction) + literals.size() * sizeof(Word) +
           classes.size() * sizeof(CharClass) + branches.size() * sizeof(Branch) + followers.size() * sizeof(Lookahead);
  }
};

enum class Refusal { InvalidCode, TooDeep };
// Unlike matching, this recurses, though never below the native stack address `stack_limit`.
std::variant<Program, Refusal> translate(std::span<const Word> code, uint32_t group_count, ClassPool& pool,
                                         uintptr_t stack_limit);

// The last step of translate(): fills in everything that depends on lookaheads.
void analyze(Program& program);

}  // namespace imugi::sre
