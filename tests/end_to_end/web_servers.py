import json
import threading
import urllib.error
import urllib.request

import flask
import werkzeug.serving
from loopback import HOST, file_server, serving, tls_contexts
from processes import write


def failure(url, **options):
    try:
        urllib.request.urlopen(url, **options)
    except urllib.error.URLError as error:
        return error
    raise AssertionError(url)


write("site/차.txt", "녹차\n" * 50000)
with serving(file_server("site")) as url:
    assert urllib.request.urlopen(url + "/%EC%B0%A8.txt").read().decode() == "녹차\n" * 50000
    assert failure(url + "/absent").code == 404

server = file_server("site")
server_context, client_context = tls_contexts()
server.socket = server_context.wrap_socket(server.socket, server_side=True)
with serving(server) as url:
    url = url.replace("http", "https") + "/%EC%B0%A8.txt"
    assert urllib.request.urlopen(url, context=client_context).read().decode() == "녹차\n" * 50000
    assert failure(url).reason.reason == "CERTIFICATE_VERIFY_FAILED"

app = flask.Flask("shop")


@app.post("/order/<int:count>")
def order(count):
    return {"html": flask.render_template_string("{{ count }} x {{ item }}", count=count, **flask.request.json),
            "in_thread": threading.current_thread() is not threading.main_thread()}


with serving(werkzeug.serving.make_server(HOST, 0, app, threaded=True)) as url:
    request = urllib.request.Request(url + "/order/3", json.dumps({"item": "<차>"}).encode(),
                                     {"Content-Type": "application/json"})
    assert json.load(urllib.request.urlopen(request)) == {"html": "3 x &lt;차&gt;", "in_thread": True}
    assert failure(url + "/order/3").code == 405
