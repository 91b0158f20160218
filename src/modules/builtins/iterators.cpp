// The built-ins that make and step iterators.
#include "types/iterators.h"

#include "modules/builtins/builtins.h"
#include "object/vector.h"
#include "types/generic_alias.h"
#include "types/sequence.h"

namespace imugi {
namespace {

// These iterators can be nested to any depth without a Python frame between them.
[[gnu::always_inline]] inline Maybe next_nested(Thread& t, Object& iterator) {
  if (t.native_stack_is_low()) [[unlikely]]
    return Recursion::overflow(t, "");
  return next_item_quickly(t, iterator);
}

Result<Ref<Tuple>> iterators_of(Thread& t, std::span<Object* const> iterables) {
  Ref<Tuple> iterators = TRY(Tuple::make(t, std::ssize(iterables)));
  for (Size i = 0; i < iterators->size; ++i) iterators->init(i, TRY(get_iterator(t, *iterables[i])));
  return iterators;
}

// These constructors allocate last, since a subclass's __del__ would otherwise meet a half-made object.

Result<Ref<Enumerate>> make_enumerate(Thread& t, Type& type, Object& iterable, Object& start) {
  Ref<Int> first = TRY(to_index(t, start));
  Ref<> iterator = TRY(get_iterator(t, iterable));
  Ref<Enumerate> self = TRY(allocate<Enumerate>(t, type));
  self->count = first->to_int64().value_or(INT64_MAX);
  if (self->count == INT64_MAX) self->large_count = std::move(first);
  self->iterator = std::move(iterator);
  return self;
}

Result<Ref<>> enumerate_count(Thread& t, Enumerate& self) {
  return self.large_count ? retain(self.large_count) : Maybe(Int::make(t, self.count));
}

Maybe enumerate_next(Thread& t, Enumerate& self) {
  Ref<> item = TRY(next_nested(t, *self.iterator));
  if (!item) return nullptr;
  Ref<> index = TRY(enumerate_count(t, self));
  if (self.count < INT64_MAX) [[likely]] {
    ++self.count;
  } else {
    self.large_count = TRY(binary_operation(t, *index, Int::cached(t, 1), BinaryOp::Add));
  }
  if (!can_refill(t, self.last)) {
    Ref<Tuple> pair = TRY(tuple_of(t, std::move(index), std::move(item)));
    if (!self.last) self.last = retain(pair);
    return pair;
  }
  Ref<Tuple> pair = retain(self.last);
  refill(*pair, 0, std::move(index));
  refill(*pair, 1, std::move(item));
  return pair;
}

Result<Ref<Tuple>> reduce_enumerate(Thread& t, Enumerate& self) {
  return tuple_of(t, self.type, TRY(tuple_of(t, self.iterator, TRY(enumerate_count(t, self)))));
}

constexpr Method kEnumerateMethods[] = {method<reduce_enumerate>("__reduce__($self, /)"), kClassGetItem};
constinit const TypeSpec kEnumerateSpec = {
    .name = "enumerate",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Enumerate>(),
    .slots =
        [](Slots& s) {
          iterator_slots<enumerate_next>(s);
          s.construct = constructor<make_enumerate, "enumerate(iterable, start=0)">;
        },
    .methods = kEnumerateMethods,
    .doc = "enumerate(iterable, start=0)\n--\n\nPairs each item with a count.",
};

Result<Ref<Zip>> make_zip(Thread& t, Type& type, Rest iterables, bool is_strict) {
  Ref<Tuple> iterators = TRY(iterators_of(t, iterables));
  Ref<Zip> self = TRY(allocate<Zip>(t, type));
  self->iterators = std::move(iterators);
  self->is_strict = is_strict;
  return self;
}

// The iterator at `exhausted` has run out; under strict=True all must do so together.
Maybe finish_zip(Thread& t, Zip& self, Size exhausted) {
  for (Size i = std::max<Size>(exhausted, 1); self.is_strict && i < self.iterators->size; ++i) {
    if (exhausted == 0 && !TRY(next_nested(t, (*self.iterators)[i]))) continue;
    return t.raise(exc::ValueError, "zip() argument {} is {} than argument{}{}", i + 1,
                   exhausted > 0 ? "shorter" : "longer", i == 1 ? " " : "s 1-", i);
  }
  return nullptr;
}

Maybe zip_next(Thread& t, Zip& self) {
  Tuple& iterators = *self.iterators;
  if (iterators.size == 0) return nullptr;
  bool reuses = can_refill(t, self.last);
  Ref<Tuple> row = reuses ? retain(self.last) : TRY(Tuple::make(t, iterators.size));
  for (Size i = 0; i < iterators.size; ++i) {
    Ref<> item = TRY(next_nested(t, iterators[i]));
    if (!item) return finish_zip(t, self, i);
    reuses ? refill(*row, i, std::move(item)) : row->init(i, std::move(item));
  }
  if (!self.last) self.last = retain(row);
  return row;
}

Result<Ref<Tuple>> reduce_zip(Thread& t, Zip& self) {
  return self.is_strict ? tuple_of(t, self.type, self.iterators, true) : tuple_of(t, self.type, self.iterators);
}
void set_zip_state(Thread&, Zip& self, bool is_strict) { self.is_strict = is_strict; }

constexpr Method kZipMethods[] = {method<reduce_zip>("__reduce__($self, /)"),
                                  method<set_zip_state>("__setstate__($self, state, /)")};
constinit const TypeSpec kZipSpec = {
    .name = "zip",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Zip>(),
    .slots =
        [](Slots& s) {
          iterator_slots<zip_next>(s);
          s.construct = constructor<make_zip, "zip(*iterables, strict=False)">;
        },
    .methods = kZipMethods,
    .doc = "zip(*iterables, strict=False)\n\nTuples of one item from each iterable, until the shortest ends.",
};

// map and filter.
struct Transform : Object {
  Field<> function;
  Field<Tuple> iterators;
  void edges(auto& visit) { visit(function, iterators); }
};

template <bool kIsFilter>
Result<Ref<>> make_transform(Thread& t, Type& type, const Args& args) {
  TRY(refuse_keywords_unless_subclassed(t, type, t.type(*type.native_spec), args));
  if (kIsFilter) TRY(check_argument_count(t, "filter", args.count, 2, 2));
  if (args.count < 2) return t.raise(exc::TypeError, "map() must have at least two arguments.");
  Ref<Tuple> iterators = TRY(iterators_of(t, {args.values + 1, static_cast<size_t>(args.count - 1)}));
  Ref<Transform> self = TRY(allocate<Transform>(t, type));
  self->iterators = std::move(iterators);
  self->function = retain(args[0]);
  return self;
}

Maybe map_next(Thread& t, Transform& self) {
  if (self.iterators->size == 1) {
    Ref<> item = TRY(next_nested(t, (*self.iterators)[0]));
    return item ? call(t, *self.function, std::move(item)) : nullptr;
  }
  Vector<Ref<>> items;
  for (Object* iterator : *self.iterators) {
    TRY(items.push(t, TRY(next_nested(t, *iterator))));
    if (!items.back()) return nullptr;
  }
  return call_with(t, *self.function, {reinterpret_cast<Object* const*>(items.data()), items.size()});
}

Maybe filter_next(Thread& t, Transform& self) {
  bool tests_truth = t.is_none(*self.function) || self.function.get() == t.types.boolean;
  while (Ref<> item = TRY(next_nested(t, (*self.iterators)[0]))) {
    if (TRY(tests_truth ? is_true(t, *item) : is_true(t, *TRY(call(t, *self.function, *item))))) return item;
  }
  return nullptr;
}

Result<Ref<Tuple>> reduce_transform(Thread& t, Transform& self) {
  return tuple_of(t, self.type,
                  TRY(binary_operation(t, *TRY(tuple_of(t, self.function)), *self.iterators, BinaryOp::Add)));
}

constexpr Method kTransformMethods[] = {method<reduce_transform>("__reduce__($self, /)")};

template <bool kIsFilter>
constinit const TypeSpec kTransformSpec = {
    .name = kIsFilter ? "filter" : "map",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Transform>(),
    .slots =
        [](Slots& s) {
          iterator_slots<kIsFilter ? filter_next : map_next>(s);
          s.construct = make_transform<kIsFilter>;
        },
    .methods = kTransformMethods,
    .doc = kIsFilter ? "filter(function, iterable)\n\nThe items that the function accepts; with None, the true ones."
                     : "map(function, *iterables)\n\nThe function's results for one item from each iterable at a time.",
};

struct Reversed : Object {
  Field<> sequence;  // Null once exhausted.
  Size index = -1;
  void edges(auto& visit) { visit(sequence); }
};

Result<Ref<>> make_reversed(Thread& t, Type& type, const Args& args) {
  TRY(refuse_keywords_unless_subclassed(t, type, t.type(*type.native_spec), args));
  TRY(check_argument_count(t, "reversed", args.count, 1, 1));
  Ref<> method = TRY(find_special(t, args[0], "__reversed__"));
  if (method ? t.is_none(*method) : !is_sequence(args[0]))
    return t.raise(exc::TypeError, "'{}' object is not reversible", *args[0].type);
  if (method) return call(t, *method);
  Ref<Reversed> self = TRY(allocate<Reversed>(t, type));
  self->index = TRY(length(t, args[0])) - 1;
  self->sequence = retain(args[0]);
  return self;
}

Maybe reversed_next(Thread& t, Reversed& self) {
  Ref<> item = self.index >= 0 ? get_item_at(t, *retain(self.sequence), self.index).or_null() : nullptr;
  self.index = item && self.sequence ? self.index - 1 : -1;
  if (item) return item;
  self.sequence = nullptr;
  if (t.has_error() && !t.catch_error(exc::IndexError)) return Failure{};
  return nullptr;
}

Result<Size> reversed_length_hint(Thread& t, Reversed& self) {
  return self.sequence && TRY(length(t, *retain(self.sequence))) > self.index ? self.index + 1 : 0;
}

Result<Ref<Tuple>> reduce_reversed(Thread& t, Reversed& self) {
  Ref<Tuple> arguments = TRY(tuple_of(t, self.sequence ? *self.sequence : *t.singletons.empty_tuple));
  return self.sequence ? tuple_of(t, self.type, arguments, self.index) : tuple_of(t, self.type, arguments);
}

Result<void> set_reversed_state(Thread& t, Reversed& self, Size index) {
  Size size = self.sequence ? TRY(length(t, *retain(self.sequence))) : 0;
  if (self.sequence) self.index = std::clamp<Size>(index, -1, size - 1);
  return {};
}

constexpr Method kReversedMethods[] = {
    method<reversed_length_hint>("__length_hint__($self, /)"),
    method<reduce_reversed>("__reduce__($self, /)"),
    method<set_reversed_state>("__setstate__($self, state, /)"),
};
constinit const TypeSpec kReversedSpec = {
    .name = "reversed",
    .flags = type_flag::kBaseType,
    .layout = layout_of<Reversed>(),
    .slots =
        [](Slots& s) {
          iterator_slots<reversed_next>(s);
          s.construct = make_reversed;
        },
    .methods = kReversedMethods,
    .doc = "reversed(sequence, /)\n--\n\nThe items of a sequence, last first.",
};

Result<Ref<>> builtin_iter(Thread& t, Object& object, Object* sentinel) {
  if (sentinel == nullptr) return get_iterator(t, object);
  if (!is_callable(object)) return t.raise(exc::TypeError, "iter(v, w): v must be callable");
  return make_callable_iterator(t, object, *sentinel);
}

// Without a default, a StopIteration passes through with its value.
Result<Ref<>> builtin_next(Thread& t, Object& iterator, Object* fallback) {
  if (!is_iterator(iterator)) return t.raise(exc::TypeError, "'{}' object is not an iterator", *iterator.type);
  Ref<> item = TRY(fallback != nullptr ? next_item(t, iterator) : iterator.type->slots.next(t, iterator));
  if (item) return item;
  return fallback != nullptr ? Maybe(retain(fallback)) : t.raise(exc::StopIteration);
}

constexpr Method kIteratorFunctions[] = {
    function<builtin_iter>("iter(object, sentinel=?, /)",
                           "Return an iterator over an object, or over a function's results up to a sentinel."),
    function<builtin_next>("next(iterator, default=?, /)",
                           "Return an iterator's next item; at its end, the default if there is one."),
};

}  // namespace

Result<void> add_iterator_builtins(Thread& t, Module& module) {
  TRY(module.add_functions(t, kIteratorFunctions));
  return module.add_types(t,
                          {&kEnumerateSpec, &kTransformSpec<true>, &kTransformSpec<false>, &kReversedSpec, &kZipSpec});
}

}  // namespace imugi
