// groupby and tee, which make several iterators out of one.
#include "modules/itertools/itertools.h"

namespace imugi::itertools {
namespace {

struct GroupBy : Object {
  Field<> source, key_function;
  Field<> group_key;      // Of the latest group.
  Field<> item, key;      // Read from the source, and not yet given out.
  Size group_number = 0;  // Only the latest group can still be read.
  void edges(auto& visit) { visit(source, key_function, group_key, item, key); }
};

struct Group : Object {
  Field<GroupBy> parent;
  Field<> key;
  Size number = 0;
  void edges(auto& visit) { visit(parent, key); }
};

Result<Ref<GroupBy>> make_group_by(Thread& t, Type& type, Object& iterable, Object& key_function) {
  auto self = TRY(allocate<GroupBy>(t, type));
  self->source = TRY(get_iterator(t, iterable));
  self->key_function = retain(key_function);
  return self;
}

Result<bool> read_keyed_item(Thread& t, GroupBy& self) {
  Ref<> item = TRY(pull(t, self.source));
  if (!item) return false;
  self.key = t.is_none(*self.key_function) ? retain(item) : TRY(call(t, *self.key_function, item));
  self.item = std::move(item);
  return true;
}

Result<bool> has_key(Thread& t, GroupBy& self, const Field<>& wanted) {
  return wanted && self.key && TRY(item_equals(t, *wanted, *retain(self.key)));
}

Maybe group_by_next(Thread& t, GroupBy& self) {
  ++self.group_number;
  while (TRY(has_key(t, self, self.group_key)) || !self.key) {
    if (!TRY(read_keyed_item(t, self))) return nullptr;
  }
  auto group = TRY(allocate<Group>(t, t.type(kGroupSpec)));
  group->parent = retain(self);
  group->key = retain(self.key);
  group->number = self.group_number;
  self.group_key = retain(self.key);
  return tuple_of(t, group->key, group);
}

Maybe group_next(Thread& t, Group& self) {
  GroupBy& parent = *self.parent;
  if (self.number != parent.group_number || (!parent.item && !TRY(read_keyed_item(t, parent)))) return nullptr;
  if (!TRY(has_key(t, parent, self.key))) return nullptr;
  Ref<> key = parent.key.take();
  return parent.item.take();
}

Result<Ref<Tuple>> reduce_group_by(Thread& t, GroupBy& self) {
  if (!self.group_key || !self.key || !self.item) return rebuilt_from(t, self, self.source, self.key_function);
  return rebuilt_with_state(t, self, TRY(tuple_of(t, self.key, self.item, self.group_key)), self.source,
                            self.key_function);
}

Result<void> restore_group_by(Thread& t, GroupBy& self, Object& state) {
  Tuple& fields = *TRY(state_tuple(t, state, 3));
  self.key = retain(fields[0]);
  self.item = retain(fields[1]);
  self.group_key = retain(fields[2]);
  return {};
}

Result<Ref<Group>> make_group(Thread& t, Type& type, Object& parent, Object& key) {
  if (!parent.type->extends(kGroupBySpec))
    return t.raise(exc::TypeError, "_grouper() argument 1 must be itertools.groupby, not {}", *parent.type);
  auto group = TRY(allocate<Group>(t, type));
  group->parent = retain(parent.as<GroupBy>());
  group->key = retain(key);
  group->number = ++group->parent->group_number;
  return group;
}

Result<Ref<Tuple>> reduce_group(Thread& t, Group& self) {
  if (self.number == self.parent->group_number) return rebuilt_from(t, self, self.parent, self.key);
  return tuple_of(t, TRY(import_attribute(t, "builtins", "iter")), TRY(tuple_of(t, t.singletons.empty_tuple)));
}

// The items of a tee's source lie in a list of blocks, each kept alive by the readers that have yet to pass it.
struct TeeBlock : Object {
  static constexpr const TypeSpec* kCoreSpec = &kTeeBlockSpec;
  static constexpr int kCapacity = 57;  // Part of the pickled form.
  Field<> source;
  Field<TeeBlock> next;
  Field<> items[kCapacity];
  int count = 0;
  bool is_reading = false;
  void edges(auto& visit) {
    for (Field<>& item : items) visit(item);
    visit(source, next);
  }
};

Result<Ref<TeeBlock>> make_tee_block(Thread& t, Object& source) {
  auto block = TRY(allocate<TeeBlock>(t, t.type(kTeeBlockSpec)));
  block->source = retain(source);
  return block;
}

Result<Ref<TeeBlock>> restore_tee_block(Thread& t, Type&, Object& source, List& items, TeeBlock* next) {
  if (items.size > TeeBlock::kCapacity || (next != nullptr && items.size != TeeBlock::kCapacity))
    return t.raise(exc::ValueError, "Invalid arguments");
  auto block = TRY(make_tee_block(t, source));
  for (Object* item : items) block->items[block->count++] = retain(item);
  block->next = retain(next);
  return block;
}

Result<Ref<Tuple>> reduce_tee_block(Thread& t, TeeBlock& self) {
  Ref<List> items = TRY(List::make(t, self.count));
  for (int i = 0; i < self.count; ++i) items->append_reserved(retain(self.items[i]));
  return rebuilt_from(t, self, self.source, items, self.next);
}

struct Tee : Object {
  Field<TeeBlock> block;
  int index = 0;
  WeakList weak_references;
  void edges(auto& visit) { visit(block); }
};

Result<Ref<Tee>> copy_tee(Thread& t, Tee& original) {
  auto copy = TRY(allocate<Tee>(t, *original.type));
  copy->block = retain(original.block);
  copy->index = original.index;
  return copy;
}

Result<Ref<Tee>> make_tee(Thread& t, Type& type, Object& iterable) {
  Ref<> source = TRY(get_iterator(t, iterable));
  if (source->type == &type) return copy_tee(t, source->as<Tee>());
  auto self = TRY(allocate<Tee>(t, type));
  self->block = TRY(make_tee_block(t, *source));
  return self;
}

Maybe tee_next(Thread& t, Tee& self) {
  while (self.index == TeeBlock::kCapacity) {
    if (!self.block->next) self.block->next = TRY(make_tee_block(t, *self.block->source));
    self.index = 0;
    self.block = retain(self.block->next);
  }
  Ref<TeeBlock> block = retain(self.block);
  int index = self.index;  // The source may call __setstate__.
  if (index == block->count) {
    if (std::exchange(block->is_reading, true)) return t.raise(exc::RuntimeError, "cannot re-enter the tee iterator");
    Maybe fetched = pull(t, block->source);
    block->is_reading = false;
    Ref<> item = TRY(fetched);
    if (!item) return nullptr;
    block->items[block->count++] = std::move(item);
  }
  if (self.block.get() == block.get()) self.index = index + 1;
  return retain(block->items[index]);
}

Result<Ref<Tuple>> reduce_tee(Thread& t, Tee& self) {
  return rebuilt_with_state(t, self, TRY(tuple_of(t, self.block, self.index)), t.singletons.empty_tuple);
}

Result<void> restore_tee(Thread& t, Tee& self, Object& state) {
  Tuple& fields = *TRY(state_tuple(t, state, 2));
  auto* block = cast_if<TeeBlock>(fields[0]);
  if (block == nullptr)
    return t.raise(exc::TypeError, "argument 1 must be itertools._tee_dataobject, not {}", *fields[0].type);
  int index = TRY(to_int32(t, fields[1]));
  if (index < 0 || index > block->count) return t.raise(exc::ValueError, "Index out of range");
  self.index = index;
  self.block = retain(block);
  return {};
}

constexpr Method kTeeMethods[] = {method<copy_tee>("__copy__($self, /)"), method<reduce_tee>("__reduce__($self, /)"),
                                  method<restore_tee>("__setstate__($self, state, /)")};

}  // namespace

Result<Ref<Tuple>> tee(Thread& t, Object& iterable, Size count) {
  if (count < 0) return t.raise(exc::ValueError, "n must be >= 0");
  Ref<Tuple> readers = TRY(Tuple::make(t, count));
  if (count == 0) return readers;
  Ref<> first = TRY(get_iterator(t, iterable));
  if (!TRY(find_attribute(t, *first, "__copy__"))) first = TRY(make_tee(t, t.type(kTeeSpec), *first));
  for (Size i = 0; i < count; ++i) readers->init(i, i == 0 ? retain(first) : TRY(call_method(t, *first, "__copy__")));
  return readers;
}

constinit const TypeSpec kGroupBySpec =
    iterator_spec<GroupBy, constructor<make_group_by, "groupby(iterable, key=None)">, group_by_next>(
        "itertools.groupby", "groupby(iterable, key=None)\n--\n\n(key, items) for each run of items with equal keys.",
        kStatefulPickling<reduce_group_by, restore_group_by>);

constinit const TypeSpec kGroupSpec = {
    .name = "itertools._grouper",
    .layout = layout_of<Group>(),
    .slots =
        [](Slots& s) {
          iterator_slots<group_next>(s);
          s.construct = constructor<make_group, "_grouper(parent, key, /)">;
        },
    .methods = kPickling<reduce_group>,
};

constinit const TypeSpec kTeeBlockSpec = {
    .name = "itertools._tee_dataobject",
    .layout = layout_of<TeeBlock>(),
    .slots = [](Slots& s) { s.construct = constructor<restore_tee_block, "teedataobject(iterable, values, next, /)">; },
    .methods = kPickling<reduce_tee_block>,
};

constinit const TypeSpec kTeeSpec = {
    .name = "itertools._tee",
    .layout = layout_of<Tee>(),
    .slots =
        [](Slots& s) {
          iterator_slots<tee_next>(s);
          s.construct = constructor<make_tee, "_tee(iterable, /)">;
        },
    .methods = kTeeMethods,
};

}  // namespace imugi::itertools
