// "Did you mean": the nearest name by edit distance, where a change of letter case costs half as much as any other
// edit.
#include <numeric>

#include "base/ascii.h"
#include "bind/bind.h"
#include "object/characters.h"
#include "object/frame.h"
#include "types/exceptions/display.h"
#include "types/exceptions/exceptions.h"
#include "types/sequence.h"

namespace imugi {
namespace {

constexpr size_t kEditCost = 2, kCaseCost = 1, kLongestDifference = 40;
constexpr Size kMostCandidates = 750;

size_t edit_distance(std::string_view a, std::string_view b) {
  for (; !a.empty() && !b.empty() && a.front() == b.front(); b.remove_prefix(1)) a.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); b.remove_suffix(1)) a.remove_suffix(1);
  if (a.empty() || b.empty()) return (a.size() + b.size()) * kEditCost;
  if (a.size() > kLongestDifference || b.size() > kLongestDifference) return SIZE_MAX;
  size_t row[kLongestDifference + 1];
  for (size_t i = 0; i <= a.size(); ++i) row[i] = i * kEditCost;
  for (char c : b) {
    size_t diagonal = std::exchange(row[0], row[0] + kEditCost);
    for (size_t i = 1; i <= a.size(); ++i) {
      size_t change = a[i - 1] == c ? 0 : ascii::to_lower(a[i - 1]) == ascii::to_lower(c) ? kCaseCost : kEditCost;
      diagonal = std::exchange(row[i], std::min(diagonal + change, std::min(row[i], row[i - 1]) + kEditCost));
    }
  }
  return row[a.size()];
}

Result<std::string> nearest_name(Thread& t, const std::string& wrong, Object& names) {
  Ref<List> candidates = TRY(List::from_iterable(t, names));
  std::string best;
  if (candidates->size >= kMostCandidates) return best;
  size_t best_distance = SIZE_MAX;
  for (Object* candidate : *candidates) {
    if (!is<Str>(*candidate)) return std::string();
    std::string name = lenient_utf8(candidate->as<Str>());
    size_t distance = edit_distance(wrong, name);
    // At most about a third of the characters may need a change.
    if (distance == 0 || distance >= best_distance || distance > (wrong.size() + name.size() + 3) * kEditCost / 6)
      continue;
    best = name;
    best_distance = distance;
  }
  return best;
}

Result<std::string> find_suggestion(Thread& t, Exception& error) {
  bool is_attribute = is_exception_of(t, error, exc::AttributeError);
  if (!is_attribute && !is_exception_of(t, error, exc::NameError)) return std::string();
  Field<>& name = error.as<NameErrorException>().fields[NameErrorException::kName];
  if (!name || !is_exact<Str>(*name)) return std::string();
  std::string wrong = lenient_utf8(name->as<Str>());
  if (is_attribute) {
    Ref<> owner = retain(error.as<AttributeErrorException>().fields[AttributeErrorException::kObject]);
    if (!owner) return std::string();
    return nearest_name(t, wrong, *TRY(call(t, *TRY(builtin_named(t, "dir")), owner)));
  }
  Traceback* last = error.traceback.get();
  if (last == nullptr) return std::string();
  while (last->next) last = last->next.get();
  Ref<FrameObject> owner = retain(last->frame);
  Ref<> locals = TRY(get_attribute(t, *owner->frame->code, "co_varnames"));
  for (Object* names : {locals.get(), static_cast<Object*>(&owner->frame->globals()), &owner->frame->builtins()}) {
    if (std::string found = TRY(nearest_name(t, wrong, *names)); !found.empty()) return found;
  }
  return std::string();
}

}  // namespace

std::string suggest_name(Thread& t, Exception& error) {
  Result<std::string> found = find_suggestion(t, error);
  t.clear_error();
  return found.failed() ? "" : found.take();
}

}  // namespace imugi
