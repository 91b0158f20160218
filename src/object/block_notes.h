// A word of notes beside a block of the heap, which goes when the block is freed.
//
// Only a large block has a header to keep it in, so noting a small one moves it. Other blocks pay nothing.
#pragma once

#include "object/heap.h"

namespace imugi {

// Gives the block's new place; or null, with the block as it was, if memory is short.
void* attach_note(Heap& heap, void* block, uint64_t note);
// Zero if it has none.
uint64_t note_of(void* block);

}  // namespace imugi
