// Runs a Program over text, by backtracking and without native recursion.
//
// One explicit stack holds the choices not yet tried and, between them, the old value of each register overwritten
// since. Failing pops back to the latest choice, restoring registers on the way.
#pragma once

#include <cstddef>
#include <cstdint>

#include "modules/sre/program.h"

namespace imugi::sre {

using Position = ptrdiff_t;  // An index into the text; -1 for none.

// What the matcher needs from its caller.
struct Host {
  void* context;
  void* (*allocate)(void* context, size_t bytes);  // Null on failure.
  void (*release)(void* context, void* memory, size_t bytes);
  bool (*may_continue)(void* context);  // Asked every Program::work_per_poll steps or so.
};

struct Text {
  const void* characters;
  int width;     // Bytes in a character: 1, 2 or 4.
  Position end;  // The matcher sees nothing from here on.
};

enum class Mode : uint8_t { Prefix, Whole, Search };
enum class Outcome : uint8_t { Found, NotFound, OutOfMemory, Interrupted };

class Matcher {
 public:
  Matcher(const Program& program, Text text, Host host) : program_(program), text_(text), host_(host) {}
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  // With `must_advance`, an empty match at `start` does not count. May be called again and again.
  Outcome run(Mode mode, Position start, bool must_advance = false);

  // After Found. Group 0 is the whole match; both ends of a group that took no part are -1.
  struct Span {
    Position start, end;
  };
  Span group(size_t index) const {
    if (index == 0) return match_;
    Span span{registers_[2 * index - 2], registers_[2 * index - 1]};
    return span.start < 0 || span.end < 0 ? Span{-1, -1} : span;
  }
  ptrdiff_t last_group() const { return registers_[program_.last_group_register()]; }

 private:
  enum class Kind : uint32_t {
    Restore,       // Register `index` held `first`.
    RestoreGroup,  // The same for a closing mark; the last closed group was `second`.
    Resume,        // Continue at instruction `index`, position `first`.
    Alternatives,  // The Branch at `index` has the alternatives `second` left at position `first`.
    Shorten,       // The GreedyRun at `index` ended at `first`, and may end as early as `second`.
    Lengthen,      // The LazyRun at `index` ended at `first`, and may end as late as `second`.
    Iterate,       // The LazyLoop at `index` may run its body at `first`.
  };
  struct Entry {
    Kind kind;
    uint32_t index;
    Position first, second;
  };
  static constexpr size_t kInlineEntries = 64;
  static constexpr size_t kInlineRegisters = 48;

  template <class Char>
  Outcome execute(Mode mode, Position start, bool must_advance);
  Entry* grow_stack();
  void release_stack();
  Entry* discard_choices(Entry* from, Entry* top);
  void restore(const Entry& entry);

  const Program& program_;
  Text text_;
  Host host_;
  Span match_ = {-1, -1};
  ptrdiff_t work_left_ = program_.work_per_poll;
  Position* registers_ = inline_registers_;
  Entry* stack_ = inline_stack_;
  Entry* stack_limit_ = inline_stack_ + kInlineEntries;
  Position inline_registers_[kInlineRegisters];
  Entry inline_stack_[kInlineEntries];
};

}  // namespace imugi::sre
