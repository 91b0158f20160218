// Lookaheads: which next symbols could lead from each instruction to a match. Too large a set is safe, only slower.
#include <algorithm>
#include <bit>
#include <cstring>

#include "modules/sre/program.h"

namespace imugi::sre {
namespace {

Lookahead lookahead_of(Word character) { return Lookahead().set(std::min<size_t>(character, kWideSymbol)); }

Lookahead lookahead_of(const CharClass& char_class) {
  Lookahead symbols;
  for (size_t first = 0; first < 256; first += 64) {
    uint64_t word = char_class.table() ? 0 : ~uint64_t{0};
    for (size_t i = 0; char_class.table() && i < 64; i += 8) {
      uint64_t flags;
      std::memcpy(&flags, char_class.table() + first + i, sizeof flags);
      word |= (flags * 0x0102040810204080 >> 56) << i;  // Gathers the low bits of eight bytes.
    }
    symbols |= Lookahead(word) << first;
  }
  return symbols.set(kWideSymbol, char_class.may_contain_wide());
}

class Analyzer {
 public:
  explicit Analyzer(Program& program) : program_(program), lookaheads_(program.instructions.size(), anything()) {
    for (const auto& char_class : program.classes) classes_.push_back(lookahead_of(*char_class));
  }

  void run() {
    // The first pass knows nothing of where backward jumps lead; the second uses what the first found.
    for (int pass = 0; pass < 2; ++pass) {
      for (size_t index = lookaheads_.size(); index-- > 0;) lookaheads_[index] = compute(index);
    }
    for (Branch& branch : program_.branches) fill_table(branch);
    for (size_t index = 0; index < lookaheads_.size(); ++index) note_follower(index);
    plan_search();
  }

 private:
  static Lookahead anything() { return Lookahead().set(); }

  Lookahead compute(size_t index) const {
    const Instruction& instruction = program_.instructions[index];
    auto next = [&] { return lookaheads_[index + 1]; };
    auto target = [&] { return lookaheads_[instruction.target]; };
    switch (instruction.op) {
      case Op::Char: return lookahead_of(instruction.operand);
      case Op::String: return lookahead_of(program_.literals[instruction.operand]);
      case Op::Class: return classes_[instruction.operand];
      case Op::Mark: return next();
      case Op::At: return next() & allowed_at(Anchor{instruction.operand});
      case Op::Jump:
      case Op::LoopEnter:
      case Op::NegationBegin: return target();
      case Op::Branch: {
        const Branch& branch = program_.branches[instruction.operand];
        Lookahead symbols;
        for (uint32_t i = 0; i < branch.count; ++i) symbols |= lookaheads_[branch.targets[i]];
        return symbols;
      }
      case Op::GreedyRun:
      case Op::PossessiveRun:
      case Op::LazyRun: return instruction.min ? classes_[instruction.operand] : classes_[instruction.operand] | next();
      case Op::GreedyLoop:
      case Op::LazyLoop:
      case Op::IfGroup: return next() | target();
      case Op::AtomicBegin: return instruction.min ? target() : next();
      case Op::Fail: return {};
      // Reaching the end of an atomic section has an effect even if what follows fails, so nothing looks past it.
      default: return anything();
    }
  }

  static Lookahead allowed_at(Anchor anchor) {
    if (anchor == Anchor::EndOfString) return Lookahead().set(kEndSymbol);
    if (anchor == Anchor::End || anchor == Anchor::EndOfLine) return Lookahead().set(kEndSymbol).set('\n');
    return anything();
  }

  void fill_table(Branch& branch) const {
    for (uint32_t i = 0; i < branch.count; ++i) {
      const Lookahead& symbols = lookaheads_[branch.targets[i]];
      for (size_t first = 0; first < kSymbolCount; first += 64) {
        for (uint64_t word = (symbols >> first & Lookahead(~uint64_t{0})).to_ullong(); word != 0; word &= word - 1)
          branch.viable[first + std::countr_zero(word)] |= 1U << i;
      }
    }
  }

  void note_follower(size_t index) {
    Instruction& run = program_.instructions[index];
    if (run.op != Op::GreedyRun && run.op != Op::LazyRun) return;
    run.target = program_.followers.size();
    program_.followers.push_back(lookaheads_[index + 1]);
    Lookahead shared = classes_[run.operand] & lookaheads_[index + 1];
    run.decisive = shared.none();
    run.decisive_if_narrow = shared.reset(kWideSymbol).none();
  }

  void plan_search() {
    const Lookahead& starts = lookaheads_[0];
    bool is_sole = starts.count() == 1;
    for (size_t symbol = 0; symbol < kSymbolCount; ++symbol) {
      program_.can_start_with[symbol] = starts[symbol];
      if (is_sole && starts[symbol] && symbol < 256) program_.sole_start = static_cast<int>(symbol);
    }

    auto& code = program_.instructions;
    const Instruction& first = *std::find_if(code.begin(), code.end(), [](auto& i) { return i.op != Op::Mark; });
    Anchor anchor{first.operand};
    program_.anchored = first.op == Op::At && (anchor == Anchor::Beginning || anchor == Anchor::BeginningOfString);

    // Starting later in the run reaches no new position, and only a back reference could tell the difference.
    bool is_run = first.op == Op::GreedyRun || first.op == Op::PossessiveRun || first.op == Op::LazyRun;
    bool reads_groups = std::any_of(code.begin(), code.end(), [](auto& i) { return i.op == Op::Reference; });
    if (is_run && first.max == kMaxRepeat && !reads_groups) program_.leading_run = static_cast<int>(first.operand);
  }

  Program& program_;
  std::vector<Lookahead> lookaheads_;
  std::vector<Lookahead> classes_;
};

}  // namespace

void analyze(Program& program) { Analyzer(program).run(); }

}  // namespace imugi::sre
