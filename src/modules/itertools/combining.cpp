// The iterators that join several sources, or several items of one.
#include "modules/itertools/itertools.h"
#include "types/generic_alias.h"

namespace imugi::itertools {
namespace {

struct Accumulate : Object {
  Field<> source, function;
  Field<> total;                 // Null before the first item.
  bool total_is_unseen = false;  // It is the initial value, which comes first.
  void edges(auto& visit) { visit(source, function, total); }
};

Result<Ref<Accumulate>> make_accumulate(Thread& t, Type& type, Object& iterable, Object& function, Object& initial) {
  auto self = TRY(allocate<Accumulate>(t, type));
  self->source = TRY(get_iterator(t, iterable));
  self->function = retain(function);
  self->total_is_unseen = !t.is_none(initial);
  if (self->total_is_unseen) self->total = retain(initial);
  return self;
}

Maybe accumulate_next(Thread& t, Accumulate& self) {
  if (std::exchange(self.total_is_unseen, false)) return retain(self.total);
  Ref<> item = TRY(pull(t, self.source));
  if (!item) return nullptr;
  if (Ref<> total = retain(self.total)) {
    item = TRY(t.is_none(*self.function) ? binary_operation(t, *total, *item, BinaryOp::Add)
                                         : call(t, *self.function, total, item));
  }
  self.total = retain(item);
  return item;
}

Result<Ref<Tuple>> accumulate_reduce(Thread& t, Accumulate& self) {
  if (!self.total) return rebuilt_from(t, self, self.source, self.function);
  return rebuilt_with_state(t, self, TRY(tuple_of(t, self.total, self.total_is_unseen)), self.source, self.function);
}

Result<void> accumulate_set_state(Thread& t, Accumulate& self, Object& given) {
  Tuple& state = *TRY(state_tuple(t, given, 2));
  self.total = retain(state[0]);
  self.total_is_unseen = TRY(is_true(t, state[1]));
  return {};
}

struct Chain : Object {
  Field<> sources;  // Null once finished.
  Field<> current;
  void edges(auto& visit) { visit(sources, current); }
};

Result<Ref<Chain>> chain_from_iterable(Thread& t, Type& type, Object& iterables) {
  auto self = TRY(allocate<Chain>(t, type));
  self->sources = TRY(get_iterator(t, iterables));
  return self;
}

Result<Ref<Chain>> make_chain(Thread& t, Type& type, Rest iterables) {
  return chain_from_iterable(t, type, *TRY(Tuple::from_items(t, iterables)));
}

Maybe chain_next(Thread& t, Chain& self) {
  while (self.sources) {
    if (Ref<> item = TRY(pull(t, self.current))) return item;
    self.current = nullptr;
    if (Ref<> iterable = pull(t, self.sources).or_null()) self.current = get_iterator(t, *iterable).or_null();
    if (!self.current) self.sources = nullptr;
    if (t.has_error()) return Failure{};
  }
  return nullptr;
}

Result<Ref<Tuple>> chain_reduce(Thread& t, Chain& self) {
  if (!self.sources) return rebuilt_from(t, self);
  return rebuilt_with_state(t, self,
                            TRY(self.current ? tuple_of(t, self.sources, self.current) : tuple_of(t, self.sources)));
}

Result<void> chain_set_state(Thread& t, Chain& self, Object& given) {
  Tuple& state = *TRY(state_tuple(t, given, is<Tuple>(given) && given.as<Tuple>().size == 1 ? 1 : 2));
  for (Object* part : state) {
    if (!is_iterator(*part)) return t.raise(exc::TypeError, "Arguments must be iterators.");
  }
  self.sources = retain(state[0]);
  self.current = state.size == 2 ? retain(state[1]) : nullptr;
  return {};
}

constexpr Method kChainMethods[] = {
    class_method<chain_from_iterable>("from_iterable($type, iterable, /)", "Chain the iterables that another yields."),
    method<chain_reduce>("__reduce__($self, /)"),
    method<chain_set_state>("__setstate__($self, state, /)"),
    kClassGetItem,
};

struct StarMap : Object {
  Field<> function, source;
  void edges(auto& visit) { visit(function, source); }
};

Result<Ref<StarMap>> make_star_map(Thread& t, Type& type, Object& function, Object& iterable) {
  auto self = TRY(allocate<StarMap>(t, type));
  self->function = retain(function);
  self->source = TRY(get_iterator(t, iterable));
  return self;
}

Maybe star_map_next(Thread& t, StarMap& self) {
  Ref<> arguments = TRY(pull(t, self.source));
  if (!arguments) return nullptr;
  return call_with(t, *self.function, TRY(Tuple::from_iterable(t, *arguments))->as_args());
}

Result<Ref<Tuple>> star_map_reduce(Thread& t, StarMap& self) {
  return rebuilt_from(t, self, self.function, self.source);
}

struct Pairwise : Object {
  Field<> source, previous;
  void edges(auto& visit) { visit(source, previous); }
};

Result<Ref<Pairwise>> make_pairwise(Thread& t, Type& type, Object& iterable) {
  auto self = TRY(allocate<Pairwise>(t, type));
  self->source = TRY(get_iterator(t, iterable));
  return self;
}

Maybe pairwise_next(Thread& t, Pairwise& self) {
  Ref<> first = self.previous ? retain(self.previous) : pull(t, self.source).or_null();
  Ref<> second = first ? pull(t, self.source).or_null() : nullptr;
  self.previous = retain(second);
  if (second) return tuple_of(t, std::move(first), std::move(second));
  self.source = nullptr;
  return t.has_error() ? Maybe(Failure{}) : nullptr;
}

struct ZipLongest : Object {
  Field<Tuple> sources;  // None in the place of one that has run out.
  Field<> filler;
  Size active = 0;
  void edges(auto& visit) { visit(sources, filler); }
};

Result<Ref<ZipLongest>> make_zip_longest(Thread& t, Type& type, Rest iterables, Object& filler) {
  Ref<Tuple> sources = TRY(Tuple::make(t, iterables.count()));
  for (Size i = 0; i < sources->size; ++i) sources->init(i, TRY(get_iterator(t, *iterables[i])));
  auto self = TRY(allocate<ZipLongest>(t, type));
  self->active = sources->size;
  self->sources = std::move(sources);
  self->filler = retain(filler);
  return self;
}

Maybe zip_longest_next(Thread& t, ZipLongest& self) {
  if (self.active <= 0) return nullptr;
  Tuple& sources = *self.sources;
  Ref<Tuple> row = TRY(Tuple::make(t, sources.size));
  for (Size i = 0; i < sources.size; ++i) {
    Ref<> item = t.is_none(sources[i]) ? retain(self.filler) : pull(t, &sources[i]).or_null();
    if (!item) {
      if (t.has_error()) self.active = 0;
      if (--self.active <= 0) return t.has_error() ? Maybe(Failure{}) : nullptr;
      refill(sources, i, t.none());
    }
    row->init(i, item ? std::move(item) : retain(self.filler));
  }
  return row;
}

Result<Ref<Tuple>> zip_longest_reduce(Thread& t, ZipLongest& self) {
  Ref<Tuple> sources = TRY(Tuple::from_items(t, self.sources->span()));
  for (Size i = 0; i < sources->size; ++i) {
    if (t.is_none((*sources)[i])) refill(*sources, i, retain(t.singletons.empty_tuple));
  }
  return tuple_of(t, self.type, sources, self.filler);
}

void zip_longest_set_state(Thread&, ZipLongest& self, Object& filler) { self.filler = retain(filler); }

}  // namespace

constinit const TypeSpec kAccumulateSpec =
    iterator_spec<Accumulate, constructor<make_accumulate, "accumulate(iterable, func=None, *, initial=None)">,
                  accumulate_next>("itertools.accumulate",
                                   "accumulate(iterable, func=None, *, initial=None)\n--\n\nRunning totals.",
                                   kStatefulPickling<accumulate_reduce, accumulate_set_state>);
constinit const TypeSpec kChainSpec = iterator_spec<Chain, positional<make_chain, "chain(*iterables)">, chain_next>(
    "itertools.chain", "The items of several iterables, one after another.", kChainMethods);
constinit const TypeSpec kStarMapSpec =
    iterator_spec<StarMap, positional<make_star_map, "starmap(function, iterable, /)">, star_map_next>(
        "itertools.starmap", "starmap(function, iterable, /)\n--\n\nfunction(*item) for each item.",
        kPickling<star_map_reduce>);
constinit const TypeSpec kPairwiseSpec =
    iterator_spec<Pairwise, positional<make_pairwise, "pairwise(iterable, /)">, pairwise_next>(
        "itertools.pairwise", "pairwise(iterable, /)\n--\n\nEach item paired with the one after it.");
constinit const TypeSpec kZipLongestSpec =
    iterator_spec<ZipLongest, constructor<make_zip_longest, "zip_longest(*iterables, fillvalue=None)">,
                  zip_longest_next>("itertools.zip_longest", "Like zip(), but pads the shorter iterables.",
                                    kStatefulPickling<zip_longest_reduce, zip_longest_set_state>);

}  // namespace imugi::itertools
