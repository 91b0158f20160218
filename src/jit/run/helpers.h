// The general cases of instructions, as compiled code calls them. Any of these may run Python code.
//
// Each gives an owned object, kTrue or zero; or else kRaised. Operands are borrowed unless it says otherwise.
#pragma once

#include "interp/stack_ops.h"
#include "object/generator.h"
#include "object/native_function.h"
#include "object/protocols.h"

namespace imugi::jit::helper {

Result<Ref<>> compute(Thread& t, Object& left, Object& right, BinaryOp op);
// These two take the left text over, and grow it if nothing else holds it. The first has it in the row, even on
// failure.
uintptr_t append_text(Thread& t, Ref<Str>* row, Str& right);
Result<Ref<>> extend_text(Thread& t, Str* owned_left, Str& right);
uintptr_t test_comparison(Thread& t, Object& left, Object& right, CompareOp op);
uintptr_t test_truth(Thread& t, Object& object);
uintptr_t test_membership(Thread& t, Object& item, Object& container);
Result<Ref<>> negate_truth(Thread& t, Object& object);
Result<Ref<>> membership(Thread& t, Object& item, Object& container, bool sense);
Result<Ref<>> measure(Thread& t, Object& object);

Result<Ref<>> load_item(Thread& t, Object& container, Object& key);
uintptr_t store_item(Thread& t, Object& container, Object& key, Object& value);
// For a native sequence, which never keeps the slice. The row has its start, stop and step.
Result<Ref<>> load_slice(Thread& t, Object& sequence, Object** row);
uintptr_t store_slice(Thread& t, Object& sequence, Object** row, Object& value);
Result<Ref<>> load_attribute(Thread& t, Object& owner, Str& name);
Result<Ref<>> read_accessor(Thread& t, Object& owner, Str& name, const Accessor& accessor);
uintptr_t store_attribute(Thread& t, Object& owner, Str& name, Object& value);
// Leaves in the row what LoadMethod leaves in its two registers.
uintptr_t find_method(Thread& t, Object& owner, Str& name, Object** row);
Result<Ref<>> find_global(Thread& t, Function& function, Str& name);
uintptr_t store_global(Thread& t, Function& function, Str& name, Object& value);
uintptr_t store_in_namespace(Thread& t, Frame& frame, Str& name, Object& value);

// The items go to the row, last one first.
uintptr_t unpack_into(Thread& t, Object& iterable, int count, Object** row);
Maybe next(Thread& t, Object& iterator);
// The row then says whether the delegate has returned.
Result<Ref<>> send(Thread& t, Object& delegate, Object& value, uintptr_t* row);
// Ends a generator whose frame is up to date, but not entered. Gives `result`.
Object* end_generator(Thread& t, Generator& generator, Object* result);

// Takes over the row: a method or null, the callee, and the arguments.
uintptr_t call(Thread& t, Object** row, int count, Tuple* keywords);
// Takes over the row: the callee, its arguments and perhaps its keywords.
uintptr_t call_with_unpacking(Thread& t, Object** row, bool has_keywords);
Result<Ref<>> call_native(Thread& t, const Method& method, Object* self, Object** row, int count, Tuple* keywords);

using StackOperation = Result<void> (*)(Thread&, Frame&, Field<>*, int);
// `function` may be null, unless the operation needs the globals.
uintptr_t run_on_row(Thread& t, StackOperation operation, Field<>* top, int argument, Code& code, Function* function);

}  // namespace imugi::jit::helper
