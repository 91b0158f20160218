import select  # noqa: F401
import socket
import ssl  # noqa: F401
import threading

from loopback import HOST, tls_contexts
from transcript import transcribe

server_context, client_context = tls_contexts()
names = []
server_context.sni_callback = lambda connection, name, context: names.append(name)


def connect(**options):
    with socket.create_server((HOST, 0)) as listener:
        client = client_context.wrap_socket(socket.create_connection(listener.getsockname()),
                                            server_hostname="shop.test", do_handshake_on_connect=False, **options)
        server = server_context.wrap_socket(listener.accept()[0], server_side=True, do_handshake_on_connect=False)
    thread = threading.Thread(target=server.do_handshake)
    thread.start()
    client.do_handshake()
    thread.join()
    return client, server


def failure(action, *arguments):
    try:
        action(*arguments)
    except OSError as error:
        return type(error).__name__, getattr(error, "reason", None)


transcribe("""
client, server = connect()
client.version(), client.getpeercert()["subject"], server.getpeercert(), names
server.sendall(b"green tea"), client.recv(5), client.pending(), client.recv(100)
client.settimeout(0.01), failure(client.recv, 1), client.setblocking(False), failure(client.recv, 1)
connect(session=client.session)[0].session_reused
server.close(), select.select([client], [], [])[1], client.recv(1)
client, server = connect()
select.select([client], [], [])[1], client.close(), server.recv(1)
failure(client_context.load_verify_locations, "absent.pem"), failure(client_context.load_verify_locations, "key.pem")
failure(server_context.load_cert_chain, "key.pem"), failure(client_context.set_ciphers, "nonsense")
client_context.verify_mode = ssl.CERT_NONE
client_context.cert_store_stats(), len(ssl.RAND_bytes(5))
""")
