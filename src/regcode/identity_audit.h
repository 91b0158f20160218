// Watching `is` for comparisons of equal values, whose answer is an accident of how they were made.
//
// Code that is lowered while the audit is on keeps IsOp in its stack form, which reports here; other code pays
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
    Ref<Code> code;  // Keeps the instruction, whose address is the site's key.
    int code_unit = 0;
    bool is_negated = false;
    Outcome same, different;
  };
  using Sites = std::unordered_map<const Instruction*, Site>;

  bool is_on() const { return is_on_; }
  void start() { is_on_ = true; }
  Sites stop();

  Result<void> observe(Thread& t, Frame& frame, Object& left, Object& right, bool is_negated) {
    // Nearly every `is` ends here, on an operand such as a class or a sentinel.
    if (!may_be_value(left) || !may_be_value(right)) return {};
    return observe_values(t, frame, left, right, is_negated);
  }

 private:
  static bool may_be_value(Object& object) {
    return object.type->kind >= Kind::Int && object.type->kind <= Kind::Tuple;
  }
  Result<void> observe_values(Thread& t, Frame& frame, Object& left, Object& right, bool is_negated);

  bool is_on_ = false;
  Sites sites_;
  Sites::value_type* latest_ = nullptr;
};

}  // namespace imugi
