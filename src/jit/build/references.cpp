// Retaining and releasing, as late and as seldom as possible.
#include "jit/build/references.h"

#include "object/instance.h"

namespace imugi::jit {

void References::retain(Node* value) {
  if (value == null()) return;
  bool is_nullable = may_be_null(value);
  emit(Ir::Retain, Rep::None, {value})->flags = is_nullable ? Node::kNullable : 0;
}

void References::hand_over(Node* value) {
  if (!state_.disown(value)) retain(value);
}

void References::take_over(Node* displaced) {
  protect_borrowed(displaced);
  if (displaced == null()) return;
  if (!state_.owns(displaced) && !displaced->has(Node::kUncounted)) return state_.own(displaced);
  // It has another holder, so this frees nothing.
  bool is_nullable = may_be_null(displaced);
  emit(Ir::Release, Rep::None, {displaced})->flags = Node::kNumber | (is_nullable ? Node::kNullable : 0);
}

void References::protect_borrowed(Node* like) {
  Nodes borrowed;
  state_.for_each_holding(graph_, [&](Node* value) {
    if (value->rep == Rep::Object && !value->is(Ir::Virtual) && !value->has(Node::kUncounted) && !state_.owns(value))
      borrowed.push_back(value);
  });
  if (borrowed.empty()) return;
  Type* type = like != nullptr && like != null() ? type_of(like) : nullptr;
  for (Node* value : borrowed) {
    if (value == like || like == null() || state_.owns(value)) continue;
    if (value->holder != nullptr && state_.count_holders(graph_, value->holder) != 0) continue;
    if (Type* own = type != nullptr ? type_of(value) : nullptr; own != nullptr && own != type) continue;
    retain(value);
    state_.own(value);
  }
}

void References::add_chore(Node* value, Duty duty, int target, int row) {
  state_.edit_slots().push_back({value, duty, static_cast<uint16_t>(target), static_cast<uint16_t>(row)});
}

void References::add_first_chore(Node* released) {
  if (released == nullptr || released->rep != Rep::Object) return;
  std::vector<Slot>& slots = state_.edit_slots();
  slots.insert(slots.begin() + static_cast<ptrdiff_t>(state_.level().first_chore()), {released, Duty::Release});
}

void References::do_chores() {
  for (size_t first = state_.level().first_chore(); first < state_.slots().size();) {
    std::vector<Slot>& slots = state_.edit_slots();
    Slot chore = slots[first];
    slots.erase(slots.begin() + static_cast<ptrdiff_t>(first));
    if (chore.duty == Duty::Store) std::swap(chore.value, slots[state_.level().first_slot + 1 + chore.target].value);
    drop(chore.value);
  }
}

bool References::is_number_box(Node* value) {
  Type* type = type_of(value);
  return type != nullptr &&
         (type == types_.integer || type == types_.floating || type == types_.boolean || type == types_.none);
}

void References::drop(Node* value) {
  if (value == nullptr || (!value->is(Ir::Virtual) && !state_.owns(value))) return;
  if (state_.count_holders(graph_, value) != 0) return;
  if (value->is(Ir::Virtual)) return dissolve(value);
  state_.disown(value);
  release(value);
}

Node* References::release(Node* value, Node* unless) {
  bool is_number = is_number_box(value), is_nullable = may_be_null(value);
  if (!is_number) {
    protect_borrowed();
    if (pending_test_) state_.set_result(box_bool(*std::exchange(pending_test_, std::nullopt)));
  }
  Node* node =
      unless != nullptr ? emit(Ir::Release, Rep::None, {value, unless}) : emit(Ir::Release, Rep::None, {value});
  node->flags = (is_number ? Node::kNumber : 0) | (is_nullable ? Node::kNullable : 0);
  return is_number ? node : may_exit(node, Reason::Observed);
}

// Its fields are released next, in the order that its destructor would take.
void References::dissolve(Node* object) {
  Nodes order(state_.fields(object).begin(), state_.fields(object).end());
  if (object->is(Virtual::Tuple)) std::ranges::reverse(order);
  if (object->is(Virtual::Zip)) {  // It would have two tuples.
    auto middle = order.begin() + std::ssize(order) / 2;
    std::reverse(order.begin(), middle);
    std::reverse(middle, order.end());
  }
  if (object->is(Virtual::Slice)) std::rotate(order.begin(), order.end() - 1, order.end());
  if (object->is(Virtual::Instance)) {
    std::span<Node* const> all = state_.fields(object);
    auto at = [&](int64_t offset) {
      return all.begin() + field::kFirstAttribute + (offset - sizeof(Object)) / sizeof(Object*);
    };
    order.clear();
    for (Type* type = object->type; type->is_class(); type = type->base.get()) {
      if (type->member_count != 0)
        order.insert(order.end(), at(type->first_member_offset), at(type->first_member_offset) + type->member_count);
    }
    order.insert(order.end(), at(object->type->basic_size), all.end());
    order.push_back(all[field::kClass]);
  }
  state_.forget_fields(object);
  for (auto part = order.rbegin(); part != order.rend(); ++part) add_first_chore(*part);
}

// The operands have been left to chores already, and the level says how it goes on.
void References::replace_reference(Node* base, const Member& member, Node* index, Node* old, Node* value) {
  // An operand that is only borrowed need not be protected for the sake of its own release.
  std::vector<Slot>& slots = state_.edit_slots();
  auto is_borrowed = [&](Slot& chore) { return !chore.value->is(Ir::Virtual) && !state_.owns(chore.value); };
  slots.erase(
      std::remove_if(slots.begin() + static_cast<ptrdiff_t>(state_.level().first_chore()), slots.end(), is_borrowed),
      slots.end());
  bool may_reuse = is_unboxed(value) && !field(value, field::kNumber)->is(Ir::Constant) && old != null();
  Type* old_type = may_reuse ? type_of(old) : nullptr;
  if (!may_reuse || (old_type != nullptr && old_type != value->type) || old->has(Node::kUncounted) ||
      state_.count_holders(graph_, old) != 0) {
    value = real(value);
    hand_over(value);
    store(base, member, value, index);
    take_over(old);
    return add_first_chore(old);
  }
  protect_borrowed(old);
  Node* number = field(value, field::kNumber);
  bool is_nullable = may_be_null(old);
  Node* box = emit(Ir::Rebox, Rep::Object, {number, old});
  box->flags = (old_type != nullptr ? Node::kNumber : 0) | (is_nullable ? Node::kFromNullable : 0);
  box->type = value->type;
  know_number(box, number);
  state_.replace(graph_, value, box);
  store(base, member, box, index);
  if (old_type == nullptr) release(old, box);
}

}  // namespace imugi::jit
