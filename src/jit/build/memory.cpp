// What a path knows of memory: what it has loaded and stored, the types of its values, and what the unit assumes.
#include <cstring>

#include "jit/build/values.h"

namespace imugi::jit {

namespace {

Fact fact_for(Node* base, const Member& member, Node* index) {
  return {base,
          index,
          member.offset,
          Ir::Load,
          static_cast<uint8_t>(member.size | static_cast<int>(member.rep) << 4),
          member.memory};
}

// A constant index becomes part of the offset.
Member without_index(const Member& member, Node*& index) {
  if (index == nullptr || !index->is(Ir::Constant) || index->number < 0 || index->number > INT16_MAX) return member;
  return member.at(static_cast<int>(std::exchange(index, nullptr)->number) * member.size);
}

}  // namespace

Node* Values::fold_load(Node* base, const Member& member) {
  int64_t bits = 0;
  std::memcpy(&bits, reinterpret_cast<const char*>(base->number) + member.offset, member.size);
  return graph_.constant(member.rep, bits);
}

Node* Values::load_nullable(Node* base, const Member& member, Node* index) {
  size_t before = emitted_;
  Node* value = load(base, member, index);
  if (emitted_ != before) value->flags |= Node::kNullable;
  return value;
}

Node* Values::load(Node* base, const Member& given, Node* index) {
  Member member = without_index(given, index);
  if (base->is(Ir::Constant) && base->number != 0 && index == nullptr && member.memory == memory::kImmutable)
    return fold_load(base, member);
  Fact key = fact_for(base, member, index);
  if (const Fact* known = member.memory != memory::kVolatile ? state_.find(key) : nullptr) return known->result;
  Node* node = key.result =
      index != nullptr ? emit(Ir::Load, member.rep, {base, index}) : emit(Ir::Load, member.rep, {base});
  node->number = member.offset;
  node->size = member.size;
  node->name = member.name;
  node->flags = member.is_signed ? Node::kSigned : 0;
  if (int bits = 8 * member.size - (member.is_signed ? 1 : 0); member.size < 8)
    bounded(node, member.is_signed ? -(int64_t{1} << bits) : 0, (int64_t{1} << bits) - 1);
  if (member.memory == memory::kImmutable && member.rep == Rep::Object) {
    node->holder = base;
    node->flags |= base->flags & Node::kUncounted;
  }
  if (member.memory != memory::kVolatile) state_.learn(key);
  return node;
}

void Values::initialise(Node* base, const Member& given, Node* value, Node* index) {
  Member member = without_index(given, index);
  Node* node =
      index != nullptr ? emit(Ir::Store, Rep::None, {base, value, index}) : emit(Ir::Store, Rep::None, {base, value});
  node->number = member.offset;
  node->size = member.size;
  node->name = member.name;
}

void Values::store(Node* base, const Member& given, Node* value, Node* index) {
  initialise(base, given, value, index);
  if (given.memory == memory::kVolatile || request_.options.is_faulty) return;
  Member member = without_index(given, index);
  std::erase_if(state_.facts, [&](const Fact& fact) {
    if ((fact.memory & member.memory) == 0) return false;
    if (index != nullptr || fact.right != nullptr || member.memory == memory::kRawItems) return true;
    bool are_distinct = base->is(Ir::Constant) && fact.left->is(Ir::Constant) && base != fact.left;
    return fact.number == member.offset && !are_distinct;
  });
  Fact stored = fact_for(base, member, index);
  stored.result = value;
  if (member.size == 8) state_.learn(stored);
}

void Values::forget(uint32_t memory) {
  std::erase_if(state_.facts, [memory](const Fact& fact) { return (fact.memory & memory) != 0; });
}

// --- Types and assumptions ---

bool Values::assume(Object& owner, Hash part) {
  std::vector<Assumption>& made = request_.unit.assumptions;
  Assumption assumption{&owner, part};
  auto place = std::ranges::lower_bound(made, assumption);
  if (place != made.end() && *place == assumption) return true;
  if (!request_.assumptions.is_trusted(assumption)) return false;
  made.insert(place, assumption);
  return true;
}

bool Values::assume_type(Type& type) {
  if (!type.is_class() && &type != types_.module) return true;
  if (type.ensure_version() == 0) return false;
  return std::ranges::all_of(*type.mro, [&](Object* entry) {
    Type& base = entry->as<Type>();
    // A key of another kind could run Python code in a lookup.
    Dict& dict = base.dict(t_);
    if (dict.table != nullptr && !dict.table->only_strings) return false;
    return (!base.is_class() && &base != types_.module) || assume(base, Jit::kWhole);
  });
}

bool Values::assume_attribute(Type& type, Str& name) {
  if (!assume_type(type)) return false;
  return !type.is_class() || std::ranges::all_of(*type.mro, [&](Object* base) {
    return !base->as<Type>().is_class() || assume(*base, name.hash());
  });
}

Type* Values::type_of(Node* value) {
  if (value->type != nullptr || value->is(Ir::Virtual)) return value->type;
  if (Object* object = value->object()) return value->type = assume_type(*object->type) ? object->type : nullptr;
  const Fact* known = state_.find(fact_for(value, member::kType, nullptr));
  return known != nullptr ? static_cast<Type*>(known->result->object()) : nullptr;
}

// The type has been assumed, so that not even a call can change it unnoticed.
void Values::know_type(Node* value, Type& type) {
  Fact fact = fact_for(value, member::kType, nullptr);
  std::erase_if(state_.facts, [&](const Fact& old) { return old.has_key_of(fact); });
  fact.memory = memory::kImmutable;
  fact.result = constant(&type);
  state_.learn(fact);
}

}  // namespace imugi::jit
