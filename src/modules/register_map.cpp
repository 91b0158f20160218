// _imugi_registers: what each register instruction stands for on the stack machine, for `imugi.dis` and traces.
#include <set>
#include <vector>

#include "bind/bind.h"
#include "object/list.h"
#include "regcode/executable.h"

namespace imugi {

namespace {

// Whether the instruction polls in this form, or is known to enter Python code, which starts with a poll.
bool may_hand_over_gil(const Instruction& instruction, Op form) {
  switch (form) {
    case Op::CallLen:
    case Op::CallIsInstance:
    case Op::CallAppend:
    case Op::CallType: return false;
    case Op::GetItemPython:
    case Op::LoadAttrProperty:
    case Op::ForIterGenerator:
    case Op::Send: return true;
    default: return (op_info(form).traits & OpInfo::kPolls) != 0 || instruction.has(Instruction::kBackward);
  }
}

// A copy of a variable or a constant into its temporary. Its site records no stack.
bool settles(const Executable& executable, const Instruction& instruction) {
  if (instruction.has(Instruction::kStoresLocal)) return false;
  return instruction.is(Op::LoadConst) || instruction.is(Op::LoadNull) ||
         (instruction.is(Op::Move) && instruction.a < executable.slot_count);
}

// The temporaries that hold a value as the instruction starts: its operands, and those that outlast it.
std::set<int> temporaries_in_use(Executable& executable, const Instruction& instruction) {
  std::set<int> used;
  auto note = [&](int index) {
    if (index >= executable.slot_count && index < executable.first_constant) used.insert(index - executable.slot_count);
  };
  for (uint32_t i = executable.site(&instruction).stack; i != 0; i = executable.stack_entries[i].below) {
    const StackEntry& entry = executable.stack_entries[i];
    if (entry.place == StackEntry::Place::Temporary) used.insert(entry.depth - 1);
  }
  Op general = op_info(instruction.op()).general;
  for (char letter : std::string_view(op_info(general).operands)) {
    if (letter == 'a') note(instruction.a);
    if (letter == 'b') note(instruction.b);
    if (letter == 'c') note(instruction.c);
    if (letter != 'l' || general == Op::Unpack) continue;
    for (int i = 0; i < instruction.b; ++i) note(instruction.list()[i] & ~Instruction::kListedFlag);
  }
  if (general == Op::CallUnpacked) {
    for (int i = 1; i <= 1 + instruction.imm; ++i) note(instruction.a + i);
  }
  return used;
}

Result<Ref<Tuple>> register_map(Thread& t, Code& code, bool plain, bool specialised) {
  Executable& executable = *TRY(executable_of(t, code, plain ? Lowering::Plain : Lowering::Fast));
  std::vector<Instruction*> instructions;
  for (Instruction* ip = executable.entry(); ip != executable.entry() + executable.unit_count; ip += ip->width)
    instructions.push_back(ip);

  Ref<Tuple> rows = TRY(Tuple::make(t, std::ssize(instructions)));
  std::set<int> used;
  for (Size i = rows->size; i-- > 0;) {
    Instruction& instruction = *instructions[i];
    if (settles(executable, instruction)) {
      used.erase(instruction.dst - executable.slot_count);
    } else {
      used = temporaries_in_use(executable, instruction);
    }
    Ref<List> temporaries = TRY(List::make(t));
    for (int index : used) TRY(temporaries->append(t, TRY(Int::make(t, index))));
    Op form = specialised ? instruction.op() : op_info(instruction.op()).general;
    rows->init(i, TRY(tuple_of(t, op_info(form).name, executable.site(&instruction).code_unit * 2,
                               may_hand_over_gil(instruction, form), temporaries)));
  }
  int constants = 0;
  while (constants < executable.constant_count && executable.constants[constants] != nullptr) ++constants;
  return tuple_of(t, rows, code.slot_names, constants);
}

constexpr Method kRegisterMapFunctions[] = {
    function<register_map>("register_map(code, /, *, plain=False, specialised=False)")};

}  // namespace

extern constinit const ModuleSpec kRegisterMapModule = {"_imugi_registers", kRegisterMapFunctions};

}  // namespace imugi
