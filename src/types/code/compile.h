// Runs the compiler for Python code: its warnings and errors become Python's, and its plain result becomes objects.
#pragma once

#include <new>
#include <string_view>

#include "object/code.h"
#include "object/thread.h"
#include "syntax/compilation.h"

namespace imugi {

// One compilation on behalf of a thread.
class CompileSession : private CompileHost {
 public:
  // The limits in `options` are replaced by the thread's.
  CompileSession(Thread& t, Str& filename, const CompileOptions& options);

  // Gives the Result of `work(Compilation&)`, or raises what it throws.
  template <class Work>
  auto run(Work work) -> decltype(work(std::declval<Compilation&>())) {
    try {
      return work(compilation_);
    } catch (const CompileError& error) {
      return raise(error);
    } catch (const CompilationAbandoned&) {
      return Failure{};
    } catch (const std::bad_alloc&) {
      return thread_.raise_no_memory();
    }
  }

  // One constant always gives the same object, so what the compiler shared stays shared.
  Result<Ref<>> object_of(const Constant& constant);

  // The object of the whole compilation's code. Its constants remember where they came from (origins.h).
  Result<Ref<>> code_of(const Constant& code, std::string_view source);

  // Whether the last failure was only that the text at the prompt is unfinished. No exception is pending then.
  bool needs_more_input() const { return needs_more_input_; }

 private:
  std::string decode(std::string_view bytes, std::string_view encoding) override;
  bool warn(WarningCategory category, const std::string& message, int line) override;
  std::optional<std::string> file_line(int line) override;
  void account(size_t work, size_t bytes) override;

  Failure raise(const CompileError& error);
  Result<Ref<>> make_object(const Constant& constant);
  Result<Ref<>> make_code(const CodeUnit& unit);

  Thread& thread_;
  Str& filename_;
  Heap::Reservation memory_;
  Compilation compilation_;
  std::vector<Ref<>> objects_;  // By the constant's id.
  uint64_t number_ = 0;         // In the log of compilations.
  bool is_in_constants_ = false;
  bool needs_more_input_ = false;
};

Result<Ref<Code>> compile_code(Thread& t, std::string_view source, Str& filename, const CompileOptions& options);

// Makes `source` stand for the file of this name in tracebacks and syntax errors.
Result<void> remember_source(Thread& t, Str& filename, Bytes& source);
// A line of a source file, decoded and with its line ending. Nothing, and no exception, if it cannot be had.
std::optional<std::string> read_source_line(Thread& t, Str& filename, int line);

}  // namespace imugi
