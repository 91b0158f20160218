// What the files of _sqlite3 offer each other.
#pragma once

#include "modules/sqlite/database.h"

namespace imugi::sqlite {

inline constexpr int kParseDeclaredTypes = 1, kParseColumnNames = 2;

struct Cursor : Object {
  static const TypeSpec spec;
  Field<Connection> connection;
  Field<Resource> statement;  // Set while a row is waiting.
  Field<> description, last_row_id, row_factory;
  Field<Tuple> converters;  // One for each column, or None.
  int64_t row_count = -1;
  int array_size = 1;
  bool closed = false;
  bool busy = false;
  WeakList weak_references;
  void edges(auto& visit) { visit(statement, connection, description, last_row_id, row_factory, converters); }
};

extern const TypeSpec kRowSpec, kBlobSpec, kPrepareProtocolSpec;

// --- statement.cpp ---
// These two need the database locked.
Result<Ref<Resource>> prepare(Thread& t, Database& database, Str& sql);
Result<void> bind_values(Thread& t, Resource& statement, Tuple& values);
// The adapted value of each placeholder. `names` has a str or None for each.
Result<Ref<Tuple>> collect_values(Thread& t, Tuple& names, Object& parameters);
Result<Ref<Tuple>> placeholder_names(Thread& t, Resource& statement);
Result<Ref<>> adapt(Thread& t, Object& value, Object* protocol, Object* fallback);
Result<int64_t> to_sql_integer(Thread& t, Int& value);
bool equal_ignoring_case(std::string_view left, std::string_view right);

// --- callbacks.cpp ---
Result<void> create_function(Thread& t, Connection& self, CString name, int arity, Object& function,
                             bool deterministic);
Result<void> create_aggregate(Thread& t, Connection& self, CString name, int arity, Object& factory);
Result<void> create_window_function(Thread& t, Connection& self, CString name, int arity, Object& factory);
Result<void> create_collation(Thread& t, Connection& self, CString name, Object& comparison);
Result<void> set_authorizer(Thread& t, Connection& self, Object& authorizer);
Result<void> set_progress_handler(Thread& t, Connection& self, Object& handler, int interval);
Result<void> set_trace_callback(Thread& t, Connection& self, Object& tracer);

// --- blob.cpp ---
Result<Ref<>> open_blob(Thread& t, Connection& self, CString table, CString column, int64_t row, bool readonly,
                        CString name);

// --- codes.cpp ---
Result<void> add_faults(Thread& t, Module& module);
Result<void> add_codes(Thread& t, Module& module);

}  // namespace imugi::sqlite
