#include "runtime/runtime.h"

#include <tuple>

#include "interp/engine.h"
#include "modules/sandbox/sandbox.h"
#include "modules/signal.h"
#include "modules/warnings.h"
#include "object/jit.h"
#include "runtime/frozen.h"
#include "runtime/import.h"
#include "runtime/phases.h"
#include "types/exceptions/display.h"
#include "types/exceptions/exceptions.h"
#include "types/generic_alias.h"
#include "types/type/slot_dispatch.h"

namespace imugi {

namespace {

#define IMUGI_ADDRESS(member, spec) &spec,
constexpr const TypeSpec* kCoreSpecs[] = {IMUGI_CORE_TYPES(IMUGI_ADDRESS)};
#undef IMUGI_ADDRESS

Hooks make_hooks() {
  Hooks hooks{};
  hooks.core_specs = kCoreSpecs;
  hooks.exception_spec = exception_spec;
  hooks.add_slot_wrappers = add_slot_wrappers;
  hooks.make_generic_alias = make_generic_alias;
  hooks.import_with_level = run_import;
  hooks.warn = issue_warning;
  hooks.report_unraisable = report_unraisable;
  hooks.run_signal_handlers = run_signal_handlers;
  hooks.screen_function = screen_function;
  hooks.frozen_module = frozen_module;
  install_engine(hooks);
  return hooks;
}

}  // namespace

Runtime::Runtime(Config config) : interpreter_(std::make_unique<Interpreter>(std::move(config), make_hooks())) {
  interpreter_->heap.set_limit(interpreter_->config.memory_limit, &interpreter_->running);
  if (interpreter_->config.grants) interpreter_->sandbox = make_sandbox(interpreter_->config);
}

Runtime::~Runtime() {
  shut_down();
  // A daemon thread may be blocked in a call that uses this memory, and it will never run again to say otherwise.
  if (!is_abandoned_ && !interpreter_->has_other_threads()) return;
  set_budget(thread(), {});
  std::ignore = interpreter_.release();
}

Result<void> Runtime::start() { return start_up(thread()); }

Result<void> Runtime::start_bare() { return start_up_bare(thread()); }

void Runtime::limit(const Budget& budget) { set_budget(thread(), budget_ = budget); }

void Runtime::finish() {
  if (std::exchange(is_finished_, true)) return;
  Thread& t = thread();
  finish_program(t);
  if (interpreter_->is_stopped()) {
    stop_ = recover(t);
    allow_only_tidying(t);
  } else if (interpreter_->has_other_threads() && t.is_stoppable && !interpreter_->config.owns_process) {
    // The process goes on, so daemon threads must really end.
    interpreter_->request_stop(Limit::Interrupt);
    recover(t);
    limit(budget_);
  }
}

bool Runtime::shut_down([[maybe_unused]] Then then) {
  if (std::exchange(is_shut_down_, true)) return true;
  finish();
  if (interpreter_->jit) interpreter_->jit->shut_down();
  bool flushed = begin_finalizing(thread());
#ifndef IMUGI_VISIBLE_HEAP  // A sanitizer is to see every object die.
  is_abandoned_ = then == Then::Exit && flushed && !could_notice_finalizing(thread());
#endif
  flushed = is_abandoned_ || finalize_objects(thread(), !flushed);
  if (interpreter_->is_stopped() && !stop_) stop_ = {interpreter_->stop};
  return flushed;
}

}  // namespace imugi
