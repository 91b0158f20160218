// Listing the collector's objects for those who inspect the heap.
#pragma once

#include "object/collector.h"

namespace imugi {

// Visits every tracked object, frozen ones too, oldest first. The visitor must not free any.
void visit_tracked_objects(Collector& collector, Visitor& visit);

}  // namespace imugi
