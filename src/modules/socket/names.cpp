// Looking up the names of hosts, services, protocols and interfaces.
#include <net/if.h>
#include <unistd.h>

#include <climits>
#include <memory>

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

// Unlike an address, the name given to a lookup goes through IDNA even if it is ASCII, which checks its labels.
Result<Ref<Bytes>> encode_looked_up_host(Thread& t, Object& host) {
  if (Str* text = cast_if<Str>(host)) return encode_host(t, *TRY(encode(t, *text, "idna")));
  return encode_host(t, host);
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

Result<Ref<List>> address_info(Thread& t, Object& host, Object& port, int family, int kind, int protocol, int flags) {
  if (!t.is_none(host) && !is<Str>(host) && !is<Bytes>(host)) {
    return t.raise(exc::TypeError, "getaddrinfo() argument 1 must be string or None");
  }
  if (!t.is_none(port) && !is<Int>(port) && !is<Str>(port) && !is<Bytes>(port))
    return t.raise(exc::OSError, "Int or String expected");
  std::optional<Path> name, service;
  if (!t.is_none(host)) name = Path{.encoded = TRY(encode_looked_up_host(t, host))};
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
  return TRY(Address::of_host(t, AF_INET, *TRY(encode_looked_up_host(t, host)))).host_text(t);
}

// The resolver that these two use gives no aliases.
Result<Ref<Tuple>> host_with_addresses(Thread& t, Object& host) {
  TRY(audit(t, "socket.gethostbyname", host));
  Path name{.encoded = TRY(encode_looked_up_host(t, host))};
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
  Address address = TRY(Address::of_host(t, AF_UNSPEC, *TRY(encode_looked_up_host(t, host))));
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

// Room for an entry of the services or protocols. The forms without `_r` share theirs with other interpreters.
template <class Entry>
struct Lookup {
  Entry entry{};
  Entry* found = nullptr;
  char strings[4096];
};

Result<Ref<>> service_by_port(Thread& t, int port, std::optional<CString> protocol) {
  if (port < 0 || port > 0xffff) return t.raise(exc::OverflowError, "getservbyport: port must be 0-65535.");
  TRY(audit(t, "socket.getservbyport", port, TRY(system_text(t, protocol ? protocol->text : nullptr))));
  Lookup<servent> service;
  getservbyport_r(htons(port), protocol ? protocol->text : nullptr, &service.entry, service.strings,
                  sizeof service.strings, &service.found);
  if (service.found == nullptr) return t.raise(exc::OSError, "port/proto not found");
  return system_text(t, service.entry.s_name);
}

Result<int> service_by_name(Thread& t, CString name, std::optional<CString> protocol) {
  TRY(audit(t, "socket.getservbyname", name.text, TRY(system_text(t, protocol ? protocol->text : nullptr))));
  Lookup<servent> service;
  getservbyname_r(name.text, protocol ? protocol->text : nullptr, &service.entry, service.strings,
                  sizeof service.strings, &service.found);
  if (service.found == nullptr) return t.raise(exc::OSError, "service/proto not found");
  return ntohs(service.entry.s_port);
}

Result<int> protocol_by_name(Thread& t, CString name) {
  Lookup<protoent> protocol;
  getprotobyname_r(name.text, &protocol.entry, protocol.strings, sizeof protocol.strings, &protocol.found);
  if (protocol.found == nullptr) return t.raise(exc::OSError, "protocol not found");
  return protocol.entry.p_proto;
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
};

}  // namespace

Result<Address> Address::of_host(Thread& t, int family, Object& host) {
  Path name{.encoded = TRY(encode_host(t, host))};
  std::string_view text = name.encoded->view();
  const char* target = text.empty()            ? (family == AF_INET6 ? "::" : "0.0.0.0")
                       : text == "<broadcast>" ? "255.255.255.255"
                                               : name.text();
  return copy_of(*TRY(resolve(t, target, nullptr, {.ai_family = family})));
}

Result<void> add_name_functions(Thread& t, Module& module) { return module.add_functions(t, kNameFunctions); }

}  // namespace imugi::net
