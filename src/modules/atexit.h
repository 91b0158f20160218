#pragma once

namespace imugi {

class Thread;

// Calls what atexit.register() was given, newest first, and forgets it. Exceptions are reported as unraisable.
void run_exit_functions(Thread& t);

}  // namespace imugi
