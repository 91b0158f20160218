#include "types/struct_sequence.h"

#include "object/str_builder.h"

namespace imugi {
namespace {

// For a tuple's nameless items this runs on into the other fields, which is why os.stat_result prints as it does.
const char* nth_field_name(const StructFields& fields, Size wanted) {
  for (Size i = 0; i < fields.count; ++i) {
    if (fields.names[i] != nullptr && wanted-- == 0) return fields.names[i];
  }
  return "?";
}

Result<Ref<Tuple>> struct_arguments(Thread& t, Type& type, Object& sequence, Object* others) {
  if (others != nullptr && !is<Dict>(*others))
    return t.raise(exc::TypeError, "{}() takes a dict as second arg, if any", type);
  if (!is_iterable(sequence)) return t.raise(exc::TypeError, "constructor requires a sequence");
  return tuple_of(t, TRY(Tuple::from_iterable(t, sequence)), others);
}

}  // namespace

constinit const Method struct_sequences::kMethods[1] = {method<StructSequence::reduce>("__reduce__($self, /)")};

Result<Ref<Tuple>> StructSequence::make(Thread& t, Type& type, const StructFields& fields,
                                        std::span<Object* const> values) {
  Ref<Tuple> tuple = TRY(Tuple::make_as(t, type, fields.count + 1));
  tuple->size = fields.visible;
  tuple->items[fields.visible] = reinterpret_cast<Object*>(const_cast<StructFields*>(&fields));
  for (Size i = 0; i < fields.count; ++i) {
    tuple->as<StructSequence>().field(i) = t.or_none(i < std::ssize(values) ? values[i] : nullptr).release();
  }
  return tuple;
}

Result<Ref<>> StructSequence::construct(Thread& t, Type& type, const StructFields& fields, const Args& args) {
  if (type.has(type_flag::kNoInstances)) return t.raise(exc::TypeError, "cannot create '{}' instances", type);
  auto arguments = TRY(constructor<struct_arguments, "structseq(sequence, dict=?)">(t, type, args)).cast<Tuple>();
  Tuple& values = (*arguments)[0].as<Tuple>();
  Dict* others = cast_if<Dict>((*arguments)[1]);
  if (values.size < fields.visible || values.size > fields.count) {
    bool few = values.size < fields.visible;
    const char* article = fields.visible == fields.count ? "a" : few ? "an at least" : "an at most";
    return t.raise(exc::TypeError, "{}() takes {} {}-sequence ({}-sequence given)", type, article,
                   few ? fields.visible : fields.count, values.size);
  }
  auto self = TRY(make(t, type, fields, values.span())).cast<StructSequence>();
  for (Size i = values.size; others != nullptr && i < fields.count; ++i) {
    Object* value = others->find(t, Literal::from_table(fields.names[i]));
    if (value != nullptr) decref(std::exchange(self->field(i), retain(*value).release()));
  }
  return self;
}

Result<void> StructSequence::describe(Thread& t, Dict& attributes, const StructFields& fields) {
  Ref<List> names = TRY(List::make(t, fields.visible));
  for (Size i = 0; i < fields.visible; ++i) {
    if (fields.names[i] != nullptr) names->append_reserved(retain(t.name(Literal::from_table(fields.names[i]))));
  }
  TRY(attributes.set(t, "n_sequence_fields", TRY(Int::make(t, fields.visible))));
  TRY(attributes.set(t, "n_fields", TRY(Int::make(t, fields.count))));
  TRY(attributes.set(t, "n_unnamed_fields", TRY(Int::make(t, fields.visible - names->size))));
  return attributes.set(t, "__match_args__", TRY(Tuple::from_items(t, names->span())));
}

Result<Ref<>> StructSequence::repr(Thread& t, Object& object) {
  auto& self = object.as<StructSequence>();
  StrBuilder text(t);
  text.append(self.type->name());
  text.append('(');
  for (Size i = 0; i < self.size; ++i) {
    if (i > 0) text.append_ascii(", ");
    text.append_ascii(nth_field_name(self.fields(), i));
    text.append('=');
    TRY(text.append_repr(self[i]));
  }
  text.append(')');
  return text.finish();
}

Result<Ref<Tuple>> StructSequence::reduce(Thread& t, StructSequence& self) {
  Ref<Dict> others = TRY(Dict::make(t));
  for (Size i = self.size; i < self.fields().count; ++i) {
    TRY(others->set(t, Literal::from_table(self.fields().names[i]), retain(*self.field(i))));
  }
  return tuple_of(t, self.type, TRY(tuple_of(t, TRY(Tuple::from_items(t, self.span())), others)));
}

void StructSequence::traverse(Visitor& visit) {
  for (Size i = 0; i < fields().count; ++i) visit.one(field(i));
}

void StructSequence::release() {
  for (Size i = 0; i < fields().count; ++i) decref(field(i));
}

}  // namespace imugi
