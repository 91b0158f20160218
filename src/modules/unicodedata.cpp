// unicodedata. Its functions are also the methods of `ucd_3_2_0`, which knows only the characters of Unicode 3.2.

#include <algorithm>

#include "base/ascii.h"
#include "base/hangul.h"
#include "base/unicode.h"
#include "bind/bind.h"
#include "modules/unicodedata_3_2.h"
#include "object/str_builder.h"

namespace imugi {
namespace {

extern const TypeSpec kOldDatabaseSpec;
constexpr char32_t kUnassigned = 0x378;

// Decompositions that were corrected after 3.2, from NormalizationCorrections.txt.
constexpr char32_t kOldDecompositions[][2] = {
    {0x2F868, 0x2136A}, {0x2F874, 0x5F33}, {0x2F91F, 0x43AB}, {0x2F95F, 0x7AAE}, {0x2F9BF, 0x4D57}};

struct OneCharacter {
  char32_t code;
  static Result<OneCharacter> convert(Thread& t, Object& argument, Where where) {
    if (is<Str>(argument) && argument.as<Str>().size == 1) return OneCharacter{argument.as<Str>()[0]};
    return where.mismatch(t, "a unicode character", argument);
  }
};

bool is_old(Object& database) { return database.type->spec == &kOldDatabaseSpec; }
bool knows(Object& database, char32_t c) { return !is_old(database) || unicode::assigned_in_3_2(c); }
char32_t as_known(Object& database, OneCharacter c) { return knows(database, c.code) ? c.code : kUnassigned; }

template <auto kField, auto& kOldValues>
const char* character_property(Thread&, Object& database, OneCharacter c) {
  const char* present = unicode::record(as_known(database, c)).*kField;
  return is_old(database) ? old_value_or(kOldValues, c.code, present) : present;
}

int character_combining(Thread&, Object& database, OneCharacter c) {
  return unicode::record(as_known(database, c)).combining;
}

int character_is_mirrored(Thread&, Object& database, OneCharacter c) {
  int present = unicode::has(as_known(database, c), unicode::kMirrored) ? 1 : 0;
  return is_old(database) ? old_value_or(kOldMirrorings, c.code, present) : present;
}
std::string character_decomposition(Thread&, Object& database, OneCharacter c) {
  return unicode::decomposition(as_known(database, c));
}

template <class Value>
Result<Ref<>> value_or_default(Thread& t, bool found, const Value& value, Object* fallback, const char* complaint) {
  if (found) return to_object(t, value);
  if (fallback == nullptr) return t.raise(exc::ValueError, complaint);
  return retain(fallback);
}

Result<Ref<>> character_decimal(Thread& t, Object& database, OneCharacter c, Object* fallback) {
  int value = unicode::decimal_value(as_known(database, c));
  if (is_old(database)) value = old_value_or(kOldDecimals, c.code, value);
  return value_or_default(t, value >= 0, value, fallback, "not a decimal");
}

Result<Ref<>> character_digit(Thread& t, Object&, OneCharacter c, Object* fallback) {
  int value = unicode::digit_value(c.code);
  return value_or_default(t, value >= 0, value, fallback, "not a digit");
}

Result<Ref<>> character_numeric(Thread& t, Object& database, OneCharacter c, Object* fallback) {
  auto value = unicode::numeric_value(as_known(database, c));
  return value_or_default(t, value.has_value(), value, fallback, "not a numeric character");
}

Result<Ref<>> character_name(Thread& t, Object& database, OneCharacter c, Object* fallback) {
  std::string name = unicode::name(as_known(database, c));
  return value_or_default(t, !name.empty(), name, fallback, "no such name");
}

Result<Ref<Str>> str_from_utf32(Thread& t, const std::u32string& text) {
  return Str::from_characters(t, reinterpret_cast<const uint32_t*>(text.data()), std::ssize(text));
}

bool is_alias(std::string_view name, char32_t c) {
  std::string own = unicode::name(c);
  return !std::equal(own.begin(), own.end(), name.begin(), name.end(),
                     [](char a, char b) { return a == ascii::to_upper(b); });
}

Result<Ref<Str>> look_up_name(Thread& t, Object& database, Object& given) {
  std::string_view name = is<Bytes>(given) ? given.as<Bytes>().view() : std::string_view();
  if (is<Str>(given)) name = TRY(given.as<Str>().utf8(t));
  if (!is<Str>(given) && !is<Bytes>(given))
    return t.raise(exc::TypeError, "a bytes-like object is required, not '{}'", *given.type);
  if (name.size() > 256) return t.raise(exc::KeyError, "name too long");
  auto c = unicode::lookup(name);
  if (c && !(is_old(database) && is_alias(name, *c))) return Str::from_character(t, *c);
  if (std::u32string sequence = unicode::lookup_sequence(name); !sequence.empty() && !is_old(database))
    return str_from_utf32(t, sequence);
  return t.raise(exc::KeyError, "undefined character name '{}'", name);
}

char32_t before_corrections(Object& database, char32_t c) {
  if (!is_old(database)) return c;
  for (const auto& [code, old] : kOldDecompositions) {
    if (c == code) return old;
  }
  return c;
}

// Whether text can be cut before `c`, and its two parts normalised apart. Only marks, and the vowels and last
// consonants of Hangul, join what is before them.
bool starts_afresh(unicode::Form form, char32_t c) {
  using enum unicode::Form;
  char32_t first = unicode::normalize(form == NFC || form == NFD ? NFD : NFKD, {&c, 1})[0];
  return unicode::record(first).category[0] != 'M' &&
         (first < hangul::kFirstVowel || first >= hangul::kNoTail + hangul::kTails);
}

Result<Ref<Str>> normalize_text(Thread& t, Object& database, Str& form_name, Str& text) {
  constexpr std::string_view kForms[] = {"NFC", "NFD", "NFKC", "NFKD"};
  size_t form = 0;
  while (form < std::size(kForms) && !form_name.equals(kForms[form])) ++form;
  if (form == std::size(kForms) && text.size > 0) return t.raise(exc::ValueError, "invalid normalization form");
  if (text.is_ascii) return retain(text);

  // Working in stretches keeps the memory outside the interpreter's heap small. Nothing combines across a character
  // that the database lacks. Only a run of marks can make a stretch longer than usual.
  constexpr Size kUsualStretch = 1024, kScratchPerCharacter = 32;
  StrBuilder out(t);
  for (Size start = 0, end = 0; start < text.size; start = end) {
    for (; end < text.size && knows(database, text[end]); ++end) {
      if (end - start < kUsualStretch) continue;
      if (starts_afresh(static_cast<unicode::Form>(form), text[end])) break;
      TRY(t.charge());
    }
    TRY(t.charge((end - start) / 16));
    Heap::Reservation scratch;
    TRY(t.reserve(scratch, (end - start) * kScratchPerCharacter));
    std::u32string stretch(end - start, 0);
    for (Size i = start; i < end; ++i) stretch[i - start] = before_corrections(database, text[i]);
    for (char32_t c : unicode::normalize(static_cast<unicode::Form>(form), stretch)) out.append(c);
    if (end < text.size && !knows(database, text[end])) out.append(text[end++]);
  }
  Ref<Str> result = TRY(out.finish());
  return result->equals(text) ? retain(text) : std::move(result);
}

Result<bool> text_is_normalized(Thread& t, Object& database, Str& form, Str& text) {
  return TRY(normalize_text(t, database, form, text)).get() == &text;
}

constexpr Method kDatabaseMethods[] = {
    method<character_property<&unicode::Record::category, kOldCategories>>("category($self, chr, /)"),
    method<character_property<&unicode::Record::bidirectional, kOldDirections>>("bidirectional($self, chr, /)"),
    method<character_combining>("combining($self, chr, /)"),
    method<character_property<&unicode::Record::east_asian_width, kOldWidths>>("east_asian_width($self, chr, /)"),
    method<character_is_mirrored>("mirrored($self, chr, /)"),
    method<character_decomposition>("decomposition($self, chr, /)"),
    method<character_decimal>("decimal($self, chr, default=?, /)"),
    method<character_digit>("digit($self, chr, default=?, /)"),
    method<character_numeric>("numeric($self, chr, default=?, /)"),
    method<character_name>("name($self, chr, default=?, /)"),
    method<look_up_name>("lookup($self, name, /)"),
    method<normalize_text>("normalize($self, form, unistr, /)"),
    method<text_is_normalized>("is_normalized($self, form, unistr, /)"),
};

const char* old_database_version(Thread&, Object&) { return "3.2.0"; }
constexpr Accessor kOldDatabaseAccessors[] = {getter<old_database_version>("unidata_version")};

constinit const TypeSpec kOldDatabaseSpec = {
    .name = "unicodedata.UCD", .methods = kDatabaseMethods, .accessors = kOldDatabaseAccessors};

Result<void> set_up_unicodedata(Thread& t, Module& module) {
  TRY(module.add(t, "unidata_version", unicode::kVersion));
  TRY(module.add(t, "ucd_3_2_0", allocate<Object>(t, t.type(kOldDatabaseSpec))));
  return module.add_types(t, {&kOldDatabaseSpec});
}

}  // namespace

extern constinit const ModuleSpec kUnicodedataModule = {"unicodedata", kDatabaseMethods, set_up_unicodedata};

}  // namespace imugi
