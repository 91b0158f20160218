#include "jit/run/assumptions.h"

#include "jit/run/unit.h"

namespace imugi::jit {

namespace {

constexpr int kMostChanges = 8;

int changes_allowed(const Assumption& assumption) {
  if (assumption.part == Jit::kWhole || assumption.part == Jit::kLayout) return kMostChanges;
  return is<Dict>(*assumption.owner) ? 0 : 1;
}

// Only these say when they die, so only these can be remembered without a dependent.
bool is_watched_to_its_end(Object& owner) { return is<Type>(owner) || is<Dict>(owner); }

}  // namespace

bool Assumptions::is_trusted(const Assumption& assumption) const {
  auto parts = owners_.find(assumption.owner);
  if (parts == owners_.end()) return true;
  auto part = parts->second.find(assumption.part);
  return part == parts->second.end() || part->second.changes <= changes_allowed(assumption);
}

void Assumptions::add(Unit& unit) {
  for (auto [owner, part] : unit.assumptions) {
    watch(*owner);
    owners_[owner][part].dependents.push_back(&unit);
  }
}

void Assumptions::remove(Unit& unit) {
  for (auto [owner, name] : unit.assumptions) {
    auto parts = owners_.find(owner);
    if (parts == owners_.end()) continue;
    auto part = parts->second.find(name);
    if (part == parts->second.end()) continue;
    std::erase(part->second.dependents, &unit);
    if (part->second.dependents.empty() && part->second.changes == 0) parts->second.erase(part);
    if (parts->second.empty()) owners_.erase(parts);
  }
}

void Assumptions::distrust(const Assumption& assumption) {
  watch(*assumption.owner);
  owners_[assumption.owner][assumption.part].changes = kMostChanges + 1;
}

void Assumptions::count_change(Object& owner, Hash part) {
  if (!is_watched_to_its_end(owner)) return;
  Parts& parts = owners_.find(&owner)->second;
  if (auto found = parts.find(part); found != parts.end()) ++found->second.changes;
}

Unit* Assumptions::any_dependent(Object& owner, Hash part) const {
  auto parts = owners_.find(&owner);
  if (parts == owners_.end()) return nullptr;
  if (part != Jit::kWhole) {
    auto found = parts->second.find(part);
    return found != parts->second.end() && !found->second.dependents.empty() ? found->second.dependents.back()
                                                                             : nullptr;
  }
  for (const auto& [name, found] : parts->second) {
    if (!found.dependents.empty()) return found.dependents.back();
  }
  return nullptr;
}

}  // namespace imugi::jit
