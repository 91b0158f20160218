// Matching a call's arguments to a native function's signature, which is parsed on the first call that needs it.
#include <algorithm>
#include <charconv>
#include <climits>
#include <deque>
#include <vector>

#include "bind/bind.h"
#include "object/exception.h"

namespace imugi {

namespace {

constexpr size_t kMostParameters = 32;

struct Signature {
  struct Parameter {
    Ref<Str> name;
    Ref<> default_value;
    bool is_required;
  };
  std::vector<Parameter> parameters;  // One for each of the C++ function's.
  Size positional_only = 0;
  Size positional = 0;
  Size required_positional = 0;
  Size fewest_without_keywords = 0;  // Beyond reach if it needs or collects keywords.
  int rest_index = -1;
  int keywords_index = -1;
  bool takes_keywords = false;
  bool is_bracketed = false;
};

struct Signatures {
  std::deque<Signature> parsed;
  std::vector<const Method*> methods;
  Statics* statics = nullptr;
  ~Signatures() {
    for (const Method* method : methods) statics->forget(method);
  }
};

Result<Ref<>> parse_default(Thread& t, std::string_view text) {
  if (text.starts_with('?')) return nullptr;
  if (text == "None") return t.none();
  if (text == "True" || text == "False") return t.boolean(text == "True");
  if (text == "()") return Tuple::make(t, 0);
  if (text == "sys.maxsize") return Int::make(t, kMaxSize);
  if (text.ends_with('\'')) {
    std::string contents;
    for (size_t i = text.find('\'') + 1; i + 1 < text.size(); ++i) {
      bool is_escape = text[i] == '\\';
      i += is_escape ? 1 : 0;
      contents += is_escape && text[i] == 'n' ? '\n' : text[i];
    }
    if (text[0] == 'b') return Bytes::make(t, contents);
    return Str::make_interned(t, contents);
  }
  const char* end = text.data() + text.size();
  int base = text.starts_with("0o") ? 8 : text.starts_with("0x") ? 16 : 10;
  if (int64_t integer = 0; std::from_chars(text.data() + (base == 10 ? 0 : 2), end, integer, base).ptr == end)
    return Int::make(t, integer);
  if (double real = 0; std::from_chars(text.data(), end, real).ptr == end) return Float::make(t, real);
  return t.raise(exc::SystemError, "a native signature has the unknown default {}", text);
}

// Takes the text up to the next comma that is not quoted.
std::string_view next_parameter(std::string_view& list) {
  size_t end = 0;
  for (bool quoted = false; end < list.size() && (quoted || list[end] != ','); ++end) quoted ^= list[end] == '\'';
  std::string_view parameter = list.substr(0, end);
  list.remove_prefix(std::min(list.find_first_not_of(' ', end + 1), list.size()));
  return parameter;
}

// "find(sub[, start[, end]])": positional parameters, omitted when not given. CPython words their errors differently.
Signature parse_bracketed_signature(std::string_view text) {
  Signature signature{.is_bracketed = true};
  signature.positional = signature.positional_only = std::count(text.begin(), text.end(), ',') + 1;
  signature.required_positional = signature.positional - std::count(text.begin(), text.end(), '[');
  signature.parameters.resize(signature.positional);
  return signature;
}

Result<Signature> parse_signature(Thread& t, std::string_view text) {
  if (text.ends_with("])")) return parse_bracketed_signature(text);
  Signature signature;
  std::string_view list = text.substr(text.find('(') + 1);
  list.remove_suffix(1);
  bool is_keyword_only = false;
  while (!list.empty()) {
    std::string_view item = next_parameter(list);
    int index = static_cast<int>(signature.parameters.size());
    if (item == "/") signature.positional_only = signature.positional;
    if (item == "/" || item.starts_with('$')) continue;
    if (item.starts_with('*')) {
      is_keyword_only = true;
      if (item == "*") continue;
      (item.starts_with("**") ? signature.keywords_index : signature.rest_index) = index;
      signature.parameters.push_back({nullptr, nullptr, false});
      continue;
    }
    size_t equals = item.find('=');
    bool is_required = equals == std::string_view::npos;
    Ref<Str> name = TRY(Str::make_interned(t, item.substr(0, equals)));
    Ref<> default_value = is_required ? nullptr : TRY(parse_default(t, item.substr(equals + 1)));
    signature.parameters.push_back({std::move(name), std::move(default_value), is_required});
    if (!is_keyword_only) ++signature.positional;
    if (!is_keyword_only && is_required) ++signature.required_positional;
  }
  signature.takes_keywords =
      std::ssize(signature.parameters) - (signature.rest_index >= 0 ? 1 : 0) > signature.positional_only;
  if (signature.parameters.size() > kMostParameters)
    return t.raise(exc::SystemError, "{} has too many parameters", text);
  return signature;
}

Result<const Signature*> signature_of(Thread& t, const Method& method) {
  if (void* known = t.statics.find(&method)) [[likely]]
    return static_cast<const Signature*>(known);
  auto& all = t.state<Signatures>();
  all.parsed.push_back(TRY(parse_signature(t, method.signature)));
  Signature& parsed = all.parsed.back();
  bool wants_keywords = parsed.keywords_index >= 0 ||
                        std::any_of(parsed.parameters.begin() + parsed.positional, parsed.parameters.end(),
                                    [](const Signature::Parameter& parameter) { return parameter.is_required; });
  parsed.fewest_without_keywords = wants_keywords ? kMaxSize : parsed.required_positional;
  all.statics = &t.statics;
  all.methods.push_back(&method);
  t.statics.insert(&method, &parsed);
  return &parsed;
}

const char* plural(Size count) { return count == 1 ? "" : "s"; }

// "list.append" or "math.sqrt", as CPython names the functions that take a fixed number of arguments.
std::string qualified_name(Thread& t, const Method& method, Object* self) {
  std::string_view owner;
  if (self != nullptr && method.binding == Method::Binding::Function && is<Module>(*self)) {
    const ModuleSpec* module = self->as<Module>().native;
    if (module != nullptr && std::string_view(module->name) != "builtins") owner = module->name;
  } else if (self != nullptr && method.binding != Method::Binding::Function) {
    Type& type = method.binding != Method::Binding::Instance && is<Type>(*self) ? self->as<Type>() : *self->type;
    for (const TypeSpec* spec = type.native_spec; spec != nullptr;
         spec = spec->base != nullptr || spec == &kObjectSpec ? spec->base : &kObjectSpec) {
      if (&method >= spec->methods.begin() && &method < spec->methods.end()) owner = spec->name;
    }
    // A type may also keep rows beside their bodies, outside its spec's table.
    if (owner.empty() && type.native_spec->populate != nullptr) owner = type.native_spec->name;
    owner.remove_prefix(owner.rfind('.') + 1);
  }
  return std::string(owner) + (owner.empty() ? "" : ".") + std::string(method.name());
}

[[gnu::cold]] Failure raise_bad_count(Thread& t, const Method& method, Object* self, const Signature& signature,
                                      const Args& args) {
  std::string_view name = method.name();
  Size most = signature.positional;
  Size fewest = signature.required_positional;
  if (!signature.takes_keywords) {
    std::string full_name = qualified_name(t, method, self);
    if (args.keywords != nullptr) return t.raise(exc::TypeError, "{}() takes no keyword arguments", full_name);
    if (signature.is_bracketed) {
      Size limit = args.count < fewest ? fewest : most;
      return t.raise(exc::TypeError, "{}() takes at {} {} argument{} ({} given)", name,
                     args.count < fewest ? "least" : "most", limit, plural(limit), args.count);
    }
    if (signature.rest_index >= 0) {
      most = kMaxSize;
    } else if (most <= 1 && fewest == most && (method.binding != Method::Binding::Static || full_name != name)) {
      return t.raise(exc::TypeError, "{}() takes {} ({} given)", full_name,
                     most == 0 ? "no arguments" : "exactly one argument", args.count);
    }
    TRY(check_argument_count(t, name, args.count, fewest, most));
  }
  Size total = args.count + args.keyword_count();
  Size named = std::ssize(signature.parameters);
  if (total > named && signature.rest_index < 0 && signature.keywords_index < 0) {
    return t.raise(exc::TypeError, "{}() takes at most {} {}argument{} ({} given)", name, named,
                   args.count == 0 ? "keyword " : "", plural(named), total);
  }
  if (args.count > most && signature.rest_index < 0) {
    if (most == 0) return t.raise(exc::TypeError, "{}() takes no positional arguments", name);
    return t.raise(exc::TypeError, "{}() takes {} {} positional argument{} ({} given)", name,
                   fewest < most ? "at most" : "exactly", most, plural(most), args.count);
  }
  fewest = std::min(fewest, signature.positional_only);
  return t.raise(exc::TypeError, "{}() takes {} {} positional argument{} ({} given)", name,
                 fewest < most ? "at least" : "exactly", fewest, plural(fewest), args.count);
}

Size find_parameter(const Signature& signature, Str& name) {
  for (Size i = signature.positional_only; i < std::ssize(signature.parameters); ++i) {
    if (signature.parameters[i].name && signature.parameters[i].name->equals(name)) return i;
  }
  return -1;
}

[[gnu::noinline]] Result<Ref<>> bind_in_general(Thread& t, const Method& method, Object* self, const Args& args) {
  Object* bound[kMostParameters];
  const Signature& signature = *TRY(signature_of(t, method));
  Size given = std::min(args.count, signature.positional);
  bool too_many =
      signature.rest_index < 0 &&
      (args.count > given || (signature.keywords_index < 0 && args.count + args.keyword_count() > method.arity));
  if (too_many || given < std::min(signature.required_positional, signature.positional_only) ||
      (args.keywords != nullptr && !signature.takes_keywords)) [[unlikely]] {
    return raise_bad_count(t, method, self, signature, args);
  }
  for (Size i = 0; i < method.arity; ++i) bound[i] = i < given ? args.values[i] : nullptr;

  Ref<Dict> extra;
  Size misplaced = -1;  // CPython reports a missing argument before a wrong keyword.
  for (Size k = 0; k < args.keyword_count(); ++k) {
    Size index = find_parameter(signature, args.keyword_name(k));
    if (index >= given) {
      bound[index] = &args.keyword_value(k);
    } else if (index < 0 && signature.keywords_index >= 0) {
      if (!extra) extra = TRY(Dict::make(t));
      TRY(extra->set(t, args.keyword_name(k), retain(args.keyword_value(k))));
    } else if (misplaced < 0) {
      misplaced = k;
    }
  }
  for (Size i = given; i < method.arity; ++i) {
    const Signature::Parameter& parameter = signature.parameters[i];
    if (bound[i] != nullptr) continue;
    if (parameter.is_required)
      return t.raise(exc::TypeError, "{}() missing required argument '{}' (pos {})", method.name(), *parameter.name,
                     i + 1);
    bound[i] = parameter.default_value.get();
  }
  if (misplaced >= 0) {
    Str& name = args.keyword_name(misplaced);
    Size index = find_parameter(signature, name);
    if (index < 0) return t.raise(exc::TypeError, "'{}' is an invalid keyword argument for {}()", name, method.name());
    return t.raise(exc::TypeError, "argument for {}() given by name ('{}') and position ({})", method.name(), name,
                   index + 1);
  }

  Rest rest(args.values + given, args.count - given);
  Keywords keywords{extra.get()};
  if (signature.rest_index >= 0) bound[signature.rest_index] = reinterpret_cast<Object*>(&rest);
  if (signature.keywords_index >= 0) bound[signature.keywords_index] = reinterpret_cast<Object*>(&keywords);
  return method.thunk(t, self, bound, method);
}

}  // namespace

Result<Ref<>> bind_and_invoke(Thread& t, const Method& method, Object* self, const Args& args) {
  Object* bound[kMostParameters];
  if (method.is_raw) {
    bound[0] = reinterpret_cast<Object*>(const_cast<Args*>(&args));
    return method.thunk(t, self, bound, method);
  }
  // Most calls only leave out some defaults, or pass *args.
  if (args.keywords == nullptr && method.takes_directly(args.count)) {
    method.add_defaults(t, bound, 0);
    for (Size i = 0; i < args.count; ++i) bound[i] = args.values[i];
    return method.thunk(t, self, bound, method);
  }
  const auto* signature = static_cast<const Signature*>(t.statics.find(&method));
  if (signature == nullptr || args.keywords != nullptr || args.count < signature->fewest_without_keywords ||
      (args.count > signature->positional && signature->rest_index < 0)) [[unlikely]] {
    return bind_in_general(t, method, self, args);
  }
  Size given = std::min(args.count, signature->positional);
  const Signature::Parameter* parameters = signature->parameters.data();
  for (Size i = 0, arity = method.arity; i < arity; ++i)
    bound[i] = i < given ? args.values[i] : parameters[i].default_value.get();
  Rest rest(args.values + given, args.count - given);
  if (signature->rest_index >= 0) bound[signature->rest_index] = reinterpret_cast<Object*>(&rest);
  return method.thunk(t, self, bound, method);
}

Failure Where::mismatch(Thread& t, const char* expected, Object& given) const {
  const Signature& signature = *TRY(signature_of(t, *method));
  std::string_view actual = t.is_none(given) ? "None" : given.type->name();
  if (index >= signature.positional_only && signature.parameters[index].name) {
    return t.raise(exc::TypeError, "{}() argument '{}' must be {}, not {}", method->name(),
                   *signature.parameters[index].name, expected, actual);
  }
  if (method->arity == 1 && signature.required_positional == 1) {
    return t.raise(exc::TypeError, "{}() argument must be {}, not {}", method->name(), expected, actual);
  }
  return t.raise(exc::TypeError, "{}() argument {} must be {}, not {}", method->name(), index + 1, expected, actual);
}

Result<void> refuse_keywords(Thread& t, std::string_view name, const Args& args) {
  if (args.keywords != nullptr) return t.raise(exc::TypeError, "{}() takes no keyword arguments", name);
  return {};
}

Result<void> check_argument_count(Thread& t, std::string_view name, Size count, Size fewest, Size most) {
  if (count >= fewest && count <= most) return {};
  Size bound = count < fewest ? fewest : most;
  const char* qualifier = fewest == most ? "" : count < fewest ? "at least " : "at most ";
  return t.raise(exc::TypeError, "{} expected {}{} argument{}, got {}", name, qualifier, bound, plural(bound), count);
}

}  // namespace imugi
