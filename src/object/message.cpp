// Str::format(): {fmt}'s templates, written straight into a string. Only a field with a specification needs {fmt}.

#include <fmt/core.h>

#include <charconv>

#include <algorithm>
#include "object/characters.h"
#include "object/protocols.h"
#include "object/str_builder.h"
#include "object/vector.h"

namespace imugi {
namespace {

Result<void> append_piece(Thread& t, StrBuilder& out, const Piece& piece, std::string_view spec) {
  auto append_value = [&](const auto& value) {
    out.append(fmt::format(fmt::runtime('{' + std::string(spec) + '}'), value));
  };
  auto append_utf8 = [&](std::string_view text) { spec.empty() ? out.append(text) : append_value(text); };
  auto append_str = [&](Str& text) { spec.empty() ? out.append(text) : append_value(lenient_utf8(text)); };
  auto* object = static_cast<Object*>(const_cast<void*>(piece.pointer));
  switch (piece.form) {
    case Piece::Form::Signed: append_value(piece.integer); break;
    case Piece::Form::Unsigned: append_value(static_cast<uint64_t>(piece.integer)); break;
    case Piece::Form::Real: append_value(piece.real); break;
    case Piece::Form::Address: append_value(piece.pointer); break;
    case Piece::Form::Character:
      spec.empty() ? out.append(static_cast<char32_t>(piece.integer)) : append_value(piece.integer);
      break;
    case Piece::Form::Utf8: append_utf8({static_cast<const char*>(piece.pointer), piece.size}); break;
    case Piece::Form::Str: append_str(object->as<Str>()); break;
    case Piece::Form::Type: append_utf8(object->as<Type>().name()); break;
    case Piece::Form::Repr: append_str(*TRY(repr(t, *object))); break;
    case Piece::Form::Text: append_str(*TRY(str(t, *object))); break;
  }
  return {};
}

// A __repr__ or __str__ may drop the last reference to any object that the message names, its own included.
Result<void> hold_objects(Thread& t, std::initializer_list<Piece> pieces, Vector<Ref<>>& held) {
  using enum Piece::Form;
  if (std::ranges::none_of(pieces, [](const Piece& piece) { return piece.form == Repr || piece.form == Text; }))
    return {};
  for (const Piece& piece : pieces) {
    if (piece.form == Repr || piece.form == Text || piece.form == Str || piece.form == Type)
      TRY(held.push(t, retain(static_cast<Object*>(const_cast<void*>(piece.pointer)))));
  }
  return {};
}

}  // namespace

Result<Ref<Str>> Str::format_pieces(Thread& t, const char* format, std::initializer_list<Piece> pieces) {
  Vector<Ref<>> held;
  TRY(hold_objects(t, pieces, held));
  StrBuilder out(t);
  for (size_t next = 0;;) {
    size_t plain = std::strcspn(format, "{}");
    out.append(std::string_view(format, plain));
    format += plain;
    if (*format == '\0') return out.finish();
    const char* close = *format == '{' && format[1] != '{' ? std::strchr(format, '}') : nullptr;
    size_t index = next;
    const char* spec = close != nullptr ? std::from_chars(format + 1, close, index).ptr : nullptr;
    if (close != nullptr && index < pieces.size()) {
      TRY(append_piece(t, out, pieces.begin()[index], {spec, close}));
      format = close + 1;
      ++next;
    } else {
      out.append(*format);
      format += format[0] == format[1] ? 2 : 1;
    }
  }
}

}  // namespace imugi
