#include "object/statics.h"

namespace imugi {

namespace {
constexpr size_t kInitialStatics = 1024;
}

Statics::Statics() : entries_(new Entry[kInitialStatics]()), mask_(kInitialStatics - 1) {}

Statics::~Statics() { delete[] entries_; }

void Statics::insert(const void* key, void* value) {
  auto place = [this](Entry entry) {
    size_t index = home_of(entry.key);
    while (entries_[index].key != nullptr && entries_[index].key != entry.key) index = (index + 1) & mask_;
    entries_[index] = entry;
  };
  // Kept a quarter full, so that nearly every search ends at its first probe.
  if (++count_ * 4 > mask_) {
    Entry* old = entries_;
    size_t old_size = mask_ + 1;
    entries_ = new Entry[old_size * 2]();
    mask_ = old_size * 2 - 1;
    for (size_t i = 0; i < old_size; ++i) {
      if (old[i].key != nullptr) place(old[i]);
    }
    delete[] old;
  }
  place({key, value});
}

}  // namespace imugi
