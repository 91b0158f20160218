#include "jit/profile/intrinsics.h"

#include <algorithm>
#include <cmath>

#include "object/module.h"

namespace imugi::jit {

namespace {

struct Row {
  std::string_view owner, name;
  Intrinsic intrinsic;
  double (*real_function)(double) = nullptr;
};

using enum Intrinsic;
constexpr Row kRows[] = {
    {"builtins", "len", Length},
    {"builtins", "isinstance", IsInstance},
    {"builtins", "abs", Absolute},
    {"builtins", "min", Minimum},
    {"builtins", "max", Maximum},
    {"builtins", "ord", Ordinal},
    {"builtins", "chr", Character},
    {"builtins", "divmod", Divmod},
    {"math", "sqrt", SquareRoot},
    {"math", "fabs", RealAbsolute},
    {"math", "floor", Floor},
    {"math", "ceil", Ceiling},
    {"math", "sin", RealFunction, std::sin},
    {"math", "cos", RealFunction, std::cos},
    {"math", "tan", RealFunction, std::tan},
    {"math", "asin", RealFunction, std::asin},
    {"math", "acos", RealFunction, std::acos},
    {"math", "atan", RealFunction, std::atan},
    {"math", "tanh", RealFunction, std::tanh},
    {"math", "exp", RealFunction, std::exp},
    {"math", "log", RealFunction, std::log},
    {"list", "append", ListAppend},
    {"list", "pop", ListPop},
    {"dict", "get", DictGet},
    {"set", "add", SetAdd},
    {"set", "remove", SetRemove},
    {"set", "discard", SetDiscard},
};

constexpr std::string_view kCalmOwners[] = {"str", "int", "float", "_random.Random"};
// These step an iterator or subscript a mapping, which could change anything even without Python code.
constexpr std::string_view kReadersOfAnything[] = {"format", "format_map", "from_bytes", "join", "translate"};
constexpr std::string_view kCalmBuiltins[] = {"abs", "bin", "chr", "divmod", "hex", "ord", "pow", "round"};

}  // namespace

Native identify_native(Thread& t, Object& callee) {
  Native native;
  std::string_view owner;
  if (callee.type == t.types.method_descriptor) {
    native = {.method = callee.as<Descriptor>().method, .is_method = true};
    owner = callee.as<Descriptor>().owner->name();
  } else {
    auto& function = callee.as<NativeFunction>();
    native.method = function.method;
    if (!function.self) return native;
    auto* module = cast_if<Module>(*function.self);
    native.is_method = module == nullptr;
    if (module != nullptr && module->native == nullptr) return native;
    owner = module != nullptr ? module->native->name : function.self->type->native_spec->name;
  }
  std::string_view name = native.method->name();
  native.is_calm = std::ranges::count(kCalmOwners, owner) != 0 && std::ranges::count(kReadersOfAnything, name) == 0;
  if (owner == "builtins") native.is_calm = std::ranges::count(kCalmBuiltins, name) != 0;
  for (const Row& row : kRows) {
    if (row.name != name || row.owner != owner) continue;
    native.intrinsic = row.intrinsic;
    native.real_function = row.real_function;
  }
  return native;
}

}  // namespace imugi::jit
