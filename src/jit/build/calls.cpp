// Finding out what a call calls, and calling native functions.
#include "jit/build/builder.h"
#include "jit/run/helpers.h"

namespace imugi::jit {

Tuple* Builder::keywords() const { return ip().imm >= 0 ? &(*code().constants)[ip().imm].as<Tuple>() : nullptr; }

void Builder::build_call() {
  auto listed = [this] {
    Nodes values;
    for (uint16_t entry : std::span(ip().list(), ip().b)) values.push_back(operand(entry & ~I::kListedFlag));
    return values;
  };
  Action with_method = [&] { call_site({a(), listed(), keywords()}); };
  if (ip().a != ip().c) return with_method();
  Node* method = peek(ip().a) != nullptr ? peek(ip().a) : null();
  Action without_method = [&] {
    state_.disown(method);
    slot(ip().a) = null();
    Nodes values = listed();
    call_site({values.front(), {values.begin() + 1, values.end()}, keywords()});
  };
  if (bool had_method = record().has(Record::kHadMethod);
      had_method != record().has(Record::kHadNoMethod) && !decide(is_null(method)))
    require(had_method ? !is_null(method) : is_null(method));
  choose(is_null(method), without_method, with_method);
}

// The callee is a bound method.
Builder::CallSite Builder::unbind(CallSite site) {
  Node* method = site.method = site.callee;
  bool is_virtual = method->is(Ir::Virtual);
  site.callee = is_virtual ? field(method, field::kFunction) : load(method, member::kMethodFunction);
  site.arguments.insert(site.arguments.begin(),
                        is_virtual ? field(method, field::kSelf) : load(method, member::kMethodSelf));
  // It will be released before the call, when no callback could be run.
  if (state_.owns(method)) require(is_zero(load(method, member::kMethodWeakList)));
  narrow(site.callee, *types_.function, record().trusts_types());
  return site;
}

void Builder::call_site(CallSite site) {
  Type* type = type_of(site.callee);
  if (type == types_.bound_method) {
    Object* known = site.callee->object();
    if (known != nullptr && known->as<BoundMethod>().function->type != types_.function) return general();
    return call_some_function(unbind(site));
  }
  if (type == types_.function) return call_some_function(site);
  Object* known = site.callee->object();
  known != nullptr ? call_known(site, *known) : site.callee->is(Ir::Virtual) ? general() : call_by_record(site);
}

void Builder::call_known(const CallSite& site, Object& callee) {
  if (callee.type == types_.native_function)
    return call_native(site, identify_native(t_, callee), constant(callee.as<NativeFunction>().self.get()));
  if (auto* type = cast_if<Type>(callee))
    return type->is_class() ? call_class(site, *type) : call_native_class(site, *type);
  if (callee.type != types_.method_descriptor ||
      std::ssize(site.arguments) <= (site.keywords != nullptr ? site.keywords->size : 0))
    return general();
  Type& owner = *callee.as<Descriptor>().owner;
  Node* self = site.arguments.front();
  if (type_of(self) == nullptr) narrow(self, owner, false);
  if (!type_of(current(self))->is_subtype_of(owner)) return general();
  call_native({site.callee, {site.arguments.begin() + 1, site.arguments.end()}, site.keywords},
              identify_native(t_, callee), current(self));
}

void Builder::call_by_record(const CallSite& site) {
  struct Case {
    Node* wanted;  // The callee itself, or else its type.
    Type* type;
    Action action;
  };
  const Record& seen = record();
  std::vector<Case> cases;
  bool is_closed = seen.trusts_types() && !seen.has(Record::kOtherCallee);
  if (seen.has(Record::kFunction)) cases.push_back({nullptr, types_.function, [&] { call_some_function(site); }});
  if (seen.has(Record::kBound))
    cases.push_back({nullptr, types_.bound_method, [&] { call_some_function(unbind(site)); }});
  if (seen.has(Record::kNative)) {
    cases.push_back(
        {nullptr, types_.native_function, [&] {
           Native native = request_.tickets.native(seen.other);
           if (native.method == nullptr || seen.has(Record::kManyOthers)) return general();
           Test is_same{Condition::Equal, load(site.callee, member::kNativeMethod), address(native.method, "method")};
           seen.trusts_types() ? guard(is_same, Reason::WrongType) : divert(!is_same);
           call_native(site, native, load_nullable(site.callee, member::kNativeSelf));
         }});
  }
  if (seen.has(Record::kClass)) {
    is_closed = is_closed && !seen.has(Record::kMany | Record::kNative);
    for (Type* type : seen.has(Record::kNative) ? std::vector<Type*>() : seen_types()) {
      bool is_usable = type->is_class() && assume_type(*type);
      if (is_usable) cases.push_back({constant(type), nullptr, [this, &site, type] { call_class(site, *type); }});
      is_closed = is_closed && is_usable;
    }
  }
  for (Case& one : cases) {
    Test matches =
        one.type != nullptr ? has_type(site.callee, *one.type) : Test{Condition::Equal, site.callee, one.wanted};
    auto take = [&] {
      if (one.type != nullptr) know_type(site.callee, *one.type);
      one.action();
    };
    if (is_closed && &one == &cases.back()) {
      guard(matches, Reason::WrongType);
      return take();
    }
    fork(matches, take);
  }
  general();
}

// It is checked which function this is only where that is of use.
void Builder::call_some_function(const CallSite& site) {
  if (Code* known = code_of(site.callee)) return call_function(site, known);
  std::vector<Code*> codes;
  bool is_closed = record().trusts_types();
  for (Ticket ticket : record().seen) {
    Code* code = !record().has(Record::kMany) ? request_.tickets.find<Code>(ticket) : nullptr;
    if (code == nullptr || code->executables[0] == nullptr || std::ranges::count(codes, code) != 0) continue;
    bool needs_binding = site.keywords != nullptr || code->executables[0]->simple_arity != std::ssize(site.arguments);
    bool is_of_use = (needs_binding || may_inline(*code)) && assume(*code, Jit::kWhole);
    if (is_of_use) codes.push_back(code);
    is_closed = is_closed && is_of_use;
  }
  for (Code* code : codes) {
    Test matches{Condition::Equal, load(real(site.callee), member::kFunctionCode), constant(code)};
    if (is_closed && code == codes.back()) {
      guard(matches, Reason::WrongType);
      return call_function(site, code);
    }
    fork(matches, [&] { call_function(site, code); });
  }
  call_function(site, nullptr);
}

void Builder::call_function(const CallSite& site, Code* code) {
  Nodes parameters;
  if (code == nullptr || !bind(site, *code, parameters)) {
    if (site.keywords != nullptr) return general();
    code = nullptr;
    parameters = site.arguments;
  }
  vacate_operands();
  await(Then::Give);
  enter(site.callee, code, parameters, site.method);
}

void Builder::call_native(const CallSite& site, const Native& native, Node* self) {
  if (site.keywords == nullptr && native.intrinsic != Intrinsic::None &&
      (native.is_method ? call_intrinsic_method(native, self, site.arguments)
                        : call_intrinsic(native, site.arguments))) {
    return;
  }
  const Method& method = *native.method;
  size_t count = site.arguments.size();
  bool is_direct = site.keywords == nullptr && (method.takes_directly(count) || count == method.direct_count) &&
                   count < Method::kNeverDirect;
  Nodes values = site.arguments;
  for (size_t i = count; is_direct && i < method.arity; ++i)
    values.push_back(constant(t_.singletons.plain_defaults[static_cast<int>(method.defaults[i])]));
  real(self);
  fill_row(values, false);
  // As in the interpreter, the call has a reference of its own to each argument.
  if (ip().has(I::kOwnsA)) add_chore(std::exchange(slot(ip().a), nullptr));
  for (uint16_t entry : std::span(ip().list(), ip().b)) add_chore(peek(entry & ~I::kListedFlag));
  vacate_operands();
  uint16_t flags = Node::kPolls | (native.is_calm && record().is_usual() ? Node::kCalm : 0);
  Node* described = address(&method, "method");
  if (is_direct)
    return give_call({"native", reinterpret_cast<const void*>(method.thunk)}, {self, row(), described}, flags);
  give_call(JIT_HELPER(helper::call_native),
            {described, self, row(), word(static_cast<int64_t>(count)), constant(site.keywords)}, flags);
}

void Builder::call_generally(Node* method, const Nodes& values) {
  Nodes all = {method};
  all.insert(all.end(), values.begin(), values.end());
  fill_row(all, true);
  vacate_operands();
  give_call(JIT_HELPER(helper::call), {row(), word(std::ssize(all)), constant(keywords())}, Node::kPolls);
}

}  // namespace imugi::jit
