"""Native futures and tasks: results, cancellation, contexts, and what is reported when one is dropped."""
import asyncio
import contextvars

assert asyncio.Task.__module__ == asyncio.Future.__module__ == "_asyncio"
variable = contextvars.ContextVar("variable", default=0)


async def echo(value):
    variable.set(value)
    await asyncio.sleep(0)
    return variable.get(), value


async def main():
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(lambda loop, details: print(details["message"]))
    print(await asyncio.gather(echo(1), echo(2)), variable.get())

    future = loop.create_future()
    for callback in print, id, print:
        future.add_done_callback(callback)
    print(future.remove_done_callback(print), future.done())
    loop.call_soon(future.set_result, (1, 2))
    print(await future, future)

    sleeper = asyncio.create_task(asyncio.sleep(60), name="sleeper")
    await asyncio.sleep(0)
    sleeper.cancel("enough")
    try:
        await sleeper
    except asyncio.CancelledError as error:
        print(sleeper.get_name(), error, sleeper.cancelled(), sleeper.cancelling())

    loop.create_future().set_exception(KeyError)
    try:
        await asyncio.current_task()
    except RuntimeError as error:
        print(str(error).partition(":")[0])


asyncio.run(main())
