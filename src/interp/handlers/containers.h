// Subscripts, displays and unpacking.
#pragma once

#include "interp/caches.h"
#include "interp/general.h"
#include "interp/machine.h"
#include "object/lifetime.h"
#include "object/list.h"
#include "object/protocols.h"
#include "types/bytes/bytes.h"

namespace imugi {

// The position that a small int names in a sequence, counting from the end if negative. False if there is none.
IMUGI_INLINE bool find_position(auto& m, Object* sequence, Object* key, size_t& position) {
  if (UNLIKELY(!m.kBIsDigit && key->type != m.t.types.integer)) return false;
  auto size = static_cast<size_t>(sequence->as<VarObject>().size);
  position = key->as<Int>().digits[0];
  if (UNLIKELY(!m.kBIsDigit && !is_digit(*key))) position = key->as<Int>().size == -1 ? size - position : size;
  return position < size;
}

HANDLER(GetItem) {
  Object *container = m.a(), *key = m.b();
  m.save_ip();
  m.specialise(specialised_get_item(m.t, *container, *key));
  if (m.ip->is(Op::GetItemPython)) return Step::Next;
  return m.finish_binary(container, key, raw(get_item(m.t, *container, *key)));
}

template <class Sequence>
IMUGI_INLINE Step get_sequence_item(auto& m, Type* type) {
  Object *sequence = m.a(), *key = m.b();
  size_t position = 0;
  GUARD(sequence->type == type && find_position(m, sequence, key, position));
  Object* item = shared(sequence->as<Sequence>().items[position]);
  m.release_number(I::kOwnsB, key);
  m.release_operand(I::kOwnsA, sequence);
  return m.give(item);
}

HANDLER(GetItemList) { return get_sequence_item<List>(m, m.t.types.list); }

HANDLER(GetItemTuple) { return get_sequence_item<Tuple>(m, m.t.types.tuple); }

HANDLER(GetItemStr) {
  Object *text = m.a(), *key = m.b();
  size_t position = 0;
  GUARD(text->type == m.t.types.str && find_position(m, text, key, position));
  return m.finish_binary(text, key, raw(Str::from_character(m.t, text->as<Str>()[static_cast<Size>(position)])));
}

HANDLER(GetItemBytes) {
  Object *bytes = m.a(), *key = m.b();
  size_t position = 0;
  GUARD((bytes->type == m.t.types.bytes || is_exact<ByteArray>(*bytes)) && find_position(m, bytes, key, position));
  const uint8_t* data = bytes->type == m.t.types.bytes ? bytes->as<Bytes>().data : bytes->as<ByteArray>().data();
  return m.finish_binary(bytes, key, shared(&Int::cached(m.t, data[position])));
}

HANDLER(GetItemDict) {
  Object *dict = m.a(), *key = m.b();
  GUARD(dict->type == m.t.types.dict);
  m.save_ip();
  Result<Object*> found = dict->as<Dict>().get(m.t, *key);
  if (LIKELY(found.take() != nullptr)) return m.finish_binary(dict, key, shared(found.take()));
  if (!found.failed()) (void)m.t.raise_with(exc::KeyError, *key);
  return m.finish_binary(dict, key, nullptr);
}

HANDLER(GetItemPython) {
  Object *container = m.a(), *key = m.b();
  Function* method = container->type->shortcuts.get_item;
  GUARD(method != nullptr);
  m.save_ip();
  Frame* callee = push_operator_frame(m.t, method, 2);
  if (UNLIKELY(callee == nullptr)) return m.finish_binary(container, key, raw(get_item(m.t, *container, *key)));
  callee->registers[0] = m.own(I::kOwnsA, container);
  callee->registers[1] = m.own(I::kOwnsB, key);
  return m.start(callee);
}

HANDLER(GetItemNative) {
  Object *container = m.a(), *key = m.b();
  auto get = container->type->slots.get_item;
  GUARD(get != nullptr && (container->type->exact_kind == Kind::Other || key->type != m.t.types.integer));
  m.save_ip();
  return m.finish_binary(container, key, raw(get(m.t, *container, *key)));
}

HANDLER(GetSlice) {
  Object *container = m.a(), *start = m.b(), *stop = m.c();
  m.save_ip();
  Object* part = raw(get_slice(m.t, *container, *start, *stop));
  m.release_operands(container, start);
  m.release_operand(I::kOwnsC, stop);
  return m.give_unless_null(part);
}

HANDLER(SetItem) {
  Object *container = m.a(), *key = m.b(), *item = m.c();
  m.save_ip();
  m.specialise(container->type == m.t.types.dict                                     ? Op::SetItemDict
               : container->type == m.t.types.list && key->type == m.t.types.integer ? Op::SetItemList
                                                                                     : Op::SetItem);
  Result<void> stored = set_item(m.t, *container, *key, item);
  m.release_operand(I::kOwnsC, item);
  m.release_operands(container, key);
  return m.next_unless_failed(stored);
}

HANDLER(SetItemDict) {
  Object *dict = m.a(), *key = m.b();
  GUARD(dict->type == m.t.types.dict);
  m.save_ip();
  Result<void> stored = dict->as<Dict>().set(m.t, *key, adopt(m.own(I::kOwnsC, m.c())));
  m.release_operands(dict, key);
  return m.next_unless_failed(stored);
}

HANDLER(SetItemList) {
  Object *list = m.a(), *key = m.b();
  size_t position = 0;
  GUARD(list->type == m.t.types.list && find_position(m, list, key, position));
  Object* old = std::exchange(list->as<List>().items[position], m.own(I::kOwnsC, m.c()));
  m.release_number(I::kOwnsB, key);
  m.release(old);
  m.release_operand(I::kOwnsA, list);
  return m.next();
}

template <class Sequence>
IMUGI_INLINE Step fill_and_give(auto& m, Object* sequence, size_t count) {
  const uint16_t* listed = m.ip->list();
  if (UNLIKELY(sequence == nullptr)) {
    m.save_ip();
    release_listed(*m.frame, listed, count);
    return Step::Error;
  }
  Object** items = sequence->as<Sequence>().items;
  sequence->as<Sequence>().size = static_cast<Size>(count);
  unrolled(count, [&](size_t i) INLINE_LAMBDA { items[i] = m.own_listed(listed[i]); });
  return m.give(sequence, m.ip->width);
}

HANDLER(BuildTuple) {
  size_t count = m.ip->b;
  if (UNLIKELY(count == 0)) return m.give(shared(m.t.singletons.empty_tuple));
  size_t size = sizeof(Tuple) + count * sizeof(void*);
  return fill_and_give<Tuple>(m, raw(allocate_tracked<Tuple>(m.t, *m.t.types.tuple, size)), count);
}

HANDLER(BuildList) { return fill_and_give<List>(m, raw(List::make(m.t, m.ip->b)), m.ip->b); }

HANDLER(ListAppend) {
  Object *list = m.a(), *item = m.own(I::kOwnsB, m.b());
  if (LIKELY(list->type == m.t.types.list && list->as<List>().size < list->as<List>().capacity)) {
    list->as<List>().append_reserved(adopt(item));
    return m.next();
  }
  m.save_ip();
  if (list->type == m.t.types.list) return m.next_unless_failed(list->as<List>().append(m.t, adopt(item)));
  decref(item);
  return m.fail(raise_bad_operand(m.t));
}

IMUGI_INLINE void store_listed(auto& m, uint16_t target, Object* item) {
  Object* old = std::exchange(m.reg(target & ~I::kListedFlag), item);
  if ((target & I::kListedFlag) != 0 && old != nullptr) m.release(old);
}

HANDLER(Unpack) {
  Object* sequence = m.own(I::kOwnsA, m.a());
  size_t count = m.ip->b;
  const uint16_t* targets = m.ip->list();
  if (LIKELY(sequence->type == m.t.types.tuple && sequence->as<Tuple>().size == static_cast<Size>(count))) {
    Object** items = sequence->as<Tuple>().items;
    if (m.has(I::kOwnsA) && sequence->refcount == 1) {
      // A dying tuple hands its references over.
      untrack_dying(m.t.collector, *sequence);
      unrolled(count, [&](size_t i) INLINE_LAMBDA { store_listed(m, targets[i], items[i]); });
      Heap::free(&CollectorLinks::of(*sequence));
    } else {
      unrolled(count, [&](size_t i) INLINE_LAMBDA { store_listed(m, targets[i], shared(items[i])); });
      m.release(sequence);
    }
    return m.next(m.ip->width);
  }
  // Storing may run a __del__ that changes a list, so anything but a tuple is first copied to the temporaries.
  m.save_ip();
  Object** top = &m.reg(m.ip->c + count);
  Result<void> unpacked = unpack(m.t, *sequence, static_cast<int>(count), -1, top);
  decref(sequence);
  if (UNLIKELY(unpacked.failed())) return Step::Error;
  for (size_t i = 0; i < count && (targets[i] & I::kListedFlag) != 0; ++i) store_listed(m, targets[i], *--top);
  return m.next(m.ip->width);
}

}  // namespace imugi
