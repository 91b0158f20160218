// One interpreter's memory: small blocks in pages of one size class, large blocks from malloc, all counted.
//
// Freeing needs only the pointer. A small block is 16-aligned and finds its page by masking; a large block sits
// 8 bytes off that alignment, behind a header. With IMUGI_VISIBLE_HEAP every block is large, so sanitizers see it.
#pragma once

#include <atomic>

#include "object/object.h"

namespace imugi {

class Heap {
 public:
  // Objects and raw buffers never share a page, so that live objects can be listed.
  enum class Use : uint8_t { Object, Buffer };

  Heap();
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  // Null when the system or the limit refuses. Blocks are 8-aligned and uninitialised.
  [[gnu::always_inline]] void* allocate(size_t size, Use use) {
    void* block = allocate_quickly(size, use);
    return block != nullptr ? block : allocate_slowly(size, use);
  }
  // Null unless a free block is at hand.
  [[gnu::always_inline]] void* allocate_quickly(size_t size, Use use) {
    if (size > kLargestSmall || !kPagesInUse) [[unlikely]]
      return nullptr;
    Page* page = current_[list_index(size, use)];
    Block* block = page->free;
    if (block == nullptr) [[unlikely]]
      return nullptr;
    page->free = block->next;
    ++page->countdown;
    return block;
  }

  [[gnu::always_inline]] static void free(void* pointer) {
    if (is_large(pointer)) [[unlikely]]
      return free_large(pointer);
    Page* page = page_of(pointer);
    auto* block = static_cast<Block*>(pointer);
    block->next = page->free;
    page->free = block;
    if (--page->countdown == 0) [[unlikely]]
      page_changed(page);
  }

  // Like realloc: `pointer` may be null, and stays valid on failure.
  void* reallocate(void* pointer, size_t size, Use use);
  static size_t usable_size(void* pointer);

  // Keeps a word beside a block until it is freed. Only a large block has room, so a small one moves. Gives its new
  // place; or null, with the block as it was, if memory is short.
  void* attach_note(void* block, uint64_t note);
  static uint64_t note_of(void* block);  // Zero if it has none.

  size_t bytes_in_use() const { return bytes_in_use_; }
  size_t count_blocks() const;
  // The thread that `*running` names is asked to poll whenever the heap becomes pressed.
  void set_limit(size_t bytes, Thread* const* running);
  size_t limit() const { return limit_; }
  bool is_limited() const { return limit_ != SIZE_MAX; }

  // Whether it has come so much nearer to the limit since relieve() that cycles should be collected.
  bool is_pressed() const { return bytes_in_use_ > pressure_mark_; }
  void relieve();

  // Counts memory that lies elsewhere, such as a library's, for as long as this lives. It needs the GIL.
  class Reservation {
   public:
    Reservation() = default;
    Reservation(const Reservation&) = delete;
    ~Reservation() {
      if (heap_ != nullptr) heap_->bytes_in_use_ -= size_;
    }
    bool grow(Heap& heap, size_t size);  // False if the limit refuses.
    size_t size() const { return size_; }

   private:
    Heap* heap_ = nullptr;
    size_t size_ = 0;
  };

  // Hears of every block from now on, and must not use this heap while it listens. Watched blocks are all large, so
  // the quick paths need no test for an observer.
  class Observer {
   public:
    virtual void allocated(void* block, size_t size) = 0;
    virtual void freed(void* block) = 0;

   protected:
    ~Observer() = default;
  };
  void set_observer(Observer* observer);  // Null for none.
  bool is_observed() const { return observer_ != nullptr; }

  // The reserve is address space for what must not fail: Unlimited work, and `new`. It is given up when the system
  // refuses memory, and nothing else gets any more from the system until it has been taken again.
  void widen_reserve(size_t size);
  bool take_reserve();   // False if the system refuses.
  bool spend_reserve();  // False if it was gone already. Safe from any thread.
  bool has_reserve() const { return reserve_.load(std::memory_order_relaxed) != nullptr; }

  // For tests: lets so many allocations through, then refuses some as the system might. Unlimited work is exempt.
  // Gives the refusals that were left of the plan before.
  int64_t plan_refusals(int64_t successes, int64_t refusals);

