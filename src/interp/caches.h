// Choosing an instruction's specialised form from what it has just met, and filling its inline cache.
//
// A cache is valid while the versions in it are unchanged. Editing a class takes the version from it and its
// subclasses, and adding or removing a key takes it from a dict, so stale caches simply stop matching. None of these
// functions can fail, and none does the instruction's work.
#pragma once

#include "regcode/executable.h"

namespace imugi {

void specialise_load_global(Thread& t, Instruction& site, Frame& frame, Str& name);
void specialise_store_global(Thread& t, Instruction& site, Dict& globals, Str& name);
void specialise_load_attribute(Thread& t, Instruction& site, Object& owner, Str& name);
void specialise_load_method(Thread& t, Instruction& site, Object& owner, Str& name);
void specialise_store_attribute(Thread& t, Instruction& site, Object& owner, Str& name);
// The form that is chosen is sure to accept this very call.
Op specialised_call(Thread& t, Object& callee, Object* first, size_t count, bool has_keywords);
Op specialised_arithmetic(Op general, Object& left, Object& right);

}  // namespace imugi
