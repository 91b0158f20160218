// _multiprocessing and _posixshmem: named semaphores and named shared memory.
#include <fcntl.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <climits>

#include "modules/sandbox/sandbox.h"
#include "modules/waiting.h"

namespace imugi {
namespace {

struct SharedSemaphore : Object {
  static const TypeSpec spec;
  static constexpr int kRecursiveMutex = 0;
  static constexpr bool kAcyclic = true;
  sem_t* handle = SEM_FAILED;
  uint64_t holder = 0;
  int count = 0;  // Acquisitions by this process.
  int kind = 0, maximum = 0;
  Field<Str> name;  // Null once unlinked.
  void edges(auto& visit) { visit(name); }
  ~SharedSemaphore() {
    if (handle != SEM_FAILED) sem_close(handle);
  }
};

Result<Ref<SharedSemaphore>> open_semaphore(Thread& t, Type& type, int kind, int maximum, const char* name, int flags,
                                            int value) {
  auto self = TRY(allocate<SharedSemaphore>(t, type));
  self->kind = kind;
  self->maximum = maximum;
  self->name = TRY(Str::make(t, name));
  self->handle = sem_open(name, flags, 0600, value);
  if (self->handle == SEM_FAILED) return t.raise_os_error(errno);
  return self;
}

Result<void> unlink_semaphore(Thread& t, CString name) { return check(t, sem_unlink(name.text)); }

Result<Ref<>> create_semaphore(Thread& t, Type& type, int kind, int value, int maximum, CString name, bool unlink) {
  if (kind != 0 && kind != 1) return t.raise(exc::ValueError, "unrecognized kind");
  auto self = TRY(open_semaphore(t, type, kind, maximum, name.text, O_CREAT | O_EXCL, value));
  if (unlink) {
    TRY(unlink_semaphore(t, name));
    self->name = nullptr;
  }
  return self;
}

// The handle is an address in another process, so only the name can be trusted.
Result<Ref<>> rebuild_semaphore(Thread& t, Type& type, Object&, int kind, int maximum, std::optional<CString> name) {
  if (!name) return t.raise(exc::ValueError, "a semaphore without a name cannot be passed to a spawned process");
  return open_semaphore(t, type, kind, maximum, name->text, 0, 0);
}

bool semaphore_is_mine(Thread& t, SharedSemaphore& self) { return self.count > 0 && self.holder == t.id; }
int semaphore_count(Thread&, SharedSemaphore& self) { return self.count; }
uint64_t semaphore_handle(Thread&, SharedSemaphore& self) { return reinterpret_cast<uintptr_t>(self.handle); }
void forget_acquisitions(Thread&, SharedSemaphore& self) { self.count = 0; }

int semaphore_value(Thread&, SharedSemaphore& self) {
  int value = 0;
  sem_getvalue(self.handle, &value);
  return std::max(value, 0);
}
bool semaphore_is_zero(Thread& t, SharedSemaphore& self) { return semaphore_value(t, self) == 0; }

Result<bool> acquire_semaphore(Thread& t, SharedSemaphore& self, bool block, std::optional<double> timeout) {
  bool is_held = self.kind == SharedSemaphore::kRecursiveMutex && semaphore_is_mine(t, self);
  if (!is_held && sem_trywait(self.handle) != 0) {
    if (!block) return false;
    Nanoseconds duration = timeout ? TRY(to_nanoseconds(t, *TRY(Float::make(t, std::max(*timeout, 0.0))))) : 0;
    if (!TRY(wait_for_semaphore(t, *self.handle, timeout ? deadline_after(duration) : kNever))) return false;
  }
  ++self.count;
  self.holder = t.id;
  return true;
}

Result<void> release_semaphore(Thread& t, SharedSemaphore& self) {
  bool is_recursive = self.kind == SharedSemaphore::kRecursiveMutex;
  if (is_recursive && !semaphore_is_mine(t, self)) {
    return t.raise(exc::AssertionError, "attempt to release recursive lock not owned by thread");
  }
  if (!is_recursive && semaphore_value(t, self) >= self.maximum) {
    return t.raise(exc::ValueError, "semaphore or lock released too many times");
  }
  if (!is_recursive || self.count == 1) TRY(check(t, sem_post(self.handle)));
  --self.count;
  return {};
}

Result<bool> enter_semaphore(Thread& t, SharedSemaphore& self) { return acquire_semaphore(t, self, true, {}); }
Result<void> exit_semaphore(Thread& t, SharedSemaphore& self, Rest) { return release_semaphore(t, self); }

constexpr Method kSemaphoreMethods[] = {
    method<acquire_semaphore>("acquire($self, /, block=True, timeout=None)"),
    method<release_semaphore>("release($self, /)"),
    method<enter_semaphore>("__enter__($self, /)"),
    method<exit_semaphore>("__exit__($self, /, *args)"),
    method<semaphore_count>("_count($self, /)"),
    method<semaphore_is_mine>("_is_mine($self, /)"),
    method<semaphore_value>("_get_value($self, /)"),
    method<semaphore_is_zero>("_is_zero($self, /)"),
    method<forget_acquisitions>("_after_fork($self, /)"),
    class_method<rebuild_semaphore>("_rebuild($type, handle, kind, maxvalue, name, /)"),
};
constexpr Accessor kSemaphoreAccessors[] = {
    getter<semaphore_handle>("handle"),
    member<&SharedSemaphore::kind>("kind"),
    member<&SharedSemaphore::maximum>("maxvalue"),
    member<&SharedSemaphore::name>("name"),
};

constinit const TypeSpec SharedSemaphore::spec = {
    .name = "_multiprocessing.SemLock",
    .flags = type_flag::kBaseType,
    .layout = layout_of<SharedSemaphore>(),
    .slots =
        [](Slots& s) { s.construct = constructor<create_semaphore, "SemLock(kind, value, maxvalue, name, unlink)">; },
    .methods = kSemaphoreMethods,
    .accessors = kSemaphoreAccessors,
    .populate = [](Thread& t, Type&, Dict& attributes) -> Result<void> {
      return attributes.set(t, "SEM_VALUE_MAX", TRY(Int::make(t, SEM_VALUE_MAX)));
    },
};

Result<void> set_up_multiprocessing(Thread& t, Module& module) {
  TRY(module.add(t, "flags", Dict::make(t)));
  return module.add_types(t, {&SharedSemaphore::spec});
}

Result<int> open_shared_memory(Thread& t, Path path, int flags, int mode) {
  auto open_memory = [&] { return shm_open(path.text(), flags, mode); };
  return keep_descriptor(t, TRY(system_call(t, open_memory, path.given.get())));
}

Result<void> unlink_shared_memory(Thread& t, Path path) { return check(t, shm_unlink(path.text()), path.given.get()); }

constexpr Method kMultiprocessingFunctions[] = {function<unlink_semaphore>("sem_unlink($module, name, /)")};
constexpr Method kSharedMemoryFunctions[] = {
    function<open_shared_memory>("shm_open($module, /, path, flags, mode=511)"),
    function<unlink_shared_memory>("shm_unlink($module, /, path)"),
};

}  // namespace

extern constinit const ModuleSpec kMultiprocessingModule = {"_multiprocessing", kMultiprocessingFunctions,
                                                            set_up_multiprocessing};
extern constinit const ModuleSpec kSharedMemoryModule = {"_posixshmem", kSharedMemoryFunctions};

}  // namespace imugi
