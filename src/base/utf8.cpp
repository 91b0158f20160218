#include "base/utf8.h"

#include <algorithm>
#include <cstring>

namespace imugi::utf8 {
namespace {

// Checks the multi-byte sequence that starts `bytes`. `size` becomes its size, or that of its valid beginning.
Fault check_sequence(std::string_view bytes, bool allow_surrogates, size_t& size) {
  auto lead = static_cast<uint8_t>(bytes[0]);
  size = 1;
  if (lead < 0xC2 || lead > 0xF4) return Fault::InvalidStart;
  // The second byte's range rules out overlong forms, surrogates and anything past U+10FFFF.
  uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
  uint8_t high = lead == 0xED && !allow_surrogates ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
  for (size_t needed = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4; size < needed; ++size, low = 0x80, high = 0xBF) {
    if (size == bytes.size()) return Fault::Truncated;
    auto byte = static_cast<uint8_t>(bytes[size]);
    if (byte < low || byte > high) return Fault::InvalidContinuation;
  }
  return Fault::None;
}

}  // namespace

std::string_view describe(Fault fault) {
  switch (fault) {
    case Fault::InvalidStart: return "invalid start byte";
    case Fault::InvalidContinuation: return "invalid continuation byte";
    case Fault::Truncated: return "unexpected end of data";
    case Fault::None: break;
  }
  return {};
}

size_t ascii_prefix(std::string_view bytes) {
  size_t size = 0;
  for (uint64_t word = 0; size + sizeof word <= bytes.size(); size += sizeof word) {
    std::memcpy(&word, bytes.data() + size, sizeof word);
    if (word & 0x8080808080808080) break;
  }
  while (size < bytes.size() && static_cast<uint8_t>(bytes[size]) < 0x80) ++size;
  return size;
}

Scan scan(std::string_view bytes, bool allow_surrogates) {
  Scan result;
  uint8_t highest_lead = 0;
  while (result.size < bytes.size()) {
    std::string_view rest(bytes.data() + result.size, bytes.size() - result.size);
    auto lead = static_cast<uint8_t>(rest[0]);
    size_t size = 0;
    if (lead < 0x80) {
      size = ascii_prefix(rest);
      result.length += size;
    } else if ((result.fault = check_sequence(rest, allow_surrogates, size)) == Fault::None) {
      highest_lead = std::max(highest_lead, lead);
      ++result.length;
    } else {
      result.fault_size = size;
      break;
    }
    result.size += size;
  }
  result.ceiling = highest_lead == 0 ? 0x7F : highest_lead < 0xC4 ? 0xFF : highest_lead < 0xF0 ? 0xFFFF : 0x10FFFF;
  return result;
}

size_t length(std::string_view text) { return text.size() - std::count_if(text.begin(), text.end(), is_continuation); }

std::u32string to_utf32(std::string_view text) {
  std::u32string result;
  for (const char* cursor = text.data(); cursor < text.data() + text.size();) result += next(cursor);
  return result;
}

std::string from_utf32(std::u32string_view text) {
  std::string result;
  for (char32_t c : text) append(result, c);
  return result;
}

}  // namespace imugi::utf8
