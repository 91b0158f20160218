// `for` loops.
#pragma once

#include "interp/handlers/arithmetic.h"
#include "interp/tiering.h"
#include "interp/tracing.h"
#include "object/iterators.h"

namespace imugi {

HANDLER(GetIter) {
  Object* iterable = m.a();
  Thread& t = m.t;
  if (iterable->type == t.types.list)
    return m.finish_unary(iterable, raw(ListIterator::make(t, *t.types.list_iterator, iterable->as<List>())));
  if (iterable->type == t.types.tuple)
    return m.finish_unary(iterable, raw(TupleIterator::make(t, *t.types.tuple_iterator, iterable->as<Tuple>())));
  m.save_ip();
  return m.finish_unary(iterable, raw(get_iterator(t, *iterable)));
}

IMUGI_INLINE Step end_loop(auto& m) {
  m.release(m.a());
  return m.next(m.ip->imm);
}

IMUGI_INLINE Step give_next_item(auto& m, Maybe item) {
  if (Object* found = raw(item); LIKELY(found != nullptr)) return m.give(found);
  if (item.failed()) {
    if (!m.t.error_is(exc::StopIteration)) return Step::Error;
    if (m.t.tracing) report_exception(m.t, *m.frame);
    m.t.clear_error();
  }
  return end_loop(m);
}

HANDLER(ForIter) {
  Object* iterator = m.a();
  Type* type = iterator->type;
  const CoreTypes& types = m.t.types;
  m.specialise(type == types.list_iterator    ? Op::ForIterList
               : type == types.tuple_iterator ? Op::ForIterTuple
               : type == types.range_iterator ? Op::ForIterRange
               : type == types.generator      ? Op::ForIterGenerator
                                              : Op::ForIterNative);
  if (type == types.generator && can_resume(m.t, iterator->as<Generator>())) return Step::Next;
  m.save_ip();
  return give_next_item(m, type->slots.next != nullptr ? type->slots.next(m.t, *iterator) : next_item(m.t, *iterator));
}

HANDLER(ForIterNative) {
  Object* iterator = m.a();
  UnarySlot next = iterator->type->slots.next;
  GUARD(next != nullptr && iterator->type != m.t.types.generator && iterator->type != m.t.types.list_iterator);
  m.save_ip();
  return give_next_item(m, next(m.t, *iterator));
}

template <class Iterator>
IMUGI_INLINE Step next_of_sequence(auto& m, Type* type) {
  Object* object = m.a();
  GUARD(object->type == type);
  auto& iterator = object->as<Iterator>();
  auto* sequence = iterator.sequence.get();
  if (LIKELY(sequence != nullptr && static_cast<size_t>(iterator.index) < static_cast<size_t>(sequence->size)))
    return m.give(shared(sequence->items[iterator.index++]));
  if (sequence != nullptr) m.release(iterator.sequence.take().release());
  if (object->refcount != 1) return end_loop(m);
  untrack_dying(m.t.collector, *object);
  Heap::free(&CollectorLinks::of(*object));
  return m.next(m.ip->imm);
}

HANDLER(ForIterList) { return next_of_sequence<ListIterator>(m, m.t.types.list_iterator); }

HANDLER(ForIterTuple) { return next_of_sequence<TupleIterator>(m, m.t.types.tuple_iterator); }

HANDLER(ForIterRange) {
  Object* iterator = m.a();
  GUARD(iterator->type == m.t.types.range_iterator);
  auto& range = iterator->as<RangeIterator>();
  if (UNLIKELY(range.remaining <= 0)) return end_loop(m);
  --range.remaining;
  int64_t number = range.next;
  range.next = static_cast<int64_t>(static_cast<uint64_t>(number) + range.step);
  if (Int::is_cached(number)) return m.give(shared(&Int::cached(m.t, number)));
  if (Object* box = reusable_destination(m, m.t.types.integer);
      LIKELY(box != nullptr && static_cast<uint64_t>(number) <= Int::kDigitMask)) {
    fill_box(box, static_cast<uint32_t>(number));
    return m.next();
  }
  return m.give_unless_null(raw(Int::make(m.t, number)));
}

// Goes on with the generator that has just been entered. `sent` is borrowed.
IMUGI_INLINE Step resume_entered(auto& m, Generator& generator, Object* sent) {
  auto& inner = m.switch_to(&generator.frame());
  if (LIKELY(inner.has(I::kDiscards) && inner.skips_resume())) return inner.next(4);
  inner.reg(inner.ip->dst) = shared(sent);
  return inner.next(2);
}

HANDLER(ForIterGenerator) {
  Object* iterator = m.a();
  GUARD(iterator->type == m.t.types.generator && can_resume(m.t, iterator->as<Generator>()));
  m.save_ip();
  auto& generator = iterator->as<Generator>();
  if (resumes_compiled(m.t, generator.frame())) {
    Object* item = resume_compiled(m.t, generator, *m.t.singletons.none);
    if (LIKELY(item == nullptr || generator.state != Generator::State::Finished)) return m.give_unless_null(item);
    m.release(item);
    return end_loop(m);
  }
  enter_generator(m.t, generator, kResumeFor);
  return resume_entered(m, generator, m.t.singletons.none);
}

}  // namespace imugi
