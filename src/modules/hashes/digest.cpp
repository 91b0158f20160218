#include "modules/hashes/digest.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "modules/hashes/digest_constants.h"

namespace imugi {
namespace {

static_assert(std::endian::native == std::endian::little);

uint32_t swap_bytes(uint32_t word) { return __builtin_bswap32(word); }
uint64_t swap_bytes(uint64_t word) { return __builtin_bswap64(word); }

template <class Word, size_t kCount>
std::array<Word, kCount> load_words(const void* bytes) {
  std::array<Word, kCount> words;
  std::memcpy(words.data(), bytes, sizeof words);
  return words;
}

// The 32-bit algorithms use the upper halves of the 64-bit constants.
template <class Word>
constexpr Word leading_bits(uint64_t bits) {
  return bits >> (64 - 8 * sizeof(Word));
}

void compress_md5(uint32_t* state, const uint8_t* block) {
  constexpr int kRotations[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  constexpr int kFirstWord[4] = {0, 1, 5, 0}, kStride[4] = {1, 5, 3, 7};
  auto words = load_words<uint32_t, 16>(block);
  auto [a, b, c, d] = load_words<uint32_t, 4>(state);
#pragma GCC unroll 64
  for (int i = 0; i < 64; ++i) {
    int round = i / 16;
    uint32_t mix = round == 0   ? d ^ (b & (c ^ d))
                   : round == 1 ? c ^ (d & (b ^ c))
                   : round == 2 ? b ^ c ^ d
                                : c ^ (b | ~d);
    mix += a + kSineBits[i] + words[(kFirstWord[round] + kStride[round] * i) % 16];
    a = d, d = c, c = b, b += std::rotl(mix, kRotations[round][i % 4]);
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d;
}

void compress_sha1(uint32_t* state, const uint8_t* block) {
  constexpr uint32_t kRoundConstants[4] = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  auto words = load_words<uint32_t, 16>(block);
  auto [a, b, c, d, e] = load_words<uint32_t, 5>(state);
#pragma GCC unroll 80
  for (int i = 0; i < 80; ++i) {
    uint32_t& word = words[i % 16];
    word = i < 16 ? swap_bytes(word)
                  : std::rotl(word ^ words[(i + 2) % 16] ^ words[(i + 8) % 16] ^ words[(i + 13) % 16], 1);
    uint32_t mix = i < 20 ? d ^ (b & (c ^ d)) : i / 20 == 2 ? (b & c) | (d & (b | c)) : b ^ c ^ d;
    mix += std::rotl(a, 5) + e + kRoundConstants[i / 20] + word;
    e = d, d = c, c = std::rotl(b, 30), b = a, a = mix;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

// The standard's four sigma functions: two of the schedule, whose last term is a shift, then two of the state.
template <class Word, int kWhich>
Word sigma(Word x) {
  constexpr int kCounts[2][4][3] = {{{7, 18, 3}, {17, 19, 10}, {2, 13, 22}, {6, 11, 25}},
                                    {{1, 8, 7}, {19, 61, 6}, {28, 34, 39}, {14, 18, 41}}};
  const int* counts = kCounts[sizeof(Word) == 8][kWhich];
  return std::rotr(x, counts[0]) ^ std::rotr(x, counts[1]) ^ (kWhich < 2 ? x >> counts[2] : std::rotr(x, counts[2]));
}

template <class Word>
void compress_sha2(Word* state, const uint8_t* block) {
  constexpr int kRounds = sizeof(Word) == 8 ? 80 : 64;
  Word words[kRounds];
  std::memcpy(words, block, 16 * sizeof(Word));
  for (int i = 0; i < 16; ++i) words[i] = swap_bytes(words[i]);
  for (int i = 16; i < kRounds; ++i) {
    words[i] = words[i - 16] + sigma<Word, 0>(words[i - 15]) + words[i - 7] + sigma<Word, 1>(words[i - 2]);
  }
  auto [a, b, c, d, e, f, g, h] = load_words<Word, 8>(state);
#pragma GCC unroll 8
  for (int i = 0; i < kRounds; ++i) {
    Word first = h + sigma<Word, 3>(e) + (g ^ (e & (f ^ g))) + leading_bits<Word>(kCubeRootBits[i]) + words[i];
    Word second = sigma<Word, 2>(a) + ((a & b) | (c & (a | b)));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  for (Word word : {a, b, c, d, e, f, g, h}) *state++ += word;
}

void permute_keccak(uint64_t* lanes) {
  uint8_t feedback = 1;  // The shift register that yields the round constants.
  for (int round = 0; round < 24; ++round) {
    uint64_t parity[5] = {};
#pragma GCC unroll 25
    for (int i = 0; i < 25; ++i) parity[i % 5] ^= lanes[i];
#pragma GCC unroll 25
    for (int i = 0; i < 25; ++i) lanes[i] ^= parity[(i + 4) % 5] ^ std::rotl(parity[(i + 1) % 5], 1);

    uint64_t moving = lanes[1];
#pragma GCC unroll 24
    for (int step = 1, x = 1, y = 0; step <= 24; ++step) {
      x = std::exchange(y, (2 * x + 3 * y) % 5);
      moving = std::exchange(lanes[x + 5 * y], std::rotl(moving, step * (step + 1) / 2 % 64));
    }
    for (uint64_t* row = lanes; row < lanes + 25; row += 5) {
      auto old = load_words<uint64_t, 5>(row);
#pragma GCC unroll 5
      for (int x = 0; x < 5; ++x) row[x] ^= ~old[(x + 1) % 5] & old[(x + 2) % 5];
    }
    for (int j = 0; j < 7; ++j) {
      lanes[0] ^= static_cast<uint64_t>(feedback & 1) << ((1 << j) - 1);
      feedback = feedback << 1 ^ (feedback >> 7) * 0x71;
    }
  }
}

template <class Word>
void compress_blake(Word* state, const uint8_t* block, uint64_t counter, bool last, bool last_node) {
  // Each hexadecimal digit, from the left, picks the next message word of its round.
  constexpr uint64_t kSchedule[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194, 0x7931dcbe265a40f8,
                                      0x905724afe1bc683d, 0x2c6a0b834d75fe19, 0xc51fed4a0763928b, 0xdb7ec13950f4862a,
                                      0x6fe9b308c2d714a5, 0xa2847615fb9e3cd0};
  constexpr bool kWide = sizeof(Word) == 8;
  auto words = load_words<Word, 16>(block);
  Word v[16];
  for (int i = 0; i < 8; ++i) v[i] = state[i], v[i + 8] = leading_bits<Word>(kSquareRootBits[i]);
  v[12] ^= counter;
  if (!kWide) v[13] ^= counter >> 32;
  if (last) v[14] = ~v[14];
  if (last && last_node) v[15] = ~v[15];
  for (int round = 0; round < (kWide ? 12 : 10); ++round) {
    uint64_t schedule = kSchedule[round % 10];
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i, schedule <<= 8) {
      int slant = i / 4;  // Columns first, then diagonals.
      Word &a = v[i % 4], &b = v[4 + (i + slant) % 4], &c = v[8 + (i + 2 * slant) % 4],
           &d = v[12 + (i + 3 * slant) % 4];
      a += b + words[schedule >> 60], d = std::rotr(d ^ a, kWide ? 32 : 16);
      c += d, b = std::rotr(b ^ c, kWide ? 24 : 12);
      a += b + words[schedule >> 56 & 15], d = std::rotr(d ^ a, kWide ? 16 : 8);
      c += d, b = std::rotr(b ^ c, kWide ? 63 : 7);
    }
  }
  for (int i = 0; i < 8; ++i) state[i] ^= v[i] ^ v[i + 8];
}

}  // namespace

Digest::Digest(Family family, size_t size) : size_(size), family_(family) {
  constexpr uint32_t kCountingWords[] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  switch (family) {
    case Family::Md5:
    case Family::Sha1: std::copy_n(kCountingWords, 5, narrow_); break;
    case Family::Sha256:
    case Family::Blake2s:
      for (int i = 0; i < 8; ++i) {
        narrow_[i] = !is_blake() && size == 28 ? kSquareRootBits[i + 8] : leading_bits<uint32_t>(kSquareRootBits[i]);
      }
      break;
    case Family::Sha512:
    case Family::Blake2b:
      std::copy_n(kSquareRootBits + (!is_blake() && size == 48 ? 8 : 0), 8, wide_);
      block_size_ = 128;
      break;
    case Family::Sha3:
    case Family::Shake: block_size_ = sizeof wide_ - 2 * size; break;
  }
}

void Digest::configure(const uint8_t* parameters, std::span<const uint8_t> key, bool last_node) {
  for (size_t i = 0; i < block_size_ / 2; ++i) reinterpret_cast<uint8_t*>(wide_)[i] ^= parameters[i];
  std::copy(key.begin(), key.end(), block_);
  waiting_ = key.empty() ? 0 : block_size_;
  last_node_ = last_node;
}

void Digest::compress(const uint8_t* block, bool last) {
  compressed_ += last ? waiting_ : block_size_;
  switch (family_) {
    case Family::Md5: return compress_md5(narrow_, block);
    case Family::Sha1: return compress_sha1(narrow_, block);
    case Family::Sha256: return compress_sha2(narrow_, block);
    case Family::Sha512: return compress_sha2(wide_, block);
    case Family::Blake2s: return compress_blake(narrow_, block, compressed_, last, last_node_);
    case Family::Blake2b: return compress_blake(wide_, block, compressed_, last, last_node_);
    case Family::Sha3:
    case Family::Shake:
      for (size_t i = 0; i < block_size_ / 8; ++i) wide_[i] ^= load_words<uint64_t, 1>(block + 8 * i)[0];
      return permute_keccak(wide_);
  }
}

// A full block waits until more follows, since BLAKE2 must know which block is the last.
void Digest::update(std::span<const uint8_t> data) {
  while (!data.empty()) {
    if (waiting_ == block_size_) compress(block_), waiting_ = 0;
    for (; waiting_ == 0 && data.size() > block_size_; data = data.subspan(block_size_)) compress(data.data());
    size_t taken = std::min(data.size(), block_size_ - waiting_);
    std::memcpy(block_ + waiting_, data.data(), taken);
    waiting_ += taken;
    data = data.subspan(taken);
  }
}

void Digest::pad() {
  if (waiting_ == block_size_ && !is_blake()) compress(block_), waiting_ = 0;
  std::fill(block_ + waiting_, block_ + block_size_, 0);
  if (family_ == Family::Sha3 || family_ == Family::Shake) {
    block_[waiting_] = family_ == Family::Sha3 ? 0x06 : 0x1F;
    block_[block_size_ - 1] |= 0x80;
  } else if (!is_blake()) {
    uint64_t bits = 8 * (compressed_ + waiting_);
    block_[waiting_] = 0x80;
    if (waiting_ >= block_size_ - block_size_ / 8) compress(block_), std::fill_n(block_, block_size_, 0);
    if (family_ != Family::Md5) bits = swap_bytes(bits);
    std::memcpy(block_ + block_size_ - sizeof bits, &bits, sizeof bits);
  }
  compress(block_, true);
}

void Digest::finish(std::span<uint8_t> out) const {
  Digest final = *this;
  final.pad();
  // Flipping the low bits of a byte's index reads its word as big-endian.
  size_t flip = family_ == Family::Sha512 ? 7 : family_ == Family::Sha1 || family_ == Family::Sha256 ? 3 : 0;
  for (size_t i = 0, position = 0; i < out.size(); ++i, ++position) {
    if (position == block_size_) permute_keccak(final.wide_), position = 0;
    out[i] = reinterpret_cast<const uint8_t*>(final.wide_)[position ^ flip];
  }
}

}  // namespace imugi
