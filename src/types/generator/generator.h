// Driving generators and coroutines from native code.
#pragma once

#include "object/generator.h"

namespace imugi {

// Runs the generator to its next yield or its end, and says which. A null `sent` throws the pending exception in.
Result<Ref<>> resume(Thread& t, Generator& generator, Object* sent, bool& has_returned);
// The same as the methods do it: the end is a StopIteration, or a StopAsyncIteration.
Result<Ref<>> send(Thread& t, Generator& generator, Object& value);
// throw(type, value, traceback). `closes_delegate` says what GeneratorExit does to a `yield from`.
Result<Ref<>> throw_into(Thread& t, Generator& generator, const Args& args, bool closes_delegate = true);

// What a suspended generator is waiting on in `yield from` or `await`. Borrowed, or null.
Object* delegate_of(Thread& t, Generator& generator);
// After an iterator has ended: the value of the pending StopIteration, which is cleared, or None if nothing is pending.
Result<Ref<>> take_return_value(Thread& t);
Failure raise_stop_iteration(Thread& t, Object& value);
// What `await` drives.
Result<Ref<>> awaitable_iterator(Thread& t, Object& awaitable);
// Marks what an asynchronous generator yields, to tell it from what it awaits.
Result<Ref<>> wrap_async_yield(Thread& t, Object& value);
void finalize_generator(Thread& t, Generator& generator);

}  // namespace imugi
