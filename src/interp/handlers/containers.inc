// Subscripts, displays and unpacking.

// Declares `index`: the position that the small int `key` names in a sequence, counting from the end if negative.
#define GUARD_INDEX(sequence_type, key, general)                                                                \
  GUARD(left->type == t.types.sequence_type && (key)->type == t.types.integer && (key)->as<Int>().is_compact(), \
        general);                                                                                               \
  Size index = (key)->as<Int>().compact_value();                                                                \
  if (UNLIKELY(index < 0)) index += left->as<VarObject>().size;                                                 \
  GUARD(static_cast<size_t>(index) < static_cast<size_t>(left->as<VarObject>().size), general)

CASE(GetItem) {
  LOAD_OPERANDS();
  SAVE_IP();
  Type* type = left->type;
  ip->op = type == t.types.dict             ? Op::GetItemDict
           : right->type != t.types.integer ? Op::GetItem
           : type == t.types.list           ? Op::GetItemList
           : type == t.types.tuple          ? Op::GetItemTuple
           : type == t.types.str            ? Op::GetItemStr
                                            : Op::GetItem;
  if (Frame* callee = type->is_class() ? push_operator_frame(t, type->lookup(t, "__getitem__"), 2) : nullptr) {
    OWN(kOwnsA, left);
    OWN(kOwnsB, right);
    callee->registers[0] = left;
    callee->registers[1] = right;
    SWITCH_TO(callee);
    DISPATCH();
  }
  value = raw(get_item(t, *left, *right));
  goto finish_binary;
}

#define GET_SEQUENCE_ITEM(name, Layout, sequence_type) \
  CASE(name) {                                         \
    LOAD_OPERANDS();                                   \
    GUARD_INDEX(sequence_type, right, GetItem);        \
    value = shared(left->as<Layout>().items[index]);   \
    RELEASE_NUMBER(kOwnsB, right);                     \
    RELEASE_IF(kOwnsA, left);                          \
    STORE_AND_NEXT(1);                                 \
  }
GET_SEQUENCE_ITEM(GetItemList, List, list);
GET_SEQUENCE_ITEM(GetItemTuple, Tuple, tuple);

CASE(GetItemStr) {
  LOAD_OPERANDS();
  GUARD_INDEX(str, right, GetItem);
  value = raw(Str::from_character(t, left->as<Str>()[index]));
  goto finish_binary;
}

CASE(GetItemDict) {
  LOAD_OPERANDS();
  GUARD(left->type == t.types.dict, GetItem);
  SAVE_IP();
  Result<Object*> found = left->as<Dict>().get(t, *right);
  value = found.take();
  if (UNLIKELY(value == nullptr)) {
    if (!found.failed()) (void)t.raise_with(exc::KeyError, *right);
    goto finish_binary;
  }
  incref(value);
  RELEASE_IF(kOwnsA, left);
  RELEASE_IF(kOwnsB, right);
  STORE_AND_NEXT(1);
}

CASE(GetSlice) {
  LOAD_OPERANDS();
  Object* stop = r[ip->c];
  SAVE_IP();
  value = raw(get_slice(t, *left, *right, *stop));
  RELEASE_IF(kOwnsA, left);
  RELEASE_IF(kOwnsB, right);
  RELEASE_IF(kOwnsC, stop);
  CHECK_VALUE();
  STORE_AND_NEXT(1);
}

CASE(SetItem) {
  LOAD_OPERANDS();
  value = r[ip->c];
  SAVE_IP();
  ip->op = left->type == t.types.list && right->type == t.types.integer ? Op::SetItemList : Op::SetItem;
  Result<void> stored =
      left->type == t.types.dict ? left->as<Dict>().set(t, *right, retain(value)) : set_item(t, *left, *right, value);
  RELEASE_IF(kOwnsC, value);
  RELEASE_IF(kOwnsA, left);
  RELEASE_IF(kOwnsB, right);
  CHECK(stored);
  NEXT(1);
}

CASE(SetItemList) {
  LOAD_OPERANDS();
  GUARD_INDEX(list, right, SetItem);
  value = r[ip->c];
  OWN(kOwnsC, value);
  RELEASE_NUMBER(kOwnsB, right);
  RELEASE(std::exchange(left->as<List>().items[index], value));
  RELEASE_IF(kOwnsA, left);
  NEXT(1);
}

#define FILL_FROM_LIST(Layout)                                                   \
  do {                                                                           \
    if (UNLIKELY(value == nullptr)) goto release_list_and_fail;                  \
    Object** items = value->as<Layout>().items;                                  \
    for (size_t i = 0; i < count; ++i) items[i] = take_listed(r, ip->list()[i]); \
    value->as<Layout>().size = static_cast<Size>(count);                         \
    STORE_AND_NEXT(ip->width);                                                   \
  } while (false)

CASE(BuildTuple) {
  size_t count = ip->b;
  value = count == 0 ? shared(t.singletons.empty_tuple)
                     : raw(allocate_tracked<Tuple>(t, *t.types.tuple, sizeof(Tuple) + count * sizeof(void*)));
  FILL_FROM_LIST(Tuple);
}

CASE(BuildList) {
  size_t count = ip->b;
  value = raw(List::make(t, static_cast<Size>(count)));
  FILL_FROM_LIST(List);
}

release_list_and_fail : SAVE_IP();
release_listed(r, ip->list(), ip->b);
goto error;

CASE(ListAppend) {
  LOAD_OPERANDS();
  OWN(kOwnsB, right);
  SAVE_IP();
  if (UNLIKELY(left->type != t.types.list)) {
    decref(right);
    (void)raise_bad_operand(t);
    goto error;
  }
  CHECK(left->as<List>().append(t, adopt(right)));
  NEXT(1);
}

CASE(Unpack) {
  left = r[ip->a];
  size_t count = ip->b;
  OWN(kOwnsA, left);
  SAVE_IP();
  // Storing may run a __del__ that changes a list, so anything but a tuple is first copied to the temporaries.
  if (LIKELY(left->type == t.types.tuple && left->as<Tuple>().size == static_cast<Size>(count))) {
    for (size_t i = 0; i < count; ++i) {
      uint16_t target = ip->list()[i];
      Object* old = std::exchange(r[target & ~I::kListedFlag], shared(left->as<Tuple>().items[i]));
      if ((target & I::kListedFlag) != 0) decref_if_any(old);
    }
    decref(left);
    NEXT(ip->width);
  }
  Object** top = r + ip->c + count;
  Result<void> unpacked = unpack(t, *left, static_cast<int>(count), -1, top);
  decref(left);
  CHECK(unpacked);
  for (size_t i = 0; i < count && (ip->list()[i] & I::kListedFlag) != 0; ++i) {
    decref_if_any(std::exchange(r[ip->list()[i] & ~I::kListedFlag], *--top));
  }
  NEXT(ip->width);
}
