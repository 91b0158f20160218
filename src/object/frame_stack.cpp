// A thread's stack of frames, as a chain of chunks.
#include "object/frame.h"
#include "object/thread.h"

namespace imugi {

struct FrameChunk {
  FrameChunk* previous;
  FrameChunk* next;  // An empty one, kept so that calls across the boundary do not allocate each time.
  char* previous_top;
  char* limit;
};

constexpr size_t kFirstChunkSize = 16 << 10;
constexpr size_t kLaterChunkSize = 128 << 10;

Result<Frame*> push_frame_in_new_chunk(Thread& t, size_t size) {
  FrameChunk* current = t.frame_chunk;
  FrameChunk* chunk = current != nullptr ? current->next : nullptr;
  if (chunk == nullptr || reinterpret_cast<char*>(chunk + 1) + size > chunk->limit) {
    size_t bytes = sizeof(FrameChunk) + size + (current == nullptr ? kFirstChunkSize : kLaterChunkSize);
    auto* block = static_cast<char*>(TRY(t.allocate_buffer(bytes)));
    free_buffer(chunk);
    chunk = new (block) FrameChunk{current, nullptr, nullptr, block + bytes};
    if (current != nullptr) current->next = chunk;
  }
  chunk->previous_top = t.frame_top;
  t.frame_chunk = chunk;
  t.frame_base = reinterpret_cast<char*>(chunk + 1);
  t.frame_top = t.frame_base + size;
  t.frame_limit = chunk->limit;
  return reinterpret_cast<Frame*>(t.frame_base);
}

void pop_frame_chunk(Thread& t) {
  FrameChunk* chunk = t.frame_chunk;
  if (chunk->previous == nullptr) return;
  free_buffer(std::exchange(chunk->next, nullptr));
  t.frame_chunk = chunk->previous;
  t.frame_base = reinterpret_cast<char*>(t.frame_chunk + 1);
  t.frame_top = chunk->previous_top;
  t.frame_limit = t.frame_chunk->limit;
}

void free_frame_stack(Thread& t) {
  if (t.frame_chunk != nullptr) free_buffer(t.frame_chunk->next);
  while (t.frame_chunk != nullptr) free_buffer(std::exchange(t.frame_chunk, t.frame_chunk->previous));
}

}  // namespace imugi
