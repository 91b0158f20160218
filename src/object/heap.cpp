#include "object/heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "object/exception.h"
#include "object/interpreter.h"

namespace imugi {

namespace {

constexpr size_t kPagesPerChunk = 16;
constexpr size_t kCarvedAtOnce = 4096;
constexpr size_t kSpareBytesKept = 8 << 20;
constexpr size_t kLeastReserve = 128 << 10;
constexpr size_t kLeastWorthTrimming = 1 << 20;
// Huge pages spare a large heap most of its page faults and TLB misses. In a small one they would be mostly waste.
constexpr size_t kHugePageSize = 2 << 20;
constexpr size_t kLeastHeapForHugePages = 16 << 20;

uintptr_t round_down(const void* address, size_t unit) { return reinterpret_cast<uintptr_t>(address) & ~(unit - 1); }

// Only a hint, so a refusal does no harm. Advising part of one of malloc's mappings would stop it from being remapped.
void prefer_huge_pages(void* start, size_t size) {
  if (size < 2 * kHugePageSize) return;
  uintptr_t first = round_down(start, getpagesize());
  madvise(reinterpret_cast<void*>(first), reinterpret_cast<uintptr_t>(start) + size - first, MADV_HUGEPAGE);
}

template <class Node>
void push_node(Node*& head, Node* node) {
  node->previous = nullptr;
  node->next = head;
  if (head != nullptr) head->previous = node;
  head = node;
}

template <class Node>
void remove_node(Node*& head, Node* node) {
  (node->previous != nullptr ? node->previous->next : head) = node->next;
  if (node->next != nullptr) node->next->previous = node->previous;
}

}  // namespace

struct Heap::Chunk {
  Chunk* next;
  Chunk* previous;
  Heap* heap;
  void* mapping;
  size_t mapped_size;
  char* first_page;
  size_t page_count;
  size_t pages_touched;
  size_t pages_in_use;

  Page* page(size_t index) const { return reinterpret_cast<Page*>(first_page + index * kPageSize); }
};

struct Heap::LargeHeader {
  LargeHeader* next;
  LargeHeader* previous;
  Heap* heap;
  size_t size;
  uint64_t note;  // Also puts the block 8 bytes off malloc's alignment.

