// Tests, jumps and loops.

#define BOOLEAN(truth) shared(t.singletons.booleans[(truth) ? 1 : 0])
#define HAS_SENSE(truth) ((truth) == ip->has(I::kSense))
// Runs a test of both operands that may fail, releases them, and leaves the answer in `holds`.
#define TEST_OPERANDS(test)     \
  LOAD_OPERANDS();              \
  SAVE_IP();                    \
  Result<bool> answer = (test); \
  RELEASE_IF(kOwnsA, left);     \
  RELEASE_IF(kOwnsB, right);    \
  CHECK(answer);                \
  bool holds = HAS_SENSE(answer.take())

CASE(Not) {
  left = r[ip->a];
  SAVE_IP();
  Result<bool> truth = is_true(t, *left);
  value = truth.failed() ? nullptr : BOOLEAN(!truth.take());
  goto finish_unary;
}

CASE(Compare) {
  LOAD_OPERANDS();
  SAVE_IP();
  auto comparison = static_cast<CompareOp>(ip->c & 0xff);
  if (left->type == right->type &&
      (left->type == t.types.integer || left->type == t.types.str || left->type == t.types.floating)) {
    Result<bool> answer = compare_truth(t, *left, *right, comparison);
    value = answer.failed() ? nullptr : BOOLEAN(answer.take());
  } else {
    value = raw(compare(t, *left, *right, comparison));
  }
  goto finish_binary;
}

CASE(Is) {
  LOAD_OPERANDS();
  value = BOOLEAN(HAS_SENSE(left == right));
  goto finish_binary;
}

CASE(In) {
  TEST_OPERANDS(is_member(t, *left, *right));
  value = BOOLEAN(holds);
  STORE_AND_NEXT(1);
}

CASE(Jump) { NEXT(ip->imm); }

CASE(Loop) {
  ++t.steps;
  if (LIKELY(!t.poll_due())) NEXT(ip->imm);
poll_at_loop:
  SAVE_IP();
  CHECK(t.poll());
  if (!t.tracing || frame->is_plain) NEXT(ip->imm);
  ip = move_to_plain_at_loop(t, *frame);
  DISPATCH();
}

CASE(JumpIf) {
  left = r[ip->a];
  bool truth = left == t.singletons.booleans[1];
  if (left->type == t.types.boolean || left == t.singletons.none) {
    left->refcount -= ip->flags & I::kOwnsA;
    JUMP_IF(HAS_SENSE(truth));
  }
  SAVE_IP();
  Kind kind = left->type->exact_kind;
  bool is_sized = kind == Kind::Int || (kind >= Kind::Str && kind <= Kind::Dict);
  Result<bool> answer = is_sized ? Result<bool>(left->as<VarObject>().size != 0) : is_true_slowly(t, *left);
  RELEASE_IF(kOwnsA, left);
  CHECK(answer);
  JUMP_IF(HAS_SENSE(answer.take()));
}

CASE(JumpIfNone) {
  left = r[ip->a];
  bool holds = HAS_SENSE(left == t.singletons.none);
  RELEASE_IF(kOwnsA, left);
  JUMP_IF(holds);
}

CASE(JumpIfIs) {
  LOAD_OPERANDS();
  bool holds = HAS_SENSE(left == right);
  RELEASE_IF(kOwnsA, left);
  RELEASE_IF(kOwnsB, right);
  JUMP_IF(holds);
}

CASE(JumpIfIn) {
  TEST_OPERANDS(is_member(t, *left, *right));
  JUMP_IF(holds);
}

CASE(JumpIfCompare) {
  Type* type = r[ip->a]->type == r[ip->b]->type ? r[ip->a]->type : nullptr;
  auto comparison = static_cast<CompareOp>(ip->c & 0xff);
  ip->op = type == t.types.integer                                                    ? Op::JumpIfCompareInt
           : r[ip->a]->type == t.types.floating || r[ip->b]->type == t.types.floating ? Op::JumpIfCompareFloat
           : type == t.types.str && (comparison == CompareOp::Equal || comparison == CompareOp::NotEqual)
               ? Op::JumpIfCompareStr
               : Op::JumpIfCompare;
  TEST_OPERANDS(compare_truth(t, *left, *right, comparison));
  JUMP_IF(holds);
}

CASE(JumpIfCompareInt) {
  LOAD_OPERANDS();
  GUARD(left->type == t.types.integer && right->type == t.types.integer, JumpIfCompare);
  GUARD(left->as<Int>().is_compact() && right->as<Int>().is_compact(), JumpIfCompare);
  uint16_t found = outcome_of(left->as<Int>().compact_value(), right->as<Int>().compact_value());
  RELEASE_NUMBER(kOwnsA, left);
  RELEASE_NUMBER(kOwnsB, right);
  JUMP_IF((ip->c & found) != 0);
}

