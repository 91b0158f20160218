// Counting the live objects and their bytes, by type.
#include <array>
#include <bit>
#include <unordered_map>

#include "modules/imugi/explain.h"
#include "modules/imugi/walk.h"
#include "object/convert.h"
#include "object/interpreter.h"
#include "object/jit.h"

namespace imugi {
namespace {

struct Tally {
  Type* type = nullptr;
  bool has_other_storage = false;
  Size count = 0;
  size_t bytes = 0;
};

struct HashedString {
  size_t hash;
  Str* text;
};

class Census {
 public:
  Census(Thread& t, Type& ignored, bool compares_strings)
      : t_(t), ignored_(ignored), compares_strings_(compares_strings), found_(t) {}

  Result<Ref<Tuple>> take() {
    walk();
    found_.unmark();
    TRY(found_.check());
    if (failed_) return Failure{};
    for (Object* object : with_other_storage_) tally_of(*object->type).bytes += TRY(other_storage_bytes(t_, *object));
    Ref<Tuple> duplicates = compares_strings_ ? TRY(count_duplicates()) : nullptr;
    Ref<List> rows = TRY(List::make(t_));
    for (const auto& [type, tally] : tallies_) TRY(rows->append(t_, TRY(tuple_of(t_, type, tally.count, tally.bytes))));
    return tuple_of(t_, rows, duplicates);
  }

 private:
  void walk() {
    auto reach = [this](Object& object) {
      // Most of a large heap is values that one reference leads to and that hold nothing. They need no mark.
      Kind kind = object.type->exact_kind;
      bool is_leaf = kind >= Kind::Int && kind <= Kind::Bytes && (kind != Kind::Str || !object.as<Str>().is_interned);
      if (is_leaf && object.refcount == 1) return count(object);
      found_.add(object);
    };
    Visitor references = visitor_for(reach);
    Size next = 0;
    auto start_from = [&](Object& root) {
      for (reach(root); next < found_.size(); ++next) {
        Object& object = found_[next];
        if (object.type == &ignored_) continue;
        count(object);
        visit_references(object, references);
      }
    };
    Visitor roots = visitor_for(start_from);
    t_.collector.visit_all(roots);
    visit_runtime_roots(t_, [&](Object& root, const char*) { start_from(root); });
    for (Thread* thread = t_.interpreter.threads; thread != nullptr; thread = thread->next_thread) {
      for (Frame* frame = innermost_frame(*thread); frame != nullptr; frame = caller_of(*frame))
        traverse_frame(*frame, roots);
    }
    // These are alive whether or not anything refers to them, and counting them keeps two snapshots comparable.
    for (int value = kSmallestCachedInt; value <= kLargestCachedInt; ++value) start_from(Int::cached(t_, value));
    const Interpreter::InternTable& interned = t_.interpreter.interned;
    for (size_t i = 0; i <= interned.mask; ++i) roots.one(interned.slots[i]);
  }

  Tally& tally_of(Type& type) {
    Tally*& recent = recent_[(reinterpret_cast<uintptr_t>(&type) * 0x9e3779b97f4a7c15 >> 56)];
    if (recent != nullptr && recent->type == &type) [[likely]]
      return *recent;
    recent = &tallies_[&type];
    if (recent->type == nullptr) *recent = {&type, has_other_storage(type)};
    return *recent;
  }

  void count(Object& object) {
    Tally& tally = tally_of(*object.type);
    ++tally.count;
    tally.bytes += allocated_bytes(t_, object);
    if (failed_) return;
    if (tally.has_other_storage) failed_ = with_other_storage_.push(t_, &object).failed();
    if (compares_strings_ && object.type == t_.types.str) {
      // Not the string's own hash, which would stay in it.
      Str& text = object.as<Str>();
      std::string_view bytes(text.data<char>(), text.size * text.width);
      failed_ = strings_.push(t_, {std::hash<std::string_view>()(bytes), &text}).failed();
    }
  }

  // The strings that equal an earlier one, and their bytes.
  Result<Ref<Tuple>> count_duplicates() {
    constexpr Size kLookAhead = 16;
    constexpr uint64_t kIndexMask = (uint64_t{1} << 40) - 1;
    Vector<uint64_t> table;  // The top of a hash, over one more than an index; zero where empty.
    TRY(table.resize(t_, static_cast<Size>(std::bit_ceil<size_t>(strings_.size() + strings_.size() / 2 + 1))));
    auto slot_at = [&](size_t position) -> uint64_t& {
      return table[static_cast<Size>(position & (table.size() - 1))];
    };
    Size count = 0;
    size_t bytes = 0;
    for (Size i = 0; i < strings_.size(); ++i) {
      if (i + kLookAhead < strings_.size()) __builtin_prefetch(&slot_at(strings_[i + kLookAhead].hash));
      const HashedString& string = strings_[i];
      auto matches = [&](uint64_t slot) {
        return (slot ^ string.hash) <= kIndexMask &&
               strings_[static_cast<Size>(slot & kIndexMask) - 1].text->equals(*string.text);
      };
      size_t position = string.hash;
      while (slot_at(position) != 0 && !matches(slot_at(position))) ++position;
      if (slot_at(position) == 0) {
        slot_at(position) = (string.hash & ~kIndexMask) | (i + 1);
      } else {
        ++count;
        bytes += allocated_bytes(t_, *string.text);
      }
    }
    return tuple_of(t_, count, bytes);
  }

  Thread& t_;
  Type& ignored_;
  bool compares_strings_;
  bool failed_ = false;
  FoundObjects found_;
  std::unordered_map<Type*, Tally> tallies_;
  std::array<Tally*, 256> recent_{};
  Vector<Object*> with_other_storage_;
  Vector<HashedString> strings_;
};

}  // namespace

Result<Ref<Tuple>> take_census(Thread& t, Type& ignored, bool compares_strings) {
  reveal_everything(t);
  return Census(t, ignored, compares_strings).take();
}

}  // namespace imugi
