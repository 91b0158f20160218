// How machine code uses x86-64.
//
// r15 is the thread. rax, rcx, rdx, xmm0 and xmm1 hold nothing between nodes, and are all that a stub may change. A
// unit takes its arguments as a C function does, but preserves no other register.
#pragma once

#include <asmjit/x86.h>

#include "jit/backend/allocator.h"
#include "jit/backend/target.h"
#include "object/number.h"

// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a member.
#define THREAD_FIELD(member) (x86::ptr(x86::r15, offsetof(Thread, member), sizeof(std::declval<Thread>().member)))

namespace imugi::jit {

namespace x86 = asmjit::x86;
using asmjit::Imm;
using asmjit::Label;

inline constexpr int kFirstReal = 16;
// The words are rbx, rbp, rsi, rdi and r8 to r14. The first two and the last three are preserved.
inline constexpr RegisterFile kRegisterFile = {.words = 0x7fe8, .reals = 0xfffc0000, .preserved = 0x7028, .scratch = 0};

inline x86::Mem count_of(const x86::Gp& object) { return x86::qword_ptr(object, offsetof(Object, refcount)); }
inline x86::Mem type_of(const x86::Gp& object) { return x86::qword_ptr(object, offsetof(Object, type)); }
inline x86::Mem size_of(const x86::Gp& object) { return x86::qword_ptr(object, offsetof(Int, size)); }
inline x86::Mem value_of(const x86::Gp& box) { return x86::qword_ptr(box, offsetof(Float, value)); }
inline x86::Mem digit_of(const x86::Gp& box, int index = 0) {
  return x86::dword_ptr(box, static_cast<int>(offsetof(Int, digits) + index * sizeof(uint32_t)));
}

template <class T>
Imm address_of(T* pointer) {
  return {reinterpret_cast<intptr_t>(pointer)};
}

}  // namespace imugi::jit
