#include "types/code/compile.h"

#include "base/utf8.h"
#include "bind/bind.h"
#include "compiler/compile.h"
#include "object/characters.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "syntax/source.h"
#include "types/code/code.h"
#include "types/code/origins.h"
#include "types/codecs/codecs.h"
#include "types/int/arithmetic.h"
#include "types/set/set.h"

namespace imugi {
namespace {

CompileOptions with_limits_of(Thread& t, CompileOptions options) {
  constexpr int64_t kLevelsPerFrame = 3;
  options.max_depth = static_cast<int>(std::min<int64_t>(kLevelsPerFrame * (t.recursion_remaining + 1), INT32_MAX));
  options.max_int_digits = t.interpreter.int_max_str_digits;
  // The compiler reads a literal in one call of GMP.
  constexpr int kMostStoppableDigits = 100'000;
  if (t.is_stoppable && (options.max_int_digits == 0 || options.max_int_digits > kMostStoppableDigits))
    options.max_int_digits = kMostStoppableDigits;
  options.stack_limit = reinterpret_cast<const void*>(t.stack_limit);  // NOLINT(performance-no-int-to-ptr)
  return options;
}

struct RememberedSources {
  Ref<Dict> by_name;
};

Result<Ref<>> read_whole_file(Thread& t, Str& filename) {
  Dict* remembered = t.state<RememberedSources>().by_name.get();
  if (Object* source = remembered != nullptr ? remembered->find(t, filename) : nullptr) return retain(source);
  Ref<> file = TRY(call(t, *TRY(import_attribute(t, "_io", "FileIO")), filename));
  Ref<> contents = call_method(t, *file, "readall").or_null();
  Ref<Exception> error = t.take_error();
  TRY(call_method(t, *file, "close"));
  if (error) return t.restore_error(std::move(error));
  return contents;
}

}  // namespace

CompileSession::CompileSession(Thread& t, Str& filename, const CompileOptions& options)
    : thread_(t), filename_(filename), compilation_(with_limits_of(t, options), *this) {}

std::string CompileSession::decode(std::string_view bytes, std::string_view encoding) {
  Thread& t = thread_;
  if (Ref<Str> text = imugi::decode(t, bytes, encoding, "strict").or_null()) return lenient_utf8(*text);
  if (!t.error_is(exc::LookupError) && !t.error_is(exc::ValueError))
    fail_compilation(CompileError::Kind::RaisedByHost, "");
  Ref<Exception> error = t.take_error();
  if (compilation_.options.is_whole_file)
    fail_compilation(CompileError::Kind::Syntax, "encoding problem: " + std::string(encoding));
  Ref<Str> message = str(t, *error).or_null();
  if (!message) fail_compilation(CompileError::Kind::RaisedByHost, "");
  throw CompileError{.message = lenient_utf8(*message), .line = 0, .offset = -1};
}

bool CompileSession::warn(WarningCategory category, const std::string& message, int line) {
  Thread& t = thread_;
  exc type = category == WarningCategory::Syntax ? exc::SyntaxWarning : exc::DeprecationWarning;
  Ref<> function = import_attribute(t, "_warnings", "warn_explicit").or_null();
  if (function && call(t, *function, message, t.type(type), filename_, line).or_null()) return true;
  if (!t.catch_error(type)) fail_compilation(CompileError::Kind::RaisedByHost, "");
  return false;
}

std::optional<std::string> CompileSession::file_line(int line) { return read_source_line(thread_, filename_, line); }

void CompileSession::account(size_t work, size_t bytes) {
  Thread& t = thread_;
  if (!t.is_stoppable) return;
  if (t.reserve(memory_, bytes).failed() || t.charge(static_cast<Size>(work)).failed()) throw CompilationAbandoned();
}

Failure CompileSession::raise(const CompileError& error) {
  constexpr exc kTypes[] = {exc::SyntaxError, exc::IndentationError, exc::TabError,      exc::ValueError,
                            exc::TypeError,   exc::SystemError,      exc::RecursionError};
  Thread& t = thread_;
  needs_more_input_ = error.kind == CompileError::Kind::NeedsMoreInput;
  if (error.kind == CompileError::Kind::Memory) return t.raise(exc::MemoryError);  // Too deeply nested.
  if (error.kind > CompileError::Kind::Memory) return {};
  exc type = kTypes[static_cast<int>(error.kind)];
  if (error.line < 0 || error.kind > CompileError::Kind::Tab) {
    std::string message = error.message;
    if (size_t hole = message.find(kFilenamePlaceholder); hole != message.npos)
      message.replace(hole, kFilenamePlaceholder.size(), lenient_utf8(filename_));
    return t.raise(type, "{}", message);
  }
  auto end_offset = error.end_offset == CompileError::kNoOffset ? std::nullopt : std::optional(error.end_offset);
  Ref<Tuple> location =
      error.line == 0 && error.offset < 0
          ? TRY(tuple_of(t, filename_, error.line, error.offset, error.text))
          : TRY(tuple_of(t, filename_, error.line, error.offset, error.text, error.end_line, end_offset));
  Ref<> exception = TRY(call(t, t.type(type), error.message, location));
  if (!error.has_location_in_args) exception->as<Exception>().args = TRY(tuple_of(t, error.message));
  return t.raise(std::move(exception));
}

Result<Ref<>> CompileSession::object_of(const Constant& constant) {
  if (objects_.size() <= constant.id()) objects_.resize(compilation_.constants.size());
  if (!objects_[constant.id()]) {
    Ref<> object = TRY(make_object(constant));
    if (is_in_constants_) object = TRY(as_constant(thread_, std::move(object), number_));
    objects_[constant.id()] = std::move(object);
  }
  return retain(objects_[constant.id()]);
}

Result<Ref<>> CompileSession::code_of(const Constant& code, std::string_view source) {
  number_ = log_compilation(thread_, filename_, source, compilation_.options.is_decoded);
  return object_of(code);
}

Result<Ref<>> CompileSession::make_object(const Constant& constant) {
  Thread& t = thread_;
  if (t.native_stack_is_low()) return Recursion::overflow(t, " during compilation");
  switch (constant.kind()) {
    case Constant::Kind::None: return t.none();
    case Constant::Kind::Ellipsis: return retain(*t.singletons.ellipsis);
    case Constant::Kind::False:
    case Constant::Kind::True: return t.boolean(constant.is_truthy());
    case Constant::Kind::Int: return int_from_digits(t, {constant.digits(), constant.is_negative()});
    case Constant::Kind::Float: return Float::make(t, constant.real());
    case Constant::Kind::Complex: return Complex::make(t, constant.real(), constant.imag());
    case Constant::Kind::Str:
      return looks_like_name(constant.text()) ? Str::make_interned(t, constant.text()) : Str::make(t, constant.text());
    case Constant::Kind::Bytes: return Bytes::make(t, constant.text());
    case Constant::Kind::Code: return make_code(constant.code());
    case Constant::Kind::Tuple:
    case Constant::Kind::FrozenSet: break;
  }
  Ref<Tuple> items = TRY(Tuple::make(t, std::ssize(constant.items())));
  for (Size i = 0; i < items->size; ++i) items->init(i, TRY(object_of(*constant.items()[i])));
  if (constant.is(Constant::Kind::Tuple)) return items;
  // CPython builds the set twice, the second time in the first one's order, and that shows when it is iterated.
  items = TRY(Tuple::from_iterable(t, *TRY(Set::from_iterable(t, *t.types.frozenset, *items))));
  return Set::from_iterable(t, *t.types.frozenset, *items);
}

Result<Ref<>> CompileSession::make_code(const CodeUnit& unit) {
  Thread& t = thread_;
  // The constants come first, so that they alone are marked and not the names and tables.
  bool was_in_constants = std::exchange(is_in_constants_, true);
  for (const Constant* constant : unit.constants->items()) TRY(object_of(*constant));
  is_in_constants_ = false;
  Ref<Code> code = TRY(allocate<Code>(t, *t.types.code));
  code->flags = unit.flags;
  code->argument_count = unit.argument_count;
  code->positional_only_count = unit.positional_only_count;
  code->keyword_only_count = unit.keyword_only_count;
  code->stack_size = unit.stack_size;
  code->first_line = unit.first_line;
  code->bytecode = TRY(object_of(*unit.code)).cast<Bytes>();
  code->constants = TRY(object_of(*unit.constants)).cast<Tuple>();
  code->names = TRY(object_of(*unit.names)).cast<Tuple>();
  code->slot_names = TRY(object_of(*unit.local_names)).cast<Tuple>();
  code->slot_kinds = TRY(object_of(*unit.local_kinds)).cast<Bytes>();
  code->filename = retain(filename_);
  code->name = TRY(object_of(*unit.name)).cast<Str>();
  code->qualified_name = TRY(object_of(*unit.qualified_name)).cast<Str>();
  code->line_table = TRY(object_of(*unit.line_table)).cast<Bytes>();
  code->exception_table = TRY(object_of(*unit.exception_table)).cast<Bytes>();
  TRY(intern_and_finish(t, *code));
  is_in_constants_ = was_in_constants;
  return code;
}

Result<Ref<Code>> compile_code(Thread& t, std::string_view source, Str& filename, const CompileOptions& options) {
  CompileSession session(t, filename, options);
  return TRY(session.run([&](Compilation& compilation) {
           return session.code_of(*compile_source(compilation, source), source);
         }))
      .cast<Code>();
}

Result<void> remember_source(Thread& t, Str& filename, Bytes& source) {
  Ref<Dict>& sources = t.state<RememberedSources>().by_name;
  if (!sources) sources = TRY(Dict::make(t));
  return sources->set(t, filename, retain(source));
}

std::optional<std::string> read_source_line(Thread& t, Str& filename, int line) {
  if (line <= 0 || filename.size == 0 || (filename[0] == '<' && filename[filename.size - 1] == '>'))
    return std::nullopt;
  Ref<Exception> pending = t.take_error();
  std::string text;
  if (Ref<> contents = read_whole_file(t, filename).or_null(); contents && is<Bytes>(*contents)) {
    (void)CompileSession(t, filename, {}).run([&](Compilation& compilation) -> Result<void> {
      text = decode_source(compilation, contents->as<Bytes>().view()).line(line);
      return {};
    });
  }
  (void)t.restore_error(std::move(pending));
  return text.empty() ? std::nullopt : std::optional(text);
}

}  // namespace imugi
