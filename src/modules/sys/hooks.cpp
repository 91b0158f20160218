// The default hooks in sys, and auditing.
#include "modules/sys/sys.h"
#include "object/interpreter.h"
#include "types/codecs/codecs.h"
#include "types/exceptions/display.h"
#include "types/settings.h"

namespace imugi {
namespace {

Result<void> display_hook(Thread& t, Object& value) {
  if (t.is_none(value)) return {};
  Dict& builtins = *t.interpreter.builtins;
  TRY(builtins.set(t, "_", t.none()));
  Ref<> output = retain(sys_attribute(t, "stdout"));
  if (!output || t.is_none(*output)) return t.raise(exc::RuntimeError, "lost sys.stdout");
  Ref<Str> text = TRY(repr(t, value));
  if (!call_method(t, *output, "write", text).or_null()) {
    if (!t.catch_error(exc::UnicodeEncodeError)) return Failure{};
    Ref<> encoding = TRY(get_attribute(t, *output, "encoding"));
    Ref<> escaped = TRY(call_method(t, *text, "encode", encoding, "backslashreplace"));
    TRY(call_method(t, *output, "write", TRY(call_method(t, *escaped, "decode", encoding))));
  }
  TRY(call_method(t, *output, "write", "\n"));
  return builtins.set(t, "_", retain(value));
}

void except_hook(Thread& t, Object&, Object& value, Object& traceback) {
  if (is<Exception>(value) && is<Traceback>(traceback) && !value.as<Exception>().traceback) {
    value.as<Exception>().traceback = retain(traceback.as<Traceback>());
  }
  display_exception(t, value);
}

Result<Ref<>> breakpoint_hook(Thread& t, const Args& args) {
  const char* setting = environment_setting(t.interpreter.config, "PYTHONBREAKPOINT");
  std::string path = setting != nullptr ? setting : "pdb.set_trace";
  if (path == "0") return t.none();
  size_t dot = path.rfind('.');
  Ref<> module =
      dot == 0
          ? nullptr
          : import_module(t, *TRY(decode_file_name(t, dot == path.npos ? "builtins" : path.substr(0, dot)))).or_null();
  if (t.has_error() && !t.catch_error(exc::ImportError)) return Failure{};
  Ref<> hook = module ? TRY(find_attribute(t, *module, *TRY(decode_file_name(t, path.substr(dot + 1))))) : nullptr;
  if (hook) return call_with(t, *hook, args);
  TRY(warn(t, exc::RuntimeWarning, "Ignoring unimportable $PYTHONBREAKPOINT: \"{}\"", path));
  return t.none();
}

Result<void> raise_audit_event(Thread& t, const Args& args) {
  TRY(refuse_keywords(t, "sys.audit", args));
  if (args.count == 0) return t.raise(exc::TypeError, "audit() missing 1 required positional argument: 'event'");
  if (!has_audit_hooks(t)) return {};
  if (!is<Str>(args[0])) return t.raise(exc::TypeError, "expected str for argument 1, not '{}'", *args[0].type);
  return run_audit_hooks(t, args[0].as<Str>(),
                         *TRY(Tuple::from_items(t, {args.values + 1, static_cast<size_t>(args.count - 1)})));
}

// An earlier hook may veto the new one by raising.
Result<void> add_audit_hook(Thread& t, Object& hook) {
  if (audit(t, "sys.addaudithook").failed()) return t.catch_error(exc::Exception) ? Result<void>() : Failure{};
  Ref<List>& hooks = t.interpreter.audit_hooks;
  if (!hooks) hooks = TRY(List::make(t));
  Collector::untrack(*hooks);  // Or gc.get_objects() would let a program remove the hooks.
  return hooks->append(t, retain(hook));
}

constexpr Method kReplaceableHooks[] = {
    function<display_hook>("displayhook(object, /)", "Print a result at the prompt, and keep it as builtins._."),
    function<except_hook>("excepthook(exctype, value, traceback, /)",
                          "Print an exception and its traceback to sys.stderr."),
    function<display_unraisable>("unraisablehook(unraisable, /)",
                                 "Print an exception that had nowhere to go, such as one from __del__."),
    function<breakpoint_hook>("breakpointhook(*args, **kws)",
                              "Start the debugger that PYTHONBREAKPOINT names, or pdb."),
};

constexpr Method kAuditFunctions[] = {
    function<raise_audit_event>("audit(event, /, *args)", "Pass an event to each audit hook."),
    function<add_audit_hook>("addaudithook(hook)", "Add a function that hears of every audit event.")};

}  // namespace

Result<void> add_sys_hooks(Thread& t, Module& module) {
  TRY(module.add_functions(t, kReplaceableHooks));
  for (const Method& hook : kReplaceableHooks) {
    TRY(module.add(t, "__" + std::string(hook.name()) + "__", module.dict->get(t, *TRY(Str::make(t, hook.name())))));
  }
  return module.add_functions(t, kAuditFunctions);
}

}  // namespace imugi
