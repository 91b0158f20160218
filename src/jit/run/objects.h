// Making the objects that compiled code has put off, at moments when nothing may fail.
//
// Such an allocation goes past a limit on memory, which then trips at the next poll. If the system refuses it, a
// reserve is given up to make room, and the next poll raises MemoryError.
#pragma once

#include "jit/run/recipe.h"
#include "object/generator.h"
#include "object/list.h"

namespace imugi::jit {

inline constexpr int kMostFields = 24;

void* allocate_surely(Thread& t, size_t size, Heap::Use use);
// It takes over the references among the fields. Null for a number whose box says that the variable is unbound.
Object* make_real(Thread& t, Virtual shape, Type* type, const uintptr_t* fields, size_t count);

// For machine code.
Object* box_int(Thread& t, int64_t value);
Object* box_float(Thread& t, double value);
void* allocate_block(Thread& t, size_t size);
List* new_list(Thread& t, Size size);  // Its items are unset.
Dict* new_dict(Thread& t);
// Suspended at `start`, with null in its slots.
Generator* new_generator(Thread& t, Function& function, Instruction& start);

}  // namespace imugi::jit
