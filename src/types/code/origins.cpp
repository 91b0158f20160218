#include "types/code/origins.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include "object/bytes.h"
#include "object/characters.h"
#include "object/frame.h"
#include "object/interpreter.h"
#include "object/number.h"
#include "object/tuple.h"
#include "types/code/code.h"
#include "types/set/set.h"

namespace imugi {
namespace {

constexpr int kFingerprintBits = 28;
constexpr size_t kMostSourceBytes = 256 << 10;
constexpr size_t kLongestSource = kMostSourceBytes / 4;
constexpr size_t kMostFiles = 8192;
constexpr size_t kMostSurvivors = 1 << 18;
constexpr int kDeepestConstant = 200;

// A loaded constant that has outlived its code. It may have died since, so the address is only ever compared.
struct Survivor {
  const Object* address;
  uint64_t note;
};

// Files are listed apart, so that a program that calls eval() in a loop does not push its modules out.
struct CompilationLog {
  uint64_t last_number = 0;
  std::deque<CompilationRecord> sources;
  size_t source_bytes = 0;
  std::deque<CompilationRecord> files;
  std::unordered_map<std::string, uint64_t> loaded_files;
  const std::pair<const std::string, uint64_t>* latest_loaded = nullptr;
  std::deque<Survivor> survivors;

  const CompilationRecord* find_latest(auto matches) const {
    for (const auto* records : {&sources, &files}) {
      if (auto found = std::find_if(records->rbegin(), records->rend(), matches); found != records->rend())
        return &*found;
    }
    return nullptr;
  }
};

size_t weight_of(const CompilationRecord& record) {
  return sizeof(record) + record.filename.size() + record.source.size();
}

bool can_be_constant(Thread& t, Object& object) {
  Kind kind = object.type->exact_kind;
  return (kind >= Kind::Int && kind <= Kind::Tuple) || object.type == t.types.frozenset;
}

void* block_of(Object& object) { return reinterpret_cast<char*>(&object) - object.type->prefix_size; }

uint64_t mix(uint64_t first, uint64_t second) { return (std::rotl(first, 29) ^ second) * 0x9e3779b97f4a7c15; }

uint64_t sample_of(const uint8_t* data, size_t size) {
  constexpr size_t kEnd = 16;
  auto hash = [](const uint8_t* start, size_t count) {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(start), count});
  };
  return size <= 2 * kEnd ? hash(data, size) : mix(mix(size, hash(data, kEnd)), hash(data + size - kEnd, kEnd));
}

uint64_t fingerprint_of(Object& object, bool looks_inside = true) {
  switch (object.type->exact_kind) {
    case Kind::Int: return mix(object.as<Int>().size, object.as<Int>().low_bits());
    case Kind::Float: return std::bit_cast<uint64_t>(object.as<Float>().value);
    case Kind::Complex: return std::bit_cast<uint64_t>(object.as<Complex>().real + object.as<Complex>().imag);
    case Kind::Str: return sample_of(object.as<Str>().data(), object.as<Str>().size * object.as<Str>().width);
    case Kind::Bytes: return sample_of(object.as<Bytes>().data, object.as<Bytes>().size);
    case Kind::Tuple: {
      Tuple& items = object.as<Tuple>();
      if (!looks_inside || items.size == 0) return items.size;
      return mix(mix(items.size, fingerprint_of(items[0], false)), fingerprint_of(items[items.size - 1], false));
    }
    default: return 0;
  }
}

// A note stops matching when its block holds another value. Even a noted block can, since arithmetic and `+=` reuse
// that of a number or a string which nothing else holds.
uint64_t note_for(Object& object, uint64_t compilation) {
  uint64_t fingerprint = mix(fingerprint_of(object), static_cast<uint64_t>(object.type->exact_kind));
  return compilation << kFingerprintBits | fingerprint >> (64 - kFingerprintBits);
}

// Zero unless the note is this object's.
uint64_t compilation_in(uint64_t note, Object& object) {
  return note != 0 && note == note_for(object, note >> kFingerprintBits) ? note >> kFingerprintBits : 0;
}

void for_each_item(Object& constant, auto f) {
  if (is_exact<Tuple>(constant)) {
    for (Object* item : constant.as<Tuple>()) f(*item);
  } else if (is_exact<Set>(constant)) {
    for (size_t position = 0; SetEntry* entry = constant.as<Set>().next(position);) f(*entry->key);
  }
}

