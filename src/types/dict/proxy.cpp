#include "types/dict/proxy.h"

#include "types/generic_alias.h"

namespace imugi {
namespace {

Result<Ref<>> construct_proxy(Thread& t, Type&, Object& mapping) { return make_mapping_proxy(t, mapping); }

Object& unwrap_proxy(Object& object) { return is<MappingProxy>(object) ? *object.as<MappingProxy>().mapping : object; }

Result<Ref<>> proxy_get(Thread& t, MappingProxy& self, Object& key, Object& fallback) {
  return call_method(t, *self.mapping, "get", key, fallback);
}

template <binding::SignatureText Name>
Result<Ref<>> proxy_forward(Thread& t, MappingProxy& self) {
  return call_method(t, *self.mapping, Literal::from_table(Name.text));
}

// Proxies can wrap proxies to any depth.
template <auto Operation, class... Operands>
auto proxy_apply(Thread& t, Object& self, Operands... operands) -> decltype(Operation(t, self, operands...)) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  return Operation(t, unwrap_proxy(self), operands...);
}

// An operand's reflected method gets a copy of a dict. It could change the real one, and caches borrow from a class's.
Result<Ref<>> unwrap_for(Thread& t, Object& operand, Object& other) {
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  Object& mapping = unwrap_proxy(operand);
  if (&mapping == &operand || !is_exact<Dict>(mapping) || is_exact<Dict>(other)) return retain(mapping);
  return Dict::copy(t, mapping.as<Dict>());
}

void proxy_slots(Slots& s) {
  s.construct = constructor<construct_proxy, "mappingproxy(mapping)">;
  s.repr = [](Thread& t, Object& self) -> Result<Ref<>> {
    return Str::format(t, "mappingproxy({})", Repr{unwrap_proxy(self)});
  };
  s.str = slot<proxy_apply<str>>;
  s.compare = [](Thread& t, Object& self, Object& other, CompareOp op) -> Result<Ref<>> {
    return compare(t, *TRY(unwrap_for(t, self, other)), other, op);
  };
  s.iter = proxy_apply<get_iterator>;
  s.length = proxy_apply<length>;
  s.get_item = proxy_apply<get_item, Object&>;
  s.contains = proxy_apply<contains, Object&>;
  s[BinaryOp::Or] = [](Thread& t, Object& left, Object& right) -> Result<Ref<>> {
    Ref<> first = TRY(unwrap_for(t, left, right));
    return binary_operation(t, *first, *TRY(unwrap_for(t, right, left)), BinaryOp::Or);
  };
  s[BinaryOp::InplaceOr] = [](Thread& t, Object& self, Object&) -> Result<Ref<>> {
    return t.raise(exc::TypeError, "'|=' is not supported by {}; use '|' instead", *self.type);
  };
}

constexpr Method kProxyMethods[] = {
    method<proxy_get>("get($self, key, default=None, /)", "Return the key's value, or the default if it has none."),
    method<proxy_forward<"keys">>("keys($self, /)", "Return the mapping's keys."),
    method<proxy_forward<"values">>("values($self, /)", "Return the mapping's values."),
    method<proxy_forward<"items">>("items($self, /)", "Return the mapping's (key, value) pairs."),
    method<proxy_forward<"copy">>("copy($self, /)", "Return a copy of the mapping itself."),
    method<proxy_forward<"__reversed__">>("__reversed__($self, /)"),
    kClassGetItem,
};

}  // namespace

constinit const TypeSpec MappingProxy::spec = {
    .name = "mappingproxy",
    .flags = type_flag::kMapping,
    .layout = layout_of<MappingProxy>(),
    .slots = proxy_slots,
    .methods = kProxyMethods,
};

Result<Ref<>> make_mapping_proxy(Thread& t, Object& mapping) {
  if (!is_mapping(mapping) || is<List>(mapping) || is<Tuple>(mapping)) {
    return t.raise(exc::TypeError, "mappingproxy() argument must be a mapping, not {}", *mapping.type);
  }
  auto self = TRY(allocate<MappingProxy>(t));
  self->mapping = retain(mapping);
  return self;
}

}  // namespace imugi
