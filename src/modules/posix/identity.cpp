// Who a process is: its ids, groups, session, priority and processors.
#include <grp.h>
#include <sched.h>
#include <sys/resource.h>

#include <climits>

#include "modules/posix/posix.h"
#include "types/set/set.h"

namespace imugi::posix {
namespace {

template <auto F, class... Ids>
Result<void> set_ids(Thread& t, Ids... ids) {
  return check(t, F(ids.value...));
}

template <auto F>
Result<Ref<Tuple>> three_ids(Thread& t) {
  uid_t real, effective, saved;
  TRY(check(t, F(&real, &effective, &saved)));
  return tuple_of(t, real, effective, saved);
}

Result<Ref<List>> supplementary_groups(Thread& t) {
  Vector<gid_t> groups;
  TRY(groups.resize(t, TRY(checked(t, getgroups(0, nullptr)))));
  groups.truncate(TRY(checked(t, getgroups(groups.size(), groups.data()))));
  Ref<List> list = TRY(List::make(t));
  for (gid_t group : groups) TRY(list->append(t, TRY(Int::make(t, group))));
  return list;
}

Result<void> set_supplementary_groups(Thread& t, Object& given) {
  if (!is_sequence(given)) return t.raise(exc::TypeError, "setgroups argument must be a sequence");
  Ref<Tuple> items = TRY(Tuple::from_iterable(t, given));
  Vector<gid_t> groups;
  for (Object* item : *items) TRY(groups.push(t, TRY(Id::convert(t, *item)).value));
  return check(t, setgroups(groups.size(), groups.data()));
}

Result<Ref<>> login_name(Thread& t) {
  char name[LOGIN_NAME_MAX];
  if (int error = getlogin_r(name, sizeof name)) return t.raise_os_error(error);
  return system_text(t, name);
}

// A priority may be -1, so only errno tells of failure.
Result<int> priority_or_error(Thread& t, int priority) { return errno == 0 ? priority : checked(t, priority); }

Result<int> add_niceness(Thread& t, int increment) {
  errno = 0;
  return priority_or_error(t, nice(increment));
}

Result<int> priority_of(Thread& t, int which, int who) {
  errno = 0;
  return priority_or_error(t, getpriority(static_cast<__priority_which>(which), who));
}

Result<void> set_priority_of(Thread& t, int which, int who, int priority) {
  return check(t, setpriority(static_cast<__priority_which>(which), who, priority));
}

Result<Ref<Set>> usable_processors(Thread& t, int process) {
  cpu_set_t mask;
  TRY(check(t, sched_getaffinity(process, sizeof mask, &mask)));
  Ref<Set> processors = TRY(Set::make(t, *t.types.set));
  for (int i = 0; i < CPU_SETSIZE; ++i) {
    if (CPU_ISSET(i, &mask)) TRY(processors->add(t, *TRY(Int::make(t, i))));
  }
  return processors;
}

Result<void> set_usable_processors(Thread& t, int process, Object& processors) {
  cpu_set_t mask{};
  Ref<> iterator = TRY(get_iterator(t, processors));
  while (Ref<> item = TRY(next_item(t, *iterator))) {
    int processor = TRY(to_int32(t, *item));
    if (processor < 0) return t.raise(exc::ValueError, "negative CPU number");
    CPU_SET(processor, &mask);
  }
  return check(t, sched_setaffinity(process, sizeof mask, &mask));
}

Result<void> yield_processor(Thread& t) { return system_action(t, sched_yield); }

constexpr Method kIdentityFunctions[] = {
    function<query<getpid>>("getpid($module, /)"),
    function<query<getppid>>("getppid($module, /)"),
    function<query<getpgrp>>("getpgrp($module, /)"),
    function<query<getpgid, int>>("getpgid($module, /, pid)"),
    function<query<getsid, int>>("getsid($module, pid, /)"),
    function<command<setpgrp>>("setpgrp($module, /)"),
    function<command<setpgid, int, int>>("setpgid($module, pid, pgrp, /)"),
    function<command<setsid>>("setsid($module, /)"),
    function<query<getuid>>("getuid($module, /)"),
    function<query<geteuid>>("geteuid($module, /)"),
    function<query<getgid>>("getgid($module, /)"),
    function<query<getegid>>("getegid($module, /)"),
    function<three_ids<getresuid>>("getresuid($module, /)"),
    function<three_ids<getresgid>>("getresgid($module, /)"),
    function<set_ids<setuid, Id>>("setuid($module, uid, /)"),
    function<set_ids<seteuid, Id>>("seteuid($module, euid, /)"),
    function<set_ids<setgid, Id>>("setgid($module, gid, /)"),
    function<set_ids<setegid, Id>>("setegid($module, egid, /)"),
    function<set_ids<setreuid, Id, Id>>("setreuid($module, ruid, euid, /)"),
    function<set_ids<setregid, Id, Id>>("setregid($module, rgid, egid, /)"),
    function<set_ids<setresuid, Id, Id, Id>>("setresuid($module, ruid, euid, suid, /)"),
    function<set_ids<setresgid, Id, Id, Id>>("setresgid($module, rgid, egid, sgid, /)"),
    function<supplementary_groups>("getgroups($module, /)"),
    function<set_supplementary_groups>("setgroups($module, groups, /)"),
    function<login_name>("getlogin($module, /)"),
    function<add_niceness>("nice($module, increment, /)"),
    function<priority_of>("getpriority($module, /, which, who)"),
    function<set_priority_of>("setpriority($module, /, which, who, priority)"),
    function<usable_processors>("sched_getaffinity($module, pid, /)"),
    function<set_usable_processors>("sched_setaffinity($module, pid, mask, /)"),
    function<yield_processor>("sched_yield($module, /)"),
};

}  // namespace

Result<Id> Id::convert(Thread& t, Object& argument, Where) {
  if (!has_index(argument)) return t.raise(exc::TypeError, "uid should be integer, not {}", *argument.type);
  Size value = TRY(to_clamped_size(t, argument));
  if (value < -1) return t.raise(exc::OverflowError, "uid is less than minimum");
  if (value >= Size{UINT32_MAX}) return t.raise(exc::OverflowError, "uid is greater than maximum");
  return Id{static_cast<uid_t>(value)};
}

Result<void> add_identity(Thread& t, Module& module) { return module.add_functions(t, kIdentityFunctions); }

}  // namespace imugi::posix
