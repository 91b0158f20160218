// The stack instruction set: CPython 3.11's opcodes and their numbers.
//
// An instruction is one code unit of two bytes, the opcode and its argument. ExtendedArg prefixes supply higher
// argument bytes, and some opcodes are followed by zeroed Cache units. Jumps count code units from the next one.
#pragma once

#include <cstdint>
#include <optional>

namespace imugi {

// The first two bytes of a .pyc file, little-endian; "\r\n" follows.
inline constexpr uint16_t kBytecodeMagic = 3495;

enum class Opcode : uint8_t {
  Cache = 0,
  PopTop = 1,
  PushNull = 2,
  Nop = 9,
  UnaryPositive = 10,
  UnaryNegative = 11,
  UnaryNot = 12,
  UnaryInvert = 15,
  BinarySubscr = 25,
  GetLen = 30,
  MatchMapping = 31,
  MatchSequence = 32,
  MatchKeys = 33,
  PushExcInfo = 35,
  CheckExcMatch = 36,
  CheckEgMatch = 37,
  WithExceptStart = 49,
  GetAiter = 50,
  GetAnext = 51,
  BeforeAsyncWith = 52,
  BeforeWith = 53,
  EndAsyncFor = 54,
  StoreSubscr = 60,
  DeleteSubscr = 61,
  GetIter = 68,
  GetYieldFromIter = 69,
  PrintExpr = 70,
  LoadBuildClass = 71,
  LoadAssertionError = 74,
  ReturnGenerator = 75,
  ListToTuple = 82,
  ReturnValue = 83,
  ImportStar = 84,
  SetupAnnotations = 85,
  YieldValue = 86,
  AsyncGenWrap = 87,
  PrepReraiseStar = 88,
  PopExcept = 89,
  StoreName = 90,
  DeleteName = 91,
  UnpackSequence = 92,
  ForIter = 93,
  UnpackEx = 94,
  StoreAttr = 95,
  DeleteAttr = 96,
  StoreGlobal = 97,
  DeleteGlobal = 98,
  Swap = 99,
  LoadConst = 100,
  LoadName = 101,
  BuildTuple = 102,
  BuildList = 103,
  BuildSet = 104,
  BuildMap = 105,
  LoadAttr = 106,
  CompareOp = 107,
  ImportName = 108,
  ImportFrom = 109,
  JumpForward = 110,
  JumpIfFalseOrPop = 111,
  JumpIfTrueOrPop = 112,
  PopJumpForwardIfFalse = 114,
  PopJumpForwardIfTrue = 115,
  LoadGlobal = 116,
  IsOp = 117,
  ContainsOp = 118,
  Reraise = 119,
  Copy = 120,
  BinaryOp = 122,
  Send = 123,
  LoadFast = 124,
  StoreFast = 125,
  DeleteFast = 126,
  PopJumpForwardIfNotNone = 128,
  PopJumpForwardIfNone = 129,
  RaiseVarargs = 130,
  GetAwaitable = 131,
  MakeFunction = 132,
  BuildSlice = 133,
  JumpBackwardNoInterrupt = 134,
  MakeCell = 135,
  LoadClosure = 136,
  LoadDeref = 137,
  StoreDeref = 138,
  DeleteDeref = 139,
  JumpBackward = 140,
  CallFunctionEx = 142,
  ExtendedArg = 144,
  ListAppend = 145,
  SetAdd = 146,
  MapAdd = 147,
  LoadClassderef = 148,
  CopyFreeVars = 149,
  Resume = 151,
  MatchClass = 152,
  FormatValue = 155,
  BuildConstKeyMap = 156,
  BuildString = 157,
  LoadMethod = 160,
  ListExtend = 162,
  SetUpdate = 163,
  DictMerge = 164,
  DictUpdate = 165,
  Precall = 166,
  Call = 171,
  KwNames = 172,
  PopJumpBackwardIfNotNone = 173,
  PopJumpBackwardIfNone = 174,
  PopJumpBackwardIfFalse = 175,
  PopJumpBackwardIfTrue = 176,
};

// The argument of BinaryOp.
enum class BinaryOp : uint8_t {
  Add,
  And,
  FloorDivide,
  LeftShift,
  MatrixMultiply,
  Multiply,
  Remainder,
  Or,
  Power,
  RightShift,
  Subtract,
  TrueDivide,
  Xor,
  InplaceAdd,
  InplaceAnd,
  InplaceFloorDivide,
  InplaceLeftShift,
  InplaceMatrixMultiply,
  InplaceMultiply,
  InplaceRemainder,
  InplaceOr,
  InplacePower,
  InplaceRightShift,
  InplaceSubtract,
  InplaceTrueDivide,
  InplaceXor,
};
inline constexpr int kPlainBinaryOpCount = 13;  // An in-place operator is its plain form plus this.

// The argument of CompareOp.
enum class CompareOp : uint8_t { Less, LessEqual, Equal, NotEqual, Greater, GreaterEqual };

// The bits of co_flags.
namespace code_flag {
inline constexpr uint32_t kOptimized = 0x1, kNewLocals = 0x2, kVarArgs = 0x4, kVarKeywords = 0x8, kNested = 0x10;
inline constexpr uint32_t kGenerator = 0x20, kCoroutine = 0x80, kIterableCoroutine = 0x100, kAsyncGenerator = 0x200;
inline constexpr uint32_t kFutureBarryAsBdfl = 0x400000, kFutureAnnotations = 0x1000000;
inline constexpr uint32_t kFutureMask = 0x1fe0000;  // What compile() inherits from its caller.
}  // namespace code_flag

// What each fast slot holds. An argument that inner functions capture is both kLocal and kCell.
namespace local_kind {
inline constexpr uint8_t kLocal = 0x20, kCell = 0x40, kFree = 0x80;
}

// The bits of MakeFunction's argument; the operands lie on the stack in this order, under the code object.
namespace function_part {
inline constexpr int kDefaults = 1, kKeywordDefaults = 2, kAnnotations = 4, kClosure = 8;
}

// The bits of FormatValue's argument.
namespace format_flag {
inline constexpr int kConversionMask = 3, kStr = 1, kRepr = 2, kAscii = 3, kHasSpec = 4;
}

constexpr bool is_valid_opcode(uint8_t byte) {
  constexpr uint64_t kAssigned[] = {0x307e003bc2009e07, 0x7dfdfffffffc0cf0, 0x1f87d39bf5fff, 0x0};
  return (kAssigned[byte / 64] >> (byte % 64) & 1) != 0;
}

constexpr bool has_argument(Opcode op) { return op >= Opcode::StoreName; }

// How many Cache units follow the instruction.
constexpr int cache_slots(Opcode op) {
  using enum Opcode;
  switch (op) {
    case StoreSubscr:
    case UnpackSequence:
    case BinaryOp:
    case Precall: return 1;
    case CompareOp: return 2;
    case BinarySubscr:
    case StoreAttr:
    case LoadAttr:
    case Call: return 4;
    case LoadGlobal: return 5;
    case LoadMethod: return 10;
    default: return 0;
  }
}

constexpr bool is_backward_jump(Opcode op) {
  return op == Opcode::JumpBackward || op == Opcode::JumpBackwardNoInterrupt ||
         (op >= Opcode::PopJumpBackwardIfNotNone && op <= Opcode::PopJumpBackwardIfTrue);
}

constexpr bool is_forward_jump(Opcode op) {
  using enum Opcode;
  switch (op) {
    case ForIter:
    case Send:
    case JumpForward:
    case JumpIfFalseOrPop:
    case JumpIfTrueOrPop:
    case PopJumpForwardIfFalse:
    case PopJumpForwardIfTrue:
    case PopJumpForwardIfNone:
    case PopJumpForwardIfNotNone: return true;
    default: return false;
  }
}

constexpr bool is_jump(Opcode op) { return is_forward_jump(op) || is_backward_jump(op); }

constexpr bool is_unconditional_jump(Opcode op) {
  return op == Opcode::JumpForward || op == Opcode::JumpBackward || op == Opcode::JumpBackwardNoInterrupt;
}

constexpr bool leaves_scope(Opcode op) {
  return op == Opcode::ReturnValue || op == Opcode::RaiseVarargs || op == Opcode::Reraise;
}

constexpr bool falls_through(Opcode op) { return !is_unconditional_jump(op) && !leaves_scope(op); }

// The code unit that the jump at unit `index` leads to.
constexpr int64_t jump_target(Opcode op, int64_t index, int64_t argument) {
  return index + 1 + (is_backward_jump(op) ? -argument : argument);
}

}  // namespace imugi
