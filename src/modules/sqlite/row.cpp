// sqlite3.Row: a tuple of values that can also be indexed by column name.
#include "modules/sqlite/sqlite.h"
#include "object/iterators.h"

namespace imugi::sqlite {
namespace {

struct Row : Object {
  static constexpr const TypeSpec* kCoreSpec = &kRowSpec;
  Field<Tuple> values, description;
  void edges(auto& visit) { visit(values, description); }
  Str& name(Size column) const { return (*description)[column].as<Tuple>()[0].as<Str>(); }
};

Result<Ref<Row>> make_row(Thread& t, Type& type, Cursor& cursor, Tuple& values) {
  auto self = TRY(allocate<Row>(t, type));
  self->values = retain(values);
  self->description = retain(cursor.description ? cursor.description->as<Tuple>() : *t.singletons.empty_tuple);
  return self;
}

Result<Ref<>> row_item(Thread& t, Row& self, Object& key) {
  if (is<Int>(key) || is<Slice>(key)) return t.types.tuple->slots.get_item(t, *self.values, key);
  if (!is<Str>(key)) return t.raise(exc::IndexError, "Index must be int or string");
  Str& wanted = key.as<Str>();
  for (Size i = 0; i < self.description->size; ++i) {
    Str& name = self.name(i);
    if (name.equals(wanted) || (name.is_ascii && wanted.is_ascii && equal_ignoring_case(name.ascii(), wanted.ascii())))
      return get_item_at(t, *self.values, i);
  }
  return t.raise(exc::IndexError, "No item with that key");
}

Result<Ref<List>> row_keys(Thread& t, Row& self) {
  auto names = TRY(List::make(t, self.description->size));
  for (Size i = 0; i < self.description->size; ++i) names->append_reserved(retain(self.name(i)));
  return names;
}

Result<Size> row_length(Thread&, Row& self) { return self.values->size; }
Result<Ref<>> iterate_row(Thread& t, Row& self) { return get_iterator(t, *self.values); }

Result<Hash> hash_row(Thread& t, Row& self) {
  Recursion level(t);
  TRY(level.check());
  Hash mixed = TRY(hash(t, *self.description)) ^ TRY(hash(t, *self.values));
  return mixed == -1 ? -2 : mixed;
}

Result<Ref<>> compare_rows(Thread& t, Row& self, Object& other, CompareOp op) {
  if ((op != CompareOp::Equal && op != CompareOp::NotEqual) || !is<Row>(other)) return t.not_implemented();
  if (!TRY(same_or_equal(t, *self.description, *other.as<Row>().description)))
    return t.boolean(op == CompareOp::NotEqual);
  return compare(t, *self.values, *other.as<Row>().values, op);
}

constexpr Method kRowMethods[] = {method<row_keys>("keys($self, /)")};

}  // namespace

constinit const TypeSpec kRowSpec = {
    .name = "sqlite3.Row",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Row>(),
    .slots =
        [](Slots& s) {
          s.construct = constructor<make_row, "Row(cursor, data, /)">;
          s.get_item = slot<row_item>;
          s.length = slot<row_length>;
          s.iter = slot<iterate_row>;
          s.hash = slot<hash_row>;
          s.compare = slot<compare_rows>;
        },
    .methods = kRowMethods,
};

}  // namespace imugi::sqlite
