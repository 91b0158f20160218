// The register instruction set.
//
// A frame's registers are the code's slots, one temporary for each place on CPython's value stack, and a few
// constants. Operands are read in place. An operand that is a temporary is *owned*: the instruction releases it,
// even when it fails. A destination is a dead temporary, or a local whose old value is released after the store.
#pragma once

#include <bit>

#include "object/object.h"

// X(name, variants, operands, traits).
//
// `variants` names the flags for whose every value the handler is compiled once more, so that it need not test them:
//   A B C  kOwnsA, kOwnsB, kOwnsC     K  kDigitB     L  kStoresLocal     S  kSense
// The letters of `operands`:
//   d  destination      a b c  registers            l  a list of registers that follows the instruction
//   n  co_names[imm]    k  the inline constant      j  a jump by imm units    i  the number imm
//   o  BinaryOp imm     x  CompareOp in c           s  the sense of a test    w  co_consts[imm], if not negative
//   t  the top of the stack, in a
// clang-format off
#define IMUGI_GENERAL_OPS(X)                \
  X(Move, "AL", "da", 0)                    \
  X(LoadConst, "L", "dk", 0)                \
  X(LoadNull, "", "d", 0)                   \
  X(Release, "", "a", 0)                    \
  X(Swap, "", "ab", 0)                      \
  X(CheckBound, "", "a", 0)                 \
  X(DeleteLocal, "", "a", 0)                \
  X(LoadCell, "L", "da", 0)                 \
  X(StoreCell, "", "ab", 0)                 \
  X(MakeCell, "", "a", 0)                   \
  X(CopyFreeVars, "", "ai", 0)              \
  X(LoadGlobal, "", "dn", kCached)          \
  X(StoreGlobal, "", "na", kCached)         \
  X(LoadName, "", "dn", kCached)            \
  X(StoreName, "", "na", kCached)           \
  X(LoadAttr, "", "dan", kCached)           \
  X(LoadMethod, "", "dan", kCached)         \
  X(StoreAttr, "", "anb", kCached)          \
  X(Add, "", "dabo", 0)                     \
  X(Subtract, "", "dabo", 0)                \
  X(Multiply, "", "dabo", 0)                \
  X(Divide, "", "dabo", 0)                  \
  X(FloorDivide, "", "dabo", 0)             \
  X(Remainder, "", "dabo", 0)               \
  X(Power, "", "dabo", 0)                   \
  X(MatrixMultiply, "", "dabo", 0)          \
  X(And, "", "dabo", 0)                     \
  X(Or, "", "dabo", 0)                      \
  X(Xor, "", "dabo", 0)                     \
  X(ShiftLeft, "", "dabo", 0)               \
  X(ShiftRight, "", "dabo", 0)              \
  X(Negate, "", "da", 0)                    \
  X(Not, "", "da", 0)                       \
  X(Compare, "", "daxb", 0)                 \
  X(Is, "", "dabs", 0)                      \
  X(AuditIs, "", "abs", 0)                  \
  X(In, "", "dabs", 0)                      \
  X(Jump, "", "j", 0)                       \
  X(Loop, "", "j", kPolls)                  \
  X(JumpIf, "AS", "asj", 0)                 \
  X(JumpIfNone, "AS", "asj", 0)             \
  X(JumpIfCompare, "", "axbsj", 0)          \
  X(JumpIfIs, "AB", "absj", 0)              \
  X(JumpIfIn, "AB", "absj", 0)              \
  X(GetItem, "", "dab", 0)                  \
  X(GetSlice, "", "dabc", 0)                \
  X(SetItem, "", "abc", 0)                  \
  X(BuildTuple, "L", "dl", 0)               \
  X(BuildList, "", "dl", 0)                 \
  X(ListAppend, "B", "ab", 0)               \
  X(Unpack, "A", "la", 0)                   \
  X(GetIter, "", "da", 0)                   \
  X(ForIter, "", "daj", 0)                  \
  X(Call, "", "dalw", kPolls)               \
  X(CallUnpacked, "", "dai", kPolls)        \
  X(Resume, "", "", kPolls)                 \
  X(Return, "A", "a", 0)                    \
  X(ReturnConst, "", "k", 0)                \
  X(MakeGenerator, "", "d", kCached)        \
  X(Yield, "A", "da", kCached)              \
  X(Send, "", "abj", 0)                     \
  X(Raise, "", "ti", 0)                     \
  X(Reraise, "", "ti", 0)                   \
  X(EndAsyncFor, "", "t", 0)                \
  X(Trace, "", "i", 0)                      \
  X(TracedCall, "", "dalw", kPolls)         \
  X(TracedReturn, "", "a", 0)               \
  X(TracedYield, "", "da", kCached)         \
  X(TracedResume, "", "i", kPolls)

