// Speculating. What has been rare is left to a guard; once that has failed, it gets a path to the general case.
#include "jit/build/builder.h"

namespace imugi::jit {

namespace {

Fact set_fact(Node* value) { return {value, nullptr, 0, Ir::GuardOneOf, 0}; }

}  // namespace

void Builder::divert(Test test) {
  fork(
      test, [this] { general(); }, true);
}

void Builder::require(Test test) {
  record().is_usual() && decide(test) != false ? guard(test, Reason::Unusual) : divert(!test);
}

// For the answer of a helper that has acted unless the test fails.
void Builder::require_done(Test test) {
  require(test);
  if (record().is_usual()) state_.block->nodes.back()->flags |= Node::kMustHold;
}

// The action must leave the frames as they were.
void Builder::when(Test test, const Action& action) {
  if (decide(test) == true) return action();
  std::vector<State> paths;
  auto aside = [&] {
    action();
    paths.push_back(std::move(state_));
  };
  fork(test, aside, true);
  paths.push_back(std::move(state_));
  merge(paths);
}

Node* Builder::present(Node* value) {
  bool is_unshared = !state_.block->nodes.empty() && state_.block->nodes.back() == value;
  require(!is_null(value));
  if (is_unshared) value->flags &= ~Node::kNullable;
  return value;
}

Test Builder::has_type(Node* value, Type& type) {
  value = current(value);
  if (Type* known = type_of(value)) return always(known == &type);
  if (Object* object = value->object(); object != nullptr && !object->type->is_class())
    return always(object->type == &type);
  if (value->is(Ir::Constant) && !type.is_class()) return always(false);
  if (&type == types_.none) return identity(value, none());
  return {Condition::Equal, load(real(value), member::kType), constant(&type)};
}

void Builder::guard_type(Node* value, Type& type) { narrow(value, type, true); }

void Builder::narrow(Node* value, Type& type, bool is_only_one) {
  Test test = has_type(value, type);
  is_only_one ? guard(test, Reason::WrongType) : divert(!test);
  if (type_of(current(value)) == nullptr) know_type(real(value), type);
}

// Null if there have been several.
Type* Builder::guard_other_type(Node* value) {
  if (Type* known = type_of(current(value))) return known;
  Type* seen = request_.tickets.find<Type>(record().other);
  if (seen == nullptr || record().has(Record::kManyOthers) || !record().trusts_types() || !assume_type(*seen))
    return nullptr;
  guard_type(value, *seen);
  return seen;
}

std::vector<Type*> Builder::seen_types() {
  std::vector<Type*> types;
  if (record().has(Record::kMany)) return types;
  for (Ticket ticket : record().seen) {
    Type* type = request_.tickets.find<Type>(ticket);
    if (type != nullptr && std::ranges::count(types, type) == 0) types.push_back(type);
  }
  return types;
}

void Builder::guard_one_of(Node* value, const std::vector<Type*>& types) {
  if (types.size() == 1) return guard_type(value, *types[0]);
  Nodes inputs = {load(value, member::kType)};
  for (Type* type : types) inputs.push_back(constant(type));
  may_exit(emit(Ir::GuardOneOf, Rep::None, inputs), Reason::WrongType);
  Fact fact = set_fact(value);
  fact.result = word(std::ssize(type_sets_));
  type_sets_.push_back(types);
  state_.learn(fact);
}

void Builder::dispatch(Node* value, const Planner& plan, const Action& otherwise) {
  auto follow = [&](const Action& action) { action ? action() : otherwise ? otherwise() : general(); };
  if (Type* known = type_of(current(value))) return follow(plan(*known).action);
  value = real(value);
  if (value->is(Ir::Constant)) return follow(nullptr);
  struct Group {
    Strategy strategy;
    std::vector<Type*> types;
  };
  const Fact* checked = state_.find(set_fact(value));
  std::vector<Type*> types = checked != nullptr ? type_sets_[checked->result->number] : seen_types();
  bool is_sure = checked != nullptr, is_closed = !types.empty() && (is_sure || record().trusts_types());
  std::vector<Group> groups;
  for (Type* type : types) {
    Strategy strategy = assume_type(*type) ? plan(*type) : Strategy();
    auto group =
        std::ranges::find_if(groups, [&](Group& other) { return strategy.key && strategy.key == other.strategy.key; });
    if (!strategy.action) {
      is_closed = false;
    } else {
      (group != groups.end() ? *group : groups.emplace_back(Group{std::move(strategy)})).types.push_back(type);
    }
  }
  // The last group needs no branch. None is the cheapest to tell.
  std::ranges::stable_sort(groups, {},
                           [&](const Group& group) { return group.types[0] == types_.none ? 0 : group.types.size(); });
  for (Group& group : groups) {
    if (is_closed && &group == &groups.back()) {
      if (!is_sure) guard_one_of(value, group.types);
      if (group.types.size() == 1) know_type(value, *group.types[0]);
      return group.strategy.action();
    }
    std::vector<State> paths;
    follow_path([&] {
      for (Type* type : group.types) {
        fork(has_type(value, *type), [&] {
          know_type(value, *type);
          paths.push_back(std::exchange(state_, {}));
        });
      }
    });
    State rest = std::move(state_);
    if (!paths.empty()) {
      merge(paths);
      follow_path(group.strategy.action);
    }
    state_ = std::move(rest);
    if (state_.block == nullptr) return;
  }
  follow(nullptr);
}

Object* Builder::class_attribute(Type& type, Str& name, bool& is_sure) {
  is_sure = is_sure && assume_attribute(type, name);
  return is_sure ? type.lookup(t_, name) : nullptr;
}

// Whether none of its classes defines any of these.
bool Builder::lacks(Type& type, std::initializer_list<Literal> names) {
  if (!type.is_class()) return true;
  bool is_sure = true;
  return std::ranges::all_of(names, [&](Literal literal) {
    Object* found = class_attribute(type, t_.name(literal), is_sure);
    return is_sure && found == t_.type(*type.native_spec).lookup(t_, literal);
  });
}

// The list or tuple that a subclass is, as far as these methods go; otherwise the type itself.
Type& Builder::acting_as(Type& type, std::initializer_list<Literal> names) {
  Type* base = type.kind == Kind::List ? types_.list : type.kind == Kind::Tuple ? types_.tuple : nullptr;
  return base != nullptr && type.native_spec == base->spec && lacks(type, names) ? *base : type;
}

Function* Builder::python_method(Type& type, Literal name) {
  bool is_sure = type.is_class();
  Object* found = class_attribute(type, t_.name(name), is_sure);
  return found != nullptr ? cast_if_exact<Function>(*found) : nullptr;
}

}  // namespace imugi::jit
