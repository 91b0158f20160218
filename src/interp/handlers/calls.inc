// Calls. One of a Python function, a bound method or a class with a Python __init__ stays inside the loop.
//
// A call names its callee in `a` and its arguments in its list. After LoadMethod the callee may be null, and the first
// listed value is then the real one. The temporaries from `c` on are the call's own, as on CPython's stack.

#define LOAD_CALL()                                       \
  const uint16_t* listed = ip->list();                    \
  size_t count = ip->b;                                   \
  left = r[ip->a];                                        \
  [[maybe_unused]] bool owns_callee = ip->has(I::kOwnsA); \
  if (left == nullptr) {                                  \
    owns_callee = (*listed & I::kListedFlag) != 0;        \
    left = r[*listed++ & ~I::kListedFlag];                \
    --count;                                              \
  }
#define LISTED(index) r[listed[index] & ~I::kListedFlag]
// The arguments end where CPython's would. The place before the first is free once the callee has been read.
#define ARGUMENTS() (r + ip->c + (r[ip->a] != nullptr && ip->a == ip->c ? 1 : 2))
#define KEYWORDS() (ip->imm < 0 ? nullptr : &frame->code->constants->items[ip->imm]->as<Tuple>())
#define AS_ARGS(values, total) make_args(values, total, KEYWORDS())

// Runs `call` with the arguments owned and in a row, then releases them.
#define CALL_NATIVELY(call)                                                   \
  do {                                                                        \
    Object** values = ARGUMENTS();                                            \
    for (size_t i = 0; i < count; ++i) values[i] = take_listed(r, listed[i]); \
    Args args = AS_ARGS(values, count);                                       \
    SAVE_IP();                                                                \
    value = raw(call);                                                        \
    if (owns_callee) decref(left);                                            \
    for (size_t i = 0; i < count; ++i) decref(values[i]);                     \
    CHECK_VALUE();                                                            \
    if (UNLIKELY(t.poll_due())) goto poll_after_call;                         \
    STORE_AND_NEXT(ip->width);                                                \
  } while (false)

// Opens a frame for `function` through the general binding, with `self` first if it is not null.
#define OPEN_FRAME(function, self)                                                            \
  ({                                                                                          \
    Object** values = ARGUMENTS();                                                            \
    for (size_t i = 0; i < count; ++i) values[i] = LISTED(i);                                 \
    size_t extra = (self) != nullptr ? 1 : 0;                                                 \
    Object* displaced = std::exchange(values[-1], (self));                                    \
    Frame* opened = open_frame(t, (function), AS_ARGS(values - extra, count + extra)).take(); \
    values[-1] = displaced;                                                                   \
    opened;                                                                                   \
  })

#define ENTER(callee, on_return)                                                                   \
  do {                                                                                             \
    enter_frame(t, *(callee), on_return);                                                          \
    SWITCH_TO(callee);                                                                             \
    if (LIKELY(ip->op == Op::Resume && t.steps + 1 < t.poll_at.load(std::memory_order_relaxed))) { \
      ++t.steps;                                                                                   \
      NEXT(1);                                                                                     \
    }                                                                                              \
    DISPATCH();                                                                                    \
  } while (false)

// Opens `callee` for a warm function whose parameters the call fills by position, with `self` first if `extra` is 1.
// The frame takes the listed operands over, or only copies them. Anything else leaves `callee` null.
#define OPEN_SIMPLE_FRAME(function, extra, self, takes_operands)                                                \
  Frame* callee = nullptr;                                                                                      \
  Executable* executable = (function).code->executables[0];                                                     \
  if (LIKELY(executable != nullptr && ip->imm < 0 && has_room_for(t, *executable))) {                           \
    size_t filled = count + (extra);                                                                            \
    Size missing = executable->simple_arity - static_cast<Size>(filled);                                        \
    if (LIKELY(missing == 0) || (missing > 0 && (function).defaults && missing <= (function).defaults->size)) { \
      callee = push_fitting_frame(t, *executable);                                                              \
      if ((extra) != 0) callee->registers[0] = shared(self);                                                    \
      for (size_t i = 0; i < count; ++i)                                                                        \
        callee->registers[i + (extra)] = (takes_operands) ? take_listed(r, listed[i]) : shared(LISTED(i));      \
      for (; UNLIKELY(missing > 0); --missing)                                                                  \
        callee->registers[filled++] = shared((function).defaults->end()[-missing]);                             \
      prepare_frame(*callee, function, *executable, filled);                                                    \
    }                                                                                                           \
  }

CASE(Call) {
  LOAD_CALL();
  ip->op = specialised_call(t, *left, count != 0 ? LISTED(0) : nullptr, count, ip->imm >= 0);
  if (ip->op != Op::Call) DISPATCH();
  CALL_NATIVELY(call_with(t, *left, args));
}

CASE(CallPython) {
  LOAD_CALL();
  GUARD(left->type == t.types.function, Call);
  SAVE_IP();
  OPEN_SIMPLE_FRAME(left->as<Function>(), 0, left, true);
  if (LIKELY(callee != nullptr)) {
    left->refcount += owns_callee ? 0 : 1;
    ENTER(callee, kStoreResult);
  }
  callee = OPEN_FRAME(left->as<Function>(), static_cast<Object*>(nullptr));
  if (owns_callee) decref(left);
  release_listed(r, listed, count);
  if (callee == nullptr) goto error;
  ENTER(callee, kStoreResult);
}

