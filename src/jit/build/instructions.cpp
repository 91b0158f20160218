// Which part of the builder each instruction goes to, and those for registers, cells and new functions.
#include "bytecode/opcodes.h"
#include "jit/build/builder.h"
#include "jit/run/objects.h"
#include "object/module.h"
#include "object/protocols.h"

namespace imugi::jit {

namespace {

// The interpreter may do these as part of the instruction before, so that they are never recorded.
bool may_be_fused(Op op) { return op == Op::Resume || op == Op::Release || op == Op::GetIter || op == Op::LoadMethod; }

}  // namespace

void Builder::build_instruction() {
  I& instruction = ip();
  if (!has_run(index()) && !may_be_fused(op())) return exit(Reason::NewPath);
  switch (op()) {
    case Op::Move: return give(instruction.a < scope().executable().slot_count ? a() : peek(instruction.a));
    case Op::LoadConst: return give(constant(instruction.constant));
    case Op::LoadNull: return give(null());
    case Op::Release: return finish();
    case Op::Swap: std::swap(slot(instruction.a), slot(instruction.b)); return finish();
    case Op::CheckBound: check_bound(peek(instruction.a)); return finish();
    case Op::DeleteLocal:
      check_bound(peek(instruction.a));
      add_chore(std::exchange(slot(instruction.a), nullptr));
      return finish();
    case Op::LoadCell: return give(cell_value(peek(instruction.a)));
    case Op::StoreCell: return store_cell();
    case Op::MakeCell:
      slot(instruction.a) = make_virtual(Virtual::Cell, types_.cell, {peek(instruction.a)});
      return finish();
    case Op::CopyFreeVars: return copy_free_variables();
    case Op::LoadGlobal:
    case Op::LoadName: return load_global();
    case Op::StoreGlobal:
    case Op::StoreName: return store_global();
    case Op::LoadAttr:
    case Op::LoadMethod: return dispatch(a(), [this](Type& type) { return plan_read(type); });
    case Op::StoreAttr: return dispatch(a(), [this](Type& type) { return plan_write(type); });
    case Op::Add... Op::ShiftRight: return build_arithmetic();
    case Op::Negate: return build_unary(a());
    case Op::Not:
    case Op::JumpIf: return with_truth(a(), [this](Test test) { conclude(test); });
    case Op::Compare:
    case Op::JumpIfCompare: return build_comparison();
    case Op::Is:
    case Op::JumpIfIs: return conclude(identity(a(), b()));
    case Op::JumpIfNone: return conclude(identity(a(), none()));
    case Op::In:
    case Op::JumpIfIn: return build_membership();
    case Op::Jump:
    case Op::Loop: return finish(Then::Jump);
    case Op::GetItem: return dispatch(a(), [this](Type& type) { return plan_get_item(type); });
    case Op::SetItem: return dispatch(a(), [this](Type& type) { return plan_set_item(type); });
    case Op::GetSlice: return dispatch(a(), [this](Type& type) { return plan_get_slice(type); });
    case Op::BuildTuple:
    case Op::BuildList: return build_sequence();
    case Op::ListAppend:
      guard_type(a(), *types_.list);
      append(a(), b());
      return finish();
    case Op::Unpack: return dispatch(a(), [this](Type& type) { return plan_unpack(type); });
    case Op::GetIter: return dispatch(a(), [this](Type& type) { return plan_get_iterator(type); });
    case Op::ForIter: return dispatch(a(), [this](Type& type) { return plan_next(type); });
    case Op::Send: return dispatch(a(), [this](Type& type) { return plan_send(type); });
    case Op::Call: return build_call();
    case Op::Resume:
      // Loops and true calls poll often enough for signals and the collector.
      if (t_.is_stoppable || t_.interpreter.has_other_threads() || (scope().caller == nullptr && generator_ == nullptr))
        poll();
      return finish();
    case Op::Return: return build_return(a());
    case Op::ReturnConst: return build_return(constant(instruction.constant));
    case Op::MakeGenerator: return make_generator();
    case Op::Yield: return build_yield();
    case Op::Raise:
    case Op::Reraise: return exit(Reason::Raised);
    default: return op() >= Op::UnaryPositive ? build_stack_operation() : general();
  }
}

void Builder::build_stack_operation() {
  int top = ip().a - 1, argument = ip().imm;
  auto pop = [&](int count) {
    for (int i = 0; i < count; ++i) add_chore(std::exchange(slot(top - i), nullptr));
    finish();
  };
  auto unless_it_is = [&](Type* wanted, const Action& action) {
    dispatch(operand(top), [&](Type& type) { return Strategy{&type == wanted ? action : nullptr}; });
  };
  switch (op()) {
    case Op::UnaryInvert: return build_unary(operand(top));
    case Op::MakeFunction: return make_function();
    case Op::LoadAssertionError: slot(top + 1) = constant(&t_.type(exc::AssertionError)); return finish();
    case Op::FormatValue: return argument == 0 ? unless_it_is(types_.str, [this] { finish(); }) : general();
    case Op::GetYieldFromIter: return unless_it_is(types_.generator, [this] { finish(); });
    case Op::GetAwaitable:
      return unless_it_is(types_.coroutine, [&] {
        require({Condition::Equal, load(operand(top), member::kGeneratorState),
                 word(static_cast<int>(Generator::State::Created))});
        finish();
      });
    case Op::BuildSlice: {
      int first = top - (argument == 3 ? 2 : 1);
      Node* slice = make_virtual(Virtual::Slice, types_.slice,
                                 {operand(first), operand(first + 1), argument == 3 ? operand(top) : none()});
      for (int i = first; i <= top; ++i) slot(i) = nullptr;
      slot(first) = slice;
      return finish();
    }
    case Op::BuildMap:
      if (argument != 0) return general();
      slot(top + 1) = call_quietly(JIT_HELPER(new_dict), Rep::Object, {thread_});
      slot(top + 1)->type = types_.dict;
      state_.own(slot(top + 1));
      return finish();
    case Op::SetAdd:
      guard_type(operand(top - argument), *types_.set);
      if (!is_quiet_key(operand(top), record().sorts[0], *types_.set)) return general();
      add_to_set(operand(top - argument), operand(top));
      return pop(1);
    case Op::MapAdd:
      guard_type(operand(top - 1 - argument), *types_.dict);
      if (!is_quiet_key(operand(top - 1), record().sorts[0], *types_.dict)) return general();
      add_chore(store_in_dict(operand(top - 1 - argument), operand(top - 1), operand(top)));
      return pop(2);
    default: return general();
  }
}

void Builder::check_bound(Node* value) {
  if (value == nullptr) abandon(Reason::Raised);
  if (!may_be_null(value)) return;
  if (!value->is(Ir::Virtual)) return guard(!is_null(value), Reason::Raised);
  guard({Condition::NotEqual, field(value, field::kBox), constant(&request_.unbound)}, Reason::Raised);
  know(!is_null(value));
}

Node* Builder::cell_value(Node* cell) {
  check_bound(cell);
  guard_type(cell, *types_.cell);
  Node* value = cell->is(Ir::Virtual) ? field(cell, 0) : load_nullable(cell, member::kCellValue);
  check_bound(value);
  return value;
}

void Builder::store_in_virtual(Node* object, int index, Node* value) {
  Node* old = field(object, index);
  set_field(object, index, value);
  consume_operands();
  add_first_chore(old);
  finish();
}

void Builder::store_cell() {
  Node* cell = peek(ip().a);
  check_bound(cell);
  guard_type(cell, *types_.cell);
  Node* value = b();
  if (cell->is(Ir::Virtual) && !contains(value, cell)) return store_in_virtual(cell, 0, value);
  cell = real(cell);
  Node* old = load_nullable(cell, member::kCellValue);
  vacate_operands();
  await(Then::Next);
  replace_reference(cell, member::kCellValue, nullptr, old, current(value));
  finish();
}

Node* Builder::function_part(Node* function, int index) {
  if (function->is(Virtual::Function)) return field(function, index) != nullptr ? field(function, index) : null();
  if (index == field::kGlobals) return load(function, member::kFunctionGlobals);
  if (index == field::kBuiltins) return load(function, member::kFunctionBuiltins);
  if (index == field::kClosure) return load_nullable(function, member::kFunctionClosure);
  Object* known = function->object();
  if (known != nullptr && assume(*known, Jit::kWhole)) return constant(known->as<Function>().defaults.get());
  return load_nullable(function, member::kFunctionDefaults);
}

void Builder::copy_free_variables() {
  Node* closure = function_part(function(), field::kClosure);
  guard(!is_null(closure), Reason::Raised);
  guard({Condition::GreaterEqual, size_of(closure, *types_.tuple), word(ip().imm)}, Reason::Raised);
  for (int i = 0; i < ip().imm; ++i) add_chore(item_at(closure, *types_.tuple, word(i)), Duty::Store, ip().a + i);
  finish();
}

void Builder::make_function() {
  int top = ip().a - 1, parts = ip().imm;
  Object* body = operand(top)->object();
  if (body == nullptr || !is_exact<Code>(*body) || (parts & function_part::kKeywordDefaults) != 0) return general();
  // The function takes its __module__ from there whenever it is made.
  Dict* globals = known_globals();
  if (globals == nullptr || !assume(*globals, t_.name("__name__").hash())) return general();
  Node* builtins = nullptr;
  if ((code().flags & code_flag::kOptimized) != 0) {
    builtins = function_part(function(), field::kBuiltins);
  } else {
    Node* entry = entry_of(*globals, t_.name("__builtins__"));
    Object* found = entry != nullptr ? entry->object() : nullptr;
    if (found != nullptr) builtins = constant(is<Module>(*found) ? found->as<Module>().dict.get() : found);
  }
  if (builtins == nullptr || builtins == null()) return general();
  int lowest = top;
  auto part = [&](int flag) { return (parts & flag) != 0 ? operand(--lowest) : nullptr; };
  Node *closure = part(function_part::kClosure), *annotations = part(function_part::kAnnotations),
       *defaults = part(function_part::kDefaults);
  for (Node* tuple : {closure, defaults}) {
    if (tuple != nullptr && type_of(tuple) != types_.tuple) return general();
  }
  Node* made = make_virtual(
      Virtual::Function, types_.function,
      {constant(body), function_part(function(), field::kGlobals), builtins, defaults, closure, annotations});
  for (int i = lowest; i <= top; ++i) slot(i) = nullptr;
  slot(lowest) = made;
  finish();
}

}  // namespace imugi::jit