// Keeps a walk linear, however many paths lead to a constant.
class Visits {
 public:
  bool is_first(Object& holder) { return holder.refcount == 1 || shared_.insert(&holder).second; }
  bool should_enter(Object& item) { return (is_exact<Tuple>(item) || is_exact<Set>(item)) && is_first(item); }

 private:
  std::unordered_set<Object*> shared_;
};

std::string text_of(Str& filename) {
  return filename.is_ascii ? std::string(filename.ascii()) : lenient_utf8(filename);
}

uint64_t number_of_loaded(Thread& t, Code& code) {
  auto& log = t.state<CompilationLog>();
  // A module's class bodies die one after another.
  if (log.latest_loaded != nullptr && code.filename->equals(log.latest_loaded->first)) return log.latest_loaded->second;
  if (log.loaded_files.size() == kMostFiles) log.loaded_files.clear();
  auto [entry, is_new] = log.loaded_files.try_emplace(text_of(*code.filename));
  if (is_new) entry->second = log_compilation(t, *code.filename);
  log.latest_loaded = &*entry;
  return entry->second;
}

// Finds live code that has an object among its constants. Code is not tracked, but whatever holds it is, or is code.
class CodeSearch {
 public:
  CodeSearch(Thread& t, Object& wanted) : t_(t), wanted_(wanted) {}

  Code* run() {
    Visitor edges([](Object& edge, void* self) { static_cast<CodeSearch*>(self)->look_at(edge); }, this);
    for (Thread* thread = t_.interpreter.threads; thread != nullptr; thread = thread->next_thread) {
      for (Frame* frame = innermost_frame(*thread); frame != nullptr; frame = caller_of(*frame))
        traverse_frame(*frame, edges);
    }
    if (found_ != nullptr) return found_;
    Visitor holders([](Object& holder, void* visit) { traverse(holder, *static_cast<Visitor*>(visit)); }, &edges);
    t_.collector.visit_all(holders);
    return found_;
  }

 private:
  void look_at(Object& object, int depth = 0) {
    if (object.type != t_.types.code || found_ != nullptr) return;
    Code& code = object.as<Code>();
    if (code.constants && visits_.is_first(code)) search(code, *code.constants, depth);
  }

  void search(Code& code, Object& constants, int depth) {
    if (depth > kDeepestConstant) return;
    for_each_item(constants, [&](Object& item) {
      if (&item == &wanted_) found_ = &code;
      look_at(item, depth + 1);
      if (visits_.should_enter(item)) search(code, item, depth + 1);
    });
  }

  Thread& t_;
  Object& wanted_;
  Code* found_ = nullptr;
  Visits visits_;
};

uint64_t compilation_of(Thread& t, Object& object) {
  if (uint64_t noted = compilation_in(Heap::note_of(block_of(object)), object)) return noted;
  if (Code* code = object.refcount > 1 ? CodeSearch(t, object).run() : nullptr) return number_of_loaded(t, *code);
  const auto& survivors = t.state<CompilationLog>().survivors;
  auto latest = std::find_if(survivors.rbegin(), survivors.rend(), [&](Survivor s) { return s.address == &object; });
  return latest != survivors.rend() ? compilation_in(latest->note, object) : 0;
}

class SurvivorList {
 public:
  SurvivorList(Thread& t, Code& code) : t_(t), code_(code) {}

  void add_items(Object& container, bool survives, int depth) {
    if (depth > kDeepestConstant) return;
    for_each_item(container, [&](Object& item) {
      if (!can_be_constant(t_, item) || item.refcount > kLeastLastingRefcount) return;
      if ((is<Str>(item) && item.as<Str>().is_interned) || Heap::note_of(block_of(item)) != 0) return;
      bool item_survives = survives || item.refcount > 1;
      if (item_survives) add(item);
      if (visits_.should_enter(item)) add_items(item, item_survives, depth + 1);
    });
  }

 private:
  static constexpr Size kLeastLastingRefcount = 1 << 29;  // The cached ints, which have no blocks of their own.

  void add(Object& constant) {
    if (log_ == nullptr) {
      log_ = &t_.state<CompilationLog>();
      compilation_ = number_of_loaded(t_, code_);
    }
    if (log_->survivors.size() == kMostSurvivors) log_->survivors.pop_front();
    log_->survivors.push_back({&constant, note_for(constant, compilation_)});
  }

