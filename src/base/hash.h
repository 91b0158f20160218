// Python's hash functions. Equal numbers hash alike whatever their type: each is reduced modulo a Mersenne prime.
#pragma once

#include <cstddef>
#include <cstdint>

#include "base/digits.h"

namespace imugi {

inline constexpr int kHashBits = 61;
inline constexpr uint64_t kHashModulus = (uint64_t{1} << kHashBits) - 1;
inline constexpr int64_t kHashInfinity = 314159;
inline constexpr int64_t kHashImaginary = 1000003;

uint64_t siphash13(uint64_t k0, uint64_t k1, const void* data, size_t size);

// No hash is -1, which CPython keeps for errors.
constexpr int64_t finish_hash(uint64_t bits) { return bits == ~uint64_t{0} ? -2 : static_cast<int64_t>(bits); }

// The hash of a str's or a bytes object's storage.
inline int64_t hash_bytes(uint64_t k0, uint64_t k1, const void* data, size_t size) {
  return size == 0 ? 0 : finish_hash(siphash13(k0, k1, data, size));
}

inline int64_t hash_pointer(const void* pointer) {
  auto address = reinterpret_cast<uintptr_t>(pointer);
  return finish_hash(address >> 4 | address << 60);
}

int64_t hash_digits(digits::View magnitude, bool negative);
// A NaN hashes by the identity of its `owner`.
int64_t hash_double(double value, const void* owner);
int64_t hash_complex(double real, double imag, const void* owner);

}  // namespace imugi
