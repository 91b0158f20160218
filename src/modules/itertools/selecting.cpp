// The iterators that pass on some of their source's items.
#include "modules/itertools/itertools.h"

namespace imugi::itertools {
namespace {

struct Filter : Object {
  Field<> predicate, source;
  bool has_failed = false;  // The predicate has been false once.
  void edges(auto& visit) { visit(predicate, source); }
  Result<bool> accepts(Thread& t, Object& item) { return is_true(t, *TRY(call(t, *predicate, item))); }
};

Result<Ref<Filter>> make_filter(Thread& t, Type& type, Object& predicate, Object& iterable) {
  auto self = TRY(allocate<Filter>(t, type));
  self->predicate = retain(predicate);
  self->source = TRY(get_iterator(t, iterable));
  return self;
}

Maybe drop_while_next(Thread& t, Filter& self) {
  while (Ref<> item = TRY(pull(t, self.source))) {
    if (self.has_failed || (self.has_failed = !TRY(self.accepts(t, *item)))) return item;
  }
  return nullptr;
}

Maybe take_while_next(Thread& t, Filter& self) {
  Ref<> item = self.has_failed ? nullptr : TRY(pull(t, self.source));
  if (!item || (self.has_failed = !TRY(self.accepts(t, *item)))) return nullptr;
  return item;
}

Maybe filter_false_next(Thread& t, Filter& self) {
  while (Ref<> item = TRY(pull(t, self.source))) {
    if (!TRY(t.is_none(*self.predicate) ? is_true(t, *item) : self.accepts(t, *item))) return item;
  }
  return nullptr;
}

Result<Ref<Tuple>> filter_reduce(Thread& t, Filter& self) {
  return rebuilt_with_state(t, self, self.has_failed, self.predicate, self.source);
}

void filter_set_state(Thread&, Filter& self, bool has_failed) { self.has_failed = has_failed; }

struct Compress : Object {
  Field<> data, selectors;
  void edges(auto& visit) { visit(data, selectors); }
};

Result<Ref<Compress>> make_compress(Thread& t, Type& type, Object& data, Object& selectors) {
  auto self = TRY(allocate<Compress>(t, type));
  self->data = TRY(get_iterator(t, data));
  self->selectors = TRY(get_iterator(t, selectors));
  return self;
}

Maybe compress_next(Thread& t, Compress& self) {
  while (Ref<> item = TRY(pull(t, self.data))) {
    Ref<> selector = TRY(pull(t, self.selectors));
    if (!selector) break;
    if (TRY(is_true(t, *selector))) return item;
  }
  return nullptr;
}

Result<Ref<Tuple>> compress_reduce(Thread& t, Compress& self) {
  return rebuilt_from(t, self, self.data, self.selectors);
}

struct Islice : Object {
  Field<> source;  // Null once finished.
  Size taken = 0;
  Size next = 0, stop = kMaxSize, step = 1;
  void edges(auto& visit) { visit(source); }
};

// -1 if it is not a usable number.
Size islice_bound(Thread& t, Object* given, Size omitted) {
  if (given == nullptr || t.is_none(*given)) return omitted;
  Result<Size> bound = to_size(t, *given);
  if (bound.failed()) t.clear_error();
  return bound.failed() ? -1 : bound.take();
}

Result<Ref<Islice>> make_islice(Thread& t, Type& type, Object& iterable, Object& first, Object* second, Object* step) {
  auto self = TRY(allocate<Islice>(t, type));
  self->stop = islice_bound(t, second != nullptr ? second : &first, kMaxSize);
  self->next = islice_bound(t, second != nullptr ? &first : nullptr, 0);
  self->step = islice_bound(t, step, 1);
  if (self->stop < 0 || self->next < 0) {
    return t.raise(exc::ValueError, "{} for islice() must be None or an integer: 0 <= x <= sys.maxsize.",
                   self->stop == -1 ? "Stop argument" : "Indices");
  }
  if (self->step < 1) return t.raise(exc::ValueError, "Step for islice() must be a positive integer or None.");
  self->source = TRY(get_iterator(t, iterable));
  return self;
}

Maybe islice_next(Thread& t, Islice& self) {
  while (self.taken < self.next || self.taken < self.stop) {
    Ref<> item = pull(t, self.source).or_null();
    if (!item) break;
    if (self.taken++ < self.next) continue;
    self.next = self.step < self.stop - self.next ? self.next + self.step : self.stop;
    return item;
  }
  self.source = nullptr;
  return t.has_error() ? Maybe(Failure{}) : nullptr;
}

Result<Ref<Tuple>> islice_reduce(Thread& t, Islice& self) {
  if (!self.source) return rebuilt_from(t, self, t.singletons.empty_tuple, 0);
  return rebuilt_with_state(t, self, self.taken, self.source, self.next, self.stop, self.step);
}

void islice_set_state(Thread&, Islice& self, Size taken) { self.taken = taken; }

constexpr auto& kFilterMethods = kStatefulPickling<filter_reduce, filter_set_state>;

}  // namespace

constinit const TypeSpec kDropWhileSpec =
    iterator_spec<Filter, positional<make_filter, "dropwhile(predicate, iterable, /)">, drop_while_next>(
        "itertools.dropwhile",
        "dropwhile(predicate, iterable, /)\n--\n\nThe items from the first that fails a test onwards.", kFilterMethods);
constinit const TypeSpec kTakeWhileSpec =
    iterator_spec<Filter, positional<make_filter, "takewhile(predicate, iterable, /)">, take_while_next>(
        "itertools.takewhile", "takewhile(predicate, iterable, /)\n--\n\nThe items before the first that fails a test.",
        kFilterMethods);
constinit const TypeSpec kFilterFalseSpec =
    iterator_spec<Filter, positional<make_filter, "filterfalse(function, iterable, /)">, filter_false_next>(
        "itertools.filterfalse", "filterfalse(function, iterable, /)\n--\n\nThe items that fail a test.",
        kFilterMethods);
constinit const TypeSpec kCompressSpec =
    iterator_spec<Compress, constructor<make_compress, "compress(data, selectors)">, compress_next>(
        "itertools.compress", "compress(data, selectors)\n--\n\nThe items whose matching selector is true.",
        kPickling<compress_reduce>);
constinit const TypeSpec kIsliceSpec =
    iterator_spec<Islice, positional<make_islice, "islice(iterable, start, stop=?, step=?, /)">, islice_next>(
        "itertools.islice", "A slice of an iterable.", kStatefulPickling<islice_reduce, islice_set_state>);

}  // namespace imugi::itertools
