// A weak proxy passes every operation on to its referent.
#include "bind/bind.h"
#include "types/float/float.h"
#include "types/int/text.h"
#include "types/weakref/weakref.h"

namespace imugi {
namespace {

// The referent of a proxy; any other object as it is.
Result<Ref<>> unwrap_proxy(Thread& t, Object& object) {
  if (object.type->spec != &kWeakProxySpec && object.type->spec != &kCallableWeakProxySpec) return retain(object);
  if (Object* target = object.as<WeakReference>().get()) return retain(target);
  return t.raise(exc::ReferenceError, "weakly-referenced object no longer exists");
}

// Calls Operation on the referent, with the slot's other arguments unchanged.
template <auto Operation, class R, class... Rest>
R pass_on(Thread& t, Object& self, Rest... rest) {
  return Operation(t, *TRY(unwrap_proxy(t, self)), rest...);
}

template <auto Operation, auto... kExtra>
Result<Ref<>> pass_unary(Thread& t, Object& self) {
  return Operation(t, *TRY(unwrap_proxy(t, self)), kExtra...);
}

template <auto Operation, auto... kExtra>
Result<Ref<>> pass_binary(Thread& t, Object& left, Object& right) {
  Ref<> first = TRY(unwrap_proxy(t, left));
  return Operation(t, *first, *TRY(unwrap_proxy(t, right)), kExtra...);
}

Result<Ref<>> proxy_power(Thread& t, Object& base, Object& exponent, Object& modulus) {
  Ref<> first = TRY(unwrap_proxy(t, base));
  Ref<> second = TRY(unwrap_proxy(t, exponent));
  return power(t, *first, *second, *TRY(unwrap_proxy(t, modulus)));
}

Result<Ref<>> proxy_inplace_power(Thread& t, Object& base, Object& exponent, Object&) {
  return pass_binary<binary_operation, BinaryOp::InplacePower>(t, base, exponent);
}

Result<Ref<>> proxy_compare(Thread& t, Object& self, Object& other, CompareOp op) {
  Ref<> target = TRY(unwrap_proxy(t, self));
  return compare(t, *target, *TRY(unwrap_proxy(t, other)), op);
}

Maybe proxy_next(Thread& t, Object& self) {
  Ref<> target = TRY(unwrap_proxy(t, self));
  if (!is_iterator(*target))
    return t.raise(exc::TypeError, "Weakref proxy referenced a non-iterator '{}' object", *target->type);
  return target->type->slots.next(t, *target);
}

Result<Ref<>> proxy_get_attribute(Thread& t, Object& self, Str& name) {
  return get_attribute(t, *TRY(unwrap_proxy(t, self)), name);
}
Result<void> proxy_set_attribute(Thread& t, Object& self, Str& name, Object* value) {
  return set_attribute(t, *TRY(unwrap_proxy(t, self)), name, value);
}
Result<Ref<>> proxy_bytes(Thread& t, Object& self) { return call_method(t, *TRY(unwrap_proxy(t, self)), "__bytes__"); }
Result<Ref<>> proxy_reversed(Thread& t, Object& self) {
  return call_method(t, *TRY(unwrap_proxy(t, self)), "__reversed__");
}

Result<Ref<Str>> proxy_repr(Thread& t, WeakReference& self) {
  Ref<> target = t.or_none(self.get());
  return Str::format(t, "<weakproxy at {} to {} at {}>", static_cast<const void*>(&self), *target->type,
                     static_cast<const void*>(target.get()));
}

template <size_t... kOps>
void fill_binary_slots(Slots& s, std::index_sequence<kOps...>) {
  ((s.binary[kOps] = pass_binary<binary_operation, BinaryOp(kOps)>), ...);
  s[BinaryOp::Power] = s[BinaryOp::InplacePower] = nullptr;
}

void fill_proxy_slots(Slots& s) {
  fill_binary_slots(s, std::make_index_sequence<2 * kPlainBinaryOpCount>());
  s.repr = slot<proxy_repr>;
  s.str = pass_unary<str>;
  s.compare = proxy_compare;
  s.get_attribute = proxy_get_attribute;
  s.set_attribute = proxy_set_attribute;
  s.iter = pass_unary<get_iterator>;
  s.next = proxy_next;
  s.truth = pass_on<is_true>;
  s.length = pass_on<length>;
  s.get_item = pass_binary<get_item>;
  s.set_item = pass_on<set_item, Result<void>, Object&, Object*>;
  s.contains = pass_on<contains, Result<bool>, Object&>;
  s.power = proxy_power;
  s.inplace_power = proxy_inplace_power;
  s.divmod = pass_binary<divmod>;
  s.negative = pass_unary<unary_operation, UnaryOp::Negative>;
  s.positive = pass_unary<unary_operation, UnaryOp::Positive>;
  s.absolute = pass_unary<unary_operation, UnaryOp::Absolute>;
  s.invert = pass_unary<unary_operation, UnaryOp::Invert>;
  s.to_int = pass_unary<int_from_object>;
  s.to_float = pass_unary<float_from_object>;
  s.to_index = pass_unary<to_index>;
}

constexpr Method kProxyMethods[] = {method<proxy_bytes>("__bytes__($self, /)"),
                                    method<proxy_reversed>("__reversed__($self, /)")};

}  // namespace

constinit const TypeSpec kWeakProxySpec = {.name = "weakref.ProxyType",
                                           .layout = layout_of<WeakReference>(),
                                           .slots = fill_proxy_slots,
                                           .methods = kProxyMethods};

constinit const TypeSpec kCallableWeakProxySpec = {
    .name = "weakref.CallableProxyType",
    .layout = layout_of<WeakReference>(),
    .slots =
        [](Slots& s) {
          fill_proxy_slots(s);
          s.call = pass_on<call_with, Result<Ref<>>, const Args&>;
        },
};

}  // namespace imugi
