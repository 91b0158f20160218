// Reaching values, and moving them.
#include <algorithm>

#include "jit/x64/writer.h"

namespace imugi::jit {

using namespace x86::regs;

namespace {

bool is_short(const Node* value) {
  return value->is(Ir::Constant) && value->number == static_cast<int32_t>(value->number);
}

int row_offset(const Node* row) {
  return static_cast<int>(offsetof(Activation, row) + row->number * sizeof(uintptr_t));
}

}  // namespace

asmjit::Operand Writer::at(int location) {
  if (location >= kFirstStackLocation) return x86::qword_ptr(rsp, 8 * (location - kFirstStackLocation));
  if (location >= kFirstReal) return x86::xmm(location - kFirstReal);
  return x86::gpq(location);
}

x86::Mem Writer::pooled(int64_t bits) {
  auto known = std::ranges::find(constants_, bits, &std::pair<int64_t, Label>::first);
  return x86::qword_ptr(known != constants_.end() ? known->second
                                                  : constants_.emplace_back(bits, a_.newLabel()).second);
}

// Like every move, it leaves the flags alone.
void Writer::load_fixed(const x86::Gp& to, Node* value) {
  switch (value->op) {
    case Ir::Thread: a_.mov(to, r15); break;
    case Ir::Row: a_.lea(to, x86::ptr(rsp, row_offset(value))); break;
    case Ir::Link: a_.lea(to, x86::ptr(rsp, FrameLink::kActivationTag)); break;
    default: a_.mov(to, value->number);
  }
}

x86::Gp Writer::word(Node* value, const x86::Gp& scratch) {
  if (value->is(Ir::Thread)) return r15;
  if (!value->is_fixed()) return x86::gpq(use(value));
  load_fixed(scratch, value);
  return scratch;
}

x86::Xmm Writer::real(Node* value, const x86::Xmm& scratch) {
  if (!value->is_fixed()) return x86::xmm(use(value) - kFirstReal);
  a_.movsd(scratch, pooled(value->number));
  return scratch;
}

asmjit::Operand Writer::source(Node* value) {
  if (!value->is_fixed()) return at(locate(value));
  if (value->rep != Rep::Real && is_short(value)) return Imm(value->number);
  if (value->is(Ir::Constant)) return pooled(value->number);
  return word(value, rdx);
}

void Writer::copy(const x86::Reg& to, const asmjit::Operand& from) {
  using namespace x86::Inst;
  if (from == to) return;
  bool is_real = x86::Reg::isXmm(from);
  a_.emit(to.isXmm() ? (is_real ? kIdMovaps : kIdMovq) : is_real ? kIdMovq : kIdMov, to, from);
}

void Writer::write_move(const Move& move) {
  asmjit::Operand to = at(move.to);
  if (move.fixed != nullptr && to.isReg())
    return move.to < kFirstReal ? load_fixed(to.as<x86::Gp>(), move.fixed)
                                : copy(to.as<x86::Xmm>(), pooled(move.fixed->number));
  if (move.fixed != nullptr && is_short(move.fixed)) return void(a_.mov(to.as<x86::Mem>(), move.fixed->number));
  asmjit::Operand from = move.fixed != nullptr ? word(move.fixed, rcx) : at(move.from);
  if (to.isReg()) return copy(to.as<x86::Reg>(), from);
  if (from.isMem()) copy(rcx, std::exchange(from, rcx));
  a_.emit(x86::Reg::isXmm(from) ? x86::Inst::kIdMovq : x86::Inst::kIdMov, to, from);
}

x86::Mem Writer::place_of(Node& access, size_t index_input) {
  Node* base = access.inputs[0];
  int offset = static_cast<int>(access.number) + (base->is(Ir::Row) ? row_offset(base) : 0);
  x86::Gp start = base->is(Ir::Row) ? x86::Gp(rsp) : word(base, rax);
  if (access.inputs.size() <= index_input) return x86::ptr(start, offset, access.size);
  return x86::ptr(start, word(access.inputs[index_input], rcx), std::countr_zero(access.size), offset, access.size);
}

void Writer::write_load(Node& node) {
  x86::Mem place = place_of(node, 1);
  if (node.rep == Rep::Real) return void(a_.movsd(real_result(node), place));
  x86::Gp result = word_result(node, node.inputs[0]);
  if (node.size == 8) {
    a_.mov(result, place);
  } else if (node.has(Node::kSigned)) {
    node.size == 4 ? a_.movsxd(result, place) : a_.movsx(result, place);
  } else {
    node.size == 4 ? a_.mov(result.r32(), place) : a_.movzx(result.r32(), place);
  }
}

void Writer::write_store(Node& node) {
  x86::Mem place = place_of(node, 2);
  Node* value = node.inputs[1];
  if (value->rep == Rep::Real) return void(a_.movsd(place, real(value, xmm0)));
  if (is_short(value)) return void(a_.mov(place, value->number));
  x86::Gp bits = word(value, rdx);
  a_.mov(place, node.size == 8   ? bits
                : node.size == 4 ? x86::Gp(bits.r32())
                : node.size == 2 ? x86::Gp(bits.r16())
                                 : bits.r8());
}

}  // namespace imugi::jit
