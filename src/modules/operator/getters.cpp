#include "modules/operator/getters.h"

#include "types/sequence.h"

namespace imugi {
namespace {

struct Getter : Object {
  Field<Tuple> arguments;  // As the constructor had them: the positional ones, then the keywords' values.
  Field<Tuple> keywords;   // Of a methodcaller; may be null.
  Field<Tuple> paths;      // Of an attrgetter: for each argument, its interned names.
  void edges(auto& visit) { visit(arguments, keywords, paths); }

  Args args() const { return {arguments->items, arguments->size - (keywords ? keywords->size : 0), keywords.get()}; }
};

Result<Ref<Getter>> keep_arguments(Thread& t, Type& type, const Args& args) {
  Ref<Getter> self = TRY(allocate<Getter>(t, type));
  self->arguments = TRY(Tuple::from_items(t, {args.values, static_cast<size_t>(args.count + args.keyword_count())}));
  self->keywords = retain(args.keywords);
  return self;
}

Result<Ref<Getter>> make_getter(Thread& t, Type& type, const Args& args) {
  std::string_view name = type.name_object->ascii();
  TRY(refuse_keywords(t, name, args));
  if (args.count == 0) TRY(check_argument_count(t, name, 0, 1, 1));
  return keep_arguments(t, type, args);
}

Result<Ref<Getter>> make_attribute_getter(Thread& t, Type& type, const Args& args) {
  Ref<Getter> self = TRY(make_getter(t, type, args));
  self->paths = TRY(Tuple::make(t, args.count));
  for (Size i = 0; i < args.count; ++i) {
    if (!is<Str>(args[i])) return t.raise(exc::TypeError, "attribute name must be a string");
    Str& dotted = args[i].as<Str>();
    Ref<List> path = TRY(List::make(t));
    for (Size start = 0, end = 0; end <= dotted.size; ++end) {
      if (end < dotted.size && dotted[end] != '.') continue;
      TRY(path->append(t, Str::intern(t, TRY(Str::substring(t, dotted, std::exchange(start, end + 1), end)))));
    }
    self->paths->init(i, TRY(Tuple::from_items(t, path->span())));
  }
  return self;
}

Result<Ref<Getter>> make_method_caller(Thread& t, Type& type, const Args& args) {
  if (args.count == 0) return t.raise(exc::TypeError, "methodcaller needs at least one argument, the method name");
  if (!is<Str>(args[0])) return t.raise(exc::TypeError, "method name must be a string");
  return keep_arguments(t, type, args);
}

Result<Ref<>> fetch_item(Thread& t, Getter& self, Object& subject, Size index) {
  Object& key = (*self.arguments)[index];
  if (is_exact<Tuple>(subject) && is_exact<Int>(key) && key.as<Int>().is_compact()) {
    Size position = key.as<Int>().compact_value();
    if (wrap_index(position, subject.as<Tuple>().size)) return retain(subject.as<Tuple>()[position]);
  }
  return get_item(t, subject, key);
}

Result<Ref<>> fetch_attribute(Thread& t, Getter& self, Object& subject, Size index) {
  Ref<> value = retain(subject);
  for (Object* name : (*self.paths)[index].as<Tuple>()) value = TRY(get_attribute(t, *value, name->as<Str>()));
  return value;
}

template <auto kFetch>
Result<Ref<>> fetch_all(Thread& t, Getter& self, Object& subject) {
  if (self.arguments->size == 1) return kFetch(t, self, subject, 0);
  Ref<Tuple> values = TRY(Tuple::make(t, self.arguments->size));
  for (Size i = 0; i < values->size; ++i) values->init(i, TRY(kFetch(t, self, subject, i)));
  return values;
}

Result<Ref<>> call_named_method(Thread& t, Getter& self, Object& subject) {
  return call_method_with(t, subject, self.args()[0].as<Str>(), self.args().without_first());
}

Result<Ref<Str>> getter_repr(Thread& t, Getter& self) {
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return Str::format(t, "{}(...)", *self.type);
  StrBuilder out(t);
  Args args = self.args();
  for (Size i = 0; i < self.arguments->size; ++i) {
    if (i > 0) out.append_ascii(", ");
    if (i >= args.count) out.append(args.keyword_name(i - args.count)), out.append('=');
    TRY(out.append_repr(args[i]));
  }
  return Str::format(t, "{}({})", *self.type, *TRY(out.finish()));
}

Result<Ref<Tuple>> reduce_getter(Thread& t, Getter& self) {
  if (!self.keywords) return tuple_of(t, *self.type, self.arguments);
  Args args = self.args();
  Ref<> partial = TRY(import_attribute(t, "functools", "partial"));
  Ref<Dict> keywords = TRY(keywords_as_dict(t, args));
  Object* leading[] = {self.type, &args[0]};
  Ref<> maker = TRY(call_with_dict(t, *partial, leading, keywords.get()));
  return tuple_of(t, maker, TRY(Tuple::from_items(t, self.arguments->span().subspan(1, args.count - 1))));
}

constexpr Method kGetterMethods[] = {method<reduce_getter>("__reduce__($self, /)")};

template <auto kMake, auto kRun, binding::SignatureText kCall>
constexpr TypeSpec getter_spec(const char* name) {
  return {.name = name,
          .layout = layout_of<Getter>(),
          .slots =
              [](Slots& s) {
                s.construct = slot<kMake>;
                s.call = caller<kRun, kCall>;
                s.repr = slot<getter_repr>;
              },
          .methods = kGetterMethods};
}

}  // namespace

constinit const TypeSpec kItemGetterSpec =
    getter_spec<make_getter, fetch_all<fetch_item>, "itemgetter(obj, /)">("operator.itemgetter");
constinit const TypeSpec kAttributeGetterSpec =
    getter_spec<make_attribute_getter, fetch_all<fetch_attribute>, "attrgetter(obj, /)">("operator.attrgetter");
constinit const TypeSpec kMethodCallerSpec =
    getter_spec<make_method_caller, call_named_method, "methodcaller(obj, /)">("operator.methodcaller");

}  // namespace imugi
