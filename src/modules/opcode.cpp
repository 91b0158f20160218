// _opcode: what `dis` asks about the stack bytecode.
#include "bind/bind.h"
#include "bytecode/opcodes.h"
#include "bytecode/stack_effect.h"

namespace imugi {
namespace {

// Without `jump`, gives the larger of the two effects.
Result<int> opcode_stack_effect(Thread& t, int number, std::optional<int> argument, Object& jump) {
  bool takes_argument = number >= static_cast<int>(Opcode::StoreName);
  if (takes_argument != argument.has_value()) {
    return t.raise(exc::ValueError, "stack_effect: opcode {}",
                   takes_argument ? "requires oparg but oparg was not specified"
                                  : "does not permit oparg but oparg was specified");
  }
  if (!t.is_none(jump) && jump.type != t.types.boolean)
    return t.raise(exc::ValueError, "stack_effect: jump must be False, True or None");
  auto effect = [&](bool jumps) { return stack_effect(Opcode(number), argument.value_or(0), jumps); };
  std::optional<int> result =
      t.is_none(jump) ? std::max(effect(false), effect(true)) : effect(&jump == t.singletons.booleans[1]);
  if (!result || number < 0 || number > UINT8_MAX) return t.raise(exc::ValueError, "invalid opcode or oparg");
  return *result;
}

// None, as in any CPython that was built without statistics.
void specialization_statistics(Thread&) {}

constexpr Method kOpcodeFunctions[] = {
    function<opcode_stack_effect>("stack_effect(opcode, oparg=None, /, *, jump=None)"),
    function<specialization_statistics>("get_specialization_stats()"),
};

}  // namespace

extern constinit const ModuleSpec kOpcodeModule = {"_opcode", kOpcodeFunctions};

}  // namespace imugi
