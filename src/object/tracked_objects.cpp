#include "object/tracked_objects.h"

#include <algorithm>

namespace imugi {

void visit_tracked_objects(Collector& collector, Visitor& visit) {
  constexpr int kOldest = Collector::kGenerations - 1;
  // With the generations set aside, thawing and freezing again moves only what was frozen.
  Collector::Generation set_aside[Collector::kGenerations];
  std::copy_n(+collector.generations, Collector::kGenerations, +set_aside);
  for (Collector::Generation& generation : collector.generations)
    generation.ring.next = generation.ring.previous = &generation.ring;
  collector.unfreeze();
  collector.visit_generation(kOldest, visit);
  collector.freeze();
  std::copy_n(+set_aside, Collector::kGenerations, +collector.generations);

  for (int generation = kOldest; generation >= 0; --generation) collector.visit_generation(generation, visit);
}

}  // namespace imugi
