// The parts of str that other files use.
#pragma once

#include "object/str.h"

namespace imugi {

Result<bool> str_contains(Thread& t, Str& haystack, Str& needle);
Result<Ref<Str>> str_repr(Thread& t, Str& self);
Result<Ref<Str>> str_lower(Thread& t, Str& self);
Result<Ref<Str>> str_replace(Thread& t, Str& self, Str& old, Str& replacement, Size limit = -1);
Result<Ref<Str>> str_join(Thread& t, Str& self, Object& iterable);
bool str_is_identifier(Thread& t, Str& self);

// Writes \xhh, \uhhhh or \Uhhhhhhhh, and returns its end.
inline constexpr size_t kLongestHexEscape = 10;
char* write_hex_escape(char* out, char32_t character);

Table<Method> str_search_methods();
Table<Method> str_case_methods();
Table<Method> str_layout_methods();

Result<Ref<Dict>> str_make_translation(Thread& t, Object& from, Str* to, Str* deleted);

}  // namespace imugi
