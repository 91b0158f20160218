// The host's classes. Each is an ordinary Python class over one native base, whose instances share a C++ object.
#include <fmt/core.h>

#include <unordered_map>

#include "api/host_owned.h"
#include "object/protocols.h"

namespace imugi::v1::detail {
namespace {

struct HostInstance : Object {
  static const TypeSpec spec;
  World* world = nullptr;
  const void* key = nullptr;  // Says what the object is, since Python code can change an instance's class.
  std::shared_ptr<void> object;
  ~HostInstance() {
    if (object) release_to_host(*world, running_thread(*this), object);
  }
};

Result<void> refuse_construction(Thread& t, HostInstance& self, const Args&) {
  return t.raise(exc::TypeError, "cannot create '{}' instances", *self.type);
}

constinit const TypeSpec HostInstance::spec = {
    .name = "imugi.host_object",
    .flags = type_flag::kBaseType,
    .layout = layout_of<HostInstance>(),
    .slots =
        [](Slots& s) {
          s.construct = construct_empty<HostInstance>;
          s.init = slot<refuse_construction>;
        },
};

struct HostClasses {
  std::unordered_map<const void*, Ref<Type>> by_key;
};

Type& class_for(Thread& t, const void* key) {
  const auto& classes = t.state<HostClasses>().by_key;
  auto found = classes.find(key);
  if (found == classes.end())
    throw ConversionError("the C++ type has no Converter, and was not exposed with add_class()");
  return *found->second;
}

[[noreturn]] void fail_instance(Thread& t, Object& object, const void* key) {
  Type& expected = class_for(t, key);
  throw ConversionError(object.type->is_subtype_of(expected)
                            ? fmt::format("{}.__init__() has not been called", expected.name())
                            : fmt::format("expected {}, got {}", expected.name(), object.type->name()));
}

}  // namespace

Value make_class(const Value& module, std::string_view name, const void* key) {
  World& world = World::of(module);
  return world.produce(nullptr, [&](Thread& t) -> Result<Ref<>> {
    if (t.state<HostClasses>().by_key.contains(key))
      throw UsageError(fmt::format("the type of {} is already exposed", name));
    Object& owner = world.object_of(module);
    Ref<Str> own_name = TRY(host_text(t, name));
    Ref<Dict> members = TRY(Dict::make(t));
    TRY(members->set(t, "__module__", TRY(get_attribute(t, owner, "__name__"))));
    TRY(members->set(t, "__slots__", retain(t.singletons.empty_tuple)));
    Ref<Type> type = TRY(imugi::make_class(t, name, t.type(HostInstance::spec), members.get()));
    TRY(set_attribute(t, owner, *own_name, type.get()));
    t.state<HostClasses>().by_key[key] = retain(type);
    return type;
  });
}

Value make_property(const Value& getter, const Value& setter) {
  World& world = World::of(getter);
  return world.produce(nullptr, [&](Thread& t) {
    return call(t, *t.types.property, world.object_of(getter), setter.is_empty() ? nullptr : &world.object_of(setter));
  });
}

Value make_instance(World& world, const void* key, std::shared_ptr<void> object) {
  return world.produce(nullptr, [&](Thread& t) -> Result<Ref<>> {
    auto instance = TRY(allocate<HostInstance>(t, class_for(t, key)));
    instance->world = &world;
    instance->key = key;
    instance->object = std::move(object);
    return instance;
  });
}

void fill_instance(const Value& value, const void* key, std::shared_ptr<void> object) {
  World& world = World::of(value);
  Object& given = world.object_of(value);
  auto* instance = cast_if<HostInstance>(given);
  if (instance == nullptr || !given.type->is_subtype_of(class_for(world.thread(), key)))
    fail_instance(world.thread(), given, key);
  instance->world = &world;
  instance->key = key;
  instance->object.swap(object);
}

std::shared_ptr<void> read_instance(const Value& value, const void* key) {
  World& world = World::of(value);
  Object& given = world.object_of(value);
  auto* instance = cast_if<HostInstance>(given);
  if (instance == nullptr || instance->key != key) fail_instance(world.thread(), given, key);
  return instance->object;
}

}  // namespace imugi::v1::detail
