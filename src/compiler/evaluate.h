// Operators on plain constants. Each returns null when the operation would raise or its result would be too large.
#pragma once

#include "syntax/ast.h"

namespace imugi {

const Constant* evaluate_unary(ConstantPool& pool, ast::UnaryOperator op, const Constant& operand);
const Constant* evaluate_binary(ConstantPool& pool, ast::Operator op, const Constant& left, const Constant& right);
const Constant* evaluate_subscript(ConstantPool& pool, const Constant& sequence, const Constant& index);

}  // namespace imugi
