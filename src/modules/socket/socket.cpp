// The socket type. With a timeout the descriptor is non-blocking, and each operation first waits in poll().
#include "modules/socket/socket.h"

#include <linux/filter.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <climits>

#include <fcntl.h>
#include "modules/io_vectors.h"
#include "modules/sandbox/sandbox.h"
#include "modules/waiting.h"
#include "object/interpreter.h"

namespace imugi::net {
namespace {

struct Socket : Object {
  int number = -1;  // Use descriptor().
  int family = 0, kind = 0, protocol = 0;
  Nanoseconds timeout = kNoTimeout;

  // A confined script may have closed it by its number, which may now be the host's.
  int descriptor(Thread& t) const { return owns_descriptor(t, number) ? number : -1; }

  ~Socket() {
    if (number >= 0) discard_descriptor(running_thread(*this), number);
  }
};

Result<void> apply_timeout(Thread& t, Socket& self, Nanoseconds timeout) {
  self.timeout = timeout;
  int never_blocks = timeout != kNoTimeout;
  return check(t, ioctl(self.descriptor(t), FIONBIO, &never_blocks));
}

Result<void> take_descriptor(Thread& t, Socket& self, int descriptor, int family, int kind, int protocol) {
  self.number = descriptor;
  self.family = family;
  self.kind = kind & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
  self.protocol = protocol;
  self.timeout = (kind & SOCK_NONBLOCK) != 0 ? 0 : t.state<SocketState>().default_timeout;
  return self.timeout == kNoTimeout ? Result<void>() : apply_timeout(t, self, self.timeout);
}

Result<int> int_option(Thread& t, int descriptor, int level, int option) {
  int value = 0;
  socklen_t size = sizeof value;
  TRY(check(t, getsockopt(descriptor, level, option, &value, &size)));
  return value;
}

Result<void> socket_init(Thread& t, Socket& self, int family, int kind, int protocol, std::optional<int> given) {
  TRY(audit(t, "socket.__new__", self, family, kind, protocol));
  if (!given) {
    if (family == -1) family = AF_INET;
    if (kind == -1) kind = SOCK_STREAM;
    if (protocol == -1) protocol = 0;
    TRY(require(t, Permission::Network, "socket()"));
    int descriptor = TRY(keep_descriptor(t, TRY(checked(t, socket(family, kind | SOCK_CLOEXEC, protocol)))));
    return take_descriptor(t, self, descriptor, family, kind, protocol);
  }
  if (*given < 0) return t.raise(exc::ValueError, "negative file descriptor");
  TRY(require_descriptor(t, *given));
  int real_family = TRY(int_option(t, *given, SOL_SOCKET, SO_DOMAIN));
  if (kind == -1) kind = TRY(int_option(t, *given, SOL_SOCKET, SO_TYPE));
  if (protocol == -1) protocol = TRY(int_option(t, *given, SOL_SOCKET, SO_PROTOCOL));
  return take_descriptor(t, self, *given, family == -1 ? real_family : family, kind, protocol);
}

// One operation's allowance of time, which may span several system calls.
class Attempt {
 public:
  Attempt(Thread& t, Socket& socket, short event)
      : thread_(t),
        socket_(socket),
        event_(event),
        deadline_(socket.timeout > 0 ? deadline_after(socket.timeout) : -1) {}

  Result<bool> becomes_ready() {
    int descriptor = socket_.descriptor(thread_);
    if (descriptor < 0) return true;  // The operation itself will report it.
    return wait_for_descriptor(thread_, descriptor, event_, deadline_ < 0 ? kNever : deadline_);
  }

  // `operation(descriptor, flags)`
  template <class Call>
  Result<Size> run(int flags, Call operation) {
    Thread& t = thread_;
    bool awaits = t.is_stoppable && socket_.timeout == kNoTimeout && (flags & MSG_DONTWAIT) == 0;
    if (t.is_stoppable) flags |= MSG_DONTWAIT | (event_ == POLLOUT ? MSG_NOSIGNAL : 0);
    for (;;) {
      if (deadline_ >= 0 && !TRY(becomes_ready())) return t.raise(exc::TimeoutError, "timed out");
      int descriptor = socket_.descriptor(t);
      auto transfer = [&] { return operation(descriptor, flags); };
      Size result = TRY(awaits ? when_ready(t, descriptor, event_, transfer) : blocking(t, transfer));
      if (result >= 0 || deadline_ < 0 || errno != EAGAIN) return checked(t, result);
      TRY(t.check_signals());
      if (read_clock() >= deadline_) return t.raise(exc::TimeoutError, "timed out");  // It may stay ready for ever.
    }
  }

