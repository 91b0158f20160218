#include "bytecode/opcodes.h"

#include <bit>

namespace imugi {

std::optional<int> stack_effect(Opcode op, int argument, bool jumps) {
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

}  // namespace imugi
