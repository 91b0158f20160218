// _socket: the functions that need no socket object, and the assembly of the module.
#include <fcntl.h>
#include <unistd.h>

#include "modules/sandbox/sandbox.h"
#include "modules/socket/socket.h"

namespace imugi {
namespace net {
namespace {

Result<Ref<Tuple>> make_socket_pair(Thread& t, int family, int kind, int protocol) {
  if (family != AF_UNIX) TRY(require(t, Permission::Network, "socketpair()"));
  int ends[2];
  TRY(check(t, socketpair(family, kind | SOCK_CLOEXEC, protocol, ends)));
  Ref<> first = adopt_socket(t, ends[0], family, kind, protocol).or_null();
  if (first) return tuple_of(t, first, TRY(adopt_socket(t, ends[1], family, kind, protocol)));
  close(ends[1]);
  return Failure{};
}

std::optional<double> default_timeout(Thread& t) { return timeout_seconds(t.state<SocketState>().default_timeout); }

Result<void> set_default_timeout(Thread& t, Object& seconds) {
  t.state<SocketState>().default_timeout = TRY(parse_timeout(t, seconds));
  return {};
}

// Changing to network order and back are the same operation.
uint16_t reorder_short(Thread&, uint16_t value) { return htons(value); }
uint32_t reorder_long(Thread&, uint32_t value) { return htonl(value); }

static_assert(AF_UNIX == 1 && SOCK_STREAM == 1);
constexpr Method kSocketFunctions[] = {
    function<make_socket_pair>("socketpair($module, family=1, type=1, proto=0, /)"),
    function<duplicate_descriptor>("dup($module, fd, /)"),
    function<close_descriptor>("close($module, fd, /)"),
    function<default_timeout>("getdefaulttimeout($module, /)"),
    function<set_default_timeout>("setdefaulttimeout($module, timeout, /)"),
    function<reorder_short>("htons($module, x, /)"),
    function<reorder_short>("ntohs($module, x, /)"),
    function<reorder_long>("htonl($module, x, /)"),
    function<reorder_long>("ntohl($module, x, /)"),
};

Result<void> set_up_socket(Thread& t, Module& module) {
  SocketState& state = t.state<SocketState>();
  state.lookup_error = TRY(module.add_exception(t, "socket.gaierror", t.type(exc::OSError)));
  state.host_error = TRY(module.add_exception(t, "socket.herror", t.type(exc::OSError)));
  TRY(module.add(t, "error", t.type(exc::OSError)));
  TRY(module.add(t, "timeout", t.type(exc::TimeoutError)));
  TRY(module.add(t, "has_ipv6", true));
  TRY(module.add(t, "SocketType", t.type(kSocketSpec)));
  TRY(add_constants(t, module));
  TRY(add_control_functions(t, module));
  TRY(add_address_functions(t, module));
  TRY(add_name_functions(t, module));
  return module.add_types(t, {&kSocketSpec});
}

}  // namespace
}  // namespace net

extern constinit const ModuleSpec kSocketModule = {"_socket", net::kSocketFunctions, net::set_up_socket};

}  // namespace imugi
