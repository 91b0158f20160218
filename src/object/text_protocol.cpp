// repr(), str(), ascii() and format().
#include <algorithm>

#include "object/list.h"
#include "object/protocols.h"
#include "object/str_builder.h"

namespace imugi {

Result<Ref<Str>> repr(Thread& t, Object& object) {
  Recursion level(t);
  TRY(level.check(" while getting the repr of an object"));
  TRY(t.charge());
  Ref<> text = TRY(object.type->slots.repr(t, object));
  if (!is<Str>(*text)) return t.raise(exc::TypeError, "__repr__ returned non-string (type {})", *text->type);
  return text.cast<Str>();
}

Result<Ref<Str>> str(Thread& t, Object& object) {
  if (auto* text = cast_if_exact<Str>(object)) return retain(text);
  Recursion level(t);
  TRY(level.check(" while getting the str of an object"));
  Ref<> text = TRY(object.type->slots.str(t, object));
  if (!is<Str>(*text)) return t.raise(exc::TypeError, "__str__ returned non-string (type {})", *text->type);
  return text.cast<Str>();
}

Result<Ref<Str>> ascii_repr(Thread& t, Object& object) {
  Ref<Str> text = TRY(repr(t, object));
  if (text->is_ascii) return text;
  StrBuilder out(t);
  for (Size i = 0; i < text->size; ++i) {
    char32_t character = (*text)[i];
    if (character < 0x80) {
      out.append(character);
      continue;
    }
    int digits = character < 0x100 ? 2 : character < 0x10000 ? 4 : 8;
    out.append_ascii(digits == 2 ? "\\x" : digits == 4 ? "\\u" : "\\U");
    while (digits-- > 0) out.append("0123456789abcdef"[character >> (4 * digits) & 15]);
  }
  return out.finish();
}

Result<Ref<Str>> format_object(Thread& t, Object& object, Str* spec) {
  if (spec == nullptr) spec = t.singletons.empty_str;
  if (spec->size == 0 && (is_exact<Str>(object) || is_exact<Int>(object) || is_exact<Float>(object)))
    return str(t, object);
  Ref<> method = retain(object.type->lookup(t, "__format__"));
  if (!method) return t.raise(exc::TypeError, "Type {} doesn't define __format__", *object.type);
  Ref<> text = method->type->has(type_flag::kMethodLike)
                   ? TRY(call(t, *method, object, spec))
                   : TRY(call(t, *TRY(find_special(t, object, "__format__")), spec));
  if (!is<Str>(*text)) return t.raise(exc::TypeError, "__format__ must return a str, not {}", *text->type);
  return text.cast<Str>();
}

Result<bool> ReprScope::is_repeat() {
  if (!thread_.objects_in_repr) thread_.objects_in_repr = TRY(List::make(thread_));
  List& active = *thread_.objects_in_repr;
  if (std::find(active.begin(), active.end(), &object_) != active.end()) return true;
  TRY(active.append(thread_, retain(object_)));
  entered_ = true;
  return false;
}

ReprScope::~ReprScope() {
  List* active = thread_.objects_in_repr.get();
  if (entered_ && active != nullptr && !active->empty()) active->take(active->size - 1);
}

}  // namespace imugi
