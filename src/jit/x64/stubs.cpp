// The routines that all units share. conventions.h says which registers they may change.
#include "jit/run/objects.h"
#include "jit/run/rebuilt.h"
#include "jit/x64/conventions.h"

// What asmjit has in place of stderr; see CMakeLists.txt.
extern "C" [[gnu::visibility("hidden"), gnu::used]] FILE* const imugi_asmjit_stream = nullptr;

namespace imugi::jit {

namespace {

using namespace x86::regs;
using Paths = Heap::QuickPaths;

void free_block(void* block) { Heap::free(block); }

class StubWriter {
 public:
  StubWriter(Thread& t, asmjit::CodeHolder& code) : t_(t), a_(&code), free_(a_.newLabel()) {}

  std::array<size_t, Stubs::kCount> run(Stubs::ExitHandler handler) {
    std::array<size_t, Stubs::kCount> offsets{};
    auto add = [&](Stubs::Name name, auto write) {
      a_.align(asmjit::AlignMode::kCode, 32);
      offsets[name] = a_.offset();
      write();
    };
    add(Stubs::Enter, [&] { enter(); });
    add(Stubs::Exit, [&] { exit(handler); });
    add(Stubs::Resume, [&] { go_on_in_interpreter(); });
    add(Stubs::Release, [&] { release(kRegisterFile.words); });
    add(Stubs::ReleaseAmongReals, [&] { release(kAll); });
    add(Stubs::Free, [&] { free(); });
    add(Stubs::BoxInt, [&] { box_word(); });
    add(Stubs::BoxFloat, [&] { box_real(); });
    add(Stubs::Unbox, [&] { unbox(); });
    add(Stubs::Allocate, [&] { allocate(); });
    add(Stubs::SameText, [&] { same_text(); });
    return offsets;
  }

 private:
  static constexpr uint32_t kAll = kRegisterFile.words | kRegisterFile.reals;
  static constexpr int kSavedSize = (kRegisterCount + 1) * sizeof(uintptr_t);

  // Where Activation::at() looks.
  static x86::Mem saved(int location) { return x86::qword_ptr(rsp, kSavedSize - 8 * (location + 1)); }

  void save(uint32_t registers) {
    a_.sub(rsp, kSavedSize);
    for (; registers != 0; registers &= registers - 1) {
      int id = std::countr_zero(registers);
      id < kFirstReal ? a_.mov(saved(id), x86::gpq(id)) : a_.movsd(saved(id), x86::xmm(id - kFirstReal));
    }
  }
  void restore(uint32_t registers) {
    for (registers &= ~kRegisterFile.preserved; registers != 0; registers &= registers - 1) {
      int id = std::countr_zero(registers);
      id < kFirstReal ? a_.mov(x86::gpq(id), saved(id)) : a_.movsd(x86::xmm(id - kFirstReal), saved(id));
    }
    a_.add(rsp, kSavedSize);
  }
  void call(Imm function) {
    a_.mov(rax, function);
    a_.call(rax);
  }
  // The arguments are the thread, and rdx or xmm0.
  void call_preserving(Imm function) {
    save(kAll);
    a_.mov(rdi, r15);
    a_.mov(rsi, rdx);
    call(function);
    restore(kAll);
  }

  void enter() {
    const x86::Gp kept[] = {rbx, rbp, r12, r13, r14, r15, rax};  // The last aligns the stack.
    for (const x86::Gp& one : kept) a_.push(one);
    a_.mov(r15, rdi);
    a_.call(r8);
    a_.pop(rcx);
    for (size_t i = std::size(kept) - 1; i-- > 0;) a_.pop(kept[i]);
    a_.ret();
  }

  void exit(Stubs::ExitHandler handler) {
    save(kAll);
    a_.mov(rbx, rax);
    a_.mov(rdi, r15);
    a_.lea(rsi, x86::ptr(rsp, kSavedSize + 8));
    a_.mov(rdx, rax);
    call(address_of(handler));
    a_.mov(rax, rbx);
    a_.add(rsp, kSavedSize + 8);
    go_on_in_interpreter();
  }

  void go_on_in_interpreter() {
    a_.mov(rcx, x86::ptr(rsp, offsetof(Activation, rebuilt)));
    a_.mov(ebx, x86::ptr(rcx, offsetof(Rebuilt, frame_size)));
    a_.mov(rdi, r15);
    a_.mov(rsi, rsp);
    a_.mov(rdx, rax);
    call(address_of(resume));
    a_.add(rsp, rbx);
    a_.ret();
  }

