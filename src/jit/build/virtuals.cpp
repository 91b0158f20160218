// Virtual objects, and making them real when they escape. That happens once on any path, so identity holds.
#include "jit/build/references.h"
#include "jit/run/objects.h"
#include "object/instance.h"
#include "object/number.h"

namespace imugi::jit {

namespace {

constexpr int kWord = sizeof(Object*);

bool is_quick_to_allocate(size_t size) { return sizeof(CollectorLinks) + size <= Heap::QuickPaths::kLargestSmall; }

// One more than the class's names, as the interpreter gives, and any that the size class holds for free.
size_t capacity_for(Type& type) {
  size_t capacity = type.shape->count + 1;
  auto blocks = [&](size_t values) { return (type.basic_size + InlineAttributes::size_for(values) + 15) / 16; };
  return blocks(capacity + 1) == blocks(capacity) ? capacity + 1 : capacity;
}

}  // namespace

bool is_cached_int(const Node* value) {
  Object* object = value != nullptr ? value->object() : nullptr;
  if (object == nullptr || !is_exact<Int>(*object) || !object->as<Int>().is_compact()) return false;
  int64_t number = object->as<Int>().compact_value();
  return Int::is_cached(number) && object == &Int::cached(running_thread(*object), number);
}

Node* References::make_virtual(Virtual shape, Type* type, std::span<Node* const> fields) {
  Node* node = graph_.make(Ir::Virtual, Rep::Object, fields);
  node->shape = shape;
  node->type = type;
  return node;
}

Node* References::make_tuple(std::span<Node* const> items) {
  return items.empty() ? constant(t_.singletons.empty_tuple) : make_virtual(Virtual::Tuple, types_.tuple, items);
}

void References::set_field(Node* object, int index, Node* value) {
  std::span<Node*> fields = graph_.copy(state_.fields(object));
  fields[index] = value;
  state_.set_fields(object, fields);
}

bool References::contains(Node* whole, Node* part) const {
  bool is_found = false;
  state_.for_each_part(graph_, whole, [&](Node* inner) { is_found = is_found || inner == part; });
  return is_found;
}

void References::know_number(Node* box, Node* number) { state_.learn({box, nullptr, 0, Ir::Unbox, 0, 0, number}); }

Node* References::real(Node* value) {
  if (value == nullptr || !value->is(Ir::Virtual)) return value;
  if (Node* made = state_.made_for(value)) return made;
  Node* object = nullptr;
  if (is_virtual_number(value)) {
    object = make_real_number(value);
  } else {
    Nodes fields(state_.fields(value).begin(), state_.fields(value).end());
    for (Node*& part : fields) part = part != nullptr ? real(part) : null();
    for (Node* part : fields) {
      if (part->rep == Rep::Object) hand_over(part);
    }
    object = make_real_container(value, fields);
    object->type = value->type;
  }
  if (!object->has(Node::kUncounted)) state_.own(object);
  state_.replace(graph_, value, object);
  return object;
}

Node* References::make_real_number(Node* value) {
  Node *number = field(value, field::kNumber), *box = field(value, field::kBox);
  if (box == nullptr && value->is(Virtual::Int) && number->is(Ir::Constant) && Int::is_cached(number->number))
    return constant(&Int::cached(t_, number->number));
  if (box != nullptr) hand_over(box);
  Node* made = box != nullptr ? emit(Ir::Box, Rep::Object, {number, box}) : emit(Ir::Box, Rep::Object, {number});
  made->type = value->type;
  if (box == nullptr) know_number(made, number);
  if (!may_be_null(value)) return made;
  made = select({Condition::Equal, made, constant(&request_.unbound)}, null(), made);
  made->flags = Node::kNullable;
  made->type = value->type;
  return made;
}

Node* References::allocate(Type& type, size_t size) {
  Node* object = emit(Ir::Allocate, Rep::Object, {});
  object->number = static_cast<int64_t>(size);
  initialise(object, member::kType, constant(&type));
  return object;
}

Node* References::make_real_instance(Type& type, std::span<Node* const> fields) {
  size_t capacity = type.has(type_flag::kInlineAttributes) ? capacity_for(type) : 0;
  Node* object = allocate(type, type.basic_size + (capacity != 0 ? InlineAttributes::size_for(capacity) : 0));
  Member place{"attribute", sizeof(Object), Rep::Object, memory::kVolatile};
  std::span<Node* const> values = fields.subspan(field::kFirstAttribute);
  for (; place.offset < static_cast<int>(type.basic_size); place.offset += kWord, values = values.subspan(1))
    initialise(object, place, values.front());
  if (capacity == 0) return object;

  type.shape->least_capacity = std::min(type.shape->least_capacity, static_cast<int>(capacity));
  size_t count = values.size() - std::ranges::count(values, null());
  uint64_t header = capacity | count << 8, order = fields[field::kOrder]->number;
  for (size_t i = 0; i < count; ++i, order /= 16) {
    auto later = static_cast<int>(place.offset + kWord * (1 + capacity) + i - InlineAttributes::kOrderInHeader);
    if (i < InlineAttributes::kOrderInHeader) {
      header |= order % 16 << (8 * (offsetof(InlineAttributes, first_order) + i));
    } else {
      initialise(object, {"order", later, Rep::Word, memory::kVolatile, 1}, word(static_cast<int64_t>(order % 16)));
    }
  }
  initialise(object, {"header", place.offset, Rep::Word, memory::kVolatile}, word(static_cast<int64_t>(header)));
  for (size_t i = 0; i < capacity; ++i)
    initialise(object, place.at(kWord * static_cast<int>(1 + i)), i < values.size() ? values[i] : null());
  return object;
}

Node* References::make_real_container(Node* object, std::span<Node* const> fields) {
  if (object->is(Virtual::Instance)) return make_real_instance(*object->type, fields);
  if (object->is(Virtual::Cell)) {
    Node* cell = allocate(*types_.cell, sizeof(Cell));
    initialise(cell, member::kCellValue, fields[0]);
    return cell;
  }
  auto count = static_cast<int>(fields.size());
  if (size_t size = sizeof(Tuple) + fields.size_bytes(); object->is(Virtual::Tuple) && is_quick_to_allocate(size)) {
    Node* tuple = allocate(*types_.tuple, size);
    initialise(tuple, member::kFixedSize, word(count));
    for (int i = 0; i < count; ++i) initialise(tuple, member::kTupleItem.at(i * kWord), fields[i]);
    return tuple;
  }
  if (object->is(Virtual::SequenceIterator)) {
    Node* iterator = allocate(*object->type, sizeof(SequenceIterator));
    initialise(iterator, member::kIteratorIndex, fields[field::kIndex]);
    initialise(iterator, member::kIteratorSequence, fields[field::kSource]);
    return iterator;
  }
  for (int i = 0; i < count; ++i) initialise(row(i), member::kRowWord, fields[i]);
  return call_quietly(JIT_HELPER(make_real), Rep::Object,
                      {thread_, word(static_cast<int>(object->shape)), constant(object->type), row(), word(count)});
}

}  // namespace imugi::jit
