import os
import queue
import socket
import threading

first, second = socket.socketpair()
with first, second:
    first.sendall(b"one\ntwo")
    with second.makefile("rb", buffering=0) as reader:
        assert (reader.readline(), second.recv(10)) == (b"one\n", b"two")
    for timeout, expected in (0.01, TimeoutError), (0, BlockingIOError):
        second.settimeout(timeout)
        try:
            second.recv(1)
        except expected as error:
            print(error)

received = queue.SimpleQueue()


def serve(server):
    connection, _ = server.accept()
    with connection:
        received.put(connection.recv(5, socket.MSG_WAITALL))


for family, address in (socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, os.path.abspath("socket")):
    with socket.socket(family) as server, socket.socket(family) as client:
        server.bind(address)
        server.listen()
        threading.Thread(target=serve, args=(server,)).start()
        client.settimeout(30)
        client.connect(server.getsockname())
        client.send(b"hello")
        print(family.name, received.get(timeout=30), received.empty())

try:
    received.get(timeout=0.01)
except queue.Empty:
    print("empty")
print(socket.getaddrinfo("127.0.0.1", 80, type=socket.SOCK_STREAM), socket.inet_pton(socket.AF_INET6, "::1"))
