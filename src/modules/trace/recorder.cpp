#include "modules/trace/recorder.h"

#include <algorithm>
#include <bit>

#include "object/interpreter.h"
#include "object/jit.h"
#include "object/module.h"
#include "object/number.h"
#include "regcode/executable.h"

namespace imugi::trace {

namespace {

constexpr size_t kMostObjects = 120;
constexpr size_t kMostCalls = 8;
constexpr size_t kMostSuspects = 500;

void* block_of(Object& object) { return reinterpret_cast<char*>(&object) - object.type->prefix_size; }

// The interpreter writes a new number, or a longer string, over one that is dying. Python sees two objects there.
uint64_t fingerprint_of(Object& object) {
  if (auto* integer = cast_if_exact<Int>(object)) return integer->low_bits();
  if (auto* real = cast_if_exact<Float>(object)) return std::bit_cast<uint64_t>(real->value);
  return is_exact<Str>(object) ? object.as<Str>().size : 0;
}

// In the plain lowering, CPython's value stack is the frame's first temporaries.
std::span<Object*> value_stack(Frame& frame) {
  Executable& executable = executable_of(frame);
  return {frame.registers + frame.code->slot_count(), executable.stack_entries[executable.site(frame.ip).stack].depth};
}

template <class F>
void for_each_edge(Object& object, F visit) {
  Visitor visitor([](Object& target, void* context) { (*static_cast<F*>(context))(target); }, &visit);
  traverse(object, visitor);
}

size_t bytes_of(const auto& items) { return items.capacity() * sizeof(items[0]); }

size_t bytes_kept(const Picture& picture) {
  size_t bytes = sizeof picture + bytes_of(picture.type) + bytes_of(picture.text) + bytes_of(picture.links);
  for (const Link& link : picture.links) bytes += bytes_of(link.name);
  return bytes;
}

size_t bytes_kept(const Step& step) {
  return sizeof step + bytes_of(step.frames) + bytes_of(step.stack) + bytes_of(step.changed) + bytes_of(step.hidden) +
         bytes_of(step.born) + bytes_of(step.died) + bytes_of(step.output) + bytes_of(step.raised);
}

}  // namespace

Recorder::Recorder(Interpreter& interpreter, Dict& globals) : interpreter_(interpreter), globals_(retain(globals)) {
  if (interpreter.jit) interpreter.jit->discard_everything();
  interpreter.heap.set_observer(this);
}

Recorder::~Recorder() {
  if (is_watching()) interpreter_.heap.set_observer(nullptr);
}

bool Recorder::is_watching() {
  Heap::Unlimited unlimited(interpreter_.heap);
  has_heard_ = false;
  free_buffer(interpreter_.heap.allocate(1, Heap::Use::Buffer));
  return has_heard_;
}

void Recorder::allocated(void* address, size_t) {
  has_heard_ = true;
  try {
    blocks_[address] = {.born_at = static_cast<int>(recording.steps.size())};
  } catch (const std::bad_alloc&) {
    return;  // The block passes for an old one.
  }
}

void Recorder::freed(void* address) {
  auto found = blocks_.find(address);
  if (found == blocks_.end()) return;
  retire(found->second);
  blocks_.erase(found);
}

void Recorder::retire(Block& block) {
  if (block.serial == kNoObject) return;
  mortal_.erase(block.object);
  try {
    next.died.push_back(std::exchange(block.serial, kNoObject));
  } catch (const std::bad_alloc&) {
    return;  // The object just leaves the picture.
  }
}

const Recorder::Block* Recorder::find_block(Object& object) const {
  auto found = blocks_.find(block_of(object));
  return found != blocks_.end() ? &found->second : nullptr;
}

bool Recorder::knows(Code& code) const {
  const Block* block = find_block(code);
  return block != nullptr && block->code >= 0;
}

void Recorder::add_code(Code& code, std::string_view marshalled) {
  recorded_bytes_ += recording.codes.emplace_back(marshalled).size();
  blocks_[block_of(code)].code = static_cast<int>(recording.codes.size()) - 1;
  for (Object* constant : *code.constants) note_constants(*constant);
}

void Recorder::note_constants(Object& outermost) {
  for (std::vector<Object*> pending = {&outermost}; !pending.empty();) {
    Object& constant = *pending.back();
    pending.pop_back();
    if (!std::exchange(blocks_[block_of(constant)].is_constant, true) && is_exact<Tuple>(constant))
      pending.insert(pending.end(), constant.as<Tuple>().begin(), constant.as<Tuple>().end());
  }
}

Serial Recorder::admit(Object& object, bool is_root) {
  if (auto known = admitted_.find(&object); known != admitted_.end()) return known->second;
  if (!is_root && queue_.size() >= kMostObjects) return kNotDrawn;
  Block& block = blocks_[block_of(object)];
  uint64_t fingerprint = fingerprint_of(object);
  bool is_rewritten = block.serial != kNoObject && block.fingerprint != fingerprint;
  if (is_rewritten) retire(block);
  if (block.serial == kNoObject) {
    block.serial = ++last_serial_;
    block.fingerprint = fingerprint;
    block.object = &object;
    if (is_rewritten || block.born_at >= line_started_at_) next.born.push_back(block.serial);
  }
  queue_.push_back(&object);
  return admitted_[&object] = block.serial;
}

int Recorder::number_of(Picture picture) {
  auto [entry, is_new] = recording.pictures.try_emplace(std::move(picture), recording.pictures.size());
  if (is_new) recorded_bytes_ += bytes_kept(entry->first);
  return entry->second;
}

// A caller may be half way through releasing its stack, so only values known to be alive are taken from it.
void Recorder::link_waiting_values(Frame& frame, Picture& picture) {
  if (!frame.is_plain) return;
  for (Object* value : value_stack(frame)) {
    if (mortal_.contains(value) && value->refcount > 0) picture.links.push_back({U"", admit(*value, true)});
  }
}

void Recorder::draw_frames(Frame* innermost) {
  Admit admit_root = [this](Object& object) { return admit(object, true); };
  Picture globals = draw_globals(*globals_, admit_root);
  std::vector<Picture> calls;
  for (Frame* frame = innermost; frame != nullptr; frame = visible_caller(*frame)) {
    if (!knows(*frame->code)) continue;
    bool is_module = frame->locals == globals_.get();
    next.depth += is_module ? 0 : 1;
    if (!is_module && calls.size() == kMostCalls) continue;
    Picture& picture = is_module ? globals : calls.emplace_back(draw_frame(*frame, admit_root));
    if (frame != innermost) {
      link_waiting_values(*frame, picture);
      continue;
    }
    for (Object* value : value_stack(*frame)) {
      next.stack.push_back(value != nullptr ? admit(*value, true) : kNoObject);
      if (value != nullptr) picture.links.push_back({U"", next.stack.back()});
    }
  }
  next.frames.push_back(number_of(std::move(globals)));
  for (; !calls.empty(); calls.pop_back()) next.frames.push_back(number_of(std::move(calls.back())));
}

void Recorder::draw_admitted(Thread& t, const std::vector<Object*>& garbage) {
  Admit admit_inner = [this](Object& object) { return admit(object, false); };
  for (Object* object : garbage) admit_inner(*object);
  while (showing_.size() < queue_.size()) {
    Object& object = *queue_[showing_.size()];
    Picture picture = draw_object(t, object, admit_inner);
    if (picture.mark == Picture::Mark::None && find_block(object)->is_constant) picture.mark = Picture::Mark::Constant;
    if (std::find(garbage.begin(), garbage.end(), &object) != garbage.end()) picture.mark = Picture::Mark::Garbage;
    Serial serial = admitted_[&object];
    showing_[serial] = {serial, number_of(std::move(picture)), object.refcount};
  }
}

// Of the objects that no name leads to any more, those that only a cycle keeps alive. This is the collector's own
// reckoning on a small scale: a count that the suspects do not explain comes from outside.
std::vector<Object*> Recorder::find_garbage() {
  std::unordered_map<Object*, Size> unexplained;
  std::vector<Object*> suspects;
  auto suspect = [&](Object& object) {
    if (suspects.size() == kMostSuspects || object.refcount <= 0 || !Collector::is_tracked(object)) return;
    const Block* block = find_block(object);
    if (block == nullptr || block->born_at == kBeforeWatching || is<Module>(object) || admitted_.contains(&object))
      return;
    if (unexplained.try_emplace(&object, object.refcount).second) suspects.push_back(&object);
  };
  for (auto [object, serial] : mortal_) suspect(*object);
  std::vector<Object*> garbage = suspects;
  for (size_t i = 0; i < suspects.size(); ++i) {
    for_each_edge(*suspects[i], [&](Object& target) {
      suspect(target);
      if (auto found = unexplained.find(&target); found != unexplained.end()) --found->second;
    });
  }

  std::vector<Object*> reached;
  for (auto [object, count] : unexplained) {
    if (count > 0) reached.push_back(object);
  }
  for (Object* object : reached) unexplained.erase(object);
  for (size_t i = 0; i < reached.size(); ++i) {
    for_each_edge(*reached[i], [&](Object& target) {
      if (unexplained.erase(&target) != 0) reached.push_back(&target);
    });
  }
  std::erase_if(garbage, [&](Object* object) { return !unexplained.contains(object); });
  std::sort(garbage.begin(), garbage.end(), [&](Object* a, Object* b) { return mortal_[a] < mortal_[b]; });
  return garbage;
}

void Recorder::take_step(Thread& t, Frame* frame) {
  admitted_.clear();
  queue_.clear();
  showing_.clear();
  if (frame != nullptr) {
    next.code = find_block(*frame->code)->code;
    next.offset = frame->code_unit() * 2;
  }
  draw_frames(frame);
  draw_admitted(t, {});
  draw_admitted(t, find_garbage());

  for (const auto& [serial, appearance] : showing_) {
    auto before = shown_.find(serial);
    if (before == shown_.end() || before->second != appearance) next.changed.push_back(appearance);
  }
  for (const auto& [serial, appearance] : shown_) {
    if (!showing_.contains(serial)) next.hidden.push_back(serial);
  }
  std::swap(shown_, showing_);
  mortal_.clear();
  for (auto [object, serial] : admitted_) {
    if (find_block(*object)->born_at != kBeforeWatching) mortal_[object] = serial;
  }
  if (next.starts_line) line_started_at_ = static_cast<int>(recording.steps.size());
  recorded_bytes_ += bytes_kept(recording.steps.emplace_back(std::exchange(next, {})));
}

Result<void> Recorder::count_memory(Thread& t) {
  return t.heap.is_limited() ? t.reserve(memory_, recorded_bytes_ - memory_.size()) : Result<void>();
}

}  // namespace imugi::trace
