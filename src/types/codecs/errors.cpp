// Calling error handlers, and the standard ones.

#include <algorithm>
#include <string>

#include "base/ascii.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "bind/bind.h"
#include "object/exception.h"
#include "types/codecs/codecs.h"
#include "types/codecs/coders.h"
#include "types/str/methods.h"

namespace imugi {
namespace {

constexpr char32_t kEscapedByteBase = 0xDC00;
bool is_escaped_byte(char32_t c) { return c >= kEscapedByteBase + 0x80 && c <= kEscapedByteBase + 0xFF; }

// One exception serves all the failures of a call, since making one copies the input.
Result<void> update_exception(Thread& t, Object& exception, Size start, Size end, std::string_view reason) {
  TRY(set_attribute(t, exception, "start", TRY(Int::make(t, start)).get()));
  TRY(set_attribute(t, exception, "end", TRY(Int::make(t, end)).get()));
  return set_attribute(t, exception, "reason", TRY(Str::make(t, reason)).get());
}

Result<Ref<Tuple>> call_error_handler(Thread& t, std::string_view name, Object& exception, Direction direction) {
  TRY(t.charge());
  Ref<> handler = TRY(lookup_error_handler(t, name));
  Ref<> result = TRY(call(t, *handler, exception));
  Tuple* pair = cast_if<Tuple>(*result);
  bool encoding = direction == Direction::Encode;
  if (pair != nullptr && pair->size == 2 && (is<Str>((*pair)[0]) || (encoding && is<Bytes>((*pair)[0]))))
    return result.cast<Tuple>();
  return t.raise(exc::TypeError, encoding ? "encoding error handler must return (str/bytes, int) tuple"
                                          : "decoding error handler must return (str, int) tuple");
}

Result<Size> resume_position(Thread& t, Object& given, Size size) {
  Size position = TRY(to_clamped_size(t, given));
  if (position < 0) position += size;
  if (position < 0 || position > size)
    return t.raise(exc::IndexError, "position {} from error handler out of bounds", position);
  return position;
}

// What a handler learns from its exception.
struct Problem {
  exc kind;
  Ref<> subject;  // Bytes for a decoding error, and otherwise a Str.
  Size start, end;

