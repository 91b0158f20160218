// Scheduling policies and priorities.
#include <sched.h>

#include "modules/posix/posix.h"
#include "types/struct_sequence.h"

namespace imugi::posix {
namespace {

constexpr const char* kPriorityFields[] = {"sched_priority"};

Result<Ref<>> make_priority(Thread& t, Type& type, Object& priority) {
  Object* values[] = {&priority};
  return StructSequence::make(t, type, struct_sequences::kFields<kPriorityFields, struct_sequences::kAll>, values);
}

// Unlike other struct sequences, it is called with its field and not with a sequence.
constinit const TypeSpec kPrioritySpec = [] {
  TypeSpec spec = struct_sequence<kPriorityFields>("posix.sched_param");
  spec.slots = [](Slots& s) {
    s.repr = StructSequence::repr;
    s.construct = constructor<make_priority, "sched_param(sched_priority)">;
  };
  return spec;
}();

Result<Ref<>> get_priority(Thread& t, int process) {
  sched_param found;
  TRY(check(t, sched_getparam(process, &found)));
  return call(t, t.type(kPrioritySpec), found.sched_priority);
}

Result<void> set_priority(Thread& t, int process, Priority priority) {
  return check(t, sched_setparam(process, &priority.value));
}

Result<void> set_scheduler(Thread& t, int process, int policy, Priority priority) {
  return check(t, sched_setscheduler(process, policy, &priority.value));
}

Result<double> round_robin_interval(Thread& t, int process) {
  timespec interval;
  TRY(check(t, sched_rr_get_interval(process, &interval)));
  return interval.tv_sec + interval.tv_nsec / 1e9;
}

constexpr Method kSchedulingFunctions[] = {
    function<query<sched_get_priority_min, int>>("sched_get_priority_min($module, /, policy)"),
    function<query<sched_get_priority_max, int>>("sched_get_priority_max($module, /, policy)"),
    function<query<sched_getscheduler, int>>("sched_getscheduler($module, pid, /)"),
    function<set_scheduler>("sched_setscheduler($module, pid, policy, param, /)"),
    function<get_priority>("sched_getparam($module, pid, /)"),
    function<set_priority>("sched_setparam($module, pid, param, /)"),
    function<round_robin_interval>("sched_rr_get_interval($module, pid, /)"),
};
constexpr Module::IntConstant kSchedulingConstants[] = {
    IMUGI_CONSTANT(SCHED_OTHER), IMUGI_CONSTANT(SCHED_FIFO), IMUGI_CONSTANT(SCHED_RR),
    IMUGI_CONSTANT(SCHED_BATCH), IMUGI_CONSTANT(SCHED_IDLE), IMUGI_CONSTANT(SCHED_RESET_ON_FORK),
};

}  // namespace

Result<Priority> Priority::convert(Thread& t, Object& argument, Where) {
  if (argument.type != &t.type(kPrioritySpec)) return t.raise(exc::TypeError, "must have a sched_param object");
  Priority priority{};
  priority.value.sched_priority = TRY(to_int32(t, argument.as<Tuple>()[0]));
  return priority;
}

Result<void> add_scheduling(Thread& t, Module& module) {
  TRY(module.add_functions(t, kSchedulingFunctions));
  TRY(module.add_constants(t, kSchedulingConstants));
  return module.add_types(t, {&kPrioritySpec});
}

}  // namespace imugi::posix
