// The methods of str, bytes and bytearray that look for other text: finding, splitting, stripping and replacing.
//
// `Traits` is a struct of the static functions and constants that differ between the types. Its `Self` is their layout,
// and `Needle` and `Affix` are the parameter types of find() and removeprefix().
#pragma once

#include "bind/bind.h"
#include "types/text/algorithms.h"

namespace imugi::text {

template <class Traits, Search kSearch>
Result<Size> index(Thread& t, typename Traits::Self& self, typename Traits::Needle needle, Bound start, Bound end) {
  Size position = TRY(Traits::template search<kSearch>(t, self, needle, start, end));
  if (position < 0) return t.raise(exc::ValueError, Traits::kNotFound);
  return position;
}

template <class Traits, Side kSide>
Result<Ref<>> remove_affix(Thread& t, typename Traits::Self& self, typename Traits::Affix affix) {
  Size removed = Traits::has_affix(self, affix, Window(self.size, {}, {}), kSide) ? affix.size : 0;
  return kSide == Side::Left ? Traits::part(t, self, removed, self.size)
                             : Traits::part(t, self, 0, self.size - removed);
}

template <class Traits>
constexpr Method kSearchMethods[] = {
    method<Traits::template search<Search::First>>("find(sub[, start[, end]])",
                                                   "Return where sub first occurs within [start:end], or -1."),
    method<Traits::template search<Search::Last>>("rfind(sub[, start[, end]])",
                                                  "Return where sub last occurs within [start:end], or -1."),
    method<Traits::template search<Search::Count>>("count(sub[, start[, end]])",
                                                   "Count the separate occurrences of sub within [start:end]."),
    method<index<Traits, Search::First>>("index(sub[, start[, end]])",
                                         "Return where sub first occurs within [start:end], or raise ValueError."),
    method<index<Traits, Search::Last>>("rindex(sub[, start[, end]])",
                                        "Return where sub last occurs within [start:end], or raise ValueError."),
    method<Traits::template has_any_affix<Side::Left>>(
        "startswith(prefix[, start[, end]])",
        "Tell whether [start:end] begins with the prefix, or with one of a tuple of them."),
    method<Traits::template has_any_affix<Side::Right>>(
        "endswith(suffix[, start[, end]])",
        "Tell whether [start:end] ends with the suffix, or with one of a tuple of them."),
    method<remove_affix<Traits, Side::Left>>("removeprefix($self, prefix, /)",
                                             "Return a copy without this prefix, if it is there."),
    method<remove_affix<Traits, Side::Right>>("removesuffix($self, suffix, /)",
                                              "Return a copy without this suffix, if it is there."),
    method<Traits::template strip<Side::Both>>(Traits::kStrip,
                                               "Cut white space, or else any of the given characters, from both ends."),
    method<Traits::template strip<Side::Left>>(Traits::kLeftStrip,
                                               "Cut white space, or else any of the given characters, from the start."),
    method<Traits::template strip<Side::Right>>(Traits::kRightStrip,
                                                "Cut white space, or else any of the given characters, from the end."),
    method<Traits::template partition<Search::First>>("partition($self, sep, /)",
                                                      "Return (before, separator, after) for the first separator."),
    method<Traits::template partition<Search::Last>>("rpartition($self, sep, /)",
                                                     "Return (before, separator, after) for the last separator."),
    method<Traits::template split<false>>("split($self, /, sep=None, maxsplit=-1)",
                                          "List the parts between separators, or between runs of white space."),
    method<Traits::template split<true>>("rsplit($self, /, sep=None, maxsplit=-1)",
                                         "List the parts as split() does, counting maxsplit from the end."),
    method<Traits::split_lines>("splitlines($self, /, keepends=False)",
                                "List the lines, with their endings if keepends is true."),
    method<Traits::replace>("replace($self, old, new, count=-1, /)",
                            "Return a copy with new in the place of old, at most count times."),
};

}  // namespace imugi::text