 private:
  Thread& thread_;
  Socket& socket_;
  short event_;
  Nanoseconds deadline_;
};

// --- Connecting ---

Result<void> socket_bind(Thread& t, Socket& self, Object& given) {
  Address address = TRY(Address::from_object(t, self.family, given, "bind"));
  TRY(audit(t, "socket.bind", self, given));
  if (self.family == AF_UNIX && address.local.sun_path[0] != '\0') {  // This makes a file.
    Path path = TRY(Path::from(t, *TRY(address.to_python(t))));
    TRY(Place::find(t, path, AT_FDCWD, Reach::Entry));
  }
  return check(t, bind(self.descriptor(t), &address.any, address.size));
}

Result<void> socket_listen(Thread& t, Socket& self, int backlog) {
  return check(t, listen(self.descriptor(t), std::max(backlog, 0)));
}
Result<void> socket_shut_down(Thread& t, Socket& self, int how) { return check(t, shutdown(self.descriptor(t), how)); }

Result<Ref<Tuple>> socket_accept(Thread& t, Socket& self) {
  Address peer;
  auto accept_one = [&](int descriptor, int) { return accept4(descriptor, &peer.any, &peer.size, SOCK_CLOEXEC); };
  int accepted = TRY(keep_descriptor(t, static_cast<int>(TRY(Attempt(t, self, POLLIN).run(0, accept_one)))));
  return tuple_of(t, accepted, TRY(peer.to_python(t)));
}

// Gives an errno value, or -1 if the time ran out. An interrupted connect goes on in the background.
Result<int> try_to_connect(Thread& t, Socket& self, Object& given, const char* function) {
  Address address = TRY(Address::from_object(t, self.family, given, function));
  TRY(audit(t, "socket.connect", self, given));
  int descriptor = self.descriptor(t);
  bool awaits = t.is_stoppable && self.timeout == kNoTimeout;
  auto start = [&] {
    int never_blocks = 1;
    if (awaits) ioctl(descriptor, FIONBIO, &never_blocks);
    int error = connect(descriptor, &address.any, address.size) == 0 ? 0 : errno;
    if (awaits) ioctl(descriptor, FIONBIO, &(never_blocks = 0));
    return error;
  };
  int error = TRY(blocking(t, start));
  if (error == EINTR) TRY(t.check_signals());
  if (!(error == EINTR && self.timeout != 0) && !(error == EINPROGRESS && (self.timeout > 0 || awaits))) return error;
  return TRY(Attempt(t, self, POLLOUT).becomes_ready()) ? int_option(t, self.descriptor(t), SOL_SOCKET, SO_ERROR) : -1;
}

Result<void> socket_connect(Thread& t, Socket& self, Object& address) {
  int error = TRY(try_to_connect(t, self, address, "connect"));
  if (error == 0) return {};
  return error < 0 ? t.raise(exc::TimeoutError, "timed out") : t.raise_os_error(error);
}

Result<int> socket_connect_quietly(Thread& t, Socket& self, Object& address) {
  int error = TRY(try_to_connect(t, self, address, "connect_ex"));
  return error < 0 ? EAGAIN : error;
}

template <int (*Query)(int, sockaddr*, socklen_t*)>
Result<Ref<>> socket_address(Thread& t, Socket& self) {
  Address address;
  TRY(check(t, Query(self.descriptor(t), &address.any, &address.size)));
  return address.to_python(t);
}

// --- Transferring ---

Result<Size> receive(Thread& t, Socket& self, void* target, Size size, int flags, Address* sender) {
  if (size == 0 && sender == nullptr) return 0;
  Attempt attempt(t, self, POLLIN);
  // A wait that can be stopped takes only what has arrived.
  bool fills = t.is_stoppable && self.timeout == kNoTimeout && self.kind == SOCK_STREAM && flags == MSG_WAITALL;
  Size done = 0, count = 0;
  do {
    count = TRY(attempt.run(flags, [&](int descriptor, int how) {
      return recvfrom(descriptor, static_cast<char*>(target) + done, size - done, how, sender ? &sender->any : nullptr,
                      sender ? &sender->size : nullptr);
    }));
    done += count;
  } while (fills && count > 0 && done < size);
  return done;
}

template <bool kWithSender>
Result<Ref<>> socket_receive(Thread& t, Socket& self, Size size, int flags) {
  if (size < 0) return t.raise(exc::ValueError, "negative buffersize in {}", kWithSender ? "recvfrom" : "recv");
  Address sender;
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size));
  Size count = TRY(receive(t, self, bytes->data, size, flags, kWithSender ? &sender : nullptr));
  TRY(Bytes::resize(t, bytes, std::min(count, size)));  // MSG_TRUNC gives the datagram's whole size.
  if (kWithSender) return tuple_of(t, bytes, TRY(sender.to_python(t)));
  return bytes;
}

