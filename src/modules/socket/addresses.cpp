// Socket addresses, and the lookup of names.
#include <arpa/inet.h>
#include <net/if.h>
#include <unistd.h>

#include <climits>
#include <memory>

#include "modules/sandbox/sandbox.h"
#include "modules/socket/socket.h"
#include "types/bytes/bytes.h"
#include "types/codecs/codecs.h"

namespace imugi::net {
namespace {

using AddressList = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

template <class Call>
Result<void> resolver_call(Thread& t, Call lookup) {
  int code = 0;
  TRY(blocking(t, [&] { return (code = lookup()) == EAI_SYSTEM ? -1 : 0; }));
  if (code == 0) return {};
  if (code == EAI_SYSTEM) return t.raise_os_error(errno);
  return t.raise(TRY(call(t, *t.state<SocketState>().lookup_error, code, gai_strerror(code))));
}

Result<AddressList> resolve(Thread& t, const char* host, const char* service, const addrinfo& hints) {
  addrinfo* found = nullptr;
  TRY(resolver_call(t, [&] { return getaddrinfo(host, service, &hints, &found); }));
  return AddressList(found, freeaddrinfo);
}

Result<Ref<Bytes>> encode_host(Thread& t, Object& host) {
  Str* text = cast_if<Str>(host);
  if (text == nullptr && !is_bytes_or_bytearray(host)) {
    return t.raise(exc::TypeError, "str, bytes or bytearray expected, not {}", *host.type);
  }
  Ref<Bytes> bytes =
      TRY(text != nullptr ? encode(t, *text, text->is_ascii ? "ascii" : "idna") : Bytes::make(t, bytes_in(host)));
  if (bytes->view().find('\0') == std::string_view::npos) return bytes;
  return t.raise(exc::TypeError, "host name must not contain null character");
}

Result<Address> local_address(Thread& t, Object& given) {
  Buffer path = TRY(is<Str>(given) ? get_buffer(t, *TRY(encode_file_name(t, given.as<Str>()))) : get_buffer(t, given));
  Address address;
  Size terminator = path.size > 0 && path.data[0] != 0;  // An abstract name starts with a zero instead.
  if (path.size + terminator > std::ssize(address.local.sun_path))
    return t.raise(exc::OSError, "AF_UNIX path too long");
  address.local.sun_family = AF_UNIX;
  std::copy_n(path.data, path.size, address.local.sun_path);
  address.size = offsetof(sockaddr_un, sun_path) + path.size + terminator;
  return address;
}

Result<unsigned> interface_index(Thread& t, Path name) {
  if (unsigned index = if_nametoindex(name.text())) return index;
  return t.raise(exc::OSError, "no interface with this name");
}

Result<Ref<>> interface_name(Thread& t, unsigned index) {
  char name[IF_NAMESIZE];
  if (if_indextoname(index, name) == nullptr) return t.raise_os_error(errno);
  return system_text(t, name);
}

Result<Ref<List>> all_interfaces(Thread& t) {
  std::unique_ptr<struct if_nameindex, void (*)(struct if_nameindex*)> found(if_nameindex(), if_freenameindex);
  if (!found) return t.raise_os_error(errno);
  Ref<List> rows = TRY(List::make(t));
  for (auto* row = found.get(); row->if_index != 0; ++row)
    TRY(rows->append(t, TRY(tuple_of(t, row->if_index, TRY(system_text(t, row->if_name))))));
  return rows;
}

Result<Address> netlink_address(Thread& t, Object& given) {
  Tuple* parts = cast_if<Tuple>(given);
  if (parts == nullptr || parts->size != 2)
    return t.raise(exc::TypeError, "AF_NETLINK address must be a pair (pid, groups)");
  Address address;
  address.kernel = {AF_NETLINK, 0, static_cast<uint32_t>(TRY(to_int64(t, (*parts)[0]))),
                    static_cast<uint32_t>(TRY(to_int64(t, (*parts)[1])))};
  address.size = sizeof address.kernel;
  return address;
}

Result<Address> packet_address(Thread& t, Object& given) {
  Tuple* parts = cast_if<Tuple>(given);
  if (parts == nullptr || parts->size < 2 || parts->size > 5)
    return t.raise(exc::TypeError, "AF_PACKET address must be a tuple of two to five elements");
  auto number = [&](Size i, int highest) { return i < parts->size ? convert_integer(t, (*parts)[i], 0, highest) : 0; };
  Address address;
  address.size = sizeof address.link;
  address.link.sll_family = AF_PACKET;
  address.link.sll_ifindex = static_cast<int>(if_nametoindex(TRY(Path::from(t, (*parts)[0])).text()));
  if (address.link.sll_ifindex == 0) return t.raise_os_error(ENODEV);
  address.link.sll_protocol = htons(TRY(number(1, UINT16_MAX)));
  address.link.sll_pkttype = TRY(number(2, UINT8_MAX));
  address.link.sll_hatype = TRY(number(3, UINT16_MAX));
  if (parts->size < 5) return address;
  Buffer hardware = TRY(get_buffer(t, (*parts)[4]));
  if (hardware.size > 8) return t.raise(exc::ValueError, "Hardware address must be 8 bytes or less");
  address.link.sll_halen = hardware.size;
  std::copy_n(hardware.data, hardware.size, address.link.sll_addr);
  return address;
}

Result<Ref<List>> address_info(Thread& t, Object& host, Object& port, int family, int kind, int protocol, int flags) {
  if (!t.is_none(host) && !is<Str>(host) && !is<Bytes>(host)) {
    return t.raise(exc::TypeError, "getaddrinfo() argument 1 must be string or None");
  }
  if (!t.is_none(port) && !is<Int>(port) && !is<Str>(port) && !is<Bytes>(port))
    return t.raise(exc::OSError, "Int or String expected");
  std::optional<Path> name, service;
  if (!t.is_none(host)) name = Path{.encoded = TRY(encode_host(t, host))};
  if (!t.is_none(port)) {
    service = TRY(Path::from(t, *(is<Int>(port) ? TRY(Str::format(t, "{}", TRY(to_int64(t, port)))) : retain(port))));
  }
  TRY(audit(t, "socket.getaddrinfo", host, port, family, kind, protocol));
  addrinfo hints{.ai_flags = flags, .ai_family = family, .ai_socktype = kind, .ai_protocol = protocol};
  AddressList found = TRY(resolve(t, name ? name->text() : nullptr, service ? service->text() : nullptr, hints));
  Ref<List> rows = TRY(List::make(t));
  for (const addrinfo* info = found.get(); info != nullptr; info = info->ai_next) {
    const char* canonical = info->ai_canonname != nullptr ? info->ai_canonname : "";
    Ref<> address = TRY(Address::copy_of(*info).to_python(t));
    TRY(rows->append(t, TRY(tuple_of(t, info->ai_family, info->ai_socktype, info->ai_protocol, canonical, address))));
  }
  return rows;
}

Result<Ref<Tuple>> names_of(Thread& t, const Address& address, int flags) {
  char host[NI_MAXHOST], service[NI_MAXSERV];
  TRY(resolver_call(
      t, [&] { return getnameinfo(&address.any, address.size, host, sizeof host, service, sizeof service, flags); }));
  return tuple_of(t, static_cast<const char*>(host), static_cast<const char*>(service));
}

Result<Ref<Tuple>> name_info(Thread& t, Tuple& given, int flags) {
  TRY(audit(t, "socket.getnameinfo", given));
  bool is_v6 = given.size > 0 && is<Str>(given[0]) && TRY(contains(t, given[0], t.name(":")));
  return names_of(t, TRY(Address::from_object(t, is_v6 ? AF_INET6 : AF_INET, given, "getnameinfo")), flags);
}

Result<Ref<Str>> host_by_name(Thread& t, Object& host) {
  TRY(audit(t, "socket.gethostbyname", host));
  return TRY(Address::of_host(t, AF_INET, host)).host_text(t);
}

// The resolver that these two use gives no aliases.
Result<Ref<Tuple>> host_with_addresses(Thread& t, Object& host) {
  TRY(audit(t, "socket.gethostbyname", host));
  Path name{.encoded = TRY(encode_host(t, host))};
  AddressList found = TRY(
      resolve(t, name.text(), nullptr, {.ai_flags = AI_CANONNAME, .ai_family = AF_INET, .ai_socktype = SOCK_STREAM}));
  Ref<List> addresses = TRY(List::make(t));
  for (const addrinfo* info = found.get(); info != nullptr; info = info->ai_next)
    TRY(addresses->append(t, TRY(Address::copy_of(*info).host_text(t))));
  Ref<> canonical = TRY(system_text(t, found->ai_canonname));
  return tuple_of(t, canonical, TRY(List::make(t)), addresses);
}

Result<Ref<Tuple>> host_by_address(Thread& t, Object& host) {
  TRY(audit(t, "socket.gethostbyaddr", host));
  Address address = TRY(Address::of_host(t, AF_UNSPEC, host));
  Ref<Tuple> names = names_of(t, address, NI_NAMEREQD).or_null();
  if (!names) {
    if (!t.catch_error(exc::OSError)) return Failure{};
    return t.raise(TRY(call(t, *t.state<SocketState>().host_error, HOST_NOT_FOUND, hstrerror(HOST_NOT_FOUND))));
  }
  Ref<List> addresses = TRY(List::from_iterable(t, *TRY(tuple_of(t, TRY(address.host_text(t))))));
  return tuple_of(t, (*names)[0], TRY(List::make(t)), addresses);
}

Result<Ref<>> own_host_name(Thread& t) {
  TRY(audit(t, "socket.gethostname"));
  char name[HOST_NAME_MAX + 1] = {};
  TRY(check(t, gethostname(name, HOST_NAME_MAX)));
  return system_text(t, name);
}

Result<void> set_host_name(Thread& t, Path name) {
  TRY(audit(t, "socket.sethostname", name.given));
  return check(t, sethostname(name.text(), name.encoded->size));
}

Result<Ref<>> service_by_port(Thread& t, int port, std::optional<CString> protocol) {
  if (port < 0 || port > 0xffff) return t.raise(exc::OverflowError, "getservbyport: port must be 0-65535.");
  TRY(audit(t, "socket.getservbyport", port, TRY(system_text(t, protocol ? protocol->text : nullptr))));
  const servent* service = getservbyport(htons(port), protocol ? protocol->text : nullptr);
  if (service == nullptr) return t.raise(exc::OSError, "port/proto not found");
  return system_text(t, service->s_name);
}

Result<int> service_by_name(Thread& t, CString name, std::optional<CString> protocol) {
  TRY(audit(t, "socket.getservbyname", name.text, TRY(system_text(t, protocol ? protocol->text : nullptr))));
  const servent* service = getservbyname(name.text, protocol ? protocol->text : nullptr);
  if (service == nullptr) return t.raise(exc::OSError, "service/proto not found");
  return ntohs(service->s_port);
}

Result<int> protocol_by_name(Thread& t, CString name) {
  const protoent* protocol = getprotobyname(name.text);
  if (protocol == nullptr) return t.raise(exc::OSError, "protocol not found");
  return protocol->p_proto;
}

size_t packed_size(int family) { return family == AF_INET ? sizeof(in_addr) : sizeof(in6_addr); }

Result<Ref<Bytes>> pack_address(Thread& t, int family, CString text) {
  char packed[sizeof(in6_addr)];
  if (TRY(checked(t, inet_pton(family, text.text, packed))) == 1) return Bytes::make(t, {packed, packed_size(family)});
  return t.raise(exc::OSError, "illegal IP address string passed to inet_pton");
}

Result<Ref<Str>> unpack_address(Thread& t, int family, Buffer packed) {
  if (family != AF_INET && family != AF_INET6) return t.raise(exc::ValueError, "unknown address family {}", family);
  if (packed.view().size() != packed_size(family))
    return t.raise(exc::ValueError, "invalid length of packed IP address string");
  char text[INET6_ADDRSTRLEN];
  return Str::from_ascii(t, inet_ntop(family, packed.data, text, sizeof text));
}

Result<Ref<Bytes>> pack_v4_address(Thread& t, CString text) {
  in_addr packed;
  if (inet_aton(text.text, &packed) == 0) return t.raise(exc::OSError, "illegal IP address string passed to inet_aton");
  return Bytes::make(t, {reinterpret_cast<const char*>(&packed), sizeof packed});
}

Result<Ref<Str>> unpack_v4_address(Thread& t, Buffer packed) {
  if (packed.size != sizeof(in_addr)) return t.raise(exc::OSError, "packed IP wrong length");
  return unpack_address(t, AF_INET, std::move(packed));
}

constexpr Method kNameFunctions[] = {
    function<address_info>("getaddrinfo($module, /, host, port, family=0, type=0, proto=0, flags=0)"),
    function<name_info>("getnameinfo($module, sockaddr, flags, /)"),
    function<host_by_name>("gethostbyname($module, host, /)"),
    function<host_by_address>("gethostbyaddr($module, host, /)"),
    function<host_with_addresses>("gethostbyname_ex($module, host, /)"),
    function<set_host_name>("sethostname($module, name, /)"),
    function<service_by_port>("getservbyport($module, port, protocolname=?, /)"),
    function<interface_index>("if_nametoindex($module, name, /)"),
    function<interface_name>("if_indextoname($module, index, /)"),
    function<all_interfaces>("if_nameindex($module, /)"),
    function<own_host_name>("gethostname($module, /)"),
    function<service_by_name>("getservbyname($module, servicename, protocolname=?, /)"),
    function<protocol_by_name>("getprotobyname($module, name, /)"),
    function<pack_address>("inet_pton($module, af, ip, /)"),
    function<unpack_address>("inet_ntop($module, af, packed_ip, /)"),
    function<pack_v4_address>("inet_aton($module, ip, /)"),
    function<unpack_v4_address>("inet_ntoa($module, packed_ip, /)"),
};

}  // namespace

Address Address::copy_of(const addrinfo& info) {
  Address address;
  std::memcpy(&address.storage, info.ai_addr, address.size = info.ai_addrlen);
  return address;
}

Result<Address> Address::of_host(Thread& t, int family, Object& host) {
  Path name{.encoded = TRY(encode_host(t, host))};
  std::string_view text = name.encoded->view();
  const char* target = text.empty()            ? (family == AF_INET6 ? "::" : "0.0.0.0")
                       : text == "<broadcast>" ? "255.255.255.255"
                                               : name.text();
  return copy_of(*TRY(resolve(t, target, nullptr, {.ai_family = family})));
}

Result<Address> Address::from_object(Thread& t, int family, Object& given, const char* function) {
  TRY(require(t, Permission::Network, "an address"));
  if (family == AF_UNIX) return local_address(t, given);
  if (family == AF_NETLINK) return netlink_address(t, given);
  if (family == AF_PACKET) return packet_address(t, given);
  if (family != AF_INET && family != AF_INET6) return t.raise(exc::OSError, "{}(): bad family", function);
  bool is_v6 = family == AF_INET6;
  Tuple* parts = cast_if<Tuple>(given);
  if (parts == nullptr) {
    return t.raise(exc::TypeError, "{}(): {} address must be tuple, not {}", function, is_v6 ? "AF_INET6" : "AF_INET",
                   *given.type);
  }
  if (parts->size < 2 || parts->size > (is_v6 ? 4 : 2)) {
    return t.raise(exc::TypeError, is_v6 ? "AF_INET6 address must be a tuple (host, port[, flowinfo[, scopeid]])"
                                         : "AF_INET address must be a pair (host, port)");
  }
  Size numbers[3] = {};  // The port, the flow and the scope.
  for (Size i = 1; i < parts->size; ++i) numbers[i - 1] = TRY(to_clamped_size(t, (*parts)[i]));
  if (numbers[0] < 0 || numbers[0] > 0xffff)
    return t.raise(exc::OverflowError, "{}(): port must be 0-65535.", function);
  if (numbers[1] < 0 || numbers[1] > 0xfffff)
    return t.raise(exc::OverflowError, "{}(): flowinfo must be 0-1048575.", function);
  Address address = TRY(of_host(t, family, (*parts)[0]));
  (is_v6 ? address.v6.sin6_port : address.v4.sin_port) = htons(numbers[0]);
  if (is_v6) address.v6.sin6_flowinfo = htonl(numbers[1]);
  if (is_v6 && parts->size == 4) address.v6.sin6_scope_id = numbers[2];
  return address;
}

Result<Ref<Str>> Address::host_text(Thread& t) const {
  char text[INET6_ADDRSTRLEN];
  const void* packed = any.sa_family == AF_INET ? static_cast<const void*>(&v4.sin_addr) : &v6.sin6_addr;
  if (inet_ntop(any.sa_family, packed, text, sizeof text) == nullptr) return t.raise_os_error(errno);
  return Str::from_ascii(t, text);
}

Result<Ref<>> Address::to_python(Thread& t) const {
  if (size == 0) return t.none();
  switch (any.sa_family) {
    case AF_INET: return tuple_of(t, TRY(host_text(t)), ntohs(v4.sin_port));
    case AF_INET6:
      return tuple_of(t, TRY(host_text(t)), ntohs(v6.sin6_port), ntohl(v6.sin6_flowinfo), v6.sin6_scope_id);
    case AF_UNIX: {
      std::string_view path(local.sun_path, size - offsetof(sockaddr_un, sun_path));
      if (path.starts_with('\0')) return Bytes::make(t, path);
      return decode_file_name(t, path.substr(0, path.find('\0')));
    }
    case AF_NETLINK: return tuple_of(t, kernel.nl_pid, kernel.nl_groups);
    case AF_PACKET: {
      char name[IF_NAMESIZE] = {};
      if_indextoname(link.sll_ifindex, name);
      Ref<Bytes> hardware =
          TRY(Bytes::make(t, {reinterpret_cast<const char*>(link.sll_addr), std::min<size_t>(link.sll_halen, 8)}));
      return tuple_of(t, TRY(system_text(t, name)), ntohs(link.sll_protocol), link.sll_pkttype, link.sll_hatype,
                      hardware);
    }
    default: return tuple_of(t, any.sa_family, TRY(Bytes::make(t, {any.sa_data, sizeof any.sa_data})));
  }
}

Result<void> add_name_functions(Thread& t, Module& module) { return module.add_functions(t, kNameFunctions); }

}  // namespace imugi::net
