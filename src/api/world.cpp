#include "api/world.h"

#include <thread>
#include "object/exception.h"
#include "object/gil.h"
#include "types/exceptions/display.h"

namespace imugi::v1::detail {
namespace {

constexpr size_t kMostSpareHandles = 64;
// A script that filled its memory still holds it. Later calls get a little more, so that they can free it.
constexpr size_t kHeadroomPerCall = 128 << 10, kMostHeadroom = 512 << 10;

Budget budget_of(const Limits& limits) {
  Budget budget{.time = limits.time};
  if (limits.steps) budget.steps = static_cast<int64_t>(std::min<uint64_t>(*limits.steps, INT64_MAX));
  return budget;
}

// Unlike a pthread_t this is not soon reused, and unlike gettid() it needs no system call.
clockid_t identity_of_caller() {
  clockid_t clock = 0;
  pthread_getcpuclockid(pthread_self(), &clock);
  return clock;
}

bool dies_quietly(const Object& object) {
  Kind kind = object.type->exact_kind;
  return object.refcount > 1 || (kind >= Kind::Int && kind <= Kind::Bytes);
}

[[noreturn]] void throw_stop(const StopReport& report) {
  std::string message = report.limit == imugi::Limit::Interrupt
                            ? "the script was interrupted"
                            : std::string("the script reached its limit on ") + limit_name(report.limit);
  static_assert(static_cast<int>(imugi::Limit::Interrupt) == static_cast<int>(Limit::Interrupt) + 1);
  throw LimitError(static_cast<Limit>(static_cast<int>(report.limit) - 1), message, report.traceback);
}

}  // namespace

Visit::Visit(World& world, const Limits* limits) : world_(world) {
  if (!world.is_inside()) {
    std::shared_ptr<World> kept = world.shared_from_this();
    world.enter(limits);
    outermost_ = std::move(kept);
  } else if (limits != nullptr && (limits->steps || limits->time)) {
    throw UsageError("a call from within Python runs under the limits of the outer call, and can have none of its own");
  }
}

Visit::~Visit() {
  if (outermost_) world_.leave();
}

World::World(Config config, Options given)
    : options(std::move(given)),
      runtime_(std::make_unique<Runtime>(std::move(config))),
      interpreter_(&runtime_->thread().interpreter),
      stack_owner_(identity_of_caller()),
      latest_limits_(options.limits) {
  // Whichever host thread it runs on, threading must see the same main thread.
  runtime_->thread().id = reinterpret_cast<uintptr_t>(&runtime_->thread());
}

Thread& World::thread() const {
  if (is_closed()) throw UsageError("the interpreter has been destroyed");
  return *interpreter_->running;
}

void World::enter(const Limits* given) {
  turn_.lock();
  if (is_closed()) {
    turn_.unlock();
    throw UsageError("the interpreter has been destroyed");
  }
  Limits limits = options.limits;
  if (given != nullptr && given->steps) limits.steps = given->steps;
  if (given != nullptr && given->time) limits.time = given->time;
  if (limits.steps || limits.time) latest_limits_ = limits;
  begin_turn(limits);
}

void World::begin_turn(const Limits& limits) {
  Thread& t = thread();
  resume_host();
  if (clockid_t caller = identity_of_caller(); std::exchange(stack_owner_, caller) != caller) t.find_stack_limit();
  // An interrupt that just missed the call before is not for this one.
  if (interpreter_->is_stopped()) interpreter_->stop = imugi::Limit::None;
  is_busy_.store(true, std::memory_order_release);
  limits_ = limits;
  start_budget(t);
  if (std::exchange(is_parked_, false)) interpreter_->gil->set_parked(false);
  if (has_abandoned_.load(std::memory_order_relaxed)) drop_abandoned();
}

void World::start_budget(Thread& t) {
  copied_bytes_ = 0;
  set_budget(t, budget_of(limits_));
  if (!t.heap.is_limited()) return;
  size_t limit = interpreter_->config.memory_limit;
  t.heap.set_limit(std::clamp(t.heap.bytes_in_use() + kHeadroomPerCall, limit, limit + kMostHeadroom),
                   &interpreter_->running);
}

void World::leave() {
  Thread& t = thread();
  set_budget(t, {});
  if (interpreter_->is_stopped()) {
    recover(t);
    was_stopped_ = true;
  }
  if (is_closing_) {
    shut_down();
  } else if (interpreter_->has_other_threads()) {
    interpreter_->gil->set_parked(is_parked_ = true);
  }
  is_busy_.store(false, std::memory_order_release);
  inside_.store(0, std::memory_order_relaxed);
  turn_.unlock();
}

bool World::interrupt() {
  std::lock_guard lock(door_);
  if (is_closed() || !is_busy_.load()) return false;
  interpreter_->request_stop(imugi::Limit::Interrupt);
  return true;
}

void World::close() {
  if (is_inside()) {
    is_closing_ = true;
    return;
  }
  while (!turn_.try_lock()) {
    interrupt();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  begin_turn(latest_limits_);
  is_closing_ = true;
  leave();
}

void World::shut_down() {
  auto release_objects = [this] {
    while (live_ != nullptr) detach(*live_);
  };
  Budget budget = budget_of(latest_limits_);
  // A script that was stopped may have left a lock held, for which its atexit functions would wait.
  if (was_stopped_ && !budget.time) budget.time = std::chrono::seconds(1);
  runtime_->limit(budget);
  runtime_->finish();
  release_objects();
  runtime_->shut_down();
  release_objects();
  {
    std::lock_guard lock(door_);
    interpreter_ = nullptr;
  }
  runtime_.reset();
  drop_abandoned();
  for (Handle* handle : std::exchange(spare_, {})) delete handle;
  // A sink may hold Values, which hold this.
  options.output = options.error_output = nullptr;
}

void World::fail(Thread& t) {
  if (!interpreter_->is_stopped() && t.tripped == imugi::Limit::None) {
    Ref<Exception> error = t.take_error();
    if (!error) throw std::bad_alloc();
    std::string type = exception_class_name(t, *error->type), message = exception_message(t, *error);
    std::string traceback = format_exception(t, *error);
    resume_host();
    if (!interpreter_->is_stopped())
      throw PythonError(std::move(type), std::move(message), std::move(traceback), value_of(std::move(error)));
  }
  StopReport report{t.tripped != imugi::Limit::None ? t.tripped : interpreter_->stop.load()};
  if (t.is_main() && main_callbacks_ == 0) {
    report = recover(t);
    was_stopped_ = true;
    start_budget(t);
  } else {
    t.clear_error();  // The script below is stopped too, whatever the host does about this.
  }
  resume_host();
  throw_stop(report);
}

Result<void> World::count_copy(Thread& t, size_t bytes) {
  if ((copied_bytes_ += bytes) / 4 > t.heap.limit()) return t.raise_no_memory();
  return t.charge(static_cast<Size>(bytes / 64));
}

World::HostCode::HostCode(World& world, Thread& t) : world_(world), is_main_(t.is_main()) {
  world.resume_host();
  world.copied_bytes_ = 0;
  if (is_main_) ++world.main_callbacks_;
}

World::HostCode::~HostCode() {
  if (is_main_) {
    --world_.main_callbacks_;
  } else {
    world_.inside_.store(0, std::memory_order_relaxed);  // A later thread may get this one's identity.
  }
}

// --- Handles ---

Value World::value_of(Ref<> object) {
  Handle* handle = nullptr;
  if (spare_.empty()) {
    handle = new Handle{.world = shared_from_this()};
  } else {
    handle = spare_.back();
    spare_.pop_back();
    handle->copies.store(1, std::memory_order_relaxed);
  }
  handle->object = object.release();
  handle->previous = nullptr;
  handle->next = std::exchange(live_, handle);
  if (handle->next != nullptr) handle->next->previous = handle;
  Value value;
  value.handle_ = handle;
  return value;
}

World& World::of(const Value& value) {
  if (value.is_empty()) throw UsageError("the Value is empty");
  return *value.handle_->world;
}

bool World::holds(const Value& value) const {
  return !value.is_empty() && value.handle_->world.get() == this && value.handle_->object != nullptr;
}

Object& World::object_of(const Value& value) const {
  if (holds(value)) return *value.handle_->object;
  throw UsageError(&of(value) != this ? "the Value belongs to another interpreter"
                                      : "the interpreter has been destroyed");
}

Ref<> World::detach(Handle& handle) {
  if (handle.object == nullptr) return nullptr;
  (handle.previous != nullptr ? handle.previous->next : live_) = handle.next;
  if (handle.next != nullptr) handle.next->previous = handle.previous;
  return adopt(std::exchange(handle.object, nullptr));
}

void World::drop(Handle* handle) {
  Ref<> object = detach(*handle);
  if (is_closed() || spare_.size() == kMostSpareHandles) {
    delete handle;
  } else {
    spare_.push_back(handle);
  }
}

void World::drop_abandoned() {
  std::unique_lock lock(door_);
  std::vector<Handle*> handles = std::exchange(abandoned_, {});
  has_abandoned_ = false;
  lock.unlock();
  for (Handle* handle : handles) drop(handle);
  resume_host();
}

void World::release(Handle* handle) noexcept {
  World& world = *handle->world;
  if (world.is_inside()) {
    world.drop(handle);
    return world.resume_host();
  }
  std::shared_ptr<World> kept = handle->world;
  if (!world.turn_.try_lock()) {
    // Destroying a Value never waits for a script.
    std::lock_guard lock(world.door_);
    if (world.is_closed()) return delete handle;
    world.abandoned_.push_back(handle);
    world.has_abandoned_ = true;
  } else if (handle->object == nullptr || dies_quietly(*handle->object)) {
    world.drop(handle);
    world.turn_.unlock();
  } else {
    world.begin_turn(world.latest_limits_);
    world.drop(handle);
    world.leave();
  }
}

}  // namespace imugi::v1::detail