CASE(CallBound) {
  LOAD_CALL();
  GUARD(left->type == t.types.bound_method && left->as<BoundMethod>().function->type == t.types.function, Call);
  SAVE_IP();
  auto& function = left->as<BoundMethod>().function->as<Function>();
  OPEN_SIMPLE_FRAME(function, 1, left->as<BoundMethod>().self.get(), true);
  if (LIKELY(callee != nullptr)) {
    incref(&function);
  } else {
    callee = OPEN_FRAME(function, left->as<BoundMethod>().self.get());
    release_listed(r, listed, count);
  }
  if (owns_callee) decref(left);
  if (callee == nullptr) goto error;
  ENTER(callee, kStoreResult);
}

// The caller keeps its operands until __init__ returns.
CASE(CallClass) {
  LOAD_CALL();
  Function* init = is<Type>(*left) ? python_initializer(t, left->as<Type>()) : nullptr;
  GUARD(init != nullptr, Call);
  SAVE_IP();
  value = allocate_instance(t, left->as<Type>(), 0).take();
  if (UNLIKELY(value == nullptr)) goto finish_failed_call;
  OPEN_SIMPLE_FRAME(*init, 1, value, false);
  if (LIKELY(callee != nullptr)) {
    incref(init);
  } else if (callee = OPEN_FRAME(*init, value); callee == nullptr) {
    decref(value);
    goto finish_failed_call;
  }
  callee->constructed = value;
  ENTER(callee, kFinishInit);
}

CASE(CallType) {
  LOAD_CALL();
  GUARD(left == t.types.type && count == 1, Call);
  value = shared(LISTED(0)->type);
  goto finish_quick_call;
}

CASE(CallNative) {
  LOAD_CALL();
  GUARD(left->type == t.types.native_function, Call);
  CALL_NATIVELY(invoke(t, *left->as<NativeFunction>().method, left->as<NativeFunction>().self.get(), args));
}

CASE(CallNativeMethod) {
  LOAD_CALL();
  GUARD(left->type == t.types.method_descriptor && count > 0 &&
            LISTED(0)->type->is_subtype_of(*left->as<Descriptor>().owner),
        Call);
  CALL_NATIVELY(invoke(t, *left->as<Descriptor>().method, values[0], args.without_first()));
}

// As in CPython, these three do not poll.
CASE(CallLen) {
  LOAD_CALL();
  GUARD(left == t.interpreter.builtin_len && count == 1, Call);
  right = LISTED(0);
  Kind kind = right->type->exact_kind;
  SAVE_IP();
  Result<Size> size =
      kind >= Kind::Str && kind <= Kind::Set ? Result<Size>(right->as<VarObject>().size) : length(t, *right);
  value = size.failed() ? nullptr : raw(Int::make(t, size.take()));
  left->refcount -= owns_callee ? 1 : 0;
  if ((*listed & I::kListedFlag) != 0) decref(right);
  CHECK_VALUE();
  STORE_AND_NEXT(2);
}

CASE(CallIsInstance) {
  LOAD_CALL();
  GUARD(left == t.interpreter.builtin_isinstance && count == 2, Call);
  SAVE_IP();
  Result<bool> answer = LISTED(0)->type == LISTED(1) ? Result<bool>(true) : is_instance(t, *LISTED(0), *LISTED(1));
  value = answer.failed() ? nullptr : BOOLEAN(answer.take());
  left->refcount -= owns_callee ? 1 : 0;
  release_listed(r, listed, 2);
  CHECK_VALUE();
  STORE_AND_NEXT(2);
}

CASE(CallAppend) {
  LOAD_CALL();
  GUARD(left == t.interpreter.list_append && count == 2 && LISTED(0)->type == t.types.list, Call);
  SAVE_IP();
  right = LISTED(0);
  Result<void> appended = right->as<List>().append(t, adopt(take_listed(r, listed[1])));
  left->refcount -= owns_callee ? 1 : 0;
  if ((*listed & I::kListedFlag) != 0) decref(right);
  CHECK(appended);
  if (ip[2].op == Op::Release && ip[2].a == ip->dst) NEXT(3);
  value = shared(t.singletons.none);
  STORE_AND_NEXT(2);
}

CASE(TracedCall) {
  LOAD_CALL();
  if (left->type == t.types.function) goto op_CallPython;
  CALL_NATIVELY(call_and_report(t, *frame, *left, args));
}

finish_failed_call : value = nullptr;
finish_quick_call : {
  LOAD_CALL();
  SAVE_IP();
  if (owns_callee) decref(left);
  release_listed(r, listed, count);
  CHECK_VALUE();
  STORE_AND_NEXT(ip->width);
}

// callee(*arguments, **keywords), with the three in a row from `a`.
CASE(CallUnpacked) {
  SAVE_IP();
  Frame* callee = nullptr;
  value = raw(call_unpacked(t, *frame, r + ip->a, ip->imm != 0, callee));
  if (callee != nullptr) ENTER(callee, kStoreResult);
  CHECK_VALUE();
  if (LIKELY(!t.poll_due())) STORE_AND_NEXT(1);
}

poll_after_call : if (t.poll().failed()) {
  decref(value);
  goto error;
}
if (t.tracing && !frame->is_plain) move_to_plain(t, *frame);
SWITCH_TO(frame);
STORE_AND_NEXT(ip->width);

CASE(Resume) {
  ++t.steps;
  if (LIKELY(!t.poll_due())) NEXT(1);
  SAVE_IP();
  CHECK(t.poll());
  if (!t.tracing) NEXT(1);
  move_to_plain(t, *frame);
  SWITCH_TO(frame);
  goto report_entry;
}

CASE(TracedResume) {
  ++t.steps;
  SAVE_IP();
  if (t.poll_due()) CHECK(t.poll());
report_entry:
  CHECK(report_call(t, *frame));
  NEXT(1);
}

CASE(Trace) {
  Result<Instruction*> next = report_instruction(t, *frame, ip);
  ip = const_cast<Instruction*>(frame->ip);
  CHECK(next);
  ip = next.take();
  DISPATCH();
}
