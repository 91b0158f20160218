// Preparing statements, and adapting and binding their parameters.
#include <algorithm>

#include "modules/sqlite/sqlite.h"
#include "object/exception.h"

namespace imugi::sqlite {
namespace {

std::string_view skip_blanks_and_comments(std::string_view sql) {
  for (;;) {
    sql.remove_prefix(std::min(sql.find_first_not_of(" \t\f\n\r"), sql.size()));
    std::string_view ending = sql.starts_with("--") ? "\n" : sql.starts_with("/*") ? "*/" : "";
    if (ending.empty()) return sql;
    size_t end = sql.find(ending, 2);
    if (end == sql.npos) return {};
    sql.remove_prefix(end + ending.size());
  }
}

Result<Ref<>> adapt_parameter(Thread& t, Ref<> value) {
  bool is_basic = is_exact<Int>(*value) || is_exact<Float>(*value) || is_exact<Str>(*value);
  if (is_basic && !t.state<State>().adapts_basic_types) return value;
  return adapt(t, *value, nullptr, value.get());
}

Result<Ref<>> named_parameter(Thread& t, Object& parameters, Object& name, Size index) {
  Type& error = fault(t, Fault::Programming);
  if (t.is_none(name))
    return t.raise(error, "Binding {} has no name, but you supplied a dictionary (which has only names).", index + 1);
  auto found = get_item(t, parameters, name);
  if (!found.failed() || !t.catch_error(exc::LookupError)) return found;
  return t.raise(error, "You did not supply a value for binding parameter :{}.", Text{name});
}

Result<int> bind_value(Thread& t, const Library& library, sqlite3_stmt* statement, int place, Object& value) {
  if (t.is_none(value)) return library.bind_null(statement, place);
  if (is<Int>(value)) return library.bind_int64(statement, place, TRY(to_sql_integer(t, value.as<Int>())));
  if (is<Float>(value)) return library.bind_double(statement, place, value.as<Float>().value);
  if (is<Str>(value)) {
    std::string_view text = TRY(value.as<Str>().utf8(t));
    return library.bind_text64(statement, place, text.data(), text.size(), SQLITE_TRANSIENT, SQLITE_UTF8);
  }
  if (!has_buffer(value))
    return t.raise(fault(t, Fault::Programming), "Error binding parameter {}: type '{}' is not supported", place,
                   *value.type);
  Buffer bytes = TRY(get_buffer(t, value));
  return library.bind_blob64(statement, place, bytes.size == 0 ? "" : bytes.view().data(), bytes.size,
                             SQLITE_TRANSIENT);
}

// Null if `owner` has no such method, or the method declines.
Maybe ask_to_adapt(Thread& t, Object& owner, Literal method, Object& argument) {
  Ref<> adapter = TRY(find_attribute(t, owner, method));
  if (!adapter) return nullptr;
  Ref<> adapted = call(t, *adapter, argument).or_null();
  if (!adapted && !t.catch_error(exc::TypeError)) return Failure{};
  if (!adapted || t.is_none(*adapted)) return nullptr;
  return adapted;
}

}  // namespace

bool equal_ignoring_case(std::string_view left, std::string_view right) {
  auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                    [&](char a, char b) { return lower(a) == lower(b); });
}

Result<int64_t> to_sql_integer(Thread& t, Int& value) {
  if (auto fitting = value.to_int64()) return *fitting;
  return t.raise(exc::OverflowError, "Python int too large to convert to SQLite INTEGER");
}

Result<Ref<>> adapt(Thread& t, Object& value, Object* protocol, Object* fallback) {
  if (protocol == nullptr) protocol = &t.type(kPrepareProtocolSpec);
  Ref<Tuple> key = TRY(tuple_of(t, value.type, protocol));
  if (Ref<> adapter = retain(TRY(t.state<State>().adapters->get(t, *key)))) return call(t, *adapter, value);
  if (Ref<> adapted = TRY(ask_to_adapt(t, *protocol, "__adapt__", value))) return adapted;
  if (Ref<> adapted = TRY(ask_to_adapt(t, value, "__conform__", *protocol))) return adapted;
  if (fallback != nullptr) return retain(fallback);
  return t.raise(fault(t, Fault::Programming), "can't adapt");
}

Result<Ref<Resource>> prepare(Thread& t, Database& database, Str& sql) {
  const Library& library = database.library;
  std::string_view text = TRY(sql.utf8(t));
  if (std::ssize(text) > library.limit(database.handle, SQLITE_LIMIT_SQL_LENGTH, -1))
    return t.raise(fault(t, Fault::Data), "query string is too large");
  if (text.find('\0') != text.npos) return t.raise(fault(t, Fault::Programming), "the query contains a null character");
  auto self = TRY(Resource::make(t, database));
  const char* rest = nullptr;
  TRY(database.check(t, database.blocking([&] {
    return library.prepare_v2(database.handle, text.data(), -1, &self->statement, &rest);
  })));
  if (!skip_blanks_and_comments(rest).empty())
    return t.raise(fault(t, Fault::Programming), "You can only execute one statement at a time.");
  text = skip_blanks_and_comments(text);
  for (std::string_view verb : {"insert", "update", "delete", "replace"})
    self->changes_rows |= equal_ignoring_case(text.substr(0, verb.size()), verb);
  if (is_exact<Str>(sql)) self->cache_key = retain(sql);
  return self;
}

Result<Ref<Tuple>> placeholder_names(Thread& t, Resource& statement) {
  const Library& library = statement.database->library;
  auto names = TRY(Tuple::make(t, library.bind_parameter_count(statement.statement)));
  for (int i = 0; i < names->size; ++i) {
    const char* name = library.bind_parameter_name(statement.statement, i + 1);
    names->init(i, name == nullptr ? t.none() : TRY(to_object(t, name + 1)));
  }
  return names;
}

Result<Ref<Tuple>> collect_values(Thread& t, Tuple& names, Object& parameters) {
  bool by_name = is<Dict>(parameters);
  if (!by_name) {
    if (!is_sequence(parameters)) return t.raise(fault(t, Fault::Programming), "parameters are of unsupported type");
    Size given = TRY(length(t, parameters));
    if (given != names.size) {
      return t.raise(fault(t, Fault::Programming),
                     "Incorrect number of bindings supplied. The current statement uses {}, and there are {} supplied.",
                     names.size, given);
    }
  }
  auto values = TRY(List::make(t, names.size));
  for (Size i = 0; i < names.size; ++i) {
    Ref<> value = TRY(by_name ? named_parameter(t, parameters, names[i], i) : get_item_at(t, parameters, i));
    TRY(values->append(t, TRY(adapt_parameter(t, std::move(value)))));
  }
  return Tuple::from_items(t, values->span());
}

Result<void> bind_values(Thread& t, Resource& statement, Tuple& values) {
  Database& database = *statement.database;
  for (int i = 0; i < values.size; ++i)
    TRY(database.check(t, TRY(bind_value(t, database.library, statement.statement, i + 1, values[i]))));
  return {};
}

constinit const TypeSpec kPrepareProtocolSpec = {
    .name = "sqlite3.PrepareProtocol",
    .slots = [](Slots& s) { s.construct = construct_empty<Object>; },
};

}  // namespace imugi::sqlite
