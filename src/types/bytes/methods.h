// What the files of bytes and bytearray share among themselves. Where `self` is a VarObject, it is one or the other.
#pragma once

#include "object/characters.h"
#include "types/bytes/bytes.h"
#include "types/codecs/codecs.h"

namespace imugi {

inline Characters<uint8_t> byte_span(std::string_view bytes) {
  return {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
}
inline uint8_t* byte_data(Object& self) {
  return is<Bytes>(self) ? self.as<Bytes>().data : self.as<ByteArray>().data();
}

// A new value of the same built-in type as `self`: with these contents, or this many unset ones.
Result<Ref<>> bytes_like(Thread& t, VarObject& self, std::string_view contents);
Result<Ref<>> unset_bytes_like(Thread& t, VarObject& self, Size size);
// self[start:end], which for the whole of exact bytes is `self`.
Result<Ref<>> bytes_part(Thread& t, VarObject& self, Size start, Size end);

// An int from 0 to 255.
Result<uint8_t> to_byte(Thread& t, Object& value, const char* complaint = "byte must be in range(0, 256)");
// What bytes(...) and bytearray(...) make of their arguments; `name` is that of the type.
Result<Ref<Bytes>> bytes_from_arguments(Thread& t, const char* name, Object* source, OmissibleName encoding,
                                        OmissibleName errors);
// From a buffer, or an iterable of small ints.
Result<Ref<Bytes>> collect_bytes(Thread& t, Object& source, const char* name);

// The slots that both types have.
void set_common_bytes_slots(Slots& s);
Result<Ref<Int>> bytes_item(Thread& t, VarObject& self, Size index);
Result<bool> bytes_contains(Thread& t, VarObject& self, Object& item);
Result<void> warn_of_bytes(Thread& t, const char* message);  // Under the option -b.

Result<Ref<>> bytes_from_hex(Thread& t, Type& type, Str& text);
Result<Ref<Bytes>> bytes_make_translation(Thread& t, const Buffer& from, const Buffer& to);
Result<void> add_common_bytes_methods(Thread& t, Type& type, Dict& dict);
Table<Method> bytes_search_methods();

}  // namespace imugi
