// What compiled code calls without expecting any Python code to run, or anything but the operand to change.
//
// Where the answer would take more, these change nothing and give kUndecided. Operands and results are borrowed.
#pragma once

#include "object/instance.h"
#include "object/list.h"
#include "types/set/set.h"

namespace imugi::jit::quiet {

inline constexpr uintptr_t kUndecided = 1;

// Each lookup takes its key as an object, as an int, or as the items of a tuple. A bit of `ints` is set for each item
// that is an int and not an object. The result is where the value lies, or the set's element; zero if there is none.
uintptr_t dict_find(Dict& dict, Object& key);
uintptr_t dict_find_int(Dict& dict, int64_t key);
uintptr_t dict_find_tuple(Dict& dict, const uintptr_t* items, Size count, uint32_t ints);
uintptr_t set_find(Set& set, Object& key);
uintptr_t set_find_int(Set& set, int64_t key);
uintptr_t set_find_tuple(Set& set, const uintptr_t* items, Size count, uint32_t ints);
// These three give the owned element that they have removed, or zero.
uintptr_t set_take(Set& set, Object& key);
uintptr_t set_take_int(Set& set, int64_t key);
uintptr_t set_take_tuple(Set& set, const uintptr_t* items, Size count, uint32_t ints);
// Gives the owned value that it has replaced, or zero.
uintptr_t dict_store(Thread& t, Dict& dict, Object& key, Object& value);
uintptr_t dict_insert(Thread& t, Dict& dict, Object& key, Object& value);  // Of a key that is known to be absent.
uintptr_t set_add(Thread& t, Set& set, Object& key);
// Whether a short list or tuple, or a string, holds the item: kTrue or zero.
uintptr_t sequence_holds(Object& sequence, Object& item);
uintptr_t make_room(Thread& t, List& list);
// For a class or a flat tuple of them: kTrue or zero.
uintptr_t instance_of(Thread& t, Object& object, Object& classes);

// The instance's own value, wherever it keeps that, or zero. In a dict it is probably at position `hint`.
uintptr_t own_attribute(Object& owner, Str& name, int32_t inline_index, Size hint);
void note_attribute(Object& owner, size_t index);

double square(double base);

}  // namespace imugi::jit::quiet
