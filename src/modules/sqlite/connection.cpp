// sqlite3.Connection: opening, transactions, and copying whole databases.
#include <climits>

#include "modules/sqlite/sqlite.h"
#include "modules/system.h"
#include "object/exception.h"

namespace imugi::sqlite {
namespace {

Result<const char*> parse_isolation_level(Thread& t, Object& level) {
  if (t.is_none(level)) return nullptr;
  if (!is<Str>(level)) return t.raise(exc::TypeError, "isolation_level must be str or None");
  std::string_view text = TRY(level.as<Str>().utf8(t));
  if (text.find('\0') != text.npos) return t.raise(exc::ValueError, "embedded null character");
  for (const char* known : {"", "DEFERRED", "IMMEDIATE", "EXCLUSIVE"}) {
    if (equal_ignoring_case(text, known)) return known;
  }
  return t.raise(exc::ValueError, "isolation_level string must be '', 'DEFERRED', 'IMMEDIATE', or 'EXCLUSIVE'");
}

int to_milliseconds(double seconds) {
  return seconds > 0 ? static_cast<int>(std::min<double>(seconds * 1000, INT_MAX)) : 0;
}

void close_database(Thread& t, Database& database) {
  Lock lock(t, database);
  database.closed = true;
}

Result<void> initialize_connection(Thread& t, Connection& self, Object& name, double timeout, int detect_types,
                                   Object& isolation_level, int check_same_thread, Object*, int cache_size,
                                   bool is_uri) {
  const char* level = TRY(parse_isolation_level(t, isolation_level));
  TRY(audit(t, "sqlite3.connect", name));
  Path path = TRY(Path::from(t, name));
  self.database = nullptr;
  auto database = TRY(allocate<Database>(t));
  const Library& library = database->library = t.state<State>().library;
  {
    Lock lock(t, *database);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | (is_uri ? SQLITE_OPEN_URI : 0);
    TRY(database->check(
        t, database->blocking([&] { return library.open_v2(path.text(), &database->handle, flags, nullptr); })));
    library.busy_timeout(database->handle, to_milliseconds(timeout));
    database->obey_limits(t);
  }
  self.row_factory = nullptr;
  self.text_factory = retain(*t.types.str);
  self.isolation_level = level;
  self.detect_types = detect_types;
  self.cache_size = cache_size;
  self.only_thread = check_same_thread != 0 ? std::optional(t.id) : std::nullopt;
  self.idle_statements = TRY(Dict::make(t));
  self.database = std::move(database);
  return audit(t, "sqlite3.connect/handle", self);
}

Result<void> close_connection(Thread& t, Connection& self) {
  TRY(self.check_thread(t));
  if (!self.database) return t.raise(fault(t, Fault::Programming), "Base Connection.__init__ not called.");
  close_database(t, *self.database);
  return {};
}

Result<Ref<>> make_cursor(Thread& t, Connection& self, Object* factory) {
  TRY(self.usable(t));
  Ref<> cursor = TRY(call(t, factory != nullptr ? *factory : t.type(Cursor::spec), self));
  if (!is<Cursor>(*cursor)) return t.raise(exc::TypeError, "factory must return a cursor, not {}", *cursor->type);
  if (self.row_factory && !t.is_none(*self.row_factory)) cursor->as<Cursor>().row_factory = retain(self.row_factory);
  return cursor;
}

Result<Ref<>> execute_on_new_cursor(Thread& t, Connection& self, Str& sql, Object& parameters) {
  return call_method(t, *TRY(make_cursor(t, self, nullptr)), "execute", sql, parameters);
}

Result<Ref<>> execute_many_on_new_cursor(Thread& t, Connection& self, Str& sql, Object& rows) {
  return call_method(t, *TRY(make_cursor(t, self, nullptr)), "executemany", sql, rows);
}

Result<Ref<>> execute_script_on_new_cursor(Thread& t, Connection& self, Object& script) {
  return call_method(t, *TRY(make_cursor(t, self, nullptr)), "executescript", script);
}

Result<Ref<Resource>> prepare_only(Thread& t, Connection& self, Rest arguments) {
  IMUGI_LOCK_DATABASE(database, self);
  TRY(check_argument_count(t, "Connection", arguments.count(), 1, 1));
  if (!is<Str>(*arguments[0])) return t.raise(exc::TypeError, "argument 1 must be str, not {}", *arguments[0]->type);
  return prepare(t, database, arguments[0]->as<Str>());
}

Result<void> end_transaction(Thread& t, Connection& self, const char* sql) {
  IMUGI_LOCK_DATABASE(database, self);
  if (!database.in_transaction()) return {};
  return database.run(t, sql);
}

Result<void> commit(Thread& t, Connection& self) { return end_transaction(t, self, "COMMIT"); }
Result<void> roll_back(Thread& t, Connection& self) { return end_transaction(t, self, "ROLLBACK"); }

Result<Ref<>> enter_transaction(Thread& t, Connection& self) {
  TRY(self.open_database(t));
  return retain(self);
}

// A commit that fails is rolled back, so that the database does not stay locked.
Result<bool> exit_transaction(Thread& t, Connection& self, Object& type, Object& value, Object& traceback) {
  if (!t.is_none(type) || !t.is_none(value) || !t.is_none(traceback)) {
    TRY(roll_back(t, self));
  } else if (commit(t, self).failed()) {
    auto error = t.take_error();
    (void)roll_back(t, self);
    return t.chain_context(std::move(error));
  }
  return false;
}

Result<void> interrupt_query(Thread& t, Connection& self) {
  Database& database = *TRY(self.open_database(t));
  database.library.interrupt(database.handle);
  return {};
}

Result<Ref<>> iterate_dump(Thread& t, Connection& self) {
  TRY(self.open_database(t));
  return call(t, *TRY(import_attribute(t, "sqlite3.dump", "_iterdump")), self);
}

Result<int> set_limit(Thread& t, Connection& self, int category, int limit) {
  IMUGI_LOCK_DATABASE(database, self);
  int previous = database.library.limit(database.handle, category, limit);
  if (previous < 0) return t.raise(fault(t, Fault::Programming), "'category' is out of bounds");
  return previous;
}

Result<int> get_limit(Thread& t, Connection& self, int category) { return set_limit(t, self, category, -1); }

Result<void> copy_pages(Thread& t, Database& target, sqlite3_backup* backup, int pages, Object& progress,
                        double pause) {
  const Library& library = target.library;
  for (;;) {
    int code = target.blocking([&] { return library.backup_step(backup, pages == 0 ? -1 : pages); });
    if (!t.is_none(progress))
      TRY(call(t, progress, code, library.backup_remaining(backup), library.backup_pagecount(backup)));
    if (code == SQLITE_BUSY || code == SQLITE_LOCKED) {
      target.blocking([&] { return library.sleep(to_milliseconds(pause)); });
    } else if (code != SQLITE_OK) {
      return {};
    }
    TRY(t.check_signals());
  }
}

Result<void> back_up(Thread& t, Connection& self, Connection& other, int pages, Object& progress, CString name,
                     double pause) {
  IMUGI_LOCK_DATABASE(source, self);
  Lock target_lock(t, *TRY(other.open_database(t)));
  Database& target = *TRY(target_lock.check());
  if (&self == &other) return t.raise(exc::ValueError, "target cannot be the same connection instance");
  if (!t.is_none(progress) && !is_callable(progress))
    return t.raise(exc::TypeError, "progress argument must be a callable");
  sqlite3_backup* backup = source.library.backup_init(target.handle, "main", source.handle, name.text);
  if (backup == nullptr) return target.raise_last_error(t);
  auto copied = copy_pages(t, target, backup, pages, progress, pause);
  int code = source.library.backup_finish(backup);
  TRY(copied);
  return target.check(t, code);
}

Result<Ref<Bytes>> serialize_database(Thread& t, Connection& self, CString name) {
  IMUGI_LOCK_DATABASE(database, self);
  sqlite3_int64 size = 0;
  unsigned char* data =
      database.blocking([&] { return database.library.serialize(database.handle, name.text, &size, 0); });
  if (data == nullptr) return t.raise(fault(t, Fault::Operational), "unable to serialize '{}'", name.text);
  auto bytes = Bytes::make(t, {reinterpret_cast<const char*>(data), static_cast<size_t>(size)});
  database.library.free(data);
  return bytes;
}

Result<void> deserialize_database(Thread& t, Connection& self, const Buffer& data, CString name) {
  IMUGI_LOCK_DATABASE(database, self);
  const Library& library = database.library;
  // SQLite would free the old pages even while something is reading them.
  bool in_use = database.depth > 1;
  for (Resource* resource = database.resources; resource != nullptr; resource = resource->next)
    in_use |= resource->blob != nullptr || library.stmt_busy(resource->statement) != 0;
  if (in_use) return raise_code(t, SQLITE_BUSY, library.errstr(SQLITE_BUSY));
  auto* copy = static_cast<unsigned char*>(library.malloc64(data.size));
  if (copy == nullptr) return t.raise_no_memory();
  std::memcpy(copy, data.data, data.size);
  constexpr int kFlags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE;
  return database.check(t, library.deserialize(database.handle, name.text, copy, data.size, data.size, kFlags));
}

Result<void> enable_extensions(Thread& t, Connection& self, bool enable) {
  TRY(audit(t, "sqlite3.enable_load_extension", self, enable));
  IMUGI_LOCK_DATABASE(database, self);
  return database.check(t, database.library.enable_load_extension(database.handle, enable ? 1 : 0));
}

Result<void> load_extension(Thread& t, Connection& self, CString name) {
  TRY(audit(t, "sqlite3.load_extension", self, name.text));
  IMUGI_LOCK_DATABASE(database, self);
  char* message = nullptr;
  if (database.library.load_extension(database.handle, name.text, nullptr, &message) == SQLITE_OK) return {};
  Failure failure = t.raise(fault(t, Fault::Operational), "{}", message != nullptr ? message : "");
  database.library.free(message);
  return failure;
}

Result<Ref<>> get_isolation_level(Thread& t, Connection& self) {
  TRY(self.open_database(t));
  if (self.isolation_level == nullptr) return t.none();
  return Str::make(t, self.isolation_level);
}

Result<void> set_isolation_level(Thread& t, Connection& self, Object* level) {
  if (level == nullptr) return t.raise(exc::AttributeError, "cannot delete attribute");
  self.isolation_level = TRY(parse_isolation_level(t, *level));
  if (self.isolation_level == nullptr) return commit(t, self);
  return {};
}

Result<bool> is_in_transaction(Thread& t, Connection& self) { return TRY(self.open_database(t))->in_transaction(); }

Result<int> total_changes(Thread& t, Connection& self) {
  Database& database = *TRY(self.open_database(t));
  return database.library.total_changes(database.handle);
}

template <Fault kKind>
constexpr Accessor fault_accessor(const char* name) {
  return {name, [](Thread& t, Object&) -> Result<Ref<>> { return retain(fault(t, kKind)); }, nullptr, true};
}

constexpr Method kConnectionMethods[] = {
    method<close_connection>("close($self, /)"),
    method<make_cursor>("cursor($self, /, factory=?)"),
    method<execute_on_new_cursor>("execute($self, sql, parameters=(), /)"),
    method<execute_many_on_new_cursor>("executemany($self, sql, parameters, /)"),
    method<execute_script_on_new_cursor>("executescript($self, sql_script, /)"),
    method<commit>("commit($self, /)"),
    method<roll_back>("rollback($self, /)"),
    method<enter_transaction>("__enter__($self, /)"),
    method<exit_transaction>("__exit__($self, type, value, traceback, /)"),
    method<interrupt_query>("interrupt($self, /)"),
    method<iterate_dump>("iterdump($self, /)"),
    method<set_limit>("setlimit($self, category, limit, /)"),
    method<get_limit>("getlimit($self, category, /)"),
    method<back_up>("backup($self, /, target, *, pages=-1, progress=None, name='main', sleep=0.25)"),
    method<serialize_database>("serialize($self, /, *, name='main')"),
    method<deserialize_database>("deserialize($self, data, /, *, name='main')"),
    method<enable_extensions>("enable_load_extension($self, enable, /)"),
    method<load_extension>("load_extension($self, name, /)"),
    method<open_blob>("blobopen($self, table, column, row, /, *, readonly=False, name='main')"),
    method<create_function>("create_function($self, /, name, narg, func, *, deterministic=False)"),
    method<create_aggregate>("create_aggregate($self, /, name, n_arg, aggregate_class)"),
    method<create_window_function>("create_window_function($self, name, num_params, aggregate_class, /)"),
    method<create_collation>("create_collation($self, name, callback, /)"),
    method<set_authorizer>("set_authorizer($self, /, authorizer_callback)"),
    method<set_progress_handler>("set_progress_handler($self, /, progress_handler, n)"),
    method<set_trace_callback>("set_trace_callback($self, /, trace_callback)"),
};

constexpr Accessor kConnectionAccessors[] = {
    property<get_isolation_level, set_isolation_level>("isolation_level"),
    getter<is_in_transaction>("in_transaction"),
    getter<total_changes>("total_changes"),
    writable_member<&Connection::row_factory>("row_factory"),
    writable_member<&Connection::text_factory>("text_factory"),
    fault_accessor<Fault::Warning>("Warning"),
    fault_accessor<Fault::Error>("Error"),
    fault_accessor<Fault::Interface>("InterfaceError"),
    fault_accessor<Fault::Database>("DatabaseError"),
    fault_accessor<Fault::Internal>("InternalError"),
    fault_accessor<Fault::Operational>("OperationalError"),
    fault_accessor<Fault::Programming>("ProgrammingError"),
    fault_accessor<Fault::Integrity>("IntegrityError"),
    fault_accessor<Fault::Data>("DataError"),
    fault_accessor<Fault::NotSupported>("NotSupportedError"),
};

}  // namespace

constinit const TypeSpec Connection::spec = {
    .name = "sqlite3.Connection",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Connection>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Connection>;
          s.init = initializer<initialize_connection,
                               "Connection(database, timeout=5.0, detect_types=0, isolation_level='', "
                               "check_same_thread=True, factory=?, cached_statements=128, uri=False)">;
          s.call = caller<prepare_only, "Connection(*arguments)">;
        },
    .methods = kConnectionMethods,
    .accessors = kConnectionAccessors,
};

}  // namespace imugi::sqlite
