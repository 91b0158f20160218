// The functions of SQLite, which is loaded when _sqlite3 is first imported.
#pragma once

#include <sqlite3.h>

namespace imugi::sqlite {

inline constexpr const char* kLibraryName = "libsqlite3.so.0";

// clang-format off
#define IMUGI_SQLITE_FUNCTIONS(X) \
  X(aggregate_context) X(backup_finish) X(backup_init) X(backup_pagecount) X(backup_remaining) X(backup_step) \
  X(bind_blob64) X(bind_double) X(bind_int64) X(bind_null) X(bind_parameter_count) X(bind_parameter_name) \
  X(bind_text64) X(blob_bytes) X(blob_close) X(blob_open) X(blob_read) X(blob_write) X(busy_timeout) X(changes) \
  X(close_v2) X(column_blob) X(column_bytes) X(column_count) X(column_decltype) X(column_double) X(column_int64) \
  X(column_name) X(column_text) X(column_type) X(complete) X(create_collation_v2) X(create_function_v2) \
  X(create_window_function) X(data_count) X(deserialize) X(enable_load_extension) X(enable_shared_cache) X(errcode) \
  X(errmsg) X(errstr) X(exec) X(expanded_sql) X(extended_errcode) X(finalize) X(free) X(get_autocommit) X(interrupt) \
  X(last_insert_rowid) X(libversion) X(limit) X(load_extension) X(malloc64) X(open_v2) X(prepare_v2) \
  X(progress_handler) X(reset) X(result_blob64) X(result_double) X(result_error) X(result_error_nomem) \
  X(result_error_toobig) X(result_int64) X(result_null) X(result_text64) X(serialize) X(set_authorizer) X(sleep) \
  X(sql) X(step) X(stmt_busy) X(stmt_readonly) X(threadsafe) X(total_changes) X(trace_v2) X(value_blob) \
  X(value_bytes) X(value_double) X(value_int64) X(value_text) X(value_type)
// clang-format on

struct Library {
#define IMUGI_POINTER(name) decltype(&::sqlite3_##name) name = nullptr;
  IMUGI_SQLITE_FUNCTIONS(IMUGI_POINTER)
#undef IMUGI_POINTER
};

}  // namespace imugi::sqlite
