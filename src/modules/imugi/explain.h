// The functions of _imugi that read facts for why(), layout(), heap(), holders() and the audit. They word nothing;
// lib/_imugi.pyi describes what each gives.
#pragma once

#include "object/list.h"
#include "object/tuple.h"

namespace imugi {

Result<Ref<Tuple>> object_origin(Thread& t, Object& object);
Result<Ref<>> compilation_record(Thread& t, uint64_t number, Str* filename);
void start_audit(Thread& t);
Result<Ref<List>> stop_audit(Thread& t);

Result<Ref<Tuple>> object_memory(Thread& t, Object& object, Size most_items);
Result<Ref<Tuple>> take_census(Thread& t, Type& ignored, bool compares_strings);
Result<Ref<Tuple>> find_holders(Thread& t, Object& object);

}  // namespace imugi
