// select: waiting for descriptors with select(), poll() and epoll.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

#include <climits>

#include "modules/sandbox/sandbox.h"
#include "modules/waiting.h"
#include "object/interpreter.h"
#include "object/vector.h"

namespace imugi {
namespace {

// A wait that a signal interrupts goes on for only the time that is left.
class Deadline {
 public:
  // None and negative amounts mean no limit.
  static Result<Deadline> after(Thread& t, Object& amount, Nanoseconds unit, const char* expected) {
    if (t.is_none(amount)) return Deadline(-1);
    if (!is<Float>(amount) && !has_index(amount))
      return t.raise(exc::TypeError, "timeout must be {} or None", expected);
    return Deadline(TRY(to_nanoseconds(t, amount, unit)));
  }

  bool is_endless() const { return end_ == kNever; }
  Result<void> require_milliseconds_fit(Thread& t) const {
    if (is_endless() || (end_ - read_clock()) / kMillisecond < INT_MAX) return {};
    return t.raise(exc::OverflowError, "timeout is too large");
  }
  template <class Wait>
  Result<int> wait(Thread& t, Wait once) const {
    return checked(t, TRY(wait_until(t, end_, [&](Nanoseconds longest) { return once(Timeout(longest)); })));
  }

 private:
  explicit Deadline(Nanoseconds duration)
      : end_(duration < 0 ? kNever : std::min(deadline_after(duration), kNever - 1)) {}
  Nanoseconds end_;
};

Result<Ref<Tuple>> select_ready(Thread& t, Object& readers, Object& writers, Object& others, Object& timeout) {
  Deadline deadline = TRY(Deadline::after(t, timeout, kSecond, "a float"));
  if (deadline.is_endless() && !t.is_none(timeout)) return t.raise(exc::ValueError, "timeout must be non-negative");
  struct Watched {
    Ref<> object;
    int descriptor, set;
  };
  Vector<Watched> watched;
  std::array<fd_set, 3> wanted = {}, sets;
  int set = 0, limit = 0;
  for (Object* files : {&readers, &writers, &others}) {
    if (!is_iterable(*files)) return t.raise(exc::TypeError, "arguments 1-3 must be sequences");
    Ref<> iterator = TRY(get_iterator(t, *files));
    while (Ref<> file = TRY(next_item(t, *iterator))) {
      int descriptor = TRY(FileDescriptor::convert(t, *file)).number;
      if (descriptor >= FD_SETSIZE) return t.raise(exc::ValueError, "filedescriptor out of range in select()");
      FD_SET(descriptor, &wanted[set]);
      limit = std::max(limit, descriptor + 1);
      TRY(watched.push(t, {std::move(file), descriptor, set}));
    }
    ++set;
  }
  for (const Watched& file : watched) TRY(require_descriptor(t, file.descriptor));  // A later fileno() may close one.
  TRY(deadline.wait(t, [&](const Timeout& longest) {
    sets = wanted;
    return pselect(limit, &sets[0], &sets[1], &sets[2], longest.pointer(), nullptr);
  }));
  Ref<Tuple> ready = TRY(Tuple::make(t, 3));
  for (Size i = 0; i < 3; ++i) ready->init(i, TRY(List::make(t)));
  for (Watched& file : watched) {
    if (FD_ISSET(file.descriptor, &sets[file.set]))
      TRY((*ready)[file.set].as<List>().append(t, std::move(file.object)));
  }
  return ready;
}

// --- poll ---

struct Poll : Object {
  static const TypeSpec spec;
  Vector<pollfd> watched;
  bool is_waiting = false;

