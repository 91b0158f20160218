// From the library's nested code to a flat Program. Every word is checked here, so the matcher checks nothing.
#include <map>

#include "modules/sre/program.h"

namespace imugi::sre {
namespace {

using Words = std::span<const Word>;

bool ends_with(Words code, Code last) { return !code.empty() && Code{code.back()} == last; }

// Whether `body` ends with a jump that lands at `destination`.
bool ends_with_jump(Words body, const Word* destination) {
  if (body.size() < 2 || Code{body[body.size() - 2]} != Code::Jump) return false;
  return destination - &body.back() == ptrdiff_t{body.back()};
}

// Each `translate_` function returns the number of words that it consumed, or zero if they are malformed.
class Translator {
 public:
  Translator(uint32_t group_count, ClassPool& pool, uintptr_t stack_limit)
      : pool_(pool), group_count_(group_count), stack_limit_(stack_limit) {
    program_.mark_count = 2 * group_count + 2;  // re.Scanner marks one group more than it declares.
    program_.register_count = program_.mark_count + 1;
  }

  std::variant<Program, Refusal> run(Words code) {
    if (!ends_with(code, Code::Success) || !sequence(code.first(code.size() - 1))) {
      return too_deep_ ? Refusal::TooDeep : Refusal::InvalidCode;
    }
    if (Code{code[0]} == Code::Info) program_.min_length = code[3];
    program_.work_per_poll /= static_cast<ptrdiff_t>(1 + code.size() / kLongCode);
    emit({.op = Op::Match});
    analyze(program_);
    program_.instructions.shrink_to_fit();
    program_.classes.shrink_to_fit();
    program_.branches.shrink_to_fit();
    program_.followers.shrink_to_fit();
    return std::move(program_);
  }

 private:
  uint32_t here() const { return program_.instructions.size(); }
  uint32_t emit(const Instruction& instruction) {
    program_.instructions.push_back(instruction);
    return here() - 1;
  }
  void land(uint32_t jump) { program_.instructions[jump].target = here(); }
  uint32_t new_register_pair() { return (program_.register_count += 2) - 2; }

  uint32_t emit_branch() {
    program_.branches.emplace_back();
    emit({.op = Op::Branch, .operand = uint32_t(program_.branches.size() - 1)});
    return program_.branches.size() - 1;
  }
  void add_alternative(uint32_t index, uint32_t target) {
    Branch& branch = program_.branches[index];
    branch.targets[branch.count++] = target;
  }
  void choose(uint32_t branch, uint32_t body, uint32_t exit, bool greedy) {
    add_alternative(branch, greedy ? body : exit);
    add_alternative(branch, greedy ? exit : body);
  }

  uint32_t class_index(Words item) {
    auto [entry, is_new] = class_indexes_.try_emplace({item.begin(), item.end()}, program_.classes.size());
    if (is_new) program_.classes.push_back(pool_.class_for(item));
    return entry->second;
  }

  // Leaves in `consumes_` whether the sequence always matches at least one character.
  bool sequence(Words code) {
    too_deep_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_limit_;
    if (too_deep_) return false;
    bool consumes = false;
    while (!code.empty()) {
      consumes_ = false;
      size_t length = translate_item(code);
      if (length == 0) return false;
      consumes |= consumes_;
      code = code.subspan(length);
    }
    consumes_ = consumes;
    return true;
  }

  size_t translate_item(Words code) {
    Code op{code[0]};
    if (op == Code::Failure || op == Code::Success) {
      emit({.op = op == Code::Failure ? Op::Fail : Op::Match});
      return 1;
    }
    if (size_t length = CharClass::measure(code)) {
      consumes_ = true;
      if (op == Code::Literal) return translate_literals(code);
      emit({.op = Op::Class, .operand = class_index(code.first(length))});
      return length;
    }
    if (code.size() < 2) return 0;
    switch (op) {
      case Code::Mark: return translate_operand(Op::Mark, code, program_.mark_count);
      case Code::At: return translate_operand(Op::At, code, kAnchorCount);
      case Code::GroupRef:
      case Code::GroupRefIgnore:
      case Code::GroupRefLocaleIgnore:
      case Code::GroupRefUnicodeIgnore: return translate_operand(Op::Reference, code, group_count_);
      case Code::GroupRefExists: return translate_condition(code);
      default: break;
    }
    // The rest have a length as their first operand.
    if (code[1] < 2 || code[1] >= code.size()) return 0;
    Words item = code.first(size_t{code[1]} + 1);
    switch (op) {
      case Code::Info: return item.size() >= 5 ? item.size() : 0;
      case Code::Branch: return translate_alternatives(code);
      case Code::RepeatOne: return translate_run(Op::GreedyRun, item);
      case Code::MinRepeatOne: return translate_run(Op::LazyRun, item);
      case Code::PossessiveRepeatOne: return translate_run(Op::PossessiveRun, item);
      case Code::Repeat:
      case Code::PossessiveRepeat: return item.size() < code.size() ? translate_repeat(code.first(item.size() + 1)) : 0;
      case Code::AtomicGroup:
      case Code::Assert:
      case Code::AssertNot: return translate_atomic(item);
      default: return 0;
    }
  }

