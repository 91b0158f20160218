// _locale: the C library's locale, which belongs to the whole process.
#include <langinfo.h>
#include <libintl.h>

#include <climits>
#include <clocale>
#include <cwchar>

#include "modules/io/text_codec.h"
#include "modules/sandbox/sandbox.h"

namespace imugi {
namespace {

struct LocaleState {
  Ref<Type> error;
};

using WideText = Vector<wchar_t>;

Result<WideText> to_wide_text(Thread& t, Str& text) {
  WideText wide;
  TRY(wide.resize(t, text.size + 1));
  for (Size i = 0; i < text.size; ++i) {
    if ((wide[i] = text[i]) == 0) return t.raise(exc::ValueError, "embedded null character");
  }
  return wide;
}

Result<Ref<>> set_locale(Thread& t, int category, std::optional<CString> name) {
  const char* current = std::setlocale(category, nullptr);
  if (name && current != nullptr && std::strcmp(current, name->text) == 0) return system_text(t, current);
  if (name) {
    TRY(require_own_process(t, "setlocale()"));
    TRY(require(t, Permission::Environment, "setlocale()"));
  }
  if (const char* result = std::setlocale(category, name ? name->text : nullptr)) return system_text(t, result);
  return t.raise(*t.state<LocaleState>().error, name ? "unsupported locale setting" : "locale query failed");
}

// The group sizes, ending with 0 (repeat the last) or CHAR_MAX (no more groups).
Result<Ref<List>> digit_grouping(Thread& t, const char* sizes) {
  Ref<List> list = TRY(List::make(t));
  for (const char* size = sizes; *sizes != 0; ++size) {
    TRY(list->append(t, TRY(Int::make(t, *size))));
    if (*size == 0 || *size == CHAR_MAX) break;
  }
  return list;
}

Result<Ref<Dict>> number_conventions(Thread& t) {
  Ref<Dict> conventions = TRY(Dict::make(t));
  const lconv& c = *std::localeconv();
#define IMUGI_FIELD(name) \
  std::pair { Literal(#name), c.name }
  for (auto [name, text] : {IMUGI_FIELD(decimal_point), IMUGI_FIELD(thousands_sep), IMUGI_FIELD(int_curr_symbol),
                            IMUGI_FIELD(currency_symbol), IMUGI_FIELD(mon_decimal_point),
                            IMUGI_FIELD(mon_thousands_sep), IMUGI_FIELD(positive_sign), IMUGI_FIELD(negative_sign)}) {
    TRY(conventions->set(t, name, TRY(system_text(t, text))));
  }
  for (auto [name, number] :
       {IMUGI_FIELD(int_frac_digits), IMUGI_FIELD(frac_digits), IMUGI_FIELD(p_cs_precedes), IMUGI_FIELD(p_sep_by_space),
        IMUGI_FIELD(n_cs_precedes), IMUGI_FIELD(n_sep_by_space), IMUGI_FIELD(p_sign_posn), IMUGI_FIELD(n_sign_posn)}) {
    TRY(conventions->set(t, name, TRY(Int::make(t, number))));
  }
  for (auto [name, sizes] : {IMUGI_FIELD(grouping), IMUGI_FIELD(mon_grouping)}) {
    TRY(conventions->set(t, name, TRY(digit_grouping(t, sizes))));
  }
#undef IMUGI_FIELD
  return conventions;
}

Result<int> collate(Thread& t, Str& left, Str& right) {
  WideText first = TRY(to_wide_text(t, left)), second = TRY(to_wide_text(t, right));
  return std::wcscoll(first.data(), second.data());
}

Result<Ref<Str>> collation_key(Thread& t, Str& text) {
  WideText wide = TRY(to_wide_text(t, text)), key;
  TRY(key.resize(t, std::wcsxfrm(nullptr, wide.data(), 0) + 1));
  std::wcsxfrm(key.data(), wide.data(), key.size());
  for (wchar_t weight : key) {
    if (static_cast<uint32_t>(weight) > 0x10ffff) return t.raise(exc::ValueError, "collation key is out of range");
  }
  return Str::from_characters(t, reinterpret_cast<const uint32_t*>(key.data()), key.size() - 1);
}

constexpr Module::IntConstant kLocaleItems[] = {
    IMUGI_CONSTANT(CODESET),    IMUGI_CONSTANT(RADIXCHAR),  IMUGI_CONSTANT(THOUSEP),     IMUGI_CONSTANT(CRNCYSTR),
    IMUGI_CONSTANT(AM_STR),     IMUGI_CONSTANT(PM_STR),     IMUGI_CONSTANT(D_T_FMT),     IMUGI_CONSTANT(D_FMT),
    IMUGI_CONSTANT(T_FMT),      IMUGI_CONSTANT(T_FMT_AMPM), IMUGI_CONSTANT(YESEXPR),     IMUGI_CONSTANT(NOEXPR),
    IMUGI_CONSTANT(ERA),        IMUGI_CONSTANT(ERA_D_FMT),  IMUGI_CONSTANT(ERA_D_T_FMT), IMUGI_CONSTANT(ERA_T_FMT),
    IMUGI_CONSTANT(ALT_DIGITS), IMUGI_CONSTANT(DAY_1),      IMUGI_CONSTANT(DAY_2),       IMUGI_CONSTANT(DAY_3),
    IMUGI_CONSTANT(DAY_4),      IMUGI_CONSTANT(DAY_5),      IMUGI_CONSTANT(DAY_6),       IMUGI_CONSTANT(DAY_7),
    IMUGI_CONSTANT(ABDAY_1),    IMUGI_CONSTANT(ABDAY_2),    IMUGI_CONSTANT(ABDAY_3),     IMUGI_CONSTANT(ABDAY_4),
    IMUGI_CONSTANT(ABDAY_5),    IMUGI_CONSTANT(ABDAY_6),    IMUGI_CONSTANT(ABDAY_7),     IMUGI_CONSTANT(MON_1),
    IMUGI_CONSTANT(MON_2),      IMUGI_CONSTANT(MON_3),      IMUGI_CONSTANT(MON_4),       IMUGI_CONSTANT(MON_5),
    IMUGI_CONSTANT(MON_6),      IMUGI_CONSTANT(MON_7),      IMUGI_CONSTANT(MON_8),       IMUGI_CONSTANT(MON_9),
    IMUGI_CONSTANT(MON_10),     IMUGI_CONSTANT(MON_11),     IMUGI_CONSTANT(MON_12),      IMUGI_CONSTANT(ABMON_1),
    IMUGI_CONSTANT(ABMON_2),    IMUGI_CONSTANT(ABMON_3),    IMUGI_CONSTANT(ABMON_4),     IMUGI_CONSTANT(ABMON_5),
    IMUGI_CONSTANT(ABMON_6),    IMUGI_CONSTANT(ABMON_7),    IMUGI_CONSTANT(ABMON_8),     IMUGI_CONSTANT(ABMON_9),
    IMUGI_CONSTANT(ABMON_10),   IMUGI_CONSTANT(ABMON_11),   IMUGI_CONSTANT(ABMON_12),
};

// Other items are not strings at all.
Result<Ref<>> locale_item(Thread& t, int item) {
  for (const Module::IntConstant& known : kLocaleItems) {
    if (known.value == item) return system_text(t, nl_langinfo(item));
  }
  return t.raise(exc::ValueError, "unsupported langinfo constant");
}

// --- The C library's message catalogues, for programs that call C code with translations ---

const char* or_null(std::optional<CString> text) { return text ? text->text : nullptr; }

Result<Ref<>> translate_for(Thread& t, std::optional<CString> domain, CString message, int category) {
  return system_text(t, dcgettext(or_null(domain), message.text, category));
}
Result<Ref<>> translate_in(Thread& t, std::optional<CString> domain, CString message) {
  return translate_for(t, domain, message, LC_MESSAGES);
}
Result<Ref<>> translate(Thread& t, CString message) { return translate_in(t, std::nullopt, message); }

Result<Ref<>> choose_domain(Thread& t, std::optional<CString> domain) {
  return system_text(t, textdomain(or_null(domain)));
}
Result<Ref<>> bind_folder(Thread& t, CString domain, std::optional<Path> folder) {
  if (*domain.text == 0) return t.raise(exc::ValueError, "domain must be a non-empty string");
  return system_text(t, bindtextdomain(domain.text, folder ? folder->text() : nullptr));
}
Result<Ref<>> bind_encoding(Thread& t, CString domain, std::optional<CString> encoding) {
  return system_text(t, bind_textdomain_codeset(domain.text, or_null(encoding)));
}

constexpr Method kLocaleFunctions[] = {
    function<translate>("gettext($module, msg, /)"),
    function<translate_in>("dgettext($module, domain, msg, /)"),
    function<translate_for>("dcgettext($module, domain, msg, category, /)"),
    function<choose_domain>("textdomain($module, domain, /)"),
    function<bind_folder>("bindtextdomain($module, domain, dir, /)"),
    function<bind_encoding>("bind_textdomain_codeset($module, /, domain, codeset)"),
    function<set_locale>("setlocale($module, category, locale=None, /)"),
    function<number_conventions>("localeconv($module, /)"),
    function<collate>("strcoll($module, os1, os2, /)"),
    function<collation_key>("strxfrm($module, string, /)"),
    function<locale_item>("nl_langinfo($module, key, /)"),
    function<io::locale_encoding>("getencoding($module, /)"),
};

constexpr Module::IntConstant kLocaleConstants[] = {
    IMUGI_CONSTANT(LC_CTYPE),    IMUGI_CONSTANT(LC_TIME),    IMUGI_CONSTANT(LC_COLLATE), IMUGI_CONSTANT(LC_MESSAGES),
    IMUGI_CONSTANT(LC_MONETARY), IMUGI_CONSTANT(LC_NUMERIC), IMUGI_CONSTANT(LC_ALL),     IMUGI_CONSTANT(CHAR_MAX),
};

Result<void> set_up_locale(Thread& t, Module& module) {
  t.state<LocaleState>().error = TRY(module.add_exception(t, "locale.Error", t.type(exc::Exception)));
  TRY(module.add_constants(t, kLocaleItems));
  return module.add_constants(t, kLocaleConstants);
}

}  // namespace

extern constinit const ModuleSpec kLocaleModule = {"_locale", kLocaleFunctions, set_up_locale};

}  // namespace imugi
