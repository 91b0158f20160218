#include "regcode/analysis.h"

#include <algorithm>
#include <bit>

#include "bytecode/tables.h"

namespace imugi {

namespace {

uint64_t bits_below(int64_t count) { return bit_for(count) - 1; }

class Analyser {
 public:
  Analyser(Thread& t, Code& code) : t_(t), code_(code) {}

  Result<Analysis> run() {
    if (code_.slot_count() + int64_t{code_.stack_size} > Instruction::kMostRegisters - 64) {
      return t_.raise(exc::SystemError, "{} needs more than {} variables and temporaries", *code_.name,
                      Instruction::kMostRegisters - 64);
    }
    TRY(decode());
    TRY(resolve_jumps());
    TRY(resolve_handlers());
    int parameters = code_.argument_count + code_.keyword_only_count +
                     std::popcount(code_.flags & (code_flag::kVarArgs | code_flag::kVarKeywords));
    TRY(reach(0, {0, bits_below(parameters), 0}));
    while (!pending_.empty()) TRY(follow(pending_.pop()));
    return Analysis{std::move(list_), std::move(handlers_)};
  }

 private:
  struct State {
    int64_t depth;
    uint64_t bound, nullable;
  };

  Failure malformed(const char* reason) {
    return t_.raise(exc::SystemError, "bad bytecode in {}: {}", *code_.name, reason);
  }

