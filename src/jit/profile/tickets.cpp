#include "jit/profile/tickets.h"

#include "object/code.h"

namespace imugi::jit {

void watch(Object& object) {
  if (auto* type = cast_if<Type>(object)) type->is_watched = true;
  if (auto* dict = cast_if<Dict>(object)) dict->is_watched = true;
  if (auto* code = cast_if_exact<Code>(object)) code->is_watched = true;
}

Ticket Tickets::for_object(Object& object) {
  if (auto found = by_key_.find(&object); found != by_key_.end()) return found->second;
  watch(object);
  return add({&object, &object});
}

Ticket Tickets::for_native(Thread& t, Object& callee, const Method& method) {
  if (auto found = by_key_.find(&method); found != by_key_.end()) return found->second;
  return add({&method, nullptr, identify_native(t, callee)});
}

Ticket Tickets::add(const Entry& entry) {
  if (free_.empty()) {
    if (entries_.size() > UINT16_MAX) return 0;
    entries_.emplace_back();
    free_.reserve(entries_.capacity());  // So that forget() cannot fail.
    free_.push_back(static_cast<Ticket>(entries_.size() - 1));
  }
  Ticket ticket = free_.back();
  by_key_.emplace(entry.key, ticket);
  free_.pop_back();
  entries_[ticket] = entry;
  return ticket;
}

void Tickets::forget(Object& object) {
  auto found = by_key_.find(&object);
  if (found == by_key_.end()) return;
  entries_[found->second] = {};
  free_.push_back(found->second);
  by_key_.erase(found);
}

}  // namespace imugi::jit
