#include "jit/run/helpers.h"

#include "bind/bind.h"
#include "interp/caches.h"
#include "interp/general.h"
#include "interp/tiering.h"
#include "jit/run/recipe.h"
#include "object/iterators.h"
#include "types/exceptions/exceptions.h"
#include "types/int/arithmetic.h"
#include "types/set/set.h"

namespace imugi::jit::helper {

namespace {

uintptr_t answer(Result<bool> result) { return result.failed() ? kRaised : result.take() ? kTrue : 0; }

uintptr_t outcome(Result<void> result) { return result.failed() ? kRaised : 0; }

uintptr_t outcome(Result<Ref<>> result) { return object_or_raised(result.or_null().release()); }

const Interpreter::CachedAttribute* known_attribute(Thread& t, Type& type, Str& name) {
  auto& known = attribute_cache_entry(t.interpreter, type.version, &name);
  if (known.version == type.version && known.name == &name && known.reading != Access::Unknown) [[likely]]
    return &known;
  classify_attribute(t, type, name);
  return nullptr;
}

// Null proves nothing.
Object* own_value(Object& owner, const Interpreter::CachedAttribute& known) {
  if (known.reading == Access::Slot) return pointer_at(owner, known.value->as<Descriptor>().offset);
  if (known.reading != Access::Inline) return nullptr;
  InlineAttributes& attributes = InlineAttributes::of(owner);
  return known.inline_index < attributes.capacity ? attributes.value(known.inline_index) : nullptr;
}

// A slice on the native stack, which owns nothing.
struct BorrowedSlice : Object {
  BorrowedSlice(Thread& t, Object** row) : parts{row[0], row[1], row[2]} {
    static_assert(sizeof(BorrowedSlice) == sizeof(Slice));
    refcount = 1;
    type = t.types.slice;
  }
  Object& get() { return *this; }

