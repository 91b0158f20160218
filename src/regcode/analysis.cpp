#include "regcode/analysis.h"

#include <algorithm>
#include <array>
#include <bit>

#include "bytecode/stack_effect.h"
#include "bytecode/tables.h"

namespace imugi {

namespace {

uint64_t bits_below(int64_t count) { return bit_for(count) - 1; }

// Most code runs once, so verifying it is a large part of its cost. One row of this table spares most instructions
// several switches, which the processor would mispredict.
struct OpcodeFacts {
  enum class Range : uint8_t { Constants, Names, Slots, Other };

  bool is_valid, is_jump, falls_through;
  bool is_plain;  // The next two hold for any argument, and it does nothing special with nulls.
  int8_t reads, change;
  uint8_t cache_slots;
  Range range;  // Of the argument.
};

constexpr OpcodeFacts::Range range_of_argument(Opcode op) {
  using enum Opcode;
  switch (op) {
    case LoadConst:
    case KwNames: return OpcodeFacts::Range::Constants;
    case LoadName:
    case StoreName:
    case DeleteName:
    case StoreGlobal:
    case DeleteGlobal:
    case LoadAttr:
    case StoreAttr:
    case DeleteAttr:
    case LoadMethod:
    case ImportName:
    case ImportFrom: return OpcodeFacts::Range::Names;
    case LoadFast:
    case StoreFast:
    case DeleteFast:
    case MakeCell:
    case LoadClosure:
    case LoadDeref:
    case StoreDeref:
    case DeleteDeref:
    case LoadClassderef: return OpcodeFacts::Range::Slots;
    default: return OpcodeFacts::Range::Other;
  }
}

constexpr auto kFacts = [] {
  using enum Opcode;
  std::array<OpcodeFacts, 256> table{};
  for (int byte = 1; byte < 256; ++byte) {
    auto op = static_cast<Opcode>(byte);
    if (!is_valid_opcode(byte)) continue;
    bool is_plain =
        op != KwNames && op != PushNull && op != LoadMethod && op != DeleteFast && op != MakeCell && op != ReturnValue;
    for (int argument : {1, 2, 3, 4}) {
      is_plain &= values_read(op, argument) == values_read(op, 0) && depth_change(op, argument) == depth_change(op, 0);
    }
    table[byte] = {true,
                   is_jump(op),
                   falls_through(op),
                   is_plain,
                   static_cast<int8_t>(values_read(op, 0)),
                   static_cast<int8_t>(depth_change(op, 0)),
                   static_cast<uint8_t>(cache_slots(op)),
                   range_of_argument(op)};
  }
  return table;
}();

const OpcodeFacts& facts_of(Opcode op) { return kFacts[static_cast<uint8_t>(op)]; }

class Analyser {
 public:
  Analyser(Thread& t, Code& code) : t_(t), code_(code) {}

  Result<Analysis> run() {
    if (code_.slot_count() + int64_t{code_.stack_size} > Instruction::kMostRegisters - 64) {
      return t_.raise(exc::SystemError, "{} needs more than {} variables and temporaries", *code_.name,
                      Instruction::kMostRegisters - 64);
    }
    TRY(decode());
    if (has_jumps_) TRY(resolve_jumps());
    TRY(resolve_handlers());
    if (t_.is_stoppable && !polls_as_compiled_code_does()) return malformed("it could run for ever without a poll");
    int parameters = code_.argument_count + code_.keyword_only_count +
                     std::popcount(code_.flags & (code_flag::kVarArgs | code_flag::kVarKeywords));
    TRY(reach(0, {0, bits_below(parameters), 0}));
    while (!pending_.empty()) TRY(follow(pending_.pop()));
    return Analysis{std::move(list_), std::move(handlers_)};
  }

 private:
  struct State {
    int64_t depth;
    uint64_t bound;
    int32_t null;
  };
  // Only a call takes a null, so those on the stack form a chain. Number 0 ends it.
  struct Null {
    int32_t position, below;
  };

  int64_t top_null(int32_t null) const { return null != 0 ? nulls_[null - 1].position : -1; }
  int32_t nulls_below(int32_t null, int64_t depth) const {
    while (top_null(null) >= depth) null = nulls_[null - 1].below;
    return null;
  }
  bool are_alike(int32_t null, int32_t other) const {
    while (null != other && top_null(null) == top_null(other)) {
      null = nulls_[null - 1].below;
      other = nulls_[other - 1].below;
    }
    return null == other;
  }

  Failure malformed(const char* reason) {
    return t_.raise(exc::SystemError, "bad bytecode in {}: {}", *code_.name, reason);
  }

