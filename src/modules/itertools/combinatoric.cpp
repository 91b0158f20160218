// product, permutations and the two kinds of combinations.
//
// Each keeps a row of indices into its pools, and differs only in how that row advances.
#include <numeric>

#include "modules/itertools/itertools.h"
#include "object/vector.h"

namespace imugi::itertools {
namespace {

struct Chooser : Object {
  Field<Tuple> pools;  // For a product, a tuple for each place; otherwise the one pool itself.
  Field<Tuple> last;
  Vector<Size> indices;
  Size places = 0;
  bool started = false, finished = false;
  void edges(auto& visit) { visit(pools, last); }
};

// Each of these moves to the next row and gives the first place that changed, or -1 after the last row.

Size advance_product(Chooser& self) {
  Size place = self.places - 1;
  for (; place >= 0 && ++self.indices[place] == (*self.pools)[place].as<Tuple>().size; --place) self.indices[place] = 0;
  return place;
}

template <bool kRepeats>
Size advance_combination(Chooser& self) {
  Size place = self.places - 1;
  while (place >= 0 && self.indices[place] == self.pools->size - (kRepeats ? 1 : self.places - place)) --place;
  if (place < 0) return -1;
  ++self.indices[place];
  for (Size i = place + 1; i < self.places; ++i) self.indices[i] = self.indices[i - 1] + (kRepeats ? 0 : 1);
  return place;
}

// The indices beyond the row are the unused ones, in ascending order.
Size advance_permutation(Chooser& self) {
  if (self.places == 0) return -1;
  Size *row = self.indices.begin(), *unused = row + self.places, *end = self.indices.end(), *index = unused - 1;
  auto is_larger = [&](Size other) { return other > *index; };
  if (Size* larger = std::find_if(unused, end, is_larger); larger != end) {
    std::swap(*index, *larger);
    return index - row;
  }
  // With the unused ones descending, the next row starts the next ordering of all the indices.
  std::reverse(unused, end);
  do {
    if (index == row) return -1;
    --index;
  } while (!is_larger(index[1]));
  std::swap(*index, *std::find_if(std::reverse_iterator(end), std::reverse_iterator(index), is_larger));
  std::reverse(index + 1, end);
  return index - row;
}

template <Size (*Advance)(Chooser&)>
Maybe chooser_next(Thread& t, Chooser& self) {
  Size changed = self.finished ? -1 : std::exchange(self.started, true) ? Advance(self) : 0;
  if ((self.finished = changed < 0)) return nullptr;
  auto chosen = [&](Size place) {
    Tuple& pool = Advance == advance_product ? (*self.pools)[place].as<Tuple>() : *self.pools;
    return retain(pool[self.indices[place]]);
  };
  if (can_refill(t, self.last)) {
    for (Size place = changed; place < self.places; ++place) refill(*self.last, place, chosen(place));
    return retain(self.last);
  }
  Ref<Tuple> row = TRY(Tuple::make(t, self.places));
  for (Size place = 0; place < self.places; ++place) row->init(place, chosen(place));
  self.last = retain(row);
  return row;
}

// The object comes last, since a subclass's __del__ would otherwise meet one without its indices.
Result<Ref<Chooser>> allocate_chooser(Thread& t, Type& type, Size places, Size index_count) {
  Vector<Size> indices;
  TRY(indices.resize(t, index_count));
  auto self = TRY(allocate<Chooser>(t, type));
  self->indices = std::move(indices);
  self->places = places;
  return self;
}

Result<Ref<Chooser>> make_product(Thread& t, Type& type, Rest iterables, Size repeat) {
  if (repeat < 0) return t.raise(exc::ValueError, "repeat argument cannot be negative");
  if (repeat > 0 && iterables.count() > kMaxSize / 8 / repeat)
    return t.raise(exc::OverflowError, "repeat argument too large");
  Size count = iterables.count(), places = count * repeat;
  Ref<Tuple> pools = TRY(Tuple::make(t, places));
  for (Size i = 0; i < places; ++i) {
    pools->init(i, i < count ? Ref<>(TRY(Tuple::from_iterable(t, *iterables[i]))) : retain((*pools)[i - count]));
  }
  auto self = TRY(allocate_chooser(t, type, places, places));
  self->finished = std::any_of(pools->begin(), pools->end(), [](Object* pool) { return pool->as<Tuple>().size == 0; });
  self->pools = std::move(pools);
  return self;
}

Result<Ref<Chooser>> make_chooser(Thread& t, Type& type, Ref<Tuple> pool, Size places, Size index_count, bool repeats) {
  if (places < 0) return t.raise(exc::ValueError, "r must be non-negative");
  auto self = TRY(allocate_chooser(t, type, places, index_count));
  self->finished = repeats ? places > 0 && pool->size == 0 : places > pool->size;
  self->pools = std::move(pool);
  if (!repeats) std::iota(self->indices.begin(), self->indices.end(), 0);
  return self;
}

template <bool kRepeats>
Result<Ref<Chooser>> make_combinations(Thread& t, Type& type, Object& iterable, Size places) {
  return make_chooser(t, type, TRY(Tuple::from_iterable(t, iterable)), places, places, kRepeats);
}

Result<Ref<Chooser>> make_permutations(Thread& t, Type& type, Object& iterable, Object& places) {
  Ref<Tuple> pool = TRY(Tuple::from_iterable(t, iterable));
  if (!t.is_none(places) && !is<Int>(places)) return t.raise(exc::TypeError, "Expected int as r");
  Size size = pool->size, count = t.is_none(places) ? size : TRY(index_from_state(t, places));
  return make_chooser(t, type, std::move(pool), count, size, false);
}

// The state is the row of indices that was last given out.
template <Size (*Advance)(Chooser&)>
Result<Ref<Tuple>> chooser_reduce(Thread& t, Chooser& self) {
  Tuple* empty = t.singletons.empty_tuple;
  bool is_product = Advance == advance_product;
  if (self.finished) return is_product ? rebuilt_from(t, self, empty) : rebuilt_from(t, self, empty, 1);
  Ref<Tuple> arguments = is_product ? retain(self.pools) : TRY(tuple_of(t, self.pools, self.places));
  if (!self.started) return tuple_of(t, self.type, arguments);
  Ref<Tuple> state = TRY(Tuple::make(t, self.indices.size()));
  for (Size i = 0; i < state->size; ++i) state->init(i, TRY(Int::make(t, self.indices[i])));
  return tuple_of(t, self.type, arguments, state);
}

template <Size (*Advance)(Chooser&)>
Result<void> chooser_set_state(Thread& t, Chooser& self, Object& given) {
  Tuple& state = *TRY(state_tuple(t, given, self.indices.size()));
  for (Size i = 0; i < state.size && !self.finished; ++i) {
    Size limit = Advance == advance_product ? (*self.pools)[i].as<Tuple>().size : self.pools->size;
    if (Advance == advance_combination<false>) limit -= self.places - 1 - i;
    self.indices[i] = std::clamp<Size>(TRY(index_from_state(t, state[i])), 0, limit - 1);
  }
  self.started = true;
  self.last = nullptr;
  return {};
}

template <ConstructSlot Construct, Size (*Advance)(Chooser&)>
constexpr TypeSpec chooser_spec(const char* name, const char* doc) {
  return iterator_spec<Chooser, Construct, chooser_next<Advance>>(
      name, doc, kStatefulPickling<chooser_reduce<Advance>, chooser_set_state<Advance>>);
}

}  // namespace

constinit const TypeSpec kProductSpec =
    chooser_spec<constructor<make_product, "product(*iterables, repeat=1)">, advance_product>(
        "itertools.product", "Every way to take one item from each iterable.");
constinit const TypeSpec kPermutationsSpec =
    chooser_spec<constructor<make_permutations, "permutations(iterable, r=None)">, advance_permutation>(
        "itertools.permutations", "permutations(iterable, r=None)\n--\n\nEvery ordering of r of the items.");
constinit const TypeSpec kCombinationsSpec =
    chooser_spec<constructor<make_combinations<false>, "combinations(iterable, r)">, advance_combination<false>>(
        "itertools.combinations", "combinations(iterable, r)\n--\n\nEvery choice of r of the items.");
constinit const TypeSpec kMultisetsSpec =
    chooser_spec<constructor<make_combinations<true>, "combinations_with_replacement(iterable, r)">,
                 advance_combination<true>>(
        "itertools.combinations_with_replacement",
        "combinations_with_replacement(iterable, r)\n--\n\nEvery choice of r items, where one may be chosen again.");

}  // namespace imugi::itertools
