// Arithmetic. Ints of up to two digits are computed in a machine word.
//
// A result goes into a box that is about to die, when there is one: the destination's old value if nothing else holds
// it and no number's address has been revealed, or else a temporary operand.

#define LOAD_OPERANDS() \
  left = r[ip->a];      \
  right = r[ip->b]
// Numbers hold nothing, so freeing one runs no other code.
#define RELEASE_NUMBER(flag, object) \
  if (ip->has(I::flag) && --(object)->refcount == 0) Heap::free(object)
#define IS_REUSABLE(object, number_type) \
  ((object) != nullptr && (object)->refcount == t.reusable_refcount && (object)->type == t.types.number_type)

// The box is chosen before `fill` reads the operands, so that no result has to be kept across a call.
#define FINISH_NUMBER(Layout, number_type, fill)                                            \
  do {                                                                                      \
    if (ip->has(I::kStoresLocal) && IS_REUSABLE(r[ip->dst], number_type)) {                 \
      r[ip->dst]->as<Layout>().fill;                                                        \
      RELEASE_NUMBER(kOwnsA, left);                                                         \
      RELEASE_NUMBER(kOwnsB, right);                                                        \
      NEXT(1);                                                                              \
    }                                                                                       \
    if (ip->has(I::kOwnsA) && left->refcount == 1 && left->type == t.types.number_type) {   \
      value = left;                                                                         \
      value->as<Layout>().fill;                                                             \
      RELEASE_NUMBER(kOwnsB, right);                                                        \
      STORE_AND_NEXT(1);                                                                    \
    }                                                                                       \
    if (ip->has(I::kOwnsB) && right->refcount == 1 && right->type == t.types.number_type) { \
      value = right;                                                                        \
      value->as<Layout>().fill;                                                             \
      RELEASE_NUMBER(kOwnsA, left);                                                         \
      STORE_AND_NEXT(1);                                                                    \
    }                                                                                       \
    value = raw(allocate_leaf<Layout>(t, *t.types.number_type));                            \
    if (UNLIKELY(value == nullptr)) goto finish_binary;                                     \
    value->as<Layout>().fill;                                                               \
    RELEASE_NUMBER(kOwnsA, left);                                                           \
    RELEASE_NUMBER(kOwnsB, right);                                                          \
    STORE_AND_NEXT(1);                                                                      \
  } while (false)

// The `compute` statement sets `result` from x and y, and may go to the general form.
#define INT_OPERATION(name, general, compute)                                        \
  CASE(name) {                                                                       \
    LOAD_OPERANDS();                                                                 \
    GUARD(left->type == t.types.integer && right->type == t.types.integer, general); \
    int64_t x = left->as<Int>().compact_value();                                     \
    int64_t y = right->as<Int>().compact_value();                                    \
    if (UNLIKELY(!left->as<Int>().is_compact() || !right->as<Int>().is_compact())) { \
      GUARD(left->as<Int>().is_word() && right->as<Int>().is_word(), general);       \
      x = left->as<Int>().word_value();                                              \
      y = right->as<Int>().word_value();                                             \
    }                                                                                \
    int64_t result;                                                                  \
    compute;                                                                         \
    if (Int::is_cached(result)) {                                                    \
      value = shared(&Int::cached(t, result));                                       \
    } else if (LIKELY(Int::fits_digit(result))) {                                    \
      FINISH_NUMBER(Int, integer, set_compact(result));                              \
    } else {                                                                         \
      value = raw(Int::make(t, result));                                             \
    }                                                                                \
    RELEASE_NUMBER(kOwnsA, left);                                                    \
    RELEASE_NUMBER(kOwnsB, right);                                                   \
    CHECK_VALUE();                                                                   \
    STORE_AND_NEXT(1);                                                               \
  }

INT_OPERATION(AddInt, Add, result = x + y);
INT_OPERATION(SubtractInt, Subtract, result = x - y);
INT_OPERATION(MultiplyInt, Multiply, GUARD(!__builtin_mul_overflow(x, y, &result), Multiply));
INT_OPERATION(FloorDivideInt, FloorDivide, GUARD(y != 0, FloorDivide);
              result = x / y - (x % y != 0 && (x ^ y) < 0 ? 1 : 0));
