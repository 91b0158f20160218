// _io, and open(), which stacks the three layers of streams.
#include <unistd.h>

#include "modules/io/buffered.h"
#include "modules/io/text.h"
#include "object/exception.h"
#include "object/interpreter.h"

namespace imugi {
namespace io {
namespace {

struct OpenOptions {
  Str& mode;
  int buffering;
  Str *encoding, *errors, *newline;

  bool has(char letter) const { return mode.ascii().find(letter) != std::string_view::npos; }
};

Result<void> check_open_options(Thread& t, const OpenOptions& options) {
  std::string_view mode = TRY(options.mode.utf8(t));
  if (mode.find('\0') != std::string_view::npos) return t.raise(exc::ValueError, "embedded null character");
  for (size_t i = 0; i < mode.size(); ++i) {
    if (std::strchr("xrwa+tb", mode[i]) == nullptr || mode.find(mode[i]) != i) {
      return t.raise(exc::ValueError, "invalid mode: '{}'", mode);
    }
  }
  if (options.has('t') && options.has('b')) return t.raise(exc::ValueError, "can't have text and binary mode at once");
  if (options.has('x') + options.has('r') + options.has('w') + options.has('a') > 1) {
    return t.raise(exc::ValueError, "must have exactly one of create/read/write/append mode");
  }
  if (!options.has('b')) return {};
  const char* refused = options.encoding  ? "an encoding"
                        : options.errors  ? "an errors"
                        : options.newline ? "a newline"
                                          : nullptr;
  if (refused != nullptr) return t.raise(exc::ValueError, "binary mode doesn't take {} argument", refused);
  if (options.buffering != 1) return {};
  return warn(t, exc::RuntimeWarning,
              "line buffering (buffering=1) isn't supported in binary mode, the default buffer size will be used");
}

// `stream` starts as the raw file, and is always the outermost layer made so far.
Result<void> add_layers(Thread& t, Ref<>& stream, const OpenOptions& options) {
  if (options.buffering == 0) {
    return options.has('b') ? Result<void>() : t.raise(exc::ValueError, "can't have unbuffered text I/O");
  }
  File& file = stream->as<File>();
  bool by_line = options.buffering == 1 || (options.buffering < 0 && !options.has('b') && isatty(file.descriptor));
  const TypeSpec& spec = options.has('+')   ? kBufferedRandomSpec
                         : options.has('r') ? kBufferedReaderSpec
                                            : kBufferedWriterSpec;
  stream = TRY(call(t, t.type(spec), file, options.buffering > 1 ? options.buffering : file.block_size));
  if (options.has('b')) return {};
  stream = TRY(call(t, t.type(TextWrapper::spec), stream, options.encoding, options.errors, options.newline, by_line));
  return set_attribute(t, *stream, "mode", &options.mode);
}

Result<Ref<>> open_file(Thread& t, Object& file, Str& mode, int buffering, Str* encoding, Str* errors, Str* newline,
                        int owns_descriptor, Object& opener) {
  Ref<> name = is_number(file) ? retain(file) : TRY(file_system_path(t, file));
  OpenOptions options{mode, buffering, encoding, errors, newline};
  TRY(check_open_options(t, options));
  std::string raw_mode;
  for (char letter : {'x', 'r', 'w', 'a', '+'}) raw_mode.append(options.has(letter), letter);
  Ref<> stream = TRY(call(t, t.type(File::spec), name, raw_mode, owns_descriptor != 0, opener));
  if (!add_layers(t, stream, options).failed()) return stream;
  Ref<Exception> error = t.take_error();
  call_method(t, *stream, "close").or_null();
  return t.chain_context(std::move(error));
}

Result<Ref<>> open_code(Thread& t, Str& path) {
  return open_file(t, path, t.name("rb"), -1, nullptr, nullptr, nullptr, 1, *t.singletons.none);
}

Result<Ref<>> choose_text_encoding(Thread& t, Object& encoding, int stack_level) {
  if (!t.is_none(encoding)) return retain(encoding);
  if (t.interpreter.config.warn_default_encoding) {
    TRY(warn_object(t, t.type(exc::EncodingWarning), t.name("'encoding' argument not specified"), stack_level));
  }
  return retain(t.interpreter.config.utf8_mode ? t.name("utf-8") : t.name("locale"));
}

constexpr Method kIoFunctions[] = {
    function<open_file>(
        "open($module, /, file, mode='r', buffering=-1, encoding=None, errors=None, newline=None, closefd=True, "
        "opener=None)",
        "Open a file, given its path or descriptor, and return a stream.\n\n"
        "The mode has one of r (read), w (replace), x (create) and a (append), then optionally + (both read and\n"
        "write) and b (bytes instead of text)."),
    function<open_code>("open_code($module, /, path)", "Open a file of code for reading as bytes."),
    function<choose_text_encoding>("text_encoding($module, encoding, stacklevel=2, /)",
                                   "Return the encoding, or the default one's name if it is None."),
};

Result<void> set_up_io(Thread& t, Module& module) {
  TRY(module.add(t, "DEFAULT_BUFFER_SIZE", kDefaultBufferSize));
  TRY(module.add(t, "UnsupportedOperation", TRY(unsupported_operation(t))));
  TRY(module.add(t, "BlockingIOError", t.type(exc::BlockingIOError)));
  return module.add_types(t, {&Stream::spec, &kRawStreamSpec, &kBufferedStreamSpec, &kTextStreamSpec, &File::spec,
                              &kBufferedReaderSpec, &kBufferedWriterSpec, &kBufferedRandomSpec, &kBufferedPairSpec,
                              &kBytesIoSpec, &kStringIoSpec, &TextWrapper::spec, &kNewlineDecoderSpec});
}

}  // namespace
}  // namespace io

extern constinit const ModuleSpec kIoModule = {"_io", io::kIoFunctions, io::set_up_io};

}  // namespace imugi
