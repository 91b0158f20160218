#include "modules/sre/matcher.h"

#include <bit>
#include <utility>

#include "modules/sre/scanning.h"

namespace imugi::sre {

Matcher::~Matcher() {
  release_stack();
  if (registers_ != inline_registers_) {
    host_.release(host_.context, registers_, program_.register_count * sizeof(Position));
  }
}

void Matcher::release_stack() {
  if (stack_ != inline_stack_) host_.release(host_.context, stack_, (stack_limit_ - stack_) * sizeof(Entry));
}

// Enlarges the full stack and returns its new top, or null.
Matcher::Entry* Matcher::grow_stack() {
  size_t size = stack_limit_ - stack_;
  auto* larger = static_cast<Entry*>(host_.allocate(host_.context, 2 * size * sizeof(Entry)));
  if (!larger) return nullptr;
  std::copy(stack_, stack_limit_, larger);
  release_stack();
  stack_ = larger;
  stack_limit_ = larger + 2 * size;
  return larger + size;
}

// Keeps only the entries that restore registers, which an earlier choice still needs. Returns the new top.
Matcher::Entry* Matcher::discard_choices(Entry* from, Entry* top) {
  return std::remove_if(from, top, [](const Entry& entry) { return entry.kind > Kind::RestoreGroup; });
}

inline void Matcher::restore(const Entry& entry) {
  if (entry.kind <= Kind::RestoreGroup) registers_[entry.index] = entry.first;
  if (entry.kind == Kind::RestoreGroup) registers_[program_.last_group_register()] = entry.second;
}

Outcome Matcher::run(Mode mode, Position start, bool must_advance) {
  if (program_.register_count > kInlineRegisters && registers_ == inline_registers_) {
    void* memory = host_.allocate(host_.context, program_.register_count * sizeof(Position));
    if (!memory) return Outcome::OutOfMemory;
    registers_ = static_cast<Position*>(memory);
  }
  switch (text_.width) {
    case 1: return execute<uint8_t>(mode, start, must_advance);
    case 2: return execute<uint16_t>(mode, start, must_advance);
    default: return execute<uint32_t>(mode, start, must_advance);
  }
}

#define SRE_PUSH(...)                                                              \
  do {                                                                             \
    if (top == stack_limit_ && !(top = grow_stack())) return Outcome::OutOfMemory; \
    *top++ = Entry{__VA_ARGS__};                                                   \
  } while (false)

#define SRE_SET_REGISTER(index, value)                \
  do {                                                \
    SRE_PUSH(Kind::Restore, index, registers[index]); \
    registers[index] = value;                         \
  } while (false)

#define SRE_CHARGE(work)                                                   \
  do {                                                                     \
    if ((work_left_ -= (work)) < 0) [[unlikely]] {                         \
      work_left_ = program_.work_per_poll;                                 \
      if (!host_.may_continue(host_.context)) return Outcome::Interrupted; \
    }                                                                      \
  } while (false)

// In the switch on instructions, `continue` runs the instruction at `pc` and `break` fails.
template <class Char>
Outcome Matcher::execute(Mode mode, Position start, bool must_advance) {
  const Scanner<Char> scanner{static_cast<const Char*>(text_.characters), text_.end};
  const Char* const text = scanner.text;
  const Position end = scanner.end;
  const Position forbidden_end = must_advance ? start : -1;
  const Position last_start = end - program_.min_length;
  const Instruction* const code = program_.instructions.data();
  Position* const registers = registers_;
  auto index_of = [&](const Instruction* instruction) { return static_cast<uint32_t>(instruction - code); };
  auto run_limit = [&](const Instruction& run, Position from) {
    return run.max == kMaxRepeat ? end : std::min<Position>(end, from + run.max);
  };

  const bool searching = mode == Mode::Search && !program_.anchored;
  if (searching && start <= last_start) start = scanner.next_start(program_, start, last_start);
  if (start > last_start && (mode == Mode::Search || program_.min_length)) return Outcome::NotFound;
  if (!program_.can_start_with[scanner.symbol(start)]) return Outcome::NotFound;
  std::fill_n(registers, program_.register_count, -1);

  Entry* top = stack_;
  const Instruction* pc = code;
  Position at = start;
  Position bound = 0;  // For a run: the furthest that its end may move.
  unsigned alternatives = 0;

  for (;;) {
    switch (pc->op) {
      case Op::Char:
        if (at >= end || text[at] != pc->operand) break;
        ++at, ++pc;
        continue;
      case Op::String:
        if (!scanner.has_string(&program_.literals[pc->operand], pc->min, at)) break;
        at += pc++->min;
        continue;
      case Op::Class:
        if (at >= end || !program_.classes[pc->operand]->contains(text[at])) break;
        ++at, ++pc;
        continue;
      case Op::At:
        if (!scanner.is_at(Anchor{pc++->operand}, at)) break;
        continue;
      case Op::Mark: {
        uint32_t mark = pc++->operand;
        Position& last_group = registers[program_.last_group_register()];
        SRE_PUSH(Kind::RestoreGroup, mark, registers[mark], last_group);
        registers[mark] = at;
        if (mark & 1) last_group = mark / 2 + 1;
        continue;
      }
      case Op::Jump: pc = code + pc->target; continue;

      case Op::Branch:
        alternatives = program_.branches[pc->operand].viable[scanner.symbol(at)];
        if (!alternatives) break;
      next_alternative:
        if (unsigned rest = alternatives & (alternatives - 1)) SRE_PUSH(Kind::Alternatives, index_of(pc), at, rest);
        pc = code + program_.branches[pc->operand].targets[std::countr_zero(alternatives)];
        continue;

      case Op::GreedyRun:
      case Op::PossessiveRun: {
        Position from = at;
        bound = from + pc->min;
        at = scanner.skip(*program_.classes[pc->operand], from, run_limit(*pc, from));
        SRE_CHARGE(at - from);
        if (at < bound) break;
        if (pc->op == Op::PossessiveRun || (sizeof(Char) == 1 ? pc->decisive_if_narrow : pc->decisive)) {
          ++pc;
          continue;
        }
      }
      shorten_run : {
        const Lookahead& follower = program_.followers[pc->target];
        while (at >= bound && !follower[scanner.symbol(at)]) --at;
        if (at < bound) break;
        if (at > bound) SRE_PUSH(Kind::Shorten, index_of(pc), at, bound);
        ++pc;
        continue;
      }

      case Op::LazyRun: {
        Position shortest = at + pc->min;
        bound = run_limit(*pc, at);
        if (shortest > end) break;
        if (pc->min > 0) {
          Position from = std::exchange(at, scanner.skip(*program_.classes[pc->operand], at, shortest));
          SRE_CHARGE(at - from);
          if (at < shortest) break;
        }
      }
      lengthen_run : {
        const Lookahead& follower = program_.followers[pc->target];
        const CharClass& char_class = *program_.classes[pc->operand];
        Position from = at;
        while (at < bound && !follower[scanner.symbol(at)] && char_class.contains(text[at])) ++at;
        SRE_CHARGE(at - from);
        if (at < bound && char_class.contains(text[at])) SRE_PUSH(Kind::Lengthen, index_of(pc), at, bound);
        ++pc;
        continue;
      }

      case Op::LoopEnter:
        SRE_SET_REGISTER(pc->operand, 0);
        SRE_SET_REGISTER(pc->operand + 1, -1);
        pc = code + pc->target;
        continue;
      case Op::GreedyLoop:
      case Op::LazyLoop:
        SRE_CHARGE(1);
        if (registers[pc->operand] >= pc->min) {
          // An optional iteration that matched nothing is the last.
          if (registers[pc->operand + 1] == at || (pc->max != kMaxRepeat && registers[pc->operand] >= pc->max)) {
            ++pc;
            continue;
          }
          if (pc->op == Op::LazyLoop) {
            SRE_PUSH(Kind::Iterate, index_of(pc++), at);
            continue;
          }
          SRE_PUSH(Kind::Resume, index_of(pc + 1), at);
        optional_iteration:
          SRE_SET_REGISTER(pc->operand + 1, at);
        }
        SRE_SET_REGISTER(pc->operand, registers[pc->operand] + 1);
        pc = code + pc->target;
        continue;

      case Op::Reference:
      case Op::IfGroup: {
        Position from = registers[2 * pc->operand], length = registers[2 * pc->operand + 1] - from;
        bool matched = from >= 0 && length >= 0;
        if (pc->op == Op::IfGroup) {
          pc = matched ? pc + 1 : code + pc->target;
          continue;
        }
        if (!matched) break;
        SRE_CHARGE(length);
        if (!scanner.repeats(Code{pc++->min}, from, length, at)) break;
        at += length;
        continue;
      }

      // A finished section keeps no choices, so its two registers never need restoring.
      case Op::AtomicBegin:
      case Op::NegationBegin:
        registers[pc->operand] = top - stack_;
        registers[pc->operand + 1] = at;
        if (pc->op == Op::NegationBegin) SRE_PUSH(Kind::Resume, pc->target, at);
        at -= pc++->min;
        if (at < 0) break;
        continue;
      case Op::AssertionEnd: at = registers[pc->operand + 1]; [[fallthrough]];
      case Op::AtomicEnd: top = discard_choices(stack_ + registers[pc++->operand], top); continue;
      case Op::NegationEnd:
        for (Entry* bottom = stack_ + registers[pc->operand]; top > bottom;) restore(*--top);
        break;

      case Op::Fail: break;
      case Op::Match:
        if (at == forbidden_end || (mode == Mode::Whole && at != end)) break;
        match_ = {start, at};
        return Outcome::Found;
    }

    SRE_CHARGE(1);
    while (top != stack_ && top[-1].kind <= Kind::RestoreGroup) restore(*--top);
    if (top != stack_) {
      const Entry& choice = *--top;
      pc = code + choice.index;
      at = choice.first;
      bound = choice.second;
      switch (choice.kind) {
        case Kind::Alternatives: alternatives = choice.second; goto next_alternative;
        case Kind::Shorten: --at; goto shorten_run;
        case Kind::Lengthen: ++at; goto lengthen_run;
        case Kind::Iterate: goto optional_iteration;
        default: continue;
      }
    }

    // Nothing matches at `start`.
    if (!searching) return Outcome::NotFound;
    if (program_.leading_run >= 0) start = scanner.skip(*program_.classes[program_.leading_run], start, end);
    if (start >= last_start) return Outcome::NotFound;
    at = start = scanner.next_start(program_, start + 1, last_start);
    if (start > last_start) return Outcome::NotFound;
    pc = code;
  }
}

#undef SRE_PUSH
#undef SRE_SET_REGISTER
#undef SRE_CHARGE

}  // namespace imugi::sre
