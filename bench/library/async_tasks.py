"""asyncio: workers fed by a queue, and a tree of tasks that are gathered."""

import asyncio


async def work(jobs: asyncio.Queue[int], lock: asyncio.Lock, totals: list[int]) -> None:
    while True:
        job = await jobs.get()
        async with lock:
            await asyncio.sleep(0)
            totals[job % len(totals)] += job
        jobs.task_done()


async def count_leaves(depth: int) -> int:
    if depth == 0:
        await asyncio.sleep(0)
        return 1
    return sum(await asyncio.gather(*(count_leaves(depth - 1) for _ in range(5))))


async def main() -> None:
    jobs: asyncio.Queue[int] = asyncio.Queue(maxsize=20)
    lock, totals = asyncio.Lock(), [0] * 4
    workers = [asyncio.create_task(work(jobs, lock, totals)) for _ in range(8)]
    for job in range(20_000):
        await jobs.put(job)
    await jobs.join()
    for worker in workers:
        worker.cancel()
    print(totals, [await count_leaves(5) for _ in range(10)])


asyncio.run(main())
