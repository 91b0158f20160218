// What a C program would keep in static variables, kept per interpreter instead: a map from the address of some
// constant (a literal, a TypeSpec, a Method) to whatever the interpreter made of it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace imugi {

class Statics {
 public:
  Statics();
  Statics(const Statics&) = delete;
  Statics& operator=(const Statics&) = delete;
  ~Statics();

  void* find(const void* key) const {
    for (size_t index = home_of(key);; index = (index + 1) & mask_) {
      const Entry& entry = entries_[index];
      if (entry.key == key || entry.key == nullptr) return entry.value;
    }
  }
  void insert(const void* key, void* value);
  void forget(const void* key) { insert(key, nullptr); }

 private:
  struct Entry {
    const void* key;
    void* value;
  };

  size_t home_of(const void* key) const {
    return (reinterpret_cast<uintptr_t>(key) * 0x9e3779b97f4a7c15 >> 40) & mask_;
  }

  Entry* entries_;
  size_t mask_;
  size_t count_ = 0;
};

}  // namespace imugi