// X(name, variants, general form). A specialised form checks, then acts; on a miss the general form runs and may
// choose again. A Digit form is for ints from 0 to 2**30 - 1, a Word form for any of two digits, and a Real form for a
// float with an int. A number after a call is its count of arguments.
#define IMUGI_SPECIALISED_OPS(X)                 \
  X(LoadGlobalCached, "L", LoadGlobal)           \
  X(LoadBuiltinCached, "L", LoadGlobal)          \
  X(StoreGlobalCached, "", StoreGlobal)          \
  X(LoadNameGlobal, "", LoadName)                \
  X(LoadNameBuiltin, "", LoadName)               \
  X(StoreNameGlobal, "", StoreName)              \
  X(LoadAttrInline, "AL", LoadAttr)              \
  X(LoadAttrSlot, "AL", LoadAttr)                \
  X(LoadAttrDict, "A", LoadAttr)                 \
  X(LoadAttrShared, "A", LoadAttr)               \
  X(LoadAttrModule, "", LoadAttr)                \
  X(LoadAttrClass, "", LoadAttr)                 \
  X(LoadAttrProperty, "", LoadAttr)              \
  X(LoadAttrAccessor, "", LoadAttr)              \
  X(LoadAttrDescriptor, "", LoadAttr)            \
  X(LoadAttrAny, "AL", LoadAttr)                 \
  X(LoadMethodDirect, "A", LoadMethod)           \
  X(LoadMethodInline, "A", LoadMethod)           \
  X(LoadMethodDict, "", LoadMethod)              \
  X(LoadMethodModule, "", LoadMethod)            \
  X(LoadMethodClass, "", LoadMethod)             \
  X(LoadMethodSuper, "", LoadMethod)             \
  X(LoadMethodAny, "A", LoadMethod)              \
  X(StoreAttrInline, "AB", StoreAttr)            \
  X(StoreAttrSlot, "AB", StoreAttr)              \
  X(StoreAttrDict, "", StoreAttr)                \
  X(StoreAttrAny, "AB", StoreAttr)               \
  X(AddDigit, "ABKL", Add)                       \
  X(AddWord, "L", Add)                           \
  X(AddFloat, "ABL", Add)                        \
  X(AddReal, "", Add)                            \
  X(AddStr, "", Add)                             \
  X(SubtractDigit, "ABKL", Subtract)             \
  X(SubtractWord, "L", Subtract)                 \
  X(SubtractFloat, "ABL", Subtract)              \
  X(SubtractReal, "", Subtract)                  \
  X(MultiplyDigit, "AKL", Multiply)              \
  X(MultiplyWord, "", Multiply)                  \
  X(MultiplyFloat, "ABL", Multiply)              \
  X(MultiplyReal, "", Multiply)                  \
  X(DivideFloat, "ABL", Divide)                  \
  X(DivideReal, "", Divide)                      \
  X(FloorDivideDigit, "KL", FloorDivide)         \
  X(FloorDivideWord, "", FloorDivide)            \
  X(RemainderDigit, "AKL", Remainder)            \
  X(RemainderWord, "", Remainder)                \
  X(AndDigit, "AKL", And)                        \
  X(AndWord, "L", And)                           \
  X(OrDigit, "L", Or)                            \
  X(OrWord, "", Or)                              \
  X(XorDigit, "L", Xor)                          \
  X(XorWord, "", Xor)                            \
  X(ShiftLeftDigit, "K", ShiftLeft)              \
  X(ShiftLeftWord, "K", ShiftLeft)               \
  X(ShiftRightDigit, "KL", ShiftRight)           \
  X(ShiftRightWord, "K", ShiftRight)             \
  X(JumpIfLess, "ABK", JumpIfCompare)            \
  X(JumpIfLessEqual, "ABK", JumpIfCompare)       \
  X(JumpIfEqual, "ABK", JumpIfCompare)           \
  X(JumpIfNotEqual, "ABK", JumpIfCompare)        \
  X(JumpIfGreater, "ABK", JumpIfCompare)         \
  X(JumpIfGreaterEqual, "ABK", JumpIfCompare)    \
  X(JumpIfCompareFloat, "AB", JumpIfCompare)     \
  X(JumpIfCompareStr, "AB", JumpIfCompare)       \
  X(GetItemList, "ABKL", GetItem)                \
  X(GetItemTuple, "AKL", GetItem)                \
  X(GetItemStr, "", GetItem)                     \
  X(GetItemBytes, "", GetItem)                   \
  X(GetItemDict, "AB", GetItem)                  \
  X(GetItemPython, "", GetItem)                  \
  X(GetItemNative, "", GetItem)                  \
  X(SetItemList, "ABC", SetItem)                 \
  X(SetItemDict, "", SetItem)                    \
  X(ForIterList, "L", ForIter)                   \
  X(ForIterTuple, "L", ForIter)                  \
  X(ForIterRange, "L", ForIter)                  \
  X(ForIterGenerator, "", ForIter)               \
  X(ForIterNative, "L", ForIter)                 \
  X(CallPython, "A", Call)                       \
  X(CallBound, "", Call)                         \
  X(CallClass, "", Call)                         \
  X(CallType, "", Call)                          \
  X(CallRange, "", Call)                         \
  X(CallSuper, "", Call)                         \
  X(CallNative, "", Call)                        \
  X(CallNative1, "", Call)                       \
  X(CallNative2, "", Call)                       \
  X(CallNativeMethod, "", Call)                  \
  X(CallNativeMethod0, "", Call)                 \
  X(CallNativeMethod1, "", Call)                 \
  X(CallNativeMethod2, "", Call)                 \
  X(CallLen, "", Call)                           \
  X(CallIsInstance, "", Call)                    \
  X(CallAppend, "", Call)                        \
  X(CallOther, "", Call)

