// The docstrings of the built-in exceptions.
#pragma once

#include "object/builtin_types.h"

namespace imugi {

constexpr const char* exception_doc(exc id) {
  switch (id) {
    case exc::BaseException: return "The root of all exceptions, including those that end a program.";
    case exc::BaseExceptionGroup: return "Several exceptions raised together.";
    case exc::Exception: return "The base of the exceptions that a program may handle and go on from.";
    case exc::ArithmeticError: return "A calculation failed.";
    case exc::FloatingPointError: return "A floating-point calculation failed.";
    case exc::OverflowError: return "A number is too large for where it must go.";
    case exc::ZeroDivisionError: return "A divisor was zero.";
    case exc::AssertionError: return "The condition of an assert statement was false.";
    case exc::AttributeError: return "An attribute is absent, or cannot be changed.";
    case exc::BufferError: return "Memory cannot be lent or resized as asked.";
    case exc::EOFError: return "The input ended too soon.";
    case exc::ImportError: return "A module, or a name in it, could not be imported.";
    case exc::ModuleNotFoundError: return "No module has this name.";
    case exc::LookupError: return "A key or index leads nowhere.";
    case exc::IndexError: return "An index lies outside the sequence.";
    case exc::KeyError: return "The mapping has no such key.";
    case exc::MemoryError: return "There is not enough memory.";
    case exc::NameError: return "No variable has this name.";
    case exc::UnboundLocalError: return "A local variable was read while it had no value.";
    case exc::OSError: return "The operating system reported a failure.";
    case exc::BlockingIOError: return "The operation would have had to wait.";
    case exc::ChildProcessError: return "There is no such child process.";
    case exc::ConnectionError: return "A connection failed.";
    case exc::BrokenPipeError: return "The reading end has been closed.";
    case exc::ConnectionAbortedError: return "The connection was given up.";
    case exc::ConnectionRefusedError: return "The other side did not accept the connection.";
    case exc::ConnectionResetError: return "The other side dropped the connection.";
    case exc::FileExistsError: return "The file or directory is already there.";
    case exc::FileNotFoundError: return "There is no such file or directory.";
    case exc::InterruptedError: return "A signal cut a system call short.";
    case exc::IsADirectoryError: return "A directory was given where a file is needed.";
    case exc::NotADirectoryError: return "Something else was given where a directory is needed.";
    case exc::PermissionError: return "The process lacks the right to do this.";
    case exc::ProcessLookupError: return "There is no such process.";
    case exc::TimeoutError: return "The time allowed ran out.";
    case exc::ReferenceError: return "The object behind a weak proxy is gone.";
    case exc::RuntimeError: return "A failure that fits no other class.";
    case exc::NotImplementedError: return "This has yet to be written, or is left to a subclass.";
    case exc::RecursionError: return "Calls are nested too deeply.";
    case exc::StopAsyncIteration: return "An asynchronous iterator has no more items.";
    case exc::StopIteration: return "An iterator has no more items.";
    case exc::SyntaxError: return "The source is not valid Python.";
    case exc::IndentationError: return "The source is wrongly indented.";
    case exc::TabError: return "The indentation depends on how wide a tab is.";
    case exc::SystemError: return "The interpreter met a fault of its own, or malformed bytecode.";
    case exc::TypeError: return "A value is of the wrong type, or a call has the wrong arguments.";
    case exc::ValueError: return "A value is of the right type, but not acceptable.";
    case exc::UnicodeError: return "Text could not be converted.";
    case exc::UnicodeDecodeError: return "Bytes are not valid in the encoding.";
    case exc::UnicodeEncodeError: return "The encoding cannot represent a character.";
    case exc::UnicodeTranslateError: return "A character could not be translated.";
    case exc::Warning: return "The base of all categories of warning.";
    case exc::BytesWarning: return "Bytes were treated as if they were text.";
    case exc::DeprecationWarning: return "A feature is due to be removed; meant for developers.";
    case exc::EncodingWarning: return "A text file was opened without naming an encoding.";
    case exc::FutureWarning: return "A feature is due to change; meant for a program's users.";
    case exc::ImportWarning: return "Something about an import looks wrong.";
    case exc::PendingDeprecationWarning: return "A feature is expected to be deprecated later.";
    case exc::ResourceWarning: return "A resource, such as a file, was left open.";
    case exc::RuntimeWarning: return "Something that the program does looks wrong.";
    case exc::SyntaxWarning: return "The source is valid, but looks like a mistake.";
    case exc::UnicodeWarning: return "Something about a conversion of text looks wrong.";
    case exc::UserWarning: return "The default category of warnings.warn().";
    case exc::GeneratorExit: return "Raised inside a generator or coroutine to close it.";
    case exc::KeyboardInterrupt: return "The user pressed Ctrl-C.";
    case exc::SystemExit: return "Ends the program, as sys.exit() does.";
    case exc::kCount: break;
  }
  return nullptr;
}

}  // namespace imugi
