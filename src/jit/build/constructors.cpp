// Calls of classes, and of the built-in types that need no call.
#include "interp/caches.h"
#include "jit/build/builder.h"
#include "jit/run/objects.h"
#include "object/instance.h"
#include "types/descriptors/super.h"

namespace imugi::jit {

// Null if this class's instances cannot be virtual.
Node* Builder::make_instance(Type& type) {
  constexpr int kMostNames = 15;
  int names = type.has(type_flag::kInlineAttributes) ? type.shape->count : 0;
  Nodes fields(field::kFirstAttribute + (type.basic_size - sizeof(Object)) / sizeof(Object*) + names);
  if (type.native_spec != &kObjectSpec || !type.has(type_flag::kCollected) || type.dict_offset != 0 ||
      names > kMostNames || fields.size() > kMostFields || !lacks(type, {"__del__"}) || !assume(type, Jit::kLayout)) {
    return nullptr;
  }
  fields[field::kClass] = constant(&type);
  fields[field::kOrder] = word(0);
  return make_virtual(Virtual::Instance, &type, fields);
}

void Builder::call_class(const CallSite& site, Type& type) {
  bool is_plain = type.type->slots.call == types_.type->slots.call && assume_type(*type.type) &&
                  lacks(*type.type, {"__call__"}) && type.slots.construct == construct_object &&
                  !type.has(type_flag::kAbstract) && lacks(type, {"__new__"}) &&
                  assume_attribute(type, t_.name("__abstractmethods__"));
  Node* instance = is_plain ? make_instance(type) : nullptr;
  if (instance == nullptr) return general();
  Function* init = python_method(type, "__init__");
  if (init == nullptr) return site.arguments.empty() && lacks(type, {"__init__"}) ? give(instance) : general();
  CallSite inner{constant(init), site.arguments, site.keywords};
  inner.arguments.insert(inner.arguments.begin(), instance);
  Code* code = code_of(inner.callee);
  Nodes parameters;
  if (code == nullptr || !bind(inner, *code, parameters)) return general();
  consume_operands();
  add_chore(instance, Duty::Store, ip().dst);
  await(Then::Next, Expect::Init);
  enter(inner.callee, code, parameters);
}

void Builder::convert_number(Node* value, Type& type) {
  uint8_t sorts = argument_sorts(value);
  if ((sorts & ~sort::kNumber) != 0 || !record().is_usual()) return general();
  with_number(value, sorts, [&](Node* number) {
    if (number->rep == Rep::Real)
      return give(&type == types_.floating ? value : make_int(compute(Ir::Truncate, Rep::Word, number)));
    if (&type == types_.floating) return give(make_float(to_real(number)));
    give(type_of(current(value)) == types_.boolean ? make_int(number) : value);
  });
}

void Builder::make_range(const Nodes& arguments) {
  if (std::ranges::any_of(arguments, [&](Node* bound) { return (argument_sorts(bound) & ~sort::kSmallInt) != 0; }))
    return general();
  Node* last = nullptr;
  for (Node* bound : arguments) last = unbox(bound, *types_.integer, argument_sorts(bound));
  if (arguments.size() == 3) require(!is_zero(last));
  Nodes fields = {constant(&Int::cached(t_, 0)), nullptr, constant(&Int::cached(t_, 1))};
  for (size_t i = 0; i < arguments.size(); ++i) fields[arguments.size() == 1 ? 1 : i] = current(arguments[i]);
  give(make_virtual(Virtual::Range, types_.range, fields));
}

void Builder::make_lockstep(const Nodes& arguments, Type& type) {
  bool is_zip = is_native_type(type, "zip");
  auto is_simple = [&](Type* iterable) { return iterable != nullptr && is_simply_iterable(*iterable); };
  Type* others = nullptr;
  if (!record().has(Record::kManyOthers) && record().trusts_types())
    others = request_.tickets.find<Type>(record().other);
  auto type_at = [&](size_t i) {
    return type_of(current(arguments[i])) != nullptr ? type_of(current(arguments[i])) : others;
  };
  for (size_t i = 1; i < arguments.size(); ++i) {
    if (is_zip ? !is_simple(type_at(i)) : (argument_sorts(arguments[i]) & ~sort::kSmallInt) != 0) return general();
  }
  dispatch(arguments[0], [&](Type& first) -> Strategy {
    if (!is_simple(&first)) return {};
    return {[&] {
      // No iterator may be made real once it is among the fields.
      for (size_t i = 1; is_zip && i < arguments.size(); ++i) guard_type(arguments[i], *type_at(i));
      Node* count = !is_zip && arguments.size() > 1 ? unbox(arguments[1], *types_.integer) : word(0);
      require(has_bits(count, kRangeBits));
      Nodes fields = {make_iterator(current(arguments[0]), first)};
      if (!is_zip) return give(make_virtual(Virtual::Enumerate, &type, {count, fields[0], nullptr}));
      for (size_t i = 1; i < arguments.size(); ++i) fields.push_back(make_iterator(current(arguments[i]), *type_at(i)));
      fields.resize(2 * arguments.size());
      give(make_virtual(Virtual::Zip, &type, fields));
    }};
  });
}

void Builder::call_native_class(const CallSite& site, Type& type) {
  constexpr size_t kWidestZip = 4;
  const Nodes& arguments = site.arguments;
  size_t count = arguments.size();
  if (site.keywords != nullptr) return general();
  if (&type == types_.super && (count == 0 || count == 2)) return call_super(site);
  if (&type == types_.range && count >= 1 && count <= 3) return make_range(arguments);
  // The real ones count steps.
  if (count != 0 && !t_.is_stoppable &&
      count <= (is_native_type(type, "zip")         ? kWidestZip
                : is_native_type(type, "enumerate") ? 2
                                                    : 0))
    return make_lockstep(arguments, type);
  if (count != 1) return general();
  if (&type == types_.integer || &type == types_.floating) return convert_number(arguments[0], type);
  if (&type == types_.boolean) return with_truth(arguments[0], [this](Test test) { give(box_bool(test)); });
  if (&type != types_.type) return general();
  Type* known = type_of(arguments[0]);
  give(known != nullptr ? constant(known) : load(real(arguments[0]), member::kType));
}

// Does the work of the LoadMethod that follows too, so that there is no super object.
Builder::Strategy Builder::plan_super_method(Type& cls, Type& type, Node* self) {
  int next = index() + ip().width;
  I& load = *scope().at(next);
  if (op_info(load.op()).general != Op::LoadMethod || !load.has(I::kOwnsA) || load.a != ip().dst) return {};
  Str& wanted = (*code().names)[load.imm].as<Str>();
  if (type.kind == Kind::Type || !type.is_subtype_of(cls) || wanted.equals("__class__") ||
      !assume_attribute(type, wanted))
    return {};
  Object* found = find_after(t_, type, cls, wanted);
  if (found == nullptr || !found->type->has(type_flag::kMethodLike)) return {};
  return {[=, this, &load] {
            vacate_operands();
            slot(load.dst) = constant(found);
            slot(load.dst + 1) = current(self);
            go_to(next + load.width);
          },
          {{reinterpret_cast<intptr_t>(found)}}};
}

void Builder::call_super(const CallSite& site) {
  bool is_bare = site.arguments.empty();
  int cell = class_cell_slot(code());
  if (is_bare && cell < 0) return general();
  Node* self = is_bare ? peek(0) : site.arguments[1];
  check_bound(self);
  Node* cls = is_bare ? cell_value(peek(cell)) : site.arguments[0];
  // Given its arguments, super() has no need of a frame.
  Action with_object = [&] { call_generally(null(), {site.callee, cls, self}); };
  Object* known = cls->is(Ir::Constant) ? cls->object() : request_.tickets.find<Type>(record().other);
  bool is_steady = cls->is(Ir::Constant) || (is_bare && !record().has(Record::kManyOthers) && record().trusts_types());
  if (known == nullptr || !is<Type>(*known) || !is_steady || !assume_type(known->as<Type>())) return with_object();
  guard({Condition::Equal, real(cls), constant(known)}, Reason::WrongType);
  dispatch(
      self, [&](Type& type) { return plan_super_method(known->as<Type>(), type, self); }, with_object);
}

}  // namespace imugi::jit