  size_t translate_operand(Op op, Words code, Word limit) {
    emit({.op = op, .operand = code[1], .min = code[0]});
    return code[1] < limit ? 2 : 0;
  }

  size_t translate_literals(Words code) {
    uint32_t count = 1;
    while (2 * count + 1 < code.size() && Code{code[2 * count]} == Code::Literal) ++count;
    if (count == 1) {
      emit({.op = Op::Char, .operand = code[1]});
    } else {
      emit({.op = Op::String, .operand = uint32_t(program_.literals.size()), .min = count});
      for (uint32_t i = 0; i < count; ++i) program_.literals.push_back(code[2 * i + 1]);
    }
    return 2 * count;
  }

  // op length min max character Success
  size_t translate_run(Op op, Words item) {
    if (item.size() < 6 || item[2] > item[3] || !ends_with(item, Code::Success)) return 0;
    Words character = item.subspan(4, item.size() - 5);
    if (CharClass::measure(character) != character.size()) return 0;
    emit({.op = item[2] == item[3] ? Op::PossessiveRun : op,
          .operand = class_index(character),
          .min = item[2],
          .max = item[3]});
    consumes_ = item[2] > 0;
    return item.size();
  }

  // Branch (length body Jump offset)... 0
  size_t translate_alternatives(Words code) {
    size_t end = 1;
    while (end < code.size() && code[end] != 0) end += code[end];
    if (end++ >= code.size()) return 0;

    uint32_t branch = emit_branch();
    std::vector<uint32_t> exits;
    bool consumes = true;
    for (size_t start = 1; code[start] != 0; start += code[start]) {
      if (program_.branches[branch].count == Branch::kMaxAlternatives - 1) {
        add_alternative(branch, here());
        branch = emit_branch();
      }
      add_alternative(branch, here());
      Words body = code.subspan(start + 1, code[start] - 1);
      if (!ends_with_jump(body, code.data() + end) || !sequence(body.first(body.size() - 2))) return 0;
      consumes &= consumes_;
      if (start + code[start] + 1 != end) exits.push_back(emit({.op = Op::Jump}));
    }
    for (uint32_t exit : exits) land(exit);
    consumes_ = consumes;
    return end;
  }

  // GroupRefExists group length yes [Jump length no]
  size_t translate_condition(Words code) {
    if (code.size() < 3 || code[1] >= group_count_ || code[2] < 2 || code[2] >= code.size()) return 0;
    size_t end = size_t{code[2]} + 1;
    Words yes = code.subspan(3, end - 3);
    uint32_t test = emit({.op = Op::IfGroup, .operand = code[1]});
    // A word equal to Jump may also be an operand, so see whether the items before it end exactly there.
    if (yes.size() >= 2 && Code{yes[yes.size() - 2]} == Code::Jump && starts_item(yes, yes.size() - 2)) {
      size_t no_size = size_t{yes.back()} - 1;
      if (no_size > code.size() - end || !sequence(yes.first(yes.size() - 2))) return 0;
      uint32_t exit = emit({.op = Op::Jump});
      land(test);
      if (!sequence(code.subspan(end, no_size))) return 0;
      land(exit);
      end += no_size;
    } else {
      if (!sequence(yes)) return 0;
      land(test);
    }
    consumes_ = false;
    return end;
  }

  // Steps over items without checking them; sequence() does that afterwards.
  static bool starts_item(Words code, size_t wanted) {
    size_t index = 0;
    while (index < wanted) {
      switch (Code{code[index]}) {
        case Code::Failure:
        case Code::Success:
        case Code::Any:
        case Code::AnyAll: index += 1; break;
        case Code::Branch:
          for (++index; index < wanted && code[index] != 0;) index += code[index];
          ++index;
          break;
        case Code::Repeat:
        case Code::PossessiveRepeat: index += size_t{code[index + 1]} + 2; break;
        case Code::GroupRefExists: index += 3; break;  // Walk through its arms, stepping over its Jump like any item.
        case Code::RepeatOne:
        case Code::MinRepeatOne:
        case Code::PossessiveRepeatOne:
        case Code::AtomicGroup:
        case Code::Assert:
        case Code::AssertNot: index += size_t{code[index + 1]} + 1; break;
        default: index += std::max<size_t>(2, CharClass::measure(code.subspan(index)));
      }
    }
    return index == wanted;
  }

