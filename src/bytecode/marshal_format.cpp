#include "bytecode/marshal_format.h"

#include <bit>
#include <unordered_map>

#include "base/utf8.h"
#include "bytecode/code_unit.h"

namespace imugi {
namespace {

void append_little_endian(std::string& out, uint64_t bits, int size) {
  for (int i = 0; i < size; ++i) out += static_cast<char>(bits >> 8 * i);
}

class ConstantWriter {
 public:
  explicit ConstantWriter(const Constant& filename) : filename_(filename) {}

  void write(const Constant& value) {
    using enum Constant::Kind;
    if (value.kind() <= True) {
      constexpr MarshalTag kSingletons[] = {MarshalTag::None, MarshalTag::Ellipsis, MarshalTag::False,
                                            MarshalTag::True};
      out += static_cast<char>(kSingletons[static_cast<int>(value.kind())]);
      return;
    }
    if (auto [entry, is_new] = indexes_.try_emplace(&value, indexes_.size()); !is_new) {
      out += static_cast<char>(MarshalTag::Reference);
      return append_marshal_int32(out, entry->second);
    }
    switch (value.kind()) {
      case Int: return write_integer(value);
      case Float:
      case Complex:
        start(value.is(Float) ? MarshalTag::Float : MarshalTag::Complex);
        append_marshal_double(out, value.real());
        if (value.is(Complex)) append_marshal_double(out, value.imag());
        return;
      case Str:
      case Bytes: {
        bool is_short = value.is(Str) && value.text().size() < 256 && utf8::is_ascii(value.text());
        start(is_short ? MarshalTag::ShortAscii : value.is(Str) ? MarshalTag::Unicode : MarshalTag::Bytes);
        append_little_endian(out, value.text().size(), is_short ? 1 : 4);
        out += value.text();
        return;
      }
      case Code: return write_code(value.code());
      default:
        start(value.is(Tuple) ? MarshalTag::Tuple : MarshalTag::FrozenSet);
        append_little_endian(out, value.items().size(), 4);
        for (const Constant* item : value.items()) write(*item);
    }
  }

  std::string out;

 private:
  void start(MarshalTag tag) { out += static_cast<char>(static_cast<uint8_t>(tag) | kMarshalRemember); }

  void write_integer(const Constant& value) {
    bool is_small = value.digits().size() <= 1;
    start(is_small ? MarshalTag::Int : MarshalTag::Long);
    if (!is_small) return append_marshal_long(out, value.digits(), value.is_negative());
    append_marshal_int32(out, static_cast<int32_t>(value.integer().to_int64().value_or(0)));
  }

  void write_code(const CodeUnit& unit) {
    start(MarshalTag::Code);
    for (int32_t number : {unit.argument_count, unit.positional_only_count, unit.keyword_only_count, unit.stack_size,
                           static_cast<int32_t>(unit.flags)}) {
      append_marshal_int32(out, number);
    }
    for (const Constant* part : {unit.code, unit.constants, unit.names, unit.local_names, unit.local_kinds, &filename_,
                                 unit.name, unit.qualified_name}) {
      write(*part);
    }
    append_marshal_int32(out, unit.first_line);
    write(*unit.line_table);
    write(*unit.exception_table);
  }

  const Constant& filename_;
  std::unordered_map<const Constant*, int32_t> indexes_;
};

}  // namespace

void append_marshal_int32(std::string& out, int32_t value) {
  append_little_endian(out, static_cast<uint32_t>(value), 4);
}
void append_marshal_double(std::string& out, double value) {
  append_little_endian(out, std::bit_cast<uint64_t>(value), 8);
}

void append_marshal_long(std::string& out, std::span<const uint32_t> digits, bool negative) {
  auto count = static_cast<int32_t>((digits::bit_length(digits) + 14) / 15);
  append_marshal_int32(out, negative ? -count : count);
  for (int32_t i = 0; i < count; ++i) append_little_endian(out, digits[i / 2] >> 15 * (i % 2) & 0x7fff, 2);
}

std::string marshal_constant(const Constant& value, const Constant& filename) {
  ConstantWriter writer(filename);
  writer.write(value);
  return std::move(writer.out);
}

}  // namespace imugi