  // Destroys the object in rax.
  void release(uint32_t registers) {
    a_.mov(rcx, type_of(rax));
    a_.cmp(rcx, THREAD_FIELD(types.integer));
    a_.je(free_);
    a_.cmp(rcx, THREAD_FIELD(types.floating));
    a_.je(free_);
    save(registers);
    a_.mov(rdi, rax);
    a_.mov(THREAD_FIELD(is_releasing_quietly), 1);
    a_.call(x86::ptr(rcx, offsetof(Type, destroy)));
    a_.mov(THREAD_FIELD(is_releasing_quietly), 0);
    restore(registers);
    a_.ret();
  }

  // Frees the block in rax.
  void free() {
    Label slowly = a_.newLabel();
    x86::Mem countdown = x86::dword_ptr(rcx, Paths::kCountdownOffset);
    a_.bind(free_);
    a_.test(al, Paths::kLargeBit);
    a_.jnz(slowly);
    a_.mov(rcx, rax);
    a_.and_(rcx, -Paths::kPageSize);
    a_.cmp(countdown, 1);
    a_.je(slowly);
    a_.sub(countdown, 1);
    a_.mov(rdx, x86::ptr(rcx, Paths::kFreeOffset));
    a_.mov(x86::ptr(rax), rdx);
    a_.mov(x86::ptr(rcx, Paths::kFreeOffset), rax);
    a_.ret();
    a_.bind(slowly);
    save(kAll);
    a_.mov(rdi, rax);
    call(address_of(free_block));
    restore(kAll);
    a_.ret();
  }

  // From the page that rcx leads to, into rax. It leaves rdx and xmm0 alone.
  void take_block(Label if_none) {
    a_.mov(rcx, x86::ptr(rcx));
    a_.mov(rax, x86::ptr(rcx, Paths::kFreeOffset));
    a_.test(rax, rax);
    a_.jz(if_none);
    a_.movq(xmm1, x86::qword_ptr(rax));
    a_.movq(x86::qword_ptr(rcx, Paths::kFreeOffset), xmm1);
    a_.add(x86::dword_ptr(rcx, Paths::kCountdownOffset), 1);
  }
  void take_box(size_t size, Type* type, Label if_none) {
    a_.mov(rcx, address_of(Paths::current_page(t_.heap, size)));
    take_block(if_none);
    a_.mov(count_of(rax), 1);
    a_.mov(rcx, address_of(type));
    a_.mov(type_of(rax), rcx);
  }

  // From rdx to rax.
  void box_word() {
    Label uncached = a_.newLabel(), slowly = a_.newLabel(), positive = a_.newLabel(), done = a_.newLabel();
    a_.lea(rax, x86::ptr(rdx, -kSmallestCachedInt));
    a_.cmp(rax, kLargestCachedInt - kSmallestCachedInt);
    a_.ja(uncached);
    a_.imul(rax, rdx, kCachedIntStride);
    a_.add(rax, THREAD_FIELD(singletons.cached_ints));
    a_.add(count_of(rax), 1);
    a_.ret();
    a_.bind(uncached);
    a_.mov(rax, rdx);
    a_.neg(rax);
    a_.cmovs(rax, rdx);
    a_.shr(rax, 2 * Int::kDigitBits);
    a_.jnz(slowly);
    take_box(sizeof(Int), t_.types.integer, slowly);
    a_.mov(size_of(rax), 1);
    a_.test(rdx, rdx);
    a_.jns(positive);
    a_.neg(rdx);
    a_.mov(size_of(rax), -1);
    a_.bind(positive);
    a_.mov(ecx, edx);
    a_.and_(ecx, Int::kDigitMask);
    a_.mov(digit_of(rax), ecx);
    a_.shr(rdx, Int::kDigitBits);
    a_.jz(done);
    a_.mov(digit_of(rax, 1), edx);
    a_.shl(size_of(rax), 1);
    a_.bind(done);
    a_.ret();
    a_.bind(slowly);
    call_preserving(address_of(box_int));
    a_.ret();
  }

  // From xmm0 to rax.
  void box_real() {
    Label slowly = a_.newLabel();
    take_box(sizeof(Float), t_.types.floating, slowly);
    a_.movsd(value_of(rax), xmm0);
    a_.ret();
    a_.bind(slowly);
    call_preserving(address_of(box_float));
    a_.ret();
  }

