// Writing a state down as a recipe.
#include "jit/build/members.h"
#include "jit/build/state.h"

namespace imugi::jit {

namespace {

class RecipeWriter {
 public:
  RecipeWriter(Graph& graph, const State& state) : graph_(graph), state_(state), mark_(graph.new_mark()) {
    for (auto* bytes : {&items_, &rest_}) bytes->reserve(256);
    values_.reserve(32);
  }

  Snapshot* run(Node* resident, Entrance entrance) {
    if (resident != nullptr) item_for(resident);
    write_number(rest_, item_for(state_.result()));
    const std::vector<Level>& levels = state_.levels();
    int depth = entrance == Entrance::Loop ? -1 : 0;
    for (size_t i = 0; i < levels.size(); ++i) {
      write_level(levels[i], i + 1 < levels.size() ? levels[i + 1].first_slot : state_.slots().size(),
                  i == 0 && resident != nullptr);
      depth += levels[i].expect == Expect::Comparison ? 2 : 1;
    }
    std::vector<uint8_t> recipe;
    recipe.reserve(items_.size() + rest_.size() + 8 * levels.size());
    write_number(recipe, levels.size());
    for (const Level& level : levels) {
      write_number(recipe, graph_.pool_index(reinterpret_cast<uintptr_t>(&level.scope->history.code)));
      write_number(recipe, level.scope->index_of(level.ip));
    }
    write_number(recipe, chore_count_);
    write_number(recipe, item_count_);
    for (auto* bytes : {&items_, &rest_}) recipe.insert(recipe.end(), bytes->begin(), bytes->end());
    Snapshot snapshot{graph_.copy<Node*>(values_), graph_.copy<uint8_t>(recipe), depth};
    return graph_.copy<Snapshot>({&snapshot, 1}).data();
  }

 private:
  void write_level(const Level& level, size_t end, bool is_resident) {
    write_number(rest_, static_cast<uint32_t>(level.expect));
    write_number(rest_, static_cast<uint32_t>(level.then));
    std::span<const Slot> slots(state_.slots().data() + level.first_slot, end - level.first_slot);
    if (level.then != Then::Return) {
      if (!is_resident) write_number(rest_, item_for(slots[0].value));
      slots = slots.subspan(1);
    }
    auto matters = [](const Slot& slot) { return slot.value != nullptr || slot.duty > Duty::Release; };
    write_number(rest_, std::ranges::count_if(slots, matters));
    for (const Slot& slot : slots) {
      if (!matters(slot)) continue;
      chore_count_ += slot.duty != Duty::Register ? 1 : 0;
      write_number(rest_, static_cast<uint32_t>(slot.duty));
      write_number(rest_, slot.duty == Duty::Register ? &slot - slots.data() : slot.target);
      write_number(rest_, slot.duty <= Duty::Store ? item_for(slot.value) : slot.row);
    }
  }

  uint32_t item_for(Node* value) {
    if (value == nullptr) return 0;
    if (std::exchange(value->mark, mark_) == mark_) return value->index;
    if (value->is(Ir::Virtual)) {
      write_virtual(value->shape, value->type, state_.fields(value));
    } else if (value->is(Ir::BoxBool)) {
      write_virtual(Virtual::Bool, nullptr, value->inputs);
    } else {
      write_leaf(value);
    }
    return value->index = ++item_count_;
  }

  void write_virtual(Virtual shape, Type* type, std::span<Node* const> fields) {
    for (Node* field : fields) item_for(field);
    write_number(items_, (item::kFirstVirtual + static_cast<uint32_t>(shape)) << item::kKindShift);
    write_number(items_, graph_.pool_index(reinterpret_cast<uintptr_t>(type)));
    write_number(items_, fields.size());
    for (Node* field : fields) write_number(items_, item_for(field));
  }

  void write_leaf(Node* value) {
    uint32_t kind = value->is(Ir::Constant)       ? item::kConstant
                    : value->has(Node::kResident) ? item::kResident
                                                  : item::kComputed;
    uint32_t flags = value->rep != Rep::Object ? 0 : item::kIsObject | (state_.owns(value) ? item::kIsOwned : 0);
    write_number(items_, kind << item::kKindShift | flags);
    if (kind == item::kComputed) values_.push_back(value);
    if (kind == item::kConstant) write_number(items_, graph_.pool_index(value->number));
    if (kind == item::kResident)
      write_number(items_, (value->number - member::kFrameRegister.offset) / sizeof(Object*));
  }

  Graph& graph_;
  const State& state_;
  uint32_t mark_;
  uint32_t item_count_ = 0, chore_count_ = 0;
  std::vector<uint8_t> items_, rest_;
  std::vector<Node*> values_;
};

}  // namespace

Snapshot* take_snapshot(Graph& graph, const State& state, Node* resident, Entrance entrance) {
  return RecipeWriter(graph, state).run(resident, entrance);
}

}  // namespace imugi::jit
