// Looking names up in types, and the versions that let caches trust the answers.
//
// A type has a version only while all its bases have one, so modified() can stop at any type that has none.
#include "object/type.h"

#include <algorithm>
#include <bit>

#include "object/code.h"
#include "object/instance.h"
#include "object/jit.h"
#include "object/protocols.h"
#include "object/str.h"
#include "object/subclasses.h"
#include "object/tuple.h"
#include "object/type_setup.h"

namespace imugi {

namespace {

TypeAttribute search_type(Thread& t, Type& type, Str& name) {
  TypeAttribute found{nullptr, -1};
  if (Ref<Tuple> mro = retain(type.mro)) {  // A key's __eq__ could replace it.
    for (Object* entry : *mro) {
      found.value = entry->as<Type>().dict(t).find(t, name);
      if (found.value != nullptr) break;
    }
  }
  for (int i = 0; type.shape != nullptr && i < type.shape->count && found.inline_index < 0; ++i) {
    if (type.shape->names[i]->equals(name)) found.inline_index = i;
  }
  return found;
}

void drop_versions(Type& root) {
  walk_subclasses(root, [](Type& type) {
    if (type.version == 0) return false;
    type.version = 0;
    type.shortcuts = {};
    return true;
  });
}

}  // namespace

std::string_view Type::name() const {
  if (spec != nullptr) return spec->name;
  return name_object->utf8(running_thread(*this)).take();  // Encoded, and so checked, when the name was set.
}

bool Type::inherits_from(const Type& other) const {
  if (mro) return std::find(mro->begin(), mro->end(), &other) != mro->end();
  for (const Type* step = this; step != nullptr; step = step->base.get()) {
    if (step == &other) return true;
  }
  return false;
}

Object* Type::lookup(Thread& t, Literal name) { return lookup(t, t.name(name)); }

TypeAttribute Type::find(Thread& t, Str& name) {
  auto* entry = &attribute_cache_entry(*interpreter, version, &name);
  if (entry->version == version && entry->name == &name) return {entry->value, entry->inline_index};
  TypeAttribute found = search_type(t, *this, name);
  if (name.is_interned && ensure_version() != 0) {
    entry = &attribute_cache_entry(*interpreter, version, &name);
    Ref<Str> evicted = adopt(entry->name);
    *entry = {
        version,    static_cast<int16_t>(found.inline_index), Access::Unknown, Access::Unknown, retain(name).release(),
        found.value};
  }
  return found;
}

uint32_t Type::ensure_version() {
  if (version != 0 || !has(type_flag::kReady) || !mro || interpreter->last_type_version == UINT32_MAX) return version;
  // Edits reach only true subclasses, so a type whose mro() names other classes cannot be cached.
  if (has(type_flag::kForeignMro)) return 0;
  for (Size i = mro->size; i-- > 0;) {
    Type& entry = (*mro)[i].as<Type>();
    if (entry.version != 0) continue;
    if (interpreter->last_type_version == UINT32_MAX || entry.has(type_flag::kExposedDict)) return 0;
    entry.version = ++interpreter->last_type_version;
  }
  return version;
}

void Type::find_shortcuts(Thread& t) {
  uint32_t searched = ensure_version();
  auto python_function = [&](Literal name) {
    Object* found = lookup(t, name);
    return found != nullptr && found->type == t.types.function ? &found->as<Function>() : nullptr;
  };
  Object* class_attribute = lookup(t, "__class__");
  Shortcuts found = shortcuts;
  found.are_known = true;
  found.has_own_class = slots.get_attribute == generic_get_attribute && class_attribute != nullptr &&
                        class_attribute->type == t.types.accessor_descriptor;
  found.initializer = slots.construct == construct_object ? python_function("__init__") : nullptr;
  found.get_item = python_function("__getitem__");
  if (searched != 0 && version == searched) shortcuts = found;
}

void Type::modified(Str* name) {
  if (is_watched) announce_change(*this, name != nullptr ? name->hash() : Jit::kWhole);
  drop_versions(*this);
}

void Type::traverse(Visitor& visit) { visit(attributes, mro, bases, base); }

// The base stays, since instances need it to be taken apart.
void Type::clear() {
  modified();
  flags &= ~type_flag::kReady;
  if (attributes) attributes->clear();
  mro = nullptr;
}

void Type::release() {
  if (is_watched) interpreter->jit->dying(*this);
  if (bases) {
    for (Object* parent : *bases) remove_subclass(parent->as<Type>(), *this);
  }
  EdgeClearer()(base, attributes, bases, mro, name_object, qualified_name, member_names);
  for (int i = 0; shape != nullptr && i < shape->count; ++i) decref(shape->names[i]);
  free_buffer(shape);
  free_buffer(subclasses);
}

Result<void> add_subclass(Thread& t, Type& base, Type& subclass) {
  uint32_t count = base.subclass_count;
  if (count == 0 || std::has_single_bit(count)) {
    base.subclasses = static_cast<Type**>(TRY(t.reallocate_buffer(base.subclasses, (count + 1) * 2 * sizeof(void*))));
  }
  base.subclasses[base.subclass_count++] = &subclass;
  return {};
}

void remove_subclass(Type& base, Type& subclass) {
  for (uint32_t i = base.subclass_count; i-- > 0;) {
    if (base.subclasses[i] != &subclass) continue;
    std::copy(base.subclasses + i + 1, base.subclasses + base.subclass_count, base.subclasses + i);
    --base.subclass_count;
    return;
  }
}

}  // namespace imugi