INT_OPERATION(RemainderInt, Remainder, GUARD(y != 0, Remainder); result = x % y;
              result += result != 0 && (result ^ y) < 0 ? y : 0);
INT_OPERATION(AndInt, And, result = x & y);
INT_OPERATION(OrInt, Or, result = x | y);
INT_OPERATION(XorInt, Xor, result = x ^ y);
INT_OPERATION(ShiftLeftInt, ShiftLeft, GUARD(y >= 0 && y <= __builtin_clrsbll(x), ShiftLeft); result = x << y);
INT_OPERATION(ShiftRightInt, ShiftRight, GUARD(y >= 0, ShiftRight); result = x >> (y < 63 ? y : 63));

// An int of one digit converts exactly, so it may stand in for a float.
#define REAL(object)                                                \
  ((object)->type == t.types.floating ? (object)->as<Float>().value \
                                      : static_cast<double>((object)->as<Int>().compact_value()))
#define IS_REAL(object) \
  ((object)->type == t.types.floating || ((object)->type == t.types.integer && (object)->as<Int>().is_compact()))

#define FLOAT_OPERATION(name, general, operation, divides)                                                         \
  CASE(name) {                                                                                                     \
    LOAD_OPERANDS();                                                                                               \
    if (LIKELY(left->type == t.types.floating && right->type == t.types.floating)) {                               \
      GUARD(!(divides) || right->as<Float>().value != 0, general);                                                 \
      FINISH_NUMBER(Float, floating, value = left->as<Float>().value operation right->as<Float>().value);          \
    }                                                                                                              \
    GUARD(IS_REAL(left) && IS_REAL(right) && ((divides) ? REAL(right) != 0 : left->type != right->type), general); \
    FINISH_NUMBER(Float, floating, value = REAL(left) operation REAL(right));                                      \
  }

FLOAT_OPERATION(AddFloat, Add, +, false);
FLOAT_OPERATION(SubtractFloat, Subtract, -, false);
FLOAT_OPERATION(MultiplyFloat, Multiply, *, false);
FLOAT_OPERATION(DivideFloat, Divide, /, true);

// `text = text + more` grows the string in place when nothing else holds it.
CASE(AddStr) {
  LOAD_OPERANDS();
  GUARD(left->type == t.types.str && right->type == t.types.str, Add);
  bool replaces_left = ip->has(I::kStoresLocal) && ip->dst == ip->a;
  if (left == right || !(replaces_left || ip->has(I::kOwnsA))) {
    value = raw(Str::concat(t, left->as<Str>(), right->as<Str>()));
    goto finish_binary;
  }
  bool failed = Str::append(t, reinterpret_cast<Ref<Str>&>(r[ip->a]), right->as<Str>()).failed();
  RELEASE_IF(kOwnsB, right);
  value = r[ip->a];
  if (UNLIKELY(failed)) {
    RELEASE_IF(kOwnsA, value);
    goto error;
  }
  if (replaces_left) NEXT(1);
  STORE_AND_NEXT(1);
}

CASE(Add)
CASE(Subtract)
CASE(Multiply)
CASE(Divide)
CASE(FloorDivide)
CASE(Remainder)
CASE(Power)
CASE(MatrixMultiply)
CASE(And)
CASE(Or)
CASE(Xor)
CASE(ShiftLeft)
CASE(ShiftRight) {
  LOAD_OPERANDS();
  SAVE_IP();
  ip->op = specialised_arithmetic(op_info(ip->op).general, *left, *right);
  value = raw(arithmetic(t, *left, *right, static_cast<BinaryOp>(ip->imm)));
finish_binary:
  RELEASE_IF(kOwnsA, left);
  RELEASE_IF(kOwnsB, right);
  CHECK_VALUE();
  STORE_AND_NEXT(1);
}

CASE(Negate) {
  left = r[ip->a];
  SAVE_IP();
  value = left->type == t.types.floating ? raw(Float::make(t, -left->as<Float>().value))
                                         : raw(unary_operation(t, *left, UnaryOp::Negative));
finish_unary:
  RELEASE_IF(kOwnsA, left);
  CHECK_VALUE();
  STORE_AND_NEXT(1);
}
