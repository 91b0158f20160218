// SQLite's constants, and the exception that each result code becomes.
#include "modules/sqlite/sqlite.h"

namespace imugi::sqlite {
namespace {

// clang-format off
#define CODE(name) {"SQLITE_" #name, SQLITE_##name}
constexpr Module::IntConstant kResultCodes[] = {
    CODE(ABORT), CODE(AUTH), CODE(BUSY), CODE(CANTOPEN), CODE(CONSTRAINT), CODE(CORRUPT), CODE(DONE), CODE(EMPTY),
    CODE(ERROR), CODE(FORMAT), CODE(FULL), CODE(INTERNAL), CODE(INTERRUPT), CODE(IOERR), CODE(LOCKED), CODE(MISMATCH),
    CODE(MISUSE), CODE(NOLFS), CODE(NOMEM), CODE(NOTADB), CODE(NOTFOUND), CODE(OK), CODE(PERM), CODE(PROTOCOL),
    CODE(RANGE), CODE(READONLY), CODE(ROW), CODE(SCHEMA), CODE(TOOBIG), CODE(NOTICE), CODE(WARNING),
    CODE(ABORT_ROLLBACK), CODE(BUSY_RECOVERY), CODE(CANTOPEN_FULLPATH), CODE(CANTOPEN_ISDIR),
    CODE(CANTOPEN_NOTEMPDIR), CODE(CORRUPT_VTAB), CODE(IOERR_ACCESS), CODE(IOERR_BLOCKED),
    CODE(IOERR_CHECKRESERVEDLOCK), CODE(IOERR_CLOSE), CODE(IOERR_DELETE), CODE(IOERR_DELETE_NOENT),
    CODE(IOERR_DIR_CLOSE), CODE(IOERR_DIR_FSYNC), CODE(IOERR_FSTAT), CODE(IOERR_FSYNC), CODE(IOERR_LOCK),
    CODE(IOERR_NOMEM), CODE(IOERR_RDLOCK), CODE(IOERR_READ), CODE(IOERR_SEEK), CODE(IOERR_SHMLOCK),
    CODE(IOERR_SHMMAP), CODE(IOERR_SHMOPEN), CODE(IOERR_SHMSIZE), CODE(IOERR_SHORT_READ), CODE(IOERR_TRUNCATE),
    CODE(IOERR_UNLOCK), CODE(IOERR_WRITE), CODE(LOCKED_SHAREDCACHE), CODE(READONLY_CANTLOCK), CODE(READONLY_RECOVERY),
    CODE(CONSTRAINT_CHECK), CODE(CONSTRAINT_COMMITHOOK), CODE(CONSTRAINT_FOREIGNKEY), CODE(CONSTRAINT_FUNCTION),
    CODE(CONSTRAINT_NOTNULL), CODE(CONSTRAINT_PRIMARYKEY), CODE(CONSTRAINT_TRIGGER), CODE(CONSTRAINT_UNIQUE),
    CODE(CONSTRAINT_VTAB), CODE(READONLY_ROLLBACK), CODE(IOERR_MMAP), CODE(NOTICE_RECOVER_ROLLBACK),
    CODE(NOTICE_RECOVER_WAL), CODE(BUSY_SNAPSHOT), CODE(IOERR_GETTEMPPATH), CODE(WARNING_AUTOINDEX),
    CODE(CANTOPEN_CONVPATH), CODE(IOERR_CONVPATH), CODE(CONSTRAINT_ROWID), CODE(READONLY_DBMOVED), CODE(AUTH_USER),
    CODE(IOERR_VNODE), CODE(IOERR_AUTH), CODE(OK_LOAD_PERMANENTLY), CODE(IOERR_BEGIN_ATOMIC),
    CODE(IOERR_COMMIT_ATOMIC), CODE(IOERR_ROLLBACK_ATOMIC), CODE(ERROR_MISSING_COLLSEQ), CODE(ERROR_RETRY),
    CODE(READONLY_CANTINIT), CODE(READONLY_DIRECTORY), CODE(CORRUPT_SEQUENCE), CODE(LOCKED_VTAB),
    CODE(CANTOPEN_DIRTYWAL), CODE(ERROR_SNAPSHOT), CODE(CANTOPEN_SYMLINK), CODE(CONSTRAINT_PINNED), CODE(OK_SYMLINK),
    CODE(BUSY_TIMEOUT), CODE(CORRUPT_INDEX), CODE(IOERR_DATA), CODE(IOERR_CORRUPTFS),
};
constexpr Module::IntConstant kActionsAndLimits[] = {
    CODE(DENY), CODE(IGNORE), CODE(CREATE_INDEX), CODE(CREATE_TABLE), CODE(CREATE_TEMP_INDEX),
    CODE(CREATE_TEMP_TABLE), CODE(CREATE_TEMP_TRIGGER), CODE(CREATE_TEMP_VIEW), CODE(CREATE_TRIGGER),
    CODE(CREATE_VIEW), CODE(DELETE), CODE(DROP_INDEX), CODE(DROP_TABLE), CODE(DROP_TEMP_INDEX), CODE(DROP_TEMP_TABLE),
    CODE(DROP_TEMP_TRIGGER), CODE(DROP_TEMP_VIEW), CODE(DROP_TRIGGER), CODE(DROP_VIEW), CODE(INSERT), CODE(PRAGMA),
    CODE(READ), CODE(SELECT), CODE(TRANSACTION), CODE(UPDATE), CODE(ATTACH), CODE(DETACH), CODE(ALTER_TABLE),
    CODE(REINDEX), CODE(ANALYZE), CODE(CREATE_VTABLE), CODE(DROP_VTABLE), CODE(FUNCTION), CODE(SAVEPOINT),
    CODE(RECURSIVE), CODE(LIMIT_LENGTH), CODE(LIMIT_SQL_LENGTH), CODE(LIMIT_COLUMN), CODE(LIMIT_EXPR_DEPTH),
    CODE(LIMIT_COMPOUND_SELECT), CODE(LIMIT_VDBE_OP), CODE(LIMIT_FUNCTION_ARG), CODE(LIMIT_ATTACHED),
    CODE(LIMIT_LIKE_PATTERN_LENGTH), CODE(LIMIT_VARIABLE_NUMBER), CODE(LIMIT_TRIGGER_DEPTH),
    CODE(LIMIT_WORKER_THREADS),
};
#undef CODE
// clang-format on

struct FaultClass {
  const char* name;
  std::optional<Fault> base;
};

// In the order of Fault.
constexpr FaultClass kFaultClasses[kFaultCount] = {
    {"sqlite3.Warning", {}},
    {"sqlite3.Error", {}},
    {"sqlite3.InterfaceError", Fault::Error},
    {"sqlite3.DatabaseError", Fault::Error},
    {"sqlite3.InternalError", Fault::Database},
    {"sqlite3.OperationalError", Fault::Database},
    {"sqlite3.ProgrammingError", Fault::Database},
    {"sqlite3.IntegrityError", Fault::Database},
    {"sqlite3.DataError", Fault::Database},
    {"sqlite3.NotSupportedError", Fault::Database},
};

Fault fault_for(int primary_code) {
  switch (primary_code) {
    case SQLITE_INTERNAL:
    case SQLITE_NOTFOUND: return Fault::Internal;
    case SQLITE_ERROR:
    case SQLITE_PERM:
    case SQLITE_ABORT:
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_READONLY:
    case SQLITE_INTERRUPT:
    case SQLITE_IOERR:
    case SQLITE_FULL:
    case SQLITE_CANTOPEN:
    case SQLITE_PROTOCOL:
    case SQLITE_EMPTY:
    case SQLITE_SCHEMA: return Fault::Operational;
    case SQLITE_TOOBIG: return Fault::Data;
    case SQLITE_CONSTRAINT:
    case SQLITE_MISMATCH: return Fault::Integrity;
    case SQLITE_MISUSE:
    case SQLITE_RANGE: return Fault::Interface;
    default: return Fault::Database;
  }
}

const char* name_of_code(int code) {
  for (const auto& known : kResultCodes) {
    if (known.value == code) return known.name;
  }
  return "unknown";
}

}  // namespace

Failure raise_code(Thread& t, int code, const char* message) {
  int primary_code = code & 0xff;
  if (primary_code == SQLITE_NOMEM) return t.raise_no_memory();
  if (primary_code == SQLITE_INTERRUPT) TRY(t.check_signals());
  Ref<> error = TRY(call(t, fault(t, fault_for(primary_code)), message));
  TRY(set_attribute(t, *error, "sqlite_errorcode", TRY(to_object(t, code)).get()));
  TRY(set_attribute(t, *error, "sqlite_errorname", TRY(to_object(t, name_of_code(code))).get()));
  return t.raise(std::move(error));
}

Result<void> add_faults(Thread& t, Module& module) {
  for (int i = 0; i < kFaultCount; ++i) {
    auto [name, base] = kFaultClasses[i];
    Ref<Type>& type = t.state<State>().faults[i];
    if (!type) type = TRY(make_class(t, name, base ? fault(t, *base) : t.type(exc::Exception)));
    TRY(module.add(t, std::strchr(name, '.') + 1, type));
  }
  return {};
}

Result<void> add_codes(Thread& t, Module& module) {
  TRY(module.add_constants(t, kResultCodes));
  return module.add_constants(t, kActionsAndLimits);
}

}  // namespace imugi::sqlite
