// The Python objects of _sre: compiled patterns and their matches.
#pragma once

#include "bind/bind.h"
#include "modules/sre/matcher.h"

namespace imugi::sre {

struct Pattern : Object {
  static const TypeSpec spec;
  Field<> source;             // A str, something bytes-like, or None.
  Field<Dict> group_numbers;  // By name.
  Field<Tuple> group_names;   // By number.
  Field<Bytes> code;          // For comparing patterns.
  int flags = 0;
  Size group_count = 0;
  Program program;
  Heap::Reservation program_memory;
  WeakList weak_references;
  void edges(auto& visit) { visit(source, group_numbers, group_names, code); }
};

// The text being searched: a str, or a buffer on loan.
struct Subject {
  Ref<> object;
  Buffer buffer;
  const void* characters = nullptr;
  int width = 1;
  Size size = 0;

  static Result<Subject> of(Thread& t, Object& object);
  bool is_text() const { return !buffer.owner; }
  // As a str or bytes.
  Result<Ref<>> slice(Thread& t, Size start, Size end) const;
};

// One pattern at work on one subject, from `start` up to `end`.
class Search {
 public:
  static Result<Subject> subject_for(Thread& t, Pattern& pattern, Object& object);
  Search(Thread& t, Pattern& pattern, Subject subject, Size start = 0, Size end = kMaxSize);

  // Each call goes on from the end of the last match.
  Result<bool> next(Thread& t, Mode mode = Mode::Search);
  Matcher::Span span(Size group) const { return matcher_.group(group); }
  // A group that took no part is empty.
  Result<Ref<>> text_of(Thread& t, Size group) const;
  Result<Ref<>> make_match(Thread& t) const;

  Pattern& pattern;
  Subject subject;

 private:
  Thread* thread_;  // Whichever is running the matcher.
  Size start_, end_, position_;
  bool must_advance_ = false;
  Matcher matcher_;
};

struct Match : Object {
  static const TypeSpec spec;
  static constexpr uint32_t kItemSize = sizeof(Matcher::Span);
  Field<Pattern> pattern;
  Field<> string;
  Size start, end;  // Of the search.
  Size last_group;
  Matcher::Span spans[0];  // From group 0 on.
  void edges(auto& visit) { visit(pattern, string); }
};

// Pattern.sub() and subn(). Gives the new text, and adds to `count`.
Result<Ref<>> substitute(Thread& t, Pattern& pattern, Object& replacement, Object& string, Size limit, Size& count);

}  // namespace imugi::sre
