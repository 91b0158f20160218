"""Exceptions and context managers: checking records, with a transaction around each."""

from types import TracebackType


class Invalid(Exception):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(field, reason)
        self.field = field


class Transaction:
    def __init__(self, table: list[int]) -> None:
        self.table = table

    def __enter__(self) -> list[int]:
        self.mark = len(self.table)
        return self.table

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        if error is not None:
            del self.table[self.mark:]


def number(record: dict[str, str], field: str) -> int:
    try:
        return int(record[field])
    except KeyError:
        raise Invalid(field, "missing") from None
    except ValueError as error:
        raise Invalid(field, "not a number") from error


def store(record: dict[str, str], table: list[int]) -> None:
    with Transaction(table) as rows:
        rows.append(number(record, "id"))
        count = number(record, "count")
        try:
            rows.append(number(record, "total") // count)
        except ZeroDivisionError:
            rows.append(0)


def main() -> None:
    table: list[int] = []
    faults: dict[str, int] = {}
    seen = 0
    for n in range(450_000):
        record = {"id": str(n), "count": "many" if n % 7 == 0 else str(n % 4)}
        if n % 5:
            record["total"] = "1200"
        try:
            store(record, table)
        except Invalid as error:
            faults[error.field] = faults.get(error.field, 0) + 1
        finally:
            seen += 1
    print(seen, sum(table), faults)


main()
