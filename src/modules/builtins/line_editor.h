// How input() and the prompt find the line editor.
#pragma once

#include "object/result.h"

namespace imugi {

// A function from a prompt to a line. Null unless `readline` is imported and the process is at a terminal.
Maybe find_line_editor(Thread& t);
// Calls it, out of the sight of debuggers and of the traceback of Ctrl-C.
Result<Ref<>> run_line_editor(Thread& t, Object& editor, Str& prompt);

}  // namespace imugi
