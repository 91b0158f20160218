#include "regcode/instruction.h"

namespace imugi {

namespace {

constexpr uint8_t kCached = OpInfo::kCached, kPolls = OpInfo::kPolls;

#define IMUGI_GENERAL(name, operands, traits) {#name, operands, traits, Op::name},
constexpr OpInfo kGeneralOps[] = {IMUGI_GENERAL_OPS(IMUGI_GENERAL)};

#define IMUGI_SPECIALISED(name, general)                                                                          \
  {#name, kGeneralOps[static_cast<int>(Op::general)].operands, kGeneralOps[static_cast<int>(Op::general)].traits, \
   Op::general},
#define IMUGI_STACK(name) {#name, "ti", 0, Op::name},
constexpr OpInfo kAllOps[] = {IMUGI_GENERAL_OPS(IMUGI_GENERAL) IMUGI_SPECIALISED_OPS(IMUGI_SPECIALISED)
                                  IMUGI_STACK_OPS(IMUGI_STACK)};

}  // namespace

const OpInfo& op_info(Op op) { return kAllOps[static_cast<int>(op)]; }

}  // namespace imugi
