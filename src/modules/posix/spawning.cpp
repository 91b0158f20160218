// posix_spawn and posix_spawnp.
#include <spawn.h>

#include "modules/posix/posix.h"
#include "modules/signal.h"

namespace imugi::posix {
namespace {

enum FileAction { kSpawnOpen, kSpawnClose, kSpawnDuplicate };

struct SpawnPlan {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;

  SpawnPlan() {
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
  }
  SpawnPlan(const SpawnPlan&) = delete;
  ~SpawnPlan() {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  }
};

// These calls return their error instead of setting errno.
Result<void> check_spawn(Thread& t, int error, Object* path = nullptr) {
  if (error != 0) return t.raise_os_error(error, path);
  return {};
}

Result<void> add_file_action(Thread& t, SpawnPlan& plan, Object& given) {
  if (!is<Tuple>(given) || given.as<Tuple>().size == 0) {
    return t.raise(exc::TypeError, "Each file_actions element must be a non-empty tuple");
  }
  Tuple& action = given.as<Tuple>();
  auto number = [&](Size index) { return to_int32(t, action[index]); };
  switch (TRY(number(0))) {
    case kSpawnOpen: {
      if (action.size != 5) return t.raise(exc::TypeError, "An open file_action tuple must have 5 elements");
      Path path = TRY(Path::from(t, action[2]));
      return check_spawn(t, posix_spawn_file_actions_addopen(&plan.actions, TRY(number(1)), path.text(), TRY(number(3)),
                                                             TRY(number(4))));
    }
    case kSpawnClose:
      if (action.size != 2) return t.raise(exc::TypeError, "A close file_action tuple must have 2 elements");
      return check_spawn(t, posix_spawn_file_actions_addclose(&plan.actions, TRY(number(1))));
    case kSpawnDuplicate:
      if (action.size != 3) return t.raise(exc::TypeError, "A dup2 file_action tuple must have 3 elements");
      return check_spawn(t, posix_spawn_file_actions_adddup2(&plan.actions, TRY(number(1)), TRY(number(2))));
    default: return t.raise(exc::TypeError, "Unknown file_actions identifier");
  }
}

template <bool kSearchesPath>
Result<pid_t> spawn(Thread& t, Path path, Object& given, Object& mapping, Object& file_actions, Object* group,
                    int reset_ids, int new_session, Object* blocked, Object* defaulted, Object* scheduler) {
  const char* name = kSearchesPath ? "posix_spawnp" : "posix_spawn";
  StringArray arguments, variables;
  if (!is<List>(given) && !is<Tuple>(given)) return t.raise(exc::TypeError, "{}: argv must be a tuple or list", name);
  TRY(arguments.add_paths(t, given));
  if (arguments.size() == 0) return t.raise(exc::ValueError, "{}: argv must not be empty", name);
  if (arguments.pointers()[0][0] == 0) return t.raise(exc::ValueError, "{}: argv first element cannot be empty", name);
  if (!is_mapping(mapping)) return t.raise(exc::TypeError, "{}: environment must be a mapping object", name);
  TRY(variables.add_variables(t, mapping));

  SpawnPlan plan;
  if (!t.is_none(file_actions)) {
    Ref<Tuple> actions = TRY(Tuple::from_iterable(t, file_actions));
    for (Object* action : *actions) TRY(add_file_action(t, plan, *action));
  }
  int flags = (reset_ids != 0 ? POSIX_SPAWN_RESETIDS : 0) | (new_session != 0 ? POSIX_SPAWN_SETSID : 0);
  if (group != nullptr) {
    TRY(check_spawn(t, posix_spawnattr_setpgroup(&plan.attributes, TRY(to_int32(t, *group)))));
    flags |= POSIX_SPAWN_SETPGROUP;
  }
  if (blocked != nullptr) {
    SignalSet signals = TRY(SignalSet::convert(t, *blocked));
    TRY(check_spawn(t, posix_spawnattr_setsigmask(&plan.attributes, &signals.bits)));
    flags |= POSIX_SPAWN_SETSIGMASK;
  }
  if (defaulted != nullptr) {
    SignalSet signals = TRY(SignalSet::convert(t, *defaulted));
    TRY(check_spawn(t, posix_spawnattr_setsigdefault(&plan.attributes, &signals.bits)));
    flags |= POSIX_SPAWN_SETSIGDEF;
  }
  if (scheduler != nullptr) {
    if (!is<Tuple>(*scheduler) || scheduler->as<Tuple>().size != 2) {
      return t.raise(exc::TypeError, "A scheduler tuple must have two elements");
    }
    Tuple& pair = scheduler->as<Tuple>();
    Priority priority = TRY(Priority::convert(t, pair[1]));
    TRY(check_spawn(t, posix_spawnattr_setschedparam(&plan.attributes, &priority.value)));
    if (!t.is_none(pair[0]))
      TRY(check_spawn(t, posix_spawnattr_setschedpolicy(&plan.attributes, TRY(to_int32(t, pair[0])))));
    flags |= POSIX_SPAWN_SETSCHEDPARAM | (t.is_none(pair[0]) ? 0 : POSIX_SPAWN_SETSCHEDULER);
  }
  TRY(check_spawn(t, posix_spawnattr_setflags(&plan.attributes, static_cast<short>(flags))));
  TRY(audit(t, "os.posix_spawn", path.given, given, mapping));
  pid_t child = 0;
  int error = (kSearchesPath ? posix_spawnp : posix_spawn)(&child, path.text(), &plan.actions, &plan.attributes,
                                                           arguments.pointers(), variables.pointers());
  TRY(check_spawn(t, error, path.given.get()));
  return child;
}

#define IMUGI_SPAWN_PARAMETERS                                                                                  \
  "($module, path, argv, env, /, *, file_actions=(), setpgroup=?, resetids=False, setsid=False, setsigmask=?, " \
  "setsigdef=?, scheduler=?)"
constexpr Method kSpawningFunctions[] = {
    function<spawn<false>>("posix_spawn" IMUGI_SPAWN_PARAMETERS),
    function<spawn<true>>("posix_spawnp" IMUGI_SPAWN_PARAMETERS),
};
#undef IMUGI_SPAWN_PARAMETERS

constexpr Module::IntConstant kSpawningConstants[] = {
    {"POSIX_SPAWN_OPEN", kSpawnOpen}, {"POSIX_SPAWN_CLOSE", kSpawnClose}, {"POSIX_SPAWN_DUP2", kSpawnDuplicate}};

}  // namespace

Result<void> add_spawning(Thread& t, Module& module) {
  TRY(module.add_functions(t, kSpawningFunctions));
  return module.add_constants(t, kSpawningConstants);
}

}  // namespace imugi::posix
