// print() and input().
#include <unistd.h>

#include "modules/builtins/builtins.h"
#include "modules/builtins/line_editor.h"
#include "object/exception.h"

namespace imugi {
namespace {

Result<void> write_as_text(Thread& t, Object& file, Object& value) {
  Ref<> write = TRY(get_attribute(t, file, "write"));
  TRY(call(t, *write, TRY(str(t, value))));
  return {};
}

Result<Ref<>> standard_stream(Thread& t, Literal name, bool may_be_none) {
  Ref<> stream = retain(sys_attribute(t, name));
  if (!stream || (!may_be_none && t.is_none(*stream)))
    return t.raise(exc::RuntimeError, "{}lost sys.{}", may_be_none ? "" : "input(): ", name.text);
  return stream;
}

Result<void> builtin_print(Thread& t, Rest values, Object& separator, Object& end, Object& given_file, bool flush) {
  Ref<> file = t.is_none(given_file) ? TRY(standard_stream(t, "stdout", true)) : retain(given_file);
  if (t.is_none(*file)) return {};
  if (!t.is_none(separator) && !is<Str>(separator))
    return t.raise(exc::TypeError, "sep must be None or a string, not {}", *separator.type);
  if (!t.is_none(end) && !is<Str>(end))
    return t.raise(exc::TypeError, "end must be None or a string, not {}", *end.type);
  for (size_t i = 0; i < values.size(); ++i) {
    if (i > 0) TRY(write_as_text(t, *file, t.is_none(separator) ? t.name(" ") : separator));
    TRY(write_as_text(t, *file, *values[i]));
  }
  TRY(write_as_text(t, *file, t.is_none(end) ? t.name("\n") : end));
  if (flush) TRY(call_method(t, *file, "flush"));
  return {};
}

Result<bool> has_descriptor(Thread& t, Object& stream, int descriptor) {
  Ref<> number = call_method(t, stream, "fileno").or_null();
  if (!number && !t.catch_error(exc::Exception)) return Failure{};
  return number && is<Int>(*number) && number->as<Int>().to_int64() == descriptor;
}

Result<Ref<>> builtin_input(Thread& t, Object* prompt) {
  Ref<> input = TRY(standard_stream(t, "stdin", false));
  Ref<> output = TRY(standard_stream(t, "stdout", false));
  Ref<> errors = TRY(standard_stream(t, "stderr", false));
  TRY(audit(t, "builtins.input", prompt));
  Ref<> editor = TRY(find_line_editor(t));
  bool edits = editor && TRY(has_descriptor(t, *input, STDIN_FILENO)) && TRY(has_descriptor(t, *output, STDOUT_FILENO));
  if (prompt != nullptr && !edits) TRY(write_as_text(t, *output, *prompt));
  for (Object* stream : {errors.get(), output.get()}) {
    if (!call_method(t, *stream, "flush").or_null() && !t.catch_error(exc::Exception)) return Failure{};
  }
  Ref<> line = TRY(edits ? run_line_editor(t, *editor, *TRY(str(t, prompt != nullptr ? *prompt : t.name(""))))
                         : call_method(t, *input, "readline"));
  if (!is<Str>(*line) && !is<Bytes>(*line)) return t.raise(exc::TypeError, "object.readline() returned non-string");
  Size size = line->as<VarObject>().size;
  if (size == 0)
    return edits ? t.raise(TRY(call(t, t.type(exc::EOFError)))) : t.raise(exc::EOFError, "EOF when reading a line");
  if (auto* bytes = cast_if<Bytes>(*line))
    return Bytes::make(t, bytes->view().substr(0, size - (bytes->view().ends_with('\n') ? 1 : 0)));
  return Str::substring(t, line->as<Str>(), 0, size - (line->as<Str>()[size - 1] == '\n' ? 1 : 0));
}

constexpr Method kConsoleFunctions[] = {
    function<builtin_print>("print(*args, sep=' ', end='\\n', file=None, flush=False)",
                            "Write the values to a text file, sys.stdout by default."),
    function<builtin_input>("input(prompt=?'', /)",
                            "Show a prompt, and read a line from sys.stdin without its ending."),
};

}  // namespace

Result<Ref<>> run_line_editor(Thread& t, Object& editor, Str& prompt) {
  ++t.tracer_depth;
  t.tracing_changed();
  auto line = call(t, editor, prompt);
  --t.tracer_depth;
  t.tracing_changed();
  if (line.failed() && t.error_is(exc::KeyboardInterrupt)) t.error()->traceback = nullptr;
  return line;
}

Maybe find_line_editor(Thread& t) {
  Ref<> modules = retain(sys_attribute(t, "modules"));
  Ref<> readline = modules ? TRY(find_item(t, *modules, t.name("readline"))) : nullptr;
  if (!readline || isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return nullptr;
  return find_attribute(t, *readline, "_edit_line");
}

Result<void> add_console_builtins(Thread& t, Module& module) { return module.add_functions(t, kConsoleFunctions); }

}  // namespace imugi
