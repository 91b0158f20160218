// Python code that SQLite calls: functions, aggregates, collations and hooks.
#include <dlfcn.h>

#include <string>

#include "modules/sqlite/sqlite.h"
#include "object/exception.h"
#include "types/codecs/codecs.h"

namespace imugi::sqlite {
namespace {

// Comes back from SQLite into the interpreter. No exception leaves this scope, and one that was pending survives it.
class Reentry {
 public:
  explicit Reentry(Database& database)
      : t(*database.holder), database_(database), was_released_(std::exchange(database.gil_released, false)) {
    if (was_released_) t.acquire_gil();
    pending_ = t.take_error();
  }
  Reentry(const Reentry&) = delete;
  ~Reentry() {
    if (t.has_error() && t.state<State>().reports_callback_errors) t.report_unraisable(callable_.get());
    t.clear_error();
    callable_ = nullptr;
    if (pending_) (void)t.restore_error(std::move(pending_));
    if (was_released_) t.release_gil();
    database_.gil_released = was_released_;
  }

  // Keeps the callable alive even if it replaces itself.
  Object& hold(Object* callable) { return *(callable_ = t.or_none(callable)); }

  Thread& t;

 private:
  Database& database_;
  bool was_released_;
  Ref<Exception> pending_;
  Ref<> callable_;
};

// A function's only way to its own data is through SQLite, and there is no global to keep that entry point in.
// So the library's symbols are published as if it were linked in, and each call looks that one up.
void publish_library() { dlopen(kLibraryName, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL); }

Callback& callback_of(sqlite3_context* context) {
  auto user_data = reinterpret_cast<decltype(&sqlite3_user_data)>(dlsym(RTLD_DEFAULT, "sqlite3_user_data"));
  return *static_cast<Callback*>(user_data(context));
}

// One call of a function, or of a method of an aggregate.
struct Invocation {
  explicit Invocation(sqlite3_context* given) : context(given) {}

  Result<Ref<>> to_python(sqlite3_value* value) {
    int type = library.value_type(value);
    if (type == SQLITE_NULL) return t.none();
    if (type == SQLITE_INTEGER) return Int::make(t, library.value_int64(value));
    if (type == SQLITE_FLOAT) return Float::make(t, library.value_double(value));
    const auto* data =
        static_cast<const char*>(type == SQLITE_TEXT ? library.value_text(value) : library.value_blob(value));
    std::string_view bytes = data == nullptr ? "" : std::string_view(data, library.value_bytes(value));
    if (type == SQLITE_TEXT) return decode(t, bytes);
    return Bytes::make(t, bytes);
  }

  Result<Ref<>> apply(Object& function, int count, sqlite3_value** values) {
    if (ObjectRow<4> row; count <= std::ssize(row.items)) {
      for (int i = 0; i < count; ++i) row.items[i] = TRY(to_python(values[i]));
      return call_with(t, function, {row.pointers(), count});
    }
    auto arguments = TRY(Tuple::make(t, count));
    for (int i = 0; i < count; ++i) arguments->init(i, TRY(to_python(values[i])));
    return call_with(t, function, arguments->as_args());
  }