  // From the int in rax, which is not zero, to rax. It sets the carry flag if that is too long.
  void unbox() {
    Label next = a_.newLabel(), too_long = a_.newLabel();
    a_.push(rsi);
    a_.mov(rcx, size_of(rax));
    a_.neg(rcx);
    a_.cmovs(rcx, size_of(rax));
    a_.xor_(edx, edx);
    a_.bind(next);
    a_.mov(rsi, rdx);
    a_.shr(rsi, 63 - Int::kDigitBits);
    a_.jnz(too_long);
    a_.shl(rdx, Int::kDigitBits);
    a_.mov(esi, x86::dword_ptr(rax, rcx, 2, offsetof(Int, digits) - sizeof(uint32_t)));
    a_.or_(rdx, rsi);
    a_.sub(rcx, 1);
    a_.jnz(next);
    a_.mov(rcx, size_of(rax));
    a_.mov(rax, rdx);
    a_.neg(rdx);
    a_.test(rcx, rcx);
    a_.cmovs(rax, rdx);
    a_.pop(rsi);
    a_.ret();
    a_.bind(too_long);
    a_.pop(rsi);
    a_.stc();
    a_.ret();
  }

  // A tracked object in rax, in a block of rdx bytes from the page that rcx leads to.
  void allocate() {
    Label slowly = a_.newLabel(), track = a_.newLabel(), is_due = a_.newLabel();
    constexpr int kYoung = offsetof(Collector, generations), kPrevious = offsetof(CollectorLinks, previous);
    take_block(slowly);
    a_.bind(track);
    a_.mov(rcx, address_of(&t_.collector.generations[0].ring));
    a_.mov(rdx, x86::ptr(rcx, kPrevious));
    a_.mov(x86::ptr(rax), rcx);
    a_.mov(x86::ptr(rax, kPrevious), rdx);
    a_.mov(x86::ptr(rdx), rax);
    a_.mov(x86::ptr(rcx, kPrevious), rax);
    a_.add(rax, sizeof(CollectorLinks));
    a_.mov(count_of(rax), 1);
    x86::Mem count = x86::qword_ptr(rcx, offsetof(Collector::Generation, count));
    a_.mov(rdx, count);
    a_.add(rdx, 1);
    a_.mov(count, rdx);
    a_.cmp(rdx, x86::ptr(rcx, offsetof(Collector, trigger) - kYoung));
    a_.jg(is_due);
    a_.ret();
    a_.bind(is_due);
    a_.mov(THREAD_FIELD(poll_at), 0);
    a_.ret();
    a_.bind(slowly);
    call_preserving(address_of(allocate_block));
    a_.jmp(track);
  }

  // Whether the strings in rcx and rdx, which are two objects, are equal: 1 or 0 in rax.
  void same_text() {
    Label differs = a_.newLabel(), next = a_.newLabel(), done = a_.newLabel();
    auto byte = [](const x86::Gp& text, size_t offset) { return x86::byte_ptr(text, static_cast<int>(offset)); };
    a_.mov(rax, size_of(rcx));
    a_.cmp(rax, size_of(rdx));
    a_.jne(differs);
    for (size_t offset : {offsetof(Str, storage), offsetof(Str, width)}) {
      a_.movzx(eax, byte(rcx, offset));
      a_.cmp(al, byte(rdx, offset));
      a_.jne(differs);
    }
    a_.push(rsi);
    a_.imul(rax, size_of(rcx));
    a_.bind(next);
    a_.sub(rax, 1);
    a_.jle(done);
    a_.movzx(esi, x86::byte_ptr(rcx, rax, 0, offsetof(Str, storage)));
    a_.cmp(sil, x86::byte_ptr(rdx, rax, 0, offsetof(Str, storage)));
    a_.je(next);
    a_.pop(rsi);
    a_.bind(differs);
    a_.xor_(eax, eax);
    a_.ret();
    a_.bind(done);
    a_.pop(rsi);
    a_.mov(eax, 1);
    a_.ret();
  }

  Thread& t_;
  x86::Assembler a_;
  Label free_;
};

}  // namespace

bool has_target() { return true; }

bool write_stubs(Thread& t, CodeSpace& space, Stubs::ExitHandler handler, Stubs& stubs) {
  asmjit::CodeHolder code;
  if (code.init(asmjit::Environment::host()) != asmjit::kErrorOk) return false;
  std::array<size_t, Stubs::kCount> offsets = StubWriter(t, code).run(handler);
  std::span<uint8_t> place = space.allocate(code.codeSize());
  if (place.empty() || !CodeSpace::write(place, {code.textSection()->data(), code.codeSize()})) return false;
  for (size_t i = 0; i < offsets.size(); ++i) stubs.addresses[i] = place.data() + offsets[i];
  return true;
}

}  // namespace imugi::jit
