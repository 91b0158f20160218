// The exceptions that point into a text: SyntaxError and the Unicode errors.
#include "object/characters.h"
#include "types/exceptions/parts.h"

namespace imugi {
namespace {

using SyntaxError = SyntaxErrorException;
using UnicodeError = UnicodeErrorException;

Result<void> init_syntax_error(Thread& t, SyntaxError& self, const Args& args) {
  TRY(init_base_exception(t, self, args));
  if (args.count >= 1) self.fields[SyntaxError::kMessage] = retain(args[0]);
  if (args.count != 2) return {};
  Ref<Tuple> location = TRY(Tuple::from_iterable(t, args[1]));
  if (location->size < 4 || location->size > 6) {
    return t.raise(exc::TypeError, "function takes at {} arguments ({} given)",
                   location->size < 4 ? "least 4" : "most 6", location->size);
  }
  for (Size i = 0; i < 6; ++i)
    self.fields[SyntaxError::kFilename + i] = retain(i < location->size ? location->items[i] : nullptr);
  if (location->size == 5) return t.raise(exc::TypeError, "end_offset must be provided when end_lineno is provided");
  return {};
}

Result<Ref<Str>> syntax_error_text(Thread& t, SyntaxError& self) {
  Field<>&filename = self.fields[SyntaxError::kFilename], &line = self.fields[SyntaxError::kLine];
  std::string where;
  bool has_filename = filename && is<Str>(*filename), has_line = line && is_exact<Int>(*line);
  if (has_filename) where = lenient_utf8(filename->as<Str>());
  where.erase(0, where.rfind('/') + 1);
  if (has_line) where += (has_filename ? ", line " : "line ") + std::to_string(line->as<Int>().to_int64().value_or(-1));
  return Str::format(t, has_filename || has_line ? "{} ({})" : "{}",
                     Text{*t.or_none(self.fields[SyntaxError::kMessage].get())}, where);
}

// ([encoding,] object, start, end, reason)
template <UnicodeAction kAction>
Result<void> init_unicode_error(Thread& t, UnicodeError& self, const Args& args) {
  constexpr Size kObjectIndex = kAction == UnicodeAction::Translate ? 0 : 1, kCount = kObjectIndex + 4;
  TRY(init_base_exception(t, self, args));
  if (args.count != kCount)
    return t.raise(exc::TypeError, "function takes exactly {} arguments ({} given)", kCount, args.count);
  for (Size i : {Size{0}, kAction == UnicodeAction::Encode ? kObjectIndex : 0, kCount - 1}) {
    if (!is<Str>(args[i]))
      return t.raise(exc::TypeError, "argument {} must be str, not {}", i + 1,
                     t.is_none(args[i]) ? "None" : args[i].type->name());
  }
  Ref<> object = retain(args[kObjectIndex]);
  if (kAction == UnicodeAction::Decode && !is<Bytes>(*object))
    object = TRY(Bytes::make(t, TRY(get_buffer(t, *object)).view()));
  self.start = TRY(to_int64(t, args[kObjectIndex + 1]));
  self.end = TRY(to_int64(t, args[kObjectIndex + 2]));
  self.fields[UnicodeError::kEncoding] = retain(kObjectIndex > 0 ? &args[0] : nullptr);
  self.fields[UnicodeError::kObject] = std::move(object);
  self.fields[UnicodeError::kReason] = retain(args[kCount - 1]);
  return {};
}

template <UnicodeAction kAction>
Result<Ref<Str>> unicode_error_text(Thread& t, UnicodeError& self) {
  constexpr bool kDecodes = kAction == UnicodeAction::Decode;
  Ref<> object = retain(self.fields[UnicodeError::kObject]);
  if (!object) return retain(*t.singletons.empty_str);
  Ref<Str> action =
      TRY(kAction == UnicodeAction::Translate
              ? Str::make(t, "can't translate")
              : Str::format(t, "'{}' codec can't {}", Text{*t.or_none(self.fields[UnicodeError::kEncoding].get())},
                            kDecodes ? "decode" : "encode"));
  Ref<Str> reason = TRY(str(t, *t.or_none(self.fields[UnicodeError::kReason].get())));
  bool is_readable = kDecodes ? is<Bytes>(*object) : is<Str>(*object);
  if (!is_readable || self.start < 0 || self.start >= object->as<VarObject>().size || self.end != self.start + 1) {
    return Str::format(t, "{} {} in position {}-{}: {}", *action, kDecodes ? "bytes" : "characters", self.start,
                       self.end - 1, *reason);
  }
  uint32_t culprit = kDecodes ? object->as<Bytes>().span()[self.start] : object->as<Str>()[self.start];
  const char* format = kDecodes            ? "{} byte 0x{:02x} in position {}: {}"
                       : culprit <= 0xff   ? "{} character '\\x{:02x}' in position {}: {}"
                       : culprit <= 0xffff ? "{} character '\\u{:04x}' in position {}: {}"
                                           : "{} character '\\U{:08x}' in position {}: {}";
  return Str::format(t, format, *action, culprit, self.start, *reason);
}

template <Size UnicodeError::*kBound>
constexpr Accessor unicode_error_bound(const char* name) {
  Accessor row = member<kBound>(name);
  row.set = [](Thread& t, Object& self, Object* value) -> Result<void> {
    if (value == nullptr) return t.raise(exc::TypeError, "can't delete numeric/char attribute");
    if (!is<Int>(*value)) return t.raise(exc::TypeError, "an integer is required");
    self.as<UnicodeError>().*kBound = TRY(to_int64(t, *value));
    return {};
  };
  return row;
}

}  // namespace

void fill_syntax_error_slots(Slots& s) {
  s.init = slot<init_syntax_error>;
  s.str = slot<syntax_error_text>;
}

constinit const Accessor kSyntaxErrorAccessors[] = {
    exception_field<SyntaxError::kMessage>("msg"),
    exception_field<SyntaxError::kFilename>("filename"),
    exception_field<SyntaxError::kLine>("lineno"),
    exception_field<SyntaxError::kOffset>("offset"),
    exception_field<SyntaxError::kText>("text"),
    exception_field<SyntaxError::kEndLine>("end_lineno"),
    exception_field<SyntaxError::kEndOffset>("end_offset"),
    exception_field<SyntaxError::kPrintFileAndLine>("print_file_and_line"),
};

template <UnicodeAction kAction>
void fill_unicode_error_slots(Slots& s) {
  s.construct = construct_exception<Exception>;
  s.init = slot<init_unicode_error<kAction>>;
  s.str = slot<unicode_error_text<kAction>>;
}
template void fill_unicode_error_slots<UnicodeAction::Encode>(Slots&);
template void fill_unicode_error_slots<UnicodeAction::Decode>(Slots&);
template void fill_unicode_error_slots<UnicodeAction::Translate>(Slots&);

constinit const Accessor kUnicodeErrorAccessors[] = {
    exception_field<UnicodeError::kEncoding>("encoding"), exception_field<UnicodeError::kObject>("object"),
    exception_field<UnicodeError::kReason>("reason"),     unicode_error_bound<&UnicodeError::start>("start"),
    unicode_error_bound<&UnicodeError::end>("end"),
};

}  // namespace imugi
