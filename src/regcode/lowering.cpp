// From stack instructions to register instructions, in one pass.
//
// An instruction takes the next one with it when that saves a step and cannot be noticed: a result goes straight to
// the local that stores it, a test becomes its jump, and a slice is never built for a subscript.
#include "bytecode/stack_effect.h"
#include "regcode/emitter.h"
#include "regcode/identity_audit.h"

namespace imugi {

namespace {

using Place = StackEntry::Place;
using Operand = Emitter::Operand;
using I = Instruction;

// An instruction's width must fit a byte.
constexpr int kLongestList = 2000;

constexpr Op kBinaryOps[kPlainBinaryOpCount] = {
    Op::Add, Op::And,   Op::FloorDivide, Op::ShiftLeft, Op::MatrixMultiply, Op::Multiply, Op::Remainder,
    Op::Or,  Op::Power, Op::ShiftRight,  Op::Subtract,  Op::Divide,         Op::Xor};
constexpr uint16_t kOutcomes[] = {outcome::kLess,    outcome::kLess | outcome::kEqual,
                                  outcome::kEqual,   outcome::kAll & ~outcome::kEqual,
                                  outcome::kGreater, outcome::kGreater | outcome::kEqual};

bool jumps_if_true(Opcode op) { return op == Opcode::PopJumpForwardIfTrue || op == Opcode::PopJumpBackwardIfTrue; }
bool jumps_if_false(Opcode op) { return op == Opcode::PopJumpForwardIfFalse || op == Opcode::PopJumpBackwardIfFalse; }

void set_operand(I& instruction, int which, Operand operand) {
  (which == 0 ? instruction.a : which == 1 ? instruction.b : instruction.c) = operand.index;
  if (operand.is_owned) instruction.flags |= I::kOwnsA << which;
}

class Lowerer {
 public:
  Lowerer(Thread& t, Code& code, Lowering lowering, Analysis& analysis)
      : t_(t),
        code_(code),
        is_plain_(lowering == Lowering::Plain),
        steps_(analysis.instructions),
        analysis_(analysis),
        out_(t, code, lowering) {}

  Result<Executable*> run() {
    TRY(out_.start(steps_.size()));
    bool is_reached = false;
    while (next_ < steps_.size()) {
      TRY(check_stopped(t_));
      const DecodedInstruction& step = steps_[next_++];
      if (step.depth < 0) continue;
      if (step.is_label || !is_reached) {
        if (is_reached) out_.settle_from(0);
        out_.bind_label(next_ - 1, step.depth);
        keyword_names_ = -1;
      }
      step_ = &step;
      out_.locate(step);
      if (is_plain_ && step.op != Opcode::Resume) out_.emit(Op::Trace).imm = step.line;
      TRY(lower(step.op, step.argument));
      is_reached = falls_through(step.op);
    }
    return out_.finish(analysis_);
  }

 private:
  // An instruction soon after this one, if nothing could tell that the two had been joined.
  const DecodedInstruction* joinable(Size ahead = 0) const {
    if (is_plain_ || next_ + ahead >= steps_.size()) return nullptr;
    const DecodedInstruction& step = steps_[next_ + ahead];
    return !step.is_label && step.line == step_->line && step.handler == step_->handler ? &step : nullptr;
  }
  const DecodedInstruction* joinable(Opcode op, Size ahead = 0) const {
    const DecodedInstruction* step = joinable(ahead);
    return step != nullptr && step->op == op ? step : nullptr;
  }

  // Emits an instruction that consumes the top `count` values; `order` says which of a, b and c each becomes.
  I& consume(Op op, std::initializer_list<int> order) {
    int count = static_cast<int>(order.size());
    Operand operands[3];
    for (int i = 0; i < count; ++i) operands[i] = out_.operand(out_.depth() - count + i);
    out_.drop(count);
    I& instruction = out_.emit(op);
    for (int i = 0; i < count; ++i) set_operand(instruction, order.begin()[i], operands[i]);
    return instruction;
  }

