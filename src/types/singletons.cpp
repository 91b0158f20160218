// The types of None, NotImplemented and Ellipsis.

#include "bind/bind.h"

namespace imugi {
namespace {

template <Object* Singletons::*kInstance>
Result<Ref<>> construct_singleton(Thread& t, Type& type, const Args& args) {
  if (args.count == 0 && args.keywords == nullptr) return retain(t.singletons.*kInstance);
  return t.raise(exc::TypeError, "{} takes no arguments", &type == t.types.ellipsis ? "EllipsisType" : type.name());
}

const char* singleton_name(Thread& t, Object& self) {
  return t.is_none(self) ? "None" : t.is_not_implemented(self) ? "NotImplemented" : "Ellipsis";
}

bool none_truth(Thread&, Object&) { return false; }

Result<bool> not_implemented_truth(Thread& t, Object&) {
  TRY(warn(t, exc::DeprecationWarning, "NotImplemented should not be used in a boolean context"));
  return true;
}

constexpr Method kPickledByName[] = {method<singleton_name>("__reduce__($self, /)")};

}  // namespace

constinit const TypeSpec kNoneSpec = {
    .name = "NoneType",
    .slots =
        [](Slots& s) {
          s.construct = construct_singleton<&Singletons::none>;
          s.repr = slot<singleton_name>;
          s.truth = slot<none_truth>;
        },
};

constinit const TypeSpec kNotImplementedSpec = {
    .name = "NotImplementedType",
    .slots =
        [](Slots& s) {
          s.construct = construct_singleton<&Singletons::not_implemented>;
          s.repr = slot<singleton_name>;
          s.truth = not_implemented_truth;
        },
    .methods = kPickledByName,
};

constinit const TypeSpec kEllipsisSpec = {
    .name = "ellipsis",
    .slots =
        [](Slots& s) {
          s.construct = construct_singleton<&Singletons::ellipsis>;
          s.repr = slot<singleton_name>;
        },
    .methods = kPickledByName,
};

}  // namespace imugi
