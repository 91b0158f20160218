#include <fcntl.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "modules/socket/socket.h"

namespace imugi {
namespace net {
namespace {

Result<Ref<Tuple>> make_socket_pair(Thread& t, int family, int kind, int protocol) {
  int ends[2];
  TRY(check(t, socketpair(family, kind | SOCK_CLOEXEC, protocol, ends)));
  Ref<> first = adopt_socket(t, ends[0], family, kind, protocol).or_null();
  if (first) return tuple_of(t, first, TRY(adopt_socket(t, ends[1], family, kind, protocol)));
  close(ends[1]);
  return Failure{};
}

Result<int> duplicate_socket(Thread& t, int descriptor) { return checked(t, fcntl(descriptor, F_DUPFD_CLOEXEC, 0)); }
Result<void> close_socket(Thread& t, int descriptor) { return check(t, close(descriptor)); }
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
    function<duplicate_socket>("dup($module, fd, /)"),
    function<close_socket>("close($module, fd, /)"),
    function<default_timeout>("getdefaulttimeout($module, /)"),
    function<set_default_timeout>("setdefaulttimeout($module, timeout, /)"),
    function<reorder_short>("htons($module, x, /)"),
    function<reorder_short>("ntohs($module, x, /)"),
    function<reorder_long>("htonl($module, x, /)"),
    function<reorder_long>("ntohl($module, x, /)"),
};

constexpr Module::IntConstant kSocketConstants[] = {
    IMUGI_CONSTANT(AF_UNSPEC),
    IMUGI_CONSTANT(AF_INET),
    IMUGI_CONSTANT(AF_INET6),
    IMUGI_CONSTANT(AF_UNIX),
    IMUGI_CONSTANT(SOCK_STREAM),
    IMUGI_CONSTANT(SOCK_DGRAM),
    IMUGI_CONSTANT(SOCK_RAW),
    IMUGI_CONSTANT(SOCK_RDM),
    IMUGI_CONSTANT(SOCK_SEQPACKET),
    IMUGI_CONSTANT(SOCK_CLOEXEC),
    IMUGI_CONSTANT(SOCK_NONBLOCK),
    IMUGI_CONSTANT(SOL_SOCKET),
    IMUGI_CONSTANT(SOL_IP),
    IMUGI_CONSTANT(SOL_TCP),
    IMUGI_CONSTANT(SOMAXCONN),
    IMUGI_CONSTANT(SO_ACCEPTCONN),
    IMUGI_CONSTANT(SO_BROADCAST),
    IMUGI_CONSTANT(SO_DEBUG),
    IMUGI_CONSTANT(SO_DOMAIN),
    IMUGI_CONSTANT(SO_DONTROUTE),
    IMUGI_CONSTANT(SO_ERROR),
    IMUGI_CONSTANT(SO_KEEPALIVE),
    IMUGI_CONSTANT(SO_LINGER),
    IMUGI_CONSTANT(SO_OOBINLINE),
    IMUGI_CONSTANT(SO_PASSCRED),
    IMUGI_CONSTANT(SO_PEERCRED),
    IMUGI_CONSTANT(SO_PROTOCOL),
    IMUGI_CONSTANT(SO_RCVBUF),
    IMUGI_CONSTANT(SO_RCVLOWAT),
    IMUGI_CONSTANT(SO_RCVTIMEO),
    IMUGI_CONSTANT(SO_REUSEADDR),
    IMUGI_CONSTANT(SO_REUSEPORT),
    IMUGI_CONSTANT(SO_SNDBUF),
    IMUGI_CONSTANT(SO_SNDLOWAT),
    IMUGI_CONSTANT(SO_SNDTIMEO),
    IMUGI_CONSTANT(SO_TYPE),
    IMUGI_CONSTANT(MSG_CTRUNC),
    IMUGI_CONSTANT(MSG_DONTROUTE),
    IMUGI_CONSTANT(MSG_DONTWAIT),
    IMUGI_CONSTANT(MSG_EOR),
    IMUGI_CONSTANT(MSG_MORE),
    IMUGI_CONSTANT(MSG_NOSIGNAL),
    IMUGI_CONSTANT(MSG_OOB),
    IMUGI_CONSTANT(MSG_PEEK),
    IMUGI_CONSTANT(MSG_TRUNC),
    IMUGI_CONSTANT(MSG_WAITALL),
    IMUGI_CONSTANT(SHUT_RD),
    IMUGI_CONSTANT(SHUT_WR),
    IMUGI_CONSTANT(SHUT_RDWR),
    IMUGI_CONSTANT(IPPROTO_IP),
    IMUGI_CONSTANT(IPPROTO_ICMP),
    IMUGI_CONSTANT(IPPROTO_TCP),
    IMUGI_CONSTANT(IPPROTO_UDP),
    IMUGI_CONSTANT(IPPROTO_IPV6),
    IMUGI_CONSTANT(IPPROTO_ICMPV6),
    IMUGI_CONSTANT(IPPROTO_SCTP),
    IMUGI_CONSTANT(IPPROTO_RAW),
    IMUGI_CONSTANT(INADDR_ANY),
    IMUGI_CONSTANT(INADDR_BROADCAST),
    IMUGI_CONSTANT(INADDR_LOOPBACK),
    IMUGI_CONSTANT(INADDR_NONE),
    IMUGI_CONSTANT(IP_TOS),
    IMUGI_CONSTANT(IP_TTL),
    IMUGI_CONSTANT(IP_ADD_MEMBERSHIP),
    IMUGI_CONSTANT(IP_DROP_MEMBERSHIP),
    IMUGI_CONSTANT(IP_MULTICAST_IF),
    IMUGI_CONSTANT(IP_MULTICAST_LOOP),
    IMUGI_CONSTANT(IP_MULTICAST_TTL),
    IMUGI_CONSTANT(IPV6_V6ONLY),
    IMUGI_CONSTANT(IPV6_JOIN_GROUP),
    IMUGI_CONSTANT(IPV6_LEAVE_GROUP),
    IMUGI_CONSTANT(TCP_NODELAY),
    IMUGI_CONSTANT(TCP_CORK),
    IMUGI_CONSTANT(TCP_KEEPCNT),
    IMUGI_CONSTANT(TCP_KEEPIDLE),
    IMUGI_CONSTANT(TCP_KEEPINTVL),
    IMUGI_CONSTANT(TCP_MAXSEG),
    IMUGI_CONSTANT(TCP_QUICKACK),
    IMUGI_CONSTANT(AI_ADDRCONFIG),
    IMUGI_CONSTANT(AI_ALL),
    IMUGI_CONSTANT(AI_CANONNAME),
    IMUGI_CONSTANT(AI_NUMERICHOST),
    IMUGI_CONSTANT(AI_NUMERICSERV),
    IMUGI_CONSTANT(AI_PASSIVE),
    IMUGI_CONSTANT(AI_V4MAPPED),
    IMUGI_CONSTANT(NI_DGRAM),
    IMUGI_CONSTANT(NI_MAXHOST),
    IMUGI_CONSTANT(NI_MAXSERV),
    IMUGI_CONSTANT(NI_NAMEREQD),
    IMUGI_CONSTANT(NI_NOFQDN),
    IMUGI_CONSTANT(NI_NUMERICHOST),
    IMUGI_CONSTANT(NI_NUMERICSERV),
    IMUGI_CONSTANT(EAI_ADDRFAMILY),
    IMUGI_CONSTANT(EAI_AGAIN),
    IMUGI_CONSTANT(EAI_BADFLAGS),
    IMUGI_CONSTANT(EAI_FAIL),
    IMUGI_CONSTANT(EAI_FAMILY),
    IMUGI_CONSTANT(EAI_MEMORY),
    IMUGI_CONSTANT(EAI_NODATA),
    IMUGI_CONSTANT(EAI_NONAME),
    IMUGI_CONSTANT(EAI_OVERFLOW),
    IMUGI_CONSTANT(EAI_SERVICE),
    IMUGI_CONSTANT(EAI_SOCKTYPE),
    IMUGI_CONSTANT(EAI_SYSTEM),
};

Result<void> set_up_socket(Thread& t, Module& module) {
  SocketState& state = t.state<SocketState>();
  state.lookup_error = TRY(module.add_exception(t, "socket.gaierror", t.type(exc::OSError)));
  state.host_error = TRY(module.add_exception(t, "socket.herror", t.type(exc::OSError)));
  TRY(module.add(t, "error", t.type(exc::OSError)));
  TRY(module.add(t, "timeout", t.type(exc::TimeoutError)));
  TRY(module.add(t, "has_ipv6", true));
  TRY(module.add(t, "SocketType", t.type(kSocketSpec)));
  TRY(module.add_constants(t, kSocketConstants));
  TRY(add_name_functions(t, module));
  return module.add_types(t, {&kSocketSpec});
}

}  // namespace
}  // namespace net

extern constinit const ModuleSpec kSocketModule = {"_socket", net::kSocketFunctions, net::set_up_socket};

}  // namespace imugi
