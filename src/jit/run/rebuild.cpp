// Following a recipe.
#include <algorithm>

#include "interp/frames.h"
#include "jit/run/objects.h"
#include "jit/run/rebuilt.h"
#include "object/exception.h"

namespace imugi::jit {

namespace {

Place read_place(const Unit& unit, const uint8_t*& cursor) {
  auto* code = reinterpret_cast<Code*>(unit.pool[read_number(cursor)]);
  return {code, code->executables[0]->entry() + read_number(cursor)};
}

class Rebuilder {
 public:
  Rebuilder(Thread& t, Activation& activation, const Unit& unit, const ExitPoint& exit)
      : t_(t),
        activation_(activation),
        unit_(unit),
        cursor_(unit.tables.data() + exit.recipe),
        locations_(unit.tables.data() + exit.locations),
        kind_(exit.kind) {}

  Rebuilt* run() {
    uint32_t level_count = next();
    const uint8_t* places = cursor_;
    size_t frame_bytes = 0;
    for (uint32_t i = 0; i < level_count; ++i)
      frame_bytes += read_place(unit_, cursor_).code->executables[0]->frame_size;
    uint32_t chore_count = next(), item_count = next();
    memory_ =
        static_cast<char*>(allocate_surely(t_,
                                           sizeof(Rebuilt) + level_count * sizeof(Rebuilt::Level) + frame_bytes +
                                               chore_count * sizeof(Rebuilt::Chore) + (item_count + 1) * sizeof(Item),
                                           Heap::Use::Buffer));
    auto* rebuilt = carve<Rebuilt>(1);
    items_ = carve<Item>(item_count + 1);
    items_[0] = {};
    for (uint32_t i = 1; i <= item_count; ++i) items_[i] = read_item();
    *rebuilt = {activation_.caller,
                {carve<Rebuilt::Level>(level_count), level_count},
                unit_.entrance,
                unit_.frame_size,
                kind_ == ExitPoint::Kind::Call || kind_ == ExitPoint::Kind::AfterCall,
                take()};
    for (Rebuilt::Level& level : rebuilt->levels) {
      bool is_resident = &level == rebuilt->levels.data() && unit_.entrance != Entrance::Call;
      read_level(level, read_place(unit_, places), is_resident, rebuilt->innermost);
    }
    return rebuilt;
  }

 private:
  struct Item {
    uintptr_t bits;
    bool is_object, is_owned;
  };

  uint32_t next() { return read_number(cursor_); }

  template <class T>
  T* carve(size_t count) {
    return reinterpret_cast<T*>(std::exchange(memory_, memory_ + count * sizeof(T)));
  }

  // The first holder of an object gets the reference that compiled code had, and the others get new ones.
  uintptr_t take() {
    Item& item = items_[next()];
    if (item.is_object && item.bits != 0 && !std::exchange(item.is_owned, false))
      incref(reinterpret_cast<Object*>(item.bits));
    return item.bits;
  }

  // A unit that runs on a frame names that first.
  Frame& resident() { return *reinterpret_cast<Frame*>(items_[1].bits); }

  Item read_item() {
    uint32_t head = next(), kind = head >> item::kKindShift;
    Item found{0, (head & item::kIsObject) != 0, (head & item::kIsOwned) != 0};
    if (kind == item::kComputed) {
      found.bits = activation_.at(static_cast<int>(read_number(locations_)));
    } else if (kind == item::kConstant) {
      found.bits = unit_.pool[next()];
    } else if (kind == item::kResident) {
      found.bits = reinterpret_cast<uintptr_t>(resident().registers[next()]);
    } else {
      auto* type = reinterpret_cast<Type*>(unit_.pool[next()]);
      uintptr_t fields[kMostFields];
      uint32_t count = next();
      for (uint32_t i = 0; i < count; ++i) fields[i] = take();
      auto shape = static_cast<Virtual>(kind - item::kFirstVirtual);
      found = {reinterpret_cast<uintptr_t>(make_real(t_, shape, type, fields, count)), true, true};
    }
    return found;
  }

  Frame* open(Place place, bool is_resident, FrameLink caller) {
    Executable& executable = *place.code->executables[0];
    Frame* frame = is_resident ? &resident() : reinterpret_cast<Frame*>(carve<char>(executable.frame_size));
    if (!is_resident) {
      frame->code = retain(place.code).release();
      frame->locals = nullptr;
      frame->object = nullptr;
      frame->owner = Frame::Owner::Thread;
      frame->is_plain = false;
      std::copy_n(executable.constants, executable.constant_count, frame->registers + executable.first_constant);
    }
    // A loop's frame was entered by the interpreter.
    if (!is_resident || unit_.entrance == Entrance::Resumption) {
      frame->caller = caller;
      frame->on_return = is_resident ? kLeaveLoop : kLeaveRebuilt;
      t_.recursion_remaining -= kind_ == ExitPoint::Kind::Call ? 0 : 1;
    }
    frame->ip = place.instruction;
    std::fill_n(frame->registers, executable.first_constant, nullptr);
    return frame;
  }

  void read_level(Rebuilt::Level& level, Place place, bool is_resident, FrameLink& innermost) {
    level = {nullptr, static_cast<Expect>(next()), static_cast<Then>(next()), {}};
    // The interpreter makes a comparison's call one level down.
    if (level.expect == Expect::Comparison && kind_ != ExitPoint::Kind::Call) --t_.recursion_remaining;
    if (level.then != Then::Return) {
      innermost = level.frame = open(place, is_resident, innermost);
      if (!is_resident) level.frame->function = reinterpret_cast<Function*>(take());
    }
    level.chores = {reinterpret_cast<Rebuilt::Chore*>(memory_), 0};
    for (uint32_t left = next(); left != 0; --left) {
      auto duty = static_cast<Duty>(next());
      auto target = static_cast<uint16_t>(next());
      if (duty == Duty::Register) {
        level.frame->registers[target] = reinterpret_cast<Object*>(take());
      } else {
        *carve<Rebuilt::Chore>(1) = {duty, target, duty <= Duty::Store ? take() : next()};
        level.chores = {level.chores.data(), level.chores.size() + 1};
      }
    }
  }

  Thread& t_;
  Activation& activation_;
  const Unit& unit_;
  const uint8_t* cursor_;
  const uint8_t* locations_;
  ExitPoint::Kind kind_;
  char* memory_ = nullptr;
  Item* items_ = nullptr;
};

}  // namespace

Rebuilt* rebuild(Thread& t, Activation& activation, const Unit& unit, const ExitPoint& exit) {
  Ref<Exception> pending = t.take_error();
  Rebuilt* rebuilt = Rebuilder(t, activation, unit, exit).run();
  if (pending) (void)t.restore_error(std::move(pending));
  return rebuilt;
}

std::optional<Place> place_at(const Unit& unit, const ExitPoint& exit, uint32_t depth) {
  const uint8_t* cursor = unit.tables.data() + exit.recipe;
  uint32_t count = read_number(cursor);
  if (depth >= count) return std::nullopt;
  for (; count > depth + 1; --count) read_place(unit, cursor);
  return read_place(unit, cursor);
}

}  // namespace imugi::jit
