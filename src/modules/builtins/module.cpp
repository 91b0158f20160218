// The builtins module, and those of its functions that are one protocol call each.
#include "base/unicode.h"
#include "modules/builtins/builtins.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "types/bytes/bytes.h"
#include "types/bytes/memoryview.h"
#include "types/exceptions/exceptions.h"
#include "types/int/text.h"
#include "types/list/sort.h"

namespace imugi {
namespace {

Result<Ref<>> builtin_abs(Thread& t, Object& number) { return unary_operation(t, number, UnaryOp::Absolute); }
bool builtin_callable(Thread&, Object& object) { return is_callable(object); }
Result<Size> builtin_len(Thread& t, Object& object) { return length(t, object); }
Result<Hash> builtin_hash(Thread& t, Object& object) { return hash(t, object); }
Result<Ref<Str>> builtin_format(Thread& t, Object& value, Str& spec) { return format_object(t, value, &spec); }

template <int kBase>
Result<Ref<Str>> builtin_digits(Thread& t, Object& number) {
  return int_to_text(t, *TRY(to_index(t, number)), kBase);
}

Result<uintptr_t> builtin_id(Thread& t, Object& object) {
  uintptr_t address = reveal_address(t, object);
  TRY(audit(t, "builtins.id", address));
  return address;
}

Result<Ref<Str>> builtin_chr(Thread& t, int code) {
  if (static_cast<char32_t>(code) > unicode::kMaxCodePoint)
    return t.raise(exc::ValueError, "chr() arg not in range(0x110000)");
  return Str::from_character(t, code);
}

Result<int> builtin_ord(Thread& t, Object& text) {
  bool is_text = is<Str>(text);
  if (!is_text && !is_bytes_or_bytearray(text))
    return t.raise(exc::TypeError, "ord() expected string of length 1, but {} found", *text.type);
  Size size = text.as<VarObject>().size;
  if (size != 1) return t.raise(exc::TypeError, "ord() expected a character, but string of length {} found", size);
  return is_text ? static_cast<int>(text.as<Str>()[0]) : static_cast<uint8_t>(bytes_in(text)[0]);
}

Result<Ref<>> builtin_round(Thread& t, Object& number, Object& places) {
  Ref<> method = TRY(find_special(t, number, "__round__"));
  if (!method) return t.raise(exc::TypeError, "type {} doesn't define __round__ method", *number.type);
  return t.is_none(places) ? call(t, *method) : call(t, *method, places);
}

Result<Str*> attribute_name(Thread& t, Object& name) {
  if (!is<Str>(name)) [[unlikely]]
    return t.raise(exc::TypeError, "attribute name must be string, not '{}'", *name.type);
  return &name.as<Str>();
}

Result<Ref<>> builtin_getattr(Thread& t, Object& object, Object& name, Object* fallback) {
  if (fallback == nullptr) {
    Result<Ref<>> value = get_attribute(t, object, *TRY(attribute_name(t, name)));
    if (value.failed()) add_error_name(t, name.as<Str>(), &object);
    return value;
  }
  Ref<> found = TRY(find_attribute(t, object, *TRY(attribute_name(t, name))));
  return found ? std::move(found) : retain(fallback);
}

Result<bool> builtin_hasattr(Thread& t, Object& object, Object& name) {
  return static_cast<bool>(TRY(find_attribute(t, object, *TRY(attribute_name(t, name)))));
}

Result<void> builtin_setattr(Thread& t, Object& object, Object& name, Object* value) {
  return set_attribute(t, object, *Str::intern(t, retain(TRY(attribute_name(t, name)))), value);
}

Result<void> builtin_delattr(Thread& t, Object& object, Object& name) {
  return builtin_setattr(t, object, name, nullptr);
}

Result<Frame*> calling_frame(Thread& t) {
  if (Frame* frame = current_frame(t)) return frame;
  return t.raise(exc::SystemError, "frame does not exist");
}

Result<Dict*> builtin_globals(Thread& t) { return &TRY(calling_frame(t))->globals(); }
Result<Object*> builtin_locals(Thread& t) { return frame_locals(t, *TRY(calling_frame(t))); }

Result<Ref<>> builtin_vars(Thread& t, Object* object) {
  Ref<> names = object != nullptr ? TRY(find_attribute(t, *object, "__dict__")) : retain(TRY(builtin_locals(t)));
  if (!names) return t.raise(exc::TypeError, "vars() argument must have __dict__ attribute");
  return names;
}

Result<Ref<List>> builtin_dir(Thread& t, Object* object) {
  Ref<List> names;
  if (object == nullptr) {
    names = TRY(mapping_keys(t, *retain(TRY(builtin_locals(t)))));
  } else if (Ref<> method = TRY(find_special(t, *object, "__dir__"))) {
    names = TRY(List::from_iterable(t, *TRY(call(t, *method))));
  } else {
    return t.raise(exc::TypeError, "object does not provide __dir__");
  }
  TRY(sort_list(t, *names, nullptr, false));
  return names;
}

Result<Ref<>> builtin_import(Thread& t, Object& name, Object* globals, Object*, Object* from_list, int level) {
  if (!is<Str>(name)) return t.raise(exc::TypeError, "module name must be a string");
  return import_with_level(t, name.as<Str>(), globals, from_list, level);
}

Result<Ref<>> builtin_breakpoint(Thread& t, const Args& args) {
  Ref<> hook = retain(sys_attribute(t, "breakpointhook"));
  if (!hook) return t.raise(exc::RuntimeError, "lost sys.breakpointhook");
  TRY(audit(t, "builtins.breakpoint", hook));
  return call_with(t, *hook, args);
}

constexpr Method kBuiltinFunctions[] = {
    function<builtin_import>("__import__(name, globals=?, locals=None, fromlist=(), level=0)"),
    function<builtin_abs>("abs(x, /)"),
    function<ascii_repr>("ascii(obj, /)"),
    function<builtin_digits<2>>("bin(number, /)"),
    function<builtin_breakpoint>("breakpoint(*args, **kws)"),
    function<builtin_callable>("callable(obj, /)"),
    function<builtin_chr>("chr(i, /)"),
    function<builtin_delattr>("delattr(obj, name, /)"),
    function<builtin_dir>("dir(object=?, /)"),
    function<divmod>("divmod(x, y, /)"),
    function<builtin_format>("format(value, format_spec='', /)"),
    function<builtin_getattr>("getattr(object, name, default=?, /)"),
    function<builtin_globals>("globals()"),
    function<builtin_hasattr>("hasattr(obj, name, /)"),
    function<builtin_hash>("hash(obj, /)"),
    function<builtin_digits<16>>("hex(number, /)"),
    function<builtin_id>("id(obj, /)"),
    function<is_instance>("isinstance(obj, class_or_tuple, /)"),
    function<is_subclass>("issubclass(cls, class_or_tuple, /)"),
    function<builtin_len>("len(obj, /)"),
    function<builtin_locals>("locals()"),
    function<builtin_digits<8>>("oct(number, /)"),
    function<builtin_ord>("ord(c, /)"),
    function<power>("pow(base, exp, mod=None)"),
    function<repr>("repr(obj, /)"),
    function<builtin_round>("round(number, ndigits=None)"),
    function<builtin_setattr>("setattr(obj, name, value, /)"),
    function<builtin_vars>("vars(object=?, /)"),
};

Result<void> set_up_builtins(Thread& t, Module& module) {
  for (auto add : {add_evaluation_builtins, add_console_builtins, add_reduction_builtins, add_iterator_builtins,
                   add_asynchronous_builtins})
    TRY(add(t, module));
  TRY(module.add(t, "None", nullptr));
  TRY(module.add(t, "Ellipsis", t.singletons.ellipsis));
  TRY(module.add(t, "NotImplemented", t.singletons.not_implemented));
  TRY(module.add(t, "False", false));
  TRY(module.add(t, "True", true));
  TRY(module.add(t, "__debug__", t.interpreter.config.optimize == 0));
  TRY(module.add_types(
      t,
      {&kBoolSpec,  &MemoryView::spec, &ByteArray::spec,   &kBytesSpec, &kClassMethodSpec, &kComplexSpec, &kDictSpec,
       &kFloatSpec, &kFrozenSetSpec,   &kPropertySpec,     &kIntSpec,   &kListSpec,        &kObjectSpec,  &kRangeSpec,
       &kSetSpec,   &kSliceSpec,       &kStaticMethodSpec, &kStrSpec,   &kSuperSpec,       &kTupleSpec,   &kTypeSpec}));
  for (int id = 0; id < static_cast<int>(exc::kCount); ++id)
    TRY(module.add(t, exception_spec(exc(id)).name, t.type(exc(id))));
  TRY(module.add(t, "ExceptionGroup", exception_group_type(t)));
  TRY(module.add(t, "EnvironmentError", t.type(exc::OSError)));
  return module.add(t, "IOError", t.type(exc::OSError));
}

}  // namespace

extern constinit const ModuleSpec kBuiltinsModule = {"builtins", kBuiltinFunctions, set_up_builtins,
                                                     "The names that every module can use without importing them."};

}  // namespace imugi
