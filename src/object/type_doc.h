// A type's docstring may begin with its signature, for `inspect`: "name(parameters)\n--\n\n".
#pragma once

#include "object/convert.h"

namespace imugi {

struct TypeDoc {
  std::string_view signature;  // With its parentheses; empty if there is none.
  std::string_view text;
};

inline TypeDoc split_doc(std::string_view type_name, std::string_view doc) {
  constexpr std::string_view kEnd = ")\n--\n\n";
  std::string_view name = type_name.substr(type_name.rfind('.') + 1);
  size_t end = doc.find(kEnd);
  if (end == std::string_view::npos || end > doc.find("\n\n") || !doc.starts_with(name) || doc[name.size()] != '(')
    return {{}, doc};
  return {doc.substr(name.size(), end + 1 - name.size()), doc.substr(end + kEnd.size())};
}

inline Result<Ref<>> native_type_doc(Thread& t, const TypeSpec& spec) {
  return spec.doc != nullptr ? to_object(t, split_doc(spec.name, spec.doc).text) : t.none();
}

}  // namespace imugi
