#include "types/bytes/items.h"

#include <cstring>

#include "base/ascii.h"
#include "object/bytes.h"

namespace imugi {
namespace {

template <class T>
T read_as(const uint8_t* item) {
  T value;
  std::memcpy(&value, item, sizeof value);
  return value;
}

template <class T>
void write_as(uint8_t* item, T value) {
  std::memcpy(item, &value, sizeof value);
}

}  // namespace

ItemType ItemType::of(char code) {
  Form integer = ascii::is_lower(code) ? Form::Signed : Form::Unsigned;
  switch (code) {
    case 'b':
    case 'B': return {integer, 1};
    case 'h':
    case 'H': return {integer, 2};
    case 'i':
    case 'I': return {integer, 4};
    case 'l':
    case 'L':
    case 'q':
    case 'Q':
    case 'n':
    case 'N':
    case 'P': return {integer, 8};
    case 'f': return {Form::Real, 4};
    case 'd': return {Form::Real, 8};
    case '?': return {Form::Boolean, 1};
    case 'c': return {Form::Byte, 1};
    default: return {};
  }
}

bool ItemType::holds(const Int& value) const {
  int spare = 64 - 8 * size;
  if (form == Form::Signed) {
    auto number = value.to_int64();
    return number && *number << spare >> spare == *number;
  }
  if (value.is_compact()) return value.size >= 0 && (size >= 4 || value.digits[0] >> 8 * size == 0);
  auto number = value.to_uint64();
  return number && *number << spare >> spare == *number;
}

void ItemType::store_bits(uint8_t* item, uint64_t bits) const {
  switch (size) {
    case 1: return write_as<uint8_t>(item, bits);
    case 2: return write_as<uint16_t>(item, bits);
    case 4: return write_as<uint32_t>(item, bits);
    default: return write_as(item, bits);
  }
}

void ItemType::store_real(uint8_t* item, double value) const {
  size == 4 ? write_as(item, static_cast<float>(value)) : write_as(item, value);
}

Result<Ref<>> ItemType::load(Thread& t, const uint8_t* item) const {
  if (form == Form::Real) return Float::make(t, size == 4 ? read_as<float>(item) : read_as<double>(item));
  if (form == Form::Boolean) return t.boolean(*item != 0);
  if (form == Form::Byte) return Bytes::from_byte(t, *item);
  uint64_t bits = size == 1   ? *item
                  : size == 2 ? read_as<uint16_t>(item)
                  : size == 4 ? read_as<uint32_t>(item)
                              : read_as<uint64_t>(item);
  if (form == Form::Unsigned) return Int::make_unsigned(t, bits);
  int spare = 64 - 8 * size;
  return Int::make(t, static_cast<int64_t>(bits << spare) >> spare);
}

}  // namespace imugi