  Str& text() const { return subject->as<Str>(); }
  std::string_view bytes() const { return subject->as<Bytes>().view(); }
};

Result<Problem> read_problem(Thread& t, Object& error, std::initializer_list<exc> kinds) {
  const exc* kind =
      std::find_if(kinds.begin(), kinds.end(), [&](exc id) { return error.type->is_subtype_of(t.type(id)); });
  if (kind == kinds.end()) return t.raise(exc::TypeError, "don't know how to handle {} in error callback", *error.type);
  Ref<> subject = TRY(get_attribute(t, error, "object"));
  bool decoding = *kind == exc::UnicodeDecodeError;
  if (decoding ? !is<Bytes>(*subject) : !is<Str>(*subject)) {
    return t.raise(exc::TypeError, "object attribute {}",
                   t.is_none(*subject) ? "not set"
                   : decoding          ? "must be bytes"
                                       : "must be unicode");
  }
  Size size = subject->as<VarObject>().size;
  Size start = TRY(to_size(t, *TRY(get_attribute(t, error, "start")))),
       end = TRY(to_size(t, *TRY(get_attribute(t, error, "end"))));
  return Problem{*kind, std::move(subject), std::max<Size>(std::min(start, size - 1), 0),
                 std::min(std::max<Size>(end, 1), size)};
}

Result<Problem> read_any_problem(Thread& t, Object& error) {
  return read_problem(t, error, {exc::UnicodeEncodeError, exc::UnicodeDecodeError, exc::UnicodeTranslateError});
}

// Replaces each blamed character or byte by what `spell` writes.
template <class Spell>
Result<Ref<Tuple>> replace_each(Thread& t, const Problem& problem, Spell spell) {
  StrBuilder out(t);
  for (Size i = problem.start; i < problem.end; ++i) {
    spell(out, problem.kind == exc::UnicodeDecodeError ? static_cast<uint8_t>(problem.bytes()[i]) : problem.text()[i]);
  }
  return tuple_of(t, TRY(out.finish()), problem.end);
}

void append_hex_escape(StrBuilder& out, char32_t c) {
  char escape[kLongestHexEscape];
  out.append_ascii({escape, write_hex_escape(escape, c)});
}

Result<void> handle_strictly(Thread& t, Object& error) {
  if (!is<Exception>(error)) return t.raise(exc::TypeError, "codec must pass exception instance");
  return t.raise(retain(error));
}

Result<Ref<Tuple>> handle_by_ignoring(Thread& t, Object& error) {
  return tuple_of(t, "", TRY(read_any_problem(t, error)).end);
}

Result<Ref<Tuple>> handle_by_replacing(Thread& t, Object& error) {
  Problem problem = TRY(read_any_problem(t, error));
  if (problem.kind == exc::UnicodeDecodeError) return tuple_of(t, "\uFFFD", problem.end);
  return replace_each(t, problem, [&](StrBuilder& out, char32_t) {
    out.append(problem.kind == exc::UnicodeEncodeError ? U'?' : U'\uFFFD');
  });
}

Result<Ref<Tuple>> handle_with_backslashes(Thread& t, Object& error) {
  return replace_each(t, TRY(read_any_problem(t, error)), append_hex_escape);
}

Result<Ref<Tuple>> handle_with_references(Thread& t, Object& error) {
  return replace_each(t, TRY(read_problem(t, error, {exc::UnicodeEncodeError})),
                      [](StrBuilder& out, char32_t c) { out.append_ascii("&#" + std::to_string(c) + ';'); });
}

Result<Ref<Tuple>> handle_with_names(Thread& t, Object& error) {
  return replace_each(t, TRY(read_problem(t, error, {exc::UnicodeEncodeError})), [](StrBuilder& out, char32_t c) {
    std::string name = unicode::name(c);
    name.empty() ? append_hex_escape(out, c) : out.append_ascii("\\N{" + name + '}');
  });
}

Result<Ref<Tuple>> handle_by_escaping_bytes(Thread& t, Object& error) {
  Problem problem = TRY(read_problem(t, error, {exc::UnicodeEncodeError, exc::UnicodeDecodeError}));
  if (problem.kind == exc::UnicodeDecodeError) {
    Size end = problem.start;
    while (end < std::min(problem.end, problem.start + 4) && static_cast<uint8_t>(problem.bytes()[end]) >= 0x80) ++end;
    if (end == problem.start) return t.raise(retain(error));
    problem.end = end;
    return replace_each(
        t, problem, [](StrBuilder& out, char32_t byte) { out.append(static_cast<char32_t>(kEscapedByteBase + byte)); });
  }
  BytesBuilder out(t);
  for (Size i = problem.start; i < problem.end; ++i) {
    if (!is_escaped_byte(problem.text()[i])) return t.raise(retain(error));
    out.append(problem.text()[i] - kEscapedByteBase);
  }
  return tuple_of(t, TRY(out.finish()), problem.end);
}

// How a Unicode encoding would write a surrogate: in three bytes for UTF-8, and otherwise in one unit.
struct SurrogateForm {
  Size size = 0;  // Zero for any other encoding.
  bool big_endian = false;

  explicit SurrogateForm(std::string_view encoding) {
    std::string name;
    for (char c : encoding) {
      if (c != '-' && c != '_') name += ascii::to_lower(c);
    }
    big_endian = name.ends_with("be");
    if (big_endian || name.ends_with("le")) name.resize(name.size() - 2);
    size = name == "utf8" || name == "cp65001" ? 3 : name == "utf16" ? 2 : name == "utf32" ? 4 : 0;
  }

  std::string write(char32_t c) const {
    std::string bytes(size, '\0');
    for (Size i = 0; i < size; ++i) bytes[big_endian ? size - 1 - i : i] = static_cast<char>(c >> 8 * i);
    if (size == 3) utf8::encode(c, bytes.data());
    return bytes;
  }

