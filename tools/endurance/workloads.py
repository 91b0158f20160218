"""What runs for minutes on end. `imugi workloads.py NAME SECONDS` prints its memory now and then, as JSON."""

import asyncio
import http.client
import http.server
import json
import queue
import resource
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

HOST = "127.0.0.1"
SAMPLES = 60


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        order = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        body = json.dumps({"total": sum(order["prices"]), "path": self.path}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *values: Any) -> None:
        pass


async def echo_lines(turn: int) -> None:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        async for line in reader:
            writer.write(line)
        writer.close()

    async with await asyncio.start_server(serve, HOST, 0) as server:
        reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
        for line in (b"%d %d\n" % (turn, n) for n in range(200)):
            writer.write(line)
            assert await reader.readline() == line
        writer.write_eof()
        await reader.read()
        writer.close()


def server() -> Iterator[None]:
    """Four clients of a threaded HTTP server, and one of an asyncio server."""
    listener = http.server.ThreadingHTTPServer((HOST, 0), Handler)
    threading.Thread(target=listener.serve_forever, daemon=True).start()

    def visit(number: int) -> None:
        connection = http.client.HTTPConnection(HOST, listener.server_port)
        for count in range(50):
            connection.request("POST", f"/order/{number}", json.dumps({"prices": [number] * count}))
            assert json.load(connection.getresponse())["total"] == number * count
        connection.close()

    with ThreadPoolExecutor(4) as clients:
        for turn in range(sys.maxsize):
            list(clients.map(visit, range(4 * turn, 4 * turn + 4)))
            yield asyncio.run(echo_lines(turn))


def threads() -> Iterator[None]:
    """Threads that start, compute, fail, keep cycles in their own storage, and end."""
    local, results = threading.local(), queue.Queue[int]()

    def work(number: int) -> None:
        local.cycle = [bytes(number % 5000)]
        local.cycle.append(local.cycle)
        try:
            raise KeyError(sum(n * n for n in range(3000)))
        except KeyError as error:
            results.put(error.args[0])

    for turn in range(sys.maxsize):
        workers = [threading.Thread(target=work, args=[turn + n]) for n in range(8)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
            assert results.get() == 8995500500
        yield


CLASSES = """
class Base:
    def __init__(self, value): self.value{turn} = value
class Shape(Base):
    def scaled(self, factor): return self.value{turn} * factor + {turn}
def sizes(count):
    for n in range(count): yield Shape(n).scaled(2)
def total(count):
    result = 0
    for size in sizes(count): result += size
    return result
"""


def classes() -> Iterator[None]:
    """New classes, names and functions that grow hot, have their assumptions broken, and are dropped."""
    count = 30_000
    for turn in range(sys.maxsize):
        names: dict[str, Any] = {}
        exec(compile(CLASSES.format(turn=turn), f"<turn {turn}>", "exec"), names)
        assert names["total"](count) == count * (count - 1 + turn)
        names["Shape"].scaled = lambda self, factor: factor
        assert names["total"](count) == 2 * count
        yield


WORKLOADS: dict[str, Callable[[], Iterator[None]]] = {work.__name__: work for work in (server, threads, classes)}


def measure() -> dict[str, int]:
    """In KiB. Machine code is the one executable mapping that has no file."""
    code = 0
    with open("/proc/self/smaps") as file:
        for words in map(str.split, file):
            if not words[0].endswith(":"):
                is_code = "x" in words[1] and len(words) == 5
            elif words[0] == "Rss:" and is_code:
                code += int(words[1])
    with open("/proc/self/statm") as file:
        return {"resident": int(file.read().split()[1]) * resource.getpagesize() // 1024, "code": code}


if __name__ == "__main__":
    turns, count, start = WORKLOADS[sys.argv[1]](), 0, time.monotonic()
    for sample in range(1, SAMPLES + 1):
        while time.monotonic() < start + float(sys.argv[2]) * sample / SAMPLES:
            next(turns)
            count += 1
        print(json.dumps(measure() | {"turns": count}), flush=True)
