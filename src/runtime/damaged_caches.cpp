#include "runtime/damaged_caches.h"

#include "bind/bind.h"
#include "object/interpreter.h"
#include "object/type_setup.h"

namespace imugi {
namespace {

// At shutdown the module can no longer be imported.
Result<Ref<>> from_importlib(Thread& t, Literal name) {
  if (!t.interpreter.importlib) return t.raise(exc::ImportError, "Python is shutting down");
  return get_attribute(t, *TRY(get_attribute(t, *t.interpreter.importlib, "_bootstrap_external")), name);
}

// The next import then writes it afresh.
Result<void> remove_cache(Thread& t, Object& source_path) {
  Ref<> path = TRY(call(t, *TRY(from_importlib(t, "cache_from_source")), source_path));
  TRY(call_method(t, *TRY(from_importlib(t, "_os")), "unlink", path));
  return {};
}

// These are the errors of marshal. If the source itself has raised one, it simply does so again.
Result<Ref<>> get_code(Thread& t, Object& loader, Object& name) {
  auto code = call_method(t, *TRY(from_importlib(t, "SourceLoader")), "get_code", loader, name);
  if (!code.failed()) return code;
  if (!t.catch_error(exc::EOFError) && !t.catch_error(exc::ValueError) && !t.catch_error(exc::TypeError))
    return Failure{};
  Ref<> path = TRY(call_method(t, loader, "get_filename", name));
  Ref<> fresh = TRY(call_method(t, loader, "source_to_code", TRY(call_method(t, loader, "get_data", path)), path));
  if (remove_cache(t, *path).failed() && !t.catch_error(exc::OSError)) return Failure{};
  return fresh;
}

constexpr Method kGetCode = method<get_code>("get_code($self, /, fullname)");

}  // namespace

Result<void> tolerate_damaged_caches(Thread& t) {
  Ref<> loader = TRY(from_importlib(t, "SourceFileLoader"));
  Ref<> attribute = TRY(make_method_attribute(t, loader->as<Type>(), kGetCode, t.name("get_code")));
  return set_attribute(t, *loader, "get_code", attribute.get());
}

}  // namespace imugi
