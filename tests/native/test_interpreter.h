// A started interpreter for the native tests.
#pragma once

#include <filesystem>
#include <string>

#include "object/exception.h"
#include "object/module.h"
#include "object/protocols.h"
#include "runtime/runtime.h"

namespace imugi {

inline Config stoppable_if(bool is_wanted, Config config) {
  config.is_stoppable = config.is_stoppable || is_wanted;
  return config;
}

class TestInterpreter {
 public:
  explicit TestInterpreter(Config config = {}, const Budget& budget = {})
      : runtime_(with_library(stoppable_if(budget.steps.has_value(), std::move(config)))) {
    is_started_ = !runtime_.start().failed();
    runtime_.limit(budget);
  }

  Thread& thread() { return runtime_.thread(); }
  Limit tripped() { return thread().tripped; }

  // Runs statements in a fresh namespace. Gives str(result), or else the name of the exception.
  std::string run(std::string_view source) {
    Ref<Str> result = is_started_ ? evaluate(source).or_null() : nullptr;
    if (result) return std::string(result->ascii());
    std::string name(thread().has_error() ? thread().error()->type->name() : "no exception");
    thread().clear_error();
    return name;
  }

 private:
  static Config with_library(Config config) {
    std::filesystem::path build = std::filesystem::read_symlink("/proc/self/exe").parent_path();
    config.prefix = build;
    config.library_directory = build / "lib/imugi3.11";
    config.import_site = false;
    return config;
  }

  Result<Ref<Str>> evaluate(std::string_view source) {
    Thread& t = thread();
    Ref<Dict> globals = TRY(Dict::make(t));
    TRY(call(t, *TRY(import_attribute(t, "builtins", "exec")), source, globals));
    return str(t, *TRY(get_item(t, *globals, t.name("result"))));
  }

  Runtime runtime_;
  bool is_started_ = false;
};

}  // namespace imugi