  // AtomicGroup length body Success, or Assert length distance body Success
  size_t translate_atomic(Words item) {
    Code op{item[0]};
    size_t header = op == Code::AtomicGroup ? 2 : 3;
    if (item.size() <= header || !ends_with(item, Code::Success)) return 0;
    uint32_t registers = new_register_pair();
    uint32_t begin = emit({.op = op == Code::AssertNot ? Op::NegationBegin : Op::AtomicBegin,
                           .operand = registers,
                           .min = op == Code::AtomicGroup ? 0 : item[2]});
    if (!sequence(item.subspan(header, item.size() - header - 1))) return 0;
    Op end = op == Code::AtomicGroup ? Op::AtomicEnd : op == Code::Assert ? Op::AssertionEnd : Op::NegationEnd;
    emit({.op = end, .operand = registers});
    land(begin);
    consumes_ &= op == Code::AtomicGroup;
    return item.size();
  }

  // Repeat length min max body MaxUntil|MinUntil, or PossessiveRepeat length min max body Success
  size_t translate_repeat(Words item) {
    bool possessive = Code{item[0]} == Code::PossessiveRepeat;
    bool greedy = !ends_with(item, Code::MinUntil);
    if (item.size() < 5 || item[2] > item[3]) return 0;
    if (possessive ? !ends_with(item, Code::Success) : greedy && !ends_with(item, Code::MaxUntil)) return 0;
    Word min = item[2], max = item[3];

    // A possessive repeat is atomic as a whole and in each iteration.
    uint32_t whole = possessive ? begin_atomic() : 0;
    uint32_t entry = emit({.op = Op::Jump});  // Replaced once the kind of loop is known.
    uint32_t iteration = possessive ? begin_atomic() : 0;
    if (!sequence(item.subspan(4, item.size() - 5))) return 0;
    if (possessive) end_atomic(iteration);
    close_loop(entry, min, max, greedy, item.size() >= kLongCode);
    if (possessive) end_atomic(whole);
    consumes_ &= min > 0;
    return item.size();
  }

  uint32_t begin_atomic() { return emit({.op = Op::AtomicBegin, .operand = new_register_pair()}); }
  void end_atomic(uint32_t begin) {
    emit({.op = Op::AtomicEnd, .operand = program_.instructions[begin].operand});
    land(begin);
  }

  // `?`, and `*` or `+` of a body that always advances, need no counter: they are plain branches. A long body gets
  // one anyway, because only a counted loop charges for its turns.
  void close_loop(uint32_t entry, Word min, Word max, bool greedy, bool is_long) {
    uint32_t body = entry + 1;
    if (min == 0 && max == 1) {
      program_.instructions[entry] = {.op = Op::Branch, .operand = uint32_t(program_.branches.size())};
      program_.branches.emplace_back();
      choose(program_.instructions[entry].operand, body, here(), greedy);
    } else if (min <= 1 && max == kMaxRepeat && consumes_ && !is_long) {
      program_.instructions[entry].target = min == 0 ? here() : body;
      uint32_t branch = emit_branch();
      choose(branch, body, here(), greedy);
    } else {
      uint32_t registers = new_register_pair();
      program_.instructions[entry] = {.op = Op::LoopEnter, .operand = registers, .target = here()};
      emit(
          {.op = greedy ? Op::GreedyLoop : Op::LazyLoop, .operand = registers, .target = body, .min = min, .max = max});
    }
  }

  ClassPool& pool_;
  Program program_;
  std::map<std::vector<Word>, uint32_t> class_indexes_;
  uint32_t group_count_;
  uintptr_t stack_limit_;
  bool too_deep_ = false;
  bool consumes_ = false;
};

}  // namespace

std::variant<Program, Refusal> translate(std::span<const Word> code, uint32_t group_count, ClassPool& pool,
                                         uintptr_t stack_limit) {
  if (group_count > kMaxGroups) return Refusal::InvalidCode;
  return Translator(group_count, pool, stack_limit).run(code);
}

}  // namespace imugi::sre
