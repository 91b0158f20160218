// What each instruction does to the value stack.
#pragma once

#include <bit>

#include "bytecode/opcodes.h"

namespace imugi {

// The change in stack depth as dis.stack_effect reports it, or nothing for an unknown opcode. As there, Precall is
// charged with the arguments although Call pops them, and ReturnGenerator is not charged with the value sent to it.
constexpr std::optional<int> stack_effect(Opcode op, int argument, bool jumps) {
  using enum Opcode;
  switch (op) {
    case Cache:
    case Nop:
    case ExtendedArg:
    case Resume:
    case Swap:
    case UnaryPositive:
    case UnaryNegative:
    case UnaryNot:
    case UnaryInvert:
    case GetIter:
    case SetupAnnotations:
    case AsyncGenWrap:
    case YieldValue:
    case DeleteName:
    case DeleteGlobal:
    case LoadAttr:
    case CheckExcMatch:
    case CheckEgMatch:
    case JumpForward:
    case JumpBackward:
    case JumpBackwardNoInterrupt:
    case DeleteFast:
    case ReturnGenerator:
    case KwNames:
    case MakeCell:
    case CopyFreeVars:
    case DeleteDeref:
    case GetAwaitable:
    case GetAiter:
    case GetYieldFromIter:
    case ListToTuple: return 0;
    case LoadBuildClass:
    case LoadConst:
    case LoadName:
    case ImportFrom:
    case PushExcInfo:
    case WithExceptStart:
    case LoadFast:
    case LoadClosure:
    case LoadDeref:
    case LoadClassderef:
    case BeforeAsyncWith:
    case BeforeWith:
    case GetAnext:
    case LoadMethod:
    case LoadAssertionError:
    case GetLen:
    case MatchMapping:
    case MatchSequence:
    case MatchKeys:
    case Copy:
    case PushNull: return 1;
    case PopTop:
    case SetAdd:
    case ListAppend:
    case BinarySubscr:
    case PrintExpr:
    case ReturnValue:
    case ImportStar:
    case PopExcept:
    case StoreName:
    case DeleteAttr:
    case StoreGlobal:
    case CompareOp:
    case IsOp:
    case ContainsOp:
    case ImportName:
    case PopJumpBackwardIfNone:
    case PopJumpForwardIfNone:
    case PopJumpBackwardIfNotNone:
    case PopJumpForwardIfNotNone:
    case PopJumpForwardIfFalse:
    case PopJumpBackwardIfFalse:
    case PopJumpForwardIfTrue:
    case PopJumpBackwardIfTrue:
    case PrepReraiseStar:
    case Reraise:
    case StoreFast:
    case Call:
    case StoreDeref:
    case ListExtend:
    case SetUpdate:
    case DictMerge:
    case DictUpdate:
    case BinaryOp: return -1;
    case MapAdd:
    case DeleteSubscr:
    case StoreAttr:
    case EndAsyncFor:
    case MatchClass: return -2;
    case StoreSubscr: return -3;
    case UnpackSequence: return argument - 1;
    case UnpackEx: return (argument & 0xff) + (argument >> 8);
    case ForIter: return jumps ? -1 : 1;
    case Send: return jumps ? -1 : 0;
    case JumpIfTrueOrPop:
    case JumpIfFalseOrPop: return jumps ? 0 : -1;
    case BuildTuple:
    case BuildList:
    case BuildSet:
    case BuildString: return 1 - argument;
    case BuildMap: return static_cast<int>(1 - 2 * int64_t{argument});
    case BuildConstKeyMap:
    case RaiseVarargs:
    case Precall: return -argument;
    case LoadGlobal: return 1 + (argument & 1);
    case CallFunctionEx: return -2 - (argument & 1);
    case MakeFunction: return -std::popcount(static_cast<unsigned>(argument) & 0xf);
    case BuildSlice: return argument == 3 ? -2 : -1;
    case FormatValue: return (argument & format_flag::kHasSpec) != 0 ? -1 : 0;
  }
  return std::nullopt;
}

// The same as it really happens.
constexpr int64_t depth_change(Opcode op, int argument, bool jumps = false) {
  switch (op) {
    case Opcode::Precall: return 0;
    case Opcode::Call: return -int64_t{argument} - 1;
    case Opcode::ReturnGenerator: return 1;
    default: return stack_effect(op, argument, jumps).value_or(0);
  }
}

// How many values it looks at.
constexpr int64_t values_read(Opcode op, int64_t argument) {
  using enum Opcode;
  switch (op) {
    case PopTop:
    case UnaryPositive:
    case UnaryNegative:
    case UnaryNot:
    case UnaryInvert:
    case GetLen:
    case MatchMapping:
    case MatchSequence:
    case PushExcInfo:
    case GetAiter:
    case GetAnext:
    case BeforeAsyncWith:
    case BeforeWith:
    case GetIter:
    case GetYieldFromIter:
    case PrintExpr:
    case ListToTuple:
    case ReturnValue:
    case ImportStar:
    case YieldValue:
    case AsyncGenWrap:
    case PopExcept:
    case StoreName:
    case UnpackSequence:
    case ForIter:
    case UnpackEx:
    case DeleteAttr:
    case StoreGlobal:
    case LoadAttr:
    case ImportFrom:
    case JumpIfFalseOrPop:
    case JumpIfTrueOrPop:
    case PopJumpForwardIfFalse:
    case PopJumpForwardIfTrue:
    case PopJumpForwardIfNone:
    case PopJumpForwardIfNotNone:
    case PopJumpBackwardIfFalse:
    case PopJumpBackwardIfTrue:
    case PopJumpBackwardIfNone:
    case PopJumpBackwardIfNotNone:
    case StoreFast:
    case GetAwaitable:
    case StoreDeref:
    case LoadMethod: return 1;
    case BinarySubscr:
    case MatchKeys:
    case CheckExcMatch:
    case CheckEgMatch:
    case EndAsyncFor:
    case DeleteSubscr:
    case PrepReraiseStar:
    case StoreAttr:
    case CompareOp:
    case ImportName:
    case IsOp:
    case ContainsOp:
    case BinaryOp:
    case Send: return 2;
    case StoreSubscr:
    case MatchClass: return 3;
    case WithExceptStart: return 4;
    case Swap:
    case Copy:
    case BuildTuple:
    case BuildList:
    case BuildSet:
    case BuildString:
    case BuildSlice:
    case RaiseVarargs: return argument;
    case Reraise:
    case ListAppend:
    case ListExtend:
    case SetAdd:
    case SetUpdate:
    case DictUpdate:
    case BuildConstKeyMap: return argument + 1;
    case MapAdd:
    case Call: return argument + 2;
    case DictMerge: return argument + 3;  // Its errors name the function that is about to be called.
    case BuildMap: return 2 * argument;
    case CallFunctionEx: return 3 + (argument & 1);
    case MakeFunction: return 1 + std::popcount(static_cast<uint64_t>(argument & 15));
    case FormatValue: return (argument & format_flag::kHasSpec) != 0 ? 2 : 1;
    default: return 0;
  }
}

}  // namespace imugi
