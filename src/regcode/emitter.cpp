#include "regcode/emitter.h"

#include <algorithm>
#include <cstring>

#include "object/interpreter.h"
#include "object/number.h"

namespace imugi {

namespace {

// Every call copies the frame's constants, so only loops get many.
constexpr Size kMostConstants = 8;
constexpr Size kMostConstantsInLoops = 32;
constexpr Size kWidestInstruction = 255;

template <class T>
T* copy_table(char*& cursor, const Vector<T>& table) {
  T* start = reinterpret_cast<T*>(cursor);
  cursor = reinterpret_cast<char*>(std::copy(table.begin(), table.end(), start));
  return start;
}

template <class T>
size_t bytes_of(const Vector<T>& table) {
  return table.size() * sizeof(T);  // NOLINT(bugprone-sizeof-expression): one table holds pointers.
}

}  // namespace

Result<void> Emitter::start(Size instruction_count) {
  TRY(stack_.resize(t_, code_.stack_size + 1));
  TRY(labels_.resize(t_, instruction_count));
  TRY(units_.reserve(t_, instruction_count + kWidestInstruction));
  TRY(sites_.reserve(t_, instruction_count + kWidestInstruction));
  // Entry n is the stack of n settled values.
  TRY(entries_.resize(t_, code_.stack_size + 1));
  for (uint32_t n = 1; n < entries_.size(); ++n) entries_[n] = {n - 1, 0, static_cast<uint16_t>(n), Place::Temporary};
  return {};
}

void Emitter::bind_label(Size index, int depth) {
  labels_[index] = position();
  depth_ = recorded_ = 0;
  while (depth_ < depth) stack_[depth_++] = {Place::Temporary, 0, 0};
  producer_ = -1;
}

void Emitter::set(int position, Value value) {
  stack_[position] = value;
  recorded_ = std::min(recorded_, position);
  producer_ = -1;
}

void Emitter::push(Place place, uint32_t index) {
  set(depth_++, {place, index, 0});
  if (lowering_ == Lowering::Plain) settle(depth_ - 1);
}

void Emitter::drop(int count) {
  depth_ -= count;
  producer_ = -1;
}

std::optional<uint16_t> Emitter::constant_register(uint32_t index) {
  Object* constant = code_.constants->items[index];
  Size found = std::find(constants_.begin(), constants_.end(), constant) - constants_.begin();
  if (found == constants_.size()) {
    if (found >= (step_->is_in_loop ? kMostConstantsInLoops : kMostConstants)) return std::nullopt;
    note(constants_.push(t_, constant));
  }
  return temporary(code_.stack_size + static_cast<int>(found));
}

Emitter::Operand Emitter::operand(int position) {
  const Value& value = stack_[position];
  if (value.place == Place::Local) return {static_cast<uint16_t>(value.index), false};
  if (value.place == Place::Constant) {
    if (auto index = constant_register(value.index)) return {*index, false};
  }
  settle(position);
  return {temporary(position), true};
}

Emitter::Operand Emitter::pop() {
  Operand top = operand(depth_ - 1);
  drop(1);
  return top;
}

void Emitter::settle(int position) {
  Value value = stack_[position];
  if (value.place == Place::Temporary) return;
  // These cannot fail or run other code, so their sites need no stack.
  int depth = std::exchange(depth_, 0);
  Instruction& load = emit(value.place == Place::Local  ? Op::Move
                           : value.place == Place::Null ? Op::LoadNull
                                                        : Op::LoadConst);
  depth_ = depth;
  load.dst = temporary(position);
  if (value.place == Place::Local) load.a = static_cast<uint16_t>(value.index);
  if (value.place == Place::Constant) load.constant = code_.constants->items[value.index];
  set(position, {Place::Temporary, 0, 0});
}

void Emitter::settle_from(int position) {
  for (; position < depth_; ++position) settle(position);
}

void Emitter::settle_reads_of(uint32_t local, int below) {
  for (int position = 0; position < below; ++position) {
    if (stack_[position].place == Place::Local && stack_[position].index == local) settle(position);
  }
}

void Emitter::copy_to_top(int position) {
  if (stack_[position].place != Place::Temporary) return push(stack_[position].place, stack_[position].index);
  emit(Op::Move).a = temporary(position);
  push_result();
}

void Emitter::swap_with_top(int position) {
  int top = depth_ - 1;
  Value lower = stack_[position];
  Value upper = stack_[top];
  if (position == top) return;
  if (lower.place == Place::Temporary && upper.place == Place::Temporary) {
    Instruction& swap = emit(Op::Swap);
    swap.a = temporary(position);
    swap.b = temporary(top);
  } else if (upper.place == Place::Temporary && producer_ >= 0) {
    units_[producer_].dst = temporary(position);
  } else if (upper.place == Place::Temporary || lower.place == Place::Temporary) {
    Instruction& move = emit(Op::Move);
    move.flags = Instruction::kOwnsA;
    move.a = temporary(upper.place == Place::Temporary ? top : position);
    move.dst = temporary(upper.place == Place::Temporary ? position : top);
  }
  set(position, upper);
  set(top, lower);
}

uint32_t Emitter::record_stack() {
  for (; recorded_ < depth_; ++recorded_) {
    Value& value = stack_[recorded_];
    uint32_t below = recorded_ == 0 ? 0 : stack_[recorded_ - 1].entry;
    if (value.place == Place::Temporary && below == static_cast<uint32_t>(recorded_)) {
      value.entry = below + 1;
    } else {
      value.entry = static_cast<uint32_t>(entries_.size());
      note(entries_.push(t_, {below, value.index, static_cast<uint16_t>(recorded_ + 1), value.place}));
    }
  }
  return depth_ == 0 ? 0 : stack_[depth_ - 1].entry;
}

Instruction& Emitter::emit(Op op, int list_length) {
  int width = 1 + ((op_info(op).traits & OpInfo::kCached) != 0 ? 1 : (list_length + 7) / 8);
  Site site{step_->code_unit, record_stack()};
  Size size = units_.size() + width;
  if (failed_ || units_.reserve(t_, size).failed() || sites_.reserve(t_, size).failed()) [[unlikely]] {
    failed_ = true;
    units_.truncate(0);  // What is written from now on is thrown away.
    sites_.truncate(0);
  }
  last_ = position();
  producer_ = -1;
  for (int i = 0; i < width; ++i) {
    units_.push_reserved({});
    sites_.push_reserved(site);
  }
  Instruction& instruction = units_[last_];
  instruction.handler = static_cast<uint16_t>(static_cast<int>(op) * Instruction::kMostVariants);  // Until complete().
  instruction.width = static_cast<uint8_t>(std::min<Size>(width, kWidestInstruction));
  if (list_length != 0) instruction.b = static_cast<uint16_t>(list_length);
  return instruction;
}

void Emitter::push_result() {
  units_[last_].dst = temporary(depth_);
  push(Place::Temporary);
  if (!units_[last_].is(Op::ForIter) && lowering_ == Lowering::Fast) producer_ = last_;
}

void Emitter::jump_to(Instruction& jump, int32_t target_index) {
  note(jumps_.push(t_, {static_cast<uint32_t>(&jump - units_.data()), target_index}));
}

// Sets what depends on an instruction's operands and neighbours, and then its variant.
void Emitter::complete(Size index) {
  Instruction& instruction = units_[index];
  Op op = instruction.op();
  if (op == Op::Return || op == Op::ReturnConst) instruction.dst = static_cast<uint16_t>(code_.slot_count());
  if (op == Op::Yield && index + 3 < units_.size() && units_[index + 2].is(Op::Resume) &&
      units_[index + 3].is(Op::Release) && units_[index + 3].a == instruction.dst) {
    instruction.flags |= Instruction::kDiscards;
  }
  if (op == Op::Yield || op == Op::TracedYield || op == Op::MakeGenerator) {
    instruction.cache().countdown = t_.interpreter.warm_up - 1;
    instruction.cache().pointer = reinterpret_cast<const void*>(t_.interpreter.hooks.resume_interpreted);
  }
  if (op == Op::Loop || instruction.has(Instruction::kBackward)) instruction.dst = t_.interpreter.warm_up;
  if (Size constant = instruction.b - temporary(code_.stack_size);
      constant >= 0 && std::strchr(op_info(op).operands, 'b') != nullptr) {
    auto* integer = cast_if_exact<Int>(*constants_[constant]);
    if (integer != nullptr && (integer->size == 0 || integer->size == 1)) instruction.flags |= Instruction::kDigitB;
  }
  if (instruction.flags != 0) instruction.become(op);
}

Result<Executable*> Emitter::finish(Analysis& analysis) {
  if (failed_) return Failure{};
  Vector<LoopEdge> loop_edges;
  for (auto [instruction, target_index] : jumps_) {
    units_[instruction].imm = static_cast<int32_t>(labels_[target_index] - instruction);
    if (units_[instruction].has(Instruction::kBackward)) {
      TRY(loop_edges.push(t_, {instruction, analysis.instructions[target_index].code_unit}));
    }
  }
  for (Handler& handler : analysis.handlers) handler.target = labels_[handler.target];
  for (Size i = 0; i < units_.size(); i += units_[i].width) complete(i);
  while (constants_.empty() || constants_.size() % Executable::kConstantsCopiedAtOnce != 0)
    TRY(constants_.push(t_, nullptr));

  size_t size = sizeof(Executable) + bytes_of(units_) + bytes_of(constants_) + bytes_of(sites_) + bytes_of(entries_) +
                bytes_of(analysis.handlers) + bytes_of(loop_edges);
  auto* result = new (TRY(t_.allocate_buffer(size))) Executable();
  result->slot_count = static_cast<uint16_t>(code_.slot_count());
  result->first_constant = temporary(code_.stack_size);
  result->constant_count = static_cast<uint16_t>(constants_.size());
  result->frame_size = sizeof(Frame) + (result->first_constant + result->constant_count) * sizeof(void*);
  uint32_t kinds = code_.flags & (code_flag::kVarArgs | code_flag::kVarKeywords | code_flag::kOptimized);
  bool is_simple = code_.keyword_only_count == 0 && kinds == code_flag::kOptimized;
  result->simple_arity = is_simple ? code_.argument_count : -1;
  result->unit_count = position();
  result->countdown = t_.interpreter.warm_up - 1;
  char* cursor = reinterpret_cast<char*>(result->entry());
  copy_table(cursor, units_);
  result->constants = copy_table(cursor, constants_);
  result->sites = copy_table(cursor, sites_);
  result->stack_entries = copy_table(cursor, entries_);
  result->handlers = {copy_table(cursor, analysis.handlers), static_cast<size_t>(analysis.handlers.size())};
  result->loop_edges = {copy_table(cursor, loop_edges), static_cast<size_t>(loop_edges.size())};
  return result;
}

}  // namespace imugi
