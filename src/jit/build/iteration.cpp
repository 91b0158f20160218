// `for` loops, and resuming generators. An iterator that compiled code has made itself is a few registers.
#include "jit/build/builder.h"
#include "jit/run/helpers.h"

namespace imugi::jit {

namespace {

constexpr int64_t kLargestInRange = int64_t{2} << kRangeBits;

bool runs_no_python_code(Type& iterator) {
  constexpr std::string_view kNames[] = {"dict_keyiterator", "dict_valueiterator",   "dict_itemiterator",
                                         "set_iterator",     "list_reverseiterator", "_collections._deque_iterator"};
  return std::ranges::any_of(kNames, [&](std::string_view name) { return is_native_type(iterator, name); });
}

}  // namespace

Type* Builder::iterator_type_for(Type& sequence) {
  if (&sequence == types_.list) return types_.list_iterator;
  if (&sequence == types_.tuple) return types_.tuple_iterator;
  Object* empty = &sequence == types_.str ? static_cast<Object*>(t_.singletons.empty_str) : t_.singletons.empty_bytes;
  Ref<> iterator = get_iterator(t_, *empty).or_null();
  if (!iterator) throw std::bad_alloc();
  return iterator->type;
}

Type* Builder::sequence_type_of(Type& iterator) {
  if (&iterator == types_.list_iterator) return types_.list;
  if (&iterator == types_.tuple_iterator) return types_.tuple;
  if (is_native_type(iterator, "str_ascii_iterator")) return types_.str;
  return is_native_type(iterator, "bytes_iterator") ? types_.bytes : nullptr;
}

bool Builder::is_simply_iterable(Type& type) {
  if (&type == types_.range) return record().trusts_types();
  return &type == types_.list || &type == types_.tuple || &type == types_.str || &type == types_.bytes;
}

Node* Builder::make_range_iterator(Node* range) {
  Node* bounds[3];
  for (int i = 0; i < 3; ++i) {
    Node* bound = range->is(Ir::Virtual) ? field(range, i) : load(range, member::kRangeBound.at(8 * i));
    if (!bound->is(Ir::Virtual) && type_of(bound) == nullptr) know_type(bound, *types_.integer);
    bounds[i] = unbox(bound, *types_.integer);
    require(has_bits(bounds[i], kRangeBits));
  }
  return make_virtual(Virtual::RangeIterator, types_.range_iterator, {bounds[0], bounds[2], bounds[1]});
}

Node* Builder::make_iterator(Node* iterable, Type& type) {
  if (&type == types_.range) return make_range_iterator(current(iterable));
  if (&type == types_.str) require(!is_zero(load(iterable, member::kTextIsAscii)));
  return make_virtual(Virtual::SequenceIterator, iterator_type_for(type), {word(0), real(iterable)});
}

Builder::Strategy Builder::plan_get_iterator(Type& type) {
  if (Type& sequence = acting_as(type, {"__iter__"}); is_simply_iterable(sequence))
    return {[this, &sequence] { give(make_iterator(a(), sequence)); }};
  if (Function* method = python_method(type, "__iter__")) {
    // Only what a generator function gives is sure to be an iterator.
    if ((method->code->flags & code_flag::kGenerator) == 0 || !assume(*method, Jit::kWhole)) return {};
    return {special_call(method, {a()}, Then::Give, Expect::Value, true)};
  }
  if (type.is_class()) return {};
  if (type.slots.next != nullptr && type.slots.iter == types_.list_iterator->slots.iter)
    return {[this] { give(a()); }, {{1}}};
  if (!is_sized(type) && !is_native_type(type, "dict_items") && !is_native_type(type, "dict_values")) return {};
  return {[this] { give_call(JIT_HELPER(get_iterator), {a()}, Node::kCalm); }, {{2}}};
}

// An iterator that has run out before is left to the general case.
Node* Builder::source_of(Node* iterator, Type& type) {
  if (&type == types_.range_iterator) return nullptr;
  Node* source =
      iterator->is(Ir::Virtual) ? field(iterator, field::kSource) : load_nullable(iterator, member::kIteratorSequence);
  return present(source != nullptr ? source : null());
}

Test Builder::has_next(Node* iterator, Type& type) {
  if (Node* source = source_of(iterator, type)) {
    Node* index = iterator->is(Ir::Virtual) ? field(iterator, field::kIndex) : load(iterator, member::kIteratorIndex);
    return {Condition::Below, index, size_of(source, *sequence_type_of(type))};
  }
  if (!iterator->is(Ir::Virtual)) return {Condition::Greater, load(iterator, member::kRangeRemaining), word(0)};
  Node *next = field(iterator, field::kNext), *step = field(iterator, field::kStep),
       *stop = field(iterator, field::kStop);
  if (std::optional<bool> rises = decide({Condition::Greater, step, word(0)}))
    return {*rises ? Condition::Less : Condition::Greater, next, stop};
  Node* sign = compute(Ir::ShiftRight, step, word(63));
  Node* mirrored = compute(Ir::Xor, next, sign);
  return {Condition::Less, mirrored, compute(Ir::Xor, stop, sign)};
}

Node* Builder::advance(Node* iterator, Type& type) {
  if (iterator->is(Virtual::RangeIterator)) {
    Node *next = field(iterator, field::kNext), *step = field(iterator, field::kStep),
         *first = iterator->inputs[field::kNext];
    // Bounds hold wherever a node is used, and the first value may have other uses. So may the step, which follows
    // zero.
    if (next != first && next != step)
      bounded(next, step->low > 0 ? std::max(first->low, -kLargestInRange) : -kLargestInRange, kLargestInRange);
    set_field(iterator, field::kNext, compute(Ir::Add, next, step));
    return make_int(next);
  }
  if (&type == types_.range_iterator) {
    Node *next = load(iterator, member::kRangeNext), *remaining = load(iterator, member::kRangeRemaining);
    store(iterator, member::kRangeNext, compute(Ir::Add, next, load(iterator, member::kRangeStep)));
    store(iterator, member::kRangeRemaining, compute(Ir::Subtract, remaining, word(1)));
    return make_int(next);
  }
  bool is_virtual = iterator->is(Ir::Virtual);
  Node* index = is_virtual ? field(iterator, field::kIndex) : load(iterator, member::kIteratorIndex);
  Node* source = is_virtual ? field(iterator, field::kSource) : load(iterator, member::kIteratorSequence);
  Node *item = item_at(source, *sequence_type_of(type), index), *next = compute(Ir::Add, index, word(1));
  is_virtual ? set_field(iterator, field::kIndex, next) : store(iterator, member::kIteratorIndex, next);
  return item;
}

void Builder::end_loop() {
  add_chore(std::exchange(slot(ip().a), nullptr));
  finish(Then::Jump);
}

void Builder::end_loop_unless_next(Node* iterator, Type& type) {
  auto run_out = [&] {
    if (iterator->is(Virtual::SequenceIterator)) {
      add_chore(field(iterator, field::kSource));
      set_field(iterator, field::kSource, nullptr);
    } else if (&type != types_.range_iterator) {
      Node* source = load(iterator, member::kIteratorSequence);
      store(iterator, member::kIteratorSequence, null());
      take_over(source);
      add_chore(source);
    }
    end_loop();
  };
  fork(!has_next(iterator, type), run_out, true);
}

bool Builder::is_unpacked_at_once() {
  const I& next = *scope().at(index() + ip().width);
  return op_info(next.op()).general == Op::Unpack && next.has(I::kOwnsA) && next.a == ip().dst;
}

// enumerate() and zip() refill one tuple, so each keeps its last items until it has the next ones.
void Builder::step_in_lockstep(Node* iterator) {
  bool is_zip = iterator->is(Virtual::Zip);
  int count = is_zip ? static_cast<int>(state_.fields(iterator).size() / 2) : 1, first = is_zip ? 0 : field::kSource;
  for (int i = 0; i < count; ++i) {
    Node* inner = field(iterator, first + i);
    if (!inner->is(Ir::Virtual) || !is_unpacked_at_once()) return general();
    source_of(inner, *inner->type);
  }
  Nodes items;
  for (int i = 0; i < count; ++i) {
    Node* inner = field(iterator, first + i);
    end_loop_unless_next(inner, *inner->type);
    items.push_back(advance(inner, *inner->type));
    add_chore(field(iterator, first + count + i));
    set_field(iterator, first + count + i, items.back());
  }
  if (!is_zip) {
    Node* number = field(iterator, field::kIndex);
    if (number != iterator->inputs[field::kIndex])
      bounded(number, std::max(iterator->inputs[field::kIndex]->low, -kLargestInRange), kLargestInRange);
    items.insert(items.begin(), make_int(number));
    set_field(iterator, field::kIndex, compute(Ir::Add, number, word(1)));
  }
  give(make_tuple(items));
}

Builder::Strategy Builder::plan_next(Type& type) {
  if (a()->is(Virtual::Enumerate) || a()->is(Virtual::Zip)) return {[this] { step_in_lockstep(a()); }};
  if (&type == types_.generator) return {[this] { resume_generator(none(), Then::Iterate); }};
  if (runs_no_python_code(type) && record().is_usual()) return {[this] { step_natively(Node::kCalm); }, {{1}}};
  if (&type != types_.range_iterator && sequence_type_of(type) == nullptr) return {};
  return {[this, &type] {
    end_loop_unless_next(a(), type);
    give(advance(a(), type));
  }};
}

void Builder::step_natively(uint16_t flags) {
  Node* item = call(JIT_HELPER(helper::next), Rep::Object, {a()}, Then::Iterate, flags | Node::kNullable);
  after_resumption(item, is_null(item));
}

void Builder::resume_generator(Node* sent, Then then) {
  Node *generator = a(), *state = load(generator, member::kGeneratorState);
  Node* suspended = word(static_cast<int>(Generator::State::Suspended));
  require({sent == none() ? Condition::BelowEqual : Condition::Equal, state, suspended});
  Node* entry = load(load(generator, member::kFrameIp.at(member::kGeneratorFrame)), member::kGateEntry);
  real(sent);
  await(then, Expect::Resumption);
  Node* result = call({"resume", nullptr}, Rep::Object, {generator, sent, entry}, then, Node::kIndirect);
  after_resumption(result, {Condition::Equal, load(generator, member::kGeneratorState),
                            word(static_cast<int>(Generator::State::Finished))});
}

void Builder::after_resumption(Node* result, Test has_ended) {
  auto end = [&] {
    if (op() == Op::Send) {
      add_chore(result, Duty::Store, ip().a);
      return finish(Then::Jump);
    }
    result->has(Node::kNullable) ? void(state_.disown(result)) : add_chore(result);
    end_loop();
  };
  fork(has_ended, end, op() != Op::Send);
  give(result);
}

Builder::Strategy Builder::plan_send(Type& type) {
  if (&type != types_.generator && &type != types_.coroutine) return {};
  auto resume = [this] {
    // What an `await` passes on is nearly always None.
    if (b() != none() && record().is_usual()) require(identity(b(), none()));
    resume_generator(record().is_usual() ? none() : b(), Then::Send);
  };
  return {resume, {{1}}};
}

}  // namespace imugi::jit
