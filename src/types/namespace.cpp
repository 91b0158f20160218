#include "types/namespace.h"

#include "bind/bind.h"
#include "object/str_builder.h"

namespace imugi {
namespace {

Result<Ref<>> construct_namespace(Thread& t, Type& type, const Args&) {
  Ref<Dict> dict = TRY(Dict::make(t));
  auto self = TRY(allocate<Namespace>(t, type));
  self->dict = std::move(dict);
  return self;
}

Result<void> namespace_init(Thread& t, Namespace& self, const Args& args) {
  if (args.count > 0) return t.raise(exc::TypeError, "no positional arguments expected");
  for (Size i = 0; i < args.keyword_count(); ++i) {
    TRY(retain(self.dict)->set(t, args.keyword_name(i), retain(args.keyword_value(i))));
  }
  return {};
}

Result<Ref<Str>> namespace_repr(Thread& t, Namespace& self) {
  StrBuilder text(t);
  text.append(is_exact<Namespace>(self) ? "namespace" : self.type->name());
  text.append('(');
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) {
    text.append_ascii("...");
  } else {
    Ref<Dict> snapshot = TRY(Dict::copy(t, *self.dict));
    const char* separator = "";
    for (Size i = 0; DictEntry* entry = snapshot->next(i);) {
      if (!is<Str>(*entry->key) || entry->key->as<Str>().size == 0) continue;
      text.append_ascii(std::exchange(separator, ", "));
      text.append(entry->key->as<Str>());
      text.append('=');
      TRY(text.append_repr(*entry->value));
    }
  }
  text.append(')');
  return text.finish();
}

Result<Ref<>> namespace_compare(Thread& t, Namespace& self, Object& other, CompareOp op) {
  if (!is<Namespace>(other)) return t.not_implemented();
  return compare(t, *retain(self.dict), *retain(other.as<Namespace>().dict), op);
}

Result<Ref<Tuple>> namespace_reduce(Thread& t, Namespace& self) {
  return tuple_of(t, self.type, t.singletons.empty_tuple, self.dict);
}

constexpr Method kNamespaceMethods[] = {method<namespace_reduce>("__reduce__($self, /)")};
constexpr Accessor kNamespaceAccessors[] = {member<&Namespace::dict>("__dict__")};

}  // namespace

Result<Ref<Namespace>> Namespace::make(Thread& t) {
  return TRY(construct_namespace(t, t.type(spec), {})).cast<Namespace>();
}

constinit const TypeSpec Namespace::spec = {
    .name = "types.SimpleNamespace",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Namespace>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_namespace;
          s.init = slot<namespace_init>;
          s.repr = slot<namespace_repr>;
          s.compare = slot<namespace_compare>;
        },
    .methods = kNamespaceMethods,
    .accessors = kNamespaceAccessors,
    .doc = "An object that holds whatever attributes it is given.",
};

}  // namespace imugi