CASE(JumpIfCompareFloat) {
  LOAD_OPERANDS();
  GUARD(IS_REAL(left) && IS_REAL(right), JumpIfCompare);
  double x = REAL(left);
  double y = REAL(right);
  uint16_t found = __builtin_isunordered(x, y) ? outcome::kUnordered : outcome_of(x, y);
  RELEASE_NUMBER(kOwnsA, left);
  RELEASE_NUMBER(kOwnsB, right);
  JUMP_IF((ip->c & found) != 0);
}

CASE(JumpIfCompareStr) {
  LOAD_OPERANDS();
  GUARD(left->type == t.types.str && right->type == t.types.str, JumpIfCompare);
  uint16_t found = left->as<Str>().equals(right->as<Str>()) ? outcome::kEqual : outcome::kLess;
  RELEASE_IF(kOwnsA, left);
  RELEASE_IF(kOwnsB, right);
  JUMP_IF((ip->c & found) != 0);
}

CASE(GetIter) {
  left = r[ip->a];
  SAVE_IP();
  value = left->type == t.types.list    ? raw(ListIterator::make(t, *t.types.list_iterator, left->as<List>()))
          : left->type == t.types.tuple ? raw(TupleIterator::make(t, *t.types.tuple_iterator, left->as<Tuple>()))
                                        : raw(get_iterator(t, *left));
  goto finish_unary;
}

CASE(ForIter) {
  left = r[ip->a];
  Type* type = left->type;
  ip->op = type == t.types.list_iterator    ? Op::ForIterList
           : type == t.types.tuple_iterator ? Op::ForIterTuple
           : type == t.types.range_iterator ? Op::ForIterRange
           : type == t.types.generator      ? Op::ForIterGenerator
                                            : Op::ForIter;
  if (ip->op == Op::ForIterGenerator && can_resume(t, left->as<Generator>())) DISPATCH();
  SAVE_IP();
  Maybe item = type->slots.next != nullptr ? type->slots.next(t, *left) : next_item(t, *left);
  value = raw(item);
  if (LIKELY(value != nullptr)) STORE_AND_NEXT(1);
  if (item.failed()) {
    if (!t.error_is(exc::StopIteration)) goto error;
    if (t.tracing) report_exception(t, *frame);
    t.clear_error();
  }
}

end_of_iteration : {
  RELEASE(r[ip->a]);
  NEXT(ip->imm);
}

#define FOR_SEQUENCE(name, Iterator, iterator_type)                                                      \
  CASE(name) {                                                                                           \
    left = r[ip->a];                                                                                     \
    GUARD(left->type == t.types.iterator_type, ForIter);                                                 \
    auto& iterator = left->as<Iterator>();                                                               \
    if (UNLIKELY(!iterator.sequence ||                                                                   \
                 static_cast<size_t>(iterator.index) >= static_cast<size_t>(iterator.sequence->size))) { \
      SAVE_IP();                                                                                         \
      iterator.sequence = nullptr;                                                                       \
      goto end_of_iteration;                                                                             \
    }                                                                                                    \
    value = shared(iterator.sequence->items[iterator.index++]);                                          \
    STORE_AND_NEXT(1);                                                                                   \
  }
FOR_SEQUENCE(ForIterList, ListIterator, list_iterator);
FOR_SEQUENCE(ForIterTuple, TupleIterator, tuple_iterator);

CASE(ForIterRange) {
  left = r[ip->a];
  GUARD(left->type == t.types.range_iterator, ForIter);
  auto& range = left->as<RangeIterator>();
  if (UNLIKELY(range.remaining <= 0)) goto end_of_iteration;
  --range.remaining;
  int64_t number = range.next;
  range.next = static_cast<int64_t>(static_cast<uint64_t>(number) + range.step);
  if (!Int::is_cached(number) && ip->has(I::kStoresLocal) && IS_REUSABLE(r[ip->dst], integer) &&
      Int::fits_digit(number)) {
    r[ip->dst]->as<Int>().set_compact(number);
    NEXT(1);
  }
  value = raw(Int::make(t, number));
  CHECK_VALUE();
  STORE_AND_NEXT(1);
}

CASE(ForIterGenerator) {
  left = r[ip->a];
  GUARD(left->type == t.types.generator && can_resume(t, left->as<Generator>()), ForIter);
  SAVE_IP();
  enter_generator(t, left->as<Generator>(), kResumeFor);
  value = shared(t.singletons.none);
resume_generator:
  SWITCH_TO(t.frame);
  ip = deliver_sent_value(*frame, value);
  DISPATCH();
}
