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
#include "types/names.h"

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
    function<builtin_import>("__import__(name, globals=?None, locals=None, fromlist=(), level=0)",
                             "Do the work of an import statement. Programs should call importlib.import_module()."),
    function<builtin_abs>("abs(x, /)", "Return a number's magnitude."),
    function<ascii_repr>("ascii(obj, /)", "Return repr(obj) with everything outside ASCII escaped."),
    function<builtin_digits<2>>("bin(number, /)", "Write an integer in binary, such as '0b101'."),
    function<builtin_breakpoint>("breakpoint(*args, **kws)", "Call sys.breakpointhook(), which by default starts pdb."),
    function<builtin_callable>("callable(obj, /)", "Tell whether the object can be called."),
    function<builtin_chr>("chr(i, /)", "Return the character with this code point."),
    function<builtin_delattr>("delattr(obj, name, /)", "Delete the attribute with this name."),
    function<builtin_dir>("dir(object=?, /)", "List an object's attribute names, or else the local names, in order."),
    function<divmod>("divmod(x, y, /)", "Return (x // y, x % y)."),
    function<builtin_format>("format(value, format_spec='', /)",
                             "Write a value as an f-string would with this specification."),
    function<builtin_getattr>("getattr(object, name, default=?, /)",
                              "Return the attribute with this name; if it is absent, the default if there is one."),
    function<builtin_globals>("globals()", "Return the calling module's namespace."),
    function<builtin_hasattr>("hasattr(obj, name, /)", "Tell whether reading this attribute raises no AttributeError."),
    function<builtin_hash>("hash(obj, /)", "Return an integer that is the same for equal objects."),
    function<builtin_digits<16>>("hex(number, /)", "Write an integer in hexadecimal, such as '0xff'."),
    function<builtin_id>("id(obj, /)", "Return the object's address, which no other living object has."),
    function<is_instance>("isinstance(obj, class_or_tuple, /)",
                          "Tell whether the object belongs to a class, or to one of a tuple or union of them."),
    function<is_subclass>("issubclass(cls, class_or_tuple, /)",
                          "Tell whether the class derives from another, or from one of a tuple or union of them."),
    function<builtin_len>("len(obj, /)", "Count a container's items."),
    function<builtin_locals>("locals()", "Return the caller's variables by name."),
    function<builtin_digits<8>>("oct(number, /)", "Write an integer in octal, such as '0o17'."),
    function<builtin_ord>("ord(c, /)", "Return a character's code point."),
    function<power>("pow(base, exp, mod=None)", "Return base ** exp, reduced modulo mod if that is given."),
    function<repr>("repr(obj, /)", "Describe the object for a programmer, often as the source that would make it."),
    function<builtin_round>("round(number, ndigits=None)",
                            "Round to ndigits places, or else to an int; a tie goes to the even side."),
    function<builtin_setattr>("setattr(obj, name, value, /)", "Set the attribute with this name."),
    function<builtin_vars>("vars(object=?, /)", "Return an object's __dict__, or else locals()."),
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
