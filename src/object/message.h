// The arguments of t.raise() and Str::format(): values for {fmt}-style templates, erased so that callers stay small.
#pragma once

#include <string_view>
#include <type_traits>

#include "object/object.h"

namespace imugi {

// Formats as repr(object); if that fails, its exception is the one raised.
struct Repr {
  Object& object;
};

// Formats as str(object).
struct Text {
  Object& object;
};

// A Str gives its text, a Type its name(), and a `const void*` its address.
struct Piece {
  enum class Form : uint8_t { Signed, Unsigned, Real, Character, Utf8, Address, Str, Type, Repr, Text };

  template <std::integral T>
  Piece(T value) : form(std::is_signed_v<T> ? Form::Signed : Form::Unsigned), integer(static_cast<int64_t>(value)) {}
  Piece(char value) : form(Form::Character), integer(static_cast<unsigned char>(value)) {}
  Piece(char32_t value) : form(Form::Character), integer(value) {}
  Piece(double value) : form(Form::Real), real(value) {}
  Piece(const char* text) : Piece(std::string_view(text)) {}
  template <std::convertible_to<std::string_view> T>
  Piece(const T& text)
      : form(Form::Utf8), pointer(std::string_view(text).data()), size(std::string_view(text).size()) {}
  Piece(const void* address) : form(Form::Address), pointer(address) {}
  Piece(const Str& text) : form(Form::Str), pointer(&text) {}
  Piece(const Type& type) : form(Form::Type), pointer(&type) {}
  Piece(Repr value) : form(Form::Repr), pointer(&value.object) {}
  Piece(Text value) : form(Form::Text), pointer(&value.object) {}

  Form form;
  union {
    int64_t integer;
    double real;
    const void* pointer;
  };
  size_t size = 0;
};

}  // namespace imugi
