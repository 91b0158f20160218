// Source text: decoded to UTF-8, with every line ending turned into "\n".
#pragma once

#include <string>
#include <string_view>

#include "syntax/compilation.h"

namespace imugi {

struct SourceText {
  std::string text;
  bool has_encoding = false;  // Declared or known. Without one, CPython gives error offsets in bytes.

  // With its line ending; empty beyond the text. `number` counts from 1.
  std::string_view line(int number) const;
};

// Follows a byte order mark or a coding line. Undeclared text is checked only where the tokenizer reads it.
SourceText decode_source(Compilation& compilation, std::string_view bytes);

// The name in a coding line among the first two lines, or empty.
std::string declared_encoding(std::string_view bytes);

// What a UnicodeDecodeError says about these bytes, or empty if they are valid UTF-8.
std::string describe_invalid_utf8(std::string_view bytes);

}  // namespace imugi