  Result<void> decode() {
    std::span<const uint8_t> bytes = code_.bytecode->span();
    auto units = static_cast<int32_t>(bytes.size() / 2);
    TRY(index_of_unit_.resize(t_, units));
    TRY(list_.reserve(t_, units / 2));
    PositionReader lines(code_.line_table->span(), code_.first_line);
    uint32_t argument = 0;
    for (int32_t unit = 0, start = 0; unit < units; ++unit) {
      uint8_t byte = bytes[2 * size_t(unit)];
      if (!kFacts[byte].is_valid) return t_.raise(exc::SystemError, "unknown opcode {} in {}", byte, *code_.name);
      auto op = static_cast<Opcode>(byte);
      argument = argument << 8 | bytes[2 * size_t(unit) + 1];
      if (op == Opcode::ExtendedArg) continue;
      if (argument > INT32_MAX / 4) return malformed("an argument is out of range");
      index_of_unit_[start] = static_cast<int32_t>(list_.size()) + 1;
      TRY(list_.push(t_, {.op = op,
                          .argument = has_argument(op) ? static_cast<int32_t>(argument) : 0,
                          .code_unit = unit,
                          .line = lines.line_at(unit)}));
      unit += kFacts[byte].cache_slots;
      has_jumps_ |= kFacts[byte].is_jump;
      start = unit + 1;
      argument = 0;
    }
    return list_.empty() ? malformed("there are no instructions") : Result<void>();
  }

  Result<int32_t> mark_label(int64_t unit) {
    if (unit < 0 || unit >= index_of_unit_.size() || index_of_unit_[unit] == 0)
      return malformed("a jump leads to no instruction");
    int32_t index = index_of_unit_[unit] - 1;
    list_[index].is_label = true;
    return index;
  }

  Result<void> resolve_jumps() {
    Size loop_start = list_.size();
    for (Size i = list_.size(); i-- > 0;) {
      DecodedInstruction& step = list_[i];
      if (facts_of(step.op).is_jump) {
        step.target = TRY(mark_label(jump_target(step.op, step.code_unit, step.argument)));
        if (step.target > i && is_backward_jump(step.op)) return malformed("a backward jump leads forward");
        if (step.target <= i) loop_start = std::min<Size>(loop_start, step.target);
      }
      step.is_in_loop = i >= loop_start;
    }
    return {};
  }

  Result<void> resolve_handlers() {
    Size next = 0;
    for (const ExceptionEntry& entry : read_exception_table(code_.exception_table->span())) {
      bool in_order = entry.start <= entry.end && entry.start >= (handlers_.empty() ? 0 : handlers_.back().end);
      if (!in_order || entry.depth < 0 || entry.depth > code_.stack_size)
        return malformed("the exception table is damaged");
      for (; next < list_.size() && list_[next].code_unit < entry.end; ++next) {
        if (list_[next].code_unit >= entry.start) list_[next].handler = static_cast<int32_t>(handlers_.size());
      }
      auto target = static_cast<uint32_t>(TRY(mark_label(entry.target)));
      TRY(handlers_.push(
          t_, {entry.start, entry.end, target, entry.target, static_cast<uint16_t>(entry.depth), entry.pushes_lasti}));
    }
    return {};
  }

  // Nothing but a prologue comes before the first poll, and the only loop without one is that which delegates.
  bool polls_as_compiled_code_does() {
    using enum Opcode;
    auto is_prologue = [](const DecodedInstruction& step) {
      return step.op == MakeCell || step.op == CopyFreeVars || step.op == ReturnGenerator || step.op == PopTop ||
             step.op == Nop;
    };
    auto first = std::find_if_not(list_.begin(), list_.end(), is_prologue);
    if (first == list_.end() || first->op != Resume) return false;
    for (Size i = 1; i < list_.size(); ++i) {
      if (list_[i].op == JumpBackwardNoInterrupt && (list_[i].is_label || list_[i - 1].op != Resume)) return false;
    }
    return true;
  }

  // Merges a state into a label's, and queues the label if that changed it.
  Result<void> reach(Size index, State state) {
    if (state.depth > code_.stack_size) return malformed("the stack outgrows co_stacksize");
    DecodedInstruction& step = list_[index];
    if (step.depth >= 0) {
      if (step.depth != state.depth || !are_alike(step.null, state.null))
        return malformed("two paths meet with different stacks");
      state.bound &= step.bound;
      if (state.bound == step.bound) return {};
    }
    record(step, state);
    return pending_.push(t_, index);
  }

  static void record(DecodedInstruction& step, const State& state) {
    step.depth = static_cast<int32_t>(state.depth);
    step.bound = state.bound;
    step.null = state.null;
  }

