// Finishing the instruction that each rebuilt frame was in, and interpreting the rest.
#include "interp/general.h"
#include "interp/stack_map.h"
#include "interp/tiering.h"
#include "jit/run/rebuilt.h"
#include "object/protocols.h"

namespace imugi::jit {

namespace {

using I = Instruction;

Object* as_object(uintptr_t bits) { return reinterpret_cast<Object*>(bits); }

uintptr_t bits_of(Result<Ref<>> result) { return object_or_raised(result.or_null().release()); }

// Leaves the frame at its next instruction, or at this one if that is to raise.
class Finisher {
 public:
  Finisher(Thread& t, Rebuilt::Level& level, const uintptr_t* row, uintptr_t result)
      : t_(t), level_(level), frame_(*level.frame), ip_(frame_.ip), row_(row), result_(result) {}

  bool succeeds() {
    if (level_.expect == Expect::Comparison) check_comparison();
    if (result_ != kRaised) check_result();
    if (level_.then == Then::Branch && result_ > kTrue) {
      Result<bool> truth = is_true(t_, *adopt(as_object(result_)));
      result_ = truth.failed() ? kRaised : truth.take() ? kTrue : 0;
    }
    do_chores();
    return result_ != kRaised && go_on();
  }

 private:
  // Those that are temporaries have gone to the first chores.
  Object& left() { return ip_->has(I::kOwnsA) ? *as_object(level_.chores[0].value) : *frame_.registers[ip_->a]; }
  Object& right() {
    return ip_->has(I::kOwnsB) ? *as_object(level_.chores[ip_->has(I::kOwnsA) ? 1 : 0].value)
                               : *frame_.registers[ip_->b];
  }
  bool takes_not_implemented() {
    if (as_object(result_) != t_.singletons.not_implemented) return false;
    decref(as_object(result_));
    return true;
  }

  void check_comparison() {
    if (takes_not_implemented())
      result_ = bits_of(compare_reflected(t_, left(), right(), static_cast<CompareOp>(ip_->c & 0xff)));
    ++t_.recursion_remaining;
  }

  void check_result() {
    switch (level_.expect) {
      case Expect::Value:
      case Expect::Comparison: break;
      case Expect::Nothing: decref(as_object(std::exchange(result_, 0))); break;
      case Expect::Init: {
        Ref<> result = adopt(as_object(std::exchange(result_, 0)));
        if (!t_.is_none(*result)) result_ = bits_of(raise_bad_init_result(t_, *result));
        break;
      }
      case Expect::Operator:
        if (!takes_not_implemented()) break;
        result_ = bits_of(raise_unsupported(t_, operator_symbol(static_cast<BinaryOp>(ip_->imm)), left(), right()));
        break;
      case Expect::Resumption:
        has_ended_ = frame_.registers[ip_->a]->as<Generator>().state == Generator::State::Finished;
        if (has_ended_ && level_.then == Then::Iterate) decref(as_object(std::exchange(result_, 0)));
        break;
    }
  }

  void store(int target, uintptr_t value) { decref_if_any(std::exchange(frame_.registers[target], as_object(value))); }

  void do_chores() {
    bool has_failed = result_ == kRaised;
    for (auto [duty, target, value] : level_.chores) {
      if (duty == Duty::Store && has_failed) decref_if_any(as_object(value));
    }
    for (auto [duty, target, value] : level_.chores) {
      if (duty == Duty::Release) decref_if_any(as_object(value));
      if (duty == Duty::Store && !has_failed) store(target, value);
      if (duty == Duty::RowAlways || duty == (has_failed ? Duty::RowOnFailure : Duty::RowOnSuccess))
        store(target, row_[value]);
    }
  }

  bool next() {
    frame_.ip = ip_ + ip_->width;
    return true;
  }

  bool jump() {
    if ((ip_->is(Op::Loop) || ip_->has(I::kBackward)) && ++t_.steps >= t_.poll_at.load(std::memory_order_relaxed)) {
      if (t_.poll().failed()) return false;
      if (t_.tracing) {
        frame_.ip = move_to_plain_at_loop(t_, frame_);
        return true;
      }
    }
    frame_.ip = ip_ + ip_->imm;
    return true;
  }

  bool give() {
    store(ip_->dst, result_);
    return next();
  }

  bool give_after_call() {
    if (level_.then == Then::PollAndGive && t_.poll_due() && t_.poll().failed()) {
      decref(as_object(result_));
      return false;
    }
    if (t_.tracing) move_to_plain(t_, frame_);
    ip_ = frame_.ip;
    return give();
  }

  bool go_on() {
    switch (level_.then) {
      case Then::Start:
      case Then::Return: return true;
      case Then::Collect: t_.collector.collect_if_due(t_); [[fallthrough]];
      case Then::Next: return next();
      case Then::Jump: return jump();
      case Then::Give:
      case Then::PollAndGive: return give_after_call();
      case Then::Branch: return (result_ == kTrue) == ip_->has(I::kSense) ? jump() : next();
      case Then::Iterate: has_ended_ = result_ == 0; break;
      case Then::Send: has_ended_ = level_.expect == Expect::Resumption ? has_ended_ : row_[0] != 0; break;
    }
    if (!has_ended_) return give();
    store(ip_->a, result_);
    return jump();
  }

  Thread& t_;
  Rebuilt::Level& level_;
  Frame& frame_;
  const Instruction* ip_;
  const uintptr_t* row_;
  uintptr_t result_;
  bool has_ended_ = false;
};

}  // namespace

uintptr_t resume(Thread& t, Activation& activation, uintptr_t call_result) {
  Rebuilt* rebuilt = activation.rebuilt;
  uintptr_t result = rebuilt->awaits_call ? call_result : rebuilt->result;
  t.frame = rebuilt->innermost;
  t.is_releasing_quietly = false;
  for (size_t i = rebuilt->levels.size(); i-- > 0;) {
    Rebuilt::Level& level = rebuilt->levels[i];
    if (level.frame == nullptr) {
      for (const Rebuilt::Chore& chore : level.chores) decref_if_any(as_object(chore.value));
      continue;
    }
    bool raises = !Finisher(t, level, activation.row, result).succeeds();
    if (i == 0 && rebuilt->entrance == Entrance::Loop) {
      result = raises ? kRaised : 0;
    } else {
      result = object_or_raised(execute(t, level.frame, raises));
    }
  }
  free_buffer(rebuilt);
  return result;
}

}  // namespace imugi::jit
