// Attributes and methods. What a class has is assumed, so only the instance's type and its own values are checked.
#include "jit/build/builder.h"
#include "jit/run/helpers.h"
#include "jit/run/quiet_helpers.h"
#include "object/module.h"
#include "object/type_setup.h"
#include "types/descriptors/property.h"
#include "types/descriptors/tuple_field.h"
#include "types/type/slot_dispatch.h"

namespace imugi::jit {

namespace {

Member attribute(Str& name, int offset) {
  return {name.is_ascii ? name.ascii().data() : "attribute", offset, Rep::Object, memory::attribute_at(offset)};
}

Member capacity(int start) { return {"capacity", start, Rep::Word, memory::kOther, 1}; }

int field_at(int offset) { return field::kFirstAttribute + (offset - static_cast<int>(sizeof(Object))) / 8; }

Descriptor* own_descriptor(Thread& t, Type& type, Object* found) {
  if (found == nullptr || (found->type != t.types.member_descriptor && found->type != t.types.accessor_descriptor))
    return nullptr;
  return type.is_subtype_of(*found->as<Descriptor>().owner) ? &found->as<Descriptor>() : nullptr;
}

Function* as_function(const Field<>& callable) { return callable ? cast_if_exact<Function>(*callable) : nullptr; }

}  // namespace

int Builder::OwnPlace::offset() const { return kind == Kind::Slot ? start : start + 8 * (1 + index); }

Builder::OwnPlace Builder::own_place(Type& type, Object* found, int inline_index) {
  using enum OwnPlace::Kind;
  if (Descriptor* member = own_descriptor(t_, type, found); member != nullptr && member->accessor == nullptr)
    return {Slot, member->offset};
  if (!type.has(type_flag::kInlineAttributes)) return {type.dict_offset != 0 ? Dict : Nowhere};
  auto start = static_cast<int>(type.basic_size);
  if (record().has(Record::kHadDict)) return {Dict, start, inline_index};
  if (type.shape->least_capacity <= std::max(inline_index, 0) || !assume(type, Jit::kLayout))
    return {CheckedInline, start, inline_index};
  return inline_index >= 0 ? OwnPlace{Inline, start, inline_index} : OwnPlace{Nowhere};
}

// Of operand a. It may be null.
Node* Builder::load_own(OwnPlace place) {
  using enum OwnPlace::Kind;
  Node* owner = a();
  bool has_room = place.kind == Slot || place.index >= 0;
  if (owner->is(Virtual::Instance)) {
    Node* value = has_room ? field(owner, field_at(place.offset()) - (place.kind == Slot ? 0 : 1)) : nullptr;
    if (value == nullptr) return null();
    know_bound(value);
    return value;
  }
  if (place.kind == Dict) {
    Node* value = call_quietly(JIT_HELPER(quiet::own_attribute), Rep::Object,
                               {real(owner), constant(&name()), word(place.index), word(std::max(place.index, 0))});
    value->flags = Node::kNullable;
    require({Condition::NotEqual, value, word(quiet::kUndecided)});
    return value;
  }
  if (place.kind == CheckedInline)
    require({Condition::Greater, load(owner, capacity(place.start)), word(std::max(place.index, 0))});
  return has_room ? load_nullable(owner, attribute(name(), place.offset())) : null();
}

bool Builder::is_plain_value(Object& value) {
  return value.type->slots.descriptor_get == nullptr && lacks(*value.type, {"__get__"});
}

bool Builder::may_intercept_writes(Object& value) {
  return value.type->slots.descriptor_set != nullptr || !lacks(*value.type, {"__set__", "__delete__"});
}

void Builder::give_attribute(Node* value) { op() == Op::LoadMethod ? give_method(null(), value) : give(value); }

void Builder::give_method(Node* method, Node* self) {
  consume_operands();
  add_chore(method, Duty::Store, ip().dst);
  add_chore(current(self), Duty::Store, ip().dst + 1);
  finish();
}

void Builder::give_bound(Object& method, Node* self) {
  if (op() == Op::LoadMethod) return give_method(constant(&method), self);
  if (method.type != types_.function) return general();
  give(make_virtual(Virtual::Method, types_.bound_method, {constant(&method), current(self)}));
}

// What a static method holds, or a class method if that is a Python function; otherwise null.
Object* Builder::unwrap(Object& wrapper) {
  if (wrapper.type != types_.class_method && wrapper.type != types_.static_method) return nullptr;
  if (!assume(wrapper, Jit::kWhole)) return nullptr;
  const Field<>& callable = wrapper.as<MethodWrapper>().callable;
  return wrapper.type == types_.static_method ? callable.get() : as_function(callable);
}

void Builder::load_from_module() {
  Object* module = a()->object();
  Dict* dict = module != nullptr ? module->as<Module>().dict.get() : nullptr;
  Node* value = dict != nullptr && assume(*dict, Jit::kWhole) ? entry_of(*dict, name()) : nullptr;
  if (value == nullptr || value == null()) return general();
  give_attribute(value);
}

void Builder::load_from_class(Type& metatype) {
  Object* owner = a()->object();
  if (owner == nullptr && record().trusts_types() && !record().has(Record::kManyOthers))
    owner = request_.tickets.find<Type>(record().other);
  bool is_sure = owner != nullptr && owner->type == &metatype;
  Object* from_metatype = class_attribute(metatype, name(), is_sure);
  Object* value = is_sure ? class_attribute(owner->as<Type>(), name(), is_sure) : nullptr;
  if (value == nullptr || (from_metatype != nullptr && may_intercept_writes(*from_metatype))) return general();
  Object* wrapped = unwrap(*value);
  bool reads_as_itself = value->type == types_.function || value->type == types_.method_descriptor ||
                         value->type == types_.slot_wrapper || is_plain_value(*value);
  if (wrapped == nullptr && !reads_as_itself) return general();
  guard({Condition::Equal, a(), constant(owner)}, Reason::WrongType);
  if (value->type == types_.class_method) return give_bound(*wrapped, constant(owner));
  give_attribute(constant(wrapped != nullptr ? wrapped : value));
}

Builder::Strategy Builder::plan_read(Type& type) {
  if (!lacks(type, {"__getattribute__"})) return {};
  auto reader = native_attribute_reader(t_, type);
  if (&type == types_.module && type.lookup(t_, name()) == nullptr) return {[this] { load_from_module(); }};
  if (reader == get_type_attribute) return {[this, &type] { load_from_class(type); }};
  bool is_sure = reader == generic_get_attribute;
  Object* found = class_attribute(type, name(), is_sure);
  if (!is_sure) return {};
  OwnPlace place = own_place(type, found, type.find(t_, name()).inline_index);
  bool is_plain = found != nullptr && is_plain_value(*found);
  auto planned = [&](const Action& action) {
    return Strategy{action, {{place.key(), reinterpret_cast<intptr_t>(found)}}};
  };
  Action give_own = [this, place] { give_attribute(present(load_own(place))); };
  if (place.kind == OwnPlace::Kind::Slot) return {give_own, {{place.key()}}};
  if (found == nullptr) return place.kind != OwnPlace::Kind::Nowhere ? planned(give_own) : Strategy();
  if (is_plain) {
    return planned([this, place, found] {
      Node* own = load_own(place);
      give_attribute(select(is_null(own), constant(found), own));
    });
  }
  if (may_intercept_writes(*found)) return plan_descriptor_read(type, *found);
  if (found->type->has(type_flag::kMethodLike)) {
    return planned([this, place, found] {
      require(is_null(load_own(place)));
      give_bound(*found, a());
    });
  }
  Object* wrapped = unwrap(*found);
  if (wrapped == nullptr) return place.kind != OwnPlace::Kind::Nowhere ? planned(give_own) : Strategy();
  return {[this, place, found, wrapped, &type] {
    require(is_null(load_own(place)));
    found->type == types_.class_method ? give_bound(*wrapped, constant(&type)) : give_attribute(constant(wrapped));
  }};
}

Builder::Strategy Builder::plan_descriptor_read(Type& type, Object& found) {
  std::array<intptr_t, 3> key = {-1, reinterpret_cast<intptr_t>(&found)};
  if (is_native_type(*found.type, "_collections._tuplegetter") && type.kind == Kind::Tuple) {
    return {[this, index = found.as<TupleField>().index] {
              require({Condition::Below, word(index), size_of(a(), *types_.tuple)});
              give_attribute(item_at(a(), *types_.tuple, word(index)));
            },
            key};
  }
  Descriptor* descriptor = own_descriptor(t_, type, &found);
  if (descriptor != nullptr && descriptor->owner.get() == types_.object && name().equals("__class__"))
    return {[this, &type] { give_attribute(constant(&type)); }};
  if (op() == Op::LoadMethod || !lacks(type, {"__getattr__"})) return {};
  if (descriptor != nullptr) {
    return {[this, descriptor] {
              give_call(JIT_HELPER(helper::read_accessor),
                        {a(), constant(&name()), address(descriptor->accessor, "accessor")});
            },
            key};
  }
  if (found.type != types_.property || !assume(found, Jit::kWhole)) return {};
  return {special_call(as_function(found.as<Property>().getter), {a()}, Then::Give, Expect::Value, false), key};
}

// An instance remembers the order in which its attributes were first set.
void Builder::note_assignment(OwnPlace place, bool has_few_names) {
  if (!has_few_names) {
    call_quietly(JIT_HELPER(quiet::note_attribute), Rep::None, {a(), word(place.index)});
    return;
  }
  Member count_member{"count", place.start + static_cast<int>(offsetof(InlineAttributes, count)), Rep::Word,
                      memory::kVolatile, 1};
  Member order{"order", place.start + static_cast<int>(offsetof(InlineAttributes, first_order)), Rep::Word,
               memory::kVolatile, 1};
  Node* count = load(a(), count_member);
  store(a(), order, word(place.index), count);
  store(a(), count_member, compute(Ir::Add, count, word(1)));
}

void Builder::store_own(OwnPlace place, bool has_few_names) {
  bool is_slot = place.kind == OwnPlace::Kind::Slot;
  if (Node* owner = a(); owner->is(Virtual::Instance) && !contains(b(), owner)) {
    int index = field_at(place.offset()) - (is_slot ? 0 : 1);
    if (!is_slot && field(owner, index) == nullptr) {
      std::span<Node* const> values = state_.fields(owner).subspan(field_at(place.start));
      auto count = std::ssize(values) - std::ranges::count(values, nullptr);
      set_field(owner, field::kOrder, word(field(owner, field::kOrder)->number | int64_t{place.index} << (4 * count)));
    }
    return store_in_virtual(owner, index, b());
  }
  if (place.kind == OwnPlace::Kind::Dict) return general();
  real(a());
  Node* old = load_own(place);
  bool was_set = record().has(Record::kWasSet), was_unset = record().has(Record::kWasUnset);
  if (!is_slot && record().is_usual() && was_set != was_unset && !decide(is_null(old)))
    was_set ? void(present(old)) : require(is_null(old));
  if (!is_slot) when(is_null(old), [&] { note_assignment(place, has_few_names); });
  if (decide(is_null(old)) == true) old = null();
  Node *owner = a(), *value = b();
  vacate_if(I::kOwnsB, ip().b);
  consume_operands();
  await(Then::Next);
  replace_reference(owner, attribute(name(), place.offset()), nullptr, old, value);
  finish();
}

Builder::Strategy Builder::plan_write(Type& type) {
  bool is_sure = type.slots.set_attribute == generic_set_attribute && lacks(type, {"__setattr__"});
  Object* found = class_attribute(type, name(), is_sure);
  if (!is_sure) return {};
  OwnPlace place = own_place(type, found, type.find(t_, name()).inline_index);
  if (place.kind == OwnPlace::Kind::Slot) return {[this, place] { store_own(place, true); }, {{place.key()}}};
  if (found != nullptr && found->type == types_.property && assume(*found, Jit::kWhole))
    return {special_call(as_function(found->as<Property>().setter), {a(), b()}, Then::Next, Expect::Nothing, true)};
  if (place.index < 0 || (found != nullptr && may_intercept_writes(*found))) return {};
  bool has_few_names = type.shape->count <= InlineAttributes::kOrderInHeader && assume(type, Jit::kLayout);
  return {[=, this] { store_own(place, has_few_names); }, {{place.key(), has_few_names ? 1 : 0}}};
}

}  // namespace imugi::jit
