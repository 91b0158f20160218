#include "cli/session.h"

#include <fmt/core.h>

#include <cstring>
#include <filesystem>

#include "bind/bind.h"
#include "object/characters.h"
#include "types/code/compile.h"
#include "types/code/marshal.h"
#include "types/codecs/codecs.h"
#include "types/exceptions/display.h"
#include "types/exceptions/exceptions.h"

namespace imugi {
namespace {

namespace fs = std::filesystem;
using Program = Invocation::Program;

std::string read_to_end(std::FILE* file) {
  std::string contents;
  char block[1 << 14];
  while (size_t size = std::fread(block, 1, sizeof block, file)) contents.append(block, size);
  return contents;
}

// Whether an import hook accepts the path, as for a folder or a zip file with a __main__ module.
Result<bool> is_importable_path(Thread& t, Str& path) {
  Object* hooks = sys_attribute(t, "path_hooks");
  Ref<Tuple> candidates = TRY(hooks != nullptr ? Tuple::from_iterable(t, *hooks) : Tuple::make(t, 0));
  for (Object* hook : *candidates) {
    if (call(t, *hook, path).or_null()) return true;
    if (!t.catch_error(exc::ImportError)) return Failure{};
  }
  return false;
}

}  // namespace

int Session::run() {
  bool prompts_at_once = invocation_.program == Program::StandardInput && is_interactive();
  if (!config_.quiet && (prompts_at_once || config_.verbose > 0)) print_banner();
  bool failed = run_program().failed();
  if (t.interpreter.is_stopped()) return status_;
  flush_streams();
  if (failed && handle_error(!config_.inspect)) return status_;
  // The program may itself have asked to be inspected.
  if (prompts_at_once ||
      (is_interactive() && (config_.inspect || environment_setting(config_, "PYTHONINSPECT") != nullptr)))
    run_prompt();
  return status_;
}

Result<void> Session::run_program() {
  if (!invocation_.base_executable.empty())
    TRY(t.interpreter.sys->set(t, "_base_executable", TRY(decode_file_name(t, invocation_.base_executable))));
  if (invocation_.reports_faults) TRY(call_method(t, *TRY(import_module(t, "faulthandler")), "enable"));
  if (invocation_.traced_frames > 0)
    TRY(call_method(t, *TRY(import_module(t, "_tracemalloc")), "start", invocation_.traced_frames));
  if (!invocation_.checked_pycs.empty()) {
    TRY(set_attribute(t, *TRY(import_module(t, "_imp")), "check_hash_based_pycs",
                      TRY(Str::make(t, invocation_.checked_pycs)).get()));
  }
  const std::string& target = invocation_.target;
  std::error_code ignored;
  if (invocation_.program == Program::File) return run_path(fs::absolute(target, ignored));
  if (!config_.safe_path)
    TRY(add_to_path(invocation_.program == Program::Module ? fs::current_path(ignored).native() : ""));
  if (invocation_.program == Program::Module) return run_module(*TRY(decode_file_name(t, target)), true);
  if (invocation_.program == Program::Command) {
    TRY(audit(t, "cpython.run_command", TRY(decode_file_name(t, target + '\n'))));
    return run_source(target, t.name("<string>"), false);
  }
  TRY(audit(t, "cpython.run_stdin"));
  return is_interactive() ? Result<void>() : run_script(read_to_end(stdin), t.name("<stdin>"));
}

Result<void> Session::add_to_path(std::string_view folder) {
  Object* path = sys_attribute(t, "path");
  if (path == nullptr || !is<List>(*path)) return t.raise(exc::RuntimeError, "unable to get sys.path");
  return path->as<List>().insert(t, 0, TRY(decode_file_name(t, folder)));
}

Result<void> Session::run_module(Str& name, bool sets_argv) {
  TRY(audit(t, "cpython.run_module", name));
  TRY(call(t, *TRY(import_attribute(t, "runpy", "_run_module_as_main")), name, sets_argv));
  return {};
}

Result<void> Session::run_path(const std::string& path) {
  Ref<Str> filename = TRY(decode_file_name(t, path));
  std::error_code ignored;
  if (!(path.ends_with(".py") && fs::is_regular_file(path, ignored)) && TRY(is_importable_path(t, *filename))) {
    TRY(add_to_path(path));
    return run_module(t.name("__main__"), false);
  }
  TRY(audit(t, "cpython.run_file", filename));
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (file == nullptr) {
    int number = errno;
    fmt::print(stderr, "{}: can't open file {}: [Errno {}] {}\n", config_.original_arguments[0],
               lenient_utf8(*TRY(repr(t, *filename))), number, std::strerror(number));
    status_ = 2;
    return {};
  }
  std::string contents = read_to_end(file);
  std::fclose(file);
  if (!config_.safe_path) TRY(add_to_path(fs::weakly_canonical(path, ignored).parent_path().native()));
  if (invocation_.skips_first_line) contents.erase(0, contents.find('\n'));
  return run_script(contents, *filename);
}

// Source, or the contents of a .pyc file.
Result<void> Session::run_script(std::string_view contents, Str& filename) {
  constexpr char kMagic[] = {static_cast<char>(kBytecodeMagic & 0xff), kBytecodeMagic >> 8, '\r', '\n', 0};
  constexpr size_t kHeaderSize = 16;
  bool is_compiled = contents.starts_with(kMagic);
  if (!is_compiled && lenient_utf8(filename).ends_with(".pyc"))
    return t.raise(exc::RuntimeError, "Bad magic number in .pyc file");
  Ref<Dict> globals = TRY(main_globals());
  TRY(globals->set(t, "__file__", retain(filename)));
  TRY(globals->set(t, "__cached__", t.none()));
  if (!filename.equals("<stdin>")) {
    Ref<> loader = TRY(import_attribute(t, "_frozen_importlib_external",
                                        is_compiled ? Literal("SourcelessFileLoader") : Literal("SourceFileLoader")));
    TRY(globals->set(t, "__loader__", TRY(call(t, *loader, "__main__", filename))));
  }
  if (is_compiled) {
    Ref<> code = unmarshal(t, contents.substr(std::min(kHeaderSize, contents.size()))).or_null();
    if (!code || !is<Code>(*code)) return t.raise(exc::RuntimeError, "Bad code object in .pyc file");
    TRY(run_in_main(code->as<Code>()));
  } else {
    TRY(run_source(contents, filename, true));
  }
  TRY(globals->pop(t, t.name("__file__")));
  TRY(globals->pop(t, t.name("__cached__")));
  return {};
}

Result<void> Session::run_source(std::string_view source, Str& filename, bool is_file) {
  return run_in_main(*TRY(compile_code(
      t, source, filename, {.optimize = config_.optimize, .is_decoded = !is_file, .is_whole_file = is_file})));
}

Result<Ref<Dict>> Session::main_globals() {
  Object* module = t.interpreter.modules->find(t, "__main__");
  if (module == nullptr || !is<Module>(*module)) return t.raise(exc::RuntimeError, "lost the __main__ module");
  return retain(module->as<Module>().dict);
}

Result<void> Session::run_in_main(Code& code) {
  Ref<Dict> globals = TRY(main_globals());
  future_flags_ |= code.flags & code_flag::kFutureMask;
  TRY(audit(t, "exec", code));
  TRY(run_code(t, code, *globals, *globals));
  return {};
}

void Session::flush_streams() {
  Ref<Exception> pending = t.take_error();
  for (Literal name : {Literal("stderr"), Literal("stdout")}) {
    if (Ref<> stream = retain(sys_attribute(t, name))) call_method(t, *stream, "flush").or_null();
    t.clear_error();
  }
  (void)t.restore_error(std::move(pending));
}

void Session::take_exit_status(Exception& request) {
  Ref<> code = get_attribute(t, request, "code").or_null();
  t.clear_error();
  if (!code) code = retain(request);
  status_ = t.is_none(*code) ? 0 : is<Int>(*code) ? static_cast<int>(code->as<Int>().to_int64().value_or(-1)) : 1;
  if (t.is_none(*code) || is<Int>(*code)) return;
  Ref<Str> message = str(t, *code).or_null();
  t.clear_error();
  write_to_stderr(t, (message ? lenient_utf8(*message) : "") + '\n');
}

bool Session::handle_error(bool may_exit) {
  auto exits = [&](Exception& error) {
    if (!may_exit || !is_exception_of(t, error, exc::SystemExit)) return false;
    take_exit_status(error);
    return true;
  };
  Ref<Exception> error = t.take_error();
  status_ = 1;
  if (t.interpreter.is_stopped() || !error || exits(*error)) return true;
  was_interrupted_ = error->type == &t.type(exc::KeyboardInterrupt);
  Dict& sys = *t.interpreter.sys;
  (void)sys.set(t, "last_type", retain(error->type));
  (void)sys.set(t, "last_value", retain(error));
  (void)sys.set(t, "last_traceback", t.or_none(error->traceback.get()));
  Ref<> hook = retain(sys_attribute(t, "excepthook"));
  if (audit(t, "sys.excepthook", hook, error->type, error, error->traceback).failed()) {
    if (t.catch_error(exc::RuntimeError)) return false;  // How an audit hook suppresses the report.
    t.report_unraisable(nullptr, "in audit hook");
  }
  if (!hook) {
    write_to_stderr(t, "sys.excepthook is missing\n");
  } else if (call(t, *hook, error->type, error, error->traceback).or_null()) {
    return false;
  } else {
    Ref<Exception> second = t.take_error();
    if (exits(*second)) return true;
    write_to_stderr(t, "Error in sys.excepthook:\n");
    display_exception(t, *second);
    write_to_stderr(t, "\nOriginal exception was:\n");
  }
  display_exception(t, *error);
  return false;
}

}  // namespace imugi
