// Each instruction's general case, which is a call of the runtime.
#include "interp/general.h"

#include "bytecode/stack_effect.h"
#include "jit/build/builder.h"
#include "jit/run/helpers.h"

namespace imugi::jit {

namespace {

struct StackForm {
  Opcode opcode;
  Helper operation;
};

StackForm stack_form(Op op) {
  switch (op) {
#define IMUGI_CASE(name) \
  case Op::name: return {Opcode::name, {#name, reinterpret_cast<const void*>(run_##name)}};
    IMUGI_STACK_OPS(IMUGI_CASE)
#undef IMUGI_CASE
    default: return {};
  }
}

}  // namespace

void Builder::general() {
  I& instruction = ip();
  auto run = [&](Helper helper, const Nodes& arguments) {
    call(helper, Rep::None, arguments, Then::Next);
    collect_row();
    finish();
  };
  auto ask = [&](Helper helper, const Nodes& arguments) {
    branch(!is_zero(call(helper, Rep::Word, arguments, Then::Branch)));
  };
  // For a helper that leaves its results in the row. They are stored once the operands are gone.
  auto expect_in_row = [&](int target, int position) {
    consume_operands();
    add_chore(nullptr, Duty::RowOnSuccess, target, position);
    row(position);
  };
  bool has_frame = scope().caller == nullptr && resident_ != nullptr;
  switch (op()) {
    case Op::LoadGlobal: return give_call(JIT_HELPER(helper::find_global), {function(), constant(&name())});
    case Op::StoreGlobal: return run(JIT_HELPER(helper::store_global), {function(), constant(&name()), a()});
    case Op::LoadName:
      return has_frame ? give_call(JIT_HELPER(load_name), {resident_, constant(&name())}) : exit(Reason::Unsupported);
    case Op::StoreName:
      return has_frame ? run(JIT_HELPER(helper::store_in_namespace), {resident_, constant(&name()), a()})
                       : exit(Reason::Unsupported);
    case Op::LoadAttr: return give_call(JIT_HELPER(helper::load_attribute), {a(), constant(&name())});
    case Op::StoreAttr: return run(JIT_HELPER(helper::store_attribute), {a(), constant(&name()), b()});
    case Op::LoadMethod: {
      Node* owner = a();
      for (int i = 0; i < 2; ++i) expect_in_row(instruction.dst + i, i);
      return run(JIT_HELPER(helper::find_method), {owner, constant(&name()), row()});
    }
    case Op::Add... Op::ShiftRight: return give_call(JIT_HELPER(helper::compute), {a(), b(), word(instruction.imm)});
    case Op::Negate: return give_call(JIT_HELPER(unary_operation), {a(), word(static_cast<int>(UnaryOp::Negative))});
    case Op::Not: return give_call(JIT_HELPER(helper::negate_truth), {a()}, 0, types_.boolean);
    case Op::JumpIf: return ask(JIT_HELPER(helper::test_truth), {a()});
    case Op::Compare: return give_call(JIT_HELPER(compare), {a(), b(), word(instruction.c & 0xff)});
    case Op::JumpIfCompare: return ask(JIT_HELPER(helper::test_comparison), {a(), b(), word(instruction.c & 0xff)});
    case Op::In:
      return give_call(JIT_HELPER(helper::membership), {a(), b(), word(instruction.has(I::kSense) ? 1 : 0)}, 0,
                       types_.boolean);
    case Op::JumpIfIn: return ask(JIT_HELPER(helper::test_membership), {a(), b()});
    case Op::GetItem: return give_call(JIT_HELPER(helper::load_item), {a(), b()});
    case Op::GetSlice: return give_call(JIT_HELPER(imugi::get_slice), {a(), b(), c()});
    case Op::SetItem: return run(JIT_HELPER(helper::store_item), {a(), b(), c()});
    case Op::Unpack: {
      Node* iterable = a();
      for (int i = 0; i < instruction.b; ++i)
        expect_in_row(instruction.list()[i] & ~I::kListedFlag, instruction.b - 1 - i);
      return run(JIT_HELPER(helper::unpack_into), {iterable, word(instruction.b), row()});
    }
    case Op::GetIter: return give_call(JIT_HELPER(get_iterator), {a()});
    case Op::ForIter: return step_natively(0);
    case Op::Send: {
      Node* result = call(JIT_HELPER(helper::send), Rep::Object, {a(), b(), row()}, Then::Send);
      return after_resumption(result, !is_zero(load(row(), member::kRowWord)));
    }
    case Op::Call: {
      Nodes values;
      for (uint16_t entry : std::span(instruction.list(), instruction.b))
        values.push_back(operand(entry & ~I::kListedFlag));
      if (instruction.a == instruction.c) return call_generally(peek(instruction.a), values);
      values.insert(values.begin(), a());
      return call_generally(null(), values);
    }
    case Op::CallUnpacked: {
      Nodes values;
      for (int i = 0; i < 2 + instruction.imm; ++i) values.push_back(operand(instruction.a + i));
      fill_row(values, true);
      for (int i = 0; i < 2 + instruction.imm; ++i) slot(instruction.a + i) = nullptr;
      // The null below the callee may have been put in its register.
      slot(instruction.a - 1) = nullptr;
      return give_call(JIT_HELPER(helper::call_with_unpacking), {row(), word(instruction.imm)}, Node::kPolls);
    }
    default: return op() >= Op::UnaryPositive ? general_stack_operation() : exit(Reason::Unsupported);
  }
}

void Builder::general_stack_operation() {
  auto [opcode, operation] = stack_form(op());
  int argument = ip().imm, top = ip().a;
  Node* called = null();
  switch (opcode) {
    case Opcode::DeleteName:
    case Opcode::DeleteDeref:
    case Opcode::LoadClassderef:
    case Opcode::SetupAnnotations:
    case Opcode::PrintExpr:
    case Opcode::ImportStar: return exit(Reason::Unsupported);
    case Opcode::ImportName:
      if ((code().flags & code_flag::kOptimized) == 0) return exit(Reason::Unsupported);
      [[fallthrough]];
    case Opcode::DeleteGlobal:
    case Opcode::MakeFunction:
    case Opcode::LoadBuildClass: called = real(function()); break;
    default: break;
  }
  auto before = static_cast<int>(values_read(opcode, argument));
  auto after = static_cast<int>(before + depth_change(opcode, argument));
  // What lies between a display and its new item may stay virtual.
  bool skips_middle = opcode == Opcode::SetAdd || opcode == Opcode::MapAdd;
  auto is_skipped = [&](int i) { return skips_middle && i > 0 && i < after; };
  Nodes values;
  for (int i = 0; i < before; ++i) values.push_back(is_skipped(i) ? null() : peek(top - before + i));
  fill_row(values, true);
  for (int i = 0; i < std::max(before, after); ++i) {
    if (is_skipped(i)) continue;
    slot(top - before + i) = nullptr;
    add_chore(nullptr,
              i >= before  ? Duty::RowOnSuccess
              : i >= after ? Duty::RowOnFailure
                           : Duty::RowAlways,
              top - before + i, i);
  }
  row(std::max(before, after));
  bool makes_text = opcode == Opcode::BuildString;
  call(JIT_HELPER(helper::run_on_row), Rep::None,
       {address(operation.address, operation.name), row(before), word(argument), constant(&code()), called}, Then::Next,
       makes_text ? Node::kCalm : 0);
  collect_row();
  if (makes_text && argument != 1) state_.slots().back().value->type = types_.str;
  finish();
}

}  // namespace imugi::jit
