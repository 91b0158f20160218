// Registers, cells, globals and names.

CASE(Move) {
  value = r[ip->a];
  OWN(kOwnsA, value);
  STORE_AND_NEXT(1);
}

CASE(LoadConst) {
  value = shared(ip->constant);
  STORE_AND_NEXT(1);
}

CASE(LoadNull) {
  r[ip->dst] = nullptr;
  NEXT(1);
}

CASE(Release) {
  RELEASE(r[ip->a]);
  NEXT(1);
}

CASE(Swap) {
  std::swap(r[ip->a], r[ip->b]);
  NEXT(1);
}

CASE(CheckBound) {
  if (LIKELY(r[ip->a] != nullptr)) NEXT(1);
unbound:
  SAVE_IP();
  (void)raise_unbound(t, *frame->code, ip->a);
  goto error;
}

CASE(DeleteLocal) {
  if (r[ip->a] == nullptr) goto unbound;
  RELEASE(std::exchange(r[ip->a], nullptr));
  NEXT(1);
}

CASE(LoadCell) {
  left = r[ip->a];
  if (UNLIKELY(left == nullptr || left->type != t.types.cell || !left->as<Cell>().value)) goto unbound;
  value = shared(left->as<Cell>().value.get());
  STORE_AND_NEXT(1);
}

CASE(StoreCell) {
  left = r[ip->a];
  value = r[ip->b];
  OWN(kOwnsB, value);
  if (UNLIKELY(left == nullptr || left->type != t.types.cell)) {
    RELEASE(value);
    goto unbound;
  }
  SAVE_IP();
  left->as<Cell>().value = adopt(value);
  NEXT(1);
}

CASE(LoadGlobal) {
  SAVE_IP();
  specialise_load_global(t, *ip, *frame, NAME());
  value = raw(load_global(t, *frame, NAME()));
  CHECK_VALUE();
  STORE_AND_NEXT(2);
}

CASE(LoadName) {
  SAVE_IP();
  specialise_load_global(t, *ip, *frame, NAME());
  value = raw(load_name(t, *frame, NAME()));
  CHECK_VALUE();
  STORE_AND_NEXT(2);
}

#define GLOBALS_MATCH() (frame->globals().version == ip->cache().version)
#define BUILTINS_MATCH() \
  (frame->builtins().type == t.types.dict && frame->builtins().as<Dict>().version == ip->cache().second_version)
#define LOAD_CACHED_NAME(name, general, condition) \
  CASE(name) {                                     \
    GUARD(condition, general);                     \
    value = shared(*ip->cache().place);            \
    STORE_AND_NEXT(2);                             \
  }
LOAD_CACHED_NAME(LoadGlobalCached, LoadGlobal, GLOBALS_MATCH());
LOAD_CACHED_NAME(LoadBuiltinCached, LoadGlobal, GLOBALS_MATCH() && BUILTINS_MATCH());
LOAD_CACHED_NAME(LoadNameGlobal, LoadName, frame->locals == &frame->globals() && GLOBALS_MATCH());
LOAD_CACHED_NAME(LoadNameBuiltin, LoadName, frame->locals == &frame->globals() && GLOBALS_MATCH() && BUILTINS_MATCH());

CASE(StoreGlobal) {
  SAVE_IP();
  specialise_store_global(t, *ip, frame->globals(), NAME());
  value = r[ip->a];
  OWN(kOwnsA, value);
  CHECK(frame->globals().set(t, NAME(), adopt(value)));
  NEXT(2);
}

CASE(StoreName) {
  SAVE_IP();
  if (frame->locals == &frame->globals()) specialise_store_global(t, *ip, frame->globals(), NAME());
  value = r[ip->a];
  OWN(kOwnsA, value);
  CHECK(store_name(t, *frame, NAME(), adopt(value)));
  NEXT(2);
}

CASE(StoreNameGlobal) {
  GUARD(frame->locals == &frame->globals() && GLOBALS_MATCH(), StoreName);
  goto store_cached_name;
}

CASE(StoreGlobalCached) {
  GUARD(GLOBALS_MATCH(), StoreGlobal);
store_cached_name:
  value = r[ip->a];
  OWN(kOwnsA, value);
  RELEASE(std::exchange(*ip->cache().place, value));
  NEXT(2);
}

// One handler serves every stack instruction, through a table of functions.
#define IMUGI_STACK_CASE(name) op_##name:
IMUGI_STACK_OPS(IMUGI_STACK_CASE) {
  SAVE_IP();
  CHECK(stack_operation(ip->op)(t, *frame, reinterpret_cast<Field<>*>(r + ip->a), ip->imm));
  NEXT(1);
}
#undef IMUGI_STACK_CASE
