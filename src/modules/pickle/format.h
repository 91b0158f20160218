// The pickle format, and what its writer and reader share.
#pragma once

#include "bind/bind.h"

namespace imugi::pickle {

inline constexpr int kHighestProtocol = 5;
inline constexpr int kDefaultProtocol = 4;

// `pickletools` describes each of these.
// clang-format off
enum Opcode : uint8_t {
  // Protocols 0 and 1.
  kMark = '(', kStop = '.', kPop = '0', kPopMark = '1', kDup = '2', kNone = 'N',
  kFloat = 'F', kBinFloat = 'G', kInt = 'I', kBinInt = 'J', kBinInt1 = 'K', kBinInt2 = 'M', kLong = 'L',
  kString = 'S', kBinString = 'T', kShortBinString = 'U', kUnicode = 'V', kBinUnicode = 'X',
  kEmptyList = ']', kList = 'l', kAppend = 'a', kAppends = 'e', kEmptyTuple = ')', kTuple = 't',
  kEmptyDict = '}', kDict = 'd', kSetItem = 's', kSetItems = 'u',
  kGet = 'g', kBinGet = 'h', kLongBinGet = 'j', kPut = 'p', kBinPut = 'q', kLongBinPut = 'r',
  kPersId = 'P', kBinPersId = 'Q', kGlobal = 'c', kReduce = 'R', kBuild = 'b', kInst = 'i', kObj = 'o',
  // Protocol 2.
  kProto = 0x80, kNewObj, kExt1, kExt2, kExt4, kTuple1, kTuple2, kTuple3, kNewTrue, kNewFalse, kLong1, kLong4,
  // Protocol 3.
  kBinBytes = 'B', kShortBinBytes = 'C',
  // Protocol 4.
  kShortBinUnicode = 0x8c, kBinUnicode8, kBinBytes8, kEmptySet, kAddItems, kFrozenSet, kNewObjEx, kStackGlobal,
  kMemoize, kFrame,
  // Protocol 5.
  kByteArray8, kNextBuffer, kReadOnlyBuffer,
};
// clang-format on

// Filled in when the module is first imported.
struct Shared {
  Ref<Type> pickle_error, pickling_error, unpickling_error;
  Ref<Dict> dispatch_table, extension_registry, inverted_registry, extension_cache;  // From copyreg.
};

// The names of a dotted path. `owner`, which may be null, is for the complaint about a local name.
Result<Ref<List>> split_qualified_name(Thread& t, Str& name, Object* owner);
// Follows such a path; null if a name is missing. `parent` becomes the last object but one.
Maybe follow_path(Thread& t, Object& start, List& path, Ref<>& parent);
// Renames a global between Python 2 and 3, by two tables of _compat_pickle.
Result<void> translate_global(Thread& t, Literal names, Literal modules, Ref<>& module, Ref<>& name);

// pickle.PickleBuffer
struct PickleBuffer : Object {
  static const TypeSpec spec;
  Buffer buffer;  // Without an owner once released.
  WeakList weak_references;
  void traverse(Visitor& visit) { visit(buffer.owner); }
  void clear() { buffer.release(); }

  // A new loan of the same memory.
  Result<Buffer> borrow(Thread& t);
};
// In C or Fortran order.
bool is_one_block(const Buffer& buffer);

}  // namespace imugi::pickle
