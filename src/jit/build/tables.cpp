// Dicts and sets. A key that is only looked for need not exist as an object.
#include "jit/build/builder.h"
#include "jit/run/quiet_helpers.h"

namespace imugi::jit {

// Quiet helpers count no steps, so under limits they get only what the interpreter does for free.
bool Builder::is_quiet_key(Node* key, uint8_t sorts, Type& container) {
  sorts = sorts_of(key, sorts);
  if (t_.is_stoppable && (container.kind == Kind::Set || (sorts & ~(sort::kSmallInt | sort::kStr)) != 0)) return false;
  return (sorts & ~(sort::kFloat | sort::kHuge)) != 0;
}

Node* Builder::look_up(const Lookups& lookups, Rep rep, Node* container, Node* key) {
  constexpr size_t kLongestUnmade = 8;
  auto number_of = [&](Node* value) {
    return type_of(current(value)) == types_.integer ? known_number(current(value)) : nullptr;
  };
  key = current(key);
  Node* found = nullptr;
  if (Node* number = number_of(key)) {
    found = call_quietly(lookups.by_int, rep, {container, number});
  } else if (key->is(Virtual::Tuple) && state_.fields(key).size() <= kLongestUnmade) {
    Nodes items(state_.fields(key).begin(), state_.fields(key).end());
    int64_t ints = 0;
    for (size_t i = 0; i < items.size(); ++i) {
      Node* item_number = number_of(items[i]);
      if (item_number == nullptr) continue;
      items[i] = item_number;
      ints |= int64_t{1} << i;
    }
    fill_row(items, false);
    found = call_quietly(lookups.by_tuple, rep, {container, row(), word(std::ssize(items)), word(ints)});
  } else {
    found = call_quietly(lookups.by_object, rep, {container, real(key)});
  }
  return found;
}

Fact Builder::lookup_fact(Node* dict, Node* key) {
  key = current(key);
  Node* number = type_of(key) == types_.integer ? known_number(key) : nullptr;
  return {dict, number != nullptr ? number : key, 0, Ir::Call, 0, memory::kDictKeys};
}

// Gives where a dict's value lies, or else anything but zero if a set has the key.
Node* Builder::find_in(Node* container, Type& type, Node* key, bool must_find) {
  using namespace quiet;
  Node* found = nullptr;
  if (type.kind == Kind::Set) {
    found = look_up({JIT_HELPER(set_find), JIT_HELPER(set_find_int), JIT_HELPER(set_find_tuple)}, Rep::Word, container,
                    key);
  } else if (const Fact* known = state_.find(lookup_fact(container, key))) {
    found = known->result;
    if (must_find) require(!is_zero(found));
    return found;
  } else {
    found = look_up({JIT_HELPER(dict_find), JIT_HELPER(dict_find_int), JIT_HELPER(dict_find_tuple)}, Rep::Word,
                    container, key);
  }
  require({must_find ? Condition::Above : Condition::NotEqual, found, word(kUndecided)});
  if (must_find) know(!is_zero(found));
  Fact fact = lookup_fact(container, key);
  fact.result = found;
  if (type.kind == Kind::Dict) state_.learn(fact);
  return found;
}

// A key that has just been found need not be looked for again, nor even exist.
void Builder::set_dict_item() {
  const Fact* known = state_.find(lookup_fact(a(), b()));
  if (known == nullptr) {
    Node* old = store_in_dict(a(), b(), c());
    consume_operands();
    add_first_chore(old);
    return finish();
  }
  Action insert = [this] {
    Node* key = real(b());
    Node* outcome = call_quietly(JIT_HELPER(quiet::dict_insert), Rep::Word, {thread_, a(), key, real(c())});
    forget(memory::kDictKeys | memory::kDictValues);
    require_done(is_zero(outcome));
    consume_operands();
    finish();
  };
  Node* place = known->result;
  choose(is_zero(place), insert, [&] {
    require(is_zero(load(a(), member::kDictIsWatched)));
    Node *old = load(place, member::kDictValue), *value = c();
    vacate_if(I::kOwnsC, ip().c);
    consume_operands();
    await(Then::Next);
    replace_reference(place, member::kDictValue, nullptr, old, value);
    finish();
  });
}

// Gives the value that it has replaced, which is owned and may be null.
Node* Builder::store_in_dict(Node* dict, Node* key, Node* value) {
  key = real(key);
  Node* old = call_quietly(JIT_HELPER(quiet::dict_store), Rep::Object, {thread_, dict, key, real(value)});
  old->flags = Node::kNullable;
  forget(memory::kDictKeys | memory::kDictValues);
  require_done({Condition::NotEqual, old, word(quiet::kUndecided)});
  state_.own(old);
  return old;
}

void Builder::add_to_set(Node* set, Node* key) {
  require_done(is_zero(call_quietly(JIT_HELPER(quiet::set_add), Rep::Word, {thread_, set, real(key)})));
}

void Builder::remove_from_set(Node* set, Node* key, bool must_find) {
  using namespace quiet;
  Node* removed =
      look_up({JIT_HELPER(set_take), JIT_HELPER(set_take_int), JIT_HELPER(set_take_tuple)}, Rep::Object, set, key);
  removed->flags = Node::kNullable;
  require_done({must_find ? Condition::Above : Condition::NotEqual, removed, word(kUndecided)});
  state_.own(removed);
  add_chore(removed);
}

}  // namespace imugi::jit
