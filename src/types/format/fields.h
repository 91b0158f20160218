// The syntax of str.format(): literal text and {name!conversion:spec} fields. Positions index the template.
#pragma once

#include "object/str.h"

namespace imugi {

struct TextRange {
  Size start = 0, end = 0;
  bool empty() const { return start == end; }
};

// Some literal text, and the field after it if there is one.
struct TemplatePiece {
  TextRange literal;
  bool has_field = false;
  TextRange name, spec;
  char32_t conversion = 0;
  bool spec_has_fields = false;
};

// Takes the next piece from the front of `rest`, which must not be empty.
Result<TemplatePiece> take_template_piece(Thread& t, Str& text, TextRange& rest);

// A field's name is a first part, then any number of .attribute and [item] parts.
struct NamePart {
  TextRange range;
  bool is_attribute = false;
  Size number = -1;  // If the part is all digits, and not an attribute.
};
Result<NamePart> take_first_name_part(Thread& t, Str& text, TextRange& name);
Result<NamePart> take_next_name_part(Thread& t, Str& text, TextRange& name);
// The part as an int or a str.
Result<Ref<>> name_part_object(Thread& t, Str& text, const NamePart& part);

}  // namespace imugi
