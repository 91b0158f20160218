// Choosing an instruction's specialised form from what it has just met, and filling its inline cache.
//
// A cache is valid while the versions in it are unchanged. Editing a class takes the version from it and its
// subclasses, and adding or removing a key takes it from a dict, so stale caches simply stop matching. None of these
// functions can fail, and none does the instruction's work.
#pragma once

#include "interp/unrolled.h"
#include "regcode/executable.h"

namespace imugi {

void specialise_load_global(Thread& t, Instruction& site, Frame& frame, Str& name);
void specialise_store_global(Thread& t, Instruction& site, Dict& globals, Str& name);
void specialise_load_attribute(Thread& t, Instruction& site, Object& owner, Str& name);
void specialise_load_method(Thread& t, Instruction& site, Object& owner, Str& name);
void specialise_store_attribute(Thread& t, Instruction& site, Object& owner, Str& name);
// Notes in the interpreter's table how instances of a type read and write a name, for sites that meet many types.
void classify_attribute(Thread& t, Type& type, Str& name);

Op specialised_call(Thread& t, Frame& frame, Instruction& site, Object& callee, Object* first, size_t count);
Op specialised_arithmetic(Op current, Object& left, Object& right);
Op specialised_comparison(Thread& t, const Instruction& site, Object& left, Object& right);
Op specialised_get_item(Thread& t, Object& container, Object& key);

// LoadAttrDescriptor's `index`, when no instance with inline attributes can have its own value by that name.
inline constexpr uint16_t kCannotBeShadowed = 1;

// The slot of __class__, if super() would take that and the first slot as they are; otherwise -1.
int class_cell_slot(Code& code);
Object* find_super_method(Thread& t, Frame& frame, Instruction& load, Object& cls, Object& self);

// The function that super(cls, self) would bind for a LoadMethodSuper; borrowed, or null if it is not that simple.
// While the MRO of `self` ends in that of `cls`, the answer depends on `cls` alone.
IMUGI_INLINE Object* super_method(Thread& t, Frame& frame, Instruction& load, Object& cls, Object& self) {
  Type& type = *self.type;
  if (is<Type>(cls) && cls.as<Type>().version == load.cache().version && load.cache().object != nullptr &&
      type.version != 0 && type.kind != Kind::Type) [[likely]] {
    Size position = type.mro->size - cls.as<Type>().mro->size;
    if (position >= 0 && type.mro->items[position] == &cls) return load.cache().object;
  }
  return find_super_method(t, frame, load, cls, self);
}

}  // namespace imugi