  // These two go around the emitting of an instruction that consumes `count` values and gives one.
  void plan_result(int count) {
    store_ = joinable(Opcode::StoreFast);
    if (store_ != nullptr) out_.settle_reads_of(store_->argument, out_.depth() - count);
  }
  I& place_result(I& instruction) {
    if (store_ == nullptr) {
      out_.push_result();
    } else {
      instruction.dst = static_cast<uint16_t>(store_->argument);
      instruction.flags |= I::kStoresLocal;
      ++next_;
    }
    return instruction;
  }
  I& produce(Op op, std::initializer_list<int> order = {}) {
    plan_result(static_cast<int>(order.size()));
    return place_result(consume(op, order));
  }

  I& jump(Op op, std::initializer_list<int> order, const DecodedInstruction& step, bool sense) {
    for (int i = 0; i < out_.depth() - std::ssize(order); ++i) out_.settle(i);
    I& instruction = consume(op, order);
    if (sense) instruction.flags |= I::kSense;
    if (is_backward_jump(step.op) && op != Op::Jump) instruction.flags |= I::kBackward;
    out_.jump_to(instruction, step.target);
    return instruction;
  }

  // A test of two values, as a jump if one follows.
  I& test(Op as_value, Op as_jump, bool sense) {
    const DecodedInstruction* next = joinable();
    if (next != nullptr && (jumps_if_true(next->op) || jumps_if_false(next->op))) {
      ++next_;
      return jump(as_jump, {0, 1}, *next, sense == jumps_if_true(next->op));
    }
    I& instruction = produce(as_value, {0, 1});
    if (sense) instruction.flags |= I::kSense;
    return instruction;
  }

  void lower_comparison(int comparison) {
    I& instruction = test(Op::Compare, Op::JumpIfCompare, true);
    instruction.c =
        static_cast<uint16_t>(comparison | (kOutcomes[comparison] ^ (instruction.has(I::kSense) ? 0 : outcome::kAll)));
  }

  void lower_identity_test(bool sense) {
    int top = out_.depth() - 1;
    Object* constant = out_.place(top) == Place::Constant ? code_.constants->items[out_.source(top)] : nullptr;
    bool is_exact_test = constant != nullptr && (t_.is_none(*constant) || constant->type == t_.types.boolean);
    if (!is_exact_test && t_.state<IdentityAudit>().is_on()) {
      Operand left = out_.operand(top - 1), right = out_.operand(top);
      I& audit = out_.emit(Op::AuditIs);
      audit.a = left.index;
      audit.b = right.index;
      if (sense) audit.flags |= I::kSense;
    }
    test(Op::Is, Op::JumpIfIs, sense);
  }

  // The value stays for the jump, and is released otherwise.
  void lower_jump_or_pop(bool sense) {
    jump(Op::JumpIf, {}, *step_, sense).a = out_.temporary(out_.depth() - 1);
    consume(Op::Release, {0});
  }

  void load_local(int index) {
    if (is_plain_ || (step_->bound & bit_for(index)) == 0) out_.emit(Op::CheckBound).a = static_cast<uint16_t>(index);
    out_.push(Place::Local, index);
  }

  void store_local(int index) {
    int top = out_.depth() - 1;
    out_.settle_reads_of(index, top);
    Object* constant = out_.place(top) == Place::Constant ? code_.constants->items[out_.source(top)] : nullptr;
    if (constant != nullptr) out_.drop(1);
    I& store = constant != nullptr ? out_.emit(Op::LoadConst) : consume(Op::Move, {0});
    if (constant != nullptr) store.constant = constant;
    store.dst = static_cast<uint16_t>(index);
    store.flags |= I::kStoresLocal;
  }

  // Emits an instruction whose list is the top `count` values, and pops `popped` in all.
  Result<I*> consume_list(Op op, int count, int popped) {
    if (count > kLongestList) return t_.raise(exc::SystemError, "bad bytecode in {}: too many operands", *code_.name);
    uint16_t listed[kLongestList];
    for (int i = 0; i < count; ++i) {
      Operand operand = out_.operand(out_.depth() - count + i);
      listed[i] = operand.index | (operand.is_owned ? I::kListedFlag : 0);
    }
    out_.drop(popped);
    I& instruction = out_.emit(op, count);
    for (int i = 0; i < count; ++i) instruction.list()[i] = listed[i];
    return &instruction;
  }