template <bool kWithSender>
Result<Ref<>> socket_receive_into(Thread& t, Socket& self, WritableBuffer target, Size size, int flags) {
  if (size < 0) return t.raise(exc::ValueError, "negative buffersize in {}_into", kWithSender ? "recvfrom" : "recv");
  if (size > target.size) return t.raise(exc::ValueError, "buffer too small for requested bytes");
  Address sender;
  Size count =
      TRY(receive(t, self, target.data, size > 0 ? size : target.size, flags, kWithSender ? &sender : nullptr));
  if (kWithSender) return tuple_of(t, count, TRY(sender.to_python(t)));
  return Int::make(t, count);
}

template <bool kAll>
Result<Ref<>> socket_send(Thread& t, Socket& self, Buffer bytes, int flags) {
  Attempt attempt(t, self, POLLOUT);
  Size sent = 0;
  do {
    sent += TRY(attempt.run(
        flags, [&](int descriptor, int how) { return send(descriptor, bytes.data + sent, bytes.size - sent, how); }));
    if (kAll) TRY(t.check_signals());
  } while (kAll && sent < bytes.size);
  return kAll ? Result<Ref<>>(t.none()) : Int::make(t, sent);
}

Result<Size> socket_send_to(Thread& t, Socket& self, Buffer bytes, Object& second, Object* third) {
  int flags = third != nullptr ? TRY(to_int32(t, second)) : 0;
  Object& given = third != nullptr ? *third : second;
  Address address = TRY(Address::from_object(t, self.family, given, "sendto"));
  TRY(audit(t, "socket.sendto", self, given));
  return Attempt(t, self, POLLOUT).run(flags, [&](int descriptor, int how) {
    return sendto(descriptor, bytes.data, bytes.size, how, &address.any, address.size);
  });
}

Result<Size> socket_send_message(Thread& t, Socket& self, Object& buffers, Object& control_items, int flags,
                                 Object& given) {
  Address address;
  msghdr message{};
  if (!t.is_none(given)) {
    address = TRY(Address::from_object(t, self.family, given, "sendmsg"));
    message.msg_name = &address.any;
    message.msg_namelen = address.size;
  }
  TRY(audit(t, "socket.sendmsg", self, given));
  IoVectors parts;
  Vector<char> control;
  TRY(parts.add_all(t, buffers, false));
  TRY(pack_control(t, control_items, control));
  if (!control.empty()) TRY(require(t, Permission::Nobody, "ancillary data"));  // It can carry descriptors.
  message.msg_iov = parts.data();
  message.msg_iovlen = parts.count();
  message.msg_control = control.data();
  message.msg_controllen = control.size();
  return Attempt(t, self, POLLOUT).run(flags, [&](int descriptor, int how) {
    return sendmsg(descriptor, &message, how);
  });
}

