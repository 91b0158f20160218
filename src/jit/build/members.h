// The words of the runtime that compiled code reads and writes, and which stores can change each.
#pragma once

#include "jit/ir/graph.h"
#include "object/generator.h"
#include "object/iterators.h"
#include "object/native_function.h"
#include "types/bytes/bytes.h"
#include "types/bytes/items.h"
#include "types/range/range.h"

namespace imugi::jit {

// Two accesses can touch the same word only if they share a bit. A call that may run Python code has them all.
namespace memory {
inline constexpr uint32_t kImmutable = 0;
inline constexpr uint32_t kItems = 1, kSizes = 2, kCells = 4, kDictValues = 8, kIterators = 16, kRawItems = 32;
inline constexpr uint32_t kOther = 64;      // Compiled code never stores to it.
inline constexpr uint32_t kVolatile = 128;  // Always read afresh.
inline constexpr uint32_t kDictKeys = 256;
inline constexpr uint32_t kAll = UINT32_MAX;
constexpr uint32_t attribute_at(int offset) { return 512U << (offset / 8 % 23); }
}  // namespace memory

struct Member {
  const char* name;
  int offset;
  Rep rep;
  uint32_t memory;
  uint8_t size = 8;
  bool is_signed = false;

  constexpr Member at(int more) const {
    Member moved = *this;
    moved.offset += more;
    return moved;
  }
};

namespace member {

using namespace memory;
using enum Rep;

inline constexpr Member kType{"type", offsetof(imugi::Object, type), Object, kOther};
inline constexpr Member kSize{"size", offsetof(VarObject, size), Word, kSizes};
inline constexpr Member kTableSize{"size", offsetof(VarObject, size), Word, kVolatile};
inline constexpr Member kDigitCount{"size", offsetof(Int, size), Word, kVolatile};
inline constexpr Member kFixedSize{"size", offsetof(VarObject, size), Word, kImmutable};
inline constexpr Member kTupleItem{"item", offsetof(Tuple, items), Object, kImmutable};
inline constexpr Member kListItems{"items", offsetof(List, items), Word, kSizes};
inline constexpr Member kListCapacity{"capacity", offsetof(List, capacity), Word, kSizes};
inline constexpr Member kListItem{nullptr, 0, Object, kItems};
inline constexpr Member kTextWidth{"width", offsetof(Str, width), Word, kImmutable, 1};
inline constexpr Member kTextIsAscii{"is_ascii", offsetof(Str, is_ascii), Word, kImmutable, 1};
inline constexpr Member kCharacter{"character", offsetof(Str, storage), Word, kImmutable, 1};
inline constexpr Member kLatin1{nullptr, 0, Object, kImmutable};
inline constexpr Member kByte{"byte", offsetof(Bytes, data), Word, kImmutable, 1};
inline constexpr Member kByteArrayBlock{"block", offsetof(ByteArray, block), Word, kSizes};
inline constexpr Member kByteArrayStart{"start", offsetof(ByteArray, start), Word, kSizes};
inline constexpr Member kArrayData{"data", offsetof(ItemArray, data), Word, kSizes};
inline constexpr Member kArrayCode{"code", offsetof(ItemArray, code), Word, kImmutable, 1};
inline constexpr Member kCellValue{"value", offsetof(Cell, value), Object, kCells};
inline constexpr Member kDictValue{nullptr, 0, Object, kDictValues};
inline constexpr Member kDictIsWatched{"is_watched", offsetof(Dict, is_watched), Word, kOther, 1};

inline constexpr Member kFunctionCode{"code", offsetof(Function, code), Object, kOther};
inline constexpr Member kFunctionGlobals{"globals", offsetof(Function, globals), Object, kImmutable};
inline constexpr Member kFunctionBuiltins{"builtins", offsetof(Function, builtins), Object, kImmutable};
inline constexpr Member kFunctionDefaults{"defaults", offsetof(Function, defaults), Object, kOther};
inline constexpr Member kFunctionKeywordDefaults{"keyword_defaults", offsetof(Function, keyword_defaults), Object,
                                                 kOther};
inline constexpr Member kFunctionClosure{"closure", offsetof(Function, closure), Object, kImmutable};
inline constexpr Member kCodeEntry{"entry", offsetof(Code, entry), Word, kVolatile};
inline constexpr Member kMethodFunction{"function", offsetof(BoundMethod, function), Object, kImmutable};
inline constexpr Member kMethodSelf{"self", offsetof(BoundMethod, self), Object, kImmutable};
inline constexpr Member kMethodWeakList{"weak_references", offsetof(BoundMethod, weak_references), Word, kOther};
inline constexpr Member kNativeMethod{"method", offsetof(NativeFunction, method), Word, kImmutable};
inline constexpr Member kNativeSelf{"self", offsetof(NativeFunction, self), Object, kImmutable};

inline constexpr Member kIteratorIndex{"index", offsetof(ListIterator, index), Word, kIterators};
inline constexpr Member kIteratorSequence{"sequence", offsetof(ListIterator, sequence), Object, kIterators};
inline constexpr Member kRangeNext{"next", offsetof(RangeIterator, next), Word, kIterators};
inline constexpr Member kRangeStep{"step", offsetof(RangeIterator, step), Word, kOther};
inline constexpr Member kRangeRemaining{"remaining", offsetof(RangeIterator, remaining), Word, kIterators};
inline constexpr Member kRangeBound{"bound", offsetof(Range, start), Object, kImmutable};

// A generator's own members are reached from its frame.
inline constexpr int kGeneratorFrame = sizeof(Generator);
inline constexpr Member kGeneratorState{"state", offsetof(Generator, state), Word, kVolatile, 1};
inline constexpr Member kOuterHandled{"outer", offsetof(Generator, handled.outer), Word, kVolatile};
inline constexpr Member kFrameIp{"ip", offsetof(Frame, ip), Word, kVolatile};
inline constexpr Member kFrameFunction{"function", offsetof(Frame, function), Object, kImmutable};
inline constexpr Member kFrameLocals{"locals", offsetof(Frame, locals), Object, kImmutable};
inline constexpr Member kFrameRegister{"register", offsetof(Frame, registers), Object, kVolatile};
inline constexpr Member kGateEntry{"entry", sizeof(Instruction) + offsetof(InlineCache, pointer), Word, kVolatile};
inline constexpr Member kHandled{"handled", offsetof(Thread, handled), Word, kVolatile};
inline constexpr Member kOriginDepth{"origin_depth", offsetof(Thread, coroutine_origin_depth), Word, kOther, 4};
inline constexpr Member kRowObject{nullptr, 0, Object, kVolatile};
inline constexpr Member kRowWord{nullptr, 0, Word, kVolatile};

}  // namespace member

}  // namespace imugi::jit