  Object* parts[3];
};

// Whatever only needs to know whose code is running.
Frame header_for(Code& code, Function* function) { return {.caller = nullptr, .function = function, .code = &code}; }

uintptr_t run_opened(Thread& t, Frame& frame) {
  if (--frame.code->executables[0]->countdown < 0 && starts_compiled(t, frame))
    return object_or_raised(call_compiled(t, frame));
  enter_frame(t, frame, kLeaveLoop);
  return object_or_raised(execute(t, &frame, false));
}

void release_all(Object** values, int count) {
  unrolled(count, [&](size_t i) INLINE_LAMBDA { decref(values[i]); });
}

// It takes the arguments over.
uintptr_t call_function(Thread& t, Function& function, Object** values, int count, Tuple* keywords) {
  if (keywords == nullptr) {
    Code& code = *function.code;
    return is_compiled(code) ? t.interpreter.jit->enter(&t, &function, values, count, code.entry)
                             : call_interpreted(t, function, values, count);
  }
  Frame* frame = open_frame(t, function, make_args(values, count, keywords)).take();
  release_all(values, count);
  return frame != nullptr ? run_opened(t, *frame) : kRaised;
}

// There is room for the instance before the arguments.
Result<Ref<>> construct(Thread& t, Type& type, Function& init, Object** values, int count, Tuple* keywords) {
  Ref<> instance = adopt(TRY(allocate_instance(t, type, 0)));
  values[-1] = instance.get();
  Ref<> result = TRY(t.interpreter.hooks.run_function(t, init, make_args(values - 1, count + 1, keywords), nullptr));
  if (!t.is_none(*result)) return raise_bad_init_result(t, *result);
  return instance;
}

}  // namespace

Result<Ref<>> compute(Thread& t, Object& left, Object& right, BinaryOp op) {
  auto plain = static_cast<BinaryOp>(static_cast<int>(op) % kPlainBinaryOpCount);
  if (is_exact<Int>(left) && is_exact<Int>(right) && plain != BinaryOp::MatrixMultiply)
    return int_binary(t, left.as<Int>(), right.as<Int>(), plain);
  return binary_operation(t, left, right, op);
}

uintptr_t append_text(Thread& t, Ref<Str>* row, Str& right) { return outcome(Str::append(t, *row, right)); }

Result<Ref<>> extend_text(Thread& t, Str* owned_left, Str& right) {
  Ref<Str> left = adopt(owned_left);
  TRY(Str::append(t, left, right));
  return left;
}

uintptr_t test_comparison(Thread& t, Object& left, Object& right, CompareOp op) {
  return answer(compare_truth(t, left, right, op));
}

uintptr_t test_truth(Thread& t, Object& object) { return answer(is_true(t, object)); }

uintptr_t test_membership(Thread& t, Object& item, Object& container) {
  if (container.type == t.types.dict) {
    Result<Object*> found = container.as<Dict>().get(t, item);
    return found.failed() ? kRaised : answer(found.take() != nullptr);
  }
  if (container.type->exact_kind == Kind::Set && !is<Set>(item)) return answer(container.as<Set>().contains(t, item));
  return answer(contains(t, container, item));
}

Result<Ref<>> negate_truth(Thread& t, Object& object) { return t.boolean(!TRY(is_true(t, object))); }

Result<Ref<>> membership(Thread& t, Object& item, Object& container, bool sense) {
  uintptr_t found = test_membership(t, item, container);
  if (found == kRaised) return Failure{};
  return t.boolean((found == kTrue) == sense);
}

Result<Ref<>> measure(Thread& t, Object& object) { return Int::make(t, TRY(length(t, object))); }

Result<Ref<>> load_item(Thread& t, Object& container, Object& key) {
  if (container.type == t.types.dict) {
    if (Object* found = TRY(container.as<Dict>().get(t, key))) return retain(found);
    return t.raise_with(exc::KeyError, key);
  }
  auto get = container.type->slots.get_item;
  return get != nullptr ? get(t, container, key) : get_item(t, container, key);
}

uintptr_t store_item(Thread& t, Object& container, Object& key, Object& value) {
  if (container.type == t.types.dict) return outcome(container.as<Dict>().set(t, key, retain(value)));
  return outcome(set_item(t, container, key, &value));
}

Result<Ref<>> load_slice(Thread& t, Object& sequence, Object** row) {
  return sequence.type->slots.get_item(t, sequence, BorrowedSlice(t, row).get());
}

uintptr_t store_slice(Thread& t, Object& sequence, Object** row, Object& value) {
  return outcome(sequence.type->slots.set_item(t, sequence, BorrowedSlice(t, row).get(), &value));
}

Result<Ref<>> load_attribute(Thread& t, Object& owner, Str& name) {
  if (auto* known = known_attribute(t, *owner.type, name)) {
    if (Object* found = own_value(owner, *known)) return retain(found);
    if (known->reading == Access::Shared && existing_dict(owner) == nullptr &&
        known->value->type->slots.descriptor_get == nullptr) {
      return retain(known->value);
    }
  }
  Result<Ref<>> found = get_attribute(t, owner, name);
  if (found.failed()) add_error_name(t, name, &owner);
  return found;
}

Result<Ref<>> read_accessor(Thread& t, Object& owner, Str& name, const Accessor& accessor) {
  Result<Ref<>> found = accessor.get(t, owner);
  if (found.failed()) add_error_name(t, name, &owner);
  return found;
}

uintptr_t store_attribute(Thread& t, Object& owner, Str& name, Object& value) {
  auto* known = known_attribute(t, *owner.type, name);
  if (known == nullptr || known->writing != Access::Inline) return outcome(set_attribute(t, owner, name, &value));
  if (known->inline_index >= InlineAttributes::of(owner).capacity) {
    Ref<Dict> dict = retain(existing_dict(owner));
    return outcome(dict ? dict->set(t, name, retain(value)) : set_attribute(t, owner, name, &value));
  }
  InlineAttributes& attributes = InlineAttributes::of(owner);
  incref(&value);
  if (Object*& place = attributes.value(known->inline_index); place != nullptr) {
    decref(std::exchange(place, &value));
  } else {
    attributes.add(known->inline_index, &value);
  }
  return 0;
}

uintptr_t find_method(Thread& t, Object& owner, Str& name, Object** row) {
  LoadedMethod found{};
  if (auto* known = known_attribute(t, *owner.type, name)) {
    found.needs_self = known->reading == Access::Method && existing_dict(owner) == nullptr;
    found.callable = retain(found.needs_self ? known->value : own_value(owner, *known)).release();
  }
  if (found.callable == nullptr) found = load_method(t, owner, name);
  if (found.callable == nullptr) return kRaised;
  row[0] = found.needs_self ? found.callable : nullptr;
  row[1] = found.needs_self ? retain(owner).release() : found.callable;
  return 0;
}

Result<Ref<>> find_global(Thread& t, Function& function, Str& name) {
  Frame header = header_for(*function.code, &function);
  return load_global(t, header, name);
}

uintptr_t store_global(Thread& t, Function& function, Str& name, Object& value) {
  return outcome(function.globals->set(t, name, retain(value)));
}

uintptr_t store_in_namespace(Thread& t, Frame& frame, Str& name, Object& value) {
  return outcome(store_name(t, frame, name, retain(value)));
}

uintptr_t unpack_into(Thread& t, Object& iterable, int count, Object** row) {
  return outcome(unpack(t, iterable, count, -1, row + count));
}

Maybe next(Thread& t, Object& iterator) {
  UnarySlot step = iterator.type->slots.next;
  Maybe item = step != nullptr ? step(t, iterator) : next_item(t, iterator);
  if (item.failed() && t.catch_error(exc::StopIteration)) return nullptr;
  return item;
}

Result<Ref<>> send(Thread& t, Object& delegate, Object& value, uintptr_t* row) {
  bool has_returned = false;
  Result<Ref<>> result = send_to_delegate(t, delegate, value, has_returned);
  row[0] = has_returned ? 1 : 0;
  return result;
}

Object* end_generator(Thread& t, Generator& generator, Object* result) {
  enter_frame(t, generator.frame(), kLeaveLoop);
  finish_generator(t, generator);
  return result;
}

uintptr_t call(Thread& t, Object** row, int count, Tuple* keywords) {
  int skipped = row[0] == nullptr ? 2 : 1;
  Ref<> callee = adopt(row[skipped - 1]);
  Object** values = row + skipped;
  count -= skipped;
  if (callee->type == t.types.function) return call_function(t, callee->as<Function>(), values, count, keywords);
  if (is_bound_python_function(t, *callee)) {
    values[-1] = retain(callee->as<BoundMethod>().self).release();
    callee = retain(callee->as<BoundMethod>().function);
    return call_function(t, callee->as<Function>(), values - 1, count + 1, keywords);
  }
  Args args = make_args(values, count, keywords);
  uintptr_t result = 0;
  if (callee->type == t.types.native_function) {
    auto& function = callee->as<NativeFunction>();
    result = outcome(invoke(t, *function.method, function.self.get(), args));
  } else if (Function* init = python_initializer(t, *callee)) {
    result = outcome(construct(t, callee->as<Type>(), *init, values, count, keywords));
  } else {
    result = outcome(call_with(t, *callee, args));
  }
  callee = nullptr;
  release_all(values, count);
  return result;
}

uintptr_t call_with_unpacking(Thread& t, Object** row, bool has_keywords) {
  constexpr Size kMostSpread = 8;
  if (row[0]->type == t.types.function &&
      (!has_keywords || (row[2]->type == t.types.dict && row[2]->as<Dict>().size == 0))) {
    Object& given = *row[1];
    if ((given.type == t.types.tuple || given.type == t.types.list) && given.as<VarObject>().size <= kMostSpread) {
      Object* values[kMostSpread];
      std::span<Object* const> items = given.type == t.types.list ? given.as<List>().span() : given.as<Tuple>().span();
      unrolled(items.size(), [&](size_t i) INLINE_LAMBDA { incref(values[i] = items[i]); });
      Ref<Function> function = adopt(&row[0]->as<Function>());
      release_all(row + 1, has_keywords ? 2 : 1);
      return call_function(t, *function, values, static_cast<int>(items.size()), nullptr);
    }
  }
  Frame unused{};  // Only a profile function would look at the caller.
  Frame* opened = nullptr;
  Maybe result = call_unpacked(t, t.tracing ? *innermost_frame(t) : unused, row, has_keywords, opened);
  return opened != nullptr ? run_opened(t, *opened) : outcome(result);
}

Result<Ref<>> call_native(Thread& t, const Method& method, Object* self, Object** row, int count, Tuple* keywords) {
  return invoke(t, method, self, make_args(row, count, keywords));
}

uintptr_t run_on_row(Thread& t, StackOperation operation, Field<>* top, int argument, Code& code, Function* function) {
  Frame header = header_for(code, function);
  return outcome(operation(t, header, top, argument));
}

}  // namespace imugi::jit::helper
