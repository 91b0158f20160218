#include "jit/build/merges.h"

#include "object/number.h"

namespace imugi::jit {

namespace {

using enum Form::Kind;

bool is_first_visit(Nodes& visited, Node* object) {
  if (std::ranges::find(visited, object) != visited.end()) return false;
  visited.push_back(object);
  return true;
}

bool is_virtual(const Node* value) { return value != nullptr && value->is(Ir::Virtual); }

// A virtual instance's attributes are set or unset for sure, so their order must agree.
bool have_same_layout(const State& one, Node* a, const State& other, Node* b) {
  if (!is_virtual(a) || !is_virtual(b) || a->shape != b->shape || a->type != b->type) return false;
  std::span<Node*const> these = one.fields(a), those = other.fields(b);
  if (these.size() != those.size()) return false;
  if (a->is(Virtual::Function)) return std::ranges::equal(these.first(field::kDefaults), those.first(field::kDefaults));
  return !a->is(Virtual::Instance) ||
         (these[field::kOrder] == those[field::kOrder] &&
          std::ranges::equal(these, those, [](Node* x, Node* y) { return (x == nullptr) == (y == nullptr); }));
}

void raise_flag(bool& flag, bool wanted, bool& has_changed) {
  if (wanted && !flag) flag = has_changed = true;
}

}  // namespace

template <class F>
auto Merges::within(State& state, F&& f) {
  struct Swap {
    State &current, &other;
    ~Swap() { std::swap(current, other); }
  } swap{state_, state};
  std::swap(state_, state);
  return f();
}

bool Merges::is_held_once(const Plan& plan, const State& state, Node* value) {
  int holders = state.count_holders(graph_, value);
  for (size_t i = 0; i < plan.slots.size(); ++i)
    holders -= plan.slots[i].kind == Alias && state.slots()[i].value == value ? 1 : 0;
  return holders <= 1;
}

// Making one object real changes the others that hold it, so `get` reads the value afresh.
void Merges::settle(const Plan& plan, const Form& form, const std::function<Node*()>& get, Nodes& visited) {
  Node* value = get();
  if (!is_virtual(value) || form.kind == Alias) return;
  bool stays =
      form.kind == Same || (form.kind != Phi && value->shape == form.shape && is_held_once(plan, state_, value));
  if (!stays) return void(real(value));
  if (form.kind == Number || !is_first_visit(visited, value) || form.fields.size() != state_.fields(value).size())
    return;
  for (size_t i = 0; i < form.fields.size() && state_.made_for(value) == nullptr; ++i)
    settle(
        plan, form.fields[i], [&] { return field(value, static_cast<int>(i)); }, visited);
}

void Merges::widen_slots(Plan& plan, Sides& sides) {
  const std::vector<Slot>&references = sides.reference.slots(), &values = sides.other.slots();
  auto is_alias = [&](size_t slot, size_t earlier) {
    return references[slot].value == references[earlier].value && values[slot].value == values[earlier].value;
  };
  for (size_t i = 0; i < values.size(); ++i) {
    Form& form = plan.slots[i];
    Node *reference = references[i].value, *value = values[i].value;
    if (form.kind == Same && reference != value && reference != nullptr && value != nullptr) {
      for (size_t earlier = 0; earlier < i && form.kind == Same; ++earlier) {
        if (!is_alias(i, earlier)) continue;
        form = {.kind = Alias, .alias = earlier};
        sides.has_changed = true;
      }
    }
    if (form.kind == Alias && !is_alias(i, form.alias)) diverge(form, reference, value, sides);
    if (form.kind != Alias) widen(form, reference, value, sides);
  }
}

void Merges::diverge(Form& form, Node* reference, Node* value, Sides& sides) {
  sides.has_changed = true;
  Node* number = reference != nullptr && is_virtual_number(reference) ? reference : value;
  if (number != nullptr && is_virtual_number(number)) {
    form = {.kind = Number, .shape = number->shape, .fields = {{.kind = Phi}, {}}};
  } else if (reference != value && have_same_layout(sides.reference, reference, sides.other, value)) {
    form = {.kind = Container, .shape = value->shape};
  } else {
    form = {.kind = Phi};
  }
}

void Merges::widen_fields(Form& form, Node* reference, Node* value, Sides& sides) {
  if (!have_same_layout(sides.reference, reference, sides.other, value)) {
    form = {.kind = Phi};
    sides.has_changed = true;
    return;
  }
  if (!is_first_visit(sides.visited, value)) return;
  std::span<Node*const> references = sides.reference.fields(reference), values = sides.other.fields(value);
  form.fields.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) widen(form.fields[i], references[i], values[i], sides);
}

