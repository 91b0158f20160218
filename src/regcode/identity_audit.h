// Watching `is` for comparisons of equal values, whose answer is an accident of how they were made.
//
// Code that is lowered while the audit is on has an AuditIs before each `is`, which reports here; other code pays
// nothing. Watching runs no Python code and keeps none of the program's values alive.
#pragma once

#include <unordered_map>

#include "object/frame.h"
#include "types/code/origins.h"

namespace imugi {

class IdentityAudit {
 public:
  struct Operand {
    Ref<> copy;  // A long tuple is cut short, and Ellipsis stands for what is not a plain value.
    Origin origin;
  };
  struct Outcome {
    Size count = 0;
    Operand left, right;  // Of the first time.
  };
  struct Site {
    Ref<Code> code;
    int code_unit = 0;
    bool is_negated = false;
    Outcome same, different;
  };
  // By position in the source, so that text which is compiled again and again has one site.
  using Sites = std::unordered_map<std::string, Site>;

  bool is_on() const { return is_on_; }
  void start() { is_on_ = true; }
  Sites stop();

  Result<void> observe(Thread& t, Frame& frame, Object& left, Object& right);

 private:
  struct Watched {
    Ref<Code> code;  // Keeps the instruction's address from being reused.
    Site* site = nullptr;
  };
  Site& site_of(Frame& frame);

  bool is_on_ = false;
  Sites sites_;
  std::unordered_map<const Instruction*, Watched> watched_;
  const Instruction* latest_instruction_ = nullptr;
  Site* latest_site_ = nullptr;
};

// Nearly every `is` fails this, on an operand such as a class or a sentinel.
inline bool may_be_equal_values(Object& left, Object& right) {
  auto may_be_value = [](Kind kind) { return kind >= Kind::Int && kind <= Kind::Tuple; };
  return may_be_value(left.type->kind) && may_be_value(right.type->kind);
}

// For the frame's current instruction, an AuditIs.
Result<void> audit_identity_test(Thread& t, Frame& frame, Object& left, Object& right);

}  // namespace imugi
