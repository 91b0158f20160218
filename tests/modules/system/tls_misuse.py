import copy
import socket
import ssl
import threading

from loopback import tls_contexts

server_context, client_context = tls_contexts()


def error_of(action, *arguments):
    try:
        action(*arguments)
    except Exception as error:
        return type(error)


class Pinned(ssl.SSLContext):
    """Its own attributes leave the base class's alone."""


pinned = Pinned(ssl.PROTOCOL_TLS_CLIENT)
pinned._handle = pinned._protocol = 5
assert pinned.verify_mode == ssl.CERT_REQUIRED and pinned.protocol == ssl.PROTOCOL_TLS_CLIENT
assert error_of(copy.copy, pinned) is error_of(copy.copy, ssl.MemoryBIO()) is TypeError
assert error_of(setattr, pinned, "options", 1 << 70) is OverflowError

# One thread reads while another writes. Neither sees the other's outcome as the end of the connection.
ends = socket.socketpair()
client = client_context.wrap_socket(ends[0], server_hostname="shop.test", do_handshake_on_connect=False)
server = server_context.wrap_socket(ends[1], server_side=True, do_handshake_on_connect=False)
with client, server:
    client.settimeout(30)
    server.settimeout(30)
    thread = threading.Thread(target=server.do_handshake)
    thread.start()
    client.do_handshake()
    thread.join()
    turns = range(2000)
    threads = [threading.Thread(target=lambda: [server.sendall(server.recv(1)) for _ in turns]),
               threading.Thread(target=lambda: [client.sendall(b"x") for _ in turns])]
    for thread in threads:
        thread.start()
    assert all(client.recv(1) == b"x" for _ in turns)
    for thread in threads:
        thread.join()

# A callback that resumes its own handshake is refused. CPython aborts.
refusals = []
server_context.sni_callback = lambda connection, *_: refusals.append(error_of(connection.do_handshake))
one, other = ssl.MemoryBIO(), ssl.MemoryBIO()
pair = [client_context.wrap_bio(one, other, server_hostname="shop.test"), server_context.wrap_bio(other, one, True)]
assert [error_of(end.do_handshake) for end in pair * 2] == [ssl.SSLWantReadError] * 2 + [None] * 2
assert refusals == [ssl.SSLError]
