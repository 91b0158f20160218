// Printing exceptions that nothing caught. None of this needs a module of the library, so it works during start-up.
#pragma once

#include <string>

#include "object/exception.h"
#include "object/thread.h"

namespace imugi {

// Writes to sys.stderr, or to the descriptor if there is no such stream. It never fails.
void write_to_stderr(Thread& t, std::string_view text);

// The parts of a report, and all of it. Where Python code fails, they hold a stand-in.
std::string exception_class_name(Thread& t, Object& type);
std::string exception_message(Thread& t, Object& exception);
std::string format_exception(Thread& t, Object& exception);
// The default sys.excepthook.
void display_exception(Thread& t, Object& exception);

// Hands the pending exception to sys.unraisablehook, and clears it.
void report_unraisable(Thread& t, Object* object, const char* where);
// The default sys.unraisablehook.
Result<void> display_unraisable(Thread& t, Object& report);

// "Traceback (most recent call last):" and its entries, with source lines and carets.
std::string format_traceback(Thread& t, Traceback& first);

// The name that a NameError or AttributeError probably meant, or empty.
std::string suggest_name(Thread& t, Exception& error);

}  // namespace imugi
