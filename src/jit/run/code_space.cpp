#include "jit/run/code_space.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace imugi::jit {

namespace {

constexpr size_t kSize = 32 << 20;
constexpr size_t kAlignment = 64;

uint8_t* page_start(uint8_t* address) { return address - reinterpret_cast<uintptr_t>(address) % getpagesize(); }

}  // namespace

CodeSpace::~CodeSpace() {
  if (start_ != nullptr) munmap(start_, kSize);
}

std::span<uint8_t> CodeSpace::allocate(size_t size) {
  if (start_ == nullptr) {
    void* mapping = mmap(nullptr, kSize, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) return {};
    start_ = static_cast<uint8_t*>(mapping);
    free_.emplace(start_, kSize);
  }
  size = (size + kAlignment - 1) / kAlignment * kAlignment;
  auto found = std::ranges::find_if(free_, [&](const auto& gap) { return gap.second >= size; });
  if (found == free_.end()) return {};
  auto gap = free_.extract(found);
  std::span<uint8_t> place(gap.key(), size);
  gap.key() += size;
  gap.mapped() -= size;
  if (gap.mapped() != 0) free_.insert(std::move(gap));
  return place;
}

bool CodeSpace::write(std::span<uint8_t> place, std::span<const uint8_t> bytes) {
  uint8_t* first = page_start(place.data());
  size_t length = place.data() + place.size() - first;
  if (mprotect(first, length, PROT_READ | PROT_WRITE) != 0) return false;
  std::memcpy(place.data(), bytes.data(), bytes.size());
  return mprotect(first, length, PROT_READ | PROT_EXEC) == 0;
}

void CodeSpace::free(std::span<uint8_t> place) {
  auto gap = free_.emplace(place.data(), place.size()).first;
  if (auto next = std::next(gap); next != free_.end() && next->first == gap->first + gap->second) {
    gap->second += next->second;
    free_.erase(next);
  }
  if (auto previous = gap != free_.begin() ? std::prev(gap) : gap; previous->first + previous->second == gap->first) {
    previous->second += gap->second;
    free_.erase(std::exchange(gap, previous));
  }
  // Gives back the pages that this has emptied.
  uint8_t* first = std::max(page_start(gap->first + getpagesize() - 1), page_start(place.data()));
  uint8_t* last = page_start(std::min(gap->first + gap->second, place.data() + place.size() + getpagesize() - 1));
  if (first < last) madvise(first, last - first, MADV_DONTNEED);
}

}  // namespace imugi::jit
