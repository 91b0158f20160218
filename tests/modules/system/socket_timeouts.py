"""A timeout also ends a call that keeps failing on a socket that is ready."""
import socket

with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
    with server.accept()[0] as peer:
        client.send(b"x")
        peer.settimeout(0.02)
        try:
            peer.recv(1, socket.MSG_ERRQUEUE)
        except TimeoutError:
            peer.settimeout(None)
            assert peer.recv(1) == b"x"
        else:
            raise AssertionError("there is no error to receive")
