#include "modules/atexit.h"

#include "bind/bind.h"
#include "object/vector.h"

namespace imugi {
namespace {

struct ExitFunction {
  Ref<> function;  // Null once unregistered.
  Ref<Tuple> arguments;
  Ref<Dict> keywords;
};

Vector<ExitFunction>& exit_functions(Thread& t) { return t.state<Vector<ExitFunction>>(); }

Result<Object*> register_exit_function(Thread& t, const Args& args) {
  if (args.count == 0) return t.raise(exc::TypeError, "register() takes at least 1 argument (0 given)");
  if (!is_callable(args[0])) return t.raise(exc::TypeError, "the first argument must be callable");
  Ref<Tuple> arguments = TRY(Tuple::from_items(t, {args.values + 1, static_cast<size_t>(args.count - 1)}));
  Ref<Dict> keywords = TRY(keywords_as_dict(t, args));
  TRY(exit_functions(t).push(t, {retain(args[0]), std::move(arguments), std::move(keywords)}));
  return &args[0];
}

Result<void> unregister_exit_function(Thread& t, Object& function) {
  Vector<ExitFunction>& all = exit_functions(t);
  for (Size i = 0; i < all.size(); ++i) {
    if (all[i].function && TRY(same_or_equal(t, *retain(all[i].function), function)) && i < all.size())
      (void)std::exchange(all[i], {});
  }
  return {};
}

void clear_exit_functions(Thread& t) { Vector<ExitFunction>().swap(exit_functions(t)); }
Size count_exit_functions(Thread& t) { return exit_functions(t).size(); }

constexpr Method kAtexitFunctions[] = {
    function<register_exit_function>("register(func, /, *args, **kwargs)"),
    function<unregister_exit_function>("unregister(func, /)"),
    function<run_exit_functions>("_run_exitfuncs()"),
    function<clear_exit_functions>("_clear()"),
    function<count_exit_functions>("_ncallbacks()"),
};

}  // namespace

void run_exit_functions(Thread& t) {
  Vector<ExitFunction>& all = exit_functions(t);
  for (Size i = all.size(); i-- > 0 && t.tripped == Limit::None;) {
    if (i >= all.size() || !all[i].function) continue;
    ExitFunction entry{retain(all[i].function), retain(all[i].arguments), retain(all[i].keywords)};
    if (!call_with_dict(t, *entry.function, entry.arguments->span(), entry.keywords.get()).or_null()) {
      t.report_unraisable(entry.function.get(), "in atexit callback");
    }
  }
  clear_exit_functions(t);
}

extern constinit const ModuleSpec kAtexitModule = {"atexit", kAtexitFunctions};

}  // namespace imugi
