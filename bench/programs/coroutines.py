"""Coroutines without a library: a round-robin scheduler, channels and asynchronous generators."""

from collections import deque
from collections.abc import AsyncIterator, Coroutine, Generator


class Pause:
    def __await__(self) -> Generator[None, None, None]:
        yield


class Channel:
    def __init__(self, room: int) -> None:
        self.items: deque[int] = deque()
        self.room = room

    async def put(self, item: int) -> None:
        while len(self.items) >= self.room:
            await Pause()
        self.items.append(item)

    async def get(self) -> int:
        while not self.items:
            await Pause()
        return self.items.popleft()

    async def __aiter__(self) -> AsyncIterator[int]:
        while (item := await self.get()) >= 0:
            yield item


async def collatz_steps(number: int, limit: int) -> int:
    if number == 1 or limit == 0:
        return 0
    return 1 + await collatz_steps(number * 3 + 1 if number & 1 else number >> 1, limit - 1)


async def produce(count: int, out: Channel) -> int:
    for number in range(1, count):
        await out.put(number)
    await out.put(-1)
    return count


async def transform(source: Channel, out: Channel) -> int:
    async for number in source:
        await out.put(await collatz_steps(number, 12))
    await out.put(-1)
    return 0


async def consume(source: Channel) -> int:
    return sum([item async for item in source])


def run(tasks: deque[Coroutine[None, None, int]]) -> int:
    total = 0
    while tasks:
        task = tasks.popleft()
        try:
            task.send(None)
        except StopIteration as stop:
            total += stop.value
        else:
            tasks.append(task)
    return total


def main() -> None:
    tasks: deque[Coroutine[None, None, int]] = deque()
    for room in range(1, 21):
        first, second = Channel(room), Channel(room)
        tasks.extend([produce(18_000, first), transform(first, second), consume(second)])
    print(run(tasks))


main()