void Merges::widen(Form& form, Node* reference, Node* value, Sides& sides) {
  if (form.kind == Same && reference != value) diverge(form, reference, value, sides);
  if (form.kind == Container || (form.kind == Same && is_virtual(value)))
    return widen_fields(form, reference, value, sides);
  if (form.kind == Same) return raise_flag(form.is_owned, sides.other.owns(value), sides.has_changed);
  // A path that has had an object made for another slot has not been settled for this one.
  bool is_unsettled = is_virtual(value) &&
                      (form.kind == Phi || value->shape != form.shape || !is_held_once(sides.plan, sides.other, value));
  if (is_unsettled) {
    sides.has_changed = true;
  } else if (form.kind == Number) {
    admit_number(form, value, sides.other, sides);
  } else {
    admit(form, value, sides.other, sides);
  }
}

void Merges::admit(Form& form, Node* value, State& state, Sides& sides) {
  if (value != nullptr && value->rep != Rep::Object) return;
  auto [is_nullable, type] = within(state, [&] {
    return value != nullptr ? std::pair(may_be_null(value), type_of(value)) : std::pair<bool, Type*>(true, nullptr);
  });
  raise_flag(form.is_nullable, is_nullable, sides.has_changed);
  if (value == nullptr || value == null()) return;
  raise_flag(form.is_owned, state.owns(value), sides.has_changed);
  raise_flag(form.is_counted, !value->has(Node::kUncounted), sides.has_changed);
  if (form.has_type && (form.type == type || form.type == nullptr)) return;
  form.type = std::exchange(form.has_type, true) ? nullptr : type;
  sides.has_changed = true;
}

void Merges::admit_number(Form& form, Node* value, State& state, Sides& sides) {
  if (form.shape == Virtual::Int && is_cached_int(value)) return;
  bool may_be_unbound = value == nullptr || within(state, [&] { return may_be_null(value); });
  raise_flag(form.is_nullable, may_be_unbound, sides.has_changed);
  Node* box = is_virtual(value) ? state.fields(value)[field::kBox] : value;
  if (box == nullptr && !may_be_unbound) return;
  Form& boxes = form.fields[field::kBox];
  if (std::exchange(boxes.kind, Phi) != Phi) sides.has_changed = true;
  boxes.is_nullable = true;
  admit(boxes, box, state, sides);
}

bool Merges::reconcile(Plan& plan, std::span<State> paths) {
  plan.slots.resize(paths.front().slots().size());
  for (bool was_widened = false;; was_widened = true) {
    for (State& path : paths) {
      within(path, [&] {
        Nodes visited;
        for (size_t i = 0; i < plan.slots.size(); ++i) {
          if (is_virtual(state_.slots()[i].value))
            settle(
                plan, plan.slots[i], [this, i] { return state_.slots()[i].value; }, visited);
        }
      });
    }
    bool has_changed = false;
    for (State& path : paths) {
      Sides sides{paths.front(), path, plan};
      widen_slots(plan, sides);
      has_changed = has_changed || sides.has_changed;
    }
    if (!has_changed) return was_widened;
  }
}

Node* Merges::instantiate(const Form& form, Node* value, const State& example, State& merged, Nodes& visited) {
  auto make_phi = [&](Rep rep) { return merged.block->phis.emplace_back(graph_.make(Ir::Phi, rep, {})); };
  if (form.kind == Phi) {
    Node* phi = make_phi(value != nullptr ? value->rep : Rep::Object);
    if (phi->rep != Rep::Object) return phi;
    phi->flags = (form.is_nullable ? Node::kNullable : 0) | (form.is_counted ? 0 : Node::kUncounted);
    phi->type = form.type;
    if (form.is_owned) merged.own(phi);
    return phi;
  }
  if (form.kind == Number) {
    Node* number = make_phi(form.shape == Virtual::Int ? Rep::Word : Rep::Real);
    Node* box = instantiate(form.fields[field::kBox], nullptr, example, merged, visited);
    Type* type = form.shape == Virtual::Int ? types_.integer : types_.floating;
    bool is_mixed = box != nullptr && form.fields[field::kBox].has_type && box->type != type;
    Node* made = make_virtual(form.shape, is_mixed ? nullptr : type, {number, box});
    made->flags = form.is_nullable ? Node::kNullable : 0;
    return made;
  }
  if (!is_virtual(value)) {
    if (form.is_owned && !merged.owns(value)) merged.own(value);
    return value;
  }
  if (!is_first_visit(visited, value)) return value;
  std::span<Node*> fields = graph_.copy(example.fields(value));
  for (size_t i = 0; i < fields.size(); ++i)
    fields[i] = instantiate(form.fields[i], fields[i], example, merged, visited);
  if (form.kind == Container) return make_virtual(value->shape, value->type, fields);
  if (!std::ranges::equal(fields, example.fields(value))) merged.set_fields(value, fields);
  return value;
}

