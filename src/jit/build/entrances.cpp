// How a unit begins and ends, and how an inlined call ends.
#include "interp/tiering.h"
#include "jit/build/builder.h"
#include "jit/run/helpers.h"
#include "jit/run/objects.h"

namespace imugi::jit {

namespace {

Member frame_register(int index) { return member::kFrameRegister.at(index * static_cast<int>(sizeof(Object*))); }

}  // namespace

void Builder::enter_by_call(Scope& scope) {
  Node* called = emit(Ir::Parameter, Rep::Object, {});
  called->flags = Node::kUncounted;
  called->type = types_.function;
  Node* arguments = emit(Ir::Parameter, Rep::Word, {});
  arguments->number = 1;
  state_.push_level(scope, called);
  for (int i = 0; i < parameter_count(scope.history.code); ++i) {
    slot(i) = load(arguments, member::kRowObject, word(i));
    state_.own(slot(i));
  }
  go_to(0);
}

// Compiled code takes over the references in the frame's registers.
void Builder::enter_on_frame(Scope& scope, int depth) {
  Node* link = graph_.make(Ir::Link, Rep::Word, {});
  link->name = "link";
  store(resident_, member::kFrameIp, link);
  Node* called = load(resident_, member::kFrameFunction);
  called->flags |= Node::kUncounted;
  called->type = types_.function;
  state_.push_level(scope, called);
  for (int i = 0; i < scope.executable().slot_count + depth; ++i) {
    Node* value = slot(i) = resident_values_.emplace_back(load(resident_, frame_register(i)));
    value->flags |= Node::kNullable | Node::kResident;
    state_.own(value);
  }
}

void Builder::enter_by_resumption(Scope& scope) {
  generator_ = emit(Ir::Parameter, Rep::Word, {});
  Node* sent = emit(Ir::Parameter, Rep::Object, {});
  sent->number = 1;
  sent->flags = Node::kUncounted;
  resident_ = compute(Ir::Add, generator_, word(member::kGeneratorFrame));
  store(generator_, member::kGeneratorState, word(static_cast<int>(Generator::State::Running)));
  store(generator_, member::kOuterHandled, load(thread_, member::kHandled));
  // Code that has no handlers never sets an exception of its own.
  if (!scope.executable().handlers.empty())
    store(thread_, member::kHandled, compute(Ir::Add, generator_, word(offsetof(Generator, handled))));
  I& gate = *scope.at(request_.unit.start);
  enter_on_frame(scope, scope.executable().depth_at(&gate));
  slot(gate.dst) = sent;
  go_to(request_.unit.start + gate.width);
}

void Builder::write_back(int depth) {
  int count = scope().executable().slot_count + depth;
  for (int i = 0; i < count; ++i) real(peek(i));
  for (int i = 0; i < count; ++i) {
    Node* value = peek(i) != nullptr ? peek(i) : null();
    hand_over(value);
    if (i >= std::ssize(resident_values_) || value != resident_values_[i]) store(resident_, frame_register(i), value);
  }
  store(resident_, member::kFrameIp, address(&ip(), "ip"));
}

void Builder::build_return(Node* result) {
  bool is_outermost = scope().caller == nullptr;
  if (is_outermost && request_.unit.entrance == Entrance::Loop) return exit(Reason::Routine);
  state_.set_result(result);
  vacate_operands();
  if (is_outermost && generator_ != nullptr) {
    result = real(result);
    write_back(0);
    hand_over(result);
    Node* end = emit(Ir::Return, Rep::None, {thread_, generator_, result});
    end->number = reinterpret_cast<int64_t>(helper::end_generator);
    end->name = "end_generator";
    return;
  }
  // The function goes last.
  std::vector<Slot>& slots = state_.edit_slots();
  auto first = slots.begin() + static_cast<ptrdiff_t>(state_.level().first_slot);
  std::rotate(first, first + 1, slots.end());
  slots.erase(std::remove_if(first, slots.end(), [](Slot& one) { return one.value == nullptr; }), slots.end());
  for (Slot& chore : std::span(slots).subspan(state_.level().first_slot)) chore.duty = Duty::Release;
  await(Then::Return);
  do_chores();
  result = state_.result();
  if (is_outermost) {
    hand_over(result = real(result));
    emit(Ir::Return, Rep::None, {result});
    return;
  }
  state_.pop_level();
  state_.set_result(nullptr);
  complete(result);
}

void Builder::build_yield() {
  if (generator_ == nullptr || scope().caller != nullptr) return exit(Reason::Routine);
  Node* result = real(a());
  vacate_operands();
  write_back(scope().executable().depth_at(&ip()));
  hand_over(result);
  store(generator_, member::kGeneratorState, word(static_cast<int>(Generator::State::Suspended)));
  if (!scope().executable().handlers.empty()) store(thread_, member::kHandled, load(generator_, member::kOuterHandled));
  emit(Ir::Return, Rep::None, {result});
}

void Builder::make_generator() {
  if (scope().caller == nullptr && resident_ != nullptr) return exit(Reason::Unsupported);
  if ((code().flags & code_flag::kCoroutine) != 0)
    guard(is_zero(load(thread_, member::kOriginDepth)), Reason::Unsupported);
  int count = scope().executable().slot_count;
  for (int i = 0; i < count; ++i) real(peek(i));
  Node* generator =
      call_quietly(JIT_HELPER(new_generator), Rep::Object, {thread_, real(function()), address(&ip(), "ip")});
  generator->type = (code().flags & code_flag::kCoroutine) != 0        ? types_.coroutine
                    : (code().flags & code_flag::kAsyncGenerator) != 0 ? types_.async_generator
                                                                       : types_.generator;
  for (int i = 0; i < count; ++i) {
    Node* value = std::exchange(slot(i), nullptr);
    if (value == nullptr) continue;
    hand_over(value);
    initialise(generator, frame_register(i).at(member::kGeneratorFrame), value);
  }
  state_.own(generator);
  build_return(generator);
}

}  // namespace imugi::jit
