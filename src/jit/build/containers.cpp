// Subscripts, displays and unpacking.
#include "interp/general.h"
#include "jit/build/builder.h"
#include "jit/run/helpers.h"
#include "jit/run/objects.h"
#include "jit/run/quiet_helpers.h"

namespace imugi::jit {

namespace {

constexpr int64_t kLargestSize = int64_t{1} << 56;

}  // namespace

bool Builder::is_indexed(Type& type) const {
  return &type == types_.list || &type == types_.tuple || &type == types_.str || &type == types_.bytes ||
         type.spec == &ByteArray::spec || is_array(type);
}

bool Builder::is_sized(Type& type) const {
  return is_indexed(type) || &type == types_.dict || &type == types_.set || &type == types_.frozenset;
}

Node* Builder::size_of(Node* container, Type& type) {
  container = current(container);
  if (container->is(Virtual::Tuple)) return word(std::ssize(state_.fields(container)));
  bool is_fixed = &type == types_.tuple || &type == types_.str || &type == types_.bytes;
  return bounded(load(container, is_fixed           ? member::kFixedSize
                                 : is_indexed(type) ? member::kSize
                                                    : member::kTableSize),
                 0, kLargestSize);
}

// Whether operand b is likely to be one.
bool Builder::has_index() {
  uint8_t sorts = sorts_of(b(), record().sorts[1]);
  return sorts == sort::kBool || ((sorts & sort::kSmallInt) != 0 && (sorts & sort::kHuge) == 0);
}

// The place in operand a that operand b names.
Node* Builder::position_in(Type& type) {
  uint8_t sorts = sorts_of(b(), record().sorts[1]);
  if (sorts != sort::kBool && (sorts & ~sort::kSmallInt) != 0) narrow(b(), *types_.integer, false);
  Node *position = to_word(b(), sorts), *size = size_of(a(), type);
  bool may_be_negative = position->is(Ir::Constant) || (sorts & sort::kWord) != 0 || !record().is_usual();
  if (Test is_negative{Condition::Less, position, word(0)}; may_be_negative && decide(is_negative) != false)
    position = select(is_negative, compute(Ir::Add, size, position), position);
  require({Condition::Below, position, size});
  return position;
}

Node* Builder::character_for(Node* code_point) {
  for (char32_t character = 0; character < 256; ++character) {
    if (!Str::from_character(t_, character).or_null()) throw std::bad_alloc();
  }
  Node* text = load(address(t_.singletons.latin1_characters, "latin1"), member::kLatin1, code_point);
  text->flags |= Node::kUncounted;
  text->type = types_.str;
  know_number(text, code_point);
  return text;
}

// A string must be one of Latin-1.
Node* Builder::item_at(Node* container, Type& type, Node* position) {
  container = current(container);
  if (container->is(Virtual::Tuple) && position->is(Ir::Constant))
    return field(container, static_cast<int>(position->number));
  if (&type == types_.tuple) return load(real(container), member::kTupleItem, position);
  if (&type == types_.list) return load(load(container, member::kListItems), member::kListItem, position);
  if (&type == types_.str) return character_for(load(container, member::kCharacter, position));
  return make_int(load(container, member::kByte, position));
}

// For a bytearray or an array. Nothing if its items do not suit a register.
std::optional<Member> Builder::raw_item_of(Type& type) {
  using enum ItemType::Form;
  if (type.spec != &ByteArray::spec && !(is_array(type) && record().trusts_types())) return std::nullopt;
  ItemType item = ItemType::of(is_array(type) ? record().array_code : 'B');
  if (item.form != Signed && item.form != (item.size == 8 ? Real : Unsigned)) return std::nullopt;
  return Member{nullptr,           0,         item.form == Real ? Rep::Real : Rep::Word,
                memory::kRawItems, item.size, item.form == Signed};
}

Node* Builder::raw_items(Node* container, Type& type) {
  if (!is_array(type))
    return compute(Ir::Add, load(container, member::kByteArrayBlock), load(container, member::kByteArrayStart));
  guard({Condition::Equal, load(container, member::kArrayCode), word(record().array_code)}, Reason::WrongType);
  return load(container, member::kArrayData);
}

// Operand b's start, stop and step go to the row.
Node* Builder::spread_slice() {
  std::span<Node* const> parts = state_.fields(b());
  fill_row({parts.begin(), parts.end()}, false);
  return row();
}

Builder::Strategy Builder::plan_get_item(Type& type) {
  if (b()->is(Virtual::Slice) && is_indexed(type)) {
    return {[this, &type] {
      if (real(a()); !b()->is(Virtual::Slice)) return general();
      give_call(JIT_HELPER(helper::load_slice), {a(), spread_slice()}, record().is_usual() ? Node::kCalm : 0, &type);
    }};
  }
  if (Function* method = python_method(type, "__getitem__"))
    return {special_call(method, {a(), b()}, Then::Give, Expect::Value, false)};
  if (type.kind == Kind::Dict && type.slots.get_item == types_.dict->slots.get_item && lacks(type, {"__getitem__"}) &&
      is_quiet_key(b(), record().sorts[1], type)) {
    return {[this, &type] { give(load(find_in(a(), type, b(), true), member::kDictValue)); }};
  }
  Type& sequence = acting_as(type, {"__getitem__"});
  if (!is_indexed(sequence) || !has_index()) return {};
  if (std::optional<Member> item = raw_item_of(type)) {
    return {[this, &type, item] {
      Node* position = position_in(type);
      give(boxed(load(raw_items(a(), type), *item, position)));
    }};
  }
  if (is_array(type)) return {};
  return {[this, &sequence] {
    if (&sequence == types_.str) require({Condition::Equal, load(a(), member::kTextWidth), word(1)});
    Node* position = position_in(sequence);
    give(item_at(a(), sequence, position));
  }};
}

void Builder::store_raw_item(Type& type, Member item) {
  Node* position = position_in(type);
  uint8_t sorts = sorts_of(c(), record().sorts[0]);
  if ((sorts & ~sort::kNumber) != 0) return general();
  with_number(c(), sorts, [&](Node* number) {
    if (item.rep == Rep::Real) number = to_real(number);
    if (number->rep != item.rep) return general();
    if (int bits = 8 * item.size; bits < 64) {
      Node* offset = word(item.is_signed ? int64_t{1} << (bits - 1) : 0);
      require({Condition::Below, compute(Ir::Add, number, offset), word(int64_t{1} << bits)});
    }
    store(raw_items(a(), type), item, number, position);
    finish();
  });
}

Builder::Strategy Builder::plan_set_item(Type& type) {
  if (b()->is(Virtual::Slice) && &type == types_.list) {
    return {[this] {
      if (real(c()); !b()->is(Virtual::Slice)) return general();
      call(JIT_HELPER(helper::store_slice), Rep::None, {a(), spread_slice(), c()}, Then::Next);
      finish();
    }};
  }
  if (Function* method = python_method(type, "__setitem__"))
    return {special_call(method, {a(), b(), c()}, Then::Next, Expect::Nothing, true)};
  if (type.kind == Kind::Dict && type.slots.set_item == types_.dict->slots.set_item && lacks(type, {"__setitem__"}) &&
      is_quiet_key(b(), record().sorts[1], type)) {
    return {[this] { set_dict_item(); }};
  }
  if (!has_index()) return {};
  if (std::optional<Member> item = raw_item_of(type)) return {[this, &type, item] { store_raw_item(type, *item); }};
  if (&acting_as(type, {"__setitem__"}) != types_.list) return {};
  return {[this] {
    Node* position = position_in(*types_.list);
    Node *old = item_at(a(), *types_.list, position), *items = load(a(), member::kListItems), *value = c();
    vacate_if(I::kOwnsC, ip().c);
    consume_operands();
    await(Then::Next);
    replace_reference(items, member::kListItem, position, old, value);
    finish();
  }};
}

Builder::Strategy Builder::plan_get_slice(Type& type) {
  if (!is_indexed(type) || !record().is_usual()) return {};
  return {[this, &type] { give_call(JIT_HELPER(get_slice), {a(), b(), c()}, Node::kCalm, &type); }};
}

void Builder::build_sequence() {
  Nodes items;
  for (uint16_t entry : std::span(ip().list(), ip().b)) items.push_back(operand(entry & ~I::kListedFlag));
  if (op() == Op::BuildTuple) {
    Node* tuple = make_tuple(items);
    vacate_operands();
    return give(items.size() <= kMostFields ? tuple : real(tuple));
  }
  for (Node*& item : items) item = real(item);
  vacate_operands();
  Node* list = call_quietly(JIT_HELPER(new_list), Rep::Object, {thread_, word(std::ssize(items))});
  list->type = types_.list;
  state_.own(list);
  for (int i = 0; i < std::ssize(items); ++i) {
    hand_over(items[i]);
    initialise(load(list, member::kListItems), member::kListItem, items[i], word(i));
  }
  add_chore(list, Duty::Store, ip().dst);
  await(Then::Next);
  do_chores();
  // No object that the interpreter would make and drop has brought the collector's turn forward.
  await(Then::Collect);
  may_exit(emit(Ir::Poll, Rep::None, {}), Reason::Routine);
  go_on();
}

// The instruction must finish at once.
void Builder::append(Node* list, Node* item) {
  item = real(item);
  Node* size = size_of(list, *types_.list);
  when({Condition::GreaterEqual, size, load(list, member::kListCapacity)}, [&] {
    guard(is_zero(call_quietly(JIT_HELPER(quiet::make_room), Rep::Word, {thread_, list})), Reason::Raised);
    forget(memory::kSizes);
  });
  hand_over(item);
  store(load(list, member::kListItems), member::kListItem, item, size);
  store(list, member::kSize, compute(Ir::Add, size, word(1)));
}

void Builder::pop_last(Node* list) {
  constexpr int kSmallestShrunk = 32;
  Node *size = size_of(list, *types_.list), *capacity = load(list, member::kListCapacity);
  Node* least =
      select({Condition::Less, capacity, word(kSmallestShrunk)}, word(0), compute(Ir::ShiftRight, capacity, word(2)));
  divert({Condition::LessEqual, size, least});
  Node* last = compute(Ir::Subtract, size, word(1));
  Node* item = item_at(list, *types_.list, last);
  store(list, member::kSize, last);
  take_over(item);
  give(item);
}

Builder::Strategy Builder::plan_unpack(Type& type) {
  Type& layout = acting_as(type, {"__iter__"});
  if (&layout != types_.tuple && &layout != types_.list) return {};
  return {[this, &type, &layout] {
    Node* sequence = a();
    require({Condition::Equal, size_of(sequence, layout), word(ip().b)});
    vacate_operands();
    for (int i = 0; i < ip().b; ++i)
      add_chore(item_at(sequence, layout, word(i)), Duty::Store, ip().list()[i] & ~I::kListedFlag);
    &type == types_.tuple ? add_chore(sequence) : add_first_chore(sequence);
    finish();
  }};
}

}  // namespace imugi::jit
