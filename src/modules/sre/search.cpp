// Running the matcher on Python objects.
#include <algorithm>

#include "modules/sre/objects.h"

namespace imugi::sre {
namespace {

// The context is the address of a pointer to the running thread.
Host host_for(Thread** thread) {
  return {
      .context = thread,
      .allocate = [](void* context,
                     size_t bytes) { return (*static_cast<Thread**>(context))->allocate_buffer(bytes).take(); },
      .release = [](void*, void* memory, size_t) { free_buffer(memory); },
      .may_continue =
          [](void* context) { return !(*static_cast<Thread**>(context))->charge(kWorkPerPoll / 16).failed(); },
  };
}

}  // namespace

Result<Subject> Subject::of(Thread& t, Object& object) {
  if (Str* text = cast_if<Str>(object)) {
    return Subject{.object = retain(object), .characters = text->storage, .width = text->width, .size = text->size};
  }
  if (!has_buffer(object))
    return t.raise(exc::TypeError, "expected string or bytes-like object, got '{}'", *object.type);
  Subject subject{.object = retain(object), .buffer = TRY(get_buffer(t, object))};
  subject.characters = subject.buffer.data;
  subject.size = subject.buffer.size;
  return subject;
}

Result<Ref<>> Subject::slice(Thread& t, Size start, Size end) const {
  end = std::min(end, size);
  start = std::min(start, end);
  if (is_text()) return Str::substring(t, object->as<Str>(), start, end);
  if (end - start == size && is_exact<Bytes>(*object)) return retain(object);
  return Bytes::make(t, buffer.view().substr(start, end - start));
}

Result<Subject> Search::subject_for(Thread& t, Pattern& pattern, Object& object) {
  if (!t.is_none(*pattern.source) && is<Str>(*pattern.source) != is<Str>(object) &&
      (is<Str>(object) || has_buffer(object))) {
    return t.raise(exc::TypeError, is<Str>(object) ? "cannot use a bytes pattern on a string-like object"
                                                   : "cannot use a string pattern on a bytes-like object");
  }
  return Subject::of(t, object);
}

Search::Search(Thread& t, Pattern& compiled, Subject text, Size start, Size end)
    : pattern(compiled),
      subject(std::move(text)),
      thread_(&t),
      start_(std::clamp<Size>(start, 0, subject.size)),
      end_(std::clamp<Size>(end, 0, subject.size)),
      position_(start_),
      matcher_(pattern.program, {subject.characters, subject.width, end_}, host_for(&thread_)) {}

Result<bool> Search::next(Thread& t, Mode mode) {
  thread_ = &t;
  TRY(t.charge());
  Outcome outcome = matcher_.run(mode, position_, must_advance_);
  if (outcome == Outcome::NotFound) return false;
  if (outcome != Outcome::Found) return Failure{};  // The host has raised.
  position_ = span(0).end;
  must_advance_ = span(0).start == position_;
  return true;
}

Result<Ref<>> Search::text_of(Thread& t, Size group) const {
  Matcher::Span found = span(group);
  return found.start < 0 ? subject.slice(t, 0, 0) : subject.slice(t, found.start, found.end);
}

Result<Ref<>> Search::make_match(Thread& t) const {
  Size count = pattern.group_count + 1;
  auto match = TRY(allocate_tracked<Match>(t, t.type(Match::spec), sizeof(Match) + count * Match::kItemSize));
  new (&match->pattern) Field<Pattern>(), new (&match->string) Field<>();
  match->pattern = retain(pattern);
  match->string = retain(subject.object);
  match->start = start_;
  match->end = end_;
  match->last_group = matcher_.last_group();
  for (Size group = 0; group < count; ++group) match->spans[group] = span(group);
  return match;
}

}  // namespace imugi::sre
