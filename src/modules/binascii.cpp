// binascii: Base64, hexadecimal, uuencoding, quoted-printable and two checksums.

#include <array>

#include "base/ascii.h"
#include "bind/bind.h"
#include "object/bytes_builder.h"
#include "types/bytes/methods.h"

namespace imugi {
namespace {

struct BinasciiState {
  Ref<Type> error, incomplete;
};

Type& binascii_error(Thread& t) { return *t.state<BinasciiState>().error; }

struct AsciiData {
  Buffer buffer;
  std::string_view text;
  static Result<AsciiData> convert(Thread& t, Object& argument, Where) {
    if (is<Str>(argument)) {
      if (!argument.as<Str>().is_ascii)
        return t.raise(exc::ValueError, "string argument should contain only ASCII characters");
      return AsciiData{{}, argument.as<Str>().ascii()};
    }
    Result<Buffer> lent = get_buffer(t, argument);
    if (lent.failed())
      return t.raise(exc::TypeError, "argument should be bytes, buffer or ASCII string, not '{}'", *argument.type);
    Buffer buffer = lent.take();
    std::string_view text = buffer.view();
    return AsciiData{std::move(buffer), text};
  }
};

// --- Base64 and uuencoding, which both write three bytes as four digits ---

constexpr char kBase64Digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNotBase64 = 0xFF;
constexpr auto kBase64Values = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNotBase64);
  for (uint8_t i = 0; i < 64; ++i) values[kBase64Digits[i]] = i;
  return values;
}();

// A last short group is filled with zeros.
template <class Spell>
uint8_t* write_sextets(uint8_t* out, const Buffer& data, Spell spell) {
  const uint8_t* in = data.data;
  for (Size left = data.size; left > 0; left -= 3, in += 3, out += 4) {
    uint32_t group = in[0] << 16 | (left > 1 ? in[1] << 8 : 0) | (left > 2 ? in[2] : 0);
    out[0] = spell(group >> 18), out[1] = spell(group >> 12 & 63), out[2] = spell(group >> 6 & 63),
    out[3] = spell(group & 63);
  }
  return out;
}

Result<Ref<Bytes>> encode_base64(Thread& t, const Buffer& data, int newline) {
  Ref<Bytes> result = TRY(Bytes::uninitialized(t, (data.size + 2) / 3 * 4 + (newline != 0)));
  uint8_t* end = write_sextets(result->data, data, [](uint32_t value) { return kBase64Digits[value]; });
  std::fill(end - (3 - data.size % 3) % 3, end, '=');
  if (newline != 0) *end = '\n';
  return result;
}

// Reads groups of four digits for as long as nothing else turns up, and returns how many digits that was.
size_t decode_whole_groups(Characters<uint8_t> in, uint8_t*& out) {
  size_t i = 0;
  for (uint8_t* next = out; i + 4 <= in.size(); i += 4, next += 3) {
    uint32_t a = kBase64Values[in[i]], b = kBase64Values[in[i + 1]], c = kBase64Values[in[i + 2]],
             d = kBase64Values[in[i + 3]];
    if ((a | b | c | d) == kNotBase64) break;
    next[0] = a << 2 | b >> 4, next[1] = b << 4 | c >> 2, next[2] = c << 6 | d;
  }
  out += i / 4 * 3;
  return i;
}

Result<Ref<Bytes>> decode_base64(Thread& t, const AsciiData& data, int strict) {
  if (strict && data.text.starts_with('=')) return t.raise(binascii_error(t), "Leading padding not allowed");
  auto in = byte_span(data.text);
  Ref<Bytes> result = TRY(Bytes::uninitialized(t, std::ssize(in) / 4 * 3 + 3));
  uint8_t* out = result->data;
  uint32_t pending = 0;
  int in_group = 0, pads = 0;
  bool saw_padding = false;
  for (size_t i = 0; i < in.size(); ++i) {
    if (in_group == 0 && !saw_padding) i += decode_whole_groups(in.subspan(i), out);
    if (i == in.size()) break;
    uint8_t value = kBase64Values[in[i]];
    if (in[i] == '=') {
      saw_padding = true;
      if (in_group < 2 || in_group + ++pads < 4) continue;
      if (strict && i + 1 < in.size()) return t.raise(binascii_error(t), "Excess data after padding");
      in_group = 0;
      break;
    }
    if (strict && (value == kNotBase64 || saw_padding)) {
      return t.raise(binascii_error(t),
                     value == kNotBase64 ? "Only base64 data is allowed" : "Discontinuous padding not allowed");
    }
    if (value == kNotBase64) continue;
    pads = 0;
    pending = pending << 6 | value;
    if (in_group > 0) *out++ = pending >> (6 - 2 * in_group);
    in_group = (in_group + 1) & 3;
  }
  if (in_group > 1) return t.raise(binascii_error(t), "Incorrect padding");
  if (in_group == 1) {
    return t.raise(
        binascii_error(t),
        "Invalid base64-encoded string: number of data characters ({}) cannot be 1 more than a multiple of 4",
        (out - result->data) / 3 * 4 + 1);
  }
  TRY(Bytes::resize(t, result, out - result->data));
  return result;
}