// Stack instructions that are rare or slow anyway keep their form. They work on the temporaries below register `a`
// as on a stack, and leave it untouched when they fail.
#define IMUGI_STACK_OPS(X)                                                                                    \
  X(UnaryPositive) X(UnaryInvert) X(DeleteSubscr) X(DeleteAttr) X(DeleteName) X(DeleteGlobal) X(DeleteDeref)  \
  X(LoadClassderef) X(MakeFunction) X(LoadBuildClass) X(SetupAnnotations)                                     \
  X(PrintExpr) X(ImportName) X(ImportFrom) X(ImportStar) X(BuildSet) X(BuildMap) X(BuildConstKeyMap)          \
  X(BuildString) X(BuildSlice) X(FormatValue) X(UnpackEx) X(ListExtend) X(ListToTuple) X(SetAdd) X(SetUpdate) \
  X(MapAdd) X(DictUpdate) X(DictMerge) X(GetLen) X(MatchMapping) X(MatchSequence) X(MatchKeys) X(MatchClass)  \
  X(LoadAssertionError) X(PushExcInfo) X(PopExcept) X(CheckExcMatch) X(CheckEgMatch) X(PrepReraiseStar)       \
  X(BeforeWith) X(BeforeAsyncWith) X(WithExceptStart) X(GetYieldFromIter) X(GetAwaitable) X(GetAiter)         \
  X(GetAnext) X(AsyncGenWrap) X(UnpackSequence)
// clang-format on

#define IMUGI_ALL_OPS(X) IMUGI_GENERAL_OPS(X) IMUGI_SPECIALISED_OPS(X) IMUGI_STACK_OPS(X)

namespace imugi {

#define IMUGI_ENUMERATE(name, ...) name,
enum class Op : uint8_t { IMUGI_ALL_OPS(IMUGI_ENUMERATE) };
#undef IMUGI_ENUMERATE

// What a site remembers. It owns nothing: a version that still matches proves that the pointer is good.
// Where a generator is suspended, `pointer` is what resumes it, as Code::entry is what calls a function.
struct InlineCache {
  union {
    uint32_t version;
    int32_t countdown;  // Resumptions until the JIT is told.
  };
  union {
    uint32_t second_version;
    struct {
      int16_t offset;
      uint16_t index;
    };
  };
  union {
    Object* object;
    Object** place;
    const void* pointer;
  };
};

// One unit of register code. An inline cache or a list of operands takes further units of the same size.
struct alignas(8) Instruction {
  static constexpr uint8_t kOwnsA = 1, kOwnsB = 2, kOwnsC = 4;
  static constexpr uint8_t kStoresLocal = 8;
  static constexpr uint8_t kSense = 16;      // Jump, or give True, when the test holds; otherwise when it does not.
  static constexpr uint8_t kBackward = 32;   // A jump that polls.
  static constexpr uint8_t kDigitB = 64;     // Operand b is a constant int from 0 to 2**30 - 1.
  static constexpr uint8_t kDiscards = 128;  // A yield after which come a Resume and the Release of what was sent.
  static constexpr uint16_t kListedFlag = 0x8000;  // In a list: an owned source, or a destination that is a local.
  static constexpr int kMostRegisters = kListedFlag;
  static constexpr int kMostVariants = 16;
  // No op has this variant. It shows the operands to the JIT, then runs the true one.
  static constexpr int kRecordedVariant = 15;

