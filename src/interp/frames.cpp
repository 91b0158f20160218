#include "interp/frames.h"

#include "interp/engine.h"
#include "interp/stack_map.h"
#include "interp/tiering.h"
#include "interp/tracing.h"
#include "object/exception.h"
#include "object/protocols.h"
#include "object/vector.h"

namespace imugi {

namespace {

Result<Ref<>> as_result(Object* owned) {
  if (owned == nullptr) return Failure{};
  return adopt(owned);
}

Result<Ref<>> run_function(Thread& t, Function& function, const Args& args, Object* locals) {
  disturb(t);
  if (Code& code = *function.code; is_compiled(code) && args.count == code.executables[0]->simple_arity &&
                                   args.keywords == nullptr && locals == nullptr && may_run_compiled(t)) {
    Ref<> held = retain(function);
    unrolled(args.count, [&](size_t i) INLINE_LAMBDA { incref(args.values[i]); });
    return as_result(object_or_null(t.interpreter.jit->enter(&t, &function, const_cast<Object**>(args.values),
                                                             static_cast<int>(args.count), code.entry)));
  }
  if (t.native_stack_is_low()) return Recursion::overflow(t, "");
  Frame* frame = TRY(open_frame(t, function, args, locals));
  if (--frame->code->executables[0]->countdown < 0 && starts_compiled(t, *frame))
    return as_result(call_compiled(t, *frame));
  enter_frame(t, *frame, kLeaveLoop);
  return as_result(execute(t, frame, false));
}

Result<Ref<>> resume_generator(Thread& t, Generator& generator, Object* sent) {
  // The mark is for this resumption alone, even if it fails: the dispatch loop resumes generators without looking.
  bool delegate_finished = std::exchange(generator.delegate_finished, false);
  if (t.recursion_remaining <= 0 || t.native_stack_is_low()) return Recursion::overflow(t, "");
  Frame& frame = generator.frame();
  disturb(t);
  if (sent != nullptr && !delegate_finished && resumes_compiled(t, frame))
    return as_result(resume_compiled(t, generator, *sent));
  enter_generator(t, generator, kLeaveLoop);
  if (sent == nullptr) {
    if (t.tracing) report_throw(t, frame);
    return as_result(execute(t, &frame, true));
  }
  if (delegate_finished) {
    const Instruction* send = frame.ip + frame.ip->imm;
    frame.ip = send + send->imm;
    decref(std::exchange(frame.registers[send->a], retain(sent).release()));
  } else if (frame.ip->has(Instruction::kDiscards) && t.steps + 1 < t.poll_at.load(std::memory_order_relaxed)) {
    ++t.steps;
    frame.ip += 4;
  } else {
    frame.ip = deliver_sent_value(frame, retain(sent).release());
  }
  return as_result(execute(t, &frame, false));
}

Object* delegate_of(Frame& frame) {
  if (frame.ip->is(Op::MakeGenerator) || frame.ip->imm == 0) return nullptr;
  return frame.registers[frame.ip[frame.ip->imm].a];
}

// cr_origin: the file, line and name of each of the innermost callers.
Result<Ref<>> describe_origin(Thread& t, Frame* frame) {
  Vector<Ref<>> entries;
  for (frame = visible_frame(frame); frame != nullptr && entries.size() < t.coroutine_origin_depth;
       frame = visible_caller(*frame)) {
    TRY(entries.push(t, TRY(tuple_of(t, frame->code->filename, frame->line(), frame->code->name))));
  }
  return Tuple::from_items(t, {reinterpret_cast<Object**>(entries.data()), static_cast<size_t>(entries.size())});
}

}  // namespace

Result<Frame*> open_frame(Thread& t, Function& function, const Args& args, Object* locals) {
  if (t.recursion_remaining <= 0) return Recursion::overflow(t, "");
  Executable& executable = *TRY(executable_of(t, *function.code));
  Frame* frame = push_frame(t, executable.frame_size);
  if (frame == nullptr) return Failure{};
  incref(&function);
  if (args.count == executable.simple_arity && args.keywords == nullptr) {
    for (Size i = 0; i < args.count; ++i) frame->registers[i] = retain(args[i]).release();
    prepare_frame(*frame, function, executable, args.count);
  } else {
    prepare_frame(*frame, function, executable, 0);
    if (bind_arguments(t, function, *frame->code, frame->registers, args).failed()) {
      close_frame(t, *frame);
      return Failure{};
    }
    if (locals == nullptr && (frame->code->flags & code_flag::kOptimized) == 0) locals = function.globals.get();
  }
  frame->locals = retain(locals).release();
  return frame;
}

[[gnu::flatten]] Result<Ref<Generator>> allocate_generator(Thread& t, Function& function, Code& code) {
  Type& type = (code.flags & code_flag::kCoroutine) != 0        ? *t.types.coroutine
               : (code.flags & code_flag::kAsyncGenerator) != 0 ? *t.types.async_generator
                                                                : *t.types.generator;
  Ref<Generator> generator =
      TRY(allocate_tracked<Generator>(t, type, sizeof(Generator) + code.executables[0]->frame_size));
  new (generator.get()) Generator();
  generator->refcount = 1;
  generator->type = &type;
  generator->code = retain(code);
  generator->name = retain(function.name);
  generator->qualified_name = retain(function.qualified_name);
  return generator;
}

Result<Ref<>> make_generator(Thread& t, Frame& frame) {
  Ref<Generator> generator = TRY(allocate_generator(t, *frame.function, *frame.code));
  if (generator->type == t.types.coroutine && t.coroutine_origin_depth > 0)
    generator->origin_or_finalizer = TRY(describe_origin(t, caller_of(frame)));

  Frame& moved = generator->frame();
  std::memcpy(static_cast<void*>(&moved), &frame, frame.code->executables[0]->frame_size);
  moved.owner = Frame::Owner::Generator;
  moved.caller = nullptr;
  if (moved.object != nullptr) moved.object->frame = &moved;
  generator->state = Generator::State::Created;
  return generator;
}

void finish_generator(Thread& t, Generator& generator) {
  leave_generator(t, generator);
  generator.state = Generator::State::Finished;
  generator.frame().caller = nullptr;  // A traceback that keeps this frame must not keep whoever resumed it.
  generator.handled.value = nullptr;
  if (Frame& frame = generator.frame(); is_looked_at(frame)) {
    end_frame(t, frame);
  } else {
    release_plain_frame(frame, frame.code->executables[0]->slot_count);
  }
  if (!t.has_error()) return;
  bool is_async = generator.type == t.types.async_generator;
  if (t.error_is(exc::StopIteration) || (is_async && t.error_is(exc::StopAsyncIteration))) {
    const char* signal = t.error_is(exc::StopIteration) ? "StopIteration" : "StopAsyncIteration";
    Ref<Exception> cause = t.take_error();
    (void)t.raise(exc::RuntimeError, "{} raised {}", is_async ? "async generator" : generator.type->name(), signal);
    (void)t.chain_cause(std::move(cause));
  }
}

void install_engine(Hooks& hooks) {
  hooks.run_function = run_function;
  hooks.resume_generator = resume_generator;
  hooks.call_interpreted = call_interpreted;
  hooks.resume_interpreted = resume_interpreted;
  hooks.code_unit = [](const Frame& frame) { return executable_of(frame).site(frame.ip).code_unit; };
  hooks.traverse_temporaries = traverse_temporaries;
  hooks.release_temporaries = [](Frame& frame) { release_stack(frame, settle_stack(frame), 0); };
  hooks.delegate_of = delegate_of;
  hooks.jump_to_line = jump_to_line;
  hooks.free_executable = [](Executable* executable) { free_buffer(executable); };
}

}  // namespace imugi