  Thread& t_;
  Code& code_;
  CompilationLog* log_ = nullptr;
  uint64_t compilation_ = 0;
  Visits visits_;
};

bool is_cached_int(Thread& t, Object& object) {
  auto* number = cast_if_exact<Int>(object);
  return number != nullptr && number->is_compact() && Int::is_cached(number->compact_value()) &&
         number == &Int::cached(t, number->compact_value());
}

bool is_singleton(Thread& t, Object& object) {
  const Singletons& one = t.singletons;
  if (auto* text = cast_if_exact<Str>(object)) {
    return text == one.empty_str || (text->size == 1 && text->width == 1 && text == one.latin1_characters[(*text)[0]]);
  }
  if (auto* bytes = cast_if_exact<Bytes>(object))
    return bytes == one.empty_bytes || (bytes->size == 1 && bytes == one.single_bytes[bytes->data[0]]);
  return object.type == t.types.boolean || &object == one.none || &object == one.not_implemented ||
         &object == one.ellipsis || &object == one.empty_tuple;
}

}  // namespace

Origin origin_of(Thread& t, Object& object) {
  if (is_cached_int(t, object)) return {Origin::Kind::SmallInt};
  if (is_singleton(t, object)) return {Origin::Kind::Singleton};
  if (!can_be_constant(t, object)) return {};
  bool is_interned = is_exact<Str>(object) && object.as<Str>().is_interned;
  // Every compilation shares a string that looks like a name.
  if (is_interned && object.as<Str>().is_ascii && looks_like_name(object.as<Str>().ascii()))
    return {Origin::Kind::Interned};
  uint64_t compilation = compilation_of(t, object);
  if (is_interned) return {Origin::Kind::Interned, compilation};
  return {compilation != 0 ? Origin::Kind::Constant : Origin::Kind::RunTime, compilation};
}

Result<Ref<>> as_constant(Thread& t, Ref<> value, uint64_t compilation) {
  if (value->refcount != 1 || !can_be_constant(t, *value) || (is<Str>(*value) && value->as<Str>().is_interned))
    return value;
  bool is_tracked = Collector::is_tracked(*value);
  bool points_into_itself = is<Set>(*value) && value->as<Set>().table == value->as<Set>().inline_table;
  size_t prefix = value->type->prefix_size;
  if (is_tracked) Collector::untrack(*value);
  auto* block = static_cast<char*>(t.heap.attach_note(block_of(*value), note_for(*value, compilation)));
  if (block != nullptr) {
    (void)value.release();
    value = adopt(reinterpret_cast<Object*>(block + prefix));
  }
  if (points_into_itself) value->as<Set>().table = value->as<Set>().inline_table;
  if (is_tracked) t.collector.track(*value);
  if (block == nullptr) return t.raise_no_memory();
  return value;
}

void remember_surviving_constants(Code& code) {
  Thread& t = running_thread(code);
  // Code that failed to load lacks some of its parts.
  if (t.interpreter.finalizing || !code.constants || !code.filename) return;
  SurvivorList(t, code).add_items(*code.constants, false, 0);
}

uint64_t log_compilation(Thread& t, Str& filename, std::string_view source, bool is_decoded) {
  auto& log = t.state<CompilationLog>();
  uint64_t number = ++log.last_number;
  std::string name = text_of(filename);
  if (!name.starts_with('<')) {
    if (log.files.size() == kMostFiles) log.files.pop_front();
    log.files.push_back({number, name, "", is_decoded});
  }
  if (source.empty() || source.size() > kLongestSource) return number;
  log.sources.push_back({number, std::move(name), std::string(source), is_decoded});
  log.source_bytes += weight_of(log.sources.back());
  for (; log.source_bytes > kMostSourceBytes; log.sources.pop_front())
    log.source_bytes -= weight_of(log.sources.front());
  return number;
}

const CompilationRecord* find_compilation(Thread& t, uint64_t number) {
  return t.state<CompilationLog>().find_latest([&](const auto& record) { return record.number == number; });
}

const CompilationRecord* compilation_before(Thread& t, uint64_t number, Str& filename) {
  std::string name = text_of(filename);
  return t.state<CompilationLog>().find_latest(
      [&](const auto& record) { return record.number < number && record.filename == name; });
}

}  // namespace imugi
