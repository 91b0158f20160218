// An open database, and the rules that keep it safe while Python code runs in the middle of a call.
//
// SQLite is called only under a Lock. One thread holds it at a time, so callbacks know which thread they are on, and
// nobody waits for SQLite's own mutex while holding the GIL. Closing takes effect when the outermost Lock ends,
// so handles that were valid after Lock::check() stay valid for that scope.
#pragma once

#include <mutex>

#include "bind/bind.h"
#include "modules/sqlite/library.h"

namespace imugi::sqlite {

enum class Fault : uint8_t {
  Warning,
  Error,
  Interface,
  Database,
  Internal,
  Operational,
  Programming,
  Integrity,
  Data,
  NotSupported
};
inline constexpr int kFaultCount = 10;

struct State {
  Library library;
  Ref<Type> faults[kFaultCount];
  Ref<Dict> adapters, converters;
  bool adapts_basic_types = false;
  bool reports_callback_errors = false;
};

inline Type& fault(Thread& t, Fault kind) { return *t.state<State>().faults[static_cast<int>(kind)]; }
// Raises the exception for an extended result code.
Failure raise_code(Thread& t, int code, const char* message);

struct Database;

// A prepared statement or an open blob. Closing the database disposes of it.
struct Resource : Object {
  static const TypeSpec spec;
  Field<Database> database;
  sqlite3_stmt* statement = nullptr;  // Also null for SQL that is only comments.
  sqlite3_blob* blob = nullptr;
  Field<Str> cache_key;
  bool changes_rows = false;
  Resource* next = nullptr;
  Resource** link = nullptr;  // What points to this in the database's list.

  static Result<Ref<Resource>> make(Thread& t, Database& database);
  void dispose();
  void unlink();
  void traverse(Visitor& visit) { visit(database, cache_key); }
  void clear();
};

// A function, aggregate or collation that SQLite knows.
struct Callback {
  Database* database;
  Ref<> callable;
  Callback* next;
  bool retired = false;  // SQLite is done with it.
};

struct Database : Object {
  static const TypeSpec spec;
  Library library;  // A copy, since a database can outlive the module's state.
  sqlite3* handle = nullptr;
  bool closed = false;
  bool gil_released = false;
  bool has_retired_callbacks = false;
  int depth = 0;
  Thread* holder = nullptr;
  std::mutex mutex;
  Resource* resources = nullptr;
  Callback* callbacks = nullptr;
  Field<> authorizer, progress_handler, tracer;

  // Makes a call that may take long without the GIL.
  template <class Call>
  auto blocking(Call call) {
    Unlocked unlocked(*holder);
    gil_released = true;
    auto result = call();
    gil_released = false;
    return result;
  }
  Failure raise_last_error(Thread& t) const {
    return raise_code(t, library.extended_errcode(handle), library.errmsg(handle));
  }
  Result<void> check(Thread& t, int code) const {
    if (code != SQLITE_OK) return raise_last_error(t);
    return {};
  }
  Result<void> run(Thread& t, const char* sql);
  bool in_transaction() const { return library.get_autocommit(handle) == 0; }

  void obey_limits(Thread& t);  // Takes the place of the progress handler.
  void shut();
  void free_retired_callbacks();
  void traverse(Visitor& visit);
  void clear();
};

class Lock {
 public:
  Lock(Thread& t, Database& database);
  Lock(const Lock&) = delete;
  ~Lock();
  // The database, unless it has been closed.
  Result<Database*> check() const;

 private:
  Ref<Database> database_;
};

struct Connection : Object {
  static const TypeSpec spec;
  Field<Database> database;
  Field<Dict> idle_statements;  // By SQL, least recently used first. A cursor takes one out while it uses it.
  Field<> row_factory, text_factory;
  const char* isolation_level = nullptr;  // Null: no implicit transactions.
  int detect_types = 0;
  int cache_size = 0;
  std::optional<uint64_t> only_thread;
  void edges(auto& visit) { visit(idle_statements, database, row_factory, text_factory); }

  Result<void> check_thread(Thread& t) const;
  Result<Database*> open_database(Thread& t) const;  // From any thread.
  Result<Database*> usable(Thread& t) const;
};

// Declares `name`, the open database of a connection, locked for the rest of the scope.
#define IMUGI_LOCK_DATABASE(name, connection)        \
  Lock name##_lock(t, *TRY((connection).usable(t))); \
  Database& name = *TRY(name##_lock.check())

}  // namespace imugi::sqlite