// The first item is `bytes`, cut to what arrived, or without it the count.
Result<Ref<Tuple>> receive_message(Thread& t, Socket& self, IoVectors& parts, Size control_size, int flags,
                                   Ref<Bytes> bytes) {
  if (control_size < 0 || control_size > INT_MAX)
    return t.raise(exc::ValueError, "invalid ancillary data buffer length");
  if (control_size > 0) TRY(require(t, Permission::Nobody, "ancillary data"));
  Address sender;
  Ref<Bytes> control = TRY(Bytes::uninitialized(t, control_size));
  msghdr message{&sender.any,   sender.size,
                 parts.data(),  static_cast<size_t>(parts.count()),
                 control->data, static_cast<size_t>(control_size)};
  Size count = TRY(
      Attempt(t, self, POLLIN).run(flags, [&](int descriptor, int how) { return recvmsg(descriptor, &message, how); }));
  sender.size = message.msg_namelen;
  if (bytes) TRY(Bytes::resize(t, bytes, std::min(count, bytes->size)));
  Ref<> first = bytes ? Ref<>(std::move(bytes)) : TRY(to_object(t, count));
  Ref<List> items = TRY(unpack_control(t, message));
  return tuple_of(t, first, items, message.msg_flags, TRY(sender.to_python(t)));
}

Result<Ref<Tuple>> socket_receive_message(Thread& t, Socket& self, Size size, Size control_size, int flags) {
  if (size < 0) return t.raise(exc::ValueError, "negative buffer size in recvmsg()");
  Ref<Bytes> bytes = TRY(Bytes::uninitialized(t, size));
  IoVectors parts;
  TRY(parts.add(t, bytes->data, size));
  return receive_message(t, self, parts, control_size, flags, std::move(bytes));
}

Result<Ref<Tuple>> socket_receive_message_into(Thread& t, Socket& self, Object& buffers, Size control_size, int flags) {
  IoVectors parts;
  if (parts.add_all(t, buffers, true).failed()) {
    if (!t.catch_error(exc::BufferError)) return Failure{};
    return t.raise(exc::TypeError,
                   "recvmsg_into() argument 1 must be an iterable of single-segment read-write buffers");
  }
  return receive_message(t, self, parts, control_size, flags, nullptr);
}

// --- Settings and the end of life ---

Result<Ref<>> socket_option(Thread& t, Socket& self, int level, int option, int given_size) {
  if (given_size == 0) return to_object(t, int_option(t, self.descriptor(t), level, option));
  constexpr socklen_t kLargest = 1024;
  char value[kLargest * sizeof(sock_filter)] = {};  // SO_GET_FILTER takes the size for a number of instructions.
  socklen_t size = given_size;
  if (size > kLargest) return t.raise(exc::OSError, "getsockopt buflen out of range");
  TRY(check(t, getsockopt(self.descriptor(t), level, option, value, &size)));
  return Bytes::make(t, {value, size});
}

Result<void> socket_set_option(Thread& t, Socket& self, int level, int option, Object& value,
                               std::optional<unsigned> size) {
  if (level == SOL_SOCKET && (option == SO_ATTACH_FILTER || option == SO_ATTACH_REUSEPORT_CBPF))
    TRY(require(t, Permission::NativeCode, "a socket filter"));  // It is given by its address.
  if (size && t.is_none(value)) return check(t, setsockopt(self.descriptor(t), level, option, nullptr, *size));
  if (has_index(value)) {
    int number = TRY(to_int32(t, value));
    return check(t, setsockopt(self.descriptor(t), level, option, &number, sizeof number));
  }
  Buffer bytes = TRY(get_buffer(t, value));
  return check(t, setsockopt(self.descriptor(t), level, option, bytes.data, bytes.size));
}

Result<void> socket_set_blocking(Thread& t, Socket& self, int64_t blocks) {
  return apply_timeout(t, self, blocks != 0 ? kNoTimeout : 0);
}
Result<void> socket_set_timeout(Thread& t, Socket& self, Object& seconds) {
  return apply_timeout(t, self, TRY(parse_timeout(t, seconds)));
}
bool socket_is_blocking(Thread&, Socket& self) { return self.timeout != 0; }
std::optional<double> socket_timeout(Thread&, Socket& self) { return timeout_seconds(self.timeout); }
int socket_descriptor(Thread&, Socket& self) { return self.number; }
int socket_detach(Thread&, Socket& self) { return std::exchange(self.number, -1); }

Result<void> socket_close(Thread& t, Socket& self) {
  int descriptor = socket_detach(t, self);
  return descriptor < 0 ? Result<void>() : close_descriptor(t, descriptor);
}