Result<Ref<Bytes>> encode_uu(Thread& t, const Buffer& data, int backtick) {
  if (data.size > 45) return t.raise(binascii_error(t), "At most 45 bytes at once");
  auto spell = [&](uint32_t value) { return value == 0 && backtick != 0 ? '`' : ' ' + value; };
  Ref<Bytes> result = TRY(Bytes::uninitialized(t, (data.size + 2) / 3 * 4 + 2));
  result->data[0] = spell(data.size);
  *write_sextets(result->data + 1, data, spell) = '\n';
  return result;
}

Result<Ref<Bytes>> decode_uu(Thread& t, const AsciiData& data) {
  auto in = byte_span(data.text);
  Size size = ((in.empty() ? 0 : in[0]) - ' ') & 63;
  BytesBuilder out(t);
  size_t position = 1;
  for (uint32_t pending = 0, bits = 0; out.size() < size; ++position) {
    // Mailers strip trailing spaces, so a line may end early.
    uint8_t c = position < in.size() && in[position] != '\n' && in[position] != '\r' ? in[position] : ' ';
    if (c < ' ' || c > '`') return t.raise(binascii_error(t), "Illegal char");
    pending = pending << 6 | ((c - ' ') & 63);
    if ((bits += 6) >= 8) out.append(pending >> (bits -= 8));
  }
  if (data.text.find_first_not_of(" `\n\r", position) != data.text.npos)
    return t.raise(binascii_error(t), "Trailing garbage");
  return out.finish();
}

// --- Hexadecimal ---

Result<Ref<Bytes>> encode_hex(Thread& t, const Buffer& data, Object* separator, int group_size) {
  return Bytes::make(t, TRY(bytes_to_hex(t, data.view(), separator, group_size))->ascii());
}

std::optional<uint8_t> hex_pair(std::string_view text, size_t position) {
  if (position + 1 >= text.size() || !ascii::is_hex_digit(text[position]) || !ascii::is_hex_digit(text[position + 1]))
    return std::nullopt;
  return ascii::digit_value(text[position]) << 4 | ascii::digit_value(text[position + 1]);
}

Result<Ref<Bytes>> decode_hex(Thread& t, const AsciiData& data) {
  if (data.text.size() % 2 != 0) return t.raise(binascii_error(t), "Odd-length string");
  BytesBuilder out(t);
  for (size_t i = 0; i < data.text.size(); i += 2) {
    auto byte = hex_pair(data.text, i);
    if (!byte) return t.raise(binascii_error(t), "Non-hexadecimal digit found");
    out.append(*byte);
  }
  return out.finish();
}

// --- Quoted-printable (RFC 1521) ---

Result<Ref<Bytes>> decode_quoted(Thread& t, const AsciiData& data, int header) {
  std::string_view in = data.text;
  BytesBuilder out(t);
  for (size_t i = 0; i < in.size();) {
    char c = in[i++];
    if (c != '=') {
      out.append(header != 0 && c == '_' ? ' ' : c);
    } else if (i == in.size() || in[i] == '\n' || in[i] == '\r') {
      i = std::min(in.find('\n', i), in.size()) + 1;
    } else {
      auto byte = hex_pair(in, i);
      out.append(byte.value_or('='));
      i += byte ? 2 : in[i] == '=';
    }
  }
  return out.finish();
}