  uint16_t handler;  // op * kMostVariants + variant
  uint8_t flags;
  uint8_t width;  // In units.
  uint16_t dst;   // In a backward jump, the turns until the JIT is told.
  uint16_t a;
  union {
    struct {
      uint16_t b;  // With a list, its length.
      union {
        uint16_t c;
        uint8_t misses;  // With a cache, how often that has been refilled.
      };
      int32_t imm;
    };
    Object* constant;  // Borrowed from the code.
  };

  Op op() const { return static_cast<Op>(handler / kMostVariants); }
  bool is(Op wanted) const { return op() == wanted; }
  bool is_only(Op wanted) const { return handler == static_cast<int>(wanted) * kMostVariants; }  // It has no variants.
  // The variant of `op` that suits the flags.
  uint16_t handler_for(Op op) const;
  void become(Op op) { handler = handler_for(op) | (is_recorded() ? kRecordedVariant : 0); }
  bool is_recorded() const { return handler % kMostVariants == kRecordedVariant; }
  void set_recorded(bool recorded) { handler = handler_for(op()) | (recorded ? kRecordedVariant : 0); }
  bool has(uint8_t flag) const { return (flags & flag) != 0; }
  InlineCache& cache() { return *reinterpret_cast<InlineCache*>(this + 1); }
  uint16_t* list() { return reinterpret_cast<uint16_t*>(this + 1); }
  const uint16_t* list() const { return reinterpret_cast<const uint16_t*>(this + 1); }
};

static_assert(sizeof(Instruction) == 16 && sizeof(InlineCache) == 16);

struct OpInfo {
  static constexpr uint8_t kCached = 1;  // An InlineCache follows it.
  static constexpr uint8_t kPolls = 2;   // The GIL may change hands here, as it may at any backward jump.

  const char* name;
  const char* operands;
  uint8_t traits;
  uint8_t variant_flags;
  Op general;
};

const OpInfo& op_info(Op op);

// The flags that an op's `variants` name. Unoptimised builds compile one handler for each op, which is much quicker.
constexpr uint8_t variant_flags(const char* letters = "") {
  uint8_t flags = 0;
#ifdef NDEBUG
  using I = Instruction;
  for (; *letters != 0; ++letters) {
    flags |= *letters == 'K'   ? I::kDigitB
             : *letters == 'L' ? I::kStoresLocal
             : *letters == 'S' ? I::kSense
                               : I::kOwnsA << (*letters - 'A');
  }
#endif
  return flags;
}

// A variant's bits are the values of its op's variant flags, lowest first.
constexpr uint8_t flags_of_variant(uint8_t variant_flags, int variant) {
  uint8_t flags = 0;
  for (unsigned rest = variant_flags; rest != 0; rest &= rest - 1, variant >>= 1)
    flags |= (variant & 1) != 0 ? rest & -rest : 0;
  return flags;
}

constexpr bool has_variant(uint8_t variant_flags, int variant) {
  constexpr uint8_t kOwnedConstant = Instruction::kOwnsB | Instruction::kDigitB;
  return variant < 1 << std::popcount(variant_flags) &&
         (flags_of_variant(variant_flags, variant) & kOwnedConstant) != kOwnedConstant;
}

// A comparison's `c` holds its CompareOp and, above it, the outcomes on which the instruction jumps or gives True.
namespace outcome {
inline constexpr uint16_t kLess = 0x100, kEqual = 0x200, kGreater = 0x400, kUnordered = 0x800, kAll = 0xf00;
}

}  // namespace imugi