State Merges::open_merge(const Plan& plan, State& example) {
  State merged = example;
  merged.block = graph_.make_block();
  merged.begin_instruction(example.level().ip);
  for (Node* value : example.owned()) merged.disown(value);
  Nodes visited;
  for (size_t i = 0; i < plan.slots.size(); ++i) {
    const Form& form = plan.slots[i];
    Node* value = form.kind == Alias ? merged.slots()[form.alias].value
                                     : instantiate(form, example.slots()[i].value, example, merged, visited);
    merged.edit_slots()[i].value = value;
  }
  return merged;
}

void Merges::connect(const Form& form, const State& merged, Node* target, Node* value, int path, Nodes& visited) {
  if (form.kind == Phi) {
    if (value == nullptr) value = null();
    if (form.is_owned) hand_over(value);
    target->inputs[path] = value;
  } else if (form.kind == Number) {
    Node *phi = target->inputs[field::kNumber], *box_phi = target->inputs[field::kBox];
    Node *number = graph_.constant(phi->rep, 0), *box = null();
    if (is_virtual(value)) {
      number = field(value, field::kNumber);
      box = field(value, field::kBox);
    } else if (form.shape == Virtual::Int && is_cached_int(value)) {
      number = word(value->object()->as<Int>().compact_value());
    } else {
      box = value;
    }
    phi->inputs[path] = number;
    if (box_phi == nullptr) return;
    // Here null means that there is no box, so a variable that is unbound has a mark in its place.
    Node* unbound = constant(&request_.unbound);
    bool may_be_unbound = value == nullptr || (!is_virtual(value) && may_be_null(value));
    connect(form.fields[field::kBox], merged, box_phi, box, path, visited);
    if (may_be_unbound) box_phi->inputs[path] = value == nullptr ? unbound : select(is_null(value), unbound, value);
  } else if (is_virtual(target)) {
    if (!is_first_visit(visited, target)) return;
    for (size_t i = 0; i < form.fields.size(); ++i)
      connect(form.fields[i], merged, merged.fields(target)[i], field(value, static_cast<int>(i)), path, visited);
  } else if (merged.owns(target) && is_first_visit(visited, target)) {
    hand_over(target);
  }
}

void Merges::close_merge(const Plan& plan, const State& merged, std::span<State> paths) {
  Nodes unset(paths.size());
  for (Node* phi : merged.block->phis) phi->inputs = graph_.copy<Node*>(unset);
  for (int path = 0; path < std::ssize(paths); ++path) {
    within(paths[path], [&] {
      Nodes visited;
      for (size_t i = 0; i < plan.slots.size(); ++i) {
        if (plan.slots[i].kind != Alias)
          connect(plan.slots[i], merged, merged.slots()[i].value, state_.slots()[i].value, path, visited);
      }
      jump_to(merged.block, path);
    });
  }
}

void Merges::merge(std::vector<State>& paths) {
  if (paths.size() == 1) {
    state_ = std::move(paths.front());
    if (state_.block->is_aside) jump_to(graph_.make_block());
    return;
  }
  for (State& path : std::span(paths).first(paths.size() - 1)) path.block->is_aside |= path.block->index < 0;
  Plan plan;
  reconcile(plan, paths);
  State merged = open_merge(plan, paths.front());
  for (State& path : std::span(paths).subspan(1))
    std::erase_if(merged.facts, [&](const Fact& fact) { return !path.knows(fact); });
  close_merge(plan, merged, paths);
  state_ = std::move(merged);
  place(state_.block);
}

}  // namespace imugi::jit