  // More values than one instruction can list, such as a large function's annotations, are joined piece by piece.
  Result<void> lower_display(Op op, int count) {
    int piece = std::min(count, kLongestList);
    if (piece == count) {
      plan_result(count);
      place_result(*TRY(consume_list(op, count, count)));
      return {};
    }
    TRY(consume_list(op, piece, piece));
    out_.push_result();
    for (count -= piece; count > 0; count -= piece) {
      piece = std::min(count, kLongestList);
      // What is built so far goes under the piece that comes before it.
      for (int distance = piece; distance > 0; --distance) out_.swap_with_top(out_.depth() - 1 - distance);
      TRY(consume_list(op, piece, piece));
      out_.push_result();
      consume(Op::Add, {1, 0}).imm = static_cast<int>(BinaryOp::Add);
      out_.push_result();
    }
    return {};
  }

  Result<void> lower_call(int count) {
    int base = out_.depth() - count - 2;
    int keywords = std::exchange(keyword_names_, -1);
    if (keywords >= 0 && (*code_.constants)[keywords].as<Tuple>().size > count) {
      return t_.raise(exc::SystemError, "bad bytecode in {}: more keywords than arguments", *code_.name);
    }
    // Unless it is known to be null, the first value may be a method, and the second is then its first argument.
    bool is_plain_call = out_.place(base) == Place::Null;
    if (!is_plain_call) out_.settle(base);
    plan_result(count + 2);
    Operand callee = out_.operand(is_plain_call ? base + 1 : base);
    I& call = *TRY(consume_list(is_plain_ ? Op::TracedCall : Op::Call, is_plain_call ? count : count + 1, count + 2));
    set_operand(call, 0, callee);
    call.c = out_.temporary(base);
    call.imm = keywords;
    place_result(call);
    return {};
  }

  void lower_unpacked_call(int has_keywords) {
    int base = out_.depth() - 3 - has_keywords;
    plan_result(3 + has_keywords);
    out_.settle_from(base + 1);
    out_.drop(3 + has_keywords);
    I& call = out_.emit(Op::CallUnpacked);
    call.a = out_.temporary(base + 1);
    call.imm = has_keywords;
    place_result(call);
  }

  // The targets are locals for as long as stores follow; the rest are the temporaries that CPython would fill.
  void lower_unpack(int count) {
    int base = out_.depth() - 1;
    int stored = 0;
    for (; stored < count && joinable(Opcode::StoreFast, stored) != nullptr; ++stored) {
      out_.settle_reads_of(steps_[next_ + stored].argument, base);
    }
    Operand sequence = out_.pop();
    I& unpack = out_.emit(Op::Unpack, count);
    set_operand(unpack, 0, sequence);
    unpack.c = out_.temporary(base);
    for (int i = 0; i < count; ++i) {
      unpack.list()[i] = i < stored ? steps_[next_++].argument | I::kListedFlag : out_.temporary(base + count - 1 - i);
    }
    for (int i = stored; i < count; ++i) out_.push(Place::Temporary);
  }

  void lower_for_iter() {
    out_.settle_from(0);
    plan_result(0);
    I& next = jump(Op::ForIter, {}, *step_, false);
    next.a = out_.temporary(out_.depth() - 1);
    place_result(next);
  }

  void lower_send() {
    out_.settle_from(0);
    out_.drop(1);
    last_send_ = out_.position();
    I& send = jump(Op::Send, {}, *step_, false);
    send.a = out_.temporary(out_.depth() - 1);
    set_operand(send, 1, {out_.temporary(out_.depth()), true});
    out_.push_result();
  }

  // A suspended frame is fully settled, so that nothing outside need know about its model.
  void lower_yield() {
    for (int i = 0; i + 1 < out_.depth(); ++i) out_.settle(i);
    I& yield = consume(is_plain_ ? Op::TracedYield : Op::Yield, {0});
    bool delegates = step_ != steps_.data() && step_[-1].op == Opcode::Send && !step_->is_label;
    yield.imm = delegates ? last_send_ - (out_.position() - yield.width) : 0;
    yield.dst = out_.temporary(out_.depth());
    out_.push(Place::Temporary);
  }

