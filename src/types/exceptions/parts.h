// What the files of this folder share.
#pragma once

#include "bind/bind.h"
#include "types/exceptions/exceptions.h"

namespace imugi {

Result<void> init_base_exception(Thread& t, Object& self, const Args& args);
Result<Ref<>> base_exception_text(Thread& t, Object& self);

// A layout whose own fields all start as zero inherits construct_exception<Exception>, so that Exception.__new__ can
// make it.
template <class Layout>
Result<Ref<>> construct_exception(Thread& t, Type& type, const Args& args) {
  Ref<Tuple> values = TRY(Tuple::from_items(t, {args.values, static_cast<size_t>(args.count)}));
  Ref<Layout> self = TRY(allocate<Layout>(t, type));
  self->args = std::move(values);
  return self;
}

template <size_t kIndex>
constexpr Accessor exception_field(const char* name, bool is_writable = true) {
  using Layout = ExceptionWith<kIndex + 1>;
  auto set = [](Thread&, Object& self, Object* value) -> Result<void> {
    self.as<Layout>().fields[kIndex] = retain(value);
    return {};
  };
  return {name, [](Thread& t, Object& self) { return to_object(t, self.as<Layout>().fields[kIndex]); },
          is_writable ? +set : nullptr, true};
}

// The specs below hold only what a type adds to its base. The table in hierarchy.cpp supplies the name, base and flags.

void fill_os_error_slots(Slots& s);
extern const Method kOSErrorMethods[1];
extern const Accessor kOSErrorAccessors[5];
inline constexpr TypeSpec kOSErrorParts = {.layout = layout_of<OSErrorException>(),
                                           .slots = fill_os_error_slots,
                                           .methods = kOSErrorMethods,
                                           .accessors = kOSErrorAccessors};

void fill_syntax_error_slots(Slots& s);
extern const Accessor kSyntaxErrorAccessors[8];
inline constexpr TypeSpec kSyntaxErrorParts = {
    .layout = layout_of<SyntaxErrorException>(), .slots = fill_syntax_error_slots, .accessors = kSyntaxErrorAccessors};

void fill_exception_group_slots(Slots& s);
extern const Method kExceptionGroupMethods[4];
extern const Accessor kExceptionGroupAccessors[2];
inline constexpr TypeSpec kExceptionGroupParts = {.layout = layout_of<ExceptionGroup>(),
                                                  .slots = fill_exception_group_slots,
                                                  .methods = kExceptionGroupMethods,
                                                  .accessors = kExceptionGroupAccessors};

enum class UnicodeAction : uint8_t { Encode, Decode, Translate };
template <UnicodeAction kAction>
void fill_unicode_error_slots(Slots& s);
extern const Accessor kUnicodeErrorAccessors[5];
template <UnicodeAction kAction>
constexpr TypeSpec unicode_error_parts() {
  return {.layout = layout_of<UnicodeErrorException>(),
          .slots = fill_unicode_error_slots<kAction>,
          .accessors = kUnicodeErrorAccessors};
}

}  // namespace imugi
