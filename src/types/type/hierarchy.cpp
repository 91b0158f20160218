// Bases, layouts and the method resolution order.
#include <algorithm>

#include "bind/bind.h"
#include "object/instance.h"
#include "object/interpreter.h"
#include "object/str_builder.h"
#include "object/type_setup.h"
#include "object/vector.h"
#include "types/charge.h"
#include "types/type/create.h"
#include "types/type/slot_dispatch.h"

namespace imugi {

namespace {

// The nearest type that gives its instances fields of their own. A __dict__ or __weakref__ does not count.
Type& solid_base(Type& type) {
  Type* step = &type;
  while (step->base &&
         (step->is_class() ? step->member_count == 0
                           : step->basic_size == step->base->basic_size && step->kind == step->base->kind)) {
    step = step->base.get();
  }
  return *step;
}

bool adds_nothing(Type& type) {
  Type* base = type.base.get();
  return type.is_class() && type.basic_size == base->basic_size && type.prefix_size == base->prefix_size &&
         has_instance_dict(type) == has_instance_dict(*base);
}

Result<bool> have_same_layout(Thread& t, Type& one, Type& other) {
  if (one.prefix_size != other.prefix_size || has_instance_dict(one) != has_instance_dict(other)) return false;
  Type* first = &one;
  Type* second = &other;
  while (adds_nothing(*first)) first = first->base.get();
  while (adds_nothing(*second)) second = second->base.get();
  if (first == second) return true;
  if (!first->is_class() || !second->is_class() || first->base.get() != second->base.get() ||
      first->basic_size != second->basic_size || first->weak_offset != second->weak_offset ||
      first->dict_offset != second->dict_offset) {
    return false;
  }
  return same_or_equal(t, *first->member_names, *second->member_names);
}

Failure raise_inconsistent(Thread& t, const Vector<std::span<Object* const>>& orders) {
  StrBuilder names(t);
  for (Size i = 0; i < orders.size(); ++i) {
    auto has_same_head = [&](auto order) { return !order.empty() && order[0] == orders[i][0]; };
    if (orders[i].empty() || std::any_of(orders.begin(), orders.begin() + i, has_same_head)) continue;
    if (names.size() != 0) names.append_ascii(", ");
    names.append(*orders[i][0]->as<Type>().name_object);
  }
  return t.raise(exc::TypeError, "Cannot create a consistent method resolution\norder (MRO) for bases {}",
                 *TRY(names.finish()));
}

struct OldMro {
  Ref<Type> type;
  Ref<Tuple> mro;
};

Result<void> reassign_mros(Thread& t, Type& type, Vector<OldMro>& undo) {
  Recursion level(t);
  TRY(level.check());
  TRY(undo.push(t, {retain(type), retain(type.mro)}));
  TRY(assign_mro(t, type));
  for (uint32_t i = 0; i < type.subclass_count; ++i) {
    if (type.subclasses[i]->refcount > 0) TRY(reassign_mros(t, *retain(type.subclasses[i]), undo));
  }
  return {};
}

}  // namespace

Result<Type*> most_derived_metaclass(Thread& t, Type& given, Tuple& bases) {
  Type* winner = &given;
  for (Object* base : bases) {
    if (winner->is_subtype_of(*base->type)) continue;
    if (!base->type->is_subtype_of(*winner)) {
      return t.raise(exc::TypeError,
                     "metaclass conflict: the metaclass of a derived class must be a (non-strict) subclass of the "
                     "metaclasses of all its bases");
    }
    winner = base->type;
  }
  return winner;
}

Result<Type*> layout_base(Thread& t, Tuple& bases) {
  Type* best = nullptr;
  for (Object* entry : bases) {
    auto* base = cast_if<Type>(*entry);
    if (base == nullptr) return t.raise(exc::TypeError, "bases must be types");
    if (!base->has(type_flag::kBaseType))
      return t.raise(exc::TypeError, "type '{}' is not an acceptable base type", *base);
    if (best != nullptr && solid_base(*best).is_subtype_of(solid_base(*base))) {
      // Among bases of one layout, the native one nearest to the class knows how to construct it.
      if (&solid_base(*best) == &solid_base(*base) && best->native_spec == &kObjectSpec &&
          base->native_spec != &kObjectSpec)
        best = base;
      continue;
    }
    if (best != nullptr && !solid_base(*base).is_subtype_of(solid_base(*best)))
      return t.raise(exc::TypeError, "multiple bases have instance lay-out conflict");
    best = base;
  }
  return best;
}

Result<void> check_same_layout(Thread& t, Type& from, Type& to, const char* attribute) {
  if (TRY(have_same_layout(t, from, to))) return {};
  bool frees_alike = from.has(type_flag::kCollected) == to.has(type_flag::kCollected);
  return t.raise(exc::TypeError, "{} assignment: '{}' {} differs from '{}'", attribute, to,
                 frees_alike ? "object layout" : "deallocator", from);
}

Result<Ref<List>> linearize(Thread& t, Type& type) {
  Ref<List> result = TRY(List::make(t));
  TRY(result->append(t, retain(type)));
  Vector<std::span<Object* const>> orders;
  for (Object* const& entry : *type.bases) {
    Type& base = entry->as<Type>();
    if (t.is_stoppable) TRY(charge_without_signals(t));
    if (!base.mro) return t.raise(exc::TypeError, "Cannot extend an incomplete type '{}'", base);
    if (std::find(&entry + 1, type.bases->end(), entry) != type.bases->end())
      return t.raise(exc::TypeError, "duplicate base class {}", *base.name_object);
    TRY(orders.push(t, base.mro->span()));
  }
  if (orders.size() == 1) {
    TRY(result->extend(t, *(*type.bases)[0].as<Type>().mro));
    return result;
  }
  TRY(orders.push(t, type.bases->span()));
  auto is_in_a_tail = [&](Object* candidate) {
    return t.interpreter.is_stopped() || std::any_of(orders.begin(), orders.end(), [&](auto order) {
             return !order.empty() && std::find(order.begin() + 1, order.end(), candidate) != order.end();
           });
  };
  while (!std::all_of(orders.begin(), orders.end(), [](auto order) { return order.empty(); })) {
    auto* chosen = std::find_if(orders.begin(), orders.end(),
                                [&](auto order) { return !order.empty() && !is_in_a_tail(order[0]); });
    if (t.is_stoppable) TRY(charge_without_signals(t, orders.size()));
    if (chosen == orders.end()) return raise_inconsistent(t, orders);
    Object* next = chosen->front();
    TRY(result->append(t, retain(next)));
    for (auto& order : orders) {
      if (!order.empty() && order[0] == next) order = order.subspan(1);
    }
  }
  return result;
}

Result<void> assign_mro(Thread& t, Type& type) {
  bool is_custom = type.type != t.types.type && type.type->lookup(t, "mro") != t.types.type->lookup(t, "mro");
  Ref<> order = is_custom ? TRY(call(t, *TRY(find_special(t, type, "mro")))) : TRY(linearize(t, type));
  Ref<Tuple> mro = TRY(Tuple::from_iterable(t, *order));
  if (mro->size == 0) return t.raise(exc::TypeError, "type MRO must not be empty");
  for (Object* entry : *mro) {
    if (!is<Type>(*entry)) return t.raise(exc::TypeError, "mro() returned a non-class ('{}')", *entry->type);
    if (entry->as<Type>().has(type_flag::kForeignMro)) is_custom = true;
    if (!is_custom) continue;
    Type *step = &type, *solid = &solid_base(entry->as<Type>());
    while (step != nullptr && step != solid) step = step->base.get();
    if (step == nullptr)
      return t.raise(exc::TypeError, "mro() returned base with unsuitable layout ('{}')", entry->as<Type>());
  }
  type.modified();
  if (is_custom) type.flags |= type_flag::kForeignMro;
  type.mro = std::move(mro);
  return {};
}

Result<void> set_bases(Thread& t, Type& type, Object* value) {
  auto* bases = cast_if<Tuple>(*value);
  if (bases == nullptr)
    return t.raise(exc::TypeError, "can only assign tuple to {}.__bases__, not {}", type, *value->type);
  if (bases->size == 0) return t.raise(exc::TypeError, "can only assign non-empty tuple to {}.__bases__, not ()", type);
  for (Object* entry : *bases) {
    if (!is<Type>(*entry))
      return t.raise(exc::TypeError, "{}.__bases__ must be tuple of classes, not '{}'", type, *entry->type);
    bool is_cycle = entry->as<Type>().is_subtype_of(type);
    for (Type* step = &entry->as<Type>(); step != nullptr; step = step->base.get())
      is_cycle = is_cycle || step == &type;
    if (is_cycle) return t.raise(exc::TypeError, "a __bases__ item causes an inheritance cycle");
  }
  Ref<Type> base = retain(TRY(layout_base(t, *bases)));
  TRY(check_same_layout(t, *type.base, *base, "__bases__"));

  auto relink = [&](Tuple& new_bases, Type& new_base) -> Result<void> {
    type.modified();
    for (Object* old : *type.bases) remove_subclass(old->as<Type>(), type);
    type.bases = retain(new_bases);
    type.base = retain(new_base);
    for (Object* entry : new_bases) TRY(add_subclass(t, entry->as<Type>(), type));
    return {};
  };
  Ref<Tuple> old_bases = retain(type.bases);
  Ref<Type> old_base = retain(type.base);
  Vector<OldMro> undo;
  if (relink(*bases, *base).failed() || reassign_mros(t, type, undo).failed()) {
    if (type.bases.get() != bases) return Failure{};  // A custom mro() has assigned other bases, and those stand.
    while (!undo.empty()) {
      OldMro old = undo.pop();
      old.type->modified();
      old.type->mro = std::move(old.mro);
    }
    TRY(relink(*old_bases, *old_base));
    return Failure{};
  }
  for (OldMro& changed : undo) update_slots(t, *changed.type);
  return {};
}

}  // namespace imugi
