// Socket addresses, between Python's tuples, text and the system's structures.
#include <arpa/inet.h>
#include <net/if.h>

#include "modules/sandbox/sandbox.h"
#include "modules/socket/socket.h"
#include "types/codecs/codecs.h"

namespace imugi::net {
namespace {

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

constexpr Method kAddressFunctions[] = {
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

Result<void> add_address_functions(Thread& t, Module& module) { return module.add_functions(t, kAddressFunctions); }

}  // namespace imugi::net
