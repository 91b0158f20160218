// Calls of Python functions. Arguments are bound here and now, and a small callee becomes part of the graph.
#include "interp/tiering.h"
#include "jit/build/builder.h"
#include "jit/run/objects.h"

namespace imugi::jit {

namespace {

// These count the instructions that have run.
constexpr int kTiny = 12, kLargestRecursive = 24, kLargestWithLoops = 60, kLargest = 120, kLargestComprehension = 250;
// The second also counts attempts at loops that were thrown away.
constexpr size_t kMostNodes = 1600, kMostWork = 4000;
constexpr size_t kLargestCompiled = 600, kLargestHost = 500;
// Each level may count twice against the recursion limit.
constexpr int kDeepest = 8;
static_assert(2 * (kDeepest + 1) < kRecursionMargin);

int find_parameter(Code& code, Str& name) {
  for (int i = code.positional_only_count; i < code.argument_count + code.keyword_only_count; ++i) {
    if ((*code.slot_names)[i].as<Str>().equals(name)) return i;
  }
  return -1;
}

// Negative if a call would mostly leave compiled code.
int size_of_body(History& history) {
  int size = 0;
  Instruction* entry = history.executable.entry();
  for (uint32_t i = 0; i < history.executable.unit_count; i += entry[i].width) {
    size += history.records[i].has(Record::kHasRun) ? 1 : 0;
    if (entry[i].is(Op::MakeGenerator)) return history.records[i].has(Record::kHasRun) ? size : -1;
    if (entry[i].is(Op::Raise) && history.records[i].has(Record::kIsCommon)) return -1;
  }
  return size;
}

}  // namespace

Code* Builder::code_of(Node* function) {
  function = current(function);
  if (function->is(Virtual::Function)) return &field(function, field::kCode)->object()->as<Code>();
  Object* known = function->object();
  return known != nullptr && assume(*known, Jit::kWhole) ? known->as<Function>().code.get() : nullptr;
}

// Null if there is sure to be none.
Node* Builder::default_value(Node* function, Code& code, int parameter) {
  if (parameter < code.argument_count) {
    Node* defaults = function_part(function, field::kDefaults);
    if (defaults == null()) return nullptr;
    Node* position =
        compute(Ir::Subtract, size_of(present(defaults), *types_.tuple), word(code.argument_count - parameter));
    require({Condition::GreaterEqual, position, word(0)});
    return item_at(defaults, *types_.tuple, position);
  }
  if (function->is(Ir::Virtual)) return nullptr;
  Node* defaults = present(load_nullable(function, member::kFunctionKeywordDefaults));
  return load(find_in(defaults, *types_.dict, constant(&(*code.slot_names)[parameter]), true), member::kDictValue);
}

// False for a call that would fail, or that needs the general way. If it is true, the call must follow at once.
bool Builder::bind(const CallSite& site, Code& code, Nodes& parameters) {
  int named = code.argument_count + code.keyword_only_count,
      keyword_count = site.keywords != nullptr ? static_cast<int>(site.keywords->size) : 0;
  int positional = static_cast<int>(site.arguments.size()) - keyword_count,
      given = std::min(positional, code.argument_count);
  bool takes_rest = (code.flags & code_flag::kVarArgs) != 0;
  if (code.executables[0] == nullptr || positional < 0 || positional - given > (takes_rest ? kMostFields : 0))
    return false;
  parameters.assign(site.arguments.begin(), site.arguments.begin() + given);
  parameters.resize(named);
  for (int k = 0; k < keyword_count; ++k) {
    Str* keyword = cast_if_exact<Str>((*site.keywords)[k]);
    int index = keyword != nullptr ? find_parameter(code, *keyword) : -1;
    if (index < 0 || parameters[index] != nullptr) return false;
    parameters[index] = site.arguments[positional + k];
  }
  for (int i = 0; i < named; ++i) {
    if (parameters[i] == nullptr && (parameters[i] = default_value(current(site.callee), code, i)) == nullptr)
      return false;
  }
  if (takes_rest) {
    Nodes rest(site.arguments.begin() + given, site.arguments.begin() + positional);
    for (Node*& value : rest) value = current(value);
    parameters.push_back(make_tuple(rest));
  }
  if ((code.flags & code_flag::kVarKeywords) != 0) {
    parameters.push_back(call_quietly(JIT_HELPER(new_dict), Rep::Object, {thread_}));
    parameters.back()->type = types_.dict;
    state_.own(parameters.back());
  }
  return true;
}

bool Builder::may_inline(Code& code) {
  History* history = code.executables[0] != nullptr ? code.executables[0]->history : nullptr;
  if (history == nullptr || !history->may_be_inlined || request_.is_frugal || scope().depth == kDeepest ||
      (code.flags & code_flag::kOptimized) == 0) {
    return false;
  }
  int size = size_of_body(*history), copies = 0;
  for (Scope* outer = &scope(); outer != nullptr; outer = outer->caller) copies += &outer->history == history ? 1 : 0;
  if (size <= 0 || copies > (size <= kLargestRecursive ? 1 : 0)) return false;
  if (size <= kTiny && history->loops.empty() && graph_.node_count() < 2 * kMostWork) return true;
  if (emitted_ > kMostNodes || graph_.node_count() > kMostWork ||
      !(record().has(Record::kIsCommon) || request_.options.is_eager))
    return false;
  // A large function has its own work to do, and would take long to compile.
  if (scopes_.front().history.executable.unit_count > kLargestHost) return false;
  // With all that it inlines itself, it is so large that a call costs little.
  if (history->compiled_size > kLargestCompiled) return false;
  bool is_comprehension = code.argument_count == 1 && (*code.slot_names)[0].as<Str>().equals(".0");
  return size <= (is_comprehension ? kLargestComprehension : history->loops.empty() ? kLargest : kLargestWithLoops);
}

// The caller's operands are gone, or have been left to chores. Without `code`, the arguments are still to be bound.
void Builder::enter(Node* function, Code* code, const Nodes& parameters, Node* released) {
  if (code != nullptr && may_inline(*code) && assume(*code, Jit::kWhole)) {
    Scope& inner = scopes_.emplace_back(Scope{*code->executables[0]->history, &scope(), scope().depth + 1});
    state_.push_level(inner, current(function));
    for (int i = 0; i < std::ssize(parameters); ++i) slot(i) = current(parameters[i]);
    drop(current(released));
    do_chores();
    go_to(0);
    return walk(inner, 0, static_cast<int>(inner.executable().unit_count));
  }
  add_chore(current(function));
  function = real(function);
  fill_row(parameters, true);
  if (released != nullptr && !current(released)->is(Ir::Virtual)) drop(current(released));
  Node* entry = load(code != nullptr ? constant(code) : load(function, member::kFunctionCode), member::kCodeEntry);
  Node* count = word(code != nullptr ? code->executables[0]->simple_arity : std::ssize(parameters));
  complete(call({"call", nullptr}, Rep::Object, {function, row(), count, entry}, state_.level().then, Node::kIndirect));
}

// How to call a method that an operator has found. Null if it is not a Python function of just these parameters.
Action Builder::special_call(Function* method, const Nodes& arguments, Then then, Expect expect, bool keeps_operands) {
  Executable* executable = method != nullptr ? method->code->executables[0] : nullptr;
  if (executable == nullptr || executable->simple_arity != std::ssize(arguments) || !assume(*method, Jit::kWhole))
    return nullptr;
  return [=, this] {
    keeps_operands ? consume_operands() : vacate_operands();
    await(then, expect);
    enter(constant(method), method->code.get(), arguments);
  };
}

}  // namespace imugi::jit