void socket_finalize(Thread& t, Socket& self) {
  if (self.number < 0) return;
  Ref<Str> message = Str::format(t, "unclosed {}", Repr{self}).or_null();
  if (message) (void)warn_object(t, t.type(exc::ResourceWarning), *message, 1, &self);
  if (!t.error_is(exc::Warning)) t.clear_error();
  if (self.number >= 0) discard_descriptor(t, socket_detach(t, self));
}

Result<Ref<Str>> socket_repr(Thread& t, Socket& self) {
  return Str::format(t, "<socket object, fd={}, family={}, type={}, proto={}>", self.number, self.family, self.kind,
                     self.protocol);
}

constexpr Method kSocketMethods[] = {
    method<socket_bind>("bind($self, address, /)"),
    method<socket_listen>("listen($self, backlog=128, /)"),
    method<socket_accept>("_accept($self, /)"),
    method<socket_connect>("connect($self, address, /)"),
    method<socket_connect_quietly>("connect_ex($self, address, /)"),
    method<socket_shut_down>("shutdown($self, how, /)"),
    method<socket_address<getsockname>>("getsockname($self, /)"),
    method<socket_address<getpeername>>("getpeername($self, /)"),
    method<socket_receive<false>>("recv($self, buffersize, flags=0, /)"),
    method<socket_receive<true>>("recvfrom($self, buffersize, flags=0, /)"),
    method<socket_receive_into<false>>("recv_into($self, /, buffer, nbytes=0, flags=0)"),
    method<socket_receive_into<true>>("recvfrom_into($self, /, buffer, nbytes=0, flags=0)"),
    method<socket_send<false>>("send($self, data, flags=0, /)"),
    method<socket_send<true>>("sendall($self, data, flags=0, /)"),
    method<socket_send_to>("sendto($self, data, flags_or_address, address=?, /)"),
    method<socket_send_message>("sendmsg($self, buffers, ancdata=(), flags=0, address=None, /)"),
    method<socket_receive_message>("recvmsg($self, bufsize, ancbufsize=0, flags=0, /)"),
    method<socket_receive_message_into>("recvmsg_into($self, buffers, ancbufsize=0, flags=0, /)"),
    method<socket_option>("getsockopt($self, level, option, buffersize=0, /)"),
    method<socket_set_option>("setsockopt($self, level, option, value, optlen=?, /)"),
    method<socket_set_blocking>("setblocking($self, flag, /)"),
    method<socket_is_blocking>("getblocking($self, /)"),
    method<socket_set_timeout>("settimeout($self, timeout, /)"),
    method<socket_timeout>("gettimeout($self, /)"),
    method<socket_descriptor>("fileno($self, /)"),
    method<socket_detach>("detach($self, /)"),
    method<socket_close>("close($self, /)"),
};

constexpr Accessor kSocketAccessors[] = {
    member<&Socket::family>("family"),
    member<&Socket::kind>("type"),
    member<&Socket::protocol>("proto"),
    getter<socket_timeout>("timeout"),
};

void socket_slots(Slots& s) {
  s.construct = construct_empty<Socket>;
  s.init = initializer<socket_init, "socket(family=-1, type=-1, proto=-1, fileno=None)">;
  s.finalize = slot<socket_finalize>;
  s.repr = slot<socket_repr>;
}

}  // namespace

constinit const TypeSpec kSocketSpec = {
    .name = "_socket.socket",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Socket>(),
    .slots = socket_slots,
    .methods = kSocketMethods,
    .accessors = kSocketAccessors,
};

Result<Ref<>> adopt_socket(Thread& t, int descriptor, int family, int kind, int protocol) {
  descriptor = TRY(keep_descriptor(t, descriptor));
  Ref<Socket> self = allocate<Socket>(t, t.type(kSocketSpec)).or_null();
  if (!self) {
    discard_descriptor(t, descriptor);
    return Failure{};
  }
  TRY(take_descriptor(t, *self, descriptor, family, kind, protocol));
  return self;
}

Result<Nanoseconds> parse_timeout(Thread& t, Object& seconds) {
  if (t.is_none(seconds)) return kNoTimeout;
  Nanoseconds timeout = TRY(to_nanoseconds(t, seconds));
  if (timeout < 0) return t.raise(exc::ValueError, "Timeout value out of range");
  return timeout;
}

}  // namespace imugi::net