  // What machine code needs to repeat allocate_quickly() and free().
  struct QuickPaths;

  // Suspends the limit for what constant tables bound: built-in types, names, and the report of a failure.
  class Unlimited {
   public:
    explicit Unlimited(Heap& heap) : heap_(heap), limit_(std::exchange(heap.limit_, SIZE_MAX)) {
      ++heap.unlimited_depth_;
    }
    ~Unlimited() {
      heap_.limit_ = limit_;
      --heap_.unlimited_depth_;
    }

   private:
    Heap& heap_;
    size_t limit_;
  };

 private:
#ifdef IMUGI_VISIBLE_HEAP
  static constexpr bool kPagesInUse = false;
#else
  static constexpr bool kPagesInUse = true;
#endif
  static constexpr size_t kPageSize = 16 << 10;
  static constexpr size_t kLargestSmall = 512;
  static constexpr size_t kSizeClasses = kLargestSmall / 16 + 1;
  static constexpr size_t kLists = 2 * kSizeClasses;

  struct Block {
    Block* next;
  };
  struct Chunk;
  struct LargeHeader;
  enum class PageState : uint8_t { Spare, Current, Available, Full };
  struct alignas(16) Page {
    Block* free;
    uint32_t countdown;  // Frees until the page needs attention; the blocks in use are countdown + beyond.
    int32_t beyond;
    uint16_t block_size;
    uint16_t carved;  // Bytes of the page that have been cut into blocks.
    uint8_t list;
    PageState state;
    Page* next;
    Page* previous;
    Chunk* chunk;
  };

  static size_t list_index(size_t size, Use use) { return (size + 15) / 16 + (use == Use::Buffer ? kSizeClasses : 0); }
  static bool is_large(void* pointer) { return !kPagesInUse || (reinterpret_cast<uintptr_t>(pointer) & 8) != 0; }
  static Page* page_of(void* pointer) {
    return reinterpret_cast<Page*>(reinterpret_cast<uintptr_t>(pointer) & ~(kPageSize - 1));
  }

  // Whether the limit allows this many more bytes outside the pages.
  bool admits(size_t size) { return !is_limited() || make_room(size); }
  bool make_room(size_t size);
  bool fits(size_t size);
  bool refuse();
  bool is_diverted() const { return observer_ != nullptr || refusals_ > 0; }
  template <class Change>
  void change_diversion(Change change);
  template <class Attempt>
  void* ask_system(size_t size, Attempt attempt);
  void* allocate_slowly(size_t size, Use use);
  void* allocate_large(size_t size);
  void* reallocate_large(void* pointer, size_t size);
  static void free_large(void* pointer);
  static void page_changed(Page* page);
  static bool carve(Page* page);
  Page* take_page(size_t list);
  void give_back(Page* page);
  bool add_chunk();
  void remove_chunk(Chunk* chunk);
  void remove_empty_chunks(size_t until_fitting);

  Page* current_[kLists];
  Page* available_[kLists] = {};
  Page exhausted_{};  // Stands in for a size class that has no page yet.
  Page* spare_ = nullptr;
  size_t spare_count_ = 0;
  Chunk* chunks_ = nullptr;
  LargeHeader* large_ = nullptr;
  size_t bytes_in_use_ = 0;
  size_t limit_ = SIZE_MAX;
  size_t freed_since_trim_ = 0;
  size_t pressure_mark_ = SIZE_MAX;
  Thread* const* running_ = nullptr;
  Observer* observer_ = nullptr;
  std::atomic<void*> reserve_ = nullptr;
  size_t reserve_size_ = 512 << 10;
  int unlimited_depth_ = 0;
  int64_t successes_ = 0, refusals_ = 0;
  Page* set_aside_[kLists];  // Changes places with current_ while every allocation is diverted to malloc.
};

struct Heap::QuickPaths {
  static constexpr int kPageSize = Heap::kPageSize, kLargeBit = 8, kLargestSmall = Heap::kLargestSmall;
  static constexpr int kFreeOffset = offsetof(Page, free), kCountdownOffset = offsetof(Page, countdown);
  static const void* current_page(Heap& heap, size_t size) { return &heap.current_[list_index(size, Use::Object)]; }
};

}  // namespace imugi
