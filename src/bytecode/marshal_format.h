// The marshal format, version 4, and a writer for plain constants.
#pragma once

#include <cstdint>
#include <string>

#include "syntax/constant.h"

namespace imugi {

// The byte that starts each value. Lengths and integers after it are little-endian.
enum class MarshalTag : uint8_t {
  Null = '0',
  None = 'N',
  False = 'F',
  True = 'T',
  StopIteration = 'S',
  Ellipsis = '.',
  Int = 'i',
  Int64 = 'I',
  Long = 'l',
  TextFloat = 'f',
  Float = 'g',
  TextComplex = 'x',
  Complex = 'y',
  Bytes = 's',
  Interned = 't',
  Reference = 'r',
  Tuple = '(',
  SmallTuple = ')',
  List = '[',
  Dict = '{',
  Code = 'c',
  Unicode = 'u',
  Set = '<',
  FrozenSet = '>',
  Ascii = 'a',
  AsciiInterned = 'A',
  ShortAscii = 'z',
  ShortAsciiInterned = 'Z',
};

// Added to a tag, gives the value the next index by which a Reference can name it.
inline constexpr uint8_t kMarshalRemember = 0x80;

// Appends what follows the Long tag: a signed count of 15-bit digits, and those digits.
void append_marshal_long(std::string& out, std::span<const uint32_t> digits, bool negative);
void append_marshal_int32(std::string& out, int32_t value);
void append_marshal_double(std::string& out, double value);

// `filename` is a string constant, for the code units within `value`.
std::string marshal_constant(const Constant& value, const Constant& filename);

}  // namespace imugi
