// atexit: the functions that a program wants called when it ends.
#pragma once

namespace imugi {

class Thread;

// Calls what atexit.register() was given, newest first, and forgets it. Exceptions are reported as unraisable.
void run_exit_functions(Thread& t);

}  // namespace imugi
