// The methods of dict.
#include "types/dict/methods.h"

#include "types/dict/views.h"
#include "types/generic_alias.h"
#include "types/sequence.h"
#include "types/set/set.h"

namespace imugi {
namespace {

Result<void> add_pairs(Thread& t, Dict& self, Object& pairs) {
  Ref<> iterator = TRY(get_iterator(t, pairs));
  for (Size index = 0; Ref<> item = TRY(next_item(t, *iterator)); ++index) {
    if (!is_iterable(*item)) {
      return t.raise(exc::TypeError, "cannot convert dictionary update sequence element #{} to a sequence", index);
    }
    Ref<Tuple> pair = TRY(Tuple::from_iterable(t, *item));
    if (pair->size != 2) {
      return t.raise(exc::ValueError, "dictionary update sequence element #{} has length {}; 2 is required", index,
                     pair->size);
    }
    TRY(self.set(t, (*pair)[0], retain((*pair)[1])));
  }
  return {};
}

template <binding::SignatureText Name>
Result<void> dict_update(Thread& t, Dict& self, const Args& args) {
  if (args.count > 1) TRY(check_argument_count(t, Name.text, args.count, 0, 1));
  if (args.count == 1) TRY(update_dict(t, self, args[0]));
  for (Size i = 0; i < args.keyword_count(); ++i) TRY(self.set(t, args.keyword_name(i), retain(args.keyword_value(i))));
  return {};
}

Result<Ref<>> construct_dict(Thread& t, Type& type, const Args&) {
  return &type == t.types.dict ? Dict::make(t) : allocate<Dict>(t, type);
}

Result<Ref<>> dict_get_item(Thread& t, Dict& self, Object& key) {
  if (Object* value = TRY(self.get(t, key))) return retain(*value);
  if (!is_exact<Dict>(self)) {
    if (Ref<> missing = TRY(find_special(t, self, "__missing__"))) return call(t, *missing, key);
  }
  return t.raise_with(exc::KeyError, key);
}

Result<void> dict_set_item(Thread& t, Dict& self, Object& key, Object* value) {
  if (value != nullptr) return self.set(t, key, retain(*value));
  if (!TRY(self.pop(t, key, TRY(hash(t, key))))) return t.raise_with(exc::KeyError, key);
  return {};
}

Result<bool> dict_contains(Thread& t, Dict& self, Object& key) { return TRY(self.get(t, key)) != nullptr; }

Result<Ref<>> dict_compare(Thread& t, Dict& self, Object& other, CompareOp op) {
  if (!is<Dict>(other) || (op != CompareOp::Equal && op != CompareOp::NotEqual)) return t.not_implemented();
  return t.boolean(TRY(dicts_are_equal(t, self, other.as<Dict>())) == (op == CompareOp::Equal));
}

Result<Ref<Dict>> dict_copy(Thread& t, Dict& self) {
  if (self.size == 0 || self.type->slots.iter == t.types.dict->slots.iter) return Dict::copy(t, self);
  Ref<Dict> copy = TRY(Dict::make(t));
  TRY(copy->merge(t, self));
  return copy;
}

Result<Ref<>> dict_union(Thread& t, Object& left, Object& right) {
  if (!is<Dict>(left) || !is<Dict>(right)) return t.not_implemented();
  Ref<Dict> result = TRY(dict_copy(t, left.as<Dict>()));
  TRY(update_dict(t, *result, right));
  return result;
}

Result<Ref<>> dict_union_in_place(Thread& t, Dict& self, Object& other) {
  TRY(update_dict(t, self, other));
  return retain(self);
}

Result<Ref<>> dict_get(Thread& t, Dict& self, Object& key, Object& fallback) {
  Object* value = TRY(self.get(t, key));
  return retain(value != nullptr ? *value : fallback);
}

Result<Ref<>> dict_set_default(Thread& t, Dict& self, Object& key, Object& fallback) {
  return retain(*TRY(self.set_default(t, key, fallback)));
}

Result<Ref<>> dict_pop(Thread& t, Dict& self, Object& key, Object* fallback) {
  if (self.size > 0) {
    if (Ref<> value = TRY(self.pop(t, key))) return value;
  }
  if (fallback == nullptr) return t.raise_with(exc::KeyError, key);
  return retain(*fallback);
}

Result<Ref<Tuple>> dict_pop_item(Thread& t, Dict& self) {
  if (self.size == 0) return t.raise(exc::KeyError, "popitem(): dictionary is empty");
  Ref<Tuple> pair = TRY(Tuple::make(t, 2));
  Size last = self.entry_limit() - 1;
  while (self.entry(last).key == nullptr) --last;
  Dict::Item item = self.take(last);
  pair->init(0, std::move(item.key));
  pair->init(1, std::move(item.value));
  return pair;
}

template <const TypeSpec& kSpec>
Result<Ref<>> dict_view(Thread& t, Dict& self) {
  return DictView::make(t, kSpec, self);
}

template <bool kReversed>
Result<Ref<>> dict_iter(Thread& t, Dict& self) {
  return DictIterator::make(t, self, DictPart::Keys, kReversed);
}

void dict_clear(Thread&, Dict& self) { self.clear(); }

Size dict_size_in_memory(Thread&, Dict& self) {
  return self.type->basic_size + (self.table != nullptr ? Heap::usable_size(self.table) : 0);
}

constexpr Method kDictMethods[] = {
    method<dict_size_in_memory>("__sizeof__($self, /)"),
    method<dict_get>("get($self, key, default=None, /)", "Return the key's value, or the default if it has none."),
    method<dict_set_default>("setdefault($self, key, default=None, /)",
                             "Return the key's value, first giving it the default if it has none."),
    method<dict_pop>("pop($self, key, default=?, /)", "Take a key out and return its value, or else the default."),
    method<dict_pop_item>("popitem($self, /)", "Take out the newest (key, value) pair and return it."),
    method<dict_view<kDictKeysSpec>>("keys($self, /)", "Return a live, set-like view of the keys."),
    method<dict_view<kDictItemsSpec>>("items($self, /)", "Return a live, set-like view of the (key, value) pairs."),
    method<dict_view<kDictValuesSpec>>("values($self, /)", "Return a live view of the values."),
    method<dict_update<"update">>("update($self, other=(), /, **keywords)",
                                  "Store the contents of a mapping or an iterable of pairs, then the keywords."),
    class_method<dict_from_keys>("fromkeys($type, iterable, value=None, /)", "Map each of some keys to one value."),
    method<dict_clear>("clear($self, /)", "Empty the dict."),
    method<dict_copy>("copy($self, /)", "Make a new dict of the same keys and values."),
    method<dict_iter<true>>("__reversed__($self, /)"),
    kClassGetItem,
};

void dict_slots(Slots& s) {
  s.construct = construct_dict;
  s.init = slot<dict_update<"dict">>;
  s.repr = slot<dict_repr>;
  s.compare = slot<dict_compare>;
  s.iter = slot<dict_iter<false>>;
  s.length = slot<stored_size>;
  s.get_item = slot<dict_get_item>;
  s.set_item = slot<dict_set_item>;
  s.contains = slot<dict_contains>;
  s[BinaryOp::Or] = dict_union;
  s[BinaryOp::InplaceOr] = slot<dict_union_in_place>;
}

}  // namespace

Result<void> update_dict(Thread& t, Dict& self, Object& source) {
  if (is_exact<Dict>(source) || TRY(find_attribute(t, source, "keys"))) return self.merge(t, source);
  return add_pairs(t, self, source);
}

Result<Ref<Str>> dict_repr(Thread& t, Dict& self) {
  ReprScope scope(t, self);
  if (TRY(scope.is_repeat())) return Str::from_ascii(t, "{...}");
  StrBuilder text(t);
  text.append('{');
  for (Size i = 0; DictEntry* entry = self.next(i);) {
    Ref<> key = retain(*entry->key), value = retain(*entry->value);
    if (text.size() > 1) text.append_ascii(", ");
    TRY(text.append_repr(*key));
    text.append_ascii(": ");
    TRY(text.append_repr(*value));
  }
  text.append('}');
  return text.finish();
}

Result<bool> dicts_are_equal(Thread& t, Dict& left, Dict& right) {
  if (left.size != right.size) return false;
  for (Size i = 0; DictEntry* entry = left.next(i);) {
    Ref<> key = retain(*entry->key), value = retain(*entry->value);
    Ref<> counterpart = retain(TRY(right.get(t, *key, entry->hash)));
    if (!counterpart || !TRY(item_equals(t, *value, *counterpart))) return false;
  }
  return true;
}

Result<Ref<>> dict_from_keys(Thread& t, Type& type, Object& iterable, Object& value) {
  Ref<> result = TRY(call(t, type));
  Dict* dict = cast_if_exact<Dict>(*result);
  if (dict != nullptr && is_exact<Dict>(iterable)) {
    for (Size i = 0; DictEntry* entry = iterable.as<Dict>().next(i);) {
      TRY(dict->set(t, *retain(entry->key), entry->hash, retain(value)));
    }
    return result;
  }
  if (dict != nullptr && is<Set>(iterable) && !iterable.type->is_class()) {
    for (size_t i = 0; SetEntry* entry = iterable.as<Set>().next(i);) {
      TRY(dict->set(t, *retain(entry->key), entry->hash, retain(value)));
    }
    return result;
  }
  Ref<> iterator = TRY(get_iterator(t, iterable));
  while (Ref<> key = TRY(next_item(t, *iterator))) TRY(set_item(t, *result, *key, &value));
  return result;
}

constinit const TypeSpec kDictSpec = {
    .name = "dict",
    .flags = type_flag::kBaseType | type_flag::kMapping | type_flag::kMatchSelf,
    .layout = layout_of<Dict>(),
    .slots = dict_slots,
    .methods = kDictMethods,
    .doc =
        "A mapping from hashable keys to values, which remembers the order of insertion.\n\n"
        "It starts with the contents of a mapping or an iterable of pairs, and then any keyword arguments.",
};

}  // namespace imugi
