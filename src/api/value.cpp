// What the host can do with any object.
#include <algorithm>
#include "api/world.h"
#include "object/characters.h"
#include "object/protocols.h"

namespace imugi::v1 {
namespace {

using detail::World;

// `work(Thread&, Object&)` gives a Result.
template <class Work>
auto with_object(const Value& value, Work work) {
  World& world = World::of(value);
  return world.perform(nullptr, [&](Thread& t) { return work(t, world.object_of(value)); });
}

template <class Work>
Value derive(const Value& value, Work work) {
  World& world = World::of(value);
  return world.produce(nullptr, [&](Thread& t) -> Result<Ref<>> { return work(t, world.object_of(value)); });
}

std::string text_of(const Value& value, Result<Ref<Str>> (*describe)(Thread&, Object&)) {
  return with_object(
      value, [&](Thread& t, Object& object) -> Result<std::string> { return lenient_utf8(*TRY(describe(t, object))); });
}

Result<Ref<Str>> name_of(Thread& t, std::string_view name) { return Str::intern(t, TRY(detail::host_text(t, name))); }

}  // namespace

World& detail::world_of(const Value& value) { return World::of(value); }

Value detail::invoke(const Value& callee, std::span<const Value> arguments, std::span<const std::string_view> names) {
  return derive(callee, [&](Thread& t, Object& function) -> Result<Ref<>> {
    constexpr size_t kFew = 8;
    Object* few[kFew];
    std::vector<Object*> many(arguments.size() > kFew ? arguments.size() : 0);
    Object** values = many.empty() ? few : many.data();
    for (size_t i = 0; i < arguments.size(); ++i) values[i] = &World::of(callee).object_of(arguments[i]);
    Ref<Tuple> keywords = names.empty() ? nullptr : TRY(Tuple::make(t, std::ssize(names)));
    for (Size i = 0; i < std::ssize(names); ++i) {
      if (std::ranges::count(names, names[i]) > 1)
        return t.raise(exc::TypeError, "keyword argument repeated: {}", names[i]);
      keywords->init(i, TRY(name_of(t, names[i])));
    }
    return call_with(t, function, {values, std::ssize(arguments) - std::ssize(names), keywords.get()});
  });
}

Value::Value(const Value& other) : handle_(other.handle_) {
  if (handle_ != nullptr) handle_->copies.fetch_add(1, std::memory_order_relaxed);
}

// Nobody can be copying the only copy, so most need no atomic write.
void Value::release() noexcept {
  std::atomic<size_t>& copies = handle_->copies;
  if (copies.load(std::memory_order_acquire) == 1 || copies.fetch_sub(1, std::memory_order_acq_rel) == 1)
    World::release(handle_);
}

Value Value::attribute(std::string_view name) const {
  return derive(*this, [&](Thread& t, Object& object) -> Result<Ref<>> {
    return get_attribute(t, object, *TRY(name_of(t, name)));
  });
}

void Value::store_attribute(std::string_view name, const Value& value) const {
  with_object(*this, [&](Thread& t, Object& object) -> Result<void> {
    return imugi::set_attribute(t, object, *TRY(name_of(t, name)), &World::of(*this).object_of(value));
  });
}

Value Value::load_item(const Value& key) const {
  return derive(*this, [&](Thread& t, Object& object) { return get_item(t, object, World::of(*this).object_of(key)); });
}

void Value::store_item(const Value& key, const Value& value) const {
  World& world = World::of(*this);
  with_object(*this, [&](Thread& t, Object& object) {
    return imugi::set_item(t, object, world.object_of(key), &world.object_of(value));
  });
}

bool Value::is_none() const {
  return with_object(*this, [](Thread& t, Object& object) -> Result<bool> { return t.is_none(object); });
}

bool Value::truth() const { return with_object(*this, is_true); }
size_t Value::size() const { return with_object(*this, length); }
std::string Value::str() const { return text_of(*this, imugi::str); }
std::string Value::repr() const { return text_of(*this, imugi::repr); }

std::string Value::type_name() const {
  return with_object(*this,
                     [](Thread&, Object& object) -> Result<std::string> { return std::string(object.type->name()); });
}

}  // namespace imugi::v1
