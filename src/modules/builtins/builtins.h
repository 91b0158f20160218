// The parts of the builtins module.
#pragma once

#include "bind/bind.h"
#include "syntax/compilation.h"

namespace imugi {

Result<void> add_evaluation_builtins(Thread& t, Module& module);    // compile, exec, eval, __build_class__
Result<void> add_console_builtins(Thread& t, Module& module);       // print, input
Result<void> add_reduction_builtins(Thread& t, Module& module);     // min, max, sum, sorted, any, all
Result<void> add_iterator_builtins(Thread& t, Module& module);      // iter, next, enumerate, zip, map, filter, reversed
Result<void> add_asynchronous_builtins(Thread& t, Module& module);  // aiter, anext

// The bytes of source given as a str or a bytes-like object, and whether they were decoded. Null for any other type.
Result<Ref<Bytes>> source_bytes(Thread& t, Object& source, CompileOptions& options);
// A str, bytes or path-like object as a str.
Result<Ref<Str>> source_filename(Thread& t, Object& path);

}  // namespace imugi
