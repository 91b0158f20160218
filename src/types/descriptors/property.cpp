#include "types/descriptors/property.h"

#include "bind/bind.h"
#include "object/jit.h"

namespace imugi {
namespace {

Result<void> initialize_property(Thread& t, Property& self, Object& getter, Object& setter, Object& deleter,
                                 Object& doc) {
  auto unless_none = [&](Object& value) { return t.is_none(value) ? nullptr : retain(value); };
  announce_change(self);
  self.getter = unless_none(getter);
  self.setter = unless_none(setter);
  self.deleter = unless_none(deleter);
  self.doc = unless_none(doc);
  self.name = nullptr;
  self.doc_is_getters = false;
  if (!t.is_none(doc) || t.is_none(getter)) return {};
  Ref<> inherited = TRY(find_attribute(t, getter, "__doc__"));
  if (!inherited) return {};
  self.doc_is_getters = true;
  // A subclass's own __doc__ would hide the member, so the text goes into the instance's dict.
  if (!is_exact<Property>(self)) return set_attribute(t, self, "__doc__", inherited.get());
  self.doc = std::move(inherited);
  return {};
}

Failure raise_missing_function(Thread& t, Property& self, Object& instance, const char* role) {
  Ref<Str> class_name = retain(instance.type->qualified_name);  // The repr of the name may rename the class.
  Repr owner{*class_name};
  if (!self.name) return t.raise(exc::AttributeError, "property of {} object has no {}", owner, role);
  return t.raise(exc::AttributeError, "property {} of {} object has no {}", Repr{*retain(self.name)}, owner, role);
}

Result<Ref<>> get_property(Thread& t, Property& self, Object* instance, Object*) {
  if (instance == nullptr || t.is_none(*instance)) return retain(self);
  if (!self.getter) return raise_missing_function(t, self, *instance, "getter");
  return call_with(t, *retain(self.getter), {&instance, 1});
}

Result<void> set_property(Thread& t, Property& self, Object& instance, Object* value) {
  Ref<> function = retain(value != nullptr ? self.setter : self.deleter);
  if (!function) return raise_missing_function(t, self, instance, value != nullptr ? "setter" : "deleter");
  Object* arguments[] = {&instance, value};
  TRY(call_with(t, *function, {arguments, value != nullptr ? 2 : 1}));
  return {};
}

// A copy of the property in which one function is replaced.
template <Field<> Property::*kReplaced>
Result<Ref<>> property_with(Thread& t, Property& self, Object& function) {
  auto pick = [&](Field<> Property::*field) {
    return field == kReplaced && !t.is_none(function) ? &function : (self.*field).get();
  };
  Object* doc = self.doc_is_getters && pick(&Property::getter) != nullptr ? nullptr : self.doc.get();
  Ref<> copy =
      TRY(call(t, *self.type, pick(&Property::getter), pick(&Property::setter), pick(&Property::deleter), doc));
  if (is<Property>(*copy)) copy->as<Property>().name = retain(self.name);
  return copy;
}

Result<void> set_property_name(Thread& t, Property& self, Rest arguments) {
  if (arguments.size() != 2) {
    return t.raise(exc::TypeError, "__set_name__() takes 2 positional arguments but {} were given", arguments.size());
  }
  self.name = retain(arguments[1]);
  return {};
}

Result<bool> property_is_abstract(Thread& t, Property& self) {
  return TRY(is_abstract_method(t, self.getter.get())) || TRY(is_abstract_method(t, self.setter.get())) ||
         TRY(is_abstract_method(t, self.deleter.get()));
}

constexpr Method kPropertyMethods[] = {
    method<property_with<&Property::getter>>("getter($self, fget, /)",
                                             "Copy the property, with this function to read it."),
    method<property_with<&Property::setter>>("setter($self, fset, /)",
                                             "Copy the property, with this function to set it."),
    method<property_with<&Property::deleter>>("deleter($self, fdel, /)",
                                              "Copy the property, with this function to delete it."),
    method<set_property_name>("__set_name__($self, /, *args)"),
};

constexpr Accessor kPropertyAccessors[] = {
    member<&Property::getter>("fget"),
    member<&Property::setter>("fset"),
    member<&Property::deleter>("fdel"),
    writable_member<&Property::doc>("__doc__"),
    getter<property_is_abstract>("__isabstractmethod__"),
};

}  // namespace

Result<bool> is_abstract_method(Thread& t, Object* object) {
  if (object == nullptr) return false;
  Recursion level(t);
  TRY(level.check());
  Ref<> mark = TRY(find_attribute(t, *retain(object), "__isabstractmethod__"));
  return mark && TRY(is_true(t, *mark));
}

constinit const TypeSpec kPropertySpec = {
    .name = "property",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Property>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<Property>;
          s.init = initializer<initialize_property, "property(fget=None, fset=None, fdel=None, doc=None)">;
          s.descriptor_get = slot<get_property>;
          s.descriptor_set = slot<set_property>;
        },
    .methods = kPropertyMethods,
    .accessors = kPropertyAccessors,
    .doc =
        "property(fget=None, fset=None, fdel=None, doc=None)\n--\n\nAn attribute that functions get, set and delete.",
};

}  // namespace imugi