  Result<void> decode() {
    std::span<const uint8_t> bytes = code_.bytecode->span();
    auto units = static_cast<int32_t>(bytes.size() / 2);
    TRY(index_of_unit_.resize(t_, units));
    TRY(list_.reserve(t_, units / 2));
    PositionReader positions(code_.line_table->span(), code_.first_line);
    PositionEntry position;
    uint32_t argument = 0;
    for (int32_t unit = 0, start = 0; unit < units; ++unit) {
      uint8_t byte = bytes[2 * size_t(unit)];
      if (!is_valid_opcode(byte) || byte == 0)
        return t_.raise(exc::SystemError, "unknown opcode {} in {}", byte, *code_.name);
      auto op = static_cast<Opcode>(byte);
      argument = argument << 8 | bytes[2 * size_t(unit) + 1];
      if (op == Opcode::ExtendedArg) continue;
      if (argument > INT32_MAX / 4) return malformed("an argument is out of range");
      while (position.end <= unit) position = positions.next().value_or(PositionEntry{0, INT32_MAX, {}});
      index_of_unit_[start] = static_cast<int32_t>(list_.size()) + 1;
      TRY(list_.push(t_, {.op = op,
                          .argument = has_argument(op) ? static_cast<int32_t>(argument) : 0,
                          .code_unit = unit,
                          .line = position.position.line}));
      unit += cache_slots(op);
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
      if (is_jump(step.op)) {
        step.target = TRY(mark_label(jump_target(step.op, step.code_unit, step.argument)));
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

  // Merges a state into a label's, and queues the label if that changed it.
  Result<void> reach(Size index, State state) {
    if (state.depth > code_.stack_size) return malformed("the stack outgrows co_stacksize");
    DecodedInstruction& step = list_[index];
    if (step.depth >= 0) {
      if (step.depth != state.depth) return malformed("two paths meet with different stacks");
      state.bound &= step.bound;
      state.nullable |= step.nullable;
      if (state.bound == step.bound && state.nullable == step.nullable) return {};
    }
    record(step, state);
    return pending_.push(t_, index);
  }

  static void record(DecodedInstruction& step, const State& state) {
    step.depth = static_cast<int32_t>(state.depth);
    step.bound = state.bound;
    step.nullable = state.nullable;
  }

  Result<void> follow(Size index) {
    State state{list_[index].depth, list_[index].bound, list_[index].nullable};
    while (true) {
      DecodedInstruction& step = list_[index];
      record(step, state);
      TRY(check(step));
      if (step.handler >= 0) {
        const Handler& handler = handlers_[step.handler];
        State caught{handler.depth + 1 + (handler.pushes_lasti ? 1 : 0), state.bound,
                     state.nullable & bits_below(handler.depth)};
        TRY(reach(handler.target, caught));
      }
      apply(step, state);
      if (step.target >= 0)
        TRY(reach(step.target, {step.depth + depth_change(step.op, step.argument, true), state.bound, state.nullable}));
      if (!falls_through(step.op)) return {};
      if (++index == list_.size()) return malformed("it runs off the end");
      if (list_[index].is_label) return reach(index, state);
      if (state.depth > code_.stack_size) return malformed("the stack outgrows co_stacksize");
    }
  }

  static void apply(const DecodedInstruction& step, State& state) {
    int64_t first_read = state.depth - values_read(step.op, step.argument);
    if (step.op != Opcode::Copy) state.nullable &= bits_below(first_read);
    state.depth += depth_change(step.op, step.argument);
    switch (step.op) {
      case Opcode::LoadGlobal: state.nullable |= (step.argument & 1) != 0 ? bit_for(first_read) : 0; break;
      case Opcode::PushNull:
      case Opcode::LoadMethod: state.nullable |= bit_for(first_read); break;
      case Opcode::LoadFast:  // It would have raised.
      case Opcode::StoreFast:
      case Opcode::MakeCell: state.bound |= bit_for(step.argument); break;
      case Opcode::DeleteFast: state.bound &= ~bit_for(step.argument); break;
      default: break;
    }
  }

  Result<void> check(const DecodedInstruction& step) {
    int64_t first_read = step.depth - values_read(step.op, step.argument);
    if (first_read < 0) return malformed("the stack underflows");
    bool is_call = step.op == Opcode::Call || step.op == Opcode::CallFunctionEx;
    uint64_t forbidden = step.op == Opcode::Copy ? bit_for(first_read) : ~bits_below(first_read + (is_call ? 1 : 0));
    if ((step.nullable & forbidden) != 0) return malformed("a null is used as a value");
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
    using enum Opcode;
    bool is_generator =
        (code_.flags & (code_flag::kGenerator | code_flag::kCoroutine | code_flag::kAsyncGenerator)) != 0;
    switch (step.op) {
      case LoadConst:
      case KwNames: return code_.constants->size;
      case LoadGlobal: return code_.names->size * 2;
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
      case ImportFrom: return code_.names->size;
      case LoadFast:
      case StoreFast:
      case DeleteFast:
      case MakeCell:
      case LoadClosure:
      case LoadDeref:
      case StoreDeref:
      case DeleteDeref:
      case LoadClassderef: return code_.slot_count();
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
  Vector<DecodedInstruction> list_;
  Vector<Handler> handlers_;
  Vector<int32_t> index_of_unit_;  // Plus one; zero where no instruction starts.
  Vector<Size> pending_;
};

}  // namespace

Result<Analysis> analyse(Thread& t, Code& code) { return Analyser(t, code).run(); }

int64_t depth_change(Opcode op, int argument, bool jumps) {
  switch (op) {
    case Opcode::Precall: return 0;
    case Opcode::Call: return -int64_t{argument} - 1;
    case Opcode::ReturnGenerator: return 1;
    default: return stack_effect(op, argument, jumps).value_or(0);
  }
}

int64_t values_read(Opcode op, int64_t argument) {
  using enum Opcode;
  switch (op) {
    case PopTop:
    case UnaryPositive:
    case UnaryNegative:
    case UnaryNot:
    case UnaryInvert:
    case GetLen:
    case MatchMapping:
    case MatchSequence:
    case PushExcInfo:
    case GetAiter:
    case GetAnext:
    case BeforeAsyncWith:
    case BeforeWith:
    case GetIter:
    case GetYieldFromIter:
    case PrintExpr:
    case ListToTuple:
    case ReturnValue:
    case ImportStar:
    case YieldValue:
    case AsyncGenWrap:
    case PopExcept:
    case StoreName:
    case UnpackSequence:
    case ForIter:
    case UnpackEx:
    case DeleteAttr:
    case StoreGlobal:
    case LoadAttr:
    case ImportFrom:
    case JumpIfFalseOrPop:
    case JumpIfTrueOrPop:
    case PopJumpForwardIfFalse:
    case PopJumpForwardIfTrue:
    case PopJumpForwardIfNone:
    case PopJumpForwardIfNotNone:
    case PopJumpBackwardIfFalse:
    case PopJumpBackwardIfTrue:
    case PopJumpBackwardIfNone:
    case PopJumpBackwardIfNotNone:
    case StoreFast:
    case GetAwaitable:
    case StoreDeref:
    case LoadMethod: return 1;
    case BinarySubscr:
    case MatchKeys:
    case CheckExcMatch:
    case CheckEgMatch:
    case EndAsyncFor:
    case DeleteSubscr:
    case PrepReraiseStar:
    case StoreAttr:
    case CompareOp:
    case ImportName:
    case IsOp:
    case ContainsOp:
    case BinaryOp:
    case Send: return 2;
    case StoreSubscr:
    case MatchClass: return 3;
    case WithExceptStart: return 4;
    case Swap:
    case Copy:
    case BuildTuple:
    case BuildList:
    case BuildSet:
    case BuildString:
    case BuildSlice:
    case RaiseVarargs: return argument;
    case Reraise:
    case ListAppend:
    case ListExtend:
    case SetAdd:
    case SetUpdate:
    case DictUpdate:
    case BuildConstKeyMap: return argument + 1;
    case MapAdd:
    case Call: return argument + 2;
    case DictMerge: return argument + 3;  // Its errors name the function that is about to be called.
    case BuildMap: return 2 * argument;
    case CallFunctionEx: return 3 + (argument & 1);
    case MakeFunction: return 1 + std::popcount(static_cast<uint64_t>(argument & 15));
    case FormatValue: return (argument & format_flag::kHasSpec) != 0 ? 2 : 1;
    default: return 0;
  }
}

}  // namespace imugi
