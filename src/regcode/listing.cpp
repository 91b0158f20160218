// Register code as text: one instruction to a line, with locals by name, temporaries as t0, t1, ... and labels.
#include <algorithm>

#include "object/protocols.h"
#include "object/str_builder.h"
#include "object/vector.h"
#include "regcode/executable.h"

namespace imugi {

namespace {

class Lister {
 public:
  Lister(Thread& t, Code& code, Executable& executable, bool specialised)
      : t_(t), code_(code), executable_(executable), specialised_(specialised), out_(t) {}

  Result<Ref<Str>> run() {
    Size name_width = 0;
    for (Instruction* ip = executable_.entry(); ip != end(); ip += ip->width) {
      name_width = std::max(name_width, std::ssize(name_of(*ip)));
      if (std::string_view(op_info(ip->op()).operands).find('j') != std::string_view::npos)
        TRY(labels_.push(t_, ip + ip->imm));
    }
    for (const Handler& handler : executable_.handlers) TRY(labels_.push(t_, executable_.entry() + handler.target));
    std::sort(labels_.begin(), labels_.end());
    labels_.truncate(std::unique(labels_.begin(), labels_.end()) - labels_.begin());

    for (Instruction* ip = executable_.entry(); ip != end(); ip += ip->width) {
      if (std::binary_search(labels_.begin(), labels_.end(), ip)) TRY(write("L{}:\n", label_of(ip)));
      out_.append_ascii(name_of(*ip));
      padding_ = name_width + 2 - std::ssize(name_of(*ip));
      for (char letter : std::string_view(op_info(ip->op()).operands)) TRY(write_operand(*ip, letter));
      out_.append('\n');
    }
    return out_.finish();
  }

 private:
  Instruction* end() { return executable_.entry() + executable_.unit_count; }
  Size label_of(Instruction* ip) { return std::lower_bound(labels_.begin(), labels_.end(), ip) - labels_.begin(); }
  std::string_view name_of(const Instruction& instruction) const {
    return op_info(specialised_ ? instruction.op() : op_info(instruction.op()).general).name;
  }

  template <class... Values>
  Result<void> write(const char* format, const Values&... values) {
    out_.append(*TRY(Str::format(t_, format, values...)));
    return {};
  }

  // Writes the next operand, after the padding or a comma.
  template <class... Values>
  Result<void> item(const char* format, const Values&... values) {
    if (padding_ == 0) out_.append_ascii(", ");
    out_.append_repeated(' ', std::exchange(padding_, 0));
    return write(format, values...);
  }

  Result<void> constant(Object& value) {
    if (auto* code = cast_if<Code>(value)) return item("<code {}>", *code->name);
    return item("{}", Repr{value});
  }

  Result<void> reg(int index) {
    if (index < executable_.slot_count) return item("{}", (*code_.slot_names)[index].as<Str>());
    if (index < executable_.first_constant) return item("t{}", index - executable_.slot_count);
    return constant(*executable_.constants[index - executable_.first_constant]);
  }

  Result<void> write_operand(Instruction& instruction, char letter) {
    static constexpr const char* kComparisons[] = {"<", "<=", "==", "!=", ">", ">="};
    switch (letter) {
      case 'd': return reg(instruction.dst);
      case 'a': return reg(instruction.a);
      case 'b': return reg(instruction.b);
      case 'c': return reg(instruction.c);
      case 't': return item("depth {}", instruction.a - executable_.slot_count);
      case 'n': return constant((*code_.names)[instruction.imm]);
      case 'k': return constant(*instruction.constant);
      case 'j': return item("L{}", label_of(&instruction + instruction.imm));
      case 'i': return item("{}", instruction.imm);
      case 'x': return item("{}", kComparisons[instruction.c & 0xff]);
      case 's': return item(instruction.has(Instruction::kSense) ? "true" : "false");
      case 'o': return instruction.imm >= kPlainBinaryOpCount ? item("in place") : Result<void>();
      case 'w': return instruction.imm >= 0 ? constant((*code_.constants)[instruction.imm]) : Result<void>();
      default:
        for (int i = 0; i < instruction.b; ++i) TRY(reg(instruction.list()[i] & ~Instruction::kListedFlag));
        return {};
    }
  }

  Thread& t_;
  Code& code_;
  Executable& executable_;
  bool specialised_;
  StrBuilder out_;
  Vector<Instruction*> labels_;
  Size padding_ = 0;
};

}  // namespace

Result<Ref<Str>> list_register_code(Thread& t, Code& code, Lowering lowering, bool specialised) {
  return Lister(t, code, *TRY(executable_of(t, code, lowering)), specialised).run();
}

}  // namespace imugi
