// Message digests that need no library: MD5 (RFC 1321), SHA-1 and SHA-2 (FIPS 180-4), SHA-3 (FIPS 202) and
// BLAKE2 (RFC 7693). A Digest is plain data, so copying one forks the computation.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace imugi {

class Digest {
 public:
  enum class Family : uint8_t { Md5, Sha1, Sha256, Sha512, Sha3, Shake, Blake2s, Blake2b };

  // `size` is that of the result in bytes; for SHAKE it is the security strength.
  Digest(Family family, size_t size);
  // BLAKE2 only, before any update. `parameters` is the parameter block of eight words.
  void configure(const uint8_t* parameters, std::span<const uint8_t> key, bool last_node);

  void update(std::span<const uint8_t> data);
  // Writes size() bytes, or for SHAKE any number.
  void finish(std::span<uint8_t> out) const;

  Family family() const { return family_; }
  size_t size() const { return size_; }
  size_t block_size() const { return block_size_; }

 private:
  bool is_blake() const { return family_ == Family::Blake2s || family_ == Family::Blake2b; }
  void compress(const uint8_t* block, bool last = false);
  void pad();

  union {
    uint32_t narrow_[8];
    uint64_t wide_[25] = {};
  };
  uint8_t block_[168] = {};
  uint64_t compressed_ = 0;  // Bytes, without those that wait in block_.
  size_t waiting_ = 0;
  size_t size_;
  size_t block_size_ = 64;
  Family family_;
  bool last_node_ = false;
};

}  // namespace imugi
