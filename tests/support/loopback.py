"""Servers that only this machine can reach. Importing this keeps clients away from any configured proxy."""

import contextlib
import functools
import http.server
import os
import ssl
import subprocess
import threading

HOST = "127.0.0.1"
for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
    del os.environ[name]


@contextlib.contextmanager
def serving(server):
    """Runs a socketserver in a thread, and gives its URL."""
    thread = threading.Thread(target=server.serve_forever, args=[0.02])
    thread.start()
    try:
        yield f"http://{HOST}:{server.server_address[1]}"
    finally:
        server.shutdown()
        thread.join()
        server.server_close()


def file_server(folder):
    return http.server.ThreadingHTTPServer(
        (HOST, 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder))


def tls_contexts():
    """A server with a new certificate for shop.test and this address, and a client that trusts only that."""
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                    "-subj", "/CN=shop.test", "-addext", f"subjectAltName=DNS:shop.test,IP:{HOST}",
                    "-keyout", "key.pem", "-out", "certificate.pem"], check=True, capture_output=True)
    server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    server.load_cert_chain("certificate.pem", "key.pem")
    return server, ssl.create_default_context(cafile="certificate.pem")
