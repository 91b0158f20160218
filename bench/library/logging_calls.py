"""The logging module: a service that logs at several levels, through filters and formatters."""

import io
import logging

stream = io.StringIO()
handler = logging.StreamHandler(stream)
handler.setFormatter(logging.Formatter("%(levelname)-8s %(name)s:%(funcName)s %(message)s"))
handler.addFilter(lambda record: "health" not in record.getMessage())
logging.basicConfig(level=logging.INFO, handlers=[handler])
requests, database = logging.getLogger("service.requests"), logging.getLogger("service.database")


def serve(number: int) -> None:
    requests.debug("headers of request %d", number)
    requests.info("GET %s took %.1f ms", "/health" if number % 10 == 0 else f"/items/{number}", number % 70 / 3)
    database.debug("query for %r", number)
    if number % 4 == 0:
        database.warning("slow query", extra={"request": number})


for number in range(80_000):
    serve(number)
print(len(stream.getvalue()), stream.getvalue()[-80:])
