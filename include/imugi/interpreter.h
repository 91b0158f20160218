// One Python world. Two share nothing, and run in parallel on two threads.
#pragma once

#include <imugi/module.h>

namespace IMUGI_NAMESPACE {

// Compiled code, for the interpreter that compiled it.
class Script {
 private:
  friend class Interpreter;
  explicit Script(Value code) : code_(std::move(code)) {}
  Value code_;
};

struct Usage {
  uint64_t steps;  // Since the interpreter was made.
  size_t memory;   // As the limit counts it.
};

// Any thread may use it; calls take turns. Python's own threads run only during a call.
class IMUGI_API Interpreter {
 public:
  explicit Interpreter(Options options = {}) : Interpreter(std::move(options), IMUGI_LIBRARY_FOLDER) {}
  Interpreter(Interpreter&& other) noexcept = default;
  Interpreter& operator=(Interpreter&& other) noexcept;
  // Waits for threads, and runs atexit functions and finalisers, under the latest limits that any call had.
  ~Interpreter();

  // Code runs in the module __main__.
  void run(std::string_view source, const Limits& limits = {});
  void run_file(const std::filesystem::path& path, const Limits& limits = {});
  Value eval(std::string_view expression, const Limits& limits = {});

  // With a name, tracebacks show the lines of the source.
  Script compile(std::string_view source, std::string_view name = "<string>", const Limits& limits = {});
  Script compile_expression(std::string_view source, std::string_view name = "<string>", const Limits& limits = {});
  // Gives the expression's value, or None.
  Value run(const Script& script, const Limits& limits = {});

  // Also finds built-in names.
  Value global(std::string_view name);
  template <class T>
  void set_global(std::string_view name, T&& value) {
    detail::Visit visit(world());
    store_global(name, Context(visit.world()).make(std::forward<T>(value)));
  }
  template <class T>
  Value make(T&& value) {
    detail::Visit visit(world());
    return Context(visit.world()).make(std::forward<T>(value));
  }

  Value import(std::string_view name, const Limits& limits = {});
  // The module of this name in sys.modules, which is made if there is none.
  Module module(std::string_view name);
  // Source for `import` to find before any file. A dotted name implies its packages.
  void add_module(std::string_view name, std::string_view source);

  // Stops the call that is in progress, if any, and tells whether there was one. It never waits for that call.
  bool interrupt();
  Usage usage();

 private:
  Interpreter(Options options, const char* built_with_library);
  detail::World& world() const;
  void store_global(std::string_view name, const Value& value);

  std::shared_ptr<detail::World> world_;
};

}  // namespace IMUGI_NAMESPACE
