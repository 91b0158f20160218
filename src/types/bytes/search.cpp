// What is particular to bytes and bytearray in the methods of text/search_methods.h.

#include <bitset>

#include "base/ascii.h"
#include "types/bytes/methods.h"
#include "types/text/search_methods.h"

namespace imugi {
namespace {

using text::Bound;
using text::Search;
using text::Side;
using text::Window;

// Bytes to look for, or a single one given as an int.
struct ByteNeedle {
  Buffer buffer;
  uint8_t byte = 0;
  Characters<uint8_t> span() const { return buffer.owner ? byte_span(buffer.view()) : Characters<uint8_t>(&byte, 1); }

  static Result<ByteNeedle> convert(Thread& t, Object& argument, Where) {
    if (has_buffer(argument)) return ByteNeedle{TRY(get_buffer(t, argument))};
    if (has_index(argument)) return ByteNeedle{{}, TRY(to_byte(t, argument))};
    return t.raise(exc::TypeError, "argument should be integer or bytes-like object, not '{}'", *argument.type);
  }
};

Characters<uint8_t> span_of(VarObject& self) { return {byte_data(self), static_cast<size_t>(self.size)}; }

auto part_maker(Thread& t, VarObject& self) {
  return [&](Size start, Size end) { return bytes_part(t, self, start, end); };
}

constexpr auto kIsAsciiSpace = [](uint8_t c) { return ascii::is_space(c); };

struct BytesTraits {
  using Self = VarObject;
  using Needle = const ByteNeedle&;
  using Affix = const Buffer&;
  static constexpr const char* kNotFound = "subsection not found";
  static constexpr const char* kStrip = "strip($self, bytes=None, /)";
  static constexpr const char* kLeftStrip = "lstrip($self, bytes=None, /)";
  static constexpr const char* kRightStrip = "rstrip($self, bytes=None, /)";
  static constexpr auto& part = bytes_part;

  template <Search kSearch>
  static Result<Size> search(Thread&, VarObject& self, Needle needle, Bound start, Bound end) {
    return text::search_window<kSearch, uint8_t>(byte_data(self), Window(self.size, start, end), needle.span());
  }

  static bool has_affix(VarObject& self, const Buffer& affix, Window window, Side side) {
    if (window.size < 0) return false;
    std::string_view within = bytes_in(self).substr(window.start, window.size);
    return side == Side::Left ? within.starts_with(affix.view()) : within.ends_with(affix.view());
  }

  template <Side kSide>
  static Result<bool> has_any_affix(Thread& t, VarObject& self, Object& affixes, Bound start, Bound end) {
    auto window = [&] { return Window(self.size, start, end); };  // A signal handler may resize a bytearray.
    if (has_buffer(affixes)) return has_affix(self, TRY(get_buffer(t, affixes)), window(), kSide);
    if (!is<Tuple>(affixes)) {
      return t.raise(exc::TypeError, "{} first arg must be bytes or a tuple of bytes, not {}",
                     kSide == Side::Left ? "startswith" : "endswith", *affixes.type);
    }
    for (Object* affix : affixes.as<Tuple>()) {
      if (has_affix(self, TRY(get_buffer(t, *affix)), window(), kSide)) return true;
      TRY(t.charge(0));
    }
    return false;
  }

  template <Side kSide>
  static Result<Ref<>> strip(Thread& t, VarObject& self, std::optional<Buffer> listed) {
    std::bitset<256> unwanted;
    for (uint8_t c : byte_span(listed ? listed->view() : "")) unwanted[c] = true;
    auto [start, end] =
        text::strip(span_of(self), kSide, [&](uint8_t c) { return listed ? unwanted[c] : ascii::is_space(c); });
    return bytes_part(t, self, start, end);
  }

  template <Search kSearch>
  static Result<Ref<Tuple>> partition(Thread& t, VarObject& self, const Buffer& separator) {
    if (separator.size == 0) return t.raise(exc::ValueError, "empty separator");
    Size start =
        text::search_window<kSearch, uint8_t>(byte_data(self), Window(self.size, {}, {}), byte_span(separator.view()));
    Size end = start + separator.size;
    if (start < 0) start = end = kSearch == Search::First ? self.size : 0;
    Ref<> before = TRY(bytes_part(t, self, 0, start)), after = TRY(bytes_part(t, self, end, self.size));
    Ref<> middle = start != end && is<Bytes>(self) ? retain(separator.owner) : TRY(bytes_part(t, self, start, end));
    return tuple_of(t, before, middle, after);
  }

  template <bool kFromRight>
  static Result<Ref<List>> split(Thread& t, VarObject& self, std::optional<Buffer> separator, Size limit) {
    if (limit < 0) limit = -1;
    if (!separator)
      return text::split_at_space(t, span_of(self), limit, kFromRight, kIsAsciiSpace, part_maker(t, self));
    return text::split_at(t, span_of(self), byte_span(separator->view()), limit, kFromRight, part_maker(t, self));
  }

  static Result<Ref<List>> split_lines(Thread& t, VarObject& self, int keep_ends) {
    auto is_break = [](uint8_t c) { return c == '\n' || c == '\r'; };
    return text::split_lines(t, span_of(self), keep_ends != 0, is_break, part_maker(t, self));
  }

  static Result<Ref<>> replace(Thread& t, VarObject& self, const Buffer& old, const Buffer& replacement, Size limit) {
    size_t count = search::count(span_of(self), byte_span(old.view()), limit < 0 ? SIZE_MAX : limit);
    if (count == 0) return bytes_part(t, self, 0, self.size);
    Size size = text::replaced_size(self.size, old.size, replacement.size, static_cast<Size>(count));
    if (size < 0) return t.raise(exc::OverflowError, "replace bytes is too long");
    Ref<> result = TRY(unset_bytes_like(t, self, size));
    text::replace(byte_data(*result), span_of(self), byte_span(old.view()), byte_span(replacement.view()), count);
    return result;
  }
};

}  // namespace

Table<Method> bytes_search_methods() { return text::kSearchMethods<BytesTraits>; }

Result<bool> bytes_contains(Thread& t, VarObject& self, Object& item) {
  ByteNeedle needle = has_index(item) ? ByteNeedle{{}, TRY(to_byte(t, item))} : ByteNeedle{TRY(get_buffer(t, item))};
  return TRY(BytesTraits::search<Search::First>(t, self, needle, {}, {})) >= 0;
}

}  // namespace imugi
