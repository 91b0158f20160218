// The CSV writer.
#include "modules/csv/dialect.h"
#include "object/str_builder.h"

namespace imugi::csv {
namespace {

struct Writer : Object {
  Field<> write;
  Field<Dialect> dialect;
  void edges(auto& visit) { visit(write, dialect); }
};

enum class Treatment { Plain, Quoted, Doubled, Escaped };

Treatment treatment_of(Dialect& dialect, char32_t c) {
  bool is_special = c == dialect.delimiter || c == dialect.escape || c == dialect.quote;
  Str& terminator = *dialect.line_terminator;
  for (Size i = 0; i < terminator.size; ++i) is_special = is_special || c == terminator[i];
  if (!is_special) return Treatment::Plain;
  if (dialect.quoting == kQuoteNone) return Treatment::Escaped;
  if (c == dialect.quote) return dialect.double_quote ? Treatment::Doubled : Treatment::Escaped;
  return c == dialect.escape ? Treatment::Escaped : Treatment::Quoted;
}

Result<void> append_field(Thread& t, Dialect& dialect, StrBuilder& line, Str& text, bool quoted) {
  Size work = dialect.line_terminator->size / 64;  // Of looking for one character in it.
  for (Size i = 0; i < text.size && !quoted; ++i) {
    if (work > 0) TRY(t.charge(work));
    Treatment treatment = treatment_of(dialect, text[i]);
    quoted = treatment == Treatment::Quoted || treatment == Treatment::Doubled;
  }
  if (quoted) line.append(dialect.quote);
  for (Size i = 0; i < text.size; ++i) {
    if (work > 0) TRY(t.charge(work));
    Treatment treatment = treatment_of(dialect, text[i]);
    if (treatment == Treatment::Doubled) line.append(dialect.quote);
    if (treatment == Treatment::Escaped) {
      if (dialect.escape == kUnset) return fail(t, "need to escape, but no escapechar set");
      line.append(dialect.escape);
    }
    line.append(text[i]);
  }
  if (quoted) line.append(dialect.quote);
  return {};
}

Result<Ref<>> write_row(Thread& t, Writer& self, Object& row) {
  Ref<> fields = get_iterator(t, row).or_null();
  if (!fields) return t.catch_error(exc::TypeError) ? fail(t, "iterable expected, not {}", *row.type) : Failure{};
  Dialect& dialect = *self.dialect;
  StrBuilder line(t);
  Size count = 0;
  while (Ref<> field = TRY(next_item(t, *fields))) {
    if (count++ > 0) line.append(dialect.delimiter);
    bool quoted = dialect.quoting == kQuoteAll || (dialect.quoting == kQuoteNonNumeric && !is_number(*field));
    if (!is<Str>(*field)) field = t.is_none(*field) ? retain(*t.singletons.empty_str) : TRY(str(t, *field));
    TRY(append_field(t, dialect, line, field->as<Str>(), quoted));
  }
  if (count > 0 && line.size() == 0) {
    if (dialect.quoting == kQuoteNone) return fail(t, "single empty field record must be quoted");
    line.append_repeated(dialect.quote, 2);
  }
  line.append(*dialect.line_terminator);
  return call(t, *self.write, TRY(line.finish()));
}

Result<void> write_rows(Thread& t, Writer& self, Object& rows) {
  Ref<> iterator = TRY(get_iterator(t, rows));
  while (Ref<> row = TRY(next_item(t, *iterator))) TRY(write_row(t, self, *row));
  return {};
}

constexpr Method kWriterMethods[] = {method<write_row>("writerow($self, row, /)"),
                                     method<write_rows>("writerows($self, rows, /)")};
constexpr Accessor kWriterAccessors[] = {member<&Writer::dialect>("dialect")};

}  // namespace

Result<Ref<>> make_writer(Thread& t, const Args& args) {
  Ref<Dialect> dialect = TRY(Dialect::from_call(t, "writer", args));
  Ref<> write = TRY(find_attribute(t, *args.values[0], "write"));
  if (!write || !is_callable(*write)) return t.raise(exc::TypeError, "argument 1 must have a \"write\" method");
  auto self = TRY(allocate<Writer>(t, t.type(kWriterSpec)));
  self->dialect = std::move(dialect);
  self->write = std::move(write);
  return self;
}

constinit const TypeSpec kWriterSpec = {
    .name = "_csv.writer",
    .flags = type_flag::kNoInstances,
    .layout = layout_of<Writer>(),
    .methods = kWriterMethods,
    .accessors = kWriterAccessors,
};

}  // namespace imugi::csv
