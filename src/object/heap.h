// One interpreter's memory: small blocks in pages of one size class, large blocks from malloc, all counted.
//
// Freeing needs only the pointer. A small block is 16-aligned and finds its page by masking; a large block sits
// 8 bytes off that alignment, behind a header. With IMUGI_VISIBLE_HEAP every block is large, so sanitizers see it.
#pragma once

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
  void set_limit(size_t bytes) { limit_ = bytes; }
  bool is_limited() const { return limit_ != SIZE_MAX; }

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

  // Suspends the limit for what constant tables bound: built-in types, names, and the report of a failure.
  class Unlimited {
   public:
    explicit Unlimited(Heap& heap) : heap_(heap), limit_(std::exchange(heap.limit_, SIZE_MAX)) {}
    ~Unlimited() { heap_.limit_ = limit_; }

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

  bool would_exceed_limit(size_t size) const {
    return is_limited() && (size > limit_ || bytes_in_use_ + size + kPageSize > limit_);
  }
  void* allocate_slowly(size_t size, Use use);
  void* allocate_large(size_t size);
  void* reallocate_large(void* pointer, size_t size);
  static void free_large(void* pointer);
  static void page_changed(Page* page);
  static bool carve(Page* page);
  Page* take_page(size_t list);
  void give_back(Page* page);
  bool add_chunk();

  Page* current_[kLists];
  Page* available_[kLists] = {};
  Page exhausted_{};  // Stands in for a size class that has no page yet.
  Page* spare_ = nullptr;
  size_t spare_count_ = 0;
  Chunk* chunks_ = nullptr;
  LargeHeader* large_ = nullptr;
  size_t bytes_in_use_ = 0;
  size_t limit_ = SIZE_MAX;
  Observer* observer_ = nullptr;
  Page* set_aside_[kLists];  // Changes places with current_ while there is an observer.
};

}  // namespace imugi