  static LargeHeader* of(void* block) { return static_cast<LargeHeader*>(block) - 1; }
};

Heap::Heap() {
  std::fill_n(current_, kLists, &exhausted_);
  std::fill_n(set_aside_, kLists, &exhausted_);
}

Heap::~Heap() {
  spend_reserve();
  while (large_ != nullptr) std::free(std::exchange(large_, large_->next));
  while (chunks_ != nullptr) {
    munmap(chunks_->mapping, chunks_->mapped_size);
    delete std::exchange(chunks_, chunks_->next);
  }
}

template <class Change>
void Heap::change_diversion(Change change) {
  bool was_diverted = is_diverted();
  change();
  if (is_diverted() != was_diverted) std::swap(current_, set_aside_);
}

void Heap::set_observer(Observer* observer) {
  change_diversion([&] { observer_ = observer; });
}

int64_t Heap::plan_refusals(int64_t successes, int64_t refusals) {
  successes_ = successes;
  change_diversion([&] { std::swap(refusals_, refusals); });
  return refusals;
}

void Heap::widen_reserve(size_t size) {
  if (void* wider = size > reserve_size_ ? std::malloc(size) : nullptr) {
    std::free(reserve_.exchange(wider));
    reserve_size_ = size;
  }
}

bool Heap::take_reserve() {
  // Memory that has been full is often left in pieces, and less of a reserve is better than a program that cannot go
  // on.
  for (size_t size = reserve_size_; !has_reserve() && size >= kLeastReserve; size /= 2) reserve_ = std::malloc(size);
  return has_reserve();
}

bool Heap::spend_reserve() {
  void* reserve = reserve_.exchange(nullptr);
  bool was_held = reserve != nullptr;
  std::free(reserve);
  return was_held;
}

// `attempt` gives null if the system refuses.
template <class Attempt>
void* Heap::ask_system(size_t size, Attempt attempt) {
  bool may_fail = unlimited_depth_ == 0;
  if (refusals_ > 0 && may_fail && successes_-- <= 0) [[unlikely]] {
    plan_refusals(0, refusals_ - 1);
    return nullptr;
  }
  for (bool is_last_try : {false, true}) {
    if (void* block = !may_fail || take_reserve() ? attempt() : nullptr) [[likely]]
      return block;
    if (!is_last_try) remove_empty_chunks(SIZE_MAX);
  }
  // A refusal of much more than the reserve does not show that memory is short.
  return size < 4 * reserve_size_ && spend_reserve() && !may_fail ? attempt() : nullptr;
}

void Heap::set_limit(size_t bytes, Thread* const* running) {
  limit_ = bytes;
  running_ = running;
  relieve();
}

// Halfway to the limit, so a program that really fills the heap pays for only a few collections.
void Heap::relieve() {
  size_t room = limit_ - std::min(limit_, bytes_in_use_);
  pressure_mark_ = is_limited() ? bytes_in_use_ + std::max(room / 2, limit_ / 16) : SIZE_MAX;
}

bool Heap::fits(size_t size) {
  if (is_pressed()) (*running_)->request_poll();
  if (size > limit_ || bytes_in_use_ > limit_ - size) return false;
  // malloc keeps what was freed resident, and cannot always use it again.
  if (freed_since_trim_ > std::max({limit_ - size - bytes_in_use_, limit_ / 32, kLeastWorthTrimming})) {
    malloc_trim(0);
    freed_since_trim_ = 0;
  }
  return true;
}

// Spare pages are resident too, and only small blocks can use them.
bool Heap::make_room(size_t size) {
  if (size > kMaxSize / 2 || !fits(size)) return refuse();
  remove_empty_chunks(size);
  return fits(size + spare_count_ * kPageSize) || refuse();
}

// Some callers go on after a refusal and report it only at their end, which might never come.
bool Heap::refuse() {
  (*running_)->interpreter.request_stop(Limit::Memory);
  return false;
}

bool Heap::Reservation::grow(Heap& heap, size_t size) {
  if (!heap.admits(size)) return false;
  heap_ = &heap;
  heap.bytes_in_use_ += size;
  size_ += size;
  return true;
}

void* Heap::allocate_slowly(size_t size, Use use) {
  if (size > kLargestSmall || !kPagesInUse || is_diverted()) return allocate_large(size);
  size_t list = list_index(size, use);
  Page* page = current_[list];
  if (page == &exhausted_ || !carve(page)) {
    if (page != &exhausted_) {
      // It comes back once an eighth of it is free, so that one block going and coming costs nothing.
      auto blocks = static_cast<int32_t>(page->countdown) + page->beyond;
      page->state = PageState::Full;
      page->countdown = blocks / 8;
      page->beyond = blocks - blocks / 8;
      current_[list] = &exhausted_;
    }
    page = take_page(list);
    // malloc may have room that it has not given back to the system.
    if (page == nullptr) return is_limited() ? nullptr : allocate_large(size);
    // One more than the blocks in use, so that freeing never needs to attend to a current page.
    page->state = PageState::Current;
    ++page->countdown;
    page->beyond = -1;
    current_[list] = page;
  }
  Block* block = page->free;
  page->free = block->next;
  ++page->countdown;
  return block;
}

bool Heap::carve(Page* page) {
  size_t count = std::min(kPageSize - page->carved, kCarvedAtOnce) / page->block_size;
  if (count == 0) return false;
  char* start = reinterpret_cast<char*>(page) + page->carved;
  Block* next = nullptr;
  for (size_t i = count; i-- > 0;) {
    auto* block = reinterpret_cast<Block*>(start + i * page->block_size);
    block->next = std::exchange(next, block);
  }
  page->free = next;
  page->carved += count * page->block_size;
  return true;
}

Heap::Page* Heap::take_page(size_t list) {
  if (Page* page = available_[list]) {
    remove_node(available_[list], page);
    return page;
  }
  if (is_limited() && !(fits(kPageSize) || refuse())) return nullptr;
  Page* page = spare_;
  if (page != nullptr) {
    remove_node(spare_, page);
    --spare_count_;
  } else {
    if ((chunks_ == nullptr || chunks_->pages_touched == chunks_->page_count) && !add_chunk()) return nullptr;
    page = chunks_->page(chunks_->pages_touched++);
    page->chunk = chunks_;
  }
  ++page->chunk->pages_in_use;
  bytes_in_use_ += kPageSize;
  page->countdown = 0;
  page->list = static_cast<uint8_t>(list);
  page->block_size = static_cast<uint16_t>(std::max<size_t>(list % kSizeClasses, 1) * 16);
  page->carved = sizeof(Page);
  carve(page);
  return page;
}

bool Heap::add_chunk() {
  // A huge page is resident as a whole, which a small limit would feel.
  bool is_huge = bytes_in_use_ >= kLeastHeapForHugePages && limit_ >= 4 * kLeastHeapForHugePages;
  size_t size = is_huge ? kHugePageSize : kPagesPerChunk * kPageSize, alignment = is_huge ? kHugePageSize : kPageSize;
  // A heap that has outgrown its first chunks will use this one too, and one call is cheaper than many faults.
  int populate = !is_huge && bytes_in_use_ > 3 * size ? MAP_POPULATE : 0;
  size_t mapped_size = size + alignment - 4096;
  void* mapping = ask_system(0, [&] {
    void* start = mmap(nullptr, mapped_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | populate, -1, 0);
    return start != MAP_FAILED ? start : nullptr;
  });
  if (mapping == nullptr) return false;
  auto* first_page = reinterpret_cast<char*>(round_down(static_cast<char*>(mapping) + alignment - 1, alignment));
  if (is_huge) madvise(mapping, mapped_size, MADV_HUGEPAGE);
  push_node(chunks_, new Chunk{nullptr, nullptr, this, mapping, mapped_size, first_page, size / kPageSize, 0, 0});
  return true;
}

void Heap::page_changed(Page* page) {
  Heap& heap = *page->chunk->heap;
  if (page->state == PageState::Full) {
    page->state = PageState::Available;
    page->countdown = std::exchange(page->beyond, 0);
    push_node(heap.available_[page->list], page);
  } else {
    remove_node(heap.available_[page->list], page);
    heap.give_back(page);
  }
}

void Heap::give_back(Page* page) {
  page->state = PageState::Spare;
  push_node(spare_, page);
  ++spare_count_;
  bytes_in_use_ -= kPageSize;
  Chunk* chunk = page->chunk;
  if (--chunk->pages_in_use == 0 && spare_count_ * kPageSize >= kSpareBytesKept + bytes_in_use_ / 4)
    remove_chunk(chunk);
}

void Heap::remove_chunk(Chunk* chunk) {
  for (size_t i = 0; i < chunk->pages_touched; ++i) remove_node(spare_, chunk->page(i));
  spare_count_ -= chunk->pages_touched;
  remove_node(chunks_, chunk);
  munmap(chunk->mapping, chunk->mapped_size);
  delete chunk;
}

// Stops once the limit allows so many more bytes, which it never does for SIZE_MAX.
void Heap::remove_empty_chunks(size_t until_fitting) {
  auto is_done = [&] { return until_fitting != SIZE_MAX && fits(until_fitting + spare_count_ * kPageSize); };
  for (Chunk* next = chunks_; next != nullptr && !is_done();) {
    Chunk* chunk = std::exchange(next, next->next);
    if (chunk->pages_in_use == 0) remove_chunk(chunk);
  }
}

void* Heap::allocate_large(size_t size) {
  if (size > kMaxSize / 2 || !admits(size)) return nullptr;
  auto* header = static_cast<LargeHeader*>(ask_system(size, [&] { return std::malloc(sizeof(LargeHeader) + size); }));
  if (header == nullptr) return nullptr;
  prefer_huge_pages(header, sizeof(LargeHeader) + size);
  header->heap = this;
  header->size = size;
  header->note = 0;
  push_node(large_, header);
  bytes_in_use_ += sizeof(LargeHeader) + size;
  if (observer_ != nullptr) observer_->allocated(header + 1, size);
  return header + 1;
}

void Heap::free_large(void* pointer) {
  LargeHeader* header = LargeHeader::of(pointer);
  if (Observer* observer = header->heap->observer_) observer->freed(pointer);
  remove_node(header->heap->large_, header);
  header->heap->bytes_in_use_ -= sizeof(LargeHeader) + header->size;
  header->heap->freed_since_trim_ += header->size;
  std::free(header);
}

void* Heap::reallocate_large(void* pointer, size_t size) {
  LargeHeader* header = LargeHeader::of(pointer);
  if (size > kMaxSize / 2 || (size > header->size && !admits(size - header->size))) return nullptr;
  if (observer_ != nullptr) observer_->freed(pointer);
  remove_node(large_, header);
  auto old_address = reinterpret_cast<uintptr_t>(header);
  auto* moved =
      static_cast<LargeHeader*>(ask_system(size, [&] { return std::realloc(header, sizeof(LargeHeader) + size); }));
  if (moved == nullptr) {
    push_node(large_, header);
    return nullptr;
  }
  prefer_huge_pages(moved, sizeof(LargeHeader) + size);
  freed_since_trim_ +=
      moved->size - (reinterpret_cast<uintptr_t>(moved) == old_address ? std::min(size, moved->size) : 0);
  bytes_in_use_ += size - moved->size;
  moved->size = size;
  push_node(large_, moved);
  if (observer_ != nullptr) observer_->allocated(moved + 1, size);
  return moved + 1;
}

void* Heap::reallocate(void* pointer, size_t size, Use use) {
  if (pointer == nullptr) return allocate(size, use);
  if (is_large(pointer) && (size > kLargestSmall || !kPagesInUse)) return reallocate_large(pointer, size);
  size_t old_size = usable_size(pointer);
  if (size <= old_size && size + 16 > old_size / 2) return pointer;
  void* moved = allocate(size, use);
  if (moved == nullptr) return size <= old_size ? pointer : nullptr;
  std::memcpy(moved, pointer, std::min(size, old_size));
  free(pointer);
  return moved;
}

size_t Heap::usable_size(void* pointer) {
  return is_large(pointer) ? LargeHeader::of(pointer)->size : page_of(pointer)->block_size;
}

size_t Heap::count_blocks() const {
  size_t count = 0;
  for (const LargeHeader* header = large_; header != nullptr; header = header->next) ++count;
  for (const Chunk* chunk = chunks_; chunk != nullptr; chunk = chunk->next) {
    for (size_t i = 0; i < chunk->pages_touched; ++i) {
      const Page* page = chunk->page(i);
      if (page->state != PageState::Spare) count += static_cast<int32_t>(page->countdown) + page->beyond;
    }
  }
  return count;
}

void* Heap::attach_note(void* block, uint64_t note) {
  if (!is_large(block)) {
    void* moved = allocate_large(usable_size(block));
    if (moved == nullptr) return nullptr;
    std::memcpy(moved, block, usable_size(block));
    free(std::exchange(block, moved));
  }
  LargeHeader::of(block)->note = note;
  return block;
}

uint64_t Heap::note_of(void* block) { return is_large(block) ? LargeHeader::of(block)->note : 0; }

}  // namespace imugi