  Result<void> answer(Result<Ref<>> outcome) {
    Ref<> value = TRY(outcome);
    if (t.is_none(*value)) {
      library.result_null(context);
    } else if (is<Int>(*value)) {
      library.result_int64(context, TRY(to_sql_integer(t, value->as<Int>())));
    } else if (is<Float>(*value)) {
      library.result_double(context, value->as<Float>().value);
    } else if (is<Str>(*value)) {
      std::string_view text = TRY(value->as<Str>().utf8(t));
      library.result_text64(context, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
    } else if (has_buffer(*value)) {
      Buffer bytes = TRY(get_buffer(t, *value));
      library.result_blob64(context, bytes.size == 0 ? "" : bytes.view().data(), bytes.size, SQLITE_TRANSIENT);
    } else {
      return t.raise(fault(t, Fault::Programming), "User-defined functions cannot return '{}' values to SQLite",
                     *value->type);
    }
    return {};
  }

  void fail(const std::string& message) {
    if (t.error_is(exc::MemoryError)) return library.result_error_nomem(context);
    if (t.error_is(exc::OverflowError)) return library.result_error_toobig(context);
    library.result_error(context, message.c_str(), -1);
  }

  void fail_in(const char* method, const char* how) {
    fail(std::string("user-defined aggregate's '") + method + "' method " + how);
  }

  // Where SQLite keeps the aggregate's instance, as an owned reference.
  Object** instance_slot(bool create) {
    return static_cast<Object**>(library.aggregate_context(context, create ? sizeof(Object*) : 0));
  }

  void run_method(Object& instance, Literal name, bool gives_value, int count = 0, sqlite3_value** values = nullptr) {
    Ref<> method = get_attribute(t, instance, name).or_null();
    if (!method) return fail_in(name.text, "not defined");
    auto outcome = apply(*method, count, values);
    if (gives_value ? answer(outcome).failed() : !outcome.or_null()) fail_in(name.text, "raised error");
  }

  void run_on_instance(Literal name, bool gives_value, int count = 0, sqlite3_value** values = nullptr) {
    Object** instance = instance_slot(true);
    if (instance == nullptr) return library.result_error_nomem(context);
    if (*instance == nullptr) *instance = call(t, callable).or_null().release();
    if (*instance == nullptr) return fail_in("__init__", "raised error");
    run_method(**instance, name, gives_value, count, values);
  }

  sqlite3_context* context;
  Callback& callback = callback_of(context);
  const Library& library = callback.database->library;
  Reentry reentry{*callback.database};
  Thread& t = reentry.t;
  Object& callable = reentry.hold(callback.callable.get());
};

void on_function(sqlite3_context* context, int count, sqlite3_value** values) {
  Invocation invocation(context);
  if (invocation.answer(invocation.apply(invocation.callable, count, values)).failed())
    invocation.fail("user-defined function raised exception");
}

void on_step(sqlite3_context* context, int count, sqlite3_value** values) {
  Invocation(context).run_on_instance("step", false, count, values);
}
void on_inverse(sqlite3_context* context, int count, sqlite3_value** values) {
  Invocation(context).run_on_instance("inverse", false, count, values);
}
void on_value(sqlite3_context* context) { Invocation(context).run_on_instance("value", true); }

void on_final(sqlite3_context* context) {
  Invocation invocation(context);
  Object** slot = invocation.instance_slot(false);
  if (slot == nullptr || *slot == nullptr) return;
  Ref<> instance = adopt(std::exchange(*slot, nullptr));
  if (invocation.callback.database->handle != nullptr) invocation.run_method(*instance, "finalize", true);
}

Result<int> collate(Thread& t, Object& comparison, std::string_view left, std::string_view right) {
  Ref<> first = TRY(decode(t, left));
  Ref<> order = TRY(call(t, comparison, first, TRY(decode(t, right))));
  Size sign = TRY(to_index(t, *order))->size;
  return sign < 0 ? -1 : sign > 0 ? 1 : 0;
}

int on_collation(void* data, int left_size, const void* left, int right_size, const void* right) {
  auto& callback = *static_cast<Callback*>(data);
  Reentry reentry(*callback.database);
  auto text = [](const void* start, int size) { return std::string_view(static_cast<const char*>(start), size); };
  auto order =
      collate(reentry.t, reentry.hold(callback.callable.get()), text(left, left_size), text(right, right_size));
  return order.failed() ? 0 : order.take();
}

int on_authorize(void* data, int action, const char* first, const char* second, const char* schema,
                 const char* trigger) {
  auto& database = *static_cast<Database*>(data);
  Reentry reentry(database);
  auto text = [](const char* given) {
    return given == nullptr ? std::nullopt : std::optional<std::string_view>(given);
  };
  Ref<> verdict = call(reentry.t, reentry.hold(database.authorizer.get()), action, text(first), text(second),
                       text(schema), text(trigger))
                      .or_null();
  if (!verdict || !is<Int>(*verdict)) return SQLITE_DENY;
  auto code = to_int32(reentry.t, *verdict);
  return code.failed() ? SQLITE_DENY : code.take();
}

int on_progress(void* data) {
  auto& database = *static_cast<Database*>(data);
  Reentry reentry(database);
  Ref<> verdict = call(reentry.t, reentry.hold(database.progress_handler.get())).or_null();
  if (!verdict) return 1;
  auto stop = is_true(reentry.t, *verdict);
  return stop.failed() || stop.take() ? 1 : 0;
}

int on_trace(unsigned, void* data, void* traced, void*) {
  auto& database = *static_cast<Database*>(data);
  auto* statement = static_cast<sqlite3_stmt*>(traced);
  Reentry reentry(database);
  Thread& t = reentry.t;
  Object& tracer = reentry.hold(database.tracer.get());
  char* expanded = database.library.expanded_sql(statement);
  if (expanded == nullptr && t.state<State>().reports_callback_errors) {
    (void)t.raise(fault(t, Fault::Data), "Expanded SQL string exceeds the maximum string length");
    t.report_unraisable(&tracer);
  }
  const char* sql = expanded != nullptr ? expanded : database.library.sql(statement);
  if (sql != nullptr) call(t, tracer, sql).or_null();
  database.library.free(expanded);
  return 0;
}

Result<Callback*> add_callback(Thread& t, Database& database, Object& callable) {
  publish_library();
  void* memory = TRY(t.allocate_buffer(sizeof(Callback)));
  return database.callbacks = new (memory) Callback{&database, retain(callable), database.callbacks};
}

// Releasing the callable could run Python code inside SQLite, so that waits for the end of the Lock.
void retire(void* data) {
  auto* callback = static_cast<Callback*>(data);
  if (callback != nullptr) callback->retired = callback->database->has_retired_callbacks = true;
}

}  // namespace

Result<void> create_function(Thread& t, Connection& self, CString name, int arity, Object& function,
                             bool deterministic) {
  IMUGI_LOCK_DATABASE(database, self);
  int flags = SQLITE_UTF8 | (deterministic ? SQLITE_DETERMINISTIC : 0);
  int code = database.library.create_function_v2(database.handle, name.text, arity, flags,
                                                 TRY(add_callback(t, database, function)), on_function, nullptr,
                                                 nullptr, retire);
  if (code != SQLITE_OK) return t.raise(fault(t, Fault::Operational), "Error creating function");
  return {};
}

Result<void> create_aggregate(Thread& t, Connection& self, CString name, int arity, Object& factory) {
  IMUGI_LOCK_DATABASE(database, self);
  int code =
      database.library.create_function_v2(database.handle, name.text, arity, SQLITE_UTF8,
                                          TRY(add_callback(t, database, factory)), nullptr, on_step, on_final, retire);
  if (code != SQLITE_OK) return t.raise(fault(t, Fault::Operational), "Error creating aggregate");
  return {};
}

Result<void> create_window_function(Thread& t, Connection& self, CString name, int arity, Object& factory) {
  IMUGI_LOCK_DATABASE(database, self);
  auto create = database.library.create_window_function;
  int code =
      t.is_none(factory)
          ? create(database.handle, name.text, arity, SQLITE_UTF8, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr)
          : create(database.handle, name.text, arity, SQLITE_UTF8, TRY(add_callback(t, database, factory)), on_step,
                   on_final, on_value, on_inverse, retire);
  if (code != SQLITE_OK) return t.raise(fault(t, Fault::Programming), "{}", database.library.errstr(code));
  return {};
}

Result<void> create_collation(Thread& t, Connection& self, CString name, Object& comparison) {
  IMUGI_LOCK_DATABASE(database, self);
  bool removing = t.is_none(comparison);
  if (!removing && !is_callable(comparison)) return t.raise(exc::TypeError, "parameter must be callable");
  Callback* callback = removing ? nullptr : TRY(add_callback(t, database, comparison));
  int code = database.library.create_collation_v2(database.handle, name.text, SQLITE_UTF8, callback,
                                                  removing ? nullptr : on_collation, retire);
  if (code != SQLITE_OK) retire(callback);  // Unlike with functions, SQLite leaves this to its caller.
  return database.check(t, code);
}

Result<void> set_authorizer(Thread& t, Connection& self, Object& authorizer) {
  IMUGI_LOCK_DATABASE(database, self);
  database.library.set_authorizer(database.handle, t.is_none(authorizer) ? nullptr : on_authorize, &database);
  database.authorizer = retain(authorizer);
  return {};
}

Result<void> set_progress_handler(Thread& t, Connection& self, Object& handler, int interval) {
  IMUGI_LOCK_DATABASE(database, self);
  database.library.progress_handler(database.handle, interval, t.is_none(handler) ? nullptr : on_progress, &database);
  if (t.is_none(handler) || interval < 1) database.obey_limits(t);
  database.progress_handler = retain(handler);
  return {};
}

Result<void> set_trace_callback(Thread& t, Connection& self, Object& tracer) {
  IMUGI_LOCK_DATABASE(database, self);
  database.library.trace_v2(database.handle, SQLITE_TRACE_STMT, t.is_none(tracer) ? nullptr : on_trace, &database);
  database.tracer = retain(tracer);
  return {};
}

}  // namespace imugi::sqlite
