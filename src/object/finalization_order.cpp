#include "object/finalization_order.h"

#include <unordered_map>

#include "object/collector.h"
#include "object/dict.h"
#include "object/interpreter.h"

namespace imugi {
namespace {

// Its edges, and those of the dict that holds its attributes.
template <class F>
void for_each_held(Object& holder, F visit) {
  Visitor edges(
      [](Object& edge, void* context) {
        Visitor::Callback pass_on = [](Object& held, void* context) { (*static_cast<F*>(context))(held); };
        Visitor values(pass_on, context);
        is_exact<Dict>(edge) ? traverse(edge, values) : pass_on(edge, context);
      },
      &visit);
  traverse(holder, edges);
}

}  // namespace

bool is_resource(Object& object) {
  Type* native = object.type;
  while (native->is_class()) native = native->base.get();
  const CoreTypes& types = native->interpreter->types;
  return native->slots.finalize != nullptr && native != types.generator && native != types.coroutine &&
         native != types.async_generator;
}

void sort_outermost_first(std::vector<Ref<>>& resources) {
  std::unordered_map<Object*, size_t> holders;  // That have not been placed yet.
  for (Ref<>& resource : resources) holders[resource.get()] = 0;
  for (Ref<>& resource : resources) {
    for_each_held(*resource, [&](Object& held) {
      if (auto found = holders.find(&held); found != holders.end()) ++found->second;
    });
  }
  std::vector<Ref<>> sorted;
  for (Ref<>& resource : resources) {
    if (holders[resource.get()] == 0) sorted.push_back(retain(resource));
  }
  for (size_t next = 0; next < sorted.size(); ++next) {
    for_each_held(*sorted[next], [&](Object& held) {
      if (auto found = holders.find(&held); found != holders.end() && --found->second == 0)
        sorted.push_back(retain(held));
    });
  }
  // What remains is held through a cycle. A layer is usually newer than the one below it.
  for (size_t i = resources.size(); i-- > 0;) {
    if (holders[resources[i].get()] != 0) sorted.push_back(retain(resources[i]));
  }
  resources = std::move(sorted);
}

}  // namespace imugi
