// A CSV dialect: the immutable settings that a reader or a writer follows.
#pragma once

#include "bind/bind.h"

namespace imugi::csv {

enum Quoting { kQuoteMinimal, kQuoteAll, kQuoteNonNumeric, kQuoteNone };
inline constexpr char32_t kUnset = 0x110000;  // Equals no character.

struct Dialect : Object {
  static const TypeSpec spec;
  static constexpr bool kAcyclic = true;
  char32_t delimiter = ',', quote = '"', escape = kUnset;
  int quoting = kQuoteMinimal;
  bool double_quote = true, skip_initial_space = false, strict = false;
  Field<Str> line_terminator;
  void edges(auto& visit) { visit(line_terminator); }

  // From the arguments of reader() or writer(), the first of which is not the dialect's.
  static Result<Ref<Dialect>> from_call(Thread& t, const char* function, const Args& args);
};

struct State {
  Ref<Type> error;
  Ref<Dict> dialects;
  int64_t field_limit = 128 * 1024;
};

template <class... Values>
Failure fail(Thread& t, const char* format, const Values&... values) {
  return t.raise(*t.state<State>().error, format, values...);
}

Result<Ref<>> make_reader(Thread& t, const Args& args);
Result<Ref<>> make_writer(Thread& t, const Args& args);
extern const TypeSpec kReaderSpec, kWriterSpec;

}  // namespace imugi::csv
