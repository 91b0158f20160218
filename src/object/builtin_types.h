// The types that every interpreter makes at once. Any other type is made when t.type(spec) first asks for it.
#pragma once

#include "object/object.h"

// X(member of t.types, spec). The specs are defined in src/types.
#define IMUGI_CORE_TYPES(X)                              \
  X(object, kObjectSpec)                                 \
  X(type, kTypeSpec)                                     \
  X(none, kNoneSpec)                                     \
  X(not_implemented, kNotImplementedSpec)                \
  X(ellipsis, kEllipsisSpec)                             \
  X(integer, kIntSpec)                                   \
  X(boolean, kBoolSpec)                                  \
  X(floating, kFloatSpec)                                \
  X(complex, kComplexSpec)                               \
  X(str, kStrSpec)                                       \
  X(bytes, kBytesSpec)                                   \
  X(tuple, kTupleSpec)                                   \
  X(list, kListSpec)                                     \
  X(dict, kDictSpec)                                     \
  X(set, kSetSpec)                                       \
  X(frozenset, kFrozenSetSpec)                           \
  X(slice, kSliceSpec)                                   \
  X(range, kRangeSpec)                                   \
  X(list_iterator, kListIteratorSpec)                    \
  X(tuple_iterator, kTupleIteratorSpec)                  \
  X(range_iterator, kRangeIteratorSpec)                  \
  X(sequence_iterator, kSequenceIteratorSpec)            \
  X(code, kCodeSpec)                                     \
  X(cell, kCellSpec)                                     \
  X(function, kFunctionSpec)                             \
  X(bound_method, kBoundMethodSpec)                      \
  X(native_function, kNativeFunctionSpec)                \
  X(method_descriptor, kMethodDescriptorSpec)            \
  X(class_method_descriptor, kClassMethodDescriptorSpec) \
  X(accessor_descriptor, kAccessorDescriptorSpec)        \
  X(member_descriptor, kMemberDescriptorSpec)            \
  X(slot_wrapper, kSlotWrapperSpec)                      \
  X(property, kPropertySpec)                             \
  X(class_method, kClassMethodSpec)                      \
  X(static_method, kStaticMethodSpec)                    \
  X(super, kSuperSpec)                                   \
  X(module, kModuleSpec)                                 \
  X(frame, kFrameSpec)                                   \
  X(traceback, kTracebackSpec)                           \
  X(generator, kGeneratorSpec)                           \
  X(coroutine, kCoroutineSpec)                           \
  X(async_generator, kAsyncGeneratorSpec)

// X(name, base), each after its base. ExceptionGroup, which has two bases, is an ordinary class.
#define IMUGI_EXCEPTIONS(X)                  \
  X(BaseException, BaseException)            \
  X(BaseExceptionGroup, BaseException)       \
  X(Exception, BaseException)                \
  X(ArithmeticError, Exception)              \
  X(FloatingPointError, ArithmeticError)     \
  X(OverflowError, ArithmeticError)          \
  X(ZeroDivisionError, ArithmeticError)      \
  X(AssertionError, Exception)               \
  X(AttributeError, Exception)               \
  X(BufferError, Exception)                  \
  X(EOFError, Exception)                     \
  X(ImportError, Exception)                  \
  X(ModuleNotFoundError, ImportError)        \
  X(LookupError, Exception)                  \
  X(IndexError, LookupError)                 \
  X(KeyError, LookupError)                   \
  X(MemoryError, Exception)                  \
  X(NameError, Exception)                    \
  X(UnboundLocalError, NameError)            \
  X(OSError, Exception)                      \
  X(BlockingIOError, OSError)                \
  X(ChildProcessError, OSError)              \
  X(ConnectionError, OSError)                \
  X(BrokenPipeError, ConnectionError)        \
  X(ConnectionAbortedError, ConnectionError) \
  X(ConnectionRefusedError, ConnectionError) \
  X(ConnectionResetError, ConnectionError)   \
  X(FileExistsError, OSError)                \
  X(FileNotFoundError, OSError)              \
  X(InterruptedError, OSError)               \
  X(IsADirectoryError, OSError)              \
  X(NotADirectoryError, OSError)             \
  X(PermissionError, OSError)                \
  X(ProcessLookupError, OSError)             \
  X(TimeoutError, OSError)                   \
  X(ReferenceError, Exception)               \
  X(RuntimeError, Exception)                 \
  X(NotImplementedError, RuntimeError)       \
  X(RecursionError, RuntimeError)            \
  X(StopAsyncIteration, Exception)           \
  X(StopIteration, Exception)                \
  X(SyntaxError, Exception)                  \
  X(IndentationError, SyntaxError)           \
  X(TabError, IndentationError)              \
  X(SystemError, Exception)                  \
  X(TypeError, Exception)                    \
  X(ValueError, Exception)                   \
  X(UnicodeError, ValueError)                \
  X(UnicodeDecodeError, UnicodeError)        \
  X(UnicodeEncodeError, UnicodeError)        \
  X(UnicodeTranslateError, UnicodeError)     \
  X(Warning, Exception)                      \
  X(BytesWarning, Warning)                   \
  X(DeprecationWarning, Warning)             \
  X(EncodingWarning, Warning)                \
  X(FutureWarning, Warning)                  \
  X(ImportWarning, Warning)                  \
  X(PendingDeprecationWarning, Warning)      \
  X(ResourceWarning, Warning)                \
  X(RuntimeWarning, Warning)                 \
  X(SyntaxWarning, Warning)                  \
  X(UnicodeWarning, Warning)                 \
  X(UserWarning, Warning)                    \
  X(GeneratorExit, BaseException)            \
  X(KeyboardInterrupt, BaseException)        \
  X(SystemExit, BaseException)

namespace imugi {

#define IMUGI_DECLARE(member, spec) Type* member;
struct CoreTypes {
  IMUGI_CORE_TYPES(IMUGI_DECLARE)
};
#undef IMUGI_DECLARE

// For naming a core type as the base of another spec.
#define IMUGI_DECLARE(member, spec) extern const TypeSpec spec;
IMUGI_CORE_TYPES(IMUGI_DECLARE)
#undef IMUGI_DECLARE

#define IMUGI_DECLARE(name, base) name,
enum class exc : uint8_t { IMUGI_EXCEPTIONS(IMUGI_DECLARE) kCount };
#undef IMUGI_DECLARE

}  // namespace imugi