  void lower_return() {
    int top = out_.depth() - 1;
    // Only hand-made bytecode leaves other values behind.
    for (; top > 0; --top) {
      out_.swap_with_top(top - 1);
      pop_top();
    }
    if (out_.place(top) != Place::Constant) return void(consume(is_plain_ ? Op::TracedReturn : Op::Return, {0}));
    Object* constant = code_.constants->items[out_.source(top)];
    out_.drop(1);
    out_.emit(Op::ReturnConst).constant = constant;
  }

  void pop_top() {
    if (out_.place(out_.depth() - 1) != Place::Temporary) return out_.drop(1);
    consume(Op::Release, {0});
  }

  void lower_stack_op(Op op) {
    out_.settle_from(out_.depth() - static_cast<int>(values_read(step_->op, step_->argument)));
    I& instruction = out_.emit(op);
    instruction.a = out_.temporary(out_.depth());
    instruction.imm = step_->argument;
    int64_t change = depth_change(step_->op, step_->argument);
    if (change < 0) out_.drop(static_cast<int>(-change));
    for (; change > 0; --change) out_.push(Place::Temporary);
  }

  // The stack instructions that have a register form in their usual case.
  bool lower_specially(Opcode op, int argument) {
    if (op == Opcode::UnpackSequence && argument <= kLongestList) {
      lower_unpack(argument);
    } else if (op == Opcode::BuildSlice && argument == 2 && joinable(Opcode::BinarySubscr) != nullptr) {
      out_.locate(steps_[next_++]);
      produce(Op::GetSlice, {0, 1, 2});
    } else {
      return false;
    }
    return true;
  }

  Result<void> lower(Opcode op, int argument);