  // Only a guess, to be confirmed by writing it.
  char32_t read(const char* bytes) const {
    if (size == 3) return 0xD000 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F);
    return static_cast<uint8_t>(bytes[big_endian ? size - 1 : 0]) |
           static_cast<uint8_t>(bytes[big_endian ? size - 2 : 1]) << 8;
  }
};

Result<Ref<Tuple>> handle_by_passing_surrogates(Thread& t, Object& error) {
  Problem problem = TRY(read_problem(t, error, {exc::UnicodeEncodeError, exc::UnicodeDecodeError}));
  Ref<> encoding = TRY(get_attribute(t, error, "encoding"));
  if (!is<Str>(*encoding)) return t.raise(exc::TypeError, "encoding attribute must be unicode");
  SurrogateForm form(TRY(encoding->as<Str>().utf8(t)));
  if (form.size == 0) return t.raise(retain(error));
  if (problem.kind == exc::UnicodeDecodeError) {
    std::string_view bytes = problem.bytes().substr(problem.start, form.size);
    char32_t c = std::ssize(bytes) == form.size ? form.read(bytes.data()) : 0;
    if (!unicode::is_surrogate(c) || form.write(c) != bytes) return t.raise(retain(error));
    return tuple_of(t, TRY(Str::from_character(t, c)), problem.start + form.size);
  }
  BytesBuilder out(t);
  for (Size i = problem.start; i < problem.end; ++i) {
    if (!unicode::is_surrogate(problem.text()[i])) return t.raise(retain(error));
    out.append(form.write(problem.text()[i]));
  }
  return tuple_of(t, TRY(out.finish()), problem.end);
}

constexpr Method kStandardHandlers[] = {
    function<handle_strictly>("strict_errors(error, /)"),
    function<handle_by_ignoring>("ignore_errors(error, /)"),
    function<handle_by_replacing>("replace_errors(error, /)"),
    function<handle_with_references>("xmlcharrefreplace_errors(error, /)"),
    function<handle_with_backslashes>("backslashreplace_errors(error, /)"),
    function<handle_with_names>("namereplace_errors(error, /)"),
    function<handle_by_passing_surrogates>("surrogatepass(error, /)"),
    function<handle_by_escaping_bytes>("surrogateescape(error, /)"),
};

}  // namespace

Result<void> add_standard_error_handlers(Thread& t, Dict& handlers) {
  for (const Method& row : kStandardHandlers) {
    Ref<Str> name = TRY(Str::make(t, row.name().substr(0, row.name().find('_'))));
    TRY(handlers.set(t, *name, TRY(NativeFunction::make(t, row, nullptr))));
  }
  return {};
}

Result<void> Decoder::fail(Size count, std::string_view reason) {
  if (errors == "ignore" || errors == "replace") {
    if (errors == "replace") out.append(U'\uFFFD');
    position += count;
    return {};
  }
  if (errors == "surrogateescape" && count == 1 && peek() >= 0x80) {
    out.append(static_cast<char32_t>(kEscapedByteBase + peek()));
    ++position;
    return {};
  }
  if (exception_) {
    TRY(update_exception(t, *exception_, position, position + count, reason));
  } else {
    exception_ = TRY(call(t, t.type(exc::UnicodeDecodeError), encoding, TRY(Bytes::make(t, input)), position,
                          position + count, reason));
  }
  Ref<Tuple> answer = TRY(call_error_handler(t, errors, *exception_, Direction::Decode));
  Ref<> subject = TRY(get_attribute(t, *exception_, "object"));
  if (!is<Bytes>(*subject)) return t.raise(exc::TypeError, "object attribute must be bytes");
  input = subject->as<Bytes>().view();
  exchanged_input_ = std::move(subject);
  position = TRY(resume_position(t, (*answer)[1], std::ssize(input)));
  out.append((*answer)[0].as<Str>());
  return {};
}

Result<Ref<Str>> Encoder::fail(Size end, const char* reason, Size unit) {
  if (errors == "ignore") position = end;
  if (errors == "surrogateescape" && unit == 1 && encoding != std::string_view("charmap")) {
    while (position < end && is_escaped_byte(text[position])) out.append(text[position++] - kEscapedByteBase);
  }
  if (position == end) {
    return retain(*t.singletons.empty_str);
  }
  if (exception_) {
    TRY(update_exception(t, *exception_, position, end, reason));
  } else {
    exception_ = TRY(call(t, t.type(exc::UnicodeEncodeError), encoding, text, position, end, reason));
  }
  Ref<Tuple> answer = TRY(call_error_handler(t, errors, *exception_, Direction::Encode));
  position = TRY(resume_position(t, (*answer)[1], text.size));
  if (is<Str>((*answer)[0])) return retain((*answer)[0].as<Str>());
  Bytes& bytes = (*answer)[0].as<Bytes>();
  if (bytes.size % unit != 0) return give_up();
  out.append(bytes.view());
  return retain(*t.singletons.empty_str);
}

}  // namespace imugi
