// The Interpreter class: starting one, and running code in its __main__.
#include <fmt/core.h>

#include <fstream>

#include "api/modules.h"
#include "api/settings.h"
#include "api/streams.h"
#include "object/protocols.h"
#include "types/code/compile.h"
#include "types/codecs/codecs.h"

namespace imugi::v1 {
namespace {

using detail::host_text;

Result<Ref<Dict>> main_globals(Thread& t) {
  Ref<> module = TRY(find_or_make_module(t, t.name("__main__")));
  Dict* globals = is<imugi::Module>(*module) ? module->as<imugi::Module>().dict.get() : nullptr;
  if (globals == nullptr) return t.raise(exc::RuntimeError, "lost the __main__ module");
  return retain(globals);
}

Result<Ref<Code>> compile_source(Thread& t, std::string_view source, Str& name, SourceMode mode) {
  if (mode == SourceMode::Eval) source.remove_prefix(std::min(source.find_first_not_of(" \t"), source.size()));
  if (name.size > 0 && name[0] != '<') TRY(remember_source(t, name, *TRY(imugi::Bytes::make(t, source))));
  return compile_code(t, source, name, {.mode = mode});
}

Result<Ref<>> run_in_main(Thread& t, Code& code) {
  Ref<Dict> globals = TRY(main_globals(t));
  return run_code(t, code, *globals, *globals);
}

Result<Ref<>> run_source(Thread& t, std::string_view source, Str& name, SourceMode mode) {
  return run_in_main(t, *TRY(compile_source(t, source, name, mode)));
}

std::string read_file(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string contents;
  for (char block[1 << 14]; file.read(block, sizeof block), file.gcount() > 0;) contents.append(block, file.gcount());
  if (!file.eof())
    throw Error(fmt::format("cannot read '{}': {}", path.native(), std::generic_category().message(errno)));
  return contents;
}

}  // namespace

Interpreter::Interpreter(Options options, const char* built_with_library) {
  Config config = detail::make_config(options, built_with_library);
  world_ = std::make_shared<detail::World>(std::move(config), std::move(options));
  // The host's limits on steps and time are for its scripts.
  Limits given = std::exchange(world_->options.limits, {});
  try {
    world_->perform(nullptr, [&](Thread& t) -> Result<void> {
      TRY(world_->runtime().start_bare());
      return install_streams(*world_, t);
    });
  } catch (...) {
    world_->close();
    throw;
  }
  world_->options.limits = given;
}

Interpreter& Interpreter::operator=(Interpreter&& other) noexcept {
  Interpreter taken(std::move(other));
  std::swap(world_, taken.world_);
  return *this;
}

Interpreter::~Interpreter() {
  if (world_) world_->close();
}

detail::World& Interpreter::world() const {
  if (!world_) throw UsageError("the Interpreter has been moved from");
  return *world_;
}

void Interpreter::run(std::string_view source, const Limits& limits) {
  world().produce(&limits, [&](Thread& t) { return run_source(t, source, t.name("<string>"), SourceMode::Exec); });
}

void Interpreter::run_file(const std::filesystem::path& path, const Limits& limits) {
  std::string source = read_file(path);
  world().produce(&limits, [&](Thread& t) -> Result<Ref<>> {
    Ref<Str> name = TRY(decode_file_name(t, path.native()));
    TRY(TRY(main_globals(t))->set(t, "__file__", retain(name)));
    return run_source(t, source, *name, SourceMode::Exec);
  });
}

Value Interpreter::eval(std::string_view expression, const Limits& limits) {
  return world().produce(&limits,
                         [&](Thread& t) { return run_source(t, expression, t.name("<string>"), SourceMode::Eval); });
}

Script Interpreter::compile(std::string_view source, std::string_view name, const Limits& limits) {
  return Script(world().produce(&limits, [&](Thread& t) -> Result<Ref<>> {
    return compile_source(t, source, *TRY(host_text(t, name)), SourceMode::Exec);
  }));
}

Script Interpreter::compile_expression(std::string_view source, std::string_view name, const Limits& limits) {
  return Script(world().produce(&limits, [&](Thread& t) -> Result<Ref<>> {
    return compile_source(t, source, *TRY(host_text(t, name)), SourceMode::Eval);
  }));
}

Value Interpreter::run(const Script& script, const Limits& limits) {
  detail::World& own = world();
  return own.produce(&limits, [&](Thread& t) { return run_in_main(t, own.object_of(script.code_).as<Code>()); });
}

Value Interpreter::global(std::string_view name) {
  return world().produce(nullptr, [&](Thread& t) -> Result<Ref<>> {
    Ref<Str> key = TRY(host_text(t, name));
    Object* found = TRY(main_globals(t))->find(t, *key);
    if (found == nullptr) found = t.interpreter.builtins->find(t, *key);
    if (found == nullptr) return t.raise(exc::NameError, "name '{}' is not defined", *key);
    return retain(found);
  });
}

void Interpreter::store_global(std::string_view name, const Value& value) {
  detail::World& own = world();
  own.perform(nullptr, [&](Thread& t) -> Result<void> {
    Ref<Str> key = Str::intern(t, TRY(host_text(t, name)));
    return TRY(main_globals(t))->set(t, *key, retain(own.object_of(value)));
  });
}

Value Interpreter::import(std::string_view name, const Limits& limits) {
  return world().produce(&limits,
                         [&](Thread& t) -> Result<Ref<>> { return import_module(t, *TRY(host_text(t, name))); });
}

Module Interpreter::module(std::string_view name) {
  return Module(world().produce(
      nullptr, [&](Thread& t) -> Result<Ref<>> { return find_or_make_module(t, *TRY(host_text(t, name))); }));
}

void Interpreter::add_module(std::string_view name, std::string_view source) {
  world().perform(nullptr,
                  [&](Thread& t) -> Result<void> { return add_module_source(t, *TRY(host_text(t, name)), source); });
}

bool Interpreter::interrupt() { return world().interrupt(); }

Usage Interpreter::usage() {
  return world().perform(nullptr, [](Thread& t) -> Result<Usage> {
    return Usage{static_cast<uint64_t>(t.steps), t.heap.bytes_in_use()};
  });
}

}  // namespace imugi::v1
