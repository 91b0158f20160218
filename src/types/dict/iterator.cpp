#include "types/dict/iterator.h"

#include "types/sequence.h"

namespace imugi {
namespace {

DictEntry* previous_entry(Dict& dict, Size& position) {
  for (position = std::min(position, dict.entry_limit()); position > 0;) {
    DictEntry& entry = dict.entry(--position);
    if (entry.key != nullptr) return &entry;
  }
  return nullptr;
}

template <DictPart kPart, bool kReversed>
Maybe dict_iterator_next(Thread& t, DictIterator& self) {
  if (!self.source) return nullptr;
  if (self.source->size != self.expected_size) [[unlikely]] {
    self.expected_size = -1;  // Restoring the size does not repair the iterator.
    return t.raise(exc::RuntimeError, "dictionary changed size during iteration");
  }
  DictEntry* entry = kReversed ? previous_entry(*self.source, self.position) : self.source->next(self.position);
  if (entry == nullptr || self.remaining == 0) [[unlikely]] {
    self.source = nullptr;
    if (entry == nullptr) return nullptr;
    return t.raise(exc::RuntimeError, "dictionary keys changed during iteration");
  }
  --self.remaining;
  if (kPart != DictPart::Items) return retain(kPart == DictPart::Keys ? *entry->key : *entry->value);

  Ref<> key = retain(*entry->key), value = retain(*entry->value);
  if (!can_refill(t, self.last_item)) {
    Ref<Tuple> item = TRY(tuple_of(t, std::move(key), std::move(value)));
    if (!self.last_item) self.last_item = retain(item);
    return item;
  }
  Ref<Tuple> item = retain(self.last_item);
  refill(*item, 0, std::move(key));
  refill(*item, 1, std::move(value));
  return item;
}

Size dict_items_left(Thread&, DictIterator& self) {
  return self.source && self.source->size == self.expected_size ? self.remaining : 0;
}

Result<Ref<Tuple>> dict_iterator_reduce(Thread& t, DictIterator& self) {
  auto copy = TRY(allocate<DictIterator>(t, *self.type));
  copy->source = retain(self.source);
  copy->position = self.position;
  copy->expected_size = self.expected_size;
  copy->remaining = self.remaining;
  return reduce_to_iter(t, *TRY(List::from_iterable(t, *copy)));
}

constexpr Method kDictIteratorMethods[] = {
    method<dict_items_left>("__length_hint__($self, /)"),
    method<dict_iterator_reduce>("__reduce__($self, /)"),
};

template <DictPart kPart, bool kReversed>
constexpr TypeSpec dict_iterator_spec(const char* name) {
  return {.name = name,
          .layout = layout_of<DictIterator>(),
          .slots = iterator_slots<dict_iterator_next<kPart, kReversed>>,
          .methods = kDictIteratorMethods};
}

constinit const TypeSpec kDictIteratorSpecs[2][3] = {
    {dict_iterator_spec<DictPart::Keys, false>("dict_keyiterator"),
     dict_iterator_spec<DictPart::Values, false>("dict_valueiterator"),
     dict_iterator_spec<DictPart::Items, false>("dict_itemiterator")},
    {dict_iterator_spec<DictPart::Keys, true>("dict_reversekeyiterator"),
     dict_iterator_spec<DictPart::Values, true>("dict_reversevalueiterator"),
     dict_iterator_spec<DictPart::Items, true>("dict_reverseitemiterator")},
};

}  // namespace

Result<Ref<>> DictIterator::make(Thread& t, Dict& source, DictPart part, bool reversed) {
  auto self = TRY(allocate<DictIterator>(t, t.type(kDictIteratorSpecs[reversed][static_cast<int>(part)])));
  self->source = retain(source);
  self->position = reversed ? source.entry_limit() : 0;
  self->expected_size = self->remaining = source.size;
  return self;
}

}  // namespace imugi