  Result<void> follow(Size index) {
    State state{list_[index].depth, list_[index].bound, list_[index].null};
    while (true) {
      TRY(check_stopped(t_));
      DecodedInstruction& step = list_[index];
      record(step, state);
      const OpcodeFacts& facts = facts_of(step.op);
      bool is_plain = facts.is_plain && is_plainly_valid(step, facts);
      if (!is_plain) TRY(check(step));
      if (step.handler >= 0) {
        const Handler& handler = handlers_[step.handler];
        State caught{handler.depth + 1 + (handler.pushes_lasti ? 1 : 0), state.bound,
                     nulls_below(state.null, handler.depth)};
        TRY(reach(handler.target, caught));
      }
      if (is_plain) {
        state.depth += facts.change;
        if (step.op == Opcode::LoadFast || step.op == Opcode::StoreFast) state.bound |= bit_for(step.argument);
      } else {
        TRY(apply(step, state));
      }
      if (step.target >= 0)
        TRY(reach(step.target, {step.depth + depth_change(step.op, step.argument, true), state.bound, state.null}));
      if (!facts.falls_through) return {};
      if (++index == list_.size()) return malformed("it runs off the end");
      if (list_[index].is_label) return reach(index, state);
      if (state.depth > code_.stack_size) return malformed("the stack outgrows co_stacksize");
    }
  }

  Result<void> apply(const DecodedInstruction& step, State& state) {
    int64_t first_read = state.depth - values_read(step.op, step.argument);
    if (step.op != Opcode::Copy) state.null = nulls_below(state.null, first_read);
    state.depth += depth_change(step.op, step.argument);
    bool pushes_null = step.op == Opcode::PushNull || step.op == Opcode::LoadMethod ||
                       (step.op == Opcode::LoadGlobal && (step.argument & 1) != 0);
    if (pushes_null) {
      TRY(nulls_.push(t_, {static_cast<int32_t>(first_read), state.null}));
      state.null = static_cast<int32_t>(nulls_.size());
    }
    switch (step.op) {
      case Opcode::LoadFast:  // It would have raised.
      case Opcode::StoreFast:
      case Opcode::MakeCell: state.bound |= bit_for(step.argument); break;
      case Opcode::DeleteFast: state.bound &= ~bit_for(step.argument); break;
      default: break;
    }
    return {};
  }

  bool is_plainly_valid(const DecodedInstruction& step, const OpcodeFacts& facts) const {
    int64_t first_read = step.depth - facts.reads;
    return top_null(step.null) < first_read && step.argument < argument_limit(step);
  }

  Result<void> check(const DecodedInstruction& step) {
    int64_t first_read = step.depth - values_read(step.op, step.argument);
    if (first_read < 0) return malformed("the stack underflows");
    bool is_call = step.op == Opcode::Call || step.op == Opcode::CallFunctionEx;
    // A return releases all that is left.
    int64_t first_value = step.op == Opcode::ReturnValue ? 0 : first_read + (is_call ? 1 : 0);
    if (top_null(step.op == Opcode::Copy ? nulls_below(step.null, first_read + 1) : step.null) >= first_value)
      return malformed("a null is used as a value");
    if (step.argument >= argument_limit(step)) return malformed("an argument is out of range");
    if (step.op == Opcode::KwNames && !is_tuple_of_names((*code_.constants)[step.argument]))
      return malformed("bad keyword names");
    return {};
  }

  static bool is_tuple_of_names(Object& object) {
    auto* names = cast_if_exact<Tuple>(object);
    return names != nullptr && names->size > 0 &&
           std::all_of(names->begin(), names->end(), [](Object* name) { return is<Str>(*name); });
  }

  int64_t argument_limit(const DecodedInstruction& step) const {
    OpcodeFacts::Range range = facts_of(step.op).range;
    return range != OpcodeFacts::Range::Other ? table_sizes_[static_cast<int>(range)] : other_argument_limit(step);
  }

  int64_t other_argument_limit(const DecodedInstruction& step) const {
    using enum Opcode;
    bool is_generator =
        (code_.flags & (code_flag::kGenerator | code_flag::kCoroutine | code_flag::kAsyncGenerator)) != 0;
    switch (step.op) {
      case LoadGlobal: return code_.names->size * 2;
      case CopyFreeVars: return code_.free_count + 1;
      case BinaryOp: return int64_t{2} * kPlainBinaryOpCount;
      case CompareOp: return 6;
      case RaiseVarargs: return 3;
      case BuildSlice: return step.argument >= 2 ? 4 : 0;
      case Copy:
      case Swap:
      case ListAppend:
      case ListExtend:
      case SetAdd:
      case SetUpdate:
      case MapAdd:
      case DictUpdate:
      case DictMerge: return step.argument >= 1 ? INT32_MAX : 0;
      case ReturnGenerator: return is_generator && step.depth == 0 ? 1 : 0;
      case YieldValue: return is_generator ? 1 : 0;
      default: return INT32_MAX;
    }
  }

  Thread& t_;
  Code& code_;
  const int64_t table_sizes_[3] = {code_.constants->size, code_.names->size, code_.slot_count()};  // By Range.
  bool has_jumps_ = false;
  Vector<DecodedInstruction> list_;
  Vector<Handler> handlers_;
  Vector<int32_t> index_of_unit_;  // Plus one; zero where no instruction starts.
  Vector<Null> nulls_;
  Vector<Size> pending_;
};

}  // namespace

Result<Analysis> analyse(Thread& t, Code& code) { return Analyser(t, code).run(); }

}  // namespace imugi
