// resource: limits and usage of this process and its children.
#include <sys/resource.h>

#include "modules/posix/posix.h"
#include "types/struct_sequence.h"

namespace imugi {
namespace {

constexpr const char* kUsageFields[] = {
    "ru_utime", "ru_stime",   "ru_maxrss",  "ru_ixrss",  "ru_idrss",  "ru_isrss",    "ru_minflt", "ru_majflt",
    "ru_nswap", "ru_inblock", "ru_oublock", "ru_msgsnd", "ru_msgrcv", "ru_nsignals", "ru_nvcsw",  "ru_nivcsw"};
constinit const TypeSpec kUsageSpec = struct_sequence<kUsageFields>("resource.struct_rusage");

Result<Ref<Tuple>> resource_usage(Thread& t, int who) {
  rusage used;
  if (getrusage(who, &used) != 0) return t.raise(exc::ValueError, "invalid who parameter");
  return posix::make_usage(t, used);
}

// Gives the earlier limits, and sets new ones unless `wanted` is null.
Result<Ref<Tuple>> exchange_limits(Thread& t, int process, int resource, Object* wanted) {
  if (resource < 0 || resource >= RLIM_NLIMITS) return t.raise(exc::ValueError, "invalid resource specified");
  rlimit next{}, earlier{};
  if (wanted != nullptr) {
    Ref<Tuple> pair = TRY(Tuple::from_iterable(t, *wanted));
    if (pair->size != 2) return t.raise(exc::ValueError, "expected a tuple of 2 integers");
    next.rlim_cur = TRY(to_int64(t, (*pair)[0]));
    next.rlim_max = TRY(to_int64(t, (*pair)[1]));
  }
  if (prlimit(process, static_cast<decltype(RLIMIT_AS)>(resource), wanted != nullptr ? &next : nullptr, &earlier) !=
      0) {
    return errno == EINVAL ? t.raise(exc::ValueError, "current limit exceeds maximum limit") : t.raise_os_error(errno);
  }
  return tuple_of(t, static_cast<int64_t>(earlier.rlim_cur), static_cast<int64_t>(earlier.rlim_max));
}

Result<Ref<Tuple>> get_limits(Thread& t, int resource) { return exchange_limits(t, 0, resource, nullptr); }

Result<void> set_limits(Thread& t, int resource, Object& limits) {
  TRY(audit(t, "resource.setrlimit", resource, limits));
  if (exchange_limits(t, 0, resource, &limits).or_null()) return {};
  if (!t.catch_error(exc::PermissionError)) return Failure{};
  return t.raise(exc::ValueError, "not allowed to raise maximum limit");
}

Result<Ref<Tuple>> limits_of_process(Thread& t, int process, int resource, Object* limits) {
  TRY(audit(t, "resource.prlimit", process, resource, limits));
  return exchange_limits(t, process, resource, limits != nullptr && t.is_none(*limits) ? nullptr : limits);
}

constexpr Method kResourceFunctions[] = {
    function<resource_usage>("getrusage($module, who, /)"),
    function<get_limits>("getrlimit($module, resource, /)"),
    function<set_limits>("setrlimit($module, resource, limits, /)"),
    function<limits_of_process>("prlimit(pid, resource[, limits])"),
    function<posix::query<getpagesize>>("getpagesize($module, /)"),
};

constexpr Module::IntConstant kResourceConstants[] = {
    IMUGI_CONSTANT(RLIMIT_AS),       IMUGI_CONSTANT(RLIMIT_CORE),   IMUGI_CONSTANT(RLIMIT_CPU),
    IMUGI_CONSTANT(RLIMIT_DATA),     IMUGI_CONSTANT(RLIMIT_FSIZE),  IMUGI_CONSTANT(RLIMIT_MEMLOCK),
    IMUGI_CONSTANT(RLIMIT_MSGQUEUE), IMUGI_CONSTANT(RLIMIT_NICE),   IMUGI_CONSTANT(RLIMIT_NOFILE),
    IMUGI_CONSTANT(RLIMIT_NPROC),    IMUGI_CONSTANT(RLIMIT_OFILE),  IMUGI_CONSTANT(RLIMIT_RSS),
    IMUGI_CONSTANT(RLIMIT_RTPRIO),   IMUGI_CONSTANT(RLIMIT_RTTIME), IMUGI_CONSTANT(RLIMIT_SIGPENDING),
    IMUGI_CONSTANT(RLIMIT_STACK),    IMUGI_CONSTANT(RLIM_INFINITY), IMUGI_CONSTANT(RUSAGE_CHILDREN),
    IMUGI_CONSTANT(RUSAGE_SELF),     IMUGI_CONSTANT(RUSAGE_THREAD),
};

Result<void> set_up_resource(Thread& t, Module& module) {
  TRY(module.add(t, "error", t.type(exc::OSError)));
  TRY(module.add_constants(t, kResourceConstants));
  return module.add_types(t, {&kUsageSpec});
}

}  // namespace

Result<Ref<Tuple>> posix::make_usage(Thread& t, const rusage& used) {
  return make_struct_sequence<kUsageFields>(
      t, kUsageSpec, to_seconds(used.ru_utime), to_seconds(used.ru_stime), used.ru_maxrss, used.ru_ixrss, used.ru_idrss,
      used.ru_isrss, used.ru_minflt, used.ru_majflt, used.ru_nswap, used.ru_inblock, used.ru_oublock, used.ru_msgsnd,
      used.ru_msgrcv, used.ru_nsignals, used.ru_nvcsw, used.ru_nivcsw);
}

extern constinit const ModuleSpec kResourceModule = {"resource", kResourceFunctions, set_up_resource};

}  // namespace imugi
