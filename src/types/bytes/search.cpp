// The methods of bytes and bytearray that look for other bytes: finding, splitting, stripping and replacing.

#include <bitset>
#include "base/ascii.h"
#include "bind/bind.h"
#include "types/bytes/methods.h"
#include "types/text/algorithms.h"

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

template <Search kSearch>
Size bytes_search(Thread&, VarObject& self, const ByteNeedle& needle, Bound start, Bound end) {
  return text::search_window<kSearch, uint8_t>(byte_data(self), Window(self.size, start, end), needle.span());
}

template <Search kSearch>
Result<Size> bytes_index(Thread& t, VarObject& self, const ByteNeedle& needle, Bound start, Bound end) {
  Size position = bytes_search<kSearch>(t, self, needle, start, end);
  if (position < 0) return t.raise(exc::ValueError, "subsection not found");
  return position;
}

bool has_byte_affix(VarObject& self, std::string_view affix, Window window, Side side) {
  if (window.size < 0) return false;
  std::string_view part = bytes_in(self).substr(window.start, window.size);
  return side == Side::Left ? part.starts_with(affix) : part.ends_with(affix);
}

template <Side kSide>
Result<bool> bytes_has_affix(Thread& t, VarObject& self, Object& affixes, Bound start, Bound end) {
  Window window(self.size, start, end);
  if (has_buffer(affixes)) return has_byte_affix(self, TRY(get_buffer(t, affixes)).view(), window, kSide);
  if (!is<Tuple>(affixes)) {
    return t.raise(exc::TypeError, "{} first arg must be bytes or a tuple of bytes, not {}",
                   kSide == Side::Left ? "startswith" : "endswith", *affixes.type);
  }
  for (Object* affix : affixes.as<Tuple>()) {
    if (has_byte_affix(self, TRY(get_buffer(t, *affix)).view(), window, kSide)) return true;
    TRY(t.charge(0));
  }
  return false;
}

template <Side kSide>
Result<Ref<>> bytes_remove_affix(Thread& t, VarObject& self, const Buffer& affix) {
  Size removed = has_byte_affix(self, affix.view(), Window(self.size, {}, {}), kSide) ? affix.size : 0;
  return kSide == Side::Left ? bytes_part(t, self, removed, self.size) : bytes_part(t, self, 0, self.size - removed);
}

template <Side kSide>
Result<Ref<>> bytes_strip(Thread& t, VarObject& self, std::optional<Buffer> listed) {
  std::bitset<256> unwanted;
  for (uint8_t c : byte_span(listed ? listed->view() : "")) unwanted[c] = true;
  auto [start, end] =
      text::strip(span_of(self), kSide, [&](uint8_t c) { return listed ? unwanted[c] : ascii::is_space(c); });
  return bytes_part(t, self, start, end);
}

template <Search kSearch>
Result<Ref<Tuple>> bytes_partition(Thread& t, VarObject& self, const Buffer& separator) {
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
Result<Ref<List>> bytes_split(Thread& t, VarObject& self, std::optional<Buffer> separator, Size limit) {
  if (limit < 0) limit = -1;
  if (!separator) return text::split_at_space(t, span_of(self), limit, kFromRight, kIsAsciiSpace, part_maker(t, self));
  return text::split_at(t, span_of(self), byte_span(separator->view()), limit, kFromRight, part_maker(t, self));
}

Result<Ref<List>> bytes_split_lines(Thread& t, VarObject& self, int keep_ends) {
  auto is_break = [](uint8_t c) { return c == '\n' || c == '\r'; };
  return text::split_lines(t, span_of(self), keep_ends != 0, is_break, part_maker(t, self));
}

Result<Ref<>> bytes_replace(Thread& t, VarObject& self, const Buffer& old, const Buffer& replacement, Size limit) {
  size_t count = search::count(span_of(self), byte_span(old.view()), limit < 0 ? SIZE_MAX : limit);
  if (count == 0) return bytes_part(t, self, 0, self.size);
  Size size = text::replaced_size(self.size, old.size, replacement.size, static_cast<Size>(count));
  if (size < 0) return t.raise(exc::OverflowError, "replace bytes is too long");
  Ref<> result = TRY(unset_bytes_like(t, self, size));
  text::replace(byte_data(*result), span_of(self), byte_span(old.view()), byte_span(replacement.view()), count);
  return result;
}

constexpr Method kBytesSearchMethods[] = {
    method<bytes_search<Search::First>>("find(sub[, start[, end]])",
                                        "Return where sub first occurs within [start:end], or -1."),
    method<bytes_search<Search::Last>>("rfind(sub[, start[, end]])",
                                       "Return where sub last occurs within [start:end], or -1."),
    method<bytes_search<Search::Count>>("count(sub[, start[, end]])",
                                        "Count the separate occurrences of sub within [start:end]."),
    method<bytes_index<Search::First>>("index(sub[, start[, end]])",
                                       "Return where sub first occurs within [start:end], or raise ValueError."),
    method<bytes_index<Search::Last>>("rindex(sub[, start[, end]])",
                                      "Return where sub last occurs within [start:end], or raise ValueError."),
    method<bytes_has_affix<Side::Left>>(
        "startswith(prefix[, start[, end]])",
        "Tell whether [start:end] begins with the prefix, or with one of a tuple of them."),
    method<bytes_has_affix<Side::Right>>(
        "endswith(suffix[, start[, end]])",
        "Tell whether [start:end] ends with the suffix, or with one of a tuple of them."),
    method<bytes_remove_affix<Side::Left>>("removeprefix($self, prefix, /)",
                                           "Return a copy without this prefix, if it is there."),
    method<bytes_remove_affix<Side::Right>>("removesuffix($self, suffix, /)",
                                            "Return a copy without this suffix, if it is there."),
    method<bytes_strip<Side::Both>>("strip($self, bytes=None, /)",
                                    "Cut white space, or else any of the given characters, from both ends."),
    method<bytes_strip<Side::Left>>("lstrip($self, bytes=None, /)",
                                    "Cut white space, or else any of the given characters, from the start."),
    method<bytes_strip<Side::Right>>("rstrip($self, bytes=None, /)",
                                     "Cut white space, or else any of the given characters, from the end."),
    method<bytes_partition<Search::First>>("partition($self, sep, /)",
                                           "Return (before, separator, after) for the first separator."),
    method<bytes_partition<Search::Last>>("rpartition($self, sep, /)",
                                          "Return (before, separator, after) for the last separator."),
    method<bytes_split<false>>("split($self, /, sep=None, maxsplit=-1)",
                               "List the parts between separators, or between runs of white space."),
    method<bytes_split<true>>("rsplit($self, /, sep=None, maxsplit=-1)",
                              "List the parts as split() does, counting maxsplit from the end."),
    method<bytes_split_lines>("splitlines($self, /, keepends=False)",
                              "List the lines, with their endings if keepends is true."),
    method<bytes_replace>("replace($self, old, new, count=-1, /)",
                          "Return a copy with new in the place of old, at most count times."),
};

}  // namespace

Table<Method> bytes_search_methods() { return kBytesSearchMethods; }

Result<bool> bytes_contains(Thread& t, VarObject& self, Object& item) {
  ByteNeedle needle = has_index(item) ? ByteNeedle{{}, TRY(to_byte(t, item))} : ByteNeedle{TRY(get_buffer(t, item))};
  return bytes_search<Search::First>(t, self, needle, {}, {}) >= 0;
}

}  // namespace imugi
