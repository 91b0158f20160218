// An instruction's operands, its calls of the runtime, and its end. run/resume.cpp ends one in the same ways.
#include "jit/build/builder.h"

namespace imugi::jit {

Node* Builder::peek(int index) {
  Executable& executable = scope().executable();
  if (index >= executable.first_constant) return constant(executable.constants[index - executable.first_constant]);
  return state_.slots()[state_.level().first_slot + 1 + index].value;
}

// For a value that has been checked earlier, which may have been forgotten since.
void Builder::know_bound(Node* value) {
  if (may_be_null(value)) know(!is_null(value));
}

Node* Builder::operand(int index) {
  Node* value = peek(index);
  if (value == nullptr || value == null()) abandon(Reason::Unsupported);
  know_bound(value);
  return value;
}

// In the order of their release.
void Builder::for_each_temporary_operand(const std::function<void(int)>& f) {
  I& instruction = ip();
  Op general = op();
  if (general == Op::SetItem && instruction.has(I::kOwnsC)) f(instruction.c);
  if (general == Op::StoreAttr && instruction.has(I::kOwnsB)) f(instruction.b);
  if (instruction.has(I::kOwnsA)) f(instruction.a);
  if (general != Op::StoreAttr && instruction.has(I::kOwnsB)) f(instruction.b);
  if (general == Op::GetSlice && instruction.has(I::kOwnsC)) f(instruction.c);
  if (general != Op::Call && general != Op::BuildTuple && general != Op::BuildList) return;
  for (uint16_t entry : std::span(instruction.list(), instruction.b)) {
    if ((entry & I::kListedFlag) != 0) f(entry & ~I::kListedFlag);
  }
}

void Builder::consume_operands() {
  for_each_temporary_operand([&](int index) {
    if (peek(index) != nullptr) add_chore(std::exchange(slot(index), nullptr));
  });
}

// For when their values have been given to something else.
void Builder::vacate_operands() {
  for_each_temporary_operand([&](int index) { slot(index) = nullptr; });
}

void Builder::vacate_if(uint8_t owns, int index) {
  if (ip().has(owns)) slot(index) = nullptr;
}

void Builder::await(Then then, Expect expect) {
  Level& level = state_.edit_level();
  level.then = then;
  level.expect = expect;
}

void Builder::poll() {
  may_exit(emit(Ir::Poll, Rep::None, {}), Reason::Routine)->flags = t_.is_stoppable ? Node::kCountsStep : 0;
}

void Builder::finish(Then then) {
  consume_operands();
  await(then);
  do_chores();
  if (then == Then::Next) return go_on();
  if (ip().is(Op::Loop) || ip().has(I::kBackward)) poll();
  go_to(index() + ip().imm);
}

void Builder::give(Node* result) {
  consume_operands();
  add_chore(current(result), Duty::Store, ip().dst);
  finish();
}

void Builder::branch(Test test) {
  consume_operands();
  await(Then::Branch);
  pending_test_ = test;
  do_chores();
  pending_test_.reset();
  state_.set_result(nullptr);
  Test jumps = ip().has(I::kSense) ? test : !test;
  bool has_jumped = has_run(index() + ip().imm);
  if (has_jumped != has_run(index() + ip().width)) {
    await(has_jumped ? Then::Next : Then::Jump);
    if (!decide(jumps)) guard(has_jumped ? jumps : !jumps, Reason::NewPath);
  }
  Action jump = [this] { finish(Then::Jump); }, next = [this] { finish(); };
  ip().imm <= 0 ? choose(jumps, jump, next) : choose(!jumps, next, jump);
}

void Builder::conclude(Test test) {
  if (op() == Op::Not) return give(box_bool(!test));
  if (op() != Op::Compare && op() != Op::Is && op() != Op::In) return branch(test);
  give(box_bool(ip().has(I::kSense) ? test : !test));
}

// With the result of a Python function.
void Builder::complete(Node* result) {
  Level level = state_.level();
  std::optional<Test> truth;
  if (level.expect != Expect::Value && level.expect != Expect::Nothing) {
    state_.set_result(result);
    guard(level.expect == Expect::Init ? identity(result, none())
                                       : !identity(result, constant(t_.singletons.not_implemented)),
          Reason::Unusual);
    if (level.then == Then::Branch) {
      guard(has_type(result, *types_.boolean), Reason::Unusual);
      know_type(current(result), *types_.boolean);
      truth = truth_of_bool(current(result));
    }
    result = state_.result();
    state_.set_result(nullptr);
  }
  if (level.then == Then::Give) return give(result);
  if (level.expect == Expect::Init && !result->is(Ir::Virtual)) know_type(result, *types_.none);
  add_first_chore(result);
  truth ? branch(*truth) : finish();
}

// The arguments follow the thread. The state must hold those that are objects, or something that keeps them alive.
Node* Builder::call(Helper helper, Rep rep, const Nodes& arguments, Then then, uint16_t flags) {
  Nodes inputs = {thread_};
  for (Node* argument : arguments) inputs.push_back(real(argument));
  consume_operands();
  protect_borrowed();
  state_.edit_level().then = then;
  Node* node = may_exit(emit(Ir::Call, rep, inputs), (flags & Node::kCalm) != 0 ? Reason::Unusual : Reason::Raised);
  node->number = reinterpret_cast<int64_t>(helper.address);
  node->name = helper.name;
  node->flags = flags | (then == Then::PollAndGive ? Node::kPolls : 0);
  if (!node->has(Node::kCalm)) {
    forget(memory::kAll);
    ++loud_calls_;
  }
  if (rep == Rep::Object) state_.own(node);
  return node;
}

void Builder::give_call(Helper helper, const Nodes& arguments, uint16_t flags, Type* type) {
  Node* result =
      call(helper, Rep::Object, arguments, (flags & Node::kPolls) != 0 ? Then::PollAndGive : Then::Give, flags);
  result->type = type;
  give(result);
}

void Builder::fill_row(Nodes values, bool hands_over) {
  for (Node*& value : values) value = value != nullptr ? real(value) : null();
  for (int i = 0; i < std::ssize(values); ++i) {
    if (hands_over) hand_over(values[i]);
    initialise(row(i), member::kRowWord, values[i]);
  }
}

// After a call that has succeeded.
void Builder::collect_row() {
  std::vector<Slot>& slots = state_.edit_slots();
  std::erase_if(slots, [](const Slot& chore) { return chore.duty == Duty::RowOnFailure; });
  for (Slot& chore : std::span(slots).subspan(state_.level().first_chore())) {
    if (chore.duty < Duty::RowAlways) continue;
    chore = {load(row(chore.row), member::kRowObject), Duty::Store, chore.target};
    if (op() == Op::LoadMethod && chore.target == ip().dst) chore.value->flags |= Node::kNullable;
    state_.own(chore.value);
  }
}

}  // namespace imugi::jit
