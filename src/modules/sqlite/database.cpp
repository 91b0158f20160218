#include "modules/sqlite/database.h"

#include "object/interpreter.h"

namespace imugi::sqlite {

Result<Ref<Resource>> Resource::make(Thread& t, Database& database) {
  auto self = TRY(allocate<Resource>(t));
  self->database = retain(database);
  self->next = std::exchange(database.resources, self.get());
  self->link = &database.resources;
  if (self->next != nullptr) self->next->link = &self->next;
  return self;
}

void Resource::unlink() {
  if (link == nullptr) return;
  if (next != nullptr) next->link = link;
  *std::exchange(link, nullptr) = next;
}

// Finalising can run Python code that frees this object, so that comes last.
void Resource::dispose() {
  unlink();
  const Library& library = database->library;
  if (blob != nullptr) {
    library.blob_close(std::exchange(blob, nullptr));
  } else {
    library.finalize(std::exchange(statement, nullptr));
  }
}

void Resource::clear() {
  if (link != nullptr) {
    Thread& t = running_thread(*this);
    // A daemon thread that holds the lock at exit never gives it back.
    if (t.interpreter.finalizing && database->holder != nullptr && database->holder != &t) {
      unlink();
    } else {
      Lock lock(t, *database);
      dispose();
    }
  }
  database = nullptr;
  cache_key = nullptr;
}

Result<void> Database::run(Thread& t, const char* sql) {
  return check(t, blocking([&] { return library.exec(handle, sql, nullptr, nullptr, nullptr); }));
}

void Database::obey_limits(Thread& t) {
  constexpr int kInstructionsBetweenLooks = 10'000;
  auto is_stopped = [](void* interpreter) -> int { return static_cast<Interpreter*>(interpreter)->is_stopped(); };
  if (t.is_stoppable) library.progress_handler(handle, kInstructionsBetweenLooks, is_stopped, &t.interpreter);
}

void Database::shut() {
  closed = true;
  sqlite3* closing = std::exchange(handle, nullptr);
  while (resources != nullptr) resources->dispose();
  if (closing != nullptr) library.close_v2(closing);
  authorizer = nullptr;
  progress_handler = nullptr;
  tracer = nullptr;
}

void Database::free_retired_callbacks() {
  if (!std::exchange(has_retired_callbacks, false)) return;
  Callback* retired = nullptr;
  for (Callback** link = &callbacks; *link != nullptr;) {
    Callback* callback = *link;
    if (callback->retired) {
      *link = std::exchange(callback->next, retired);
      retired = callback;
    } else {
      link = &callback->next;
    }
  }
  while (retired != nullptr) {
    Callback* callback = std::exchange(retired, retired->next);
    callback->~Callback();
    free_buffer(callback);
  }
}

void Database::traverse(Visitor& visit) {
  visit(authorizer, progress_handler, tracer);
  for (Callback* callback = callbacks; callback != nullptr; callback = callback->next) visit(callback->callable);
}

// Nobody holds the lock, since a Lock owns a reference.
void Database::clear() {
  holder = &running_thread(*this);
  ++depth;
  shut();
  --depth;
  holder = nullptr;
  free_retired_callbacks();
}

Lock::Lock(Thread& t, Database& database) : database_(retain(database)) {
  if (database.holder != &t && !database.mutex.try_lock()) {
    Unlocked unlocked(t);
    database.mutex.lock();
  }
  database.holder = &t;
  ++database.depth;
}

Lock::~Lock() {
  Database& database = *database_;
  if (database.depth == 1 && database.closed) database.shut();
  if (--database.depth > 0) return;
  database.holder = nullptr;
  database.mutex.unlock();
  database.free_retired_callbacks();
}

namespace {

Result<Database*> unless_closed(Thread& t, Database& database) {
  if (database.closed) return t.raise(fault(t, Fault::Programming), "Cannot operate on a closed database.");
  return &database;
}

}  // namespace

Result<Database*> Lock::check() const { return unless_closed(*database_->holder, *database_); }

Result<void> Connection::check_thread(Thread& t) const {
  if (!only_thread || *only_thread == t.id) return {};
  return t.raise(fault(t, Fault::Programming),
                 "SQLite objects created in a thread can only be used in that same thread. The object was created in "
                 "thread id {} and this is thread id {}.",
                 *only_thread, t.id);
}

Result<Database*> Connection::open_database(Thread& t) const {
  if (!database) return t.raise(fault(t, Fault::Programming), "Base Connection.__init__ not called.");
  return unless_closed(t, *database);
}

Result<Database*> Connection::usable(Thread& t) const {
  TRY(check_thread(t));
  return open_database(t);
}

constinit const TypeSpec Resource::spec = {.name = "sqlite3.Statement", .layout = layout_of<Resource>()};
constinit const TypeSpec Database::spec = {.name = "sqlite3.Database", .layout = layout_of<Database>()};

}  // namespace imugi::sqlite
