// The built-ins that compile and run code.
#include "compiler/compile.h"
#include "modules/ast/convert.h"
#include "modules/builtins/builtins.h"
#include "object/characters.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "syntax/parse.h"
#include "types/code/compile.h"
#include "types/codecs/codecs.h"
#include "types/type/create.h"

namespace imugi {

Result<Ref<Bytes>> source_bytes(Thread& t, Object& source, CompileOptions& options) {
  options.is_decoded = is<Str>(source);
  if (options.is_decoded) return encode(t, source.as<Str>());
  if (is<Bytes>(source)) return retain(source.as<Bytes>());
  if (!has_buffer(source)) return nullptr;
  return Bytes::make(t, TRY(get_buffer(t, source)).view());
}

Result<Ref<Str>> source_filename(Thread& t, Object& path) {
  Ref<> name = retain(path);
  if (!is<Str>(path) && !is<Bytes>(path)) {
    if (Ref<> method = TRY(find_special(t, path, "__fspath__"))) name = TRY(call(t, *method));
  }
  if (has_buffer(path) && !is<Bytes>(path)) {
    TRY(warn(t, exc::DeprecationWarning, "path should be string, bytes, or os.PathLike, not {}", *path.type));
  }
  if (has_buffer(*name)) name = TRY(decode_file_name(t, TRY(get_buffer(t, *name)).view()));
  if (!is<Str>(*name)) return t.raise(exc::TypeError, "expected str, bytes or os.PathLike object, not {}", *name->type);
  if (lenient_utf8(name->as<Str>()).find('\0') != std::string::npos)
    return t.raise(exc::ValueError, "embedded null character");
  return name.cast<Str>();
}

namespace {

CompileOptions options_for(Thread& t, SourceMode mode, uint32_t flags, bool inherits) {
  if (Frame* frame = current_frame(t); frame != nullptr && inherits)
    flags |= frame->code->flags & code_flag::kFutureMask;
  return {.mode = mode,
          .optimize = t.interpreter.config.optimize,
          .future_flags = flags & code_flag::kFutureMask,
          .barry_as_bdfl = (flags & code_flag::kFutureBarryAsBdfl) != 0,
          .type_comments = (flags & compile_flag::kTypeComments) != 0,
          .dont_imply_dedent = (flags & compile_flag::kDontImplyDedent) != 0,
          .allow_incomplete_input = (flags & compile_flag::kAllowIncompleteInput) != 0,
          .allow_top_level_await = (flags & compile_flag::kAllowTopLevelAwait) != 0};
}

Result<Ref<>> builtin_compile(Thread& t, Object& source, Object& path, CString mode_name, int flags, int dont_inherit,
                              int optimize, int feature_version) {
  constexpr std::string_view kModes[] = {"exec", "eval", "single", "func_type"};
  Ref<Str> filename = TRY(source_filename(t, path));
  if ((flags & ~(code_flag::kFutureMask | code_flag::kNested | compile_flag::kAll)) != 0)
    return t.raise(exc::ValueError, "compile(): unrecognised flags");
  if (optimize < -1 || optimize > 2) return t.raise(exc::ValueError, "compile(): invalid optimize value");
  bool wants_tree = (flags & compile_flag::kOnlyAst) != 0;
  auto mode = SourceMode(std::find(std::begin(kModes), std::end(kModes), mode_name.text) - kModes);
  if (mode > SourceMode::FunctionType) {
    return t.raise(exc::ValueError, "compile() mode must be 'exec', 'eval'{}",
                   wants_tree ? ", 'single' or 'func_type'" : " or 'single'");
  }
  if (mode == SourceMode::FunctionType && !wants_tree)
    return t.raise(exc::ValueError, "compile() mode 'func_type' requires flag PyCF_ONLY_AST");
  CompileOptions options = options_for(t, mode, flags, dont_inherit == 0);
  if (optimize >= 0) options.optimize = optimize;
  if (wants_tree && feature_version >= 0) options.feature_version = feature_version;

  Ref<Bytes> text = TRY(source_bytes(t, source, options));
  if (!text && !TRY(is_tree_object(t, source)))
    return t.raise(exc::TypeError, "compile() arg 1 must be a string, bytes or AST object");
  if (!text && wants_tree) return retain(source);
  TRY(audit(t, "compile", text ? *text : source, text ? filename.get() : nullptr));
  CompileSession session(t, *filename, options);
  return session.run([&](Compilation& compilation) -> Result<Ref<>> {
    ast::Root* tree = text ? parse(compilation, text->view()) : TRY(tree_from_object(t, compilation, source));
    if (wants_tree) return tree_to_object(t, session, *tree);
    if (!text) validate(compilation, *tree);
    return session.code_of(*compile_tree(compilation, *tree), text ? text->view() : "");
  });
}

// What exec() and eval() share, once each has checked its namespaces.
Result<Ref<>> run_source(Thread& t, SourceMode mode, Object& source, Object& given_globals, Object& given_locals,
                         Tuple* closure) {
  Ref<> globals = retain(given_globals), locals = retain(t.is_none(given_locals) ? given_globals : given_locals);
  if (t.is_none(*globals)) {
    Frame* frame = current_frame(t);
    if (frame == nullptr) return t.raise(exc::SystemError, "globals and locals cannot be NULL");
    globals = retain(frame->globals());
    if (t.is_none(*locals)) locals = retain(TRY(frame_locals(t, *frame)));
  }
  TRY(globals->as<Dict>().set_default(t, t.name("__builtins__"), current_builtins(t)));
  Ref<Code> code = retain(cast_if<Code>(source));
  if (!code) {
    CompileOptions options = options_for(t, mode, 0, true);
    Ref<Bytes> bytes = TRY(source_bytes(t, source, options));
    if (!bytes)
      return t.raise(exc::TypeError, "{}() arg 1 must be a string, bytes or code object",
                     mode == SourceMode::Eval ? "eval" : "exec");
    std::string_view text = bytes->view();
    if (mode == SourceMode::Eval) text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    TRY(audit(t, "compile", bytes, "<string>"));
    code = TRY(compile_code(t, text, t.name("<string>"), options));
  }
  TRY(audit(t, "exec", code));
  return run_code(t, *code, globals->as<Dict>(), *locals, closure);
}

Result<Ref<>> builtin_eval(Thread& t, Object& source, Object& globals, Object& locals) {
  if (!t.is_none(locals) && !is_mapping(locals)) return t.raise(exc::TypeError, "locals must be a mapping");
  if (!t.is_none(globals) && !is<Dict>(globals)) {
    return t.raise(
        exc::TypeError, "{}",
        is_mapping(globals) ? "globals must be a real dict; try eval(expr, {}, mapping)" : "globals must be a dict");
  }
  if (is<Code>(source) && source.as<Code>().free_count > 0)
    return t.raise(exc::TypeError, "code object passed to eval() may not contain free variables");
  return run_source(t, SourceMode::Eval, source, globals, locals, nullptr);
}

Result<void> builtin_exec(Thread& t, Object& source, Object& globals, Object& locals, Object& closure) {
  if (!t.is_none(globals) && !is<Dict>(globals))
    return t.raise(exc::TypeError, "exec() globals must be a dict, not {}", *globals.type);
  if (!t.is_none(locals) && !is_mapping(locals))
    return t.raise(exc::TypeError, "locals must be a mapping or None, not {}", *locals.type);
  auto* cells = cast_if_exact<Tuple>(closure);
  if (int needed = is<Code>(source) ? source.as<Code>().free_count : 0; needed > 0) {
    if (cells == nullptr || cells->size != needed ||
        !std::all_of(cells->begin(), cells->end(), [](Object* cell) { return is<Cell>(*cell); })) {
      return t.raise(exc::TypeError, "code object requires a closure of exactly length {}", needed);
    }
  } else if (!t.is_none(closure)) {
    return t.raise(exc::TypeError, is<Code>(source) ? "cannot use a closure with this code object"
                                                    : "closure can only be used when source is a code object");
  }
  TRY(run_source(t, SourceMode::Exec, source, globals, locals, cells));
  return {};
}

// Replaces each base that is not a class by its __mro_entries__. Gives `written` itself if there is none.
Result<Ref<Tuple>> resolve_bases(Thread& t, Tuple& written) {
  Ref<List> bases = TRY(List::make(t));
  bool changed = false;
  for (Object* base : written) {
    Ref<> method = is<Type>(*base) ? nullptr : TRY(find_attribute(t, *base, "__mro_entries__"));
    Ref<> entries = method ? TRY(call(t, *method, written)) : nullptr;
    if (entries && !is<Tuple>(*entries)) return t.raise(exc::TypeError, "__mro_entries__ must return a tuple");
    TRY(entries ? bases->extend(t, *entries) : bases->append(t, retain(base)));
    changed |= static_cast<bool>(entries);
  }
  return changed ? Tuple::from_items(t, bases->span()) : retain(written);
}

Result<Ref<>> builtin_build_class(Thread& t, const Args& args) {
  if (args.count < 2) return t.raise(exc::TypeError, "__build_class__: not enough arguments");
  if (!is<Function>(args[0])) return t.raise(exc::TypeError, "__build_class__: func must be a function");
  if (!is<Str>(args[1])) return t.raise(exc::TypeError, "__build_class__: name is not a string");
  Object& name = args[1];
  Ref<Tuple> written = TRY(Tuple::from_items(t, {args.values + 2, static_cast<size_t>(args.count - 2)}));
  Ref<Tuple> bases = TRY(resolve_bases(t, *written));
  Ref<Dict> keywords = TRY(keywords_as_dict(t, args));
  Ref<> metaclass = keywords ? TRY(keywords->pop(t, t.name("metaclass"))) : nullptr;
  if (!metaclass) metaclass = retain(bases->size > 0 ? (*bases)[0].type : t.types.type);
  if (is<Type>(*metaclass)) metaclass = retain(TRY(most_derived_metaclass(t, metaclass->as<Type>(), *bases)));

  Object* arguments[] = {&name, bases.get(), nullptr};
  Ref<> prepare = metaclass.get() == t.types.type ? nullptr : TRY(find_attribute(t, *metaclass, "__prepare__"));
  Ref<> names = TRY(prepare ? call_with_dict(t, *prepare, {arguments, 2}, keywords.get()) : Dict::make(t));
  if (!is_mapping(*names)) {
    return t.raise(exc::TypeError, "{}.__prepare__() must return a mapping, not {}",
                   is<Type>(*metaclass) ? metaclass->as<Type>().name() : "<metaclass>", *names->type);
  }
  Ref<> cell = TRY(run_with_locals(t, args[0].as<Function>(), *names));
  if (bases.get() != written.get()) TRY(set_item(t, *names, t.name("__orig_bases__"), written.get()));
  arguments[2] = names.get();
  Ref<> result = TRY(call_with_dict(t, *metaclass, arguments, keywords.get()));
  if (!is<Type>(*result) || !is<Cell>(*cell) || cell->as<Cell>().value.get() == result.get()) return result;
  if (Ref<> other = retain(cell->as<Cell>().value)) {
    return t.raise(exc::TypeError, "__class__ set to {} defining {} as {}", Repr{*other}, Repr{name}, Repr{*result});
  }
  return t.raise(exc::RuntimeError,
                 "__class__ not set defining {} as {}. Was __classcell__ propagated to type.__new__?", Repr{name},
                 Repr{*result});
}

constexpr Method kEvaluationFunctions[] = {
    function<builtin_build_class>("__build_class__(func, name, /, *bases, **keywords)",
                                  "Do the work of a class statement."),
    function<builtin_compile>(
        "compile(source, filename, mode, flags=0, dont_inherit=False, optimize=-1, *, _feature_version=-1)",
        "Turn source or a syntax tree into code, in mode 'exec', 'eval' or 'single'."),
    function<builtin_eval>("eval(source, globals=None, locals=None, /)",
                           "Return the value of an expression, given as source or as code."),
    function<builtin_exec>("exec(source, globals=None, locals=None, /, *, closure=None)",
                           "Run statements, given as source or as code."),
};

}  // namespace

Result<void> add_evaluation_builtins(Thread& t, Module& module) {
  return module.add_functions(t, kEvaluationFunctions);
}

}  // namespace imugi
