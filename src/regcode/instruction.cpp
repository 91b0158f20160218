#include "regcode/instruction.h"

namespace imugi {

namespace {

constexpr uint8_t kCached = OpInfo::kCached, kPolls = OpInfo::kPolls;

#define IMUGI_GENERAL(name, variants, operands, traits) {#name, operands, traits, variant_flags(variants), Op::name},
constexpr OpInfo kGeneralOps[] = {IMUGI_GENERAL_OPS(IMUGI_GENERAL)};

constexpr OpInfo specialised(const char* name, const char* variants, Op general) {
  const OpInfo& info = kGeneralOps[static_cast<int>(general)];
  return {name, info.operands, info.traits, variant_flags(variants), general};
}

#define IMUGI_SPECIALISED(name, variants, general) specialised(#name, variants, Op::general),
#define IMUGI_STACK(name) {#name, "ti", 0, 0, Op::name},
constexpr OpInfo kAllOps[] = {IMUGI_GENERAL_OPS(IMUGI_GENERAL) IMUGI_SPECIALISED_OPS(IMUGI_SPECIALISED)
                                  IMUGI_STACK_OPS(IMUGI_STACK)};

}  // namespace

const OpInfo& op_info(Op op) { return kAllOps[static_cast<int>(op)]; }

uint16_t Instruction::handler_for(Op op) const {
  int chosen = static_cast<int>(op) * kMostVariants;
  for (unsigned rest = op_info(op).variant_flags, bit = 1; rest != 0; rest &= rest - 1, bit <<= 1)
    chosen |= (flags & rest & -rest) != 0 ? static_cast<int>(bit) : 0;
  return static_cast<uint16_t>(chosen);
}

}  // namespace imugi
