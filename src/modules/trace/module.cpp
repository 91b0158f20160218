// _imugi_trace: the trace function behind `-m imugi trace`, and the export of what it has recorded.
#include <memory>

#include "bind/bind.h"
#include "modules/trace/recorder.h"
#include "object/exception.h"
#include "object/interpreter.h"
#include "object/list.h"
#include "regcode/executable.h"

namespace imugi {

namespace {

using trace::Recorder;
using trace::Text;

constexpr Size kMostOutput = 100'000;

struct Session {
  std::unique_ptr<Recorder> recorder;
  Ref<Str> filename;
  Ref<> marshal, on_limit;
  size_t step_limit = 0;
  Size output_room = kMostOutput;
};

// The recorder's containers throw when the system refuses them memory.
template <class Work>
auto without_throwing(Thread& t, Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    return t.raise_no_memory();
  }
}

Result<void> start(Thread& t, Str& filename, Dict& globals, uint32_t step_limit, Object& marshal, Object& on_limit) {
  Session& session = t.state<Session>();
  if (session.recorder) return t.raise(exc::RuntimeError, "a trace is being recorded already");
  session = {std::make_unique<Recorder>(t.interpreter, globals), retain(filename), retain(marshal), retain(on_limit),
             step_limit};
  return {};
}

// Whether the frame runs the program's own code, whose instructions are then to be reported.
Result<bool> follow(Thread& t, Session& session, FrameObject& frame) {
  Code& code = *frame.frame->code;
  if (!code.filename->equals(*session.filename)) return false;
  if (!session.recorder->knows(code)) {
    Ref<> marshalled = call(t, *retain(session.marshal), code).or_null();
    if (!marshalled && !t.catch_error(exc::ValueError)) return Failure{};
    if (!marshalled || !is<Bytes>(*marshalled) || !session.recorder) return false;
    session.recorder->add_code(code, marshalled->as<Bytes>().view());
    TRY(session.recorder->count_memory(t));
  }
  return frame.trace_opcodes = true;
}

Result<void> before_instruction(Thread& t, Session& session, Frame& frame) {
  Recorder& recorder = *session.recorder;
  if (!frame.ip->is(Op::Trace) || !recorder.is_watching() || !recorder.knows(*frame.code)) return {};
  recorder.take_step(t, &frame);
  TRY(recorder.count_memory(t));
  if (recorder.recording.steps.size() >= session.step_limit) TRY(call(t, *retain(session.on_limit)));
  return {};
}

Result<Ref<>> hear(Thread& t, FrameObject& frame, Str& event, Object& argument) {
  Session& session = t.state<Session>();
  if (!session.recorder || frame.frame == nullptr || frame.frame != innermost_frame(t)) return t.none();
  return without_throwing(t, [&]() -> Result<Ref<>> {
    if (event.equals("call")) return t.or_none(TRY(follow(t, session, frame)) ? t.trace_function.get() : nullptr);
    if (event.equals("opcode")) {
      TRY(before_instruction(t, session, *frame.frame));
    } else if (event.equals("line")) {
      session.recorder->next.starts_line = true;
    } else if (auto* details = cast_if<Tuple>(argument); details != nullptr && event.equals("exception")) {
      if (auto* exception = details->size == 3 ? cast_if<Exception>((*details)[1]) : nullptr)
        session.recorder->next.raised = trace::describe_exception(t, *exception);
    }
    return t.none();
  });
}

void note_output(Thread& t, Str& text) {
  Session& session = t.state<Session>();
  if (!session.recorder || session.output_room < 0) return;
  session.recorder->next.output += trace::text_of(text, session.output_room);
  session.output_room -= text.size;
}

Result<Ref<Str>> export_text(Thread& t, const Text& text) {
  std::vector<uint32_t> characters(text.begin(), text.end());
  return Str::from_characters(t, characters.data(), std::ssize(characters));
}

template <class Items, class Convert>
Result<Ref<List>> export_each(Thread& t, const Items& items, Convert convert) {
  Ref<List> list = TRY(List::make(t, std::ssize(items)));
  for (const auto& item : items) list->append_reserved(TRY(convert(item)));
  return list;
}

Result<Ref<List>> export_numbers(Thread& t, const std::vector<int>& numbers) {
  return export_each(t, numbers, [&](int number) { return Int::make(t, number); });
}

Result<Ref<Tuple>> export_picture(Thread& t, const trace::Picture& picture) {
  static constexpr const char* kMarks[] = {"", "singleton", "cached", "interned", "constant", "garbage"};
  auto link = [&](const trace::Link& link) -> Result<Ref<Tuple>> {
    return tuple_of(t, TRY(export_text(t, link.name)), link.target);
  };
  return tuple_of(t, TRY(export_text(t, picture.type)), TRY(export_text(t, picture.text)),
                  TRY(export_each(t, picture.links, link)), picture.omitted, kMarks[static_cast<int>(picture.mark)]);
}

Result<Ref<Tuple>> export_step(Thread& t, const trace::Step& step) {
  auto appearance = [&](const trace::Appearance& one) { return tuple_of(t, one.serial, one.picture, one.refcount); };
  return tuple_of(t, step.code, step.offset, step.starts_line, step.depth, TRY(export_numbers(t, step.frames)),
                  TRY(export_numbers(t, step.stack)), TRY(export_each(t, step.changed, appearance)),
                  TRY(export_numbers(t, step.hidden)), TRY(export_numbers(t, step.born)),
                  TRY(export_numbers(t, step.died)), TRY(export_text(t, step.output)),
                  TRY(export_text(t, step.raised)));
}

Result<Ref<Tuple>> stop(Thread& t, bool has_ended) {
  if (!t.state<Session>().recorder) return t.raise(exc::RuntimeError, "no trace is being recorded");
  return without_throwing(t, [&]() -> Result<Ref<Tuple>> {
    Session session = std::exchange(t.state<Session>(), {});
    bool was_watching = session.recorder->is_watching();
    if (was_watching && has_ended) session.recorder->take_step(t, nullptr);
    trace::Recording recording = std::move(session.recorder->recording);
    session.recorder = nullptr;

    std::vector<const trace::Picture*> pictures(recording.pictures.size());
    for (const auto& [picture, number] : recording.pictures) pictures[number] = &picture;
    return tuple_of(
        t, TRY(export_each(t, recording.codes, [&](std::string_view code) { return Bytes::make(t, code); })),
        TRY(export_each(t, pictures, [&](const auto* picture) { return export_picture(t, *picture); })),
        TRY(export_each(t, recording.steps, [&](const auto& step) { return export_step(t, step); })), was_watching);
  });
}

constexpr Method kTraceFunctions[] = {
    function<start>("start(filename, globals, step_limit, marshal, on_limit, /)"),
    function<hear>("hear(frame, event, argument, /)"),
    function<note_output>("note_output(text, /)"),
    function<stop>("stop(has_ended, /)"),
};

}  // namespace

extern constinit const ModuleSpec kTraceModule = {"_imugi_trace", kTraceFunctions};

}  // namespace imugi
