// Sums and tests of words and reals.
#include "jit/x64/writer.h"

namespace imugi::jit {

using namespace x86::regs;
using namespace x86::Inst;

namespace {

x86::CondCode code_of(Condition condition) {
  using enum x86::CondCode;
  constexpr x86::CondCode kCodes[] = {kE, kNE, kL, kGE, kLE, kG, kB, kAE, kBE, kA};
  return kCodes[static_cast<int>(condition)];
}

// Equality of reals must also ask the parity flag, which a NaN sets.
bool minds_parity(const Node& node) {
  return node.inputs[0]->rep == Rep::Real && node.condition <= Condition::NotEqual;
}

}  // namespace

void Writer::compare(Node& node) {
  Node *left = node.inputs[0], *right = node.inputs[1];
  if (left->rep == Rep::Real) {
    x86::Xmm first = real(left, xmm0);
    return void(a_.emit(kIdUcomisd, first, source(right)));
  }
  x86::Gp first = word(left, rax);
  right->is(Ir::Constant) && right->number == 0 ? a_.test(first, first) : a_.emit(kIdCmp, first, source(right));
}

void Writer::jump_if(Node& node, Condition condition, Label target) {
  if (!minds_parity(node)) return void(a_.j(code_of(condition), target));
  Label past = a_.newLabel();
  a_.jp(condition == Condition::NotEqual ? target : past);
  a_.j(code_of(condition), target);
  a_.bind(past);
}

void Writer::write_truth(Node& node) {
  compare(node);
  a_.set(code_of(node.condition), al);
  if (minds_parity(node)) {
    bool is_equality = node.condition == Condition::Equal;
    is_equality ? a_.setnp(cl) : a_.setp(cl);
    is_equality ? a_.and_(al, cl) : a_.or_(al, cl);
  }
  a_.movzx(word_result(node).r32(), al);
}

void Writer::write_select(Node& node) {
  compare(node);
  x86::Gp if_true = word(node.inputs[2], rcx);
  asmjit::Operand if_false = source(node.inputs[3]);
  x86::Gp result = word_result(node);
  copy(result, if_false);
  a_.cmov(code_of(node.condition), result, if_true);
}

void Writer::write_word_operation(Node& node) {
  constexpr asmjit::InstId kInstructions[] = {kIdAdd, kIdSub, kIdImul, kIdAnd, kIdOr, kIdXor};
  asmjit::Operand left = source(node.inputs[0]), right = source(node.inputs[1]);
  x86::Gp result = word_result(node, node.inputs[0]);
  if (node.is(Ir::Multiply) && right.isImm() && !left.isImm()) {
    a_.emit(kIdImul, result, left, right);
  } else if (node.is(Ir::Add) && node.snapshot == nullptr && left.isReg() && right.isImm()) {
    a_.lea(result, x86::ptr(left.as<x86::Gp>(), right.as<Imm>().valueAs<int32_t>()));
  } else {
    copy(result, left);
    a_.emit(kInstructions[static_cast<int>(node.op) - static_cast<int>(Ir::Add)], result, right);
  }
  if (node.snapshot != nullptr) a_.jo(exit_of(node));
}

void Writer::write_real_operation(Node& node) {
  bool is_bitwise = node.is(Ir::And) || node.is(Ir::Xor);
  asmjit::Operand left = source(node.inputs[0]),
                  right = is_bitwise ? real(node.inputs[1], xmm0) : source(node.inputs[1]);
  x86::Xmm result = real_result(node, node.inputs[0]);
  copy(result, left);
  constexpr asmjit::InstId kInstructions[] = {kIdAddsd, kIdSubsd, kIdMulsd, kIdAndpd, kIdOrpd, kIdXorpd};
  a_.emit(node.is(Ir::Divide) ? kIdDivsd : kInstructions[static_cast<int>(node.op) - static_cast<int>(Ir::Add)], result,
          right);
}

void Writer::write_shift(Node& node) {
  asmjit::Operand value = source(node.inputs[0]), count = source(node.inputs[1]);
  if (node.inputs[1]->is(Ir::Constant)) {
    count = Imm(node.inputs[1]->number & 63);
  } else {
    copy(rcx, std::exchange(count, cl));
  }
  x86::Gp result = word_result(node, node.inputs[0]);
  copy(result, value);
  a_.emit(node.is(Ir::ShiftLeft) ? kIdShl : kIdSar, result, count);
  if (node.snapshot == nullptr) return;
  a_.mov(rax, result);
  a_.emit(kIdSar, rax, count);
  a_.emit(kIdCmp, rax, value);
  a_.jne(exit_of(node));
}

// For a negative n, n // d is ~(~n // d), and n % d is d + ~(~n % d). So only unsigned division is needed.
void Writer::write_division(Node& node) {
  Node *dividend = node.inputs[0], *divisor = node.inputs[1];
  asmjit::Operand n = source(dividend);
  x86::Gp d = word(divisor, rcx), sign = word_result(node);
  bool may_be_negative = dividend->low < 0;
  copy(rax, n);
  if (may_be_negative) {
    a_.mov(sign, rax);
    a_.sar(sign, 63);
    a_.xor_(rax, sign);
  }
  if (divisor->is(Ir::Constant) && divisor->number > 1) {
    int bits = std::bit_width(static_cast<uint64_t>(divisor->number - 1));
    auto inverse = static_cast<uint64_t>((static_cast<unsigned __int128>(1) << (63 + bits)) / divisor->number + 1);
    a_.movq(xmm0, rax);
    a_.mul(rdx, rax, pooled(static_cast<int64_t>(inverse)));
    a_.shr(rdx, bits - 1);
    if (node.is(Ir::Remainder)) {
      a_.imul(rdx, d);
      a_.movq(rax, xmm0);
      a_.sub(rax, rdx);
    }
    node.is(Ir::Remainder) ? a_.mov(rdx, rax) : a_.mov(rax, rdx);
  } else {
    Label done = a_.newLabel();
    a_.mov(rdx, rax);
    a_.or_(rdx, d);
    a_.shr(rdx, 32);
    a_.jnz(put_off([=, this] {
      a_.xor_(edx, edx);
      a_.div(rdx, rax, d);
      a_.jmp(done);
    }));
    a_.div(edx, eax, d.r32());
    a_.bind(done);
  }
  x86::Gp answer = node.is(Ir::Remainder) ? rdx : rax;
  if (!may_be_negative) return copy(sign, answer);
  if (node.is(Ir::FloorDivide)) return void(a_.xor_(sign, answer));
  a_.xor_(answer, sign);
  a_.and_(sign, d);
  a_.add(sign, answer);
}

void Writer::write_conversion(Node& node) {
  Node* operand = node.inputs[0];
  if (node.is(Ir::Truncate)) {
    asmjit::Operand value = source(operand);
    x86::Gp result = word_result(node);
    a_.emit(kIdCvttsd2si, result, value);
    a_.cmp(result, 1);  // Only the least word overflows here, and that stands for anything out of range.
    return void(a_.jo(exit_of(node)));
  }
  asmjit::Operand value = source(operand);
  x86::Xmm result = real_result(node);
  a_.xorps(result, result);  // Or the processor would wait for what it held.
  a_.emit(node.is(Ir::ToReal) ? kIdCvtsi2sd : kIdSqrtsd, result, value);
}

}  // namespace imugi::jit