  Thread& t_;
  Code& code_;
  bool is_plain_;
  Vector<DecodedInstruction>& steps_;
  Analysis& analysis_;
  Emitter out_;
  Size next_ = 0;
  const DecodedInstruction* step_ = nullptr;
  const DecodedInstruction* store_ = nullptr;
  int keyword_names_ = -1;
  int32_t last_send_ = 0;
};

Result<void> Lowerer::lower(Opcode op, int argument) {
  auto slot = static_cast<uint16_t>(argument);
  switch (op) {
    case Opcode::Cache:
    case Opcode::ExtendedArg:
    case Opcode::Nop:
    case Opcode::Precall: break;
    case Opcode::KwNames: keyword_names_ = argument; break;
    case Opcode::PopTop: pop_top(); break;
    case Opcode::PushNull: out_.push(Place::Null); break;
    case Opcode::Copy: out_.copy_to_top(out_.depth() - argument); break;
    case Opcode::Swap: out_.swap_with_top(out_.depth() - argument); break;
    case Opcode::LoadConst: out_.push(Place::Constant, argument); break;
    case Opcode::LoadFast:
    case Opcode::LoadClosure: load_local(argument); break;
    case Opcode::StoreFast: store_local(argument); break;
    case Opcode::DeleteFast:
      out_.settle_reads_of(argument, out_.depth());
      out_.emit(Op::DeleteLocal).a = slot;
      break;
    case Opcode::LoadDeref: produce(Op::LoadCell).a = slot; break;
    case Opcode::StoreDeref: consume(Op::StoreCell, {1}).a = slot; break;
    case Opcode::MakeCell:
      out_.settle_reads_of(argument, out_.depth());
      out_.emit(Op::MakeCell).a = slot;
      break;
    case Opcode::CopyFreeVars: {
      out_.settle_from(0);
      I& copy = out_.emit(Op::CopyFreeVars);
      copy.a = static_cast<uint16_t>(code_.slot_count() - argument);
      copy.imm = argument;
      break;
    }
    case Opcode::LoadGlobal:
      if ((argument & 1) != 0) out_.push(Place::Null);
      produce(Op::LoadGlobal).imm = argument >> 1;
      break;
    case Opcode::StoreGlobal: consume(Op::StoreGlobal, {0}).imm = argument; break;
    case Opcode::LoadName: produce(Op::LoadName).imm = argument; break;
    case Opcode::StoreName: consume(Op::StoreName, {0}).imm = argument; break;
    case Opcode::LoadAttr: produce(Op::LoadAttr, {0}).imm = argument; break;
    case Opcode::StoreAttr: consume(Op::StoreAttr, {1, 0}).imm = argument; break;
    case Opcode::LoadMethod:
      consume(Op::LoadMethod, {0}).imm = argument;
      out_.push_result();
      out_.push(Place::Temporary);
      break;
    case Opcode::BinaryOp: produce(kBinaryOps[argument % kPlainBinaryOpCount], {0, 1}).imm = argument; break;
    case Opcode::UnaryNegative: produce(Op::Negate, {0}); break;
    case Opcode::UnaryNot: produce(Op::Not, {0}); break;
    case Opcode::CompareOp: lower_comparison(argument); break;
    case Opcode::IsOp: lower_identity_test(argument == 0); break;
    case Opcode::ContainsOp: test(Op::In, Op::JumpIfIn, argument == 0); break;
    case Opcode::JumpForward:
    case Opcode::JumpBackwardNoInterrupt: jump(Op::Jump, {}, *step_, false); break;
    case Opcode::JumpBackward: jump(Op::Loop, {}, *step_, false); break;
    case Opcode::PopJumpForwardIfTrue:
    case Opcode::PopJumpBackwardIfTrue:
    case Opcode::PopJumpForwardIfFalse:
    case Opcode::PopJumpBackwardIfFalse: jump(Op::JumpIf, {0}, *step_, jumps_if_true(op)); break;
    case Opcode::PopJumpForwardIfNone:
    case Opcode::PopJumpBackwardIfNone: jump(Op::JumpIfNone, {0}, *step_, true); break;
    case Opcode::PopJumpForwardIfNotNone:
    case Opcode::PopJumpBackwardIfNotNone: jump(Op::JumpIfNone, {0}, *step_, false); break;
    case Opcode::JumpIfTrueOrPop:
    case Opcode::JumpIfFalseOrPop: lower_jump_or_pop(op == Opcode::JumpIfTrueOrPop); break;
    case Opcode::BinarySubscr: produce(Op::GetItem, {0, 1}); break;
    case Opcode::StoreSubscr: consume(Op::SetItem, {2, 0, 1}); break;
    case Opcode::BuildTuple: return lower_display(Op::BuildTuple, argument);
    case Opcode::BuildList: return lower_display(Op::BuildList, argument);
    case Opcode::ListAppend: {
      int list = out_.depth() - 1 - argument;
      out_.settle(list);
      consume(Op::ListAppend, {1}).a = out_.temporary(list);
      break;
    }
    case Opcode::GetIter: produce(Op::GetIter, {0}); break;
    case Opcode::ForIter: lower_for_iter(); break;
    case Opcode::Call: return lower_call(argument);
    case Opcode::CallFunctionEx: lower_unpacked_call(argument & 1); break;
    case Opcode::Resume: out_.emit(is_plain_ ? Op::TracedResume : Op::Resume).imm = argument; break;
    case Opcode::ReturnValue: lower_return(); break;
    case Opcode::ReturnGenerator:
      out_.emit(Op::MakeGenerator).dst = out_.temporary(0);
      out_.push(Place::Temporary);
      break;
    case Opcode::YieldValue: lower_yield(); break;
    case Opcode::Send: lower_send(); break;
    case Opcode::RaiseVarargs:
    case Opcode::Reraise:
    case Opcode::EndAsyncFor:
      lower_stack_op(op == Opcode::Reraise ? Op::Reraise : op == Opcode::EndAsyncFor ? Op::EndAsyncFor : Op::Raise);
      break;
#define IMUGI_LOWER(name)                                         \
  case Opcode::name:                                              \
    if (!lower_specially(op, argument)) lower_stack_op(Op::name); \
    break;
      IMUGI_STACK_OPS(IMUGI_LOWER)
#undef IMUGI_LOWER
  }
  return {};
}

}  // namespace

Result<Executable*> lower(Thread& t, Code& code, Lowering lowering) {
  Analysis analysis = TRY(analyse(t, code));
  return code.executables[static_cast<int>(lowering)] = TRY(Lowerer(t, code, lowering, analysis).run());
}

}  // namespace imugi
