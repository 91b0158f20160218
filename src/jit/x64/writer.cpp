// A unit's start and end, its calls and its exits.
#include "jit/x64/writer.h"

#include "interp/tiering.h"

namespace imugi::jit {

using namespace x86::regs;
using x86::Inst::kIdAdd;
using x86::Inst::kIdSub;

namespace {

constexpr const char* kStubNames[] = {"enter",   "exit",      "resume", "release",  "release",  "free",
                                      "box int", "box float", "unbox",  "allocate", "same text"};
constexpr int kArgumentRegisters[] = {7, 6, 2, 1, 8, 9}, kCalleeRegister = 11;

std::vector<int> argument_places(std::span<Node* const> arguments) {
  std::vector<int> places;
  int words = 0, reals = 0;
  for (Node* argument : arguments)
    places.push_back(argument->rep == Rep::Real ? kFirstReal + reals++ : kArgumentRegisters[words++]);
  return places;
}

}  // namespace

Writer::Writer(Thread& t, const Stubs& stubs, Graph& graph, Unit& unit, asmjit::CodeHolder& code)
    : Allocator(graph, unit, kRegisterFile), t_(t), stubs_(stubs), code_(code), a_(&code) {
  a_.setErrorHandler(this);
  a_.addEncodingOptions(asmjit::EncodingOptions::kOptimizeForSize | asmjit::EncodingOptions::kOptimizedAlign);
  for (size_t i = 0; i < graph.blocks.size(); ++i) labels_.push_back(a_.newLabel());
  some_stub_ = a_.newLabel();
}

bool Writer::run(CodeSpace& space) {
  a_.bind(some_stub_);
  write_prologue();
  write_blocks();
  for (size_t i = 0; i < later_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows.
    auto [label, write] = std::move(later_[i]);
    a_.bind(label);
    write();
  }
  for (const PendingExit& exit : exits_) {
    a_.bind(exit.label);
    call_stub(Stubs::Exit);
    note_exit(exit.point);
  }
  a_.align(asmjit::AlignMode::kData, sizeof(int64_t));
  for (auto& [bits, label] : constants_) {
    a_.bind(label);
    a_.embedInt64(bits);
  }
  std::span<uint8_t> bytes(code_.textSection()->data(), code_.codeSize());
  if (has_failed_ || (unit_.code = space.allocate(bytes.size())).empty()) return false;

  auto patch = [&](size_t end, int64_t value) { std::memcpy(&bytes[end - sizeof(int32_t)], &value, sizeof(int32_t)); };
  unit_.frame_size = (stack_words() | 1) * sizeof(uintptr_t);
  for (size_t end : stack_adjustments_) patch(end, unit_.frame_size);
  for (auto [end, name] : stub_calls_) patch(end, stubs_.addresses[name] - (unit_.code.data() + end));
  return CodeSpace::write(unit_.code, bytes);
}

void Writer::adjust_stack(asmjit::InstId instruction) {
  a_.setInlineComment("by the size of the frame");
  a_.emit(instruction, rsp, INT32_MAX);
  stack_adjustments_.push_back(a_.offset());
}

void Writer::write_prologue() {
  if (unit_.entrance != Entrance::Loop) {
    Label interpret = put_off([this] {
      a_.mov(rax, unit_.entrance == Entrance::Call ? address_of(call_interpreted) : address_of(resume_interpreted));
      a_.jmp(rax);
    });
    if (unit_.entrance == Entrance::Call) {
      a_.cmp(ecx, unit_.history.executable.simple_arity);
      a_.jne(interpret);
    }
    a_.cmp(THREAD_FIELD(recursion_remaining), kRecursionMargin);
    a_.jle(interpret);
    a_.cmp(rsp, THREAD_FIELD(compiled_stack_limit));
    a_.jbe(interpret);
  }
  adjust_stack(kIdSub);
  a_.mov(rax, THREAD_FIELD(frame));
  a_.mov(x86::ptr(rsp, offsetof(Activation, caller)), rax);
  a_.lea(rax, x86::ptr(rsp, FrameLink::kActivationTag));
  a_.mov(THREAD_FIELD(frame), rax);
}

void Writer::write(Node& node) {
  switch (node.op) {
    case Ir::Parameter:
      if (node.number != 0) a_.mov(rdi, rdx);
      return define_in(node, static_cast<int>(node.number != 0 ? rdi.id() : rsi.id()));
    case Ir::Load: return write_load(node);
    case Ir::Store: return write_store(node);
    case Ir::Add... Ir::Xor:
    case Ir::Divide: return node.rep == Rep::Real ? write_real_operation(node) : write_word_operation(node);
    case Ir::ShiftLeft:
    case Ir::ShiftRight: return write_shift(node);
    case Ir::FloorDivide:
    case Ir::Remainder: return write_division(node);
    case Ir::SquareRoot:
    case Ir::ToReal:
    case Ir::Truncate: return write_conversion(node);
    case Ir::Compare: return write_truth(node);
    case Ir::Select: return write_select(node);
    case Ir::SameText: return write_same_text(node);
    case Ir::BoxBool: return write_box_bool(node);
    case Ir::Box: return write_box(node);
    case Ir::Unbox: return write_unbox(node);
    case Ir::Rebox: return write_rebox(node);
    case Ir::Allocate: return write_allocate(node);
    case Ir::Retain: return write_retain(node);
    case Ir::Release: return write_release(node);
    case Ir::Call: return write_call(node);
    case Ir::Guard:
    case Ir::GuardOneOf: return write_guard(node);
    case Ir::Poll: return write_poll(node);
    case Ir::Return: return write_return(node);
    case Ir::Exit: call_stub(Stubs::Exit); return note_exit(describe_exit(node, ExitPoint::Kind::Guard));
    default: has_failed_ = true;
  }
}

void Writer::write_label(const Block& block) {
  if (block.is_loop_header) a_.align(asmjit::AlignMode::kCode, 16);
  a_.bind(labels_[block.index]);
}

void Writer::write_branch(Node& node, Condition condition, const Block& target) {
  compare(node);
  jump_if(node, condition, labels_[target.index]);
}

void Writer::call_stub(Stubs::Name name) {
  a_.setInlineComment(kStubNames[name]);
  a_.call(some_stub_);
  stub_calls_.emplace_back(a_.offset(), name);
}

Label Writer::put_off(std::function<void()> write) {
  return later_.emplace_back(a_.newLabel(), std::move(write)).first;
}

void Writer::note_exit(ExitPoint point) {
  point.return_offset = a_.offset();
  unit_.exits.push_back(point);
}

Label Writer::exit_of(Node& node) {
  ExitPoint point = describe_exit(node, ExitPoint::Kind::Guard);
  const ExitPoint* last = exits_.empty() ? nullptr : &exits_.back().point;
  if (last == nullptr || last->recipe != point.recipe || last->locations != point.locations ||
      last->reason != point.reason || last->kind != point.kind) {
    exits_.push_back({a_.newLabel(), point});
  }
  return exits_.back().label;
}

void Writer::fail_at_random(Label exit) {
  if (stubs_.stress_countdown == nullptr) return;
  a_.mov(rcx, address_of(stubs_.stress_countdown));
  a_.sub(x86::dword_ptr(rcx), 1);
  a_.js(exit);
}

void Writer::write_guard(Node& node) {
  // The exit from a branch counts on the outcome of its test.
  if (stubs_.stress_countdown != nullptr && node.reason != Reason::NewPath && !node.has(Node::kMustHold))
    fail_at_random(exit_of(node));
  if (node.is(Ir::Guard)) {
    compare(node);
    return jump_if(node, opposite(node.condition), exit_of(node));
  }
  x86::Gp value = word(node.inputs[0], rax);
  Label matches = a_.newLabel();
  for (Node* candidate : node.inputs.subspan(1)) {
    a_.emit(x86::Inst::kIdCmp, value, source(candidate));
    candidate == node.inputs.back() ? a_.jne(exit_of(node)) : a_.je(matches);
  }
  a_.bind(matches);
}

void Writer::jump_if_poll_is_due(Label target) {
  if (t_.is_stoppable) {
    a_.mov(rcx, THREAD_FIELD(steps));
    a_.cmp(THREAD_FIELD(poll_at), rcx);
  } else {
    a_.cmp(THREAD_FIELD(poll_at), 0);
  }
  a_.jle(target);
}

void Writer::write_poll(Node& node) {
  if (!node.has(Node::kCountsStep)) return jump_if_poll_is_due(exit_of(node));
  a_.mov(rax, THREAD_FIELD(steps));
  a_.add(rax, 1);
  a_.cmp(rax, THREAD_FIELD(poll_at));
  a_.jge(exit_of(node));
  a_.mov(THREAD_FIELD(steps), rax);
}

void Writer::write_call(Node& node) {
  std::vector<int> places = argument_places(node.inputs);
  if (node.has(Node::kIndirect)) places.back() = kCalleeRegister;
  prepare_call(node, places, node.has(Node::kIndirect) ? 0 : kRegisterFile.preserved);
  int depth = node.snapshot != nullptr ? node.snapshot->depth : 0;
  if (depth != 0) a_.sub(THREAD_FIELD(recursion_remaining), depth);
  if (node.has(Node::kCalm)) a_.mov(THREAD_FIELD(is_releasing_quietly), 1);
  if (!node.has(Node::kIndirect)) a_.mov(x86::gpq(kCalleeRegister), node.number);
  a_.setInlineComment(node.name);
  a_.call(x86::gpq(kCalleeRegister));
  if (node.snapshot != nullptr) {
    ExitPoint point = describe_exit(node, ExitPoint::Kind::Call);
    note_exit(point);
    if (node.has(Node::kCalm)) a_.mov(THREAD_FIELD(is_releasing_quietly), 0);
    if (depth != 0) a_.add(THREAD_FIELD(recursion_remaining), depth);
    point.kind = ExitPoint::Kind::AfterCall;
    Label exit = exits_.emplace_back(PendingExit{a_.newLabel(), point}).label;
    a_.cmp(rax, kRaised);
    a_.je(exit);
    if (node.has(Node::kPolls)) jump_if_poll_is_due(exit);
    fail_at_random(exit);
  }
  if (node.rep != Rep::None) write_move({define(node), node.rep == Rep::Real ? kFirstReal : 0});
}

void Writer::write_return(Node& node) {
  prepare_call(node, node.number != 0 ? argument_places(node.inputs) : std::vector{static_cast<int>(rdx.id())},
               UINT32_MAX);
  if (node.number == 0) a_.mov(rax, rdx);
  a_.mov(rcx, x86::ptr(rsp, offsetof(Activation, caller)));
  a_.mov(THREAD_FIELD(frame), rcx);
  adjust_stack(kIdAdd);
  if (node.number == 0) return void(a_.ret());
  a_.mov(rax, node.number);
  a_.jmp(rax);
}

bool write_unit(Thread& t, CodeSpace& space, const Stubs& stubs, Graph& graph, Unit& unit, std::string* listing) {
  asmjit::CodeHolder code;
  asmjit::StringLogger logger;
  if (code.init(asmjit::Environment::host()) != asmjit::kErrorOk) return false;
  if (listing != nullptr) {
    logger.setIndentation(asmjit::FormatIndentationGroup::kCode, 2);
    logger.addFlags(asmjit::FormatFlags::kHexImms);
    code.setLogger(&logger);
  }
  bool is_written = Writer(t, stubs, graph, unit, code).run(space);
  if (listing != nullptr) *listing = logger.data();
  return is_written;
}

}  // namespace imugi::jit