  pollfd* find(int descriptor) {
    return std::find_if(watched.begin(), watched.end(), [&](const pollfd& entry) { return entry.fd == descriptor; });
  }
};

Result<Ref<Poll>> make_poll(Thread& t) { return allocate<Poll>(t); }

template <bool kMayAdd>
Result<void> poll_watch(Thread& t, Poll& self, FileDescriptor file, Size events) {
  if (events < 0) return t.raise(exc::ValueError, "value must be positive");
  if (events > USHRT_MAX) return t.raise(exc::OverflowError, "Python int too large for C unsigned short");
  pollfd entry{file.number, static_cast<short>(events), 0};
  if (pollfd* known = self.find(file.number); known != self.watched.end()) {
    *known = entry;
    return {};
  }
  return kMayAdd ? self.watched.push(t, entry) : t.raise_os_error(ENOENT);
}

Result<void> poll_forget(Thread& t, Poll& self, FileDescriptor file) {
  pollfd* known = self.find(file.number);
  if (known == self.watched.end()) return t.raise_with(exc::KeyError, *TRY(Int::make(t, file.number)));
  std::copy(known + 1, self.watched.end(), known);
  self.watched.pop();
  return {};
}

Result<Ref<List>> poll_wait(Thread& t, Poll& self, Object& timeout) {
  Deadline deadline = TRY(Deadline::after(t, timeout, kMillisecond, "an integer"));
  TRY(deadline.require_milliseconds_fit(t));
  Vector<pollfd> entries;  // Another thread may change the originals meanwhile.
  TRY(entries.append(t, self.watched.data(), self.watched.size()));
  for (const pollfd& entry : entries) TRY(require_descriptor(t, entry.fd));
  if (std::exchange(self.is_waiting, true)) return t.raise(exc::RuntimeError, "concurrent poll() invocation");
  Result<int> waited = deadline.wait(
      t, [&](const Timeout& longest) { return poll(entries.data(), entries.size(), longest.milliseconds()); });
  self.is_waiting = false;
  TRY(waited);
  Ref<List> ready = TRY(List::make(t));
  for (const pollfd& entry : entries) {
    if (entry.revents != 0) TRY(ready->append(t, TRY(tuple_of(t, entry.fd, static_cast<uint16_t>(entry.revents)))));
  }
  return ready;
}

static_assert((POLLIN | POLLPRI | POLLOUT) == 7 && (EPOLLIN | EPOLLPRI | EPOLLOUT) == 7);
constexpr Method kPollMethods[] = {
    method<poll_watch<true>>("register($self, fd, eventmask=7, /)"),
    method<poll_watch<false>>("modify($self, fd, eventmask, /)"),
    method<poll_forget>("unregister($self, fd, /)"),
    method<poll_wait>("poll($self, timeout=None, /)"),
};

constinit const TypeSpec Poll::spec = {.name = "select.poll", .layout = layout_of<Poll>(), .methods = kPollMethods};

// --- epoll ---

struct Epoll : Object {
  static const TypeSpec spec;
  int descriptor = -1;
  ~Epoll() {
    if (descriptor >= 0) discard_descriptor(running_thread(*this), descriptor);
  }
};

Result<Ref<Epoll>> epoll_from_descriptor(Thread& t, Type& type, OwnDescriptor descriptor) {
  auto self = TRY(allocate<Epoll>(t, type));
  self->descriptor = descriptor;
  return self;
}

Result<Ref<Epoll>> make_epoll(Thread& t, Type& type, int size_hint, int flags) {
  if (size_hint <= 0 && size_hint != -1) return t.raise(exc::ValueError, "negative sizehint");
  if (flags != 0 && flags != EPOLL_CLOEXEC) return t.raise(exc::OSError, "invalid flags");
  return epoll_from_descriptor(t, type, {TRY(keep_descriptor(t, TRY(checked(t, epoll_create1(EPOLL_CLOEXEC)))))});
}

Result<int> epoll_descriptor(Thread& t, Epoll& self) {
  if (self.descriptor < 0) return t.raise(exc::ValueError, "I/O operation on closed epoll object");
  TRY(require_descriptor(t, self.descriptor));
  return self.descriptor;
}

template <int kOperation>
Result<void> epoll_change(Thread& t, Epoll& self, FileDescriptor file, int64_t events) {
  TRY(require_descriptor(t, file.number));  // Converting `events` may have closed it.
  epoll_event event{.events = static_cast<uint32_t>(events), .data = {.fd = file.number}};
  return check(t, epoll_ctl(TRY(epoll_descriptor(t, self)), kOperation, file.number, &event));
}

Result<void> epoll_forget(Thread& t, Epoll& self, FileDescriptor file) {
  return epoll_change<EPOLL_CTL_DEL>(t, self, file, 0);
}

Result<Ref<List>> epoll_collect(Thread& t, Epoll& self, Object& timeout, int most) {
  TRY(epoll_descriptor(t, self));
  Deadline deadline = TRY(Deadline::after(t, timeout, kSecond, "an integer"));
  int descriptor = TRY(epoll_descriptor(t, self));  // Converting the timeout may have closed it.
  TRY(deadline.require_milliseconds_fit(t));
  if (most == -1) most = FD_SETSIZE - 1;
  if (most < 1) return t.raise(exc::ValueError, "maxevents must be greater than 0, got {}", most);
  Vector<epoll_event> events;
  TRY(events.reserve(t, most));
  int count = TRY(deadline.wait(
      t, [&](const Timeout& longest) { return epoll_wait(descriptor, events.data(), most, longest.milliseconds()); }));
  Ref<List> ready = TRY(List::make(t, count));
  for (int i = 0; i < count; ++i)
    ready->append_reserved(TRY(tuple_of(t, int{events[i].data.fd}, uint32_t{events[i].events})));
  return ready;
}

void epoll_close(Thread& t, Epoll& self) {
  if (self.descriptor >= 0) discard_descriptor(t, std::exchange(self.descriptor, -1));
}

Result<Ref<>> epoll_enter(Thread& t, Epoll& self) {
  TRY(epoll_descriptor(t, self));
  return retain(self);
}

void epoll_exit(Thread& t, Epoll& self, Rest) { epoll_close(t, self); }
bool epoll_is_closed(Thread&, Epoll& self) { return self.descriptor < 0; }

constexpr Method kEpollMethods[] = {
    class_method<epoll_from_descriptor>("fromfd($type, fd, /)"),
    method<epoll_descriptor>("fileno($self, /)"),
    method<epoll_change<EPOLL_CTL_ADD>>("register($self, /, fd, eventmask=7)"),
    method<epoll_change<EPOLL_CTL_MOD>>("modify($self, /, fd, eventmask)"),
    method<epoll_forget>("unregister($self, /, fd)"),
    method<epoll_collect>("poll($self, /, timeout=None, maxevents=-1)"),
    method<epoll_close>("close($self, /)"),
    method<epoll_enter>("__enter__($self, /)"),
    method<epoll_exit>("__exit__($self, /, *details)"),
};
constexpr Accessor kEpollAccessors[] = {getter<epoll_is_closed>("closed")};

constinit const TypeSpec Epoll::spec = {
    .name = "select.epoll",
    .layout = layout_of<Epoll>(),
    .slots = [](Slots& s) { s.construct = constructor<make_epoll, "epoll(sizehint=-1, flags=0)">; },
    .methods = kEpollMethods,
    .accessors = kEpollAccessors,
};

constexpr Method kSelectFunctions[] = {
    function<select_ready>("select($module, rlist, wlist, xlist, timeout=None, /)"),
    function<make_poll>("poll($module, /)"),
};

constexpr Module::IntConstant kSelectConstants[] = {
    IMUGI_CONSTANT(PIPE_BUF),       IMUGI_CONSTANT(POLLIN),      IMUGI_CONSTANT(POLLPRI),
    IMUGI_CONSTANT(POLLOUT),        IMUGI_CONSTANT(POLLERR),     IMUGI_CONSTANT(POLLHUP),
    IMUGI_CONSTANT(POLLNVAL),       IMUGI_CONSTANT(POLLRDNORM),  IMUGI_CONSTANT(POLLRDBAND),
    IMUGI_CONSTANT(POLLWRNORM),     IMUGI_CONSTANT(POLLWRBAND),  IMUGI_CONSTANT(POLLMSG),
    IMUGI_CONSTANT(POLLRDHUP),      IMUGI_CONSTANT(EPOLLIN),     IMUGI_CONSTANT(EPOLLOUT),
    IMUGI_CONSTANT(EPOLLPRI),       IMUGI_CONSTANT(EPOLLERR),    IMUGI_CONSTANT(EPOLLHUP),
    IMUGI_CONSTANT(EPOLLRDHUP),     IMUGI_CONSTANT(EPOLLET),     IMUGI_CONSTANT(EPOLLONESHOT),
    IMUGI_CONSTANT(EPOLLEXCLUSIVE), IMUGI_CONSTANT(EPOLLRDNORM), IMUGI_CONSTANT(EPOLLRDBAND),
    IMUGI_CONSTANT(EPOLLWRNORM),    IMUGI_CONSTANT(EPOLLWRBAND), IMUGI_CONSTANT(EPOLLMSG),
    IMUGI_CONSTANT(EPOLL_CLOEXEC),
};

Result<void> set_up_select(Thread& t, Module& module) {
  TRY(module.add(t, "error", t.type(exc::OSError)));
  TRY(module.add_constants(t, kSelectConstants));
  return module.add_types(t, {&Epoll::spec});
}

}  // namespace

extern constinit const ModuleSpec kSelectModule = {"select", kSelectFunctions, set_up_select};

}  // namespace imugi
