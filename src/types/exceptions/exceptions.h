// The built-in exceptions: the layouts that have more than `args`, and what the interpreter needs of them.
#pragma once

#include "object/exception.h"
#include "object/thread.h"

namespace imugi {

// Each layout's own fields read as None while they are null.
template <size_t N>
struct ExceptionWith : Exception {
  Field<> fields[N];
  void edges(auto& visit) {
    for (Field<>& field : fields) visit(field);
    Exception::edges(visit);
  }
};

struct SystemExitException : ExceptionWith<1> {
  enum { kCode };
};
struct NameErrorException : ExceptionWith<1> {
  enum { kName };
};
struct AttributeErrorException : ExceptionWith<2> {
  enum { kName, kObject };
};
struct ImportErrorException : ExceptionWith<3> {
  enum { kMessage, kName, kPath };
};
struct OSErrorException : ExceptionWith<4> {
  enum { kNumber, kDescription, kFilename, kOtherFilename };
  Size characters_written = -1;
};
struct SyntaxErrorException : ExceptionWith<8> {
  enum { kMessage, kFilename, kLine, kOffset, kText, kEndLine, kEndOffset, kPrintFileAndLine };
};
// UnicodeEncodeError, UnicodeDecodeError and UnicodeTranslateError.
struct UnicodeErrorException : ExceptionWith<3> {
  enum { kEncoding, kObject, kReason };
  Size start = 0;
  Size end = 0;
};
struct ExceptionGroup : ExceptionWith<2> {
  enum { kMessage, kExceptions };
  Tuple& exceptions() const { return reinterpret_cast<Tuple&>(*fields[kExceptions]); }
};

const TypeSpec& exception_spec(exc id);
Type& exception_group_type(Thread& t);

inline bool is_exception_of(Thread& t, Object& object, exc id) { return object.type->is_subtype_of(t.type(id)); }

// Sets `name` and `obj` of the pending NameError or AttributeError, unless it has them, for "Did you mean".
void add_error_name(Thread& t, Str& name, Object* object);
Failure raise_import_error(Thread& t, exc id, Str& message, Object* name, Object* path);

// For `except*`. Either part is None when there is nothing in it.
struct ExceptionSplit {
  Ref<> match, rest;
};
Result<ExceptionSplit> match_exception_group(Thread& t, Object& exception, Object& types);
// What to raise after the last `except*` clause, or None.
Result<Ref<>> prepare_reraise_star(Thread& t, Object& original, List& raised);

}  // namespace imugi
