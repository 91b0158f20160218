// Exceptions and tracebacks. Exceptions with more fields, such as OSError, extend this layout in src/types.
#pragma once

#include "object/dict.h"
#include "object/tuple.h"

namespace imugi {

struct FrameObject;

struct Traceback : Object {
  static constexpr const TypeSpec* kCoreSpec = &kTracebackSpec;
  Field<Traceback> next;
  Field<FrameObject> frame;
  int last_instruction = 0;  // tb_lasti, in bytes.
  int known_line = -1;       // Use line().
  void edges(auto& visit) { visit(next, frame); }

  int line();  // -1 if the instruction has none.
};

struct Exception : Object {
  static constexpr Kind kKind = Kind::Exception;
  Field<Dict> dict;
  Field<Tuple> args;
  Field<Traceback> traceback;  // These three are null, never None, when unset.
  Field<Exception> context;
  Field<Exception> cause;
  bool suppress_context = false;
  void edges(auto& visit) { visit(dict, args, traceback, cause, context); }
};

struct StopIterationException : Exception {
  Field<> value;
  void edges(auto& visit) {
    visit(value);
    Exception::edges(visit);
  }
};

bool is_exception_class(Object& object);
// Whether an exception, or its class, matches a class or nested tuples of classes.
bool exception_matches(Object& exception, Object& expected);
// The instance that `raise` or throw() means by a class or instance and an optional value.
Result<Ref<Exception>> instantiate_exception(Thread& t, Object& type_or_instance, Object* value = nullptr);

}  // namespace imugi
