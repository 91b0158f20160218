// Registers, cells, globals and names, and the instructions that keep their stack form.
#pragma once

#include "interp/caches.h"
#include "interp/general.h"
#include "interp/machine.h"
#include "interp/stack_ops.h"

namespace imugi {

HANDLER(Move) { return m.give(m.own(I::kOwnsA, m.a())); }

HANDLER(LoadConst) { return m.give(shared(m.ip->constant)); }

HANDLER(LoadNull) {
  m.reg(m.ip->dst) = nullptr;
  return m.next();
}

HANDLER(Release) {
  m.release(m.a());
  return m.next();
}

HANDLER(Swap) {
  std::swap(m.reg(m.ip->a), m.reg(m.ip->b));
  return m.next();
}

IMUGI_INLINE Step fail_unbound(auto& m) {
  m.save_ip();
  return m.fail(raise_unbound(m.t, *m.frame->code, m.ip->a));
}

HANDLER(CheckBound) { return LIKELY(m.a() != nullptr) ? m.next() : fail_unbound(m); }

HANDLER(DeleteLocal) {
  if (UNLIKELY(m.a() == nullptr)) return fail_unbound(m);
  m.release(std::exchange(m.reg(m.ip->a), nullptr));
  return m.next();
}

IMUGI_INLINE bool is_cell(Thread& t, Object* slot) { return slot != nullptr && slot->type == t.types.cell; }

HANDLER(LoadCell) {
  Object* cell = m.a();
  if (UNLIKELY(!is_cell(m.t, cell) || !cell->as<Cell>().value)) return fail_unbound(m);
  return m.give(shared(cell->as<Cell>().value.get()));
}

HANDLER(StoreCell) {
  Object* cell = m.a();
  Object* value = m.own(I::kOwnsB, m.b());
  if (UNLIKELY(!is_cell(m.t, cell))) {
    m.release(value);
    return fail_unbound(m);
  }
  m.save_ip();
  cell->as<Cell>().value = adopt(value);
  return m.next();
}

HANDLER(MakeCell) {
  auto* cell = static_cast<Cell*>(raw(allocate_tracked<Cell>(m.t, *m.t.types.cell)));
  if (UNLIKELY(cell == nullptr)) return Step::Error;
  *new (&cell->value) Field<>() = adopt(std::exchange(m.reg(m.ip->a), cell));
  return m.next();
}

HANDLER(CopyFreeVars) {
  Tuple* closure = m.frame->function->closure.get();
  m.save_ip();
  if (UNLIKELY(closure == nullptr || closure->size < m.ip->imm)) return m.fail(raise_bad_operand(m.t));
  Object** slots = &m.reg(m.ip->a);
  unrolled(m.ip->imm,
           [&](size_t i) INLINE_LAMBDA { decref_if_any(std::exchange(slots[i], shared(closure->items[i]))); });
  return m.next(m.ip[1].is_only(Op::Resume) && m.skips_resume() ? 2 : 1);
}

HANDLER(LoadGlobal) {
  m.save_ip();
  specialise_load_global(m.t, *m.ip, *m.frame, m.name());
  return m.give_unless_null(raw(load_global(m.t, *m.frame, m.name())), 2);
}

HANDLER(LoadName) {
  m.save_ip();
  specialise_load_global(m.t, *m.ip, *m.frame, m.name());
  return m.give_unless_null(raw(load_name(m.t, *m.frame, m.name())), 2);
}

IMUGI_INLINE bool is_module_level(Frame& frame) { return frame.locals == &frame.globals(); }

HANDLER(LoadGlobalCached) {
  GUARD(m.frame->globals().version == m.ip->cache().version);
  return m.give(shared(*m.ip->cache().place), 2);
}

HANDLER(LoadBuiltinCached) {
  Object& builtins = m.frame->builtins();
  GUARD(builtins.type == m.t.types.dict && builtins.as<Dict>().version == m.ip->cache().second_version);
  return handle_LoadGlobalCached(m);
}

HANDLER(LoadNameGlobal) {
  GUARD(is_module_level(*m.frame));
  return handle_LoadGlobalCached(m);
}

HANDLER(LoadNameBuiltin) {
  GUARD(is_module_level(*m.frame));
  return handle_LoadBuiltinCached(m);
}

HANDLER(StoreGlobal) {
  m.save_ip();
  specialise_store_global(m.t, *m.ip, m.frame->globals(), m.name());
  return m.next_unless_failed(m.frame->globals().set(m.t, m.name(), adopt(m.own(I::kOwnsA, m.a()))), 2);
}

HANDLER(StoreName) {
  m.save_ip();
  if (is_module_level(*m.frame)) specialise_store_global(m.t, *m.ip, m.frame->globals(), m.name());
  return m.next_unless_failed(store_name(m.t, *m.frame, m.name(), adopt(m.own(I::kOwnsA, m.a()))), 2);
}

HANDLER(StoreGlobalCached) {
  GUARD(m.frame->globals().version == m.ip->cache().version);
  m.release(std::exchange(*m.ip->cache().place, m.own(I::kOwnsA, m.a())));
  return m.next(2);
}

HANDLER(StoreNameGlobal) {
  GUARD(is_module_level(*m.frame));
  return handle_StoreGlobalCached(m);
}

// Whether a stack instruction would only put the topmost value back.
template <Op kOp>
IMUGI_INLINE bool changes_nothing(auto& m) {
  if constexpr (kOp == Op::GetAwaitable) {
    Object* top = m.reg(m.ip->a - 1);
    return top->type == m.t.types.coroutine && top->as<Generator>().state == Generator::State::Created;
  }
  if constexpr (kOp == Op::GetYieldFromIter) return m.reg(m.ip->a - 1)->type == m.t.types.generator;
  if constexpr (kOp == Op::FormatValue) return m.ip->imm == 0 && m.reg(m.ip->a - 1)->type == m.t.types.str;
  return false;
}

#define IMUGI_STACK_HANDLER(name)                                                                                   \
  HANDLER(name) {                                                                                                   \
    if (changes_nothing<Op::name>(m)) return m.next();                                                              \
    m.save_ip();                                                                                                    \
    return m.next_unless_failed(run_##name(m.t, *m.frame, reinterpret_cast<Field<>*>(&m.reg(m.ip->a)), m.ip->imm)); \
  }
IMUGI_STACK_OPS(IMUGI_STACK_HANDLER)
#undef IMUGI_STACK_HANDLER

}  // namespace imugi
