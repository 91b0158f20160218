// Cursors. One that has a statement is always a step ahead: the row to fetch next is already waiting.
#include "modules/sqlite/sqlite.h"
#include "object/vector.h"
#include "types/codecs/codecs.h"

namespace imugi::sqlite {
namespace {

// Keeps other code from using the cursor in the middle of an operation.
struct BusyCursor {
  explicit BusyCursor(Cursor& used) : cursor(used) { cursor.busy = true; }
  ~BusyCursor() { cursor.busy = false; }
  Cursor& cursor;
};

Result<void> check_idle(Thread& t, Cursor& self) {
  if (self.busy) return t.raise(fault(t, Fault::Programming), "Recursive use of cursors not allowed.");
  return {};
}

Result<Database*> check_cursor(Thread& t, Cursor& self) {
  if (!self.connection) return t.raise(fault(t, Fault::Programming), "Base Cursor.__init__ not called.");
  if (self.closed) return t.raise(fault(t, Fault::Programming), "Cannot operate on a closed cursor.");
  TRY(check_idle(t, self));
  return self.connection->usable(t);
}

Result<void> initialize_cursor(Thread& t, Cursor& self, Connection& connection) {
  TRY(check_idle(t, self));
  BusyCursor busy(self);
  self.statement = nullptr;
  self.connection = retain(connection);
  self.description = nullptr;
  self.last_row_id = nullptr;
  self.row_factory = nullptr;
  self.row_count = -1;
  self.array_size = 1;
  return connection.check_thread(t);
}

// Rewinds a statement and keeps it for the next use of the same SQL.
Result<void> put_back(Thread& t, Connection& connection, Ref<Resource> used) {
  if (!used) return {};
  Lock lock(t, *used->database);
  Database& database = *used->database;
  database.library.reset(used->statement);
  if (!used->cache_key || database.closed || &database != connection.database.get()) return {};
  Ref<Dict> idle = retain(connection.idle_statements);
  TRY(idle->set(t, *used->cache_key, retain(used)));
  Size position = 0;
  if (idle->size > connection.cache_size && idle->next(position) != nullptr) idle->take(position - 1);
  return {};
}

Result<Ref<Resource>> take_statement(Thread& t, Connection& connection, Database& database, Str& sql) {
  if (is_exact<Str>(sql) && &database == connection.database.get()) {
    Ref<> idle = TRY(retain(connection.idle_statements)->pop(t, sql));  // The gc module can give this dict out.
    if (idle && is<Resource>(*idle) && idle->as<Resource>().database.get() == &database) return idle.cast<Resource>();
  }
  return prepare(t, database, sql);
}

// True if a row is waiting.
Result<bool> advance(Thread& t, Cursor& self, Resource& running) {
  if (running.statement == nullptr) return false;
  Database& database = *running.database;
  int code = database.blocking([&] { return database.library.step(running.statement); });
  if (code == SQLITE_ROW) return true;
  if (code != SQLITE_DONE) {
    self.row_count = -1;
    return database.raise_last_error(t);
  }
  if (running.changes_rows) self.row_count += database.library.changes(database.handle);
  return false;
}

Maybe find_converter(Thread& t, std::string_view name) {
  Ref<> key = TRY(call_method(t, *TRY(Str::make(t, name)), "upper"));
  return retain(TRY(t.state<State>().converters->get(t, *key)));
}

// By the type in a name such as "total [money]", or else by the first word of the declared type.
Maybe column_converter(Thread& t, int detect_types, std::string_view name, const char* declared) {
  size_t close = name.find(']', name.find('['));
  if ((detect_types & kParseColumnNames) != 0 && close != name.npos) {
    size_t start = name.rfind('[', close) + 1;
    if (Ref<> converter = TRY(find_converter(t, name.substr(start, close - start)))) return converter;
  }
  if ((detect_types & kParseDeclaredTypes) == 0 || declared == nullptr) return nullptr;
  return find_converter(t, {declared, std::strcspn(declared, " (")});
}

Result<void> describe_columns(Thread& t, Cursor& self, Resource& running) {
  const Library& library = running.database->library;
  int count = library.column_count(running.statement);
  if (count == 0) return {};
  int detect_types = self.connection->detect_types;
  auto description = TRY(Tuple::make(t, count));
  auto converters = TRY(Tuple::make(t, count));
  for (int i = 0; i < count; ++i) {
    const char* label = library.column_name(running.statement, i);
    if (label == nullptr) return t.raise_no_memory();
    std::string_view name = label;
    converters->init(
        i,
        t.or_none(TRY(column_converter(t, detect_types, name, library.column_decltype(running.statement, i))).get()));
    if (size_t bracket = name.find('['); (detect_types & kParseColumnNames) != 0 && bracket != name.npos)
      name = name.substr(0, bracket > 0 && name[bracket - 1] == ' ' ? bracket - 1 : bracket);
    description->init(i, TRY(tuple_of(t, TRY(decode(t, name)), nullptr, nullptr, nullptr, nullptr, nullptr, nullptr)));
  }
  self.description = std::move(description);
  self.converters = std::move(converters);
  return {};
}

// Forgets the last query, and gives the statement for the next one with the names of its placeholders.
Result<Ref<Resource>> start_query(Thread& t, Cursor& self, Str& sql, bool many, Ref<Tuple>& names) {
  Connection& connection = *self.connection;
  self.description = nullptr;
  self.row_count = -1;
  TRY(put_back(t, connection, self.statement.take()));
  IMUGI_LOCK_DATABASE(database, connection);
  auto query = TRY(take_statement(t, connection, database, sql));
  if (many && database.library.stmt_readonly(query->statement) != 0)
    return t.raise(fault(t, Fault::Programming), "executemany() can only execute DML statements.");
  if (query->changes_rows && connection.isolation_level != nullptr && !database.in_transaction())
    TRY(database.run(t, TRY(Str::format(t, "BEGIN {}", connection.isolation_level))->ascii().data()));
  names = TRY(placeholder_names(t, *query));
  return query;
}

// The parameters are collected without the lock, since producing them may wait for another thread.
Result<bool> run_once(Thread& t, Cursor& self, Resource& query, Tuple& names, Object& parameters, bool many) {
  auto values = TRY(collect_values(t, names, parameters));
  Lock lock(t, *query.database);
  Database& database = *TRY(lock.check());
  TRY(bind_values(t, query, *values));
  bool has_row = TRY(advance(t, self, query));
  if (!self.description) TRY(describe_columns(t, self, query));
  if (many) {
    while (has_row) has_row = TRY(advance(t, self, query));
    database.library.reset(query.statement);
  } else {
    self.last_row_id = TRY(Int::make(t, database.library.last_insert_rowid(database.handle)));
  }
  return has_row;
}

Result<void> run_query(Thread& t, Cursor& self, Str& sql, Object& parameters, bool many) {
  Ref<Tuple> names;
  auto query = TRY(start_query(t, self, sql, many, names));
  if (query->changes_rows) self.row_count = 0;
  if (many) {
    while (Ref<> row = TRY(next_item(t, parameters))) TRY(run_once(t, self, *query, *names, *row, true));
  } else if (TRY(run_once(t, self, *query, *names, parameters, false))) {
    self.statement = std::move(query);
    return {};
  }
  return put_back(t, *self.connection, std::move(query));
}

Result<Ref<>> execute_query(Thread& t, Cursor& self, Str& sql, Object& parameters, bool many) {
  TRY(check_cursor(t, self));
  BusyCursor busy(self);
  Ref<> source = many ? TRY(get_iterator(t, parameters)) : retain(parameters);
  if (!run_query(t, self, sql, *source, many).failed()) return retain(self);
  self.row_count = -1;
  return Failure{};
}

Result<Ref<>> execute_one(Thread& t, Cursor& self, Str& sql, Object& parameters) {
  return execute_query(t, self, sql, parameters, false);
}
Result<Ref<>> execute_many(Thread& t, Cursor& self, Str& sql, Object& rows) {
  return execute_query(t, self, sql, rows, true);
}

Result<Ref<>> execute_script(Thread& t, Cursor& self, CString script) {
  Lock lock(t, *TRY(check_cursor(t, self)));
  Database& database = *TRY(lock.check());
  if (std::cmp_greater(std::strlen(script.text), database.library.limit(database.handle, SQLITE_LIMIT_SQL_LENGTH, -1)))
    return t.raise(fault(t, Fault::Data), "query string is too large");
  if (database.in_transaction()) TRY(database.run(t, "COMMIT"));
  TRY(database.run(t, script.text));
  return retain(self);
}

Result<Ref<>> column_value(Thread& t, Cursor& self, Resource& running, int column) {
  const Library& library = running.database->library;
  sqlite3_stmt* row = running.statement;
  Object* converter = column < self.converters->size ? &(*self.converters)[column] : t.singletons.none;
  int type = library.column_type(row, column);
  if (type == SQLITE_NULL) return t.none();
  if (t.is_none(*converter)) {
    if (type == SQLITE_INTEGER) return Int::make(t, library.column_int64(row, column));
    if (type == SQLITE_FLOAT) return Float::make(t, library.column_double(row, column));
  }
  const auto* data =
      static_cast<const char*>(type == SQLITE_TEXT && t.is_none(*converter) ? library.column_text(row, column)
                                                                            : library.column_blob(row, column));
  if (data == nullptr && library.errcode(running.database->handle) == SQLITE_NOMEM) return t.raise_no_memory();
  std::string_view bytes = data == nullptr ? "" : std::string_view(data, library.column_bytes(row, column));
  if (!t.is_none(*converter)) return data == nullptr ? t.none() : call(t, *converter, TRY(Bytes::make(t, bytes)));
  if (type == SQLITE_BLOB) return Bytes::make(t, bytes);
  Ref<> factory = t.or_none(self.connection->text_factory.get());
  if (factory.get() != t.types.str) return call(t, *factory, TRY(Bytes::make(t, bytes)));
  auto text = decode(t, bytes);
  if (!text.failed() || !t.catch_error(exc::UnicodeDecodeError)) return text;
  const char* name = library.column_name(row, column);
  if (name == nullptr) return t.raise_no_memory();
  auto excerpt = TRY(decode(t, bytes.substr(0, 150), "ascii", "replace"));
  return t.raise(fault(t, Fault::Operational), "Could not decode to UTF-8 column '{}' with text '{}'", name, *excerpt);
}

Result<Ref<>> read_row(Thread& t, Cursor& self) {
  BusyCursor busy(self);
  Ref<Resource> running = retain(self.statement);
  Lock lock(t, *running->database);
  Database& database = *TRY(lock.check());
  Vector<Ref<>> values;  // Converters can reach any tuple, so none may be seen half filled.
  for (int i = 0, count = database.library.data_count(running->statement); i < count; ++i)
    TRY(values.push(t, TRY(column_value(t, self, *running, i))));
  self.statement = nullptr;
  if (TRY(advance(t, self, *running))) {
    self.statement = std::move(running);
  } else {
    TRY(put_back(t, *self.connection, std::move(running)));
  }
  auto row = TRY(Tuple::make(t, values.size()));
  for (Size i = 0; i < values.size(); ++i) row->init(i, std::move(values[i]));
  return row;
}

Maybe next_row(Thread& t, Cursor& self) {
  TRY(check_cursor(t, self));
  if (!self.statement) return nullptr;
  Ref<> row = TRY(read_row(t, self));
  if (!self.row_factory || t.is_none(*self.row_factory)) return row;
  return call(t, *retain(self.row_factory), self, row);
}

Result<Ref<>> fetch_one(Thread& t, Cursor& self) { return t.or_none(TRY(next_row(t, self)).get()); }

// A limit below one means all.
Result<Ref<List>> fetch_many(Thread& t, Cursor& self, std::optional<int> limit) {
  int wanted = limit.value_or(self.array_size);
  auto rows = TRY(List::make(t));
  while (Ref<> row = TRY(next_row(t, self))) {
    TRY(rows->append(t, std::move(row)));
    if (rows->size == wanted) break;
    TRY(t.charge());
  }
  return rows;
}

Result<Ref<List>> fetch_all(Thread& t, Cursor& self) { return fetch_many(t, self, 0); }

Result<void> close_cursor(Thread& t, Cursor& self) {
  TRY(check_idle(t, self));
  if (!self.connection) return t.raise(fault(t, Fault::Programming), "Base Cursor.__init__ not called.");
  TRY(self.connection->usable(t));
  self.closed = true;
  BusyCursor busy(self);
  return put_back(t, *self.connection, self.statement.take());
}

// The DB-API requires these two, and lets them do nothing.
void set_input_sizes(Thread&, Cursor&, Object&) {}
void set_output_size(Thread&, Cursor&, Object&, Object&) {}

int get_array_size(Thread&, Cursor& self) { return self.array_size; }
Result<void> set_array_size(Thread& t, Cursor& self, Object* size) {
  if (size == nullptr) return t.raise(exc::TypeError, "can't delete numeric/char attribute");
  self.array_size = TRY(to_int32(t, *size));
  return {};
}

constexpr Method kCursorMethods[] = {
    method<execute_one>("execute($self, sql, parameters=(), /)"),
    method<execute_many>("executemany($self, sql, seq_of_parameters, /)"),
    method<execute_script>("executescript($self, sql_script, /)"),
    method<fetch_one>("fetchone($self, /)"),
    method<fetch_many>("fetchmany($self, /, size=?)"),
    method<fetch_all>("fetchall($self, /)"),
    method<close_cursor>("close($self, /)"),
    method<set_input_sizes>("setinputsizes($self, sizes, /)"),
    method<set_output_size>("setoutputsize($self, size, column=None, /)"),
};

constexpr Accessor kCursorAccessors[] = {
    member<&Cursor::connection>("connection"),
    member<&Cursor::description>("description"),
    member<&Cursor::last_row_id>("lastrowid"),
    member<&Cursor::row_count>("rowcount"),
    writable_member<&Cursor::row_factory>("row_factory"),
    property<get_array_size, set_array_size>("arraysize"),
};

}  // namespace

constinit const TypeSpec Cursor::spec = {
    .name = "sqlite3.Cursor",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Cursor>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Cursor>;
          s.init = initializer<initialize_cursor, "Cursor(connection, /)">;
          s.iter = return_self;
          s.next = slot<next_row>;
        },
    .methods = kCursorMethods,
    .accessors = kCursorAccessors,
};

}  // namespace imugi::sqlite
