// Boxes, counts and allocation.
#include "jit/x64/writer.h"

namespace imugi::jit {

using namespace x86::regs;

void Writer::box_in_rax(Node& number, const asmjit::Operand& from) {
  bool is_real = number.rep == Rep::Real;
  is_real ? copy(xmm0, from) : copy(rdx, from);
  if (is_real || !Int::is_cached(number.low) || !Int::is_cached(number.high))
    return call_stub(is_real ? Stubs::BoxFloat : Stubs::BoxInt);
  a_.imul(rax, rdx, kCachedIntStride);
  a_.add(rax, THREAD_FIELD(singletons.cached_ints));
  a_.add(count_of(rax), 1);
}

void Writer::write_box(Node& node) {
  asmjit::Operand number = source(node.inputs[0]);
  asmjit::Operand box = node.inputs.size() > 1 ? source(node.inputs[1]) : asmjit::Operand();
  x86::Gp result = word_result(node);
  Label done = a_.newLabel();
  if (!box.isNone()) {
    copy(result, box);
    a_.test(result, result);
    a_.jnz(done);
  }
  box_in_rax(*node.inputs[0], number);
  a_.mov(result, rax);
  a_.bind(done);
}

void Writer::write_unbox(Node& node) {
  x86::Gp box = word(node.inputs[0], rax);
  asmjit::Operand number = node.inputs.size() > 1 ? source(node.inputs[1]) : asmjit::Operand();
  auto result = at(define(node)).as<x86::Reg>();
  Label exit = node.snapshot != nullptr ? exit_of(node) : Label(), done = a_.newLabel();
  if (!number.isNone()) {
    copy(result, number);
    a_.test(box, box);
    a_.jz(done);
  }
  if (node.has(Node::kChecksType)) {
    a_.mov(rcx, node.rep == Rep::Real ? THREAD_FIELD(types.floating) : THREAD_FIELD(types.integer));
    a_.cmp(type_of(box), rcx);
    a_.jne(exit);
  }
  node.rep == Rep::Real ? copy(result, value_of(box)) : unbox_word(node, result.as<x86::Gp>(), box, exit);
  a_.bind(done);
}

void Writer::unbox_word(Node& node, const x86::Gp& result, const x86::Gp& box, Label exit) {
  Label done = a_.newLabel();
  Label longer = put_off([=, this] {
    a_.mov(rax, box);
    call_stub(Stubs::Unbox);
    a_.jc(exit);
    a_.mov(result, rax);
    a_.jmp(done);
  });
  if (!node.has(Node::kOftenLong)) {
    a_.mov(result.r32(), digit_of(box));
    a_.cmp(size_of(box), 1);
    a_.ja(longer);
    return void(a_.bind(done));
  }
  a_.mov(rcx, size_of(box));
  a_.lea(rdx, x86::ptr(rcx, 2));
  a_.cmp(rdx, 4);
  a_.ja(longer);
  a_.mov(result.r32(), digit_of(box));
  a_.mov(eax, digit_of(box, 1));
  a_.shl(rax, Int::kDigitBits);
  a_.or_(rax, result);
  a_.test(dl, 3);  // The size is 2 or -2.
  a_.cmovz(result, rax);
  a_.sar(rcx, 63);
  a_.xor_(result, rcx);
  a_.sub(result, rcx);
  a_.bind(done);
}

void Writer::write_rebox(Node& node) {
  Node& number = *node.inputs[0];
  bool is_real = number.rep == Rep::Real;
  asmjit::Operand value = is_real ? asmjit::Operand(real(&number, xmm0)) : word(&number, rdx);
  x86::Gp old = x86::gpq(use(node.inputs[1])), result = word_result(node);
  Label done = a_.newLabel();
  auto box_afresh = [=, this, &node, &number] {
    box_in_rax(number, value);
    a_.mov(result, rax);
    if (!node.has(Node::kNumber)) {
      if (is_real) return;
      // The Release that follows spares an old value that is also the new one, as a cached int may be.
      a_.cmp(rax, old);
      a_.jne(done);
      a_.sub(count_of(old), 1);
      return;
    }
    if (node.has(Node::kFromNullable)) {
      a_.test(old, old);
      a_.jz(done);
    }
    release_number(old);
  };
  // Ints are often small, or else of two digits.
  Label afresh = !is_real ? a_.newLabel() : put_off([=, this] {
    box_afresh();
    a_.jmp(done);
  });
  if (!is_real) {
    a_.lea(rax, x86::ptr(value.as<x86::Gp>(), -kLargestCachedInt - 1));
    a_.cmp(rax, Int::kDigitMask - kLargestCachedInt);
    a_.jae(afresh);
  }
  if (node.has(Node::kFromNullable)) {
    a_.test(old, old);
    a_.jz(afresh);
  }
  if (!node.has(Node::kNumber)) {
    a_.mov(rax, is_real ? THREAD_FIELD(types.floating) : THREAD_FIELD(types.integer));
    a_.cmp(type_of(old), rax);
    a_.jne(afresh);
  }
  a_.mov(rax, THREAD_FIELD(reusable_refcount));
  a_.cmp(count_of(old), rax);
  a_.jne(afresh);
  a_.mov(result, old);
  if (is_real) {
    a_.movsd(value_of(old), value.as<x86::Xmm>());
  } else {
    a_.mov(size_of(old), 1);
    a_.mov(digit_of(old), value.as<x86::Gp>().r32());
    a_.jmp(done);
    a_.bind(afresh);
    box_afresh();
  }
  a_.bind(done);
}

void Writer::write_box_bool(Node& node) {
  x86::Gp truth = word(node.inputs[0], rax);
  a_.mov(word_result(node, node.inputs[0]), x86::ptr(r15, truth, 3, offsetof(Thread, singletons.booleans)));
}

void Writer::write_allocate(Node& node) {
  size_t size = sizeof(CollectorLinks) + node.number;
  a_.mov(rcx, address_of(Heap::QuickPaths::current_page(t_.heap, size)));
  a_.mov(edx, size);
  call_stub(Stubs::Allocate);
  a_.mov(word_result(node), rax);
}

void Writer::write_retain(Node& node) {
  x86::Gp object = word(node.inputs[0], rax);
  if (!node.has(Node::kNullable)) return void(a_.add(count_of(object), 1));
  Label done = a_.newLabel();
  a_.test(object, object);
  a_.jz(done);
  a_.add(count_of(object), 1);
  a_.bind(done);
}

void Writer::release_number(const x86::Gp& box) {
  Label done = a_.newLabel();
  a_.sub(count_of(box), 1);
  a_.jz(put_off([=, this] {
    a_.mov(rax, box);
    call_stub(Stubs::Free);
    a_.jmp(done);
  }));
  a_.bind(done);
}

void Writer::write_release(Node& node) {
  x86::Gp object = word(node.inputs[0], rax);
  Label done = a_.newLabel();
  if (node.inputs.size() > 1) {
    a_.emit(x86::Inst::kIdCmp, object, source(node.inputs[1]));
    a_.je(done);
  }
  if (node.has(Node::kNullable)) {
    a_.test(object, object);
    a_.jz(done);
  }
  if (node.has(Node::kNumber)) {
    release_number(object);
  } else {
    a_.sub(count_of(object), 1);
    Stubs::Name stub = holds_reals() ? Stubs::ReleaseAmongReals : Stubs::Release;
    a_.jz(put_off([=, this, point = describe_exit(node, ExitPoint::Kind::Release)] {
      a_.mov(rax, object);
      call_stub(stub);
      note_exit(point);
      a_.jmp(done);
    }));
  }
  a_.bind(done);
}

void Writer::write_same_text(Node& node) {
  copy(rcx, source(node.inputs[0]));
  copy(rdx, source(node.inputs[1]));
  Label done = a_.newLabel();
  a_.mov(eax, 1);
  a_.cmp(rcx, rdx);
  a_.je(done);
  call_stub(Stubs::SameText);
  a_.bind(done);
  a_.mov(word_result(node), rax);
}

}  // namespace imugi::jit
