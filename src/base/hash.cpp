#include "base/hash.h"

#include <bit>
#include <cmath>
#include <cstring>

namespace imugi {
namespace {

static_assert(std::endian::native == std::endian::little, "SipHash reads its words as little-endian.");

struct SipState {
  uint64_t v0, v1, v2, v3;

  void round() {
    v0 += v1, v2 += v3;
    v1 = std::rotl(v1, 13) ^ v0, v3 = std::rotl(v3, 16) ^ v2;
    v0 = std::rotl(v0, 32);
    v2 += v1, v0 += v3;
    v1 = std::rotl(v1, 17) ^ v2, v3 = std::rotl(v3, 21) ^ v0;
    v2 = std::rotl(v2, 32);
  }

  void absorb(uint64_t word) {
    v3 ^= word;
    round();
    v0 ^= word;
  }
};

template <class Word>
uint64_t load_word(const uint8_t* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// Reads fewer than eight bytes with overlapping loads instead of a loop.
uint64_t load_tail(const uint8_t* bytes, size_t size) {
  if (size >= 4) return load_word<uint32_t>(bytes) | load_word<uint32_t>(bytes + size - 4) << 8 * (size - 4);
  if (size >= 2) return load_word<uint16_t>(bytes) | load_word<uint8_t>(bytes + size - 1) << 8 * (size - 1);
  return size == 1 ? bytes[0] : 0;
}

// Multiplying by a power of two modulo a Mersenne prime is a rotation.
uint64_t times_power_of_two(uint64_t value, int count) {
  return ((value << count) & kHashModulus) | value >> (kHashBits - count);
}

}  // namespace

uint64_t siphash13(uint64_t k0, uint64_t k1, const void* data, size_t size) {
  SipState state{k0 ^ 0x736f6d6570736575, k1 ^ 0x646f72616e646f6d, k0 ^ 0x6c7967656e657261, k1 ^ 0x7465646279746573};
  const auto* bytes = static_cast<const uint8_t*>(data);
  size_t left = size;
  for (; left >= 8; left -= 8, bytes += 8) state.absorb(load_word<uint64_t>(bytes));
  state.absorb(load_tail(bytes, left) | static_cast<uint64_t>(size) << 56);
  state.v2 ^= 0xFF;
  state.round();
  state.round();
  state.round();
  return state.v0 ^ state.v1 ^ state.v2 ^ state.v3;
}

int64_t hash_digits(digits::View magnitude, bool negative) {
  uint64_t hash = 0;
  for (size_t i = magnitude.size(); i-- > 0;) {
    hash = times_power_of_two(hash, digits::kBits) + magnitude[i];
    if (hash >= kHashModulus) hash -= kHashModulus;
  }
  return finish_hash(negative ? -hash : hash);
}

int64_t hash_double(double value, const void* owner) {
  if (std::isnan(value)) return hash_pointer(owner);
  if (std::isinf(value)) return value > 0 ? kHashInfinity : -kHashInfinity;
  int exponent = 0;
  auto mantissa = static_cast<uint64_t>(std::frexp(std::fabs(value), &exponent) * 0x1p53);
  uint64_t hash = times_power_of_two(mantissa, ((exponent - 53) % kHashBits + kHashBits) % kHashBits);
  return finish_hash(value < 0 ? -hash : hash);
}

int64_t hash_complex(double real, double imag, const void* owner) {
  return finish_hash(hash_double(real, owner) + kHashImaginary * static_cast<uint64_t>(hash_double(imag, owner)));
}

}  // namespace imugi