Result<Ref<Bytes>> encode_quoted(Thread& t, const Buffer& data, int quote_tabs, int is_text, int header) {
  constexpr Size kLongestLine = 76;
  std::string_view in = data.view();
  size_t first_break = in.find('\n');
  std::string_view newline = first_break != in.npos && first_break > 0 && in[first_break - 1] == '\r' ? "\r\n" : "\n";
  BytesBuilder out(t);
  auto append_quoted = [&](uint8_t c) {
    for (char part : {'=', ascii::hex_digit(c >> 4), ascii::hex_digit(c)}) out.append(ascii::to_upper(part));
  };
  auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  Size column = 0;
  for (size_t i = 0; i < in.size(); ++i) {
    uint8_t c = in[i];
    bool is_last = i + 1 == in.size();
    char next = is_last ? '\0' : in[i + 1];
    if (is_text != 0 && (c == '\n' || (c == '\r' && next == '\n'))) {
      if (char last = out.size() > 0 ? out.view().back() : '\0'; is_blank(last)) {
        out.truncate(out.size() - 1);
        append_quoted(last);
      }
      out.append(newline);
      column = 0;
      i += c == '\r';
      continue;
    }
    bool is_lone_dot = c == '.' && column == 0 && (next == '\n' || next == '\r' || next == '\0');
    bool needs_quoting = c > '~' || c == '=' || (header != 0 && c == '_') || is_lone_dot ||
                         (is_blank(in[i]) ? quote_tabs != 0 || is_last
                          : c == '\r'     ? is_text == 0
                                          : c < ' ');
    Size width = needs_quoting ? 3 : 1;
    if (column + width >= kLongestLine && (needs_quoting || (!is_last && next != '\n'))) {
      out.append('=');
      out.append(newline);
      column = 0;
    }
    column += width;
    needs_quoting ? append_quoted(c) : out.append(header != 0 && c == ' ' ? '_' : c);
  }
  return out.finish();
}

// --- Checksums ---

// Table k advances a byte's effect past k more bytes, so that eight can be taken at once.
constexpr auto kCrc32Tables = [] {
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
      table[byte] = crc;
    }
  }
  return tables;
}();

Result<uint32_t> checksum_crc32(Thread& t, const Buffer& data, Object& start) {
  uint32_t crc = ~TRY(to_index(t, start))->low_bits();
  Size i = 0;
  for (uint64_t word = 0; i + 8 <= data.size; i += 8) {
    std::memcpy(&word, data.data + i, 8);
    word ^= std::exchange(crc, 0);
#pragma GCC unroll 8
    for (int k = 0; k < 8; ++k) crc ^= kCrc32Tables[7 - k][word >> 8 * k & 0xFF];
  }
  for (; i < data.size; ++i) crc = crc >> 8 ^ kCrc32Tables[0][(crc ^ data.data[i]) & 0xFF];
  return ~crc;
}

Result<uint16_t> checksum_ccitt(Thread& t, const Buffer& data, Object& start) {
  uint16_t crc = TRY(to_index(t, start))->low_bits();
  for (uint8_t byte : byte_span(data.view())) {
    uint8_t top = crc >> 8 ^ byte;
    top ^= top >> 4;
    crc = crc << 8 ^ top << 12 ^ top << 5 ^ top;
  }
  return crc;
}

constexpr Method kBinasciiFunctions[] = {
    function<encode_base64>("b2a_base64($module, data, /, *, newline=True)"),
    function<decode_base64>("a2b_base64($module, data, /, *, strict_mode=False)"),
    function<encode_uu>("b2a_uu($module, data, /, *, backtick=False)"),
    function<decode_uu>("a2b_uu($module, data, /)"),
    function<encode_hex>("b2a_hex($module, /, data, sep=?, bytes_per_sep=1)"),
    function<encode_hex>("hexlify($module, /, data, sep=?, bytes_per_sep=1)"),
    function<decode_hex>("a2b_hex($module, hexstr, /)"),
    function<decode_hex>("unhexlify($module, hexstr, /)"),
    function<encode_quoted>("b2a_qp($module, /, data, quotetabs=False, istext=True, header=False)"),
    function<decode_quoted>("a2b_qp($module, /, data, header=False)"),
    function<checksum_crc32>("crc32($module, data, crc=0, /)"),
    function<checksum_ccitt>("crc_hqx($module, data, crc, /)"),
};

Result<void> set_up_binascii(Thread& t, Module& module) {
  auto& state = t.state<BinasciiState>();
  if (!state.error) state.error = TRY(make_class(t, "binascii.Error", t.type(exc::ValueError)));
  if (!state.incomplete) state.incomplete = TRY(make_class(t, "binascii.Incomplete", t.type(exc::Exception)));
  TRY(module.add(t, "Error", state.error));
  return module.add(t, "Incomplete", state.incomplete);
}

}  // namespace

extern constinit const ModuleSpec kBinasciiModule = {"binascii", kBinasciiFunctions, set_up_binascii};

}  // namespace imugi
