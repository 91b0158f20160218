// The memory that holds one interpreter's machine code. No page of it is ever writable and executable at once.
//
// It is one private mapping, so that any piece can reach any other with a short call, and a forked child has its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>

namespace imugi::jit {

class CodeSpace {
 public:
  CodeSpace() = default;
  CodeSpace(const CodeSpace&) = delete;
  ~CodeSpace();

  // Empty if there is no room.
  std::span<uint8_t> allocate(size_t size);
  // False if the system does not allow it. No machine code of this space may run meanwhile.
  static bool write(std::span<uint8_t> place, std::span<const uint8_t> bytes);
  void free(std::span<uint8_t> place);

 private:
  uint8_t* start_ = nullptr;
  std::map<uint8_t*, size_t> free_;
};

}  // namespace imugi::jit
