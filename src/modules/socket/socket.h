// What the files of _socket share. The address families are AF_INET, AF_INET6, AF_UNIX, AF_NETLINK and AF_PACKET.
#pragma once

#include <linux/netlink.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netpacket/packet.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "modules/system.h"
#include "object/vector.h"

namespace imugi::net {

inline constexpr Nanoseconds kNoTimeout = -1;

struct SocketState {
  Ref<Type> lookup_error;  // gaierror
  Ref<Type> host_error;    // herror
  Nanoseconds default_timeout = kNoTimeout;
};

struct Address {
  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
    sockaddr_un local;
    sockaddr_nl kernel;
    sockaddr_ll link;
    sockaddr_storage storage{};
  };
  socklen_t size = sizeof(sockaddr_storage);

  static Address copy_of(const addrinfo& info);
  // `function` is for error messages.
  static Result<Address> from_object(Thread& t, int family, Object& given, const char* function);
  // Looks a host up; the port stays zero.
  static Result<Address> of_host(Thread& t, int family, Object& host);
  Result<Ref<>> to_python(Thread& t) const;
  Result<Ref<Str>> host_text(Thread& t) const;
};

Result<void> add_address_functions(Thread& t, Module& module);
Result<void> add_name_functions(Thread& t, Module& module);
Result<void> add_control_functions(Thread& t, Module& module);
Result<void> add_constants(Thread& t, Module& module);

Result<void> pack_control(Thread& t, Object& items, Vector<char>& packed);
Result<Ref<List>> unpack_control(Thread& t, msghdr& message);

extern const TypeSpec kSocketSpec;
// Takes over the descriptor, even on failure.
Result<Ref<>> adopt_socket(Thread& t, int descriptor, int family, int kind, int protocol);

Result<Nanoseconds> parse_timeout(Thread& t, Object& seconds);
inline std::optional<double> timeout_seconds(Nanoseconds timeout) {
  return timeout == kNoTimeout ? std::nullopt : std::optional(timeout / 1e9);
}

}  // namespace imugi::net
