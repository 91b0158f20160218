// What the stages of one compilation share: options, the arena, the constants, and the way out for errors.
//
// Failure is rare here and ends the whole compilation, so every stage throws a CompileError and the caller catches it
// once. Everything that a stage returns lives in the arena, as long as the Compilation.
#pragma once

#include <algorithm>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "syntax/constant.h"
#include "syntax/position.h"

namespace imugi {

enum class SourceMode : uint8_t { Exec, Eval, Single, FunctionType };

struct CompileError {
  enum class Kind : uint8_t {
    Syntax,
    Indentation,
    Tab,
    Value,
    Type,
    System,
    Recursion,
    Memory,
    NeedsMoreInput,  // Only at the prompt: the statement goes on.
    RaisedByHost,    // The host has kept its own error.
  };

  static constexpr int kNoOffset = INT32_MIN + 1;

  Kind kind = Kind::Syntax;
  std::string message;
  // The attributes of a SyntaxError. Offsets count from 1. A line of -1 means that there is no location at all.
  int line = -1;
  int offset = 0;
  int end_line = 0;
  int end_offset = 0;
  std::optional<std::string> text;
  bool has_location_in_args = true;
};

// In a message, this stands for the name of the file, which only the host knows.
inline constexpr std::string_view kFilenamePlaceholder = "\x01file\x01";

enum class WarningCategory : uint8_t { Syntax, Deprecation };

// What a compilation needs from the world outside. The defaults serve a tool without a Python runtime.
class CompileHost {
 public:
  virtual ~CompileHost() = default;
  // Converts source in an encoding other than UTF-8 and Latin-1 to UTF-8, or throws.
  virtual std::string decode(std::string_view bytes, std::string_view encoding);
  // False turns the warning into a SyntaxError.
  virtual bool warn(WarningCategory category, const std::string& message, int line) { return true; }
  // A line of the file that the source is named after, for error messages.
  virtual std::optional<std::string> file_line(int line) { return std::nullopt; }
  // Hears now and then of the work done and the memory taken since it last heard. It may throw CompilationAbandoned.
  virtual void account(size_t work, size_t bytes) {}
};

// No stage catches this.
struct CompilationAbandoned {};

struct CompileOptions {
  SourceMode mode = SourceMode::Exec;
  int optimize = 0;
  uint32_t future_flags = 0;  // As in co_flags. Compiling adds the source's own __future__ imports.
  int feature_version = 11;
  bool is_decoded = false;     // The source is known to be UTF-8, so a coding line means nothing.
  bool is_whole_file = false;  // Decoding errors are worded as for a script.
  bool at_prompt = false;      // A blank line ends a block, and the end of the text does not.
  bool barry_as_bdfl = false;
  bool type_comments = false;
  bool dont_imply_dedent = false;
  bool allow_incomplete_input = false;
  bool allow_top_level_await = false;
  int max_int_digits = 4300;
  int max_depth = 3000;               // Of the tree.
  const void* stack_limit = nullptr;  // The native stack may grow down to here.
};

class Compilation {
 public:
  Compilation(const CompileOptions& options, CompileHost& host) : options(options), host(host) {}

  template <class T>
  T* make(const T& value) {
    return new (arena_.allocate(sizeof(T), alignof(T))) T(value);
  }
  template <class T>
  std::span<T> copy(const std::vector<T>& items) {
    if (items.empty()) return {};
    auto* first = static_cast<T*>(arena_.allocate(items.size() * sizeof(T), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }
  void* allocate(size_t size) { return arena_.allocate(size); }

  // For the stages after parsing, which no longer have the source text.
  [[noreturn]] void fail(const Position& position, std::string message);
  // For __future__ imports and scopes, whose errors have only the message in their `args`.
  [[noreturn]] void fail_analysis(const Position& position, std::string message);
  void warn(const Position& position, const std::string& message);

  // One token, node or instruction, which takes about this much memory outside the arena.
  void count_work(size_t bytes = 0) {
    unreported_bytes_ += bytes;
    if (++unreported_work_ == kWorkPerReport || unreported_bytes_ > kBytesPerReport) [[unlikely]]
      host.account(std::exchange(unreported_work_, 0), std::exchange(unreported_bytes_, 0));
  }

  bool stack_is_exhausted() const { return __builtin_frame_address(0) < options.stack_limit; }

  // Counts one level of a walk over the tree.
  class Descent {
   public:
    explicit Descent(Compilation& compilation) : depth_(compilation.depth_) {
      compilation.count_work();
      if (depth_ >= compilation.options.max_depth || compilation.stack_is_exhausted()) fail_too_deep();
      ++depth_;
    }
    Descent(const Descent&) = delete;
    ~Descent() { --depth_; }

   private:
    int& depth_;
  };
  [[noreturn]] static void fail_too_deep();

 private:
  static constexpr size_t kWorkPerReport = 1024, kBytesPerReport = 64 << 10;

  struct CountedMemory : std::pmr::memory_resource {
    explicit CountedMemory(Compilation& owner) : owner(owner) {}
    void* do_allocate(size_t size, size_t) override {
      owner.count_work(size);
      return operator new(size);
    }
    void do_deallocate(void* block, size_t, size_t) override { operator delete(block); }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
    Compilation& owner;
  };

  size_t unreported_work_ = 0;
  size_t unreported_bytes_ = 0;
  CountedMemory memory_{*this};
  std::pmr::monotonic_buffer_resource arena_{&memory_};
  int depth_ = 0;

 public:
  CompileOptions options;
  CompileHost& host;
  ConstantPool constants{arena_};
};

[[noreturn]] void fail_compilation(CompileError::Kind kind, std::string message);

}  // namespace imugi
