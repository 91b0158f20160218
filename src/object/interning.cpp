// The table of interned strings: linear probing, kept at most half full.
#include <algorithm>
#include "object/interpreter.h"
#include "object/str.h"

namespace imugi {

namespace {

using InternTable = Interpreter::InternTable;
constexpr size_t kFirstInternSlots = 2048;

// The slot that holds an equal string, or else the empty one where it would go.
Str*& intern_slot(InternTable& table, Str& text) {
  Hash hash = text.hash();
  for (size_t index = hash;; ++index) {
    Str*& slot = table.slots[index & table.mask];
    if (slot == nullptr || (slot->cached_hash == hash && slot->equals(text))) return slot;
  }
}

bool grow_intern_table(Heap& heap, InternTable& table) {
  size_t old_count = table.slots != nullptr ? table.mask + 1 : 0, count = std::max(2 * old_count, kFirstInternSlots);
  auto* slots = static_cast<Str**>(heap.allocate(count * sizeof(Str*), Heap::Use::Buffer));
  if (slots == nullptr) return false;
  std::fill_n(slots, count, nullptr);
  Str** old = std::exchange(table.slots, slots);
  table.mask = count - 1;
  for (size_t i = 0; i < old_count; ++i) {
    if (old[i] == nullptr) continue;
    size_t index = old[i]->cached_hash;
    while (slots[index & table.mask] != nullptr) ++index;
    slots[index & table.mask] = old[i];
  }
  free_buffer(old);
  return true;
}

}  // namespace

// Moves later entries back into the gap, so that the table needs no tombstones.
void Str::leave_intern_table() {
  InternTable& table = type->interpreter->interned;
  size_t gap = &intern_slot(table, *this) - table.slots;
  for (size_t index = (gap + 1) & table.mask; Str* entry = table.slots[index]; index = (index + 1) & table.mask) {
    if (((index - entry->cached_hash) & table.mask) < ((index - gap) & table.mask)) continue;
    table.slots[std::exchange(gap, index)] = entry;
  }
  table.slots[gap] = nullptr;
  if (--table.count == 0) free_buffer(std::exchange(table, {}).slots);
}

Ref<Str> Str::intern(Thread& t, Ref<Str> text) {
  if (text->is_interned || text->type != t.types.str) return text;
  InternTable& table = t.interpreter.interned;
  if (2 * table.count >= table.mask && !grow_intern_table(t.heap, table)) return text;
  Str*& slot = intern_slot(table, *text);
  if (slot != nullptr) return retain(*slot);
  slot = text.get();
  text->is_interned = true;
  ++table.count;
  return text;
}

Result<Ref<Str>> Str::make_interned(Thread& t, std::string_view text) { return intern(t, TRY(make(t, text))); }

}  // namespace imugi
